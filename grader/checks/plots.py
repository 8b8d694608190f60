"""Checks of plots, which are judged by the data drawn."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import tee
from typing import Any, ClassVar

import numpy as np

from bayesgrade.checks import law
from bayesgrade.checks.base import Check, Fault, trace
from bayesgrade.checks.chance import chart_counts, judge_counts
from bayesgrade.checks.data import show
from bayesgrade.checks.drawing import all_series, plain_series, shapes, summary
from bayesgrade.checks.memo import remembered
from bayesgrade.result import Chart

NOTHING = Fault("blank", "Nothing was drawn.")


@dataclass
class Plot(Check):
    observes: ClassVar[str] = "figure"

    def show(self, got: Any) -> str:
        return summary(got)


@dataclass
class Series(Plot):
    """The solution's series must each be among the student's."""

    series: int | None = None  # only this one, counting from 0 in the order that the solution draws them
    style: ClassVar[str]

    def wanted(self, expected: Any) -> list[np.ndarray]:
        by_x = not (isinstance(self, Points) and self.by_position)  # positions follow the order of drawing
        found = [points for points in plain_series(expected, by_x) if len(points) > 1]
        return found if self.series is None else found[self.series : self.series + 1]

    def fits(self, mine: np.ndarray, want: np.ndarray) -> bool:
        raise NotImplementedError

    def factor(self, mine: np.ndarray, want: np.ndarray) -> float:
        """How many times the expected series this one would be, if it had the right shape."""
        return float(np.abs(mine[:, 1]).max() / np.abs(want[:, 1]).max())

    def missing(self, got: Any, expected: Any) -> list[int]:
        return list(self._missing(got, expected))

    def _missing(self, got: Any, expected: Any) -> Iterator[int]:
        wanted, taken = self.wanted(expected), set[int]()
        for number, (want, drawn) in enumerate(zip(wanted, tee(all_series(got), len(wanted)), strict=True)):
            fitting = (index for index, mine in enumerate(drawn) if index not in taken and self.fits(mine, want))
            if (match := next(fitting, None)) is None:
                yield number
            else:
                taken.add(match)

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got) or not (total := len(self.wanted(expected))):
            return NOTHING
        if not (missing := self.missing(got, expected)):
            return None
        what = f"the {self.part}" if self.part else "the expected values"
        which = f"{len(missing)} of the {total} expected series" if total > 1 else what
        return Fault("series", f"The plot does not show {which}.")

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        if not shapes(other) or not shapes(got):
            return not shapes(other) and not shapes(got)
        if any(True for _ in self._missing(got, other)) or self.missing(got, expected) != self.missing(other, expected):
            return False
        # A mistake that only leaves series out is no match for a plot that has them wrong.
        theirs = len(plain_series(other))
        return theirs >= len(plain_series(expected)) or sum(len(mine) > 2 for mine in plain_series(got)) == theirs

    def show_expected(self, expected: Any) -> str:
        return "\n".join(
            f"{len(points):,} points: x = {show(points[:, 0].tolist(), digits=4, most=6)}, "
            f"y = {show(points[:, 1].tolist(), digits=4, most=6)}"
            for points in self.wanted(expected)[:6]
        )

    def overlay(self, mine: np.ndarray, want: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two series on one scale."""
        return mine, want

    def chart(self, got: Any, expected: Any) -> Chart | None:
        wanted = self.wanted(expected)[:6]
        drawn = [mine for mine in plain_series(got) if len(mine) > 2] or list(all_series(got))
        if not drawn:
            return None
        pairs = [self.overlay(mine, wanted[0]) for mine in drawn[:6]]
        wanted = [self.overlay(drawn[0], want)[1] for want in wanted]
        traces = [trace("expected", "line", *want.T) for want in wanted]
        traces += [trace("yours", self.style, *mine.T) for mine, _ in pairs]
        return Chart(caption="What you drew, over what was expected", traces=traces)


