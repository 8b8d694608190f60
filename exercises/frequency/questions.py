import numpy as np
import solution

from bayesgrade.author import Cases, Close, DrawnFrom, Histogram, Points, Recorded, Rng, Satisfies, Share, question


def bias(rng: Rng) -> float:
    """A probability of heads that is well away from 0, 1/2 and 1."""
    return int(rng.choice([*range(211, 390, 2), *range(611, 790, 2)])) / 1000


def binomial(n: int, theta: float) -> dict[int, float]:
    return {k: solution.binomial_pmf(k, n, theta) for k in range(n + 1)}


def pmf_cases(rng: Rng) -> list[tuple[tuple[int, int, float], bool]]:
    ordinary = [(int(rng.integers(1, n)), n, bias(rng)) for n in (5, 9, 21, 65)] + [
        (int(rng.integers(80, 99)), 200, 0.45)
    ]
    edges = [(0, 6, bias(rng)), (7, 7, bias(rng)), (0, 5, 0.0), (2, 5, 0.0), (4, 4, 1.0), (1, 4, 1.0), (0, 0, 0.3)]
    return [(case, False) for case in ordinary] + [(case, True) for case in [*edges, (3, 150, 0.4)]]


def head_counts(counts: list) -> bool:
    """A sequence of head counts."""
    return len(counts) > 0 and all(count == int(count) for count in counts)


def shares_of_the_draw(answer: list, size: int, chances: list[float]) -> bool | str:
    """The share of the latest draw with 0, 1, 2, ... heads."""
    counts, *shares = answer
    ks = np.arange(len(shares))[:, None]
    right = np.mean(counts == ks, axis=1)
    if not (wrong := np.flatnonzero(~np.isclose(shares, right, rtol=1e-6, atol=0))).size:
        return True
    # The draws differ from student to student, so hints go by these sentences.
    sides = [np.mean(side, axis=1) for side in (counts <= ks, counts < ks, counts >= ks, counts > ks, counts != ks)]
    beside = [np.mean(counts == ks + step, axis=1) for step in (-1, 1)]
    symptoms = {
        "Every share is 0": [0 * right],
        "These are counts, not shares": [right * len(counts)],
        "These are exact probabilities": [chances],
        "These shares take in other k too": sides,
        "These shares are for a neighbouring k": [*beside, np.roll(right, -1), np.roll(right, 1)],
        "These shares are rounded": [right.round(digits) for digits in range(1, 7)],
        "These shares are out of the wrong total": [right * sum(shares)],
    }
    found = [text for text, rows in symptoms.items() if any(np.allclose(shares, row, 1e-6, 0) for row in rows)]
    pooled = np.multiply(shares, 6 * size)  # whole for the shares of up to three draws
    found += ["These shares are not those of the latest draw"] * np.allclose(pooled, pooled.round(), 0, 1e-4)
    k = wrong[0]
    detail = f"{counts.count(k)} of the {len(counts)} counts equal {k}, but fraction({k}) is {shares[k]}."
    return ". ".join([*found[:1], detail])


def shares_of(shares: list, size: int) -> bool | str:
    """Shares of the I sequences, which sum to 1."""
    if not all(0 <= share <= 1 for share in shares):
        return "A share must lie between 0 and 1."
    if any(abs(share * size - round(share * size)) > 1e-6 * size for share in shares):
        return f"A share of {size} sequences must be a whole number divided by {size}."
    return abs(sum(shares) - 1) <= 1e-6 or "The shares of one draw do not sum to 1."


@question(points=2)
def binomial_pmf(nb: Recorded, rng: Rng) -> Cases:
    """The probability of exactly k heads in n flips."""
    for case, edge in pmf_cases(rng):
        yield Close(nb.binomial_pmf(*case), edge=edge)


@question(points=3)
def draw(nb: Recorded, rng: Rng) -> Cases:
    """Each draw gives I fresh head counts that follow the binomial distribution."""
    for n, size in [(3, 2_000), (12, 1_500), (1, 1_000)]:
        experiment = nb.Frequentist(theta := bias(rng), n, size)
        yield DrawnFrom([experiment.draw(), experiment.draw()], binomial(n, theta))
    for theta, n, size in [(0.0, 5, 4), (1.0, 6, 3), (bias(rng), 4, 1)]:
        yield DrawnFrom(nb.Frequentist(theta, n, size).draw(), binomial(n, theta), edge=True)


@question(points=2)
def fraction(nb: Recorded, rng: Rng) -> Cases:
    """The share of the latest draw with exactly k heads."""
    # Judged against the student's own draw, right or wrong. If that is no list of counts, by the shares alone.
    for n, size, draws in [(4, 53, 1), (6, 211, 2), (9, 31, 3)]:
        experiment = nb.Frequentist(theta := bias(rng), n, size)
        for _ in range(draws):
            counts = experiment.draw()
            shares = [experiment.fraction(k) for k in range(n + 1)]
        facts = size, list(binomial(n, theta).values())
        yield Satisfies([counts, *shares], shares_of_the_draw, facts, given=Satisfies(counts, head_counts))
        yield Satisfies(shares, shares_of, (size,), unless=Satisfies(counts, head_counts))


@question(points=1)
def indicator_variance(nb: Recorded, rng: Rng) -> Cases:
    """The variance of the indicator that one sequence has k heads."""
    for case, edge in pmf_cases(rng):
        yield Close(nb.indicator_variance(*case), edge=edge)


@question(points=3)
def compare(nb: Recorded, rng: Rng) -> Cases:
    """Theory beside simulation, for each setting."""
    sweeps = [
        (1, [(bias(rng), 1, 3_001), (bias(rng), 3, 7), (bias(rng), 6, 2_003)]),
        (2, [(0.85, 2, 2_999), (bias(rng), 5, 13), (bias(rng), 5, 1_499), (0.15, 4, 3_001)]),
        (0, [(bias(rng), 2, 2_003), (bias(rng), 7, 11), (bias(rng), 1, 101)]),
    ]
    for k, settings in sweeps:
        chances = [solution.binomial_pmf(k, n, theta) for theta, n, _ in settings]
        pair = nb.compare(settings, k)
        yield Close(pair[0], part="theoretical values")
        yield Share(pair[1], of=[size for _, _, size in settings], chance=chances, part="simulated values")


@question(points=2)
def plot_comparison(nb: Recorded, rng: Rng) -> Cases:
    """The binomial probabilities and the simulated shares, for every k."""
    for n, size in [(4, 3_001), (11, 1_999)]:
        plot = nb.plot_comparison(theta := bias(rng), n, size)
        yield Points(plot, series=1, part="theoretical probabilities")
        yield Histogram(plot, binomial(n, theta), of=size, part="simulated shares")
