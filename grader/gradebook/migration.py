"""Brings a gradebook of an earlier format up to date."""

import json
import re
from datetime import datetime

from . import changes, database
from .book import Gradebook


def migrate(book: Gradebook) -> None:
    """Migrates from format 1, unless another run has done so meanwhile."""
    if database.version(book.db) > 1:
        return
    for statement in database.FROM_1.split(";"):  # executescript would end the transaction
        book.db.execute(statement)
    for student in book.graded():
        source = book.entry(student).source
        if attachment := re.search(r"_(\d+)_$", source.get("prefix", "")):  # Canvas numbers uploads in order
            source["order"] = int(attachment[1])
            book.db.execute("UPDATE submissions SET source = ? WHERE student = ?", [json.dumps(source), student])
        _doubt_earlier_marks(book, student)
        changes.renew_bases(book, student)
        changes.settle(book, student)


def _doubt_earlier_marks(book: Gradebook, student: str) -> None:
    """Flags the marks that are older than the work, since format 1 does not say which code a mark was given to."""
    came = book.entry(student).submitted_at
    automatic = {question.name for question in book.checked(student).questions if question.status != "manual"}
    marked = {row["question"]: datetime.fromisoformat(row["time"]) for row in reversed(book.history(student))}
    for question, time in marked.items():
        if came and question in automatic and time.timestamp() < came.timestamp():
            book.db.execute(
                """UPDATE marks SET mark = json_set(mark, '$.basis.submission', 'earlier', '$.basis.code', 'earlier')
                WHERE student = ? AND question = ?""",
                [student, question],
            )
