# %%
from bisect import bisect_left
from collections import defaultdict
import matplotlib.pyplot as plt
import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc


# %%
def posterior_mean(α, β, k, n):
    return np.exp(np.log(α + k) - np.log(α + β + n))


def posterior_variance(α, β, k, n):
    return np.exp(np.log(α + k) + np.log(β + n - k) - 2 * np.log(α + β + n) - np.log1p(α + β + n))


def quantile(q, a, b):
    return np.exp(brentq(lambda t: betainc(a, b, np.exp(t)) - q, -740, 0, xtol=1e-13, maxiter=500))


def concentration_study(ys, ns, α, β):
    study = defaultdict(list)
    for n in ns:
        k = np.count_nonzero(ys[:n])
        study["mean"].append(posterior_mean(α, β, k, n))
        study["std"].append(posterior_variance(α, β, k, n) ** 0.5)
        study["quantiles"].append([quantile(q, α + k, β + n - k) for q in (0.05, 0.25, 0.5, 0.75, 0.95)])
    return study


def flips_needed(θ, σ):
    return bisect_left(range(10**15), True, lo=1, key=lambda n: θ * (1 - θ) / n <= σ * σ)


# %%
def plot_moments(ys, ns, α, β):
    study = concentration_study(ys, ns, α, β)
    fig, (top, bottom) = plt.subplots(2, sharex=True)
    top.errorbar(ns, study["mean"], yerr=study["std"], fmt="o")
    bottom.scatter(ns, study["std"])
    bottom.set(xscale="symlog", yscale="log")
    plt.show()


def plot_boxes(ys, ns, α, β):
    low, q1, median, q3, high = np.transpose(concentration_study(ys, ns, α, β)["quantiles"])
    rows = np.arange(1, len(ns) + 1)
    fig, ax = plt.subplots()
    ax.hlines(rows, low, high, color="k", zorder=0)
    ax.barh(rows, q3 - q1, left=q1, height=0.5)
    ax.vlines(median, rows - 0.25, rows + 0.25, color="w")
    ax.axvline(0.4, ls=":")
    ax.set_yticks(rows, ns)
    return ax
