"""Edits that take a part of the solution, with the student's names in place of its own."""

import ast
import copy
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import islice, product
from typing import Any

from .edits import Edit, added, renamed, replaced, rewritten, wrapped
from .expressions import kind_at, with_argument
from .scopes import CodeScope
from .statements import SIMPLE, blocks, working

MOST_NODES = 24  # of a borrowed part
MOST_PARTS = 60  # of one function or statement of the solution
_TAKE_KEY = {"sort", "sorted", "min", "max"}
NAMINGS = 3  # the ways tried to put the student's names into one part


def borrowed_edits(scope: CodeScope, model: CodeScope) -> Iterator[Edit]:
    """`model` is the solution's code for the same name."""
    names = _counterparts(scope, model)
    own = [(node, _role(scope, node), _tokens(node)) for node in scope.nodes if isinstance(node, ast.expr)]
    present = {ast.dump(node) for node in scope.nodes if isinstance(node, SIMPLE)}
    for part in [it for it in model.nodes if isinstance(it, (ast.expr, *SIMPLE))][:MOST_PARTS]:
        yield from _details(scope, model, part)
        if len(_tokens(part)) > MOST_NODES or isinstance(part, ast.Name | ast.Constant | ast.Slice | ast.Starred):
            continue
        for rank, new in enumerate(_renamings(part, names)):
            if isinstance(new, ast.expr):
                yield from _as_expression(scope, own, new, _role(model, part), 3 + rank / 2)
            elif ast.dump(new) not in present:
                yield from _as_statement(scope, new, 4 + rank / 2)


def _details(scope: CodeScope, model: CodeScope, part: Any) -> Iterator[Edit]:
    """Another constant, function or keyword argument, or one more method."""
    piece = scope.piece
    for node in scope.nodes:
        match node, part:
            case ast.Constant(old), ast.Constant(new) if type(old) is type(new) and len(repr(new)) < 40:
                kind = "text" if isinstance(new, str) else kind_at(scope, node, "constant")
                is_known = any(getattr(it, "value", None) == old for it in model.nodes)
                yield replaced(piece, node, repr(new), kind, 2 + 2 * is_known)
            case ast.Attribute(attr=old), ast.Attribute(attr=new) if _role(scope, node) == _role(model, part):
                if not any(getattr(it, "attr", None) == old for it in model.nodes):
                    kind = "function" if _role(scope, node)[1] == "func" else "name"
                    yield renamed(piece, node, new, kind, 3.5 - 2 * SequenceMatcher(None, old, new).ratio())
            case ast.Call(), ast.Call() if (
                _called(node) == _called(part) or {_called(node), _called(part)} <= _TAKE_KEY
            ):
                for keyword in part.keywords:
                    if keyword.arg not in [it.arg for it in node.keywords] and _is_closed(keyword):
                        yield with_argument(scope, node, ast.unparse(keyword), 1.5)
    if isinstance(part, ast.Call) and isinstance(part.func, ast.Attribute):
        is_new = not any(getattr(it, "attr", None) == part.func.attr for it in scope.nodes)
        if is_new and all(map(_is_closed, [*part.args, *part.keywords])):
            method = ast.unparse(ast.Call(ast.Attribute(ast.Name("_"), part.func.attr), part.args, part.keywords))
            for node in scope.nodes:
                is_data = isinstance(node, ast.Call | ast.Subscript) or getattr(node, "id", "") in scope.variables
                if is_data and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
                    yield wrapped(piece, node, method, "step", 3)


