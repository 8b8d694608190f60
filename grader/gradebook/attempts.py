"""Which of a student's attempts counts. Work is recorded as pending before it is graded, and has no grade meanwhile."""

from dataclasses import dataclass, field, replace

from ..result import Outcome
from . import changes
from .book import Entry, Gradebook
from .code import Contents
from .marks import TOTAL


@dataclass
class Attempts:
    """Decides, for one run of `grade`, which attempts are graded and which are passed over."""

    book: Gradebook
    regrade: bool = False  # grade unchanged work too
    force: bool = False  # take the given work even if it is older or cannot be read
    pending: dict[str, Entry] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)  # why, by student
    # By student, what was pending when their work was offered. A run that waits for this one may add more.
    _waiting: dict[str, list[Entry]] = field(default_factory=dict)

    def offer(self, new: Entry) -> None:
        """Records work as pending if it needs grading. A new name or time needs no kernel, and is stored at once."""
        book, student = self.book, new.student
        status, waiting = book.status(student), book.pending_entries(student)
        stored = book.entry(student) if status else None
        self._waiting[student] = waiting
        earlier = [*waiting, *([stored] if stored and book.has_notebook(student) else [])]
        resumed = bool(waiting) and waiting[0].digest == new.digest and waiting[0].origin == new.origin
        if not (resumed or self.force) and (newer := next((old for old in earlier if _is_older(new, old)), None)):
            self._pass_over(student, f"{_described(new)} is older than {_described(newer)}.")
            if new.digest != newer.digest:
                return
            new = replace(newer, grading=new.grading, inputs=new.inputs)
        if self.force:
            for table in ("pending", "replaced"):
                book.db.execute(f"DELETE FROM {table} WHERE student = ?", [student])
        elif stored and not resumed and (why := _why_superseded(new, stored, book.replaced_entries(student))):
            self._pass_over(student, why)
            return
        if stored and _is_older(stored, new) and stored.digest == new.digest:  # handed in again after a failed upload
            book.db.execute("DELETE FROM unread WHERE student = ?", [student])
        due = self.regrade or any(one.inputs == new.inputs for one in waiting)
        unread = book.unread(student)
        if unread and unread["inputs"] == new.inputs and not (due or self.force):
            self._pass_over(student, f"{_described(new)} cannot be read.", unread["message"])
            self._done(new, alone=True)
        elif due or not stored or stored.inputs != new.inputs or status == "grader-error":
            changes.insert_entry(book, "pending", new)
            self.pending[student] = new
        else:
            self._done(new, alone=not book.has_notebook(student))
            if new != stored:
                changes.record(book, new)

    def record(self, student: str, outcome: Outcome, held: Contents, has_notebook: bool) -> None:
        """Stores the outcome of pending work, unless that would put work without a notebook in a notebook's place."""
        book, new = self.book, self.pending[student]
        with book.writing():
            self._done(new, alone=not has_notebook)
            if book.status(student) and (old := book.entry(student)).digest != new.digest:
                if book.has_notebook(student) and not self.force:
                    if not has_notebook:
                        why = outcome.result.message or "It holds no notebook with work in it."
                        book.db.execute("REPLACE INTO unread VALUES (?, ?, ?)", [student, new.inputs, why])
                        self._pass_over(student, f"{_described(new)} cannot be read.", why)
                        changes.settle(book, student)
                        return
                    changes.insert_entry(book, "replaced", old)
                line = f"Replaced {_described(old, 'the stored work')} with {_described(new, 'other work')}"
                changes.log(book, changes.login(), student, TOTAL, line)
                book.db.execute("DELETE FROM unread WHERE student = ?", [student])
            changes.record(book, new, outcome, held, has_notebook)

    def withdraw(self) -> None:
        """Takes this run's work off the pending list, but for what was there before."""
        with self.book.writing():
            for student, new in self.pending.items():
                if all(one.inputs != new.inputs for one in self._waiting[student]):
                    self._done(new, alone=True)

    def _done(self, entry: Entry, *, alone: bool) -> None:
        """Takes the entry off the pending list and, unless `alone`, the student's earlier work, which it replaces."""
        for one in (entry, *self._waiting[entry.student]):
            if one.digest == entry.digest or not alone:
                self.book.db.execute("DELETE FROM pending WHERE student = ? AND inputs = ?", [one.student, one.inputs])

    def _pass_over(self, student: str, why: str, detail: str = "") -> None:
        """Records why an attempt was not taken. The detail may name the student, so it stays out of the history."""
        self.passed_over[student] = f"{why} {detail}".strip()
        line = f"Not taken: {why}"
        if not any(row["change"] == line for row in self.book.history(student)):
            changes.log(self.book, changes.GRADER, student, TOTAL, line)


def _is_older(new: Entry, old: Entry) -> bool:
    """Compares the platform's times, or else Canvas's upload numbers. The same file with a new time is not older."""
    if (new.digest, new.origin) == (old.digest, old.origin):
        return False
    if new.submitted_at and old.submitted_at and bool(new.submitted_at.tzinfo) == bool(old.submitted_at.tzinfo):
        return new.submitted_at < old.submitted_at
    return 0 < new.source.get("order", 0) < old.source.get("order", 0)


def _why_superseded(new: Entry, stored: Entry, replaced: list[Entry]) -> str:
    """Why the new attempt does not count, going by those that the stored one replaced. Empty if it may count."""
    if new.digest == stored.digest or _is_older(stored, new):
        return ""
    for old in replaced:
        if _is_older(new, old):
            return f"{_described(new)} is older than {_described(old)}."
        # The same work counts again if it was handed in again, or if the stored file itself was changed back.
        if old.digest == new.digest and not _is_older(old, new) and new.origin != stored.origin:
            return f"{_described(new)} was replaced by {_described(stored, 'the stored one')}."
    return ""


def _described(entry: Entry, otherwise: str = "the attempt") -> str:
    if entry.submitted_at:
        return f"the attempt of {entry.submitted_at:%Y-%m-%d %H:%M}"
    return f"upload {order}" if (order := entry.source.get("order")) else otherwise
