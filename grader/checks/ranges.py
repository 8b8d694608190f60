"""The range that chance allows a statistic, worked out from its values in repeated runs of the solution."""

from typing import Any

import numpy as np

MARGIN = 1.1  # for right code whose results vary a little more than the solution's
FEW_VALUES = 6
JUMP = 0.3  # of an interval's width
ROUNDING = 1e-6  # relative; values that differ by less are the same


def fit_range(runs: np.ndarray, alarm: float, least_spread: Any = 0.0) -> np.ndarray:
    """Three rows with an entry for each column of `runs`: its centre, and how far below and above that a run may lie.

    For a normal statistic this is Student's prediction interval, which a new run leaves with probability `alarm`.
    It is widened on the side of any skew (by the Cornish-Fisher term), and for a statistic that takes few values.
    """
    from scipy import special

    centre, spread = runs.mean(axis=0), runs.std(axis=0, ddof=1)
    offsets = runs - centre
    skew = np.mean((offsets / np.where(spread > 0, spread, 1)) ** 3, axis=0)
    skew = np.sign(skew) * np.maximum(0, np.abs(skew) - np.sqrt(6 / len(runs)))  # less its standard error
    sigmas = -special.stdtrit(len(runs) - 1, alarm / 2) * np.sqrt(1 + 1 / len(runs))
    normal = MARGIN * sigmas * np.maximum(spread, least_spread)
    tail = MARGIN * spread * skew * (sigmas**2 - 1) / 6
    gap = np.diff(np.sort(runs, axis=0), axis=0).max(axis=0)
    below = np.maximum(normal + np.maximum(0, -tail), 2 * gap - offsets.min(axis=0))
    above = np.maximum(normal + np.maximum(0, tail), 2 * gap + offsets.max(axis=0))
    return np.array([centre, below, above])


def excess(values: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    """How far each value is from its centre, with its sign. Beyond 1 or -1 it is out of range."""
    centre, below, above = allowed
    return (values - centre) / (np.where(values < centre, below, above) + ROUNDING * np.abs(centre) + 1e-300)


def is_constant(runs: np.ndarray) -> np.ndarray:
    return np.ptp(runs, axis=0) <= 1e-9 * np.abs(runs).max(axis=0)


def unseen_jump(ends: np.ndarray) -> np.ndarray:
    """For each end of an interval, how far it may move in a way that the runs in `ends` did not show.

    An end that took few values, as a bootstrapped median's does, is one of the data, and its neighbour may be far off.
    That is not so if all lie on one grid, as a bootstrapped share's do.
    """
    width = abs(float(np.median(ends[:, 1] - ends[:, 0])))
    if not width:
        return np.zeros(2)
    places = np.round((ends - ends.min()) / width, 9)
    seen, times = np.unique(places, return_counts=True)
    gaps = np.diff(seen[times > len(ends) / 25])  # a rare value may be interpolated between two others
    on_grid = len(gaps) > 1 and np.allclose(gaps / gaps.min(), np.round(gaps / gaps.min()), rtol=0, atol=1e-4)
    is_few = np.array([len(np.unique(end)) <= FEW_VALUES for end in places.T])
    return is_few * width * (min(JUMP, 1.5 * gaps.min()) if on_grid else JUMP)
