"""Points out the questions whose cases are too few to tell a right function from a guess."""

from collections.abc import Iterator

import numpy as np

from ..authoring.fixed import takes
from ..exercise.key import QuestionKey
from ..protocol.codec import decode

FEWEST_TRUTHS = 6  # guesses then pass once in 64


def too_few(question: QuestionKey) -> Iterator[str]:
    calls = [step for step in question.plan if step.do == "call" and any(decode(step.args, refs=int))]
    if not calls or any(step.do == "name" and step.keep for step in question.plan):
        return  # a variable, or a function that has no inputs to vary
    checks = [check for check in question.checks if not check.takes_errors and check.observes == "value"]
    values = [check.value(question.answers) for check in checks]
    inputs = {repr(step.args) for step in calls}
    if len(inputs) == 1 and all(question.plan[step.target].do == "name" for step in calls):
        yield f"{question.name} is tried on only one input. Add cases of other sizes, and an edge case."
    elif len(checks) > 1 and all(takes(question, check, values[0]) for check in checks):
        yield f"{question.name} has the same answer in every case, so a constant passes. Add a case with another."
    elif 0 < len(values) < FEWEST_TRUTHS and all(isinstance(value, bool | np.bool_) for value in values):
        chance = f"once in {2 ** len(values)}"
        yield f"{question.name} has so few cases that guessing True or False passes {chance}. Give it {FEWEST_TRUTHS}."
