"""What a notebook defines, found without running it."""

import ast
import re
import warnings
from collections.abc import Collection

from bayesgrade.notebook.model import Notebook

MAX_PARSED = 200_000  # characters; a syntax tree takes some hundred times the memory of its source

# Patterns, not a parser: they are quick, and a cell with a syntax error still shows whose notebook this is.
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


def _bindings(tree: ast.Module) -> list[tuple[set[str], str]]:
    try:
        return [(_bound(node), ast.dump(node)) for node in tree.body if not _is_stub(node)]
    except RecursionError:
        return []


def _unparsed(source: str, graded: Collection[str]) -> list[tuple[set[str], str]]:
    names = {"".join(groups) for groups in _DEFINED.findall(source)}
    return [(names.intersection(graded), " ".join(source.split()))]


def _bound(node: ast.AST) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.alias):
        return {node.asname or node.name}
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript) and isinstance(node.ctx, ast.Store):
        return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return {name for child in ast.iter_child_nodes(node) for name in _bound(child)}


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))):
            return True
        case ast.Assign(value=ast.Constant(value)) | ast.Return(ast.Constant(value)):
            return value is None or value is ...
        case ast.FunctionDef():
            return all(map(_is_stub, node.body))
        case ast.ClassDef():
            # A starter may give the constructor.
            return all(_is_stub(part) for part in node.body if getattr(part, "name", "") != "__init__")
    return False
