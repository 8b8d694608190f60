"""Compares the spans that a figure shows: error bars, bands around a line, and bars that float as in a Gantt chart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .base import Fault
from .drawing import DIRECT, Shape, band_edges, finite, readings, shapes, tidy
from .extras import Near
from .stacking import is_stacked
from .violins import violins

SLACK = 0.15  # of an error's size. It admits n for n - 1, and a normal quantile for Student's, but not SE for SD.
MOST_SPANS = 200  # of the solution's that are looked for
LEAST_COVERED, LEAST_NEAR = 0.7, 0.9  # of a band's range, and of the points of its edge
OTHER_BARS = Fault("series", "The plot does not show the expected error bars.")
OTHER_BAND = Fault("series", "The plot does not show the expected band.")
OTHER_BASES = Fault("series", "The bars have the right lengths, but do not begin where they should.")


def has_errors(drawing: Any) -> bool:
    return bool(len(_error_bars(drawing)) or _bands(drawing))


def judge_errors(got: Any, expected: Any, near: Near) -> Fault | None:
    """Error bars may be drawn as a band, and a band as error bars or as its two edges."""
    spans = [_strokes(it) for it in shapes(got)]
    spans += [np.column_stack([low[:, 1], high[:, 1]]) for it in shapes(got) if it.aid for high, low in _edges(it)]
    if not _holds_all(spans, _error_bars(expected), near, SLACK):
        return OTHER_BARS
    for high, low in _bands(expected):
        allowed = SLACK * (high[:, 1] - low[:, 1]) / 2
        allowed = np.maximum(allowed, np.median(allowed))
        if not all(any(_follows(tidy(it.points), edge, allowed) for it in readings(got)) for edge in (high, low)):
            return OTHER_BAND
    return None


def judge_bases(got: Any, expected: Any, near: Near) -> Fault | None:
    """The sets of a stack may be in any order, so its bases do not count."""
    floating = [it for it in map(_ends, shapes(expected)) if len(it) == 1 or (len(it) and np.ptp(it, axis=0).all())]
    wanted = np.concatenate([np.empty((0, 2)), *floating])
    wanted = wanted[wanted.all(axis=1)]
    if not len(wanted) or is_stacked(expected):
        return None
    return None if _holds_all([_ends(it) for it in shapes(got)], wanted, near, 0) else OTHER_BASES


def _holds_all(spans: list[np.ndarray], wanted: np.ndarray, near: Near, slack: float) -> bool:
    """Each row is a low and a high end. Where the spans stand is left to the check of the data."""
    mine = np.concatenate([np.empty((0, 2)), *spans])
    return all(
        (near(mine, span) | (np.abs(mine - span) <= slack * np.ptp(span) / 2)).all(axis=1).any()
        for span in wanted[:: 1 + len(wanted) // MOST_SPANS]
    )


def _ends(shape: Shape) -> np.ndarray:
    if shape.kind != "bars" or (spans := (shape := finite(shape)).spans) is None:
        return np.empty((0, 2))
    return np.sort(np.column_stack([spans[:, 0], spans[:, 0] + shape.points[:, 1]]))[shape.points[:, 1] != 0]


def _pairs(shape: Shape) -> np.ndarray:
    """The two ends of each straight stroke. seaborn draws a bar with caps as one line of eight points."""
    points = shape.points[3:5] if shape.kind == "line" and len(shape.points) == 8 else shape.points
    is_stroke = shape.kind == "segments" or (shape.kind == "line" and len(points) == 2)
    pairs = points.reshape(-1, 2, 2) if is_stroke else np.empty((0, 2, 2))
    return pairs[np.isfinite(pairs).all(axis=(1, 2))]


def _strokes(shape: Shape) -> np.ndarray:
    """The low and the high end of each upright or level stroke."""
    pairs = _pairs(shape)
    stays = pairs[:, 0] == pairs[:, 1]
    return np.sort(np.concatenate([pairs[stays[:, at] & ~stays[:, 1 - at]][:, :, 1 - at] for at in (0, 1)]))


def _error_bars(drawing: Any) -> np.ndarray:
    """Those of Matplotlib, and the single strokes through a point of the data that seaborn draws."""
    drawn = [] if violins(drawing) else shapes(drawing)
    data = [it for it in drawn if it.kind in DIRECT and not it.aid and not len(_strokes(it))]
    points = np.concatenate([np.empty((0, 2)), *(it.points[:, ::-1] if it.lying else it.points for it in data)])

    def is_wanted(shape: Shape) -> bool:
        if shape.kind != "line" or not len(pairs := _pairs(shape)):
            return shape.aid
        low, high = np.sort(pairs[0], axis=0)
        return bool((np.isclose(points.clip(low, high), points) & (points != low).any(axis=1)[:, None]).all(1).any())

    return np.concatenate([np.empty((0, 2)), *map(_strokes, filter(is_wanted, drawn))])


def _edges(shape: Shape) -> Iterator[list[np.ndarray]]:
    if shape.kind == "outline" and len(edges := list(band_edges(shape.points))) > 1:
        yield edges[:2]


def _bands(drawing: Any) -> list[list[np.ndarray]]:
    """The top and the bottom of each fill between two curves. The area under one curve is no band."""
    fills = [] if violins(drawing) else [edges for it in shapes(drawing) if it.aid for edges in _edges(it)]
    return [edges for edges in fills if len(edges[0]) > 2 and all(np.ptp(it[:, 1]) for it in edges)]


def _follows(mine: np.ndarray, edge: np.ndarray, allowed: np.ndarray) -> bool:
    """Point by point if both have as many, since libraries count dates in different units. Else on the coarser grid."""
    if len(mine) == len(edge) and (np.abs(mine[:, 1] - edge[:, 1]) <= allowed).all():
        return True
    start, end = max(mine[0, 0], edge[0, 0]), min(mine[-1, 0], edge[-1, 0])
    x = min((it[(start <= it[:, 0]) & (it[:, 0] <= end), 0] for it in (mine, edge)), key=len)
    if len(x) < 3 or end - start < LEAST_COVERED * np.ptp(edge[:, 0]):
        return False
    gaps = np.abs(np.interp(x, *mine.T) - np.interp(x, *edge.T))
    return bool(np.mean(gaps <= np.interp(x, edge[:, 0], allowed)) >= LEAST_NEAR)
