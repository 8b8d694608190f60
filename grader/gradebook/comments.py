"""The comments that were used on a question, for reuse. Each keeps its number, which is its keyboard shortcut."""

import json
import re
from collections import Counter

from . import Gradebook

MOST_COMMENTS = 30
SHORTCUTS = 9

_BLOCK = re.compile(r"^ *(`{3,}|~{3,}).*?(?:^ *\1|\Z)|\$\$.*?\$\$|\\begin\{(\w+\*?)\}.*?\\end\{\2\}", re.M | re.S)
_BREAK = re.compile(r"\n\s*\n(?![\s>|]|```|~~~|\$\$|\\begin|[-*+] |\d+[.)] )")


def paragraphs(comment: str) -> list[str]:
    """The parts that can be reused alone. Code, lists and formulas stay whole, with the paragraph above them."""
    blocks = [range(*block.span()) for block in _BLOCK.finditer(comment)]
    breaks = [it.span() for it in _BREAK.finditer(comment) if not any(it.start() in block for block in blocks)]
    edges = [0, *(edge for span in breaks for edge in span), len(comment)]
    return [part for start, end in zip(edges[::2], edges[1::2], strict=True) if (part := comment[start:end].rstrip())]


def in_use(book: Gradebook, question: str) -> dict[int, str]:
    """By number: those that have a shortcut, and the most used of the rest."""
    uses = _uses(book, question)
    numbered = {number: text for number, text in enumerate(_order(book, question, uses), 1) if text in uses}
    kept = sorted(numbered, key=lambda number: (number > SHORTCUTS, -uses[numbered[number]]))[:MOST_COMMENTS]
    return {number: numbered[number] for number in sorted(kept)}


def fix_numbers(book: Gradebook, question: str) -> None:
    """Stores the present numbers. Call it before a mark changes, since that may take a comment out of use."""
    order = _order(book, question, _uses(book, question))
    book.db.execute("REPLACE INTO settings VALUES (?, ?)", [f"comments/{question}", json.dumps(order[:SHORTCUTS])])


def _order(book: Gradebook, question: str, uses: Counter[str]) -> list[str]:
    return list(dict.fromkeys([*json.loads(book.stored(f"comments/{question}") or "[]"), *uses]))


def _uses(book: Gradebook, question: str) -> Counter[str]:
    """How many students have each paragraph, oldest first."""
    rows = book.db.execute(
        """SELECT json_extract(mark, '$.comment') AS comment, count(*) FROM marks
        WHERE question = ? AND scope = 'group' GROUP BY comment ORDER BY min(rowid)""",
        [question],
    )
    uses: Counter[str] = Counter()
    for comment, number in rows.fetchall():
        uses.update(dict.fromkeys(paragraphs(comment), number))
    return uses
