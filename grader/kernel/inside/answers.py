"""Follows the graded names through a notebook: which values are the student's own, and what each task ended with."""

import ast
import builtins
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

from ...notebook import analysis
from ...notebook.history import History, Statement
from ...replay.snapshot import ABSENT, Snapshot, is_code, look_up


class Answers:
    def __init__(self, namespace: dict[str, Any], names: Collection[str], folder: Path) -> None:
        self.namespace, self.folder = namespace, folder
        self.seen = dict.fromkeys(names, ABSENT)  # each graded name's value after the last statement
        self.own: dict[str, Any] = {}  # its last value that did not come from a library
        self.instead: dict[str, Any] = {}  # what to judge while the name holds a library's value
        self.code: dict[str, dict[str, Any]] = {}  # the functions and modules that existed when it was defined
        self.written: set[str] = set()  # what the notebook has given a value: `x`, or `x["a"]`
        self.snapshots: dict[int, Snapshot] = {}  # by task
        self.statements: list[Statement] = []  # those that have run
        self.ends: dict[int, int] = {}  # by task, how many had run when it ended

    def history(self, task: int | None) -> History:
        """At the end of a task, or else of the notebook."""
        return History(self.statements, self.ends[task] if task in self.ends else len(self.statements))

    def is_leftover(self, node: ast.stmt) -> bool:
        """Whether this is an untouched stub that would replace what the student wrote above it."""
        return analysis.is_starter_stub(node) and _targets(node) <= self.written

    def follow(self, node: ast.stmt, failed: bool) -> None:
        """Take note of a statement that has just run."""
        written = set() if failed or analysis.is_stub(node) else _targets(node)
        for name, before in self.seen.items():
            if (value := self.namespace.get(name, ABSENT)) is before and name not in written:
                continue
            self.seen[name] = value
            self.instead.pop(name, None)
            if name in analysis.binds(node, imported=False) or not self._imports_library(node):
                self.own[name] = value
                written |= set() if value is ABSENT or analysis.is_stub(node) else {name}
            elif name in self.own or name not in analysis.binds(node):
                # A library's function is an answer only if it is imported by name, and nothing else is offered.
                self.instead[name] = self.own.get(name, ABSENT)
                continue
            if callable(value):
                self.code[name] = {key: it for key, it in (vars(builtins) | self.namespace).items() if is_code(it)}
        self.written |= written
        for snapshot in self.snapshots.values():
            snapshot.catch_up()

    def _imports_library(self, node: ast.stmt) -> bool:
        """Whether the statement imports from something other than the student's own files. `%pylab` does."""
        if isinstance(node, ast.Expr):
            return any(isinstance(part, ast.Constant) and part.value == "pylab" for part in ast.walk(node))
        modules = [sys.modules[name] for name in analysis.imports(node) if name in sys.modules]
        places = [getattr(it, "__file__", None) or next(iter(getattr(it, "__path__", [])), "/") for it in modules]
        return bool(places) and not any(Path(place).resolve().is_relative_to(self.folder) for place in places)

    def end_task(self, task: int, name: str, called: bool) -> None:
        """Takes the task's snapshot. A function keeps the functions and modules that it was defined with.

        So `double = double(4)` or `np = n * p`, just below it, does no harm.
        """
        code = self.code.get(name, {}) if called else {}
        displaced = {key: value for key, value in code.items() if not is_code(look_up(key, self.namespace))}
        self.ends[task] = len(self.statements)
        self.snapshots[task] = Snapshot(name, self.namespace, displaced | self.at_end(name))

    def at_end(self, name: str) -> dict[str, Any]:
        """What to put in the namespace in order to judge the name as it stands now."""
        return {name: self.instead[name]} if name in self.instead else {}


def _targets(node: ast.stmt) -> set[str]:
    entries = [it for it in getattr(node, "targets", []) if isinstance(it, ast.Subscript | ast.Attribute)]
    return analysis.binds(node, imported=False) | set(map(ast.unparse, entries))
