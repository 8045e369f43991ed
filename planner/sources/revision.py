"""The git commit that the manifests come from."""

from pathlib import Path

lazy import git

from planner.errors import PlannerError
from planner.manifest.project import DATASETS, checkout_of


def manifest_commit(root: Path) -> str | None:
    """HEAD, with `-dirty` when manifests differ from it. None outside git or before the first commit."""
    if checkout_of(root) is None:
        return None
    try:
        command = git.Git(root)  # git.Repo needs Git 2.52, which is newer than most systems have.
    except ImportError:
        raise PlannerError(
            "The log book records the manifests' commit, which takes git. Install it."
        ) from None
    try:
        report: str = command(no_optional_locks=True).status(
            "--porcelain=v2", "--branch", "--untracked-files=all", "--", DATASETS
        )
    except git.GitCommandError as error:
        raise PlannerError(f"git cannot tell the commit of {root}: {error.stderr.strip()}") from None
    lines = report.splitlines()
    head = next(line.split()[-1] for line in lines if line.startswith("# branch.oid"))
    if head == "(initial)":
        return None
    return head if all(line.startswith("#") for line in lines) else f"{head}-dirty"
