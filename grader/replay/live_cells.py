"""Follows a student's own running notebook: the cells that have run, and the values that they replaced.

Grading judges an answer as it stood at the end of its task. With this record, a self-check can do the same.
"""

import ast
import sys
import traceback
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from ..notebook import analysis
from ..notebook.history import Statement
from ..notebook.work import parse_cell
from .snapshot import ABSENT, LARGEST_COPY, Copy, is_code

MOST_VALUES = 20  # kept of one name


@dataclass
class LiveCell:
    """A cell as it last ran."""

    number: int  # Jupyter's In[number]
    source: str
    statements: list[ast.stmt]
    error: str = ""  # the last line of its traceback
    error_line: int = 0


@dataclass
class Replaced:
    """What a name held before a cell set or changed it."""

    cell: Hashable
    value: Any
    copy: Copy | None = None  # in place of the value, if that was changed in place

    def restore(self) -> Any:
        return self.copy.restore() if self.copy else self.value


class LiveCells:
    def __init__(self, shell: Any) -> None:
        self.shell, self.namespace = shell, shell.user_ns
        self.cells: dict[Hashable, LiveCell] = {}  # in the order in which they first ran
        self.replaced: dict[str, list[Replaced]] = {}  # by name, oldest first
        self.running: LiveCell | None = None
        self.pending: dict[str, Replaced] = {}  # of the names that the running cell may set
        for number, source in enumerate(self.namespace.get("_ih", [])):
            self.cells[number] = _parsed(number, source)

    def before(self, info: Any) -> None:
        if not info.store_history:  # as when a magic runs the rest of its cell
            return
        # An editor names each cell, so that one that is run again takes the place of its earlier self.
        told, number = self.shell.parent_header.get("metadata") or {}, len(self.namespace["_ih"])
        key = told.get("cellId") or (told.get("colab") or {}).get("cell_id") or number
        for deleted in told.get("deletedCells") or ():
            self.cells.pop(deleted, None)
        self.cells[key] = self.running = cell = _parsed(number, info.raw_cell)
        statements = [Statement(node, "", ()) for node in cell.statements]
        bound = {name for node in cell.statements for name in analysis.binds(node)}
        if any(isinstance(node, ast.ImportFrom) and node.names[0].name == "*" for node in cell.statements):
            bound |= {name for name, value in self.namespace.items() if is_code(value)}
        self.pending = {name: Replaced(key, self.namespace.get(name, ABSENT)) for name in bound}
        for name in {name for it in statements for name in it.changes} & self.namespace.keys():
            if not is_code(value := self.namespace[name]):
                self.pending[name] = Replaced(key, None, Copy(value))
        # A value too large to copy is let go, as the student may have replaced it in order to free the memory.
        self.pending = {name: it for name, it in self.pending.items() if _is_small(it)}

    def after(self, result: Any) -> None:
        if not (result and result.info.store_history and self.running):
            return
        self.settle()
        if error := result.error_in_exec:
            lines = (
                line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_globals is self.namespace
            )
            self.running.error_line = next(lines, 0)
            self.running.error = traceback.format_exception_only(error)[0].strip()[:300]
        elif isinstance(error := result.error_before_exec, SyntaxError):
            self.running.error_line = line = error.lineno or 1
            self.running.error = f"{type(error).__name__}: {error.msg} (line {line})"
        self.running, self.pending = None, {}

    def settle(self) -> None:
        """Take note of what the running cell has replaced so far."""
        for name, it in list(self.pending.items()):
            if it.copy or self.namespace.get(name, ABSENT) is not it.value:
                earlier = self.replaced.setdefault(name, [])
                if not earlier or earlier[-1].cell != it.cell:
                    earlier[:] = [*earlier[1 - MOST_VALUES :], it]
                del self.pending[name]


def _is_small(it: Replaced) -> bool:
    if it.copy:
        return bool(it.copy.pickled)
    return is_code(it.value) or sys.getsizeof(it.value, 0) <= LARGEST_COPY


def _parsed(number: int, source: str) -> LiveCell:
    return LiveCell(number, source, tree.body if (tree := parse_cell(source)) else [])


_followed: list[LiveCells] = []


def follow_cells(shell: Any) -> None:
    _followed.append(cells := LiveCells(shell))
    shell.events.register("pre_run_cell", cells.before)
    shell.events.register("post_run_cell", cells.after)


def followed(namespace: dict[str, Any]) -> LiveCells | None:
    return next((cells for cells in _followed if cells.namespace is namespace), None)
