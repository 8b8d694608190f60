# %%
import math
import random
import matplotlib.pyplot as plt


# %%
def bernoulli_likelihood(y, theta):
    if y == 1:
        return theta
    return 1 - theta


def simulate_flips(theta, n):
    flips = []
    for _ in range(n):
        flips.append(1 if random.random() < theta else 0)
    return flips


# %%
class BetaPosterior:
    def __init__(self, alpha, beta):
        self.alpha = alpha
        self.beta = beta

    def update(self, flips):
        for flip in flips:
            if flip == 1:
                self.alpha += 1
            else:
                self.beta += 1

    def pdf(self, theta):
        try:
            return [self.pdf(t) for t in theta]
        except TypeError:
            a, b = self.alpha, self.beta
            constant = math.lgamma(a + b) - math.lgamma(a) - math.lgamma(b)
            return math.exp(constant + (a - 1) * math.log(theta) + (b - 1) * math.log(1 - theta))

    def mean(self):
        return self.alpha / (self.alpha + self.beta)

    def std(self):
        total = self.alpha + self.beta
        return math.sqrt(self.alpha * self.beta / (total * total * (total + 1)))


# %%
def plot_posteriors(flips, ns, alpha, beta):
    grid = [i / 500 for i in range(1, 500)]
    for n in ns:
        posterior = BetaPosterior(alpha, beta)
        posterior.update(flips[:n])
        plt.plot(grid, posterior.pdf(grid), label="n = " + str(n))
    plt.legend()
    plt.show()


plot_posteriors(simulate_flips(0.4, 100), [1, 10, 100], 0.5, 0.5)
