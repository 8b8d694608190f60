# %%
import math
import random
import matplotlib.pyplot as plt


# %%
def binomial_pmf(k, n, theta):
    if k > n:
        return 0
    return math.comb(n, k) * theta**k * (1 - theta) ** (n - k)


# %%
class Frequentist:
    def __init__(self, theta, n, I):
        self.theta = theta
        self.n = n
        self.I = I

    def draw(self):
        self.counts = []
        for _ in range(self.I):
            heads = 0
            for _ in range(self.n):
                if random.random() < self.theta:
                    heads += 1
            self.counts.append(heads)
        return self.counts

    def fraction(self, k):
        return self.counts.count(k) / self.I


# %%
def indicator_variance(k, n, theta):
    p = binomial_pmf(k, n, theta)
    return p * (1 - p)


# %%
def compare(settings, k):
    theory, simulated = [], []
    for theta, n, I in settings:
        coin = Frequentist(theta, n, I)
        coin.draw()
        theory.append(binomial_pmf(k, n, theta))
        simulated.append(coin.fraction(k))
    return theory, simulated


# %%
def plot_comparison(theta, n, I):
    coin = Frequentist(theta, n, I)
    coin.draw()
    plt.plot([binomial_pmf(k, n, theta) for k in range(n + 1)], label="theory")
    plt.plot([coin.fraction(k) for k in range(n + 1)], "x", label="simulated")
    plt.legend()
    plt.show()


plot_comparison(0.7, 20, 1000)
