"""A result in the plain text and Markdown that services show."""

import re

from ..result import QuestionResult, Result
from ..text import fenced, printable, shorten
from . import wording
from .excerpt import excerpt_text
from .table import table_text

SUMMARY_CHARACTERS = 100_000  # GitHub takes 1 MiB in a job summary, and 125,000 characters in a release


def finding(question: QuestionResult) -> str:
    parts = [
        question.message,
        table_text(question.table),
        question.hint and f"Hint: {question.hint}",
        excerpt_text(question.excerpt),
    ]
    return printable("\n".join(filter(None, parts)))


def not_graded(result: Result) -> str:
    what, consequence = wording.NOT_GRADED[result.status]
    return printable(f"{what}. {result.message}\n{consequence}")


def summary(result: Result) -> str:
    """The result as Markdown. Any text that a notebook could have written is in a code block."""
    blocks = [f"## {_inline(result.title or result.exercise or result.student)}"]
    if result.status != "graded":
        return f"{blocks[0]}\n\n{fenced(not_graded(result), 'text')}\n"
    rows = ["| Question | Points | Result |", "|---|--:|---|"]
    for question in result.questions:
        kind, words = wording.verdict(question)
        rows.append(f"| {_inline(question.name)} | {wording.marks(question)} | {wording.SIGNS[kind]} {words} |")
    blocks += [" ".join(wording.standing(result)), "\n".join(rows)]
    details = [(_inline(it.name), finding(it)) for it in result.questions if it.status == "failed"]
    details += [("Notes", "\n".join(notes))] if (notes := wording.notes(result)) else []
    for heading, text in details:
        # Each of the two fences can be as long as the text, so a text gets a third of its share.
        blocks += [f"### {heading}", fenced(printable(shorten(text, SUMMARY_CHARACTERS // (3 * len(details)))), "text")]
    return "\n\n".join(blocks) + "\n"


def _inline(text: str) -> str:
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(printable(text).split()))
