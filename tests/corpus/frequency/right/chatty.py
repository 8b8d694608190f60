# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.special import comb


# %%
def binomial_pmf(k, n, theta):
    answer = comb(n, k) * theta**k * (1 - theta) ** max(n - k, 0)
    print("p =", answer)
    return answer


def indicator_variance(k, n, theta):
    return binomial_pmf(k, n, theta) * (1 - binomial_pmf(k, n, theta))


# %%
class Frequentist:
    def __init__(self, theta, n, I):
        np.random.seed(42)
        self.theta, self.n, self.I = theta, n, I
        self.results = np.zeros(I)

    def draw(self):
        for i in range(self.I):
            self.results[i] = np.sum(np.random.rand(self.n) < self.theta)
        print("drew", self.I, "sequences")
        return list(self.results)

    def fraction(self, k):
        return len(self.results[self.results == k]) / len(self.results)


# %%
def compare(settings, k):
    exact, found = [], []
    while settings:
        theta, n, I = settings.pop(0)
        experiment = Frequentist(theta, n, I)
        experiment.draw()
        exact.append(binomial_pmf(k, n, theta))
        found.append(experiment.fraction(k))
    return [exact, found]


# %%
def plot_comparison(theta, n, I):
    experiment = Frequentist(theta, n, I)
    experiment.draw()
    labels = [str(k) for k in range(n + 1)]
    plt.bar(labels, [experiment.fraction(k) for k in range(n + 1)], color="lightgrey")
    plt.scatter(labels, [binomial_pmf(k, n, theta) for k in range(n + 1)], zorder=3)
    plt.show()
    plt.close("all")
