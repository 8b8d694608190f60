"""Takes a solution's source apart: what defines a name, and the stub that a student gets in its place."""

import ast
import builtins
import copy
import json
import re
import textwrap
from collections.abc import Collection, Sequence
from itertools import dropwhile

from ..notebook import analysis
from ..notebook.work import without_magics

BLANK = "# Your code here"


def plain_python(source: str) -> str:
    try:
        ast.parse(source)
    except SyntaxError:
        return without_magics(source)
    return source


def imports(tree: ast.Module, private: Collection[str] = ()) -> list[str]:
    """The import statements, except those of the `private` modules."""
    found = [node for node in tree.body if isinstance(node, analysis.IMPORTS)]
    return [ast.unparse(node) for node in found if analysis.imports(node).isdisjoint(private)]


def rests_on(statements: Sequence[ast.stmt], names: Collection[str], others: Collection[str] = ()) -> set[str]:
    """These names and all that they depend on, without following the names in `others`."""
    imported = analysis.imported_names(statements)
    steps = [(analysis.makes(node) - imported, analysis.uses(node).difference(others)) for node in statements]
    return analysis.rests_on(names, steps)


def definitions(tree: ast.Module, name: str, others: Collection[str]) -> list[ast.stmt]:
    """The statements that define `name` and the helpers that it uses, except the helpers in `others`."""
    wanted = rests_on(tree.body, [name], others) - analysis.imported_names(tree.body) | {name}
    return [node for node in tree.body if analysis.makes(node) & wanted]


def is_empty_mapping(node: ast.stmt) -> bool:
    return isinstance(node, ast.Assign | ast.AnnAssign) and ast.unparse(node).endswith(("= {}", "= dict()"))


def is_collection(node: ast.stmt) -> bool:
    """Whether a constant holds more than one plain value."""
    return any(
        isinstance(part, ast.Call) or getattr(part, "elts", 0) or getattr(part, "keys", 0) for part in ast.walk(node)
    )


def entry(node: ast.stmt) -> str | None:
    """The target of `results["a"] = 1`, if the value does not come from what that entry held before."""
    match node:
        case ast.Assign([ast.Subscript(ast.Name(name), ast.Constant(str(key)))], value):
            reads = [part for part in ast.walk(value) if key in (getattr(part, "attr", 0), getattr(part, "value", 0))]
            return None if reads else f"{name}[{json.dumps(key, ensure_ascii=False)}]"
    return None


def text(node: ast.stmt, source: str) -> str:
    """A top-level statement as it is written, without others that share its lines."""
    decorators = "".join(f"@{ast.unparse(mark)}\n" for mark in getattr(node, "decorator_list", []))
    return decorators + (ast.get_source_segment(source, node) or "")


def stub(tree: ast.Module, name: str, source: str, known: Collection[str] = (), classes: Collection[str] = ()) -> str:
    """`known` holds the names that the starter sets above the stub, and `classes` those that have stubs there."""
    for node in reversed(tree.body):
        if isinstance(node, analysis.DEFINITIONS) and node.name == name:
            return _stub(node, source, "", known, classes)
    return variable(name)


def without_own_parameters(tree: ast.Module, name: str, text: str, code: Collection[ast.Module]) -> ast.Module:
    """The cell without a function's last defaults, if the task's text shows a call and nothing uses or names them.

    They are part of the solution, as the bounds in `is_bst(root, low=-inf, high=inf)` are. `code` has every cell.
    """
    told = re.findall(rf"\b{name}\(((?:[^()]|\([^()]*\))+)\)", text)
    tree = copy.deepcopy(tree)
    function = next((it for it in reversed(tree.body) if isinstance(it, ast.FunctionDef) and it.name == name), None)
    parts = [it for cell in code for node in cell.body if getattr(node, "name", "") != name for it in ast.walk(node)]
    uses = [it for it in parts if isinstance(it, ast.Name) and it.id == name]
    calls = [it for it in parts if isinstance(it, ast.Call) and it.func in uses]
    passed = [*told, *(ast.unparse(it) for call in calls for it in call.args if isinstance(it, ast.Starred))]
    keywords = {it.arg for call in calls for it in call.keywords}
    is_open = None in keywords or len(calls) < len(uses) or any(re.search(r"\*|\.\.\.|…", it) for it in passed)
    if not function or not told or is_open or function.args.vararg or function.args.posonlyargs:
        return tree
    words = keywords.union(re.findall(r"\w+", f"{text} {ast.get_docstring(function) or ''}"))
    most = max([*(it.count(",") + 1 for it in told), *(len(it.args) for it in calls)])
    arguments = function.args
    while arguments.defaults and len(arguments.args) > most and arguments.args[-1].arg not in words:
        del arguments.args[-1], arguments.defaults[-1]
    while arguments.kwonlyargs and arguments.kw_defaults[-1] and arguments.kwonlyargs[-1].arg not in words:
        del arguments.kwonlyargs[-1], arguments.kw_defaults[-1]
    return tree


