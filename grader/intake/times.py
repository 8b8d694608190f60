"""Reads a time as Moodle and Brightspace spell it out in the instructor's language."""

import re
from contextlib import suppress
from datetime import datetime

_LANGUAGES = (
    "january february march april may june july august september october november december",
    "januar februar märz april mai juni juli august september oktober november dezember",
    "jänner februar mrz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gener febrer març abril maig juny juliol agost setembre octubre novembre desembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "januar februar marts april maj juni juli augusti september oktober november desember",
    "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)
_MONTHS = [(name, number) for names in _LANGUAGES for number, name in enumerate(names.split(), 1)]
# Only these words may follow the time, since an unknown one might mean "in the afternoon".
_CLOCK = re.compile(r"(?<!\d)(\d\d?)[:._h]?(\d\d)(?::(\d\d))?\s*(?:[ap]\.?\s?m|uhr|uur|h|午前|午後|上午|下午)?\W*$")
_MORNING = re.compile(r"\ba\.?\s?m\b|上午|午前|오전")
_AFTERNOON = re.compile(r"\bp\.?\s?m\b|下午|午後|오후|晚上|下晝")


def read_time(text: str) -> datetime | None:
    """Reads "Montag, 2. März 2026, 13:05", "Mar 2, 2026 105 PM" or "2026年03月2日 13:05". None where in doubt."""
    text = text.lower()
    clock = _CLOCK.search(text)
    date = clock and _date(text[: clock.start()])
    if not (clock and date):
        return None
    hour, marks = int(clock[1]), re.sub(r"\d", " ", text)
    if _AFTERNOON.search(marks) or (_MORNING.search(marks) and hour <= 12):
        hour = hour % 12 + 12 * bool(_AFTERNOON.search(marks))
    with suppress(ValueError):
        return datetime(*date, hour, int(clock[2]), int(clock[3] or 0))
    return None


def _date(text: str) -> tuple[int, int, int] | None:
    numbers = [int(number) for number in re.findall(r"\d{1,9}", text)]
    if len(numbers) == 3 and numbers[0] > 1900:
        return numbers[0], numbers[1], numbers[2]
    if dotted := re.search(r"(?<!\d)(\d\d?)\.(\d\d?)\.(\d{4})", text):  # with slashes, the month may come first
        return int(dotted[3]), int(dotted[2]), int(dotted[1])
    if len(numbers) != 2 or numbers[1] < 1900:
        return None
    words = re.findall(r"(?!del\b)\b[^\W\d_]{3,}", text.rpartition(str(numbers[1]))[0])
    months = {number for name, number in _MONTHS if words and name.startswith(words[-1])}  # the word before the year
    return (numbers[1], months.pop(), numbers[0]) if len(months) == 1 else None
