# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import bernoulli, binom

np.random.seed(0)
# %%
binomial_pmf = binom.pmf


def indicator_variance(k, n, theta):
    return bernoulli.var(min(binom.pmf(k, n, theta), 1))


# %%
class Frequentist:
    def __init__(self, theta, n, I):
        self.law = binom(n, theta)
        self.I = I
        self.sample = None

    def draw(self):
        self.sample = self.law.rvs(self.I)
        return self.sample.copy()

    def fraction(self, k):
        return np.count_nonzero(self.sample == k) / self.I


# %%
def compare(settings, k):
    thetas, ns, _ = zip(*settings)
    return binom.pmf(k, ns, thetas), [(binom.rvs(n, theta, size=I) == k).mean() for theta, n, I in settings]


# %%
def plot_comparison(theta, n, I):
    ks = np.arange(n + 1)
    plt.figure(figsize=(7, 4))
    plt.hist(binom.rvs(n, theta, size=I), bins=np.arange(n + 2) - 0.5, density=True, alpha=0.5)
    plt.plot(ks, binom.pmf(ks, n, theta), "ko")
    plt.axvline(n * theta, ls=":")
    plt.show()
