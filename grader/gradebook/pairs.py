"""The similar pairs that a marker has settled."""

from typing import NamedTuple

from . import changes
from .book import Gradebook
from .marks import TOTAL, fingerprint


class Settlement(NamedTuple):
    marker: str
    note: str


def settlement(book: Gradebook, first: str, second: str | None) -> Settlement | None:
    """`second` is None for the reference solution."""
    row = book.db.execute("SELECT marker, note FROM settled WHERE pair = ?", [_key(book, first, second)]).fetchone()
    return row and Settlement(*row)


def settle(book: Gradebook, first: str, second: str | None, marker: str, note: str | None) -> None:
    """Records that the pair needs no further look or, if `note` is None, that it does again."""
    with book.writing():
        key = _key(book, first, second)
        if note is None:
            book.db.execute("DELETE FROM settled WHERE pair = ?", [key])
        else:
            book.db.execute("REPLACE INTO settled VALUES (?, ?, ?)", [key, marker, note])
        change = "settled → open" if note is None else f"open → settled. {note}".strip()
        for student in filter(None, (first, second)):
            changes.log(book, marker, student, TOTAL, f"Similar work: {change}")


def _key(book: Gradebook, first: str, second: str | None) -> str:
    """It changes with either side's work, so new work opens the pair again."""
    return fingerprint([(student, book.entry(student).digest) for student in (first, second) if student])
