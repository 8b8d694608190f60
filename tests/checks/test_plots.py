import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from scipy import stats

from bayesgrade.author import Boxes, Curves, Histogram, Points
from bayesgrade.replay.figures import captured

matplotlib.use("agg")
K, P = np.arange(5), stats.binom.pmf(np.arange(5), 4, 0.3)
ROWS = stats.beta([[2], [5], [30]], [[6], [9], [40]]).ppf([0.05, 0.25, 0.5, 0.75, 0.95])
SERIES = {
    "line": lambda x, y: plt.plot(x, y),
    "markers": lambda x, y: plt.scatter(x, y),
    "stems": lambda x, y: plt.stem(x, y),
    "vlines": lambda x, y: plt.vlines(x, 0, y),
    "steps": lambda x, y: plt.step(x, y, where="mid"),
    "stairs": lambda x, y: plt.stairs(y, np.r_[x, x[-1] + 1] - 0.5),
    "fill": lambda x, y: plt.fill_between(x, y),
    "offset bars": lambda x, y: plt.bar(x + 0.2, y, 0.4),
    "point by point": lambda x, y: [plt.plot(a, b, "o") for a, b in zip(x, y, strict=True)],
    "log axis, guide and show": lambda x, y: (plt.semilogy(x, y), plt.axhline(0.1), plt.show()),
    "twin axis, closed": lambda x, y: (plt.plot(x, x), plt.twinx().plot(x, y), plt.close()),
    "second figure": lambda x, y: (plt.plot(x, x), plt.figure(), plt.plot(x, y)),
}


def bxp(rows, **options):
    boxes = [dict(zip(["whislo", "q1", "med", "q3", "whishi"], row, strict=True)) for row in rows]
    plt.gca().bxp(boxes, showfliers=False, **options)


def by_hand(rows):
    x = np.arange(len(rows))
    plt.vlines(x, rows[:, 0], rows[:, 4])
    plt.bar(x, rows[:, 3] - rows[:, 1], 0.5, rows[:, 1])
    plt.plot(x, rows[:, 2], "_")


BOXES = {
    "bxp": bxp,
    "lying, from 0": lambda rows: bxp(rows, orientation="horizontal", positions=range(len(rows))),
    "filled": lambda rows: bxp(rows, patch_artist=True),
    "boxplot": lambda rows: plt.boxplot(rows.T, whis=(0, 100)),
    "by hand": by_hand,
    "notched": lambda rows: plt.boxplot(np.repeat(rows, 50, axis=1).T, whis=(0, 100), notch=True),
    "top down": lambda rows: bxp(rows, orientation="horizontal", positions=range(len(rows), 0, -1)),
    "a panel each": lambda rows: [(plt.subplot(1, 3, n), bxp([row])) for n, row in enumerate(rows, 1)],
    "thick and thin lines": lambda rows: [
        plt.plot([n, n], row[[0, 4]], [n, n], row[[1, 3]], [n], row[2], "o") for n, row in enumerate(rows)
    ],
}


def drawn(draw, *args):
    with captured(read=True) as drawing:
        draw(*args)
    return drawing


@pytest.mark.parametrize("style", SERIES)
def test_points_in_every_style(style):
    want = drawn(plt.plot, K, P)
    assert Points(None).judge(drawn(SERIES[style], K, P), want) is None
    assert Points(None).judge(drawn(SERIES[style], K, P * [1, 1, 1.001, 1, 1]), want)


def test_points_may_stand_at_their_positions_only_if_the_question_says_so():
    want, got = drawn(plt.plot, [1, 100, 10, 1000, 500], P), drawn(plt.plot, K + 1, P)
    assert (Points(None, by_position=True).judge(got, want), Points(None).judge(got, want).kind) == (None, "series")


