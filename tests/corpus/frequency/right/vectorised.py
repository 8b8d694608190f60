# %%
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(2024)


# %%
def pmf_table(n, p):
    table = np.ones(1)
    for _ in range(n):
        table = np.convolve(table, [1 - p, p])
    return table


def binomial_pmf(k, n, p):
    return pmf_table(n, p)[k]


def indicator_variance(k, n, p):
    table = pmf_table(n, p)
    return table[k] * np.delete(table, k).sum()


# %%
class Frequentist:
    def __init__(self, p, length, repeats):
        self.p, self.shape = p, (repeats, length)

    def draw(self):
        self.heads = (rng.random(self.shape) < self.p).sum(axis=1)
        return self.heads

    def fraction(self, k):
        return np.mean(self.heads == k)


# %%
def compare(settings, k):
    rows = [(pmf_table(n, p)[k : k + 1].sum(), np.mean(rng.binomial(n, p, reps) == k)) for p, n, reps in settings]
    return np.array(rows).T


def plot_comparison(p, n, reps):
    ks = np.arange(n + 1)
    fig, ax = plt.subplots()
    ax.bar(ks - 0.2, pmf_table(n, p), width=0.4)
    ax.bar(ks + 0.2, np.bincount(rng.binomial(n, p, reps), minlength=n + 1) / reps, width=0.4)
    return fig
