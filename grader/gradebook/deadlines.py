"""Due times, extensions and what lateness costs."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from pydantic import BaseModel

from ..errors import UserError
from ..text import count

_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ]\s*(\d{1,2}):(\d\d)(?::(\d\d))?\s*(.*)")
_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]\d|\d(?!\d)):?([0-5]\d)?", re.IGNORECASE)
_SPAN = re.compile(r"\+?(\d{1,4})\s*(m|min|minutes?|h|hours?|d|days?)", re.IGNORECASE)
_AMOUNT = r"(\d{1,4}(?:\.\d+)?)\s*(%|pts?|points?)"
_PENALTY = re.compile(rf"{_AMOUNT}(?:\s*(?:/|per )\s*(day|hour))?(?:,?\s*up to\s*{_AMOUNT})?")


def parse_time(text: str, default: tzinfo | None = None) -> datetime:
    found = _TIME.fullmatch(text.strip())
    if not found:
        raise UserError(f'"{text}" is not a date and a time of day. Write it like "2026-03-02 23:59 Europe/London".')
    day, hour, minute, second, name = found.groups()
    zone = _zone(name) if name else default
    if zone is None:
        raise UserError(f'"{text}" has no time zone. Add one, such as America/New_York, UTC or +01:00.')
    try:
        time = datetime.fromisoformat(f"{day} {hour:0>2}:{minute}:{second or '00'}").replace(tzinfo=zone)
    except ValueError as error:
        raise UserError(f'"{text}" is not a time: {error}.') from None
    if not 1970 < time.year < 9000:
        raise UserError(f'"{text}" has an unlikely year.')
    if time.utcoffset() != time.replace(fold=1).utcoffset():
        raise UserError(f'The clocks change at "{text}", so it happens twice or never. Give an offset, like +01:00.')
    return time


@cache
def _zone(name: str) -> tzinfo:
    if name.upper() in ("Z", "UTC"):
        return UTC
    if found := _OFFSET.fullmatch(name):
        sign, hours, minutes = found.groups()
        return timezone(int(f"{sign}1") * timedelta(hours=int(hours), minutes=int(minutes or 0)))
    # Abbreviations are refused: EST is an hour off all summer, and IST is three different zones.
    for key in available_timezones():
        if "/" in key and key.lower() == name.lower().replace(" ", "_"):
            return ZoneInfo(key)
    raise UserError(
        f'"{name}" is not a time zone. Use the 24-hour clock, then a name such as America/New_York, or UTC or +01:00.'
    )


def parse_span(text: str) -> timedelta:
    found = _SPAN.fullmatch(text.strip())
    if not found:
        raise UserError(f'"{text}" is not a length of time. Write it like 15m, 12h or 2d.')
    return timedelta(minutes=int(found[1]) * {"m": 1, "h": 60, "d": 1440}[found[2][0].lower()])


def _written(time: datetime) -> str:
    """The time as text that `parse_time` reads."""
    return f"{time:%Y-%m-%d %H:%M}{f':{time:%S}' if time.second else ''} {time.tzinfo}"


class Amount(BaseModel):
    size: float
    percent: bool  # of the exercise's maximum

    def points(self, max_score: float) -> float:
        return self.size * max_score / 100 if self.percent else self.size

    def __str__(self) -> str:
        return f"{self.size:g}% of the maximum" if self.percent else f"{self.size:g} point{'s' * (self.size != 1)}"


class Policy(BaseModel):
    amount: Amount
    per: Literal["day", "hour"] | None = None
    limit: Amount | None = None

    @classmethod
    def parse(cls, text: str) -> "Policy":
        found = _PENALTY.fullmatch(text.strip().lower())
        if not found:
            raise UserError(
                f'"{text}" is not a late penalty. Write it like 20%, 10%/day, 0.5pt/hour or "10%/day up to 50%".'
            )
        size, unit, per, most, most_unit = found.groups()
        limit = {"size": most, "percent": most_unit == "%"} if most else None
        return cls.model_validate({"amount": {"size": size, "percent": unit == "%"}, "per": per, "limit": limit})

    def cost(self, periods: int, max_score: float) -> float:
        points = self.amount.points(max_score) * periods
        return min(points, self.limit.points(max_score)) if self.limit else points

    def __str__(self) -> str:
        per = f" for each {self.per} begun" if self.per else ""
        return f"{self.amount}{per}{f', up to {self.limit}' if self.limit else ''}"


class Lateness(NamedTuple):
    late: bool = False
    cost: float = 0
    text: str = ""  # for the student
    flag: str = ""  # for staff, if it is unclear whether the work is late


class Deadline(BaseModel):
    due: str | None = None  # as parse_time reads it, so that the zone keeps its name
    grace: timedelta = timedelta()
    policy: Policy | None = None
    extensions: dict[str, str] = {}  # a time, or a span after `due`

    def changed(
        self, due: str | None, grace: str | None, penalty: str | None, extensions: Mapping[str, str]
    ) -> "Deadline":
        """A copy with the given settings. None keeps a setting, and the word "none" removes it."""
        new = self.model_copy(deep=True)
        if due is not None:
            new.due = None if _is_none(due) else _written(parse_time(due))
        if grace is not None:
            new.grace = timedelta() if _is_none(grace) else parse_span(grace)
        if penalty is not None:
            new.policy = None if _is_none(penalty) else Policy.parse(penalty)
        for student, text in extensions.items():
            if _is_none(text):
                new.extensions.pop(student, None)
            elif _SPAN.fullmatch(text.strip()):
                new.extensions[student] = text.strip()
            elif new.due is None or not _TIME.fullmatch(text.strip()):
                raise UserError(f'Cannot extend to "{text}". With --due set, write it like 2d or "2026-03-05 12:00".')
            else:
                due_at = parse_time(new.due)
                until = parse_time(text, due_at.tzinfo)
                if until < due_at:
                    raise UserError(f"The extension for {student} ends before the due time, {new.due}.")
                new.extensions[student] = _written(until)
        if new.due is None and new.extensions:
            raise UserError(f"An extension needs a due time: give --due. Extended: {', '.join(new.extensions)}.")
        return new

    def due_for(self, student: str) -> datetime | None:
        if self.due is None:
            return None
        due = parse_time(self.due)
        extension = self.extensions.get(student, "0m")
        if not _SPAN.fullmatch(extension):
            return max(due, parse_time(extension).astimezone(due.tzinfo))
        span = parse_span(extension)
        if "d" in extension.lower():  # days keep the time of day when the clocks change
            return due + span
        return (due.astimezone(UTC) + span).astimezone(due.tzinfo)

    def allowing(self, student: str, until: str | None) -> "Deadline":
        """The deadline, extended for the student to `until` if that is later. It is an ISO time without a zone."""
        due = self.due_for(student)
        if due and until and (own := datetime.fromisoformat(until).replace(tzinfo=due.tzinfo)) > due:
            return self.model_copy(update={"extensions": self.extensions | {student: _written(own.astimezone(UTC))}})
        return self

    def judge(self, student: str, time: datetime | None, marked_late: bool | None, max_score: float) -> Lateness:
        """How late the work is. A `time` without a zone is in the due time's. `marked_late` is the platform's."""
        due = self.due_for(student)
        if due is None:
            return self._by_mark(student, "", marked_late, max_score)
        said = f"Due {_written(due)}{', with your extension' if student in self.extensions else ''}. "
        if time is None:
            return self._by_mark(student, said + "The platform gave no time of submission. ", marked_late, max_score)
        assumed = "" if time.tzinfo else " (the platform gave no zone, so the due time's is taken)"
        time = time.astimezone(due.tzinfo) if time.tzinfo else time.replace(tzinfo=due.tzinfo)
        said += f"Submitted {_written(time)}{assumed}: "
        # Work due at 23:59 is on time until that minute ends.
        time = time.replace(second=time.second if due.second else 0, microsecond=0)
        elapsed = time.astimezone(UTC) - due.astimezone(UTC)
        if elapsed <= self.grace:
            return Lateness(text=said + ("on time." if elapsed <= timedelta() else "within the grace period."))
        per = self.policy.per if self.policy else None
        periods = {None: 1, "hour": elapsed / timedelta(hours=1), "day": (time - due) / timedelta(days=1)}[per]
        return self._late(f"{said}{_spoken(elapsed)} late.", max(1, math.ceil(periods)), max_score)

    def _by_mark(self, student: str, said: str, marked_late: bool | None, max_score: float) -> Lateness:
        if marked_late is None and self.policy:
            return Lateness(text=said + "No late penalty was applied.")
        if not marked_late:
            return Lateness(text=said + "It is not marked late." if said and marked_late is False else said.strip())
        said += "The platform marked this submission late"
        if student in self.extensions:
            flag = "Marked late with no time, so the extension cannot be checked. No penalty was applied."
            return Lateness(text=f"{said}; your extension is taken to cover it.", flag=flag if self.policy else "")
        per = self.policy.per if self.policy else None
        return self._late(f"{said}, which counts as one {per}." if per else f"{said}.", 1, max_score)

    def _late(self, said: str, periods: int, max_score: float) -> Lateness:
        if self.policy is None:
            return Lateness(True, 0, said)
        return Lateness(True, self.policy.cost(periods, max_score), f"{said} Late work loses {self.policy}.")

    def __str__(self) -> str:
        parts = [
            self.due and f"due {self.due}",
            self.grace and f"{_spoken(self.grace)} of grace",
            self.policy and f"late work loses {self.policy}",
            self.extensions and count(len(self.extensions), "extension"),
        ]
        return "; ".join(str(part) for part in parts if part)


def _is_none(text: str) -> bool:
    return text.strip().lower() == "none"


def _spoken(span: timedelta) -> str:
    hours, minutes = divmod(span.seconds // 60, 60)
    parts = [
        count(number, unit) for number, unit in [(span.days, "day"), (hours, "hour"), (minutes, "minute")] if number
    ]
    return " ".join(parts) or count(span.seconds, "second")
