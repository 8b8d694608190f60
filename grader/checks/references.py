"""Finds the lines that a solution draws only to guide the eye, such as the diagonal under a ROC curve."""

from typing import Any

import numpy as np

from .drawing import DIRECT, Shape, finite, shapes
from .extras import is_round
from .memo import remembered

LEAST_SPANNED = 0.7  # of the range of the data beside it


def reference_lines(drawing: Any) -> list[Shape]:
    """Lines through two points that run across a panel's data, along y = x or level at a round number."""
    data = [it for it in map(finite, shapes(drawing)) if it.kind in DIRECT and len(it.points) > 2]

    def is_reference(line: Shape) -> bool:
        x, y = line.points.T
        if not (x == y).all() and not (y[0] == y[1] and is_round(y[0])):
            return False
        beside = [it.points[:, int(it.lying)] for it in data if it.panel.number == line.panel.number]
        return bool(beside and np.ptp(x) >= LEAST_SPANNED * np.ptp(np.concatenate(beside)))

    return [it for it in shapes(drawing) if it.kind == "line" and len(it.points) == 2 and is_reference(it)]


@remembered(64)
def without_references(drawing: Any) -> Any:
    """The drawing with its reference lines marked as aids, which nobody needs to draw."""
    if not (found := {id(it.points) for it in reference_lines(drawing)}):
        return drawing
    return [[*it[:3], dict(*it[3:], aid=True)] if id(it[2]) in found else it for it in drawing]
