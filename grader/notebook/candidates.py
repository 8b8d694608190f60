"""The rules for choosing among a student's notebooks that hold for every kind of exercise."""

from collections.abc import Sequence, Set

from ..errors import Unreadable
from ..limits import Limits
from ..text import shorten
from .model import Notebook
from .read import read


class Candidates:
    """A student's files, and why each one that might have been the notebook is not graded."""

    def __init__(self, files: dict[str, bytes], limits: Limits) -> None:
        self.files, self.limits = files, limits
        self.broken: list[str] = []
        self.aside: list[str] = []

    def read(self, name: str, may_hold_work: bool = True) -> Notebook | None:
        try:
            return read(name, self.files[name], self.limits)
        except Unreadable as cause:
            self.broken += [str(cause)] if may_hold_work else []
            return None

    def none_found(self) -> Unreadable:
        listed = f", only {shorten(', '.join(sorted(self.files)), 300)}" if self.files else ""
        return Unreadable(" ".join(self.broken + self.aside) or f"No notebook was handed in{listed}.")

    def require_work(self, worked: Sequence[Notebook], subject: str) -> None:
        """If only a broken file can hold the work, grading an untouched starter would give a silent zero."""
        if self.broken and not worked:
            raise Unreadable(f"{' '.join(self.broken)} The other files hold no work on {subject}.")

    def notes(self) -> list[str]:
        return [f"Left aside: {cause}" for cause in self.broken + self.aside]


def most_complete(pool: Sequence[Notebook], work: Sequence[Set[object]]) -> Notebook | None:
    """The first notebook that holds the work of all the others. `work` has a set for each."""
    return next((one for one, own in zip(pool, work, strict=True) if all(own >= other for other in work)), None)


def different_work(pool: Sequence[Notebook], subject: str) -> Unreadable:
    names = " and ".join(notebook.name for notebook in pool)
    return Unreadable(f"{names} hold different work on {subject}. Hand in only the one to be graded.")
