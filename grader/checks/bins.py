"""Lets a histogram have other bins than the solution's, where the solution left them to its library."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .drawing import Shape, readings
from .places import is_even

FEWEST_BINS = 3


def rebinned(expected: Any, got: Any) -> Any:
    """The solution's drawing with the student's bins, for each histogram whose data the student has counted rightly.

    Such a histogram's notes have its sorted `sample`, the height of a bar for `each` value in it, and whether that
    is `per_width`, as in a density. The solution's drawing itself is returned if there is nothing to change.
    """
    entries, stretch = list(expected), dict[int, float]()
    for at, (panel, kind, points, *notes) in enumerate(expected):
        if not notes or "sample" not in notes[0]:
            continue
        if mine := next((it for it in readings(got) if _counts(it, notes[0])), None):
            kept = {name: value for name, value in notes[0].items() if name not in ("spans", "sample")}
            entries[at] = [panel, kind, mine.points, kept | {"colours": kept["colours"][:1]}]
            stretch[panel] = 1 if notes[0]["per_width"] else _step(mine.points) / _step(points)
    for at, (panel, kind, points, *notes) in enumerate(entries):
        if kind == "line" and panel in stretch:  # a curve over counts is scaled to the width of the bins
            entries[at] = [panel, kind, points * [1, stretch[panel]], *notes]
    return entries if stretch else expected


def _step(points: np.ndarray) -> float:
    return float(np.ptp(points[:, 0]) / (len(points) - 1))


def _counts(shape: Shape, notes: dict[str, Any]) -> bool:
    """Whether the shape is a histogram of the whole sample. A value on an edge may be in either bin."""
    if shape.kind not in ("bars", "outline") or len(shape.points) < FEWEST_BINS or shape.places.has_categories:
        return False
    sample, near = notes["sample"], 1e-9 * np.abs(notes["sample"]).max()
    for edges in _edges(shape):
        counts = shape.points[:, 1] / notes["each"] * (np.diff(edges) if notes["per_width"] else 1)
        below = np.r_[0, np.cumsum(counts.round())]
        least, most = np.searchsorted(sample, edges - near), np.searchsorted(sample, edges + near)
        is_whole = np.allclose(counts, counts.round(), atol=1e-4) and below[-1] == len(sample)
        if is_whole and (counts > 0).sum() > 1 and ((least <= below) & (below <= most)).all():
            return True
    return False


def _edges(shape: Shape) -> Iterator[np.ndarray]:
    """Where the bins may end. A bar may be narrower than its bin, and then stand to one side of it."""
    x = shape.points[:, 0]
    if (np.diff(x) <= 0).any():
        return
    if shape.spans is not None:
        widths = shape.spans[:, 1]
        yield np.r_[x - widths / 2, x[-1] + widths[-1] / 2]
    if is_even(x):
        shifts = [0.0] if shape.spans is None else np.arange(-4, 5) * shape.spans[0, 1] / 2
        step = _step(shape.points)
        yield from (np.r_[x, x[-1] + step] - step / 2 + it for it in shifts if abs(it) < step / 2)
