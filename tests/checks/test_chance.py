import itertools

import numpy as np
import pytest
from scipy import stats

from bayesgrade.author import DrawnFrom, Share
from bayesgrade.checks import law

ALARM, RUNS = 1e-2, 1000
MOST = stats.binom.isf(1e-3, RUNS, ALARM)  # false alarms that a test at its very bound would rarely pass


def alarmed(check, alarm=ALARM):
    check.alarm = alarm
    return check


@pytest.mark.parametrize(
    ("distribution", "shape"),
    [(stats.bernoulli(0.3), (4, 60)), (stats.binom(3, 0.7), (2, 300)), (stats.norm(2, 3), (1, 200))],
)
def test_right_draws_fail_no_more_often_than_the_alarm(distribution, shape):
    check, samples = alarmed(DrawnFrom(None, distribution)), distribution.rvs((RUNS, *shape), random_state=1)
    assert sum(bool(check.judge_draws(draws)) for draws in samples) <= MOST


@pytest.mark.parametrize(("trials", "chance"), [(7, 0.2), (401, 0.5), (401, 0.002)])
def test_the_exact_false_alarm_rate_of_a_share_is_within_the_alarm(trials, chance):
    check = alarmed(Share(None, of=trials, chance=chance))
    failing = [hits for hits in range(trials + 1) if check.judge(hits / trials, None)]
    assert ALARM / 10 < stats.binom.pmf(failing, trials, chance).sum() <= ALARM


def test_fit_and_evenness_are_p_values_over_every_possible_tally():
    chances, size = np.array([0.2, 0.3, 0.5]), 30
    tallies = np.array([(a, b, size - a - b) for a, b in itertools.product(range(size + 1), repeat=2) if a + b <= size])
    weights = stats.multinomial.pmf(tallies, size, chances)
    for values in ([law.fit(it, chances) for it in tallies], [law.evenness([it], chances) for it in tallies]):
        assert min(values) < 0.05
        assert all(weights[np.array(values) <= level].sum() <= level + 1e-9 for level in {ALARM, *values})


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        (None, lambda rows: rows),
        ("law", lambda rows: np.minimum(rows, 2)),
        ("impossible", lambda rows: rows + 0.5),
        ("repeats", lambda rows: rows[[0, 0]]),
        ("related", lambda rows: np.where(np.arange(2000) < 1000, rows[0], rows)),
        ("order", lambda rows: np.sort(rows[0])),
        ("even", lambda rows: np.repeat([0, 1, 2, 3], [250, 750, 750, 250])),
    ],
)
def test_each_fault_has_its_kind(kind, change):
    rows = np.random.default_rng(2).binomial(3, 0.5, (2, 2000))
    fault = alarmed(DrawnFrom(None, stats.binom(3, 0.5)), 1e-3).judge_draws(change(rows))
    assert (fault and fault.kind) == kind


@pytest.mark.parametrize(("share", "kind"), [(120 / 401, None), (0.3, "theory"), (120, "impossible"), (1, "law")])
def test_a_share_must_be_a_likely_whole_number_of_trials(share, kind):
    fault = alarmed(Share(None, of=401, chance=0.3), 1e-6).judge(share, None)
    assert (fault and fault.kind) == kind
