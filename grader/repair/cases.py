"""A question's cases, in the form in which trials run them."""

import json
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache, partial
from typing import Any

from ..checks import Check
from ..checks.data import show
from ..exercise.cases import alone
from ..exercise.key import QuestionKey
from ..hints.attempt import Attempt
from ..protocol.codec import Opaque, decode
from ..protocol.failure import Failure
from ..replay.edited import QuickPlan, WholePlan
from .runs import NO_VALUE, NONE, PASSED, TrialCase

MOST_FAILING, MOST_CASES = 5, 8  # that the search uses; the proof uses all
LEAST_CHARACTERS = 4
HEAVY_STEPS = 5000  # for judging a figure or random draws
FIGURE_STEPS = 25_000  # for making and reading a figure

Tidy = Callable[[QuestionKey, list[Any]], list[Any]]  # what grading does to answers before it judges them


def sample(attempt: Attempt, tidy: Tidy) -> tuple[list[TrialCase], int, Callable[[str], bool]]:
    """Some short cases; how many of them fail, which come first; and a test of the first one's data."""
    failing = list({it.call: it for it in attempt.failing}.values())
    passing = {it.call: it for it in attempt.cases if not attempt.fault(it)}
    kinds = list({(fault and fault.kind): it for it in reversed(failing) for fault in [attempt.fault(it)]}.values())
    failing = [it for it in failing if any(it is one for one in kinds)] + [
        it for it in failing if all(it is not one for one in kinds)
    ]
    checks = [*failing[:MOST_FAILING], *sorted(passing.values(), key=lambda it: len(it.call))][:MOST_CASES]
    questions = [
        _alone(attempt.question, next(at for at, it in enumerate(attempt.question.checks) if it is check))
        for check in checks
    ]

    def is_same(text: str) -> bool:
        got = attempt.got(checks[0])  # an object's text holds its address, which differs from run to run
        if isinstance(got, Failure | Opaque) or checks[0].is_random or checks[0].observes == "figure":
            return True
        answers = decode(json.loads(text or "null"))
        return bool(answers) and show(questions[0].checks[0].value(tidy(questions[0], answers)), 2000) == show(
            got, 2000
        )

    return [one_case(it, tidy) for it in questions], len(failing[:MOST_FAILING]), is_same


@lru_cache(maxsize=1000)
def _alone(question: QuestionKey, number: int) -> QuestionKey:
    return alone(question, question.checks[number])


def is_weak(attempt: Attempt) -> bool:
    """Whether the expected values are so few and so short, as one small count is, that many edits would give them."""
    wanted = {it.call: it.show_expected(attempt.want(it)) for it in attempt.cases}
    return sum(1 if text in ("True", "False") else len(text) for text in wanted.values()) < LEAST_CHARACTERS


def one_case(question: QuestionKey, tidy: Tidy) -> TrialCase:
    draws = any(check.observes == "figure" for check in question.checks)
    is_heavy = draws or any(check.is_random for check in question.checks)
    run = WholePlan(question.plan, question.name) if is_heavy else QuickPlan(question.plan)
    return TrialCase(run, partial(_mark, question, tidy), HEAVY_STEPS * is_heavy, FIGURE_STEPS * draws)


def whole(questions: Sequence[QuestionKey], tidy: Tidy) -> list[TrialCase]:
    """Every case of these questions, as in grading."""
    return [TrialCase(WholePlan(it.plan, f"proof {it.name}"), partial(_mark, it, tidy)) for it in questions]


def _mark(question: QuestionKey, tidy: Tidy, data: Any) -> float:
    answers = decode(data)
    if not isinstance(answers, list) or len(answers) != len(question.plan):
        return NO_VALUE
    faults = question.faults(answers := tidy(question, answers))
    return _nearness(faults[0][0], faults[0][1].kind, answers, question) if faults else PASSED


def _nearness(check: Check, kind: str, answers: list[Any], question: QuestionKey) -> float:
    got, want = check.value(answers), check.value(question.answers)
    if isinstance(got, Failure):
        return NO_VALUE
    if got is None:
        return NONE
    if isinstance(got, int | float) and isinstance(want, int | float):
        return 0.3 + 0.4 / (1 + min(abs(got - want), 1e9) / (abs(want) or 1)) if got == got else 0.1
    if isinstance(got, list | tuple | str) and isinstance(want, list | tuple | str):
        mine, right = ([*map(repr, it[:50])] for it in (got, want))
        return 0.2 + 0.6 * SequenceMatcher(None, mine, right).ratio() + 0.1 * (kind == "order")
    return {"order": 0.7, "value": 0.5}.get(kind, 0.1)
