"""What export needs from a graded folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..gradebook.book import Gradebook
from ..intake import Roster
from ..text import shorten
from .table import Row, grades_table, state


@dataclass(frozen=True)
class Grade:
    student: str
    name: str
    platform: str
    source: dict[str, Any]
    state: str  # graded, unmarked, pending, unreadable or grader-error
    score: float | None  # None unless graded
    flagged: bool
    origin: str = ""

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


def class_table(book: Gradebook, roster: Roster | None = None) -> list[Row]:
    """The rows of grades.csv. The stored roster tells who is in each team, and `roster`, if given, who is missing."""
    rosters = [one for one in (book.read_roster(), roster) if one]
    entries = list(book.entries()) if rosters else []
    teams: dict[str, dict[str, str]] = {}
    missing: dict[str, str] = {}
    for matching in (one.match(entries) for one in rosters):
        if any(people[1:] for people in matching.people.values()):  # then a group of one is a team too
            named = {team: people for team, people in matching.people.items() if people[0].claims or people[0].group}
            teams |= {team: {it.student: it.name for it in people} for team, people in named.items()}
        missing = matching.missing
    return grades_table(book.results(), missing, teams)


def read_assignment(book: Gradebook) -> Assignment:
    grades, maxima = [], set()
    for entry in book.entries():
        result = book.result(entry.student)
        grade = state(result), result.final_score, bool(result.flags), entry.origin
        grades.append(Grade(entry.student, entry.name, entry.platform, entry.source, *grade))
        if result.status != "pending":
            maxima.add(result.max_score)
    if not maxima:
        waiting = f" Pending: {shorten('; '.join(map(str, grades)), 500)}. Run `bayesgrade grade` again." * bool(grades)
        raise UserError(f"Nothing has been graded in {book.folder}.{waiting}")
    if len(maxima) > 1:
        found = " and ".join(f"{maximum:g}" for maximum in sorted(maxima))
        raise UserError(f"{book.folder} holds grades out of {found}. Grade everyone with one version of the exercise.")
    settings = book.settings
    title = settings.title or settings.exercise
    return Assignment(book.folder, settings.exercise, title, maxima.pop(), grades, book.read_roster())
