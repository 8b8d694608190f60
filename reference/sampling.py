"""Two samplers, Metropolis and likelihood weighting, and the comparison of draws with an exact posterior."""

import math
import random
from collections.abc import Callable, Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from .bayes_net import Network, topological_order


def log_posterior(theta: float, alpha: float, beta: float, k: int, n: int) -> float:
    """Return the log of a coin's posterior density at theta, without its constant. Outside (0, 1) it is -inf."""
    if not (alpha > 0 and beta > 0 and 0 <= k <= n):
        raise ValueError(f"Need a positive prior and 0 <= k <= n, not Beta({alpha}, {beta}), k = {k}, n = {n}.")
    if theta <= 0 or theta >= 1:
        return -math.inf
    return (alpha + k - 1) * math.log(theta) + (beta + (n - k) - 1) * math.log1p(-theta)


def metropolis(log_density: Callable[[float], float], start: float, step: float, n: int) -> np.ndarray:
    """Return the state after each of n Metropolis steps. A proposal is normal, with standard deviation `step`."""
    if not math.isfinite(current := log_density(start)):
        raise ValueError(f"The chain must start where the density is positive, and not at {start}.")
    rng, states = np.random.default_rng(), np.full(n + 1, float(start))
    for index in range(n):
        proposal = rng.normal(states[index], step)
        proposed = log_density(proposal)
        # Minus the log of a uniform draw is exponential.
        if current - proposed < rng.exponential():
            states[index + 1], current = proposal, proposed
        else:
            states[index + 1] = states[index]
    return states[1:]


def largest_gap(draws: ArrayLike, a: float, b: float, grid: ArrayLike) -> float:
    """Return the largest gap, over `grid`, between the distribution functions of the draws and of Beta(a, b)."""
    if not len(ordered := np.sort(draws)):
        raise ValueError("Need at least one draw.")
    shares = np.searchsorted(ordered, grid, side="right") / len(ordered)
    return float(np.max(np.abs(shares - special.betainc(a, b, np.clip(grid, 0, 1)))))


def plot_draws(draws: ArrayLike, a: float, b: float) -> None:
    """Draw the density of Beta(a, b) over a histogram of the draws, which has 20 equal bins from 0 to 1."""
    x = np.linspace(0, 1, 401)
    _, ax = plt.subplots(figsize=(6, 3.6))
    ax.hist(draws, np.linspace(0, 1, 21).tolist(), density=True, alpha=0.5, label="draws")
    ax.plot(x, np.exp(special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b)), label="exact")
    ax.set(xlabel="θ", ylabel="density")
    ax.legend()


def sample_weight(net: Network, sample: Mapping[str, Any], evidence: Mapping[str, Any]) -> float:
    """Return the probability of the observed nodes' states, each given its parents' states in `sample`."""
    return math.prod(_row(net, node, sample)[net[node]["states"].index(state)] for node, state in evidence.items())


def likelihood_weighting(net: Network, variable: str, evidence: Mapping[str, Any], n: int) -> dict[Any, float]:
    """Estimate {state: probability} of `variable` given `evidence`, from n weighted samples.

    The nodes of `net` may come in any order.
    """
    if unknown := [node for node in [variable, *evidence] if node not in net]:
        raise ValueError(f"The network has no node {unknown[0]}.")
    if wrong := [node for node, state in evidence.items() if state not in net[node]["states"]]:
        raise ValueError(f"The node {wrong[0]} has no state {evidence[wrong[0]]}.")
    rng, totals = random.Random(), dict.fromkeys(net[variable]["states"], 0.0)
    hidden = [node for node in topological_order(net) if node not in evidence]
    for _ in range(n):
        sample = dict(evidence)
        for node in hidden:
            [sample[node]] = rng.choices(net[node]["states"], _row(net, node, sample))
        totals[sample[variable]] += sample_weight(net, sample, evidence)
    if not (total := sum(totals.values())):
        raise ValueError(f"All {n} samples have weight 0, so the evidence is impossible or needs more of them.")
    return {state: weight / total for state, weight in totals.items()}


def _row(net: Network, node: str, sample: Mapping[str, Any]) -> list[float]:
    return net[node]["cpt"][tuple(sample[parent] for parent in net[node]["parents"])]
