"""Works out what each known mistake answers to a question."""

import ast
import functools
import inspect
import json
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..exercise.key import KnownMistake, QuestionKey
from ..handout import stubs
from ..protocol.codec import decode, encode
from .folder import MISTAKES, ExerciseFolder
from .recorder import Mistake, paragraph
from .solution import Solution, SolutionRunner, running_solution


def add_mistakes(exercise: ExerciseFolder, seed: int, questions: list[QuestionKey], shelf: Path | None) -> None:
    """A mistake counts for the questions that call what it replaces; a function's also for those that rest on it."""
    if not (exercise.folder / MISTAKES).is_file():
        return
    with running_solution(exercise, seed) as (runner, _):
        mistakes = load_mistakes(runner)
        copy = runner.solve()  # so that a mistake can call the solution that it replaces
        for question in questions:
            named = {step.name for step in question.plan}
            reached = reach(exercise, named)
            tasks = [functools.partial(_try, runner, copy, question, named, reached, *it) for it in mistakes.items()]
            results = _shared(tasks, shelf / question.name) if shelf else [task() for task in tasks]
            question.mistakes = [KnownMistake(*fields) for fields in results if fields]


def _try(
    runner: SolutionRunner,
    copy: Solution,
    question: QuestionKey,
    named: set[str],
    reached: set[str],
    which: tuple[str, int],
    mistake: Mistake,
) -> list[Any] | None:
    """The fields of a KnownMistake, if this one fails the question."""
    direct = mistake.of.rpartition(".")[2] in named
    with runner.overlaid(copy, mistake):
        if direct or (mistake.of in reached and inspect.isfunction(getattr(copy, mistake.of))):
            answers = runner.answers(question.plan, question.name, copy)
            if question.faults(answers):
                return [which[0], paragraph(mistake.code.__doc__), answers, direct, which[1]]
    return None


def _shared(tasks: Sequence[Callable[[], Any]], folder: Path) -> list[Any]:
    """Each task's result. Processes that ask at the same time share the work, and none waits for another."""
    results = {}
    for path in (folder.parent, folder):  # a warm parent that is ended takes the shelf with it
        path.mkdir(0o700, exist_ok=True)
    for number, task in enumerate(tasks):
        try:
            (folder / f"{number}").touch(exist_ok=False)
        except FileExistsError:
            continue
        results[number] = task()
        (folder / f"{number}").write_text(json.dumps(encode(results[number])))
    for number in sorted(set(range(len(tasks))) - results.keys()):
        try:
            results[number] = decode(json.loads((folder / f"{number}").read_text()))
        except ValueError:  # still being worked on, or its process has died
            results[number] = tasks[number]()
    return [results[number] for number in range(len(tasks))]


def load_mistakes(runner: SolutionRunner) -> dict[tuple[str, int], Mistake]:
    """By name and variant. A mistake with a keyword-only `variant=(a, b, ...)` comes once for each value."""
    defined = runner.load(MISTAKES) if (runner.exercise.folder / MISTAKES).is_file() else {}
    found: dict[tuple[str, int], Mistake] = {}
    for name, mistake in defined.items():
        if isinstance(mistake, Mistake):
            with runner.blame():
                found |= {(name, n): replace(mistake, code=code) for n, code in enumerate(_variants(mistake.code))}
    return found


def _variants(code: Any) -> Iterator[Any]:
    def fixed(variant: Any) -> Callable[..., Any]:
        return functools.wraps(code)(lambda *args, **kwargs: code(*args, **kwargs, variant=variant))

    defaults = getattr(code, "__kwdefaults__", None) or {}
    yield from map(fixed, defaults["variant"]) if "variant" in defaults else [code]


def reach(exercise: ExerciseFolder, names: Collection[str]) -> set[str]:
    """The solution's top-level names that these rest on, themselves included."""
    tree = ast.Module([node for cell in exercise.trees.values() for node in cell.body], [])
    return {bound for name in names for node in stubs.definitions(tree, name, ()) for bound in stubs.makes(node)}
