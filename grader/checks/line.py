"""The check of a straight line, such as a fitted one."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .series import Series


@dataclass
class Line(Series):
    """The call draws the solution's straight line, through two or more points and over half of its range or more.

    Example::

        @question()
        def fit_plot(nb, rng):
            yield Line(nb.plot_fit(range(10), rng.normal(size=10)))
    """

    style: ClassVar[str] = "line"

    def fits(self, mine: np.ndarray, want: np.ndarray) -> bool:
        (x0, y0), (x1, y1) = want[0], want[-1]
        if len(mine) < 2 or min(x1, mine[-1, 0]) - max(x0, mine[0, 0]) < (x1 - x0) / 2 or x0 == x1:
            return False
        exact = y0 + (y1 - y0) * (mine[:, 0] - x0) / (x1 - x0)
        return bool((np.abs(mine[:, 1] - exact) <= 1e-4 * abs(y1 - y0) + 1e-9 * max(1, abs(y0))).all())
