# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import betaln, xlogy

rng = np.random.default_rng(1)


# %%
def bernoulli_likelihood(y, θ):
    return np.asarray(np.exp(xlogy(y, θ) + xlogy(1 - y, 1 - θ)))


def simulate_flips(θ, n):
    return rng.random(n) < θ


# %%
def density(θ, a, b):
    return np.exp((a - 1) * np.log(θ) + (b - 1) * np.log1p(-θ) - betaln(a, b))


class BetaPosterior:
    def __init__(self, α, β):
        self.alpha, self.beta = float(α), float(β)

    def update(self, ys):
        tails, heads = np.bincount(np.asarray(ys, dtype=int), minlength=2)
        self.alpha, self.beta = self.alpha + heads, self.beta + tails

    def pdf(self, θ):
        return np.asarray(density(θ, self.alpha, self.beta))

    def mean(self):
        return np.asarray(1 / (1 + self.beta / self.alpha))

    def std(self):
        return np.sqrt(self.mean() * (1 - self.mean()) / (self.alpha + self.beta + 1))


# %%
def plot_posteriors(ys, ns, α, β):
    θ = np.linspace(0.001, 0.999, 800)
    ks = np.concatenate([[0], np.cumsum(ys)])[ns]
    plt.semilogy(θ, density(θ[:, None], α + ks, β + np.asarray(ns) - ks))
    plt.ylim(1e-3, None)
