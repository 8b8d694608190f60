"""Works out what a running notebook's answers were when their tasks ended, by the rules of grading.

The notebook is taken to be the cells that have run, in the order in which they first did.
"""

import ast
import builtins
import re
import sys
from collections.abc import Callable, Collection, Hashable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from ..kernel.journal import Incident
from ..kernel.task_ends import task_ends
from ..notebook import analysis
from ..notebook.model import Cell, Task
from ..protocol.places import StepId
from ..replay.live_cells import LiveCell, LiveCells
from ..replay.snapshot import ABSENT, Snapshot, is_code


def changed_note(names: Collection[str], question: str) -> str:
    changed = ", ".join(f"`{name}`" for name in sorted(names))
    return f"A later cell changed {changed}. As in grading, {question} was judged as it stood at the end of its task."


class LiveTasks:
    """Each method that takes a name gives the values to put in the namespace in order to judge that name."""

    def __init__(self, live: LiveCells, tasks: Sequence[Task]) -> None:
        live.settle()
        self.live, self.namespace, self.tasks = live, live.namespace, tasks
        self.cells = list(live.cells.values())
        self.place = {key: place for place, key in enumerate(live.cells)}

    @cached_property
    def ends(self) -> dict[Task, int]:
        """The place of each task's last cell."""
        found = task_ends([Cell("code", it.source) for it in self.cells], self.tasks, [])
        return {self.tasks[number]: cell for number, (cell, _) in found.items()}

    def now(self, name: str) -> dict[str, Any]:
        """Neither a library's function of that name nor a stub below the answer takes the answer's place."""
        return self._before(name, lambda cell: self._is_no_answer(cell, name))

    def at_end(self, task: Task) -> dict[str, Any]:
        """Empty if nothing that the answer needs has changed since its task."""
        values = self._undone_after(end := self.ends.get(task, len(self.cells)))
        if task.called:
            values |= self._displaced_code(task.name, end, self.namespace | values)
        snapshot = Snapshot(task.name, self.namespace, self.now(task.name) | values)
        return {name: value for name, value in snapshot.restore().items() if name in values}

    def at_check(self, question: str, names: Collection[str]) -> dict[str, Any]:
        """For an imported test, which grading runs where its self-check stands. `names` are those that it uses."""
        places = self._checks(question)
        values = self._undone_after(places[-1]) if places else {}
        kept = [Snapshot(name, self.namespace, values).restore() for name in names if values]
        return {name: value for it in kept for name, value in it.items() if name in values}

    def above_check(self, question: str) -> set[int]:
        """The number of the cell above the question's last self-check, if there is one."""
        return {self.cells[place - 1].number for place in self._checks(question)[-1:] if place}

    def _checks(self, question: str) -> list[int]:
        asking = re.compile(rf"""^bayesgrade\.check\(.*["']{re.escape(question)}["']""", re.M)
        return [place for place, cell in enumerate(self.cells) if asking.search(cell.source)]

    def _undone_after(self, end: int) -> dict[str, Any]:
        later = {key for key, place in self.place.items() if place > end and not self._may_be_edit(key, end)}
        found = (self._before(name, later.__contains__) for name in self.live.replaced)
        return {name: value for it in found for name, value in it.items()}

    def _may_be_edit(self, key: Hashable, end: int) -> bool:
        """Where the editor does not name its cells, a check that is run again may follow an edit of an earlier one."""

        def names(cell: LiveCell) -> set[str]:
            return {name for node in cell.statements for name in analysis.binds(node)}

        if not isinstance(key, int) or all(it.source != self.cells[-1].source for it in self.cells[:-1]):
            return False
        own = names(self.live.cells[key])
        return bool(own) and own in map(names, self.cells[: end + 1])

    def incidents(self) -> list[Incident]:
        """The statements that raised."""
        found = []
        for cell in self.cells:
            if cell.error and not cell.statements:  # it does not parse, so each statement is known by its first line
                step = StepId(cell.number).statement(cell.error_line, 0)
                found += [Incident(step, text, error=cell.error) for text in re.findall(r"(?m)^\w.*", cell.source)]
            for node in cell.statements:
                if node.lineno <= cell.error_line <= (node.end_lineno or 0):
                    step = StepId(cell.number).statement(node.lineno, node.col_offset)
                    names, is_unwritten = sorted(analysis.binds(node)), cell.error == "NotImplementedError"
                    found.append(Incident(step, "", names, error=cell.error, is_unwritten=is_unwritten))
        return found

    def _before(self, name: str, is_undone: Callable[[Hashable], bool]) -> dict[str, Any]:
        """The name's value before the last of the cells that set it, as far back as those are undone."""
        found = None
        for it in reversed(self.live.replaced.get(name, [])):
            if not is_undone(it.cell) or (it.value is ABSENT and not hasattr(builtins, name)):
                break
            found = it
        return {name: found.restore()} if found else {}

    def _is_no_answer(self, key: Hashable, name: str) -> bool:
        if key not in self.place or not any(self._writes(it.statements, name) for it in self.cells[: self.place[key]]):
            return False
        statements = self.cells[self.place[key]].statements
        if setting := [node for node in statements if name in analysis.binds(node, imported=False)]:
            return all(map(analysis.is_starter_stub, setting))
        modules = [sys.modules.get(it) for node in statements for it in analysis.imports(node)]
        files = [Path(getattr(it, "__file__", None) or "/") for it in modules]
        return bool(files) and not any(Path.cwd() in (file.parent, file.parent.parent) for file in files)

    @staticmethod
    def _writes(statements: list[ast.stmt], name: str) -> bool:
        return any(name in analysis.binds(node, imported=False) and not analysis.is_stub(node) for node in statements)

    def _displaced_code(self, name: str, end: int, values: dict[str, Any]) -> dict[str, Any]:
        """A function keeps the functions and modules that it was defined with, so `np = n * p` below it is harmless."""
        definitions = [
            (place, node)
            for place, cell in enumerate(self.cells[: end + 1])
            for node in cell.statements
            if isinstance(node, analysis.DEFINITIONS) and node.name == name
        ]
        if not definitions:
            return {}
        (start, definition), found = definitions[-1], dict[str, Any]()
        below = [node for node in self.cells[start].statements if node.lineno > definition.lineno]
        below += [node for cell in self.cells[start + 1 : end + 1] for node in cell.statements]
        for other in {it for node in below for it in analysis.binds(node)}:
            if not is_code(values.get(other)):
                found |= self._before(other, lambda cell: self.place.get(cell, -1) >= start)
        found = {other: value for other, value in found.items() if value is ABSENT or is_code(value)}
        if name in values and not is_code(values[name]):  # as after `double = double(4)` in the same cell
            code = compile(ast.Module([definition], []), f"<Cell In[{self.cells[start].number}]>", "exec")
            try:
                exec(code, self.namespace, found)
            except Exception:  # a decorator or a default value is gone
                found.pop(name, None)
        return found
