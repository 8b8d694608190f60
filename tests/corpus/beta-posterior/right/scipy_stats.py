# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

np.random.seed(123)
# %%
bernoulli_likelihood = stats.bernoulli.pmf


def simulate_flips(theta, n):
    return stats.bernoulli.rvs(theta, size=n)


# %%
class BetaPosterior:
    def __init__(self, alpha=0.5, beta=0.5):
        self.alpha, self.beta = alpha, beta

    @property
    def law(self):
        return stats.beta(self.alpha, self.beta)

    def update(self, flips):
        self.alpha += np.sum(flips)
        self.beta += len(flips) - np.sum(flips)
        return self

    def pdf(self, theta):
        return self.law.pdf(theta)

    def mean(self):
        return self.law.mean()

    def std(self):
        return self.law.std()


# %%
def plot_posteriors(flips, ns, alpha, beta):
    x = np.linspace(0, 1, 1001)
    fig, ax = plt.subplots()
    ax.plot(x, stats.beta.pdf(x, alpha, beta), "k--", label="prior")
    for n in ns:
        k = flips[:n].sum()
        ax.plot(x, stats.beta.pdf(x, alpha + k, beta + n - k), label=f"n = {n}")
    ax.axvline(0.4, color="grey")
    return fig, ax
