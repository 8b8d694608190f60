"""Diagnoses of random code that need no known mistakes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..checks.base import Check
from ..checks.chance import DrawnFrom, Share
from ..checks.data import as_reals
from ..checks.distribution import SameDistribution
from .attempt import Attempt, Hint

# The hint if every failing case has this kind of fault, which also names the diagnosis.
BY_KIND = {
    "repeats": "Every call gives the same draws. Is the generator seeded again, or an old result reused?",
    "theory": "These are the exact probabilities. The task asks what a simulation gives, chance and all.",
    "order": "Neighbouring draws depend on each other. Are they sorted, or does one carry over to the next?",
    "even": "Your draws hit the expected counts almost exactly, which chance never does. Draw each one independently.",
}
ONE_DRAW = (
    "All the values of one call are equal. Is one draw repeated, or the generator seeded before each? "
    "Every value needs a fresh draw."
)
# Each entry has a name, a change that would make the student's share of `of` trials right, and the hint.
SHARES: list[tuple[str, Callable[[Any, Any], Any], str]] = [
    ("counts", lambda share, of: share / of, "You return a count. A share is that count out of how many trials?"),
    ("percent", lambda share, of: share / 100, "You return a percentage. A share lies between 0 and 1."),
    ("complement", lambda share, of: 1 - share, "You count the opposite event: your share is 1 minus the right one."),
    ("trials", lambda share, of: share * (of - 1) / of, "Your share is out of one trial too few."),
    ("trials", lambda share, of: share * (of + 1) / of, "Your share is out of one trial too many."),
]


def diagnose(attempt: Attempt) -> Hint | None:
    if not all(check.is_random for check in attempt.failing):
        return None
    # Draws that are too even in one case may be in order, or repeat, in another.
    kinds = attempt.kinds - {"order", "repeats"} if "even" in attempt.kinds else attempt.kinds
    for name, hint in BY_KIND.items():
        if kinds == {name}:
            return name, hint
    if attempt.kinds & {"shape", "none"} or all(check.edge for check in attempt.failing):
        return None
    cases = [(check, as_reals(attempt.got(check))) for check in attempt.cases if not check.edge]
    if all(_is_sample(check) and _all_equal(got) for check, got in cases):
        return "one_draw", ONE_DRAW
    shares = [(check, got) for check, got in cases if isinstance(check, Share) and got is not None]
    draws = [(check, got) for check, got in cases if isinstance(check, DrawnFrom) and got is not None and got.size]
    return _shares(shares) if len(shares) == len(cases) else _draws(draws) if len(draws) == len(cases) else None


def _is_sample(check: Check) -> bool:
    """Whether the solution gives draws, and no chain, which may stand still for other reasons."""
    return isinstance(check, SameDistribution) and all(part and "rejects" not in part for part in check.parts)


def _all_equal(got: np.ndarray | None) -> bool:
    return got is not None and got.ndim > 0 and got.shape[-1] > 1 and not np.ptp(got, axis=-1).any()


def _shares(cases: list[tuple[Share, np.ndarray]]) -> Hint | None:
    def passes(change: Callable[[Any, Any], Any]) -> bool:
        return not any(check.judge(change(got, np.asarray(check.of)), None) for check, got in cases)

    every = np.concatenate([got.ravel() for _, got in cases])
    if set(every) == {0, 1}:
        return "one_trial", (
            "Your share is always 0 or 1, as if there were only one trial. Is the sample drawn once outside the loop, "
            "the generator seeded inside it, or the result returned too early?"
        )
    if all(got.size > 2 and got.any() and not np.ptp(got) for _, got in cases):
        return "one_share", "All the shares of one call are equal. Each needs a simulation of its own."
    for name, change, hint in SHARES:
        if passes(change):
            return name, hint
    if (every == every.round(4)).all() and passes(lambda share, of: np.round(share * of) / of):
        return "rounded", (
            "Your share is not out of the number of trials that was asked for. "
            "Does the simulation run some fixed number of them, or is its result rounded?"
        )
    return None


def _draws(cases: list[tuple[DrawnFrom, np.ndarray]]) -> Hint | None:
    if all(_all_equal(got) for _, got in cases):
        return "one_draw", ONE_DRAW
    if not any(not got.ndim or check.judge_draws(np.diff(got, prepend=0)) for check, got in cases):
        return "cumulative", "Your values are running totals of the right draws. Is a counter never set back to 0?"
    for shift, word in [(-1, "high"), (1, "low")]:
        if not any(check.judge_draws(got + shift) for check, got in cases):
            return "shifted", f"Your draws follow the right distribution, but are all 1 too {word}."
    tops = [(got, check.distribution["cuts"][check.distribution["chances"][:-1] > 0][-1]) for check, got in cases]
    if all(check.distribution["values"] != "any" for check, _ in cases) and all(got.max() < top for got, top in tops):
        nearly = any(got.max() == top - 1 for got, top in tops)
        if nearly and any(np.ptp(got) for got, _ in tops):
            return "one_too_few", (
                "The largest possible value never comes up. Does a loop run once too few, or a range leave out its end?"
            )
    return None
