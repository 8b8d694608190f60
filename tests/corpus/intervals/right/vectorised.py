# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import betainc, betaincinv


# %%
def coverage_interval(a, b, h, m, mass):
    return betaincinv(a + h, b + m - h, 0.5 + np.array([-0.5, 0.5]) * mass)


def interval_probability(a, b, h, m, lo, hi):
    return np.diff(betainc(a + h, b + m - h, [lo, hi])).squeeze()


def probability_path(y, sizes, a, b, lo, hi):
    h = np.r_[0, y.cumsum()][sizes]
    return betainc(a + h, b + sizes - h, hi) - betainc(a + h, b + sizes - h, lo)


# %%
def coverage_rate(p, a, b, m, mass, reps):
    rng = np.random.default_rng(2023)
    h = (rng.random((reps, m)) < p).sum(1)
    # p is inside the interval just when its cdf value is within mass / 2 of one half
    return np.asarray((abs(betainc(a + h, b + m - h, p) - 0.5) <= mass / 2).mean())


# %%
def plot_probability_path(y, sizes, a, b, lo, hi):
    plt.step(sizes, probability_path(y, sizes, a, b, lo, hi), where="post")
    plt.xscale("symlog")
