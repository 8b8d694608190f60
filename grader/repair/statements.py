"""Edits that add, remove, move or change a whole statement."""

import ast
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import Any

from ..hints.raised import IN_PLACE
from ..notebook import analysis
from .edits import MOST_LINES, Edit, Piece, added, replaced
from .expressions import results
from .scopes import CodeScope

LOOPS = (ast.For, ast.While)
SIMPLE = (ast.Assign, ast.AugAssign, ast.Expr, ast.Return, ast.Break, ast.Continue)


def blocks(scope: CodeScope) -> Iterator[tuple[Any, list[ast.stmt]]]:
    """Each block that begins on a line of its own, with the statement that it belongs to."""
    for node in scope.nodes:
        for block in (getattr(node, field, None) for field in ("body", "orelse")):
            if isinstance(block, list) and block and len(scope.piece.indent(block[0].lineno)) == block[0].col_offset:
                yield node, block


def working(block: Sequence[ast.stmt]) -> list[ast.stmt]:
    """Without docstrings and `pass`."""
    idle = [it for it in block if isinstance(it, ast.Pass) or isinstance(getattr(it, "value", 0), ast.Constant)]
    return [it for it in block if it not in idle or not isinstance(it, ast.Pass | ast.Expr)]


def statement_edits(scope: CodeScope) -> Iterator[Edit]:
    for node in scope.nodes:
        if isinstance(node, ast.stmt):
            yield from _changed(scope, node)
    for owner, block in blocks(scope):
        if statements := working(block):
            yield from _moved(scope.piece, owner, statements)
            yield from _missing(scope, owner, statements)


def _changed(scope: CodeScope, node: ast.stmt) -> Iterator[Edit]:
    piece, start = scope.piece, scope.piece.span(node)[0]
    in_loop = any(isinstance(it, LOOPS) for it in piece.around(node))

    def keyword(old: str, new: str, kind: str, cost: float) -> Edit:
        return Edit(piece, ((start, start + len(old), new),), kind, cost, (node.lineno,))

    if isinstance(node, SIMPLE):
        leaves = isinstance(node, ast.Return | ast.Break | ast.Continue)
        yield replaced(piece, node, "pass", "leaves" if leaves else "needless", 3)
    match node:
        case ast.Expr(ast.Call(ast.Name("print"), [value])) if scope.is_function:
            yield replaced(piece, node, f"return {piece.source(value)}", "printed", 1)
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            yield replaced(piece, node, f"{piece.source(target)} = {piece.source(value)}", "dropped", 1)
        case ast.Expr(value):
            if scope.is_function:
                yield keyword("", "return ", "dropped", 2)
            for name in dict.fromkeys(it.id for it in ast.walk(value) if isinstance(it, ast.Name)):
                if name in scope.variables:
                    yield keyword("", f"{name} = ", "dropped", 2)
        case ast.Assign([target], value):
            left, right = piece.source(target), piece.source(value)
            yield replaced(piece, node, f"{left} += {right}", "update", 2.5 if in_loop else 5)
            if isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute) and _is_in_place(value):
                owner, indent = piece.source(value.func.value), piece.indent(node.lineno)
                again = "" if owner == left else f"\n{indent}{left} = {owner}"
                yield replaced(piece, node, right + again, "in_place", 2.5, value.func.attr)
        case ast.AugAssign(target, _, value):
            yield replaced(piece, node, f"{piece.source(target)} = {piece.source(value)}", "update", 2.5)
        case ast.Return(None):
            yield from (replaced(piece, node, f"return {text}", "returned", 2) for text in results(scope))
        case ast.Return(ast.Call(ast.Attribute(owner, method)) as value) if _is_in_place(value):
            text = f"{piece.source(value)}\n{piece.indent(node.lineno)}return {piece.source(owner)}"
            yield replaced(piece, node, text, "in_place", 2.5, method)
        case ast.Break() | ast.Continue():
            yield replaced(piece, node, "break" if isinstance(node, ast.Continue) else "continue", "leaves", 2)
            if scope.is_function:
                yield from (replaced(piece, node, f"return {text}", "leads", 4) for text in results(scope))
        case ast.If() if piece.text.startswith("elif", start):
            yield keyword("elif", "if", "branch", 3)
        case ast.If(orelse=[]):
            yield keyword("if", "elif", "branch", 3)
            yield keyword("if", "while", "repeat", 3.5)
        case ast.While():
            yield keyword("while", "if", "repeat", 4)
    if isinstance(node, ast.Return) and node.value and in_loop:
        yield keyword("return ", "", "leaves", 3)


def _is_in_place(call: ast.Call) -> bool:
    return getattr(call.func, "attr", "") in IN_PLACE or any(it.arg == "inplace" for it in call.keywords)


