"""Tells from its code whether an answer, or a helper that it uses, calls itself."""

import ast
import graphlib
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from ..notebook import analysis
from ..notebook.history import History

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
SPECIAL = ("len", "str", "repr", "iter")  # built-in functions that call a method
PURE = ("len", "range", "sum", "min", "max", "abs", "int", "isinstance", "enumerate")
OwnImports = Callable[[str, History], list[tuple[str, History]]]  # where a name comes from, if from a student's module


class ScopedFunction(NamedTuple):
    node: Any
    around: tuple[Any, ...]  # the functions that it is defined in, innermost first
    history: History


def is_recursive(name: str, history: History, imported: OwnImports) -> bool:
    """Whether the functions that the name leads to use each other in a circle. Passing one to `map` is a use too."""
    graph: dict[ast.AST, list[ast.AST]] = {}
    pending = list(_global(name, history, imported))
    for function in pending:
        if function.node not in graph:
            used = list(_used(function, imported))
            graph[function.node] = [it.node for it in used]
            pending += used
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError:
        return True
    return False


def _global(name: str, history: History, imported: OwnImports, of_calls: bool = True) -> Iterator[ScopedFunction]:
    """The functions and methods that a top-level name holds. With `of_calls`, also those that computed its value."""
    pending, seen = [(name, history)], set[int]()
    for wanted, moment in pending:
        for inner, module in imported(wanted, moment):
            yield from _global(inner, module, lambda name, history: [])
        for index in set(moment.makers(wanted)) - seen:
            seen.add(index)
            statement = moment.statements[index]
            if of_calls or not isinstance(statement.node, ast.ClassDef):
                yield from (
                    ScopedFunction(it, (), history) for it in _parts(statement.node) if isinstance(it, FUNCTIONS)
                )
            called = {ast.unparse(it.func) for it in statement.calls if not of_calls}
            pending += [(it, moment.at(index)) for it in statement.reads - called if not statement.is_code]


def _used(function: ScopedFunction, imported: OwnImports) -> Iterator[ScopedFunction]:
    node, history = function.node, function.history
    scopes = (node, *function.around)
    names = [_locals(scope) for scope in scopes]
    parts = [it for statement in _body(node) for it in _parts(statement)]
    idle = _idle_calls(node, parts)
    for part in (it for it in parts if it not in idle):
        match part:
            case ast.Lambda() if not any(part in named for named in names[0].values()):
                yield ScopedFunction(part, scopes, history)
            case ast.Name(name, ast.Load()) if name in SPECIAL and getattr(node, "name", "") == f"__{name}__":
                yield function
            case ast.Name(name, ast.Load()):
                if (depth := next((at for at, it in enumerate(names) if name in it), None)) is None:
                    yield from _global(name, history, imported, of_calls=False)
                else:
                    yield from (ScopedFunction(it, scopes[depth:], history) for it in names[depth][name])
            case ast.Call(ast.Attribute(owner, name)) if not ast.unparse(owner).startswith("super("):
                classes = [it.node for it in history.statements[: history.end] if isinstance(it.node, ast.ClassDef)]
                methods = (it for one in {it.name: it for it in classes}.values() for it in one.body)
                yield from (ScopedFunction(it, (), history) for it in methods if getattr(it, "name", "") == name)


def _idle_calls(function: Any, parts: list[ast.AST]) -> list[ast.AST]:
    """The function's name in its calls of itself that do none of the work: on fixed values, or for an unused result.

    A result goes unused with good reason if the function changes something, prints or calls other code.
    """
    name, nodes = getattr(function, "name", ""), list(ast.walk(function))
    calls = [it for it in parts if isinstance(it, ast.Call) and ast.unparse(it.func) == name]
    fixed = [it for it in calls if it.args and not it.keywords and not analysis.uses(ast.Tuple(it.args, ast.Load()))]
    has_effect = any(
        isinstance(it, ast.Global | ast.Nonlocal | ast.Raise | ast.Assert)
        or (isinstance(it, ast.Subscript | ast.Attribute) and not isinstance(it.ctx, ast.Load))
        or (isinstance(it, ast.AugAssign) and analysis.root(it.target) not in _numbers(nodes))
        or (isinstance(it, ast.Call) and ast.unparse(it.func) not in (name, *PURE))
        for it in nodes
    )
    unused = [] if has_effect else [it.value for it in parts if isinstance(it, ast.Expr) and it.value in calls]
    return [it.func for it in calls if it in fixed or it in unused]


def _numbers(nodes: list[ast.AST]) -> set[str]:
    """The names that are set to a number or to text, which `+=` cannot change in place."""
    return {
        name for it in nodes if type(it) is ast.Assign and type(it.value) is ast.Constant for name in analysis.binds(it)
    }


def _body(function: Any) -> list[ast.AST]:
    """Its statements, up to one that ends it."""
    if isinstance(function, ast.Lambda):
        return [function.body]
    ends = [at + 1 for at, it in enumerate(function.body) if isinstance(it, ast.Return | ast.Raise)]
    return function.body[: min(ends, default=None)]


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    """The node and all within it, except the insides of functions and what `if False` skips."""
    yield node
    match node:
        case ast.If(ast.Constant(test), _, children) | ast.While(ast.Constant(test), _, children) if not test:
            yield from (part for child in children for part in _parts(child))
        case _ if not isinstance(node, FUNCTIONS):
            yield from (part for child in ast.iter_child_nodes(node) for part in _parts(child))


def _locals(function: Any) -> dict[str, list[ast.AST]]:
    """Each local name, with the functions that it is given."""
    found: dict[str, list[ast.AST]] = {it.arg: [] for it in ast.walk(function.args) if isinstance(it, ast.arg)}
    found |= {name: [] for statement in _body(function) for name in analysis.binds(statement)}
    for part in (it for statement in _body(function) for it in _parts(statement)):
        match part:
            case ast.FunctionDef(name) as value:
                found.setdefault(name, []).append(value)
            case ast.Assign([ast.Name(name)], ast.Lambda() as short):
                found.setdefault(name, []).append(short)
    return found
