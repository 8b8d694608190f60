"""Proposes marks for a plain solved notebook, for the instructor to edit."""

import ast
import re
from dataclasses import replace
from itertools import takewhile

from ..handout import lesson, setup, stubs
from ..handout.cues import mentions
from ..handout.sections import Section, sections
from ..notebook import analysis
from ..notebook.model import Cell
from ..notebook.work import parse_cell
from .marks import definition

_DRAWS = re.compile(r"(plt|sns|ax\w*)\.(\w*plot|scatter|hist|barh?|step)$|\.plot(\.\w+)?$|\.(hist|boxplot)$")
_ONLY_LOOKS = {"info", "summary", "head", "tail", "show", "fit", "help", "to_csv", "savefig", "check"}
_NOT_ANSWERS = (setup.Kind.IMPORT, setup.Kind.SETTING, setup.Kind.SYMBOL, setup.Kind.LOAD)


def with_marks(cells: list[Cell]) -> list[Cell]:
    """Marks each name that a task's text names and its code sets, each function of a task, and each figure.

    Failing those, the value that a task's last cell displays or prints is its answer, and gets a name if it has none.
    A cell that only calls a marked function becomes its cases, and so do the cells that try out a marked class.
    """
    trees = {at: parse_cell(stubs.plain_python(it.source)) for at, it in enumerate(cells) if it.kind == "code"}
    code = {at: tree for at, tree in trees.items() if tree and not lesson.is_marked(cells[at], "given")}
    kinds = setup.kinds(node for tree in trees.values() if tree for node in tree.body)
    lines: dict[int, list[str]] = {}
    cells, gone = list(cells), set[int]()
    defined = {it.name for tree in code.values() for it in tree.body if isinstance(it, analysis.DEFINITIONS)}
    for section in sections(cells):
        own = {at: code[at] for at in section.cells if at in code}
        if not (section.asks or "`" in section.text or (section.text and _is_tried_out(list(own.values())))):
            continue
        answers = {} if section.offers else _answers(section, own, kinds)
        if section.asks and own and not answers and (shown := _shown(own[last := max(own)], defined)):
            name = shown.id if isinstance(shown, ast.Name) else f"answer_{last + 1}"
            setting = [at for at, tree in own.items() if name in analysis.makes(tree)]
            if not isinstance(shown, ast.Name):
                cells[last] = replace(cells[last], source=_named(cells[last].source, own[last].body[-1], shown, name))
                answers = {name: last}
            elif setting and not any(
                kinds[it] in _NOT_ANSWERS for it in own[setting[-1]].body if name in analysis.binds(it)
            ):
                answers = {name: setting[-1]}
        for name, at in answers.items():
            node = definition(own[at], name)
            is_plot = bool(node and _draws(node))
            if is_plot or not _only_prints(node):
                lines.setdefault(at, []).append(f"# question {name}{' plot' * is_plot}")
        for at in [at for at, tree in own.items() if _draws(tree, inner=False) and section.asks][:1]:
            lines.setdefault(at, []).append(f"# question figure_{at + 1} plot")
        for at, tree in own.items():
            classes = [it.name for it in tree.body if isinstance(it, ast.ClassDef)]
            trial = list(takewhile(lambda it: it not in lines, (it for it in own if it > at)))
            used = {name for it in trial for name in analysis.uses(own[it])}
            tried = [it for it in classes if it in used and f"# question {it}" in lines.get(at, [])]
            if tried and any(set(_tried(own[it])) - {"print"} for it in trial):  # one cell, as they share an object
                cells[trial[0]] = replace(cells[trial[0]], source="\n".join(cells[it].source for it in trial))
                lines[trial[0]] = [f"# cases {tried[-1]}"]
                gone.update(trial[1:])
    functions = set[str]()
    for at, tree in code.items():
        if at in lines:
            functions |= defined & {line.split()[2] for line in lines[at]}
        elif tried := sorted(functions.intersection(_tried(tree))):
            lines[at] = [f"# cases {name}" for name in tried]
    marked = [replace(it, source="\n".join([*lines.get(at, []), it.source])) for at, it in enumerate(cells)]
    return [it for at, it in enumerate(marked) if at not in gone]


def _shown(tree: ast.Module, functions: set[str]) -> ast.expr | None:
    """The one value that the cell's last statement displays or prints, unless it draws or tries out a function."""
    if not tree.body or not isinstance(last := tree.body[-1], ast.Expr) or _draws(tree):
        return None
    values = [last.value]
    if _tried(last) in (["print"], ["display"]) and isinstance(last.value, ast.Call):
        parts = [part for it in last.value.args for part in (it.values if isinstance(it, ast.JoinedStr) else [it])]
        values = [it.value if isinstance(it, ast.FormattedValue) else it for it in parts]
    match [it for it in values if not isinstance(it, ast.Constant | ast.Starred)]:
        case [ast.Call(ast.Name(name) | ast.Attribute(attr=name)) as call] if name in functions | _ONLY_LOOKS:
            return call if name in ("head", "tail") and "sort" in ast.unparse(call) else None  # the top of a ranking
        case [value] if "inplace" not in ast.unparse(value) and "get_ipython" not in ast.unparse(value):
            return value
    return None


def _named(source: str, last: ast.stmt, value: ast.expr, name: str) -> str:
    """The cell with the value of its last statement put into a variable first."""
    statement, code = (ast.get_source_segment(stubs.plain_python(source), it) or "" for it in (last, value))
    before, _, after = source.rpartition(statement)
    if value is getattr(last, "value", None):
        return f"{before}{name} = {statement}{after}\n{name}"
    return f"{before}{name} = {ast.unparse(value)}\n{statement.replace(code, name)}{after}"


def _is_tried_out(trees: list[ast.Module]) -> bool:
    """Whether the first cell only defines functions, and the next calls one, as a task's answer and its check do."""
    if len(trees) < 2 or not all(isinstance(it, analysis.DEFINITIONS) for it in trees[0].body):
        return False
    return not analysis.binds(trees[0]).isdisjoint(_tried(trees[1]))


def _only_prints(function: ast.AST | None) -> bool:
    """Whether it is a function that prints and has no result, so that there is nothing to compare."""
    if not isinstance(function, ast.FunctionDef):
        return False
    has_result = any(isinstance(it, ast.Return | ast.Yield | ast.YieldFrom) and it.value for it in ast.walk(function))
    return not has_result and "print" in _tried(function)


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


def _tried(tree: ast.AST) -> list[str]:
    """The functions that the cell calls on lines of their own."""
    values = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    return [ast.unparse(value.func) for value in values if isinstance(value, ast.Call)]