@dataclass
class Points(Series):
    """Each of the solution's points is drawn, at its x or shifted by up to half a step, as bars often are."""

    by_position: bool = False  # x may also count 0, 1, 2, ... or 1, 2, 3, ...
    rel: float = 1e-5
    abs: float = 1e-7
    style: ClassVar[str] = "points"

    def fits(self, mine: np.ndarray, want: np.ndarray) -> bool:
        x, y = want.T
        allowed = np.maximum(self.rel * np.abs(y), self.abs)
        for places in [x, np.arange(len(x)), np.arange(len(x)) + 1] if self.by_position else [x]:
            gaps = np.diff(np.unique(places))
            reach = 0.5001 * (gaps.min() if gaps.size else 1e-6)
            starts, ends = (np.searchsorted(mine[:, 0], places + shift) for shift in (-reach, reach))
            if all((np.abs(mine[starts[i] : ends[i], 1] - y[i]) <= allowed[i]).any() for i in range(len(y))):
                return True
        return False

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        # Nor is one that only leaves points out.
        if not super().alike(got, other, expected):
            return False
        mine, theirs, right = (set(map(len, it)) for it in (all_series(got), self.wanted(other), self.wanted(expected)))
        return theirs <= mine | right

    def overlay(self, mine: np.ndarray, want: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.by_position and len(mine) == len(want):
            return np.column_stack([want[:, 0], mine[:, 1]]), want
        return mine, want


@dataclass
class Curves(Series):
    """Each of the solution's curves is drawn, on any grid that shows it. The solution's own grid must be fine."""

    scales: tuple[float, ...] = (1.0,)  # the curve may be multiplied by any one of these
    points: int = 10  # the fewest that a curve may have
    style: ClassVar[str] = "line"

    def factor(self, mine: np.ndarray, want: np.ndarray) -> float:
        return _factor(*_beside(mine, want))

    def lies_on(self, mine: np.ndarray, want: np.ndarray) -> bool:
        drawn, exact, allowed = _beside(mine, want)
        scale = _factor(drawn, exact, allowed)
        # A curve normalised on its own grid is off by a factor near 1.
        if len(drawn) < 3 or not any(abs(scale / one - 1) <= 0.03 for one in self.scales):
            return False
        return bool((np.abs(drawn / scale - exact) <= allowed).all())

    def fits(self, mine: np.ndarray, want: np.ndarray) -> bool:
        return len(mine) >= max(self.points, 3) and any(self._shows(one, want) for one in _placings(mine, want))

    def _shows(self, mine: np.ndarray, want: np.ndarray) -> bool:
        if not self.lies_on(mine, want):
            return False
        # Joined up, the points must also cover most of the curve.
        x, y = want.T
        joined = np.interp(x, mine[:, 0], mine[:, 1] / self.factor(mine, want), left=0, right=0)
        return bool(np.trapezoid(np.abs(joined - y), x) <= 0.25 * np.trapezoid(np.abs(y), x))

    def overlay(self, mine: np.ndarray, want: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ratio = super().factor(mine, want)
        return mine, want * [1, min(self.scales, key=lambda scale: abs(ratio - scale) / (ratio + scale))]


def _placings(mine: np.ndarray, want: np.ndarray) -> Iterator[np.ndarray]:
    """The series as drawn, and as it would be if bars, bins or steps had not moved it by up to half a step."""
    yield mine
    step = np.median(np.diff(mine[:, 0]))
    yield from (mine[1:-1] + np.array([shift, 0]) for shift in (0, -step / 2, step / 2))
    if len(mine) == len(want) and np.abs(mine[:, 0] - want[:, 0]).max() <= 0.51 * step:
        yield np.column_stack([want[:, 0], mine[:, 1]])


def _beside(mine: np.ndarray, want: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """At the student's x values within the solution's range: their y, the solution's, and the gap allowed."""
    x, y, slack = _curve(want)
    if len(x) < 3:
        return np.empty(0), np.empty(0), np.empty(0)
    at, drawn = mine[(mine[:, 0] >= x[0]) & (mine[:, 0] <= x[-1])].T
    exact = np.interp(at, x, y)
    return drawn, exact, slack[np.searchsorted(x[1:-1], at)] + 1e-3 * np.abs(exact).max(initial=0)


@remembered(4)
def _curve(want: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The solution's x and y, and how far each stretch between two of its points may be from the true curve."""
    x, y = want[np.unique(want[:, 0], return_index=True)[1]].T.copy()
    # A straight line is off by about h²|y''| / 8: allow four times that.
    h = np.diff(x)
    bend = np.abs(2 * np.diff(np.diff(y) / h) / (h[1:] + h[:-1]))
    return x, y, h**2 / 2 * np.maximum(np.r_[bend[0], bend], np.r_[bend, bend[-1]]) if len(bend) else h


def _factor(drawn: np.ndarray, exact: np.ndarray, allowed: np.ndarray) -> float:
    """By least squares, trusting each point as far as the solution's curve is known there."""
    if not exact.any():
        return float(not drawn.any())
    return float(np.dot(drawn / allowed, exact / allowed) / np.dot(exact / allowed, exact / allowed))


@dataclass
class Histogram(Plot):
    """Some series shows the share of `of` independent draws from `distribution` that took each whole value."""

    distribution: Any
    of: int
    is_random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.distribution = law.tabulate(self.distribution)

    def tallies(self, got: Any, apart: bool = False) -> Iterator[np.ndarray]:
        """Each way to read a series as counts. More readings can only help a right plot.

        If each value was simulated `apart` from the others, the counts need not sum to the number of draws.
        """
        for points in all_series(got):
            for place in (np.floor(points[:, 0] + 0.499), np.floor(points[:, 0] + 0.501)):
                values, first = np.unique(place, return_index=True)
                for keep in (slice(None), slice(-1), slice(1, None)):  # steps may repeat a value to close their end
                    hits = points[first, 1][keep] * self.of
                    whole = (np.abs(hits - hits.round()) <= 1e-6 * np.maximum(1, hits)).all() and (hits >= 0).all()
                    total = hits.round().sum()
                    if whole and (self.of / 2 < total < 2 * self.of if apart else total == self.of):
                        yield law.tally(self.distribution, np.repeat(values[keep], hits.round().astype(int)))

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got):
            return NOTHING
        faults = [judge_counts([counts], self.distribution, self.alarm) for counts in self.tallies(got)]
        if None in faults or (not faults and any(map(self._fits_apart, self.tallies(got, apart=True)))):
            return None
        return faults[0] if faults else Fault("series", f"No series shows shares of {self.of:,} simulated draws.")

    def _fits_apart(self, counts: np.ndarray) -> bool:
        chances = self.distribution["chances"]
        far = law.binomial_test(np.minimum(counts, self.of), self.of, chances).min() < self.alarm / 2 / len(counts)
        return not far and law.nearness(counts, self.of, chances) >= self.alarm / 2

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        mine, theirs = self.judge(got, expected), self.judge(other, expected)
        if mine and theirs and mine.kind == theirs.kind == "law":
            return law.same_law(next(self.tallies(got)), next(self.tallies(other)))
        if mine and theirs and mine.kind == theirs.kind == "series":  # then only the very same values are telling
            same = Points(None)
            return len(plain_series(got)) == len(plain_series(other)) and not same.missing(got, other)
        return mine == theirs

    def show_expected(self, expected: Any) -> str:
        return f"the shares of {self.of:,} draws, near {show(self.distribution['chances'][:-1].tolist(), digits=3)}"

    def chart(self, got: Any, expected: Any) -> Chart | None:
        if (counts := next(self.tallies(got), None)) is not None:
            return chart_counts(counts, self.distribution)
        traces = [trace("expected", "bars", self.distribution["cuts"], self.distribution["chances"][:-1])]
        traces += [trace("yours", "points", *points.T) for points in plain_series(got)[:4]]
        return Chart(caption="What you drew, over each value's probability", x_label="value", traces=traces)
