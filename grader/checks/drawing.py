"""The series that a reader would see in a drawing, whichever artists made them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from bayesgrade.text import count

Shape = tuple[int, str, np.ndarray]  # panel, kind, points
DIRECT = ("line", "markers", "bars")
MOST_SHAPES = 3000
MOST_LAYERS = 30


def shapes(drawing: Any) -> list[Shape]:
    """The well-formed entries of what a kernel sent."""
    found = []
    for entry in drawing[:MOST_SHAPES] if isinstance(drawing, list) else []:
        match entry:
            case [int(panel), str(kind), np.ndarray() as points] if points.ndim == 2 and points.dtype == float:
                if points.shape[1] == 2 and len(points) and not (kind == "segments" and len(points) % 2):
                    found.append((panel, kind, points))
    return found


def plain_series(drawing: Any, by_x: bool = True) -> list[np.ndarray]:
    """Lines, markers and bars of two points or more, in the order drawn: how a solution's series are numbered."""
    return [tidy(points, by_x) for _, kind, points in shapes(drawing) if kind in DIRECT and len(points) > 1]


def all_series(drawing: Any) -> Iterator[np.ndarray]:
    """Every reading of the drawing as a series. The plainest come first, and are usually all that is needed."""
    found = []
    for points in map(tidy, _readings(shapes(drawing))):
        if len(points) > 1:
            found.append(points)
            yield points
    for points in found:
        yield from _layers(points)


def _readings(drawn: list[Shape]) -> Iterator[np.ndarray]:
    yield from (points for _, kind, points in drawn if kind in DIRECT and len(points) > 1)
    pieces = defaultdict(list)  # series that a loop drew point by point
    for panel, kind, points in drawn:
        if kind in DIRECT and len(points) == 1:
            pieces[panel, kind].append(points)
        if kind == "outline":
            yield from [*_band(points), *_band(flats(points))]
        if kind == "segments":
            yield from _band(points)
        if kind in ("line", "segments") and len(points) == 2:
            pieces[panel, "segments"].append(points)
    for (_, kind), parts in pieces.items():
        points = np.concatenate(parts)
        # Two series drawn in one loop alternate.
        yield from _band(points) if kind == "segments" else [points, points[::2], points[1::2]]


def _layers(points: np.ndarray) -> list[np.ndarray]:
    """The series that one artist holds on a common grid, as a scatter coloured by group does."""
    counts = np.unique(points[:, 0], return_counts=True)[1]
    several = len(counts) > 1 and 1 < counts[0] <= MOST_LAYERS and (counts == counts[0]).all()
    return [points[layer :: counts[0]] for layer in range(counts[0])] if several else []


def tidy(points: np.ndarray, by_x: bool = True) -> np.ndarray:
    points = points[np.isfinite(points).all(axis=1)]
    return points[points[:, 0].argsort(kind="stable")] if by_x else points


def flats(points: np.ndarray, pairs: bool = False) -> np.ndarray:
    """The middle of each level stretch of a path, such as the top of a step."""
    start, end = (points[::2], points[1::2]) if pairs else (points[:-1], points[1:])
    return ((start + end) / 2)[(start[:, 1] == end[:, 1]) & (start[:, 0] != end[:, 0])]


def _band(points: np.ndarray) -> Iterator[np.ndarray]:
    """The top, the bottom and the half-width of a fill, or of upright segments such as stems and error bars."""
    if len(points := tidy(points)):
        x, first = np.unique(points[:, 0], return_index=True)
        top, bottom = np.maximum.reduceat(points[:, 1], first), np.minimum.reduceat(points[:, 1], first)
        yield np.column_stack([x, top])
        if bottom.any():
            yield from (np.column_stack([x, y]) for y in (bottom, (top - bottom) / 2))


def summary(drawing: Any) -> str:
    found = shapes(drawing)
    if not found:
        return "nothing was drawn"
    listed = [f"{kind} ({count(len(points), 'point')})" for _, kind, points in found[:6]]
    return f"a plot with {', '.join(listed)}{f' and {len(found) - 6} more' * (len(found) > 6)}"
