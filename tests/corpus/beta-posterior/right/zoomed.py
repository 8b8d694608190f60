# %%
from dataclasses import dataclass
import numpy as np
from matplotlib import pyplot
from scipy.stats import beta as Beta

# %%
bernoulli_likelihood = lambda y, p: p if y else 1 - p


def simulate_flips(p: float, n: int, rng=np.random.RandomState(3)) -> list[bool]:
    return (rng.rand(n) >= 1 - p).tolist()


# %%
@dataclass
class BetaPosterior:
    alpha: float
    beta: float

    def update(self, ys) -> tuple[float, float]:
        self.alpha += sum(y == 1 for y in ys)
        self.beta += sum(y == 0 for y in ys)
        return self.alpha, self.beta

    def pdf(self, p):
        return np.exp(Beta.logpdf(p, a=self.alpha, b=self.beta))

    def mean(self) -> float:
        return Beta.moment(1, self.alpha, self.beta)

    def std(self) -> float:
        return Beta.std(self.alpha, self.beta)


# %%
def plot_posteriors(ys, ns, a, b):
    """Each curve gets its own grid, over the range where its mass lies."""
    ax = pyplot.figure().add_subplot()
    for n in reversed(ns):
        law = Beta(a + np.sum(ys[:n] == 1), b + np.sum(ys[:n] == 0))
        p = np.linspace(*law.interval(0.9999), 300)[1:-1]
        ax.plot(p, law.pdf(p), lw=2)
        ax.fill_between(p, law.pdf(p), alpha=0.1)
        ax.plot(law.mean(), 0, "k^")
    ax.set_xlim(0, 1)
    return ax.figure
