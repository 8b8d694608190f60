"""Optional hints for common mistakes. The notebook is a whole exercise without them."""

import math
from collections.abc import Callable
from typing import Any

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


@mistake(of="metropolis")
def rejections_dropped(log_density: Callable[[float], float], start: float, step: float, n: int) -> np.ndarray:
    """Your chain records only its moves. When a proposal is rejected, the current state is recorded again."""
    chain = solution.metropolis(log_density, start, step, 4 * n)
    return chain[1:][np.diff(chain) != 0][:n]


@mistake(of="largest_gap")
def sign_kept(draws: np.ndarray, a: float, b: float, grid: np.ndarray, *, variant: Any = (1, -1)) -> float:
    """You find the largest gap in one direction only. The draws may lie too high or too low."""
    return max(variant * (np.mean(draws <= x) - stats.beta.cdf(x, a, b)) for x in grid)


@mistake(of="largest_gap")
def ties_left_out(draws: np.ndarray, a: float, b: float, grid: np.ndarray) -> float:
    """You count the draws below x. Those equal to x count too."""
    return max(abs(np.mean(draws < x) - stats.beta.cdf(x, a, b)) for x in grid)


@mistake(of="sample_weight")
def every_node_weighed(net: dict[str, Any], sample: dict[str, str], evidence: dict[str, str]) -> float:
    """This is the joint probability of the whole sample. Only the observed nodes go into the weight."""
    return solution.sample_weight(net, sample, sample)


@mistake(of="sample_weight")
def probabilities_added(net: dict[str, Any], sample: dict[str, str], evidence: dict[str, str]) -> float:
    """You add the observed nodes' probabilities. How likely is it that all of them come out so?"""
    return math.fsum(solution.sample_weight(net, sample, {node: state}) for node, state in evidence.items())


@mistake(of="likelihood_weighting")
def weights_ignored(net: dict[str, Any], variable: str, evidence: dict[str, str], n: int) -> dict[str, float]:
    """Your samples all count the same, so evidence below the variable has no effect on it. Add up their weights."""
    clamped = dict(net)
    for node, seen in evidence.items():
        row = [float(state == seen) for state in net[node]["states"]]
        clamped[node] = {"states": net[node]["states"], "parents": [], "cpt": {(): row}}
    return solution.likelihood_weighting(clamped, variable, {}, n)
