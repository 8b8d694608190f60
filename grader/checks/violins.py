"""Compares violin plots by their outlines, which libraries cut off and smooth in different ways."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from .base import Fault
from .drawing import Shape, shapes
from .memo import remembered
from .places import is_even
from .points import Points

FEWEST_STEPS, MOST_VIOLINS = 50, 100
OF_WIDTH = 0.02  # how far two outlines may be apart, once they are smoothed alike
GRID = 200
HALF = 0.2  # from a tick to the middle of half a violin


class Violin(NamedTuple):
    shape: Shape
    lying: bool
    place: float
    values: np.ndarray
    widths: np.ndarray


@remembered(64)
def violins(drawing: Any) -> list[Violin]:
    """Whole or half violins on an even grid, except in a panel with a curve, where they are bands around it."""
    curves = {it.panel.number for it in shapes(drawing) if it.kind == "line" and len(it.points) > 8}
    outlines = [it for it in shapes(drawing) if it.kind == "outline" and it.panel.number not in curves]
    return [found for it in outlines[:MOST_VIOLINS] for lying in (False, True) if (found := _violin(it, lying))]


def _violin(shape: Shape, lying: bool) -> Violin | None:
    across, along = shape.points.T[::-1] if lying else shape.points.T
    order = along.argsort()
    values, starts = np.unique(along[order], return_index=True)
    if len(values) < FEWEST_STEPS or not np.isfinite(shape.points).all() or not is_even(values):
        return None
    left, right = np.minimum.reduceat(across[order], starts), np.maximum.reduceat(across[order], starts)
    places, axis = [(left + right) / 2], shape.panel.y if lying else shape.panel.x
    if axis and axis.has_categories:  # half of a split violin has one straight side, and stands beside its tick
        places += [left + HALF, right - HALF]
    place = next((it for it in places if np.ptp(it) < 1e-6 * np.ptp(right - left)), None)
    return None if place is None else Violin(shape, lying, float(place[0]), values, right - left)


def judge_violins(got: Any, expected: Any) -> Fault | None:
    """Each violin becomes a bar whose length says which of the solution's it is, so names count as for any bars."""
    if not (wanted := violins(expected)):
        return None
    if not violins(got):
        return Fault("series", "The plot has no violins.")
    if len(wanted) == 1 and any(_gap(it, wanted[0]) <= OF_WIDTH for it in violins(got)):
        return None
    fault = Points(None).judge(_as_bars(got, wanted), _as_bars(expected, wanted))
    return (
        fault if not fault or fault.kind == "names" else Fault("series", "The violins do not show the expected data.")
    )


def _as_bars(drawing: Any, wanted: list[Violin]) -> list[Any]:
    panels = defaultdict(list)
    for violin in violins(drawing):
        gaps = [_gap(violin, it) for it in wanted]
        number = np.argmin(gaps) + 1 if min(gaps) <= OF_WIDTH else -1
        panels[violin.shape.panel, violin.lying].append((violin.place, number, violin.shape))
    entries = []
    for (panel, lying), members in panels.items():
        places, numbers, outlines = zip(*members, strict=True)
        notes = {
            "axes": panel.notes,
            "lying": lying,
            "colours": np.array([it.colours[0] for it in outlines]),
            "names": {colour: name for it in outlines for colour, name in it.names.items()},
        }
        entries.append([panel.number, "bars", np.column_stack([places, numbers]).astype(float), notes])
    return entries


def _gap(mine: Violin, want: Violin) -> float:
    """How far apart the outlines are at best. Each reaches equally far past both ends, so the middles must agree."""
    low, high = max(mine.values[0], want.values[0]), min(mine.values[-1], want.values[-1])
    if low >= high or abs(mine.values[[0, -1]].mean() - want.values[[0, -1]].mean()) > 1e-6 * (high - low):
        return np.inf
    a, b = (np.interp(np.linspace(low, high, GRID), it.values, it.widths) for it in (mine, want))
    gaps = [_apart(a, b)]
    for spread in np.arange(1, GRID / 8, 0.5) if gaps[0] > OF_WIDTH else ():
        reach = int(3 * spread)
        bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / spread) ** 2)
        gaps += [_apart(np.convolve(rough, bell, "valid"), smooth[reach:-reach]) for rough, smooth in ((a, b), (b, a))]
    return min(gaps)


def _apart(first: np.ndarray, second: np.ndarray) -> float:
    first, second = first / first.sum(), second / second.sum()
    return float(np.nan_to_num(np.abs(first - second).max() / second.max(), nan=np.inf))
