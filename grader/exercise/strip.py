"""Makes a starter from a solution notebook. A statement is left out unless something shows that it is given."""

import ast
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from bayesgrade.exercise import cues, leaks, lesson, setup, stubs
from bayesgrade.exercise.sections import Section, sections
from bayesgrade.exercise.setup import Kind
from bayesgrade.notebook import analysis
from bayesgrade.notebook.model import Cell


class Stripped:
    """`trees` has each code cell's syntax by its index, `names` are graded, and students do not get `modules`."""

    def __init__(
        self, cells: Sequence[Cell], trees: Mapping[int, ast.Module], names: Sequence[str], modules: Collection[str]
    ) -> None:
        self.source, self.names, self.modules = cells, names, modules
        self.trees = {index: tree for index, tree in trees.items() if not lesson.directive(cells[index])}
        self.cell = {node: index for index, tree in self.trees.items() for node in tree.body}
        self.statements = list(self.cell)
        self.kind = setup.kinds(self.statements)
        self.uses = {node: analysis.uses(node) for node in self.statements}
        self.sections = sections(cells)
        self.section = {index: section for section in self.sections for index in section.cells}
        self.prose = "\n\n".join(lesson.prose(cells))
        self.given = {index for index in self.trees if lesson.is_marked(cells[index], "given")}
        self.marked = {index for index in self.trees if lesson.is_marked(cells[index], "solution")}
        self.tests = leaks.tests(self.trees, names) - self.given
        self.answers = [node for node in self.statements if self._is_answer(node)]
        self.solving = {self.cell[node] for node in self.answers} | self.marked
        self.kept = self._kept()

    @cached_property
    def cells(self) -> list[Cell]:
        made = {index: source for section in self.sections for index, source in self._code(section).items()}
        result = []
        for index, cell in enumerate(self.source):
            if index in made:
                result.append(Cell("code", made[index]))
            elif not lesson.is_marked(cell, "solution"):
                result.append(cell)
            else:
                result += [Cell("markdown", f"**Answer ({name}):**") for name in lesson.answers([cell])]
        return result

    def notes(self) -> Iterator[str]:
        """What was left out without a mark or a graded name to say so, and what was kept on a guess."""
        advice = "If students should get it, begin its cell with the line: # given"
        for index, tree in self.trees.items():
            out = [node for node in tree.body if node not in self.kept]
            if index in self.solving:
                data = [node for node in out if self.kind[node] in (Kind.CONSTANT, Kind.GENERATED)]
                out = [node for node in data if node not in self.answers and index not in self.marked]
            if out:
                first = self._text(out[0]).partition("\n")[0][:60]
                yield f"Cell {index + 1} of solution.ipynb may solve a task, so the starter lacks `{first}`. {advice}"
        doubted = {self.cell[node] for node in self.kept if self._is_guess(node)}
        if doubted := doubted | {section.cells[0] for section in self.sections if section.comment}:
            yield (
                f"Students get code or comments of solution.ipynb that seem to be given, in cell "
                f"{', '.join(str(index + 1) for index in sorted(doubted))}. "
                "Begin each with the line `# given` if that is right, and with `# solution` if not."
            )
        have = {*self.names, *(name for node in self.kept for name in analysis.binds(node))}
        made = {name for node in self.statements for name in analysis.binds(node)}
        for index in sorted(self.given):
            if lacking := analysis.uses(self.trees[index]) & made - have:
                yield f"The given cell {index + 1} of solution.ipynb needs {min(lacking)}, which the starter lacks."

    def _is_answer(self, node: ast.stmt) -> bool:
        """Whether the statement sets a graded name, other than to the value that its task starts from."""
        graded = (analysis.binds(node) | analysis.changes(node)).intersection(self.names)
        if self.cell[node] in self.given or (self.kind[node] is Kind.SYMBOL and not self._section(node).asks):
            return False
        return not all(self._starts(node, name) for name in graded)

    def _starts(self, node: ast.stmt, name: str) -> bool:
        section = self._section(node)
        users = [it for it in self._after(node) if name in self.uses[it] and self.kind[it] is not Kind.LOOK]
        changing = [it for it in users if name in analysis.binds(it) | analysis.may_change(it)]
        is_named = cues.mentions(section.text, name)
        if self.kind[node] is Kind.LOAD:
            if any(self._section(it) is section for it in changing):
                return True
            return not (section.asks and is_named) if changing else bool(users) and not (section.asks or is_named)
        if stubs.is_empty_mapping(node):
            return bool(changing) and stubs.entry(changing[0]) is not None
        is_early = not any(it.asks for it in self.sections[: self.sections.index(section) + 1]) and not is_named
        changing = [it for it in users if name in analysis.binds(it) | analysis.changes(it) or _is_method(it, name)]
        return (is_early or section.offers) and any(self._section(it).asks for it in changing)

    def _kept(self) -> set[ast.stmt]:
        kept, lost = set(), set[str]()
        for node in self.statements:
            bound = analysis.binds(node)
            if self.cell[node] in self.given or (self._is_given(node) and not self.uses[node] & lost):
                kept.add(node)
                lost -= bound
            else:
                asked = {name for name in bound if cues.mentions(self._section(node).text, name)}
                lost |= bound - asked - set(self.names)
        return kept

    def _is_given(self, node: ast.stmt) -> bool:
        index, section, kind = self.cell[node], self._section(node), self.kind[node]
        if node in self.answers or index in self.marked or not analysis.imports(node).isdisjoint(self.modules):
            return False
        if isinstance(node, ast.Pass):  # in place of a magic
            return setup.is_setting_magic(self._text(node)) or self._is_offered(index)
        if kind in (Kind.IMPORT, Kind.SETTING, Kind.LOAD) or analysis.binds(node).intersection(self.names):
            return True
        if kind in (Kind.CONSTANT, Kind.GENERATED, Kind.SYMBOL):
            return self._is_given_data(node)
        if index in self.tests:
            return False
        if self._is_offered(index):
            return not self._is_solutions_own(node)
        if kind is Kind.LOOK and index not in self.solving:
            return not section.text or (section.asks and any(it < index for it in self.solving & set(section.cells)))
        return False

    def _is_given_data(self, node: ast.stmt) -> bool:
        index, section, bound = self.cell[node], self._section(node), analysis.binds(node)
        users = [it for it in self._after(node) if self.uses[it] & bound]
        if any(self.kind[it] in (Kind.LOAD, Kind.SETTING) and it not in self.answers for it in users):
            return True  # a path, a seed
        is_copied = any(isinstance(getattr(it, "value", None), ast.Name) for it in users if it in self.answers)
        if index in self.tests or is_copied or (users and all(self.cell[it] in self.tests for it in users)):
            return False
        if self._is_offered(index) or self.kind[node] is Kind.SYMBOL:
            return True
        is_named = any(cues.mentions(self.prose, name) for name in bound)
        if index in self.solving:
            return is_named and cues.offers(section.text)
        if cues.requests(section.text) and not cues.offers(section.text):
            # Data for a task stands above its answer, in a cell of its own.
            is_alone = all(self.kind[it] is not Kind.WORK for it in self.trees[index].body)
            is_above = any(it > index for it in self.trees.keys() & section.cells)
            return is_alone and is_above and self.kind[node] is Kind.CONSTANT and (is_named or bool(users))
        return is_named or bool(users)

    def _is_offered(self, index: int) -> bool:
        """Whether the cell comes before every task, or its words say that it is given."""
        section = self.section[index]
        comment = self.source[index].source.lstrip().partition("\n")[0]
        if index in self.solving:
            return False
        if comment.startswith("#") and cues.offers(comment):
            return True
        return index < self._first_task or (section.offers and self.solving.isdisjoint(section.cells))

    @cached_property
    def _first_task(self) -> int:
        """The index of its first code cell."""
        tasks = [it for it in self.sections if it.asks or (it.text and self.solving.intersection(it.cells))]
        return min([*self.solving, *(index for it in tasks for index in it.cells), len(self.source)])

    def _is_solutions_own(self, node: ast.stmt) -> bool:
        """Whether early code is a step of the answers: no text parts it from them, or none tells of its function."""
        section, made = self._section(node), stubs.makes(node) - stubs.libraries(self.statements)
        if self.cell[node] >= self._first_task or self.kind[node] is Kind.LOOK or not made & self._needed:
            return False
        if not self.solving.isdisjoint(section.cells):
            return True
        if not isinstance(node, analysis.DEFINITIONS) or section.offers or cues.mentions(self.prose, node.name):
            return False
        early = [it for it in self.statements if self.cell[it] < self._first_task or self.cell[it] in self.given]
        told = {it.name for it in early if isinstance(it, analysis.DEFINITIONS) and cues.mentions(self.prose, it.name)}
        run = [it for it in early if not isinstance(it, analysis.DEFINITIONS)]
        return node.name not in stubs.rests_on(early, told.union(*(self.uses[it] for it in run)))

    @cached_property
    def _needed(self) -> set[str]:
        return stubs.rests_on(self.statements, {name for node in self.answers for name in self.uses[node]})

    def _is_guess(self, node: ast.stmt) -> bool:
        kind, section = self.kind[node], self._section(node)
        if self.cell[node] in self.given or isinstance(node, ast.Pass):
            return False
        if kind is Kind.LOAD:
            return section.asks and bool(analysis.binds(node).intersection(self.names))
        if kind is Kind.CONSTANT:
            return bool(section.text) and not self._is_offered(self.cell[node]) and not stubs.is_empty_mapping(node)
        return kind in (Kind.WORK, Kind.GENERATED)

    def _code(self, section: Section) -> dict[int, str]:
        """What students get of each of a section's code cells."""
        made, stubbed = {}, set[str]()
        indexes = [index for index in section.cells if index in self.trees]
        for index in indexes:
            source, body = self.source[index].source, self.trees[index].body
            is_open = index in self.given or (self._is_offered(index) and index not in self.marked)
            if self.kept.issuperset(body) and (is_open or "#" not in source):
                made[index] = source
            else:
                given = "\n".join(self._text(node) for node in body if node in self.kept)
                made[index] = "\n\n".join(filter(None, [given, *self._stubs(index, stubbed)]))
        open_cells = [index for index in indexes if self._lacks_work(index)]
        if open_cells and section.text and not stubbed:
            made[open_cells[0]] = f"{made[open_cells[0]]}\n\n{stubs.BLANK}".lstrip()
        if section.comment and section.comment not in made[indexes[0]]:
            made[indexes[0]] = f"{section.comment}\n{made[indexes[0]]}".rstrip()
        return made

    def _lacks_work(self, index: int) -> bool:
        body, section = self.trees[index].body, self.section[index]
        if index in self.given or index in self.tests:
            return False
        return not self.kept.issuperset(body) if body else section.asks and section.cells == [index]

    def _stubs(self, index: int, stubbed: set[str]) -> Iterator[str]:
        """For what the cell's answers set, and for other functions that its task names. `stubbed` spans the task."""
        tree, section = self.trees[index], self.section[index]
        source = stubs.plain_python(self.source[index].source)
        for node in (node for node in tree.body if node not in self.kept):
            bound, changed = analysis.binds(node), analysis.changes(node)
            names = [name for name in self.names if name in bound | changed and node in self.answers]
            if isinstance(node, analysis.DEFINITIONS) and section.asks and cues.mentions(section.text, node.name):
                names = [node.name]
            for name in names:
                before = [it for it in self.statements[: self.statements.index(node)] if name in analysis.binds(it)]
                is_fresh = isinstance(node, analysis.DEFINITIONS) or (name in bound and name not in self.uses[node])
                if before and before[-1] in self.kept and (entry := stubs.entry(node)) and self._is_told(entry):
                    what, stub = entry, stubs.variable(entry)
                elif is_fresh or not before:
                    what, stub = name, stubs.stub(tree, name, source)
                else:  # `df = ...` would take away what the task starts from
                    what, stub = name, f"{stubs.BLANK}: change {name}"
                if stubbed.isdisjoint([what, name]):
                    stubbed.add(what)
                    yield stub

    def _is_told(self, entry: str) -> bool:
        """Whether students may know the key of an entry such as `results["a"]`."""
        return entry.partition("[")[2].strip("\"']").lower() in self.prose.lower()

    def _section(self, node: ast.stmt) -> Section:
        return self.section[self.cell[node]]

    def _after(self, node: ast.stmt) -> list[ast.stmt]:
        return self.statements[self.statements.index(node) + 1 :]

    def _text(self, node: ast.stmt) -> str:
        source = self.source[self.cell[node]].source
        if isinstance(node, ast.Pass):
            return source.split("\n")[node.lineno - 1]
        return stubs.text(node, stubs.plain_python(source))


def _is_method(node: ast.stmt, name: str) -> bool:
    """Whether the statement calls a method of the name for its effect."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            return analysis.root(owner) == name
    return False
