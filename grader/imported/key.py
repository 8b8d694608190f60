"""The key of an imported exercise, as grading uses it."""

import json
import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Self

from pydantic import TypeAdapter

from ..exercise.interface import GradingKey, Marked, Mistakes, Work
from ..notebook.model import Outline
from .model import ImportedData

if TYPE_CHECKING:
    from ..kernel.launcher import Launcher


@dataclass
class ImportedKey(ImportedData, GradingKey):  # type: ignore[misc, override]  # its attributes are only read
    outside_judge = False

    def import_marking(self) -> None:
        import_module(".marking.run", __package__)

    def mark(self, launcher: "Launcher", work: Work, others: Sequence[Outline], mistakes: Mistakes) -> Marked:
        from .marking.run import mark

        return mark(self, launcher, work)

    def carried(self) -> bytes:
        return pickle.dumps(ImportedData(**vars(self)), 5)

    def partly_checked(self) -> list[str]:
        return [test.name for test in self.questions if test.abridged]

    def dumps(self) -> str:
        return json.dumps({"format": 1, **TypeAdapter(ImportedData).dump_python(self, mode="json")})

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        return TypeAdapter(cls).validate_json(json.dumps(data))
