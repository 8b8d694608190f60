"""Judges a histogram of random draws with any bins. At each edge, a histogram tells the share of draws below it."""

from typing import Any

import numpy as np

from .base import Fault
from .drawing import Shape, tidy
from .places import is_even
from .samples import steadied

SIGMAS = 6.5
MOST_KNOTS, FEWEST_EDGES = 100, 10  # places at which the solution's share is kept, and the edges behind each
LEAST_KNOWN = 0.03  # the spread where nearly all draws are in one bin
OTHER_SCALE = Fault("law", "The histogram has another number of draws, or mixes up counts, shares and a density.")
OTHER_LAW = Fault("law", "The histogram does not show the expected distribution.")


def learn(runs: list[Shape]) -> dict[str, Any]:
    """From the solution's histogram in each run: its total or its area, and the share below each of many knots."""
    totals = np.array([_totals(it) for it in runs])
    varying = totals.std(axis=0) / totals.mean(axis=0)
    is_steady = varying <= varying.min() + 1e-6
    edges, shares = np.concatenate([_below(it, by_area=bool(is_steady[1])) for it in runs], axis=1)
    order = edges.argsort()
    starts = np.flatnonzero(np.diff(edges[order]) > 1e-9 * np.ptp(edges)) + 1
    size = max(FEWEST_EDGES, len(edges) // MOST_KNOTS)
    knots = np.split(order, starts[np.diff(starts // size, prepend=0) > 0])
    # Differences between neighbours leave out the rise within a knot. The far tails may never vary.
    inner = [it for it in knots if len(it) > 4 and np.sin(shares[it].mean()) > 0.2]
    spread = np.quantile([np.sqrt(np.mean(np.diff(shares[it]) ** 2) / 2) for it in inner] or [LEAST_KNOWN], 0.75)
    return {
        "totals": totals.mean(axis=0),
        "room": np.where(is_steady, SIGMAS * varying + 0.01, -1),
        "knots": np.array([(edges[it].min(), edges[it].max(), shares[it].mean()) for it in knots]),
        "slack": float(SIGMAS * spread),
    }


def judge_bars(mine: Shape, known: dict[str, Any]) -> Fault | None:
    if not (np.abs(_totals(mine) / known["totals"] - 1) <= known["room"]).any():
        return OTHER_SCALE
    (edges, shares), (starts, ends, usual) = _below(mine, by_area=known["room"][1] > 0), known["knots"].T
    # An edge's share lies between those of the knots on its two sides.
    near = 1e-9 * (ends[-1] - starts[0])
    least = np.r_[0, usual][ends.searchsorted(edges + near)]
    most = np.r_[usual, np.pi][starts.searchsorted(edges - near)]
    return None if (np.abs(shares - shares.clip(least, most)) <= known["slack"]).all() else OTHER_LAW


def is_histogram(shape: Shape) -> bool:
    x = shape.places.numbers
    is_bars = shape.kind in ("bars", "outline") and x is not None and len(set(x.tolist())) == len(x) > 1
    return is_bars and bool((shape.points[:, 1] >= 0).all() and shape.points[:, 1].any())


def _bins(shape: Shape) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The edges between the bins, and their heights and widths. A bar may be narrower than its bin."""
    x, heights = tidy(np.column_stack([np.asarray(shape.places.numbers), shape.points[:, 1]])).T
    if shape.spans is not None and not is_even(x) and np.ptp(widths := shape.spans[:, 1]) > 1e-6 * widths.max():
        return (x + widths / 2)[:-1], heights, widths
    return (x[1:] + x[:-1]) / 2, heights, np.full(len(x), np.diff(x).min())


def _totals(shape: Shape) -> np.ndarray:
    _, heights, widths = _bins(shape)
    return np.array([heights.sum(), heights @ widths])


def _below(shape: Shape, by_area: bool) -> np.ndarray:
    """A row of the edges, and one of the shares below them, on the scale on which all vary alike."""
    edges, heights, widths = _bins(shape)
    draws = heights * widths if by_area else heights
    return np.array([edges, steadied((draws.cumsum()[:-1] / draws.sum()).clip(0, 1))])
