"""Finds the cell of a solution that draws a figure, and what it draws."""

import re
from typing import Any

from ..errors import UserError
from ..notebook.model import Task
from ..replay.cell_figures import CellFigures
from .folder import ExerciseFolder

_MARK = re.compile(r"^[ \t]*#+ *(?i:question)[ :]+(\w+)\b.*[ \t]plot\b", re.M)


def marked_cell(exercise: ExerciseFolder, name: str) -> int | None:
    """The index of the cell with the comment `# question NAME plot`."""
    cells = enumerate(exercise.source.cells)
    return next((index for index, cell in cells if cell.kind == "code" and name in _MARK.findall(cell.source)), None)


def solution_figure(
    exercise: ExerciseFolder, figures: CellFigures, task: Task, end: int, value: Any
) -> list[list[Any]]:
    """The figures that a task's cells draw on, as the cell with the index `end` leaves them.

    `value` is what the task's name holds. If that is a panel or a figure, nothing else is taken.
    """
    entries = [entry for entry in figures.drawing(value) if entry[3]["cell"] <= end + 1]
    cells = [entry[3]["cell"] for entry in entries if entry[3]["cell"] > task.place]
    own = {entry[3]["figure"] for entry in entries if entry[3]["cell"] == min(cells, default=0)}
    entries = [entry for entry in entries if entry[3]["figure"] in own]
    names = [name for cell in exercise.source.cells[task.place : task.place + 1] for name in _MARK.findall(cell.source)]
    if len(names) < 2 or task.name not in names or figures.has_drawn_on(value):
        return entries
    # The cell's marks take its figures in order, or else its panels.
    for owners in ([entry[3]["figure"] for entry in entries], [entry[0] for entry in entries]):
        if len(parts := list(dict.fromkeys(owners))) == len(names):
            return [it for it, owner in zip(entries, owners, strict=True) if owner == parts[names.index(task.name)]]
    raise UserError(
        f"{exercise.solution_path}, cell {task.place + 1}: it is not clear which figure {task.name} is. "
        "Draw one for each mark, in their order, or give each mark a cell of its own."
    )
