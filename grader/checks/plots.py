"""Checks of plotted points, curves and histograms."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..result import Chart
from . import law
from .base import Fault, trace
from .chance import chart_counts, judge_counts
from .data import show
from .drawing import Shape, all_series, finite, plain_series, readings, shapes
from .groups import Names, pairings
from .memo import remembered
from .series import MISNAMED, NOTHING, Plot, Series, aligned, same_way
from .wanted import wanted_series


@dataclass
class Points(Series):
    """The call draws the solution's points and no others: under their names, or within half a step of their x.

    Example::

        @question()
        def bar_chart(nb):
            yield Points(nb.plot_counts(["cat", "dog", "dog"]))
    """

    by_position: bool = False  # x may also count 0, 1, 2, ... or 1, 2, 3, ...
    rel: float = 1e-5
    abs: float = 1e-7
    style: ClassVar[str] = "points"

    def fits(self, mine: np.ndarray, want: np.ndarray) -> bool:
        counted = [np.column_stack([np.arange(len(want)) + first, want[:, 1]]) for first in (0, 1)]
        return any(self._used(mine, one) is not None for one in [want, *(counted if self.by_position else [])])

    def judge(self, got: Any, expected: Any) -> Fault | None:
        fault = super().judge(got, expected)
        return None if fault and self._same_grouped_bars(got, expected) else fault

    def _same_grouped_bars(self, got: Any, expected: Any) -> bool:
        """Whether bars that are grouped by two things or more are the same, wherever each figure names those."""
        wanted = wanted_series(expected, None)
        if self.series is not None or any(want.kind != "bars" for want in wanted):
            return False
        (mine, lengths), (theirs, right) = _bars([it for it in shapes(got) if it.kind == "bars"]), _bars(wanted)
        allowed = np.maximum(self.rel * np.abs(right), self.abs)
        return any((np.abs(lengths[places] - right) <= allowed).all() for places in pairings(mine, theirs))

    def shows(self, mine: Shape, want: Shape) -> bool:
        lines = mine.kind == want.kind == "line" and not want.places.names
        if lines and any(self._same_straight_line(*both) for both in aligned(mine, want)):
            return True
        if not _style_serves(mine, want):
            return False
        # A line or a fill may have more points between the wanted ones.
        loose = not want.places.has_categories and (want.kind == "line" or mine.kind not in ("markers", "bars"))
        for drawn, points in aligned(mine, want, self.by_position):
            if (used := self._used(drawn, points, want.kind == "bars")) is not None:
                extra = ~used & ((drawn[:, 1] != 0) | want.scatter)
                if loose:
                    extra &= _beyond(drawn, points)
                if not extra.any() or want.axis is None:  # a released key without axes may hold only some points
                    return True
        return False

    def _same_straight_line(self, mine: np.ndarray, want: np.ndarray) -> bool:
        """Whether both are the same straight line with the same ends, through whichever points it was drawn."""
        (x0, y0), (x1, y1) = want[0], want[-1]
        if x0 == x1 or len(mine) < 2 or np.abs(mine[[0, -1], 0] - (x0, x1)).max() > 0.01 * (x1 - x0):
            return False
        x, y = np.concatenate([mine, want]).T
        allowed = max(self.rel * abs(y0), self.rel * abs(y1), self.abs)
        return bool((np.abs(y0 + (y1 - y0) * (x - x0) / (x1 - x0) - y) <= allowed).all())

    def _used(self, mine: np.ndarray, want: np.ndarray, bars: bool = False) -> np.ndarray | None:
        """Which drawn points are wanted ones, or None if a wanted one is missing. A bar of length 0 may be missing."""
        x, y = want.T
        allowed, gaps = np.maximum(self.rel * np.abs(y), self.abs), np.diff(np.unique(x))
        reach = np.maximum(0.5001 * (gaps.min() if gaps.size else 1e-6), self.rel * np.minimum(np.abs(x), np.ptp(x)))
        starts, ends = (np.searchsorted(mine[:, 0], x + shift) for shift in (-reach, reach))
        used = np.zeros(len(mine), dtype=bool)
        for i in range(len(y)):
            near = np.abs(mine[starts[i] : ends[i], 1] - y[i]) <= allowed[i]
            if not near.any() and not (bars and y[i] == 0 and y.any() and not near.size):
                return None
            used[starts[i] : ends[i]] |= near
        return used

    def cause(self, got: Any, wanted: list[Shape], missing: list[Shape]) -> Fault | None:
        drawn = list(readings(got))

        def holders(want: Shape) -> list[Shape]:
            return [it for it in drawn if any(self._used(*both) is not None for both in aligned(it, want))]

        def same_values(mine: Shape, want: Shape) -> bool:
            a, b = np.sort(mine.points[:, 1]), np.sort(want.points[:, 1])
            return (
                len(a) == len(b)
                and bool(mine.places.names)
                and same_way(mine, want)
                and np.allclose(a, b, self.rel, self.abs)
            )

        if all(found := [holders(want) for want in missing]):
            if not any(_style_serves(it, missing[0]) for it in found[0]):
                if missing[0].scatter:
                    return Fault("style", "The points are drawn as a line or as bars, not as a scatter plot.")
                return Fault("style", "The line goes back and forth. Sort its points by x.")
            if len(wanted) > 1 and all(want.kind == "markers" for want in missing):
                return Fault(
                    "groups", "The points are drawn, but each group must be shown apart, with no other points."
                )
            if all(
                any(len(it.points) > len(want.points) for it in its) for its, want in zip(found, missing, strict=True)
            ):
                return Fault("extra", "The expected points are drawn, but their series has others too.")
        elif all(want.places.names and any(same_values(it, want) for it in drawn) for want in missing):
            return MISNAMED
        return None

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        # A known mistake that only leaves points out does not match a plot that has more points than it.
        if not super().alike(got, other, expected):
            return False
        mine, theirs, right = (set(map(len, it)) for it in (all_series(got), self.wanted(other), self.wanted(expected)))
        return theirs <= mine | right

    def overlay(self, mine: np.ndarray, want: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.by_position and len(mine) == len(want):
            return np.column_stack([want[:, 0], mine[:, 1]]), want
        return mine, want


def _bars(series: list[Shape]) -> tuple[list[Names], np.ndarray]:
    """The labels and the length of each bar that has a length."""
    labels, lengths = [], []
    for shape in (it for it in map(finite, series) if len(it.points)):
        ticks = shape.places.names or [f"{x:g}" for x in shape.points[:, 0]]
        for tick, colour, length in zip(ticks, shape.colours.tolist(), shape.points[:, 1], strict=True):
            if length:
                labels.append((tick, shape.names.get(colour, ""), shape.panel.title))
                lengths.append(length)
    return labels, np.array(lengths)


def _style_serves(mine: Shape, want: Shape) -> bool:
    """Whether the style will do. A scatter needs markers; otherwise anything will, except a line that zigzags."""
    if want.scatter:
        return mine.kind == "markers"
    return mine.kind != "line" or not mine.doubles_back or (want.kind == "line" and want.doubles_back)


def _beyond(mine: np.ndarray, want: np.ndarray) -> np.ndarray:
    """Which points lie outside the wanted range. Steps may repeat a value to close their end."""
    x, y = mine.T
    outside = (x < want[0, 0]) | (x > want[-1, 0])
    if len(y) > 1:
        outside[[0, -1]] &= y[[0, -1]] != y[[1, -2]]
    return outside


@dataclass
class Curves(Series):
    """The call draws each of the solution's curves, on any grid that shows it. The solution's own grid must be fine.

    Example::

        @question()
        def wave_plot(nb, rng):
            yield Curves(nb.plot_wave(rng.uniform(1, 3)))
    """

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
    """The call draws the share of `of` independent draws from `distribution` that took each whole value.

    Example::

        @question()
        def roll_plot(nb):
            yield Histogram(nb.plot_rolls(1000), {face: 1 / 6 for face in range(1, 7)}, of=1000)
    """

    distribution: Any
    of: int
    is_random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.distribution = law.tabulate(self.distribution)

    def tallies(self, got: Any, apart: bool = False) -> Iterator[np.ndarray]:
        """Each way to read a series as counts. The plot passes if any one of them does.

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
        # Neither shows shares, so only equal values are a match.
        if mine and theirs and mine.kind == theirs.kind == "series":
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
