"""Takes the variables out of the bytes of a netCDF file, undecoded."""

import errno
import math
import warnings
from collections.abc import Set
from typing import Any

import netCDF4
import numpy as np
from msgspec import Struct

from planner.errors import Refusal
from planner.readers.records import MAX_FILE_BYTES, Values
from planner.readers.watchdog import cpu_limit

_AGAIN = "Replace it with a whole copy, or list it under `exclude`."


class RawVariable(Struct, frozen=True):
    dims: tuple[str, ...]
    values: Values
    attrs: dict[str, Any]


class RawFile(Struct, frozen=True):
    variables: dict[str, RawVariable]
    attrs: dict[str, Any]


def load(data: bytes, drop: Set[str]) -> RawFile:
    """Reads from memory: from disk, netCDF-C gives zeros for the lost end of a netCDF-3 file."""
    classic = data.startswith(b"CDF")
    try:
        try:
            return _load(data, drop)
        except PermissionError:
            if not classic:
                raise
            return _load_short(data, drop)
    except (OSError, RuntimeError, ValueError, AttributeError, IndexError, KeyError) as error:
        if not (classic or data.startswith(b"\x89HDF")):
            found = f"This is not a netCDF file: it starts with {data[:16]!r}."
            raise Refusal("format", found, "List it under `exclude`, or narrow reader.files.") from None
        cause = getattr(error, "strerror", None) or str(error)
        detail = "it ends before its data does" if "not permitted" in cause else cause
        found = f"This netCDF file of {len(data):,} bytes is truncated or damaged: {detail}."
        raise Refusal("damaged", found, _AGAIN) from None


def _load_short(data: bytes, drop: Set[str]) -> RawFile:
    """netCDF-C reads a header in blocks, and fails when the last block passes the end of a small file.

    Padding lets it through. The file is whole if what the padding holds makes no difference.
    """
    one, other = (_load(data + filler * (len(data) + 4096), drop) for filler in (b"\0", b"\1"))
    if _values(one) != _values(other):
        raise PermissionError(errno.EPERM, "not permitted")
    return one


def _values(file: RawFile) -> dict[str, bytes]:
    return {name: variable.values.tobytes() for name, variable in file.variables.items()}


def _load(data: bytes, drop: Set[str]) -> RawFile:
    # HDF5 loops for ever on some damage. Sound files open in milliseconds and decode at over 10 MB/s.
    patience = 8 + min(len(data) / 500_000, 100)
    with cpu_limit(patience), warnings.catch_warnings(record=True, action="always") as caught:
        dataset = netCDF4.Dataset("in-memory", memory=data)
    with dataset:
        # netCDF4 only warns of a variable whose type it cannot read.
        for message in (str(warning.message) for warning in caught):
            if "variable '" in message and (name := message.split("'")[1]) not in drop:
                raise _unsupported(name)
        if groups := sorted(dataset.groups.keys() - drop):
            found = f"The file has groups, which are not read: {', '.join(groups)}."
            raise Refusal("groups", found, "List them under reader.drop to store the rest.")
        dataset.set_auto_maskandscale(False)
        dataset.set_auto_chartostring(False)
        wanted = {name: each for name, each in dataset.variables.items() if name not in drop}
        lengths = {name: len(dimension) for name, dimension in dataset.dimensions.items()}
        dims = {name: variable.dimensions for name, variable in wanted.items()}
        nbytes = sum(
            math.prod(map(lengths.__getitem__, dims[name])) * _width(wanted[name]) for name in wanted
        )
        if nbytes > MAX_FILE_BYTES:
            found = f"The file decodes to {nbytes:,} bytes; the limit is {MAX_FILE_BYTES:,}."
            raise Refusal("limit", found, "Split it along time, or list large variables under reader.drop.")
        with cpu_limit(patience + nbytes / 100_000):
            variables = {
                name: RawVariable(dims[name], _read(each), each.__dict__) for name, each in wanted.items()
            }
            return RawFile(variables, dataset.__dict__)


def _width(variable: netCDF4.Variable[Any]) -> int:
    if variable.dtype is str:
        return 16
    if isinstance(variable.datatype, netCDF4.CompoundType | netCDF4.VLType):
        raise _unsupported(variable.name)
    return int(variable.dtype.itemsize)


def _read(variable: netCDF4.Variable[Any]) -> Values:
    return np.asarray(variable[...], np.dtypes.StringDType() if variable.dtype is str else None)


def _unsupported(name: str) -> Refusal:
    found = f"{name!r} has a compound, opaque or ragged type, which a Zarr array cannot hold."
    return Refusal("type", found, "List the variable under reader.drop.")
