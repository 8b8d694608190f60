"""Takes a solution's source apart: what defines a name, and the stub that a student gets in its place."""

import ast
import builtins
import copy
import re
import textwrap
from collections.abc import Collection
from itertools import dropwhile

from bayesgrade.notebook.work import without_magics

DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
CHANGING = ("append", "extend", "insert", "update", "add", "sort", "fit")  # methods that change their object


def plain_python(source: str) -> str:
    try:
        ast.parse(source)
    except SyntaxError:
        return without_magics(source)
    return source


def imports(tree: ast.Module, private: Collection[str] = ()) -> list[str]:
    """The import statements, but for those of the `private` modules."""
    found = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    return [ast.unparse(node) for node in found if modules(node).isdisjoint(private)]


def modules(node: ast.AST) -> set[str]:
    """The top-level packages that code imports."""
    match node:
        case ast.Import(names):
            return {alias.name.partition(".")[0] for alias in names}
        case ast.ImportFrom(module):
            return {(module or "").partition(".")[0]}
    return {name for child in ast.iter_child_nodes(node) for name in modules(child)}


def uses(node: ast.AST) -> set[str]:
    """The names that code reads, but for a function's or a comprehension's own."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    found = {name for child in ast.iter_child_nodes(node) for name in uses(child)}
    if isinstance(node, ast.FunctionDef | ast.Lambda):
        own = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
        own |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
        own -= {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}
        return found - own | uses(node.args)
    return found - {name for loop in getattr(node, "generators", []) for name in binds(loop.target)}


def is_literal(node: ast.AST) -> bool:
    """Whether code needs nothing but what Python provides."""
    return uses(node) <= vars(builtins).keys()


def binds(node: ast.AST) -> set[str]:
    """The top-level names that code defines, assigns, or changes as in `x[0] = 1` and `x.append(1)`."""
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(name, ast.Store()):
            return {name}
        case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store()):
            return _root(node)
        case ast.Expr(ast.Call(ast.Attribute(owner, method), keywords=keywords)):
            return _root(owner) if method in CHANGING or any(it.arg == "inplace" for it in keywords) else set()
        case ast.comprehension():
            return set()
    return {name for child in ast.iter_child_nodes(node) for name in binds(child)}


def _root(node: ast.expr) -> set[str]:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def definitions(tree: ast.Module, name: str, others: Collection[str]) -> list[ast.stmt]:
    """The statements that define `name`, with those of the helpers that it uses, but for `others`."""
    wanted, found = {name}, list[ast.stmt]()
    while (nodes := [node for node in tree.body if binds(node) & wanted]) != found:
        found = nodes
        wanted |= {used for node in nodes for used in uses(node) if used not in others}
    return found


def text(node: ast.stmt, source: str) -> str:
    """A top-level statement as it is written, without others that share its lines."""
    decorators = "".join(f"@{ast.unparse(mark)}\n" for mark in getattr(node, "decorator_list", []))
    return decorators + (ast.get_source_segment(source, node) or "")


def stub(tree: ast.Module, name: str, source: str) -> str:
    for node in reversed(tree.body):
        if isinstance(node, DEFINITIONS) and node.name == name:
            return _stub(node, source, "")
    return f"{name} = ...  # your answer"


def _stub(node: ast.FunctionDef | ast.ClassDef, source: str, indent: str) -> str:
    """The signature without annotations, and the docstring as it is written."""
    inner = indent + "    "
    written = ast.get_docstring(node) and ast.get_source_segment(source, node.body[0])
    docstring = [textwrap.indent(textwrap.dedent(" " * node.body[0].col_offset + written), inner)] if written else []
    docstring = [inner + lines.lstrip() for lines in docstring]
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, ast.FunctionDef) and not re.match("_[^_]", part.name)]
        body = docstring + [_stub(method, source, inner) for method in _constructor(node) + methods]
        return f"{indent}class {node.name}:\n" + "\n\n".join(body or [f"{inner}pass"])
    kept = [it for it in map(ast.unparse, node.decorator_list) if it in ("property", "staticmethod", "classmethod")]
    head = [*(f"{indent}@{mark}" for mark in kept), f"{indent}def {node.name}({_parameters(node.args)}):"]
    return "\n".join([*head, *docstring, f"{inner}raise NotImplementedError"])


def _constructor(node: ast.ClassDef) -> list[ast.FunctionDef]:
    """The `__init__` that a dataclass or a named tuple gets from its fields."""
    kinds = " ".join(map(ast.unparse, [*node.decorator_list, *node.bases]))
    if not re.search(r"\b(dataclass|NamedTuple)\b", kinds) or "__init__" in set().union(*map(binds, node.body)):
        return []
    fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
    fields = [it for it in fields if not re.search(r"\b(ClassVar|KW_ONLY|init=False)\b", ast.unparse(it))]
    names = ["self", *(ast.unparse(it.target) for it in fields)]
    arguments = ast.arguments([], list(map(ast.arg, names)), None, [], [], None, [])
    arguments.defaults = [it.value or ast.Constant(...) for it in dropwhile(lambda it: not it.value, fields)]
    return [ast.FunctionDef(name="__init__", args=arguments, body=[ast.Pass()], decorator_list=[])]


def _parameters(arguments: ast.arguments) -> str:
    """A default that names something of the solution's becomes `...`, which a starter can run."""

    def plain(default: ast.expr) -> ast.expr:
        return default if is_literal(default) else ast.Constant(...)

    arguments = copy.deepcopy(arguments)
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    arguments.defaults = [plain(default) for default in arguments.defaults]
    arguments.kw_defaults = [default and plain(default) for default in arguments.kw_defaults]
    return ast.unparse(arguments)
