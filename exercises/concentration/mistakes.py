import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import solution
from scipy import special

from bayesgrade.author import mistake

LEVELS = np.array([0.05, 0.25, 0.5, 0.75, 0.95])
SLIPS = ((0, -1), (0, 1), (1, 0), (1, 1))  # where a wrong slice starts, and how far past n it stops


def study(counts: Any, alpha: float, beta: float, levels: Any = LEVELS) -> Any:
    a, b = np.array([(alpha + k, beta + n - k) for k, n in counts]).T
    std = np.sqrt(a * b / (a + b + 1)) / (a + b)
    return {"mean": a / (a + b), "std": std, "quantiles": special.betaincinv(a[:, None], b[:, None], levels)}


def right(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, levels: Any = LEVELS) -> Any:
    return study([(flips[:n].sum(), n) for n in ns], alpha, beta, levels)


def moments(ns: np.ndarray, mean: Any, std: float) -> None:
    plt.plot(ns, mean)
    plt.plot(ns, std)


def boxes(rows: Any) -> None:
    plt.gca().bxp(
        [dict(zip(["whislo", "q1", "med", "q3", "whishi"], row, strict=True)) for row in rows], showfliers=False
    )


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
    """Heads and tails have changed places in your posterior. Its first parameter is `alpha` with the heads,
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


@mistake(of="posterior_mean")
def wrong_total(
    alpha: float, beta: float, k: int, n: int, *, variant: Any = ((0, 0, 0), (0, 1, 0), (1, 1, 1))
) -> object:
    """Your mean has the right numerator and the wrong denominator. What is the sum of the posterior's two
    parameters?"""
    return (alpha + k) / (n + np.dot(variant, [alpha, beta, 1]))


@mistake(of="posterior_mean")
def share_for_mean(alpha: float, beta: float, k: int, n: int) -> object:
    """Your mean is the share of heads, k/n. The posterior mean also takes in the prior."""
    return np.divide(k, n)


@mistake(of="posterior_mean")
def odds_for_mean(alpha: float, beta: float, k: int, n: int) -> object:
    """You divide one parameter by the other, which gives odds. A mean is a share of their total."""
    return (alpha + k) / (beta + n - k)


@mistake(of="posterior_mean")
def mode_for_mean(alpha: float, beta: float, k: int, n: int) -> object:
    """You take 1 from each of the posterior's parameters, which gives the mode, where the density peaks.
    The mean takes them as they are."""
    return (alpha + k - 1) / (alpha + beta + n - 2)


@mistake(of="posterior_mean")
def median_for_mean(alpha: float, beta: float, k: int, n: int) -> object:
    """Your mean is really the median. The two differ unless the density is symmetric."""
    return special.betaincinv(alpha + k, beta + n - k, 0.5)


@mistake(of="posterior_variance")
def last_factor_wrong(alpha: float, beta: float, k: int, n: int, *, variant: Any = (0, -1)) -> object:
    """Your variance is nearly right, but the last factor of its denominator is not. It is close to the sum of the
    two parameters without being equal to it: check the formula."""
    total = alpha + beta + n
    return solution.posterior_variance(alpha, beta, k, n) * (total + 1) / (total + variant)


@mistake(of="posterior_variance")
def denominator_wrong(alpha: float, beta: float, k: int, n: int, *, variant: Any = ((1, 1), (2, 0), (2, -1))) -> object:
    """The denominator of your variance is wrong. Check that it has both factors, which one is squared,
    and that brackets keep both below the line."""
    total = float(alpha + beta + n)
    return (alpha + k) * (beta + n - k) / total ** variant[0] / (total + 1) ** variant[1]


@mistake(of="posterior_variance")
def approximation(alpha: float, beta: float, k: int, n: int, *, variant: Any = (0, 1)) -> object:
    """You use θ(1 - θ)/n, which the variance only approaches as n grows. The task asks for the exact variance of
    the Beta posterior."""
    theta = (k + variant * alpha) / (n + variant * (alpha + beta))
    return theta * (1 - theta) / n


@mistake(of="posterior_variance")
def std_for_variance(alpha: float, beta: float, k: int, n: int) -> object:
    """You take a square root too many: where the variance is meant, you have the standard deviation."""
    return math.sqrt(solution.posterior_variance(alpha, beta, k, n))


@mistake(of="concentration_study")
def slice_off_by_one(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = SLIPS) -> object:
    """Your slice of `flips` is off by one. After n flips means exactly the first n entries, from index 0."""
    parts = [flips[variant[0] : n + variant[1]] for n in ns]
    return study([(part.sum(), len(part)) for part in parts], alpha, beta)


@mistake(of="concentration_study")
def heads_off_by_one(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = SLIPS) -> object:
    """You count the heads in a stretch of `flips` that is off by one. After n flips means the entries at indices
    0 to n - 1, and a running total at index n already holds n + 1 of them."""
    return study([(flips[variant[0] : n + variant[1]].sum(), n) for n in ns], alpha, beta)


@mistake(of="concentration_study")
def zero_wraps_round(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """At n = 0 you count the heads of all the flips: the index n - 1 is then -1, which means the last entry.
    With no flips there are no heads."""
    return study([(flips.cumsum()[n - 1], n) for n in ns], alpha, beta)


@mistake(of="concentration_study")
def zero_left_out(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """You leave out n = 0. It has a value too: before any flips, the posterior is the prior."""
    return study([(flips[:n].sum(), n) for n in ns if n], alpha, beta)


@mistake(of="concentration_study")
def all_flips_every_time(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = (True, False)
) -> object:
    """You count the heads in all of `flips` for every n. Each n must see only the first n entries."""
    return study([(flips.sum(), len(flips) if variant else n) for n in ns], alpha, beta)


@mistake(of="concentration_study")
def flips_counted_again(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """Later values count the early flips again, since the totals carry over while each n starts from the first flip.
    Start from the prior each time, or add only the new flips."""
    return study(np.cumsum([(flips[:n].sum(), n) for n in ns], axis=0), alpha, beta)


@mistake(of="concentration_study")
def only_new_flips(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = (True, False)
) -> object:
    """Each value counts only the heads since the n before. It must rest on all of the first n flips."""
    parts = np.split(flips, ns)[:-1]
    return study([(part.sum(), len(part) if variant else n) for part, n in zip(parts, ns, strict=True)], alpha, beta)


@mistake(of="concentration_study")
def wrong_end_of_flips(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """You take the last n entries of `flips`. After n flips means the first n."""
    return study([(flips[-n:].sum(), n) for n in ns], alpha, beta)


@mistake(of="concentration_study")
def position_for_n(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = (0, 1)) -> object:
    """You use each n's position in `ns` as the number of flips. Use the value that stands there."""
    return study([(flips[:n].sum(), n) for n in np.arange(len(ns)) + variant], alpha, beta)


