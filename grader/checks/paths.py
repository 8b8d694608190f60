"""Whether two lines trace the same curve in the plane, such as an orbit, whichever points each was drawn through."""

import numpy as np

FEWEST, MOST_TESTED = 40, 300  # points
NEAR, MOST_SAG = 0.002, 0.01  # as shares of the curve's width and height


def same_path(mine: np.ndarray, want: np.ndarray) -> bool:
    """Each has a row (x, y) for each point, in the order drawn. The solution's must be smooth, and so not be data."""
    mine, want = (it[np.isfinite(it).all(axis=1)] for it in (mine, want))
    if len(want) < FEWEST or len(mine) < FEWEST / 2 or not (size := np.ptp(want, axis=0)).all():
        return False
    mine, want = mine / size, want / size
    steps, bends = (np.hypot(*np.diff(want, order, axis=0).T) for order in (1, 2))
    if np.quantile(bends, 0.9) > 0.5 * np.quantile(steps, 0.9):
        return False
    if len(mine) == len(want) and np.abs(mine - want).max() < 0.05:  # the same steps, which must then agree exactly
        return False
    return _lies_on(mine, want) and _lies_on(want, mine)


def _lies_on(points: np.ndarray, line: np.ndarray) -> bool:
    """Whether the points are near the line, allowing for how far its straight pieces cut the curve's corners."""
    starts, steps = line[:-1], np.diff(line, axis=0)
    allowed = NEAR + min(np.hypot(*np.diff(steps, axis=0).T).max() / 8, MOST_SAG)
    squares = np.maximum((steps**2).sum(axis=1), 1e-300)
    for point in points[np.linspace(0, len(points) - 1, min(len(points), MOST_TESTED)).astype(int)]:
        along = np.clip(((point - starts) * steps).sum(axis=1) / squares, 0, 1)
        if not np.hypot(*(starts + along[:, None] * steps - point).T).min() <= allowed:
            return False
    return True
