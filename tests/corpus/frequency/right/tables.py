# %%
import numpy as np
import pandas as pd
from scipy import stats


# %%
def binomial_pmf(k, n, theta):
    return stats.binom(n, theta).pmf(k)


def indicator_variance(k, n, theta):
    p = stats.binom(n, theta).pmf(k)
    return p - p**2


# %%
class Frequentist:
    def __init__(self, theta, n, I):
        self.theta, self.n, self.I = theta, n, I

    def draw(self):
        flips = np.random.default_rng().choice([0, 1], (self.I, self.n), p=[1 - self.theta, self.theta])
        heads = pd.DataFrame(flips, index=range(1, self.I + 1)).sum(axis="columns")
        self.shares = heads.value_counts(normalize=True)
        return heads

    def fraction(self, k):
        return self.shares.get(k, 0)


# %%
def compare(settings, k):
    df = pd.DataFrame(settings, columns=["theta", "n", "I"])
    df["theory"] = stats.binom.pmf(k, df.n, df.theta)
    df["simulated"] = [Frequentist(*setting).draw().eq(k).mean() for setting in settings]
    return df.theory, df.simulated


def plot_comparison(theta, n, I):
    df = pd.DataFrame({"theory": stats.binom.pmf(range(n + 1), n, theta)})
    df["simulated"] = Frequentist(theta, n, I).draw().value_counts(normalize=True)
    return df.fillna(0).plot.bar(xlabel="k", rot=0)
