"""Bayes' rule over a list of hypotheses, in closed form for a coin, and on a grid."""

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def evidence(prior: ArrayLike, likelihood: ArrayLike) -> float:
    """Return P(data), one number, over a finite list of hypotheses.

    `prior[i]` is the probability of hypothesis i, and these sum to 1.
    `likelihood[i]` is P(data | hypothesis i). Entries of either may be 0, or tiny.
    """
    # The law of total probability: average the likelihood, weighted by the prior.
    return float(np.dot(np.asarray(prior, dtype=float), np.asarray(likelihood, dtype=float)))


def bayes_update(prior: ArrayLike, likelihood: ArrayLike) -> np.ndarray:
    """Return the posterior probability of each hypothesis, as a sequence in the order of `prior`.

    The arguments are those of `evidence`. The data is possible under some hypothesis of positive prior.
    """
    total = evidence(prior, likelihood)
    if total == 0:
        raise ValueError("The data is impossible under every hypothesis that the prior allows.")
    return np.asarray(prior, dtype=float) * np.asarray(likelihood, dtype=float) / total


def _check_heads(k: int, n: int) -> None:
    if not 0 <= k <= n:
        raise ValueError(f"There cannot be {k} heads in {n} flips.")


def conjugate_update(alpha: float, beta: float, k: int, n: int) -> tuple[float, float]:
    """Return the posterior's two parameters, as a pair, after k heads in n flips.

    The prior is Beta(alpha, beta), whose parameters need not be whole. 0 <= k <= n, and n may be 0.
    """
    _check_heads(k, n)
    return alpha + k, beta + (n - k)


def grid_posterior(grid: ArrayLike, prior: ArrayLike, k: int, n: int) -> np.ndarray:
    """Return the posterior mass at each grid point after k heads in n flips: a sequence that sums to 1.

    `grid` holds the candidate values of theta. It may be coarse or uneven, and may include 0 and 1.
    `prior` holds one weight per point. The weights need not sum to 1, and some may be 0.
    0 <= k <= n, and n may be 0.

    Graded twice: for n up to 200, and for n from 5,000 to 100,000, where a plain product underflows.
    """
    _check_heads(k, n)
    theta = np.asarray(grid, dtype=float)
    # Add logarithms, since the product underflows. xlogy(0, 0) is 0, which agrees with 0 ** 0 = 1.
    with np.errstate(divide="ignore"):
        log_prior = np.log(np.asarray(prior, dtype=float))
    log_weights = log_prior + special.xlogy(k, theta) + special.xlog1py(n - k, -theta)
    if not np.isfinite(log_weights.max()):
        raise ValueError("The grid must lie in [0, 1], with no negative weight and some weight on a possible point.")
    # A common factor cancels in the end, so choose the one that makes the largest weight 1.
    weights = np.exp(log_weights - log_weights.max())
    return weights / weights.sum()


def most_probable(grid: ArrayLike, weights: ArrayLike) -> float:
    """Return the value in `grid` that has the largest weight.

    `weights` holds one weight per grid point. They need not sum to 1, and the largest is never tied.
    """
    return float(np.asarray(grid)[np.argmax(np.asarray(weights))])


def plot_grid_posterior(k: int, n: int) -> None:
    """Draw the posterior after k heads in n flips, from a flat prior.

    Put 1,000 evenly spaced values of theta, from 0 to 1, on the x axis.
    The y axis may show either the mass at each point or the density.
    """
    grid = np.linspace(0, 1, 1000)
    mass = grid_posterior(grid, np.ones_like(grid), k, n)
    _, ax = plt.subplots(figsize=(6, 3.6))
    ax.plot(grid, mass / (grid[1] - grid[0]))
    ax.set(xlabel="θ", ylabel="posterior density", title=f"Flat prior, {k:,} heads in {n:,} flips")
