"""The rule on moving a collection's default."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from planner.errors import Finding, Where
from planner.model.instance import Instance
from planner.model.logbook import LogBook, totals, written
from planner.times import days_of, format_days, format_span


def caught_up(
    where: Where,
    instance: Instance,
    *,
    old: LogBook,
    new: LogBook,
    refused: int,
    accept_gaps: Sequence[range],
) -> Iterator[Finding]:
    """The default moves only to an instance that has all that the old one has.

    Each of the old default's files must have been read, under any name, or others must cover its span.
    """

    def accepted(day: int) -> bool:
        return any(day in gap for gap in accept_gaps)

    days = totals(new).days
    lacking = [day for day in totals(old).days - days if not accepted(day)]
    hashes = {entry.sha256 for entry in new if entry.action != "refused"}
    stretches = _stretches(new, instance.definition.cadence)
    unmatched = [
        (span, entry.name)
        for span, entry in written(old)
        if entry.sha256 not in hashes
        and not _covered(span, stretches)
        and not all(map(accepted, days_of(*span)))
    ]
    remedy = "The old default is served until then."
    if not days:
        reason = "it holds no data"
    elif refused:
        reason = f"it refuses {refused} of its files"
    elif lacking:
        reason = f"it lacks {', '.join(format_days(lacking)[:10])}"
        remedy += " Supply the files, or list the days under accept_gaps."
    elif unmatched:
        span, name = unmatched[0]
        example = f"{name} ({format_span(*span)})"
        reason = f"it lacks rows of {len(unmatched)} of the old default's files, such as {example}"
        remedy += " Supply files for those times, or list their days under accept_gaps."
    else:
        return
    yield Finding(where, "caught-up", f"{instance.name} has not caught up: {reason}.", remedy)


def _stretches(log: LogBook, cadence: int) -> list[list[int]]:
    """The runs of adjoining files, each from the empty slot before it to the one after."""
    stretches: list[list[int]] = []
    for first, last in sorted(span for span, _ in written(log)):
        if stretches and stretches[-1][1] >= first:
            stretches[-1][1] = last + cadence
        else:
            stretches.append([first - cadence, last + cadence])
    return stretches


def _covered(span: tuple[int, int], stretches: list[list[int]]) -> bool:
    index = bisect_left(stretches, span[0], key=lambda stretch: stretch[0])
    return index > 0 and span[1] < stretches[index - 1][1]
