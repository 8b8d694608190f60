"""Brings a gradebook of an earlier format up to date."""

import json
import re

from . import changes, database
from .book import Gradebook


def migrate(book: Gradebook) -> None:
    """From format 1, unless another run has done so meanwhile."""
    if database.version(book.db) > 1:
        return
    database.run_script(book.db, database.FROM_1)
    for student in book.graded():
        source = book.entry(student).source or {}
        if attachment := re.search(r"_(\d+)_$", source.get("prefix", "")):  # Canvas numbers uploads in order
            source["order"] = int(attachment[1])
            book.db.execute("UPDATE submissions SET source = ? WHERE student = ?", [json.dumps(source), student])
        changes.renew_bases(book, student)
        changes.settle(book, student)
