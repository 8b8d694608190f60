"""The check of box plots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bayesgrade.checks.base import Fault, trace
from bayesgrade.checks.data import show
from bayesgrade.checks.drawing import flats, shapes, tidy
from bayesgrade.checks.plots import NOTHING, Plot
from bayesgrade.result import Chart

NAMES = ["lower whisker", "lower quartile", "median", "upper quartile", "upper whisker"]
# Boxes may be made from samples. For a bell curve these are a fifth of a standard deviation; a whisker moved
# from 5% to 2.5% or to 10% is off by a third.
OF_BOX, OF_WHISKER = 0.15, 0.22


@dataclass
class Boxes(Plot):
    """The boxes that the solution draws with `bxp` or `boxplot`, in either direction and made in any way."""

    at: Sequence[float] = ()  # where they may stand, besides 0, 1, 2, ... and 1, 2, 3, ...

    def views(self, got: Any, number: int) -> Iterator[list[np.ndarray]]:
        """For each panel, direction and placing: the values marked at each box's place."""
        placings = [np.arange(number) + 1, np.arange(number)] + [np.array(self.at)] * (len(self.at) == number)
        for marks in _marks(got):
            centres = _centres(marks)
            for places in [*placings, centres] if len(centres) == number else placings:
                yield [marks[np.abs(marks[:, 0] - place) < 0.5, 1] for place in places]

    def misses(self, got: Any, wanted: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        """Which of the five values of each box are not drawn, in the view that fits best; and that view."""
        low, q1, _, q3, high = wanted.T
        allowed = np.column_stack([OF_WHISKER * (q1 - low), *[OF_BOX * (q3 - q1)] * 3, OF_WHISKER * (high - q3)])
        best, best_view = np.ones(wanted.shape, dtype=bool), []
        for view in self.views(got, len(wanted)):
            pairs = zip(view, wanted, strict=True)
            gaps = [np.abs(marks[:, None] - box).min(axis=0, initial=np.inf) for marks, box in pairs]
            if (missed := np.array(gaps) > allowed).sum() < best.sum():
                best, best_view = missed, view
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
        return len(_five_numbers(other)) == len(_five_numbers(expected)) and self.judge(got, other) is None

    def show_expected(self, expected: Any) -> str:
        return "\n".join(f"box {n}: {show(box, digits=4)}" for n, box in enumerate(_five_numbers(expected).tolist(), 1))

    def chart(self, got: Any, expected: Any) -> Chart | None:
        wanted = _five_numbers(expected)
        traces = [trace("expected", "boxes", np.repeat(np.arange(len(wanted)) + 1, 5), wanted.ravel())]
        drawn = [(n, np.unique(marks)) for n, marks in enumerate(self.misses(got, wanted)[1], 1)]
        if drawn:
            style = "boxes" if all(len(values) == 5 for _, values in drawn) else "points"
            x = np.concatenate([np.full(len(values), n) for n, values in drawn])
            traces.append(trace("yours", style, x, np.concatenate([values for _, values in drawn])))
        return Chart(caption="Your boxes beside the expected ones", x_label="box", traces=traces)


def _marks(drawing: Any) -> Iterator[np.ndarray]:
    """For each panel, upright and then lying: every (place, value) at which something ends, turns or is centred."""
    for order in ([0, 1], [1, 0]):
        panels = defaultdict[int, list[np.ndarray]](list)
        for panel, kind, points in shapes(drawing):
            points = points[:, order]
            outliers = kind == "markers" and len(points) > 5 and np.ptp(points[:, 0]) == 0
            if kind != "bars" and not outliers:
                panels[panel] += [points] if kind == "markers" else [points, flats(points, kind == "segments")]
        yield from (tidy(np.concatenate(parts)) for parts in panels.values())


def _centres(marks: np.ndarray) -> np.ndarray:
    """Where whiskers stand: the places with all five values of a box."""
    distinct = np.unique(marks.round(9), axis=0)
    places, counts = np.unique(distinct[:, 0], return_counts=True)
    return places[counts == 5] if (counts == 5).sum() > (counts > 5).sum() else places[:0]


def _five_numbers(drawing: Any) -> np.ndarray:
    """The boxes of a solution's figure, one row each."""
    lines = [[panel, kind, points] for panel, kind, points in shapes(drawing) if kind != "markers"]
    for marks in _marks(lines):
        if len(centres := _centres(marks)):
            return np.array([np.unique(marks.round(9)[marks[:, 0].round(9) == centre, 1]) for centre in centres])
    return np.empty((0, 5))
