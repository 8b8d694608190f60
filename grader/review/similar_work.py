"""The pages on similar work."""

import secrets
import threading
from collections import Counter
from collections.abc import Collection

from flask import Blueprint, abort, current_app, request
from flask.typing import ResponseReturnValue

from ..gradebook import Gradebook, pairs
from ..gradebook.code import statements
from ..gradebook.marks import fingerprint
from ..text import printable
from . import web
from .similarity import CellLine, SimilarPair, similar_pairs

PAGE = 200  # pairs in a list

views = Blueprint("similar_work", __name__)


class Search:
    """Caches the class's similar pairs until a regrade changes someone's work."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._state = ""
        self._pairs: list[SimilarPair] = []

    def pairs(self, book: Gradebook) -> list[SimilarPair]:
        inputs = [(student, book.entry(student).inputs, book.status(student)) for student in book.graded()]
        with self._lock:
            if (state := fingerprint(inputs)) != self._state:
                self._pairs, self._state = _search(book), state
            return self._pairs


def _search(book: Gradebook) -> list[SimilarPair]:
    work = {student: [text for _, text in _code(book, student)] for student in book.graded()}
    checksums = {student: checksum for student in work if (checksum := book.contents(student).checksum)}
    shared = {checksum for checksum, number in Counter(checksums.values()).items() if number > 1}
    worked = {who: checksum for who, checksum in checksums.items() if checksum in shared and _has_work(book, who)}
    return similar_pairs(work, book.settings.starter, book.settings.solution, worked)


def _has_work(book: Gradebook, student: str) -> bool:
    """Whether the notebook has code or a written answer that the starter has not."""
    own = set(statements(book.code(student))).difference(statements(book.settings.starter))
    return bool(own) or any(question.answer for question in book.checked(student).questions)


def _code(book: Gradebook, student: str | None) -> list[tuple[str, str]]:
    """The name and text of each code cell and module of a student or, for None, of the solution."""
    cells = book.code(student) if student else book.settings.solution
    modules = book.contents(student).modules if student else {}
    return [*((f"Code cell {number}", cell) for number, cell in enumerate(cells, 1)), *modules.items()]


@views.get("/similar")
def similar() -> str:
    start = max(0, request.args.get("start", 0, type=int))
    rows = sorted(_pairs(), key=lambda row: row[1] is not None)
    settled = sum(settlement is not None for _, settlement in rows)
    return web.render(
        "similar", rows=rows[start : start + PAGE], total=len(rows), settled=settled, start=start, step=PAGE
    )


@views.route("/pair", methods=["GET", "POST"])
def pair() -> ResponseReturnValue:
    book, first = web.book(), web.student("first")
    second = web.student("second") if request.args.get("second") else None
    if request.method == "POST":
        note = printable(request.form.get("comment", "")).strip()
        kept = None if request.form.get("action") == "open" else note
        web.once(lambda: pairs.settle(book, first, second, web.marker(), kept))
        return web.go("similar")
    found = next((pair for pair in _found() if (pair.first, pair.second) == (first, second)), None)
    if found is None:
        abort(404, "These two are not among the similar pairs.")
    sides = [
        (who, _shown(_code(book, who), lines))
        for who, lines in [(first, found.first_lines), (second, found.second_lines)]
    ]
    seen = secrets.token_hex(8)  # tells a form that is sent twice from the same form on a later page
    return web.render("pair", pair=found, sides=sides, settlement=pairs.settlement(book, first, second), seen=seen)


def _found() -> list[SimilarPair]:
    return current_app.config["SEARCH"].pairs(web.book())


def _pairs() -> list[tuple[SimilarPair, pairs.Settlement | None]]:
    return [(pair, pairs.settlement(web.book(), pair.first, pair.second)) for pair in _found()]


def _shown(code: list[tuple[str, str]], shared: Collection[CellLine]) -> list[tuple[str, str, list[int]]]:
    """Each cell that has shared lines: its name, its code and those lines. If none has, it is every cell."""
    cells = sorted({cell for cell, _ in shared}) or range(len(code))
    return [(*code[cell], sorted(line for where, line in shared if where == cell)) for cell in cells]
