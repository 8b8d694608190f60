"""Reads an Otter master notebook, or the contents of an autograder zip."""

import json
import posixpath
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import UserError
from ...exercise.base import Written
from ...intake.files import escapes
from ...notebook.analysis import binds, is_blank, makes
from ...notebook.model import Cell, Notebook
from ..blanks import blank_cell
from ..calls import uses_ok
from ..cells import PLACEHOLDER, as_markdown, has_tag
from ..code import defined_names, stubs_of, tested_names, tree
from ..model import ExerciseSheet, ImportedData, Role, Slot
from ..source import (
    SourceAssignment,
    as_points,
    contents,
    files_below,
    read_source,
    rewritten,
    title_of,
)
from . import lines as otter_lines
from . import old
from .beside import wanted_files
from .config import apply_grading, listed_files, table_of
from .released import HandedOut
from .starter import last_cells, need_one_tool, set_up_cell
from .tests import Draft, from_cell, from_file, read_yaml, settle

CONFIG = "otter_config.json"
_MARKER = re.compile(r"\s*#\s+(?:(BEGIN|END)\s+(QUESTION|PROMPT|SOLUTION|TESTS)|ASSIGNMENT\s+CONFIG)", re.I)
_MISPLACED = re.compile(r"\s*(#\s+BEGIN\s+(SOLUTION|TESTS)\b|\*\*SOLUTION:?\*\*)")
SHARED = "course-config"  # the folder in which a `config_file` from outside the notebook's folder is kept


def read_notebook(path: Path, whole_folder: bool, public: list[str]) -> SourceAssignment:
    """A master in either format, or a notebook that was handed out. Its `whole_folder` may be its own."""
    source = read_source(path)
    return Master(path, source).read() if is_master(source) else HandedOut(path, source).read(whole_folder, public)


def is_master(notebook: Notebook) -> bool:
    return old.is_old(notebook.cells) or _has_markers(notebook)


def _has_markers(notebook: Notebook) -> bool:
    cells = [cell for whole in notebook.cells for cell in otter_lines.unfenced(whole) if cell.kind == "raw"]
    return any((marker := _MARKER.match(cell.source)) and marker[1] for cell in cells)


def read_autograder(folder: Path, name: str, public: list[str]) -> SourceAssignment:
    """`public` lists the files that students get: a zip does not say."""
    paths = dict(files_below(folder))
    tests = [from_file(path) for file, path in paths.items() if re.fullmatch(r"tests/(?!__init__)[^/]+\.py", file)]
    files = contents({file.removeprefix("files/"): path for file, path in paths.items() if file.startswith("files/")})
    private = [file for file in files if not any(file == it or file.startswith(f"{it.rstrip('/')}/") for it in public)]
    key = ImportedData("otter", [ExerciseSheet(f"{name}.ipynb", [])], tests, files=files, private=private)
    try:
        config = json.loads(paths[CONFIG].read_bytes()) if CONFIG in paths else {}
    except ValueError as error:
        raise UserError(f"{folder / CONFIG} is not valid JSON: {error}") from None
    apply_grading(key, table_of(config), CONFIG)
    notes = ["A zip holds no notebook and no manual questions. Import the master notebook to have them."]
    if private:
        notes.append("A zip does not say which files students get. Before a release, list them in `public`.")
    return SourceAssignment(key, paths=paths, notes=notes)


@dataclass
class MasterQuestion:
    table: dict[str, Any]
    where: str
    start: int  # its first slot
    drafts: list[Draft] = field(default_factory=list)
    model: list[Cell] = field(default_factory=list)
    has_prompt: bool = False
    unmarked: list[tuple[str, Slot, Cell]] = field(default_factory=list)  # solution cells without a marker, and where


