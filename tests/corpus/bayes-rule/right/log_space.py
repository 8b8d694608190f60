# %%
import numpy as np
from scipy.special import logsumexp, xlog1py, xlogy


def log(x):
    return xlogy(1, np.asarray(x, dtype=float))


# %%
def evidence(prior, likelihood):
    return np.array(np.exp(logsumexp(log(prior) + log(likelihood))))


def bayes_update(prior, likelihood):
    joint = log(prior) + log(likelihood)
    return np.exp(joint - logsumexp(joint))


def conjugate_update(alpha, beta, k, n):
    return np.array(alpha + k), np.array(beta + n - k)


# %%
def grid_posterior(grid, prior, k, n):
    joint = log(prior) + xlogy(k, grid) + xlog1py(n - k, -grid)
    return np.exp(joint - logsumexp(joint))


def most_probable(grid, weights):
    return grid[weights == weights.max()].squeeze()


# %%
import matplotlib.pyplot as plt


def plot_grid_posterior(k, n):
    grid = np.linspace(0, 1, 1000)
    plt.figure()
    plt.scatter(grid, grid_posterior(grid, np.ones_like(grid), k, n), s=3)
    plt.yscale("log")
    plt.ylim(1e-12, 1)
