"""Learning a coin's bias flip by flip: the Beta posterior."""

from collections.abc import Iterable

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def bernoulli_likelihood(y: int, theta: float) -> float:
    """Return the probability of one flip y (1 for heads, 0 for tails) when heads has probability theta.

    Both are single numbers, and theta may be 0 or 1.
    """
    if y not in (0, 1) or not 0 <= theta <= 1:
        raise ValueError(f"Need y = 0 or 1 and 0 <= theta <= 1, not y = {y}, theta = {theta}.")
    return theta**y * (1 - theta) ** (1 - y)


def simulate_flips(theta: float, n: int) -> np.ndarray:
    """Return a sequence of n independent flips, each heads with probability theta, as 0/1 or booleans.

    Heads is 1 or True. Every call must give fresh flips. theta may be 0 or 1, and n may be 0.
    """
    return np.random.default_rng().binomial(1, theta, size=n)


class BetaPosterior:
    """A Beta distribution over theta that learns from flips."""

    def __init__(self, alpha: float, beta: float) -> None:
        """Start from the prior Beta(alpha, beta), whose parameters are positive but need not be whole.

        The attributes `alpha` and `beta` must always hold the current parameters.
        """
        if not (alpha > 0 and beta > 0):
            raise ValueError(f"A Beta distribution needs positive parameters, not {alpha} and {beta}.")
        self.alpha = alpha
        self.beta = beta

    def update(self, flips: ArrayLike) -> None:
        """Take in an array of 0/1 flips (1 is heads), by changing `self.alpha` and `self.beta` in place.

        It may be called again with further flips, and `flips` may be empty.
        """
        outcomes = np.asarray(flips)
        heads, tails = int(np.sum(outcomes == 1)), int(np.sum(outcomes == 0))
        if heads + tails != outcomes.size:
            raise ValueError("Every flip must be 0 or 1.")
        self.alpha += heads
        self.beta += tails

    def pdf(self, theta: ArrayLike) -> float | np.ndarray:
        """Return the current density at theta: a number for a number, and one value per entry for an array.

        theta lies strictly between 0 and 1. The density must still be right after thousands of flips.
        """
        # The powers and the Beta function both underflow, though their ratio is moderate: use logarithms.
        x = np.asarray(theta, dtype=float)
        log_shape = special.xlogy(self.alpha - 1, x) + special.xlog1py(self.beta - 1, -x)
        return np.exp(log_shape - special.betaln(self.alpha, self.beta))

    def mean(self) -> float:
        """Return the mean of the current distribution."""
        return self.alpha / (self.alpha + self.beta)

    def std(self) -> float:
        """Return the standard deviation of the current distribution."""
        total = float(self.alpha + self.beta)
        return float(np.sqrt((self.alpha / total) * (self.beta / total) / (total + 1)))


def plot_posteriors(flips: ArrayLike, ns: Iterable[int], alpha: float, beta: float) -> None:
    """Draw one density curve for each n in `ns`: the posterior after the first n entries of `flips`.

    The prior is Beta(alpha, beta). `ns` increases, may start at 0, and ends within `flips`.
    Choose your own grid of theta, across the whole of (0, 1) and fine enough to show each peak.
    """
    outcomes = np.asarray(flips)
    _, ax = plt.subplots(figsize=(6, 3.6))
    for n in ns:
        if not 0 <= n <= len(outcomes):
            raise ValueError(f"Cannot take the first {n} of {len(outcomes)} flips.")
        posterior = BetaPosterior(alpha, beta)
        posterior.update(outcomes[:n])
        # An even grid, with more points at the peak. The density may be infinite at 0 and at 1.
        peak = posterior.mean() + posterior.std() * np.linspace(-5, 5, 101)
        grid = np.union1d(np.linspace(0.001, 0.999, 500), peak[(peak > 0.001) & (peak < 0.999)])
        ax.plot(grid, posterior.pdf(grid), label=f"n = {n:,}")
    ax.set(xlabel="θ", ylabel="density", title=f"Posteriors from the prior Beta({alpha}, {beta})")
    ax.legend()
