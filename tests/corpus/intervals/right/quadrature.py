# %%
from functools import cache
import matplotlib.pyplot as plt
import numpy as np
from scipy.integrate import quad
from scipy.optimize import brentq
from scipy.special import betaln, expit, log_expit, logit

rng = np.random.default_rng()


# %%
def area_below(t, a, b):
    """Posterior mass below log odds t; on that scale the density has no poles."""
    centre, width, constant = np.log(a / b), np.sqrt(1 / a + 1 / b), betaln(a, b)
    if t > centre:
        return 1 - tail_area(-t, b, a, width, constant)
    return tail_area(t, a, b, width, constant)


def tail_area(t, a, b, width, constant):
    def height(z):
        return np.exp(a * log_expit(t + width * z) + b * log_expit(-t - width * z) - constant)

    return width * quad(height, -np.inf, 0, epsabs=1e-12, epsrel=1e-9)[0]


@cache
def quantile(q, a, b):
    return expit(brentq(lambda t: area_below(t, a, b) - q, -700, 700, xtol=1e-10))


# %%
def coverage_interval(alpha, beta, k, n, level):
    return [quantile(q, alpha + k, beta + n - k) for q in ((1 - level) / 2, (1 + level) / 2)]


def interval_probability(alpha, beta, k, n, low, high):
    a, b = alpha + k, beta + n - k
    return area_below(logit(high), a, b) - area_below(logit(low), a, b)


def probability_path(flips, ns, alpha, beta, low, high):
    return [interval_probability(alpha, beta, np.count_nonzero(flips[:n]), n, low, high) for n in ns]


def coverage_rate(theta, alpha, beta, n, level, trials):
    ks, times = np.unique(rng.binomial(n, theta, trials), return_counts=True)
    inside = [abs(area_below(logit(theta), alpha + k, beta + n - k) - 0.5) <= level / 2 for k in ks]
    return times[inside].sum() / trials


# %%
def plot_probability_path(flips, ns, alpha, beta, low, high):
    plt.fill_between(ns, probability_path(flips, ns, alpha, beta, low, high), alpha=0.5)
    plt.show()
    plt.close()
