"""Finds the cells of a lesson that would give an answer away."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from bayesgrade.exercise import lesson, stubs
from bayesgrade.exercise.base import Written
from bayesgrade.notebook.model import Cell
from bayesgrade.notebook.work import parse_cell

_LOOSE_ANSWER = re.compile(r"(?:\*|__|^#+ *)answer *\(([\w.-]+)\)", re.M | re.I)
_COMPARES = re.compile(r"\b(assert\w*|isclose|allclose|array_equal)$")


def in_lesson(
    cells: Sequence[Cell], written: Mapping[str, Written], names: Collection[str], is_notebook: bool
) -> Iterator[tuple[Cell, str]]:
    """Each such cell, and what to do about it. `names` are the graded ones."""
    for at, cell in enumerate(cells):
        for name in _LOOSE_ANSWER.findall(re.sub(r"`[^`\n]*`", "", cell.source)) if cell.kind == "markdown" else []:
            if name not in written:
                yield cell, f"students would see this answer. Begin its line with **Answer ({name}):**"
        for name, text in list(lesson.answers([cell]).items())[-1:]:
            # A model answer is whole in rubric.toml, and in a notebook's cell.
            is_whole = lesson.is_ended(cell) or (written[name].answer and (is_notebook or not text))
            if not is_whole and _may_go_on(cells[at + 1 :], is_notebook):
                advice = f"Put a line {lesson.END} where the model answer to {name} ends, or below its marker"
                yield cells[at + 1], f"students would see this, which may be part of an answer. {advice}."
    if not is_notebook:  # whose tests are left out of its starter
        trees = {at: tree for at, cell in enumerate(cells) if cell.kind == "code" and (tree := parse_cell(cell.source))}
        for at in sorted(tests(trees, names)):
            if not lesson.is_marked(cells[at], "given"):
                yield cells[at], "students would see what this test expects. If they should, begin it with: # given"


def tests(trees: Mapping[int, ast.Module], names: Collection[str]) -> set[int]:
    """The cells that assert something of these names, or of what is made from them."""
    found, answers = set(), set(names)
    for index, tree in trees.items():
        for node in tree.body:
            if stubs.uses(node) & answers:
                answers |= stubs.binds(node)
                found |= {index} if any(map(_asserts, ast.walk(node))) else set()
    return found


def _asserts(node: ast.AST) -> bool:
    match node:
        case ast.Assert() | ast.Expr(ast.Compare()):
            return True
    return isinstance(node, ast.Call) and bool(_COMPARES.search(ast.unparse(node.func)))


def _may_go_on(below: Sequence[Cell], is_notebook: bool) -> bool:
    """False of a heading, a task, a marked cell, the next marker, and one paragraph that asks for it."""
    if not below or lesson.directive(below[0]) or any(lesson.is_marked(below[0], it) for it in ("given", "solution")):
        return False
    if below[0].kind != "markdown":
        return not is_notebook
    text = below[0].source.strip()
    is_prompt = "?" in text and not re.search(r"\n\s*\n", text)
    return not (lesson.answers(below[: 1 + is_prompt]) or re.match(r"#{1,6}\s", text))
