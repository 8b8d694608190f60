"""What export needs from a graded folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bayesgrade.errors import UserError
from bayesgrade.export.table import state
from bayesgrade.gradebook.book import Gradebook
from bayesgrade.intake import Roster


@dataclass(frozen=True)
class Grade:
    student: str
    name: str
    platform: str
    source: Any
    state: str  # graded, unmarked, unreadable or grader-error
    score: float | None  # None unless graded
    flagged: bool

    def __str__(self) -> str:
        return f"{self.student} ({self.name})" if self.name else self.student


@dataclass
class Assignment:
    folder: Path
    exercise: str
    title: str
    max_score: float
    grades: list[Grade]
    roster: Roster | None


def read_assignment(book: Gradebook) -> Assignment:
    grades, maxima = [], set()
    for entry in book.entries():
        result = book.result(entry.student)
        grade = state(result), result.final_score, bool(result.flags)
        grades.append(Grade(entry.student, entry.name, entry.platform, entry.source or {}, *grade))
        maxima.add(result.max_score)
    if not grades:
        raise UserError(f"Nothing has been graded in {book.folder}.")
    if len(maxima) > 1:
        found = " and ".join(f"{maximum:g}" for maximum in sorted(maxima))
        raise UserError(f"{book.folder} holds grades out of {found}. Grade everyone with one version of the exercise.")
    stored, settings = book.roster(), book.settings
    title = settings.title or settings.exercise
    return Assignment(book.folder, settings.exercise, title, maxima.pop(), grades, stored and Roster(*stored))
