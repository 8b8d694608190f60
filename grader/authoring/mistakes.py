"""Works out what each known mistake answers to a question."""

import ast
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..exercise.key import KnownMistake, QuestionKey
from ..handout import stubs
from ..notebook import analysis
from . import pickling, supervisor
from .folder import MISTAKES, ExerciseFolder
from .key import NativeKey
from .recorder import Mistake, paragraph
from .solution import Solution, SolutionRunner, silenced, start_solution
from .trials import SolutionTrials
from .worker import claim


@dataclass
class LazyMistakes:
    """Works out a question's mistakes in a subprocess when they are first wanted. Right work needs none."""

    exercise: ExerciseFolder
    seed: int
    shared: Path | None = None  # a private folder, through which the workers that grade a class share the work
    found: dict[str, list[KnownMistake]] = field(default_factory=dict)

    @functools.cached_property
    def solution(self) -> SolutionTrials:
        return SolutionTrials(self.exercise, self.seed, is_for_class=bool(self.shared))

    def __call__(self, question: QuestionKey) -> list[KnownMistake]:
        if question.name not in self.found and self.exercise.own_file(MISTAKES).is_file():
            work = functools.partial(find_mistakes, self.exercise, self.seed, [question], self.shared)
            [self.found[question.name]] = supervisor.run(self.exercise, work, MISTAKES)
        return self.found.get(question.name, [])


def with_mistakes(exercise: ExerciseFolder, key: NativeKey) -> NativeKey:
    """The key with every question's mistakes in it."""
    if not exercise.own_file(MISTAKES).is_file():
        return key
    found = supervisor.run(exercise, functools.partial(find_mistakes, exercise, key.seed, key.questions), MISTAKES)
    return replace(key, questions=[replace(it, mistakes=own) for it, own in zip(key.questions, found, strict=True)])


def find_mistakes(
    exercise: ExerciseFolder, seed: int, questions: Sequence[QuestionKey], shared: Path | None = None
) -> list[list[KnownMistake]]:
    """A mistake counts for the questions that call what it replaces; a function's also for those that rest on it."""
    runner, _ = start_solution(exercise, seed)
    mistakes, found = load_mistakes(runner), []
    with silenced():
        copy = runner.solve()  # so that a mistake can call the solution that it replaces
        for question in questions:
            reached = reach(exercise, question)
            tasks = [functools.partial(_try, runner, copy, question, reached, *it) for it in mistakes.items()]
            results = _share(tasks, shared / question.name) if shared else [task() for task in tasks]
            found.append([mistake for result in results for mistake in result])
    return found


def _try(
    runner: SolutionRunner,
    copy: Solution,
    question: QuestionKey,
    reached: set[str],
    which: tuple[str, int],
    mistake: Mistake,
) -> list[KnownMistake]:
    """The mistake with its answers, if it fails the question; otherwise nothing."""
    direct = mistake.of.rpartition(".")[2] in {step.name for step in question.plan}
    with runner.overlaid(copy, mistake):
        if direct or (mistake.of in reached and inspect.isfunction(getattr(copy, mistake.of))):
            answers = runner.answers(question.plan, question.name, copy)
            if question.faults(answers):
                return [KnownMistake(which[0], paragraph(mistake.code.__doc__), answers, direct, which[1])]
    return []


def _share(tasks: Sequence[Callable[[], list[KnownMistake]]], folder: Path) -> list[list[KnownMistake]]:
    """Each task's result. Processes that ask at the same time share the work, and none waits for another."""
    for path in (folder.parent, folder):  # the launcher removes its folders when its warm parent is ended
        path.mkdir(0o700, exist_ok=True)
    for number, task in enumerate(tasks):
        if claim(folder / f"{number}.taken"):
            pickling.save(folder / f"{number}", task())
    # A result is missing while another process works on it, or if that one has died.
    saved = (pickling.load(folder / f"{number}") for number in range(len(tasks)))
    return [task() if result is None else result for task, result in zip(tasks, saved, strict=True)]


def load_mistakes(runner: SolutionRunner) -> dict[tuple[str, int], Mistake]:
    """By name and variant. A mistake with a keyword-only `variant=(a, b, ...)` comes once for each value."""
    defined = runner.load(MISTAKES) if runner.exercise.own_file(MISTAKES).is_file() else {}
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


def reach(exercise: ExerciseFolder, question: QuestionKey) -> set[str]:
    """The solution's top-level names that the question uses, and those that they rest on."""
    tree, names = ast.Module(exercise.statements, []), {step.name for step in question.plan}
    return {bound for name in names for node in stubs.definitions(tree, name, ()) for bound in analysis.makes(node)}
