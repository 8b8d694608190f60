# %%
import csv
import datetime
import random

import matplotlib.pyplot as plt
import pandas as pd
from scipy.stats import beta as Beta

# %%
people = {}
with open("visits.csv") as file:
    for row in csv.DictReader(file):
        day = datetime.date.fromisoformat(row["day"])
        person = people.setdefault(row["visitor"], {"visitor": int(row["visitor"]), "bought": False, "first_day": day})
        person["variant"] = row["variant"]
        person["first_day"] = min(person["first_day"], day)
        person["bought"] = person["bought"] or row["bought"] == "1"
visitors = pd.DataFrame(list(people.values()))


# %%
def count_buyers(table):
    found = {"n": {}, "k": {}}
    for page, bought in zip(table["variant"], table["bought"], strict=True):
        found["n"][page] = found["n"].get(page, 0) + 1
        found["k"][page] = found["k"].get(page, 0) + bought
    return pd.DataFrame(found)


# %%
def posterior_table(table, a0, b0):
    rows = []
    for page, row in table.iterrows():
        law = Beta(a0 + row.k, b0 + row.n - row.k)
        rows.append([page, *law.interval(0.9), law.mean(), *law.args])
    return pd.DataFrame(rows, columns=["variant", "low", "high", "mean", "a", "b"])


posteriors = posterior_table(count_buyers(visitors), 2, 18).set_index("variant")

# %%
xs = [0.05 + 0.15 * i / 99 for i in range(100)]
for page in "BA":
    plt.fill_between(xs, [Beta.pdf(x, posteriors.a[page], posteriors.b[page]) for x in xs], alpha=0.4, label=page)
plt.legend()


# %%
def probability_better(first, second):
    return Beta.cdf(Beta.ppf([(i + 0.5) / 500 for i in range(500)], *second), *first).mean()


# %%
reading = "c"


# %%
def lift_interval(first, second, size):
    random.seed(1)
    lifts = sorted(random.betavariate(*second) / random.betavariate(*first) - 1 for _ in range(size))
    return [lifts[size // 20], lifts[-size // 20]]