def variable(target: str) -> str:
    return f"{target} = ...  # your answer"


def _stub(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef,
    source: str,
    indent: str,
    known: Collection[str],
    classes: Collection[str] = (),
) -> str:
    """The signature without annotations, and the docstring as it is written."""
    inner = indent + "    "
    written = ast.get_docstring(node) and ast.get_source_segment(source, node.body[0])
    docstring = [textwrap.indent(textwrap.dedent(" " * node.body[0].col_offset + written), inner)] if written else []
    docstring = [inner + lines.lstrip() for lines in docstring]
    if isinstance(node, ast.ClassDef):
        methods = [part for part in node.body if isinstance(part, ast.FunctionDef) and not re.match("_[^_]", part.name)]
        body = docstring + [_stub(method, source, inner, known) for method in _constructor(node) + methods]
        bases = _bases(node, {*known, *classes}) if methods else ""  # without methods, they are the answer
        return f"{indent}class {node.name}{bases}:\n" + "\n\n".join(body or [f"{inner}pass"])
    kept = [it for it in map(ast.unparse, node.decorator_list) if it in ("property", "staticmethod", "classmethod")]
    word = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
    head = [*(f"{indent}@{mark}" for mark in kept), f"{indent}{word} {node.name}({_parameters(node.args, known)}):"]
    return "\n".join([*head, *docstring, f"{inner}raise NotImplementedError"])


def _bases(node: ast.ClassDef, known: Collection[str]) -> str:
    """Those that the starter has. A named tuple would refuse the stub's constructor."""
    bases = [ast.unparse(it) for it in node.bases if analysis.uses(it) <= {*vars(builtins), *known}]
    bases = [it for it in bases if not it.endswith("NamedTuple")]
    return f"({', '.join(bases)})" if bases else ""


def _constructor(node: ast.ClassDef) -> list[ast.FunctionDef]:
    """The `__init__` that a dataclass or a named tuple gets from its fields."""
    kinds = " ".join(map(ast.unparse, [*node.decorator_list, *node.bases]))
    has_own = any("__init__" in analysis.binds(part) for part in node.body)
    if has_own or not re.search(r"\b(dataclass|NamedTuple)\b", kinds):
        return []
    fields = [part for part in node.body if isinstance(part, ast.AnnAssign)]
    fields = [it for it in fields if not re.search(r"\b(ClassVar|KW_ONLY|init=False)\b", ast.unparse(it))]
    names = ["self", *(ast.unparse(it.target) for it in fields)]
    arguments = ast.arguments([], list(map(ast.arg, names)), None, [], [], None, [])
    arguments.defaults = [it.value or ast.Constant(...) for it in dropwhile(lambda it: not it.value, fields)]
    return [ast.FunctionDef(name="__init__", args=arguments, body=[ast.Pass()], decorator_list=[])]


def _parameters(arguments: ast.arguments, known: Collection[str]) -> str:
    """A default that names something which the starter lacks becomes `...`, so that the stub runs."""

    def plain(default: ast.expr) -> ast.expr:
        return default if analysis.uses(default) <= {*vars(builtins), *known} else ast.Constant(...)

    arguments = copy.deepcopy(arguments)
    for argument in ast.walk(arguments):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    arguments.defaults = [plain(default) for default in arguments.defaults]
    arguments.kw_defaults = [default and plain(default) for default in arguments.kw_defaults]
    return ast.unparse(arguments)
