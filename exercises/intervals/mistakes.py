from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import solution
from scipy import special

from bayesgrade.author import mistake

SLIPS = ((0, -1), (0, 1), (1, 0), (1, 1))  # where a wrong slice starts, and how far past n it stops


def quantiles(alpha: float, beta: float, k: int, n: int, *levels: Any) -> Any:
    return special.betaincinv(alpha + k, beta + n - k, levels)


def cdf(alpha: float, beta: float, k: int, n: int, theta: float) -> Any:
    return special.betainc(alpha + k, beta + n - k, theta)


def pdf(alpha: float, beta: float, k: int, n: int, theta: float) -> Any:
    a, b = alpha + k, beta + n - k
    return np.exp(special.xlogy(a - 1, theta) + special.xlog1py(b - 1, -theta) - special.betaln(a, b))


def bell(alpha: float, beta: float, k: int, n: int) -> Any:
    """The posterior's mean and standard deviation."""
    mean = (alpha + k) / (alpha + beta + n)
    return mean, np.sqrt(mean * (1 - mean) / (alpha + beta + n + 1))


def path(counts: Any, alpha: float, beta: float, low: float, high: float) -> Any:
    return [cdf(alpha, beta, k, n, high) - cdf(alpha, beta, k, n, low) for k, n in counts]


def ends(heads: Any, alpha: float, beta: float, n: int, level: float) -> Any:
    """The low and the high end of each sample's interval."""
    return special.betaincinv(alpha + heads, beta + n - heads, [[(1 - level) / 2], [(1 + level) / 2]])


def covered(theta: Any, heads: Any, alpha: float, beta: float, n: int, level: float) -> Any:
    low, high = ends(heads, alpha, beta, n, level)
    return np.mean((low <= theta) & (theta <= high))


@mistake(of="_posterior")
def all_flips_as_tails(alpha: float, beta: float, k: int, n: int) -> object:
    """Your posterior adds all n flips to `beta`. It should count only the tails: how many of those are there?"""
    return alpha + k, beta + n


@mistake(of="_posterior")
def tails_left_out(alpha: float, beta: float, k: int, n: int, *, variant: Any = (0, 1)) -> object:
    """Your posterior's second parameter does not grow by the number of tails. How many are there among n flips
    with k heads?"""
    return alpha + k, beta + variant * k


@mistake(of="_posterior")
def heads_and_tails_swapped(
    alpha: float, beta: float, k: int, n: int, *, variant: Any = ((1, -1), (-1, 1), (-1, -1))
) -> object:
    """Heads and tails have changed places on the way to your posterior. Its first parameter is `alpha` with the heads,
    and its second is `beta` with the tails."""
    return np.add([alpha, beta][:: variant[0]], [k, n - k][:: variant[1]])


@mistake(of="_posterior")
def data_ignored(alpha: float, beta: float, k: int, n: int) -> object:
    """This describes the prior: the flips have no effect. `alpha` and `beta` are the parameters before the data,
    so update them first."""
    return alpha, beta


@mistake(of="_posterior")
def prior_ignored(alpha: float, beta: float, k: int, n: int, *, variant: Any = (0, 0.5, 1)) -> object:
    """Your result rests on the flips alone, or on a fixed prior. Start from the `alpha` and `beta` that are
    passed in."""
    return np.add(variant, [k, n - k])


@mistake(of="_posterior")
def exponents_for_parameters(alpha: float, beta: float, k: int, n: int, *, variant: Any = (-1, 1)) -> object:
    """Both of your posterior's parameters are off by one. The density's exponents are its parameters minus 1,
    for the posterior just as for the prior, so the ones cancel."""
    return np.add([alpha + k, beta + n - k], variant)


@mistake(of="coverage_interval")
def whole_remainder_in_each_tail(alpha: float, beta: float, k: int, n: int, level: float) -> object:
    """Each tail of your interval holds 1 - level. How much should the two hold together?"""
    return quantiles(alpha, beta, k, n, 1 - level, level)


@mistake(of="coverage_interval")
def level_in_the_tails(alpha: float, beta: float, k: int, n: int, level: float) -> object:
    """Your interval leaves `level` in the tails, and holds only the rest. `level` is the probability inside."""
    return quantiles(alpha, beta, k, n, level / 2, 1 - level / 2)


@mistake(of="coverage_interval")
def level_ignored(alpha: float, beta: float, k: int, n: int, level: float, *, variant: Any = (0.9, 0.95)) -> object:
    """Your interval holds the same probability whatever `level` is. Work out the two tails from the argument."""
    return solution.coverage_interval(alpha, beta, k, n, variant)


@mistake(of="coverage_interval")
def upper_end_at_level(alpha: float, beta: float, k: int, n: int, level: float) -> object:
    """Your lower end is right, but the upper one is the quantile at `level`. The lower tail also lies below the
    upper end: how much is that in all?"""
    return quantiles(alpha, beta, k, n, (1 - level) / 2, level)


@mistake(of="coverage_interval")
def one_sided(alpha: float, beta: float, k: int, n: int, level: float, *, variant: Any = (0, 1)) -> object:
    """Your interval leaves all of the remaining probability in one tail. Share it equally between the two."""
    return quantiles(alpha, beta, k, n, variant * (1 - level), level + variant * (1 - level))


