"""Makes a lesson's cells, for a starter or for the worked notebook."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile

from ..notebook import analysis
from ..notebook.model import AnswerPlace, Cell
from ..notebook.set_up import with_set_up
from ..notebook.work import parse_cell
from ..notebook.written import PLACEHOLDER, is_check
from . import links, setup, stubs

ANSWER = re.compile(r"^[ \t]*\*\*[Aa]nswer ?\(([^()\n]+)\)(?::\*\*|\*\*:?)", re.M)
END = "<!-- end -->"  # of a model answer that is longer than a paragraph
_END = r"<!-- ?(?i:end) ?-->[ \t]*$"
_PART = re.compile(
    r"^```python[ \t]*\n(?P<code>[\s\S]*?)^```[ \t]*$"
    rf"|{ANSWER.pattern}(?:(?:(?!{ANSWER.pattern})[\s\S])*?{_END}|.*(?:\n(?!#|```python|{ANSWER.pattern}).*\S.*)*)",
    re.M,
)
_MARKS = {
    "given": r"\A\s*#+\s*(begin )?given[ \t#]*$",
    "solution": r"\A\s*#+\s*solution\b|#+ *(begin (solution|hidden tests?)\b|solution( no prompt)?[ \t#:]*$)",
}


def split(text: str) -> list[Cell]:
    """Markdown as cells: each ```python fence is code, and each answer stands alone, up to END or a blank line."""
    cells, start = [], 0
    for part in _PART.finditer(text):
        cells.append(Cell("markdown", text[start : part.start()]))
        cells.append(Cell("markdown", part[0]) if part["code"] is None else Cell("code", part["code"]))
        start = part.end()
    cells.append(Cell("markdown", text[start:]))
    return [Cell(cell.kind, cell.source.strip("\n")) for cell in cells if cell.source.strip()]


def answers(cells: Sequence[Cell]) -> dict[str, str]:
    """Each written question's name, and the text after its marker."""
    return {name: text.strip() for cell in cells for name, text in parts(cell) if name}


def parts(cell: Cell) -> list[tuple[str | None, str]]:
    """A cell's text in order: each model answer with its question's name, and what students get with None."""
    before, *rest = ANSWER.split(cell.source) if cell.kind == "markdown" else [cell.source]
    found: list[tuple[str | None, str]] = [(None, before)]
    for name, text in zip(rest[::2], rest[1::2], strict=True):
        *answer, after = re.split(_END, text, flags=re.M)
        found += [(name, "".join(answer)), (None, after.lstrip("\n"))] if answer else [(name, text)]
    return found


def is_ended(cell: Cell) -> bool:
    return bool(re.search(_END, ANSWER.split(cell.source)[-1], re.M))


def with_answers(cells: Sequence[Cell], texts: Mapping[str, str]) -> list[Cell]:
    """The cells with these answers after the markers, and the placeholder after the others. Metadata is dropped."""
    result = []
    for cell in cells:
        for name, text in parts(cell):
            text = f"**Answer ({name}):**\n\n{texts.get(name) or PLACEHOLDER}" if name else text.rstrip()
            shown = set(links.targets(text)) if cell.attachments else set()
            used = {it: data for it, data in cell.attachments.items() if links.ATTACHMENT + it in shown}
            result += [Cell(cell.kind, text, attachments=used)] if text else []
    return result


def prose(cells: Sequence[Cell]) -> list[str]:
    """The Markdown that students get, without the cells for written answers."""
    given = with_answers([cell for cell in cells if cell.kind == "markdown" and not is_marked(cell, "solution")], {})
    return [cell.source for cell in given if not ANSWER.match(cell.source)]


def answer_places(cells: Sequence[Cell]) -> tuple[AnswerPlace, ...]:
    given = with_answers([cell for cell in cells if cell.kind == "code" or prose([cell]) or answers([cell])], {})
    places, above = [], ""
    for index, cell in enumerate(given):
        for name in answers([cell]):
            code = takewhile(lambda it: it.kind == "code", given[index + 1 :])
            places.append(AnswerPlace(name, above, sum(not is_check(it) for it in code)))
        above = "" if answers([cell]) else "".join(prose([cell])) or above
    return tuple(places)


def is_marked(cell: Cell, word: str) -> bool:
    """Whether the cell has this tag or, if it is code, begins with the word as a comment.

    `given` must be the whole comment, since "# Given a table, fit a line" may head a solution. Text may have the line
    `<!-- given -->`. Other graders' marks of a solution count anywhere in the code.
    """
    tags = cell.metadata.get("tags")
    pattern = _MARKS[word] if cell.kind == "code" else rf"^<!-- ?{word} ?-->"
    return bool(re.search(pattern, cell.source, re.I | re.M)) or (isinstance(tags, list) and word in tags)


def directive(cell: Cell) -> list[str]:
    """The words of a cell that begins with `%task` or `%check`; none for any other."""
    words = cell.source.split() if cell.kind == "code" else []
    return words if words[:1] in (["%task"], ["%check"]) else []


def tasks(cells: Sequence[Cell]) -> list[str]:
    return [words[-1] for words in map(directive, cells) if words[:1] == ["%task"]]


def sets(cells: Sequence[Cell], name: str) -> bool:
    """Whether a line of the lesson's own code plainly defines or assigns the name."""
    pattern = re.compile(rf"^((def|class) +{name}\b|{name} *=)", re.M)
    return any(cell.kind == "code" and pattern.search(cell.source) for cell in cells)


def _names_set(cells: Sequence[Cell]) -> set[str]:
    return {name for node in _statements(cells) if not analysis.is_stub(node) for name in analysis.binds(node)}


def _statements(cells: Sequence[Cell]) -> list[ast.stmt]:
    trees = [tree for cell in cells if cell.kind == "code" and (tree := parse_cell(cell.source))]
    return [node for tree in trees for node in tree.body]


def expand(cells: Sequence[Cell], module: str, worked: bool) -> list[Cell]:
    """Replace each `%task NAME` by its stub or its solution. The first solution follows a cell of the imports."""
    tree, names = ast.parse(module), tasks(cells)
    result, shown = [], set[ast.stmt]()
    for cell in cells:
        match directive(cell):
            case ["%task", name] if worked:
                if name == names[0]:
                    result.append(Cell("code", "\n".join(stubs.imports(tree))))
                fresh = [node for node in stubs.definitions(tree, name, names) if node not in shown]
                later = set(names[names.index(name) + 1 :]) - {name}
                fresh = [it for it in fresh if analysis.binds(it) or later.isdisjoint(analysis.uses(it))]
                shown.update(fresh)
                result.append(Cell("code", "\n\n\n".join(stubs.text(node, module) for node in fresh)))
            case ["%task", name] if _is_loaded(result, name):
                result.append(Cell("code", f"{stubs.BLANK}: change {name}"))
            case ["%task", name]:
                result.append(Cell("code", stubs.stub(tree, name, module, _names_set(result))))
            case _ if not worked and is_marked(cell, "solution"):
                result += [Cell("code", stubs.BLANK)] * (cell.kind == "code")
            case _:
                result.append(cell)
    return with_checks(result)


def _is_loaded(cells: Sequence[Cell], name: str) -> bool:
    """Whether the cells read data into the name, which a stub would replace."""
    kinds = setup.kinds(_statements(cells))
    return any(kind is setup.Kind.LOAD and name in analysis.binds(node) for node, kind in kinds.items())


def with_checks(cells: Sequence[Cell]) -> list[Cell]:
    """Replace each `%check QUESTION...` by a self-check."""
    result = list(cells)
    for index, cell in enumerate(cells):
        match directive(cell):
            case ["%check", *questions]:
                listed = ", ".join(f'"{question}"' for question in questions)
                result[index] = Cell("code", f"bayesgrade.check({listed})")
    return result


def named(cells: Sequence[Cell], exercise: str) -> list[Cell]:
    """The cells, with the one that names the exercise and sets up its self-checks, if there are any."""
    return with_set_up(cells, exercise) if any(it.source.startswith("bayesgrade.check(") for it in cells) else [*cells]


def bare(title: str, module: str, names: Sequence[str], private: Collection[str]) -> list[Cell]:
    """The lesson of an exercise that has none: the solution's imports and data, the tasks and a self-check."""
    tree = ast.parse(module)
    loads = [node for node, kind in setup.kinds(tree.body).items() if kind is setup.Kind.LOAD]
    changed = {name for node in tree.body for name in analysis.changes(node)}
    loads = [node for node in loads if analysis.binds(node).intersection(names) <= changed]
    paths = {name for node in loads for name in analysis.uses(node)}.difference(names)
    data = [stubs.text(it, module) for it in tree.body if it in loads or analysis.binds(it, imported=False) & paths]
    code = ["\n".join([*stubs.imports(tree, private), *data]), *(f"%task {name}" for name in names), "%check"]
    return [Cell("markdown", f"# {title}"), *(Cell("code", source) for source in code)]
