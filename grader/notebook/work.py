"""What a notebook defines, found without running it."""

import ast
import re
import warnings
from collections.abc import Collection

from .analysis import binds, changes, is_stub
from .model import Cell, Notebook

MAX_PARSED = 200_000  # characters; a syntax tree takes some hundred times the memory of its source

# These use patterns because they are quick, and also work on a cell with a syntax error.
_DEFINED = re.compile(
    r"^[ \t]*(?:(?:async )?def[ \t]+(\w+)\b(?![ \t]*\(\s*self\b)|class[ \t]+(\w+)|(\w+)[ \t]*=[ \t]*lambda\b)", re.M
)
_ASSIGNED = re.compile(r"^([\w, ]++)(?::[^=\n]*+)?=(?!=)", re.M)
_IMPORTED = re.compile(r"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([\w\s,]*|.+)|^%run[ \t]+(.+)", re.M)
_MAGIC = re.compile(r"^([ \t]*)(?:%%?[a-zA-Z]|![^=]|\?|[\w.]+\?+[ \t]*$).*", re.M)


def code(notebook: Notebook) -> list[str]:
    return [cell.source for cell in notebook.cells if cell.kind == "code"]


def defined(notebook: Notebook) -> set[str]:
    """The names of functions and classes."""
    return {"".join(groups) for source in code(notebook) for groups in _DEFINED.findall(source)}


def assigned(notebook: Notebook) -> set[str]:
    return {name.strip() for source in code(notebook) for left in _ASSIGNED.findall(source) for name in left.split(",")}


def imported(notebook: Notebook) -> set[str]:
    """Every word of every import and %run: modules, and the names taken from them."""
    lines = (" ".join(groups) for source in code(notebook) for groups in _IMPORTED.findall(source))
    return {word for line in lines for word in re.findall(r"[\w-]+", line.partition("#")[0])}


def included(notebook: Notebook) -> set[str]:
    """The words that name modules of which the notebook takes every name, by `from module import *` or %run."""
    lines = (groups for source in code(notebook) for groups in _IMPORTED.findall(source))
    paths = (module if names.startswith("*") else run for module, names, run in lines)
    return {word for path in paths for word in re.findall(r"[\w-]+", path.partition("#")[0])}


def parse(source: str) -> ast.Module | None:
    if len(source) > MAX_PARSED:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def without_magics(source: str) -> str:
    """A cell without `%time`, and with `pass` in place of its other magics, its shell commands and its `name?`."""
    return _MAGIC.sub(r"\1pass", re.sub(r"^([ \t]*)%time[ \t]+", r"\1", source, flags=re.M))


def parse_cell(source: str) -> ast.Module | None:
    return parse(source) or parse(without_magics(source))


def work(notebook: Notebook, graded: Collection[str]) -> dict[str, list[str]]:
    """What each top-level name is bound to, apart from layout, comments and stubs."""
    found: dict[str, list[str]] = {}
    for source in code(notebook):
        tree = parse_cell(source)
        for names, text in _bindings(tree) if tree else _unparsed(source, graded):
            for name in names:
                found.setdefault(name, []).append(text)
    return found


def typed_as_text(notebook: Notebook, graded: Collection[str], given: Collection[str]) -> dict[str, int]:
    """The graded names that the student defined only in a Markdown or raw cell, each with that cell's number."""
    lesson = {line.strip() for text in given for line in text.split("\n")}
    found: dict[str, int] = {}
    for number, cell in enumerate(notebook.cells, 1):
        lines = [] if cell.kind == "code" else [line.strip() for line in cell.source.split("\n")]
        typed = Notebook("", [Cell("code", "\n".join(line.strip("`") for line in lines if line not in lesson))])
        found |= dict.fromkeys((defined(typed) | assigned(typed)).intersection(graded), number)
    in_code = work(notebook, graded) if found else {}
    return {name: number for name, number in found.items() if name not in in_code}


def _bindings(tree: ast.Module) -> list[tuple[set[str], str]]:
    try:
        return [(binds(node) | changes(node), ast.dump(node)) for node in tree.body if not is_stub(node)]
    except RecursionError:
        return []


def _unparsed(source: str, graded: Collection[str]) -> list[tuple[set[str], str]]:
    names = {"".join(groups) for groups in _DEFINED.findall(source)}
    return [(names.intersection(graded), " ".join(source.split()))]
