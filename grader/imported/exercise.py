"""An imported exercise: a folder with exercise.toml, and the assignment itself under source/."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from ..errors import UserError
from ..exercise import SETTINGS, course_data
from ..exercise.base import SourceExercise, Written
from ..exercise.settings import ExerciseSettings, Names, Toml, from_table, read_settings
from ..notebook.model import Notebook, Outline
from .nbgrader.config import Config

if TYPE_CHECKING:
    from .key import ImportedKey
    from .source import SourceAssignment

FORMAT = 1
SOURCE = "source"


class ImportedSettings(ExerciseSettings):
    format: int = FORMAT
    imported: Literal["nbgrader", "otter"]
    master: str | None = None
    requires: Names = Field(default_factory=list)
    public: Names = Field(default_factory=list)
    editable: Names | None = None
    undecided: Names = Field(default_factory=list)
    names: dict[str, Annotated[str, Field(min_length=1)]] = Field(default_factory=dict)
    nbgrader: Annotated[Config, from_table(Config)] = Config()


class Imported(SourceExercise):
    def __init__(self, folder: Path) -> None:
        self.folder, file = folder.resolve(), Toml(folder / SETTINGS)
        if isinstance(version := file.data.get("format"), int) and version > FORMAT:
            raise UserError(f"{folder} was imported by a newer bayesgrade. Upgrade to use it.")
        self.settings = settings = read_settings(file, ImportedSettings)
        self.name, self.title, self.limits = settings.name, settings.title, settings.limits
        self.course_data = settings.course_data
        self.config, self.preload, self.seed = settings.nbgrader, settings.preload, settings.seed or 1

    @cached_property
    def assignment(self) -> "SourceAssignment":
        from ..notebook.work import code
        from .code import defined_names, tested_names
        from .nbgrader.read import AUTOTEST, read_nbgrader
        from .otter.read import read_autograder, read_notebook
        from .packages import local_modules
        from .support.sort import sort_files
        from .titles import give_titles, rename

        source, settings = self.folder / SOURCE, self.settings
        if settings.imported == "nbgrader":
            assignment = read_nbgrader(source, self.config)
        elif settings.master:
            assignment = read_notebook(source / settings.master, True, settings.public)
        else:
            assignment = read_autograder(source, self.name, settings.public)
        key = assignment.key
        rename(assignment, settings.names)
        names = [test.name for test in key.questions] + list(assignment.written)
        if not names or len(set(names)) < len(names):
            raise UserError(f"{self.name} has {'two questions of one name' if names else 'no tests or questions'}.")
        if key.imported == "nbgrader" and any(AUTOTEST.search(it.code) for test in key.questions for it in test.cases):
            raise UserError(f"{source} has a new AUTOTEST line. Import that folder to have its assertions written.")
        used = tested_names(case.code for test in key.questions for case in test.cases)
        solved = defined_names(cell for notebook in assignment.solutions for cell in code(notebook))
        key.names = sorted(used & solved if assignment.solutions else used)
        config = self.config if key.imported == "nbgrader" else replace(self.config, code_stub="...")
        editable = (config.editable or assignment.editable) if settings.editable is None else settings.editable
        sort_files(assignment, config, editable, settings.public)
        key.awaited = [name for name in key.undecided if name in settings.undecided]
        key.sheets = [sheet.knowing(key.names) for sheet in key.sheets]
        give_titles(assignment)
        key.written = {name: (written.title, written.points) for name, written in assignment.written.items()}
        key.exercise, key.title, key.limits = self.name, self.title, self.limits
        # A module that the text names as a file is one that students write, and no package.
        text = "\n".join(slot.source for sheet in key.sheets for slot in sheet.slots)
        key.requires = [name for name in settings.requires if not re.search(rf"\b{re.escape(name)}\.py\b", text)]
        local = local_modules(assignment) | course_data.modules(self)
        key.requires = [name for name in key.requires if name not in local]
        key.preload = self.preload
        for notebook in assignment.starters + assignment.solutions:
            notebook.metadata = {"bayesgrade": {"exercise": self.name}}
        return assignment

    @property
    def private_seed(self) -> int:
        return self.seed

    @property
    def outline(self) -> Outline:
        return self.assignment.key.outline

    @property
    def written(self) -> dict[str, Written]:
        return self.assignment.written

    def key(self, seed: int, only: Collection[str] = ()) -> "ImportedKey":
        from .key import ImportedKey

        return replace(ImportedKey(**vars(self.assignment.key)), seed=seed).only(only)

    def sources(self) -> Iterable[Path]:
        return [self.folder / SETTINGS, *self.assignment.paths.values()]

    def starter(self) -> Notebook:
        return self._one(self.released_notebooks())

    def solution(self) -> Notebook:
        return self._one(self.assignment.solutions)

    def starter_code(self) -> list[str]:
        return [cell.source for notebook in self.assignment.starters for cell in notebook.cells if cell.kind == "code"]

    def solution_code(self) -> list[str]:
        return super().solution_code() if self.assignment.solutions else []

    def data_files(self) -> dict[str, bytes]:
        return self.assignment.key.for_students().files

    def solution_files(self) -> dict[str, bytes]:
        return self.assignment.solution_files

    def released_key(self) -> "ImportedKey":
        return self.key(self.public_seed).for_students()

    def refuse_leaks(self) -> None:
        if self.assignment.leaks:
            raise UserError(
                f"Nothing was handed out, as students could get a solution. {' '.join(self.assignment.leaks)}"
            )

    @property
    def has_self_check(self) -> bool:
        """nbgrader's tests are cells, so its handout needs the file only to bring several data files as one."""
        is_needed = self.settings.imported != "nbgrader" or len(self.data_files()) > 1
        return is_needed and bool(self.assignment.starters)

    def released_notebooks(self) -> list[Notebook]:
        self.refuse_leaks()
        return self.assignment.starters

    def release_notes(self) -> list[str]:
        key = self.assignment.key
        secret = [test.name for test in key.questions if not test.for_students().cases]
        notes = [f"Students do not get {', '.join(key.private)}."] if key.private else []
        notes += self.assignment.starter_notes
        notes += [f"Self-checks leave out {', '.join(secret)}, whose tests are all hidden."] if secret else []
        return notes + ([] if self.assignment.starters else ["A zip holds no notebook, so hand out your own."])

    def _one(self, notebooks: list[Notebook]) -> Notebook:
        from .marking.find import joined

        if not notebooks and self.assignment.starters:
            raise UserError(f"{self.name} came from the students' copy, which holds no solution. Import the master.")
        if not notebooks:
            raise UserError(f"{self.name} came from an autograder zip, which holds no notebook. Import the master.")
        return replace(joined(notebooks, f"{self.name}.ipynb"))
