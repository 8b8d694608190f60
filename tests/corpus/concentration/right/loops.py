# %%
import math
import matplotlib.pyplot as plt
from scipy.special import betaincinv


# %%
def posterior_mean(alpha, beta, k, n):
    return (alpha + k) / (alpha + beta + n)


def posterior_variance(alpha, beta, k, n):
    m = (alpha + k) / (alpha + beta + n)
    return m * (1 - m) / (alpha + beta + n + 1)


# %%
def concentration_study(flips, ns, alpha, beta):
    result = {"mean": [], "std": [], "quantiles": []}
    for n in ns:
        k = 0
        for i in range(n):
            k += flips[i]
        result["mean"].append(posterior_mean(alpha, beta, k, n))
        result["std"].append(math.sqrt(posterior_variance(alpha, beta, k, n)))
        result["quantiles"].append([betaincinv(alpha + k, beta + n - k, q) for q in [0.05, 0.25, 0.5, 0.75, 0.95]])
    return result


# %%
def flips_needed(theta, std):
    n = max(1, int(theta * (1 - theta) / std**2) - 2)
    while theta * (1 - theta) / n > std**2:
        n += 1
    return n


# %%
def plot_moments(flips, ns, alpha, beta):
    result = concentration_study(flips, ns, alpha, beta)
    plt.plot(ns, result["mean"], label="mean")
    plt.plot(ns, result["std"], label="std")
    plt.legend()
    plt.show()


def plot_boxes(flips, ns, alpha, beta):
    x = 0
    for q05, q25, q50, q75, q95 in concentration_study(flips, ns, alpha, beta)["quantiles"]:
        plt.plot([x - 0.3, x + 0.3, x + 0.3, x - 0.3, x - 0.3], [q25, q25, q75, q75, q25], "k")
        plt.plot([x - 0.3, x + 0.3], [q50, q50], "r")
        plt.plot([x, x], [q05, q25], "k")
        plt.plot([x, x], [q75, q95], "k")
        x += 1
    plt.xticks(range(len(ns)), ns)
    plt.show()
