# %%
import warnings
import matplotlib.pyplot as plt
import numpy as np
import scipy.stats


# %%
def bernoulli_likelihood(flip, bias):
    print("likelihood of", flip)
    return flip * bias + (1 - flip) * (1 - bias)


def simulate_flips(bias, how_many):
    sides = np.random.choice(["H", "T"], how_many, p=[bias, 1 - bias])
    print(sides[:10])
    return np.where(sides == "H", 1, 0).astype(np.uint8)


# %%
class BetaPosterior:
    def __init__(self, a0, b0):
        self.alpha = a0
        self.beta = b0

    def update(self, obs):
        if len(obs) == 0:
            warnings.warn("no flips, nothing to learn")
            return
        obs.sort()
        tails = int(np.searchsorted(obs, 1))
        self.beta += tails
        self.alpha += len(obs) - tails
        print("now", self.alpha, self.beta)

    def pdf(self, t):
        return scipy.stats.beta(self.alpha, self.beta).pdf(t).tolist()

    def mean(self):
        return float(scipy.stats.beta.mean(self.alpha, self.beta))

    def std(self):
        return float(scipy.stats.beta.var(self.alpha, self.beta)) ** 0.5


# %%
def plot_posteriors(obs, ns, a0, b0):
    t = np.linspace(0.0025, 0.9975, 400)
    for n in ns:
        p = BetaPosterior(a0, b0)
        p.update(obs[:n])
        plt.figure()
        plt.scatter(t, p.pdf(t), s=4)
        plt.axvline(p.mean(), color="red")
        plt.title(f"after {n} flips")
        plt.show()
        plt.close()
