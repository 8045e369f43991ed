"""Opens stored data for readers."""

import os
from typing import Any

import xarray

from planner.errors import PlannerError
from planner.manifest.project import find_root
from planner.manifest.settings import require_settings, store_path
from planner.model.logbook import written
from planner.store.folder import Store
from planner.store.logbook import read_entries
from planner.store.repository import explained, read_session


def open_dataset(
    name: str, store: str | os.PathLike[str] | None = None, *, chunks: Any = None
) -> xarray.Dataset:
    """Open a collection's default instance (`"BCO.met"`) or a given one (`"BCO.met@main+1"`), lazily.

    `store` is the store's folder. Without it, `PLANNER_STORE` or the settings of the repository around
    the working directory say where. `chunks` goes to xarray; `{}` gives Dask arrays in the stored chunks.
    The dataset shows one commit, however the store moves on. Raises `PlannerError` if there is no data.
    """
    folder = Store(require_settings(find_root()).url if store is None else store_path(os.fspath(store)))
    if not folder.exists():
        raise PlannerError(
            f"There is no store at {folder.path}. Check the path, or run `planner apply` first."
        )
    _, record = folder.read_registry().resolve(name)
    if record is not None:
        path = folder.repository_path(record.object_id)
        with explained(path):
            session = read_session(path)
            if session and (record.status == "loaded" or written(read_entries(session))):
                dataset: xarray.Dataset = xarray.open_zarr(session.store, consolidated=False, chunks=chunks)
                return dataset[sorted(dataset.variables, key=str)]  # Zarr lists them in no fixed order.
        if record.status == "loaded":
            raise PlannerError(f"The repository of {name} is missing from {path}. Restore it from a backup.")
    raise PlannerError(f"{name} has no published data yet. `planner plan` says what it waits for.")
