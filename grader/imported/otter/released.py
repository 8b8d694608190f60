"""Reads a notebook as Otter or OK hands it out, with its tests in its metadata or in a folder beside it."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePosixPath

from ...errors import UserError
from ...exercise.base import Written
from ...intake.files import escapes
from ...notebook.analysis import is_blank, is_stub
from ...notebook.model import Cell, Notebook
from ..calls import checked, exported, rewritten_calls, uses_ok
from ..cells import PLACEHOLDER, as_markdown, has_tag
from ..code import defined_names, has_code, stubs_of, tested_names, tree
from ..model import ExerciseSheet, ImportedData, Slot, Test
from ..source import TELLING_NAME, SourceAssignment, contents, files_below, mentions, read_source, rewritten, title_of
from .beside import wanted_files
from .config import table_of
from .lines import marks_solution, without_solutions
from .old import is_written_solution
from .starter import need_one_tool, set_up_cell
from .tests import from_ok_file, from_released, is_test_file

_BEGIN, _END = "<!-- BEGIN QUESTION -->", "<!-- END QUESTION -->"
_TO_WRITE = re.compile(r"[\W_]*(type|write|put|enter) your (answer|response|solution)s? here\b[^\n]*\s*", re.I)
_GAP = re.compile(r"(?<![\w.\"'])\.\.\.(?![\w.\"'])|NotImplementedError|#.*\b(your \w+ here|todo|fill in)\b", re.I)
_NAME = re.compile(r"<!--\s*BEGIN QUESTION\s.*?^name: *([\w.-]+)", re.S | re.M)
_POINTS = re.compile(r"(?:^points: *|_Points:_ *)(\d+\.?\d*)|[(\[](\d+\.?\d*) *(?:points?|pts?)\b", re.I | re.M)
_NOT_SUPPORT = re.compile(r"\.(ipynb|ok|otter)$|(^|/)(\.|__zip_filename__|otter_config\.json)|autograder.*\.zip$")


def released_tests(path: Path, notebook: Notebook) -> tuple[list[Test], dict[str, Path]]:
    """The notebook's tests, and the files that they are read from."""
    folder, code = path.parent, "\n".join(cell.source for cell in notebook.cells if cell.kind == "code")
    patterns, paths = ["tests/*.py"], {}
    for name in re.findall(
        r"""["']([\w./ -]+)["']""", "".join(re.findall(r"(?:Notebook|load_assignment)\((.*)\)", code))
    ):
        if escapes(name):  # as on Colab, where the folder beside the notebook has another path
            continue
        if (folder / name).is_dir():
            patterns = [f"{name}/*.py"]
        elif name.endswith(".ok") and (folder / name).is_file():
            patterns, paths = _ok_setting(folder / name, "tests"), {name: folder / name}
    files = sorted({file for pattern in patterns if not escapes(pattern) for file in folder.glob(pattern)})
    names = checked(rewritten_calls(code))
    if files := [file for file in files if file.stem in names or is_test_file(file)]:  # others are helpers
        read = from_ok_file if uses_ok(code) else lambda file: from_released(file.read_bytes(), file.stem, str(file))
        return [*map(read, files)], paths | {file.relative_to(folder).as_posix(): file for file in files}
    specs = table_of(table_of(notebook.metadata.get("otter")).get("tests"))
    return [from_released(spec, name, f"{path}, test {name}") for name, spec in specs.items()], {}


def _checked_elsewhere(path: Path, own: set[str]) -> set[str]:
    """The tests of other assignments that share the folder."""
    found = set[str]()
    for other in sorted(path.parent.glob("*.ipynb")) if own else []:
        with suppress(UserError, OSError):
            cells = [cell for cell in read_source(other).cells if cell.kind == "code"]
            names = {name for cell in cells for name in checked(rewritten_calls(cell.source))}
            if not names >= own:  # or else it is a copy of this one
                found |= names - own
    return found


def _ok_setting(path: Path, name: str) -> list[str]:
    try:
        return [str(item) for item in json.loads(path.read_bytes()).get(name, []) if item]
    except (ValueError, AttributeError, TypeError):
        raise UserError(f"{path} is not the JSON of an OK assignment.") from None


