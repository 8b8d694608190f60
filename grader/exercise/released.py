"""An exercise as a frozen key: what students, and machines that should hold no solution, get."""

import json
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import UserError
from ..notebook.model import Notebook, Outline
from .base import Exercise, Written

if TYPE_CHECKING:
    from ..grading.submission import AnyKey
    from .key import Key, QuestionKey

_DAMAGE = (ValueError, LookupError, TypeError, RecursionError)


class Released(Exercise):
    def __init__(self, path: Path) -> None:
        from ..imported.key import ImportedKey
        from .key import FORMAT, Key

        self.folder = path.resolve()
        try:
            data = json.loads(path.read_bytes())
            if data["format"] > FORMAT:
                raise UserError(f"{path} was made by a newer bayesgrade. Upgrade to use it.")
            self.frozen = ImportedKey.from_data(data) if "imported" in data else Key.from_data(data)
        except _DAMAGE:
            raise UserError(f"{path} is damaged. Download it again.") from None
        self.name, self.title, self.public_seed = self.frozen.exercise, self.frozen.title, self.frozen.seed
        self.limits, self.preload = self.frozen.limits, self.frozen.preload

    def distrust(self) -> "Released":
        """Have the key's rules, which are code, run confined."""
        for question in self.frozen.questions:
            for check in getattr(question, "checks", []):
                _distrust(check)
        return self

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

    def key(self, seed: int, only: Collection[str] = ()) -> "AnyKey":
        if seed != self.frozen.seed:
            raise UserError(f"{self.folder} holds the answers for one seed only. Leave out --seed.")
        return self.frozen.only(only)

    def sources(self) -> Iterable[Path]:
        return [self.folder]

    def starter(self) -> Notebook:
        raise UserError(f"{self.folder} is a released key, which holds no notebook. Use the exercise's own folder.")

    solution = starter

    def starter_code(self) -> list[str]:
        return []

    solution_code = starter_code


def require_readable(key: "Key", questions: Path) -> None:
    """Stop unless each check comes back from the key's file as it went in. An author's own kind of check cannot."""
    from .key import Key

    def kinds(question: "QuestionKey") -> list[type]:
        return [type(part) for check in question.checks for part in (check, *check.conditions)]

    for question in key.find_mistakes().questions:
        try:
            [again] = Key.from_data(json.loads(replace(key, questions=[question], files={}).dumps())).questions
        except _DAMAGE:
            again = None
        if not again or kinds(again) != kinds(question):
            raise UserError(
                f"{questions}: the question {question.name} cannot be released, since a key holds only the checks of "
                "bayesgrade.author and no class of your own. Use Satisfies with a rule, or mark it hidden=True."
            )


def _distrust(check: Any) -> None:
    vars(check)["foreign"] = True
    for condition in check.conditions:
        _distrust(condition)
