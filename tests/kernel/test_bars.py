import numpy as np
import pytest
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle

from bayesgrade import compat
from bayesgrade.kernel.inside.bars import from_corners

DRAWINGS = {
    "bars": lambda ax, x: ax.bar(range(len(x)), x, bottom=x[0], width=0.3),
    "bars with gaps": lambda ax, x: ax.barh(range(len(x)), np.where(x > 1, np.nan, x)),
    "dates": lambda ax, x: ax.bar(np.datetime64("2024-01-01") + np.arange(len(x)), x),
    "log": lambda ax, x: ax.hist(x, bins=12, log=True),
    "steps": lambda ax, x: ax.stairs(np.where(x > 1, np.nan, x), fill=x[0] > 0),
    "steps without a base": lambda ax, x: ax.stairs(x, baseline=None, orientation="horizontal"),
    "span": lambda ax, x: ax.axvspan(x[0], x[1]),
    "shapes": lambda ax, x: [ax.add_patch(it) for it in (Rectangle(x[:2], 1, 2, angle=30), Circle(x[2:4], 3))],
    "no area": lambda ax, x: [ax.plot(x), ax.add_patch(Rectangle((50, 50), 0, 0))],
}


def limits(name, projection):
    found = []
    for seed in range(3):
        ax = Figure().add_subplot(projection=projection)
        DRAWINGS[name](ax, np.random.default_rng(seed).normal(size=6))
        found.append([*ax.dataLim.extents, *ax.dataLim.minpos, *ax.get_xlim(), *ax.get_ylim()])
    return found


@pytest.mark.parametrize(("name", "projection"), [*((name, None) for name in DRAWINGS), ("bars", "polar")])
def test_the_limits_are_those_that_matplotlib_finds(monkeypatch, name, projection):
    stock = limits(name, projection)
    monkeypatch.setattr(Axes, "_update_patch_limits", Axes._update_patch_limits)
    compat.wrap_patch_limits(from_corners)
    np.testing.assert_allclose(limits(name, projection), stock)
