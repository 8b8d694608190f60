"""Tells from a notebook's code that a variable was typed in, and not computed."""

import ast
from collections.abc import Sequence

from ..hints.attempt import Attempt
from ..hints.context import Context
from ..notebook import analysis
from ..protocol.plan import roots
from ..result import QuestionResult
from .credit import lowered, part_shares

TYPED_IN = (
    "This is right for the data that was handed out, but it is typed in. Grading uses other data too, where it would "
    "earn nothing: compute it from the supplied data."
)

# Functions that only wrap the values which they are given.
_WRAPPERS = {
    *("int", "float", "str", "round", "list", "tuple", "set", "dict", "zip", "range", "int64", "float64"),
    *("array", "asarray", "Series", "DataFrame", "Index", "Categorical", "Fraction", "Decimal"),
    *("Timestamp", "to_datetime", "DatetimeIndex", "date_range", "Period", "date", "datetime", "datetime64"),
}


def without_typed_parts(attempt: Attempt, result: QuestionResult, context: Context) -> QuestionResult:
    """A self-check has no secret data, so it reads from the code what grading would find by running it."""
    question = attempt.question
    if question.secret or not question.varying:
        return result
    names, shares = roots(question.plan), part_shares(attempt)
    typed = {
        check.part: 0.0
        for check in question.varying_checks
        if shares[check.part] and check.observes == "value" and not check.edge
        if all(is_typed_in(names[step], context.nodes) for step in check.steps)
    }
    return lowered(result, shares | typed, TYPED_IN) if typed else result


def is_typed_in(name: str, statements: Sequence[ast.stmt]) -> bool:
    """Whether the name surely holds only constants, or what is worked out from them. In doubt, it does not."""
    libraries = analysis.imported_names(statements)
    statements = [node for node in statements if not analysis.is_stub(node) and not _only_prints(node)]
    declared = {
        it for node in statements for part in ast.walk(node) if isinstance(part, ast.Global) for it in part.names
    }
    pending, seen = [name], {name}
    for current in pending:
        setting = [node for node in statements if current in analysis.makes(node)]
        if current in declared or not setting or not all(_is_plain(node, libraries) for node in setting):
            return False
        more = set().union(*map(analysis.uses, setting)) - seen
        own = {it for it in more if any(it in analysis.binds(node, imported=False) for node in statements)}
        if more - own - _WRAPPERS - (libraries & _attribute_owners(setting)):
            return False
        pending += own
        seen |= more
    return not any(_may_fill(node, pending) for node in statements)


def _only_prints(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print" | "display"))):
            return True
    return False


def _is_plain(node: ast.stmt, libraries: set[str]) -> bool:
    """An assignment that calls nothing but wrappers, and takes nothing else from a module."""
    for part in ast.walk(node):
        match part:
            case ast.Call(ast.Name(function) | ast.Attribute(attr=function)) if function in _WRAPPERS:
                continue
            case ast.Call():
                return False
            case ast.Attribute(ast.Name(module), attr) if module in libraries and attr not in {*_WRAPPERS, "nan"}:
                return False
    return isinstance(node, ast.Assign | ast.AnnAssign)


def _attribute_owners(statements: Sequence[ast.stmt]) -> set[str | None]:
    return {analysis.root(it) for node in statements for it in ast.walk(node) if isinstance(it, ast.Attribute)}


def _may_fill(node: ast.stmt, names: Sequence[str]) -> bool:
    """Whether a loop or a function uses one of these names, and so may put computed values into it."""
    return isinstance(node, (*analysis.DEFINITIONS, ast.For, ast.While)) and any(
        analysis.may_change(part).intersection(names) for part in ast.walk(node) if isinstance(part, ast.stmt)
    )
