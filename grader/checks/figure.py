"""The check of a whole figure, which follows from what the solution draws."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from ..result import Chart
from .base import Fault
from .bins import rebinned
from .boxes import Boxes, SameBoxes, box_panels, with_boxes
from .colour_scale import judge_colours
from .curves import Curves, beside
from .data import show
from .drawing import Shape, finite, flats, panels, picture, readings, shapes, tidy
from .extras import judge_extras, wanted_extras, with_guides
from .line import Line
from .memo import remembered
from .paths import same_path
from .places import is_even
from .points import Points
from .references import without_references
from .series import NOTHING, aligned
from .spreads import has_errors, judge_bases, judge_errors
from .stacking import judge_stacking
from .violins import judge_violins, violins
from .wanted import wanted_series

Flags = dict[int, tuple[bool, ...]]  # for each panel, whether x and y have some property

LEAST_COVERED = 0.7  # of the range of the solution's line, by one that is drawn through other points
LEAST_AREA = 0.85  # the same for a density's area, whose tails each library cuts off elsewhere
UNSEEN_OF_SIZE, UNSEEN_OF_RANGE = 0.001, 0.02  # shares of the largest value, and of the values' range
CURVES = ("line", "outline")  # the edge of a filled area shows a curve too
FINE_GRID = 40  # points, from which a smooth line is taken for the graph of a function
COARSE_GRID = 10
UNREAD = Fault(
    "blank",
    "The figure cannot be compared, since it has no lines, markers, bars, boxes, pie or heat map, "
    "and no surface or contours of three or more levels on a rectangular grid.",
)
MERGED = Fault("groups", "Several groups are drawn as one series. Draw a line for each group.")
SCALES = Fault("style", "The figure shows the right data, but not on the logarithmic scale that was asked for.")
DIRECTIONS = Fault("style", "The figure shows the right data, but an axis does not run the way that was asked for.")
CROWDED = Fault("crowded", "The figure shows the expected values among several others. Draw only what was asked for.")


@dataclass
class SameFigure(Points):
    """The figure shows the solution's points, bars, lines, boxes, violins, pies and heat maps, however it was drawn.

    Example::

        @question()
        def any_plot(nb):
            yield SameFigure(nb.plot_counts(["ant", "bee", "bee"]))
    """

    axis_labels: bool = False  # both axes must have a label, in any words
    log_axes: bool = False  # an axis must be logarithmic where the solution's is
    reference_lines: bool = True  # a diagonal or a level line that the solution plots across its data is required
    error_bars: bool = False  # the solution's error bars and bands are required
    colour_scale: bool = False  # a scatter must be coloured by the quantity that the solution's is
    inverted_axes: bool = False  # an axis of numbers must run backwards where the solution's does

    def judge(self, got: Any, expected: Any) -> Fault | None:
        fault = self._judge_data(got, expected)
        if not fault and self.log_axes and not self._on_same_axes(got, expected, _logs(got), _logs(expected)):
            fault = SCALES
        if (
            not fault
            and self.inverted_axes
            and not self._on_same_axes(got, expected, _inverted(got), inversions(expected))
        ):
            fault = DIRECTIONS
        return fault or (self._judge_labels(got, expected) if self.axis_labels else None)

    def _on_same_axes(self, got: Any, expected: Any, mine: Flags, theirs: Flags) -> bool:
        """Whether the data that the solution draws on unusual axes is drawn on such axes."""
        for flags in sorted(set(theirs.values()) - {(False, False)}):
            fitting = _in_panels(got, [at for at in mine if mine[at] == flags])
            if self._judge_data(fitting, _in_panels(expected, [at for at in theirs if theirs[at] == flags])):
                return False
        return True

    def _judge_labels(self, got: Any, expected: Any) -> Fault | None:
        bare = {it.number: it.labels for it in panels(got).values() if not all(it.labels)}
        labelled = _in_panels(got, panels(got).keys() - bare.keys())
        if not bare or not self._judge_data(labelled, expected):  # the other panels are extra
            return None
        x, y = next(iter(bare.values()))
        lacking = "its y axis has no label" if x else "its x axis has no label" if y else "its axes have no labels"
        return Fault("unlabelled", f"The figure shows the right data, but {lacking}.")

    def _judge_data(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got) and not picture(got):
            return NOTHING
        if self.series is None and (fault := judge_violins(got, expected)):
            return fault
        boxes, rest = self._required(rebinned(expected, got))
        with_errors = self.error_bars and has_errors(rest)
        if not any([violins(expected), boxes, wanted_series(rest, self.series), wanted_extras(expected), with_errors]):
            return UNREAD
        if boxes and (fault := self._boxes.judge(got, boxes)):
            return fault
        if wanted_series(rest, self.series) and (fault := super().judge(with_guides(got), rest)):
            return fault
        if self.series is None and (fault := judge_extras(got, expected, self._near) or judge_stacking(got, expected)):
            return fault
        if self.series is None and (fault := judge_bases(got, rest, self._near)):
            return fault
        if with_errors and (fault := judge_errors(got, rest, self._near)):
            return fault
        if self.colour_scale and (fault := judge_colours(got, rest)):
            return fault
        return CROWDED if _is_crowded(got, rest) else None

    def _required(self, expected: Any) -> tuple[Any, Any]:
        """What must be drawn: in the panels that have box plots, and in the others."""
        return _split(expected if self.reference_lines else without_references(expected))

    @property
    def _boxes(self) -> SameBoxes:
        return SameBoxes(None, rel=self.rel, abs=self.abs)

    def _allowed(self, mine: Any, want: Any) -> Any:
        return np.maximum(super()._allowed(mine, want), _unseen_rounding(np.asarray(mine), np.asarray(want)))

    def _near(self, mine: Any, want: Any) -> Any:
        return np.abs(mine - want) <= self._allowed(mine, want)

    def shows(self, mine: Shape, want: Shape) -> bool:
        if mine.merged and want.kind == "line":
            return False
        if super().shows(mine, want):
            return True
        if _never_falls(want) and _never_falls(mine) and super().shows(_last_at_each_x(mine), _last_at_each_x(want)):
            return True
        if want.kind != "line" or mine.kind not in CURVES or want.places.names or want.places.sort == "date":
            return False
        if want.doubles_back and same_path(mine.points, want.points):
            return True
        return any(self._same_function(*both, mine.doubles_back) for both in aligned(mine, want))

    def cause(self, got: Any, wanted: list[Shape], missing: list[Shape]) -> Fault | None:
        is_merged = any(it.merged and Points.shows(self, it, missing[0]) for it in readings(got))
        return MERGED if is_merged else super().cause(got, wanted, missing)

    def _same_function(self, mine: np.ndarray, want: np.ndarray, zigzags: bool) -> bool:
        """Whether both are the same straight line or smooth curve, drawn through other points."""
        if len(want) < 2 or len(mine) < 2:
            return False
        x, y = want.T
        allowed = max(self.rel * np.abs(y).max(), self.abs)
        covered = (min(x[-1], mine[-1, 0]) - max(x[0], mine[0, 0])) / np.ptp(x)
        if Line(None).fits(want, want):
            exact = y[0] + (y[-1] - y[0]) * (mine[:, 0] - x[0]) / (x[-1] - x[0])
            return bool(covered >= LEAST_COVERED and (np.abs(mine[:, 1] - exact) <= allowed).all())
        is_grid = is_even(x) or (x[0] > 0 and is_even(np.log(x)))
        # Values at whole numbers are data, such as a count for each day, and not a choice of grid.
        if zigzags or not is_grid or (np.diff(x) == 1).all() or _same_grid(mine, want):
            return False
        if len(want) < FINE_GRID:  # too coarse to tell where other points lie, but a finer line must meet its own
            is_finer = len(want) >= COARSE_GRID and len(mine) >= 2 * len(want) and covered > 0.99
            return bool(is_finer and (np.abs(np.interp(x, *mine.T) - y) <= allowed + 0.002 * np.ptp(y)).all())
        if not is_even(x) and (y > 0).all() and (mine > 0).all():  # as logarithmic axes show it
            return self._same_function(np.log(mine), np.log(want), zigzags)
        if covered < LEAST_COVERED and not _covers_density(mine, want):
            return False
        drawn, exact, slack = beside(mine, want)
        is_smooth = np.median(np.abs(np.diff(y, 2))) <= 0.01 * np.ptp(y)
        return is_smooth and Curves(None).fits(mine, want) and bool((np.abs(drawn - exact) <= slack + allowed).all())

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        if wanted_extras(expected) or violins(expected):
            return self.judge(got, other) is None
        if _split(expected)[0]:
            return Boxes(None).alike(got, other, expected)
        return super().alike(got, other, expected)

    def missing(self, got: Any, expected: Any) -> list[int]:
        return super().missing(got, self._required(rebinned(expected, got))[1])

    def wanted(self, expected: Any) -> list[np.ndarray]:
        return super().wanted(self._required(expected)[1])

    def show(self, got: Any) -> str:
        return with_boxes(got)

    def show_expected(self, expected: Any) -> str:
        boxes, rest = self._required(expected)
        others = [f"{it.kind}: {show(it.points.tolist(), digits=4, most=6)}" for it in wanted_extras(expected)]
        others += [f"a violin from {it.values[0]:.4g} to {it.values[-1]:.4g}" for it in violins(expected)[:6]]
        return "\n".join(filter(None, [Boxes(None).show_expected(boxes), super().show_expected(rest), *others]))

    def chart(self, got: Any, expected: Any) -> Chart | None:
        boxes, rest = self._required(expected)
        return self._boxes.chart(got, boxes) if boxes and self._boxes.judge(got, boxes) else super().chart(got, rest)


@remembered(64)
def _split(drawing: Any) -> tuple[Any, Any]:
    """The entries of the panels that have box plots, and the others. The marks inside violins are left out."""
    if inside := {it.shape.panel.number for it in violins(drawing)}:
        drawing = [it for it in drawing if it[0] not in inside or it[1] == "outline" or len(it[2]) > 2]
    drawing = steps_as_bars(drawing)
    if not (boxed := box_panels(drawing)):
        return [], drawing
    return [it for it in drawing if it[0] in boxed], [it for it in drawing if it[0] not in boxed]


def _in_panels(drawing: Any, numbers: Collection[int]) -> list[Any]:
    return [it for it in drawing if isinstance(it, list) and it and isinstance(it[0], int) and it[0] in numbers]


def _logs(drawing: Any) -> Flags:
    """Each panel's logarithmic axes. Bars and boxes may stand or lie, so there only their number counts."""
    turning = {it.panel.number for it in shapes(drawing) if it.kind == "bars"}
    return {
        at: tuple(sorted(it.logs)) if at in turning or it.summarised else it.logs for at, it in panels(drawing).items()
    }


