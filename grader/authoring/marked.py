"""A solved notebook with `# question` comments, as a whole exercise."""

import ast
import os
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from .. import package
from ..errors import UserError
from ..exercise import SETTINGS, course_data
from ..exercise.base import PUBLIC_SEED
from ..exercise.settings import Toml, read_text
from ..handout import lesson, strip, stubs
from ..handout.setup import Kind
from ..notebook import analysis
from ..notebook.model import Cell, Notebook
from ..notebook.work import parse_cell
from . import support
from .authored import Authored
from .folder import LIBRARIES, MISTAKES, RUBRIC, origin, parse_file
from .marks import QuestionMark, definition, read_marks
from .named_files import files_read
from .propose import with_marks

if TYPE_CHECKING:
    from .key import NativeKey

SOLUTION = "solution.ipynb"
_MARKED_TEXT = re.compile(r"\s*# (?:question|cases) ([^\W\d]\w*).*\n[\s\S]*\b\1( =|\()")
_LONE_MARK = re.compile(r"\s*# (?:question|cases) ([^\W\d]\w*).*\s*")


class MarkedNotebook(Authored):
    """The notebook may lie among other things. Of those, only the files that it reads or links to belong to it."""

    def __init__(self, notebook: Path, propose: bool = False) -> None:
        """With `propose`, it is read as if it had the marks that `new` proposes."""
        self.solution_path = notebook.parent.resolve() / notebook.name
        super().__init__(notebook.parent)
        if propose:
            self.source = replace(self.source, cells=with_marks(self.source.cells))
        self._written_code = [stubs.plain_python(it.source) if it.kind == "code" else "" for it in self.source.cells]
        self.written_trees = {
            index: parse_file(self._written_code[index], self.cell_place(index))
            for index, cell in enumerate(self.source.cells)
            if cell.kind == "code"
        }
        for index, cell in enumerate(self.source.cells):
            if cell.kind != "code" and _MARKED_TEXT.match(cell.source):
                raise UserError(f"{self.cell_place(index)}: students would read this marked code. Make it a code cell.")
            lone = _LONE_MARK.fullmatch(cell.source) if cell.kind != "code" else None
            below = self.written_trees.get(index + 1)
            if lone and below and lone[1] in analysis.uses(below) | analysis.binds(below):
                raise UserError(f"{self.cell_place(index)}: this mark is text. Move it to the top of the cell below.")
        self.marks = read_marks(self.solution_path, self._written_code, self.written_trees)
        self.cases = {index: self._written_code[index] for mark in self.marks for index in mark.cases}
        self.preload = [*self.preload, *(it for it in self._libraries() if it not in self.preload)]

    @property
    def path(self) -> Path:
        return self.solution_path

    def own_file(self, name: str) -> Path:
        """Beside hw3.ipynb, the rubric is hw3.rubric.toml."""
        return self.folder / (name if self.path.name == SOLUTION else f"{self.path.stem}.{name}")

    def read_toml(self) -> Toml:
        toml = Toml(path := self.own_file(SETTINGS), None if path.is_file() else "")
        if self.path.name != SOLUTION:
            toml.data.setdefault("name", re.sub(r"[^\w .-]|^\W|\W$", "_", self.path.stem))
        return toml

    def cell_place(self, index: int) -> str:
        return f"{self.path}, cell {index + 1}"

    @cached_property
    def private_seed(self) -> int:
        """The setting, or else a number that is drawn once and kept in a file."""
        if self.settings.seed != PUBLIC_SEED:
            return self.settings.seed
        file = self._seed_file()
        try:
            if not file.exists():
                file.parent.mkdir(0o700, parents=True, exist_ok=True)
                with suppress(FileExistsError), file.open("x") as new:
                    print(10**17 + secrets.randbelow(9 * 10**17), file=new)
        except OSError as error:
            raise UserError(
                f"The secret seed cannot be kept in {file}: {error.strerror}. Make a copy in a folder that you can "
                "write to, with: bayesgrade new NAME --from EXERCISE"
            ) from None
        if not re.fullmatch(r"[1-9][0-9]{0,99}", text := read_text(file).strip()):
            raise UserError(f"{file} should hold the secret seed. Restore it, or delete it to grade on new inputs.")
        return int(text)

    def _seed_file(self) -> Path:
        """It lies beside the notebook. A built-in lesson's is the user's own, since a package is shared."""
        if self.folder not in {folder.resolve() for folder in package.course().values()}:
            return self.folder / f".{self.path.stem}.seed"
        state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
        return Path(state, "bayesgrade", f"{self.name}.seed")

    @cached_property
    def code(self) -> list[str]:
        """A cell of cases runs with the solution only if the solution needs a name that nothing else sets."""
        code, needed = list(self._written_code), set[str]()
        for index, tree in reversed(self.written_trees.items()):
            earlier = [it for at, it in self.written_trees.items() if at < index and at not in self.cases]
            if index in self.cases and not analysis.binds(tree) & needed.difference(*map(analysis.binds, earlier)):
                code[index] = ""
            else:
                needed = needed - analysis.binds(tree) | analysis.inputs(tree)
        return code

    @cached_property
    def lesson(self) -> list[Cell]:
        """Marked cells count as solutions, and cells of cases are empty."""
        cells = list(map(self._as_check, self.source.cells))
        for index in [*(mark.cell for mark in self.marks), *self.cases]:
            if lesson.is_marked(self.source.cells[index], "given"):
                raise UserError(f"{self.cell_place(index)}: a marked cell cannot be given too. Keep one of the two.")
            source = "" if index in self.cases else cells[index].source
            cells[index] = replace(cells[index], source=source, metadata={"tags": ["solution"]})
        return cells

    def _as_check(self, cell: Cell) -> Cell:
        """`%check` for a cell that is only the comment `# check` with names of questions. Any other stays as it is."""
        found = re.fullmatch(r"\s*# ?check ([\w ]+)\s*", cell.source) if cell.kind == "code" else None
        is_check = found and {*found[1].split()} <= {mark.question for mark in self.marks}
        return Cell("code", f"%check {found[1]}") if found and is_check else cell

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mark.name for mark in self.marks if not self.draws_in_cell(mark)))

    def question_names(self) -> list[str]:
        return [*(mark.question for mark in self.marks), *self.written]

    def _libraries(self) -> Iterator[str]:
        """The slow imports of the solution. Without a module, it fails with the cell that imports it."""
        found = []
        for node in (it for tree in self.trees.values() for it in ast.walk(tree)):
            if isinstance(node, ast.Import):
                found += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                found += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        return (name for name in dict.fromkeys(found) if name.partition(".")[0] in LIBRARIES and origin(name))

    @cached_property
    def _read(self) -> dict[str, set[int]]:
        """The files and the modules beside the notebook that it reads, each with the cells that do."""
        found = files_read(self.folder, self.written_trees)
        for index, tree in self.written_trees.items():
            for name in self._modules(tree, set()):
                found.setdefault(name, set()).add(index)
        shared = [folder.resolve() for folder in course_data.folders(self)]
        found = {
            name: cells
            for name, cells in found.items()
            if not any(map((self.folder / name).resolve().is_relative_to, shared))
        }
        for name, cells in found.items():
            if (Path(name).is_absolute() or name.startswith("../")) and not cells <= self.cases.keys():
                raise UserError(
                    f"{self.cell_place(min(cells))}: students will not have {name}. Put it in the notebook's folder, "
                    "and read it by a relative path, or name its folder in `course_data`."
                )
        return {name: cells for name, cells in found.items() if not (Path(name).is_absolute() or name[:3] == "../")}

    def _modules(self, tree: ast.Module, seen: set[str]) -> Iterator[str]:
        """The files of the modules in the folder that this code imports, and what those import and read."""
        for module in sorted(analysis.imports(tree) - seen - {""}):
            seen.add(module)
            folder = self.folder / module
            files = sorted(folder.rglob("*.py")) if (folder / "__init__.py").is_file() or not origin(module) else []
            for file in filter(Path.is_file, [self.folder / f"{module}.py", *files]):
                inner = parse_cell(file.read_text("utf-8-sig", "replace")) or ast.Module([], [])
                yield file.relative_to(self.folder).as_posix()
                yield from (*files_read(self.folder, {0: inner}), *self._modules(inner, seen))

    @cached_property
    def data(self) -> dict[str, Path]:
        found = {name: self.folder / name for name, cells in sorted(self._read.items()) if self._is_given(name, cells)}
        return found | self.listed_data()

    def _is_given(self, name: str, cells: set[int]) -> bool:
        """Whether students get a file that these cells read. One that only private cells read stays private."""
        cells = {it for it in cells - self.cases.keys() if not lesson.is_marked(self.source.cells[it], "solution")}
        is_told = self._is_told(name)
        if name.endswith(".py"):  # an answer's own import may be the whole solution
            cells = set() if support.looks_like_answers(name) else cells - {mark.cell for mark in self.marks}
        if not (is_allowed := self.is_data(self.folder / name, name)) and cells:
            raise UserError(
                f"{self.cell_place(min(cells))}: students cannot get {name}, since it is hidden, is one of the "
                "exercise's own files, or lies beside a release or a gradebook. Move or rename it."
            )
        return bool(cells or is_told) and is_allowed

    def _is_told(self, name: str) -> bool:
        """Whether the text names the file: by its path, or by a last part that no other file has."""
        last = Path(name).name
        is_unique = [Path(it).name for it in self._read].count(last) == 1
        pattern = rf"(?<![\w.-]){re.escape(last)}" if is_unique else rf"(?<![\w/.-])(\./)?{re.escape(name)}"
        return any(re.search(rf"{pattern}(?!\.?\w)", text) for text in lesson.prose(self.lesson))

    def is_data(self, path: Path, pattern: str = "") -> bool:
        return path not in self._own_files() and super().is_data(path, pattern)

    def _own_files(self) -> list[Path]:
        return [self.path, *map(self.own_file, (SETTINGS, RUBRIC, MISTAKES))]

    def solution_inputs(self) -> dict[str, bytes]:
        return {name: (self.folder / name).read_bytes() for name in self._read} | self.data_files()

    @property
    def private_modules(self) -> set[str]:
        return {Path(Path(name).parts[0]).stem for name in self._read.keys() - self.data if name.endswith(".py")}

    def sources(self) -> Iterable[Path]:
        files = [*self._own_files(), *(self.folder / name for name in sorted(self._read)), *self.data.values()]
        return [path for path in dict.fromkeys(files) if path.is_file()]

    def starter(self) -> Notebook:
        return self._starter(self._terms)

    def starter_code(self) -> list[str]:
        """Without the comments above each stub, which would take a run of the solution."""
        return [cell.source for cell in self._starter({}).cells if cell.kind == "code"]

    def _starter(self, terms: Mapping[str, list[str]]) -> Notebook:
        replaced = dict.fromkeys(self.cases, "")
        for index in {mark.cell for mark in self.marks}:
            marks = [mark for mark in self.marks if mark.cell == index]
            replaced[index] = "\n\n".join(self._stub(mark, terms.get(mark.question, [])) for mark in marks)
        return self._notebook(self._with_check(strip.cells(self._given, replaced)), {})

    def solution(self) -> Notebook:
        cells = [replace(it, source=self.code[at]) if at in self.cases else it for at, it in enumerate(self.lesson)]
        return self._notebook(self._with_check(cells), {name: it.answer for name, it in self.written.items()})

    def _with_check(self, cells: list[Cell]) -> list[Cell]:
        return lesson.with_checks(cells if any(map(lesson.directive, cells)) else [*cells, Cell("code", "%check")])

    def _stub(self, mark: QuestionMark, terms: list[str]) -> str:
        tree = self.trees[mark.cell]
        is_made_above = any(mark.name in analysis.binds(it) for at, it in self.trees.items() if at < mark.cell)
        if self.draws_in_cell(mark):
            stub = f"{stubs.BLANK}: draw the figure ({mark.name})"
        elif is_made_above and mark.name in analysis.inputs(tree) and not definition(tree, mark.name):
            stub = f"{stubs.BLANK}: change {mark.name}"
        else:
            known = self._given.names_above(mark.cell), self._given.classes_above(mark.name, mark.cell)
            text = self._given.section[mark.cell].text
            tree = stubs.without_own_parameters(tree, mark.name, text, self.written_trees.values())
            stub = stubs.stub(tree, mark.name, self.code[mark.cell], *known)
        return "\n".join([*(f"# {sentence}" for sentence in terms), stub])

    @cached_property
    def _terms(self) -> dict[str, list[str]]:
        from .wording import terms

        questions = self._public_key.questions
        return {it.name: list(terms(mark, it)) for mark, it in zip(self.marks, questions, strict=True)}

    def comparisons(self) -> list[str]:
        from .wording import comparison

        return [comparison(mark, it) for mark, it in zip(self.marks, self._public_key.questions, strict=True)]

    def question_notes(self, key: "NativeKey") -> list[str]:
        notes, marked = [], {(mark.cell, mark.name) for mark in self.marks}
        for mark in self.marks:
            if "hidden" not in mark.options and any(it.hidden and it.name == mark.question for it in key.questions):
                notes.append(f"{mark.question} is hidden, since its cases would show students another answer.")
            below = (at for at, it in self.trees.items() if mark.name in analysis.binds(it) | analysis.changes(it))
            again = next((at for at in below if at > mark.cell), None)
            if again and (again, mark.name) not in marked and not self.draws_in_cell(mark):
                notes.append(
                    f"{mark.question} judges `{mark.name}` as cell {mark.cell + 1} leaves it, although cell "
                    f"{again + 1} sets it too. If that cell finishes the answer, move the mark there."
                )
        for index in sorted({mark.cell for mark in self.marks}):
            data = [
                it for it in self.trees[index].body if self._given.kind[it] is Kind.CONSTANT and stubs.is_collection(it)
            ]
            data = [it for it in data if any(isinstance(part, ast.Constant) for part in ast.walk(it))]
            notes += [
                f"Students do not get `{name}`, since cell {index + 1} is marked. If it is data for the task, move it "
                "to a cell above that begins with the line: # given"
                for name in sorted(set().union(*map(analysis.binds, data)).difference(self.names))
            ]
        return notes
