"""The cells that a starter has in the place of Otter's own."""

import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ...notebook.model import Cell
from ..calls import call_left, rewritten_calls
from ..code import has_code
from ..source import SourceAssignment
from .config import table_of

# cells.py knows these two by their first words, which are Otter's too.
CHECK_ALL = "---\n\nTo double-check your work, run all of the visible tests again."
SUBMISSION = "## Submission\n\nMake sure that every cell has run, in order. Then save this notebook and hand in {}."
_OTTERS_SUBMISSION = re.compile(r"## Submission\s+Make sure [^\n]*zip file[^\n]*")


def set_up_cell() -> Cell:
    return Cell("code", "import bayesgrade")


def last_cells(config: dict[str, Any]) -> list[Cell]:
    """The check-all cell and the hand-in instructions that a master's settings ask for."""
    cells = [Cell("markdown", CHECK_ALL), Cell("code", "bayesgrade.check()")] if config.get("check_all_cell") else []
    if not (export := config.get("export_cell", bool(config.get("student_files")))):
        return cells
    lists = [table_of(export).get("files"), config.get("student_files")]
    text = _submission([str(name) for names in lists if isinstance(names, list) for name in names])
    return [*cells, Cell("markdown", f"{text}\n\n{table_of(export).get('instructions') or ''}".strip())]


def need_one_tool(assignment: SourceAssignment) -> None:
    """Takes the other tool out of the starter and the solution."""
    for notebook in assignment.starters + assignment.solutions:
        notebook.cells = [new for cell in notebook.cells if (new := _rewritten(cell))]
    for cell in assignment.starters[0].cells:
        if cell.kind == "code" and (line := call_left(cell.source)):
            assignment.starter_notes.append(f"The starter has `{line[:80]}`, which needs another tool. Take it out.")


def _rewritten(cell: Cell) -> Cell | None:
    if cell.kind != "code":
        return replace(cell, source=_OTTERS_SUBMISSION.sub(_submission([]), cell.source))
    source = rewritten_calls(cell.source)
    return replace(cell, source=source) if source == cell.source or has_code(source) else None


def _submission(files: Collection[str]) -> str:
    return SUBMISSION.format(", with ".join(filter(None, ["the `.ipynb` file", ", ".join(f"`{it}`" for it in files)])))