@mistake(of="coverage_interval")
def normal_interval(alpha: float, beta: float, k: int, n: int, level: float, *, variant: Any = (np.inf, 0.5)) -> object:
    """You go a number of standard deviations either side of the mean, as for a bell curve. The posterior is skewed:
    use its own quantiles."""
    mean, std = bell(alpha, beta, k, n)
    return np.clip(mean + std * special.ndtri([(1 - level) / 2, (1 + level) / 2]), 0.5 - variant, 0.5 + variant)


@mistake(of="coverage_interval")
def shortest_interval(alpha: float, beta: float, k: int, n: int, level: float) -> object:
    """You find the shortest interval, where the density is highest. The task asks for equal probability in the
    two tails, which differs for a skewed posterior."""
    below = np.linspace(0, 1 - level, 501)
    low, high = quantiles(alpha, beta, k, n, below, np.minimum(below + level, 1))
    return low[(high - low).argmin()], high[(high - low).argmin()]


@mistake(of="coverage_interval")
def not_inverted(alpha: float, beta: float, k: int, n: int, level: float, *, variant: Any = (cdf, pdf)) -> object:
    """You evaluate the cdf or the density at the tail probabilities, as if those were values of θ. You need to go from
    a probability to a θ, which is the inverse of the cdf."""
    return variant(alpha, beta, k, n, np.array([1 - level, 1 + level]) / 2)


@mistake(of="interval_probability")
def densities_subtracted(alpha: float, beta: float, k: int, n: int, low: float, high: float) -> object:
    """You subtract the densities at the two bounds. A probability is the area between them:
    which function gives the area up to a point?"""
    return pdf(alpha, beta, k, n, high) - pdf(alpha, beta, k, n, low)


@mistake(of="interval_probability")
def one_bound_only(
    alpha: float, beta: float, k: int, n: int, low: float, high: float, *, variant: Any = (True, False)
) -> object:
    """Only one of the two bounds affects your probability, so it takes in a whole tail. Remove what lies
    beyond the other bound."""
    return cdf(alpha, beta, k, n, high) if variant else 1 - cdf(alpha, beta, k, n, low)


@mistake(of="interval_probability")
def bounds_ignored(alpha: float, beta: float, k: int, n: int, low: float, high: float) -> object:
    """You always use the worked case's interval, 0.45 to 0.55. Use `low` and `high`."""
    return solution.interval_probability(alpha, beta, k, n, 0.45, 0.55)


@mistake(of="interval_probability")
def cdf_of_the_width(alpha: float, beta: float, k: int, n: int, low: float, high: float) -> object:
    """You take the cdf at the interval's width. Take it at each bound, and compare the two."""
    return cdf(alpha, beta, k, n, high - low)


@mistake(of="interval_probability")
def quantiles_subtracted(alpha: float, beta: float, k: int, n: int, low: float, high: float) -> object:
    """You treat the bounds as probabilities and look up their quantiles. They are values of θ, and you need
    the probability below each."""
    return np.diff(quantiles(alpha, beta, k, n, low, high))[0]


@mistake(of="interval_probability")
def normal_probability(alpha: float, beta: float, k: int, n: int, low: float, high: float) -> object:
    """You approximate the posterior by a bell curve, which is poor after few flips. Use the Beta's own cdf."""
    mean, std = bell(alpha, beta, k, n)
    return special.ndtr((high - mean) / std) - special.ndtr((low - mean) / std)


@mistake(of="interval_probability")
def one_rectangle(alpha: float, beta: float, k: int, n: int, low: float, high: float) -> object:
    """You multiply the density at the midpoint by the width, but the density is far from constant over the interval.
    The cdf gives the area exactly."""
    return pdf(alpha, beta, k, n, (low + high) / 2) * (high - low)


@mistake(of="probability_path")
def slice_off_by_one(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float, *, variant: Any = SLIPS
) -> object:
    """Your slice of `flips` is off by one. After n flips means exactly the first n entries, from index 0."""
    parts = [flips[variant[0] : n + variant[1]] for n in ns]
    return path([(part.sum(), len(part)) for part in parts], alpha, beta, low, high)


@mistake(of="probability_path")
def heads_off_by_one(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float, *, variant: Any = SLIPS
) -> object:
    """You count the heads in a stretch of `flips` that is off by one. After n flips means the entries at indices
    0 to n - 1, and a running total at index n already holds n + 1 of them."""
    return path([(flips[variant[0] : n + variant[1]].sum(), n) for n in ns], alpha, beta, low, high)


@mistake(of="probability_path")
def zero_wraps_round(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float) -> object:
    """At n = 0 you count the heads of all the flips: the index n - 1 is then -1, which means the last entry.
    With no flips there are no heads."""
    return path([(flips.cumsum()[n - 1], n) for n in ns], alpha, beta, low, high)


@mistake(of="probability_path")
def zero_left_out(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float) -> object:
    """You leave out n = 0. It has a value too: before any flips, the posterior is the prior."""
    return path([(flips[:n].sum(), n) for n in ns if n], alpha, beta, low, high)


