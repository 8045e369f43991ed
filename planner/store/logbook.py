"""The log book as Zarr arrays of JSON rows, in a group that xarray passes over."""

from collections.abc import Sequence
from typing import Any, Literal

import icechunk
import msgspec
import numpy as np
import zarr
from zarr.codecs import ZstdCodec
from zarr.errors import GroupNotFoundError

from planner.model.contents import LOG_GROUP, Layout
from planner.model.logbook import Entry
from planner.model.registry import FORMAT_VERSION, require_known_format

# Attributes are large and seldom read, so they lie apart from the entries, row for row.
_CHUNK_ROWS = {"entries": 4096, "attributes": 256}


def read_entries(session: icechunk.Session | None) -> list[Entry]:
    return msgspec.json.decode(_rows(session, "entries"), type=list[Entry])


def read_attributes(session: icechunk.Session | None) -> list[dict[str, Any]]:
    return msgspec.json.decode(_rows(session, "attributes"), type=list[dict[str, Any]])


def append(session: icechunk.Session, rows: Sequence[tuple[Entry, Layout | None]]) -> None:
    group = _open(session)
    if group is None:
        group = zarr.create_group(session.store, path=LOG_GROUP, attributes={"format": FORMAT_VERSION})
        for name, length in _CHUNK_ROWS.items():
            codec = ZstdCodec(level=1, checksum=True)
            group.create_array(name, shape=(0,), chunks=(length,), dtype=str, compressors=codec)
    columns: dict[str, list[Any]] = {
        "entries": [entry for entry, _ in rows],
        "attributes": [_attributes(each) for _, each in rows],
    }
    for name, values in columns.items():
        texts = [msgspec.json.encode(value).decode() for value in values]
        group.get_array(name).append(np.array(texts, np.dtypes.StringDType()))


def _attributes(layout: Layout | None) -> dict[str, Any]:
    if layout is None:
        return {}
    return {
        "global": layout.attrs,
        "variables": {name: each.attrs for name, each in layout.variables.items()},
    }


def _rows(session: icechunk.Session | None, name: str) -> str:
    group = _open(session) if session else None
    return f"[{','.join(np.asarray(group.get_array(name)[:]).tolist()) if group is not None else ''}]"


def _open(session: icechunk.Session) -> zarr.Group | None:
    mode: Literal["r", "r+"] = "r" if session.read_only else "r+"
    try:
        group = zarr.open_group(session.store, path=LOG_GROUP, mode=mode, zarr_format=3)
    except GroupNotFoundError:
        return None
    require_known_format(group.attrs.get("format"), "An instance's repository")
    return group
