"""Text and numbers, made safe and short enough to show."""

import re
import unicodedata

# Control characters but tab and newline, lone surrogates, and marks that reorder text.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)|(?<=\)) at 0x[0-9A-F]{9,}")  # the second is a NumPy generator's


def printable(text: str) -> str:
    """Text that any terminal, page or XML file shows as it is."""
    return _UNPRINTABLE.sub("\ufffd", _COLOUR.sub("", text).replace("\r\n", "\n"))


def without_addresses(text: str) -> str:
    """The text without the memory addresses that `repr` gives objects, which differ from run to run."""
    return _ADDRESS.sub("", text)


def direction(text: str) -> str:
    """The text's `dir` in HTML. It is right to left if a third of its words are, since terms are often in English."""
    words = [] if text.isascii() else re.findall(r"[^\W\d_]+", text)
    backwards = sum(unicodedata.bidirectional(word[0]) in ("R", "AL") for word in words)
    return "rtl" if backwards and 3 * backwards >= len(words) else "ltr"


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def fenced(text: str, language: str) -> str:
    """A block of Markdown that nothing in the text can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def points(value: float | None, places: int = 2) -> str:
    return "–" if value is None else f"{round(value, places) + 0:.10g}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
