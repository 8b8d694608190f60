"""The samplers against exact results, and the lesson's solutions against them. Tolerances are six standard errors."""

import math

import matplotlib.pyplot as plt
import numpy as np
import pytest
from reference.notebooks import FOLDER, solutions
from scipy import stats

from bayesgrade import reference as ref


@pytest.fixture(scope="module")
def lesson():
    return solutions("sampling")


@pytest.fixture(params=["reference", "lesson"])
def either(request, lesson):
    return ref if request.param == "reference" else lesson


@pytest.mark.parametrize("model", [(2, 2, 7, 10), (0.5, 9, 0, 0), (1, 1, 6_000, 20_000)])
def test_log_posterior_lacks_only_its_constant(lesson, model):
    alpha, beta, k, n = model
    thetas = [0.001, 0.3, 0.9]
    found = [ref.log_posterior(theta, *model) for theta in thetas]
    assert np.diff(found) == pytest.approx(np.diff(stats.beta.logpdf(thetas, alpha + k, beta + n - k)), rel=1e-9)
    assert ref.log_posterior(0, *model) == ref.log_posterior(1.5, *model) == -math.inf
    for theta in [*thetas, -1, 0, 1]:
        assert lesson.log_posterior(theta, *model) == pytest.approx(ref.log_posterior(theta, *model), rel=1e-9)


def test_the_worked_ratio_is_as_the_lesson_says(lesson):
    ratio = math.exp(lesson.coin(0.7) - lesson.coin(0.5))
    assert f"about {ratio:.2f} times" in (FOLDER / "sampling/solution.ipynb").read_text("utf-8")


def test_metropolis_follows_its_target_and_accepts_as_theory_says(either):
    chain = either.metropolis(lambda x: -((x - 3) ** 2) / 2 - 5_000, 3.0, 2.5, 60_000)
    assert len(chain) == 60_000 and stats.kstest(chain, stats.norm(3).cdf).statistic < 0.03
    assert np.mean(np.diff(chain) != 0) == pytest.approx(2 / math.pi * math.atan(2 / 2.5), abs=0.015)


def test_largest_gap(either):
    assert either.largest_gap([0.2, 0.2, 0.6, 0.9], 1, 1, [0.2, 0.8]) == pytest.approx(0.3)
    draws = np.random.default_rng(1).beta(2, 5, 50)
    both_sides = np.concatenate([draws, draws - 1e-12])
    exact = stats.kstest(draws, stats.beta(3, 3).cdf).statistic
    assert either.largest_gap(draws, 3, 3, both_sides) == pytest.approx(exact, rel=1e-9)


def test_plot_draws(either):
    either.plot_draws([0.01, 0.02, 0.51, 0.99], 3, 4)
    [curve], bars = plt.gca().lines, plt.gca().patches
    plt.close("all")
    assert [bar.get_height() for bar in bars] == pytest.approx([10, *[0] * 9, 5, *[0] * 8, 5])
    assert curve.get_ydata() == pytest.approx(stats.beta.pdf(curve.get_xdata(), 3, 4))


def test_sample_weight(either, lesson):
    day = {"Season": "dry", "Rain": "no", "Wet": "yes"} | lesson.slipped
    weights = [either.sample_weight(lesson.garden, day, seen) for seen in ({}, lesson.slipped, day)]
    assert weights == pytest.approx([1, 0.18, ref.joint(lesson.garden, day)])


@pytest.mark.parametrize("evidence", [{}, {"Slip": "yes"}, {"Sprinkler": "on", "Slip": "yes"}])
def test_likelihood_weighting_matches_exact_inference(either, lesson, evidence):
    exact = {state: p for (state,), p in ref.query(lesson.garden, ["Season"], evidence).items()}
    net = dict(reversed(lesson.garden.items())) if either is ref else lesson.garden
    assert either.likelihood_weighting(net, "Season", evidence, 20_000) == pytest.approx(exact, abs=0.03)


def test_impossible_input_is_refused(lesson):
    with pytest.raises(ValueError, match="weight 0"):
        ref.likelihood_weighting(lesson.garden, "Rain", {"Season": "stormy", "Sprinkler": "on"}, 10)
    with pytest.raises(ValueError, match="no state"):
        ref.likelihood_weighting(lesson.garden, "Rain", {"Slip": "maybe"}, 10)
    with pytest.raises(ValueError, match="must start"):
        ref.metropolis(lesson.coin, 2.0, 1, 10)
