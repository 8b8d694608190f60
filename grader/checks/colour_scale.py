"""Whether a scatter is coloured by the same quantity as the solution's, with any colour map."""

from collections import Counter
from typing import Any

import numpy as np

from .base import Fault
from .drawing import Shape, finite, shapes
from .wanted import MOST_COLOURS

FEWEST, MOST = 20, 400  # points that are compared
ALIKE = 0.35  # how far apart the colours of neighbours on the scale may be, as a share of those of any two points
OTHER_COLOURS = Fault("series", "The points are right, but their colours do not show what was asked for.")


def scaled(drawing: Any) -> list[Shape]:
    """The scatters with too many colours for groups."""
    return [it for it in shapes(drawing) if it.kind == "markers" and len(set(it.colours.tolist())) > MOST_COLOURS]


def judge_colours(got: Any, expected: Any) -> Fault | None:
    drawn = [it for it in shapes(got) if it.kind == "markers"]
    for want in (_by_place([it]) for it in scaled(expected)):
        ways = [_by_place(it) for it in [drawn, *([one] for one in scaled(got))]]
        pairs = [np.array([(mine[at], want[at]) for at in want if at in mine][:MOST]) for mine in ways]
        # One scale may be the finer, as a logarithmic one is at its low end, so either may give the other.
        fits = [_gives(*it.T) or _gives(*it.T[::-1]) for it in pairs if len(it) >= FEWEST]
        if fits and not any(fits):
            return OTHER_COLOURS
    return None


def _by_place(drawn: list[Shape]) -> dict[str, int]:
    """The colour of each point that has its place to itself."""
    points = [it for one in map(finite, drawn) for it in zip(one.points.tolist(), one.colours.tolist(), strict=True)]
    colours = [(f"{x:.6g} {y:.6g}", colour) for (x, y), colour in points]
    counts = Counter(place for place, _ in colours)
    return {place: colour for place, colour in colours if counts[place] == 1}


def _gives(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether points that are neighbours in the first colours are near in the second."""
    own, other = _distances(first), _distances(second)
    if not own.any() or not other.any():
        return False
    np.fill_diagonal(own, np.inf)
    return bool(other[np.arange(len(own)), own.argmin(axis=1)].mean() < ALIKE * other.mean())


def _distances(colours: np.ndarray) -> np.ndarray:
    rgb = np.column_stack([colours >> shift & 255 for shift in (16, 8, 0)]).astype(float)
    return np.abs(rgb[:, None] - rgb).sum(axis=2)
