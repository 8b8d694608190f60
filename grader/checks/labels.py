"""When two labels are the same: the keys of a mapping, a table's rows and columns, or the members of a set."""

import calendar
import datetime
import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from ..protocol.codec import Opaque
from ..protocol.failure import Failure
from ..protocol.symbolic import Symbolic
from ..protocol.times import DAY, MONTHS, SECOND, Interval, Time, read_time
from .data import as_number, as_sequence, is_missing, show

Spelling = Callable[[list[Any]], list[Any] | None]  # all the labels in a common form, if they have it


def label(value: Any) -> Any:
    """A hashable form of any value. Missing values are all None, and floats lose their rounding errors."""
    if type(value) in (str, int, bool):
        return value
    if isinstance(value, Symbolic):
        return value.symbol or value
    if is_missing(value):
        return None
    if (number := as_number(value)) is not None:
        if isinstance(value, Fraction) and value.denominator == 1:
            return int(value)
        return number if isinstance(number, complex) or number.is_integer() else float(f"{number:.13g}")
    if isinstance(value, set | frozenset | dict):
        return frozenset(map(label, value.items() if isinstance(value, dict) else value))
    if (items := as_sequence(value)) is not None:
        return tuple(map(label, items))
    return value.message if isinstance(value, Failure) else value


def same_times(given: list[Any], wanted: list[Any], text: bool = True) -> tuple[list[Any], list[Any]]:
    """Both lists, with text read as times if the other list has times, and no zones if either has whole days.

    If `text` is false, the given values stay text, since turning them into dates may be the task.
    """
    mine, theirs = (any(isinstance(value, Time) for value in values) for values in (given, wanted))
    if not mine and not theirs:
        return given, wanted
    given = [_read(value) for value in given] if theirs and text else given
    wanted = [_read(value) for value in wanted] if mine else wanted
    if any(isinstance(value, Time) and value.offset is None for value in [*given, *wanted]):
        given, wanted = ([it.local() if isinstance(it, Time) else it for it in values] for values in (given, wanted))
    return given, wanted


def names_period(value: Any, period: Any) -> bool:
    """Whether a value is the last day of a week, month, quarter or year, by which `resample` names it."""
    if not isinstance(value, Time) or not isinstance(period, Time) or value.last_day() is not None:
        return False
    return bool(_days([value])) and value.local().ns // DAY * DAY == period.last_day()


def _read(value: Any) -> Any:
    return (isinstance(value, str) and read_time(value)) or value


def respelt(given: list[Any], wanted: list[Any]) -> list[Any]:
    """The given labels, with each that is another spelling of a wanted one replaced by it."""
    mine, theirs = list(dict.fromkeys(given)), list(dict.fromkeys(wanted))
    best, most = {}, len(set(mine) & set(theirs))
    if most == len(mine):
        return given
    spellings = (_single_precision, _intervals_as_text, _text_as_numbers, _model_terms)
    forms: list[tuple[Any, Any]] = [(spell(mine), spell(theirs)) for spell in spellings]
    if any(isinstance(it, Opaque) for it in theirs):
        forms.append((_as_objects(mine), _as_objects(theirs)))
    if any(isinstance(it, Time) for it in [*mine, *theirs]):
        first, second = same_times(mine, theirs)
        forms += [(first, second), *((spell(first), spell(second)) for spell in _PERIODS)]
    for spelt, known in forms:
        if spelt and known and len(set(spelt)) == len(mine) and len(set(known)) == len(theirs):
            meanings = dict(zip(known, theirs, strict=True))
            found = {it: meanings[form] for it, form in zip(mine, spelt, strict=True) if form in meanings}
            if len(found) > most:
                best, most = found, len(found)
    return [best.get(it, it) for it in given]


def _single_precision(labels: list[Any]) -> list[Any]:
    return [float(f"{round(it, 12):.6g}") if isinstance(it, float) and not it.is_integer() else it for it in labels]


def _intervals_as_text(labels: list[Any]) -> list[Any]:
    texts = [show(_as_asked(it)) if isinstance(it, Interval) else it for it in labels]
    return [re.sub(r"\.0\b", "", it) if isinstance(it, str) and it.startswith(("(", "[")) else it for it in texts]


