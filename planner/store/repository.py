"""One instance's Icechunk repository."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import icechunk

from planner.errors import PlannerError
from planner.model.contents import TIME

BRANCH = "main"
_CHUNKS_PER_MANIFEST = 2000

if "ICECHUNK_LOG" not in os.environ:
    # Both warn of racing commits on disk, which the store's lock rules out.
    icechunk.set_logs_filter("warn,icechunk_arrow_object_store=error,icechunk_storage::readback=error")


def open_repository(path: Path) -> icechunk.Repository | None:
    # Opening would create the folder, and a plan writes nothing.
    if not (path / "repo").exists():
        return None
    return icechunk.Repository.open(icechunk.local_filesystem_storage(str(path)))


def create_repository(path: Path) -> icechunk.Repository:
    time = icechunk.ManifestSplitDimCondition.DimensionName(TIME)
    splitting = icechunk.ManifestSplittingConfig.from_dict(
        {icechunk.ManifestSplitCondition.AnyArray(): {time: _CHUNKS_PER_MANIFEST}}
    )
    config = icechunk.RepositoryConfig(
        manifest=icechunk.ManifestConfig(splitting=splitting),
        num_updates_per_repo_info_file=20,  # Each commit keeps a copy of that file.
    )
    # A run that was killed while creating leaves files, but no repository to overwrite.
    return icechunk.Repository.create(
        icechunk.local_filesystem_storage(str(path)), config, check_clean_root=False
    )


def read_session(path: Path) -> icechunk.Session | None:
    repository = open_repository(path)
    return repository.readonly_session(BRANCH) if repository else None


def commit(session: icechunk.Session, message: str) -> None:
    """Icechunk syncs nothing. The chunks reach the disk before the commit that names them."""
    os.sync()
    session.commit(message)
    os.sync()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (icechunk.IcechunkError, RuntimeError) as error:
        # A codec reports a damaged chunk as a plain RuntimeError.
        if not isinstance(error, icechunk.IcechunkError) and "decompress" not in str(error):
            raise
        cause = str(error).strip().partition("\n\n")[0]
        raise PlannerError(
            f"The repository {path} failed: {' '.join(cause.split())}. Check the disk's space and "
            "permissions and try again; if its files are damaged, restore the folder from a backup."
        ) from error
