"""Finds where each task ends in a student's notebook, with the starter's text and self-checks or without them.

A task begins at a statement that sets its name, and lasts until the notebook moves on: to the lesson's next text, to
the task's self-check, or to another task's answer.
"""

import ast
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from ..notebook import analysis
from ..notebook.model import Cell, Task
from ..notebook.work import MAX_PARSED, parse_cell, without_magics
from .inside.statements import salvage

Position = tuple[int, float]  # after this line of the cell with this index
_SELF_CHECK = re.compile(r"^(?:bayesgrade\.check\(|%check\b)(.*)", re.M)


@dataclass
class Write:
    """A top-level statement that gives graded names a value, or may change them."""

    cell: int
    node: ast.stmt
    above: int | None  # the nearest cell above it that is the lesson's own text
    sets: set[str]
    fresh: set[str] = field(default_factory=set)  # those that it binds without reading them

    @property
    def start(self) -> Position:
        return self.cell, self.node.lineno - 1


def task_ends(cells: Sequence[Cell], tasks: Sequence[Task], prose: Collection[str]) -> dict[int, Position]:
    """By each task's index. A task whose name the notebook never sets has no end."""
    return _Reading(cells, tasks, prose).ends() if tasks else {}


class _Reading:
    def __init__(self, cells: Sequence[Cell], tasks: Sequence[Task], prose: Collection[str]) -> None:
        self.cells, self.tasks = cells, tasks
        self.texts = {index: _words(cell.source) for index, cell in enumerate(cells) if cell.kind == "markdown"}
        given = set(map(_words, prose))
        self.given = {index for index, text in self.texts.items() if text in given}
        self.writes = list(self._writes({task.name for task in tasks}))

    def _writes(self, names: set[str]) -> Iterator[Write]:
        above, room = None, 5 * MAX_PARSED
        for index, cell in enumerate(self.cells):
            above = index if index in self.given else above
            if cell.kind != "code" or not any(name in cell.source for name in names):
                continue
            if (room := room - len(cell.source)) < 0:
                return
            tree = parse_cell(cell.source) or parse_cell(salvage(without_magics(cell.source[:MAX_PARSED])))
            for node in tree.body if tree else []:
                bound = analysis.binds(node, imported=False) & names
                if (sets := bound | analysis.may_change(node) & names) and not analysis.is_stub(node):
                    is_definition = isinstance(node, analysis.DEFINITIONS)
                    yield Write(index, node, above, sets, bound if is_definition else bound - _uses(node))

    def ends(self) -> dict[int, Position]:
        starts: dict[int, Write] = {}
        for number, task in enumerate(self.tasks):
            if start := self._start(task, {self.tasks[other]: write for other, write in starts.items()}):
                starts[number] = start
        ends = {}
        for number, start in starts.items():
            others = [write for other, write in starts.items() if self.tasks[other].place != self.tasks[number].place]
            later = [write.start for write in others if write.start > start.start]
            ends[number] = self._end(self.tasks[number], start, min(later, default=(len(self.cells), 0)))
        return ends

    def _start(self, task: Task, earlier: dict[Task, Write]) -> Write | None:
        """The first statement that sets the name, among those that look most like an answer to this task."""
        previous = next((write for other, write in reversed(earlier.items()) if other.place != task.place), None)
        taken = [write for other, write in earlier.items() if other.name == task.name]

        def likeness(write: Write) -> tuple[bool, ...]:
            heading = max((index for index in self.texts if index < write.cell), default=None)
            return (
                self._is_under_its_text(write, task),
                previous is None or write.start > previous.start,
                heading is not None and mentions(self.texts[heading], task.name),
                task.name in write.fresh,
                previous is None or write.cell > previous.cell,
            )

        writes = [write for write in self.writes if task.name in write.sets and not any(it is write for it in taken)]
        return max(writes, key=likeness, default=None)

    def _is_under_its_text(self, write: Write, task: Task) -> bool:
        return write.above is not None and self.texts[write.above] == _words(task.text)

    def _end(self, task: Task, start: Write, next_answer: Position) -> Position:
        # Between two of the lesson's own texts, a remark of the student's does not end a task.
        framed = self._is_under_its_text(start, task) and max(self.given) > start.cell
        text = min((index for index in (self.given if framed else self.texts) if index > start.cell), default=math.inf)
        following = range(start.cell + 1, int(min(text, next_answer[0])))
        if checks := [index for index in following if _checks(self.cells[index], task)]:
            return checks[-1], math.inf
        if text < next_answer[0]:
            return int(text) - 1, math.inf
        # With only code to go by, the task ends with the last cell that works on its answer.
        last = start
        for write in self.writes:
            if task.name in write.sets and start.start < write.start < next_answer:
                if write.cell > last.cell and _is_reuse(write, task.name, next_answer[0] == len(self.cells)):
                    break
                last = write
        return min((last.cell, math.inf), next_answer)


def _is_reuse(write: Write, name: str, is_last_task: bool) -> bool:
    """Whether a later cell starts afresh with the name for another purpose, and does not revise the answer."""
    if name not in write.fresh or isinstance(write.node, analysis.DEFINITIONS):
        return False
    return is_last_task or isinstance(write.node, ast.For | ast.With)


def _checks(cell: Cell, task: Task) -> bool:
    """Whether the cell is a self-check that names one of the task's questions."""
    asked = _SELF_CHECK.findall(cell.source) if cell.kind == "code" else []
    return any(mentions(text, question) for text in asked for question in task.questions)


def _uses(node: ast.stmt) -> set[str]:
    try:
        return analysis.uses(node) - (analysis.binds(node.target) if isinstance(node, ast.For) else set())
    except RecursionError:
        return set()


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"\b{re.escape(name)}\b", text))


def _words(text: str) -> str:
    return " ".join(text.split())
