# %%
from dataclasses import dataclass, field
from math import comb
import matplotlib.pyplot as plt
import numpy as np


# %%
def masses(n: int, q: float) -> list[float]:
    return [comb(n, j) * q**j * (1 - q) ** (n - j) for j in range(n + 1)]


def binomial_pmf(j: int, n: int, q: float) -> float:
    return masses(n, q)[j] if j <= n else 0.0


def indicator_variance(j: int, n: int, q: float) -> float:
    return (p := masses(n, q)[j]) * (1 - p)


# %%
@dataclass
class Frequentist:
    q: float
    n: int
    size: int
    rng: np.random.RandomState = field(default_factory=np.random.RandomState)

    def draw(self):
        cdf = np.cumsum(masses(self.n, self.q))
        self._last = np.searchsorted(cdf[:-1], self.rng.uniform(size=self.size), side="right")
        return self._last.tolist()

    def fraction(self, j):
        return float(np.isin(self._last, [j]).mean())


# %%
def compare(settings, j):
    rng = np.random.RandomState(5)
    return (
        tuple(binomial_pmf(j, n, q) for q, n, _ in settings),
        tuple(Frequentist(q, n, size, rng).draw().count(j) / size for q, n, size in settings),
    )


def plot_comparison(q, n, size):
    shares, edges = np.histogram(Frequentist(q, n, size).draw(), np.arange(-0.5, n + 1), density=True)
    fig, (ax, gap) = plt.subplots(2, height_ratios=[3, 1])
    ax.stairs(shares, edges, fill=True, alpha=0.3)
    ax.step(range(n + 1), masses(n, q), where="mid")
    gap.plot(shares - masses(n, q), ".")
    gap.axhline(0, color="k")
    plt.close(fig)
    return fig