class Master:
    """Makes the starter and the solution, cell by cell."""

    def __init__(self, path: Path, source: Notebook) -> None:
        self.path, self.source = path, source
        self.slots, self.starter, self.solution = list[Slot](), list[Cell](), list[Cell]()
        self.key = ImportedData("otter", [ExerciseSheet(path.name, self.slots)], [])
        notebooks = [Notebook(path.name, self.starter)], [Notebook(path.name, self.solution)]
        self.assignment = SourceAssignment(self.key, *notebooks, paths={path.name: path})
        self.config: dict[str, Any] = {}
        self.blocks: list[str] = []
        self.names: list[str] = []

    def read(self) -> SourceAssignment:
        saved = json.loads(self.path.read_bytes(), strict=False).get("cells", [{}] * len(self.source.cells))
        self.give(set_up_cell())
        cells = [
            old.MasterCell(cell, saved[number - 1].get("outputs") or [], f"{self.path.name}, cell {number}")
            for number, whole in enumerate(self.source.cells, 1)
            for cell in otter_lines.unfenced(whole)
            if not re.match(r"##\s*ignore\s*##|#\s*ignore", cell.source, re.I)
        ]
        if not _has_markers(self.source):
            self.config, cells = dict(old.DEFAULTS), list(old.upgraded(cells))
            self.key.uses_ok = any(uses_ok(cell.source) for cell in self.source.cells)
        for cell, outputs, where in cells:
            if cell.kind == "raw" and (marker := _MARKER.match(cell.source)):
                self.mark(marker, cell.source, where)
            else:
                self.add(cell, outputs, where)
        if self.blocks:
            raise UserError(f"{self.path.name} ends before `# END {self.blocks[-1]}`.")
        if not self.names:
            raise UserError(f"{self.path} is an Otter master notebook without a question.")
        self.finish()
        return self.assignment

    def mark(self, marker: re.Match[str], text: str, where: str) -> None:
        edge, block = (marker[1] or "").upper(), (marker[2] or "").upper()
        if not edge:
            self.configure(read_yaml(text, where), where)
        elif edge == "END" and self.blocks[-1:] == [block]:
            if self.blocks.pop() == "QUESTION":
                self.end_question()
        elif edge == "END" or len(self.blocks) != (block != "QUESTION"):
            inside = f"inside a {self.blocks[-1]} block" if self.blocks else "outside any question"
            raise UserError(f"{where}: `# {edge} {block}` stands {inside}.")
        else:
            self.blocks.append(block)
            if block == "QUESTION":
                self.question = MasterQuestion(read_yaml(text, where), where, len(self.slots))
                name = self.question.table["name"] = str(self.question.table.get("name") or "")
                if not name or name in self.names:
                    raise UserError(f"{where}: the question needs a `name` of its own.")
                self.names.append(name)

    def configure(self, table: dict[str, Any], where: str) -> None:
        folder, name = self.path.parent, table.get("config_file")
        is_outside = isinstance(name, str) and escapes(posixpath.normpath(name))
        if is_outside:
            kept = f"{SHARED}/{posixpath.basename(str(name))}"
            shared = {kept: folder / kept if (folder / kept).is_file() else folder / str(name)}
            if not shared[kept].is_file():
                raise UserError(f"{where} names the config_file {name}, which is not there.")
        else:
            shared = listed_files(folder, name, where)
        for path in shared.values():
            self.config |= read_yaml(path.read_text("utf-8-sig", "replace"), str(path))
        for setting, value in table.items():
            # Otter merges the tables of both. Exercises with the file beside them are stored without that.
            merged = is_outside and isinstance(value, dict)
            self.config[setting] = table_of(self.config.get(setting)) | value if merged else value
        self.assignment.paths |= shared

    def add(self, cell: Cell, outputs: list[dict[str, Any]], where: str) -> None:
        block = self.blocks[-1] if self.blocks else ""
        if re.search(r"# BEGIN PLUGIN", cell.source):
            raise UserError(f"{where} calls a plugin. Otter's plugins cannot be carried over.")
        if cell.kind == "markdown" and (secret := _MISPLACED.match(cell.source)) and block != "SOLUTION":
            self.assignment.leaks.append(
                f"{where} begins with `{secret[0].strip()}`, but is outside a SOLUTION block. "
                "A block's markers must be raw cells."
            )
        if block == "TESTS":
            if cell.kind != "code":
                raise UserError(f"{where} is among the tests, but is not code.")
            if cell.source.strip():
                self.question.drafts.append(from_cell(cell.source, outputs, self.uses_doctests, where))
            return
        worked = given = otter_lines.without_ignored(cell.source, where)
        if cell.kind == "code" and (block == "SOLUTION" or self.config.get("strip_solutions_from_all_cells")):
            given = otter_lines.without_solutions(worked, where)
        elif cell.kind == "code" and otter_lines.MARKED.search(worked):
            raise UserError(f"{where} marks a solution outside a SOLUTION block, where students would see it.")
        if (seed := table_of(self.config.get("seed"))).get("variable") and cell.kind == "code":
            given = otter_lines.with_seed(given, str(seed["variable"]), seed.get("student_value"))
        role: Role = "answer" if block in ("SOLUTION", "PROMPT") else "given"
        if block == "SOLUTION":
            self.question.model.append(Cell(cell.kind, worked))
        if block == "SOLUTION" and cell.kind != "code" and not has_tag(cell, "otter_include"):
            self.solution.append(rewritten(cell, worked, {}))
            if self.question.table.get("manual") and not self.question.has_prompt:
                self.question.has_prompt = True
                self.slots.append(Slot("markdown", PLACEHOLDER, role))
                self.starter.append(Cell("markdown", PLACEHOLDER))
            return
        if block == "PROMPT":
            self.question.has_prompt = True
        self.slots.append(Slot(cell.kind, given, role, defines=sorted(defined_names([worked]))))
        self.slots[-1].stubs = stubs_of(given, worked) if cell.kind == "code" else []
        self.starter.append(rewritten(cell, given, {}))
        self.solution.append(rewritten(cell, worked, {}))
        if block == "SOLUTION" and cell.kind == "code" and worked.strip() and not otter_lines.marks_solution(worked):
            self.question.unmarked.append((where, self.slots[-1], self.starter[-1]))

    @property
    def uses_doctests(self) -> bool:
        return bool(table_of(self.config.get("tests")).get("ok_format", True))

    def give(self, cell: Cell) -> None:
        self.slots.append(Slot(cell.kind, cell.source))
        self.starter.append(cell)
        self.solution.append(cell)

    def complete_starter(self, slots: list[Slot]) -> None:
        """Take the question's unmarked solutions out, and give it a cell to answer in."""
        question = self.question
        tested = tested_names(draft.code for draft in question.drafts)
        solved = defined_names(cell.source for cell in self.solution if cell.kind == "code")
        own = {name for cell in question.model if cell.kind == "code" for name in makes(tree(cell.source))}
        # A test that uses nothing which the solution sets or changes is a test of what it imports.
        asked = tested_names(draft.code for draft in question.drafts if own.isdisjoint(tested_names([draft.code])))
        for where, slot, cell in question.unmarked:
            others = [
                node for it in self.slots if it.kind == "code" and it is not slot for node in tree(it.source).body
            ]
            worked, given = slot.source, {name for node in others if not is_blank(node) for name in binds(node)}
            slot.source = cell.source = blank_cell(worked, tested, asked - given, solved - given)
            slot.stubs = stubs_of(slot.source, worked)
            if slot.stubs:
                advice = "Mark its solution's lines, or move what students should get out of the block."
                self.assignment.starter_notes.append(
                    f"{where} is a solution without markers, so students get a stub. {advice}"
                )
        if not any(slot.role == "answer" for slot in slots) and (question.model or not question.drafts):
            self.starter.append(Cell("code", "...") if question.drafts else Cell("markdown", PLACEHOLDER))

    def end_question(self) -> None:
        question, slots = self.question, self.slots[self.question.start :]
        name, points = question.table["name"], question.table.get("points")
        self.complete_starter(slots)
        if question.table.get("manual") or not question.drafts:
            # Otter gives a manual question's points to its tests, if it has any.
            written = f"{name}-manual" if question.drafts else name
            worth = 0 if question.drafts else int(not question.table.get("manual")) if points is None else points
            title = title_of("\n".join(slot.source for slot in slots if slot.kind == "markdown"))
            model = "\n\n".join(map(as_markdown, question.model))
            self.assignment.written[written] = Written(title, as_points(worth, question.where), model)
            answers = [slot for slot in slots if slot.role == "answer"]
            for slot in answers or slots[-1:]:
                slot.role, slot.question = "manual" if answers else "task", written
            if not worth or not question.table.get("manual"):
                self.assignment.notes.append(f"{written} is left for a person to mark, out of {worth:g}.")
        if not question.drafts:
            return
        test = settle(question.table, question.drafts, self.uses_doctests, question.where)
        test.all_or_nothing |= self.key.uses_ok
        self.key.questions.append(test)
        has_public = question.has_prompt or any(not case.hidden for case in test.cases)
        if has_public and question.table.get("check_cell", True):
            self.give(Cell("code", f"bayesgrade.check({json.dumps(name)})"))
        else:
            self.slots[-1].checks.append(name)

    def finish(self) -> None:
        config, folder, where = self.config, self.path.parent, self.path.name
        grading = table_of(config.get("generate")) | {"assignment_name": config.get("name")}
        grading |= {"plugins": config["plugins"]} if config.get("plugins") else {}
        if (seed := table_of(config.get("seed"))).get("variable"):
            grading |= {"seed": seed.get("autograder_value"), "seed_variable": seed["variable"]}
        apply_grading(self.key, grading, where)
        public, private, theirs = (
            listed_files(folder, config.get(name), where) for name in ("files", "autograder_files", "student_files")
        )
        wanted = wanted_files(folder, self.starter, self.solution)
        public |= {name: path for name, path in wanted.items() if name not in private | theirs}
        if where in public:
            raise UserError(f"{where}: `files` takes in the master notebook itself, which students must not get.")
        self.key.files, self.key.private = contents(public | private), sorted(private.keys() - public.keys())
        self.assignment.solution_files = contents(theirs)
        self.assignment.paths |= public | private | theirs
        for cells in (self.starter, self.solution):
            cells += last_cells(config)
        need_one_tool(self.assignment)
