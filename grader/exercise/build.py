"""Builds a key by replaying each question on the solution."""

import ast
import functools
from collections.abc import Collection

from bayesgrade.errors import UserError
from bayesgrade.exercise import lesson
from bayesgrade.exercise.authored import Authored
from bayesgrade.exercise.catalogue import add_mistakes
from bayesgrade.exercise.key import Key, require_known
from bayesgrade.exercise.secrecy import mark_secrets
from bayesgrade.exercise.vet import vet
from bayesgrade.exercise.workshop import Workshop, workshop
from bayesgrade.notebook.model import Outline


def build_key(exercise: Authored, seed: int, only: Collection[str] = ()) -> Key:
    with workshop(exercise, seed) as (shop, solution):
        questions = shop.questions
        tasks = [task for task, _ in shop.tasks]
        steps = (step for question in questions for step in question.plan)
        names = tuple(dict.fromkeys(step["name"] for step in steps if step["do"] == "name"))
        known = [question.name for question in questions] + list(exercise.written)
        if repeated := [name for name in known if known.count(name) > 1]:
            raise UserError(f"{exercise.folder}: {repeated[0]} names both an automatic and a written question.")
        require_known(only, known, exercise.name)
        chosen = [question for question in questions if question.name in only or not only]
        for question in chosen:
            question.answers = shop.answers(question.plan, question.name, solution)
        vet(shop, chosen)
        private = seed != exercise.public_seed
        others = Workshop(exercise, exercise.public_seed if private else seed + 1).questions
        mark_secrets(questions, others, _classes(exercise), private)
    return Key(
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


def _classes(exercise: Authored) -> set[str]:
    return {node.name for tree in exercise.trees.values() for node in tree.body if isinstance(node, ast.ClassDef)}
