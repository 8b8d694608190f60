"""Changing a gradebook. Each change is one transaction, which also updates the history and the totals."""

import getpass
import json
import secrets
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from .. import text
from ..errors import UserError
from ..result import Outcome
from . import database
from .book import Entry, Gradebook, Settings
from .code import Contents
from .deadlines import Deadline
from .marks import TOTAL, Mark, Scope, awaited, doubt, fingerprint, group_key

GRADER = "bayesgrade"  # the author of changes that come from the checks
ROUNDING = 1e-4  # lets 0.6667 stand for two thirds

points = partial(text.points, places=4)  # as exported, so that no change reads 0.67 → 0.67

Scores = dict[str, float | None]  # by question; TOTAL is after the late penalty


class Move(NamedTuple):
    student: str
    before: Scores
    after: Scores

    def __str__(self) -> str:
        def step(name: str) -> str:
            return f"{points(self.before.get(name))} → {points(self.after.get(name))}"

        moved = [name for name in self.after | self.before if name and self.before.get(name) != self.after.get(name)]
        return step(TOTAL) + (f" ({', '.join(f'{name} {step(name)}' for name in moved)})" if moved else "")


class Conflict(Exception):
    """The marks or the work changed after the marker's page was loaded."""


class ReasonNeeded(UserError):
    """A score that departs from the checks' or the group's came without a reason."""


def login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # containers run as users with no name
        return "instructor"


def configure(book: Gradebook, settings: Settings, roster: bytes | None = None) -> None:
    with book.writing():
        old = book.settings
        if roster is not None:
            _store(book, "roster", roster)
        if settings == old:
            return
        _store(book, "settings", settings.model_dump_json())
        book.settings = settings
        if settings.deadline != old.deadline:
            log(book, login(), "", TOTAL, _deadline_change(old.deadline, settings.deadline))
        if settings.revealed != old.revealed:
            log(book, login(), "", TOTAL, "Answers revealed" if settings.revealed else "Answers withheld")
        if any(getattr(settings, name) != getattr(old, name) for name in ("deadline", "grading", "revealed")):
            for student in book.graded():
                with _watching(book, student):
                    settle(book, student)