@mistake(of="concentration_study")
def variance_for_std(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """Your standard deviations are variances. One step is left to get from the one to the other."""
    found = right(flips, ns, alpha, beta)
    return found | {"std": found["std"] ** 2}


@mistake(of="concentration_study")
def spread_of_the_flips(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """Your standard deviation is that of the flips themselves, which never shrinks. The task asks for that of θ,
    under the posterior."""
    return right(flips, ns, alpha, beta) | {"std": [flips[:n].std() for n in ns]}


@mistake(of="concentration_study")
def standard_error(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """You divide the standard deviation by √n. The posterior's own already shrinks as n grows."""
    found = right(flips, ns, alpha, beta)
    return found | {"std": found["std"] / np.sqrt(ns)}


@mistake(of="concentration_study")
def wrong_outer_levels(
    flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float, *, variant: Any = (0.025, 0.1, 0.01)
) -> object:
    """Your median and quartiles are right, but the outer quantiles are at other levels than 5% and 95%."""
    return right(flips, ns, alpha, beta, [variant, *LEVELS[1:4], 1 - variant])


@mistake(of="concentration_study")
def normal_quantiles(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """Your quantiles are those of a bell curve with the posterior's mean and spread. After few flips the posterior is
    skewed: use the Beta distribution's own quantiles."""
    found = right(flips, ns, alpha, beta)
    return found | {"quantiles": found["mean"][:, None] + found["std"][:, None] * special.ndtri(LEVELS)}


@mistake(of="concentration_study")
def cdf_for_quantiles(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> object:
    """You evaluate the cdf at the five levels, as if they were values of θ. A quantile goes the other way,
    from a probability to a θ."""
    rows = [special.betainc(alpha + flips[:n].sum(), beta + n - flips[:n].sum(), LEVELS) for n in ns]
    return right(flips, ns, alpha, beta) | {"quantiles": rows}


@mistake(of="flips_needed")
def rounded_down(theta: float, std: float) -> object:
    """You round down, which leaves the variance just above its target. Which way must you round to meet it?"""
    return math.floor(theta * (1 - theta) / std**2)


@mistake(of="flips_needed")
def rounded_to_nearest(theta: float, std: float) -> object:
    """You round to the nearest whole number, which is sometimes too few flips. The target must always be met."""
    return round(theta * (1 - theta) / std**2)


@mistake(of="flips_needed")
def not_rounded(theta: float, std: float) -> object:
    """You return the exact quotient. Flips come whole: which is the first whole number that is enough?"""
    return theta * (1 - theta) / std**2


@mistake(of="flips_needed")
def one_too_many(theta: float, std: float) -> object:
    """Your answer is one more than is needed. Do you add 1 after rounding up, or step once more after the test
    holds?"""
    return solution.flips_needed(theta, std) + 1


@mistake(of="flips_needed")
def std_not_squared(theta: float, std: float, *, variant: Any = (1, 0.5)) -> object:
    """You mix a variance with a standard deviation. θ(1 - θ)/n is a variance, so bring both sides to the same footing
    before you solve for n."""
    return math.ceil((theta * (1 - theta)) ** variant / std)


@mistake(of="flips_needed")
def wrong_flip_variance(theta: float, std: float, *, variant: Any = ((1, 0), (2, 2), (0.5, 0.5))) -> object:
    """You divide by the square of `std`, as you should, but what you divide is not the variance of one flip,
    θ(1 - θ)."""
    return math.ceil(theta ** variant[0] * (1 - theta) ** variant[1] / std**2)


@mistake(of="flips_needed")
def fair_coin_assumed(theta: float, std: float) -> object:
    """Your answer is for a fair coin, the worst case, whatever `theta` is. Use the argument."""
    return solution.flips_needed(0.5, std)


@mistake(of="plot_moments")
def prior_spread_drawn(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Your means are right, but the standard deviation that you draw is the prior's at every n."""
    moments(ns, right(flips, ns, alpha, beta)["mean"], right(flips, 0 * ns, alpha, beta)["std"])


@mistake(of="plot_boxes")
def default_whiskers(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Your boxes are right, but their whiskers follow matplotlib's default, which reaches up to 1.5 box lengths out.
    They must end at the 5% and 95% quantiles."""
    least, q1, median, q3, most = right(flips, ns, alpha, beta, [1e-4, *LEVELS[1:4], 1 - 1e-4])["quantiles"].T
    low, high = np.maximum(least, 2.5 * q1 - 1.5 * q3), np.minimum(most, 2.5 * q3 - 1.5 * q1)
    boxes(np.column_stack([low, q1, median, q3, high]))


@mistake(of="plot_boxes")
def mean_for_median(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """The line in each of your boxes marks the mean. A box plot marks the median."""
    found = right(flips, ns, alpha, beta)
    found["quantiles"][:, 2] = found["mean"]
    boxes(found["quantiles"])


@mistake(of="plot_boxes")
def boxes_from_moments(flips: np.ndarray, ns: np.ndarray, alpha: float, beta: float) -> None:
    """Your boxes reach one standard deviation from the mean, and their whiskers two. Build them from the quantiles."""
    found = right(flips, ns, alpha, beta)
    boxes(found["mean"][:, None] + found["std"][:, None] * np.arange(-2, 3))
