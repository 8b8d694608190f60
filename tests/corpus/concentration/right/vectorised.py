# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import beta as Beta


# %%
def posterior_mean(a, b, h, m):
    return np.asarray((a + h) / (a + b + m))


def posterior_variance(a, b, h, m):
    a, b = np.asarray(a + h, float), np.asarray(b + m - h, float)
    return np.asarray(a * b / (a + b) ** 2 / (a + b + 1))


def concentration_study(y, sizes, a, b):
    h = np.insert(np.cumsum(y), 0, 0)[sizes]
    return {
        "n": sizes,
        "mean": posterior_mean(a, b, h, sizes),
        "std": posterior_variance(a, b, h, sizes) ** 0.5,
        "quantiles": Beta.ppf(np.c_[[0.05, 0.25, 0.5, 0.75, 0.95]], a + h, b + sizes - h).T,
    }


def flips_needed(p, target):
    return np.ceil(p * (1 - p) / target**2).astype(np.int64)


# %%
def plot_moments(*args):
    study = concentration_study(*args)
    ax = plt.gca()
    ax.plot(study["mean"], "b.-")
    ax.twinx().semilogy(study["std"], "r.-")


def plot_boxes(*args):
    # Five numbers are their own five-number summary when the whiskers span the range
    study = concentration_study(*args)
    plt.boxplot(study["quantiles"].T, whis=(0, 100), tick_labels=study["n"])
