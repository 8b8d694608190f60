"""Takes a solution's source apart: what defines a name, and the stub that a student gets in its place."""

import ast
import copy
import re
import textwrap
from collections.abc import Collection

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


def plain_python(source: str) -> str:
    """A cell with `pass` in place of its magics and shell commands."""
    try:
        ast.parse(source)
    except SyntaxError:
        return re.sub(r"^([ \t]*)(%%?[a-zA-Z]|![^=]).*", r"\1pass", source, flags=re.M)
    return source


def imports(tree: ast.Module) -> list[str]:
    return [ast.unparse(node) for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]


def functions(tree: ast.Module) -> set[str]:
    return {node.name for node in tree.body if isinstance(node, DEFINITIONS)}


def uses(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def binds(node: ast.AST) -> set[str]:
    """The top-level names that code defines, assigns, or changes as in `x[0] = 1` and `x.append(1)`."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.Subscript(ast.Name(name), ctx=ast.Store()) | ast.Attribute(ast.Name(name), ctx=ast.Store()):
            return {name}
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend" | "update" | "add" | "sort"))):
            return {name}
        case ast.comprehension():
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in binds(child)}


def definitions(tree: ast.Module, name: str, others: Collection[str]) -> list[ast.stmt]:
    """The statements that define `name`, with those of the helpers that it uses, but for `others`."""
    wanted, found = {name}, list[ast.stmt]()
    while (nodes := [node for node in tree.body if binds(node) & wanted]) != found:
        found = nodes
        wanted |= {used for node in nodes for used in uses(node) if used not in others}
    return found


def text(node: ast.stmt, source: str) -> str:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    return "\n".join(source.split("\n")[first - 1 : node.end_lineno])


def stub(tree: ast.Module, name: str, source: str) -> str:
    for node in reversed(tree.body):
        if isinstance(node, DEFINITIONS) and node.name == name:
            return _stub(node, source, "")
    return f"{name} = ...  # your answer"


def _stub(node: ast.FunctionDef | ast.ClassDef, source: str, indent: str) -> str:
    """The signature without annotations, and the docstring as it is written."""
    inner = indent + "    "
    docstring = [text(node.body[0], source)] if ast.get_docstring(node) and node.body[0].lineno > node.lineno else []
    docstring = [textwrap.indent(textwrap.dedent(lines), inner) for lines in docstring]
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, ast.FunctionDef) and not re.match("_[^_]", part.name)]
        body = docstring + [_stub(method, source, inner) for method in methods]
        return f"{indent}class {node.name}:\n" + "\n\n".join(body or [f"{inner}pass"])
    arguments = copy.deepcopy(node.args)
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    kept = [
        mark for mark in map(ast.unparse, node.decorator_list) if mark in ("property", "staticmethod", "classmethod")
    ]
    head = [*(f"{indent}@{mark}" for mark in kept), f"{indent}def {node.name}({ast.unparse(arguments)}):"]
    return "\n".join([*head, *docstring, f"{inner}raise NotImplementedError"])
