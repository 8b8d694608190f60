"""SameDistribution on plain values, calibrated from a sampler that stands for the solution."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

from bayesgrade.author import SameDistribution
from bayesgrade.protocol.codec import decode, encode

DATA = np.random.default_rng(0).gamma(4, size=40)


def chain(rng, step=2.0, sd=1.0, n=2000, keeps=True):
    x, states = 0.0, []
    for move, u in zip((step * rng.normal(size=9 * n)).tolist(), rng.exponential(size=9 * n).tolist(), strict=True):
        accepted = ((x + move) ** 2 - x**2) / (2 * sd**2) < u
        x += move * accepted
        states += [x] * (accepted or keeps)
        if len(states) == n:
            return states


def pair(rng, rho=0.6, n=1000):
    return rng.multivariate_normal([0, 5], [[1, 2 * rho], [2 * rho, 4]], n)


def table(rng, rho=0.6):
    return pd.DataFrame(pair(rng, rho), columns=["a", "b"])


def interval(rng, level=0.95, size=40):
    return np.quantile(rng.choice(DATA, (4000, size)).mean(axis=1), [(1 - level) / 2, (1 + level) / 2])


def weather(rng, stay=0.8):
    return [["sun", "rain"][it] for it in np.cumsum(rng.random(1000) > stay) % 2]


# For each kind of answer: the solution, right answers in other styles, and wrong ones.
KINDS = {
    "estimate": (
        lambda rng: rng.binomial(10_000, 0.3) / 10_000,
        [lambda rng: np.float32((rng.random(10_000) < 0.3).mean())],
        [lambda rng: 0.35, lambda rng: None, lambda rng: "0.3", lambda rng: np.nan, lambda rng: [0.3, 0.3]],
    ),
    "one skewed draw": (lambda rng: rng.exponential(), [lambda rng: -np.log(rng.random())], [lambda rng: 99]),
    "interval": (
        lambda rng: tuple(interval(rng)),
        [interval, lambda rng: pd.Series(interval(rng), index=[0.025, 0.975])],
        [lambda rng: interval(rng, 0.9), lambda rng: interval(rng)[::-1], lambda rng: interval(rng, size=20)],
    ),
    "interval whose ends seldom change": (
        lambda rng: (2.0, 4.0),
        [lambda rng: (2.0, 4.4)],
        [lambda rng: (2.0, 5.0), lambda rng: (2.4, 3.6)],
    ),
    "sample": (
        lambda rng: rng.normal(size=2000),
        [lambda rng: pd.Series(rng.normal(size=2000)), chain, lambda rng: rng.normal(size=(2000, 1))],
        [
            lambda rng: rng.normal(0.3, size=2000),
            lambda rng: np.sort(rng.normal(0, 1.25, size=2000)),
            lambda rng: rng.uniform(-(3**0.5), 3**0.5, size=2000),
            lambda rng: rng.normal(size=1999),
            lambda rng: [rng.normal()] * 2000,
        ],
    ),
    "values that rounding may split": (
        lambda rng: rng.binomial(10, 0.3, 1000) / 10,
        [lambda rng: rng.binomial(10, 0.3, 1000) * 0.1, lambda rng: np.float32(rng.binomial(10, 0.3, 1000) / 10)],
        [lambda rng: rng.binomial(10, 0.36, 1000) / 10, lambda rng: rng.normal(0.3, 0.145, 1000) + 0.06],
    ),
    "chain": (
        chain,
        [lambda rng: np.array([0, *chain(rng, n=1999)])],
        [lambda rng: chain(rng, keeps=False), lambda rng: chain(rng, step=0.7), lambda rng: rng.normal(size=2000)],
    ),
    "chain with its rate": (
        lambda rng: (chain(rng, n=500), rng.normal(0.5, 0.02)),
        [lambda rng: [np.array(chain(rng, n=500)), 0.51]],
        [lambda rng: (chain(rng, n=500), 0.9), lambda rng: chain(rng, n=500)],
    ),
    "rows": (
        pair,
        [table, lambda rng: list(map(tuple, pair(rng)))],
        [lambda rng: pair(rng, 0.2), lambda rng: pair(rng)[:, ::-1], lambda rng: pair(rng)[:, 0]],
    ),
    "columns that are each a little off": (
        lambda rng: pair(rng, 0.8),
        [lambda rng: table(rng, 0.8)],
        [
            lambda rng: (pair(rng, 0.8) - [0, 5]) * [1.14, 0.86] + [0, 5],
            lambda rng: np.add(pair(rng, 0.8), [0.15, -0.3]),
        ],
    ),
    "table": (
        table,
        [pair, lambda rng: table(rng)[["b", "a"]], lambda rng: table(rng).to_dict("records")],
        [lambda rng: table(rng, -0.6), lambda rng: table(rng).set_axis(["b", "a"], axis=1)],
    ),
    "labels": (
        weather,
        [lambda rng: np.array(weather(rng))],
        [lambda rng: weather(rng, 0.5), lambda rng: ["x"] * 1000],
    ),
    "accepted draws": (
        lambda rng: rng.beta(2, 5, rng.binomial(3000, 0.4)),
        [lambda rng: list(rng.beta(2, 5, rng.binomial(3000, 0.4)))],
        [lambda rng: rng.beta(2, 5, 3000), lambda rng: []],
    ),
    "counts with rare keys": (
        lambda rng: pd.Series(rng.poisson(3, 2000)).value_counts(),
        [lambda rng: Counter(rng.poisson(3, 2000).tolist())],
        [lambda rng: Counter(rng.poisson(4, 2000).tolist()), lambda rng: {0: "none"}],
    ),
    "rows of a Series": (
        lambda rng: pd.Series(DATA).sample(40, replace=True, random_state=rng),
        [lambda rng: rng.choice(DATA, 40)],
        [lambda rng: rng.permutation(DATA)],
    ),
    "shuffle": (
        lambda rng: rng.permutation(52),
        [lambda rng: np.argsort(rng.random(52))],
        [lambda rng: rng.choice(52, 52), lambda rng: range(52)],
    ),
    "walk": (
        lambda rng: rng.normal(size=500).cumsum(),
        [lambda rng: np.r_[0, rng.normal(size=499).cumsum()]],
        [lambda rng: rng.normal(size=500), lambda rng: rng.normal(0, 2, size=500).cumsum()],
    ),
    "vector of estimates": (
        lambda rng: rng.normal(np.arange(20), 0.1),
        [lambda rng: list(np.arange(20) + rng.normal(size=20) / 10)],
        [lambda rng: rng.normal(np.arange(20), 0.1)[::-1]],
    ),
}


def calibrated(solution, of_variable=False):
    check, rng = SameDistribution(None), np.random.default_rng(1)
    check.alarm, check.of_variable = 1e-6, of_variable
    check.calibrate([decode(encode(solution(rng))) for _ in range(100)])
    return lambda sampler: [check.judge(decode(encode(sampler(rng))), None) for _ in range(10)]


@pytest.mark.parametrize("kind", KINDS)
def test_right_answers_pass_and_wrong_ones_fail(kind):
    solution, right, wrong = KINDS[kind]
    faults = calibrated(solution)
    assert [set(filter(None, (it and it.reason for it in faults(sampler)))) for sampler in right] == [set()] * len(
        right
    )
    assert [all(faults(sampler)) for sampler in wrong] == [True] * len(wrong)


def test_a_chain_in_a_variable_may_have_another_step_but_must_keep_its_rejections():
    faults = calibrated(chain, of_variable=True)
    assert not any(faults(lambda rng: chain(rng, step=1.0)))
    assert all("rejected proposal" in fault.reason for fault in faults(lambda rng: chain(rng, keeps=False)))


@pytest.mark.parametrize("solution", [lambda rng: {rng.random(): 1}, lambda rng: {1.5}, lambda _: np.nan])
def test_what_cannot_be_judged_is_refused(solution):
    with pytest.raises(ValueError, match="SameDistribution"):
        calibrated(solution)


def test_a_random_matrix_keeps_its_symmetry_and_its_diagonal():
    rng = np.random.default_rng(0)

    def graph(above=1):
        edges = np.triu(rng.random((12, 12)) < 0.4, above)
        return (edges | edges.T).astype(int)

    check, runs = SameDistribution(None), [graph() for _ in range(100)]
    check.alarm = 1e-6
    check.calibrate(runs)
    assert check.judge(graph().tolist(), runs[0]) is None
    assert check.judge(graph() == 1, runs[0]) is None
    assert check.judge(np.triu(graph()) + np.tril(graph()), runs[0]).reason == "Your answer is not symmetric."
    assert check.judge(graph(above=0), runs[0]).reason == "Your answer has a wrong value on its diagonal."


@pytest.mark.parametrize(("shown", "told"), [(np.cumsum, "takes steps of a size"), (np.array, "has values")])
def test_draws_and_steps_keep_to_the_solutions_few_values(shown, told):
    rng, check = np.random.default_rng(0), SameDistribution(None)
    check.alarm, runs = 1e-6, [shown(rng.choice([-1, 1], 500)) for _ in range(100)]
    check.calibrate(runs)
    assert check.judge(shown(np.sign(rng.normal(size=500))), runs[0]) is None
    for steps in rng.normal(size=500), rng.choice([-2, 2], 500):
        assert told in check.judge(shown(steps), runs[0]).reason
