"""The top-level statements that a notebook has run, and which of them gave a name its value."""

import ast
import builtins
import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ..digest import digest_of
from . import analysis

_CHANGE_OBJECT = {  # methods
    *("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "remove", "discard", "pop", "clear"),
    *("sort", "reverse", "fill", "fit"),
}
_CHANGE_ARGUMENT = {"shuffle", "heapify", "heappush", "insort", "fill_diagonal", "copyto", "at"}  # their first one


@dataclass(eq=False)
class Statement:
    node: ast.stmt
    place: str  # such as "cell 3"
    lines: Sequence[str]  # of that cell

    @cached_property
    def binds(self) -> set[str]:
        """With the names that `from module import *` has brought in."""
        stars = [it for it in ast.walk(self.node) if isinstance(it, ast.ImportFrom) and it.names[0].name == "*"]
        modules = [sys.modules.get(it.module or "") for it in stars]
        return analysis.binds(self.node).union(*(getattr(it, "__all__", dir(it)) for it in modules))

    @cached_property
    def changes(self) -> set[str]:
        """The names whose values it changes in place. Printing or testing a value does not."""
        return set() if self.is_code else _changed(self.node)

    @cached_property
    def calls(self) -> list[ast.Call]:
        """Its calls of plain names."""
        parts = analysis.running_parts(self.node)
        return [it for it in parts if isinstance(it, ast.Call) and isinstance(it.func, ast.Name)]

    @cached_property
    def reads(self) -> set[str]:
        """The names whose earlier values it uses. A loop's own variable is not among them."""
        used, own = analysis.uses(self.node), set[str]()
        if isinstance(self.node, ast.For | ast.While | ast.If | ast.With | ast.Try):
            early = set[str]()
            for part in _in_order(self.node):
                early |= analysis.uses(part) - own
                own |= analysis.binds(part)
            return used & early
        return used

    @cached_property
    def digest(self) -> str:
        """The same for the same code, in any layout and, unlike `ast.dump`, any version of Python."""
        parts = [it for it in ast.walk(self.node) if getattr(it, "value", None) != ""]
        fields = [[it for _, it in ast.iter_fields(part) if isinstance(it, str | int | float)] for part in parts]
        return digest_of([(type(part).__name__, *its) for part, its in zip(parts, fields, strict=True)], 8)

    @property
    def is_code(self) -> bool:
        """Whether it defines a function or a class, whose names are looked up only when it is called."""
        return isinstance(self.node, analysis.DEFINITIONS) or isinstance(getattr(self.node, "value", 0), ast.Lambda)


@dataclass(frozen=True)
class History:
    """The statements in the order in which they ran, and how many had run at the moment in question."""

    statements: Sequence[Statement]
    end: int
    effects: dict[int, set[str]] = field(default_factory=dict)  # a cache for `_changes`

    def at(self, end: int) -> "History":
        return History(self.statements, end, self.effects)

    def makers(self, name: str) -> list[int]:
        """The statement that last bound the name, and those that have changed its value since, the latest first."""
        found: list[int] = []
        for index in reversed(range(self.end)):
            statement = self.statements[index]
            if name in statement.binds:
                return [index] if isinstance(statement.node, analysis.IMPORTS) else [*found, index]
            if name in self._changes(index):
                found.append(index)
        later = (index for index in range(self.end, len(self.statements)) if name in self.statements[index].binds)
        return found if hasattr(builtins, name) else found or list(later)[:1]  # a helper may stand below its caller

    def _changes(self, index: int) -> set[str]:
        """What a statement changes, itself or by calling one of the notebook's own functions."""
        if index not in self.effects:
            self.effects[index] = found = set(self.statements[index].changes)
            for call in self.statements[index].calls:
                name = analysis.root(call.func)
                function = next((it.node for it in reversed(self.statements[:index]) if name in it.binds), None)
                found |= _changed_by(function, call) if isinstance(function, ast.FunctionDef) else set()
        return self.effects[index]

    def seen_by(self, index: int) -> "History":
        """The moment at which this statement's names are looked up."""
        return self if self.statements[index].is_code else self.at(index)

    def sources(self, name: str, inputs: Iterable[int] = ()) -> dict[int, "History"]:
        """The statements that the name's value rests on, each with its `seen_by`. The search stops at `inputs`."""
        found: dict[int, History] = {}
        pending, stops = [(name, self)], set(inputs)
        for wanted, moment in pending:
            for index in moment.makers(wanted):
                if index not in found and index not in stops:
                    found[index] = moment.seen_by(index)
                    pending += [(read, found[index]) for read in sorted(self.statements[index].reads)]
        return found


def history_of(cells: Iterable[tuple[str, str]]) -> History:
    """The history after these cells, each a place and its Python code. One that does not parse has run nothing."""
    statements = []
    for place, code in cells:
        try:
            with warnings.catch_warnings(action="ignore"):  # they were shown when it ran
                nodes = ast.parse(code).body
        except (SyntaxError, ValueError, RecursionError):
            continue
        statements += [it for node in nodes for it in statements_of(node, place, code.split("\n"))]
    return History(statements, len(statements))


def history_of_file(file: Path) -> History:
    return history_of([(file.name, file.read_text("utf-8-sig", "replace"))])


def statements_of(node: ast.stmt, place: str, lines: Sequence[str]) -> list[Statement]:
    """The statement, or those that it runs if it is IPython's form of `%time`, `%%capture` or `%run`."""
    match node:
        case ast.Expr(
            ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [ast.Constant("time" | "capture"), *rest])
        ):
            above = node.lineno - 1 + len(rest[1:])
            return list(history_of([(place, "\n" * above + str(getattr(rest[-1], "value", "")))]).statements)
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant("run"), ast.Constant(str(words))])):
            files = [Path(it.strip("'\"")) for it in words.split() if it.strip("'\"").endswith(".py")]
            return [it for file in files[:1] if file.is_file() for it in history_of_file(file).statements]
    return [Statement(node, place, lines)]


