# %%
import matplotlib.pyplot as plt
import numpy as np
from scipy.integrate import quad


# %%
def bernoulli_likelihood(outcome, p):
    return p**outcome * (1 - p) ** (1 - outcome)


def simulate_flips(p, size):
    return np.floor(np.random.default_rng().uniform(size=size) + p)


# %%
class BetaPosterior:
    def __init__(self, a, b):
        self.alpha, self.beta = a, b

    def update(self, data):
        self.alpha += np.count_nonzero(data)
        self.beta += len(data) - np.count_nonzero(data)

    def _integral(self, f):
        # Over the log odds, where the integrand is one smooth bump of height 1
        a, b = self.alpha, self.beta
        centre, width = np.log(a / b), np.sqrt(1 / a + 1 / b)

        def integrand(z):
            t = centre + width * z
            log_x, log_rest = -np.logaddexp(0, -t), -np.logaddexp(0, t)
            return f(np.exp(log_x)) * np.exp(a * log_x + b * log_rest - self._peak())

        return width * quad(integrand, -np.inf, np.inf, epsabs=0, epsrel=1e-9, limit=200)[0]

    def _peak(self):
        a, b = self.alpha, self.beta
        return a * np.log(a / (a + b)) + b * np.log(b / (a + b))

    def pdf(self, x):
        kernel = np.exp((self.alpha - 1) * np.log(x) + (self.beta - 1) * np.log(1 - x) - self._peak())
        return kernel / self._integral(lambda x: 1)

    def mean(self):
        return self._integral(lambda x: x) / self._integral(lambda x: 1)

    def std(self):
        m = self.mean()
        return (self._integral(lambda x: (x - m) ** 2) / self._integral(lambda x: 1)) ** 0.5


# %%
def plot_posteriors(data, sizes, a, b):
    x = np.linspace(0, 1, 602)[1:-1]
    belief, seen = BetaPosterior(a, b), 0
    for size in sizes:
        belief.update(data[seen:size])
        seen = size
        plt.fill_between(x, 0, belief.pdf(x), alpha=0.3)
    plt.show()
