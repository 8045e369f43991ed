"""The writer's worker side: assembles whole chunks from stored and spooled rows, and writes them."""

import asyncio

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
            await writer.setitem(_rows(array, slice(chunk.first, chunk.stop)), values)

    await asyncio.gather(*map(write, task.chunks))


async def _open(session: icechunk.Session, names: set[str]) -> dict[str, StoredArray]:
    if not names:
        return {}
    root = await open_root(session)
    return dict(zip(names, await asyncio.gather(*map(root.get_array, names)), strict=True))


def _rows(array: StoredArray, rows: slice) -> tuple[slice, ...]:
    return (*[slice(None)] * dims_of(array).index(TIME), rows)


async def _assemble(
    chunk: Chunk, array: StoredArray, source: StoredArray | None, blocks: dict[str, Block]
) -> Values | None:
    """The chunk's new values, or None if they stay as they are."""
    dims, kind = dims_of(array), kind_of(array)
    position = dims.index(TIME)
    shape = [
        chunk.stop - chunk.first if dim == TIME else size for dim, size in zip(dims, array.shape, strict=True)
    ]
    values = np.full(shape, MISSING[kind], DTYPES[kind])
    changed = False
    if source is not None and chunk.stored:
        old = np.asarray(await source.getitem(_rows(source, slice(chunk.first, chunk.first + chunk.stored))))
        values[_rows(array, slice(chunk.stored))] = widen(old, kind_of(source), kind)
        changed = kind_of(source) != kind
    before = (slice(None),) * position
    for block in map(blocks.__getitem__, chunk.spools):
        low, high = block.slots.searchsorted((chunk.first, chunk.stop)).tolist()
        if low == high or (new := block.series.get(chunk.variable)) is None:
            continue
        rows = new.values if new.dims == dims else new.values.transpose([new.dims.index(dim) for dim in dims])
        first, last = int(block.slots[low]) - chunk.first, int(block.slots[high - 1]) - chunk.first
        gapless = last - first == high - low - 1
        slots = slice(first, last + 1) if gapless else block.slots[low:high] - chunk.first
        values[*before, slots] = widen(rows[*before, low:high], new.kind, kind)
        changed = True
    return values if changed else None
