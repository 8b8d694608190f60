"""`RandomFigure`: the solution's code, right ways to draw it on many seeds, and wrong ways."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from authoring.test_class_cases import solved
from helpers import failed, grade

from bayesgrade.checks import RandomFigure
from bayesgrade.errors import UserError
from bayesgrade.handout.release import release
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.replay.figures import captured

WAITS, DICE = "x = rng.exponential(0.5, 5000); ", "x = rng.integers(1, 7, (2, 3000)).sum(0); "
CURVE = "; t = np.linspace(0, 3, 90); plt.plot(t, 2 * np.exp(-2 * t))"
CASES = {
    "density": (
        WAITS + "plt.hist(x, 12, density=True)" + CURVE,
        [
            WAITS + f"{way}{CURVE}"
            for way in ("plt.hist(x, 7, density=True)", "plt.hist(x, 50, density=True, histtype='step')")
        ],
        [
            WAITS + "plt.hist(1.5 * x, 12, density=True)" + CURVE,
            WAITS + "plt.hist(x, 12)" + CURVE,
            WAITS + "plt.hist(x, 12, density=True)",
        ],
    ),
    "counts of whole numbers": (
        DICE + "plt.bar(*np.unique(x, return_counts=True))",
        [DICE + "plt.hist(x, range(2, 14))", DICE + "pd.Series(x).value_counts().plot.bar()"],
        [DICE + "plt.bar(*np.unique(x - 1, return_counts=True))", "plt.hist(rng.integers(2, 13, 3000), range(2, 14))"],
    ),
    "named bars": (
        "plt.bar(list('abc'), rng.multinomial(900, [0.2, 0.3, 0.5]))",
        ["plt.barh(list('cab'), rng.multinomial(900, [0.5, 0.2, 0.3]))"],
        ["plt.bar(list('cba'), rng.multinomial(900, [0.2, 0.3, 0.5]))"],
    ),
    "trace": (
        "plt.plot(rng.normal(size=500)); plt.axhline(0)",
        ["plt.plot(range(1, 502), np.r_[0, rng.normal(size=500)])"],
        ["plt.plot(rng.normal(0, 2, 500))", "plt.plot(rng.normal(size=100))"],
    ),
    "walk": (
        "plt.plot(rng.choice([-1, 1], 300).cumsum())",
        ["plt.plot(np.r_[0, 2 * rng.integers(0, 2, 300) - 1].cumsum())"],
        ["plt.plot(rng.choice([-1, 1], 300))", "plt.plot(rng.choice([-1, 0, 1], 300).cumsum())"],
    ),
    "cloud": (
        "x, y = rng.normal(size=(2, 800)); plt.scatter(x, x + y)",
        ["x, y = rng.normal(size=(2, 800)); sns.scatterplot(x=x, y=x - y, hue=x > 0)"],
        ["x, y = rng.normal(size=(2, 800)); plt.scatter(x, 1.4 * y)"],
    ),
}


def drawn(code, seed):
    with captured(read=True) as drawing:
        exec(code, {"plt": plt, "np": np, "pd": pd, "sns": sns, "rng": np.random.default_rng(seed)})
    return decode(encode(drawing))


@pytest.mark.parametrize(("solution", "right", "wrong"), CASES.values(), ids=CASES)
def test_other_draws_pass_and_another_law_fails(solution, right, wrong):
    check = RandomFigure(None)
    check.alarm = 1e-6
    check.calibrate([drawn(solution, seed) for seed in range(30)])
    passing = [code for code in [*right, *wrong] for seed in (50, 51) if not check.judge(drawn(code, seed), None)]
    assert passing == [code for code in right for _ in range(2)]


def test_a_marked_cell_is_graded_and_released(launcher, tmp_path, monkeypatch):
    monkeypatch.setattr("bayesgrade.authoring.calibration.MOST_CALLS", 1)  # for the fewest runs
    set_up, code = "import matplotlib.pyplot as plt, numpy as np", "plt.hist(np.random.exponential(1, 2000))"
    exercise = solved(tmp_path, set_up, f"# question waits plot random\n{code}")
    key = exercise.key(1)
    assert not failed(grade(launcher, key, set_up, "plt.hist(np.random.default_rng(4).gamma(1, 1, 2000), 25)"))
    assert failed(grade(launcher, key, set_up, code.replace("(1,", "(2,"))) == {"waits"}
    assert release(exercise, tmp_path / "handout", print)


def test_boxes_of_random_draws_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("bayesgrade.authoring.calibration.MOST_CALLS", 1)
    code = "# question boxes plot random\nplt.boxplot(np.random.normal(size=50))"
    with pytest.raises(UserError, match=r"cell 2: only histograms.*plot seeded"):
        solved(tmp_path, "import matplotlib.pyplot as plt, numpy as np", code).key(1)
