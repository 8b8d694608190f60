"""What every kind of exercise offers, and what those with notebooks add."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .. import package
from ..digest import digest_of, digest_of_file
from ..errors import UserError
from ..limits import Limits
from ..notebook.model import Notebook, Outline
from ..notebook.set_up import SUFFIX, with_set_up
from ..notebook.write import dumps
from . import KEY_SUFFIX, course_data
from .interface import GradingKey, Mistakes, stored_mistakes

PUBLIC_SEED = 0


@dataclass(frozen=True)
class Item:
    points: float
    text: str


@dataclass(frozen=True)
class Written:
    """A question that a person marks. Students never get `answer` or `rubric`."""

    title: str
    points: float
    answer: str = ""
    rubric: list[Item] = field(default_factory=list)
    text_above: str = ""  # of its marker in the lesson, where the question is asked


class Exercise(ABC):
    """All that grading needs. A released key is no more than this."""

    name: str
    title: str
    folder: Path  # or file: what a notebook must not read
    limits: Limits
    preload: list[str]
    course_data: Sequence[str] = ()  # folders that notebooks may read, as the settings name them
    public_seed = PUBLIC_SEED

    @property
    def path(self) -> Path:
        """What `grading.load.load` takes to give this exercise again."""
        return self.folder

    @property
    @abstractmethod
    def private_seed(self) -> int: ...

    @property
    @abstractmethod
    def outline(self) -> Outline: ...

    @property
    @abstractmethod
    def written(self) -> dict[str, Written]: ...

    @abstractmethod
    def key(self, seed: int, only: Collection[str] = ()) -> GradingKey:
        """The key for a seed; if questions are named, for those alone."""

    def mistakes(self, seed: int, shared: Path | None = None) -> Mistakes:
        """The source of known mistakes for that key. Processes with one `shared` folder do its work only once."""
        return stored_mistakes

    def complete_key(self, seed: int) -> GradingKey:
        """The key with all its mistakes in it, for a machine that does not have the exercise."""
        return self.key(seed)

    def key_file(self, key: GradingKey) -> bytes:
        """The key's file, with the names of the folders of course data that its notebooks read."""
        names = [folder.name for folder in course_data.folders(self)]
        return (json.dumps(json.loads(key.dumps()) | {"course_data": names}) if names else key.dumps()).encode()

    def find_course_data(self, near: Path, given: Sequence[Path] = ()) -> None:
        """Settle where the course's data is on this machine. An exercise's own settings say so."""
        if given:
            raise UserError(f"--data is for a release. The data of {self.name} is where its `course_data` says.")

    @abstractmethod
    def sources(self) -> Iterable[Path]:
        """The files that make up the exercise. Its code may read others, which `reads` finds."""

    def question_names(self) -> list[str]:
        return [*(question.name for question in self.key(self.public_seed).questions), *self.written]

    def secret_questions(self, key: GradingKey) -> list[str]:
        """Those that a release withholds, wholly or in part. A key by itself does not say which, so it is all."""
        return [question.name for question in key.questions]

    def starter_code(self) -> list[str]:
        return []

    def solution_code(self) -> list[str]:
        return []

    def modules(self) -> tuple[list[str], list[str]]:
        """The code of the modules beside the starter, and of those beside the solution."""
        return [], []

    @property
    def digest(self) -> str:
        """Changes when the exercise or the code that grades it does."""
        files = [(path.name, digest_of_file(path)) for path in self.sources()]
        return digest_of((package.digest(), [*files, *course_data.state(self)]))


class SourceExercise(Exercise):
    """An exercise as its instructor keeps it, with a starter and a solution."""

    @abstractmethod
    def refuse_leaks(self) -> None:
        """Stop if the starter or its data would give an answer away. Grading goes on regardless."""

    @abstractmethod
    def starter(self) -> Notebook: ...

    @abstractmethod
    def solution(self) -> Notebook: ...

    def data_files(self) -> dict[str, bytes]:
        """What a starter needs beside it, by relative path."""
        return {}

    def linked_files(self, notebook: Notebook) -> dict[str, bytes]:
        """What the notebook's text links to and students may get, by relative path."""
        return {}

    def solution_files(self) -> dict[str, bytes]:
        """The worked copies of the files that students write besides the notebook."""
        return {}

    @abstractmethod
    def released_key(self) -> GradingKey:
        """The key as students get it."""

    def released_notebooks(self) -> list[Notebook]:
        return [self.starter()]

    def release_files(self) -> dict[str, bytes]:
        """All that students get, by relative path."""
        key = {self.name + KEY_SUFFIX: self.key_file(self.released_key())}
        notebooks = {it.name: dumps(self.set_up(it)).encode() for it in self.released_notebooks()}
        return self.data_files() | notebooks | key | self.self_check()

    @property
    def has_self_check(self) -> bool:
        """Whether a handout has a file for self-checks, and a cell that reads it."""
        return False

    def set_up(self, starter: Notebook) -> Notebook:
        """The starter as it is handed out, with the cell that reads the self-check's file."""
        return replace(starter, cells=with_set_up(starter.cells, self.name)) if self.has_self_check else starter

    def self_check(self) -> dict[str, bytes]:
        """The file that the starters' first cell reads, by its name: the released key, with the code that uses it."""
        from ..carried.pack import pack

        if not self.has_self_check:
            return {}
        (key := self.released_key()).require_readable(self.folder)
        return {self.name + SUFFIX: pack(key.carried())}

    def comparisons(self) -> list[str]:
        """For the instructor: how each question is compared, where that was inferred."""
        return []

    def release_notes(self) -> list[str]:
        """For the instructor: what the release leaves out."""
        return []

    def secret_questions(self, key: GradingKey) -> list[str]:
        public = self.released_key()
        whole = {question.name for question in public.questions} - {*public.partly_checked()}
        return [question.name for question in key.questions if question.name not in whole]

    def starter_code(self) -> list[str]:
        return [cell.source for cell in self.starter().cells if cell.kind == "code"]

    def solution_code(self) -> list[str]:
        return [cell.source for cell in self.solution().cells if cell.kind == "code"]

    def modules(self) -> tuple[list[str], list[str]]:
        given, worked = (
            [data.decode(errors="replace") for name, data in files.items() if name.endswith(".py")]
            for files in (self.data_files(), self.solution_files())
        )
        return given, worked
