"""Stores results, marks and comments in one SQLite file.

with open_gradebook(folder) as book:
    for result in book.results():
        print(result.student, book.entry(result.student).platform, result.final_score, result.flags)
"""

from .book import Entry, Gradebook
from .opening import open_gradebook

__all__ = ["Entry", "Gradebook", "open_gradebook"]
