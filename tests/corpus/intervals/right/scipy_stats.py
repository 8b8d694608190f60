# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

np.random.seed(0)


def posterior(alpha, beta, k, n):
    return stats.beta(alpha + k, beta + n - k)


# %%
def coverage_interval(alpha, beta, k, n, level=0.9):
    return posterior(alpha, beta, k, n).interval(level)


def interval_probability(alpha, beta, k, n, low, high):
    law = posterior(alpha, beta, k, n)
    return law.cdf(high) - law.cdf(low)


def probability_path(flips, ns, alpha, beta, low, high):
    return np.array([interval_probability(alpha, beta, flips[:n].sum(), n, low, high) for n in ns])


# %%
def coverage_rate(theta, alpha, beta, n, level, trials):
    low, high = posterior(alpha, beta, stats.binom.rvs(n, theta, size=trials), n).interval(level)
    return np.mean((low <= theta) & (theta <= high))


# %%
def plot_probability_path(flips, ns, alpha, beta, low, high):
    fig, ax = plt.subplots()
    ax.semilogx(ns, probability_path(flips, ns, alpha, beta, low, high), marker=".")
    ax.axhline(0.5, color="grey", ls="--")
    return fig


plot_probability_path(stats.bernoulli.rvs(0.4, size=1000), [1, 10, 100, 1000], 0.5, 0.5, 0.45, 0.55)
