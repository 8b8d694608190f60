"""Reads the cells of an imported assignment's notebooks: their tags, and whose text they hold."""

import re
from collections.abc import Sequence
from typing import Any

from ..notebook.model import Cell
from ..text import fenced
from .calls import HAND_IN, rewritten_calls
from .model import ExerciseSheet

PLACEHOLDER = "_Type your answer here, replacing this text._"
GENERIC = re.compile(  # text that any assignment may have
    r"|\.\.\.|# YOUR CODE HERE .*|YOUR ANSWER HERE|_Type your answer here.*|import [\w. ]+"
    r"|\W*(?i:question|exercise|problem|task|part)[\W\d]*\w?\W*|\w+\.check\w*\([^()]*\)"
)
_FURNITURE = re.compile(  # what Otter adds to a cell; up to version 3, that includes the question's settings
    r"(<!--|```)\s*(BEGIN|END) QUESTION\s[^<>`]*(-->|```)|^_Points:_ .*", re.M
)
_OTTERS = re.compile(
    r"(# Initialize O(tter|K)|## Submission Make sure|--- To double-check your work).*"
    r"|__exercise__ = .* # Run this cell first.*"
    rf"|(#[^=]*)?((bayes)?grader?\.\w+\([^()]*\)|{re.escape(HAND_IN)})"
)


def tagged(cell: Cell, tool: str, name: str) -> Any:
    entry = cell.metadata.get(tool)
    return entry.get(name) if isinstance(entry, dict) else None


def has_tag(cell: Cell, tag: str) -> bool:
    return isinstance(tags := cell.metadata.get("tags"), list) and tag in tags


def plain(source: str) -> str:
    """Text without its layout, and the same whichever tool it was handed out for."""
    return " ".join(_FURNITURE.sub("", rewritten_calls(source)).split())


def divider(name: str) -> str:
    """The cell above each notebook, where several are joined in one file."""
    return f"<!-- notebook: {name} -->\n# {name}\n\n*Keep this cell. Each part is run by itself.*"


def own_text(sheet: ExerciseSheet, cells: Sequence[Cell]) -> list[str]:
    """The text of each cell; empty for one that was handed out, by the instructor, by Otter or by us."""
    given = {PLACEHOLDER, plain(divider(sheet.name)), *(plain(slot.source) for slot in sheet.slots)}
    texts = [plain(cell.source) for cell in cells]
    return ["" if text in given or _OTTERS.fullmatch(text) else text for text in texts]


def as_markdown(cell: Cell) -> str:
    return fenced(cell.source.strip(), "python") if cell.kind == "code" else cell.source.strip()
