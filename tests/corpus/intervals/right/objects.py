# %%
from typing import NamedTuple
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats


class Interval(NamedTuple):
    low: float
    high: float


class Coin:
    def __init__(self, θ, seed=8):
        self.θ, self.rng = θ, np.random.default_rng(seed)

    def heads(self, n):
        return int(self.rng.binomial(1, self.θ, n).sum())


# %%
def coverage_interval(α, β, k, n, level) -> Interval:
    return Interval(*stats.beta.ppf([0.5 - level / 2, 0.5 + level / 2], α + k, β + n - k))


def interval_probability(α, β, k, n, low, high) -> float:
    below, upto = np.exp(stats.beta.logcdf([low, high], α + k, β + n - k))
    return upto - below


def probability_path(flips, ns, α, β, low, high) -> list[float]:
    path = []
    for batch in np.split(flips, ns)[:-1]:
        α, β = α + batch.sum(), β + len(batch) - batch.sum()
        path.append(interval_probability(α, β, 0, 0, low, high))
    return path


def coverage_rate(θ, α, β, n, level, trials) -> float:
    coin = Coin(θ)
    ks = [coin.heads(n) for _ in range(trials)]
    found = {k: coverage_interval(α, β, k, n, level) for k in set(ks)}
    return sum(found[k].low < θ < found[k].high for k in ks) / trials


# %%
def plot_probability_path(flips, ns, α, β, low, high):
    fig, ax = plt.subplots()
    ax.plot(ns, [(α + flips[:n].sum()) / (α + β + n) for n in ns], color="grey", label="posterior mean")
    ax.axhspan(low, high, alpha=0.1)
    ax.twinx().plot(ns, probability_path(flips, ns, α, β, low, high), "rs--")
    plt.close(fig)
    return fig
