"""Opens a gradebook: creates, checks and upgrades it as needed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from . import database
from .book import Gradebook
from .migration import migrate


@contextmanager
def open_gradebook(folder: Path, *, create: bool = False, check: bool = True) -> Iterator[Gradebook]:
    """Opens the gradebook. `check` reads the whole file first, so that nothing is written from a damaged one."""
    with database.explained(folder):
        if create and not (folder / database.FILE).exists():
            database.create(folder)
        with closing(database.connect(folder)) as db:
            book = Gradebook(folder, db)
            if check or database.version(db) < database.VERSION:
                _check(book)
            if database.version(db) < database.VERSION:
                with book.writing():
                    migrate(book)
            yield book


def _check(book: Gradebook) -> None:
    """Raises if the gradebook is damaged. It reads every record, since SQLite checks only its own structure."""
    with book.reading():
        database.check(book.db, book.folder)
        try:
            book.settings  # noqa: B018
            for student in book.graded():
                book.entry(student), book.checked(student), book.code(student), book.marks(student)
        except (ValueError, TypeError):
            raise database.damaged(book.folder, "a record cannot be read") from None
