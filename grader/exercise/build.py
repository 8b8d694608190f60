"""Builds a key by replaying each question on the solution and on each known mistake."""

import ast
import functools
import inspect
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bayesgrade.errors import UserError
from bayesgrade.exercise import lesson, stubs
from bayesgrade.exercise.authored import MISTAKES, QUESTIONS, Authored
from bayesgrade.exercise.key import Key, KnownMistake, QuestionKey, require_known
from bayesgrade.exercise.recorder import Mistake, Question, record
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
        questions = [question for question in questions if question.name in only or not only]
        for question in questions:
            question.answers = shop.answers(question.plan, question.name, solution)
        vet(shop, questions)
    return Key(
        exercise=exercise.name,
        title=exercise.title,
        seed=seed,
        limits=exercise.limits,
        preload=exercise.preload,
        outline=Outline(exercise.name, names, tuple(exercise.written)),
        questions=questions,
        written={name: (it.title, it.points) for name, it in exercise.written.items() if name in only or not only},
        prose=lesson.prose(exercise.lesson),
        files=exercise.data_files(),
        catalogue=functools.partial(_catalogue, exercise, seed),
    )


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
            title = _paragraph(question.cases.__doc__)
            questions.append(QuestionKey(name, title, question.points, question.hidden, plan, checks, [], about))
    if not questions:
        raise UserError(f"{shop.exercise.folder / QUESTIONS} has no function marked @question(points=...).")
    return questions


def load_mistakes(shop: Workshop) -> dict[tuple[str, int], Mistake]:
    """By name and variant. A mistake with a keyword-only `variant=(a, b, ...)` comes once for each value."""
    defined = shop.load(MISTAKES) if (shop.exercise.folder / MISTAKES).is_file() else {}
    found: dict[tuple[str, int], Mistake] = {}
    for name, mistake in defined.items():
        if isinstance(mistake, Mistake):
            with shop.blame():
                found |= {(name, n): replace(mistake, code=code) for n, code in enumerate(_variants(mistake.code))}
    return found


def _variants(code: Any) -> Iterator[Any]:
    def fixed(variant: Any) -> Callable[..., Any]:
        return functools.wraps(code)(lambda *args, **kwargs: code(*args, **kwargs, variant=variant))

    defaults = getattr(code, "__kwdefaults__", None) or {}
    yield from map(fixed, defaults["variant"]) if "variant" in defaults else [code]


def add_mistakes(shop: Workshop, questions: list[QuestionKey]) -> None:
    """A mistake counts for the questions that call what it replaces; a function's also for those that rest on it."""
    mistakes = load_mistakes(shop)
    copy = shop.solve()  # so that a mistake can call the solution that it replaces
    for question in questions:
        named, found = {step["name"] for step in question.plan}, []
        reached = reach(shop.exercise, named)
        for (name, variant), mistake in mistakes.items():
            direct = mistake.of.rpartition(".")[2] in named
            with shop.overlaid(copy, mistake):
                if direct or (mistake.of in reached and inspect.isfunction(getattr(copy, mistake.of))):
                    answers = shop.answers(question.plan, question.name, copy)
                    if question.faults(answers):
                        found.append(KnownMistake(name, _paragraph(mistake.code.__doc__), answers, direct, variant))
        question.mistakes = found


def _catalogue(exercise: Authored, seed: int, questions: list[QuestionKey]) -> None:
    if (exercise.folder / MISTAKES).is_file():
        with workshop(exercise, seed) as (shop, _):
            add_mistakes(shop, questions)


def reach(exercise: Authored, names: Collection[str]) -> set[str]:
    """The solution's top-level names that these rest on, themselves included."""
    tree = ast.Module([node for cell in exercise.trees.values() for node in cell.body], [])
    return {bound for name in names for node in stubs.definitions(tree, name, ()) for bound in stubs.binds(node)}


def _paragraph(docstring: str | None) -> str:
    return " ".join(inspect.cleandoc(docstring or "").split())
