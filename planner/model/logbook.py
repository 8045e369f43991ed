"""An instance's log book: one entry for every file read, and what follows from the entries."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from planner.errors import Problem
from planner.times import days_of

type Action = Literal["written", "unchanged", "outside", "refused"]


class Run(Struct, frozen=True):
    """The circumstances in which a file was read."""

    time: int
    strategy: str
    manifest_commit: str | None = None
    code_commit: str | None = None
    end: int | None = None
    """The instance's end at the time."""


class Entry(Struct, frozen=True, omit_defaults=True):
    name: str
    sha256: str | None
    """None for a file whose bytes could not be read."""
    size: int
    action: Action
    run: Run
    span: tuple[int, int] | None = None
    """The first and last slot, or for a file wholly outside the extent its first and last stamp."""
    rows: int = 0
    rows_outside: int = 0
    problem: Problem | None = None
    fingerprint: str | None = None
    """See `SourceFile.fingerprint`."""

    def settles(self, end: int | None) -> bool:
        """Whether the same bytes need no second reading, given the instance's end today."""
        # An instance that holds nothing may have its end moved, which can bring a file inside.
        extended = self.run.end is not None and (end is None or end > self.run.end)
        return self.action != "refused" and not extended

    def repeats(self, earlier: Entry) -> bool:
        """Whether this is the earlier entry's refusal again."""
        return (
            self.problem is not None
            and earlier.problem is not None
            and (self.sha256, self.problem.rule) == (earlier.sha256, earlier.problem.rule)
        )


type LogBook = Sequence[Entry]


class Totals(Struct, frozen=True):
    """What the written files among some entries add up to."""

    files: int
    rows: int
    span: tuple[int, int] | None
    days: frozenset[int]


def written(entries: Iterable[Entry]) -> list[tuple[tuple[int, int], Entry]]:
    """The entries that stored data, each behind its span."""
    return [(entry.span, entry) for entry in entries if entry.action == "written" and entry.span]


def totals(entries: Iterable[Entry]) -> Totals:
    stored = written(entries)
    spans = [span for span, _ in stored]
    return Totals(
        files=len(stored),
        rows=sum(entry.rows for _, entry in stored),
        span=(min(spans)[0], max(last for _, last in spans)) if spans else None,
        days=frozenset(day for span in spans for day in days_of(*span)),
    )


def standing(log: LogBook, listed: Iterable[str]) -> dict[str, list[Entry]]:
    """For each listed name, the entries that still speak for it.

    That is its latest entry. A name that several locations hold stands for several files, so all of
    its entries count; otherwise those files would take turns at being pending.
    """
    by_name = defaultdict(list)
    for entry in log:
        by_name[entry.name].append(entry)
    current: dict[str, list[Entry]] = {}
    for name in listed:
        current[name] = by_name[name] if name in current else by_name[name][-1:]
    return current
