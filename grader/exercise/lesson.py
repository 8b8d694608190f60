"""Makes a lesson's cells, for a starter or for the worked notebook."""

import ast
import re
from collections.abc import Mapping, Sequence

from bayesgrade.errors import UserError
from bayesgrade.exercise import stubs
from bayesgrade.notebook.model import Cell
from bayesgrade.notebook.written import PLACEHOLDER

_ANSWER = re.compile(r"^\*\*Answer \(([^()\n]+)\):\*\*", re.M)
_FENCE = re.compile(r"^```python[ \t]*\n(.*?)^```[ \t]*$", re.M | re.S)
_PRIVATE = re.compile(r"\s*#\s*solution\b", re.I)
SELF_CHECK = """\
try:
    import bayesgrade
except ImportError:

    class bayesgrade:
        def check(*questions):
            print("Install bayesgrade to check your work here.")"""


def split(text: str) -> list[Cell]:
    """Markdown as cells: each ```python fence is code, and each answer's marker stands alone."""
    cells = []
    for index, part in enumerate(_FENCE.split(text)):
        pieces = [part] if index % 2 else re.split(r"^(\*\*Answer \(.+\):\*\*)[ \t]*$", part, flags=re.M)
        cells += [Cell("code" if index % 2 else "markdown", piece.strip("\n")) for piece in pieces if piece.strip()]
    return cells


def answers(cells: Sequence[Cell]) -> dict[str, str]:
    """Each written question's name, and the text after its marker."""
    parts = [_ANSWER.split(cell.source) for cell in cells if cell.kind == "markdown"]
    return {name: text.strip() for part in parts for name, text in zip(part[1::2], part[2::2], strict=True)}


def with_answers(cells: Sequence[Cell], texts: Mapping[str, str]) -> list[Cell]:
    """The cells with these answers after the markers, and the placeholder after the others."""
    result = []
    for cell in cells:
        before, *rest = _ANSWER.split(cell.source) if cell.kind == "markdown" else [cell.source]
        if before.strip():
            used = {name: data for name, data in cell.attachments.items() if name in before}
            result.append(Cell(cell.kind, before.rstrip(), attachments=used))
        result += [Cell("markdown", f"**Answer ({name}):**\n\n{texts.get(name) or PLACEHOLDER}") for name in rest[::2]]
    return result


def prose(cells: Sequence[Cell]) -> list[str]:
    """The Markdown that students get, but for the answers' own cells."""
    given = with_answers([cell for cell in cells if cell.kind == "markdown" and not _is_private(cell)], {})
    return [cell.source for cell in given if not _ANSWER.match(cell.source)]


def bare(title: str, module: str, names: Sequence[str]) -> list[Cell]:
    """The lesson of an exercise that has none: the solution's imports, and the tasks."""
    imports = Cell("code", "\n".join(stubs.imports(ast.parse(module))))
    return [Cell("markdown", f"# {title}"), imports, *(Cell("code", f"%task {name}") for name in names)]


def expand(cells: Sequence[Cell], module: str, worked: bool) -> list[Cell]:
    """Replace each `%task NAME` by its stub or its solution, and each `%check QUESTION...` by a self-check."""
    tree = ast.parse(module)
    tasks = [cell.source.split()[-1] for cell in cells if cell.kind == "code" and cell.source.startswith("%task ")]
    result, shown = [], set[ast.stmt]()
    for cell in cells:
        source = cell.source
        match source.split() if cell.kind == "code" else []:
            case ["%task", name]:
                if not (nodes := stubs.definitions(tree, name, tasks)):
                    raise UserError(f"The solution does not define {name}.")
                fresh = [stubs.text(node, module) for node in nodes if node not in shown]
                imports = ["\n".join(stubs.imports(tree))] * (not shown)
                shown.update(nodes)
                source = "\n\n\n".join(imports + fresh).strip() if worked else stubs.stub(tree, name, module)
            case ["%check", *questions]:
                listed = ", ".join(f'"{question}"' for question in questions)
                source = f"bayesgrade.check({listed})"
        result.append(Cell(cell.kind, source))
    if any(cell.source.startswith("%check ") for cell in cells):
        first = next(index for index, cell in enumerate(result) if cell.kind == "code")
        result.insert(first, Cell("code", SELF_CHECK))
    return result


def without_solutions(cells: Sequence[Cell], names: Sequence[str]) -> list[Cell]:
    """A solution notebook as a starter.

    A cell that sets a graded name keeps only its imports and a stub for each. Left out whole are cells marked
    `# solution`, and cells that define functions for none but the solution to use.
    """
    trees = {
        index: ast.parse(stubs.plain_python(cell.source)) for index, cell in enumerate(cells) if cell.kind == "code"
    }
    solving = {index for index, tree in trees.items() if stubs.binds(tree) & set(names)}
    dropped = {index for index, cell in enumerate(cells) if _is_private(cell)}
    while True:
        private = solving | dropped
        secret = {name for index in private & trees.keys() for name in stubs.uses(trees[index])}
        helpers = {
            index
            for index in trees.keys() - private
            for name in stubs.functions(trees[index]) & secret
            if not any(name in stubs.uses(trees[other]) for other in trees.keys() - private - {index})
        }
        if not helpers:
            break
        dropped |= helpers
    result, pending = [], list(names)
    for index, cell in enumerate(cells):
        if index in solving:
            tree, source = trees[index], stubs.plain_python(cell.source)
            here = [name for name in pending if name in stubs.binds(tree)]
            pending = [name for name in pending if name not in here]
            parts = ["\n".join(stubs.imports(tree)), *(stubs.stub(tree, name, source) for name in here)]
            result.append(Cell("code", "\n\n".join(filter(None, parts))))
        elif index not in dropped:
            result.append(cell)
    return result


def _is_private(cell: Cell) -> bool:
    tags = cell.metadata.get("tags")
    tagged = isinstance(tags, list) and "solution" in tags and not _ANSWER.search(cell.source)
    return tagged or (cell.kind == "code" and bool(_PRIVATE.match(cell.source)))
