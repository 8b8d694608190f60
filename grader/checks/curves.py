"""The check of plotted curves, which may be drawn on any grid."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .memo import remembered
from .series import Series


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
        return _factor(*beside(mine, want))

    def lies_on(self, mine: np.ndarray, want: np.ndarray) -> bool:
        drawn, exact, allowed = beside(mine, want)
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


def beside(mine: np.ndarray, want: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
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
