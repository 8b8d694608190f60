"""Finds a collection that outlives its call or object: a default value or a class's attribute that the code fills."""

import ast
from collections.abc import Iterator

from ..exercise.key import QuestionKey
from ..protocol.plan import roots
from ..result import CodeLine
from .attempt import Diagnosis
from .behind import CodeBehind
from .context import Context

FILLS = {"append", "appendleft", "extend", "insert", "add", "update", "setdefault"}
MAKES = {"list", "dict", "set", "deque", "defaultdict", "Counter"}


def diagnose(question: QuestionKey, context: Context) -> Diagnosis | None:
    for cell, node in CodeBehind(context, roots(question.plan)).parts:
        if isinstance(node, ast.ClassDef):
            for value, advice, cause in _in_class(node):
                return Diagnosis("shared", advice, [CodeLine(cell=cell, line=value.lineno)], cause)
        elif isinstance(node, ast.FunctionDef):
            returned = {ast.unparse(it.value) for it in ast.walk(node) if isinstance(it, ast.Return) and it.value}
            for name, value in _defaults(node):
                if name in returned and _is_filled(name, node) and not _is_set(name, node):
                    advice, cause = _of_default(name)
                    return Diagnosis("shared", advice, [CodeLine(cell=cell, line=value.lineno)], cause)
    return None


def _in_class(node: ast.ClassDef) -> Iterator[tuple[ast.expr, str, str]]:
    """Each collection that the objects share, with the advice and its cause."""
    for part in node.body:
        for name, value in _assigned(part):
            if _is_empty(value) and _is_filled(f"self.{name}", node) and not _is_set(f"self.{name}", node):
                advice = f"`{name}` is made once for the class, so all objects share it. Make it in `__init__`."
                yield value, advice, "All objects share a collection that belongs to the class."
        if isinstance(part, ast.FunctionDef) and part.name == "__init__":
            for name, value in _defaults(part):
                kept = [place for it in ast.walk(part) for place, given in _assigned(it) if ast.unparse(given) == name]
                if any(_is_filled(place, node) for place in kept) and not _is_set(name, part):
                    yield value, *_of_default(name)


def _assigned(node: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    """Each place that a statement sets, with its value."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(map(ast.unparse, targets), values, strict=False)
        case ast.Assign(targets, value):
            yield from ((ast.unparse(it), value) for it in targets)
        case ast.AnnAssign(target, value=ast.expr() as value):
            yield ast.unparse(target), value


def _of_default(name: str) -> tuple[str, str]:
    advice = f"The default of `{name}` is made only once, so it still holds what earlier calls put in."
    return f"{advice} Use None, and make a new one inside.", "A default value keeps what earlier calls put in."


def _defaults(node: ast.FunctionDef) -> list[tuple[str, ast.expr]]:
    """The parameters whose default is an empty collection."""
    args = node.args
    pairs = [*zip(reversed(args.posonlyargs + args.args), reversed(args.defaults), strict=False)]
    every = [*pairs, *zip(args.kwonlyargs, args.kw_defaults, strict=True)]
    return [(it.arg, value) for it, value in every if value and _is_empty(value)]


def _is_empty(value: ast.expr) -> bool:
    match value:
        case ast.List([]) | ast.Dict([]):
            return True
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), args):
            return name in MAKES and (not args or name == "defaultdict")
    return False


def _is_filled(target: str, code: ast.AST) -> bool:
    """Whether the code adds to the collection. One that holds the objects themselves is meant to be shared."""

    def fills(node: ast.AST) -> bool:
        match node:
            case ast.Call(ast.Attribute(owner, method), args) if method in FILLS:
                return ast.unparse(owner) == target and "self" not in map(ast.unparse, args)
            case ast.Assign([ast.Subscript(owner)], value):
                return ast.unparse(owner) == target and ast.unparse(value) != "self"
            case ast.AugAssign(ast.Subscript(owner) | owner):
                return ast.unparse(owner) == target
        return False

    return any(map(fills, ast.walk(code)))


def _is_set(target: str, code: ast.AST) -> bool:
    """Whether the code puts another collection in its place."""
    updated = {node.target for node in ast.walk(code) if isinstance(node, ast.AugAssign)}
    places = [it for it in ast.walk(code) if isinstance(it, ast.Name | ast.Attribute) and it not in updated]
    return any(isinstance(it.ctx, ast.Store) and ast.unparse(it) == target for it in places)
