# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import gammaln, xlog1py, xlogy


# %%
def log_pmf(k, n, θ):
    return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1) + xlogy(k, θ) + xlog1py(n - k, -θ)


def binomial_pmf(k, n, θ):
    return np.asarray(np.exp(log_pmf(k, n, θ)))


def indicator_variance(k, n, θ):
    return np.asarray(-np.exp(log_pmf(k, n, θ)) * np.expm1(log_pmf(k, n, θ)))


# %%
class Frequentist:
    def __init__(self, θ, n, I, seed=1234):
        self.θ, self.n, self.I = θ, n, I
        self.rng = np.random.default_rng(seed)

    def draw(self):
        self.ks = self.rng.binomial(self.n, self.θ, self.I).astype(float)
        return self.ks

    def fraction(self, k):
        return np.asarray((self.ks == k).sum() / self.I)


# %%
def compare(settings, k):
    out = np.zeros((2, len(settings)))
    for i, (θ, n, I) in enumerate(settings):
        f = Frequentist(θ, n, I)
        f.draw()
        out[:, i] = binomial_pmf(k, n, θ) if k <= n else 0, f.fraction(k)
    return out[0], out[1]


def plot_comparison(θ, n, I):
    f = Frequentist(θ, n, I)
    f.draw()
    ks = np.arange(n + 1)
    shares = np.array([f.fraction(k) for k in ks])
    plt.semilogy(ks, binomial_pmf(ks, n, θ))
    plt.errorbar(ks, shares, yerr=np.sqrt(shares * (1 - shares) / I), fmt="o", capsize=2)
