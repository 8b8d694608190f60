"""The check of box plots."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np

from ..result import Chart
from ..text import count
from .base import Fault, FaultKind, trace
from .data import show
from .drawing import Shape, flats, shapes, summary
from .groups import pairings
from .memo import remembered
from .names import pair
from .places import Places, PlotAxis, alignments, counts_up, read_places
from .series import MISNAMED, NOTHING, Plot

MOST_LISTED = 12
NAMES = ["lower whisker", "lower quartile", "median", "upper quartile", "upper whisker"]
# The tolerances, as shares of a box's height and a whisker's length, since boxes may be made from samples. For a bell
# curve each is a fifth of a standard deviation; a whisker moved from 5% to 2.5% or to 10% is off by a third.
OF_BOX, OF_WHISKER = 0.15, 0.22


@dataclass
class Strokes:
    """The lines and markers that boxes are made of, as if the boxes stood upright. Each row starts with its x."""

    uprights: np.ndarray  # place, bottom, top
    levels: np.ndarray  # place, value: the middle of a level stroke
    dots: np.ndarray  # place, value: a marker, or a corner of a line

    def at(self, place: float, reach: float = 0.5) -> "Strokes":
        reach *= 1 - 1e-9  # the side of a box that touches this one lies just at the limit
        return Strokes(*(rows[np.abs(rows[:, 0] - place) < reach] for rows in (self.uprights, self.levels, self.dots)))

    def values(self) -> np.ndarray:
        return np.unique(np.r_[self.uprights[:, 1:].ravel(), self.levels[:, 1]].round(9))

    def misses(self, box: np.ndarray, slack: float | None = None) -> list[bool]:
        """For each of a box's five values, whether the stroke that should show it is lacking.

        Each may be off by `slack`, or without that by as much as another sample may be.
        """
        low, q1, _, q3, high = box
        allowed = [OF_WHISKER * (q1 - low), *[OF_BOX * (q3 - q1)] * 3, OF_WHISKER * (high - q3)]
        allowed = allowed if slack is None else [slack] * 5

        def near(values: np.ndarray, which: int) -> np.ndarray:
            return np.abs(values - box[which]) <= allowed[which] + 1e-9 * max(1, abs(box[which]))

        place, bottom, top = self.uprights.T
        lower, upper = near(bottom, 0) & (top >= q1 - allowed[1]), near(top, 4) & (bottom <= q3 + allowed[3])
        has_side = (near(bottom, 1) & near(top, 3)).any()
        # Horizontal lines alone can show the quartiles, unless the box around them runs from whisker to whisker.
        too_long = len(set(place[near(bottom, 0) & near(top, 4)])) > 1
        edges = [has_side or (near(self.levels[:, 1], which).any() and not too_long) for which in (1, 3)]
        median = near(np.r_[self.levels[:, 1], self.dots[:, 1]], 2).any()
        # A whisker of no length is right if nothing reaches past the box.
        has_lower = lower.any() if low < q1 else not (~near(bottom, 0) & (bottom < low)).any()
        has_upper = upper.any() if q3 < high else not (~near(top, 4) & (top > high)).any()
        return [not found for found in (has_lower, edges[0], median, edges[1], has_upper)]


@dataclass
class BoxRow:
    """The boxes in one panel, from left to right."""

    values: np.ndarray  # five for each, if `boxplot` or `bxp` drew them
    places: Places
    groups: list[str]  # each one's name in the legend
    strokes: list[Strokes]
    title: str = ""

    @property
    def is_named(self) -> bool:
        places = self.places
        return places.has_categories or bool(places.names and places.axis and places.axis.has_categories)


@dataclass
class Boxes(Plot):
    """The call draws the solution's box plots, upright or lying, and made in any way.

    Example::

        @question()
        def box_plot(nb, rng):
            yield Boxes(nb.plot_groups([rng.normal(size=50), rng.normal(2, size=50)]))
    """

    at: Sequence[float] = ()  # where they may stand, besides 0, 1, 2, ... and 1, 2, 3, ...

    def views(self, got: Any, expected: Any) -> list[list[Strokes]]:
        """Each way to match the student's strokes to the solution's boxes."""
        want = _first_row(expected)
        rows = [row for row in _rows(got) if want and _has_telling_labels(row, want)]
        if want and rows:
            return [view for row in rows for view in _named_views(row, want)]
        return _views(got, len(_five_numbers(expected)), tuple(self.at))

    def misses(self, got: Any, expected: Any) -> tuple[np.ndarray, list[Strokes]]:
        """Which of the five values of each box are not drawn, in the view that fits best; and that view."""
        wanted = _five_numbers(expected)
        best, best_view = np.ones(wanted.shape, dtype=bool), []
        for view in self.views(got, expected):
            missed = self._missed(view, wanted, expected)
            if missed.sum() < best.sum():
                best, best_view = missed, view
            if not best.any():
                break
        return best, best_view

    def _missed(self, view: list[Strokes], wanted: np.ndarray, expected: Any) -> np.ndarray:
        is_summary = any(shape.panel.summarised for shape in shapes(expected))
        slacks = self._slacks(view, wanted) if is_summary else [None] * len(wanted)
        missed = np.array([it.misses(box, slack) for it, box, slack in zip(view, wanted, slacks, strict=True)])
        missed[:, 2] |= _misplaced(view, wanted)
        return missed

    def _slacks(self, view: list[Strokes], wanted: np.ndarray) -> Any:
        """For `Strokes.misses`, where the solution's boxes were worked out from data."""
        return 1e-6 * np.ptp(wanted, axis=1) if _same_data(view, wanted) else [None] * len(wanted)

    def judge(self, got: Any, expected: Any) -> Fault | None:
        fits = [not self._missed(view, wanted, expected).any() for view, wanted in _views_by_groups(got, expected)]
        if any(fits):
            return None
        faults = (self._judge_row(got, part) for part in _parts(expected))
        return next(filter(None, faults), MISNAMED if fits else None)

    def _judge_row(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got) or not len(wanted := _five_numbers(expected)):
            return NOTHING
        missed, _ = self.misses(got, expected)
        if not missed.any():
            return None
        boxes = sorted(wanted.round(9).tolist())
        if any(row.is_named and sorted(row.values.round(9).tolist()) == boxes for row in _rows(got)):
            return MISNAMED
        box, which = np.argwhere(missed)[0]
        found = f"Box {box + 1} of {len(wanted)} does not show its {NAMES[which]} at {wanted[box, which]:.4g}."
        kind: FaultKind = "boxes" if missed[:, 1:4].any() else "whiskers"
        return Fault(kind, f"{found} Wrong boxes: {missed.any(axis=1).sum()} of {len(wanted)}.")

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        if not 0 < len(wanted := _five_numbers(other)) == len(_five_numbers(expected)):
            return False
        views = _views(got, len(wanted), tuple(self.at))
        return any(not any(any(it.misses(box)) for it, box in zip(view, wanted, strict=True)) for view in views)

    def show(self, got: Any) -> str:
        return with_boxes(got)

    def show_expected(self, expected: Any) -> str:
        return "\n".join(_listed(_five_numbers(expected), _first_row(expected)))

    def chart(self, got: Any, expected: Any) -> Chart | None:
        wanted = _five_numbers(expected)
        traces = [trace("expected", "boxes", np.repeat(np.arange(len(wanted)) + 1, 5), wanted.ravel())]
        drawn = [(n, strokes.values()) for n, strokes in enumerate(self.misses(got, expected)[1], 1)]
        if drawn:
            style = "boxes" if all(len(values) == 5 for _, values in drawn) else "points"
            x = np.concatenate([np.full(len(values), n) for n, values in drawn])
            traces.append(trace("yours", style, x, np.concatenate([values for _, values in drawn])))
        return Chart(caption="Your boxes beside the expected ones", x_label="box", traces=traces)


