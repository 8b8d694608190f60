import numpy as np

from bayesgrade.author import Cases, Close, Curves, Recorded, Rng, question

ENTRIES = 1e-12  # of a posterior's largest entry


def hypotheses(rng: Rng, size: int) -> tuple[np.ndarray, np.ndarray]:
    """An uneven prior in hundredths, and a likelihood that does not sum to 1."""
    while True:
        prior = (rng.multinomial(100 - size, rng.dirichlet(np.ones(size))) + 1) / 100
        likelihood = rng.choice(np.arange(5, 96), size, replace=False) / 100
        if np.ptp(prior) > 0.05 and abs(likelihood.sum() - 1) > 0.05:
            return prior, likelihood


def edge_hypotheses(rng: Rng) -> list[tuple[np.ndarray, np.ndarray]]:
    prior, likelihood = hypotheses(rng, 3)
    return [
        (np.append(prior, 0), np.append(likelihood, 0.9)),
        (prior, likelihood * [1, 0, 1]),
        (prior, likelihood * 1e-15),
        (np.array([1.0]), likelihood[:1]),
        (np.array([0.25, 0.75]), np.ones(2)),
    ]


def uneven_grid(rng: Rng, size: int) -> np.ndarray:
    return np.sort(rng.choice(np.arange(5, 96), size, replace=False)) / 100


def weights(rng: Rng, size: int) -> np.ndarray:
    return rng.permutation(np.arange(1.0, size + 3))[:size]


@question(points=2)
def evidence(nb: Recorded, rng: Rng) -> Cases:
    """P(data) averages the likelihood over the prior."""
    for size in (2, 3, 5, 8):
        yield Close(nb.evidence(*hypotheses(rng, size)))
    for prior, likelihood in edge_hypotheses(rng):
        yield Close(nb.evidence(prior, likelihood), edge=True)


@question(points=2)
def bayes_update(nb: Recorded, rng: Rng) -> Cases:
    """The posterior probability of each hypothesis."""
    for size in (2, 3, 5, 8):
        yield Close(nb.bayes_update(*hypotheses(rng, size)), of_largest=ENTRIES)
    for prior, likelihood in edge_hypotheses(rng):
        yield Close(nb.bayes_update(prior, likelihood), of_largest=ENTRIES, edge=True)


@question(points=2)
def conjugate_update(nb: Recorded, rng: Rng) -> Cases:
    """The two parameters of the Beta posterior."""
    for n in (9, 25, 120, 1001):
        alpha, beta = (rng.choice(np.arange(1, 40, 2), 2, replace=False) / 4).tolist()
        yield Close(nb.conjugate_update(alpha, beta, int(rng.integers(1, n)), n))
    yield Close(nb.conjugate_update(1, int(rng.integers(2, 9)), 2, 7))
    for k, n in [(0, 6), (11, 11), (0, 0)]:
        yield Close(nb.conjugate_update(0.5, int(rng.integers(2, 50)), k, n), edge=True)


@question(points=3)
def grid_posterior(nb: Recorded, rng: Rng) -> Cases:
    """The posterior mass at each point of a grid."""

    def case(grid: np.ndarray, prior: np.ndarray, k: int, n: int, edge: bool = False) -> Close:
        return Close(nb.grid_posterior(grid, prior, k, n), of_largest=ENTRIES, edge=edge)

    for size, n in [(3, 5), (6, 21), (12, 75)]:
        yield case(uneven_grid(rng, size), weights(rng, size), int(rng.integers(1, n)), n)
    yield case(np.linspace(0.005, 0.995, 100), weights(rng, 100), int(rng.integers(60, 99)), 200)
    yield case(np.linspace(0.1, 0.9, 9).round(1), np.ones(9), int(rng.integers(1, 5)), 11)
    ends = np.array([0, 0.25, 0.5, 0.75, 1])
    for k, n in [(0, 4), (3, 3), (0, 0), (int(rng.integers(1, 4)), 9)]:
        yield case(ends, weights(rng, 5), k, n, edge=True)
    yield case(uneven_grid(rng, 5), weights(rng, 5) * [1, 0, 1, 0, 1], 2, 7, edge=True)


@question(points=2)
def grid_posterior_large(nb: Recorded, rng: Rng) -> Cases:
    """The same, after so many flips that a plain product underflows."""

    def case(grid: np.ndarray, prior: np.ndarray, k: int, n: int, edge: bool = False) -> Close:
        return Close(nb.grid_posterior(grid, prior, k, n), of_largest=ENTRIES, edge=edge)

    for size, n in [(5, 5_000), (40, 30_000), (200, 100_000)]:
        centre = int(rng.integers(25, 45)) / 100
        grid = (centre + np.linspace(-0.02, 0.02, size)).round(6)
        yield case(grid, weights(rng, size), int(n * centre + rng.integers(-20, 20)), n)
    # No point is near the data, so even the binomial probability is 0 at every one.
    yield case(np.array([0.1, 0.2, 0.2001, 0.9]), weights(rng, 4), int(rng.integers(4300, 4500)), 10_000)
    ends = np.linspace(0, 1, 101)
    for k in (0, 8_000, int(rng.integers(2_000, 3_000))):
        yield case(ends, weights(rng, 101), k, 8_000, edge=True)
    yield case(np.array([0.2, 0.5, 0.8]), np.array([2.0, 0.0, 1.0]), 10_001, 20_000, edge=True)


@question(points=1)
def most_probable(nb: Recorded, rng: Rng) -> Cases:
    """The grid value with the largest weight."""
    for size, place in [(4, 2), (7, 1), (9, 6), (30, 8), (3, 0), (5, 4)]:
        heights = np.sort(weights(rng, size))
        heights = np.insert(rng.permutation(heights[:-1]), place, heights[-1])
        yield Close(nb.most_probable(uneven_grid(rng, size), heights), edge=place in (0, size - 1))
    yield Close(nb.most_probable(uneven_grid(rng, 4), np.array([0, 3e-20, 1e-20, 0])), edge=True)


@question(points=2)
def plot_grid_posterior(nb: Recorded, rng: Rng) -> Cases:
    """The flat-prior posterior over 1,000 points, as mass or as density."""
    for k, n, edge in [
        (int(rng.integers(1, 4)), 9, False),
        (int(rng.integers(40, 55)), 60, False),
        (0, int(rng.integers(3, 7)), True),
    ]:
        yield Curves(nb.plot_grid_posterior(k, n), scales=(1, 1 / 999), points=990, edge=edge)