@pytest.mark.parametrize("seed", range(12))
def test_a_curve_passes_on_any_grid_and_its_neighbour_does_not(seed):
    rng, fine = np.random.default_rng(seed), np.linspace(0.001, 0.999, 500)
    (a, b), edge = rng.uniform(0.5, 12 if seed % 3 else 1.5, 2), rng.choice([1e-6, 0.001, 0.005])
    x, draw = np.linspace(edge, 1 - edge, rng.integers(100, 1500)), SERIES[rng.choice(["line", "markers", "fill"])]
    x = x if min(a, b) > 1 else np.union1d(x[1:-1], [0.001, 0.999])
    want = drawn(plt.plot, fine, stats.beta.pdf(fine, a, b))
    assert Curves(None).judge(drawn(draw, x, stats.beta.pdf(x, a, b)), want) is None
    assert Curves(None).judge(drawn(draw, x, stats.beta.pdf(x, a + 1, b)), want)


def test_each_curve_needs_a_series_of_its_own():
    x = np.linspace(0, 1, 50)
    assert Curves(None).judge(drawn(plt.plot, x, x), drawn(plt.plot, x, x, x, x))


@pytest.mark.parametrize("kind", ["bar", "step", "stepfilled"])
def test_histograms(kind):
    check, rng = Histogram(None, stats.binom(4, 0.3), of=1001), np.random.default_rng(3)
    check.alarm = 1e-6

    def fault(n, density):
        draws, edges = rng.binomial(n, 0.3, 1001), np.arange(6) - 0.5
        return check.judge(drawn(lambda: plt.hist(draws, edges, density=density, histtype=kind)), None)

    assert (fault(4, True), fault(3, True).kind, fault(4, False).kind) == (None, "law", "series")
    assert check.judge(drawn(plt.bar, K, P), None)


@pytest.mark.parametrize("style", BOXES)
def test_boxes_in_every_style(style):
    want, wide = drawn(bxp, ROWS), ROWS + np.outer(ROWS[:, 3] - ROWS[:, 1], [-0.3, 0, 0, 0, 0.3])
    assert Boxes(None).judge(drawn(BOXES[style], ROWS), want) is None
    assert Boxes(None).judge(drawn(BOXES[style], wide), want).kind == "whiskers"
    assert Boxes(None).judge(drawn(BOXES[style], ROWS[[1, 2, 0]]), want).kind == "boxes"


NOT_BOXES = {
    "no whiskers": lambda rows: plt.boxplot(rows.T, whis=0),
    "box and whiskers swapped": lambda rows: bxp(rows[:, [1, 0, 2, 4, 3]]),
    "five lines": lambda rows: plt.plot(rows),
    "dense upright lines": lambda rows: [plt.plot(np.full(500, n), np.linspace(0, 1, 500)) for n in range(3)],
    "violins": lambda rows: plt.violinplot(rows.T),
}


@pytest.mark.parametrize("style", NOT_BOXES)
def test_marks_at_the_right_heights_are_not_yet_boxes(style):
    assert Boxes(None).judge(drawn(NOT_BOXES[style], ROWS), drawn(bxp, ROWS))


BINNED = {
    "histogram": lambda x, y: plt.hist(x, len(x), weights=y, histtype="stepfilled"),
    "stairs": lambda x, y: plt.stairs(y, np.linspace(0, 1, len(x) + 1)),
    "steps filled": lambda x, y: plt.fill_between(x, y, step="mid"),
    "bars from their edge": lambda x, y: plt.bar(x, y, x[1], align="edge"),
    "one scatter for two": lambda x, y: plt.scatter(np.tile(x, 2), np.r_[x, y]),
}


@pytest.mark.parametrize("style", BINNED)
def test_a_curve_may_be_binned(style):
    x = np.linspace(0, 1, 200)
    want = drawn(plt.plot, x, stats.beta.pdf(x, 20, 4))
    assert Curves(None).judge(drawn(BINNED[style], x, stats.beta.pdf(x, 20, 4)), want) is None
    assert Curves(None).judge(drawn(BINNED[style], x, stats.beta.pdf(x, 21, 4)), want)


def test_each_share_may_come_from_a_simulation_of_its_own_but_not_from_rounding():
    check = Histogram(None, dict(zip(K, P, strict=True)), of=3001)
    check.alarm = 1e-6
    assert check.judge(drawn(plt.bar, K, np.random.default_rng(1).binomial(3001, P) / 3001), None) is None
    assert check.judge(drawn(plt.bar, K, np.floor(3001 * P) / 3001), None)
