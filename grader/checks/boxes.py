"""The check of box plots."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesgrade.checks.base import Fault, trace
from bayesgrade.checks.data import show
from bayesgrade.checks.drawing import Shape, flats, shapes
from bayesgrade.checks.memo import remembered
from bayesgrade.checks.plots import NOTHING, Plot
from bayesgrade.result import Chart

NAMES = ["lower whisker", "lower quartile", "median", "upper quartile", "upper whisker"]
# Boxes may be made from samples. For a bell curve these are a fifth of a standard deviation; a whisker moved
# from 5% to 2.5% or to 10% is off by a third.
OF_BOX, OF_WHISKER = 0.15, 0.22


@dataclass
class Strokes:
    """What boxes are made of, as if they stood upright. Each row starts with its place."""

    uprights: np.ndarray  # place, bottom, top
    levels: np.ndarray  # place, value: the middle of a level stroke
    dots: np.ndarray  # place, value: a marker, or a corner of a line

    def at(self, place: float) -> "Strokes":
        return Strokes(*(rows[np.abs(rows[:, 0] - place) < 0.5] for rows in (self.uprights, self.levels, self.dots)))

    def values(self) -> np.ndarray:
        return np.unique(np.r_[self.uprights[:, 1:].ravel(), self.levels[:, 1]].round(9))

    def misses(self, box: np.ndarray) -> list[bool]:
        """For each of a box's five values, whether the stroke that should show it is lacking."""
        low, q1, _, q3, high = box
        allowed = [OF_WHISKER * (q1 - low), *[OF_BOX * (q3 - q1)] * 3, OF_WHISKER * (high - q3)]

        def near(values: np.ndarray, which: int) -> np.ndarray:
            return np.abs(values - box[which]) <= allowed[which]

        place, bottom, top = self.uprights.T
        lower, upper = near(bottom, 0) & (top >= q1 - allowed[1]), near(top, 4) & (bottom <= q3 + allowed[3])
        has_side = (near(bottom, 1) & near(top, 3)).any()
        # Level strokes alone will do for the box, unless they are caps inside a box that runs from whisker to whisker.
        too_long = len(set(place[near(bottom, 0) & near(top, 4)])) > 1
        edges = [has_side or (near(self.levels[:, 1], which).any() and not too_long) for which in (1, 3)]
        median = near(np.r_[self.levels[:, 1], self.dots[:, 1]], 2).any()
        return [not found for found in (lower.any(), edges[0], median, edges[1], upper.any())]


@dataclass
class Boxes(Plot):
    """The boxes that the solution draws with `bxp` or `boxplot`, in either direction and made in any way."""

    at: Sequence[float] = ()  # where they may stand, besides 0, 1, 2, ... and 1, 2, 3, ...

    def misses(self, got: Any, wanted: np.ndarray) -> tuple[np.ndarray, list[Strokes]]:
        """Which of the five values of each box are not drawn, in the view that fits best; and that view."""
        best, best_view = np.ones(wanted.shape, dtype=bool), []
        for view in _views(got, len(wanted), tuple(self.at)):
            missed = np.array([strokes.misses(box) for strokes, box in zip(view, wanted, strict=True)])
            if missed.sum() < best.sum():
                best, best_view = missed, view
            if not best.any():
                break
        return best, best_view

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got) or not len(wanted := _five_numbers(expected)):
            return NOTHING
        missed, _ = self.misses(got, wanted)
        if not missed.any():
            return None
        box, which = np.argwhere(missed)[0]
        found = f"Box {box + 1} of {len(wanted)} does not show its {NAMES[which]} at {wanted[box, which]:.4g}."
        kind = "boxes" if missed[:, 1:4].any() else "whiskers"
        return Fault(kind, f"{found} Wrong boxes: {missed.any(axis=1).sum()} of {len(wanted)}.")

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        if not 0 < len(wanted := _five_numbers(other)) == len(_five_numbers(expected)):
            return False
        views = _views(got, len(wanted), tuple(self.at))
        return any(not any(any(it.misses(box)) for it, box in zip(view, wanted, strict=True)) for view in views)

    def show_expected(self, expected: Any) -> str:
        boxes = _five_numbers(expected).tolist()
        return "\n".join(f"box {n}: {show(box, digits=4)}" for n, box in enumerate(boxes, 1))

    def chart(self, got: Any, expected: Any) -> Chart | None:
        wanted = _five_numbers(expected)
        traces = [trace("expected", "boxes", np.repeat(np.arange(len(wanted)) + 1, 5), wanted.ravel())]
        drawn = [(n, strokes.values()) for n, strokes in enumerate(self.misses(got, wanted)[1], 1)]
        if drawn:
            style = "boxes" if all(len(values) == 5 for _, values in drawn) else "points"
            x = np.concatenate([np.full(len(values), n) for n, values in drawn])
            traces.append(trace("yours", style, x, np.concatenate([values for _, values in drawn])))
        return Chart(caption="Your boxes beside the expected ones", x_label="box", traces=traces)


