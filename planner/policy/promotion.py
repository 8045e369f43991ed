"""The rule on moving a collection's default."""

from collections.abc import Iterator, Sequence

from planner.errors import Finding, Where
from planner.model.logbook import LogBook, totals, written
from planner.times import format_days


def caught_up(
    where: Where, name: str, *, old: LogBook, new: LogBook, refused: int, accept_gaps: Sequence[range]
) -> Iterator[Finding]:
    """The default moves only to an instance that has all that the old one has."""
    days = totals(new).days
    lacking = {day for day in totals(old).days - days if not any(day in gap for gap in accept_gaps)}
    seen = {entry.name for entry in new if entry.action != "refused"}
    unread = [
        entry.name
        for _, entry in written(old)
        if entry.name not in seen
        and not all(any(day in gap for gap in accept_gaps) for day in totals([entry]).days)
    ]
    remedy = "The old default is served until then."
    if not days:
        reason = "it holds no data"
    elif refused:
        reason = f"it refuses {refused} of its files"
    elif lacking:
        reason = f"it lacks {', '.join(format_days(lacking)[:10])}"
        remedy += " Supply the files, or list the days under accept_gaps."
    elif unread:
        reason = f"it has not read {len(unread)} of the old default's files, such as {unread[0]}"
        remedy += " Supply the files, or list their days under accept_gaps."
    else:
        return
    yield Finding(where, "caught-up", f"{name} has not caught up: {reason}.", remedy)
