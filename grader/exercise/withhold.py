"""Takes out of a public key what would still be the answer on the private seed, and what quotes the author's code."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from bayesgrade.checks import Check
from bayesgrade.checks.rules import Satisfies
from bayesgrade.exercise.form import ANY, FIGURE, Form, form_of
from bayesgrade.exercise.key import Key, QuestionKey
from bayesgrade.kernel.inside.codec import Failure, Ref, Table, decode

MOST_NUMBERS = 20  # a secret with more is a data set, whose numbers students have anyway
_DECIMAL = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")


def withhold(public: Key, private: Key, classes: Collection[str]) -> tuple[Key, list[str]]:
    """The students' key, and a sentence for the instructor on each question that it checks less than grading does."""
    pairs = list(zip(public.questions, private.questions, strict=True))
    fixed = {mine.name: [check for check in mine.checks if _repeats(check, mine, other)] for mine, other in pairs}
    variables = {mine.name: _on_variables(mine, classes) for mine, _ in pairs}
    secret = {mine.name: variables[mine.name] + _memorisable(mine, other, fixed[mine.name]) for mine, other in pairs}
    values = [list(_numbers(check.value(mine.answers))) for mine, _ in pairs for check in secret[mine.name]]
    telling = {number for numbers in values if len(numbers) <= MOST_NUMBERS for number in numbers}
    questions, notes = [], []
    for question in public.find_mistakes().questions:
        if question.hidden:
            continue
        # A function's result on the fixed data may be a graded variable's value, or a picture of it.
        risky = [check for check in fixed[question.name] if not check.edge and any(variables.values())]
        given = _without(question, secret[question.name], risky)
        if telling and not telling.isdisjoint(_numbers_in(given)):
            notes.append(f"{question.name} is left out of the self-check: its cases hold another question's answer.")
            continue
        if secret[question.name]:
            notes.append(f"{question.name} has answers that no seed changes, so the self-check tests only their form.")
        questions.append(given)
    used = {step["name"] for question in questions for step in question.plan}
    outline = replace(public.outline, names=tuple(name for name in public.outline.names if name in used))
    return replace(public, questions=questions, outline=outline, public=True), notes


def _repeats(check: Check, question: QuestionKey, other: QuestionKey) -> bool:
    """Whether the other seed makes the same call, and takes this answer for it. An exception is no secret."""
    same = [case for case in other.checks if case.call == check.call and type(case) is type(check)]
    answer = check.value(question.answers)
    return not check.takes_errors and any(case.judge(answer, case.value(other.answers)) is None for case in same)


def _memorisable(question: QuestionKey, other: QuestionKey, fixed: list[Check]) -> list[Check]:
    """The fixed cases of each part in which they alone would earn points on the other seed."""
    calls, parts = {check.call for check in fixed}, set()
    for part in {check.part for check in fixed}:
        cases = [case for case in other.checks if case.part == part and not case.takes_errors]
        if all(case.call in calls for case in [case for case in cases if not case.edge] or cases):
            parts.add(part)
    return [check for check in fixed if check.part in parts]


def _on_variables(question: QuestionKey, classes: Collection[str]) -> list[Check]:
    """The cases that look at a variable of the notebook, or at anything made from one."""
    called = {step["on"] for step in question.plan if step["do"] == "call"}
    tainted = set[int]()
    for index, step in enumerate(question.plan):
        sources = [step["on"]]
        decode(step["args"], refs=sources.append)
        is_variable = step["do"] == "name" and index not in called and step["name"] not in classes
        if is_variable or not tainted.isdisjoint(sources):
            tainted.add(index)
    return [check for check in question.checks if not check.takes_errors and tainted & _steps(check)]


def _without(question: QuestionKey, secret: list[Check], risky: list[Check]) -> QuestionKey:
    """The question without either kind of case. Secret ones leave their form behind, and no points to earn."""
    gone = {id(check) for check in [*secret, *risky]}
    checks = [check for check in question.checks if id(check) not in gone]
    shown = {step for check in checks for step in _steps(check)}

    def kept(answers: list[Any]) -> list[Any]:
        return [_unquoted(answer) if step in shown else None for step, answer in enumerate(answers)]

    forms = {}
    for check in secret:
        for step in check.steps:
            form = ANY if isinstance(check, Satisfies) else form_of(question.answers[step])
            forms[step] = Form(Ref(step), FIGURE if check.observes == "figure" else form)
            forms[step].call = check.call
    given = replace(question, checks=[*checks, *forms.values()], answers=kept(question.answers), mistakes=[])
    if secret:
        return replace(given, points=0)
    mistakes = [replace(mistake, answers=kept(mistake.answers)) for mistake in question.mistakes or []]
    return replace(given, mistakes=[mistake for mistake in mistakes if given.faults(mistake.answers)])


def _unquoted(answer: Any) -> Any:
    """An exception without the lines of the solution that raised it, or the names that the solution defines."""
    return replace(answer, frames=[], names=[]) if isinstance(answer, Failure) else answer


def _steps(check: Check) -> set[int]:
    return {step for part in [check, *check.conditions] for step in part.steps}


def _numbers_in(question: QuestionKey) -> Iterator[str]:
    arguments = [decode(step["args"], refs=int) for step in question.plan]
    return _numbers([arguments, question.checks, question.answers, [it.answers for it in question.mistakes or []]])


def _numbers(value: Any) -> Iterator[str]:
    """To nine digits, the numbers in a value that have too many to turn up by chance."""
    for leaf in _leaves(value):
        # Text may be a rule's source, with the constants that it uses.
        for number in map(float, _DECIMAL.findall(leaf)) if isinstance(leaf, str) else [leaf]:
            if isinstance(number, float) and (text := f"{number:.8e}") != f"{float(f'{number:.3e}'):.8e}":
                yield text


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Check | Table):
        value = vars(value)
    if isinstance(value, np.ndarray) or hasattr(value, "iloc"):
        yield from np.ravel(value).tolist()
    elif isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    else:
        yield value
