# %%
import numpy as np
import pandas as pd
from scipy import stats

visits = pd.read_csv("visits.csv", parse_dates=["day"])

# %%
visitors = visits.sort_values("day").drop_duplicates("visitor").rename(columns={"day": "first_day"})
visitors["bought"] = visitors["visitor"].isin(visits.query("bought == 1")["visitor"]).astype(int)
visitors = visitors.set_index("visitor")


# %%
def count_buyers(visitors):
    return pd.DataFrame({"k": visitors.groupby("variant").bought.sum(), "n": visitors.variant.value_counts()})


# %%
def posterior_table(counts, alpha, beta):
    counts["a"] = alpha + counts.k
    counts["b"] = beta + counts.n - counts.k
    counts["mean"] = counts.a / (counts.a + counts.b)
    counts["low"], counts["high"] = stats.beta.interval(0.9, counts.a, counts.b)
    return counts.drop(columns=["n", "k"])


posteriors = posterior_table(count_buyers(visitors), 2, 18)

# %%
grid = np.arange(0.05, 0.2, 0.0002)
curves = pd.DataFrame({f"Variant {it.Index}": stats.beta.pdf(grid, it.a, it.b) for it in posteriors.itertuples()}, grid)
curves.plot().axvline(posteriors["mean"].max(), linestyle=":")


# %%
def probability_better(old, new):
    return (np.random.beta(*new, 100_000) > np.random.beta(*old, 100_000)).mean()


# %%
reading = "C"


# %%
def lift_interval(old, new, draws):
    rates = pd.DataFrame({"old": stats.beta.rvs(*old, size=draws), "new": stats.beta.rvs(*new, size=draws)})
    return rates.eval("new / old - 1").quantile([0.05, 0.95])
