# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats
from scipy.special import softmax


# %%
def evidence(prior, likelihood):
    return np.average(likelihood, weights=prior)


def bayes_update(prior, likelihood):
    return np.multiply(prior, likelihood) / evidence(prior, likelihood)


def conjugate_update(alpha, beta, k, n):
    posterior = stats.beta(alpha + k, beta + (n - k))
    return posterior.args


# %%
def grid_posterior(grid, prior, k, n):
    with np.errstate(divide="ignore"):
        return softmax(stats.binom.logpmf(k, n, grid) + np.log(prior))


def most_probable(grid, weights):
    return float(grid[np.argsort(weights)[-1]])


# %%
def plot_grid_posterior(k, n):
    x = np.linspace(0, 1, 1000)
    fig, (top, bottom) = plt.subplots(2, 1, sharex=True)
    top.plot(x, stats.uniform.pdf(x))
    top.set_title("prior")
    bottom.plot(x, stats.beta.pdf(x, k + 1, n - k + 1))
    bottom.set_title("posterior")
    fig.tight_layout()
    plt.show()
    plt.close(fig)
