"""Chooses the hint for a failed question. A wrong hint is worse than none, so each needs all the cases to agree."""

from typing import Any

import numpy as np

from bayesgrade.checks import Check, Fault
from bayesgrade.exercise.key import KnownMistake, QuestionKey
from bayesgrade.judge import failures, patterns
from bayesgrade.judge.context import Context
from bayesgrade.kernel.inside.codec import Failure
from bayesgrade.result import QuestionResult

__all__ = ["Context", "find_hint"]
Hint = tuple[str, str]  # the name of a mistake or diagnosis, and what to tell the student


def find_hint(
    question: QuestionKey,
    answers: list[Any],
    faults: list[tuple[Check, Fault]],
    earlier: list[tuple[QuestionKey, QuestionResult]],
    context: Context,
) -> Hint | None:
    with np.errstate(all="ignore"):
        return (
            failures.absent(question, answers, faults, context)
            or _inherited(question, earlier, context)
            or _known(question, answers)
            or failures.diagnose(answers, faults, context)
            or patterns.diagnose(question, answers, faults)
        )


def matching(question: QuestionKey, answers: list[Any]) -> list[KnownMistake]:
    """The mistakes that give the same answer on every case."""

    def same(check: Check, other: list[Any]) -> bool:
        counted = check.counts(answers, question.answers), check.counts(other, question.answers)
        if not all(counted):
            return not any(counted)
        mine, theirs = check.value(answers), check.value(other)
        if not isinstance(mine, Failure) and not isinstance(theirs, Failure):
            return check.alike(mine, theirs, check.value(question.answers))
        if not isinstance(mine, Failure) or not isinstance(theirs, Failure):
            return False
        # Many slips raise the same class of exception. It is telling only beside cases that do not raise.
        selective = not all(isinstance(case.value(other), Failure) for case in question.checks)
        return mine.types[:1] == theirs.types[:1] and (selective or mine.message == theirs.message)

    return [it for it in question.mistakes if all(same(check, it.answers) for check in question.checks)]


def _known(question: QuestionKey, answers: list[Any]) -> Hint | None:
    """Mistakes that share a hint are one mistake, written in several ways."""
    found = matching(question, answers)
    return (found[0].name, found[0].hint) if len({mistake.hint for mistake in found}) == 1 else None


def _inherited(
    question: QuestionKey, earlier: list[tuple[QuestionKey, QuestionResult]], context: Context
) -> Hint | None:
    """The student's code for this question calls code that failed its own."""
    own = question.about or [step["name"] for step in question.plan]
    if not (failed := [(other, result) for other, result in earlier if result.status == "failed" and not other.hidden]):
        return None
    called = context.calls(own)
    for other, result in failed:
        if names := [name for name in other.about if name in called]:
            advice = f" {result.hint}" if result.hint and result.mistake != "inherited" else ""
            return "inherited", f"This calls `{names[-1]}`, which fails its own question, so mend that first.{advice}"
    return None