def _moved(piece: Piece, owner: Any, block: list[ast.stmt]) -> Iterator[Edit]:
    """Changes of indentation and of order."""
    outer = [it for it in [owner, *piece.around(owner)] if isinstance(it, (*LOOPS, ast.If, ast.With))]
    for count in range(1, min(len(block), MOST_LINES + 1)):
        for holder in outer[:3]:
            if holder.end_lineno == block[-1].end_lineno:
                cost = 1.5 if isinstance(holder, LOOPS) else 2.5
                yield _indented(piece, block[-count].lineno, block[-1].end_lineno, piece.indent(holder.lineno), cost)
    loop = next((it for it in outer if isinstance(it, LOOPS)), None)
    if isinstance(owner, ast.If) and block[0] in owner.orelse and loop and loop.end_lineno == owner.end_lineno:
        above = range(block[0].lineno - 1, owner.lineno, -1)
        leaves = isinstance(block[-1], ast.Return | ast.Break)
        for line in [it for it in above if leaves and piece.lines[it - 1].strip().startswith("else")][:1]:
            edit = _indented(piece, line, line, piece.indent(loop.lineno), 1.5)  # it becomes the loop's own `else`
            yield edit._replace(kind="early", lines=(block[-1].lineno,))
    for first, second in pairwise(block):
        inner: Any = first
        while isinstance(inner, (*LOOPS, ast.If)):
            inner = (inner.orelse or inner.body)[-1]
            yield _indented(piece, second.lineno, second.end_lineno, piece.indent(inner.lineno), 2.5)
        if isinstance(first, SIMPLE) and isinstance(second, SIMPLE):
            splices = ((*piece.span(first), piece.source(second)), (*piece.span(second), piece.source(first)))
            yield Edit(piece, splices, "sequence", 3.5, (first.lineno, second.lineno))
        if isinstance(first, ast.Assign) and isinstance(second, ast.Assign):
            targets, values = [first.targets[0], second.targets[0]], [first.value, second.value]
            if piece.source(targets[0]) == piece.source(values[1]):
                text = " = ".join(", ".join(map(piece.source, side)) for side in (targets, values))
                splices = ((*piece.span(first), text), (*piece.span(second), "pass"))
                yield Edit(piece, splices, "swap", 2, (first.lineno, second.lineno))
    for first, later in combinations(block, 2):
        if isinstance(first, ast.Assign) and isinstance(later, LOOPS):
            # It is likely to belong in the loop if a loop inside that one sets the same variable.
            nested = [it for it in later.body if isinstance(it, LOOPS)]
            cost = 2 if any(analysis.binds(first) & analysis.binds(it) for it in nested) else 3.5
            edit = added(piece, later.body[0], [piece.source(first)], "reset", cost, after=False)
            yield edit._replace(splices=(*edit.splices, (*piece.span(first), "pass")), lines=(first.lineno,))
    if isinstance(owner, LOOPS):
        for node in (it for it in block if isinstance(it, ast.Assign)):
            edit = added(piece, owner, [piece.source(node)], "reset", 2.5, after=False)
            yield edit._replace(splices=(*edit.splices, (*piece.span(node), "pass")), lines=(node.lineno,))


def _indented(piece: Piece, first: int, last: Any, indent: str, cost: float) -> Edit:
    depth, lines = len(piece.indent(first)), [it for it in range(first, last + 1) if piece.lines[it - 1].strip()]
    splices = tuple(
        (piece.starts[it - 1], piece.starts[it - 1] + min(depth, len(piece.indent(it))), indent) for it in lines
    )
    return Edit(piece, splices, "indentation", cost, (first,))


def _missing(scope: CodeScope, owner: Any, block: list[ast.stmt]) -> Iterator[Edit]:
    piece, last = scope.piece, block[-1]
    goes_on = not isinstance(last, ast.Return | ast.Break | ast.Continue | ast.Raise)
    if isinstance(owner, ast.FunctionDef):
        inner = [it.name for it in block if isinstance(it, ast.FunctionDef)]
        calls = [f"{name}({argument})" for name in inner for argument in [*scope.parameters, "0"]]
        for text in [*results(scope), *calls] if goes_on else []:
            yield added(piece, last, [f"return {text}"], "no_return", 1.5, after=True)
        for name in (it for it in scope.parameters if it != "self"):
            is_sequence = name in scope.sequences
            test, kind = (f"len({name})", "empty") if is_sequence else (name, "zero")
            for text in dict.fromkeys(["0", "[]", "False", "True", "None", "1", name, *scope.returned]):
                lines = [f"if {test} == 0:", f"    return {text}"]
                yield added(piece, block[0], lines, kind, 2.7 if is_sequence else 3.7, name, after=False)
            if is_sequence:
                yield added(piece, block[0], [f"{name} = list({name})"], "argument", 3.5, name, after=False)
    elif goes_on and isinstance(owner, ast.While):
        for name in dict.fromkeys(it.id for it in ast.walk(owner.test) if isinstance(it, ast.Name)):
            for sign in "+-" if name in scope.variables and name not in scope.sequences else "":
                edit = added(piece, last, [f"{name} {sign}= 1"], "progress", 2.5, after=True)
                yield edit._replace(lines=(owner.lineno,))
    elif goes_on and isinstance(owner, ast.If):
        if any(isinstance(it, LOOPS) for it in piece.around(owner)):
            yield added(piece, last, ["break"], "goes_on", 3, after=True)
        for text in results(scope) if scope.is_function else []:
            yield added(piece, last, [f"return {text}"], "goes_on", 4.5, after=True)
