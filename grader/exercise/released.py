"""An exercise as a key file: what students, and machines that should hold no solution, get."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ..errors import UserError
from ..notebook.model import Outline
from .base import Exercise, Written
from .interface import GradingKey


class Released(Exercise):
    def __init__(self, path: Path, key: GradingKey) -> None:
        self.folder, self.frozen = path.resolve(), key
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

    def sources(self) -> Iterable[Path]:
        return [self.folder]
