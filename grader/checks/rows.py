"""Pairs the rows of two tables that may be in any order, and whose numbers agree only to a tolerance."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..protocol.times import SECOND, Time
from .data import HUGE, as_number, as_sequence, is_missing
from .labels import label

Allowed = Callable[[np.ndarray], np.ndarray]  # how far from each of a column's numbers another may lie
LabelledRow = tuple[Any, Any]  # a label, which must be equal, and the values
NEAREST = 32  # rows tried as partners for one that sorting did not pair
APART = 2.0  # numbers that are more tolerances apart than this cannot agree


def pair_rows(given: list[LabelledRow], wanted: list[LabelledRow], allowed: Allowed) -> dict[int, int]:
    """Maps the position of each wanted row that has a match to that of its own matching given row."""
    if not given or not wanted:
        return {}
    forms, numbers = _tabulated([*given, *wanted], exact_integers=not allowed(np.array([float(HUGE)]))[0])
    mine, theirs = np.arange(len(given)), np.arange(len(given), len(forms))
    slack = np.column_stack([allowed(column) for column in numbers.T])
    slack[theirs] = np.column_stack([allowed(column) for column in numbers[theirs].T])
    runs, places = (np.column_stack(it) for it in zip(*map(_scaled, numbers.T, slack.T), strict=True))
    groups = np.unique(np.column_stack([forms, runs]), axis=0, return_inverse=True)[1].ravel()

    def agree(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        near = (np.abs(numbers[others] - numbers[rows]) <= slack[rows]).all(axis=1)
        return near & (groups[others] == groups[rows])

    order = np.lexsort([*numbers.T, groups])
    ranked = [order[order >= len(given)], order[order < len(given)]]
    pairs = pair_equal(groups[ranked[1]].tolist(), groups[ranked[0]].tolist())
    rows, others = ranked[0][list(pairs)], ranked[1][list(pairs.values())]
    good = agree(rows, others)
    # Where numbers lie closer together than the tolerance, sorting can put partners out of step.
    if not good.all():
        unsure = np.isin(groups, groups[rows[~good]])
        points = np.column_stack([groups * 2 * APART, places])
        more = _neighbours(points, theirs[unsure[theirs]], mine[unsure[mine]])
        rows, others = np.append(rows, more[0]), np.append(others, more[1])
        good = agree(rows, others)
        rows, others = _matching(rows[good], others[good], len(forms))
    return dict(zip((rows - len(given)).tolist(), others.tolist(), strict=True))


def pair_equal(given: list[Any], wanted: list[Any]) -> dict[int, int]:
    """For each wanted label, the position of an equal given one. Repeats are paired in turn."""
    places: dict[Any, list[int]] = {}
    for place in reversed(range(len(given))):
        places.setdefault(given[place], []).append(place)
    return {row: places[it].pop() for row, it in enumerate(wanted) if places.get(it)}


def _tabulated(rows: list[LabelledRow], exact_integers: bool) -> tuple[np.ndarray, np.ndarray]:
    """For each row, a code for its parts that must be exactly equal, and its numbers, padded with zeros."""

    def form(value: Any, numbers: list[float]) -> Any:
        if isinstance(value, str) or (exact_integers and type(value) is int and abs(value) >= HUGE):
            return value
        if isinstance(value, Time) and value.kind == "duration":
            numbers.append(value.ns / SECOND)
            return Time
        if (number := as_number(value)) is not None and not is_missing(number):
            if not math.isfinite(number.real) or not math.isfinite(number.imag):
                return str(number)
            numbers.extend([number.real, number.imag] if isinstance(number, complex) else [number])
            return float
        if isinstance(value, dict):
            return tuple((label(key), form(value[key], numbers)) for key in sorted(value, key=repr))
        items = as_sequence(value)
        return label(value) if items is None else tuple(form(item, numbers) for item in items)

    codes: dict[Any, int] = {}
    lists: list[list[float]] = [[] for _ in rows]
    forms = [codes.setdefault((key, form(row, it)), len(codes)) for (key, row), it in zip(rows, lists, strict=True)]
    widths = [len(it) for it in lists]
    width = max(1, min(max(widths), 10 * sum(widths) // len(widths) + 10))  # one vast row must not widen them all
    return np.array(forms), np.array([(it + [0.0] * width)[:width] for it in lists])


def _scaled(column: np.ndarray, slack: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each number, its run of nearby numbers, and its place on a scale whose unit is the tolerance."""
    order = np.argsort(column)
    gaps = np.nan_to_num(np.diff(column[order]) / np.maximum(slack[order][1:], slack[order][:-1]))
    runs, places = np.zeros(len(column), int), np.zeros(len(column))
    runs[order[1:]], places[order[1:]] = np.cumsum(gaps > APART), np.cumsum(np.minimum(gaps, 2 * APART))
    return runs, places


def _neighbours(points: np.ndarray, rows: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial import KDTree

    found = KDTree(points[others]).query(points[rows], NEAREST, p=np.inf, distance_upper_bound=APART)[1]
    row, rank = np.nonzero(found < len(others))
    return rows[row], others[found[row, rank]]


def _matching(rows: np.ndarray, others: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest set of these pairs in which no row is used twice."""
    from scipy.sparse import csgraph, csr_matrix

    graph = csr_matrix((np.ones(len(rows)), (rows, others)), shape=(size, size))
    partners = csgraph.maximum_bipartite_matching(graph, perm_type="column")
    return np.flatnonzero(partners >= 0), partners[partners >= 0]
