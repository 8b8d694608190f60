"""The self-check inside a student's own running notebook."""

import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..errors import GraderError, UserError
from ..exercise.base import Exercise
from ..exercise.interface import GradingKey, Mistakes
from ..handout.lesson import NAME_VARIABLE
from ..report.inline import show_verdict
from .load import builtins, load
from .selfcheck import named, nearby


def check_namespace(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> None:
    try:
        _check(namespace, questions, name or namespace.get(NAME_VARIABLE))
    except (UserError, GraderError, OSError) as error:
        print(error, file=sys.stderr)


def _check(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> None:
    exercise = named(name, Path.cwd(), own=True) if name else _find(namespace, questions)
    key, mistakes = _key(exercise.path, exercise.digest, tuple(map(str, questions)))
    marked = key.mark_inline(namespace, mistakes)
    for result in marked.questions:
        show_verdict(result)
    for note in marked.notes:
        print(note)
    for written in (name for name in key.written if name in questions):
        print(f"{written} is a written question, which a person marks.")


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


@lru_cache(maxsize=64)
def _key(path: Path, digest: str, questions: tuple[str, ...]) -> tuple[GradingKey, Mistakes]:
    """`digest` is here so that a corrected exercise is read again."""
    exercise = load(path)
    return exercise.key(exercise.public_seed, questions), exercise.mistakes(exercise.public_seed)
