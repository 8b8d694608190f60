"""The A/B test against exact sums and mpmath, and the lesson's solutions against it."""

import csv
from collections import defaultdict
from fractions import Fraction
from math import factorial

import mpmath
import numpy as np
import pandas as pd
import pytest
from reference.notebooks import FOLDER, solutions

from bayesgrade import reference as ref

VISITS = FOLDER / "ab-test/visits.csv"
PAIRS = [((1, 1), (2, 1)), ((4, 8), (4, 8)), ((59, 551), (80, 550)), ((900, 9000), (1, 3)), ((2, 1), (700, 300))]


@pytest.fixture(scope="module")
def lesson():
    return solutions("ab-test")


def exact_beta(a, b):
    return Fraction(factorial(a - 1) * factorial(b - 1), factorial(a + b - 1))


def test_visitors_and_counts_match_a_plain_tally(lesson):
    rows = defaultdict(list)
    for row in csv.DictReader(VISITS.read_text().splitlines()):
        rows[int(row["visitor"])].append(row)
    people = {
        visitor: (its[0]["variant"], pd.Timestamp(min(it["day"] for it in its)), any(it["bought"] == "1" for it in its))
        for visitor, its in rows.items()
    }
    visitors = ref.visitors_of(pd.read_csv(VISITS, parse_dates=["day"]))
    assert {visitor: tuple(row) for visitor, *row in visitors.itertuples()} == people
    bought = {page: [it[2] for it in people.values() if it[0] == page] for page in "AB"}
    counts = ref.count_buyers(visitors)
    assert counts.to_dict("index") == {page: {"n": len(its), "k": sum(its)} for page, its in bought.items()}
    pd.testing.assert_frame_equal(lesson.visitors, visitors)
    pd.testing.assert_frame_equal(lesson.count_buyers(visitors), counts)


def test_posteriors_have_their_quantiles(lesson):
    counts = pd.DataFrame({"n": [0, 10, 600], "k": [0, 10, 57]}, index=["x", "y", "z"])
    table = ref.posterior_table(counts, 0.5, 18)
    assert table[["a", "b"]].to_numpy().tolist() == [[0.5, 18], [10.5, 18], [57.5, 561]]
    for a, b, mean, low, high in table.to_numpy():
        shares = [float(mpmath.betainc(a, b, 0, x, regularized=True)) for x in (low, high)]
        assert [mean, *shares] == pytest.approx([mpmath.beta(a + 1, b) / mpmath.beta(a, b), 0.05, 0.95], rel=1e-8)
    pd.testing.assert_frame_equal(lesson.posterior_table(counts, 0.5, 18), table)


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_probability_better_matches_the_exact_sum(lesson, old, new):
    (a, b), (c, d) = old, new  # with whole parameters, the new rate's upper tail is a finite sum
    exact = float(sum(exact_beta(a + i, b + d) / ((d + i) * exact_beta(1 + i, d)) for i in range(c)) / exact_beta(a, b))
    assert ref.probability_better(old, new) == pytest.approx(exact, abs=1e-7)
    assert lesson.probability_better(old, new) == pytest.approx(ref.probability_better(old, new), abs=1e-4)


def test_the_lift_of_two_uniform_rates(lesson):
    # Their ratio is below r <= 1 with probability r / 2, and above r >= 1 with probability 1 / (2 r).
    low, high = ref.lift_interval((1, 1), (1, 1), 400_000)
    assert (low + 1, high + 1) == pytest.approx((0.1, 10), rel=0.05)
    ends = [it.lift_interval((59, 551), (80, 550), 200_000) for it in (lesson, ref)]
    assert np.allclose(*ends, atol=0.015) and np.allclose(ends[0], [0, 0.7], atol=0.05)  # as the lesson says


@pytest.mark.parametrize(
    "call",
    [
        lambda: ref.visitors_of(pd.DataFrame({"visitor": 1, "day": 1, "variant": ["A", "B"], "bought": 0})),
        lambda: ref.count_buyers(pd.DataFrame({"variant": ["A"], "bought": 2})),
        lambda: ref.posterior_table(pd.DataFrame({"n": [3], "k": 4}), 1, 1),
        lambda: ref.probability_better((0, 1), (1, 1)),
        lambda: ref.lift_interval((1, 1), (1, 1), 0),
    ],
)
def test_impossible_input_is_refused(call):
    with pytest.raises(ValueError, match=r"variant|0 or 1|positive|draw"):
        call()
