"""How pages name students."""

from ..digest import digest_of
from . import Gradebook
from .book import page_of


class People:
    def __init__(self, book: Gradebook, hidden: bool = False) -> None:
        self.names = book.names()
        self._missing = book.settings.missing
        self.exercise, self.hidden = book.settings.exercise, hidden

    def key(self, student: str) -> str:
        """The student's id in addresses. It differs between exercises, so that markers do not learn whose it is."""
        return digest_of(f"{self.exercise}/{student}".encode(), 16)

    def find(self, key: str) -> str | None:
        return next((student for student in self.names if self.key(student) == key), None)

    def label(self, student: str) -> str:
        if self.hidden:
            return f"Student {self.key(student)[:6]}"
        return f"{name} ({student})" if (name := self.names.get(student) or self._missing.get(student)) else student

    def order(self, student: str) -> str:
        return self.key(student) if self.hidden else student

    def report(self, student: str) -> str:
        return page_of(student)