def record(
    book: Gradebook,
    entry: Entry,
    outcome: Outcome | None = None,
    held: Contents | None = None,
    has_notebook: bool = True,
) -> None:
    """Without an outcome, only the name, time and origin of the stored one change."""
    with book.writing(), _watching(book, entry.student):
        insert_entry(book, "submissions", entry)
        if outcome:
            notebook = zlib.compress(outcome.notebook_html.encode(), 1)
            values = [entry.student, outcome.result.model_dump_json(), json.dumps(outcome.code), notebook]
            checksum, other_code, modules = held or Contents()
            more = [other_code, has_notebook, checksum, json.dumps(modules)]
            book.db.execute("REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*values, *more])
            renew_bases(book, entry.student)
        settle(book, entry.student)


def note_given(book: Gradebook, paths: Sequence[Path]) -> None:
    latest = [path.absolute() for path in paths]
    if [latest] != (earlier := book.given())[:1]:
        _store(book, "given", json.dumps([latest, *(one for one in earlier if one != latest)], default=str))


def insert_entry(book: Gradebook, table: Literal["submissions", "pending", "replaced"], entry: Entry) -> None:
    row = asdict(entry)
    row["submitted_at"] = entry.submitted_at.isoformat() if entry.submitted_at else None
    row["source"] = json.dumps(entry.source)
    book.db.execute(f"REPLACE INTO {table} VALUES ({', '.join(f':{name}' for name in row)})", row)


def renew_bases(book: Gradebook, student: str) -> None:
    """Updates the basis of each mark that still fits, so that the next regrade is compared with this result."""
    given = book.marks(student)
    now = book.bases(student, [question for question, _ in given]) if given else {}
    for (question, scope), mark in given.items():
        if question in now and not doubt(mark, now[question]):
            values = [mark.model_copy(update={"basis": now[question]}).model_dump_json(), student, question, scope]
            book.db.execute("UPDATE marks SET mark = ? WHERE student = ? AND question = ? AND scope = ?", values)


def remove(book: Gradebook, student: str) -> None:
    """Removes a student's work. Marks and history stay, and count again if the work comes back."""
    with book.writing():
        for table in database.WORK_TABLES:
            book.db.execute(f"DELETE FROM {table} WHERE student = ?", [student])
        log(book, login(), student, TOTAL, "Removed, as the submission was no longer given")


def rename(book: Gradebook, old: str, new: str) -> None:
    """Moves a student's work, marks, history and extension to another id. The entry keeps the old one as `former`."""
    with book.writing():
        entry, settings = book.entry(old), book.settings.model_copy(deep=True)
        for table in (*database.WORK_TABLES, "marks", "history"):
            book.db.execute(f"UPDATE OR REPLACE {table} SET student = ? WHERE student = ?", [new, old])
        log(book, GRADER, new, TOTAL, "The download now gives this work another id")
        if old in (extensions := settings.deadline.extensions):
            extensions.setdefault(new, extensions.pop(old))
            configure(book, settings)
        entry.source["former"] = sorted({old, *entry.source.get("former", [])} - {new})
        record(book, replace(entry, student=new))


def stamp(book: Gradebook, students: Iterable[str], question: str) -> str:
    """A token that changes whenever these students' answers to the question do, or the marks on them."""
    query = """SELECT (SELECT max(id) FROM history WHERE student = :student AND question = :question),
        (SELECT likeness || max_score FROM answers WHERE student = :student AND question = :question),
        (SELECT inputs FROM submissions WHERE student = :student AND NOT EXISTS
            (SELECT 1 FROM answers WHERE student = :student AND question = :question AND verdict = 'manual'))"""
    return fingerprint(
        [
            (student, *book.db.execute(query, {"student": student, "question": question}).fetchone())
            for student in students
        ]
    )


def give(book: Gradebook, students: Sequence[str], question: str, scope: Scope, mark: Mark, seen: str) -> None:
    """Gives one mark to all the students, or removes theirs if it is empty. `seen` is the page's `stamp`."""
    with book.writing():
        if seen != stamp(book, students, question):
            raise Conflict
        for student in students:
            key, old = [student, question, scope], book.marks(student).get((question, scope))
            before = _scores(book, student).get(question)
            if mark.is_empty():
                book.db.execute("DELETE FROM marks WHERE student = ? AND question = ? AND scope = ?", key)
            else:
                basis = book.bases(student, [question]).get(question)
                if basis is None:
                    raise UserError("This question is not in the latest result, so its mark can only be removed.")
                if mark.score is not None and not 0 <= mark.score <= basis.max_score + ROUNDING:
                    raise UserError(f"The score must be between 0 and {points(basis.max_score)}.")
                if mark.score is not None and (scope == "own" or basis.score is not None) and not mark.reason:
                    raise ReasonNeeded("Give a reason for changing the score.")
                given = mark.model_copy(update={"basis": basis})
                book.db.execute("REPLACE INTO marks VALUES (?, ?, ?, ?)", [*key, given.model_dump_json()])
            if old or not mark.is_empty():
                settle(book, student)
                change = _mark_change(old or Mark(), mark, before, _scores(book, student).get(question))
                log(book, mark.marker, student, question, change)


def moves(book: Gradebook) -> list[Move]:
    """The scores that a regrade has changed and that no run has listed yet."""
    rows = book.db.execute("SELECT student, before FROM moves ORDER BY student").fetchall()
    found = [Move(student, json.loads(before), _scores(book, student)) for student, before in rows]
    return [move for move in found if move.before != move.after]


def reported(book: Gradebook) -> None:
    """Records that the instructor has seen a run's report, so that its one-time notices are not repeated."""
    with book.writing():
        book.db.execute("DELETE FROM moves")
        _store(book, "reported", "yes")


def _mark_change(old: Mark, new: Mark, before: float | None, after: float | None) -> str:
    """`before` and `after` are the scores that counted, which an override may keep from following the mark."""
    parts = ["Mark removed"] if new.is_empty() else []
    if before != after:
        parts.append(f"Score {points(before)} → {points(after)}")
    elif old.score != new.score:
        parts.append(f"Mark {points(old.score)} → {points(new.score)}, and the score stays {points(after)}")
    for label, was, now in [("Reason", old.reason, new.reason), ("Comment", old.comment, new.comment)]:
        if was != now:
            parts.append(f"{label}: " + (f"“{was}” → " if was else "") + (f"“{now}”" if now else "none"))
    return ". ".join(parts) or "Mark confirmed"


def _deadline_change(old: Deadline, new: Deadline) -> str:
    was, now = (str(one.model_copy(update={"extensions": {}})) or "none" for one in (old, new))
    parts = [f"Deadline: {was} → {now}"] if was != now else []
    for student in sorted(old.extensions | new.extensions):
        was, now = (one.extensions.get(student, "none") for one in (old, new))
        parts += [f"Extension for {student}: {was} → {now}"] if was != now else []
    return ". ".join(parts)


def _store(book: Gradebook, name: str, value: str | bytes) -> None:
    book.db.execute("REPLACE INTO settings VALUES (?, ?)", [name, value])


def log(book: Gradebook, who: str, student: str, question: str, change: str) -> None:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    book.db.execute("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?)", [now, who, student, question, change])


def _scores(book: Gradebook, student: str) -> Scores:
    query = """SELECT question, score FROM answers WHERE student = :student UNION ALL
        SELECT '', coalesce(final_score, round(score - late_penalty, 6)) FROM totals WHERE student = :student"""
    return {question: score for question, score in book.db.execute(query, {"student": student})}


@contextmanager
def _watching(book: Gradebook, student: str) -> Iterator[None]:
    """Records in `moves` and the history any change that the block makes to the student's scores."""
    before = _scores(book, student)
    yield
    if before and before != (after := _scores(book, student)):
        book.db.execute("INSERT OR IGNORE INTO moves VALUES (?, ?)", [student, json.dumps(before)])
        log(book, GRADER, student, TOTAL, f"Regraded: {Move(student, before, after)}")


def settle(book: Gradebook, student: str) -> None:
    """Brings the student's rows of `totals` and `answers` up to date. The new revision marks their page as stale."""
    final, checked, given, now = book.marked(student), book.checked(student), book.marks(student), book.bases(student)
    book.db.execute(
        """REPLACE INTO totals VALUES (:student, :status, :message, :score, :max_score, :late, :late_penalty,
        :final_score, :unmarked, :flags, :revision)""",
        {
            **dict(final),
            "student": student,
            "unmarked": len(awaited(final)),
            "revision": secrets.token_hex(8),  # random, since a counter would repeat after a backup is restored
            "flags": json.dumps(final.flags),
        },
    )
    book.db.execute("DELETE FROM answers WHERE student = ?", [student])
    for position, (raw, question) in enumerate(zip(checked.questions, final.questions, strict=True)):
        mark, basis = given.get((raw.name, "group")), now[raw.name]
        flagged = bool(mark and doubt(mark, basis))
        values = [raw.title, raw.status, question.score, raw.max_score, raw.mistake, group_key(raw, basis), flagged]
        values += [raw.cause or raw.hint, raw.inherited_from or None]
        book.db.execute(f"INSERT INTO answers VALUES ({', '.join('?' * 12)})", [student, raw.name, position, *values])
