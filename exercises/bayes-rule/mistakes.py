import math
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import solution
from scipy import special

from bayesgrade.author import mistake

GRID = np.linspace(0, 1, 1000)


def normalised(weights: np.ndarray) -> Any:
    return weights / np.sum(weights)


def log_likelihood(grid: np.ndarray, heads: Any, tails: Any) -> Any:
    return special.xlogy(heads, grid) + special.xlog1py(tails, -grid)


def log_ways(k: int, n: int) -> Any:
    return special.gammaln(n + 1) - special.gammaln(k + 1) - special.gammaln(n - k + 1)


def from_logs(logs: np.ndarray) -> Any:
    return normalised(np.exp(logs - logs.max()))


@mistake(of="evidence")
def likelihoods_summed(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You add up the likelihoods as they are, so the prior plays no part in P(data).
    How much should each hypothesis count?"""
    return likelihood.sum()


@mistake(of="evidence")
def likelihoods_averaged(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """Your P(data) is the plain average of the likelihoods, as if all hypotheses were equally probable.
    Let the prior say how much each one counts."""
    return likelihood.mean()


@mistake(of="evidence")
def weighted_and_averaged(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You take the mean of prior times likelihood, which divides by the number of hypotheses.
    The prior already sums to 1, so nothing is left to divide by."""
    return np.mean(prior * likelihood)


@mistake(of="evidence")
def one_term_only(prior: np.ndarray, likelihood: np.ndarray, *, variant: Any = (0, -1)) -> object:
    """Your P(data) holds the term of a single hypothesis. Does the loop return early, or overwrite its total
    where it should add to it?"""
    return (prior * likelihood)[variant]


@mistake(of="evidence")
def hypothesis_skipped(
    prior: np.ndarray, likelihood: np.ndarray, *, variant: Any = (slice(1, None), slice(-1), slice(2))
) -> object:
    """Your sum for P(data) leaves out hypotheses at one end of the list. Check that it runs over all of them,
    however many there are."""
    return np.sum((prior * likelihood)[variant])


@mistake(of="evidence")
def largest_term(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You keep only the largest product of prior and likelihood. The data can arise under every hypothesis,
    so they all contribute to P(data)."""
    return np.max(prior * likelihood)


@mistake(of="evidence")
def terms_multiplied(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You multiply the hypotheses' terms together. They are alternatives, of which just one is true:
    how do the probabilities of alternatives combine?"""
    return np.prod(prior * likelihood)


@mistake(of="evidence")
def likelihood_normalised(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You rescale the likelihoods to sum to 1. They are not a distribution over the hypotheses:
    use them as they are given."""
    return prior @ normalised(likelihood)


@mistake(of="bayes_update")
def not_divided(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You return prior times likelihood, which does not sum to 1. What is the denominator in Bayes' rule?"""
    return prior * likelihood


@mistake(of="bayes_update")
def prior_ignored(prior: np.ndarray, likelihood: np.ndarray, *, variant: Any = (True, False)) -> object:
    """Your posterior is proportional to the likelihood alone. The prior belongs in the numerator of Bayes' rule."""
    return likelihood / (likelihood.sum() if variant else prior @ likelihood)


@mistake(of="bayes_update")
def likelihood_ignored(prior: np.ndarray, likelihood: np.ndarray, *, variant: Any = (True, False)) -> object:
    """Your posterior is proportional to the prior alone, so the data changes nothing.
    The likelihood belongs in the numerator of Bayes' rule."""
    return prior / (1 if variant else prior @ likelihood)


@mistake(of="bayes_update")
def added(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You add the prior and the likelihood. How do P(hypothesis) and P(data | hypothesis) give the
    probability of both together?"""
    return normalised(prior + likelihood)


@mistake(of="bayes_update")
def scaled_to_length_one(prior: np.ndarray, likelihood: np.ndarray) -> object:
    """You divide by the vector's length, which makes the squares sum to 1. It is the probabilities that must."""
    return prior * likelihood / np.linalg.norm(prior * likelihood)


@mistake(of="bayes_update")
def evidence_changes_midway(prior: np.ndarray, likelihood: np.ndarray, *, variant: Any = (True, False)) -> object:
    """Your denominator changes from one hypothesis to the next, since you total the terms while you overwrite them.
    Find P(data) once, before you divide anything."""
    values = prior * likelihood if variant else prior
    for i in range(len(values)):
        values[i] = values[i] / values.sum() if variant else values[i] * likelihood[i] / (values @ likelihood)
    return values


@mistake(of="bayes_update")
def padded_denominator(
    prior: np.ndarray, likelihood: np.ndarray, *, variant: Any = (1e-8, 1e-9, 1e-10, 1e-12, 1e-15)
) -> object:
    """You add a small constant to the denominator. P(data) can be smaller still, and then the constant swamps it.
    The data is never impossible here, so no guard is needed."""
    return prior * likelihood / (prior @ likelihood + variant)


@mistake(of="conjugate_update")
def all_flips_as_tails(alpha: float, beta: float, k: int, n: int) -> object:
    """You add all `n` flips to `beta`. It should count only the tails: how many of those are there?"""
    return alpha + k, beta + n


@mistake(of="conjugate_update")
def heads_and_tails_swapped(alpha: float, beta: float, k: int, n: int) -> object:
    """You add the tails to `alpha` and the heads to `beta`. Which parameter is the power of θ?"""
    return alpha + n - k, beta + k


@mistake(of="conjugate_update")
def exponents_for_parameters(alpha: float, beta: float, k: int, n: int, *, variant: Any = (-1, 1)) -> object:
    """Both parameters are off by one. The density's exponents are its parameters minus 1, for the posterior
    just as for the prior, so the ones cancel."""
    return alpha + k + variant, beta + n - k + variant


@mistake(of="conjugate_update")
def prior_dropped(alpha: float, beta: float, k: int, n: int, *, variant: Any = (0, 1, 2)) -> object:
    """Your result does not depend on `alpha` and `beta`. Start from the prior that is passed in."""
    return variant + k, variant + n - k


@mistake(of="conjugate_update")
def tails_miscounted(
    alpha: float, beta: float, k: int, n: int, *, variant: Any = ((0, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (-1, -1))
) -> object:
    """The first parameter is right, but the second does not grow by the number of tails.
    How many tails are there among `n` flips with `k` heads?"""
    return alpha + k, beta + variant[0] * n + variant[1] * k


@mistake(of="conjugate_update")
def parameters_truncated(alpha: float, beta: float, k: int, n: int) -> object:
    """You cut the parameters down to whole numbers. A prior such as Beta(0.5, 0.5) must keep its fractions."""
    return int(alpha + k), int(beta + n - k)


@mistake(of="grid_posterior")
def underflow(
    grid: np.ndarray, prior: np.ndarray, k: int, n: int, *, variant: Any = ("powers", "floats", "comb", "pmf")
) -> object:
    """With thousands of flips the likelihood is too small for a float, or its coefficient too large, so nothing is
    left to normalise. Add logarithms, and use the fact that a common factor cancels to bring the largest weight
    near 1 before you leave log space."""
    if variant == "pmf":
        return normalised(prior * np.exp(log_ways(k, n) + log_likelihood(grid, k, n - k)))
    weights = prior * grid**k * (1 - grid) ** (n - k) * (math.exp(log_ways(k, n)) if variant == "comb" else 1)
    return (
        [weight / float(weights.sum()) for weight in weights.tolist()] if variant == "floats" else normalised(weights)
    )


@mistake(of="grid_posterior")
def zero_times_log_zero(grid: np.ndarray, prior: np.ndarray, k: int, n: int) -> object:
    """At θ = 0 with no heads, or θ = 1 with no tails, you compute 0 * log(0), which is NaN.
    The factor that it stands for is 0 ** 0 = 1: treat that case apart, or look up `scipy.special.xlogy`."""
    return from_logs(np.log(prior) + k * np.log(grid) + (n - k) * np.log(1 - grid))


@mistake(of="grid_posterior")
def logs_padded(
    grid: np.ndarray,
    prior: np.ndarray,
    k: int,
    n: int,
    *,
    variant: Any = ((1e-300, 0), (1e-12, 0), (1e-10, 1), (1e-9, 1), (1e-12, 1)),
) -> object:
    """You keep logarithms finite with a small constant, which gives mass to points that should have none, and shifts
    the rest. A logarithm of `-inf` does no harm: it turns back into exactly 0."""
    small, in_grid = variant
    logs = special.xlogy(k, grid + small * in_grid) + special.xlogy(n - k, 1 - grid + small * in_grid)
    return from_logs(np.log(prior + small) + logs)


@mistake(of="grid_posterior")
def ends_ruled_out(grid: np.ndarray, prior: np.ndarray, k: int, n: int) -> object:
    """You give θ = 0 and θ = 1 no mass whatever the data. With no heads θ = 0 fits perfectly,
    and so does θ = 1 with no tails."""
    return solution.grid_posterior(grid, prior * (grid > 0) * (grid < 1), k, n)


@mistake(of="grid_posterior")
def grid_prior_ignored(grid: np.ndarray, prior: np.ndarray, k: int, n: int) -> object:
    """The weights in `prior` have no effect: this is the posterior from a flat prior.
    Each point's likelihood must be combined with its own weight."""
    return solution.grid_posterior(grid, np.ones(len(grid)), k, n)


@mistake(of="grid_posterior")
def prior_not_logged(
    grid: np.ndarray, prior: np.ndarray, k: int, n: int, *, variant: Any = (np.asarray, normalised)
) -> object:
    """You add the prior itself to the log-likelihood. In log space every factor must be a logarithm, the prior too."""
    return from_logs(variant(prior) + log_likelihood(grid, k, n - k))


@mistake(of="grid_posterior")
def grid_all_flips_as_tails(grid: np.ndarray, prior: np.ndarray, k: int, n: int) -> object:
    """Your likelihood raises 1 - θ to the power `n`. That factor belongs to the tails alone: how many are there?"""
    return solution.grid_posterior(grid, prior, k, n + k)


@mistake(of="grid_posterior")
def grid_mirrored(grid: np.ndarray, prior: np.ndarray, k: int, n: int) -> object:
    """Heads and tails have changed places in your likelihood, so the peak is near 1 - k/n.
    θ is the probability of heads."""
    return solution.grid_posterior(grid, prior, n - k, n)


@mistake(of="grid_posterior")
def tails_left_out(grid: np.ndarray, prior: np.ndarray, k: int, n: int) -> object:
    """Your likelihood has the heads but not the tails. Each tail is evidence too, and has probability 1 - θ."""
    return solution.grid_posterior(grid, prior, k, k)


@mistake(of="grid_posterior")
def exponents_off_by_one(grid: np.ndarray, prior: np.ndarray, k: int, n: int, *, variant: Any = (-1, 1)) -> object:
    """The exponents of your likelihood are both off by one, as when a Beta density stands in for it.
    The likelihood has one factor for each flip."""
    return from_logs(np.log(prior) + log_likelihood(grid, k + variant, n - k + variant))


@mistake(of="grid_posterior")
def grid_not_normalised(
    grid: np.ndarray, prior: np.ndarray, k: int, n: int, *, variant: Any = ((0, 0), (0, 1), (1, 0), (1, 1))
) -> object:
    """You return prior times likelihood, which has the right shape but does not sum to 1.
    What is the last step of Bayes' rule?"""
    logs = variant[0] * log_ways(k, n) + log_likelihood(grid, k, n - k)
    return np.exp(logs) * (normalised(prior) if variant[1] else prior)


@mistake(of="grid_posterior")
def density_for_mass(grid: np.ndarray, prior: np.ndarray, k: int, n: int, *, variant: Any = (True, False)) -> object:
    """You scale by the grid's spacing, which gives a density with area 1. The task asks for the mass at each point,
    so the values themselves must sum to 1."""
    mass = solution.grid_posterior(grid, prior, k, n)
    return mass / (np.trapezoid(mass, grid) if variant else grid[1] - grid[0])


@mistake(of="grid_posterior")
def own_grid(grid: np.ndarray, prior: np.ndarray, k: int, n: int, *, variant: Any = (True, False)) -> object:
    """You compute on an evenly spaced grid of your own. Use the values in `grid`, which may be uneven."""
    low, high = (0, 1) if variant else (grid[0], grid[-1])
    return solution.grid_posterior(np.linspace(low, high, len(grid)), prior, k, n)


@mistake(of="grid_posterior")
def bases_mixed(grid: np.ndarray, prior: np.ndarray, k: int, n: int, *, variant: Any = (2, 10)) -> object:
    """You take logarithms to one base and undo them with another. `exp` undoes only the natural logarithm."""
    return from_logs((np.log(prior) + log_likelihood(grid, k, n - k)) / np.log(variant))


@mistake(of="grid_posterior")
def logs_normalised(grid: np.ndarray, prior: np.ndarray, k: int, n: int) -> object:
    """You divide the logarithms by their sum. Turn them back into weights first, and normalise those."""
    return normalised(np.log(prior) + log_likelihood(grid, k, n - k))


@mistake(of="most_probable")
def index_for_value(grid: np.ndarray, weights: np.ndarray) -> object:
    """You return the position of the largest weight. Which value of `grid` stands at that position?"""
    return weights.argmax()


@mistake(of="most_probable")
def weight_for_value(grid: np.ndarray, weights: np.ndarray, *, variant: Any = (np.asarray, normalised)) -> object:
    """You return the largest weight itself. The task asks for the value in `grid` that has it."""
    return variant(weights).max()


@mistake(of="most_probable")
def mean_for_mode(grid: np.ndarray, weights: np.ndarray, *, variant: Any = (np.asarray, normalised)) -> object:
    """You weight and add up the grid values, as for a mean. The task asks for the one value with the most weight."""
    return grid @ variant(weights)


@mistake(of="most_probable")
def least_probable(grid: np.ndarray, weights: np.ndarray) -> object:
    """You pick the value with the smallest weight. Check the direction of your comparison or sort."""
    return grid[weights.argmin()]


@mistake(of="most_probable")
def weights_ignored(grid: np.ndarray, weights: np.ndarray) -> object:
    """You always return the last and largest grid value. Compare the weights, and keep track of the best one so far."""
    return grid[-1]


@mistake(of="most_probable")
def even_grid_assumed(grid: np.ndarray, weights: np.ndarray, *, variant: Any = (0, 1)) -> object:
    """You work the value out from its position, as if the grid ran evenly from 0 to 1. Look it up in `grid`."""
    return weights.argmax() / (len(grid) - variant)


@mistake(of="most_probable")
def neighbour_of_peak(grid: np.ndarray, weights: np.ndarray, *, variant: Any = (-1, 1)) -> object:
    """You return the neighbour of the most probable value: an index is off by one."""
    return grid[weights.argmax() + variant]


@mistake(of="most_probable")
def end_not_searched(grid: np.ndarray, weights: np.ndarray, *, variant: Any = (slice(-1), slice(1, None))) -> object:
    """Your search misses the largest weight when it stands at one end of the grid. Check where your loop starts
    and stops."""
    return grid[variant][weights[variant].argmax()]


@mistake(of="plot_grid_posterior")
def worked_case_drawn(k: int, n: int) -> None:
    """You draw the posterior for 7 heads in 10 whatever the arguments. Use `k` and `n`."""
    solution.plot_grid_posterior(7, 10)


@mistake(of="plot_grid_posterior")
def prior_drawn(k: int, n: int) -> None:
    """Your curve is flat: it is the prior. Update it with the data before you draw it."""
    plt.plot(GRID, np.ones(1000))


@mistake(of="plot_grid_posterior")
def prior_not_flat(k: int, n: int, *, variant: Any = (1, -0.5)) -> None:
    """Your curve comes from a prior that is not flat, such as Beta(2, 2). Give every grid point the same weight."""
    plt.plot(GRID[1:-1], from_logs(log_likelihood(GRID[1:-1], k + variant, n - k + variant)))
