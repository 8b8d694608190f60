"""Takes a solution out of code in which no marker says where it is."""

import ast
import re
from collections.abc import Collection, Iterator
from typing import Any

from ..notebook.analysis import DEFINITIONS, IMPORTS, binds, is_blank, is_stub, rests_on, uses
from .code import tree

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_READS = re.compile(r"(\w+\.)*(read\w*|load\w*|genfromtxt|imread)")
_TO_DO = re.compile(r"#.*\b(YOUR CODE HERE|TODO|FIXME)\b", re.I)


def blank_cell(source: str, tested: Collection[str], asked: Collection[str], lost: Collection[str]) -> str:
    """A cell with only its imports, data that no test asks for, the heads of its definitions, and the tested names.

    An import of an `asked` name is itself an answer. The `lost` names are those that the starter's other cells lack.
    """
    kept, named, lost = [], set[str](), {*lost, *asked}
    for node in tree(source).body:
        names = binds(node)
        if isinstance(node, IMPORTS):
            node.names = [alias for alias in node.names if binds(alias).isdisjoint(asked)]
            kept += [ast.unparse(node)] if node.names else []
            kept += [f"{name} = ..." for name in sorted(names.intersection(asked))]
        elif _loads_data(node) and names.isdisjoint(tested) and lost.isdisjoint(uses(node)):
            kept.append(ast.unparse(node))
            lost -= names
        elif isinstance(node, DEFINITIONS):
            _trim_head(node, lost)
            kept.append(_without_bodies(ast.unparse(node), None, "..."))
            lost -= names if isinstance(node, ast.ClassDef) else set()
        else:
            kept += [f"{name} = ..." for name in sorted(names - named) if name in tested]
            named |= names
            lost |= names
    return "\n".join(kept if any(text.endswith("...") for text in kept) else [*kept, "..."])


def _trim_head(node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef, lost: set[str]) -> None:
    """Take out the parts of a definition that would raise an error without the `lost` names."""
    node.decorator_list = [it for it in node.decorator_list if lost.isdisjoint(uses(it))]
    if isinstance(node, ast.ClassDef):
        node.bases = [it for it in node.bases if lost.isdisjoint(uses(it))]
        methods = [it for it in node.body if isinstance(it, FUNCTIONS)]
        for method in methods:
            _trim_head(method, lost.union(*(binds(it) for it in node.body if it not in methods)))
        node.body = [*methods] or [ast.Expr(ast.Constant(...))]
        return

    def safe(value: Any) -> Any:
        return ast.Constant(...) if value and lost & uses(value) else value

    arguments, node.returns = node.args, safe(node.returns)
    arguments.defaults, arguments.kw_defaults = [*map(safe, arguments.defaults)], [*map(safe, arguments.kw_defaults)]
    for argument in (it for it in ast.walk(arguments) if isinstance(it, ast.arg)):
        argument.annotation = safe(argument.annotation)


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


def left_solved(worked: str, given: str) -> list[str]:
    """The functions, methods and values that the students' copy of a module has in full."""
    whole, body = {ast.dump(node) for node in ast.walk(tree(worked)) if isinstance(node, ast.stmt)}, tree(given).body
    nodes: list[ast.stmt] = [node for node in _functions(body) if not _is_unwritten(node)]
    nodes += [node for node in body if isinstance(node, ast.Assign | ast.AnnAssign) and not is_stub(node)]
    return [name for node in nodes if ast.dump(node) in whole for name in sorted(binds(node))]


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
