"""Whether the rows of a table are in the solution's order, for checks in which that counts."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from ..protocol.times import Time
from .data import is_missing

Agree = Callable[[list[Any], list[Any]], bool]  # whether two columns hold the same values, in the same order
TELLING_TIES = 4  # this many ties, all in order by a second column, show that the solution sorted by that too


def is_in_order(same_labels: bool, given: list[Any], wanted: list[Any], agree: Agree) -> bool:
    """Whether the rows are in the solution's order. If that is sorted by a column, ties may come in any order."""
    sorted_by = [at for at, column in enumerate(wanted) if is_sorted(column)]
    if not sorted_by:
        return same_labels and all(map(agree, given, wanted))
    steps = [_steps(column) for column in wanted]
    ties = np.all([steps[at] == 0 for at in sorted_by], axis=0)
    sorted_by += [at for at, it in enumerate(steps) if abs(it[ties].sum()) == np.abs(it[ties]).sum() >= TELLING_TIES]
    return all(agree(given[at], wanted[at]) for at in sorted_by)


def is_sorted(column: list[Any]) -> bool:
    """Whether the values only rise or only fall."""
    return bool(direction(column))


def direction(column: list[Any]) -> int:
    """1 if the values only rise, -1 if they only fall, and otherwise 0."""
    steps = set(_steps(column).tolist()) - {0}
    return int(steps.pop()) if len(steps) == 1 else 0


def _steps(column: list[Any]) -> np.ndarray:
    """1, 0 or -1 for each value that is above, at or below the one before. All 0 for values that have no order."""
    keys = [None if is_missing(it) else it.ns if isinstance(it, Time) else it for it in column]
    known = [it for it in keys if it is not None]
    if not any(all(isinstance(it, kind) for it in known) for kind in (int | float, str)):
        return np.zeros(max(len(column) - 1, 0))
    return np.array([0 if a is None or b is None else (b > a) - (b < a) for a, b in pairwise(keys)])
