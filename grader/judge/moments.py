"""Chooses between each answer as it stood at the end of its task, and as it stands at the end of the notebook."""

from itertools import islice, product
from typing import Any

from ..exercise.key import QuestionKey
from ..hints.attempt import Attempt
from ..protocol.plan import roots
from .credit import part_shares

MOST_MIXTURES = 64


def best_answers(question: QuestionKey, earlier: list[Any], final: list[Any] | None = None) -> list[Any]:
    """The mixture of earlier and final answers that scores best.

    Each name is chosen separately, since a student may correct one further down, and reuse another for a later task.
    """
    if final is None:
        return earlier
    steps = roots(question.plan)
    names = list(dict.fromkeys(steps))
    mixtures = [earlier, final]
    for choice in islice(product([earlier, final], repeat=len(names)), 1, min(MOST_MIXTURES, 2 ** len(names) - 1)):
        mixtures.append([choice[names.index(name)][step] for step, name in enumerate(steps)])

    def merit(answers: list[Any]) -> tuple[float, int, int]:
        attempt = Attempt(question, answers)
        # A wrong value is nearer to an answer than any other fault.
        near = sum(fault.kind == "value" for _, fault in attempt.faults)
        return sum(part_shares(attempt).values()), -len(attempt.faults), near

    return max(mixtures, key=merit)
