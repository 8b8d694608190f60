"""What an assignment's code imports and uses, found without running it."""

import ast
import builtins
import re
from collections.abc import Iterable

from ..notebook.analysis import DEFINITIONS, binds, changes, rests_on, uses
from ..notebook.work import parse, parse_cell

TAKES_ALL = re.compile(r"^(?:%run +|from +(?=\S+ +import +\*))([\w.]+?)(?:\.py)?(?!\S)", re.M)  # of a module's names
_EXAMPLE = re.compile(r"^\s*(?:>>>|\.\.\.) (.*)", re.M)


def has_code(source: str) -> bool:
    return any(line.strip() and not line.lstrip().startswith("#") for line in source.split("\n"))


def statements(source: str) -> str:
    """A doctest's code without its prompts and expected output. Other code is left as it is."""
    return "\n".join(_EXAMPLE.findall(source)) if _is_doctest(source) else source


def tree(source: str) -> ast.Module:
    """The code's syntax tree, which is empty if the code does not parse."""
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


def imports_anywhere(nodes: Iterable[ast.stmt]) -> set[str]:
    """Every word of every import, in functions too."""
    parts = [part for node in nodes for part in ast.walk(node) if isinstance(part, ast.Import | ast.ImportFrom)]
    return {word for part in parts for word in re.findall(r"\w+", ast.unparse(part))}


def defined_names(sources: Iterable[str]) -> set[str]:
    return {name for source in sources for node in tree(source).body for name in binds(node, imported=False)}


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
    used = {name for source in users for name in _names(tree(source))}
    wanted = rests_on(used | {"*"}, [(_subjects(node), set(_names(node))) for node in module.body])
    return ast.unparse(ast.Module([node for node in module.body if _subjects(node) & wanted], []))


def stubs_of(given: str, worked: str) -> list[str]:
    """The statements of a starter's cell that an answer replaces or overwrites, such as `total = 0`."""
    before, after = ({ast.unparse(node): node for node in tree(source).body} for source in (given, worked))
    rebound = {name for text, node in after.items() if text not in before for name in binds(node)}
    return [text for text, node in before.items() if text not in after or (is_literal(node) and binds(node) & rebound)]


def is_literal(node: ast.stmt) -> bool:
    """Whether it assigns a value that rests on no name."""
    return isinstance(node, ast.Assign | ast.AnnAssign) and not uses(node.value or node)


def _is_doctest(source: str) -> bool:
    return bool(re.search(r"^\s*>>> ", source, re.M)) and not parse(source)


def _names(node: ast.AST) -> list[str]:
    """The names in the code, in the order of the source."""
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    return [name.id for name in sorted(names, key=lambda name: (name.lineno, name.col_offset))]


def _subjects(node: ast.stmt) -> set[str]:
    """What a statement binds, and the first name that it touches, as in `table.append(...)`."""
    if isinstance(node, ast.ImportFrom) and not binds(node):
        return {"*"}
    calls = [] if isinstance(node, DEFINITIONS) else [part for part in ast.walk(node) if isinstance(part, ast.Expr)]
    return binds(node) | changes(node) | {name for call in calls for name in _names(call)[:1]}
