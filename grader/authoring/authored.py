"""An exercise as its author keeps it: a folder with a solution and questions."""

import ast
import importlib.util
import re
import sys
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from ..errors import Unreadable, UserError
from ..exercise import KEY_SUFFIX, RECORD, SETTINGS
from ..exercise.base import PUBLIC_SEED, Exercise, Written
from ..exercise.settings import ExerciseSettings, Toml, read_rubric, read_settings, read_text
from ..handout import leaks, lesson, strip, stubs, support
from ..handout.given import Given
from ..notebook import analysis
from ..notebook.model import Cell, Notebook, Outline
from ..notebook.read import read
from .names import graded_names, marked_questions

if TYPE_CHECKING:
    from ..exercise.key import Key

QUESTIONS, MISTAKES, LESSON, RUBRIC = "questions.py", "mistakes.py", "lesson.md", "rubric.toml"
SOLUTIONS = ("solution.py", "solution.ipynb")
OWN_FILES = (SETTINGS, QUESTIONS, MISTAKES, LESSON, RUBRIC, *SOLUTIONS)
# No wildcard takes these for data: code, an editor's or a browser's copy of an own file, and Gradescope's key.
PRIVATE = re.compile(rf"\.(pyc?|ipynb)\b|\{KEY_SUFFIX}$|^solution\.|\.toml\W|lesson\.md|-gradescope\.zip$", re.I)
OUTPUTS = (RECORD, "gradebook.db")  # a folder with one of these is a release, or holds grades


