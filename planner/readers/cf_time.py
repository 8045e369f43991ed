"""Numbers with CF time units to instants."""

import cftime
import numpy as np
from numpy.typing import NDArray

from planner.readers.records import MISSING, Values
from planner.times import DAY, EARLIEST, LATEST, parse_time_units

_REAL_CALENDARS = ("standard", "gregorian", "proleptic_gregorian", "julian")
_EPOCH_DAY = 2_440_588  # The Julian day number of 1970-01-01.


def to_instants(numbers: Values, missing: NDArray[np.bool], units: str, calendar: str) -> Values:
    """Raises ValueError for units or a calendar without real dates, OverflowError for a wild value."""
    if calendar.lower() not in _REAL_CALENDARS:
        raise ValueError(f"the calendar {calendar!r} has no real dates")
    try:
        unit, date, clock = parse_time_units(units)
        day: int = cftime.datetime(*date, calendar=calendar.lower()).toordinal()
    except ValueError:
        raise ValueError(f"the units {units!r} do not name a unit of time and a date") from None
    # Whole units of the origin are added before scaling, so an origin in the year 1 cannot overflow.
    origin, rest = divmod((day - _EPOCH_DAY) * DAY + clock, unit)
    wide = numbers.astype("float64")
    inside = (wide >= float(EARLIEST // unit - origin)) & (wide < float(LATEST // unit - origin))
    if abs(origin) >= 2**63 or (stray := ~missing & ~(inside & (np.abs(wide) < 2.0**63))).any():
        index = int(stray.argmax()) if abs(origin) < 2**63 else 0
        row = np.unravel_index(index, numbers.shape)[0] + 1 if numbers.ndim else 1
        raise OverflowError(f"row {row} is {numbers.flat[index]} {units}, which is not between 1678 and 2261")
    present = np.where(missing, 0, wide if numbers.dtype.kind == "f" else numbers).reshape(-1)
    whole = np.floor(present) if numbers.dtype.kind == "f" else present
    fraction = np.rint((present - whole) * unit).astype("int64")
    instants = (whole.astype("int64") + origin) * unit + rest + fraction
    return np.asarray(np.where(missing, MISSING["instant"], instants.reshape(numbers.shape)))
