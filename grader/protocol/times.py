"""Dates, durations and intervals as plain data, whatever library, type or unit they came in."""

import datetime
import re
import sys
from calendar import month_abbr, month_name
from dataclasses import dataclass, field
from typing import Any

import numpy as np

SECOND = 10**9
DAY = 86_400 * SECOND
_UNITS = {"W": 7 * DAY, "D": DAY, "h": 3600 * SECOND, "m": 60 * SECOND, "s": SECOND, "ms": 10**6, "us": 10**3}
_DATE = re.compile(r"(\d{4}(?:-\d\d){0,2})(?:[ T](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(?:Z|([+-]\d\d):(\d\d))?)?")
_QUARTER = re.compile(r"(\d{4})[ -]?Q([1-4])")
_WEEK = re.compile(r"(\d{4}-\d\d-\d\d)/\d{4}-\d\d-\d\d")
_MONTH = re.compile(r"([A-Z][a-z]{2,8})[ -](\d{4})")
MONTHS = {name: number for number in range(1, 13) for name in (month_name[number], month_abbr[number])}
_DURATION = re.compile(r"(-?\d{1,9}) days \+?(\d\d:\d\d:\d\d(?:\.\d{1,9})?)")


@dataclass(frozen=True)
class Time:
    """Equal to another for the same instant or duration. A time with no zone is taken to be in UTC."""

    kind: str  # date, duration or missing
    ns: int  # of a date, since 1970 began in UTC
    text: str = field(default="", compare=False)
    offset: int | None = field(default=0, compare=False)  # ns ahead of UTC; None for a day or month, in any zone

    def local(self) -> "Time":
        """What the calendar and clock read, without the zone."""
        return Time(self.kind, self.ns + (self.offset or 0), self.text, None)

    def last_day(self) -> int | None:
        """The midnight at which the last day of a week, month, quarter or year begins. None for any other time."""
        name = self.text.removeprefix("Period('").partition("'")[0]
        if _WEEK.fullmatch(name):
            return self.ns + 6 * DAY
        months = 3 if _QUARTER.fullmatch(name) else {4: 12, 7: 1}.get(len(_first_day(name)))
        if not months or self.kind != "date" or self.offset is not None:
            return None
        try:
            first = datetime.date(1970, 1, 1) + datetime.timedelta(self.ns // DAY)
            year, month = divmod(12 * first.year + first.month - 1 + months, 12)
            return _nanoseconds(datetime.date(year, month + 1, 1)) - DAY
        except (ValueError, OverflowError):  # outside the years 1 to 9999
            return None


@dataclass(frozen=True)
class Interval:
    """A bin, as `pandas.cut` makes them."""

    left: Any
    right: Any
    closed: str
    text: str = field(compare=False)  # as pandas' `repr` writes it


def as_time(value: Any) -> Time | None:
    """None for anything but a date, a duration or a period. A period is its first moment."""
    if (pd := sys.modules.get("pandas")) and isinstance(value, pd.Period):
        return Time("date", _nanoseconds(value.start_time.to_numpy()), repr(value), None)
    if not isinstance(value, datetime.date | datetime.timedelta | np.datetime64 | np.timedelta64):
        return None
    if value != value:
        return Time("missing", 0, "NaT")
    if isinstance(value, datetime.timedelta | np.timedelta64):
        return Time("duration", _nanoseconds(value), str(value))
    if isinstance(value, datetime.datetime):
        return Time("date", _nanoseconds(value), str(value), _nanoseconds(value.utcoffset() or datetime.timedelta()))
    is_day = isinstance(value, datetime.date) or np.datetime_data(value.dtype)[0] in ("Y", "M", "W", "D")
    return Time("date", _nanoseconds(value), str(value), None if is_day else 0)


def read_time(text: str) -> Time | None:
    """The time that text such as 2024Q1, Mar 2024, 2024-03 or 2024-03-01 09:30:00+01:00 stands for, if any."""
    try:
        if found := _DATE.fullmatch(_first_day(text)):
            day, clock, hours, minutes = found.groups()
            offset = (int(hours) * 60 + int(hours[0] + minutes)) * 60 * SECOND if hours else 0
            ns = (
                _nanoseconds(datetime.date.fromisoformat(f"{day}-01-01"[:10]))
                + _since_midnight(clock or "00:00")
                - offset
            )
            return Time("date", ns, text, offset if clock else None)
        if found := _DURATION.fullmatch(text):
            return Time("duration", int(found[1]) * DAY + _since_midnight(found[2]), text)
    except ValueError:
        return None
    return Time("missing", 0, text) if text == "NaT" else None


def _first_day(text: str) -> str:
    """The name of a quarter, month or week as ISO 8601 writes its start. Other text stays as it is."""
    if found := _QUARTER.fullmatch(text):
        return f"{found[1]}-{3 * int(found[2]) - 2:02}"
    if (found := _MONTH.fullmatch(text)) and found[1] in MONTHS:
        return f"{found[2]}-{MONTHS[found[1]]:02}"
    return found[1] if (found := _WEEK.fullmatch(text)) else text


def _since_midnight(clock: str) -> int:
    whole, _, fraction = clock.partition(".")
    return _nanoseconds(datetime.datetime.fromisoformat(f"1970-01-01T{whole}")) + int(fraction.ljust(9, "0"))


def _nanoseconds(value: Any) -> int:
    """In Python's integers, since NumPy's nanoseconds overflow outside the years 1678 to 2262."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if isinstance(value, datetime.datetime):
        value = value - datetime.datetime(1970, 1, 1, tzinfo=None if value.utcoffset() is None else datetime.UTC)
    elif isinstance(value, datetime.date):
        value = value - datetime.date(1970, 1, 1)
    if isinstance(value, datetime.timedelta):
        return value // datetime.timedelta(microseconds=1) * 1000
    unit, size = np.datetime_data(value.dtype)
    if unit not in _UNITS:
        unit, size = "s" if unit in ("Y", "M") else "ns", 1
        value = value.astype(f"{value.dtype.kind}8[{unit}]")
    return int(value.astype(np.int64)) * size * _UNITS.get(unit, 1)
