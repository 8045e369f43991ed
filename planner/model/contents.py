"""What a raw file or a store holds, described without its time series."""

from typing import Any, Literal

from msgspec import Struct

from planner.errors import Problem

TIME = "time"
TIME_MEASURED = "time_measured"
LOG_GROUP = "_logbook"

type Kind = Literal["int16", "int32", "int64", "float32", "float64", "instant", "text"]

_NUMBERS: tuple[Kind, ...] = ("int16", "int32", "int64", "float32", "float64")


def wider(one: Kind, other: Kind) -> Kind | None:
    """The narrowest kind that holds the values of both exactly, if there is one."""
    if one == other:
        return one
    if one not in _NUMBERS or other not in _NUMBERS:
        return None
    narrow, wide = sorted((one, other), key=_NUMBERS.index)
    return "float64" if wide == "float32" and narrow != "int16" else wide


class Variable(Struct, frozen=True):
    dims: tuple[str, ...]
    kind: Kind
    attrs: dict[str, Any]
    values: bytes | None = None
    """The values of a variable without time, flat: float64 for numbers, int64 for instants, else JSON."""


class Layout(Struct, frozen=True):
    variables: dict[str, Variable]
    sizes: dict[str, int]
    """The length of each dimension other than time."""
    attrs: dict[str, Any]


class Contents(Struct, frozen=True):
    """A raw file that was decoded and whose stamps fit the instance's axis."""

    layout: Layout
    span: tuple[int, int]
    rows: int
    rows_outside: int
    nbytes: int


class SourceFile(Struct, frozen=True):
    name: str
    """The canonical name: the path below its location."""
    path: str
    size: int
    fingerprint: str | None
    """Size, modification time and change time. While they stay the same, so do the bytes."""


class Reading(Struct, frozen=True):
    """The result of reading one pending file."""

    file: SourceFile
    sha256: str | None
    result: Contents | Problem
    spool: str | None = None
    """The temporary file in which the decoded rows wait for the writer."""