def _inverted(drawing: Any) -> Flags:
    return {at: it.inverted for at, it in panels(drawing).items()}


def inversions(expected: Any) -> Flags:
    """The panels of lines or points that invert an axis of numbers. Bars, boxes and categories may run either way."""
    free = {it.panel.number for it in shapes(expected) if it.kind == "bars"} | set(box_panels(expected))
    for at, panel in panels(expected).items():
        turned = compress((panel.x, panel.y), panel.inverted)
        if any(it and it.names and it.meaning[0] == "word" for it in turned):
            free.add(at)
    drawn = [it.panel for it in shapes(expected)]
    return {it.number: it.inverted for it in drawn if any(it.inverted) and it.number not in free}


def steps_as_bars(drawing: Any) -> Any:
    """The drawing with bars added for each histogram that it shows as an outline."""
    bars = []
    for shape in shapes(drawing):
        steps = np.diff(shape.points, axis=0)
        if shape.kind == "outline" and len(steps) > 6 and (steps == 0).any(axis=1).all():
            tops = flats(shape.points[: shape.points[:, 0].argmax() + 1])  # the rest of a filled one is its base
            bars.append([shape.panel.number, "bars", tops, {}])
    return [*drawing, *bars] if bars else drawing


def _unseen_rounding(mine: np.ndarray, want: np.ndarray) -> float:
    """The error of values that were rounded before they were drawn, if it is too small to see."""
    mine, want = mine[np.isfinite(mine)], want[np.isfinite(want)]
    for decimals in range(7) if want.size else ():
        # Whole numbers get less room, since a median of such data is often the rounded mean.
        unseen = max(UNSEEN_OF_SIZE * np.abs(want).max(), UNSEEN_OF_RANGE * np.ptp(want) if decimals else 0)
        if (error := 0.501 / 10**decimals) <= unseen and (np.abs(mine - mine.round(decimals)) < 1e-9).all():
            return error
    return 0.0


