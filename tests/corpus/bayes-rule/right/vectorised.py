# %%
import numpy as np
from matplotlib import pyplot as plt


# %%
def evidence(p, lik):
    return p @ lik


def bayes_update(p, lik):
    joint = p * lik
    return joint / joint.sum()


def conjugate_update(a, b, heads, flips):
    return np.array([a, b]) + np.array([heads, flips - heads])


# %%
def grid_posterior(thetas, w, heads, flips):
    # log(0) warns, but -inf is the value we want
    score = np.log(w)
    if heads:
        score = score + heads * np.log(thetas)
    if flips - heads:
        score = score + (flips - heads) * np.log1p(-thetas)
    post = np.exp(score - score.max())
    return post / post.sum()


def most_probable(thetas, w):
    return thetas[w.argmax()]


# %%
def plot_grid_posterior(heads, flips):
    thetas, step = np.linspace(0, 1, 1000, retstep=True)
    density = grid_posterior(thetas, np.ones(1000), heads, flips) / step
    fig, ax = plt.subplots()
    ax.fill_between(thetas, density, alpha=0.4)
    ax.axvline(thetas[density.argmax()], ls="--")
    return fig