@remembered(4)
def _views(drawing: Any, number: int, at: tuple[float, ...]) -> list[list[Strokes]]:
    """For each direction, panel and placing: the strokes at each box's place."""
    views = []
    for lying in (False, True):
        panels = _panels(drawing, lying)
        for panel in panels:
            placings: list[Any] = [range(1, number + 1), range(number), at, _centres(panel)]
            for places in dict.fromkeys(tuple(places) for places in placings if len(places) == number):
                view = [panel.at(place) for place in places]
                views += [view, view[::-1]] if lying else [view]  # lying boxes may be listed from the top down
        alone = [panel.at(np.median(panel.uprights[:, 0])) for panel in panels if len(panel.uprights)]
        views += [alone[first : first + number] for first in range(len(alone) - number + 1)]
    return views


def _panels(drawing: Any, lying: bool) -> list[Strokes]:
    groups = defaultdict[int, list[Shape]](list)
    for panel, kind, points in shapes(drawing):
        groups[panel].append((panel, kind, points[:, ::-1] if lying else points))
    return [_strokes(group) for group in groups.values()]


def _strokes(group: list[Shape]) -> Strokes:
    uprights, levels, dots = [np.empty((0, 3))], [np.empty((0, 2))], [np.empty((0, 2))]
    for _, kind, points in group:
        if kind in ("markers", "line") and (len(points) <= 5 or np.ptp(points[:, 0])):  # not a column of outliers
            dots.append(points)
        if kind in ("line", "outline", "segments"):
            levels.append(flats(points, kind == "segments"))
            # A run of points at one place is one stroke.
            turns = np.diff(points[:, 0], prepend=np.nan) != 0
            starts = np.arange(0, len(points), 2) if kind == "segments" else np.flatnonzero(turns)
            (left, bottom), (right, top) = (ends.reduceat(points, starts).T for ends in (np.minimum, np.maximum))
            uprights.append(np.column_stack([left, bottom, top])[(left == right) & (bottom < top)])
    return Strokes(*map(np.concatenate, (uprights, levels, dots)))


def _centres(panel: Strokes) -> np.ndarray:
    """Where whiskers stand: the places of upright strokes on which level ones are centred."""
    return np.intersect1d(panel.uprights[:, 0].round(9), panel.levels[:, 0].round(9))


@remembered(512)
def _five_numbers(drawing: Any) -> np.ndarray:
    """The boxes of a solution's or a known mistake's figure, one row each."""
    for panel in (panel for lying in (False, True) for panel in _panels(drawing, lying)):
        boxes = [panel.at(centre).values() for centre in _centres(panel)]
        if boxes and all(len(box) == 5 for box in boxes):
            return np.array(boxes)
    return np.empty((0, 5))
