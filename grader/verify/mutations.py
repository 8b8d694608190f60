"""Small changes to a solution's source, each of which makes one mutant."""

import ast
import copy
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ..notebook import analysis
from ..text import shorten

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Div],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.MatMult: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
}
_PAIRS = ["min max", "argmin argmax", "idxmin idxmax", "any all", "floor ceil", "mean median", "std var"]
FUNCTIONS = {a: b for pair in map(str.split, _PAIRS) for a, b in (pair, pair[::-1])}


@dataclass(frozen=True)
class Mutation:
    cell: int  # an index into the solution's cells
    line: int
    start: int  # in the cell's UTF-8 bytes
    end: int
    before: str
    after: str
    names: frozenset[str]  # what the changed statement defines

    @property
    def change(self) -> str:
        return f"{shorten(self.before, 70)} → {shorten(self.after, 70)}"

    def applied(self, cells: list[str]) -> list[str]:
        source = cells[self.cell].encode()
        is_expression = isinstance(ast.parse(self.after).body[0], ast.Expr)
        text = f"({self.after})" if is_expression else self.after
        changed = source[: self.start] + text.encode() + source[self.end :]
        return [*cells[: self.cell], changed.decode(), *cells[self.cell + 1 :]]


def mutations(cells: list[str], trees: Mapping[int, ast.Module], names: Collection[str]) -> Iterator[Mutation]:
    """The mutations of the top-level statements that define one of these names. `trees` has each cell's syntax."""
    for index, tree in trees.items():
        starts = [0]
        for line in cells[index].encode().splitlines(keepends=True):
            starts.append(starts[-1] + len(line))
        for statement in tree.body:
            if not (defined := frozenset(analysis.makes(statement)).intersection(names)):
                continue
            for node in _working_parts(statement):
                for old, new in _changes(node):
                    start = starts[old.lineno - 1] + old.col_offset
                    end = starts[old.end_lineno - 1] + old.end_col_offset
                    if (before := ast.unparse(old)) != (after := ast.unparse(new)):
                        yield Mutation(index, old.lineno, start, end, before, after, defined)


def _working_parts(node: ast.AST) -> Iterator[ast.AST]:
    """Every node except annotations, patterns, formatted text, and the branches that only lead to a `raise`."""
    if isinstance(node, ast.JoinedStr | ast.Raise | ast.pattern):
        return
    yield node
    for field, value in ast.iter_fields(node):
        children = value if isinstance(value, list) else [value]
        refuses = isinstance(node, ast.If | ast.ExceptHandler) and children and isinstance(children[-1], ast.Raise)
        if field not in ("annotation", "returns", "msg") and not refuses:
            yield from (part for child in children if isinstance(child, ast.AST) for part in _working_parts(child))


def _changes(node: ast.AST) -> Iterator[tuple[Any, ast.AST]]:
    """The node or a part of it, and what to put in its place."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from ((node, _with(node, op=other())) for other in OPERATORS.get(type(op), []))
        case ast.Compare(ops=ops):
            for at, operator in enumerate(ops):
                for other in OPERATORS[type(operator)]:
                    yield node, _with(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.UnaryOp(operand=operand):
            yield node, operand
        case ast.Constant(bool(value)):
            yield node, ast.Constant(not value)
        case ast.Constant(int(value)):
            yield from ((node, ast.Constant(value + step)) for step in (-1, 1))
        case ast.Constant(float(value)):
            yield from ((node, ast.Constant(other)) for other in ((value / 2, value * 2) if value else (1.0,)))
        case ast.Slice(lower, upper):
            yield from _bounds(lower, upper)
        case ast.Return(ast.Tuple([first, second]) as pair):
            yield pair, _with(pair, elts=[second, first])
        case ast.Call():
            yield from _calls(node)


def _calls(call: ast.Call) -> Iterator[tuple[Any, ast.AST]]:
    field = "attr" if isinstance(call.func, ast.Attribute) else "id"
    name, args = getattr(call.func, field, ""), call.args
    if name in FUNCTIONS:
        yield call.func, _with(call.func, **{field: FUNCTIONS[name]})
    if name in ("range", "arange"):
        yield from _bounds(*args[:2])
    for at in range(len(args) - 1):
        yield call, _with(call, args=[*args[:at], args[at + 1], args[at], *args[at + 2 :]])


def _bounds(*bounds: ast.expr | None) -> Iterator[tuple[Any, ast.AST]]:
    for bound in bounds:
        if bound and not isinstance(bound, ast.Constant | ast.Starred):  # constants change anyway
            yield from ((bound, ast.BinOp(bound, op, ast.Constant(1))) for op in (ast.Sub(), ast.Add()))


def _with(node: ast.AST, **fields: Any) -> ast.AST:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
