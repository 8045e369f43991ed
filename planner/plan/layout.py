"""Decides whether a file's variables fit the stored ones, and what the two make together.

The merge gives the same values and attributes in whatever order files come.
"""

import json
import math
from copy import replace
from typing import Any

from planner.errors import Refusal
from planner.model.contents import Layout, Variable, wider
from planner.times import format_instant

_OTHER_SERIES = (
    "If the file belongs to another series, list it under `exclude` or narrow reader.files. To do without "
    "a variable, list it under reader.drop in an instance with a higher build."
)


def merge(stored: Layout | None, new: Layout) -> Layout:
    """The layout that holds both exactly. Raises Refusal if there is none."""
    if stored is None:
        return new
    for dim, size in new.sizes.items():
        if stored.sizes.get(dim, size) != size:
            found = f"The dimension {dim!r} has length {size} here and {stored.sizes[dim]} in the store."
            raise Refusal("dimension", found, _OTHER_SERIES)
    variables = dict(stored.variables)
    for name, variable in new.variables.items():
        old = variables.setdefault(name, variable)
        if old != variable:
            variables[name] = _merge_variable(name, old, variable)
    return Layout(variables, stored.sizes | new.sizes, _shared(stored.attrs, new.attrs))


def _merge_variable(name: str, old: Variable, new: Variable) -> Variable:
    def refuse(rule: str, here: object, there: object) -> Refusal:
        return Refusal(rule, f"{name!r} has {here} here and {there} in the store.", _OTHER_SERIES)

    # The writer transposes a time series by dimension name.
    transposable = old.values is None and len(set(old.dims)) == len(old.dims)
    if old.dims != new.dims and not (transposable and sorted(old.dims) == sorted(new.dims)):
        raise refuse("dimension", f"dimensions ({', '.join(new.dims)})", f"({', '.join(old.dims)})")
    kind = wider(old.kind, new.kind)
    if kind is None:
        raise refuse("type", f"{new.kind} values", f"{old.kind} values")
    if _units(old) != _units(new):
        raise refuse("units", _units(new), _units(old))
    if old.values != new.values:
        for index, (there, here) in enumerate(zip(_values(old), _values(new), strict=True)):
            if here != there:
                raise refuse("static", f"{here} at position {index}" if new.dims else here, there)
    return replace(old, kind=kind, attrs=_shared(old.attrs, new.attrs))


def _units(variable: Variable) -> str:
    units = variable.attrs.get("units", variable.attrs.get("source_units"))
    return f"units {units!r}" if units else "no units"


def _values(variable: Variable) -> list[str]:
    flat = variable.values or b""
    if variable.kind == "text":
        return [repr(text) for text in json.loads(flat)]
    if variable.kind == "instant":
        return [
            format_instant(each) if each > -(2**63) else "no value" for each in memoryview(flat).cast("q")
        ]
    return ["no value" if math.isnan(each) else repr(each + 0.0) for each in memoryview(flat).cast("d")]


def _shared(one: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in one.items() if key in other and other[key] == value}
