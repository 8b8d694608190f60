"""Finds the key for a self-check under a cell, where bayesgrade is installed and no handout's code is running."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import UserError
from ..exercise.base import Exercise
from ..exercise.interface import Mistakes
from .load import builtins, load
from .selfcheck import named, nearby


def find_key(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> tuple[Any, Mistakes]:
    exercise = named(name, Path.cwd(), own=True) if name else _find(namespace, questions)
    return _key(exercise.path, exercise.digest)


def _find(namespace: dict[str, Any], questions: Sequence[str]) -> Exercise:
    """The exercise that has these questions; failing that, the one with the largest share of its names defined."""

    def evidence(exercise: Exercise) -> tuple[int, float]:
        names = exercise.outline.names
        asked = set(questions).intersection(exercise.question_names()) if questions else set()
        return len(asked), len(namespace.keys() & set(names)) / max(1, len(names))

    best = max([*nearby(Path.cwd(), own=True), *builtins()], key=evidence)
    if not any(evidence(best)):
        raise UserError('It is not clear which exercise this is. Name it: bayesgrade.check(..., exercise="NAME")')
    return best


@lru_cache(maxsize=8)
def _key(path: Path, digest: str) -> tuple[Any, Mistakes]:
    """`digest` is here so that a corrected exercise is read again."""
    exercise = load(path)
    return exercise.key(exercise.public_seed), exercise.mistakes(exercise.public_seed)
