"""The writer's worker side: assembles whole chunks from stored and spooled rows, and writes them."""

import asyncio
from typing import Any

import icechunk
import numpy as np
from msgspec import Struct

from planner.model.contents import TIME
from planner.readers.records import DTYPES, MISSING, Values, widen
from planner.store import repository, spool  # noqa: F401 - importing `repository` quiets Icechunk's log.
from planner.store.arrays import StoredArray, axis_unit, dims_of, kind_of, open_root
from planner.store.axis import DayBlocks
from planner.store.block import Block
from planner.times import UNIT_LENGTHS


class Chunk(Struct, frozen=True, order=True):
    """One chunk of one variable: the slots from `first` up to `stop`."""

    first: int
    stop: int
    variable: str
    stored: int
    """How many of its rows, counted from the first, the last commit had."""
    spools: tuple[str, ...]


class Task(Struct, frozen=True):
    fork: icechunk.ForkSession
    base: icechunk.Session
    """The last commit."""
    axis: DayBlocks
    chunks: tuple[Chunk, ...]


def write_chunks(task: Task) -> icechunk.ForkSession:
    asyncio.run(_write(task))
    return task.fork


async def _write(task: Task) -> None:
    blocks = {path: spool.load(path) for path in {path for chunk in task.chunks for path in chunk.spools}}
    targets = await _open(task.fork, {chunk.variable for chunk in task.chunks})
    sources = await _open(task.base, {chunk.variable for chunk in task.chunks if chunk.stored})

    async def write(chunk: Chunk) -> None:
        array = targets[chunk.variable]
        values: Values | None
        if chunk.variable == TIME:
            values = task.axis.times(chunk.first, chunk.stop) // UNIT_LENGTHS[axis_unit(task.axis)]
        else:
            values = await _assemble(chunk, array, sources.get(chunk.variable), blocks)
        if values is not None:
            # Looking for an empty chunk costs zarr a pass over each; only a widened one can be all gap.
            writer = array.with_config({"write_empty_chunks": bool(chunk.spools)})
            await writer.setitem(_rows(dims_of(array), slice(chunk.first, chunk.stop)), values)

    await asyncio.gather(*map(write, task.chunks))


async def _open(session: icechunk.Session, names: set[str]) -> dict[str, StoredArray]:
    if not names:
        return {}
    root = await open_root(session)
    return dict(zip(names, await asyncio.gather(*map(root.get_array, names)), strict=True))


def _rows(dims: tuple[str, ...], rows: slice | Values) -> tuple[Any, ...]:
    """An index that takes these rows along time, and all of every other dimension."""
    return (*[slice(None)] * dims.index(TIME), rows)


async def _assemble(
    chunk: Chunk, array: StoredArray, source: StoredArray | None, blocks: dict[str, Block]
) -> Values | None:
    """The chunk's new values, or None if they stay as they are."""
    dims, kind = dims_of(array), kind_of(array)
    parts = []
    for block in map(blocks.__getitem__, chunk.spools):
        low, high = block.slots.searchsorted((chunk.first, chunk.stop)).tolist()
        if low < high and (new := block.series.get(chunk.variable)):
            rows = new.values if new.dims == dims else new.values.transpose([*map(new.dims.index, dims)])
            parts.append((block.slots[low:high], widen(rows[_rows(dims, slice(low, high))], new.kind, kind)))
    if not parts and (source is None or kind_of(source) == kind):
        return None
    shape = list(array.shape)
    shape[dims.index(TIME)] = chunk.stop - chunk.first
    values = np.full(shape, MISSING[kind], DTYPES[kind])
    if source is not None and chunk.stored:
        old = await source.getitem(_rows(dims, slice(chunk.first, chunk.first + chunk.stored)))
        values[_rows(dims, slice(chunk.stored))] = widen(np.asarray(old), kind_of(source), kind)
    for slots, rows in parts:
        first, stop = int(slots[0]) - chunk.first, int(slots[-1]) + 1 - chunk.first
        values[_rows(dims, slice(first, stop) if stop - first == slots.size else slots - chunk.first)] = rows
    return values
