# %%
import math
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats


# %%
def posterior_mean(a, b, heads, total):
    a += heads
    b += total - heads
    print("posterior is Beta", a, b)
    return a / (a + b)


def posterior_variance(a, b, heads, total):
    a = float(a + heads)
    b = float(b + total - heads)
    return a * b / ((a + b) ** 2 * (a + b + 1))


def concentration_study(data, ns, a, b):
    np.cumsum(data, out=data)
    out = {"mean": np.zeros(len(ns)), "std": np.zeros(len(ns)), "quantiles": np.zeros((len(ns), 5))}
    for i, n in enumerate(ns):
        heads = data[n - 1] if n else 0
        out["mean"][i] = posterior_mean(a, b, heads, n)
        out["std"][i] = np.sqrt(posterior_variance(a, b, heads, n))
        out["quantiles"][i] = stats.beta.ppf([0.05, 0.25, 0.5, 0.75, 0.95], a + heads, b + n - heads)
    return out


def flips_needed(theta, std):
    n = math.ceil(theta * (1 - theta) / std / std)
    print(f"You need {n:,} flips")
    return n


# %%
def plot_moments(data, ns, a, b):
    out = concentration_study(data, ns, a, b)
    x = np.arange(len(ns))
    plt.bar(x - 0.2, out["mean"], 0.4)
    plt.bar(x + 0.2, out["std"], 0.4)
    plt.xticks(x, ns)
    plt.close()


def plot_boxes(data, ns, a, b):
    q = concentration_study(data, ns, a, b)["quantiles"]
    names = [f"n={n}" for n in ns]
    plt.bar(names, q[:, 3] - q[:, 1], bottom=q[:, 1], width=0.5, alpha=0.5)
    plt.errorbar(names, q[:, 2], yerr=[q[:, 2] - q[:, 0], q[:, 4] - q[:, 2]], fmt="k_", markersize=20, capsize=4)
    plt.show()
    plt.close()
