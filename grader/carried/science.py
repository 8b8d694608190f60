"""Stands in for SciPy in a handout, with the few functions that judging calls. Calibration is over by then."""

import math
from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np


def _entrywise(function: Callable[..., float]) -> Callable[..., Any]:
    def apply(*arrays: Any) -> Any:
        entries = np.broadcast(*arrays)
        return np.array([function(*map(float, it)) for it in entries], float).reshape(entries.shape)

    return apply


def _tails(hits: float, trials: float, chance: float) -> tuple[float, float]:
    """The binomial chances of at most `hits`, and of more. The smaller is summed, outwards from `hits`."""
    if hits < 0 or hits > trials:
        return math.nan, math.nan
    if hits == trials or not 0 < chance < 1:
        return (0.0, 1.0) if chance >= 1 and hits < trials else (1.0, 0.0)
    if is_upper := hits >= trials * chance:
        hits, chance = trials - hits - 1, 1 - chance
    ways = math.lgamma(trials + 1) - math.lgamma(hits + 1) - math.lgamma(trials - hits + 1)
    if chance == 1:  # the other outcome's chance was below rounding
        return 1.0, 0.0
    total = term = math.exp(ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance))
    while term > 1e-17 * total:
        term *= hits * (1 - chance) / ((trials - hits + 1) * chance)
        total, hits = total + term, hits - 1
    return (1 - total, total) if is_upper else (total, 1 - total)


bdtr = _entrywise(lambda *case: _tails(*case)[0])
bdtrc = _entrywise(lambda *case: _tails(*case)[1])
gammaln = _entrywise(math.lgamma)
xlogy = _entrywise(lambda x, y: x and (x * math.log(y) if y else -math.inf))


class KDTree:
    """Finds neighbours by the largest difference in any column. It searches only along the widest one."""

    def __init__(self, points: Any) -> None:
        rows = points.tolist()
        spreads = [max(column) - min(column) for column in zip(*rows, strict=True)] or [0]
        self.axis = spreads.index(max(spreads))
        self.rows = sorted((row[self.axis], number, row) for number, row in enumerate(rows))

    def query(self, points: Any, k: int, p: float, distance_upper_bound: float) -> tuple[None, Any]:
        """For each point, the numbers of its `k` nearest. The number of rows fills the places that are left."""
        found = []
        for point in points.tolist():
            ends = (point[self.axis] - distance_upper_bound, point[self.axis] + distance_upper_bound)
            near = self.rows[slice(*(bisect_left(self.rows, (end,)) for end in ends))]
            gaps = sorted((max(abs(a - b) for a, b in zip(point, row, strict=True)), at) for _, at, row in near)
            found.append(([at for gap, at in gaps[:k] if gap < distance_upper_bound] + [len(self.rows)] * k)[:k])
        return None, np.array(found, int).reshape(-1, k)


def csr_matrix(entries: Any, shape: tuple[int, int]) -> list[list[int]]:
    """For each row, the columns that have an entry."""
    graph: list[list[int]] = [[] for _ in range(shape[0])]
    for row, column in zip(*(side.tolist() for side in entries[1]), strict=True):
        graph[row].append(column)
    return graph


def maximum_bipartite_matching(graph: list[list[int]], perm_type: str) -> Any:
    """Each row's column, or -1. Every row in turn looks for a chain of swaps that ends at a free column."""
    partners, owners = [-1] * len(graph), dict[int, int]()
    for start in range(len(graph)):
        reached_from, rows = dict[int, int](), [start]
        for row in rows:
            fresh = [column for column in graph[row] if column not in reached_from]
            reached_from |= dict.fromkeys(fresh, row)
            if (free := next((column for column in fresh if column not in owners), -1)) >= 0:
                while free >= 0:
                    owners[free] = row = reached_from[free]
                    partners[row], free = free, partners[row]
                break
            rows += [owners[column] for column in fresh]
    return np.array(partners, int)
