"""Divides a solution notebook into sections: some text, and the code cells below it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from ..notebook.model import Cell
from . import cues, lesson


@dataclass(eq=False)
class Section:
    text: str = ""
    cells: list[int] = field(default_factory=list)  # the indexes of its code cells
    comment: str = ""  # the task's text, if a comment in the first code cell sets it

    @cached_property
    def asks(self) -> bool:
        return cues.asks(self.text)

    @cached_property
    def offers(self) -> bool:
        return cues.offers(self.text) and not self.asks


def sections(cells: Sequence[Cell]) -> list[Section]:
    found = [Section()]
    for index, cell in enumerate(cells):
        comment = _task_comment(cell)
        if found[-1].cells and (cell.kind != "code" or comment):
            found.append(Section())
        section = found[-1]
        if cell.kind == "code":
            if comment and not cues.asks(section.text):
                section.text = section.comment = comment
            section.cells.append(index)
        elif lesson.answers([cell]):
            section.text = "?"  # code below a model answer is more of that answer
        elif not lesson.is_marked(cell, "solution"):
            text = _without_title(cell.source) if index == 0 and _tasks_come_later(cells[1:]) else cell.source
            is_new = section.text == "?" or (re.match(r"\s*#", text) and not cues.is_numbered(section.text))
            section.text = (text if is_new else f"{section.text}\n\n{text}").strip()
    return found


def _tasks_come_later(below: Sequence[Cell]) -> bool:
    """Whether the cells below a title begin with more text or with imports, or have numbered tasks."""
    is_opening = any(it.kind != "code" or "import " in it.source for it in below[:1])
    return is_opening or any(it.kind == "markdown" and cues.is_numbered(it.source) for it in below)


def _without_title(text: str) -> str:
    """The text without its title and the general instructions below that, which set no task."""
    if not re.match(r"\s*# ", text):
        return text
    paragraphs = re.split(r"\n(?=#|\*\*|\n)", text.strip())[1:]
    first = next((at for at, part in enumerate(paragraphs) if cues.is_numbered(part)), len(paragraphs))
    return "\n".join(paragraphs[first:])


def _task_comment(cell: Cell) -> str:
    """A comment such as `# Q2: Find the mean.` at the top of a code cell, up to the end of that sentence."""
    found = re.match(r"\s*(#.*(?:(?<![.?!])\n#.*)*)", cell.source) if cell.kind == "code" else None
    is_task = found and cues.is_numbered(found[1].partition("\n")[0]) and cues.requests(found[1])
    return found[1] if found and is_task else ""
