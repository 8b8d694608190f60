"""Which cases would give an answer away. Releases and feedback go by the same rules."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesgrade.checks import Check
from bayesgrade.errors import GraderError
from bayesgrade.exercise.key import QuestionKey, Secrecy
from bayesgrade.kernel.inside.codec import Failure, Table, decode

MOST_NUMBERS = 20  # a secret with more is a data set, whose numbers students have anyway
GUESSABLE_CASES = 8  # how many are kept back where answers repeat
_DECIMAL = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")


@dataclass
class Fixed:
    """The cases of one question that another seed does not change."""

    repeated: list[Check]  # all that make the same call
    secret: list[Check]  # those whose values would earn points
    risky: list[Check]  # those whose result may be a graded variable's value, or a picture of it


def fixed_cases(
    questions: Sequence[QuestionKey], others: Sequence[QuestionKey], classes: Collection[str]
) -> list[Fixed]:
    """For each question. `others` are the same questions on another seed, with or without their answers."""
    variables = [_on_variables(question, classes) for question in questions]
    found = []
    for question, other, own in zip(questions, others, variables, strict=True):
        repeated = [check for check in question.checks if _repeats(check, question, other)]
        values = [check for check in repeated if not check.takes_errors]  # an exception is no secret
        risky = [check for check in values if not check.edge and any(variables)]
        found.append(Fixed(repeated, own + _memorisable(other, values), risky))
    return found


def telling_numbers(questions: Sequence[QuestionKey], fixed: Sequence[Fixed]) -> set[str]:
    """The numbers by which a secret can be recognised in another case."""
    pairs = [(question, cases) for question, cases in zip(questions, fixed, strict=True) if question.answers]
    values = [list(numbers(check.value(question.answers))) for question, cases in pairs for check in cases.secret]
    return {number for found in values if len(found) <= MOST_NUMBERS for number in found}


def mark_secrets(
    questions: Sequence[QuestionKey], others: Sequence[QuestionKey], classes: Collection[str], private: bool
) -> None:
    """Set what feedback may show of each case. `private` says that students do not have this seed's cases."""
    fixed = fixed_cases(questions, others, classes)
    telling = telling_numbers(questions, fixed)
    for question, cases in zip(questions, fixed, strict=True):
        if not question.answers:
            continue
        marks: dict[int, Secrecy] = {id(check): "value" for check in [*cases.secret, *cases.risky]}
        for check in question.checks if telling else []:
            if not telling.isdisjoint(numbers([check.call, check])):
                marks[id(check)] = "case"
            elif not telling.isdisjoint(numbers(check.value(question.answers))):
                marks[id(check)] = "value"
        for part in dict.fromkeys(check.part for check in question.checks) if private else []:
            _keep_back(question, part, cases.repeated, marks)
        question.secrecy = ["case" if question.hidden else marks.get(id(check), "none") for check in question.checks]
    _hide_repeats([question for question in questions if question.secrecy])


def _hide_repeats(questions: list[QuestionKey]) -> None:
    """Two questions may draw the same call, and one must not show what the other keeps back."""
    marked = [list(zip(question.checks, question.secrecy or [], strict=True)) for question in questions]
    kept = {check.call for cases in marked for check, mark in cases if mark == "kept"}
    for question, cases in zip(questions, marked, strict=True):
        question.secrecy = ["kept" if mark == "none" and check.call in kept else mark for check, mark in cases]


def _keep_back(question: QuestionKey, part: str, repeated: list[Check], marks: dict[int, Secrecy]) -> None:
    """Mark enough seeded cases that a copy of all the others' answers still fails the part."""
    cases = [check for check in question.checks if check.part == part]
    ordinary = [check for check in cases if not check.edge] or cases
    seeded = sorted((it for it in ordinary if not any(it is other for other in repeated)), key=lambda it: len(it.call))
    seeded = [check for check in seeded if not check.takes_errors] or seeded
    seeded = [check for check in seeded if not check.conditions] or seeded  # a notebook can switch the others off
    if not seeded:
        return

    def gives_away(source: Check) -> bool:
        return all(_passes(question, check, source) for check in kept)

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


def _passes(question: QuestionKey, check: Check, source: Check) -> bool:
    """Whether the answer to `source` is also right for `check`."""
    copied, expected = source.value(question.answers), check.value(question.answers)
    if (
        check.is_random
        or check.observes != source.observes
        or any(isinstance(it, Failure) for it in (copied, expected))
    ):
        return False
    try:
        with np.errstate(all="ignore"):
            return check.judge(copied, expected) is None
    except GraderError:  # a rule that cannot take this answer
        return False


def _calls(question: QuestionKey, check: Check) -> set[int]:
    """The steps whose results a case looks at, whole or in part."""
    found = set()
    for step in check.steps:
        while question.plan[step]["do"] in ("item", "attr"):
            step = question.plan[step]["on"]
        found.add(step)
    return found


def _repeats(check: Check, question: QuestionKey, other: QuestionKey) -> bool:
    """Whether the other seed makes the same call and, where its answers are known, takes this answer for it."""
    same = [case for case in other.checks if case.call == check.call and type(case) is type(check)]
    if not other.answers:
        return bool(same)
    return any(case.judge(check.value(question.answers), case.value(other.answers)) is None for case in same)


def _memorisable(other: QuestionKey, fixed: list[Check]) -> list[Check]:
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
    return [check for check in question.checks if not check.takes_errors and tainted & steps(check)]


def steps(check: Check) -> set[int]:
    return {step for part in [check, *check.conditions] for step in part.steps}


def numbers(value: Any) -> Iterator[str]:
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
