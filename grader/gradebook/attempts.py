"""Which of a student's attempts counts. Work is recorded as pending before it is graded, and has no grade meanwhile."""

from dataclasses import dataclass, field, replace

from ..result import Outcome
from . import changes
from .book import Entry, Gradebook
from .marks import TOTAL, fingerprint


@dataclass
class Attempts:
    """One run's decisions."""

    book: Gradebook
    regrade: bool = False  # grade unchanged work too
    force: bool = False  # take the given work even if it is older or cannot be read
    pending: dict[str, Entry] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by student

    def offer(self, new: Entry) -> None:
        """Records work as pending if it needs grading. A new name or time needs no kernel, and is stored at once."""
        book, student = self.book, new.student
        status, waiting = book.status(student), book.pending_entries(student)
        stored = book.entry(student) if status else None
        earlier = [*waiting, *([stored] if stored and status != "unreadable" else [])]
        resumed = bool(waiting) and waiting[0].digest == new.digest and waiting[0].origin == new.origin
        if not (resumed or self.force) and (newer := next((old for old in earlier if _is_older(new, old)), None)):
            self._pass_over(student, f"{_said(new)} is older than {_said(newer)}.")
            if new.digest != newer.digest:
                return
            new = replace(newer, grading=new.grading, inputs=new.inputs)
        if self.force:
            book.db.execute("DELETE FROM pending WHERE student = ?", [student])
        if stored and _is_older(stored, new) and stored.digest == new.digest:  # handed in again after a failed upload
            book.db.execute("DELETE FROM unread WHERE student = ?", [student])
        due = self.regrade or any(one.inputs == new.inputs for one in waiting)
        unread = book.unread(student)
        if unread and unread["inputs"] == new.inputs and not (due or self.force):
            self._pass_over(student, f"{_said(new)} cannot be read.", unread["message"])
            self._done(new, alone=True)
        elif due or not stored or stored.inputs != new.inputs or status == "grader-error":
            changes.insert_entry(book, "pending", new)
            self.pending[student] = new
        else:
            self._done(new, alone=status == "unreadable")
            if replace(new, source=fingerprint(new.source)) != replace(stored, source=fingerprint(stored.source)):
                changes.record(book, new)

    def record(self, student: str, outcome: Outcome, modules: str = "") -> None:
        """Stores the outcome of pending work, unless it would put something unreadable in a notebook's place."""
        book, new, unreadable = self.book, self.pending[student], outcome.result.status == "unreadable"
        with book.writing():
            self._done(new, alone=unreadable)
            status = book.status(student)
            other = status is not None and book.entry(student).digest != new.digest
            if other and unreadable and status != "unreadable" and not self.force:
                book.db.execute("REPLACE INTO unread VALUES (?, ?, ?)", [student, new.inputs, outcome.result.message])
                self._pass_over(student, f"{_said(new)} cannot be read.", outcome.result.message)
                changes.settle(book, student)
                return
            if other:
                line = f"Replaced {_said(book.entry(student), 'the stored work')} with {_said(new, 'other work')}"
                changes.log(book, changes.login(), student, TOTAL, line)
                book.db.execute("DELETE FROM unread WHERE student = ?", [student])
            changes.record(book, new, outcome, modules)

    def _done(self, entry: Entry, *, alone: bool) -> None:
        """The entry is no longer pending. Nor, unless `alone`, is other work of the student's, which it replaces."""
        query = "DELETE FROM pending WHERE student = ? AND (digest = ? OR NOT ?)"
        self.book.db.execute(query, [entry.student, entry.digest, alone])

    def _pass_over(self, student: str, why: str, detail: str = "") -> None:
        """The detail may name the student, so it stays out of the history."""
        self.passed_over[student] = f"{why} {detail}".strip()
        line = f"Not taken: {why}"
        if not any(row["change"] == line for row in self.book.history(student)):
            changes.log(self.book, changes.GRADER, student, TOTAL, line)


def _is_older(new: Entry, old: Entry) -> bool:
    """By the platform's times, or else by Canvas's numbers. The same file with another time is a correction."""
    if (new.digest, new.origin) == (old.digest, old.origin):
        return False
    if new.submitted_at and old.submitted_at and bool(new.submitted_at.tzinfo) == bool(old.submitted_at.tzinfo):
        return new.submitted_at < old.submitted_at
    return 0 < (new.source or {}).get("order", 0) < (old.source or {}).get("order", 0)


def _said(entry: Entry, otherwise: str = "the attempt") -> str:
    if entry.submitted_at:
        return f"the attempt of {entry.submitted_at:%Y-%m-%d %H:%M}"
    return f"upload {order}" if (order := (entry.source or {}).get("order")) else otherwise
