"""What an assignment's code imports and uses, found without running it."""

import ast
import builtins
import re
from collections.abc import Iterable

from bayesgrade.kernel.inside.statements import bound_names
from bayesgrade.notebook.work import parse, parse_cell

_EXAMPLE = re.compile(r"^\s*(?:>>>|\.\.\.) (.*)", re.M)


def has_code(source: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in source.split("\n"))


def statements(source: str) -> str:
    """A doctest's code without its prompts and expected output. Other code is left as it is."""
    return "\n".join(_EXAMPLE.findall(source)) if _is_doctest(source) else source


def tree(source: str) -> ast.Module:
    """Empty if the code does not parse."""
    return parse_cell(statements(source)) or ast.Module([], [])


def imports(sources: Iterable[str]) -> set[str]:
    """The modules that cells import unconditionally; `from a import b` gives a and a.b."""
    found = set()
    for node in (node for source in sources for node in tree(source).body):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            found |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return found


def defined_names(sources: Iterable[str]) -> set[str]:
    return {name for source in sources for node in tree(source).body for name in bound_names(node)}


def tested_names(sources: Iterable[str]) -> set[str]:
    """The names that tests read and do not bind themselves."""
    found = set()
    for source in sources:
        nodes = list(ast.walk(tree(source)))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own = {name.id for name in names if not isinstance(name.ctx, ast.Load)}
        own |= {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
        found |= {name.id for name in names} - own
    return found - set(dir(builtins)) - {"np", "pd", "plt", "math", "env"}


def needed(module: ast.Module, users: Iterable[str]) -> str:
    """The statements of a module that this code rests on."""
    wanted = {name for source in users for name in _names(tree(source))}
    while True:
        kept = [node for node in module.body if _subjects(node) & (wanted | {"*"})]
        if (more := {name for node in kept for name in _names(node)}) <= wanted:
            return ast.unparse(ast.Module(kept, []))
        wanted |= more


def _is_doctest(source: str) -> bool:
    return bool(re.search(r"^\s*>>> ", source, re.M)) and not parse(source)


def _names(node: ast.AST) -> list[str]:
    """In the order of the source."""
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    return [name.id for name in sorted(names, key=lambda name: (name.lineno, name.col_offset))]


def _subjects(node: ast.stmt) -> set[str]:
    """What a statement binds, or else the first name that it touches, as in `table.append(...)`."""
    if bound := bound_names(node):
        return bound
    parts = list(ast.walk(node))
    found = {(part.asname or part.name).partition(".")[0] for part in parts if isinstance(part, ast.alias)}
    found |= {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    found |= {name for part in parts if isinstance(part, ast.Expr | ast.Assign) for name in _names(part)[:1]}
    return found
