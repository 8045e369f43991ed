"""Temporary files in which decoded blocks wait, so that no raw file is decoded twice."""

import fcntl
import mmap
import os
import pickle
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

lazy from planner.store.block import Block

_PREFIX = "planner-spool-"
_ALIGNMENT = 64


@contextmanager
def spool_folder() -> Iterator[str]:
    """A private folder, locked while it is in use. Those of killed runs are swept away."""
    for stale in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            # A new folder may not have its lock yet.
            if stale.stat().st_uid == os.getuid() and time.time() - stale.stat().st_mtime > 60:
                with _locked(stale):
                    shutil.rmtree(stale)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as folder,
        _locked(Path(folder)),
    ):
        yield folder


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    with (folder / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def save(block: Block, folder: str) -> str:
    """The arrays' memory, then a table of contents, then its length."""
    buffers: list[pickle.PickleBuffer] = []
    head = pickle.dumps(block, protocol=5, buffer_callback=buffers.append)
    descriptor, path = tempfile.mkstemp(dir=folder)
    with os.fdopen(descriptor, "wb", buffering=2**18) as stream:
        ranges, offset = [], 0
        for buffer in buffers:
            size = stream.write(buffer.raw())
            ranges.append((offset, offset + size))
            offset += size + stream.write(bytes(-size % _ALIGNMENT))
        stream.write(stream.write(pickle.dumps((head, ranges))).to_bytes(8))
    return path


def load(path: str) -> Block:
    """The arrays are mapped, so a task pays only for the rows that it takes."""
    with Path(path).open("rb") as stream:
        view = memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False))
    head, ranges = pickle.loads(view[-8 - int.from_bytes(view[-8:]) : -8])
    block: Block = pickle.loads(head, buffers=[view[first:stop] for first, stop in ranges])
    return block
