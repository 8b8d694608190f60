"""The pages on similar work."""

import threading

from flask import Blueprint, abort, current_app, request

from ..gradebook import Gradebook
from ..gradebook.marks import fingerprint
from . import web
from .similarity import SimilarPair, similar_pairs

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
                work = {student: book.code(student) for student, _, _ in inputs}
                self._pairs, self._state = similar_pairs(work, book.settings.starter, book.settings.solution), state
            return self._pairs


@views.get("/similar")
def similar() -> str:
    pairs, start = _pairs(), max(0, request.args.get("start", 0, type=int))
    return web.render("similar", pairs=pairs[start : start + PAGE], total=len(pairs), start=start, step=PAGE)


@views.get("/pair")
def pair() -> str:
    book, first = web.book(), web.student("first")
    second = web.student("second") if request.args.get("second") else None
    found = next((pair for pair in _pairs() if (pair.first, pair.second) == (first, second)), None)
    if found is None:
        abort(404, "These two are not among the similar pairs.")
    sides = [
        (first, book.code(first), set(found.first_lines)),
        (second, book.code(second) if second else book.settings.solution, set(found.second_lines)),
    ]
    return web.render("pair", pair=found, sides=[(who, _cells(code, lines)) for who, code, lines in sides])


def _pairs() -> list[SimilarPair]:
    return current_app.config["SEARCH"].pairs(web.book())


def _cells(code: list[str], shared: set[tuple[int, int]]) -> list[tuple[int, str, list[int]]]:
    """Each cell that has shared lines: its number, its code and those lines."""
    cells = sorted({cell for cell, _ in shared})
    return [(cell + 1, code[cell], sorted(line for where, line in shared if where == cell)) for cell in cells]
