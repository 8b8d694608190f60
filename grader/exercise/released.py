"""An exercise as a key file: what students, and machines that should hold no solution, get."""

import os
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from ..errors import UserError
from ..notebook.model import Outline
from .base import Exercise, Written
from .interface import GradingKey


class Released(Exercise):
    def __init__(self, path: Path, key: GradingKey, data_names: Sequence[str] = ()) -> None:
        self.folder, self.frozen, self.data_names = path.resolve(), key, data_names
        self.name, self.title, self.public_seed = key.exercise, key.title, key.seed
        self.limits, self.preload = key.limits, key.preload

    @property
    def private_seed(self) -> int:
        if self.frozen.public:
            raise UserError(f"{self.folder} is the students' copy. Grade with the exercise's own folder.")
        return self.frozen.seed

    @property
    def outline(self) -> Outline:
        return self.frozen.outline

    @property
    def written(self) -> dict[str, Written]:
        return {name: Written(title, points) for name, (title, points) in self.frozen.written.items()}

    def key(self, seed: int, only: Collection[str] = ()) -> GradingKey:
        if seed != self.frozen.seed:
            raise UserError(f"{self.folder} holds the answers for one seed only. Leave out --seed.")
        return self.frozen.only(only)

    def find_course_data(self, near: Path, given: Sequence[Path] = ()) -> None:
        """Anyone can write a key, so it opens only the folders that the user has `given`, and plain ones in `near`."""
        inside = [it for it in near.iterdir() if not it.is_symlink() and it.name[0] != "."] if self.data_names else []
        folders = {it.name: it for it in map(Path, map(os.path.abspath, [*inside, *given])) if it.is_dir()}
        if missing := [name for name in self.data_names if name not in folders]:
            raise UserError(
                f"{self.name} reads the course's folder {missing[0]}. Put it beside the notebook, or give its path "
                "to `bayesgrade check` with --data."
            )
        self.course_data = [str(folders[name]) for name in self.data_names]

    def sources(self) -> Iterable[Path]:
        return [self.folder]
