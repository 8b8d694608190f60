"""Tells an edited exercise from another one of the same name."""

from collections.abc import Collection

from .book import Gradebook, Settings


def difference(book: Gradebook, new: Settings, questions: Collection[str]) -> str:
    """What shows that the gradebook holds another exercise's grades; empty if nothing does.

    An exercise may move, or change its title, most of its questions or most of its solution, but not two of these at
    once. Question names alone do not tell, since those such as q1 are common to many.
    """
    old, asked = book.settings, book.question_names()
    if asked and not asked.intersection(questions):
        return "no question in common"
    signs = {
        f'the title "{old.title}"': new.title != old.title,
        "few questions in common": _little_shared(asked, set(questions)),
        "another solution": _little_shared(_lines(old), _lines(new)),
    }
    found = [sign for sign, seen in signs.items() if seen]
    moved = old.folder not in ("", new.folder)  # format 1 did not store the folder
    return " and ".join(found) if len(found) + moved > 1 else ""


def _little_shared(first: set[str], second: set[str]) -> bool:
    return 2 * len(first & second) < min(len(first), len(second))


def _lines(settings: Settings) -> set[str]:
    lines = {line.strip() for cell in settings.solution for line in cell.splitlines()}
    return {
        line for line in lines if line and not line.startswith(("import ", "from ", "#", "%")) and "check(" not in line
    }
