# %%
import matplotlib.pyplot as plt
import numpy as np


# %%
def evidence(belief, fit):
    fit = np.asarray(fit, dtype=float)
    fit *= belief
    print("terms:", fit)
    return fit.sum()


def bayes_update(belief, fit):
    belief = np.asarray(belief, dtype=float)
    belief *= fit
    belief /= belief.sum()
    return belief


def conjugate_update(a, b, k, n):
    n -= k
    a += k
    b += n
    print(f"Beta({a}, {b})")
    return [float(a), float(b)]


# %%
def grid_posterior(grid, w, k, n):
    w = np.asarray(w, dtype=float)
    np.log(w, out=w)
    for count, chance in [(k, grid), (n - k, 1 - grid)]:
        if count > 0:
            w += count * np.log(chance)
    w -= w.max()
    np.exp(w, out=w)
    w /= w.sum()
    print("check, should be 1:", w.sum())
    return w


def most_probable(grid, w):
    w -= w.max()
    return grid[np.flatnonzero(w == 0)[0]]


# %%
def plot_grid_posterior(k, n):
    grid = np.linspace(0, 1, 1000)
    plt.bar(grid, grid_posterior(grid, np.ones(1000), k, n), width=0.001)
    plt.axhline(0.001, color="grey", label="prior")
    plt.legend()
    plt.close()
