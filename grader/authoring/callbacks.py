"""Reads and copies a function that a `# cases` cell passes as an argument."""

import ast
import inspect
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType
from typing import Any

from ..notebook import analysis
from .case_syntax import RUN
from .functions import code_names, definition_of

MUTATORS = ("add", "append", "appendleft", "extend", "insert", "pop", "popleft", "setdefault", "update", "write")


def variables(function: FunctionType) -> dict[str, Any]:
    """The globals that it reads and the variables of its closure, except itself."""
    code, scope = function.__code__, function.__globals__
    found = {name: scope[name] for name in code_names(code, "LOAD_GLOBAL") if name in scope and name != RUN}
    found |= {name: cell.cell_contents for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True)}
    return {name: it for name, it in found.items() if it is not function}


def counters(function: FunctionType) -> set[str]:
    """The variables outside it that it assigns to."""
    code = function.__code__
    return {*code_names(code, "STORE_GLOBAL"), *set(code.co_freevars).intersection(code_names(code, "STORE_DEREF"))}


def changed(code: CodeType) -> set[str]:
    """The names whose objects the code changes in place, as `calls.append(x)` does."""
    parts = list(ast.walk(definition_of(code)))
    methods = [it for it in parts if isinstance(it, ast.Attribute) and it.attr in MUTATORS]
    stores = [it for it in parts if isinstance(it, ast.Attribute | ast.Subscript) and isinstance(it.ctx, ast.Store)]
    return {analysis.root(it) or "" for it in methods + stores}


def as_written(rewritten: CodeType, written: CodeType) -> dict[int, CodeType]:
    """For the id of each function's code in a rewritten cell, its code as the author wrote it."""

    def functions(code: CodeType) -> Iterator[CodeType]:
        for inner in filter(inspect.iscode, code.co_consts):
            yield from [inner] * (inner.co_name == "<lambda>" or inner.co_name.isidentifier())
            yield from functions(inner)

    def place(code: CodeType) -> tuple[int, str, tuple[int, int]]:
        spots = [(line, start) for line, _, start, end in code.co_positions() if line and start is not None and end]
        return code.co_firstlineno, code.co_name, max(spots, default=(0, 0))

    ordered = (sorted(functions(it), key=place) for it in (rewritten, written))
    return {id(new): old for new, old in zip(*ordered, strict=False) if place(new)[:2] == place(old)[:2]}


def twin(function: FunctionType, code: CodeType, values: dict[str, Any]) -> FunctionType:
    """A copy with this code, and with variables of its own that have these values."""
    cells = {name: CellType(values.get(name)) for name in code.co_freevars}
    scope = {"__name__": function.__globals__["__name__"]} | {name: values[name] for name in values.keys() - cells}
    copy = FunctionType(code, scope, None, function.__defaults__, tuple(cells.values()))
    copy.__kwdefaults__ = function.__kwdefaults__
    for name in cells.keys() - values:
        cells[name].cell_contents = copy
    scope.setdefault(code.co_name, copy)
    return copy
