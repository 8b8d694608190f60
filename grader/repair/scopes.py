"""The names and the expressions that an edit can draw on at one place in the code."""

import ast
import builtins
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from ..notebook import analysis
from .edits import Piece

_SKIPPED = (ast.JoinedStr, ast.Raise, ast.Assert, ast.pattern, *analysis.IMPORTS)


class CodeScope:
    """One function with those inside it, or one top-level statement."""

    def __init__(self, piece: Piece, node: ast.stmt, data: Sequence[str], defined: Collection[str]) -> None:
        """`data` has the notebook's variables that the answer rests on, and `defined` has all its names."""
        self.piece, self.node, self.defined = piece, node, defined
        self.nodes = list(_working_parts(node))
        self.is_function = isinstance(node, ast.FunctionDef)
        self.parameters = [it.arg for it in node.args.args] if isinstance(node, ast.FunctionDef) else []
        self.names = [it for it in self.nodes if isinstance(it, ast.Name)]
        stored = [it.id for it in self.names if isinstance(it.ctx, ast.Store)]
        arguments = [it.arg for it in ast.walk(node) if isinstance(it, ast.arg)]
        self.variables = list(dict.fromkeys([*arguments, *stored, *([] if self.is_function else data)]))
        self.own = {*self.variables, *(it.name for it in self.nodes if isinstance(it, ast.FunctionDef))}
        self.read = {it.id for it in self.names if isinstance(it.ctx, ast.Load)}

    def is_undefined(self, name: str) -> bool:
        return name not in self.own and name not in self.defined and not hasattr(builtins, name)

    @cached_property
    def attributes(self) -> list[str]:
        """Those of `self` that the class sets."""
        found = [it for it in ast.walk(self.piece.tree) if isinstance(it, ast.Attribute)]
        return list(
            dict.fromkeys(it.attr for it in found if analysis.root(it) == "self" and isinstance(it.ctx, ast.Store))
        )

    @cached_property
    def sequences(self) -> list[str]:
        """The variables that are walked, measured, indexed, or asked for a method."""
        used = []
        for node in self.nodes:
            match node:
                case ast.For(iter=it) | ast.comprehension(iter=it) | ast.Subscript(it) | ast.Attribute(it):
                    used.append(it)
                case ast.Call(
                    ast.Name("len" | "enumerate" | "list" | "tuple" | "sorted" | "max" | "min" | "set" | "sum"), [it]
                ):
                    used.append(it)
                case ast.Compare(_, [ast.In() | ast.NotIn()], [it]) | ast.Assign([it], ast.List() | ast.Tuple()):
                    used.append(it)
        names = {it.id for it in used if isinstance(it, ast.Name)}
        return [name for name in self.variables if name in names and name != "self"]

    @cached_property
    def returned(self) -> list[str]:
        """The short expressions that it returns."""
        values = [it.value for it in self.nodes if isinstance(it, ast.Return) and it.value]
        return list(
            dict.fromkeys(text for text in map(self.piece.source, values) if len(text) < 40 and "\n" not in text)
        )

    def unlike(self, first: str, second: str) -> float:
        """A further cost of putting one variable for another, if only one of them is a sequence."""
        return 1.5 * ((first in self.sequences) != (second in self.sequences))


def scope_nodes(tree: ast.Module) -> list[ast.stmt]:
    """Its statements, with a class's in place of the class."""
    return [part for node in tree.body for part in (node.body if isinstance(node, ast.ClassDef) else [node])]


def _working_parts(node: ast.AST) -> Iterator[ast.AST]:
    """Every node except annotations, docstrings, formatted text and what only reports a fault."""
    if isinstance(node, _SKIPPED) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return
    yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in ("annotation", "returns", "ctx", "op", "ops"):
                yield from _working_parts(child)
