"""Reading a gradebook. Every method streams or reads one row, so memory does not grow with the class."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bayesgrade.errors import UserError
from bayesgrade.gradebook import database, marks
from bayesgrade.gradebook.deadlines import Deadline
from bayesgrade.gradebook.marks import Basis, Mark, Marks
from bayesgrade.intake import folder_name
from bayesgrade.result import QuestionResult, Result

PAGE = "feedback.html"


class RubricItem(BaseModel):
    points: float
    text: str


class Guide(BaseModel):
    """What a marker needs for one written question. Never shown to students."""

    answer: str = ""
    rubric: list[RubricItem] = []


class Settings(BaseModel):
    """What the latest `grade` was told, kept so that later commands need only the folder."""

    exercise: str = ""
    title: str = ""
    grading: str = ""  # a digest of the exercise and the seed
    seed: int | None = None  # given by --seed
    deadline: Deadline = Deadline()
    revealed: bool = False  # whether students see fixed answers and hidden cases
    written: dict[str, Guide] = {}
    starter: list[str] = []
    solution: list[str] = []
    roster_name: str = ""
    missing: dict[str, str] = {}  # names by id, of those on the roster with no submission
    unmatched: dict[str, str] = {}  # why, by student, for submissions that fit no row of the roster
    ignored: list[tuple[str, str]] = []  # files that belong to no submission, and why


@dataclass(frozen=True)
class Entry:
    """Where and when a student's graded submission came from."""

    student: str
    name: str
    platform: str
    origin: str
    submitted_at: datetime | None
    late: bool | None
    source: Any
    digest: str
    grading: str  # Settings.grading when it was graded
    inputs: str  # a digest of everything that the outcome depends on


class Gradebook:
    def __init__(self, folder: Path, db: sqlite3.Connection) -> None:
        self.folder, self.db = folder, db

    @cached_property
    def settings(self) -> Settings:
        return Settings.model_validate_json(self.stored("settings") or "{}")

    def writing(self) -> AbstractContextManager[None]:
        return self._transaction("IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """A view that no other run changes. Writers wait for it, so keep it short."""
        return self._transaction("DEFERRED")

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        if not self.db.in_transaction:
            self.__dict__.pop("settings", None)  # `grade` may change them beside `review`
        with database.transaction(self.db, kind):
            yield

    def stored(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def roster(self) -> tuple[str, bytes] | None:
        """The name and contents of the file last given to --roster."""
        return (self.settings.roster_name, self.stored("roster")) if self.settings.roster_name else None

    def students(self) -> list[str]:
        return [row[0] for row in self.db.execute("SELECT student FROM submissions ORDER BY student")]

    def entry(self, student: str) -> Entry:
        row = dict(self._row("* FROM submissions", student))
        row["submitted_at"] = row["submitted_at"] and datetime.fromisoformat(row["submitted_at"])
        row["late"] = None if row["late"] is None else bool(row["late"])
        row["source"] = json.loads(row["source"])
        return Entry(**row)

    def entries(self) -> Iterator[Entry]:
        return map(self.entry, self.students())

    def result(self, student: str) -> Result:
        """The final result: marks, overrides and the late penalty are applied."""
        entry, checked = self.entry(student), self.checked(student)
        given = self.marks(student)
        lateness = self.settings.deadline.judge(student, entry.submitted_at, entry.late, checked.max_score)
        now = marks.bases(checked, entry.digest, self.settings.written) if given else {}
        final = marks.finish(checked, given, now, lateness)
        final.name, final.report = entry.name, page_of(student)
        final.submitted_at = entry.submitted_at.isoformat() if entry.submitted_at else None
        if entry.grading != self.settings.grading:
            final.flags.append("Graded with an earlier version of the exercise, or another seed. Grade it again.")
        return final

    def for_student(self, student: str) -> Result:
        """The final result, as the student may see it."""
        return self.result(student).for_students(self.settings.revealed)

    def results(self) -> Iterator[Result]:
        return map(self.result, self.students())

    def checked(self, student: str) -> Result:
        """The result as the engine gave it."""
        return Result.model_validate_json(self._row("result FROM outcomes", student)[0])

    def question(self, student: str, name: str) -> QuestionResult:
        return next(question for question in self.checked(student).questions if question.name == name)

    def notebook_html(self, student: str) -> str:
        return zlib.decompress(self._row("notebook FROM outcomes", student)[0]).decode()

    def code(self, student: str) -> list[str]:
        return json.loads(self._row("code FROM outcomes", student)[0])

    def marks(self, student: str) -> Marks:
        rows = self.db.execute("SELECT question, scope, mark FROM marks WHERE student = ?", [student])
        return {(question, scope): Mark.model_validate_json(mark) for question, scope, mark in rows}

    def bases(self, student: str) -> dict[str, Basis]:
        return marks.bases(self.checked(student), self.entry(student).digest, self.settings.written)

    def _row(self, what: str, student: str) -> sqlite3.Row:
        row = self.db.execute(f"SELECT {what} WHERE student = ?", [student]).fetchone()
        if row is None:
            raise UserError(f"The gradebook in {self.folder} has no student {student}.")
        return row


def page_of(student: str) -> str:
    """Where the student's feedback page lies in the gradebook's folder."""
    return f"{folder_name(student)}/{PAGE}"


@contextmanager
def open_gradebook(folder: Path, *, create: bool = False) -> Iterator[Gradebook]:
    try:
        with closing(database.connect(folder, create=create)) as db:
            yield Gradebook(folder, db)
    except sqlite3.DatabaseError as error:
        raise UserError(f"Cannot use {folder / database.FILE}: {error}.") from error
