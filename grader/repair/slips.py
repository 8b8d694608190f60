"""The commonest slips, as changes of a syntax tree. `verify` makes them in a solution, and a repair undoes them."""

import ast
import copy
from collections.abc import Iterator
from typing import Any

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


def slips(node: ast.AST) -> Iterator[tuple[Any, ast.AST]]:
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
