"""Chooses the hint for a failed question. A wrong hint is worse than none, so each needs all the cases to agree."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ..checks.data import as_number, show
from ..compat import NeedsNumpy
from ..exercise.interface import solution_of
from ..exercise.key import QuestionKey
from ..result import QuestionResult
from . import departure, draws, evidence, failures, known, leftovers, patterns, plots, tables
from .attempt import Attempt, Diagnosis, Hint, as_an_extra
from .context import Context

Earlier = list[tuple[QuestionKey, QuestionResult]]
SYMPTOMS = {"none", "prints", "slow", "memory", "length", "shape"}  # hints that give way to evidence of their cause


def find_hint(attempt: Attempt, earlier: Earlier, context: Context) -> Diagnosis | None:
    if attempt.kinds <= failures.BROKEN_RULES:  # the reason says it all
        return None
    try:
        found = _first(attempt, earlier, context)
    except NeedsNumpy:  # a handout with no NumPy still gives its verdict
        found = None
    found = Diagnosis(*found) if isinstance(found, tuple) else found
    with as_an_extra():
        if not found or (found.name in SYMPTOMS and not found.lines and not attempt.known):
            found = evidence.diagnose(attempt, context) or leftovers.diagnose(attempt.question, context) or found
        if found and (found.lines or found.inherited_from):
            return found
        right = {name for other, result in earlier if result.status == "passed" for name in other.about}
        if departs := departure.diagnose(attempt, context, solution_of(attempt.source), right):
            attempt.is_compared = True
            return replace(found, lines=departs.lines, names_place=True) if found else departs  # it keeps its words
    return found


def _first(attempt: Attempt, earlier: Earlier, context: Context) -> Diagnosis | Hint | None:
    if hint := failures.absent(attempt, context) or failures.left_out(attempt, context) or _stale(attempt, earlier):
        return hint
    question = attempt.question
    named = {step.name for step in question.plan}
    called, shared = context.calls(question.about or named), set() if question.about else named
    failed = [(other, result) for other, result in earlier if result.status == "failed" and not other.hidden]
    with np.errstate(all="ignore"):
        return (
            # A function with partial credit may be right on the inputs that it gets here, so it is blamed later.
            _inherited([pair for pair in failed if not pair[1].score], called, "This calls")
            or known.diagnose(attempt)
            or _inherited(failed, called, "This calls")
            or failures.diagnose(attempt, context)
            or draws.diagnose(attempt)
            or plots.diagnose(attempt)
            or tables.diagnose(attempt, context)
            or patterns.diagnose(attempt)
            or _inherited(failed, shared, "This checks")
        )


def _stale(attempt: Attempt, earlier: Earlier) -> Hint | None:
    """Whether two tasks ask for one variable, and it holds the same number for both."""
    plan, check = attempt.question.plan, attempt.failing[0]
    if len(plan) != 1 or as_number(got := attempt.got(check)) is None:
        return None
    if not any(result.call == check.call and result.got == show(got) for _, result in earlier):
        return None
    return "stale", f"`{check.call}` has the same value as in an earlier task. Work it out again for this one."


def _inherited(failed: Earlier, used: Collection[str], start: str) -> Diagnosis | None:
    """Blames an earlier failed question, if this one uses its function."""
    for other, result in failed:
        if names := [name for name in other.about if name in used]:
            advice = f" {result.hint}" if result.hint and result.mistake != "inherited" else ""
            blame = f"{start} `{names[-1]}`, which fails its own question, so mend that first."
            source = result.inherited_from or other.name
            return Diagnosis(
                "inherited", blame + advice, result.lines if advice else (), blame, source, names_place=True
            )
    return None
