import numpy as np
import solution

from bayesgrade.author import Cases, Close, Points, Recorded, Rng, Share, question

PROBABILITY = 1e-7
TRIALS = 401


def prior(rng: Rng) -> tuple[float, float]:
    """Lopsided, and not whole."""
    small, large = int(rng.integers(5, 8)) / 4, int(rng.integers(3, 7)) + 0.5
    return (small, large) if rng.random() < 0.5 else (large, small)


def coin(rng: Rng, n: int) -> tuple[float, float, int, int]:
    return *prior(rng), int(rng.integers(n // 4, (n + 1) // 2)), n


def flips(rng: Rng, n: int) -> np.ndarray:
    """About 40% heads, starting with heads so that a slice that is off by one shows."""
    return np.append(1, rng.permutation(np.arange(n - 1) < 0.4 * n)).astype(int)


def bounds(rng: Rng) -> tuple[float, float]:
    return int(rng.integers(28, 41)) / 100, int(rng.integers(46, 60)) / 100


def coverage(theta: float, alpha: float, beta: float, n: int, level: float) -> float | None:
    """The chance that a sample's interval holds theta. None if theta is so near an end that rounding could decide."""
    ends = np.array([solution.coverage_interval(alpha, beta, k, n, level) for k in range(n + 1)])
    law = np.polynomial.polynomial.polypow([1 - theta, theta], n)
    return None if np.abs(ends - theta).min() < 0.002 else float(law @ ((ends[:, 0] < theta) & (theta < ends[:, 1])))


@question(points=3)
def coverage_interval(nb: Recorded, rng: Rng) -> Cases:
    """The interval leaves equal probability in each tail."""
    for n, level in [(7, 0.9), (19, 0.5), (61, 0.95), (1_001, int(rng.integers(60, 90)) / 100)]:
        yield Close(nb.coverage_interval(*coin(rng, n), level))
    for case in [(*prior(rng), 0, 0, 0.8), (*prior(rng), 0, 12, 0.9), (2, 1, 9, 9, 0.99), (0.5, 0.5, 2, 3, 0.9)]:
        yield Close(nb.coverage_interval(*case), edge=True)


@question(points=2)
def interval_probability(nb: Recorded, rng: Rng) -> Cases:
    """The posterior probability between two bounds."""
    for n in (5, 13, 31, 77):
        yield Close(nb.interval_probability(*coin(rng, n), *bounds(rng)), abs=PROBABILITY)
    edges = [
        (*prior(rng), 0, 0, *bounds(rng)),
        (*prior(rng), 0, 8, 0.0, 0.2),
        (*prior(rng), 6, 6, 0.7, 1.0),
        (*coin(rng, 9), 0.0, 1.0),
        (*coin(rng, 9), 0.4, 0.4),
        (0.5, 0.5, int(rng.integers(2_200, 2_240)), 5_000, 0.45, 0.55),
    ]
    for case in edges:
        yield Close(nb.interval_probability(*case), abs=PROBABILITY, edge=True)


@question(points=2)
def probability_path(nb: Recorded, rng: Rng) -> Cases:
    """That probability after the first n flips, for each n."""
    for size, ns in [(9, [1, 4, 7]), (14, [1, 2, 3, 4, 5, 6, 14]), (600, [5, 20, 80, 200, 500])]:
        yield Close(nb.probability_path(flips(rng, size), np.array(ns), *prior(rng), *bounds(rng)), abs=PROBABILITY)
    for outcomes, ns in [(flips(rng, 6), [0, 3, 6]), (np.array([], dtype=int), [0])]:
        call = nb.probability_path(outcomes, np.array(ns), *prior(rng), *bounds(rng))
        yield Close(call, abs=PROBABILITY, edge=True)


@question(points=3)
def coverage_rate(nb: Recorded, rng: Rng) -> Cases:
    """The share of simulated samples whose interval holds θ."""
    # With few flips the coverage moves in large jumps, so a small error in the code makes a large one in the share.
    wanted = [(1, 0.5, 0.3, 0.7), (2, 0.6, 0.1, 0.4), (3, 0.5, 0.3, 0.6), (4, 0.9, 0.15, 0.6), (2, 0.8, 0.99, 2)]
    wanted += [(3, 0.7, -1, 0.01), (10, 0.8, 0.3, 0.65), (5, 0.4, 0.2, 0.45)]
    shares, chances = [], []
    for n, level, least, most in [*((n, level, 0.3, 0.7) for n in (2, 3, 4) for level in (0.5, 0.6)), *wanted]:
        while True:
            case = int(rng.integers(15, 86)) / 100, *prior(rng), n, level
            if (chance := coverage(*case)) is not None and least < chance < most:
                break
        shares.append(nb.coverage_rate(*case, TRIALS))
        chances.append(chance)
        yield Share(shares[-1], of=TRIALS, chance=chance)
    # One share may equal its probability by luck, but not a dozen of them.
    yield Share(shares, of=TRIALS, chance=chances)
    yield Share(nb.coverage_rate(*case, 1), of=1, chance=chance, edge=True)


@question(points=2)
def plot_probability_path(nb: Recorded, rng: Rng) -> Cases:
    """The path, against n or against position."""
    for size, ns, edge in [(60, [2, 5, 11, 24, 50], False), (12, [0, 3, 8, 12], True)]:
        plot = nb.plot_probability_path(flips(rng, size), np.array(ns), *prior(rng), *bounds(rng))
        yield Points(plot, by_position=True, edge=edge)
