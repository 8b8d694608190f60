"""Reading a gradebook. Every method streams or reads one row, so memory does not grow with the class."""

import json
import sqlite3
import zlib
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..errors import UserError
from ..intake import Roster, folder_name
from ..result import QuestionResult, Result
from ..text import count, points
from . import database, marks
from .code import Contents, statements
from .deadlines import Deadline
from .marks import Basis, Mark, Marks

PAGE = "feedback.html"
PENDING = "Grading has not finished. If it was stopped, grade this work again."
OUTDATED = "Graded with an earlier version of the exercise, the libraries or the seed"


class RubricItem(BaseModel):
    points: float
    text: str


class Guide(BaseModel):
    """What a marker needs for one written question. Never shown to students."""

    answer: str = ""
    rubric: list[RubricItem] = []
    text_above: str = ""  # of its marker in the lesson


class Settings(BaseModel):
    """The settings of the latest `grade`, kept so that later commands need only the folder."""

    exercise: str = ""
    title: str = ""
    folder: str = ""  # the exercise's folder
    grading: str = ""  # a digest of the exercise, the files that it reads, the libraries and the seed
    reads: dict[str, str] = {}  # a digest of each file that the exercise was seen to read
    edition: str = ""  # a digest that changes whenever a file in `reads` does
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
    """Where and when a student's submission came from."""

    student: str
    name: str
    platform: str
    origin: str
    submitted_at: datetime | None
    late: bool | None
    source: dict[str, Any]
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
        """A transaction in which the gradebook does not change. Writers wait for it, so keep it short."""
        return self._transaction("DEFERRED")

    @contextmanager
    def _transaction(self, kind: str) -> Iterator[None]:
        """Commits the whole block or none of it. Inside another transaction, it is part of that one."""
        if self.db.in_transaction:
            yield
            return
        self.__dict__.pop("settings", None)  # `grade` may change them beside `review`
        with database.explained(self.folder):
            self.db.execute(f"BEGIN {kind}")
            with self.db:
                yield

    def stored(self, name: str) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        return row and row[0]

    def given(self) -> list[list[Path]]:
        """The submissions that each `grade` was given, the latest first."""
        return [[*map(Path, paths)] for paths in json.loads(self.stored("given") or "[]")]

    def read_roster(self) -> Roster | None:
        """The sheet last given to --roster."""
        return Roster(self.settings.roster_name, self.stored("roster")) if self.settings.roster_name else None

    def students(self) -> list[str]:
        return self._column("SELECT student FROM submissions UNION SELECT student FROM pending ORDER BY student")

    def graded(self) -> list[str]:
        """The students who have a stored outcome, though newer work of theirs may be pending."""
        return self._column("SELECT student FROM submissions ORDER BY student")

    def pending(self) -> list[str]:
        return self._column("SELECT DISTINCT student FROM pending ORDER BY student")

    def outdated(self, student: str | None = None) -> list[str]:
        """Those (or this one) whose outcome awaits a regrade, unless a final score that a person set replaces it."""
        query = """SELECT student FROM submissions WHERE grading != ? AND NOT EXISTS (SELECT 1 FROM marks
            WHERE marks.student = submissions.student AND question = '' AND json_extract(mark, '$.score') NOT NULL)"""
        if student is None:
            return self._column(f"{query} ORDER BY student", self.settings.grading)
        return self._column(f"{query} AND student = ?", self.settings.grading, student)

    def untimed_notice(self) -> str:
        """Says how much work escapes the late penalty because nothing tells when it came. Empty if none does."""
        untimed = len(self._column("SELECT 1 FROM submissions WHERE submitted_at IS NULL AND late IS NULL"))
        said = f"{count(untimed, 'submission')} came with no time and no late mark, so no late penalty was applied."
        return said if untimed and self.settings.deadline.policy else ""

    def ever_known(self) -> set[str]:
        """Every student, including those who were removed."""
        return {*self.students(), *self._column("SELECT DISTINCT student FROM history WHERE student != ''")}

    def names(self) -> dict[str, str]:
        query = "SELECT student, name FROM pending UNION ALL SELECT student, name FROM submissions"
        return dict(self.db.execute(query).fetchall())

    def question_names(self) -> set[str]:
        return set(self._column("SELECT DISTINCT question FROM answers"))

    def revisions(self, student: str | None = None) -> dict[str, str]:
        """A token for each student with a result, or only for `student`, that changes whenever their result does."""
        query = "SELECT student, revision FROM totals WHERE student NOT IN (SELECT student FROM pending)"
        rows = self.db.execute(query) if student is None else self.db.execute(f"{query} AND student = ?", [student])
        found, outdated = rows.fetchall(), set(self.outdated(student))
        return {who: revision for who, revision in found if who not in outdated}

    def status(self, student: str) -> str | None:
        """The status of the stored outcome, if there is one."""
        return next(iter(self._column("SELECT status FROM totals WHERE student = ?", student)), None)

    def has_notebook(self, student: str) -> bool:
        """Whether there is a stored outcome, and its work held a notebook."""
        return any(self._column("SELECT has_notebook FROM outcomes WHERE student = ?", student))

    def unread(self, student: str) -> sqlite3.Row | None:
        """The `inputs` and `message` of an unreadable attempt that came after the graded one."""
        return self.db.execute("SELECT * FROM unread WHERE student = ?", [student]).fetchone()

    def history(self, student: str) -> list[sqlite3.Row]:
        return self.db.execute("SELECT * FROM history WHERE student = ? ORDER BY id DESC", [student]).fetchall()

    def class_history(self, start: int, most: int) -> list[sqlite3.Row]:
        return self.db.execute("SELECT * FROM history ORDER BY id DESC LIMIT ? OFFSET ?", [most, start]).fetchall()

    def entry(self, student: str) -> Entry:
        """The entry of the graded work or, if there is none, of the pending work."""
        if row := self.db.execute("SELECT * FROM submissions WHERE student = ?", [student]).fetchone():
            return _entry(row)
        if pending := self.pending_entries(student):
            return pending[0]
        raise self._unknown(student)

    def pending_entries(self, student: str) -> list[Entry]:
        """The entries of the student's pending work, the last given first."""
        return [*map(_entry, self.db.execute("SELECT * FROM pending WHERE student = ? ORDER BY rowid DESC", [student]))]

    def replaced_entries(self, student: str) -> list[Entry]:
        return [*map(_entry, self.db.execute("SELECT * FROM replaced WHERE student = ?", [student]))]

    def entries(self) -> Iterator[Entry]:
        return map(self.entry, self.students())

    def result(self, student: str) -> Result:
        """The final result. It has no score while any of the student's work is pending, or its outcome outdated."""
        if pending := self.pending_entries(student):
            name, message, most = pending[0].name, PENDING, 0.0
        elif self.outdated(student):
            old = self.marked(student)
            name, most = old.name, old.max_score
            had = "" if old.score is None else f", which gave {points(old.score - old.late_penalty)} of {points(most)}"
            message = f"{OUTDATED}{had}. Grade this work again or, if it is lost, set its final score."
        else:
            return self.marked(student)
        about = {"student": student, "name": name, "exercise": self.settings.exercise, "title": self.settings.title}
        blank = {"status": "pending", "message": message, "max_score": most, "auto_max_score": 0}
        return Result.model_validate(about | blank)

    def marked(self, student: str) -> Result:
        """The stored outcome, with marks, overrides and the late penalty applied."""
        entry, checked, given = self.entry(student), self.checked(student), self.marks(student)
        source, queries = entry.source, []
        deadline = self.settings.deadline.allowing(student, source.get("due"))
        lateness = deadline.judge(student, entry.submitted_at, entry.late, checked.max_score)
        if source.get("draft"):
            queries.append("Moodle lists this as a draft that was never submitted. It was graded as it stands.")
            said = "This was still a draft in Moodle, so its time is that of its last change."
            lateness = lateness._replace(text=f"{said} {lateness.text}".strip())
        if (unread := self.unread(student)) or source.get("unread"):
            queries.append("Another attempt came after this one and could not be read, so this one counts.")
        if unread:
            checked.notes.append(f"Your other attempt could not be read, so this one counts. {unread['message']}")
        now = self._bases(entry, checked, given, ()) if given else {}
        final = marks.finish(checked, given, now, lateness, queries)
        final.student, final.name, final.report = student, entry.name, page_of(student)
        final.submitted_at = entry.submitted_at.isoformat() if entry.submitted_at else None
        if entry.grading != self.settings.grading:
            final.flags.append(f"{OUTDATED}. Grade it again.")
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
        try:
            return zlib.decompress(self._row("notebook FROM outcomes", student)[0]).decode()
        except zlib.error:
            raise database.damaged(self.folder, f"the notebook of {student} cannot be read") from None

    def code(self, student: str) -> list[str]:
        return json.loads(self._row("code FROM outcomes", student)[0])

    def contents(self, student: str) -> Contents:
        checksum, other_code, modules = self._row("checksum, other_code, modules FROM outcomes", student)
        return Contents(checksum, other_code, json.loads(modules))

    def marks(self, student: str) -> Marks:
        rows = self.db.execute("SELECT question, scope, mark FROM marks WHERE student = ?", [student])
        return {(question, scope): Mark.model_validate_json(mark) for question, scope, mark in rows}

    def bases(self, student: str, with_code: Collection[str] = ()) -> dict[str, Basis]:
        """What a mark given now would rest on, by question.

        Reading code is slow, so that is done only for `with_code`, and for marks given to another submission.
        """
        return self._bases(self.entry(student), self.checked(student), self.marks(student), with_code)

    def _bases(self, entry: Entry, checked: Result, given: Marks, with_code: Collection[str]) -> dict[str, Basis]:
        found = marks.bases(checked, entry.digest, self.settings.written)
        moved = {name for (name, _), mark in given.items() if mark.basis and mark.basis.submission != entry.digest}
        automatic = {question.name for question in checked.questions if question.status != "manual"}
        if automatic & {*moved, *with_code}:
            code = marks.fingerprint(statements(self.code(entry.student)), self.contents(entry.student).other_code)
            for name in automatic:
                found[name].code, found[name].grading = code, entry.grading
        return found

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, values)]

    def _row(self, what: str, student: str) -> sqlite3.Row:
        row = self.db.execute(f"SELECT {what} WHERE student = ?", [student]).fetchone()
        if row is None:
            raise self._unknown(student)
        return row

    def _unknown(self, student: str) -> UserError:
        return UserError(f"The gradebook in {self.folder} has no graded work of {student}.")


def _entry(stored: sqlite3.Row) -> Entry:
    row = dict(stored)
    row["submitted_at"] = row["submitted_at"] and datetime.fromisoformat(row["submitted_at"])
    row["late"] = None if row["late"] is None else bool(row["late"])
    row["source"] = json.loads(row["source"])
    return Entry(**row)


def page_of(student: str) -> str:
    """Where the student's feedback page lies in the gradebook's folder."""
    return f"{folder_name(student)}/{PAGE}"
