# %%
import numpy as np
import pandas as pd
from scipy.stats import binom


# %%
def bayes_table(prior, likelihood):
    table = pd.DataFrame({"prior": prior, "likelihood": likelihood})
    table.index = [f"H{i + 1}" for i in range(len(table))]
    table["joint"] = table.prior * table.likelihood
    table["posterior"] = table.joint / table.joint.sum()
    return table


def evidence(prior, likelihood):
    return bayes_table(prior, likelihood)["joint"].sum()


def bayes_update(prior, likelihood):
    return bayes_table(prior, likelihood)["posterior"]


def conjugate_update(alpha, beta, k, n):
    return pd.Series({"alpha": alpha + k, "beta": beta + n - k})


# %%
def grid_posterior(grid, prior, k, n):
    logs = pd.Series(np.log(prior) + binom.logpmf(k, n, grid), index=grid)
    mass = np.exp(logs - logs.max())
    return mass / mass.sum()


def most_probable(grid, weights):
    return pd.Series(np.asarray(weights), index=grid).idxmax()


# %%
def plot_grid_posterior(k, n):
    return grid_posterior(np.linspace(0, 1, 1000), np.ones(1000), k, n).plot(title=f"{k} heads in {n}", grid=True)