@dataclass
class SameBoxes(Boxes):
    """Boxes of the solution's own data, and not of another sample."""

    rel: float = 0
    abs: float = 0

    def _slacks(self, view: list[Strokes], wanted: np.ndarray) -> Any:
        return np.maximum(self.rel * np.abs(wanted).max(axis=1), self.abs)


def _views_by_groups(got: Any, expected: Any) -> Iterator[tuple[list[Strokes], np.ndarray]]:
    """Each way to pair boxes that are grouped by two things or more: the student's strokes, and the wanted values."""

    def labels(rows: list[BoxRow]) -> list[tuple[str, ...]]:
        named = (zip(row.places.names or [""] * len(row.groups), row.groups, strict=True) for row in rows)
        return [(*names, row.title) for row, boxes in zip(rows, named, strict=True) for names in boxes]

    mine, theirs = ([row for row in _rows(drawing) if len(row.values)] for drawing in (got, expected))
    for rows in [mine, *([row] for row in mine if len(mine) > 1)]:
        strokes = [box for row in rows for box in row.strokes]
        for places in pairings(labels(rows), labels(theirs)):
            wanted = np.concatenate([row.values for row in theirs])
            yield [strokes[place] for place in places], wanted


def _same_data(view: list[Strokes], wanted: np.ndarray) -> bool:
    """Whether the boxes share a value that two random samples would not, so that chance explains no difference."""
    pairs = zip(view, wanted.round(9), strict=True)
    return any(np.isin(box[(box * 20).round(6) % 1 > 0], strokes.values()).any() for strokes, box in pairs)