def _changed(node: ast.AST) -> set[str]:
    changed: list[ast.expr] = []
    for call in (it for it in analysis.running_parts(node) if isinstance(it, ast.Call)):
        name, owner = getattr(call.func, "attr", getattr(call.func, "id", "")), getattr(call.func, "value", None)
        changed += [it.value for it in call.keywords if it.arg == "out"]
        if name in _CHANGE_ARGUMENT:
            changed += call.args[:1]
        elif owner and (name in _CHANGE_OBJECT or any(it.arg == "inplace" for it in call.keywords)):
            changed.append(owner)
    return analysis.changes(node) | {name for part in changed if (name := analysis.root(part))}


def _changed_by(function: ast.FunctionDef, call: ast.Call) -> set[str]:
    """The caller's names whose values this call changes: as arguments, or as the function's globals."""
    body, parameters = ast.Module(function.body, []), [it.arg for it in function.args.args]
    passed = dict(zip(parameters, call.args, strict=False)) | {it.arg or "": it.value for it in call.keywords}
    declared = {name for it in ast.walk(body) if isinstance(it, ast.Global) for name in it.names}
    changed = _changed(body) - analysis.binds(body)
    arguments = {analysis.root(passed[name]) or "" for name in changed & passed.keys()}
    return arguments | (changed - set(parameters)) | (declared & analysis.binds(body))


def _in_order(node: ast.AST) -> list[ast.AST]:
    """The simple statements and the expressions of a compound statement, in the order in which they first run."""
    if isinstance(node, ast.For):
        return [node.iter, node.target, *(part for it in [*node.body, *node.orelse] for part in _in_order(it))]
    if isinstance(node, ast.While | ast.If | ast.With | ast.Try | ast.ExceptHandler):
        return [part for child in ast.iter_child_nodes(node) for part in _in_order(child)]
    return [node]
