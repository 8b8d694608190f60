# %%
import numpy as np
import pandas as pd
import scipy.stats as st


# %%
def coverage_interval(alpha, beta, k, n, level):
    tails = pd.Series({"low": (1 - level) / 2, "high": (1 + level) / 2})
    return tails.map(st.beta(alpha + k, beta + n - k).ppf)


def interval_probability(alpha, beta, k, n, low, high):
    return st.beta.sf(low, alpha + k, beta + n - k) - st.beta.sf(high, alpha + k, beta + n - k)


def probability_path(flips, ns, alpha, beta, low, high):
    heads = pd.Series([0, *flips]).cumsum().loc[ns]
    return pd.Series(interval_probability(alpha, beta, heads.to_numpy(), np.array(ns), low, high), index=ns)


# %%
def coverage_rate(theta, alpha, beta, n, level, trials):
    df = pd.DataFrame({"k": np.random.binomial(n, theta, trials)})
    df["low"], df["high"] = st.beta.interval(level, alpha + df.k, beta + n - df.k)
    return len(df[(df.low <= theta) & (df.high >= theta)]) / len(df)


# %%
def plot_probability_path(flips, ns, alpha, beta, low, high):
    return probability_path(flips, ns, alpha, beta, low, high).plot(kind="bar", xlabel="n")
