"""A worker's job on raw files: read each once, hash it, decode it and spool its rows."""

import stat
from copy import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
from msgspec import Struct

from planner.errors import PlannerError, Problem, Refusal
from planner.model.contents import Reading, SourceFile
from planner.model.instance import Instance
from planner.readers.netcdf import read_netcdf
from planner.readers.records import MAX_FILE_BYTES
from planner.store import spool
from planner.store.axis import DayBlocks
from planner.store.block import arrange

_EXCLUDE = "or list it under `exclude`."


class ReadTask(Struct, frozen=True):
    instance: Instance
    files: tuple[tuple[SourceFile, frozenset[str | None]], ...]
    """Each file with the hashes under which it needs no decoding."""
    now: int
    spool_folder: str | None


def read_files(task: ReadTask) -> list[Reading | None]:
    """A reading for each file, or None for one that turns out not to be pending."""
    with np.errstate(all="ignore"):
        return [_read(task, file, settled) for file, settled in task.files]


def _read(task: ReadTask, file: SourceFile, settled: frozenset[str | None]) -> Reading | None:
    definition = task.instance.definition
    digest = None
    try:
        data = _bytes_of(file)
        file, digest = replace(file, size=len(data)), sha256(data).hexdigest()
        if digest in settled:
            return None
        if not data:
            raise Refusal("empty", "The file is empty.", f"Replace it with a whole copy, {_EXCLUDE}")
        records = read_netcdf(data, definition.reader)
        del data
        axis = DayBlocks.of(task.instance)
        contents, block = arrange(records, axis, now=task.now, keep_stamps=definition.tolerance is not None)
    except Refusal as refusal:
        return Reading(file, digest, refusal.problem)
    except Exception as error:  # Whatever one file does to a decoder, the others are still stored.
        found = f"Decoding failed with {type(error).__name__}: {error}."
        return Reading(file, digest, Problem("damaged", found, f"Repair the file, {_EXCLUDE}"))
    if not (task.spool_folder and contents.rows):
        return Reading(file, digest, contents)
    try:
        return Reading(file, digest, contents, spool.save(block, task.spool_folder))
    except OSError as error:
        raise PlannerError(
            f"Cannot write to {task.spool_folder}: {error.strerror}. Point TMPDIR at a folder with more "
            "space, or lower ingest.batch_megabytes."
        ) from None


def _bytes_of(file: SourceFile) -> bytes:
    path = Path(file.path)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Refusal("unreadable", "This is a pipe, socket or device.", f"Remove it, {_EXCLUDE}")
        if status.st_size > MAX_FILE_BYTES:
            found = f"The file has {status.st_size:,} bytes; the limit is {MAX_FILE_BYTES:,}."
            raise Refusal("limit", found, f"Split it along time, {_EXCLUDE}")
        return path.read_bytes()
    except OSError as error:
        raise Refusal("unreadable", f"{error.strerror}.", f"Make the file readable, {_EXCLUDE}") from None
