"""Takes a solution out of code in which no marker says where it is."""

import ast
import re
from collections.abc import Collection, Iterator

from ..notebook.analysis import DEFINITIONS, IMPORTS, binds, is_blank, is_stub, rests_on, uses
from .code import tree

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_READS = re.compile(r"(\w+\.)*(read\w*|load\w*|genfromtxt|imread)")
_TO_DO = re.compile(r"#.*\b(YOUR CODE HERE|TODO|FIXME)\b", re.I)


def blank_cell(source: str, tested: Collection[str]) -> str:
    """A cell with only its imports, data that no test asks for, the heads of its definitions, and the tested names."""
    kept, named = [], set[str]()
    for node in tree(source).body:
        names = binds(node)
        if isinstance(node, IMPORTS) or (_loads_data(node) and names.isdisjoint(tested)):
            kept.append(ast.unparse(node))
        elif isinstance(node, DEFINITIONS):
            if isinstance(node, ast.ClassDef):
                node.body = [part for part in node.body if isinstance(part, FUNCTIONS)] or [ast.Expr(ast.Constant(...))]
            kept.append(_without_bodies(ast.unparse(node), None, "..."))
        else:
            kept += [f"{name} = ..." for name in sorted(names - named) if name in tested]
            named |= names
    return "\n".join(kept if any(text.endswith("...") for text in kept) else [*kept, "..."])


def blank_module(source: str, asked: Collection[str], stub: str) -> str:
    """The module with stubs for the `asked` definitions and their helpers, or for all if it has none of those."""
    body = tree(source).body
    tasks = [node for node in body if binds(node).intersection(asked)] or body
    if any(map(_is_unwritten, _functions(tasks))):  # it is the students' version already
        return source
    lines = source.split("\n")
    marked = [node for node in body if _TO_DO.search("\n".join(lines[node.lineno - 1 : node.end_lineno]))]
    names = {
        name for node in [*marked, *body] for name in binds(node, imported=False) if node in marked or name in asked
    }
    names = rests_on(names, [(binds(node), uses(node)) for node in body])
    for node in reversed(body):
        if isinstance(node, ast.Assign | ast.AnnAssign) and (values := sorted(binds(node).intersection(asked))):
            lines[node.lineno - 1 : node.end_lineno] = [f"{name} = ..." for name in values]
    return _without_bodies("\n".join(lines), names or None, stub)


def _without_bodies(source: str, names: Collection[str] | None, stub: str) -> str:
    lines = source.split("\n")
    chosen = [node for node in tree(source).body if names is None or binds(node).intersection(names)]
    for function in reversed(list(_functions(chosen))):
        indent, last = " " * (function.col_offset + 4), function.end_lineno
        body = function.body[: ast.get_docstring(function) is not None]
        first = min(node.lineno for node in [function, *function.decorator_list])
        function.body = [*body, ast.Pass()]
        head = ast.unparse(function).split("\n")[:-1]
        lines[first - 1 : last] = [indent[4:] + line for line in head] + [indent + line for line in stub.split("\n")]
    return "\n".join(lines)


def _functions(nodes: list[ast.stmt]) -> Iterator[ast.FunctionDef | ast.AsyncFunctionDef]:
    for node in nodes:
        if isinstance(node, FUNCTIONS):
            yield node
        elif isinstance(node, ast.ClassDef):
            yield from _functions(node.body)


def _is_unwritten(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    has_gap = any(is_blank(node) and not isinstance(node, ast.Pass) for node in function.body)
    return (has_gap or is_stub(function)) and not function.decorator_list and not function.name.startswith("_")


def _loads_data(node: ast.stmt) -> bool:
    match node:
        case ast.Assign([ast.Name()], ast.Call(reader, [ast.Constant(str()), *_])):
            return bool(_READS.fullmatch(ast.unparse(reader)))
    return False
