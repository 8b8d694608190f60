"""How fast a posterior concentrates: its variance falls as 1 / n."""

import math
from fractions import Fraction

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike
from scipy import special


def _posterior(alpha: float, beta: float, k: int, n: int) -> tuple[float, float]:
    """The parameters of the Beta posterior, as floats: products of large NumPy integers would overflow."""
    if not (alpha > 0 and beta > 0 and 0 <= k <= n):
        raise ValueError(f"Need a positive prior and 0 <= k <= n, not Beta({alpha}, {beta}), k = {k}, n = {n}.")
    return float(alpha + k), float(beta + (n - k))


def posterior_mean(alpha: float, beta: float, k: int, n: int) -> float:
    """Return the exact posterior mean of theta after k heads in n flips, from the prior Beta(alpha, beta).

    0 <= k <= n, and n may be 0.
    """
    a, b = _posterior(alpha, beta, k, n)
    return a / (a + b)


def posterior_variance(alpha: float, beta: float, k: int, n: int) -> float:
    """Return the exact posterior variance of theta after k heads in n flips, from the prior Beta(alpha, beta).

    0 <= k <= n, and n runs from 0 to 300,000.
    """
    a, b = _posterior(alpha, beta, k, n)
    return a * b / ((a + b) ** 2 * (a + b + 1))


def concentration_study(flips: ArrayLike, ns: ArrayLike, alpha: float, beta: float) -> dict[str, np.ndarray]:
    """Summarise the posterior after the first n entries of `flips`, for each n in `ns`.

    `flips` is an array of up to 300,000 values 0/1 (1 is heads), and the prior is Beta(alpha, beta).
    `ns` increases, may start at 0, and ends within `flips`. Return a dict of exact values, with three keys:

    "mean":      one posterior mean per n
    "std":       one posterior standard deviation per n
    "quantiles": one row per n, of the five posterior quantiles at 0.05, 0.25, 0.5, 0.75 and 0.95
    """
    outcomes, sizes = np.asarray(flips), np.asarray(ns, dtype=int)
    if np.any((outcomes != 0) & (outcomes != 1)) or np.any((sizes < 0) | (sizes > len(outcomes))):
        raise ValueError(f"Every flip must be 0 or 1, and every n between 0 and {len(outcomes)}.")
    heads = np.append(0, np.cumsum(outcomes, dtype=int))  # heads[n] counts the first n flips
    cases = [(alpha, beta, heads[n], n) for n in sizes]
    levels = [0.05, 0.25, 0.5, 0.75, 0.95]
    return {
        "mean": np.array([posterior_mean(*case) for case in cases]),
        "std": np.sqrt([posterior_variance(*case) for case in cases]),
        # betaincinv inverts the distribution function of a Beta distribution.
        "quantiles": np.array([special.betaincinv(*_posterior(*case), levels) for case in cases]),
    }


def flips_needed(theta: float, std: float) -> int:
    """Return the smallest whole n with theta * (1 - theta) / n <= std ** 2.

    0 < theta < 1, and std > 0 is the standard deviation to reach.
    """
    if not (0 <= theta <= 1 and std > 0):
        raise ValueError(f"Need 0 <= theta <= 1 and std > 0, not theta = {theta}, std = {std}.")
    # Take the decimals as written, or rounding could push an exact 100 up to 101.
    p, target = Fraction(str(theta)), Fraction(str(std))
    return max(1, math.ceil(p * (1 - p) / target**2))


def plot_moments(flips: ArrayLike, ns: ArrayLike, alpha: float, beta: float) -> None:
    """Draw two series: the posterior mean, and the posterior standard deviation, after each n in `ns`.

    The arguments are those of `concentration_study`. Plot against n or against position in `ns`, on one axes or two.
    """
    study = concentration_study(flips, ns, alpha, beta)
    _, ax = plt.subplots(figsize=(6, 3.6))
    ax.set_xscale("symlog", linthresh=1)  # logarithmic, with room for n = 0
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.plot(ns, study["mean"], "o-", markersize=4, label="mean")
    ax.plot(ns, study["std"], "s--", markersize=4, label="standard deviation")
    ax.set(xlabel="flips, n", ylabel="θ", title="The posterior's centre and spread")
    ax.legend()


def plot_boxes(flips: ArrayLike, ns: ArrayLike, alpha: float, beta: float) -> None:
    """Draw one box for each n in `ns`, in order, from the exact quantiles of the posterior after n flips.

    The arguments are those of `concentration_study`. Each box runs between the quartiles,
    marks the median, and has whiskers that end at the 5% and 95% quantiles.
    """
    quantiles = concentration_study(flips, ns, alpha, beta)["quantiles"]
    boxes = [dict(zip(["whislo", "q1", "med", "q3", "whishi"], row, strict=True)) for row in quantiles]
    _, ax = plt.subplots(figsize=(6, 3.6))
    ax.bxp(boxes, showfliers=False)
    ax.set_xticklabels([f"{n:,}" for n in np.asarray(ns)], rotation=45, ha="right", rotation_mode="anchor")
    ax.set(xlabel="flips, n", ylabel="θ", title="Posterior median, quartiles, and 5% and 95% quantiles")
