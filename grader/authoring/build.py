"""Builds a key by replaying each question on the solution."""

import ast
import functools
from collections.abc import Collection

from ..errors import UserError
from ..exercise.key import require_known
from ..handout import lesson
from ..notebook.model import Outline
from .folder import ExerciseFolder
from .key import NativeKey
from .mistakes import add_mistakes
from .secrecy import mark_secrets
from .solution import SolutionRunner, running_solution
from .vet import vet


def build_key(exercise: ExerciseFolder, seed: int, only: Collection[str] = ()) -> NativeKey:
    with running_solution(exercise, seed) as (runner, solution):
        questions = runner.questions
        tasks = [task for task, _ in runner.tasks]
        steps = (step for question in questions for step in question.plan)
        names = tuple(dict.fromkeys(step.name for step in steps if step.do == "name"))
        known = [question.name for question in questions] + list(exercise.written)
        if repeated := [name for name in known if known.count(name) > 1]:
            raise UserError(f"{exercise.folder}: {repeated[0]} names both an automatic and a written question.")
        require_known(only, known, exercise.name)
        chosen = [question for question in questions if question.name in only or not only]
        for question in chosen:
            question.answers = runner.answers(question.plan, question.name, solution)
        vet(runner, chosen)
        private = seed != exercise.public_seed
        others = SolutionRunner(exercise, exercise.public_seed if private else seed + 1).questions
        mark_secrets(questions, others, _classes(exercise), private)
    return NativeKey(
        exercise=exercise.name,
        title=exercise.title,
        seed=seed,
        limits=exercise.limits,
        preload=exercise.preload,
        outline=Outline(exercise.name, names, tuple(exercise.written)),
        questions=chosen,
        written={name: (it.title, it.points) for name, it in exercise.written.items() if name in only or not only},
        prose=lesson.prose(exercise.lesson),
        files=exercise.data_files(),
        tasks=tasks,
        catalogue=functools.partial(add_mistakes, exercise, seed),
    )


def _classes(exercise: ExerciseFolder) -> set[str]:
    return {node.name for tree in exercise.trees.values() for node in tree.body if isinstance(node, ast.ClassDef)}
