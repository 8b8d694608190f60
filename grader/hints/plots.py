"""Diagnoses of plots that need no known mistakes. Each finds a simple change that would make the drawing right."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..checks.curves import Curves
from ..checks.drawing import all_series, changed, plain_series
from ..checks.histogram import Histogram
from ..checks.points import Points
from ..checks.series import Plot, Series
from ..protocol.failure import FailureKind
from .attempt import Attempt, Hint

PlotCase = tuple[Series, list[np.ndarray], np.ndarray]  # a check, the series drawn, and an expected one that is not

NO_DRAWING = {FailureKind.RAISED, FailureKind.STOPPED, FailureKind.LARGE}


def diagnose(attempt: Attempt) -> Hint | None:
    if not all(isinstance(check, Plot) for check in attempt.failing) or attempt.kinds & NO_DRAWING:
        return None
    if attempt.kinds == {"blank"}:
        if all(check.of_variable for check in attempt.failing):
            return "blank", "No figure was found for this task. Draw it in a code cell under the task's text."
        return "blank", "The call drew nothing. Draw with matplotlib inside the function, from its arguments."
    if "names" in attempt.kinds:
        return "names", (
            "Your values are right, but their labels are not. Take the names and the values from the same table, "
            "so that they are in the same order."
        )
    if attempt.kinds & {"style", "groups", "extra", "crowded"}:  # the reason says it all
        return None
    return _changed(attempt) or _boxes(attempt) or _left_out(attempt) or _series(attempt)


def _changed(attempt: Attempt) -> Hint | None:
    def is_fixed_by(change: Callable[..., np.ndarray], kind: type[Plot] = Plot) -> bool:
        checks = [check for check in attempt.failing if isinstance(check, kind)]
        drawings = [changed(attempt.got(it), partial(change, check=it)) for it in checks]
        verdicts = (check.judge(drawn, attempt.want(check)) for check, drawn in zip(checks, drawings, strict=True))
        return bool(checks) and not any(verdicts)

    if is_fixed_by(lambda points, check: points / [1, check.of], Histogram):
        return "counts", "You draw counts. To stand beside probabilities they must be shares, which sum to 1."
    if is_fixed_by(lambda points, check: points / [1, 100]):
        return "percent", "You draw percentages: every value is 100 times the expected one."
    if is_fixed_by(lambda points, check: points / [1, points[:, 1].sum()], Histogram):
        return "scaled", "Your simulated series has the right shape, but its shares do not sum to 1."
    if is_fixed_by(lambda points, check: points[:, ::-1]):
        return "axes_swapped", "Your values are right, but the x and the y axis have changed places."
    for shift, side in [(-1, "right"), (1, "left")]:
        if is_fixed_by(lambda points, check: points + np.array([shift, 0])):  # noqa: B023  (called at once)
            return "shifted", f"Your values are right, but each is drawn one step too far to the {side}."
    return None


def _boxes(attempt: Attempt) -> Hint | None:
    if attempt.kinds != {"whiskers"}:
        return None
    return "whiskers", (
        "Your boxes and medians are right, but the whiskers end in the wrong place. Unless it is told otherwise, "
        "`boxplot` places them by its own rule of 1.5 box lengths."
    )


def _left_out(attempt: Attempt) -> Hint | None:
    """A hint if all that is drawn is right, but something is missing."""
    for check in attempt.failing:
        got, siblings = attempt.got(check), attempt.siblings(check)
        right = sum(not attempt.fault(other) for other in siblings)
        if isinstance(check, Series):
            right += len(check.wanted(attempt.want(check))) - len(check.missing(got, attempt.want(check)))
        if not right or len(plain_series(got)) != right:
            return None
    if part := attempt.failing[0].part:
        return "left_out", f"What you draw is right, but the plot has no series for the {part}."
    return "left_out", (
        "What you draw is right, but some series are missing. Is the drawing outside your loop, "
        "or does the loop skip a turn?"
    )


def _series(attempt: Attempt) -> Hint | None:
    cases: list[PlotCase] = []
    for check in attempt.failing:
        if isinstance(check, Series):
            got, want = attempt.got(check), attempt.want(check)
            drawn = list(all_series(got))
            cases += [(check, drawn, check.wanted(want)[number]) for number in check.missing(got, want)]
    if not cases:
        return None

    def always(test: Callable[[Any, np.ndarray, np.ndarray], Any], kind: type[Series]) -> bool:
        return all(isinstance(it, kind) and any(test(it, mine, want) for mine in drawn) for it, drawn, want in cases)

    if always(lambda check, mine, want: check.lies_on(mine, want), Curves):
        return "sparse", (
            "Your points lie on the right curve, but there are too few of them, or they cover only part of it. "
            "Check your grid against the task."
        )
    if always(lambda _, mine, want: mine[-1, 0] > want[-1, 0] and (mine[:, 0] == range(len(mine))).all(), Curves):
        return "by_index", "Your curve is drawn against 0, 1, 2, ..., the positions in an array. Pass the x values too."
    for keep, end in [(slice(-1), "last"), (slice(1, None), "first")]:
        short = [(check, drawn, want[keep]) for check, drawn, want in cases if isinstance(check, Points)]
        fit = (any(len(mine) == len(want) and it.fits(mine, want) for mine in drawn) for it, drawn, want in short)
        if len(short) == len(cases) and all(fit):
            return "end_left_out", f"Your plot lacks its {end} point. Check where your range starts and stops."
    return _scaled(cases)


def _scaled(cases: list[PlotCase]) -> Hint | None:
    factors = []
    for check, drawn, want in cases:
        tried = ((mine, check.factor(mine, want)) for mine in drawn)
        if (found := next((by for mine, by in tried if by and check.fits(mine / [1, by], want)), None)) is None:
            return None
        factors.append(found)
    factor, *others = factors
    if others and np.allclose(factors, factor, rtol=1e-4):
        return "factor", f"All that you draw is {factor:.4g} times the right height. Where does that factor come from?"
    return "scaled", "What you draw has the right shape, but the wrong height. Check how it is normalised."
