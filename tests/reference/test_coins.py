"""The five coin exercises, against mpmath at 50 digits and against exact fractions."""

import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import stats

from bayesgrade import reference as ref

mp = mpmath.mp.clone()
mp.dps = 50

# alpha, beta, k, n
CASES = [
    (2, 2, 7, 10),
    (0.5, 0.5, 0, 0),
    (0.5, 0.5, 0, 40),
    (0.5, 3, 40, 40),
    (0.05, 900, 0, 3),
    (5000, 0.25, 1, 2),
    (1, 1, 2_013, 5_000),
    (0.5, 0.5, 119_874, 300_000),
    (2, 7, 3, 300_000),
]
FLIPS = np.array([1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 0, 0])
NS, HEADS = np.array([0, 1, 3, 6, 12]), [0, 1, 1, 4, 5]


def close(expected, rel=1e-8):
    return pytest.approx(np.array(expected, dtype=float), rel=rel, abs=1e-300)


def density(a, b, x):
    a, b, x = mp.mpf(a), mp.mpf(b), mp.mpf(x)
    return x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)


def cdf(a, b, x):
    """The Beta distribution function, by its continued fraction."""
    a, b, x = mp.mpf(a), mp.mpf(b), mp.mpf(x)
    if x == 0:
        return x
    if x > (a + 1) / (a + b + 2):
        return 1 - cdf(b, a, 1 - x)
    value, upper, lower, step, i = 1, 1, 0, 0, 0
    while abs(step - 1) > 1e-25:
        i += 1
        m = i // 2
        term = (-(a + m) * (a + b + m) if i % 2 else m * (b - m)) * x / ((a + i - 1) * (a + i))
        upper, lower = 1 + term / upper, 1 / (1 + term * lower)
        step = upper * lower
        value *= step
    return density(a, b, x) * x * (1 - x) / a / value


def assert_quantile(a, b, x, level):
    assert cdf(a, b, x * (1 - 1e-9)) < level < cdf(a, b, min(1, x * (1 + 1e-9)))


def moments(a, b):
    a, b = mp.mpf(a), mp.mpf(b)
    first, second = (mp.beta(a + power, b) / mp.beta(a, b) for power in (1, 2))
    return first, second - first**2


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    stream = np.random.default_rng(0)
    monkeypatch.setattr(np.random, "default_rng", lambda: stream.spawn(1)[0])


def test_bayes_rule_on_a_list():
    prior, likelihood = [0.5, 0.25, 0.25, 0], [1e-12, 6e-12, 0, 1]
    assert ref.evidence(prior, likelihood) == close(2e-12)
    assert ref.bayes_update(prior, likelihood) == close([0.25, 0.75, 0, 0])


def test_worked_case_of_bayes_rule():
    assert ref.conjugate_update(2, 2, 7, 10) == (9, 5)
    grid = np.linspace(0, 1, 1000)
    assert ref.most_probable(grid, ref.grid_posterior(grid, np.ones(1000), 7, 10)) == close(699 / 999)


@pytest.mark.parametrize("k, n", [(0, 0), (0, 9), (9, 9), (70, 200), (40_100, 100_000), (150_000, 300_000)])
def test_grid_posterior(k, n):
    # The zero weight sits at the likelihood's peak, where it must not set the scale.
    grid, prior = [0, 0.1, 0.399, 0.402, 0.5, 0.93, 1], [2, 1, 3, 0.5, 0, 7, 1]
    weights = [w * mp.mpf(x) ** k * (1 - mp.mpf(x)) ** (n - k) for x, w in zip(grid, prior, strict=True)]
    assert ref.grid_posterior(grid, prior, k, n) == close([w / sum(weights) for w in weights])


@pytest.mark.parametrize("theta", [0, 1e-4, 0.4, 0.999, 1])
@pytest.mark.parametrize("k, n", [(0, 0), (0, 20), (10, 20), (20, 20), (100, 200), (120_000, 300_000)])
def test_binomial_and_its_indicator(k, n, theta):
    p = mp.binomial(n, k) * mp.mpf(theta) ** k * (1 - mp.mpf(theta)) ** (n - k)
    assert ref.binomial_pmf(k, n, theta) == close(p)
    assert ref.indicator_variance(k, n, theta) == close(p * (1 - p) ** 2 + (1 - p) * p**2)


def test_draws_are_binomial_and_fresh():
    experiment = ref.Frequentist(0.7, 4, 20_000)
    first, second = experiment.draw(), experiment.draw()
    assert not np.array_equal(first, second)
    assert stats.chisquare(np.bincount(second), 2 * np.array([81, 756, 2646, 4116, 2401])).pvalue > 1e-3
    assert [experiment.fraction(k) for k in (3, 9)] == [list(second).count(3) / 20_000, 0]


def test_compare():
    theoretical, simulated = ref.compare([(0.5, 2, 10_001), (0.5, 4, 10_001), (0, 3, 5)], 1)
    assert theoretical == close([0.5, 0.25, 0])
    assert simulated == pytest.approx([0.5, 0.25, 0], abs=0.02)
    assert simulated[0] != theoretical[0]


def test_single_flips():
    assert [ref.bernoulli_likelihood(y, theta) for theta in (0, 0.25, 1) for y in (0, 1)] == [1, 0, 0.75, 0.25, 0, 1]
    assert [list(ref.simulate_flips(*case)) for case in [(0, 2), (1, 2), (0.4, 0)]] == [[0, 0], [1, 1], []]
    flips = ref.simulate_flips(0.4, 20_000)
    assert stats.chisquare(np.bincount(2 * flips[::2] + flips[1::2]), [3600, 2400, 2400, 1600]).pvalue > 1e-3
    assert not np.array_equal(flips, ref.simulate_flips(0.4, 20_000))