def _misplaced(view: list[Strokes], wanted: np.ndarray) -> list[bool]:
    """For each place, whether it holds exactly the box of another place. The tolerance might let such a swap pass."""
    boxes = [np.unique(box.round(9)).tolist() for box in wanted]
    drawn = [strokes.values().tolist() for strokes in view]
    return [mine != own and mine in boxes for mine, own in zip(drawn, boxes, strict=True)]


def _has_telling_labels(mine: BoxRow, want: BoxRow) -> bool:
    """Whether the labels say which box is which. The default numbers that `boxplot` puts under boxes do not."""
    a, b = mine.places, want.places
    if len(a.x) < 2 or not (a.names and b.names):
        return False
    if a.numbers is None or b.numbers is None:
        return mine.is_named and want.is_named
    if set(a.numbers.tolist()) == set(b.numbers.tolist()):
        return mine.is_named or want.is_named
    return not counts_up(a.numbers) and not counts_up(b.numbers)


def _named_views(mine: BoxRow, want: BoxRow) -> Iterator[list[Strokes]]:
    groups = pair(tuple(mine.groups), tuple(want.groups))
    for at, wanted_at in alignments(mine.places, want.places):
        free, view = list(range(len(at))), []
        for place, group in zip(wanted_at, want.groups, strict=True):
            there = [box for box in free if at[box] == place]
            if not there:
                break
            box = next((box for box in there if groups.get(mine.groups[box]) == group), there[0])
            free.remove(box)
            view.append(mine.strokes[box])
        if len(view) == len(wanted_at) and not free:
            yield view


@remembered(4)
def _views(drawing: Any, number: int, at: tuple[float, ...]) -> list[list[Strokes]]:
    """For each direction, panel and placing: the strokes at each box's place."""
    views = []
    for lying in (False, True):
        panels = [_strokes(panel) for panel in _panels(drawing, lying)]
        for panel in panels:
            placings: list[Any] = [range(1, number + 1), range(number), at, _centres(panel)]
            for places in dict.fromkeys(tuple(places) for places in placings if len(places) == number):
                view = [panel.at(place, np.diff(sorted(places)).min(initial=1) / 2) for place in places]
                views += [view, view[::-1]] if lying else [view]  # lying boxes may be listed from the top down
        alone = [panel.at(np.median(panel.uprights[:, 0])) for panel in panels if len(panel.uprights)]
        views += [alone[first : first + number] for first in range(len(alone) - number + 1)]
    return views


def _panels(drawing: Any, lying: bool) -> list[list[Shape]]:
    groups = defaultdict[int, list[Shape]](list)
    for shape in shapes(drawing):
        groups[shape.panel.number].append(replace(shape, points=shape.points[:, ::-1], lying=True) if lying else shape)
    return list(groups.values())


def _strokes(group: list[Shape]) -> Strokes:
    uprights, levels, dots = [np.empty((0, 3))], [np.empty((0, 2))], [np.empty((0, 2))]
    for kind, points in ((shape.kind, shape.points) for shape in group):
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


@remembered(64)
def _rows(drawing: Any) -> list[BoxRow]:
    """A row for each panel, or one in all if each panel has a single box."""
    panels = [panel for lying in (False, True) for panel in _panels(drawing, lying)]
    rows = [row for panel in panels if (row := _row(panel))]
    single = [row for row in rows if len(row.values)]
    if len(single) < 2 or any(len(row.values) > 1 for row in single):
        return rows
    x = np.arange(len(single), dtype=float)
    choices = [["".join(row.places.names) for row in single], [row.title for row in single]]
    names = next((names for names in choices if len(set(names) - {""}) == len(x)), [])
    places = read_places(x, PlotAxis(x[: len(names)], tuple(names)), True, [])
    values = np.concatenate([row.values for row in single])
    return [BoxRow(values, places, [""] * len(x), [row.strokes[0] for row in single])]


