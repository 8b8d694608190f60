"""The series that a reader would see in a drawing, whichever artists made them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..text import count
from .memo import remembered
from .places import Places, PlotAxis, read_axis, read_places

DIRECT = ("line", "markers", "bars")
PICTURES = {"cells": "heat map", "contours": "contour plot", "surface": "surface"}  # the kinds that fill a panel
EXTRA = ("guide", "pie", "arrows", *PICTURES)  # kinds that are no series, and that only `extras.py` reads
MOST_SHAPES = 3000
MOST_LAYERS = 30
MOST_GROUPS = 100


@dataclass(frozen=True)
class Panel:
    number: int
    x: PlotAxis | None = None  # None in a released key that holds no details of axes
    y: PlotAxis | None = None
    title: str = ""
    summarised: bool = False  # its boxes were worked out from data, and not given as five numbers
    notes: dict[str, Any] = field(default_factory=dict, compare=False)  # what the kernel said of its axes

    @property
    def labels(self) -> tuple[str, str]:
        """What the x axis and the y axis are called."""
        match self.notes:
            case {"labels": [str(x), str(y)]}:
                return x, y
        return "", ""

    @property
    def logs(self) -> tuple[bool, bool]:
        """Whether the x axis and the y axis are logarithmic."""
        return self._flags("logs")

    @property
    def inverted(self) -> tuple[bool, bool]:
        """Whether the x axis runs leftwards and the y axis downwards."""
        return self._flags("inverted")

    def _flags(self, name: str) -> tuple[bool, bool]:
        match self.notes.get(name):
            case [bool(x), bool(y)]:
                return x, y
        return False, False


@dataclass(eq=False)
class Shape:
    panel: Panel
    kind: str
    points: np.ndarray
    colours: np.ndarray  # one for each point
    names: dict[int, str] = field(default_factory=dict)  # what the legend calls its colours
    lying: bool = False  # `points` holds (y, x)
    aid: bool = False  # not data: error bars and their caps, a fill between two curves, or the base of stems
    scatter: bool = False  # the solution's markers, where a line or bars would not do instead
    merged: bool = False  # one of several series in an artist that does not show them apart
    spans: np.ndarray | None = None  # of bars: a row for each, with where it begins and how wide it is

    @property
    def doubles_back(self) -> bool:
        steps = np.diff(self.points[:, 0])
        return bool((steps > 0).any() and (steps < 0).any())

    @property
    def axis(self) -> PlotAxis | None:
        return self.panel.y if self.lying else self.panel.x

    @cached_property
    def name(self) -> str:
        """What the legend calls the whole series, or else the panel's title."""
        return (not np.ptp(self.colours) and self.names.get(int(self.colours[0]))) or self.panel.title

    @cached_property
    def places(self) -> Places:
        keyed = self.kind == "bars" and self.names
        legend = [self.names.get(colour, "") for colour in self.colours.tolist()] if keyed else []
        return read_places(self.points[:, 0], self.axis, self.kind != "line", legend)

    def part(self, which: Any) -> "Shape":
        spans = None if self.spans is None else self.spans[which]
        return replace(self, points=self.points[which], colours=self.colours[which], spans=spans)

    def redrawn(self, points: np.ndarray, kind: str) -> "Shape":
        return replace(self, kind=kind, points=points, colours=np.full(len(points), self.colours[0]), spans=None)

    def by_colour(self) -> list["Shape"]:
        colours = dict.fromkeys(self.colours.tolist())
        return [self.part(self.colours == colour) for colour in colours] if 1 < len(colours) <= MOST_GROUPS else []


@remembered(64)
def shapes(drawing: Any) -> list[Shape]:
    """The well-formed entries of what a kernel sent."""
    found, known = [], dict(panels(drawing))
    for entry in drawing[:MOST_SHAPES] if isinstance(drawing, list) else []:
        match entry:
            case [int(number), str(kind), np.ndarray() as points, *rest] if points.ndim == 2 and points.dtype == float:
                notes = rest[0] if rest and isinstance(rest[0], dict) else {}
                is_whole = points.shape[1] == 2 and len(points) and not (kind == "segments" and len(points) % 2)
                if is_whole and kind not in EXTRA:
                    found.append(_shape(known.setdefault(number, Panel(number)), kind, points, notes))
    return found


