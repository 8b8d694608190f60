"""The series of a solution's figure that a student's must show."""

from dataclasses import replace
from typing import Any

import numpy as np

from .drawing import DIRECT, Shape, by_panel, finite, joined, shapes, standing
from .memo import remembered
from .places import is_even

MOST_COLOURS = 12  # without a legend, more colours than this are a colour scale and not groups


@remembered(512)
def wanted_series(drawing: Any, only: int | None) -> list[Shape]:
    """All the series, or with `only` those of one line, scatter or set of bars, counting from 0 in the order drawn."""
    direct = [standing(shape) for shape in shapes(drawing) if shape.kind in DIRECT]
    if only is None:
        direct = [shape for shape in direct if not shape.aid and not _is_error_bar(shape, direct)]
    else:
        direct = [shape for shape in map(finite, direct) if len(shape.points) > 1][only : only + 1]
    direct = [shape for shape in map(finite, direct) if len(shape.points)]
    whole = [shape for shape in direct if not _is_piece(shape)]
    pieces = [shape for shape in direct if _is_piece(shape) and not _is_highlight(shape, whole)]
    found = [group for shape in whole for group in (_groups(shape) if _has_groups(shape) else [shape])]
    found += [group for parts in by_panel(pieces) for group in _groups(joined(parts))]
    scatters = {shape.panel.number for shape in [*direct, *found] if _is_scatter(shape)}
    return [replace(it, scatter=it.kind == "markers" and it.panel.number in scatters) for it in found]


def _is_scatter(shape: Shape) -> bool:
    """Whether markers are not the graph of a function: they share an x, or lie at uneven x in no order."""
    x, names = shape.points[:, 0], shape.places.names
    repeats = len(set(names or x.tolist())) < len(x)
    return shape.kind == "markers" and (repeats or (not names and shape.doubles_back and not is_even(x)))


def _is_error_bar(shape: Shape, drawn: list[Shape]) -> bool:
    """Whether it is a line that stands at one place, with or without caps."""
    if shape.kind != "line" or len(shape.points) not in (2, 8):
        return False
    points = shape.points
    if len(points) == 8:  # seaborn's capped bar: three strokes, with gaps between them
        return bool(np.isnan(points[[2, 5]]).any(axis=1).all() and (points[3] == points[4]).any())
    across = not shape.lying and any(it.lying and it.panel is shape.panel for it in drawn)
    return bool(points[0, int(across)] == points[1, int(across)])


def _is_piece(shape: Shape) -> bool:
    """Whether it is a single point, or the markers of a single category."""
    return len(shape.points) == 1 or (shape.kind == "markers" and len(set(shape.places.names)) == 1)


def _is_highlight(piece: Shape, whole: list[Shape]) -> bool:
    """Whether the piece only highlights a point or a bar of another series in its panel."""
    beside = [shape for shape in whole if shape.panel is piece.panel]
    if piece.kind == "bars":
        return any(shape.kind == "bars" and piece.points[0, 0] in shape.points[:, 0] for shape in beside)
    return len(piece.points) == 1 and bool(beside)


def _has_groups(shape: Shape) -> bool:
    colours = set(shape.colours.tolist())
    few = len(colours) <= min(MOST_COLOURS, len(shape.points) / 2)
    return shape.kind == "markers" and (few or colours <= shape.names.keys())


def _groups(shape: Shape) -> list[Shape]:
    """A series for each colour, unless the colours only repeat what the places say."""
    places = shape.places.names or (shape.points[:, 0].tolist() if not _has_groups(shape) else [])
    if places and len(set(zip(places, shape.colours.tolist(), strict=True))) == len(set(places)):
        return [shape]
    return shape.by_colour() or [shape]
