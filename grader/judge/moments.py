"""Chooses between each answer as it stood at the end of its task, and as it stands at the end of the notebook."""

from itertools import islice, product
from typing import Any

from ..exercise.key import QuestionKey
from ..hints.attempt import Attempt
from ..protocol.plan import roots
from . import partial_credit

MOST_MIXTURES = 64


def best_answers(question: QuestionKey, earlier: list[Any], final: list[Any] | None = None) -> list[Any]:
    """Each name counts at its better moment, so one may be corrected further down while another is used again."""
    if final is None:
        return earlier
    steps = roots(question.plan)
    names = list(dict.fromkeys(steps))
    mixtures = [earlier, final]
    for choice in islice(product([earlier, final], repeat=len(names)), 1, min(MOST_MIXTURES, 2 ** len(names) - 1)):
        mixtures.append([choice[names.index(name)][step] for step, name in enumerate(steps)])

    def merit(answers: list[Any]) -> tuple[float, int, int]:
        attempt = Attempt(question, answers)
        near = sum(fault.kind == "value" for _, fault in attempt.faults)  # more like an answer than any other fault
        return partial_credit(attempt)[0], -len(attempt.faults), near

    return max(mixtures, key=merit)
