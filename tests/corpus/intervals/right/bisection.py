# %%
import random
from collections import Counter
from fractions import Fraction
from itertools import accumulate
import matplotlib.pyplot as plt
from scipy.special import betainc


# %%
def solve(a, b, target):
    x, step = 0.0, 0.5
    while x + step != x:
        if betainc(a, b, x + step) < target:
            x += step
        step /= 2
    return x


def coverage_interval(a0, b0, heads, total, prob):
    return tuple(solve(a0 + heads, b0 + total - heads, (1 + sign * prob) / 2) for sign in (-1, 1))


def interval_probability(a0, b0, heads, total, left, right):
    a, b = a0 + heads, b0 + total - heads
    return float(1 - betainc(a, b, left) - betainc(b, a, 1 - right))


def probability_path(data, stops, a0, b0, left, right):
    heads = list(accumulate(data, initial=0))
    return tuple(interval_probability(a0, b0, heads[stop], stop, left, right) for stop in stops)


# %%
def coverage_rate(truth, a0, b0, total, prob, runs):
    random.seed(11)
    tally = Counter(sum(random.choices((1, 0), (truth, 1 - truth), k=total)) for _ in range(runs))
    ends = {heads: coverage_interval(a0, b0, heads, total, prob) for heads in tally}
    return Fraction(sum(tally[heads] for heads, (lo, hi) in ends.items() if lo <= truth <= hi), runs)


# %%
def plot_probability_path(data, stops, *rest):
    plt.figure()
    plt.stem(range(1, len(stops) + 1), probability_path(data, stops, *rest))
    plt.xticks(range(1, len(stops) + 1), [f"n={stop}" for stop in stops])
    return plt.gcf()
