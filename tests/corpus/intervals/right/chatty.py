# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import beta as B


# %%
def coverage_interval(a, b, k, n, level):
    a += k
    b += n - k
    lower, upper = B.ppf((1 - level) / 2, a, b), B.isf((1 - level) / 2, a, b)
    print(f"{level:.0%} interval: {lower:.3f} to {upper:.3f}")
    return [lower, upper]


def interval_probability(a, b, k, n, low, high):
    p = B.cdf(high, a + k, b + n - k) - B.cdf(low, a + k, b + n - k)
    print("probability", round(p, 4))
    return p


def probability_path(flips, ns, a, b, low, high):
    np.cumsum(flips, out=flips)
    return [interval_probability(a, b, flips[n - 1] if n > 0 else 0, n, low, high) for n in ns]


# %%
def coverage_rate(theta, a, b, n, level, trials):
    np.random.seed(42)
    ks = np.array([np.sum(np.random.rand(n) < theta) for _ in range(trials)])
    lower, upper = B.interval(level, a + ks, b + n - ks)
    misses = np.sum(theta < lower) + np.sum(theta > upper)
    print(misses, "misses out of", trials)
    return 1 - misses / trials


# %%
def plot_probability_path(flips, ns, a, b, low, high):
    path = probability_path(flips, ns, a, b, low, high)
    plt.scatter([str(n) for n in ns], path, c=path)
    plt.colorbar()
    plt.ylim(0, 1)
    plt.show()