def _never_falls(shape: Shape) -> bool:
    """Whether it is a line that only moves up and to the right, as a running total or an empirical CDF does."""
    steps = np.diff(finite(shape).points, axis=0)
    return shape.kind == "line" and bool((steps >= 0).all() and steps[:, 0].any())


def _last_at_each_x(line: Shape) -> Shape:
    """A running total passes through other points on its way where tied data come in another order, or all at once."""
    line = finite(line)
    return line.part(np.diff(line.points[:, 0], append=np.inf) > 0)


def _covers_density(mine: np.ndarray, want: np.ndarray) -> bool:
    """Whether the wanted curve dies away at ends that no task can have named, and a line spans most of its area."""
    x, y = want.T
    is_density = y.min() >= 0 and max(y[0], y[-1]) < 0.01 * y.max() and all(it != round(it, 3) for it in x[[0, -1]])
    return bool(is_density and y[(mine[0, 0] <= x) & (x <= mine[-1, 0])].sum() >= LEAST_AREA * y.sum())


def _same_grid(mine: np.ndarray, want: np.ndarray) -> bool:
    return len(mine) == len(want) and np.allclose(mine[:, 0], want[:, 0])


def _is_crowded(got: Any, expected: Any) -> bool:
    """Whether the figure tries many series in the place of each that is wanted."""

    def sizes(drawing: Any) -> Counter[tuple[str, int]]:
        distinct = {(it.kind, len(it.points), tidy(it.points).tobytes()) for it in wanted_series(drawing, None)}
        return Counter((kind, size) for kind, size, _ in distinct)

    mine = sizes(got)
    # One other series does no harm. A line may also have the two edges of a band drawn as lines.
    return any(mine[key] > number * (3 if key[0] == "line" else 1) + 1 for key, number in sizes(expected).items())