class Authored(Exercise):
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.toml = Toml(self.folder / SETTINGS)
        self.settings = settings = read_settings(self.toml, ExerciseSettings)
        self.name, self.title = settings.name, settings.title
        self.limits, self.preload = settings.limits, settings.preload
        for module in self.preload:
            if not _origin(module.partition(".")[0]):
                self.toml.fail(["preload"], f"no module {module} is installed.")

    @property
    def private_seed(self) -> int:
        if self.settings.seed == PUBLIC_SEED:
            self.toml.fail(["seed"], "the exercise needs a secret `seed`, a long whole number.")
        return self.settings.seed

    @cached_property
    def solution_path(self) -> Path:
        found = [self.folder / name for name in SOLUTIONS if (self.folder / name).is_file()]
        if module := self.settings.solution:
            found.append(Path(_origin(module) or self.toml.fail(["solution"], f"no module {module} is installed.")))
        if len(found) != 1:
            raise UserError(f"{self.folder} needs exactly one of {', '.join(SOLUTIONS)} and the setting `solution`.")
        return found[0]

    @cached_property
    def source(self) -> Notebook:
        """The solution as it is written. A module is one cell."""
        path = self.solution_path
        if path.suffix == ".py":
            return Notebook(path.name, [Cell("code", read_text(path))])
        try:
            return read(str(path), path.read_bytes())
        except Unreadable as error:
            raise UserError(str(error)) from None

    @cached_property
    def trees(self) -> dict[int, ast.Module]:
        """The syntax of each of the solution's code cells, by its index."""
        path, cells = self.solution_path, enumerate(self.source.cells)
        return {
            index: _parse(stubs.plain_python(cell.source), f"{path}, cell {index + 1}" if self.is_notebook else path)
            for index, cell in cells
            if cell.kind == "code"
        }

    @property
    def is_notebook(self) -> bool:
        return self.solution_path.suffix == ".ipynb"

    @cached_property
    def _questions(self) -> ast.Module:
        return _parse(read_text(self.folder / QUESTIONS), self.folder / QUESTIONS)

    @cached_property
    def _read_names(self) -> tuple[str, ...] | None:
        """The graded names, if the questions' text tells them without being run."""
        return graded_names(self._questions)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """What the questions use of a notebook."""
        return self._read_names or self.key(PUBLIC_SEED).outline.names

    def question_names(self) -> list[str]:
        if not self._read_names:
            return super().question_names()
        return [*(question.name for question in marked_questions(self._questions)), *self.written]

    @cached_property
    def lesson(self) -> list[Cell]:
        """The cells of lesson.md, or of a solution notebook. Empty if there is neither."""
        if self.is_notebook:
            if (self.folder / LESSON).is_file():
                raise UserError(f"{self.folder} has both {LESSON} and solution.ipynb, which is a lesson itself.")
            return self.source.cells
        return lesson.split(read_text(self.folder / LESSON)) if (self.folder / LESSON).is_file() else []

    @cached_property
    def written(self) -> dict[str, Written]:
        return read_rubric(self.folder / RUBRIC, lesson.answers(self.lesson))

    @property
    def outline(self) -> Outline:
        return Outline(self.name, self.names, tuple(lesson.answers(self.lesson)))

    @cached_property
    def data(self) -> dict[str, Path]:
        """The files that every notebook finds beside it."""
        found: dict[str, Path] = {}
        for pattern in self.settings.data:
            inside = Path(pattern).parts and not Path(pattern).anchor and ".." not in Path(pattern).parts
            matches = sorted(self.folder.glob(pattern.replace("\\", "/"))) if inside else []
            paths = [path for match in matches for path in [match, *sorted(match.rglob("*"))]]
            if not (paths := [path for path in paths if self.is_data(path, pattern)]):
                self.toml.fail(["data"], f"{pattern!r} matches no file inside the folder that students may get.")
            found |= {path.relative_to(self.folder).as_posix(): path for path in paths}
        return found

    def is_data(self, path: Path, pattern: str = "") -> bool:
        """Whether students may get a file in the folder. Some they get only if `pattern` names them in full."""
        name = path.relative_to(self.folder)
        hidden = str(name).lower() in OWN_FILES or any(part.startswith(".") for part in name.parts)
        written = any((self.folder / parent / it).exists() for parent in name.parents for it in OUTPUTS)
        return path.is_file() and not (hidden or written) and (name == Path(pattern) or not PRIVATE.search(name.name))

    def data_files(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.data.items()}

    @property
    def private_modules(self) -> set[str]:
        """What the author's files can import, and a student's notebook cannot."""
        own = [path for path in self.folder.iterdir() if path.suffix == ".py" or any(path.glob("*.py"))]
        return {path.stem for path in own} - {Path(Path(name).parts[0]).stem for name in self.data}

    def sources(self) -> Iterable[Path]:
        own = [self.folder / name for name in (SETTINGS, LESSON, RUBRIC)] + sorted(self.folder.glob("*.py"))
        packages = sorted(path for name in self.private_modules for path in (self.folder / name).glob("*.py"))
        return [path for path in [*own, *packages, self.solution_path, *self.data.values()] if path.is_file()]

    def key(self, seed: int, only: Collection[str] = ()) -> "Key":
        from .build import build_key

        return build_key(self, seed, only)

    def starter(self) -> Notebook:
        cells = lesson.with_checks(strip.cells(self._given)) if self.is_notebook else self._expanded(worked=False)
        return self._notebook(cells, {})

    def solution(self) -> Notebook:
        cells = lesson.with_checks(self.lesson) if self.is_notebook else self._expanded(worked=True)
        return self._notebook(cells, {name: question.answer for name, question in self.written.items()})

    def _notebook(self, cells: list[Cell], answers: dict[str, str]) -> Notebook:
        self._check_lesson()
        cells = lesson.with_answers(lesson.named(cells, self.name), answers)
        return Notebook(f"{self.name}.ipynb", cells, {"bayesgrade": {"exercise": self.name}})

    @cached_property
    def _given(self) -> Given:
        return Given(self.lesson, self.trees, self.names, self.private_modules)

    def _expanded(self, worked: bool) -> list[Cell]:
        """The lesson, and after it a task for each graded name that it does not mention."""
        module, defined = self.source.cells[0].source, analysis.binds(self.trees[0], imported=False)
        names = [name for name in self.names if name in defined]
        cells = self.lesson or lesson.bare(self.title, module, names, self.private_modules)
        unasked = [name for name in names if name not in lesson.tasks(cells) and not lesson.sets(cells, name)]
        return lesson.expand([*cells, *(Cell("code", f"%task {name}") for name in unasked)], module, worked)

    def _check_lesson(self) -> None:
        for cell in self.lesson:
            match lesson.directive(cell):
                case ["%check", *names] if unknown := [name for name in names if name not in self.question_names()]:
                    self._fail(cell, f"there is no question {unknown[0]}.")
                case ["%task", *names] if len(names) != 1 or self.is_notebook:
                    self._fail(cell, f"%task stands alone in a cell of {LESSON}, with one name.")
                case ["%task", name] if name not in analysis.binds(self.trees[0], imported=False):
                    self._fail(cell, f"the solution does not define {name}.")

    def _fail(self, cell: Cell, message: str) -> NoReturn:
        raise UserError(f"{self._place(cell)}: {message}")

    def _place(self, cell: Cell) -> str:
        if self.is_notebook:
            return f"{self.solution_path}, cell {[it is cell for it in self.lesson].index(True) + 1}"
        line = f"\n{read_text(self.folder / LESSON)}\n".partition(f"\n{cell.source}\n")[0].count("\n") + 1
        return f"{self.folder / LESSON}, line {line}"

    def refuse_leaks(self) -> None:
        """Stop if the starter or its data would give an answer away. Grading goes on regardless."""
        solution = None if self.is_notebook else self.trees[0]
        found = leaks.in_lesson(self.lesson, self.written, self.names, solution)
        if messages := [f"{self._place(cell)}: {message}" for cell, message in found]:
            raise UserError("\n".join(messages))
        support.refuse_solutions(self)

    def linked_files(self, notebook: Notebook) -> dict[str, bytes]:
        """What the notebook's text links to and students may get, by relative path."""
        return {name: path.read_bytes() for name, path in support.linked(self, notebook.cells).items() if path}

    def release_files(self) -> dict[str, bytes]:
        from ..exercise.released import require_readable

        self.refuse_leaks()
        require_readable(self.released_key(), self.folder / QUESTIONS)
        return self.linked_files(self.starter()) | super().release_files()

    @cached_property
    def _for_students(self) -> tuple["Key", list[str]]:
        from .withhold import withhold

        classes = {node.name for tree in self.trees.values() for node in tree.body if isinstance(node, ast.ClassDef)}
        private = self.key(self.private_seed)
        return withhold(self.key(self.public_seed), private, classes)

    def released_key(self) -> "Key":
        return self._for_students[0]

    def release_notes(self) -> list[str]:
        stripped = strip.notes(self._given) if self.is_notebook else []
        found = leaks.doubts(self.lesson, self.names, self.is_notebook)
        doubts = [f"{self._place(cell)}: {message}" for cell, message in found]
        return [*self._for_students[1], *stripped, *doubts, *support.notes(self)]


def _origin(module: str) -> str | None:
    """Where an installed module is, found without importing the packages that it is in."""
    top, *parts = module.split(".")
    try:
        spec = importlib.util.find_spec(top)
        for depth in range(len(parts)):
            name, path = ".".join([top, *parts[: depth + 1]]), spec and spec.submodule_search_locations
            spec = next(filter(None, (finder.find_spec(name, path) for finder in sys.meta_path if path)), None)
    except (ImportError, ValueError):
        return None
    return (spec.origin or module) if spec else None


def _parse(source: str, place: str | Path) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{place}, line {getattr(error, 'lineno', None) or 1}: {error.args[0]}") from None
