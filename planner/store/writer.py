"""The writer's coordinating side: shapes the arrays and shares the chunks out, each to one task."""

import asyncio
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

import icechunk
from msgspec import Struct

from planner.batching import groups
from planner.model.contents import TIME, Kind, Layout
from planner.model.instance import Instance
from planner.store.arrays import StoredArray, dims_of, kind_of, open_arrays, open_root, write_layout
from planner.store.axis import DayBlocks
from planner.store.chunks import Chunk, Task, write_chunks

_TASK_BYTES = 12 * 2**20
_TASK_CHUNKS = 256


class Piece(Struct, frozen=True):
    """A file to be written: its spool, and the times of its first and last slot."""

    spool: str
    span: tuple[int, int]


def write_rows(
    session: icechunk.Session,
    base: icechunk.Session,
    instance: Instance,
    layout: Layout,
    pieces: Sequence[Piece],
    distribute: Callable[[Iterable[Task]], Iterable[icechunk.ForkSession]],
) -> None:
    """Write `pieces` into `session`, which starts at `base`. `distribute` runs `write_chunks` on tasks."""
    axis = DayBlocks.of(instance)

    async def shape_arrays() -> list[tuple[Chunk, int]]:
        root = await open_root(session)
        stored = await open_arrays(root)
        kinds = {name: kind_of(array) for name, array in stored.items()}
        before = stored[TIME].shape[0] if stored else 0
        length = max(before, axis.slot_of(max(piece.span[1] for piece in pieces)) + 1)
        arrays = await write_layout(root, stored, layout, length, axis, instance.definition)
        return sorted(_chunks(arrays, kinds, before, length, axis, pieces))

    shares = groups(asyncio.run(shape_arrays()), lambda each: each[1], full=_TASK_BYTES, most=_TASK_CHUNKS)
    fork = session.fork()
    tasks = [Task(fork, base, axis, tuple(chunk for chunk, _ in share)) for share in shares]
    if len(tasks) > 2:
        for result in distribute(tasks):
            session.merge(result)
    else:  # A worker's start on Icechunk takes longer than a task or two.
        for task in tasks:
            write_chunks(task)
        session.merge(fork)


def _chunks(
    arrays: dict[str, StoredArray],
    kinds: dict[str, Kind],
    before: int,
    length: int,
    axis: DayBlocks,
    pieces: Sequence[Piece],
) -> Iterator[tuple[Chunk, int]]:
    """Each chunk that must be written, once, with its size in bytes."""
    grids: dict[int, dict[int, tuple[str, ...]]] = {}
    for name, array in arrays.items():
        if TIME not in dims_of(array) or not array.size:
            continue
        rows = array.chunks[dims_of(array).index(TIME)]
        touched: dict[int, tuple[str, ...]]
        if name == TIME:
            touched = dict.fromkeys(range(before // rows, -(-length // rows)) if length > before else (), ())
        else:
            touched = grids[rows] = grids.get(rows) or _spools_by_chunk(pieces, axis, rows)
        carried = name in kinds and name != TIME
        if carried and kinds[name] != kind_of(array):
            touched = dict.fromkeys(range(-(-before // rows)), ()) | touched
        nbytes = math.prod(array.chunks) * array.dtype.itemsize
        for index, spools in touched.items():
            first, stop = index * rows, min((index + 1) * rows, length)
            stored = max(0, min(stop, before) - first) if carried else 0
            yield Chunk(first, stop, name, stored, spools), nbytes


def _spools_by_chunk(pieces: Sequence[Piece], axis: DayBlocks, rows: int) -> dict[int, tuple[str, ...]]:
    spools = defaultdict(list)
    for piece in pieces:
        first, last = (axis.slot_of(time) // rows for time in piece.span)
        for index in range(first, last + 1):
            spools[index].append(piece.spool)
    return {index: tuple(paths) for index, paths in spools.items()}
