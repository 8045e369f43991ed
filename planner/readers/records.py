"""What every reader returns."""

from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from planner.model.contents import Kind

MAX_FILE_BYTES = 4 * 2**30
"""The most that one file may take, on disk and decoded."""

type Values = NDArray[Any]

DTYPES: dict[Kind, np.dtype[Any]] = {
    "int16": np.dtype("int16"),
    "int32": np.dtype("int32"),
    "int64": np.dtype("int64"),
    "float32": np.dtype("float32"),
    "float64": np.dtype("float64"),
    "instant": np.dtype("int64"),
    "text": np.dtypes.StringDType(),
}
MISSING: dict[Kind, Any] = {
    "int16": -(2**15),
    "int32": -(2**31),
    "int64": -(2**63),
    "float32": np.nan,
    "float64": np.nan,
    "instant": -(2**63),
    "text": "",
}


class Array(Struct, frozen=True):
    """Decoded values, of type `DTYPES[kind]`, with `MISSING[kind]` where there is none."""

    dims: tuple[str, ...]
    kind: Kind
    values: Values
    attrs: dict[str, Any]


class Records(Struct, frozen=True):
    """A decoded file. The array `time` holds its stamps, as instants along the dimension `time`."""

    arrays: dict[str, Array]
    attrs: dict[str, Any]


def widen(values: Values, kind: Kind, to: Kind) -> Values:
    """The same numbers in a wider type, still missing where they were."""
    if kind == to:
        return values
    wider = values.astype(DTYPES[to])
    if values.dtype.kind == "i":
        wider[values == MISSING[kind]] = MISSING[to]
    return wider


def first_difference(one: Values, other: Values) -> int | None:
    """The first row in which two arrays differ. Two missing values are equal."""
    differs = (one != other) & ((one == one) | (other == other))
    rows = differs.any(axis=tuple(range(1, differs.ndim)))
    return int(rows.argmax()) if rows.any() else None
