"""The check of a straight line, such as a fitted one."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from .series import Series


@dataclass
class Line(Series):
    """The solution's straight line is drawn through any two or more of its points, over at least half of its range."""

    style: ClassVar[str] = "line"

    def fits(self, mine: np.ndarray, want: np.ndarray) -> bool:
        (x0, y0), (x1, y1) = want[0], want[-1]
        if len(mine) < 2 or min(x1, mine[-1, 0]) - max(x0, mine[0, 0]) < (x1 - x0) / 2 or x0 == x1:
            return False
        exact = y0 + (y1 - y0) * (mine[:, 0] - x0) / (x1 - x0)
        return bool((np.abs(mine[:, 1] - exact) <= 1e-4 * abs(y1 - y0) + 1e-9 * max(1, abs(y0))).all())
