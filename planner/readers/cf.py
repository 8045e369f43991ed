"""Decodes one variable by its own CF attributes: fill values, packing and time units."""

import math
from contextlib import suppress
from typing import Any

import numpy as np
from netCDF4 import default_fillvals
from numpy.typing import NDArray

from planner.errors import Refusal
from planner.model.contents import Kind, wider
from planner.readers.cf_time import to_instants
from planner.readers.records import DTYPES, MISSING, Array, Values, widen

_ENCODING = {"_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned", "_Encoding", "dtype"}
_RANGES = ("valid_min", "valid_max", "valid_range", "actual_range")
_DURATIONS = ("days", "hours", "minutes", "seconds", "milliseconds", "microseconds", "nanoseconds")
_DROP = "List the variable under reader.drop."


def is_time_like(attrs: dict[str, Any]) -> bool:
    return "since" in str(attrs.get("units", "")).lower()


def _is_timedelta(attrs: dict[str, Any]) -> bool:
    return str(attrs.get("dtype")).startswith("timedelta64")


def tidy(attrs: dict[str, Any]) -> dict[str, Any]:
    """Attributes that xarray acts on, as text in one spelling, so that files which mean the same agree."""
    spelt: dict[str, str] = {
        key: " ".join(str(attrs[key]).split()) for key in ("units", "bounds") if key in attrs
    }
    if "coordinates" in attrs:
        spelt["coordinates"] = " ".join(sorted(set(str(attrs["coordinates"]).split())))
    return attrs | spelt


def _text_markers(attrs: dict[str, Any]) -> list[str]:
    declared = [attrs[key] for key in ("_FillValue", "missing_value") if key in attrs]
    return [str(_plain(each)) for markers in declared for each in np.ravel(markers)]


