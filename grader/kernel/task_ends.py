"""Finds where each task ends in a student's notebook, with the starter's text and self-checks or without them.

A task begins at a statement that sets its name, and lasts until the notebook moves on: to the lesson's next text, to
the task's self-check, or to another task's answer.
"""

import ast
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ..notebook import analysis
from ..notebook.model import Cell, Task
from ..notebook.work import MAX_PARSED, parse_cell, without_magics
from .inside.statements import salvage

Position = tuple[int, float]  # after this line of the cell with this index
_SELF_CHECK = re.compile(r"^(?:bayesgrade\.check\(|%check\b)(.*)", re.M)


@dataclass
class CellStatement:
    """A top-level statement, and what it does to the graded names."""

    cell: int
    node: ast.stmt
    sets: set[str]  # those that it gives a value, or may change
    fresh: set[str]  # those that it gives a value without reading them

    @property
    def start(self) -> Position:
        return self.cell, self.node.lineno - 1


def task_ends(cells: Sequence[Cell], tasks: Sequence[Task], prose: Sequence[str]) -> dict[int, Position]:
    """By each task's index. A task that has no end here is judged at the end of the notebook alone."""
    return _Reading(cells, tasks, prose).ends() if tasks else {}


class _Reading:
    def __init__(self, cells: Sequence[Cell], tasks: Sequence[Task], prose: Sequence[str]) -> None:
        self.cells, self.tasks, self.prose = cells, tasks, list(map(_words, prose))
        self.texts = {index: _words(cell.source) for index, cell in enumerate(cells) if cell.kind == "markdown"}
        self.given = [index for index, text in self.texts.items() if text in self.prose]  # the lesson's own
        self.statements = list(self._statements({task.name for task in tasks}))

    def _statements(self, names: set[str]) -> Iterator[CellStatement]:
        """Those of the cells that name an answer, or a function that sets one with `global`."""
        characters_left, setters = 5 * MAX_PARSED, dict[str, set[str]]()
        for index, cell in enumerate(self.cells):
            if cell.kind != "code" or not any(name in cell.source for name in (*names, *setters)):
                continue
            if (characters_left := characters_left - len(cell.source)) < 0:
                return
            tree = parse_cell(cell.source) or parse_cell(salvage(without_magics(cell.source[:MAX_PARSED])))
            for node in [node for node in tree.body if not analysis.is_stub(node)] if tree else []:
                fresh = sets = analysis.binds(node, imported=False) & names
                if not isinstance(node, analysis.DEFINITIONS):
                    read = _uses(node) if sets or setters else set()
                    bound = sets.union(*(setters.get(name, ()) for name in read))
                    sets, fresh = (bound | analysis.may_change(node)) & names, bound & names - read
                elif "global" in cell.source:
                    setters[node.name] = {name for it in ast.walk(node) if type(it) is ast.Global for name in it.names}
                yield CellStatement(index, node, sets, fresh)

    def ends(self) -> dict[int, Position]:
        starts: dict[int, CellStatement] = {}
        for number, task in enumerate(self.tasks):
            if start := self._start(task, {self.tasks[other]: it for other, it in starts.items()}):
                starts[number] = start
        ends = {}
        for number, start in starts.items():
            task = self.tasks[number]
            others = [it for other, it in starts.items() if self.tasks[other].place != task.place]
            following = min((it for it in others if it.start > start.start), key=lambda it: it.start, default=None)
            if task.asked_again or not (_is_choice(start.node) and _is_choice(self._setting(task)[-1].node)):
                ends[number] = self._end(task, start, following)
        return ends

    def _setting(self, task: Task) -> list[CellStatement]:
        return [statement for statement in self.statements if task.name in statement.sets]

    def _start(self, task: Task, earlier: dict[Task, CellStatement]) -> CellStatement | None:
        """The first statement that sets the name, among those that look most like an answer to this task."""
        previous = next((it for other, it in reversed(earlier.items()) if other.place != task.place), None)
        taken = [it.start for other, it in earlier.items() if other.name == task.name]
        setting, is_loaded = self._setting(task), task.continues and not taken

        def likeness(it: CellStatement) -> tuple[bool, ...]:
            heading = _last_above(self.texts, it.cell)
            return (
                self._is_under_its_text(it, task),
                not (is_loaded and it is setting[0]),  # which only loads what the task is to change
                not taken or it.start > taken[-1],
                previous is None or it.start > previous.start,
                not taken or heading != _last_above(self.texts, taken[-1][0]),
                heading is not None and mentions(self.texts[heading], task.name),
                is_loaded or task.name in it.fresh,
                previous is None or it.cell > previous.cell,
            )

        return max((it for it in setting if it.start not in taken), key=likeness, default=None)

    def _is_under_its_text(self, statement: CellStatement, task: Task) -> bool:
        above = _last_above(self.given, statement.cell)
        return above is not None and self.texts[above] == _words(task.text)

    def _end(self, task: Task, start: CellStatement, following: CellStatement | None) -> Position:
        """`following` is where the next task's answer begins."""
        limit = following.cell if following else len(self.cells)
        # While the lesson's own texts are there, a remark of the student's does not end a task.
        has_next_text = self.given[-1:] > [start.cell] or [_words(task.text)] == self.prose[-1:]
        texts = self.given if has_next_text and self._is_under_its_text(start, task) else self.texts
        text = min((index for index in texts if index > start.cell), default=limit)
        below, is_last = range(start.cell + 1, min(text, limit)), text == limit == len(self.cells)
        if checks := [index for index in below if _checks(self.cells[index], task, is_last)]:
            return checks[-1], math.inf
        if text < limit:
            return text - 1, math.inf
        # With only code to go by, the task ends with the last statement that works on its answer.
        later = [
            it for it in self.statements if start.start < it.start <= (following.start if following else (limit, 0))
        ]
        last = start
        for index, it in enumerate(later):
            if it is following or it.cell == limit > start.cell:
                break
            if task.name in it.fresh and _is_reuse(
                it, task.name, later[index + 1 :], not following and it.cell > last.cell
            ):
                return last.cell, math.inf if it.cell > last.cell else it.start[1]
            last = it if task.name in it.sets else last
        return last.cell, (last.node.end_lineno or math.inf) if last.cell == limit else math.inf


def _is_reuse(statement: CellStatement, name: str, below: list[CellStatement], is_after_last_task: bool) -> bool:
    """Whether a statement that starts afresh with a name does so for another purpose, and is no second try."""
    if isinstance(statement.node, analysis.DEFINITIONS):
        return False
    feeds_another = any(it.sets and name not in it.sets and name in _uses(it.node) for it in below)
    return is_after_last_task or feeds_another or isinstance(statement.node, ast.For | ast.With)


def _is_choice(node: ast.stmt) -> bool:
    """Whether a letter, True or False is typed in. Only the last such answer counts, or both could be tried."""
    match node:
        case ast.Assign(value=ast.Constant(value)):
            return isinstance(value, bool) or (isinstance(value, str) and len(value) == 1 and value.isalpha())
    return False


def _last_above(indexes: Collection[int], cell: int) -> int | None:
    return max((index for index in indexes if index < cell), default=None)


def _checks(cell: Cell, task: Task, is_last: bool) -> bool:
    """Whether the cell is a self-check that names one of the task's questions, or one of all below the last task."""
    asked = _SELF_CHECK.findall(cell.source) if cell.kind == "code" else []
    if is_last and any(not text.partition(")")[0].strip() for text in asked):
        return True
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
