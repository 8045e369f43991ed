"""Decides what happens to each pending file: the `skip` write strategy."""

from bisect import bisect_right, insort
from collections.abc import Sequence
from copy import replace

from msgspec import Struct

from planner.errors import Problem, Refusal
from planner.model.contents import Contents, Layout, Reading
from planner.model.logbook import Entry, LogBook, Run, written
from planner.plan.layout import merge
from planner.times import format_span


class Holdings(Struct, frozen=True):
    """What an instance holds. `files` are sorted by their spans, which never overlap."""

    layout: Layout | None
    files: tuple[tuple[tuple[int, int], Entry], ...]


def holdings_of(layout: Layout | None, log: LogBook) -> Holdings:
    return Holdings(layout, tuple(sorted(written(log), key=_first)))


def decide(holdings: Holdings, readings: Sequence[Reading], run: Run) -> tuple[Holdings, list[Entry]]:
    """One entry for each reading, in order, and what the instance holds after them."""
    layout, files = holdings.layout, list(holdings.files)
    hashes = {entry.sha256 for _, entry in files}
    entries = []
    for reading in readings:
        file, contents = reading.file, reading.result
        entry = Entry(file.name, reading.sha256, file.size, "unchanged", run, fingerprint=file.fingerprint)
        if isinstance(contents, Problem):
            entries.append(replace(entry, action="refused", problem=contents))
            continue
        entry = replace(entry, span=contents.span, rows_outside=contents.rows_outside)
        if not contents.rows:
            entry = replace(entry, action="outside")
        elif reading.sha256 not in hashes:
            try:
                _require_no_overlap(files, entry, contents)
                layout = merge(layout, contents.layout)
            except Refusal as refusal:
                entry = replace(entry, action="refused", problem=refusal.problem)
            else:
                entry = replace(entry, action="written", rows=contents.rows)
                insort(files, (contents.span, entry), key=_first)
                hashes.add(reading.sha256)
        entries.append(entry)
    return Holdings(layout, tuple(files)), entries


def _first(file: tuple[tuple[int, int], Entry]) -> int:
    return file[0][0]


def _require_no_overlap(
    files: Sequence[tuple[tuple[int, int], Entry]], new: Entry, contents: Contents
) -> None:
    first, last = contents.span
    index = bisect_right(files, last, key=_first)
    if not index:
        return
    span, other = files[index - 1]
    if span[1] >= first:
        raise Refusal(
            "overlap",
            f"This file ({format_span(first, last)}, SHA-256 {new.sha256!s:.12}) overlaps the data stored "
            f"from {other.name} ({format_span(*span)}, SHA-256 {other.sha256!s:.12}).",
            "To keep the stored data, list this file under `exclude`. To use this file instead, add an "
            "instance with a higher build, without the other file.",
        )
