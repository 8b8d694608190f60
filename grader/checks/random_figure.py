"""A check of a figure that shows random draws, against repeated runs of the solution."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from .base import Fault
from .boxes import box_panels, with_boxes
from .distribution import SameDistribution
from .drawing import Shape, by_panel, joined, panels, readings, shapes
from .extras import wanted_extras
from .figure import SameFigure, steps_as_bars
from .random_bars import is_histogram, judge_bars, learn
from .series import NOTHING
from .violins import violins
from .wanted import wanted_series

MOST_TRIED = 200  # of the student's series
UNSUITED = (
    "only histograms, bars, lines and scatters of random draws can be judged, and the same ones in every run. "
    "Ask for a function that plots the data it is given, or mark the figure `plot seeded` if the task fixes every draw."
)
LACKING = Fault("series", "The plot lacks a series of random draws, or shows another number of them.")


@dataclass
class RandomFigure(SameDistribution):
    """The figure shows draws that the solution's could have shown, and whatever in it is the same in every run.

    Example::

        @question()
        def noise_plot(nb):
            yield RandomFigure(nb.plot_noise(2.0, 1000))
    """

    axis_labels: bool = False  # both axes must have a label, in any words
    observes: ClassVar[Literal["value", "figure"]] = "figure"

    def calibrate(self, runs: list[Any]) -> None:
        """`layout` gets the entries that never vary, and `parts` what is known of each series that does."""
        steady = set.intersection(*({entry[2].tobytes() for entry in run} for run in runs))
        found = [_wanted(_only(run, steady, False)) for run in runs]
        is_other = box_panels(runs[0]) or violins(runs[0]) or any(it.kind != "guide" for it in wanted_extras(runs[0]))
        if is_other or len({tuple(map(_sort, series)) for series in found}) > 1:
            raise ValueError(UNSUITED)
        self.layout = {"steady": _only(runs[0], steady, True)}
        self.parts = [self._learn(list(series), len(found[0])) for series in zip(*found, strict=True)]

    def _learn(self, runs: list[Shape], among: int) -> dict[str, Any]:
        if (sort := _sort(runs[0])) == "histogram":
            return {"sort": sort, **learn(runs)}
        has_own_x = len({it.points[:, 0].tobytes() for it in runs}) > 1
        part = {"sort": sort, "has_own_x": has_own_x, "size": len(runs[0].points) if sort == "line" else 0}
        check = SameDistribution(None)
        check.alarm, check.of_variable = self.alarm / among, True
        check.calibrate([_draws(it, part) for it in runs])
        return part | {"learnt": [check.layout, check.parts, check.ranges]}

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got):
            return NOTHING
        unused = [it for it, _ in zip(readings(got), range(MOST_TRIED), strict=False)]
        for part in self.parts:
            faults = [(_judge(it, part), it) for it in unused if _may_be(it, part)]
            if not (right := [it for fault, it in faults if not fault]):
                return faults[0][0] if faults else LACKING
            unused.remove(right[0])
        steady = self.layout["steady"]
        if wanted_series(steady, None) and (fault := SameFigure(None, reference_lines=False).judge(got, steady)):
            return fault
        is_bare = self.axis_labels and not any(all(it.labels) for it in panels(got).values())
        return Fault("unlabelled", "The figure shows the right data, but lacks an axis label.") if is_bare else None

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        return self.judge(got, expected) == self.judge(other, expected)

    def show(self, got: Any) -> str:
        return with_boxes(got)

    def show_expected(self, expected: Any) -> str:
        return f"random draws, as in {with_boxes(expected)}"

    def entry_ranges(self, example: Any) -> list[np.ndarray]:
        steady = {entry[2].tobytes() for entry in self.layout["steady"]}
        pairs = [it for it in zip(_wanted(_only(example, steady, False)), self.parts, strict=True) if "learnt" in it[1]]
        return [allowed for shape, part in pairs for allowed in _check(part).entry_ranges(_draws(shape, part))]


def _only(drawing: Any, points: set[bytes], are_kept: bool) -> list[Any]:
    """The entries that have these points, or the others. Each keeps what was noted of its panel's axes."""
    axes = {number: {"axes": panel.notes} for number, panel in panels(drawing).items()}
    entries = [it for it in drawing if (it[2].tobytes() in points) == are_kept]
    return [[number, kind, its, notes | axes.get(number, {})] for number, kind, its, notes in entries]


def _wanted(drawing: Any) -> list[Shape]:
    """A panel's markers are one cloud. A line over bars or a cloud is an estimate, which has no settled grid."""
    series = wanted_series(steps_as_bars(drawing), None)
    clouds = [joined(it) for it in by_panel(it for it in series if it.kind == "markers")]
    others = [it for it in [*series, *clouds] if it.kind == "bars" or it in clouds]
    busy = {it.panel.number for it in others}
    return others + [it for it in series if it.kind == "line" and len(it.points) > 2 and it.panel.number not in busy]


def _sort(shape: Shape) -> str:
    return "histogram" if is_histogram(shape) else "named" if shape.places.names else shape.kind


def _may_be(shape: Shape, part: dict[str, Any]) -> bool:
    """A line may have its starting point or lack it."""
    if part["sort"] == "line":
        return shape.kind != "bars" and abs(len(shape.points) - part["size"]) <= 1
    return _sort(shape) == part["sort"]


def _draws(shape: Shape, part: dict[str, Any]) -> Any:
    if part["sort"] == "named":
        return dict(zip(shape.places.names, shape.points[:, 1].tolist(), strict=True))
    points = shape.points[1 - part["size"] :] if part["size"] else shape.points
    return points if part["has_own_x"] else points[:, 1]


def _check(part: dict[str, Any]) -> SameDistribution:
    check = SameDistribution(None)
    check.layout, check.parts, check.ranges = part["learnt"]
    return check


def _judge(shape: Shape, part: dict[str, Any]) -> Fault | None:
    if part["sort"] == "histogram":
        return judge_bars(shape, part)
    return _check(part).judge(_draws(shape, part), None)