def plain(attrs: dict[str, Any]) -> dict[str, Any]:
    """Attributes as JSON can hold them."""
    return {key: value if type(value) is str else _plain(value) for key, value in attrs.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def decode(name: str, dims: tuple[str, ...], raw: Values, attrs: dict[str, Any], *, stamps: bool) -> Array:
    """With `stamps`, the values must be times. Any other variable stays numbers if its units say none."""
    kept = tidy({key: value for key, value in attrs.items() if key not in _ENCODING})
    if raw.dtype.kind == "T":
        for marker in _text_markers(attrs):
            raw[raw == marker] = ""
        return Array(dims, "text", raw, _without_time_units(kept))
    numbers, missing = _numbers(name, raw, attrs, kept)
    if is_time_like(attrs) and (instants := _instants(name, numbers, missing, attrs, stamps)) is not None:
        kept = {key: value for key, value in kept.items() if key not in ("units", "calendar", *_RANGES)}
        return Array(dims, "instant", instants, plain(kept))
    kind, values = _fill(name, numbers, missing)
    # xarray leaves integers with such units unmasked, so an empty slot would read as -2^63.
    if kept.get("units") in _DURATIONS and (floats := wider(kind, "float32")):
        kind, values = floats, widen(values, kind, floats)
        if _is_timedelta(attrs):
            kept["dtype"] = attrs["dtype"]
    return Array(dims, kind, values, _without_time_units(kept))


def _instants(
    name: str, numbers: Values, missing: NDArray[np.bool], attrs: dict[str, Any], stamps: bool
) -> Values | None:
    try:
        return to_instants(numbers, missing, str(attrs["units"]), str(attrs.get("calendar", "standard")))
    except (ValueError, OverflowError) as error:
        if stamps:
            remedy = "If the file's units or calendar are wrong, give the right ones in reader.time_units."
        elif isinstance(error, OverflowError):
            remedy = "Declare that value as missing in the file, or list the variable under reader.drop."
        else:
            return None
        raise Refusal("time", f"In {name!r}, {error}.", remedy) from None


def _without_time_units(attrs: dict[str, Any]) -> dict[str, Any]:
    """Attributes for values that are not instants. xarray fails on time units that it cannot decode."""
    kept = plain(attrs)
    if is_time_like(kept):
        kept["source_units"] = kept.pop("units")
    return kept


def _numbers(
    name: str, raw: Values, attrs: dict[str, Any], kept: dict[str, Any]
) -> tuple[Values, NDArray[np.bool]]:
    """The unpacked values and where they are missing. Ranges in `kept` are unpacked alike."""
    numbers = raw if raw.dtype.isnative else raw.astype(raw.dtype.newbyteorder("="))
    unsigned = str(attrs.get("_Unsigned")).lower()
    recast = (numbers.dtype.kind, unsigned) in (("i", "true"), ("u", "false"))
    markers = [*_listed(attrs.get("missing_value")), *_listed(attrs.get("_FillValue"))]
    if "_FillValue" not in attrs and numbers.itemsize > 1 and not recast:
        markers.append(default_fillvals[numbers.dtype.str[1:]])
    if numbers.dtype == np.int64 and (is_time_like(attrs) or _is_timedelta(attrs)):
        markers.append(MISSING["instant"])  # xarray writes NaT so, without declaring it.
    missing = _marked(numbers, markers)
    if recast:
        numbers = numbers.view(f"{'u' if unsigned == 'true' else 'i'}{numbers.itemsize}")
        missing |= _marked(numbers, markers)
    packing: list[str] = [key for key in ("scale_factor", "add_offset") if key in attrs]
    for key in _RANGES if packing or recast else ():
        if key in kept and (limits := np.asarray(kept[key])).dtype == raw.dtype.newbyteorder("="):
            limits = limits.view(numbers.dtype)
            kept[key] = _unpack(name, limits, attrs, packing) if packing else limits
    return _unpack(name, numbers, attrs, packing) if packing else numbers, missing


def _listed(marker: Any) -> list[Any]:
    if isinstance(marker, str):
        with suppress(ValueError):
            return [float(marker)]
    return [] if marker is None else [each for each in np.ravel(marker).tolist() if not isinstance(each, str)]


def _marked(numbers: Values, markers: list[Any]) -> NDArray[np.bool]:
    floats = numbers.dtype.kind == "f"
    missing = np.asarray(np.isnan(numbers)) if floats else np.zeros(numbers.shape, bool)
    for marker in markers:
        if marker == marker:
            # A Python float takes the array's precision, so 1e20 as a double marks 1e20 as a single.
            missing |= numbers == marker
    return missing


def _unpack(name: str, packed: Values, attrs: dict[str, Any], packing: list[str]) -> Values:
    factors = {key: np.asarray(attrs[key]) for key in packing}
    for key, factor in factors.items():
        if factor.size != 1 or factor.dtype.kind not in "iuf" or not np.isfinite(factor):
            raise Refusal("packing", f"{name!r} has {key} = {attrs[key]!r}, which is not a number.", _DROP)
    # As in CF, the factors' type is the result's, provided that it can hold the packed values.
    single = "scale_factor" in factors and all(factor.dtype == np.float32 for factor in factors.values())
    single = single and np.can_cast(packed.dtype, "float32") and not is_time_like(attrs)
    values = packed.astype("float32" if single else "float64")
    values *= factors.get("scale_factor", 1)
    values += factors.get("add_offset", 0)
    return values


def _fill(name: str, numbers: Values, missing: NDArray[np.bool]) -> tuple[Kind, Values]:
    """The narrowest stored type that holds every value beside its own mark for a missing one."""
    kind: Kind
    if numbers.dtype.kind == "f":
        kind = "float32" if numbers.itemsize <= 4 else "float64"
    else:
        size = numbers.itemsize * (2 if numbers.dtype.kind == "u" else 1)
        kind = "int16" if size <= 2 else "int32" if size == 4 else "int64"
        if kind != "int64" and ((numbers == MISSING[kind]) & ~missing).any():
            kind = "int32" if kind == "int16" else "int64"
        if numbers.itemsize == 8 and (huge := ((numbers > 2**53) | (numbers < -(2**53))) & ~missing).any():
            # Since slots can be empty, xarray reads integers as doubles.
            value = int(numbers[huge][0])
            found = f"{name!r} holds {value}, past the integers that readers get exactly (2^53)."
            raise Refusal("type", found, _DROP)
    values = numbers.astype(DTYPES[kind], copy=False)
    np.putmask(values, missing, MISSING[kind])
    return kind, values
