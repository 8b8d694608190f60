"""Optional hints for common mistakes. The notebook is a whole exercise without them."""

import math
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import solution
from scipy import stats

from bayesgrade.author import mistake


@mistake(of="log_posterior")
def powers_one_too_high(theta: float, alpha: float, beta: float, k: int, n: int) -> float:
    """Both of your powers are 1 too high. Look at the exponents in the density of a Beta distribution."""
    return solution.log_posterior(theta, alpha + 1, beta + 1, k, n)


@mistake(of="log_posterior")
def prior_left_out(theta: float, alpha: float, beta: float, k: int, n: int) -> float:
    """This is the log of the likelihood alone. Where is the prior?"""
    return solution.log_posterior(theta, 1, 1, k, n)


@mistake(of="log_posterior")
def all_flips_as_tails(theta: float, alpha: float, beta: float, k: int, n: int) -> float:
    """The power of 1 - theta should count only the tails, and yours counts all n flips."""
    return solution.log_posterior(theta, alpha, beta, k, n + k)


@mistake(of="log_posterior")
def tails_as_heads(theta: float, alpha: float, beta: float, k: int, n: int) -> float:
    """You have heads and tails the wrong way round. Which of them has the probability theta?"""
    return solution.log_posterior(theta, alpha, beta, n - k, n)


@mistake(of="metropolis")
def rejections_dropped(log_density: Callable[[float], float], start: float, step: float, n: int) -> np.ndarray:
    """Your chain records only its moves. When a proposal is rejected, the current state is recorded again."""
    chain = solution.metropolis(log_density, start, step, 4 * n)
    return chain[1:][np.diff(chain) != 0][:n]


@mistake(of="metropolis")
def proposals_recorded(log_density: Callable[[float], float], start: float, step: float, n: int) -> np.ndarray:
    """Your chain holds every proposal, the rejected ones too. Record the state after you accept or reject."""
    return solution.metropolis(log_density, start, step, n) + np.random.default_rng().normal(0, step, n)


@mistake(of="metropolis")
def last_state_only(log_density: Callable[[float], float], start: float, step: float, n: int) -> float:
    """You return a single state. Record the state after each step, and return them all."""
    return solution.metropolis(log_density, start, step, n)[-1]


@mistake(of="metropolis")
def start_recorded(log_density: Callable[[float], float], start: float, step: float, n: int) -> np.ndarray:
    """Your chain has one state too many. Record the state after each step, and not `start` itself."""
    return solution.metropolis(log_density, start, step, n + 1)


@mistake(of="metropolis")
def step_as_variance(log_density: Callable[[float], float], start: float, step: float, n: int) -> np.ndarray:
    """Your proposals have the wrong size. `step` is their standard deviation, and not their variance."""
    return solution.metropolis(log_density, start, math.sqrt(step), n)


@mistake(of="largest_gap")
def sign_kept(draws: np.ndarray, a: float, b: float, grid: np.ndarray, *, variant: Any = (1, -1)) -> float:
    """You find the largest gap in one direction only. The draws may lie too high or too low."""
    return max(variant * (np.mean(draws <= x) - stats.beta.cdf(x, a, b)) for x in grid)


@mistake(of="largest_gap")
def ties_left_out(draws: np.ndarray, a: float, b: float, grid: np.ndarray) -> float:
    """You count the draws below x. Those equal to x count too."""
    return max(abs(np.mean(draws < x) - stats.beta.cdf(x, a, b)) for x in grid)


@mistake(of="largest_gap")
def density_for_distribution_function(draws: np.ndarray, a: float, b: float, grid: np.ndarray) -> float:
    """You compare the shares with the density. A share of draws up to x goes with the distribution function."""
    return max(abs(np.mean(draws <= x) - stats.beta.pdf(x, a, b)) for x in grid)


@mistake(of="largest_gap")
def mean_gap(draws: np.ndarray, a: float, b: float, grid: np.ndarray) -> float:
    """This is the mean of the gaps over the grid. The task asks for the largest."""
    return float(np.mean([solution.largest_gap(draws, a, b, [x]) for x in grid]))


