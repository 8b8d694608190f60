"""Compares two functions of x and y that were drawn on different grids.

Each is a table of heights, with rising x in its first row and rising y in its first column.
"""

import numpy as np

LEAST_COVERED = 0.7  # of the solution's range, along each axis
LEAST_RIGHT = 0.97  # of the points, since no grid follows a pole or a jump


def same_surface(mine: np.ndarray, want: np.ndarray) -> bool:
    ends = []
    for own, wanted in zip(_axes(mine), _axes(want), strict=True):
        low, high = max(own[0], wanted[0]), min(own[-1], wanted[-1])
        if not ((np.diff(own) > 0).all() and high - low >= LEAST_COVERED * np.ptp(wanted)):
            return False
        ends.append((low, high))
    # The finer grid is read at the points of the coarser one, whose heights are exact.
    (coarse, fine) = sorted([mine, want], key=lambda table: _within(table, ends).size)
    coarse = _within(coarse, ends)
    found, bend = _heights_at(fine, *_axes(coarse))
    exact = coarse[1:, 1:]
    known = np.isfinite(exact) & np.isfinite(found)
    if known.sum() < max(9, exact.size * np.isfinite(want[1:, 1:]).mean() / 2):
        return False
    exact, found, bend = exact[known], found[known], bend[known]
    return bool(np.mean(np.abs(found - exact) <= bend + 1e-3 * np.abs(exact - np.median(exact)).mean()) >= LEAST_RIGHT)


def _axes(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return table[0, 1:], table[1:, 0]


def _within(table: np.ndarray, ends: list[tuple[float, float]]) -> np.ndarray:
    columns, rows = (
        np.r_[True, (low <= it) & (it <= high)] for it, (low, high) in zip(_axes(table), ends, strict=True)
    )
    return table[np.ix_(rows, columns)]


def _heights_at(table: np.ndarray, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The interpolated heights, and how far off the surface's bending may put each."""
    heights, bend = table[1:, 1:], np.zeros_like(table[1:, 1:])
    with np.errstate(all="ignore"):
        for axis, places in enumerate(_axes(table)[::-1]):
            slopes = np.gradient(heights, places, axis=axis)
            steps = np.expand_dims(np.gradient(places), 1 - axis)
            bend += np.nan_to_num(np.abs(np.gradient(slopes, axis=axis)) * steps / 2)
        return _interpolated(heights, table, x, y), _interpolated(bend, table, x, y)


def _interpolated(values: np.ndarray, table: np.ndarray, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    across = np.array([np.interp(x, table[0, 1:], row) for row in values])
    return np.array([np.interp(y, table[1:, 0], column) for column in across.T]).reshape(len(x), len(y)).T