@remembered(64)
def panels(drawing: Any) -> dict[int, Panel]:
    """Each panel whose axes the kernel described, by its number."""
    found = {}
    for entry in drawing[:MOST_SHAPES] if isinstance(drawing, list) else []:
        match entry:
            case [int(number), _, _, {"axes": {"x": x, "y": y, "title": str(title), **more} as notes}]:
                found[number] = Panel(number, read_axis(x), read_axis(y), title, more.get("summarised") is True, notes)
    return found


def _shape(panel: Panel, kind: str, points: np.ndarray, notes: dict[Any, Any]) -> Shape:
    colours, names = notes.get("colours"), notes.get("names")
    if not isinstance(colours, np.ndarray) or colours.dtype.kind != "i" or not colours.size:
        colours = np.array([-1])
    names = {colour: name for colour, name in names.items() if isinstance(name, str)} if isinstance(names, dict) else {}
    lying = kind == "bars" and notes.get("lying") is True
    shape = Shape(panel, kind, points, np.resize(colours, len(points)), names, lying, notes.get("aid") is True)
    if isinstance(spans := notes.get("spans"), np.ndarray) and spans.shape == points.shape and spans.dtype == float:
        shape.spans = spans
    return shape


def changed(drawing: Any, change: Callable[[np.ndarray], np.ndarray]) -> list[Any]:
    """The drawing with the points of each shape changed."""
    drawn = {id(shape.points) for shape in shapes(drawing)}
    entries = [it for it in drawing if isinstance(it, list) and len(it) > 2 and id(it[2]) in drawn] if drawn else []
    return [[*entry[:2], change(entry[2]), *entry[3:]] for entry in entries]


def standing(shape: Shape) -> Shape:
    """The shape with x and y swapped if its categories are named along y, as in a dot plot."""
    x, y = shape.panel.x, shape.panel.y
    if shape.kind != "bars" and x and y and y.has_categories and not x.names:
        return replace(shape, points=shape.points[:, ::-1], lying=True)
    return shape


def finite(shape: Shape) -> Shape:
    return shape if (keep := np.isfinite(shape.points).all(axis=1)).all() else shape.part(keep)


def joined(parts: list[Shape]) -> Shape:
    points, colours = (np.concatenate([getattr(part, name) for part in parts]) for name in ("points", "colours"))
    names = {colour: name for part in parts for colour, name in part.names.items()}
    return replace(parts[0], points=points, colours=colours, names=names, spans=None)


def by_panel(drawn: Iterable[Shape]) -> list[list[Shape]]:
    """The shapes of one kind and direction in each panel."""
    groups = defaultdict(list)
    for shape in drawn:
        groups[shape.panel.number, shape.kind, shape.lying].append(shape)
    return list(groups.values())


def plain_series(drawing: Any) -> list[np.ndarray]:
    """Lines, markers and bars of two points or more, in the order drawn."""
    return [tidy(shape.points) for shape in shapes(drawing) if shape.kind in DIRECT and len(shape.points) > 1]


def all_series(drawing: Any) -> Iterator[np.ndarray]:
    """The points of each series of two or more: as drawn, and again where its tick labels put it."""
    for shape in readings(drawing):
        if len(shape.points) > 1:
            yield tidy(shape.points)
            if (x := shape.places.numbers) is not None and not np.array_equal(x, shape.points[:, 0]):
                yield tidy(np.column_stack([x, shape.points[:, 1]]))


def readings(drawing: Any) -> Iterator[Shape]:
    """Every way to read series out of the drawing. The simplest come first, and are usually all that is needed."""
    found = []
    for drawn in _readings(shapes(drawing)):
        if len((shape := finite(drawn)).points):
            found.append((shape, drawn))
            yield shape
    for shape, drawn in found:
        yield from (replace(layer, merged=_looks_like_one(drawn)) for layer in _layers(shape))


def _looks_like_one(shape: Shape) -> bool:
    """Whether it is markers of one colour, or a line without gaps that is no outline, going out along x and back."""
    if shape.kind == "markers":
        return not np.ptp(shape.colours)
    x = shape.points[:, 0]
    return shape.kind == "line" and bool(np.isfinite(shape.points).all()) and not np.array_equal(x, x[::-1])