def draw(
    draws: np.ndarray, curve: Callable[[np.ndarray], np.ndarray], span: Any = (0, 1), density: bool = True
) -> None:
    thetas = np.linspace(0, 1, 200)
    plt.hist(draws, bins=20, range=span, density=density)
    plt.plot(thetas, curve(thetas))


@mistake(of="plot_draws")
def counts_drawn(draws: np.ndarray, a: float, b: float) -> None:
    """Your bars show counts, so they cannot be compared with a density. Their area should be 1."""
    draw(draws, stats.beta(a, b).pdf, density=False)


@mistake(of="plot_draws")
def bins_span_the_draws(draws: np.ndarray, a: float, b: float) -> None:
    """Your bins run from the least draw to the greatest. They should run from 0 to 1."""
    draw(draws, stats.beta(a, b).pdf, span=None)


@mistake(of="plot_draws")
def distribution_function_drawn(draws: np.ndarray, a: float, b: float) -> None:
    """Your curve is the distribution function, which climbs from 0 to 1. Draw the density."""
    draw(draws, stats.beta(a, b).cdf)


@mistake(of="plot_draws")
def parameters_swapped(draws: np.ndarray, a: float, b: float) -> None:
    """Your curve is the mirror image of the density. Check the order of a and b."""
    draw(draws, stats.beta(b, a).pdf)


@mistake(of="sample_weight")
def every_node_weighed(net: dict[str, Any], sample: dict[str, str], evidence: dict[str, str]) -> float:
    """This is the joint probability of the whole sample. Only the observed nodes go into the weight."""
    return solution.sample_weight(net, sample, sample)


@mistake(of="sample_weight")
def probabilities_added(net: dict[str, Any], sample: dict[str, str], evidence: dict[str, str]) -> float:
    """You add the observed nodes' probabilities. How likely is it that all of them come out so?"""
    return math.fsum(solution.sample_weight(net, sample, {node: state}) for node, state in evidence.items())


@mistake(of="sample_weight")
def last_node_only(net: dict[str, Any], sample: dict[str, str], evidence: dict[str, str]) -> float:
    """Your weight is the probability of the last observed node alone. Each observed node adds a factor."""
    return solution.sample_weight(net, sample, dict(list(evidence.items())[-1:]))


@mistake(of="sample_weight")
def first_state_read(net: dict[str, Any], sample: dict[str, str], evidence: dict[str, str]) -> float:
    """You always read the first entry of a row. The observed state says which entry to read."""
    return solution.sample_weight(net, sample, {node: net[node]["states"][0] for node in evidence})


@mistake(of="likelihood_weighting")
def weights_ignored(net: dict[str, Any], variable: str, evidence: dict[str, str], n: int) -> dict[str, float]:
    """Your samples all count the same, so evidence below the variable has no effect on it. Add up their weights."""
    clamped = dict(net)
    for node, seen in evidence.items():
        row = [float(state == seen) for state in net[node]["states"]]
        clamped[node] = {"states": net[node]["states"], "parents": [], "cpt": {(): row}}
    return solution.likelihood_weighting(clamped, variable, {}, n)


@mistake(of="likelihood_weighting")
def evidence_ignored(net: dict[str, Any], variable: str, evidence: dict[str, str], n: int) -> dict[str, float]:
    """This is the variable's prior. Set each observed node to its state, and weigh the sample for it."""
    return solution.likelihood_weighting(net, variable, {}, n)


@mistake(of="likelihood_weighting")
def divided_by_n(net: dict[str, Any], variable: str, evidence: dict[str, str], n: int) -> dict[str, float]:
    """Your probabilities add up to less than 1. Divide by the total weight, and not by the number of samples."""
    chance, earlier = 1.0, dict[str, str]()
    for node, seen in evidence.items():
        chance *= solution.likelihood_weighting(net, node, earlier, n)[seen]
        earlier[node] = seen
    return {state: chance * it for state, it in solution.likelihood_weighting(net, variable, evidence, n).items()}


@mistake(of="likelihood_weighting")
def not_from_n_samples(net: dict[str, Any], variable: str, evidence: dict[str, str], n: int) -> dict[str, float]:
    """Your answer does not come from n samples. With a single sample, one state has all of the weight."""
    return solution.likelihood_weighting(net, variable, evidence, 5_000)
