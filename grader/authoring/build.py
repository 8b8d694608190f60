"""Builds a key by replaying each question on the solution."""

import functools
import sys
from collections.abc import Collection
from dataclasses import replace

from ..errors import UserError
from ..exercise.key import require_known
from ..handout import lesson
from ..notebook.model import Outline
from ..protocol.plan import Step
from . import supervisor
from .ambiguity import settle
from .calibration import calibrate
from .cell_figures import marked_cell
from .folder import QUESTIONS, SECRET, ExerciseFolder
from .following import find_following
from .histograms import Histograms
from .key import NativeKey
from .secrecy import mark_secrets
from .secret_data import BrokenOnSecretData, kept_apart, with_secret
from .solution import SolutionRunner, silenced, start_solution
from .vet import vet


def build_key(exercise: ExerciseFolder, seed: int, only: Collection[str] = ()) -> NativeKey:
    if only and exercise.settings.follow_through:  # those questions may follow others
        return build_key(exercise, seed).only(only)

    def built(version: ExerciseFolder, secret: NativeKey | None = None) -> NativeKey:
        return supervisor.run(version, functools.partial(_build, version, seed, only, secret), QUESTIONS)

    if not exercise.secret:
        return built(exercise)
    with kept_apart(exercise):
        try:
            secret = built(exercise.on_data(exercise.secret_files()))
        except UserError as error:
            built(exercise)  # a fault that shows on both is reported plainly
            raise BrokenOnSecretData(f"On the data in {exercise.folder / SECRET}: {error}") from None
        return built(exercise, secret)


def _build(exercise: ExerciseFolder, seed: int, only: Collection[str], secret: NativeKey | None) -> NativeKey:
    imported = set(sys.modules)
    histograms = Histograms(exercise)
    with histograms.watching():
        runner, solution = start_solution(exercise, seed)
    questions = runner.questions
    tasks = [task for task, _ in runner.tasks]
    steps = (step for question in questions for step in question.plan)
    names = tuple(dict.fromkeys(step.name for step in steps if step.do == "name" and not _is_label(exercise, step)))
    known = [question.name for question in questions] + list(exercise.written)
    if repeated := [name for name in known if known.count(name) > 1]:
        raise UserError(f"{exercise.folder}: {repeated[0]} names both an automatic and a written question.")
    require_known(only, known, exercise.name)
    with histograms.watching():
        questions = [
            replace(it, answers=runner.answers(it.plan, it.name, solution)) if it.name in only or not only else it
            for it in questions
        ]
    settle(exercise, [question for question in questions if question.answers])
    for question in questions:
        if question.answers:
            histograms.attach(question)
            calibrate(runner, question)
    vet(runner, [question for question in questions if question.answers])
    on_secret = {question.name: question for question in secret.questions} if secret else {}
    questions = [with_secret(it, on_secret[it.name]) if it.name in on_secret else it for it in questions]
    private = seed != exercise.public_seed
    with silenced():
        others = SolutionRunner(exercise, exercise.public_seed if private else seed + 1).questions
    marked = mark_secrets(questions, others, exercise.classes, private)
    _forget_authors_modules(exercise, sys.modules.keys() - imported)
    return NativeKey(
        exercise=exercise.name,
        title=exercise.title,
        seed=seed,
        limits=exercise.limits,
        preload=exercise.preload,
        outline=Outline(exercise.name, names, tuple(exercise.written), lesson.answer_places(exercise.lesson)),
        questions=marked,
        written={name: (it.title, it.points) for name, it in exercise.written.items() if name in only or not only},
        prose=lesson.prose(exercise.lesson),
        files=exercise.data_files(),
        tasks=tasks,
        secret_files=exercise.secret_files(),
        following=find_following(exercise, runner.tasks) if exercise.settings.follow_through else None,
    )


def _is_label(exercise: ExerciseFolder, step: Step) -> bool:
    """Whether the step's name only names a figure's question, and is nothing that students define."""
    return step.is_cell_figure and marked_cell(exercise, step.name) is not None


def _forget_authors_modules(exercise: ExerciseFolder, names: Collection[str]) -> None:
    """So that a check of the author's own is pickled with its code, which no other process could import."""
    del sys.modules["solution"]
    for name in names:
        if exercise.is_own(getattr(sys.modules.get(name), "__file__", None) or ""):
            del sys.modules[name]
