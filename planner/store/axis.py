"""The day-block time axis: a row's position follows from its time, so late files drop into place."""

import numpy as np
from msgspec import Struct

from planner.errors import Refusal
from planner.model.instance import Instance
from planner.readers.records import MISSING, Values
from planner.times import DAY, SECOND, format_duration, format_instant

MAX_SLOTS = 10**9
_DEFAULT_TOLERANCE = SECOND // 1000
_CHUNK_BYTES = 2**21
_CHUNK_DAYS = 32
_YEAR = 366 * DAY
_REPAIR = "Replace the file with a sound copy, or list it under `exclude`."


class DayBlocks(Struct, frozen=True):
    start: int
    cadence: int
    end: int | None
    tolerance: int

    @classmethod
    def of(cls, instance: Instance) -> DayBlocks:
        definition = instance.definition
        tolerance = _DEFAULT_TOLERANCE if definition.tolerance is None else definition.tolerance
        return cls(definition.start, definition.cadence, instance.end, tolerance)

    def time_of(self, slot: int) -> int:
        return self.start + slot * self.cadence

    def slot_of(self, time: int) -> int:
        return (time - self.start) // self.cadence

    def times(self, first: int, stop: int) -> Values:
        return np.asarray(np.arange(first, stop, dtype="int64") * self.cadence + self.start)

    def chunk_rows(self, row_bytes: int) -> int:
        """The most rows within the aim that are a whole fraction of a day, or whole days."""
        most = max(1, _CHUNK_BYTES // max(1, row_bytes))
        per_day = max(1, DAY // self.cadence)
        if most >= per_day:
            return per_day * min(_CHUNK_DAYS, most // per_day)
        # A day of, say, 12,342 slots has few divisors; an uneven chunk is better than a tiny one.
        return next((rows for rows in range(most, most // 4, -1) if per_day % rows == 0), most)

    def place(self, stamps: Values, now: int) -> tuple[Values, Values]:
        """The rows that lie inside the extent, and the slot of each. Raises Refusal for a bad stamp."""
        if (blank := stamps == MISSING["instant"]).any():
            raise Refusal("time", f"Row {blank.argmax() + 1} has no time stamp.", _REPAIR)
        # Stamps and start can lie further apart than an int64 counts, so each is divided first.
        whole, rest = np.divmod(stamps, self.cadence)
        start_whole, start_rest = divmod(self.start, self.cadence)
        carry = (rest - start_rest + self.cadence // 2) // self.cadence
        slots = whole - start_whole + carry
        error = rest - start_rest - carry * self.cadence
        fits = np.abs(error) <= self.tolerance
        times = np.where(fits, stamps - error, stamps)
        inside = times >= self.start if self.end is None else (times >= self.start) & (times < self.end)
        if (stray := inside & ~fits).any():
            raise self._off_cadence(stamps, error, stray)
        rows = np.flatnonzero(inside)
        if rows.size:
            self._require_plausible(stamps, int(rows[stamps[rows].argmax()]), now)
        return rows, slots[rows]

    def _off_cadence(self, stamps: Values, error: Values, stray: Values) -> Refusal:
        row = int(stray.argmax())
        stamp, worst = int(stamps[row]), int(np.abs(error[stray]).max())
        unit = SECOND if worst >= SECOND else SECOND // 1000
        enough = min(-(-worst // unit) * unit, self.cadence // 2)
        return Refusal(
            "cadence",
            f"Row {row + 1} is stamped {format_instant(stamp)}, {abs(error[row]) / SECOND:g}s from the "
            f"nearest slot, {format_instant(stamp - int(error[row]))}; {stray.sum():,} of {stamps.size:,} "
            f"rows miss the {format_duration(self.cadence)} cadence.",
            f"If the clock jitters, set `tolerance: {format_duration(enough)}`; if the instrument keeps "
            "another step or phase, correct `cadence` or `start`. Once the instance holds data, do so in a "
            "new one with a higher build. Or list the file under `exclude`.",
        )

    def _require_plausible(self, stamps: Values, latest: int, now: int) -> None:
        """A wild stamp marks a damaged file. Stored, it would stretch the axis and overlap later files."""

        def stamped(row: int) -> str:
            return f"Row {row + 1} is stamped {format_instant(int(stamps[row]))}"

        last = int(stamps[latest])
        if self.end is None and last > now + 10 * _YEAR:
            remedy = f"{_REPAIR} If the time is meant, give the instance an `end`."
            raise Refusal("time", f"{stamped(latest)}, more than ten years from now.", remedy)
        if (spread := int(stamps.max()) - int(stamps.min())) > _YEAR:
            order = np.argsort(stamps, kind="stable")
            gaps = np.diff(stamps[order].astype("float64"))
            widest = int(gaps.argmax())
            if gaps[widest] > max(_YEAR, 10 * (spread - gaps[widest]), 10 * self.cadence):
                alone = order[widest + 1 if 2 * (widest + 1) >= order.size else widest]
                found = f"{stamped(alone)}, {gaps[widest] // DAY:,.0f} days from the file's other rows."
                raise Refusal("time", found, _REPAIR)
        if self.slot_of(last) >= MAX_SLOTS:
            found = f"{stamped(latest)}, which is slot {self.slot_of(last):,}; the limit is {MAX_SLOTS:,}."
            raise Refusal("limit", found, "Split the record into collections, each with its own `start`.")