def _row(panel: list[Shape]) -> BoxRow | None:
    boxes, strokes, axis = sorted(_boxes(panel)), _strokes(panel), panel[0].axis
    x = np.array([place for place, _, _ in boxes]) if boxes or not (axis and axis.names) else _centres(strokes)
    if not len(x):
        return None
    groups = [group for _, _, group in boxes] or [""] * len(x)
    apart = [strokes.at(place, np.diff(x).min(initial=1) / 2) for place in x]
    places = read_places(x, axis, True, groups)
    return BoxRow(np.array([values for _, values, _ in boxes]), places, groups, apart, panel[0].panel.title)


@remembered(64)
def _parts(drawing: Any) -> list[Any]:
    """The solution's drawing split by panel, if several panels have rows of boxes."""
    rows = sum(len(row.values) > 0 for row in _rows(drawing))
    numbers = dict.fromkeys(shape.panel.number for shape in shapes(drawing))
    parts = ([entry for entry in drawing if entry[0] == number] for number in numbers)
    return [part for part in parts if _first_row(part)] if rows > 1 else [drawing]


def box_panels(drawing: Any) -> set[int]:
    """The numbers of the panels on which `boxplot` or `bxp` drew."""
    panels = (panel for lying in (False, True) for panel in _panels(drawing, lying))
    return {panel[0].panel.number for panel in panels if any(_boxes(panel))}


def with_boxes(drawing: Any) -> str:
    """The drawing in words, with the five values of each box in place of its strokes."""
    if not (boxed := box_panels(drawing) if shapes(drawing) else set()):
        return summary(drawing)
    boxes: list[str] = []
    for row in _rows(drawing):
        boxes += _listed(row.values, row, len(boxes) + 1)
    others = {shape.panel.number for shape in shapes(drawing)} - boxed
    rest = f", and {count(len(others), 'other panel')}" if others else ""
    return "\n".join([f"a box plot with {len(boxes)} box{'es' * (len(boxes) != 1)}{rest}", *boxes[:MOST_LISTED]])


def _listed(boxes: np.ndarray, row: BoxRow | None, first: int = 1) -> list[str]:
    """A line for each box, with its name if the row has names."""
    names = [f" ({name})" for name in row.places.names] if row and row.is_named else [""] * len(boxes)
    return [f"box {first + at}{names[at]}: {show(box, digits=4)}" for at, box in enumerate(boxes.tolist())]


def _first_row(drawing: Any) -> BoxRow | None:
    return next((row for row in _rows(drawing) if len(row.values)), None)


def _boxes(panel: list[Shape]) -> Iterator[tuple[float, list[float], str]]:
    """The place, five values and group of each box. `bxp` draws its frame, two whiskers, any caps and the median."""
    for index, frame in enumerate(panel):
        following = takewhile(lambda it: it.kind == "line" and len(it.points) == 2, panel[index + 1 :])
        lines = [it.points for it in following]
        if len(frame.points) < 5 or len(lines) < 3 or not np.isfinite(lines).all():
            continue
        (place, q1), (_, low), (_, q3), (_, high) = whiskers = np.concatenate(lines[:2])
        median = lines[4 if len(lines) > 4 else 2]
        if not np.ptp(whiskers[:, 0]) and median[0, 1] == median[1, 1] and low <= q1 <= median[0, 1] <= q3 <= high:
            yield place, [low, q1, median[0, 1], q3, high], frame.names.get(frame.colours[0], "")


@remembered(512)
def _five_numbers(drawing: Any) -> np.ndarray:
    """The boxes of a solution's or a known mistake's figure, one row each."""
    if row := _first_row(drawing):
        return row.values
    for panel in (_strokes(panel) for lying in (False, True) for panel in _panels(drawing, lying)):
        boxes = [panel.at(centre).values() for centre in _centres(panel)]
        if boxes and all(len(box) == 5 for box in boxes):
            return np.array(boxes)
    return np.empty((0, 5))
