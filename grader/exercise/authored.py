"""An exercise as its author keeps it: a folder with a solution and questions."""

import importlib.util
import re
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from bayesgrade.errors import Unreadable, UserError
from bayesgrade.exercise import SETTINGS, lesson
from bayesgrade.exercise.base import PUBLIC_SEED, Exercise, Written
from bayesgrade.exercise.settings import read_rubric, read_settings
from bayesgrade.notebook.model import Cell, Notebook, Outline
from bayesgrade.notebook.read import read

if TYPE_CHECKING:
    from bayesgrade.exercise.key import Key

QUESTIONS, MISTAKES, LESSON, RUBRIC = "questions.py", "mistakes.py", "lesson.md", "rubric.toml"
SOLUTIONS = ("solution.py", "solution.ipynb")


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise UserError(f"{path} is missing.") from None
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


class Authored(Exercise):
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.settings = read_settings(folder / SETTINGS)
        self.name = self.settings.get("name", self.folder.name)
        if not re.fullmatch(r"\w[\w .-]*", self.name):
            raise UserError(f"{folder / SETTINGS}: give the exercise a name of letters, digits and dashes.")
        self.title = self.settings.get("title", self.name)
        self.limits = self.settings["limits"]
        self.preload = self.settings.get("preload", [])

    @property
    def private_seed(self) -> int:
        if self.settings.get("seed", PUBLIC_SEED) == PUBLIC_SEED:
            raise UserError(f"{self.folder / SETTINGS} needs a secret `seed`, a whole number other than 0.")
        return self.settings["seed"]

    @cached_property
    def solution_path(self) -> Path:
        found = [self.folder / name for name in SOLUTIONS if (self.folder / name).is_file()]
        if module := self.settings.get("solution"):
            try:
                found += [Path(importlib.util.find_spec(module).origin)]  # type: ignore[union-attr, arg-type]
            except (ImportError, AttributeError, TypeError, ValueError):
                raise UserError(f"{self.folder / SETTINGS}: no module {module} is installed.") from None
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
    def names(self) -> tuple[str, ...]:
        """What the questions use of a notebook."""
        text = read_text(self.folder / QUESTIONS)
        if "getattr" in text or not re.search(r"\(\s*nb\b", text):
            return self.key(PUBLIC_SEED).outline.names
        return tuple(dict.fromkeys(re.findall(r"\bnb\.(\w+)", text)))

    @cached_property
    def lesson(self) -> list[Cell]:
        """The cells of lesson.md, or of a solution notebook. Empty if there is neither."""
        if self.solution_path.suffix == ".ipynb":
            if (self.folder / LESSON).is_file():
                raise UserError(f"{self.folder} has both {LESSON} and solution.ipynb, which is a lesson itself.")
            return self.source.cells
        return lesson.split(read_text(self.folder / LESSON)) if (self.folder / LESSON).is_file() else []

    @cached_property
    def written(self) -> dict[str, Written]:  # type: ignore[override]
        return read_rubric(self.folder / RUBRIC, lesson.answers(self.lesson))

    @property
    def outline(self) -> Outline:
        return Outline(self.name, self.names, tuple(lesson.answers(self.lesson)))

    @cached_property
    def data(self) -> dict[str, Path]:
        """The files that every notebook finds beside it."""
        found = {}
        private = {SETTINGS, QUESTIONS, MISTAKES, LESSON, RUBRIC, *SOLUTIONS}
        for pattern in self.settings.get("data", []):
            inside = not Path(pattern).is_absolute() and ".." not in Path(pattern).parts
            if not (matches := sorted(self.folder.glob(pattern)) if inside else []):
                raise UserError(f"{self.folder / SETTINGS}: no file inside the folder matches the data {pattern!r}.")
            for path in (path for match in matches for path in [match, *sorted(match.rglob("*"))] if path.is_file()):
                name = path.relative_to(self.folder).as_posix()
                if name not in private and not re.search(r"(^|/)(\.|__pycache__/)", name):
                    found[name] = path
        return found

    def sources(self) -> Iterable[Path]:
        own = [self.folder / name for name in (SETTINGS, LESSON, RUBRIC)] + sorted(self.folder.glob("*.py"))
        return [path for path in [*own, self.solution_path, *self.data.values()] if path.is_file()]

    def key(self, seed: int, only: Collection[str] = ()) -> "Key":
        from bayesgrade.exercise.build import build_key

        return build_key(self, seed, only)

    def starter(self) -> Notebook:
        return self._notebook(worked=False)

    def solution(self) -> Notebook:
        return self._notebook(worked=True)

    def _notebook(self, worked: bool) -> Notebook:
        answers = {name: question.answer for name, question in self.written.items()} if worked else {}
        try:
            if self.solution_path.suffix == ".ipynb":
                cells = self.lesson if worked else lesson.without_solutions(self.lesson, self.names)
            else:
                module = self.source.cells[0].source
                cells = self.lesson or lesson.bare(self.title, module, self.names)
                cells = lesson.expand(cells, module, worked)
        except SyntaxError as error:
            raise UserError(f"{self.solution_path}, line {error.lineno}: {error.msg}") from None
        metadata = {"bayesgrade": {"exercise": self.name}}
        return Notebook(f"{self.name}.ipynb", lesson.with_answers(cells, answers), metadata)
