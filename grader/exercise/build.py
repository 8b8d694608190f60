"""Builds a key by replaying each question on the solution."""

import ast
import functools
import zlib
from collections.abc import Collection

import numpy as np

from bayesgrade.errors import UserError
from bayesgrade.exercise import lesson
from bayesgrade.exercise.authored import QUESTIONS, Authored
from bayesgrade.exercise.catalogue import add_mistakes
from bayesgrade.exercise.key import Key, QuestionKey, require_known
from bayesgrade.exercise.recorder import Question, paragraph, record
from bayesgrade.exercise.secrecy import mark_secrets
from bayesgrade.exercise.vet import vet
from bayesgrade.exercise.workshop import Workshop, workshop
from bayesgrade.notebook.model import Outline


def build_key(exercise: Authored, seed: int, only: Collection[str] = ()) -> Key:
    with workshop(exercise, seed) as (shop, solution):
        questions = record_questions(shop)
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
        others = record_questions(Workshop(exercise, exercise.public_seed if private else seed + 1))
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
        catalogue=functools.partial(add_mistakes, exercise, seed),
    )


def _classes(exercise: Authored) -> set[str]:
    return {node.name for tree in exercise.trees.values() for node in tree.body if isinstance(node, ast.ClassDef)}


def record_questions(shop: Workshop) -> list[QuestionKey]:
    """The questions, still without answers. Each draws its inputs from its own stream."""
    questions, used = [], set[str]()
    for name, question in shop.load(QUESTIONS).items():
        if isinstance(question, Question):
            with shop.timed():
                plan, checks = record(question, np.random.default_rng([shop.seed, zlib.crc32(name.encode())]))
            if not checks:
                raise UserError(f"{shop.exercise.folder / QUESTIONS}: the question {name} yields no check.")
            about = sorted({step["name"] for step in plan} - used)
            used.update(about)
            title = paragraph(question.cases.__doc__)
            questions.append(QuestionKey(name, title, question.points, question.hidden, plan, checks, [], about))
    if not questions:
        raise UserError(f"{shop.exercise.folder / QUESTIONS} has no function marked @question(points=...).")
    return questions
