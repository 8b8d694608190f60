"""What the text of a tick label or a legend entry means, and which of the solution's names it stands for."""

import calendar
import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache
from operator import eq

EPOCH = datetime(1970, 1, 1)  # of Matplotlib's dates
_DATE_FORMATS = ("%Y-%m", "%Y/%m", "%Y/%m/%d", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%d %b %Y", "%b %d, %Y")
_NUMBER_WORDS = {"false": 0, "true": 1, "no": 0, "yes": 1} | {
    names[month].casefold(): month for names in (calendar.month_name, calendar.month_abbr) for month in range(1, 13)
}
_DATE_PARTS = "%Y %y %m %d %j %U %W %V %u %w %Y%m %y%m %Y%m%d 0"  # 0 is the time of day
MOST_LOOSE = 200  # names that are compared each with each

Words = tuple[str, ...]


def as_number(name: str) -> float | None:
    text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", name.strip("$ ").replace("−", "-"))
    with suppress(ValueError):
        return number if math.isfinite(number := float(text)) else None
    return _NUMBER_WORDS.get(text.casefold())


def as_days(name: str) -> float | None:
    """The date that the text gives, in days as Matplotlib counts them."""
    if quarter := re.fullmatch(r"(\d{4})[ -]?Q([1-4])", name):
        name = f"{quarter[1]}-{3 * int(quarter[2]) - 2}"
    for form in (None, *_DATE_FORMATS) if re.search(r"\d{4}", name) else ():
        with suppress(ValueError):
            moment = datetime.strptime(name, form) if form else datetime.fromisoformat(name)
            return (moment.replace(tzinfo=None) - EPOCH).total_seconds() / 86400
    return None


def date_text(days: float) -> str:
    """The reverse of `as_days`."""
    with suppress(OverflowError, ValueError):
        return str(EPOCH + timedelta(seconds=round(days * 86400))).removesuffix(" 00:00:00")
    return f"{days:g}"


def number_in(name: str) -> float | None:
    """The month or the one number in a name such as "Feb (n = 9)", "2nd" or "Class 2"."""
    written = [float(word) for word in _words(name) if not word[0].isalpha()]
    numbers: Sequence[float] = _named(name, calendar.month_name) or written
    return float(numbers[0]) if len(numbers) == 1 else None


def may_name(name: str, days: list[float], with_numbers: bool) -> bool:
    """Whether the month, weekday, quarter and numbers in a label, if it has any, are those of some of these dates."""
    name = re.split(r"[(=\n]|: | [-–] ", name)[0]  # what follows is a remark, such as a count
    dates = [EPOCH + timedelta(day) for day in days if abs(day) < 500_000]
    parts = {float(part) for date in dates for part in date.strftime(_DATE_PARTS).split()}
    parts |= {calendar.monthrange(date.year, date.month)[1] for date in dates}
    rest = _words(re.sub(r"\bQ[1-4]\b", "", name)) if with_numbers else ()
    claims: list[tuple[Iterable[float], Collection[float]]] = [
        (_named(name, calendar.month_name), {date.month for date in dates}),
        (_named(name, calendar.day_name), {date.weekday() for date in dates}),
        (map(int, re.findall(r"\bQ([1-4])\b", name)), {(date.month + 2) // 3 for date in dates}),
        ([float(word) for word in rest if word.endswith(".0")], parts | {(date.month + 2) // 3 for date in dates}),
    ]
    return not dates or all(claim in true for said, true in claims for claim in said)


def _named(name: str, names: Iterable[str]) -> list[int]:
    """The position of each of these names that the label has, in full or by three letters or more."""
    words = [word for word in _words(name) if len(word) >= 3]
    return [at for at, known in enumerate(names) if any(map(known.casefold().startswith, words))]


@lru_cache(1024)
def pair(mine: tuple[str, ...], wanted: tuple[str, ...]) -> dict[str, str]:
    """Maps each of the student's names to the wanted one that it clearly means, even if lengthened or shortened."""
    paired = {name: name for name in set(mine).intersection(wanted) if name}
    for likeness in (eq, _within, _shortened) if len(wanted) <= MOST_LOOSE else ():
        free = {name: _words(name) for name in set(wanted).difference(paired.values()) if _words(name)}
        for name in [name for name in mine if name not in paired and _words(name)]:
            if best := _best(_words(name), free, likeness):
                paired[name] = best
    return paired


def _best(words: Words, wanted: dict[str, Words], likeness: Callable[[Words, Words], float]) -> str | None:
    scores = {name: likeness(words, theirs) for name, theirs in wanted.items()}
    best = [name for name, score in scores.items() if score and score == max(scores.values())]
    return best[0] if len(best) == 1 else None


@lru_cache(4096)
def _words(name: str) -> Words:
    found = re.findall(r"(?<![\w)\]])-\d+(?:\.\d+)?|\d+(?:\.\d+)?|[^\W\d_]+", name.casefold().replace("−", "-"))
    return tuple(word if word[0].isalpha() else repr(float(word)) for word in found)


def _within(a: Words, b: Words) -> float:
    """How much of the longer name the shorter one makes up, as "North" does of "North (n = 12)"."""
    short, long = sorted((a, b), key=len)
    return len(short) / len(long) * any(long[i : i + len(short)] == short for i in range(len(long)))


def _shortened(a: Words, b: Words) -> float:
    """Whether each word of one name begins the other's word, as "Mon" begins "Monday"."""
    pairs = [sorted(words, key=len) for words in zip(a, b, strict=False)]
    return len(a) == len(b) and all(x == y or (x.isalpha() and y.startswith(x)) for x, y in pairs)
