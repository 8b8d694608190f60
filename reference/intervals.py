"""Posterior intervals: from a probability to its interval, and from an interval to its probability."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def _posterior(alpha: float, beta: float, k: int, n: int) -> tuple[float, float]:
    """The parameters of the Beta posterior."""
    if not (alpha > 0 and beta > 0 and 0 <= k <= n):
        raise ValueError(f"Need a positive prior and 0 <= k <= n, not Beta({alpha}, {beta}), k = {k}, n = {n}.")
    return float(alpha + k), float(beta + (n - k))


def coverage_interval(alpha: float, beta: float, k: int, n: int, level: float) -> tuple[float, float]:
    """Return the equal-tailed posterior interval for theta, as the pair (low, high).

    The prior is Beta(alpha, beta), and the data is k heads in n flips (0 <= k <= n; n may be 0).
    The interval holds posterior probability `level`, between 0 and 1: level 0.9 runs from 5% to 95%.
    """
    if not 0 <= level <= 1:
        raise ValueError(f"The level is a probability, such as 0.9, and cannot be {level}.")
    a, b = _posterior(alpha, beta, k, n)
    tail = (1 - level) / 2
    # betainc is the distribution function of Beta(a, b), so its inverse gives quantiles.
    return float(special.betaincinv(a, b, tail)), float(special.betaincinv(a, b, 1 - tail))


def interval_probability(alpha: float, beta: float, k: int, n: int, low: float, high: float) -> float:
    """Return the posterior probability that low <= theta <= high, where 0 <= low <= high <= 1.

    The prior is Beta(alpha, beta), and the data is k heads in n flips (0 <= k <= n; n may be 0, or many thousands).
    """
    if not 0 <= low <= high <= 1:
        raise ValueError(f"Need 0 <= low <= high <= 1, not low = {low}, high = {high}.")
    a, b = _posterior(alpha, beta, k, n)
    below = special.betainc(a, b, low)
    if below > 0.5:
        # Two numbers near 1 lose their difference to rounding, so subtract the upper tails.
        return float(special.betaincc(a, b, low) - special.betaincc(a, b, high))
    return float(special.betainc(a, b, high) - below)


def probability_path(flips: ArrayLike, ns: ArrayLike, alpha: float, beta: float, low: float, high: float) -> np.ndarray:
    """Return a sequence with one value for each n in `ns`: P(low <= theta <= high) after the first n flips.

    `flips` is an array of 0/1 (1 is heads), and the prior is Beta(alpha, beta).
    `ns` increases, may start at 0, and ends within `flips`.
    """
    outcomes, sizes = np.asarray(flips), np.asarray(ns, dtype=int)
    if np.any((outcomes != 0) & (outcomes != 1)) or np.any((sizes < 0) | (sizes > len(outcomes))):
        raise ValueError(f"Every flip must be 0 or 1, and every n between 0 and {len(outcomes)}.")
    heads = np.append(0, np.cumsum(outcomes, dtype=int))  # heads[n] counts the first n flips
    return np.array([interval_probability(alpha, beta, heads[n], n, low, high) for n in sizes])


def coverage_rate(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> float:
    """Simulate `trials` independent samples of n flips, and return the share whose interval holds theta.

    Every sample comes from a coin with this same theta. A sample's interval is its equal-tailed posterior
    interval at `level`, from the prior Beta(alpha, beta). The result must be simulated, not computed exactly.
    """
    if trials < 1:
        raise ValueError(f"Need at least one trial, not {trials}.")
    heads = np.random.default_rng().binomial(n, theta, size=trials)
    # Samples with the same number of heads have the same interval, so find each interval once.
    covered = 0
    for k, samples in zip(*np.unique(heads, return_counts=True), strict=True):
        low, high = coverage_interval(alpha, beta, k, n, level)
        if low <= theta <= high:
            covered += samples
    return float(covered / trials)


def plot_probability_path(flips: ArrayLike, ns: ArrayLike, alpha: float, beta: float, low: float, high: float) -> None:
    """Draw the values of `probability_path` for these arguments, against n or against position in `ns`."""
    path = probability_path(flips, ns, alpha, beta, low, high)
    _, ax = plt.subplots(figsize=(6, 3.6))
    ax.set_xscale("symlog", linthresh=1)  # logarithmic, with room for n = 0
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.plot(ns, path, ".-", markersize=4)
    ax.set(xlabel="flips, n", ylabel="probability", title=f"Posterior probability of {low} ≤ θ ≤ {high}")