@mistake(of="probability_path")
def all_flips_every_time(
    flips: np.ndarray,
    ns: np.ndarray,
    alpha: float,
    beta: float,
    low: float,
    high: float,
    *,
    variant: Any = (True, False),
) -> object:
    """You count the heads in all of `flips` for every n. Each n must see only the first n entries."""
    return path([(flips.sum(), len(flips) if variant else n) for n in ns], alpha, beta, low, high)


@mistake(of="probability_path")
def flips_counted_again(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float
) -> object:
    """Later values count the early flips again, since the totals carry over while each n starts from the first flip.
    Start from the prior each time, or add only the new flips."""
    return path(np.cumsum([(flips[:n].sum(), n) for n in ns], axis=0), alpha, beta, low, high)


@mistake(of="probability_path")
def only_new_flips(
    flips: np.ndarray,
    ns: np.ndarray,
    alpha: float,
    beta: float,
    low: float,
    high: float,
    *,
    variant: Any = (True, False),
) -> object:
    """Each value counts only the heads since the n before. It must rest on all of the first n flips."""
    parts = np.split(flips, ns)[:-1]
    return path(
        [(part.sum(), len(part) if variant else n) for part, n in zip(parts, ns, strict=True)], alpha, beta, low, high
    )


@mistake(of="probability_path")
def wrong_end_of_flips(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float) -> object:
    """You take the last n entries of `flips`. After n flips means the first n."""
    return path([(flips[-n:].sum(), n) for n in ns], alpha, beta, low, high)


@mistake(of="probability_path")
def position_for_n(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float, *, variant: Any = (0, 1)
) -> object:
    """You use each n's position in `ns` as the number of flips. Use the value that stands there."""
    return path([(flips[:n].sum(), n) for n in np.arange(len(ns)) + variant], alpha, beta, low, high)


@mistake(of="coverage_rate")
def theta_from_the_prior(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> object:
    """Your share comes out near `level` whatever `theta` is, as it does when each trial draws its own θ from the prior
    or the posterior. Here every trial flips the same coin, and checks that same `theta`."""
    thetas = np.random.beta(alpha, beta, trials)
    return covered(thetas, np.random.binomial(n, thetas), alpha, beta, n, level)


@mistake(of="coverage_rate")
def level_returned(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> object:
    """You return `level` itself. At a fixed θ the share of intervals that hold it can be quite different:
    simulate it."""
    return level


@mistake(of="coverage_rate")
def exact_and_rounded(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> object:
    """Your shares never vary: each is the exact probability, rounded to a whole number of trials. Simulate them."""
    chances = np.polynomial.polynomial.polypow([1 - theta, theta], n)
    hits = [covered(np.array([theta]), np.array([k]), alpha, beta, n, level) for k in range(n + 1)]
    return round(trials * float(chances @ hits)) / trials


@mistake(of="coverage_rate")
def misses_counted(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> object:
    """You count the intervals that miss θ. The task asks for the share that hold it."""
    return 1 - solution.coverage_rate(theta, alpha, beta, n, level, trials)


@mistake(of="coverage_rate")
def one_end_tested(
    theta: float, alpha: float, beta: float, n: int, level: float, trials: int, *, variant: Any = (0, 1)
) -> object:
    """You compare θ with one end of the interval only. It must be above the low end and also below the high one."""
    low, high = ends(np.random.binomial(n, theta, trials), alpha, beta, n, level)
    return np.mean(low <= theta if variant else theta <= high)


@mistake(of="coverage_rate")
def always_covered(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> object:
    """Every trial counts as a hit. Do you join the two comparisons with `or`, or test the posterior's own centre
    where you should test the true `theta`?"""
    return 1.0


@mistake(of="coverage_rate")
def estimate_tested(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> object:
    """You ask whether the interval holds the sample's own share of heads, k/n. Ask whether it holds the true
    `theta`."""
    heads = np.random.binomial(n, theta, trials)
    return covered(heads / n, heads, alpha, beta, n, level)


@mistake(of="coverage_rate")
def one_flip_too_few(
    theta: float, alpha: float, beta: float, n: int, level: float, trials: int, *, variant: Any = (0, 1)
) -> object:
    """Your samples have n - 1 flips. Check where the loop over the flips starts and stops."""
    return covered(theta, np.random.binomial(n - 1, theta, trials), alpha, beta, n - variant, level)


@mistake(of="coverage_rate")
def wrong_denominator(theta: float, alpha: float, beta: float, n: int, level: float, trials: int) -> object:
    """You divide the hits by `n`, the flips in one sample. The share is out of the number of trials."""
    return solution.coverage_rate(theta, alpha, beta, n, level, trials) * trials / n


@mistake(of="plot_probability_path")
def running_share_drawn(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, low: float, high: float, *, variant: Any = (0, 1)
) -> None:
    """You draw an estimate of θ itself. The path is the probability that θ lies between `low` and `high`."""
    plt.plot(ns, [(flips[:n].sum() + variant * alpha) / (n + variant * (alpha + beta)) for n in ns])
