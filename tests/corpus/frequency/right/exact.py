# %%
import random
from collections import Counter
from fractions import Fraction
from math import factorial
import matplotlib.pyplot as plt

random.seed(7)


# %%
def binomial_pmf(heads, flips, bias):
    if heads > flips:
        return Fraction(0)
    p = Fraction(str(bias))
    ways = factorial(flips) // (factorial(heads) * factorial(flips - heads))
    return ways * p**heads * (1 - p) ** (flips - heads)


def indicator_variance(heads, flips, bias):
    p = binomial_pmf(heads, flips, bias)
    return p * (1 - p) ** 2 + (1 - p) * (0 - p) ** 2


# %%
class Frequentist:
    def __init__(self, bias, flips, runs):
        self.weights, self.flips, self.runs = (bias, 1 - bias), flips, runs

    def draw(self):
        result = tuple(random.choices("HT", self.weights, k=self.flips).count("H") for _ in range(self.runs))
        self.tally = Counter(result)
        return result

    def fraction(self, heads):
        return Fraction(self.tally[heads], self.runs)


# %%
def compare(settings, heads):
    def row(bias, flips, runs):
        return binomial_pmf(heads, flips, bias), Fraction(Frequentist(bias, flips, runs).draw().count(heads), runs)

    return tuple(zip(*(row(*setting) for setting in settings)))


def plot_comparison(bias, flips, runs):
    tally = Counter(Frequentist(bias, flips, runs).draw())
    ks = range(flips + 1)
    fig, (left, right) = plt.subplots(1, 2, sharey=True)
    left.stem(ks, [float(binomial_pmf(k, flips, bias)) for k in ks])
    right.stem(ks, [tally[k] / runs for k in ks])
    plt.show()
    return fig
