"""The self-check inside a student's own running notebook."""

import re
import sys
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from IPython.display import display

from bayesgrade import exercise as exercises
from bayesgrade.errors import UserError
from bayesgrade.exercise.authored import QUESTIONS, Authored, read_text
from bayesgrade.exercise.base import Exercise
from bayesgrade.exercise.key import Key
from bayesgrade.judge import Context, judge
from bayesgrade.kernel.inside import seeds
from bayesgrade.kernel.inside.codec import decode
from bayesgrade.kernel.inside.runner import run_plan
from bayesgrade.report.page import question_html
from bayesgrade.result import QuestionResult
from bayesgrade.selfcheck import nearby


def check_namespace(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> None:
    try:
        exercise = exercises.load(name) if name else _find(namespace, questions)
        key = _key(exercise.folder, exercise.digest, tuple(questions))
        if not isinstance(key, Key):
            raise UserError(f"The tests of {exercise.name} are cells of its notebook. Run: bayesgrade check NOTEBOOK")
    except UserError as error:
        print(error, file=sys.stderr)
        return
    with seeds.seeded():
        answers = {
            question.name: decode(run_plan(question.plan, namespace, f"{key.seed} {question.name}", key.limits))
            for question in key.questions
        }
    history = namespace.get("_ih")  # the cells that IPython has run
    for result in judge(key, answers, Context(history if isinstance(history, list) else [])):
        display(_Verdict(result))
    for written in key.written if questions else []:
        print(f"{written} is a written question, which a person marks.")


class _Verdict:
    def __init__(self, result: QuestionResult) -> None:
        self.result = result

    def _repr_html_(self) -> str:
        return question_html(self.result)

    def __repr__(self) -> str:
        it = self.result
        lines = [f"{it.name}: {it.status}, {it.score:g} / {it.max_score:g}", it.message, it.hint and f"Hint: {it.hint}"]
        return "\n".join(filter(None, lines))


def _find(namespace: dict[str, Any], questions: Sequence[str]) -> Exercise:
    """The exercise that has these questions; failing that, the one with the most of its names defined."""
    candidates = [*nearby(Path.cwd()), *exercises.builtins()]

    def evidence(exercise: Exercise) -> tuple[int, int]:
        return len(_question_names(exercise) & set(questions)), len(namespace.keys() & set(exercise.outline.names))

    best = max(candidates, key=evidence)
    if not any(evidence(best)):
        raise UserError('It is not clear which exercise this is. Name it: bayesgrade.check(..., exercise="NAME")')
    return best


def _question_names(exercise: Exercise) -> set[str]:
    if isinstance(exercise, Authored):  # without the cost of a key
        return {*re.findall(r"^def (\w+)", read_text(exercise.folder / QUESTIONS), re.M), *exercise.written}
    return {question.name for question in exercise.key(exercise.public_seed).questions} | set(exercise.written)


@lru_cache(maxsize=64)
def _key(path: Path, digest: str, questions: tuple[str, ...]) -> Key:
    exercise = exercises.load(path)
    return exercise.key(exercise.public_seed, questions)
