"""The top-level statements that a notebook has run, and which of them gave a name its value."""

import ast
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ..digest import digest_of
from . import analysis

# Methods that change their object, and functions that change their first argument.
_CHANGING = {
    *("append", "appendleft", "extend", "insert", "add", "update", "setdefault", "remove", "discard", "pop", "clear"),
    *("sort", "reverse", "fill", "fit", "shuffle", "heapify", "heappush", "insort", "fill_diagonal", "copyto", "at"),
}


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
        if isinstance(self.node, analysis.DEFINITIONS):
            return set()
        changed: list[ast.expr] = []
        for call in (it for it in ast.walk(self.node) if isinstance(it, ast.Call)):
            name, owner = getattr(call.func, "attr", getattr(call.func, "id", "")), getattr(call.func, "value", None)
            changed += [it.value for it in call.keywords if it.arg == "out"]
            if name in _CHANGING or any(it.arg == "inplace" for it in call.keywords):
                takes_it = name.startswith(("heap", "shuffle", "insort", "fill_", "copyto", "at"))
                changed += call.args[:1] if takes_it else [owner] if owner else []
        return analysis.changes(self.node) | {name for part in changed if (name := analysis.root(part))}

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
        """The same for the same code, whatever its layout and comments."""
        return digest_of(ast.unparse(self.node), 8)

    @property
    def is_code(self) -> bool:
        """Whether it defines a function or a class, whose names are looked up only when it is called."""
        return isinstance(self.node, analysis.DEFINITIONS) or isinstance(getattr(self.node, "value", 0), ast.Lambda)


@dataclass(frozen=True)
class History:
    """The statements in the order in which they ran, and how many had run at the moment in question."""

    statements: Sequence[Statement]
    end: int

    def at(self, end: int) -> "History":
        return History(self.statements, end)

    def makers(self, name: str) -> list[int]:
        """The statement that last bound the name, and those that have changed its value since, the latest first."""
        found: list[int] = []
        for index in reversed(range(self.end)):
            statement = self.statements[index]
            if name in statement.binds:
                return [index] if isinstance(statement.node, analysis.IMPORTS) else [*found, index]
            if name in statement.changes:
                found.append(index)
        later = (index for index in range(self.end, len(self.statements)) if name in self.statements[index].binds)
        helper = next(later, None)  # which may stand below the function that calls it
        return [helper] if helper is not None and self.statements[helper].is_code else found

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
            nodes = ast.parse(code).body
        except (SyntaxError, ValueError):
            continue
        statements += [it for node in nodes for it in statements_of(node, place, code.split("\n"))]
    return History(statements, len(statements))


def statements_of(node: ast.stmt, place: str, lines: Sequence[str]) -> list[Statement]:
    """The statement, or those that it runs if it is IPython's form of `%time` or `%%time`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="run_line_magic" | "run_cell_magic"), [ast.Constant("time"), *rest])):
            above = node.lineno - 1 + len(rest[1:])
            return list(history_of([(place, "\n" * above + str(getattr(rest[-1], "value", "")))]).statements)
    return [Statement(node, place, lines)]


def _in_order(node: ast.AST) -> list[ast.AST]:
    """The simple statements and the expressions of a compound statement, in the order in which they first run."""
    if isinstance(node, ast.For):
        return [node.iter, node.target, *(part for it in [*node.body, *node.orelse] for part in _in_order(it))]
    if isinstance(node, ast.While | ast.If | ast.With | ast.Try | ast.ExceptHandler):
        return [part for child in ast.iter_child_nodes(node) for part in _in_order(child)]
    return [node]
