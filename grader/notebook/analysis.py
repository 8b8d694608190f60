"""What code does to a notebook's top-level names, read from its syntax tree."""

import ast
from collections.abc import Iterable, Iterator, Sequence

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)


def binds(node: ast.AST, imported: bool = True) -> set[str]:
    """The names that running the code gives a value: by any kind of assignment, a definition or an import.

    The names that `from module import *` binds cannot be known, and are left out.
    """
    found = set()
    for part in running_parts(node):
        match part:
            case ast.Name(name, ast.Store()) | ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)):
                found.add(name)
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                found.add(name)
            case ast.alias(name, asname) if imported and name != "*":
                found.add(asname or name.partition(".")[0])
    return found


def changes(node: ast.AST) -> set[str]:
    """The names whose objects the code surely changes in place, as `x[0] = 1`, `x.a += 1` and `del x[0]` do."""
    parts = [part for part in running_parts(node) if isinstance(part, ast.Subscript | ast.Attribute)]
    return {name for part in parts if not isinstance(part.ctx, ast.Load) and (name := root(part))}


def may_change(node: ast.AST) -> set[str]:
    """The names in `changes`, and each name passed to a call whose result is unused, as that call may change it.

    This gives `x` for `x.sort()` and `np.fill_diagonal(x, 0)`, but also for `print(x)`, and `np` for `np.seterr()`.
    """
    calls = [it.value for it in running_parts(node) if isinstance(it, ast.Expr) and isinstance(it.value, ast.Call)]
    owners = [call.func for call in calls if isinstance(call.func, ast.Attribute)]
    handed = [*owners, *(it for call in calls for it in [*call.args, *(keyword.value for keyword in call.keywords)])]
    return changes(node) | {name for part in handed if (name := root(part))}


def makes(node: ast.AST) -> set[str]:
    """The names that code may give a value or change, but not by importing them."""
    return binds(node, imported=False) | may_change(node)


def root(node: ast.AST) -> str | None:
    """The name that an expression such as `table.loc[0].x` begins with, if it calls nothing on the way."""
    while isinstance(node, ast.Subscript | ast.Attribute | ast.Starred):
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


def uses(node: ast.AST) -> set[str]:
    """The top-level names that the code reads, now or when a function that it defines is called."""
    match node:
        case ast.Name(name, context):
            return set() if isinstance(context, ast.Store) else {name}
        case ast.AugAssign(ast.Name(name), value=value):
            return {name} | uses(value)
    found = {name for child in ast.iter_child_nodes(node) for name in uses(child)}
    if isinstance(node, _FUNCTIONS):
        body = node.body if isinstance(node.body, list) else [node.body]
        own = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}.union(*map(binds, body))
        own -= {name for part in ast.walk(node) if isinstance(part, ast.Global) for name in part.names}
        return found - own | uses(node.args)
    return found.difference(*(binds(loop.target) for loop in getattr(node, "generators", [])))


def inputs(tree: ast.Module) -> set[str]:
    """The names that a cell reads before it sets them."""
    found, bound = set[str](), set[str]()
    for node in tree.body:
        own = binds(node.target) if isinstance(node, ast.For) else set()
        found |= uses(node) - bound - own
        bound |= binds(node)
    return found


def rests_on(names: Iterable[str], statements: Sequence[tuple[set[str], set[str]]]) -> set[str]:
    """These names and all that they depend on. Each statement is given as the names that it sets and that it reads."""
    found = set(names)
    while more := {name for sets, reads in statements if sets & found for name in reads} - found:
        found |= more
    return found


def imports(node: ast.AST) -> set[str]:
    """The top-level packages that the code imports, in functions too."""
    parts = list(ast.walk(node))
    found = [alias.name for part in parts if isinstance(part, ast.Import) for alias in part.names]
    found += [part.module or "" for part in parts if isinstance(part, ast.ImportFrom)]
    return {name.partition(".")[0] for name in found}


def imported_names(statements: Iterable[ast.stmt]) -> set[str]:
    """The names that the import statements among these bind."""
    return {name for node in statements if isinstance(node, IMPORTS) for name in binds(node)}


def is_placeholder(node: ast.stmt) -> bool:
    """Whether a statement is `pass`, `...` or `raise NotImplementedError`."""
    match node:
        case ast.Raise(ast.Name("NotImplementedError") | ast.Call(ast.Name("NotImplementedError"))) | ast.Pass():
            return True
    return isinstance(node, ast.Expr) and _is_ellipsis(node.value)


def is_blank(node: ast.stmt) -> bool:
    """Whether a statement is surely unanswered: a placeholder, `x = ...`, or a definition with only these."""
    if isinstance(node, DEFINITIONS):
        body = node.body[ast.get_docstring(node) is not None :]
        return all(map(is_blank, body)) and not getattr(node, "bases", [])  # a subclass may be whole without a body
    has_gap = isinstance(node, ast.Assign | ast.AnnAssign | ast.Return) and _is_ellipsis(node.value)
    return has_gap or is_placeholder(node)


def is_stub(node: ast.stmt) -> bool:
    """Whether a statement may be a starter's. Unlike `is_blank`, this counts `x = None`, which can be an answer too."""
    match node:
        case ast.Expr(ast.Constant()):
            return True
        case ast.Assign(value=ast.Constant(value)) | ast.Return(ast.Constant(value)):
            return value is None or value is ...
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return all(map(is_stub, node.body))
        case ast.ClassDef():
            # A starter may give the constructor.
            return all(is_stub(part) for part in node.body if getattr(part, "name", "") != "__init__")
    return is_placeholder(node)


def _is_ellipsis(node: ast.AST | None) -> bool:
    return isinstance(node, ast.Constant) and node.value is ...


def is_starter_stub(node: ast.stmt) -> bool:
    """Whether this is a stub with `...` or NotImplementedError. `best = None` and an empty function may be meant."""
    if not isinstance(node, (*DEFINITIONS, ast.Assign)) or not is_stub(node):
        return False
    return any(isinstance(part, ast.Raise) or _is_ellipsis(part) for part in ast.walk(node))


def running_parts(node: ast.AST) -> Iterator[ast.AST]:
    """The parts of the code that act on top-level names when it runs: not bodies of definitions, nor bare `x: int`."""
    pending = [node]
    while pending:
        yield (part := pending.pop())
        if isinstance(part, ast.comprehension):
            pending += [part.iter, *part.ifs]
        elif not isinstance(part, (*DEFINITIONS, ast.Lambda)) and not (type(part) is ast.AnnAssign and not part.value):
            pending += ast.iter_child_nodes(part)
