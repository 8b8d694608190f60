"""Keeps the files beside a gradebook in step with it: feedback pages, grades.csv and index.html."""

import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from bayesgrade.disk import replacing, sweep
from bayesgrade.export.table import write_grades
from bayesgrade.gradebook import Gradebook, database
from bayesgrade.gradebook.book import page_of
from bayesgrade.gradebook.overview import overview
from bayesgrade.gradebook.people import People
from bayesgrade.report import environment
from bayesgrade.report.page import feedback_page

GRADES, INDEX = "grades.csv", "index.html"


def everything(book: Gradebook) -> None:
    """Writes whatever is out of date or missing."""
    rows = book.db.execute("SELECT student, published = revision FROM totals").fetchall()
    pages(book, [student for student, current in rows if not (current and _page(book, student).exists())])
    with database.lock(book.folder, "publish"):
        if book.stored("class_pages") == "current" and all((book.folder / name).exists() for name in (GRADES, INDEX)):
            return
        # Any change from here on clears the ticket, and so leaves the files to be written again.
        ticket = secrets.token_hex(8)
        with book.writing():
            book.db.execute("REPLACE INTO settings VALUES ('class_pages', ?)", [ticket])
        for (student,) in book.db.execute("SELECT student FROM history EXCEPT SELECT student FROM totals").fetchall():
            _withdraw(_page(book, student))
        with book.reading():
            values = overview(book) | {"settings": book.settings, "people": People(book), "live": False}
        _write(book.folder / INDEX, environment().get_template("review/overview.html").render(values))
        sweep(book.folder / GRADES)
        write_grades(book.results(), book.folder / GRADES, book.settings.missing)
        book.db.execute("UPDATE settings SET value = 'current' WHERE name = 'class_pages' AND value = ?", [ticket])


def pages(book: Gradebook, students: Iterable[str]) -> None:
    for student in students:
        with database.lock(book.folder, "publish"):
            with book.reading():
                row = book.db.execute("SELECT revision FROM totals WHERE student = ?", [student]).fetchone()
                if row is None:
                    continue
                result, notebook = book.for_student(student), book.notebook_html(student)
            _write(_page(book, student), feedback_page(result, notebook))
            book.db.execute("UPDATE totals SET published = ? WHERE student = ?", [row[0], student])


def _page(book: Gradebook, student: str) -> Path:
    return book.folder / page_of(student)


def _write(path: Path, text: str) -> None:
    sweep(path)
    with replacing(path) as temporary:
        temporary.write_text(text, encoding="utf-8", errors="replace")


def _withdraw(page: Path) -> None:
    page.unlink(missing_ok=True)
    with suppress(OSError):  # the instructor keeps other files there
        page.parent.rmdir()