def _as_expression(
    scope: CodeScope, own: list[Any], new: ast.expr, role: tuple[str, str], cost: float
) -> Iterator[Edit]:
    tokens, text, callee = _tokens(new), ast.unparse(new), _callee(new)
    for node, its_role, its_tokens in own:
        if its_role[1] in ("func", "target", "targets"):
            continue
        if callee in scope.defined and callee == getattr(node, "id", None):
            yield replaced(scope.piece, node, text, "uncalled", cost - 1, callee)
        if its_role != role and type(node) is not type(new):
            continue
        differences = len([*(Counter(tokens) - Counter(its_tokens)).elements()])
        # An expression that is written afresh mends anything, and so shows nothing about the fault.
        if differences <= 4 or differences <= len(tokens) / 2:
            put = rewritten if isinstance(new, ast.BinOp | ast.Compare | ast.BoolOp | ast.IfExp) else replaced
            kind = kind_at(scope, node, "arithmetic" if isinstance(node, ast.BinOp) else "expression")
            outer = scope.piece.parents[node]
            taker = callee if callee == _callee(node) else _callee(outer)
            kind = "passed" if taker in scope.defined else kind
            lost = len([*(Counter(its_tokens) - Counter(tokens)).elements()])
            yield put(scope.piece, node, text, kind, cost + (differences + lost) / 6 + (its_role != role), taker)


def _as_statement(scope: CodeScope, new: Any, cost: float) -> Iterator[Edit]:
    piece, text = scope.piece, ast.unparse(new)
    if isinstance(new, ast.Return) and len(_tokens(new)) > 5:
        return
    for _, block in blocks(scope):
        for node in (statements := working(block)):
            if isinstance(node, ast.Return | ast.Break | ast.Continue):
                if not isinstance(new, ast.Return):
                    yield added(piece, node, [text], "missing", cost + 1, after=False)
            elif not isinstance(new, ast.Return) or node is statements[-1]:
                yield added(piece, node, [text], "missing", cost + 1, after=True)
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) and len(_tokens(new)) <= 8:
                yield replaced(piece, node, text, "statement", cost + 1)


def _counterparts(scope: CodeScope, model: CodeScope) -> dict[str, list[str]]:
    """For each variable of the solution, the student's that are used most like it. Parameters go by position."""
    found = {theirs: [mine] for theirs, mine in zip(model.parameters, scope.parameters, strict=False)}
    uses = {name: {_role(scope, it) for it in scope.names if it.id == name} for name in scope.variables}
    for name in (it for it in model.variables if it not in found):
        roles = {_role(model, it) for it in model.names if it.id == name}
        likeness = {it: (it == name) + len(roles & its) / max(1, len(roles | its)) for it, its in uses.items()}
        others = [it for it in scope.variables if it not in scope.parameters] or scope.variables
        found[name] = sorted(others, key=lambda it: -likeness[it])[:2]
    return found


def _renamings(part: ast.AST, names: dict[str, list[str]]) -> Iterator[Any]:
    bound = {it.arg for it in ast.walk(part) if isinstance(it, ast.arg)}
    used = list(
        dict.fromkeys(it.id for it in ast.walk(part) if isinstance(it, ast.Name) and it.id in names.keys() - bound)
    )
    for choice in islice(product(*(names[name] for name in used)), NAMINGS):
        new, chosen = copy.deepcopy(part), dict(zip(used, choice, strict=True))
        for node in ast.walk(new):
            if isinstance(node, ast.Name):
                node.id = chosen.get(node.id, node.id)
        yield new


def _role(scope: CodeScope, node: ast.AST) -> tuple[str, str]:
    """The kind of node that holds this one, and the field."""
    parent = scope.piece.parents[node]
    fields = (name for name, it in ast.iter_fields(parent) if it is node or (isinstance(it, list) and node in it))
    return type(parent).__name__, next(fields)


def _tokens(node: ast.AST) -> list[str]:
    """Its names, constants and operators."""
    found = []
    for part in ast.walk(node):
        if isinstance(part, ast.Name | ast.Attribute | ast.keyword | ast.Constant):
            found.append(str(next(getattr(part, it) for it in ("id", "attr", "arg", "value") if hasattr(part, it))))
        elif isinstance(part, ast.operator | ast.cmpop | ast.boolop | ast.unaryop | ast.Subscript):
            found.append(type(part).__name__)
    return found


def _called(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _callee(node: ast.AST) -> str:
    """The name of the plain function that it calls, or ""."""
    return getattr(node.func, "id", "") if isinstance(node, ast.Call) else ""


def _is_closed(node: ast.AST) -> bool:
    """Whether it uses no name from outside itself."""
    parts = list(ast.walk(node))
    return {it.id for it in parts if isinstance(it, ast.Name)} <= {it.arg for it in parts if isinstance(it, ast.arg)}
