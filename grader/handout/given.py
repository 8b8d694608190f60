"""Decides which statements of a solution notebook students get. One is left out unless something shows it is given."""

import ast
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from ..notebook import analysis
from ..notebook.model import Cell
from . import cues, leaks, lesson, setup, stubs
from .sections import Section, sections
from .setup import Kind


class Given:
    """Sorts a solution notebook's statements. `kept` has those that students get.

    `trees` has each code cell's syntax by its index, `names` are the graded ones, and students do not get `modules`.
    `tried` are the names that cells of cases read.
    """

    def __init__(
        self,
        cells: Sequence[Cell],
        trees: Mapping[int, ast.Module],
        names: Sequence[str],
        modules: Collection[str],
        tried: Collection[str] = (),
    ) -> None:
        self.source, self.names, self.modules, self.tried = cells, names, modules, tried
        self.trees = {index: tree for index, tree in trees.items() if not lesson.directive(cells[index])}
        self.cell = {node: index for index, tree in self.trees.items() for node in tree.body}
        self.statements = list(self.cell)
        self.kind = setup.kinds(self.statements)
        self.uses = {node: analysis.uses(node) for node in self.statements}
        self.sections = sections(cells)
        self.section = {index: section for section in self.sections for index in section.cells}
        self.prose = "\n\n".join(lesson.prose(cells))
        self.marked_given = {index for index in self.trees if lesson.is_marked(cells[index], "given")}
        self.marked_solution = {index for index in self.trees if lesson.is_marked(cells[index], "solution")}
        self.tests = leaks.tests(self.trees, names) - self.marked_given
        self.answers = [node for node in self.statements if self._is_answer(node)]
        self.solving = {self.cell[node] for node in self.answers} | self.marked_solution
        self.kept = self._kept()

    def _is_answer(self, node: ast.stmt) -> bool:
        """Whether the statement sets a graded name, other than to the value that its task starts from."""
        graded = (analysis.binds(node) | analysis.changes(node)).intersection(self.names)
        if self.cell[node] in self.marked_given:
            return False
        return not all(self._is_starting_value(node, name) for name in graded)

    def _is_starting_value(self, node: ast.stmt, name: str) -> bool:
        """Whether the statement gives a graded name the value that its task starts from, such as a loaded table."""
        section = self.section_of(node)
        users = [it for it in self._after(node) if name in self.uses[it] and self.kind[it] is not Kind.LOOK]
        changing = [it for it in users if name in analysis.binds(it) | analysis.may_change(it)]
        is_named = cues.mentions(section.text, name)
        if self.kind[node] is Kind.SYMBOL:
            return bool(users) or not section.asks
        if self.kind[node] is Kind.LOAD:
            if any(self.section_of(it) is section for it in changing):
                return True
            return not (section.asks and is_named) if changing else bool(users) and not (section.asks or is_named)
        if stubs.is_empty_mapping(node):
            return bool(changing) and stubs.entry(changing[0]) is not None
        is_early = not any(it.asks for it in self.sections[: self.sections.index(section) + 1])
        changing = [it for it in users if name in analysis.binds(it) | analysis.changes(it) or _is_method(it, name)]
        if is_early and setup.reads_file(node):
            return bool(changing)
        return ((is_early and not is_named) or section.offers) and any(self.section_of(it).asks for it in changing)

    def _kept(self) -> set[ast.stmt]:
        """The given statements, except those that need a name which students will not have."""
        kept, lost = set(), set[str]()
        for node in self.statements:
            bound = analysis.binds(node)
            if self.cell[node] in self.marked_given or (self._is_given(node) and not self.uses[node] & lost):
                kept.add(node)
                lost -= bound
            else:
                asked = {name for name in bound if cues.mentions(self.section_of(node).text, name)}
                lost |= bound - asked - set(self.names)
        return kept

    def _is_given(self, node: ast.stmt) -> bool:
        index, section, kind = self.cell[node], self.section_of(node), self.kind[node]
        if node in self.answers or index in self.marked_solution or not analysis.imports(node).isdisjoint(self.modules):
            return False
        if self._is_second_version(node):
            return False
        if isinstance(node, ast.Pass):  # a magic, which is parsed as `pass`
            return setup.is_setting_magic(self.text(node)) or self.is_offered(index)
        if kind in (Kind.IMPORT, Kind.SETTING, Kind.LOAD) or analysis.binds(node).intersection(self.names):
            return not self._is_asked_load(node)
        if kind in (Kind.CONSTANT, Kind.GENERATED, Kind.SYMBOL):
            return self._is_given_data(node)
        if index in self.tests:
            return False
        if self._is_type_of_cases(node):
            return True
        if self.is_offered(index):
            return not self._belongs_to_solution(node)
        if self._is_trial(index):
            return True
        if kind is Kind.LOOK and index not in self.solving:
            return not section.text or (section.asks and any(it < index for it in self.solving & set(section.cells)))
        return False

    def _is_type_of_cases(self, node: ast.stmt) -> bool:
        """Whether it defines a record, an enumeration or an exception without methods, which the cases use.

        Students need it, unless a task of its own asks them to write it.
        """
        section, bound = self.section_of(node), analysis.binds(node)
        makers = [it.rpartition(".")[2] for it in setup.called(node)] if isinstance(node, ast.Assign) else []
        is_type = isinstance(node, ast.ClassDef) or makers in (["namedtuple"], ["Enum"])
        has_code = any(isinstance(it, ast.FunctionDef | ast.Lambda) for it in ast.walk(node))
        if not is_type or has_code or self.cell[node] in self.solving or bound.isdisjoint(self.tried):
            return False
        return not (section.asks and self.solving.isdisjoint(section.cells) and cues.mentions(section.text, min(bound)))

    def _is_second_version(self, node: ast.stmt) -> bool:
        """Whether it defines another way to do a graded function above it, as `total_v2` is for `total`."""
        found = re.fullmatch(r"(\w+?)_?(v?\d+|alt|fast|faster|vectori[sz]ed)", getattr(node, "name", ""))
        above = [it for it in self.answers if self.cell[it] < self.cell[node]] if found else []
        return any(found and getattr(it, "name", "") == found[1] for it in above)

    def _is_given_data(self, node: ast.stmt) -> bool:
        index, section, bound = self.cell[node], self.section_of(node), analysis.binds(node)
        users = [it for it in self._after(node) if self.uses[it] & bound]
        if self._is_path(node):
            return True
        is_copied = any(isinstance(getattr(it, "value", None), ast.Name) for it in users if it in self.answers)
        if index in self.tests or is_copied or (users and all(self.cell[it] in self.tests for it in users)):
            return False
        if self.is_offered(index) or self._is_trial(index) or self.kind[node] is Kind.SYMBOL:
            return True
        if users and stubs.is_collection(node) and all(cues.works_on(section.text, name) for name in bound):
            return True
        is_named = any(cues.mentions(self.prose, name) for name in bound)
        if index in self.solving:
            return is_named and cues.offers(section.text)
        is_alone = all(self.kind[it] is not Kind.WORK for it in self.trees[index].body)
        values = [it for it in ast.walk(node) if isinstance(it, ast.Constant)]
        is_single = self.kind[node] is Kind.CONSTANT and len(values) <= len(bound)  # and no list of data
        if section.asks and is_single and not is_alone and not any(cues.mentions(section.text, it) for it in bound):
            return False  # a step of the solution, such as the factors of a number
        if cues.requests(section.text) and not cues.offers(section.text):
            # Data for a task is in a cell of its own above the answer.
            is_above = any(it > index for it in self.trees.keys() & section.cells)
            return is_alone and is_above and self.kind[node] is Kind.CONSTANT and (is_named or bool(users))
        return is_named or bool(users)

    def _is_path(self, node: ast.stmt) -> bool:
        """Whether a constant is needed to load data or to set a library up, as a path or a seed is."""
        users = [it for it in self._after(node) if self.uses[it] & analysis.binds(node) and it not in self.answers]
        return any(self.kind[it] in (Kind.LOAD, Kind.SETTING) and not self._is_asked_load(it) for it in users)

    def _is_asked_load(self, node: ast.stmt) -> bool:
        """Whether the statement reads a file in a particular way, below a task that asks students to read it."""
        if self.kind[node] is not Kind.LOAD or self.cell[node] in self.marked_given or not setup.has_options(node):
            return False
        is_graded = analysis.binds(node).intersection(self.names)  # it is then an answer, or what one starts from
        return not is_graded and cues.asks_to_load(self.section_of(node).text) and not self.is_offered(self.cell[node])

    def is_offered(self, index: int) -> bool:
        """Whether the cell comes before every task, or a comment or the text above says that it is given."""
        section = self.section[index]
        comment = self.source[index].source.lstrip().partition("\n")[0]
        if index in self.solving:
            return False
        if comment.startswith("#") and cues.offers(comment):
            return True
        if index < self._first_task:
            return True
        if section.asks or not self.solving.isdisjoint(section.cells):
            return False
        if cues.is_labelled(section.text):
            return section.offers and index == section.cells[0]
        return section.offers or self.solving == self.marked_solution  # or every answer is marked, and this cell is not

    def _is_trial(self, index: int) -> bool:
        """Whether the cell only tries out a function that its task has just asked for."""
        tree, above = self.trees[index], [it for it in self.section[index].cells if it < index]
        functions = {it.name for it in self.answers if isinstance(it, analysis.DEFINITIONS) and self.cell[it] in above}
        calls = set(setup.called(tree)) - {"print", "str"}
        is_step = index in self.solving or analysis.binds(tree) & self._needed
        is_plain = all(isinstance(node, ast.Assign | ast.Expr) for node in tree.body)
        return bool(calls) and calls <= functions and is_plain and not is_step

    @cached_property
    def _first_task(self) -> int:
        """The index of the first task's first code cell."""
        tasks = [it for it in self.sections if it.asks or cues.is_labelled(it.text)]
        tasks += [it for it in self.sections if it.text and self.solving.intersection(it.cells)]
        return min([*self.solving, *(index for it in tasks for index in it.cells), len(self.source)])

    def _belongs_to_solution(self, node: ast.stmt) -> bool:
        """Whether code above the first task belongs to the answers, and is not set-up for students.

        It does if the answers need it, and either no text separates it from them or no text mentions its function.
        """
        section, made = self.section_of(node), analysis.makes(node) - analysis.imported_names(self.statements)
        if self.cell[node] >= self._first_task or self.kind[node] is Kind.LOOK or not made & self._needed:
            return False
        if made & self._input_classes:
            return False
        if not self.solving.isdisjoint(section.cells):
            return True
        if not isinstance(node, analysis.DEFINITIONS) or section.offers or cues.mentions(self.prose, node.name):
            return False
        early = [it for it in self.statements if self.cell[it] < self._first_task or self.cell[it] in self.marked_given]
        told = {it.name for it in early if isinstance(it, analysis.DEFINITIONS) and cues.mentions(self.prose, it.name)}
        run = [it for it in early if not isinstance(it, analysis.DEFINITIONS)]
        return node.name not in stubs.rests_on(early, told.union(*(self.uses[it] for it in run)))

    @cached_property
    def _input_classes(self) -> set[str]:
        """The classes above the first task that the cases build their inputs from, and what those classes need."""
        early = [it for it in self.statements if self.cell[it] < self._first_task]
        classes = {it.name for it in early if isinstance(it, ast.ClassDef)}
        return stubs.rests_on(early, classes & stubs.rests_on(early, self.tried))

    @cached_property
    def _needed(self) -> set[str]:
        return stubs.rests_on(self.statements, {name for node in self.answers for name in self.uses[node]})

    def is_guess(self, node: ast.stmt) -> bool:
        """Whether keeping this statement was a guess, which the author should confirm."""
        kind, section = self.kind[node], self.section_of(node)
        if self.cell[node] in self.marked_given or isinstance(node, ast.Pass):
            return False
        if kind is Kind.LOAD:
            is_whole = all(self.kept.issuperset(self.trees[it].body) for it in self.trees.keys() & section.cells)
            may_be_asked = setup.has_options(node) or cues.asks_to_load(section.text)
            return section.asks and (is_whole or may_be_asked or bool(analysis.binds(node).intersection(self.names)))
        if kind is Kind.CONSTANT:
            is_early = self.cell[node] < self._first_task and self.solving.isdisjoint(section.cells)
            return not (is_early or self._is_path(node) or stubs.is_empty_mapping(node))
        # An author who has marked every answer means the notebook's opening code as set-up.
        is_opening = section is self.section[min(self.trees)] and self.cell[node] < self._first_task
        are_marked = bool(self.solving) and self.solving == self.marked_solution
        return kind in (Kind.WORK, Kind.GENERATED) and not (is_opening and are_marked)

    def names_above(self, index: int) -> set[str]:
        """The names that students are given before this cell."""
        return {name for node in self.kept if self.cell[node] < index for name in analysis.binds(node)}

    def classes_above(self, name: str, index: int) -> set[str]:
        """The graded classes whose stubs come before that of this name, in this cell."""
        classes = [it.name for it in self.answers if isinstance(it, ast.ClassDef) and self.cell[it] <= index]
        return set(classes[: classes.index(name)]) if name in classes else set()

    def section_of(self, node: ast.stmt) -> Section:
        return self.section[self.cell[node]]

    def _after(self, node: ast.stmt) -> list[ast.stmt]:
        return self.statements[self.statements.index(node) + 1 :]

    def text(self, node: ast.stmt) -> str:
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
