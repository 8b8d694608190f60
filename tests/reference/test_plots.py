"""Each plot draws the right data on a labelled figure of its own."""

import matplotlib.pyplot as plt
import numpy as np
import pytest

from bayesgrade import reference as ref

# From a flat prior, the posteriors after 0, 1 and 2 of these flips have distribution functions θ, θ² and θ³.
PATH = (np.array([1, 1, 0]), np.array([0, 1, 2]), 1, 1)


def drawn(plot, *args):
    plt.switch_backend("agg")
    before = plt.get_fignums()
    plot(*args)
    (number,) = set(plt.get_fignums()) - set(before)
    (ax,) = plt.figure(number).axes
    plt.close(number)
    assert ax.get_xlabel() and ax.get_ylabel() and ax.get_title()
    return ax


def test_grid_posterior():
    x, y = drawn(ref.plot_grid_posterior, 7, 10).lines[0].get_data()
    assert (len(x), x[0], x[-1]) == (1000, 0, 1)
    assert y == pytest.approx(1320 * x**7 * (1 - x) ** 3)


def test_comparison():
    ax = drawn(ref.plot_comparison, 0.9, 2, 100_001)
    assert ax.lines[0].get_xydata() == pytest.approx(np.array([[0, 0.01], [1, 0.18], [2, 0.81]]))
    assert [bar.get_height() for bar in ax.patches] == pytest.approx([0.01, 0.18, 0.81], abs=0.02)


def test_posteriors():
    for n, line in zip(range(3), drawn(ref.plot_posteriors, *PATH).lines, strict=True):
        x, y = line.get_data()
        assert y == pytest.approx((n + 1) * x**n)


def test_a_narrow_posterior_keeps_its_area():
    x, y = drawn(ref.plot_posteriors, np.tile([1, 0, 0], 100_000), [300_000], 1, 1).lines[0].get_data()
    assert np.trapezoid(y, x) == pytest.approx(1, abs=1e-3)


def test_probability_path():
    line = drawn(ref.plot_probability_path, *PATH, 0, 0.5).lines[0]
    assert line.get_xydata() == pytest.approx(np.array([[0, 0.5], [1, 0.25], [2, 0.125]]))


def test_moments():
    mean, std = drawn(ref.plot_moments, *PATH).lines
    assert mean.get_ydata() == pytest.approx([1 / 2, 2 / 3, 3 / 4])
    assert std.get_ydata() ** 2 == pytest.approx([1 / 12, 1 / 18, 3 / 80])


def test_boxes():
    lines = drawn(ref.plot_boxes, *PATH).lines
    for position in (1, 2, 3):
        heights = {y for line in lines for x, y in line.get_xydata() if abs(x - position) < 0.5}
        assert sorted(heights) == pytest.approx(np.array([0.05, 0.25, 0.5, 0.75, 0.95]) ** (1 / position))
