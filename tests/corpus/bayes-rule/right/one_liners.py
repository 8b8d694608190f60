# %%
import matplotlib.pyplot as plt
import numpy as np
from math import fsum
from operator import mul
from scipy.special import xlogy


# %%
def plot_grid_posterior(successes, trials, points=1000):
    t = np.linspace(0, 1, points)
    half = (t[1] - t[0]) / 2
    mass = grid_posterior(t, np.full(points, 1 / points), successes, trials)
    _, ax = plt.subplots()
    ax.stairs(mass, np.append(t - half, 1 + half))
    ax.twinx().plot(t, np.cumsum(mass), "r:", label="cumulative")
    plt.show()


# %%
normalise = lambda xs: list(np.divide(xs, fsum(xs)))
evidence = lambda *columns: fsum(map(mul, *columns))
bayes_update = lambda *columns: normalise(list(map(mul, *columns)))
conjugate_update = lambda a0, b0, s, t: (a0 + s, b0 + t - s)
most_probable = lambda xs, ws: sorted(zip(xs, ws), key=lambda pair: -pair[1])[0][0]


# %%
def grid_posterior(t, w, successes, trials):
    logs = xlogy(1, w) + xlogy(successes, t) + xlogy(trials - successes, 1 - t)
    return normalise(np.exp(logs - max(logs)))
