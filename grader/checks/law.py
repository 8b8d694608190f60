"""Exact tests of whether draws follow a distribution.

A `law` is a distribution as `tabulate` returns it.

Every p-value here is exact or too large, never too small: right draws give one below x with probability at most x. A
test of m p-values multiplies the least by m (Bonferroni), which keeps that bound however they depend on each other.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

CELLS = 20  # of a continuous distribution
MOST_CELLS = 200
SIGMAS = 4.5  # how far apart two samples may be, and still count as one mistake


def tabulate(distribution: Any) -> dict[str, Any]:
    """A frozen scipy.stats distribution, or a mapping {value: probability}, as cells that end at `cuts`.

    `chances` has one more entry, for what lies above the last cut.
    """
    if isinstance(distribution, Mapping):
        if "cuts" in distribution:
            return dict(distribution)
        values = np.array(sorted(distribution), dtype=float)
        chances = np.array([distribution[value] for value in sorted(distribution)] + [0], dtype=float)
        if chances.min() < 0 or abs(chances.sum() - 1) > 1e-9:
            raise ValueError("the probabilities of a distribution must sum to 1")
        return {"cuts": values, "chances": chances / chances.sum(), "values": "listed"}
    if whole := hasattr(distribution, "pmf"):
        low, high = distribution.ppf([1e-9, 1 - 1e-9])
        cuts = np.unique(np.linspace(low - 1, high, MOST_CELLS).round())
    else:
        cuts = distribution.ppf(np.r_[0, 0.001, 0.01, np.arange(1, CELLS) / CELLS, 0.99, 0.999, 1])
        cuts = cuts[np.isfinite(cuts)]
    chances = np.r_[np.diff(distribution.cdf(cuts), prepend=0), distribution.sf(cuts[-1])]
    return {"cuts": cuts, "chances": chances, "values": "whole" if whole else "any"}


def possible(law: dict[str, Any], draws: np.ndarray) -> np.ndarray:
    if law["values"] == "listed":
        return np.isin(draws, law["cuts"])
    return np.isfinite(draws) & ((draws == draws.round()) | (law["values"] == "any"))


def cells(law: dict[str, Any], draws: np.ndarray) -> np.ndarray:
    return np.searchsorted(law["cuts"], draws)


def tally(law: dict[str, Any], draws: np.ndarray) -> np.ndarray:
    return np.bincount(cells(law, draws).ravel(), minlength=len(law["chances"]))


def binomial_test(hits: Any, trials: Any, chance: Any) -> np.ndarray:
    """Twice the smaller tail of Binomial(trials, chance) at `hits`."""
    from scipy import special

    hits, trials, chance = np.asarray(hits, dtype=int), np.asarray(trials, dtype=int), np.clip(chance, 0, 1)
    at_most = special.bdtr(hits, trials, chance)
    at_least = np.where(hits > 0, special.bdtrc(np.maximum(hits - 1, 0), trials, chance), 1)
    return np.minimum(1, 2 * np.minimum(at_most, at_least))


def fit(counts: np.ndarray, chances: np.ndarray) -> float:
    """Tests each cell's count, and each running total, against its binomial law."""
    hits, chances = np.r_[counts, counts.cumsum()[:-1]], np.r_[chances, chances.cumsum()[:-1]]
    return float(min(1, binomial_test(hits, counts.sum(), chances).min() * len(hits)))


def agreement(first: np.ndarray, second: np.ndarray, chances: np.ndarray) -> float:
    """The p-value of how often paired draws fall in the same cell. No draw may be in two pairs."""
    return float(binomial_test((first == second).sum(), first.size, (chances**2).sum()))


def evenness(rows: list[np.ndarray], chances: np.ndarray) -> float:
    """The probability that every row of counts is as near to its expectation as these all are."""
    size = int(rows[0].sum())
    means = size * chances
    gap = max(np.abs(counts - means).max() for counts in rows) + 1e-9
    if gap > 3 or not size:
        return 1.0
    # Independent Poisson counts, given that they sum to `size`, are multinomial.
    sums, least = np.ones(1), 0
    for mean in means:
        near = np.arange(max(0, np.ceil(mean - gap)), np.floor(mean + gap) + 1)
        sums, least = np.convolve(sums, _poisson(near, mean)), least + int(near[0])
    return float(min(1, sums[size - least] / _poisson(size, size)) ** len(rows))


def nearness(hits: Any, trials: Any, chance: Any) -> float:
    """The probability that independent binomial counts all lie within 1 of their means, if these do; otherwise 1."""
    from scipy import special

    means = np.multiply(trials, chance)
    if (np.abs(hits - means) >= 1).any():
        return 1.0
    below, above = np.floor(means).astype(int) - 1, np.ceil(means).astype(int)
    outside = np.where(below < 0, 0, special.bdtr(np.maximum(below, 0), trials, chance))
    return float(np.prod(special.bdtr(above, trials, chance) - outside))


def same_law(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two tallies could well come from one distribution. For hints only."""
    a, b = np.r_[first, first.cumsum()], np.r_[second, second.cumsum()]
    pooled = (a + b) / (first.sum() + second.sum())
    spread = np.sqrt(pooled * (1 - pooled) * (1 / first.sum() + 1 / second.sum()))
    return bool((np.abs(a / first.sum() - b / second.sum()) <= SIGMAS * spread).all())


def _poisson(k: Any, mean: float) -> np.ndarray:
    from scipy import special

    return np.exp(special.xlogy(k, mean) - mean - special.gammaln(k + 1))