def _readings(drawn: list[Shape]) -> Iterator[Shape]:
    direct = [standing(shape) for shape in drawn if shape.kind in DIRECT]
    yield from (shape for shape in direct if len(shape.points) > 1)
    yield from (shape for shape in drawn if shape.kind in DIRECT and standing(shape).lying != shape.lying)
    strokes = []
    for shape in map(standing, drawn):
        if shape.kind == "outline":
            bands = [*band_edges(shape.points, filled=True), *band_edges(flats(shape.points))]
            yield from (shape.redrawn(points, "outline") for points in bands)
        if shape.kind == "segments":
            yield from (shape.redrawn(points, "segments") for points in band_edges(shape.points))
        if shape.kind in ("line", "segments") and len(shape.points) == 2:
            strokes.append(replace(shape, kind="segments"))
    for whole in map(joined, by_panel(strokes)):
        yield from (whole.redrawn(points, "segments") for points in band_edges(whole.points))
    # A loop may draw a series point by point, and two series drawn in one loop alternate.
    for whole in map(joined, by_panel(shape for shape in direct if len(shape.points) == 1)):
        yield from (whole, whole.part(slice(0, None, 2)), whole.part(slice(1, None, 2)))
    for parts in by_panel(shape for shape in direct if shape.kind != "line" and not shape.aid):
        yield from _regrouped(parts)
    yield from (shape for shape in direct if len(shape.points) == 1)


def _regrouped(parts: list[Shape]) -> Iterator[Shape]:
    """Markers or bars grouped by colour, and all together, where no single artist holds just that group."""
    whole, known = joined(parts), {part.points.tobytes() for part in parts}
    groups = [whole, *whole.by_colour(), *(group for part in parts for group in part.by_colour())]
    if len(parts) > 2:  # the last may be something else, such as the groups' centres
        groups.append(joined(parts[:-1]))
    for group in groups:
        if (key := group.points.tobytes()) not in known:
            known.add(key)
            yield group


def _layers(shape: Shape) -> list[Shape]:
    """Splits an artist that holds several series on the same x values into those series."""
    counts, order = np.unique(shape.points[:, 0], return_counts=True)[1], shape.points[:, 0].argsort(kind="stable")
    several = len(counts) > 1 and 1 < counts[0] <= MOST_LAYERS and (counts == counts[0]).all()
    return [shape.part(order[layer :: counts[0]]) for layer in range(counts[0])] if several else []


def tidy(points: np.ndarray) -> np.ndarray:
    """The finite points, sorted by x."""
    points = points[np.isfinite(points).all(axis=1)]
    return points[points[:, 0].argsort(kind="stable")]


def flats(points: np.ndarray, pairs: bool = False) -> np.ndarray:
    """The middle of each level stretch of a path, such as the top of a step."""
    start, end = (points[::2], points[1::2]) if pairs else (points[:-1], points[1:])
    return ((start + end) / 2)[(start[:, 1] == end[:, 1]) & (start[:, 0] != end[:, 0])]


def band_edges(points: np.ndarray, filled: bool = False) -> Iterator[np.ndarray]:
    """The top, the bottom and the half-width of a fill, or of upright segments such as stems and error bars."""
    if len(points := tidy(points)):
        x, first = np.unique(points[:, 0], return_index=True)
        top, bottom = np.maximum.reduceat(points[:, 1], first), np.minimum.reduceat(points[:, 1], first)
        yield np.column_stack([x, top])
        if bottom.any():
            yield from (np.column_stack([x, y]) for y in (bottom, (top - bottom) / 2))
            if filled and not np.ptp(bottom):  # a curve on a raised base, as in a ridge plot
                yield np.column_stack([x, top - bottom])


def picture(drawing: Any) -> str:
    """What its first heat map, contour plot or surface is called, if it has one. That may be all that is drawn."""
    entries = (it for it in drawing if isinstance(it, list) and len(it) > 1) if isinstance(drawing, list) else ()
    return next((PICTURES[it[1]] for it in entries if isinstance(it[1], str) and it[1] in PICTURES), "")


def summary(drawing: Any) -> str:
    found, whole = shapes(drawing), f"a {picture(drawing) or 'plot'}"
    if not found:
        return whole if picture(drawing) else "no figure"
    listed = [f"{shape.kind} ({count(len(shape.points), 'point')})" for shape in found[:6]]
    return f"{whole} with {', '.join(listed)}{f' and {len(found) - 6} more' * (len(found) > 6)}"
