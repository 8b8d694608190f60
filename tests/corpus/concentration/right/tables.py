# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import scipy.stats as st


# %%
def posterior_mean(alpha, beta, k, n):
    return st.beta(alpha + k, beta + n - k).stats("m")


def posterior_variance(alpha, beta, k, n):
    return st.beta(alpha + k, beta + n - k).std() ** 2


def concentration_study(flips, ns, alpha, beta):
    k = pd.Series([flips[:n].sum() for n in ns], index=ns)
    law = st.beta(alpha + k.values, beta + ns - k.values)
    table = pd.DataFrame({q: law.ppf(q) for q in (0.05, 0.25, 0.5, 0.75, 0.95)}, index=ns)
    return {"mean": pd.Series(law.mean(), ns), "std": pd.Series(law.std(), ns), "quantiles": table.to_numpy()}


def flips_needed(theta, std):
    return -(-theta * (1 - theta) // std**2)


# %%
def plot_moments(flips, ns, alpha, beta):
    study = concentration_study(flips, ns, alpha, beta)
    pd.DataFrame({"mean": study["mean"], "std": study["std"]}).plot(secondary_y="std", marker="o")


def plot_boxes(flips, ns, alpha, beta):
    rows = concentration_study(flips, ns, alpha, beta)["quantiles"]
    pd.DataFrame(np.transpose(rows), columns=[str(n) for n in ns]).plot.box(whis=(0, 100))
    plt.show()
