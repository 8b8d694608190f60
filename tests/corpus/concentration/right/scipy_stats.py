# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]


def posteriors(flips, ns, alpha, beta):
    return [stats.beta(alpha + flips[:n].sum(), beta + n - flips[:n].sum()) for n in ns]


# %%
def posterior_mean(alpha, beta, k, n):
    return stats.beta.mean(alpha + k, beta + n - k)


def posterior_variance(alpha, beta, k, n):
    return stats.beta.var(alpha + k, beta + n - k)


def concentration_study(flips, ns, alpha, beta):
    laws = posteriors(flips, ns, alpha, beta)
    return dict(mean=[d.mean() for d in laws], std=[d.std() for d in laws], quantiles=[d.ppf(LEVELS) for d in laws])


def flips_needed(theta, std):
    return np.ceil(stats.bernoulli.var(theta) / std**2)


# %%
def plot_moments(flips, ns, alpha, beta):
    laws = posteriors(flips, ns, alpha, beta)
    fig, (left, right) = plt.subplots(1, 2)
    left.semilogx(ns, [d.mean() for d in laws], "o-")
    left.axhline(0.4, ls="--")
    right.loglog(ns, [d.std() for d in laws], "o-")
    right.loglog(ns, 0.5 / np.sqrt(np.maximum(ns, 1)), ":")
    return fig


def plot_boxes(flips, ns, alpha, beta):
    keys = ["whislo", "q1", "med", "q3", "whishi"]
    boxes = [dict(zip(keys, d.ppf(LEVELS)), label=n) for d, n in zip(posteriors(flips, ns, alpha, beta), ns)]
    fig, ax = plt.subplots()
    ax.bxp(boxes, showfliers=False)
    return fig


# %%
np.random.seed(1)
plot_boxes(stats.bernoulli.rvs(0.4, size=5000), [1, 2, 5, 20, 100, 5000], 0.5, 0.5)
