"""Makes a starter from a solution notebook: what is given, and a place for each answer."""

from collections.abc import Iterator, Mapping

from ..notebook import analysis
from ..notebook.model import Cell
from . import cues, lesson, stubs
from .given import Given
from .sections import Section
from .setup import Kind


def cells(given: Given, replaced: Mapping[int, str] = {}) -> list[Cell]:
    """`replaced` has the code of any cells that are settled already, by index."""
    made = {index: source for section in given.sections for index, source in _code(given, section).items()}
    made |= replaced
    result = []
    for index, cell in enumerate(given.source):
        if index in made:
            result.append(Cell("code", made[index]))
        elif not lesson.is_marked(cell, "solution"):
            result.append(cell)
        else:
            result += [Cell("markdown", f"**Answer ({name}):**") for name in lesson.answers([cell])]
    return result


def notes(given: Given, file: str = "solution.ipynb") -> Iterator[str]:
    """Notes for the author on code that was left out, or kept, on a guess."""
    advice = "If students should get it, begin its cell with the line: # given"
    for index, tree in given.trees.items():
        out = [node for node in tree.body if node not in given.kept]
        if index in given.solving:
            data = [node for node in out if given.kind[node] in (Kind.CONSTANT, Kind.GENERATED, Kind.LOAD)]
            out = [node for node in data if node not in given.answers and index not in given.marked_solution]
        is_comment = not (tree.body or _keeps_comments(given, index) or index in given.marked_solution)
        if text := given.text(out[0]) if out else given.source[index].source.strip() * is_comment:
            first = text.partition("\n")[0][:60]
            yield f"Cell {index + 1} of {file} may solve a task, so the starter lacks `{first}`. {advice}"
    doubted = {given.cell[node] for node in given.kept if given.is_guess(node)}
    if doubted := doubted | {section.cells[0] for section in given.sections if section.comment}:
        yield (
            f"Students get code or comments of {file} that seem to be given, in cell "
            f"{', '.join(str(index + 1) for index in sorted(doubted))}. "
            "Begin each with the line `# given` if that is right, and with `# solution` if not."
        )
    have = {*given.names, *(name for node in given.kept for name in analysis.binds(node))}
    made = {name for node in given.statements for name in analysis.binds(node)}
    for index in sorted(given.marked_given):
        if lacking := analysis.uses(given.trees[index]) & made - have:
            yield f"The given cell {index + 1} of {file} needs {min(lacking)}, which the starter lacks."


def _code(given: Given, section: Section) -> dict[int, str]:
    """What students get of each of a section's code cells."""
    made, stubbed = {}, set[str]()
    indexes = [index for index in section.cells if index in given.trees]
    for index in indexes:
        source, body = given.source[index].source, given.trees[index].body
        if given.kept.issuperset(body) and (_keeps_comments(given, index) or "#" not in source):
            made[index] = source
        else:
            kept = "\n".join(given.text(node) for node in body if node in given.kept)
            made[index] = "\n\n".join(filter(None, [kept, *_stubs(given, index, stubbed)]))
    open_cells = [index for index in indexes if _lacks_work(given, index)]
    if open_cells and section.text and not stubbed:
        made[open_cells[0]] = f"{made[open_cells[0]]}\n\n{stubs.BLANK}".lstrip()
    if section.comment and section.comment not in made[indexes[0]]:
        made[indexes[0]] = f"{section.comment}\n{made[indexes[0]]}".rstrip()
    return made


def _keeps_comments(given: Given, index: int) -> bool:
    """Whether students get the cell's comments. In other cells, comments may hold an answer."""
    return index in given.marked_given or given.is_offered(index)


def _lacks_work(given: Given, index: int) -> bool:
    body, section = given.trees[index].body, given.section[index]
    if index in given.marked_given or (index in given.tests and not (section.asks and index == section.cells[0])):
        return False
    return not given.kept.issuperset(body) if body else section.asks and section.cells == [index]


def _stubs(given: Given, index: int, stubbed: set[str]) -> Iterator[str]:
    """Stubs for the cell's answers, and for ungraded functions that its task asks for.

    `stubbed` collects what has a stub already, across all the cells of the task.
    """
    tree, section = given.trees[index], given.section[index]
    source = stubs.plain_python(given.source[index].source)
    for node in (node for node in tree.body if node not in given.kept):
        bound, changed = analysis.binds(node), analysis.changes(node)
        names = [name for name in given.names if name in bound | changed and node in given.answers]
        if isinstance(node, analysis.DEFINITIONS) and section.asks:
            is_alone = [it for it in given.statements if given.section_of(it) is section] == [node]
            names = [node.name] if is_alone or cues.mentions(section.text, node.name) else names
        for name in names:
            before = [it for it in given.statements[: given.statements.index(node)] if name in analysis.binds(it)]
            is_fresh = isinstance(node, analysis.DEFINITIONS) or (name in bound and name not in given.uses[node])
            if before and before[-1] in given.kept and (entry := stubs.entry(node)) and _is_told(given, entry):
                what, stub = entry, stubs.variable(entry)
            elif is_fresh or not before:
                what, stub = (
                    name,
                    stubs.stub(tree, name, source, given.names_above(index), given.classes_above(name, index)),
                )
            else:  # `df = ...` would take away what the task starts from
                what, stub = name, f"{stubs.BLANK}: change {name}"
            if stubbed.isdisjoint([what, name]):
                stubbed.add(what)
                yield stub


def _is_told(given: Given, entry: str) -> bool:
    """Whether the lesson's text names the key of an entry such as `results["a"]`, so that a stub may show it."""
    return entry.partition("[")[2].strip("\"']").lower() in given.prose.lower()
