"""Works out which of an assignment's modules students write, from its tests and the names in its text.

What the text says of a module is never interpreted. A module that may be either a task or a helper is left undecided.
"""

import ast
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import PurePosixPath

from ...notebook.analysis import IMPORTS, binds, is_blank, makes, rests_on, uses
from ...notebook.work import code
from ..code import TAKES_ALL, defined_names, imports_anywhere, tree
from ..model import Slot, Test
from ..source import SourceAssignment

CHECKER = re.compile(r"(?<![a-z])(tests?|testing|checks?|checker|(auto)?grader|grading)(?![a-z])", re.I)


class Modules:
    def __init__(self, assignment: SourceAssignment, modules: dict[str, str]) -> None:
        self.key, self.modules = assignment.key, modules
        self.slots = slots = [slot for sheet in self.key.sheets for slot in sheet.slots]
        self.text = "\n".join(
            it.source if it.kind != "code" else " ".join(re.findall("#.*", it.source)) for it in slots
        )
        self.nodes = _nodes(slot.source for slot in slots if slot.kind == "code")
        worked = {cell for notebook in assignment.solutions or assignment.starters for cell in code(notebook)}
        answers = _nodes(worked - {slot.source for slot in slots}) + [node for node in self.nodes if is_blank(node)]
        self.answers = {name for node in answers for name in makes(node)} if slots else set(self.key.names)
        self.answers -= set(map(_stem, modules))
        solution = _nodes(worked - {slot.source for slot in slots if slot.role == "test"})
        self.solution_uses = _words(node for node in solution if not isinstance(node, IMPORTS))
        whole = TAKES_ALL.findall("\n".join(slot.source for slot in slots))
        self.taken_whole = [file for file in modules if any(name.rpartition(".")[2] == _stem(file) for name in whole)]
        self.effects = [(binds(node), uses(node)) for node in self.nodes]
        self.reached = [(test, *self._reach(test)) for test in self.key.questions]

    def tested(self, file: str) -> set[str]:
        """The names that tests use where they use this module."""
        return {word for _, files, words in self.reached if file in files for word in words}

    def written(self, marked: Collection[str]) -> list[str]:
        """The `marked` files, modules with a tested stub, and a module that is the only thing to work on."""
        found = list(marked)
        for file, text in self.modules.items():
            functions = [node for node in tree(text).body if isinstance(node, ast.FunctionDef) and is_blank(node)]
            found += [file] * any(node.name in self.tested(file) for node in functions)
        if found or self.answers or any(slot.role in ("answer", "manual", "task") for slot in self.slots):
            return found
        tested = [file for file in self.undecided([]) if self.is_named(file) and not CHECKER.search(file)]
        named = [*filter(self.is_named, self.key.files), *re.findall(r"[\w-]+\.(?:py|sql)\b", self.text)]
        return tested if len({_stem(file) for file in named if not CHECKER.search(file)}) == 1 else []

    def undecided(self, written: Collection[str]) -> list[str]:
        """The other modules that a test may be grading, though it may as well use them to grade something else."""
        found, below_answers = set(), set(_tests_below_answers(self.slots))
        for test, files, words in self.reached:
            uses_answer = not words.isdisjoint({*self.answers, "globals", "locals", "env"})
            has_task = (uses_answer and (test.name in below_answers or not self.slots)) or files.keys() & written
            for file, names in files.items():
                is_told = any(map(self.mentions, names))
                if has_task or not test.points or CHECKER.search(file):
                    is_helper = names <= self.solution_uses  # the model answers call it
                    found |= {file} if is_told and self.is_named(file) and not is_helper else set()
                elif is_told or not names <= self.solution_uses:
                    found.add(file)
        return sorted(found.difference(written))

    def mentions(self, name: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w|\.py\b)", self.text, re.ASCII))

    def is_named(self, file: str) -> bool:
        return self.mentions(PurePosixPath(file).name) or (file in self.modules and self.mentions(_stem(file)))

    def _reach(self, test: Test) -> tuple[dict[str, set[str]], set[str]]:
        """The names that a test uses of each module, and all that it uses, also through the cells that it rests on."""
        source = [test.prelude, *(case.code for case in test.cases)]
        nodes = _nodes(source)
        wanted = rests_on({name for node in nodes for name in uses(node) | _arguments(node)}, self.effects)
        nodes += [node for node, (sets, _) in zip(self.nodes, self.effects, strict=True) if sets & wanted]
        scripts = [file for file in self.modules if PurePosixPath(file).name in re.sub("#.*", "", "\n".join(source))]
        files = list({*scripts, *self._imported(nodes), *self.taken_whole})
        for file in files:
            files += self._imported(body := tree(self.modules[file]).body) - set(files)
            nodes += body if CHECKER.search(file) else []  # a checker stands for the modules that it examines
        words = _words(nodes) | wanted
        used = {file: defined_names([self.modules[file]]) & words for file in files}
        return {file: names or {file} for file, names in used.items() if names or file in scripts}, words

    def _imported(self, nodes: list[ast.stmt]) -> set[str]:
        words = imports_anywhere(nodes)
        return {file for file in self.modules if _stem(file) in words}


def _tests_below_answers(slots: list[Slot]) -> Iterator[str]:
    """The tests whose task has an answer cell."""
    is_below, is_tested = False, False
    for slot in slots:
        names = [*slot.checks, *re.findall(r'^bayesgrade\.check\("(.*)"\)$', slot.source)]
        names += [slot.question] * (slot.role == "test")
        if slot.role in ("answer", "manual") and slot.kind == "code":
            is_below, is_tested = True, False
        elif is_tested and not names:
            is_below = False
        is_tested |= bool(names)
        yield from names if is_below else []


def _stem(file: str) -> str:
    path = PurePosixPath(file)
    return path.parent.name if path.stem == "__init__" else path.stem


def _nodes(sources: Iterable[str]) -> list[ast.stmt]:
    return [node for source in sources for node in tree(source).body]


def _arguments(node: ast.stmt) -> set[str]:
    """A test function of Otter's gets the notebook's names as its arguments."""
    return {argument.arg for argument in node.args.args} if isinstance(node, ast.FunctionDef) else set()


def _words(nodes: Iterable[ast.stmt]) -> set[str]:
    """The names, attributes and imported names in the code."""
    parts = [part for node in nodes for part in ast.walk(node)]
    imported = {part.name for part in parts if isinstance(part, ast.alias)}
    return imported | {getattr(part, "id", "") or getattr(part, "attr", "") for part in parts}
