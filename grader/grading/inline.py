"""The self-check inside a student's own running notebook."""

import linecache
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import matplotlib.pyplot  # noqa: F401  (with the notebook's own backend: building a key would choose another)
from IPython import get_ipython
from IPython.display import display

from ..errors import GraderError, UserError
from ..exercise.base import Exercise
from ..exercise.key import Key
from ..handout.lesson import NAME_VARIABLE
from ..imported.key import ImportedKey
from ..imported.marking.inline import check_visible
from ..judge import Context, caveats, judge
from ..protocol.codec import Failure, decode
from ..replay import seeds
from ..replay.runner import run_plan
from ..report.page import question_html
from ..report.wording import marks
from ..result import QuestionResult
from .load import builtins, load
from .selfcheck import named, nearby


def check_namespace(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> None:
    try:
        _check(namespace, questions, name or namespace.get(NAME_VARIABLE))
    except (UserError, GraderError, OSError) as error:
        print(error, file=sys.stderr)


def _check(namespace: dict[str, Any], questions: Sequence[str], name: str | None) -> None:
    exercise = named(name, Path.cwd(), own=True) if name else _find(namespace, questions)
    key = _key(exercise.folder, exercise.digest, tuple(map(str, questions)))
    if not isinstance(key, Key):
        display(*map(_Verdict, check_visible(key, namespace)))
        return
    with seeds.seeded():
        sent = {it.name: run_plan(it.plan, namespace, f"{key.seed} {it.name}", key.limits) for it in key.questions}
    answers = {question: [_with_cells(answer) for answer in decode(data)] for question, data in sent.items()}
    history = namespace.get("_ih")  # the cells that IPython has run
    results = judge(key, answers, Context(history if isinstance(history, list) else []))
    notes = caveats(key, results)
    for result in results:
        display(_Verdict(result))
    for note in notes:
        print(note)
    for written in key.written if questions else []:
        print(f"{written} is a written question, which a person marks.")


def _with_cells(answer: Any) -> Any:
    """An exception that names its cells as Jupyter does, where the kernel has given each a file's name."""
    if not isinstance(answer, Failure) or not (shell := get_ipython()):
        return answer
    labels = {
        Path(file).name: " ".join(it) for file in [*linecache.cache] if (it := shell.compile.format_code_name(file))
    }
    parts = (frame.partition(",") for frame in answer.frames)
    return replace(answer, frames=[labels.get(place, place) + comma + rest for place, comma, rest in parts])


class _Verdict:
    def __init__(self, result: QuestionResult) -> None:
        self.result = result

    def _repr_html_(self) -> str:
        return question_html(self.result)

    def __repr__(self) -> str:
        it = self.result
        lines = [f"{it.name}: {it.status}, {marks(it)}", it.message, it.hint and f"Hint: {it.hint}"]
        return "\n".join(filter(None, lines))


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
def _key(path: Path, digest: str, questions: tuple[str, ...]) -> Key | ImportedKey:
    """`digest` is here so that a corrected exercise is read again."""
    exercise = load(path)
    return exercise.key(exercise.public_seed, questions)
