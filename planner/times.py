"""Instants and durations. Both are whole nanoseconds; instants count from 1970-01-01 UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from decimal import Decimal

SECOND = 10**9
DAY = 86_400 * SECOND

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# The whole years that numpy's datetime64[ns] can hold.
EARLIEST = (datetime(1678, 1, 1, tzinfo=UTC) - EPOCH).days * DAY
LATEST = (datetime(2262, 1, 1, tzinfo=UTC) - EPOCH).days * DAY

_UNITS = {
    DAY: ("d", "day", "days"),
    3600 * SECOND: ("h", "hr", "hrs", "hour", "hours"),
    60 * SECOND: ("min", "mins", "minute", "minutes"),
    SECOND: ("s", "sec", "secs", "second", "seconds"),
    10**6: ("ms", "msec", "msecs", "millisecond", "milliseconds"),
    10**3: ("us", "usec", "usecs", "microsecond", "microseconds"),
    1: ("ns", "nanosecond", "nanoseconds"),
}
UNIT_LENGTHS = frozendict({name: length for length, names in _UNITS.items() for name in names})


def parse_instant(text: str) -> int:
    """An ISO 8601 date or time, UTC unless it says otherwise. Raises ValueError with the remedy."""
    # With the year first, no separator can swap day and month.
    iso = re.sub(r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)", lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", text.strip())
    try:
        moment = datetime.fromisoformat(iso.upper().removesuffix("UTC").strip())
    except ValueError:
        raise ValueError("Write a real date, year first: 2019-01-31 or 2019-01-31T06:00:00.") from None
    instant = (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1) * 1000
    if not EARLIEST <= instant <= LATEST:
        raise ValueError("Write a date from 1678 to 2261.")
    return instant


def parse_duration(text: str) -> int:
    """A number and a unit, such as `10s` or `1.5 h`. Raises ValueError with the remedy."""
    match = re.fullmatch(r"(\d{1,18}(?:\.\d{1,18})?) *([a-z]+)", text.strip().lower())
    if not match or match[2] not in UNIT_LENGTHS:
        raise ValueError("Write a number and one of the units d, h, min, s, ms, us, ns: 10s or 1min.")
    length = Decimal(match[1]) * UNIT_LENGTHS[match[2]]
    if length > 3660 * DAY or length % 1:
        raise ValueError("Write a whole number of nanoseconds, and at most 3660d.")
    return int(length)


def parse_days(text: str) -> range:
    """One day, or `FIRST..LAST` with both included, as day numbers."""
    first, _, last = text.partition("..")
    days = days_of(parse_instant(first), parse_instant(last or first))
    if not days:
        raise ValueError("Write the earlier day first: 2019-03-01..2019-03-04.")
    return days


def days_of(first: int, last: int) -> range:
    """The numbers of the UTC days from one instant to another."""
    return range(first // DAY, last // DAY + 1)


def format_instant(instant: int) -> str:
    seconds, fraction = divmod(instant, SECOND)
    digits = f".{fraction:09}".rstrip("0") if fraction else ""
    return f"{EPOCH + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S}{digits}"


def format_span(first: int, last: int) -> str:
    return f"{format_instant(first)} to {format_instant(last)}"


def format_duration(length: int) -> str:
    unit = next(unit for unit in _UNITS if length % unit == 0)
    return f"{length // unit}{_UNITS[unit][0]}"


def format_days(days: Iterable[int]) -> list[str]:
    """Day numbers as sorted runs, in the spelling that `parse_days` reads."""
    runs: list[list[int]] = []
    for day in sorted(days):
        if runs and runs[-1][-1] == day - 1:
            runs[-1][1:] = [day]
        else:
            runs.append([day])
    return ["..".join(format_instant(day * DAY)[:10] for day in run) for run in runs]


_TIME_UNITS = re.compile(
    r"""\s*(?P<unit>[a-z]+)\s+since\s+
    (?P<year>\d{1,4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)
    (?:(?:T|\s+)(?P<hour>\d\d?)(?::(?P<minute>\d\d?)(?::(?P<second>\d\d?(?:\.\d*)?))?)?)?
    \s*(?:Z|UTC|GMT)?
    # Without a sign only zero is a zone: 0600 could be the time of day.
    (?:\s*(?P<sign>[-+])(?P<zone_hour>\d\d?)(?::?(?P<zone_minute>\d\d))?|\s+00?(?::?00)?)?
    \s*(?:UTC|GMT)?\s*""",
    re.IGNORECASE | re.VERBOSE,
)


def parse_time_units(text: str) -> tuple[int, tuple[int, int, int], int]:
    """CF time units as: the unit's length, the reference date, and the UTC time from its midnight.

    cftime's own parser ignores a tail that it does not know, such as the zone `-6:00` of the CF
    conventions' example, which would shift every stamp.
    """
    match = _TIME_UNITS.fullmatch(text)
    if not match or match["unit"].lower() not in UNIT_LENGTHS:
        raise ValueError("Write CF time units such as 'seconds since 1970-01-01 00:00:00'.")
    part = match.groupdict(default="0")
    zone = (int(part["zone_hour"]) * 60 + int(part["zone_minute"])) * (-1 if part["sign"] == "-" else 1)
    minutes = int(part["hour"]) * 60 + int(part["minute"]) - zone
    clock = int((minutes * 60 + Decimal(part["second"])) * SECOND)
    return (
        UNIT_LENGTHS[part["unit"].lower()],
        (int(part["year"]), int(part["month"]), int(part["day"])),
        clock,
    )
