"""The check of plotted points: markers, bars, or the points of a line."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .base import Fault
from .drawing import Shape, all_series, finite, readings, shapes
from .groups import Labels, pairings
from .series import MISNAMED, Series, aligned, same_way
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

    def _allowed(self, mine: Any, want: Any) -> Any:
        """How far each of the wanted values may be missed."""
        return np.maximum(self.rel * np.abs(want), self.abs)

    def _same_grouped_bars(self, got: Any, expected: Any) -> bool:
        """Whether bars that are grouped by two things or more are the same, wherever each figure names those."""
        wanted = wanted_series(expected, None)
        if self.series is not None or any(want.kind != "bars" for want in wanted):
            return False
        (mine, lengths), (theirs, right) = _bars([it for it in shapes(got) if it.kind == "bars"]), _bars(wanted)
        allowed = self._allowed(lengths, right)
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
        allowed, gaps = self._allowed(mine[:, 1], y), np.diff(np.unique(x))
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
            if len(mine.points) != len(want.points) or not mine.places.names or not same_way(mine, want):
                return False
            return np.allclose(np.sort(mine.points[:, 1]), np.sort(want.points[:, 1]), self.rel, self.abs)

        if not all(found := [holders(want) for want in missing]):
            is_misnamed = all(want.places.names and any(same_values(it, want) for it in drawn) for want in missing)
            return MISNAMED if is_misnamed else None
        if not any(_style_serves(it, missing[0]) for it in found[0]):
            if missing[0].scatter:
                return Fault("style", "The points are drawn as a line or as bars, not as a scatter plot.")
            return Fault("style", "The line goes back and forth. Sort its points by x.")
        if len(wanted) > 1 and all(want.kind == "markers" for want in missing):
            return Fault("groups", "The points are drawn, but each group must be shown apart, with no other points.")
        if all(any(len(it.points) > len(want.points) for it in its) for its, want in zip(found, missing, strict=True)):
            return Fault("extra", "The expected points are drawn, but their series has others too.")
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


def _bars(series: list[Shape]) -> tuple[list[Labels], np.ndarray]:
    """The labels and the length of each bar that has a length."""
    labels, lengths = list[Labels](), []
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
