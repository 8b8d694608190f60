# %%
import numpy as np
import pandas as pd
import scipy.stats as st


# %%
def bernoulli_likelihood(y, theta):
    return pd.Series({1: theta, 0: 1 - theta}).loc[y]


def simulate_flips(theta, n):
    return pd.Series(np.random.binomial(1, theta, n), index=range(1, n + 1), name="flip")


# %%
class BetaPosterior:
    def __init__(self, alpha, beta):
        self.alpha = alpha
        self.beta = beta

    def update(self, flips):
        counts = pd.Series(flips, dtype=int).value_counts()
        self.alpha += counts.get(1, 0)
        self.beta += counts.get(0, 0)

    def pdf(self, theta):
        values = st.beta.pdf(theta, self.alpha, self.beta)
        return pd.Series(values, index=theta) if np.ndim(theta) else values

    def mean(self):
        return st.beta.stats(self.alpha, self.beta, moments="m")

    def std(self):
        return np.sqrt(st.beta.stats(self.alpha, self.beta, moments="v"))


# %%
def plot_posteriors(flips, ns, alpha, beta):
    curves = pd.DataFrame(index=np.arange(0.002, 1, 0.002))
    for n in ns:
        curves[f"n = {n}"] = st.beta.pdf(curves.index, alpha + sum(flips[:n]), beta + n - sum(flips[:n]))
    curves.plot(xlabel="θ", ylabel="density")
