"""Reads the files of an exercise as its author keeps them. None of their code runs here."""

import ast
import copy
import importlib.util
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from ..digest import digest_of
from ..errors import Unreadable, UserError
from ..exercise import KEY_SUFFIX, RECORD, SETTINGS
from ..exercise.base import PUBLIC_SEED, SourceExercise, Written
from ..exercise.settings import ExerciseSettings, Toml, read_rubric, read_settings, read_text
from ..handout import lesson, stubs
from ..handout.given import Given
from ..notebook import analysis
from ..notebook.model import Cell, Notebook
from ..notebook.read import read
from ..notebook.set_up import SUFFIX
from .marks import QuestionMark, definition

QUESTIONS, MISTAKES, LESSON, RUBRIC = "questions.py", "mistakes.py", "lesson.md", "rubric.toml"
SECRET = "secret"  # the folder with other versions of the data files
SOLUTIONS = ("solution.py", "solution.ipynb")
OWN_FILES = (SETTINGS, QUESTIONS, MISTAKES, LESSON, RUBRIC, *SOLUTIONS)
# No wildcard takes these for data: code, an editor's or a browser's copy of an own file, and Gradescope's key.
PRIVATE = re.compile(
    rf"\.(pyc?|ipynb)\b|(\{KEY_SUFFIX}|\{SUFFIX})$|^solution\.|\.toml\W|lesson\.md|-gradescope\.zip$", re.I
)
_LITTER = re.compile(r"(^|/)(\.|~\$|thumbs\.db$|desktop\.ini$|readme\b)", re.I)  # in a folder, but no data
GRADEBOOK = "gradebook.db"
OUTPUTS = (RECORD, GRADEBOOK)  # a folder with one of these is a release, or holds grades
OF_GRADES = re.compile(r"gradebook\.db.*|index\.html|(\w+-)?grades\.csv|totals\.csv|[^/]+-feedback\.zip")
# Slow to import, and safe to import before a fork.
LIBRARIES = {"matplotlib", "networkx", "numpy", "pandas", "scipy", "seaborn", "sklearn", "statsmodels", "sympy"}