@dataclass
class HandedOut:
    """Tells the cells to answer in from the others, which such a notebook does not always say."""

    path: Path
    source: Notebook
    slots: list[Slot] = field(default_factory=list)
    worked: list[Cell] = field(default_factory=list)  # each slot's cell, with its solution if it has one

    def read(self, whole_folder: bool, public: list[str]) -> SourceAssignment:
        tests, test_files = released_tests(self.path, self.source)
        if not tests:
            raise UserError(
                f"{self.path} is no Otter master notebook, and has no tests in its metadata or in a folder tests/ "
                "beside it. For nbgrader, give the folder source/ASSIGNMENT."
            )
        self.add(set_up_cell(), "")
        for number, cell in enumerate(self.source.cells, 1):
            self.add(cell, f"{self.path.name}, cell {number}")
        order = [name for slot in self.slots if slot.kind == "code" for name in checked(slot.source)]
        others = _checked_elsewhere(self.path, set(order)) if test_files else set()
        foreign = [name for name, path in test_files.items() if path.suffix == ".py" and path.stem in others]
        test_files = {name: path for name, path in test_files.items() if name not in foreign}
        tests = [test for test in tests if test.name not in others]
        tests.sort(key=lambda test: order.index(test.name) if test.name in order else len(order))
        key = ImportedData("otter", [ExerciseSheet(self.path.name, self.slots)], [it for it in tests if it.cases])
        key.label = str(table_of(self.source.metadata.get("otter")).get("assignment_name") or "")
        key.uses_ok = any(uses_ok(cell.source) for cell in self.source.cells)
        self.assignment = assignment = SourceAssignment(key, paths={self.path.name: self.path} | test_files)
        self.find_written()
        answered = self.find_answers({test.name: test for test in tests})
        starter = [rewritten(cell, slot.source, {}) for cell, slot in zip(self.worked, self.slots, strict=True)]
        unknown = set(order) - {test.name for test in key.questions}
        starter = [it for it in starter if not (names := checked(it.source)) or not unknown.issuperset(names)]
        assignment.starters = [Notebook(self.path.name, starter)]
        is_marked = any(cell.kind == "code" and marks_solution(cell.source) for cell in self.worked)
        is_solved = 2 * len(answered) > len(key.questions) and self.path.name not in public
        if is_solved or is_marked:
            assignment.solutions = [Notebook(self.path.name, [rewritten(it, it.source, {}) for it in self.worked])]
        if is_solved:
            assignment.leaks.append(
                f"{self.path.name} seems to be a solved copy: nothing is left to write in {', '.join(answered[:5])}. "
                f'Import the master or the blank notebook, or set `public = ["{self.path.name}"]` to release this one.'
            )
        elif answered:
            assignment.starter_notes.append(
                f"Students get the cells of {', '.join(answered)} as they are. Make sure that they hold no solution."
            )
        need_one_tool(assignment)
        self.add_files(whole_folder, foreign)
        if foreign:
            assignment.notes.append(f"Left out, as only other notebooks check them: {', '.join(foreign)}.")
        self.find_editable(test_files)
        self.add_notes(tests, order)
        return assignment

    def find_editable(self, test_files: dict[str, Path]) -> None:
        """Students write the files that the notebook hands in with itself."""
        lists = [names for cell in self.source.cells if (names := exported(cell.source)) is not None]
        lists += [_ok_setting(path, "src") for name, path in test_files.items() if name.endswith(".ok")]
        if lists:
            self.assignment.editable = sorted(
                {name for names in lists for name in names if not name.endswith(".ipynb")}
            )

    def add_notes(self, tests: list[Test], order: list[str]) -> None:
        notes, key = self.assignment.notes, self.assignment.key
        if not any(case.hidden for test in tests for case in test.cases):
            notes.append("These are only the tests that students got. For hidden ones, import the master or the zip.")
        if free := [test.name for test in key.questions if not test.points]:
            notes.append(f"The visible tests give no points for {', '.join(free)}.")
        if written := ", ".join(f"{name} ({it.points:g})" for name, it in self.assignment.written.items()):
            notes.append(f"For a person to mark: {written}. To change one, write `(2 points)` in its prompt.")
        if last := [test.name for test in key.questions if test.name not in order]:
            notes.append(f"No cell checks {', '.join(last)}, whose tests run after the last cell.")
        if lacking := sorted(set(order) - {test.name for test in tests}):
            notes.append(f"The notebook checks {', '.join(lacking)}, of which there is no test.")

    def add(self, cell: Cell, where: str) -> None:
        given = cell.source
        if cell.kind == "code":
            given = without_solutions(cell.source, where) if marks_solution(cell.source) else cell.source
        elif is_written_solution(cell) or has_tag(cell, "otter_assign_solution_cell"):
            given = "" if self.slots and _TO_WRITE.fullmatch(self.slots[-1].source) else PLACEHOLDER
        slot = Slot(cell.kind, given)
        if cell.kind == "code":
            # A cell that only starts the other tool stays until `need_one_tool` drops it.
            slot.source = new if has_code(new := rewritten_calls(given)) else given
            slot.defines = sorted(defined_names([cell.source]))
            slot.stubs = stubs_of(given, cell.source) or _blanks(given)
            is_answer = given != cell.source or has_tag(cell, "otter_answer_cell") or _GAP.search(given)
            slot.role = "answer" if is_answer else "given"
        self.slots.append(slot)
        self.worked.append(cell)

    def find_answers(self, tests: dict[str, Test]) -> list[str]:
        """Gives each checked question a cell to answer in. Returns the questions whose cells are filled in."""
        answered, cells = [], list[Slot]()
        for number, slot in enumerate(self.slots):
            cells += [slot] * (slot.kind == "code" and (number > 0))
            for test in (tests[name] for name in checked(slot.source) if slot.kind == "code" and name in tests):
                names = tested_names(case.code for case in test.cases)
                own = [it for it in cells if names.intersection(it.defines) or it.role == "answer"]
                own = own or [it for it in cells if it is not slot][-1:]
                own = [it for it in own if not it.question] or own
                for it in own[-1:]:
                    it.role = "manual" if it.question else "answer"
                is_open = any(it.stubs or _GAP.search(it.source) or not has_code(it.source) for it in own)
                answered += [test.name] * bool(own and names and not is_open)
                if not test.cases and not any(it.question for it in own):
                    prompts = [it.source for it in self.slots[:number] if it.kind == "markdown"]
                    points = _points("".join(prompts[-1:]))
                    self.add_written(test.name, "", points, own[-1:] or [slot])
            cells = [] if slot.kind == "code" and checked(slot.source) else cells
        return answered

    def find_written(self) -> None:
        """A manual question stands between two comments, or is a prompt with a cell for text below it."""
        start = None
        for at, slot in enumerate([*self.slots, Slot("markdown", _END)]):
            if slot.kind != "markdown":
                continue
            if start is not None and (_END in slot.source or _BEGIN in slot.source):
                self.add_manual(start, at)
                start = None
            if _BEGIN in slot.source.rpartition(_END)[2]:
                start = at
            elif start is None and at and _TO_WRITE.fullmatch(slot.source):
                self.add_manual(at - 1, at + 1, [*takewhile(lambda it: it.kind == "code", self.slots[at + 1 :])])
            elif start is None and re.search(r"<!--\s*BEGIN QUESTION\s[^>]*^manual: *true", slot.source, re.M | re.I):
                self.add_manual(at, at + 2)  # as jassign writes it

    def add_manual(self, start: int, end: int, below: Sequence[Slot] = ()) -> None:
        """`below` are further cells of the question, which may check it."""
        slots = self.slots[start:end]
        if any(slot.question for slot in slots):
            return
        prompt = "\n".join(slot.source for slot in slots if slot.kind == "markdown").rpartition(_BEGIN)[2]
        answers = [it for it in slots[1:] if it.role == "answer" or _TO_WRITE.fullmatch(it.source) or not it.source]
        named, points = _NAME.search(prompt), _points(prompt)
        name = named[1] if named else f"written-{len(self.assignment.written) + 1}"
        if tested := [name for slot in [*slots, *below] if slot.kind == "code" for name in checked(slot.source)]:
            name, points = f"{tested[0]}-manual", 0  # Otter gives its points to its tests
        while name in self.assignment.written or any(test.name == name for test in self.assignment.key.questions):
            name += "-manual"
        self.add_written(name, title_of(prompt), points, answers)
        if not answers:
            slots[-1].role, slots[-1].question = "task", name

    def add_written(self, name: str, title: str, points: float, answers: list[Slot]) -> None:
        pairs = zip(self.worked, self.slots, strict=True)
        model = [cell for cell, slot in pairs if any(slot is it for it in answers) and cell.source != slot.source]
        self.assignment.written[name] = Written(title, points, "\n\n".join(map(as_markdown, model)))
        for slot in answers:
            slot.role, slot.question = "manual", name

    def add_files(self, whole_folder: bool, foreign: list[str]) -> None:
        """Every file of the folder, or those that the notebook, its tests or its modules name."""
        assignment, folder, cells = self.assignment, self.path.parent, self.assignment.starters[0].cells
        files = wanted_files(folder, cells, cells)
        texts = [it.source for it in cells] + [case.code for test in assignment.key.questions for case in test.cases]
        texts += [path.read_text("utf-8", "replace") for name, path in files.items() if name.endswith(".py")]
        text, left = "\n".join(texts), []
        for name, path in files_below(folder):
            if name in {*assignment.paths, *files, *foreign, "tests/__init__.py"} or _NOT_SUPPORT.search(name):
                continue
            top = PurePosixPath(name).parts[0]
            is_named = mentions(text, name) if top == name else re.search(rf"""["'/(]{re.escape(top)}["'/]""", text)
            if (whole_folder or is_named) and (not TELLING_NAME.search(name) or mentions(text, name)):
                files[name] = path
            else:
                left.append(name)
        files = {name: path for name, path in files.items() if name not in assignment.paths}
        assignment.key.files = contents(files)
        assignment.paths |= files
        if left:
            names = ", ".join(left[:8]) + f" and {len(left) - 8} more" * (len(left) > 8)
            assignment.notes.append(f"The notebook does not name {names}. Copy into source/ any that it needs.")


def _points(prompt: str) -> float:
    return float(stated[1] or stated[2]) if (stated := _POINTS.search(prompt)) else 1.0


def _blanks(source: str) -> list[str]:
    nodes = [node for node in tree(source).body if not isinstance(node, ast.Pass)]  # a magic reads as `pass`
    return [ast.unparse(it) for it in nodes if is_blank(it) or (is_stub(it) and not isinstance(it, ast.Expr))]
