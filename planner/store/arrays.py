"""A layout as Zarr arrays that plain xarray decodes, and back."""

import asyncio
import json
import math
from typing import Any, cast

import icechunk
import numpy as np
from zarr import AsyncArray, AsyncGroup
from zarr.api.asynchronous import open_group
from zarr.codecs import BloscCodec, ZstdCodec

from planner.model.contents import TIME, Kind, Layout, Variable
from planner.model.instance import Definition
from planner.readers.records import DTYPES, MISSING, Array, Values
from planner.store.axis import DayBlocks
from planner.store.block import flatten
from planner.times import UNIT_LENGTHS

type StoredArray = AsyncArray[Any]

_AXIS_CHUNK_ROWS = 2**18
_MAX_CHUNK_BYTES = 2**27


async def open_root(session: icechunk.Session) -> AsyncGroup:
    return await open_group(session.store, mode="r" if session.read_only else "a", zarr_format=3)


async def open_arrays(root: AsyncGroup) -> dict[str, StoredArray]:
    return {name: array async for name, array in root.arrays()}


def dims_of(array: StoredArray) -> tuple[str, ...]:
    return tuple(array.metadata.dimension_names or ())


def kind_of(array: StoredArray) -> Kind:
    if array.dtype.kind == "T":
        return "text"
    return "instant" if " since " in str(array.attrs.get("units")) else cast("Kind", array.dtype.name)


def axis_unit(axis: DayBlocks) -> str:
    """The coarsest unit in which every slot is a whole number. cftime knows all but the last."""
    step = math.gcd(axis.start, axis.cadence)
    units = ("seconds", "milliseconds", "microseconds", "nanoseconds")
    return next(unit for unit in units if step % UNIT_LENGTHS[unit] == 0)


def read_layout(session: icechunk.Session) -> Layout:
    async def read() -> Layout:
        root = await open_root(session)
        variables = {}
        sizes: dict[str, int] = {}
        for name, array in (await open_arrays(root)).items():
            dims, kind = dims_of(array), kind_of(array)
            encoding = ("_FillValue", "units", "calendar") if kind == "instant" else ("_FillValue",)
            attrs = {key: value for key, value in array.attrs.items() if key not in encoding}
            values = None
            if TIME not in dims:
                values = flatten(Array(dims, kind, np.asarray(await array.getitem(...), DTYPES[kind]), {}))
            variables[name] = Variable(dims, kind, attrs, values)
            sizes |= {dim: size for dim, size in zip(dims, array.shape, strict=True) if dim != TIME}
        return Layout(variables, sizes, dict(root.attrs))

    return asyncio.run(read())


async def write_layout(
    root: AsyncGroup,
    stored: dict[str, StoredArray],
    layout: Layout,
    length: int,
    axis: DayBlocks,
    definition: Definition,
) -> dict[str, StoredArray]:
    """Make the arrays match `layout`, `length` rows long. An array whose type widens starts empty."""

    async def write(name: str, variable: Variable) -> StoredArray:
        shape = tuple(length if dim == TIME else layout.sizes[dim] for dim in variable.dims)
        static = _unflatten(variable, shape) if variable.values is not None else None
        attrs = _attributes(name, variable, static, axis)
        array = stored.get(name)
        if array is not None and kind_of(array) == variable.kind:
            await _replace_attributes(array, attrs)
            if array.shape != shape:
                await array.resize(shape, delete_outside_chunks=False)
            return array
        chunks = [max(1, size) for size in shape]
        if static is None:
            position = variable.dims.index(TIME)
            row_bytes = math.prod(chunks) // length * DTYPES[variable.kind].itemsize
            rows = definition.chunks.get(TIME) or axis.chunk_rows(row_bytes)
            chunks[position] = (
                _AXIS_CHUNK_ROWS if name == TIME else min(rows, _MAX_CHUNK_BYTES // row_bytes or 1)
            )
        created = await root.create_array(
            name,
            shape=shape,
            dtype=DTYPES[variable.kind],
            chunks=tuple(chunks),
            # Times rise evenly, which byte shuffling turns into long runs.
            compressors=BloscCodec(cname="zstd", clevel=1, shuffle="shuffle")
            if variable.kind == "instant"
            else ZstdCodec(level=1, checksum=True),
            fill_value=MISSING[variable.kind],
            dimension_names=variable.dims,
            attributes=attrs,
            overwrite=array is not None,
        )
        if static is not None and static.size:
            await created.setitem(..., static)
        return created

    await _replace_attributes(root, layout.attrs | definition.attrs)
    arrays = await asyncio.gather(*(write(name, variable) for name, variable in layout.variables.items()))
    return dict(zip(layout.variables, arrays, strict=True))


async def _replace_attributes(node: AsyncGroup | StoredArray, attrs: dict[str, Any]) -> None:
    if node.attrs != attrs:
        node.attrs.clear()  # An update only adds.
        await node.update_attributes(attrs)


def _attributes(name: str, variable: Variable, static: Values | None, axis: DayBlocks) -> dict[str, Any]:
    attrs = dict(variable.attrs)
    if variable.kind == "instant":
        unit = axis_unit(axis) if name == TIME else "nanoseconds"
        attrs |= {"units": f"{unit} since 1970-01-01 00:00:00", "calendar": "proleptic_gregorian"}
    if name == TIME:
        return attrs | {"standard_name": "time", "axis": "T"}
    # xarray turns integers with a fill value into floats, which a complete coordinate does not need.
    if DTYPES[variable.kind].kind == "i" and (static is None or (static == MISSING[variable.kind]).any()):
        attrs["_FillValue"] = MISSING[variable.kind]
    return attrs


def _unflatten(variable: Variable, shape: tuple[int, ...]) -> Values:
    flat, kind = variable.values or b"", variable.kind
    if kind == "text":
        return np.array(json.loads(flat), DTYPES[kind]).reshape(shape)
    values = np.frombuffer(flat, "int64" if kind == "instant" else "float64").reshape(shape)
    return np.where(np.isnan(values), MISSING[kind], values).astype(DTYPES[kind])