class ExerciseFolder(SourceExercise):
    marks: Sequence[QuestionMark] = ()  # the comments of a solution notebook that stand in for questions.py
    cases: Mapping[int, str] = {}  # the code of its `# cases` cells, by index
    other_data: Mapping[str, bytes] = {}  # what `on_data` has put in the place of data files

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.toml = self.read_toml()
        self.settings = settings = read_settings(self.toml, ExerciseSettings)
        self.name, self.title, self.course_data = settings.name, settings.title, settings.course_data
        self.limits, self.preload = settings.limits, settings.preload
        self.printed = set[str]()  # the lines of its code's output that the user has seen
        for module in self.preload:
            if not origin(module.partition(".")[0]):
                self.toml.fail(["preload"], f"no module {module} is installed.")

    def own_file(self, name: str) -> Path:
        return self.folder / name

    def read_toml(self) -> Toml:
        return Toml(self.own_file(SETTINGS))

    @property
    def questions_path(self) -> Path:
        return self.solution_path if self.marks else self.folder / QUESTIONS

    def question_place(self, line: int) -> str:
        """Where the check with this `line` is written. A mark's check has the number of its cell there."""
        return f"{self.questions_path}, {'cell' if self.marks else 'line'} {line}"

    def draws_in_cell(self, mark: QuestionMark) -> bool:
        """Whether the answer is the figure that the mark's cell draws, and not that of a function."""
        return "plot" in mark.options and not mark.cases and not definition(self.trees[mark.cell], mark.name)

    @property
    def private_seed(self) -> int:
        if self.settings.seed == PUBLIC_SEED:
            self.toml.fail(["seed"], "the exercise needs a secret `seed`, a long whole number.")
        return self.settings.seed

    @cached_property
    def solution_path(self) -> Path:
        found = [self.folder / name for name in SOLUTIONS if (self.folder / name).is_file()]
        if module := self.settings.solution:
            found.append(Path(origin(module) or self.toml.fail(["solution"], f"no module {module} is installed.")))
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
    def code(self) -> list[str]:
        """Each of the solution's cells as plain Python. A cell of text is empty."""
        return [stubs.plain_python(cell.source) if cell.kind == "code" else "" for cell in self.source.cells]

    @cached_property
    def trees(self) -> dict[int, ast.Module]:
        """The syntax of each of the solution's code cells, by its index."""
        path = self.solution_path
        return {
            index: parse_file(self.code[index], f"{path}, cell {index + 1}" if self.is_notebook else path)
            for index, cell in enumerate(self.source.cells)
            if cell.kind == "code"
        }

    @property
    def statements(self) -> list[ast.stmt]:
        return [node for tree in self.trees.values() for node in tree.body]

    def given(self, names: Sequence[str]) -> Given:
        """What students get of a solution notebook, in which these names are graded."""
        tried = {name for code in self.cases.values() for name in analysis.inputs(ast.parse(code))}
        return Given(self.lesson, self.trees, names, self.private_modules, tried)

    @property
    def classes(self) -> set[str]:
        return {node.name for node in self.statements if isinstance(node, ast.ClassDef)}

    @property
    def is_notebook(self) -> bool:
        return self.solution_path.suffix == ".ipynb"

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
        written = read_rubric(self.own_file(RUBRIC), lesson.answers(self.lesson))
        above = {place.name: place.text_above for place in lesson.answer_places(self.lesson)}
        return {name: replace(it, text_above=above.get(name, "")) for name, it in written.items()}

    @cached_property
    def data(self) -> dict[str, Path]:
        """The files that every notebook finds beside it."""
        return self.listed_data()

    def listed_data(self) -> dict[str, Path]:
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
        """Whether students may get a file in the folder. They get code only if `pattern` names it in full."""
        name = path.relative_to(self.folder)
        hidden = str(name).lower() in OWN_FILES or any(part.startswith(".") for part in name.parts)
        hidden |= self.is_secret(path)
        hidden |= any((self.folder / parent / "pyvenv.cfg").exists() for parent in name.parents[:-1])  # an environment
        written = any((self.folder / parent / it).exists() for parent in name.parents[:-1] for it in OUTPUTS)
        written |= (self.folder / RECORD).exists() or self._is_of_grades(name)
        return path.is_file() and not (hidden or written) and (name == Path(pattern) or not PRIVATE.search(name.name))

    def _is_of_grades(self, name: Path) -> bool:
        """Whether `grade` or `export` wrote the file, if the grades are kept in the exercise's own folder."""
        is_page = (self.folder / name.parts[0] / "feedback.html").exists()
        return (self.folder / GRADEBOOK).exists() and (is_page or bool(OF_GRADES.fullmatch(name.as_posix())))

    def data_files(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.data.items()} | dict(self.other_data)

    def is_secret(self, path: Path) -> bool:
        """Whether a file, or the one that it links to, is in a folder of secret data."""
        inside = [it.relative_to(self.folder) for it in (path, path.resolve()) if it.is_relative_to(self.folder)]
        return any(part.lower() == SECRET for it in inside for part in it.parts[:-1])

    @cached_property
    def secret(self) -> dict[str, Path]:
        """The secret versions of data files, by the names of those."""
        folders = sorted(it for it in self.folder.iterdir() if it.name.lower() == SECRET and it.is_dir())
        found = {path.relative_to(it).as_posix(): path for it in folders for path in sorted(it.rglob("*"))}
        found = {name: path for name, path in found.items() if path.is_file() and not _LITTER.search(name)}
        for name in sorted(found.keys() - self.data.keys()):
            if not (self.folder / name).is_file():  # otherwise it may serve another notebook in the folder
                known = f"Its data files are {', '.join(self.data)}." if self.data else "It has no data files."
                raise UserError(f"{found[name]} must have the name of one of the exercise's data files. {known}")
        return {name: path for name, path in found.items() if name in self.data}

    def secret_files(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.secret.items()}

    def on_data(self, files: Mapping[str, bytes]) -> Self:
        """The exercise with these in the place of the data files of the same names, and no secret ones."""
        other = copy.copy(self)
        other.other_data, other.secret = files, {}
        return other

    def solution_inputs(self) -> dict[str, bytes]:
        """The files that the author's code finds in its working directory."""
        return self.data_files()

    @property
    def private_modules(self) -> set[str]:
        """What the author's files can import, and a student's notebook cannot."""
        own = [path for path in self.folder.iterdir() if path.suffix == ".py" or any(path.glob("*.py"))]
        return {path.stem for path in own} - {Path(Path(name).parts[0]).stem for name in self.data}

    def sources(self) -> Iterable[Path]:
        own = [self.folder / name for name in (SETTINGS, LESSON, RUBRIC)] + sorted(self.folder.glob("*.py"))
        packages = sorted(path for name in self.private_modules for path in (self.folder / name).glob("*.py"))
        return [path for path in [*own, *packages, self.solution_path, *self.data.values()] if path.is_file()]

    @property
    def digest(self) -> str:
        versions = {name: digest_of(data) for name, data in (self.secret_files() | dict(self.other_data)).items()}
        return digest_of((super().digest, versions))

    def is_own(self, file: str) -> bool:
        """Whether code with this file name is the author's. A virtual environment may lie in the folder too."""
        if file.startswith(f"<{self.solution_path.name}") or (path := Path(file)) == self.solution_path:
            return True
        return path.is_relative_to(self.folder) and "site-packages" not in path.relative_to(self.folder).parts

    def cell_file(self, number: int) -> str:
        """The file name under which a cell of the solution runs."""
        return f"<{self.solution_path.name}, cell {number}>" if self.is_notebook else str(self.solution_path)

    def error(self, frames: Iterable[tuple[str, int]], message: str) -> UserError:
        """An error at the last of the author's lines in a stack of file names and line numbers."""
        if not (own := [frame for frame in frames if self.is_own(frame[0])]):
            return UserError(f"{self.folder}: {message}")
        file, line = own[-1]
        cells = {self.cell_file(number): cell.source for number, cell in enumerate(self.source.cells, 1)}
        source = cells[file] if file in cells else Path(file).read_text("utf-8-sig", "replace")
        code = "".join(source.split("\n")[line - 1 : line]).strip()
        return UserError(f"{file.strip('<>')}, line {line}: {message}\n    {code}")


def origin(module: str) -> str | None:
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


def parse_file(source: str, place: str | Path) -> ast.Module:
    try:
        return ast.parse(source)
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{place}, line {getattr(error, 'lineno', None) or 1}: {error.args[0]}") from None
