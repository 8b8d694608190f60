"""Matches answers against those of the exercise's known mistakes."""

import re
from functools import lru_cache

import numpy as np

from ..checks import Check
from ..checks.data import as_reals
from ..checks.values import Close
from ..errors import GraderError, UserError
from ..exercise.key import KnownMistake, QuestionKey
from ..protocol.failure import Failure, FailureKind
from .attempt import Attempt, Hint

NEARER = 30


def diagnose(attempt: Attempt) -> Hint | None:
    """The hint of the matching mistakes, if they all have the same one."""
    try:
        found = matching(attempt)
    except UserError as error:  # in the author's mistakes.py
        raise GraderError(str(error)) from error
    attempt.known = (found[0].name, found[0].hint) if len({mistake.hint for mistake in found}) == 1 else None
    return attempt.known


def matching(attempt: Attempt) -> list[KnownMistake]:
    """The mistakes that fit by the strictest test that any passes."""
    question = attempt.question
    others = [(mistake, _attempt(question, mistake)) for mistake in attempt.source(question)]
    for fits in (_everywhere, _on_ordinary_cases, _nearly, _by_symptom):
        if found := [mistake for mistake, other in others if fits(attempt, other)]:
            # Prefer a mistake written for this question, unless the answers are random and so match only roughly.
            exact = not any(check.is_random for check in attempt.failing)
            return [mistake for mistake in found if mistake.direct and exact] or found
    return []


@lru_cache(maxsize=1000)
def _attempt(question: QuestionKey, mistake: KnownMistake) -> Attempt:
    """A mistake's attempt, cached so that it is judged once for the whole class."""
    return Attempt(question, mistake.answers)


def _everywhere(mine: Attempt, theirs: Attempt) -> bool:
    if not all(_same(check, mine, theirs) for check in mine.question.checks):
        return False
    # Where exceptions are all that the two have in common, their class is too little.
    pairs = [(mine.got(check), theirs.got(check)) for check in mine.failing]
    if not all(isinstance(it, Failure) for pair in pairs for it in pair):
        return True
    return all(re.sub(r"\d+", "", first.message) == re.sub(r"\d+", "", second.message) for first, second in pairs)


def _on_ordinary_cases(mine: Attempt, theirs: Attempt) -> bool:
    """Whether they agree on ordinary cases. The same mistake may treat edge cases differently, or overflow sooner."""
    agreed = broken = 0
    for check in mine.question.checks:
        if check.edge:
            continue
        faults = mine.fault(check), theirs.fault(check)
        if all(faults) and any(fault.kind in (FailureKind.RAISED, "nan") for fault in faults if fault):
            broken += 1
        elif not _same(check, mine, theirs):
            return False
        elif all(faults):
            agreed += 1
    return agreed > broken


def _nearly(mine: Attempt, theirs: Attempt) -> bool:
    """Whether the answers are far nearer to the mistake's than to the right ones, as with a rounded constant."""
    near = 0
    for check in mine.counted:
        if check.edge or _same(check, mine, theirs):
            continue
        if not isinstance(check, Close):
            return False
        (got, want), (other, _) = (
            map(as_reals, check.paired(it.got(check), mine.want(check)) or (None, None)) for it in (mine, theirs)
        )
        if got is None or other is None or want is None:
            return False
        if not got.shape == other.shape == want.shape:
            return False
        gap, error = np.linalg.norm(got - other), np.linalg.norm(got - want)
        if not NEARER * gap <= min(error, np.linalg.norm(other)):
            return False
        near += 1
    return near >= 3


def _by_symptom(mine: Attempt, theirs: Attempt) -> bool:
    """Whether the author's rule finds the same fault in both, although the answers may differ."""
    faults = [fault for _, fault in [*mine.faults, *theirs.faults]]
    return all(fault.kind == "rule" for fault in faults) and len({fault.symptom for fault in faults}) == 1


def _same(check: Check, mine: Attempt, theirs: Attempt) -> bool:
    counted = [any(case is check for case in attempt.counted) for attempt in (mine, theirs)]
    if not all(counted):
        return not any(counted)
    first, second = mine.got(check), theirs.got(check)
    if isinstance(first, Failure) and isinstance(second, Failure):
        # Many mistakes raise the same class of exception, so the class is enough only if other cases do not raise.
        selective = not all(isinstance(theirs.got(case), Failure) for case in theirs.counted)
        is_alike = (first.exception, first.reason) == (second.exception, second.reason)
        return is_alike and (selective or first.message == second.message)
    if isinstance(first, Failure) or isinstance(second, Failure):
        return False
    faults = mine.fault(check), theirs.fault(check)
    if not any(faults):
        return True
    if not check.is_random and not all(faults):
        return False
    if check.alike(first, second, mine.want(check)):
        return True
    # If the call also gives random values, both may have returned those here, and random values are never equal.
    random = [it for it in mine.siblings(check) if it.is_random and not check.is_random and it.observes == "value"]
    if random and faults[0] and faults[0].kind == "shape":
        return faults[0] == faults[1]
    return any(not it.judge(first, mine.want(it)) and not it.judge(second, mine.want(it)) for it in random)
