"""Which of a student's code a question rests on, so that a mark can tell when that code has changed."""

import ast
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..notebook import analysis
from ..notebook.work import parse_cell
from ..result import QuestionResult


class Statement(NamedTuple):
    sets: set[str]
    uses: set[str]
    text: str  # without layout and comments


def code_under(questions: Sequence[QuestionResult], cells: list[str], graded: Collection[str]) -> dict[str, list[str]]:
    """The statements behind each question. A graded name that no question shows may belong to any of them."""
    statements = [statement for cell in cells for statement in _statements(cell)]
    known = set(graded) or {name for statement in statements for name in statement.sets}
    shown = {it.name: known & {it.name, *re.findall(r"\w+", it.call)} for it in questions}
    unshown = set(graded).difference(*shown.values())
    return {name: _behind(statements, (names or known) | unshown) for name, names in shown.items()}


def _behind(statements: list[Statement], names: set[str]) -> list[str]:
    wanted, found = {"*", *names}, list[Statement]()
    while (more := [statement for statement in statements if statement.sets & wanted]) != found:
        found = more
        wanted = wanted.union(*(statement.uses for statement in found))
    return [statement.text for statement in found]


def _statements(cell: str) -> list[Statement]:
    """A cell that cannot be parsed may set and use any word in it."""
    try:
        if tree := parse_cell(cell):
            return [Statement(_sets(node), analysis.uses(node), ast.unparse(node)) for node in tree.body]
    except (RecursionError, ValueError):
        pass
    words = set(re.findall(r"\w+", cell))
    return [Statement(words, words, " ".join(cell.split()))]


def _sets(node: ast.stmt) -> set[str]:
    match node:
        case ast.ImportFrom(names=[ast.alias("*")]):
            return {"*"}
        case ast.Expr(ast.Call(ast.Name("print" | "display"))):
            return set()
    return analysis.binds(node) | analysis.may_change(node)
