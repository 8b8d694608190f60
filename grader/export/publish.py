"""Keeps the files beside a gradebook up to date: feedback pages, grades.csv and index.html.

Each page says which revision it shows. The gradebook does not record that, since it may be restored from a backup.
"""

import html
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .. import disk
from ..gradebook import Gradebook, database
from ..gradebook.book import PAGE, page_of
from ..gradebook.overview import overview
from ..gradebook.people import People
from ..report import environment
from ..report.page import feedback_page
from .grades import class_table
from .table import encoded

GRADES, INDEX = "grades.csv", "index.html"


def everything(book: Gradebook) -> None:
    """Writes whatever is out of date or missing."""
    try:
        pages(book, _outdated(book))
    finally:  # a page that cannot be written must not cost the class its table
        class_files(book)


@contextmanager
def held(book: Gradebook) -> Iterator[None]:
    """Brings the pages up to date, and keeps them and the gradebook from changing during the block."""
    everything(book)
    with database.lock(book.folder, "publish"), book.reading():
        for student in _outdated(book):
            _write_page(book, student)
        yield


def pages(book: Gradebook, students: Iterable[str]) -> None:
    for student in students:
        with database.lock(book.folder, "publish"):
            _write_page(book, student)


def class_files(book: Gradebook) -> None:
    """Writes the table and the overview, and takes away the pages of students who have no result now."""
    with database.lock(book.folder, "publish"):
        with book.reading():
            values = overview(book) | {"settings": book.settings, "people": People(book), "live": False}
            current, others = book.revisions(), book.ever_known()
        gone = {book.folder / page_of(student) for student in others - current.keys()}
        strays = set(book.folder.glob(f"*/{PAGE}")) - {book.folder / page_of(student) for student in current}
        for page in strays:
            if page in gone or _revision(page) or _is_of_format_1(book, page):
                page.unlink()
                with suppress(OSError):  # the instructor keeps other files there
                    page.parent.rmdir()
        disk.update(book.folder / GRADES, encoded(class_table(book)))
        index = environment().get_template("review/overview.html").render(values)
        disk.update(book.folder / INDEX, index.encode(errors="replace"))


def _outdated(book: Gradebook) -> list[str]:
    return [who for who, revision in book.revisions().items() if _revision(book.folder / page_of(who)) != revision]


def _write_page(book: Gradebook, student: str) -> None:
    with book.reading():
        if not (revision := book.revisions(student).get(student)):
            return
        result, notebook = book.for_student(student), book.notebook_html(student)
    path = book.folder / page_of(student)
    page = f"{feedback_page(result, notebook)}\n<!-- {path.parent.name} {revision} -->\n"
    disk.update(path, page.encode(errors="replace"))


def _revision(page: Path) -> str:
    """The revision on the page's last line. It is empty for a file that we did not write to that folder."""
    with suppress(FileNotFoundError, NotADirectoryError), open(page, "rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - 200))
        match stream.read().decode(errors="replace").split()[-4:]:
            case ["<!--", page.parent.name, revision, "-->"]:
                return revision
    return ""


def _is_of_format_1(book: Gradebook, page: Path) -> bool:
    """Whether format 1 wrote this page. It has no revision line, but its heading names the folder's student."""
    heading = re.search(r'"muted">Feedback for .*<bdi>(.*)</bdi>\)?</p>', page.read_text("utf-8", "replace"))
    return bool(heading and page == book.folder / page_of(html.unescape(heading[1])))
