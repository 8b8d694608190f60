# %%
from fractions import Fraction
from random import Random
import matplotlib.pyplot as plt
from scipy.stats import beta as beta_law

coin = Random(99)


# %%
def bernoulli_likelihood(y, theta):
    return (1 - Fraction(theta), Fraction(theta))[y]


def simulate_flips(theta, n):
    return tuple(coin.random() < theta for _ in range(n))


# %%
class BetaPosterior:
    __slots__ = ("alpha", "beta")

    def __init__(self, alpha, beta):
        self.alpha, self.beta = Fraction(alpha), Fraction(beta)

    def update(self, flips):
        flips = list(flips)
        self.alpha += flips.count(1)
        self.beta += flips.count(0)

    def pdf(self, theta):
        return beta_law.pdf(theta, float(self.alpha), float(self.beta))

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def std(self):
        second = self.mean() * (self.alpha + 1) / (self.alpha + self.beta + 1)
        return (second - self.mean() ** 2) ** 0.5


# %%
def plot_posteriors(flips, ns, alpha, beta):
    fig, axes = plt.subplots(len(ns), 1, squeeze=False, sharex=True)
    xs = [(i + 0.5) / 400 for i in range(400)]
    for ax, n in zip(axes.flat, ns):
        heads = int(sum(flips[:n]))
        ax.stairs(beta_law.pdf(xs, alpha + heads, beta + n - heads), [i / 400 for i in range(401)])
        ax.set_ylabel(f"n={n}")
    plt.show()
    plt.close(fig)
