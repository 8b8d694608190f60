"""marimo notebooks: Python files in which each cell is a function, run in the order that their names require."""

import ast
import re
import textwrap
from collections import Counter
from dataclasses import dataclass, field

from ..errors import Unreadable
from .work import parse

APP = re.compile(r"^app = (marimo|mo)\.App\(", re.M)


@dataclass
class _Cell:
    source: str
    kind: str = "code"
    needs: set[str] = field(default_factory=set)
    gives: set[str] = field(default_factory=set)


def read_marimo(text: str) -> list[tuple[str, str]]:
    """Each cell's kind and source, in an order in which Jupyter can run them."""
    if (tree := parse(text)) is None:
        raise Unreadable("is a marimo notebook that is damaged or too long. Export it as .ipynb and hand that in.")
    lines = text.split("\n")
    shared = {getattr(node, "name", "") for node in tree.body if _decorator(node) in ("function", "class_definition")}
    cells = [cell for node in tree.body for cell in _cells(node, lines, shared)]
    _rename_private_names([cell for cell in cells if cell.kind == "code"])
    return [(cell.kind, cell.source) for cell in _in_order(cells) if cell.source.strip()]


def _decorator(node: ast.AST) -> str | None:
    match getattr(node, "decorator_list", None):
        case [ast.Attribute(ast.Name("app"), kind) | ast.Call(ast.Attribute(ast.Name("app"), kind)), *_]:
            return str(kind)
    return None


def _cells(node: ast.stmt, lines: list[str], shared: set[str]) -> list[_Cell]:
    """The cells of one top-level statement. `shared` names the definitions that cells may use without listing them."""
    needs = shared & _names(node)
    match node:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("app"), "_unparsable_cell"), [ast.Constant(str(source)), *_])):
            return [_Cell(textwrap.dedent(source).replace('\\"', '"').strip("\n"))]
        case ast.With():
            return _body(node.body, lines, needs, set())
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef() if _decorator(node):
            decorator = node.decorator_list[0]
            if "disabled=True" in ast.unparse(decorator):
                return []
            if _decorator(node) != "cell" or isinstance(node, ast.ClassDef):
                _refuse_marimo(node)
                return [_Cell("\n".join(lines[decorator.end_lineno : node.end_lineno]), "code", needs, {node.name})]
            last = node.body[-1]
            body, gives = (node.body[:-1], _names(last)) if isinstance(last, ast.Return) else (node.body, set())
            return _body(body, lines, needs | {arg.arg for arg in node.args.args}, gives)
    return []


def _body(body: list[ast.stmt], lines: list[str], needs: set[str], gives: set[str]) -> list[_Cell]:
    """A code cell without marimo's display statements, followed by a Markdown cell for each `mo.md(...)`."""
    if not body:
        return []
    start = min(part.lineno for part in [body[0], *getattr(body[0], "decorator_list", [])]) - 1
    while lines[start - 1].strip()[:1] in ("", "#"):
        start -= 1
    code, prose = dict(enumerate(lines[start : body[-1].end_lineno], start + 1)), []
    for node in body:
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name("mo"), "md"), [ast.Constant() | ast.JoinedStr() as text])):
                prose.append(_Cell(textwrap.dedent(_markdown(text)).strip(), "markdown"))
            case ast.Import([ast.alias("marimo")]):
                pass
            case ast.Expr() if "mo" in _names(node):
                pass
            case _:
                _refuse_marimo(node)
                continue
        for number in range(node.lineno, (node.end_lineno or 0) + 1):
            code.pop(number, None)
    source = "\n".join(line.removeprefix(" " * body[0].col_offset) for line in code.values())
    return [_Cell(source.strip("\n"), "code", needs, gives), *prose]


def _markdown(text: ast.expr) -> str:
    """The text of a string literal. An f-string keeps its fields as they were typed."""
    parts = text.values if isinstance(text, ast.JoinedStr) else [text]
    return "".join(str(part.value) if isinstance(part, ast.Constant) else ast.unparse(part) for part in parts)


def _refuse_marimo(node: ast.stmt) -> None:
    for part in ast.walk(node):
        match part:
            case ast.Attribute(ast.Name("mo" | "marimo"), name):
                raise Unreadable(
                    f"is a marimo notebook whose code needs marimo itself (mo.{name}, line {part.lineno}). "
                    "Replace that with plain Python and hand it in again."
                )


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _rename_private_names(cells: list[_Cell]) -> None:
    """marimo makes `_name` private to its cell. Renames it where cells share it and a function may read it later."""
    found = [set(re.findall(r"(?<![\w.])_[^\W_]\w*", cell.source)) for cell in cells]
    uses = Counter(name for names in found for name in names)
    for number, (cell, names) in enumerate(zip(cells, found, strict=True)):
        if (tree := parse(cell.source)) and re.search(r"\b(def|lambda)\b", cell.source):
            members = {part.attr for part in ast.walk(tree) if isinstance(part, ast.Attribute)}
            for name in names & _names(tree) - members:
                if uses[name] > 1:
                    cell.source = re.sub(rf"""(?<![\w."']){name}\b""", f"{name}_{number}", cell.source)


def _in_order(cells: list[_Cell]) -> list[_Cell]:
    """The cells in the order written, except that each comes after those that it needs."""
    giver = {name: number for number, cell in enumerate(cells) for name in cell.gives}
    order, begun, stack = dict[int, _Cell](), set(), list(reversed(range(len(cells))))
    while stack:
        begun.add(number := stack[-1])
        if waiting := {giver[name] for name in cells[number].needs & giver.keys()} - begun:
            stack.append(min(waiting))
        else:
            order.setdefault(stack.pop(), cells[number])
    return list(order.values())
