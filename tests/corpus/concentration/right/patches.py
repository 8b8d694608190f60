# %%
import math
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.patches import Rectangle
from scipy.stats import beta as law


# %%
def posterior_mean(a0: float, b0: float, s: int, t: int) -> float:
    weight = t / (a0 + b0 + t)
    return (1 - weight) * a0 / (a0 + b0) + (weight * s / t if t else 0)


posterior_variance = lambda a0, b0, s, t: float(law.stats(a0 + s, b0 + t - s, moments="v"))
flips_needed = lambda p, sd: math.ceil((math.sqrt(p - p * p) / sd) ** 2)


def concentration_study(tosses, stops, a, b):
    rows = []
    for batch in np.split(tosses, stops)[:-1]:
        a, b = a + (batch == 1).sum(), b + (batch == 0).sum()
        outer, inner = law.interval(0.9, a, b), law.interval(0.5, a, b)
        rows.append((law.mean(a, b), law.std(a, b), (outer[0], inner[0], law.median(a, b), inner[1], outer[1])))
    return dict(zip(["mean", "std", "quantiles"], zip(*rows)))


# %%
def plot_moments(tosses, stops, a, b):
    study = concentration_study(tosses, stops, a, b)
    mean, sd = np.array(study["mean"]), np.array(study["std"])
    labels = list(map(str, stops))
    fig, axes = plt.subplot_mosaic([["mean", "std"]])
    axes["mean"].plot(labels, mean)
    axes["mean"].fill_between(labels, mean - sd, mean + sd, alpha=0.2)
    axes["std"].step(labels, sd, where="mid")
    plt.close(fig)
    return fig


def plot_boxes(tosses, stops, a, b):
    fig, ax = plt.subplots()
    for x, q in enumerate(concentration_study(tosses, stops, a, b)["quantiles"], start=1):
        ax.add_patch(Rectangle((x - 0.25, q[1]), 0.5, q[3] - q[1], fill=False))
        ax.vlines([x, x], [q[0], q[3]], [q[1], q[4]])
        ax.scatter(x, q[2], color="C1")
    ax.set_xticks(range(1, len(stops) + 1), stops)
    plt.close(fig)
    return fig
