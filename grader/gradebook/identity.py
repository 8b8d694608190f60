"""Tells an edited exercise from another one of the same name."""

from collections.abc import Collection

from bayesgrade.gradebook.book import Gradebook, Settings


def difference(book: Gradebook, new: Settings, questions: Collection[str]) -> str:
    """What shows that the gradebook holds another exercise's grades; empty if nothing does.

    In its own folder an exercise may change freely while one question stays. One from elsewhere must also keep its
    title and most of its questions and solution, since names such as q1 are common to many.
    """
    old, asked = book.settings, book.question_names()
    if asked and not asked.intersection(questions):
        return "no question in common"
    if new.folder == old.folder:
        return ""
    if new.title != old.title:
        return f'the title "{old.title}"'
    if _little_shared(asked, set(questions)):
        return "few questions in common"
    return "another solution" if _little_shared(_lines(old), _lines(new)) else ""


def _little_shared(first: set[str], second: set[str]) -> bool:
    return bool(first and second) and 2 * len(first & second) <= min(len(first), len(second))


def _lines(settings: Settings) -> set[str]:
    lines = {line.strip() for cell in settings.solution for line in cell.splitlines()}
    return {
        line for line in lines if line and not line.startswith(("import ", "from ", "#", "%")) and "check(" not in line
    }
