"""Whether several sets of bars in one panel are stacked, overlaid or side by side."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, Literal

import numpy as np

from .base import Fault
from .drawing import Shape, by_panel, finite, shapes

Stacking = Literal["stacked", "overlaid", "side by side"]
MOST_SETS = 30


def judge_stacking(got: Any, expected: Any) -> Fault | None:
    """Overlaid bars may be set side by side, and histograms that are side by side may be overlaid."""
    mine = set(_stackings(got))
    is_named = any(it.places.names for it in shapes(expected) if it.kind == "bars")
    for want in dict.fromkeys(_stackings(expected)):
        if want == "stacked" and want not in mine:
            return Fault("stacking", "The bars are not stacked. Each set should begin where the one before it ends.")
        allowed = {want, "side by side"} if is_named else {want, "side by side", "overlaid"}
        if mine and not mine & allowed:
            return Fault("stacking", f"The bars are {min(mine)}, but should be {want}.")
    return None


def is_stacked(drawing: Any) -> bool:
    return "stacked" in _stackings(drawing)


def _stackings(drawing: Any) -> Iterator[Stacking]:
    """One for each panel with several sets of bars, unless they only point in opposite directions."""
    bars = [finite(it) for it in shapes(drawing) if it.kind == "bars" and it.spans is not None]
    for sets in by_panel(it for it in bars if len(it.points)):
        found = set()
        for first, second in combinations(sets[:MOST_SETS], 2):
            way = _stacking(first, second)
            # Bars that are drawn one at a time may be a stack, or all one set.
            found.add(way if way == "stacked" or min(len(first.points), len(second.points)) > 1 else None)
        ways: tuple[Stacking, ...] = ("stacked", "side by side", "overlaid")
        yield from [way for way in ways if way in found][:1]


def _stacking(first: Shape, second: Shape) -> Stacking | None:
    assert first.spans is not None and second.spans is not None
    (x, length), (base, width) = first.points.T, first.spans.T
    order = second.points[:, 0].argsort()
    places = second.points[order, 0]
    nearest = order[np.searchsorted((places[1:] + places[:-1]) / 2, x)]
    (other_x, other_length), (other_base, other_width) = second.points[nearest].T, second.spans[nearest].T
    both, gaps = length * other_length > 0, np.abs(x - other_x)
    overlap = both & (gaps < 0.25 * (np.abs(width) + np.abs(other_width)))
    if not overlap.any():
        return "side by side" if (both & (gaps <= 1.5 * np.abs(width))).any() else None
    meet = np.isclose(base + length, other_base, atol=0) | np.isclose(other_base + other_length, base, atol=0)
    if meet[overlap].all():
        return "stacked"
    if np.ptp(gaps[overlap]) < 1e-9 and (gaps > 0.1 * np.abs(width))[overlap].all():  # they are only too wide
        return "side by side"
    return None if np.allclose(length[overlap], other_length[overlap]) else "overlaid"  # the same bars, highlighted
