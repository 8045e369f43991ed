"""Puts a file's records on the axis: sorted, one row a slot, ready for the writer."""

import json
from copy import replace
from typing import Any

import numpy as np
from msgspec import Struct

from planner.errors import Refusal
from planner.model.contents import LOG_GROUP, TIME, TIME_MEASURED, Contents, Layout, Variable
from planner.readers.records import MAX_FILE_BYTES, Array, Records, Values, first_difference, widen
from planner.store.axis import DayBlocks
from planner.times import format_instant


class Block(Struct, frozen=True):
    slots: Values
    """Ascending, one for each row."""
    series: dict[str, Array]


def arrange(records: Records, axis: DayBlocks, *, now: int, keep_stamps: bool) -> tuple[Contents, Block]:
    arrays = dict(records.arrays)
    stamps = arrays[TIME].values
    if not stamps.size:
        raise Refusal("empty", "The file has no rows.", "Wait for its data, or list it under `exclude`.")
    reserved = {LOG_GROUP, "zarr.json", *([TIME_MEASURED] if keep_stamps else [])}
    for name in arrays:
        if name in reserved or name.startswith("__"):
            raise Refusal(
                "name", f"The store reserves the name {name!r}.", "List the variable under reader.drop."
            )
    if keep_stamps:
        arrays[TIME_MEASURED] = Array((TIME,), "instant", stamps, {"long_name": "Time stamp as measured"})
    nbytes = sum(array.values.nbytes for array in arrays.values())
    if nbytes > 2 * MAX_FILE_BYTES:
        raise Refusal(
            "limit", f"Along time, the file takes {nbytes:,} bytes.", "List scalars under reader.static."
        )

    rows, slots = axis.place(stamps, now)
    outside = stamps.size - rows.size
    series = {name: array for name, array in arrays.items() if TIME in array.dims and name != TIME}
    if outside or not (slots[1:] > slots[:-1]).all():
        rows, slots = _unique(series, rows, slots, axis)
        series = {
            name: replace(array, values=array.values.take(rows, array.dims.index(TIME)))
            for name, array in series.items()
        }
    if rows.size:
        span = axis.time_of(int(slots[0])), axis.time_of(int(slots[-1]))
    else:
        span = int(stamps.min()), int(stamps.max())
    contents = Contents(_layout(arrays, records), span, rows.size, outside, nbytes)
    return contents, Block(slots, {name: replace(array, attrs={}) for name, array in series.items()})


def flatten(array: Array) -> bytes:
    """A timeless array's values in the form of `Variable.values`."""
    if array.kind == "text":
        return json.dumps(array.values.ravel().tolist()).encode()
    return (array.values if array.kind == "instant" else widen(array.values, array.kind, "float64")).tobytes()


def _layout(arrays: dict[str, Array], records: Records) -> Layout:
    variables = {
        name: Variable(array.dims, array.kind, array.attrs, None if TIME in array.dims else flatten(array))
        for name, array in arrays.items()
    }
    sizes = {
        dim: size
        for array in arrays.values()
        for dim, size in zip(array.dims, array.values.shape, strict=True)
        if dim != TIME
    }
    return Layout(variables, sizes, records.attrs)


def _unique(series: dict[str, Array], rows: Values, slots: Values, axis: DayBlocks) -> tuple[Values, Values]:
    """Rows in slot order. Rows that share a slot collapse if their values agree."""
    order = np.argsort(slots, kind="stable")
    rows, slots = rows[order], slots[order]
    repeats = np.flatnonzero(slots[1:] == slots[:-1]) + 1
    for name, array in series.items() if repeats.size else ():
        values = np.moveaxis(array.values, array.dims.index(TIME), 0)
        earlier, later = values[rows[repeats - 1]], values[rows[repeats]]
        if (index := first_difference(earlier, later)) is not None:
            at = repeats[index]
            one, other = earlier[index, ...].ravel(), later[index, ...].ravel()
            shown: list[Any] = [each[first_difference(one, other)] for each in (one, other)]
            if array.kind == "instant":
                shown = [format_instant(int(each)) for each in shown]
            raise Refusal(
                "repeated-time",
                f"Rows {rows[at - 1] + 1} and {rows[at] + 1} both belong at "
                f"{format_instant(axis.time_of(int(slots[at])))}, with {name!r} = {shown[0]} and {shown[1]}.",
                "Repair the file or list it under `exclude`; if both rows are real, use a finer `cadence`.",
            )
    return np.delete(rows, repeats), np.delete(slots, repeats)
