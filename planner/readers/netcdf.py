"""The netCDF reader: finds the time stamps, and puts every variable on or beside the time dimension."""

from collections.abc import Callable
from copy import replace

import numpy as np

from planner.errors import Refusal, suggest
from planner.model.contents import TIME
from planner.model.instance import ReaderOptions
from planner.readers.cf import decode, is_time_like, plain, tidy
from planner.readers.netcdf_file import RawVariable, load
from planner.readers.records import MISSING, Array, Records, first_difference

type Variables = dict[str, RawVariable]


def read_netcdf(data: bytes, options: ReaderOptions) -> Records:
    file = load(data, options.drop)
    variables = _join_characters(file.variables)
    clock = _find_time(variables, options)
    variables |= _with_time_units(variables, clock, options)
    record_dim = next(iter(variables[clock].dims), None)
    _require_time_is_free(variables, clock, record_dim)
    # In a file of one instant, every variable but the coordinates is that instant's.
    momentary = variables.keys() - _coordinates(variables, clock) if record_dim is None else set()
    decoded = {}
    for name, variable in variables.items():
        dims = tuple(TIME if dim == record_dim else dim for dim in variable.dims)
        decoded[name] = decode(name, dims, variable.values, variable.attrs, stamps=name == clock)
    if record_dim and (decoded[clock].values[-1:] == MISSING["instant"]).any():
        decoded = _without_unwritten_rows(decoded)
    rows = decoded[clock].values.size
    arrays = {}
    for name, array in decoded.items():
        dims = array.dims
        if name in options.static and TIME in dims:
            array = _without_time(name, array)
        elif name not in options.static and (not dims or name in momentary):
            values = np.broadcast_to(array.values, (rows, *array.values.shape))
            array = replace(array, dims=(TIME, *dims), values=values)
        arrays[TIME if name == clock else name] = array
    return Records(arrays, plain(tidy(file.attrs)))


def _coordinates(variables: Variables, clock: str) -> set[str]:
    """The names that describe dimensions other than time."""
    return {
        name
        for variable in variables.values()
        for name in (*variable.dims, *_names(variable, "coordinates"), *_names(variable, "bounds"))
    } - {clock, *_names(variables[clock], "bounds")}


def _names(variable: RawVariable, attribute: str) -> list[str]:
    return str(variable.attrs.get(attribute, "")).split()


def _join_characters(variables: Variables) -> Variables:
    """Character arrays as text. Their last dimension is the text's length unless numbers use it too."""
    real_dims = {dim for each in variables.values() if each.values.dtype.kind != "S" for dim in each.dims}
    joined = dict(variables)
    for name, variable in variables.items():
        dims, values = variable.dims, variable.values
        if values.dtype.kind == "S":
            if dims and dims[-1] not in real_dims and values.shape[-1]:
                unwritten = (values == np.asarray(variable.attrs.get("_FillValue", b""), "S1")).all(axis=-1)
                values = np.where(unwritten[..., None], b"", values)
                dims, values = dims[:-1], np.ascontiguousarray(values).view(f"S{values.shape[-1]}")[..., 0]
            text = np.strings.decode(
                values, str(variable.attrs.get("_Encoding", "utf-8")), "backslashreplace"
            )
            joined[name] = RawVariable(dims, np.asarray(text, np.dtypes.StringDType()), variable.attrs)
    return joined


def _find_time(variables: Variables, options: ReaderOptions) -> str:
    usable = [
        name for name, each in variables.items() if len(each.dims) <= 1 and each.values.dtype.kind != "T"
    ]
    if options.time:
        if options.time not in usable:
            found = f"reader.time is {options.time!r}, but the file has no such column of numbers."
            raise Refusal("time", found, suggest(options.time, usable))
        return options.time
    timed = [name for name in usable if is_time_like(variables[name].attrs)]
    signs: tuple[tuple[list[str], Callable[[str], object]], ...] = (
        (usable, lambda name: name.lower() == TIME),
        (timed, lambda name: variables[name].dims == (name,)),
        (timed, lambda name: _names(variables[name], "standard_name") == [TIME]),
        (timed, lambda name: _names(variables[name], "axis") == ["T"]),
        (timed, lambda name: variables[name].dims),
        (timed, lambda name: name),
    )
    for names, sign in signs:
        if len(matches := list(filter(sign, names))) == 1:
            return matches[0]
    found = (
        f"Several variables hold times: {', '.join(timed)}." if timed else "No variable has CF time units."
    )
    remedy = "Name the time stamps in reader.time" + (
        "." if timed else ", and their units in reader.time_units."
    )
    raise Refusal("time", found, remedy)


def _with_time_units(variables: Variables, clock: str, options: ReaderOptions) -> Variables:
    """The stamps with the units that count, and their bounds, which CF lets go without units."""
    attrs = variables[clock].attrs
    if options.time_units:
        attrs = attrs | {"units": options.time_units, "calendar": "standard"}
    elif not is_time_like(attrs):
        found = f"{clock!r} has " + (
            f"the units {attrs['units']!r}, with no date." if "units" in attrs else "no units."
        )
        raise Refusal("time", found, "Give its CF units in reader.time_units.")
    units = {"units": attrs["units"], "calendar": attrs.get("calendar", "standard")}
    changed = {clock: replace(variables[clock], attrs=attrs)}
    for name in variables.keys() & _names(variables[clock], "bounds"):
        own = variables[name].attrs
        changed[name] = replace(variables[name], attrs=own | units if options.time_units else units | own)
    return changed


def _require_time_is_free(variables: Variables, clock: str, record_dim: str | None) -> None:
    for name, variable in variables.items():
        dims = [dim for dim in variable.dims if dim in (TIME, record_dim)]
        if (name == TIME and name != clock) or dims not in ([], [record_dim]):
            found = f"{name!r} has a second time beside the stamps in {clock!r}."
            raise Refusal("time", found, "List the variable under reader.drop.")


def _without_unwritten_rows(arrays: dict[str, Array]) -> dict[str, Array]:
    """A logger that stops early leaves the last rows of a fixed dimension wholly blank."""
    series = {name: array for name, array in arrays.items() if TIME in array.dims}
    used = 0
    for array in series.values():
        present = (array.values == array.values) & (array.values != MISSING[array.kind])
        others = tuple(axis for axis, dim in enumerate(array.dims) if dim != TIME)
        used = max(used, int(np.flatnonzero(present.any(axis=others)).max(initial=-1)) + 1)
    return arrays | {
        name: replace(array, values=array.values.take(np.arange(used), array.dims.index(TIME)))
        for name, array in series.items()
    }


def _without_time(name: str, array: Array) -> Array:
    """A static variable that this file repeats in every row."""
    rows = np.moveaxis(array.values, array.dims.index(TIME), 0)
    if name == TIME or not len(rows):
        return array
    if (row := first_difference(rows, rows[:1])) is not None:
        found = f"{name!r} is static, but has {rows[0]} in row 1 and {rows[row]} in row {row + 1}."
        raise Refusal("static", found, "Take it off reader.static.")
    return replace(array, dims=tuple(dim for dim in array.dims if dim != TIME), values=rows[0, ...])