@pytest.mark.parametrize("alpha, beta, k, n", CASES)
def test_density_and_moments(alpha, beta, k, n):
    a, b = alpha + k, beta + n - k
    posterior = ref.BetaPosterior(alpha, beta)
    for flips in (np.ones(k, dtype=np.int8), [], np.zeros(n - k, dtype=bool)):
        posterior.update(flips)
    assert (posterior.alpha, posterior.beta) == close([a, b])
    mean, variance = moments(a, b)
    points = [1e-9, 0.4, float(mean), 0.9999]
    assert posterior.pdf(points) == close([density(a, b, x) for x in points])
    assert isinstance(posterior.pdf(0.4), float)
    assert [posterior.mean(), posterior.std()] == close([mean, mp.sqrt(variance)])
    case = (alpha, beta, np.int32(k), np.int32(n))
    assert [ref.posterior_mean(*case), ref.posterior_variance(*case)] == close([mean, variance])


@pytest.mark.parametrize("alpha, beta, k, n", CASES)
def test_intervals(alpha, beta, k, n):
    a, b = alpha + k, beta + n - k
    for level in (0.5, 0.9, 0.999):
        low, high = ref.coverage_interval(alpha, beta, k, n, level)
        assert_quantile(a, b, low, (1 - level) / 2)
        assert_quantile(a, b, high, (1 + level) / 2)
    for low, high in [(0, 1), (0.3, 0.3), (0.399, 0.401), (0, 1e-5), (0.45, 0.55), (0.9999, 1)]:
        # One of the two forms subtracts small tails, and so keeps its digits.
        exact = max(cdf(a, b, high) - cdf(a, b, low), cdf(b, a, 1 - mp.mpf(low)) - cdf(b, a, 1 - mp.mpf(high)))
        assert ref.interval_probability(alpha, beta, k, n, low, high) == close(exact)


def test_path_and_study_use_the_first_n_flips():
    path, study = ref.probability_path(FLIPS, NS, 2, 0.5, 0.45, 0.55), ref.concentration_study(FLIPS, NS, 2, 0.5)
    assert (path.shape, study["quantiles"].shape) == ((5,), (5, 5))
    for i, (k, n) in enumerate(zip(HEADS, NS.tolist(), strict=True)):
        a, b = 2 + k, 0.5 + n - k
        assert path[i] == close(cdf(a, b, 0.55) - cdf(a, b, 0.45))
        assert [study["mean"][i], study["std"][i] ** 2] == close(moments(a, b))
        for x, level in zip(study["quantiles"][i], [0.05, 0.25, 0.5, 0.75, 0.95], strict=True):
            assert_quantile(a, b, x, level)


def test_no_flips_leave_the_prior():
    assert ref.probability_path([], [0], 1, 1, 0.2, 0.5) == close([0.3])
    assert ref.concentration_study([], [0], 1, 1)["quantiles"] == close([[0.05, 0.25, 0.5, 0.75, 0.95]])


@pytest.mark.parametrize("theta, alpha, beta, n, level", [(0.4, 0.5, 0.5, 10, 0.9), (0.4, 8, 2, 20, 0.8)])
def test_coverage_rate(theta, alpha, beta, n, level):
    covering = [k for k in range(n + 1) if abs(cdf(alpha + k, beta + n - k, theta) - 0.5) <= level / 2]
    exact = sum(math.comb(n, k) * theta**k * (1 - theta) ** (n - k) for k in covering)
    rate = ref.coverage_rate(theta, alpha, beta, n, level, 100_000)
    assert stats.binomtest(round(rate * 100_000), 100_000, exact).pvalue > 1e-3


@pytest.mark.parametrize("std", ["0.001", "0.01", "0.03", "0.07", "2"])
def test_flips_needed_is_the_smallest_n(std):
    for theta in (Fraction(i, 20) for i in range(21)):
        n = ref.flips_needed(float(theta), float(std))
        assert theta * (1 - theta) / n <= Fraction(std) ** 2
        assert n == 1 or theta * (1 - theta) / (n - 1) > Fraction(std) ** 2


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: ref.bayes_update([1, 0], [0, 1]), "impossible"),
        (lambda: ref.conjugate_update(1, 1, 10, 7), "10 heads in 7"),
        (lambda: ref.grid_posterior([0, 1], [1, 1], 1, 2), "possible point"),
        (lambda: ref.binomial_pmf(1, 2, 70), "theta = 70"),
        (lambda: ref.Frequentist(0.5, 2, 3).fraction(1), "draw"),
        (lambda: ref.bernoulli_likelihood(2, 0.5), "y = 2"),
        (lambda: ref.BetaPosterior(0, 1), "positive"),
        (lambda: ref.BetaPosterior(1, 1).update(["H", "T"]), "0 or 1"),
        (lambda: ref.coverage_interval(1, 1, 2, 3, 90), "cannot be 90"),
        (lambda: ref.interval_probability(1, 1, 2, 3, 0.6, 0.4), "low = 0.6"),
        (lambda: ref.probability_path([1, 0], [3], 1, 1, 0, 1), "between 0 and 2"),
        (lambda: ref.coverage_rate(0.5, 1, 1, 5, 0.9, 0), "one trial"),
        (lambda: ref.posterior_mean(1, 1, 4, 3), "k = 4"),
        (lambda: ref.concentration_study([1, -1], [2], 1, 1), "0 or 1"),
        (lambda: ref.flips_needed(0.5, 0), "std = 0"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