def _as_asked(interval: Interval) -> Interval:
    """`cut` takes the lowest edge in by moving it 0.001 down, so that (0, 10] is named (-0.001, 10]."""
    if interval.closed != "right" or not isinstance(interval.left, float):
        return interval
    edge = round(interval.left + 0.001, 9) + 0.0  # the sum has no minus zero
    return replace(interval, left=edge) if edge == round(edge, 2) else interval


def _text_as_numbers(labels: list[Any]) -> list[Any]:
    """Years, and the percentages by which `describe` names quantiles."""

    def number(text: str) -> Any:
        if re.fullmatch(r"[0-9]{1,2}(\.[0-9]+)?%", text):
            return label(float(text[:-1]) / 100)
        return int(text) if re.fullmatch(r"(1[89]|20)[0-9]{2}", text) else text

    return [number(it) if isinstance(it, str) else it for it in labels]


def _model_terms(labels: list[Any]) -> list[Any]:
    """A model's terms, whether they come from a formula, or from `add_constant` and `get_dummies`."""
    is_model = any(it in ("Intercept", "const", "Residual") or (isinstance(it, str) and "[T." in it) for it in labels)
    if "Residual" in labels:  # in a table of ANOVA, `C(city)` is `city`
        labels = [re.sub(r"\bC\((\w+)\)", r"\1", it) if isinstance(it, str) else it for it in labels]
    return [
        frozenset(map(_factor, it.split(":") if is_model else [it])) if isinstance(it, str) else it for it in labels
    ]


def _factor(text: str) -> str:
    """`C(city)[T.York]` is `city_York`, and `C(smokes)[T.1]` is the column `smokes` itself."""
    if found := re.fullmatch(r"(?:C\((\w+)(?:,.*)?\)|(\w+))\[T\.(.+)\]", text):
        name, level = found[1] or found[2], found[3]
        return name if level in ("1", "1.0", "True") else f"{name}_{level}"
    return "Intercept" if text == "const" else text


def _as_objects(labels: list[Any]) -> list[Any]:
    """Released keys may hold periods and intervals as objects, known by the two ends of their `repr`."""
    return [(it.text[:13], it.text[-14:]) if isinstance(it, Opaque | Time | Interval) else it for it in labels]


def _days(labels: list[Any]) -> list[datetime.date] | None:
    """None unless every label is a midnight, or a day's last moment as `end_time` gives it."""
    times = [it.local() for it in labels if isinstance(it, Time) and it.kind == "date"]
    whole = [it.ns // DAY for it in times if not 0 < it.ns % DAY < DAY - SECOND // 1000]
    numbers = [day + datetime.date(1970, 1, 1).toordinal() for day in whole]
    days = [datetime.date.fromordinal(number) for number in numbers if 1 <= number <= datetime.date.max.toordinal()]
    return days if len(days) == len(labels) else None


def _months(size: int, labels: list[Any]) -> list[Any] | None:
    """The labels as periods of `size` months, if all are first days, all last days, or all pairs such as (2024, 3)."""
    if size == 12 and all(type(it) is int for it in labels):
        return labels
    if all(type(it) is tuple and list(map(type, it)) == [int, int] and 1 <= it[1] <= 12 // size for it in labels):
        return [year * 12 // size + number - 1 for year, number in labels]
    days = _days(labels) or []
    firsts = all(day.day == 1 and (day.month - 1) % size == 0 for day in days)
    lasts = all(day.day == calendar.monthrange(day.year, day.month)[1] and day.month % size == 0 for day in days)
    return [(day.year * 12 + day.month - 1) // size for day in days] if firsts or lasts else None


def _within_year(size: int, labels: list[Any]) -> list[Any] | None:
    """The numbers of months or quarters, if the labels are such numbers, names of months, or periods of one year."""
    if all(type(it) is int for it in labels):
        return labels
    if size == 1 and all(it in MONTHS for it in labels):
        return [MONTHS[it] for it in labels]
    periods = [divmod(it, 12 // size) for it in _months(size, labels) or []]
    return [number + 1 for _, number in periods] if len({year for year, _ in periods}) == 1 else None


def _weeks(labels: list[Any]) -> list[Any] | None:
    days = _days(labels) or []
    is_weekly = {day.weekday() for day in days} in ({calendar.MONDAY}, {calendar.SUNDAY})
    return [day.isocalendar()[:2] for day in days] if is_weekly else None


_PERIODS: list[Spelling] = [partial(_months, 1), partial(_months, 3), partial(_months, 12), _weeks, _days]
_PERIODS += [partial(_within_year, 1), partial(_within_year, 3)]
