"""Proposes marks for a plain solved notebook, for the instructor to edit."""

import ast
import re
from dataclasses import replace

from ..handout import lesson, setup, stubs
from ..handout.cues import mentions
from ..handout.sections import Section, sections
from ..notebook import analysis
from ..notebook.model import Cell
from ..notebook.work import parse_cell

_DRAWS = re.compile(r"(plt|sns|ax\w*)\.(\w*plot|scatter|hist|barh?|step)$|\.plot(\.\w+)?$|\.(hist|boxplot)$")
_NOT_ANSWERS = (setup.Kind.IMPORT, setup.Kind.SETTING, setup.Kind.SYMBOL, setup.Kind.LOAD)


def with_marks(cells: list[Cell]) -> list[Cell]:
    """Marks each name that a task's text names and its code sets, each function of a task, and each figure.

    A cell that only calls a marked function becomes its cases.
    """
    trees = {at: parse_cell(stubs.plain_python(it.source)) for at, it in enumerate(cells) if it.kind == "code"}
    code = {at: tree for at, tree in trees.items() if tree and not lesson.is_marked(cells[at], "given")}
    kinds = setup.kinds(node for tree in trees.values() if tree for node in tree.body)
    lines: dict[int, list[str]] = {}
    for section in (it for it in sections(cells) if it.asks or "`" in it.text):
        own = {at: code[at] for at in section.cells if at in code}
        for name, at in _answers(section, own, kinds).items() if not section.offers else ():
            is_plot = any(getattr(node, "name", "") == name and _draws(node) for node in own[at].body)
            lines.setdefault(at, []).append(f"# question {name}{' plot' * is_plot}")
        for at in [at for at, tree in own.items() if _draws(tree, inner=False) and section.asks][:1]:
            lines.setdefault(at, []).append(f"# question figure_{at + 1} plot")
    functions = set[str]()
    for at, tree in code.items():
        if at in lines:
            defined = [node.name for node in tree.body if isinstance(node, analysis.DEFINITIONS)]
            functions |= {name for name in defined if any(name == line.split()[2] for line in lines[at])}
        elif tried := sorted(functions.intersection(_tried(tree))):
            lines[at] = [f"# cases {name}" for name in tried]
    return [replace(it, source="\n".join([*lines.get(at, []), it.source])) for at, it in enumerate(cells)]


def _answers(section: Section, trees: dict[int, ast.Module], kinds: dict[ast.stmt, setup.Kind]) -> dict[str, int]:
    """The names that a task asks for, each with the last of its cells that sets it."""
    work = [(at, node) for at, tree in trees.items() for node in tree.body if kinds[node] not in _NOT_ANSWERS]
    work = [(at, node) for at, node in work if not isinstance(node, ast.For | ast.While)]
    made = {name: at for at, node in work for name in sorted(analysis.binds(node) | analysis.changes(node))}
    named = {name: at for name, at in made.items() if re.search(rf"`{name}\b", section.text)}
    named = named or {name: at for name, at in made.items() if len(name) > 2 and mentions(section.text, name)}
    return named or {node.name: at for at, node in work if isinstance(node, analysis.DEFINITIONS)}


def _draws(node: ast.AST, inner: bool = True) -> bool:
    parts = [it for it in getattr(node, "body", []) if inner or not isinstance(it, analysis.DEFINITIONS)]
    return any(_DRAWS.search(call) for part in parts for call in setup.called(part))


def _tried(tree: ast.Module) -> list[str]:
    """The functions that the cell calls on lines of their own."""
    values = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    return [ast.unparse(value.func) for value in values if isinstance(value, ast.Call)]
