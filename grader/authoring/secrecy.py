"""Marks what feedback may show of each case, so that a copy of all that it shows earns nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ..checks import Check
from ..exercise.cases import whole_call
from ..exercise.key import QuestionKey, Secrecy
from .fixed import fixed_cases, numbers, ordinary_cases, takes, telling_numbers

GUESSABLE_CASES = 8  # how many are kept back where answers repeat


def mark_secrets(
    questions: Sequence[QuestionKey], others: Sequence[QuestionKey], classes: Collection[str], private: bool
) -> list[QuestionKey]:
    """The questions that have answers, with their secrecy. `private` says that students lack this seed's cases."""
    fixed = fixed_cases(questions, others, classes)
    telling = telling_numbers(questions, fixed)
    secrecy: dict[QuestionKey, list[Secrecy]] = {}
    for question, cases in zip(questions, fixed, strict=True):
        if not question.answers:
            continue
        marks: dict[int, Secrecy] = {id(check): "value" for check in [*cases.secret, *cases.risky]}
        for check in question.checks if telling else []:
            if not telling.isdisjoint(numbers([check.call, whole_call(question.plan, check), check])):
                marks[id(check)] = "case"
            elif not telling.isdisjoint(numbers(check.value(question.answers))):
                marks[id(check)] = "value"
        for part in dict.fromkeys(check.part for check in question.checks) if private else []:
            _keep_back(question, part, cases.repeated, marks)
        secrecy[question] = ["case" if question.hidden else marks.get(id(check), "none") for check in question.checks]
    return [replace(question, secrecy=marked) for question, marked in _hide_repeats(secrecy).items()]


def _hide_repeats(secrecy: dict[QuestionKey, list[Secrecy]]) -> dict[QuestionKey, list[Secrecy]]:
    """Two questions may draw the same call, and one must not show what the other keeps back."""
    marked = {question: list(zip(question.checks, marks, strict=True)) for question, marks in secrecy.items()}
    kept = {check.call for cases in marked.values() for check, mark in cases if mark == "kept"}
    return {
        question: ["kept" if mark == "none" and check.call in kept else mark for check, mark in cases]
        for question, cases in marked.items()
    }


def _keep_back(question: QuestionKey, part: str, repeated: list[Check], marks: dict[int, Secrecy]) -> None:
    """Mark enough seeded cases that a copy of all the others' answers still fails the part."""
    cases, ordinary = [check for check in question.checks if check.part == part], ordinary_cases(question, part)
    seeded = sorted((it for it in ordinary if not any(it is other for other in repeated)), key=lambda it: len(it.call))
    seeded = [check for check in seeded if not check.takes_errors] or seeded
    seeded = [check for check in seeded if not check.conditions] or seeded  # a notebook can switch the others off
    if not seeded:
        return

    def gives_away(source: Check) -> bool:
        copied = source.value(question.answers)
        return all(check.observes == source.observes and takes(question, check, copied) for check in kept)

    # The shortest case makes the best example, and only the longest may show up slow or overflowing code.
    kept = [it for it in seeded if marks.get(id(it)) in ("kept", "case")] or [seeded[min(1, len(seeded) - 1)]]
    is_truth = isinstance(kept[0].value(question.answers), bool | np.bool_)
    if is_truth or any(gives_away(it) for it in cases if it is not kept[0]):  # few answers, which can be guessed
        kept += seeded[1:][-GUESSABLE_CASES:]
        if any(map(gives_away, cases)):
            kept += seeded[1:]
    calls = {call for check in kept for call in _calls(question, check)}
    for check in question.checks:
        if calls & _calls(question, check) and marks.get(id(check)) != "case":
            marks[id(check)] = "kept"
    marks |= {id(it): "value" for it in cases if id(it) not in marks and gives_away(it)}


def _calls(question: QuestionKey, check: Check) -> set[int]:
    """The steps whose results a case looks at, whole or in part."""
    found = set()
    for step in check.steps:
        while question.plan[step].do in ("item", "attr", "unpack", "array"):
            step = question.plan[step].target
        found.add(step)
    return found
