"""What every kind of exercise offers."""

import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from .. import package
from ..errors import UserError
from ..limits import Limits
from ..notebook.model import Notebook, Outline
from ..notebook.write import dumps
from . import KEY_SUFFIX

if TYPE_CHECKING:
    from ..grading.submission import AnyKey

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


class Exercise:
    name: str
    title: str
    folder: Path  # or file: what a notebook must not read
    limits: Limits
    preload: list[str]
    public_seed = PUBLIC_SEED

    @property
    def private_seed(self) -> int:
        raise NotImplementedError

    @property
    def outline(self) -> Outline:
        raise NotImplementedError

    @property
    def written(self) -> dict[str, Written]:
        raise NotImplementedError

    def key(self, seed: int, only: Collection[str] = ()) -> "AnyKey":
        """The key for a seed; if questions are named, for those alone."""
        raise NotImplementedError

    def sources(self) -> Iterable[Path]:
        """The files that make up the exercise. Its code may read others, which `reads` finds."""
        raise NotImplementedError

    def starter(self) -> Notebook:
        raise NotImplementedError

    def solution(self) -> Notebook:
        raise NotImplementedError

    def data_files(self) -> dict[str, bytes]:
        """What a starter needs beside it, by relative path."""
        return {}

    def linked_files(self, notebook: Notebook) -> dict[str, bytes]:
        """What the notebook's text links to and students may get, by relative path."""
        return {}

    def solution_files(self) -> dict[str, bytes]:
        """The worked copies of the files that students write besides the notebook."""
        return {}

    def released_key(self) -> "AnyKey":
        """The key as students get it."""
        raise UserError(f"{self.folder} cannot be released. Use the exercise's own folder.")

    def released_notebooks(self) -> list[Notebook]:
        return [self.starter()]

    def release_files(self) -> dict[str, bytes]:
        """All that students get, by relative path."""
        key = {self.name + KEY_SUFFIX: self.released_key().dumps().encode()}
        return self.data_files() | {it.name: dumps(it).encode() for it in self.released_notebooks()} | key

    def release_notes(self) -> list[str]:
        """For the instructor: what the release leaves out."""
        return []

    def question_names(self) -> list[str]:
        return [*(question.name for question in self.key(self.public_seed).questions), *self.written]

    def starter_code(self) -> list[str]:
        return [cell.source for cell in self.starter().cells if cell.kind == "code"]

    def solution_code(self) -> list[str]:
        return [cell.source for cell in self.solution().cells if cell.kind == "code"]

    @property
    def digest(self) -> str:
        """Changes when the exercise or the code that grades it does."""
        digest = hashlib.sha256(package.digest().encode())
        for path in self.sources():
            digest.update(hashlib.sha256(path.read_bytes()).digest() + ascii(path.name).encode())
        return digest.hexdigest()[:32]
