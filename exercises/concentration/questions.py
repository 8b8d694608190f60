import numpy as np

from bayesgrade.author import Boxes, Cases, Close, Equal, Points, Recorded, Rng, question


def prior(rng: Rng) -> tuple[float, float]:
    """Lopsided, and not whole."""
    small, large = int(rng.integers(5, 8)) / 4, int(rng.integers(3, 7)) + 0.5
    return (small, large) if rng.random() < 0.5 else (large, small)


def flips(rng: Rng, n: int) -> np.ndarray:
    """About 30% heads, starting with heads so that a slice that is off by one shows."""
    return np.append(1, rng.permutation(np.arange(n - 1) < 0.3 * n)).astype(int)


def coins(rng: Rng) -> list[tuple[tuple[float, float, int, int], bool]]:
    ordinary = [(*prior(rng), int(rng.integers(1, (n + 1) // 2)), n) for n in (5, 13, 101, 5_001)]
    ordinary.append((2, 3, int(rng.integers(110_000, 130_000)), 300_000))
    edges = [(*prior(rng), 0, 0), (0.5, 0.5, 0, 8), (*prior(rng), 6, 6), (0.5, 40, 0, 300_000)]
    return [(case, False) for case in ordinary] + [(case, True) for case in edges]


@question(points=1)
def posterior_mean(nb: Recorded, rng: Rng) -> Cases:
    """The exact posterior mean."""
    for case, edge in coins(rng):
        yield Close(nb.posterior_mean(*case), edge=edge)


@question(points=2)
def posterior_variance(nb: Recorded, rng: Rng) -> Cases:
    """The exact posterior variance."""
    for case, edge in coins(rng):
        yield Close(nb.posterior_variance(*case), edge=edge)


@question(points=3)
def concentration_study(nb: Recorded, rng: Rng) -> Cases:
    """The mean, the standard deviation and five quantiles after each n."""
    cases = [(8, [1, 3, 6]), (40, [2, 5, 11, 40]), (300_000, [1_000, 300_000]), (5, [0, 5])]
    for size, ns in cases:
        study = nb.concentration_study(flips(rng, size), np.array(ns), *prior(rng))
        for name, part in [("mean", "means"), ("std", "standard deviations"), ("quantiles", "quantiles")]:
            yield Close(study[name], part=part, edge=ns[0] == 0)


@question(points=1)
def flips_needed(nb: Recorded, rng: Rng) -> Cases:
    """The fewest flips that bring the standard deviation down to a target."""
    # The exact quotient is well clear of a whole number, on either side of a half.
    for scale, least, most in [
        (100, 0.1, 0.4),
        (100, 0.6, 0.9),
        (1_000, 0.1, 0.4),
        (1_000, 0.6, 0.9),
        (10_000, 0.1, 0.4),
    ]:
        while True:
            theta, std = int(rng.integers(5, 96)) / 100, int(rng.integers(3, 20)) / scale
            if theta != 0.5 and least < (quotient := theta * (1 - theta) / std**2) % 1 < most and 2 < quotient < 3e5:
                break
        yield Equal(nb.flips_needed(theta, std))
    yield Equal(nb.flips_needed(int(rng.integers(1, 5)) / 10, 0.8), edge=True)
    yield Equal(nb.flips_needed(int(rng.choice([31, 43, 58, 67])) / 100, 0.0011), edge=True)  # about 200,000


@question(points=2)
def plot_moments(nb: Recorded, rng: Rng) -> Cases:
    """The mean and the standard deviation, against n or against position."""
    for size, ns, edge in [(120, [2, 5, 11, 30, 100], False), (12, [0, 3, 8, 12], True)]:
        plot = nb.plot_moments(flips(rng, size), np.array(ns), *prior(rng))
        yield Points(plot, series=0, by_position=True, part="mean", edge=edge)
        yield Points(plot, series=1, by_position=True, part="standard deviation", edge=edge)


@question(points=3)
def plot_boxes(nb: Recorded, rng: Rng) -> Cases:
    """One box for each n: median, quartiles, and whiskers at 5% and 95%."""
    # Each n ends at a change from heads to tails or back, and the first posteriors are skewed.
    outcomes = np.concatenate([[1, 0, 0, 1], flips(rng, 200)])
    for data, ns, start, edge in [
        (outcomes, [1, 3, 20, 150], (0.5, int(rng.integers(3, 7))), False),
        (1 - outcomes[:12], [0, 3, 10], (int(rng.integers(4, 8)), 0.75), True),
    ]:
        yield Boxes(nb.plot_boxes(data, np.array(ns), *start), at=ns, edge=edge)
