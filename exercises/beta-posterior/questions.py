import numpy as np

from bayesgrade.author import Cases, Close, Curves, DrawnFrom, Recorded, Rng, question


def bias(rng: Rng) -> float:
    return int(rng.choice([*range(15, 38), *range(63, 86)])) / 100


def prior(rng: Rng) -> tuple[float, float]:
    """Lopsided, and not whole."""
    small, large = int(rng.integers(5, 8)) / 4, int(rng.integers(3, 7)) + 0.5
    return (small, large) if rng.random() < 0.5 else (large, small)


def flips(rng: Rng, n: int) -> np.ndarray:
    """Heads and tails, in unequal numbers."""
    heads = int(rng.choice([max(1, n // 4), n - max(1, n // 3)]))
    return rng.permutation(np.arange(n) < heads).astype(int)


def updated(posterior: Recorded, rng: Rng, n: int) -> Close:
    """Give it some flips. Returns the condition that `update` did its part."""
    posterior.update(flips(rng, n))
    return Close([posterior.alpha, posterior.beta])


@question(points=1)
def bernoulli_likelihood(nb: Recorded, rng: Rng) -> Cases:
    """The probability of one flip."""
    for y in (1, 0, 1, 0, 1, 0):
        yield Close(nb.bernoulli_likelihood(y, bias(rng)))
    for y, theta in [(0, 0.0), (1, 0.0), (0, 1.0), (1, 1.0)]:
        yield Close(nb.bernoulli_likelihood(y, theta), edge=True)


@question(points=2)
def simulate_flips(nb: Recorded, rng: Rng) -> Cases:
    """Each call gives n fresh, independent flips."""
    for n, calls in [(500, 16), (3_000, 2)]:
        theta = bias(rng)
        yield DrawnFrom([nb.simulate_flips(theta, n) for _ in range(calls)], {0: 1 - theta, 1: theta})
    for theta, n in [(0.0, 2_000), (1.0, 2_000), (0.3, 1), (0.3, 0)]:
        yield DrawnFrom(nb.simulate_flips(theta, n), {0: 1 - theta, 1: theta}, edge=True)


@question(points=2)
def update(nb: Recorded, rng: Rng) -> Cases:
    """Flips change `alpha` and `beta` in place, call after call."""
    for sizes in [(5,), (40,), (7, 4), (3, 300, 9)]:
        posterior = nb.BetaPosterior(*prior(rng))
        for n in sizes:
            posterior.update(flips(rng, n))
        yield Close([posterior.alpha, posterior.beta])
    for outcomes in ([], [1], [0, 0, 0], [1, 1, 1, 1]):
        posterior = nb.BetaPosterior(1, int(rng.integers(2, 9)))
        posterior.update(np.array(outcomes, dtype=int))
        yield Close([posterior.alpha, posterior.beta], edge=True)


@question(points=2)
def pdf(nb: Recorded, rng: Rng) -> Cases:
    """The current density, at a number or an array."""
    points = np.sort(rng.choice(np.arange(3, 98), 5, replace=False)) / 100
    for start in (prior(rng), prior(rng), (0.5, 0.5)):
        yield Close(nb.BetaPosterior(*start).pdf(bias(rng)))
    yield Close(nb.BetaPosterior(*prior(rng)).pdf(points), of_largest=1e-12)
    for n, at in [(6, bias(rng)), (25, points)]:
        posterior = nb.BetaPosterior(*prior(rng))
        yield Close(posterior.pdf(at), of_largest=1e-12)  # before as well, so that a stale answer shows
        condition = updated(posterior, rng, n)
        yield Close(posterior.pdf(at), of_largest=1e-12, given=condition)
    posterior = nb.BetaPosterior(int(rng.integers(1_150, 1_250)), 1_800.5)
    yield Close(posterior.pdf(np.array([0.1, 0.38, 0.4, 0.41])), of_largest=1e-12, edge=True)


@question(points=2)
def moments(nb: Recorded, rng: Rng) -> Cases:
    """The current mean and standard deviation."""
    for start, n in [(prior(rng), 8), (prior(rng), 3_000), ((0.5, int(rng.integers(2, 40))), 5)]:
        posterior = nb.BetaPosterior(*start)
        yield Close(posterior.mean(), part="mean")
        yield Close(posterior.std(), part="standard deviation")
        condition = updated(posterior, rng, n)
        yield Close(posterior.mean(), part="mean", given=condition)
        yield Close(posterior.std(), part="standard deviation", given=condition)


@question(points=3)
def plot_posteriors(nb: Recorded, rng: Rng) -> Cases:
    """One density curve for each n."""
    yield Curves(nb.plot_posteriors(flips(rng, 16), np.array([3, 7, 12]), *prior(rng)))
    outcomes = np.append([1, 0], flips(rng, 38))
    yield Curves(nb.plot_posteriors(outcomes, np.array([4, 40]), 0.5, 0.75))
    yield Curves(nb.plot_posteriors(flips(rng, 9), np.array([0, 5]), *prior(rng)), edge=True)
