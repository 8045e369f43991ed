"""A dataset repository: its root, its settings and all of its manifests."""

import re
from pathlib import Path

from msgspec import Struct

from planner.errors import Finding, Where
from planner.manifest.collection import Manifest, read_manifest
from planner.manifest.settings import SETTINGS_FILE, Settings, read_settings

DATASETS = "datasets"


class Project(Struct, frozen=True):
    root: Path
    settings: Settings | None
    """None when planner.yaml has faults."""
    manifests: tuple[Manifest, ...]
    findings: tuple[Finding, ...]


def checkout_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


def find_root() -> Path:
    """The nearest folder with settings or manifests, from here up to the top of the git checkout."""
    here = Path.cwd()
    top = checkout_of(here) or here
    for folder in (here, *here.parents):
        if (folder / SETTINGS_FILE).exists() or (folder / DATASETS).is_dir() or folder == top:
            break
    return folder


def load_project(root: Path) -> Project:
    settings, findings = read_settings(root)
    manifests = []
    for path in sorted((root / DATASETS).glob("**/*")):
        parts = path.relative_to(root / DATASETS).with_suffix("").parts
        if path.suffix.lower() not in (".yaml", ".yml") or any(part.startswith(".") for part in parts):
            continue
        file, name = path.relative_to(root).as_posix(), ".".join(parts)
        if re.fullmatch(r"\w[\w.-]*", name):
            manifest, found = read_manifest(path, file, name)
            manifests.append(manifest)
            findings.extend(found)
        else:
            remedy = "Rename the file with letters, digits and . _ - only."
            findings.append(Finding(Where(file), "name", f"{name!r} cannot name a collection.", remedy))
    if not manifests:
        remedy = f"Add {DATASETS}/NAME.yaml, or point -C at your dataset repository."
        findings.append(
            Finding(Where(DATASETS), "no-manifests", f"There is no manifest in {root / DATASETS}.", remedy)
        )
    return Project(root, settings, tuple(manifests), tuple(findings))
