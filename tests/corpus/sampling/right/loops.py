# %%
import math
import random
from collections import Counter

import matplotlib.pyplot as plt
from scipy.stats import beta as Beta


# %%
def log_posterior(t, a, b, heads, flips):
    if t <= 0 or t >= 1:
        return float("-inf")
    return (a - 1) * math.log(t) + (b - 1) * math.log(1 - t) + heads * math.log(t) + (flips - heads) * math.log(1 - t)


# %%
def metropolis(f, x, sd, length):
    random.seed(0)
    out = []
    while len(out) < length:
        y = random.gauss(x, sd)
        if f(y) >= f(x) or random.random() < math.exp(f(y) - f(x)):
            x = y
        out.append(x)
    return out


# %%
def largest_gap(draws, a, b, grid):
    return max(abs(sum(d <= x for d in draws) / len(draws) - Beta.cdf(x, a, b)) for x in grid)


# %%
def plot_draws(draws, a, b):
    bins = Counter(min(int(20 * d), 19) for d in draws)
    plt.bar([(i + 0.5) / 20 for i in range(20)], [20 * bins[i] / len(draws) for i in range(20)], width=0.05)
    xs = [i / 100 for i in range(101)]
    plt.plot(xs, Beta.pdf(xs, a, b), "r")
    plt.show()


# %%
def row_of(net, node, sample):
    return net[node]["cpt"][tuple([sample[p] for p in net[node]["parents"]])]


def sample_weight(net, sample, evidence):
    w = 1
    for node in evidence:
        w *= dict(zip(net[node]["states"], row_of(net, node, sample), strict=True))[sample[node]]
    return w


# %%
def likelihood_weighting(net, variable, evidence, n):
    totals = Counter()
    for _ in range(n):
        sample = {}
        for node in net:
            sample[node] = evidence.get(node) or random.choices(net[node]["states"], row_of(net, node, sample))[0]
        totals[sample[variable]] += sample_weight(net, sample, evidence)
    return {state: totals[state] / totals.total() for state in net[variable]["states"]}
