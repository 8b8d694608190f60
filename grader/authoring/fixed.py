"""Finds the answers that no seed changes. Releases and feedback withhold them by the same rules."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

from ..checks import Check
from ..checks.data import as_number
from ..checks.rules import Satisfies
from ..errors import GraderError
from ..exercise.key import QuestionKey, all_steps
from ..protocol.codec import FunctionSource, Table
from ..protocol.failure import Failure

MOST_NUMBERS = 20  # a secret with more is a data set, whose numbers students have anyway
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
    """The fixed cases of each question. `others` are the same questions on another seed, perhaps without answers."""
    variables = [_on_any_data(question, _on_variables(question, classes)) for question in questions]
    found = []
    for question, other, own in zip(questions, others, variables, strict=True):
        repeated = [check for check in question.checks if _repeats(check, question, other)]
        values = [check for check in repeated if not check.takes_errors]  # an exception is no secret
        risky = [check for check in values if not check.edge and any(variables)]
        secret = own + _memorisable(other, values) + _constant(question, other)
        found.append(Fixed(repeated, _on_any_data(question, secret), _on_any_data(question, risky)))
    return found


def _on_any_data(question: QuestionKey, checks: list[Check]) -> list[Check]:
    """Those of the cases whose answers no secret data changes."""
    varying = {id(check) for check in question.varying_checks}
    return [check for check in checks if id(check) not in varying]


def telling_numbers(questions: Sequence[QuestionKey], fixed: Sequence[Fixed]) -> set[str]:
    """The numbers by which a secret can be recognised in another case."""
    pairs = [(question, cases) for question, cases in zip(questions, fixed, strict=True) if question.answers]
    values = [check.value(question.answers) for question, cases in pairs for check in cases.secret]
    return {number for value in values for number in _if_few(numbers(value))}


def variable_numbers(question: QuestionKey) -> list[float]:
    """The numbers in the variables that a question checks, except in those that hold a data set."""
    values = [check.value(question.answers) for check in _on_variables(question, classes=())]
    parts = [_if_few(leaves(value.values if isinstance(value, Table) else value)) for value in values]
    return [leaf for found in parts for leaf in found if type(leaf) in (int, float)]


def _if_few(items: Iterator[Any]) -> list[Any]:
    first = list(islice(items, MOST_NUMBERS + 1))
    return first if len(first) <= MOST_NUMBERS else []


def takes(question: QuestionKey, check: Check, copied: Any) -> bool:
    """Whether an answer copied from elsewhere is right for this case."""
    expected = check.value(question.answers)
    if check.is_random or isinstance(copied, Failure) or isinstance(expected, Failure):
        return False
    try:
        with np.errstate(all="ignore"):
            return check.judge(copied, expected) is None
    except GraderError:  # a rule that cannot take this answer
        return False


def _repeats(check: Check, question: QuestionKey, other: QuestionKey) -> bool:
    """Whether the other seed makes the same call and, if its answers are known, accepts this answer for it."""
    same = [case for case in other.checks if case.call == check.call and type(case) is type(check)]
    if not other.answers:
        return bool(same)
    with np.errstate(all="ignore"):
        return any(case.judge(check.value(question.answers), case.value(other.answers)) is None for case in same)


def _memorisable(other: QuestionKey, fixed: list[Check]) -> list[Check]:
    """The fixed cases of each part in which memorising just their answers would earn points on the other seed."""
    calls, parts = {check.call for check in fixed}, set()
    for part in {check.part for check in fixed}:
        cases = [case for case in other.checks if case.part == part and not case.takes_errors]
        if all(case.call in calls for case in [case for case in cases if not case.edge] or cases):
            parts.add(part)
    return [check for check in fixed if check.part in parts]


def _constant(question: QuestionKey, other: QuestionKey) -> list[Check]:
    """The cases of each part in which the calls vary and the answer does not, as on shuffled data."""
    found = []
    for part in dict.fromkeys(check.part for check in question.checks) if question.answers else []:
        cases = [(it, check) for it in (question, other) if it.answers for check in ordinary_cases(it, part)]
        if len(cases) < 2 or not all(_has_one_answer(check) for _, check in cases):
            continue
        answer = cases[0][1].value(question.answers)
        if as_number(answer) not in (0, 1) and all(takes(it, check, answer) for it, check in cases):
            found += ordinary_cases(question, part)
    return found


def _has_one_answer(check: Check) -> bool:
    """Whether the check compares a value with the solution's. A new kind of check does, unless it says otherwise."""
    return check.observes == "value" and not check.is_random and not isinstance(check, Satisfies)


def ordinary_cases(question: QuestionKey, part: str) -> list[Check]:
    """The cases without which a part earns nothing."""
    cases = [check for check in question.checks if check.part == part]
    return [check for check in cases if not check.edge] or cases


def _on_variables(question: QuestionKey, classes: Collection[str]) -> list[Check]:
    """The cases that look at a variable of the notebook, or at anything made from one."""
    called = {step.on for step in question.plan if step.do == "call"}
    tainted = set[int]()
    for index, step in enumerate(question.plan):
        is_variable = step.do == "name" and index not in called and step.name not in classes
        if is_variable or not tainted.isdisjoint(step.sources):
            tainted.add(index)
    return [check for check in question.checks if not check.takes_errors and tainted & all_steps(check)]


def numbers(value: Any) -> Iterator[str]:
    """The numbers in a value that have too many digits to turn up by chance, each as text with nine digits."""
    for leaf in leaves(value):
        # Text may be a rule's source, with the constants that it uses.
        for number in map(float, _DECIMAL.findall(leaf)) if isinstance(leaf, str) else [leaf]:
            if isinstance(number, float) and (text := f"{number:.8e}") != f"{float(f'{number:.3e}'):.8e}":
                yield text


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, Check | FunctionSource | Table):
        value = vars(value)
    if isinstance(value, np.ndarray) or hasattr(value, "iloc"):
        yield from np.ravel(value).tolist()
    elif isinstance(value, dict | list | tuple | set):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value
