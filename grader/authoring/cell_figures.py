"""Finds the cell of a solution that draws a figure, and what it draws."""

import re
from typing import Any

from ..notebook.model import Task
from ..replay.cell_figures import CellFigures
from .folder import ExerciseFolder


def marked_cell(exercise: ExerciseFolder, name: str) -> int | None:
    """The index of the cell with the comment `# question NAME plot`."""
    comment = re.compile(rf"^[ \t]*#+ *(?i:question) +{re.escape(name)}\b.*\bplot\b", re.M)
    cells = enumerate(exercise.source.cells)
    return next((index for index, cell in cells if cell.kind == "code" and comment.search(cell.source)), None)


def solution_figure(figures: CellFigures, task: Task, end: int, value: Any) -> list[list[Any]]:
    """The figures that a task's cells draw on, as the cell with the index `end` leaves them.

    `value` is what the task's name holds. If that is a panel or a figure, nothing else is taken.
    """
    entries = [entry for entry in figures.drawing(value) if entry[3]["cell"] <= end + 1]
    cells = [entry[3]["cell"] for entry in entries if entry[3]["cell"] > task.place]
    own = {entry[3]["figure"] for entry in entries if entry[3]["cell"] == min(cells, default=0)}
    return [entry for entry in entries if entry[3]["figure"] in own]
