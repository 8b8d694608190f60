"""Each general diagnosis, with the known mistakes switched off."""

import pytest
from helpers import grade, notebook
from judge.students import result

from bayesgrade.grading.load import load
from bayesgrade.notebook.model import Cell

UPDATE = "bayes-rule", "bayes_update", "def bayes_update(p, l):\n    y = ref.bayes_update(p, l)\n    "
PAIR = "bayes-rule", "conjugate_update", "def conjugate_update(*a):\n    y = ref.conjugate_update(*a)\n    "
MEAN = "concentration", "posterior_mean", "def posterior_mean(a, b, k, n):\n    y = (a + k) / (a + b + n)\n    "
LARGE = (
    "bayes-rule",
    "grid_posterior_large",
    "def grid_posterior(x, p, k, n):\n    y = p * x**k * (1 - x) ** (n - k)\n    ",
)
SMALL = "bayes-rule", "grid_posterior", "def grid_posterior(x, p, k, n):\n    "
STUDY = (
    "concentration",
    "concentration_study",
    "def concentration_study(*a):\n    y = ref.concentration_study(*a)\n    ",
)
OBJECT = "beta-posterior", "update", "class BetaPosterior(BetaPosterior):\n  def update(self, flips):\n    "
DRAW = (
    "frequency",
    "draw",
    "class Frequentist(Frequentist):\n  def draw(s):\n    y = np.random.binomial(s.n, s.theta, s.I)\n    ",
)
RATE = "intervals", "coverage_rate", "def coverage_rate(*a):\n    y = ref.coverage_rate(*a)\n    "
BARS = "frequency", "plot_comparison", """def plot_comparison(t, n, I):
    k = np.arange(n + 1)
    p, f = np.array([binomial_pmf(j, n, t) for j in k]), np.bincount(np.random.binomial(n, t, I), minlength=n + 1) / I
    """  # fmt: skip
CURVES = "beta-posterior", "plot_posteriors", """def plot_posteriors(flips, ns, a, b):
    x = np.linspace(0.002, 0.998, 300)
    ys = [BetaPosterior(a + flips[:n].sum(), b + n - flips[:n].sum()).pdf(x) for n in ns]
    """  # fmt: skip
BOXES = "concentration", "plot_boxes", "def plot_boxes(*a):\n    q = concentration_study(*a)['quantiles']\n    "
CASES = [
    ("prints", MEAN, "print(y)"),
    ("falls_off", MEAN, "y"),
    ("none", STUDY, "y"),
    ("unwritten", MEAN, "raise NotImplementedError"),
    ("missing", MEAN, "pass\ndel posterior_mean"),
    ("misnamed", MEAN, "return y\nposteriorMean = posterior_mean\ndel posterior_mean"),
    ("signature", MEAN, "pass\ndef posterior_mean(k, n): pass"),
    ("undefined", MEAN, "return total"),
    ("shadowed", MEAN, "pass\nfrom scipy.special import beta\ndef posterior_mean(a, beta, k, n): return beta(a, 1)"),
    ("caret", MEAN, "return y ^ 2"),
    ("recursion", MEAN, "pass\ndef posterior_mean(*a): return posterior_mean(*a)"),
    ("array_as_number", UPDATE, "return math.sqrt(y)"),
    ("array_as_list", UPDATE, "return p.index(1)"),
    ("list_as_key", MEAN, "return {[k]: y}"),
    ("memory", MEAN, "raise MemoryError"),
    ("keys", STUDY, "return {'mean': y['mean'], 'sd': y['std'], 'quantiles': y['quantiles']}"),
    ("shape", MEAN, "return [y, y]"),
    ("shape", STUDY, "return tuple(y.values())"),
    ("transposed", STUDY, "return y | {'quantiles': y['quantiles'].T}"),
    ("flattened", STUDY, "return y | {'quantiles': y['quantiles'].ravel()}"),
    ("last_only", UPDATE, "return y[-1]"),
    ("first_only", UPDATE, "return y[0]"),
    ("last_missing", UPDATE, "return y[:-1]"),
    ("first_missing", UPDATE, "return y[1:]"),
    ("length", UPDATE, "return [0, *y]"),
    ("swapped", PAIR, "return y[::-1]"),
    ("reversed", UPDATE, "return y[::-1]"),
    ("sorted", UPDATE, "return sorted(y)"),
    ("cumulative", UPDATE, "return y.cumsum()"),
    ("not_normalised", UPDATE, "return p * l"),
    ("factor", MEAN, "return 100 * y"),
    ("offset", MEAN, "return y + 1"),
    ("square", MEAN, "return y * y"),
    ("root", MEAN, "return y**0.5"),
    ("complement", MEAN, "return 1 - y"),
    ("logarithm", MEAN, "return math.log(y)"),
    ("negated", MEAN, "return -y"),
    ("reciprocal", MEAN, "return 1 / y"),
    ("rounded", MEAN, "return round(y, 3)"),
    ("constant", MEAN, "return 9 / 14"),
    ("approximate", MEAN, "return y * np.random.normal(1, 0.005)"),
    ("overflow", LARGE, "return y / y.sum()"),
    ("nan", SMALL, "y = p * np.exp(k * np.log(x) + (n - k) * np.log(1 - x))\n    return y / y.sum()"),
    ("state_not_kept", OBJECT, "return self.alpha + flips.sum(), self.beta + (1 - flips).sum()"),
    ("state_not_kept", OBJECT, "self.alpha += self.heads"),
    ("one_too_few", DRAW, "return np.random.binomial(s.n - 1, s.theta, s.I)"),
    ("shifted", DRAW, "return y + 1"),
    ("cumulative", DRAW, "return y.cumsum()"),
    ("one_draw", DRAW, "return [y[0]] * s.I"),
    ("repeats", DRAW, "return np.random.default_rng(1).binomial(s.n, s.theta, s.I)"),
    ("order", DRAW, "return np.sort(y)"),
    ("counts", RATE, "return y * a[-1]"),
    ("percent", RATE, "return 100 * y"),
    ("complement", RATE, "return 1 - y"),
    ("trials", RATE, "return y * a[-1] / (a[-1] + 1)"),
    ("rounded", RATE, "return round(y, 3)"),
    ("one_trial", RATE, "return ref.coverage_rate(*a[:-1], 1)"),
    ("blank", BARS, "pass"),
    ("counts", BARS, "plt.plot(k, p); plt.bar(k, f * I)"),
    ("percent", BARS, "plt.plot(k, 100 * p); plt.bar(k, 100 * f)"),
    ("factor", BARS, "plt.plot(k, 2 * p); plt.bar(k, f)"),
    ("scaled", BARS, "plt.plot(k, p); plt.bar(k, f * I / n)"),
    ("shifted", BARS, "plt.plot(k + 1, p); plt.bar(k + 1, f)"),
    ("axes_swapped", BARS, "plt.plot(p, k); plt.plot(f, k)"),
    ("left_out", BARS, "plt.plot(k, p)"),
    ("end_left_out", BARS, "plt.plot(k[:-1], p[:-1]); plt.bar(k[:-1], f[:-1])"),
    ("left_out", CURVES, "plt.plot(x, ys[-1])"),
    ("scaled", CURVES, "for y in ys: plt.plot(x, y / y.max())"),
    ("by_index", CURVES, "for y in ys: plt.plot(y)"),
    ("sparse", CURVES, "for y in ys: plt.plot(x[:60], y[:60])"),
    ("whiskers", BOXES, "plt.boxplot([[r[1], *r[1:4], r[3]] for r in q])"),
    (None, MEAN, "return y * (1 + k % 7)"),
    (None, UPDATE, "return np.sin(7 * y)"),
]


@pytest.mark.parametrize(("name", "task", "body"), CASES, ids=[f"{name}-{task[1]}" for name, task, _ in CASES])
def test_the_diagnosis_names_the_fault(name, task, body):
    exercise, question, start = task
    found = result(exercise, question, start + body, with_mistakes=False)
    assert (found.status, found.mistake, bool(found.hint)) == ("failed", name, bool(name)), found.message


def test_a_huge_right_answer_makes_no_factor_of_a_small_wrong_one(tmp_path, launcher):
    cases = "# cases power\npower(2, 10)\npower(5, 0)\npower(3, 60)"
    (tmp_path / "hw.ipynb").write_bytes(notebook("# question power\ndef power(a, n): return a**n", cases))
    [found] = grade(launcher, load(tmp_path / "hw.ipynb").key(5), "def power(a, n): return a ** max(n, 1)").questions
    assert found.status == "failed" and found.mistake not in ("factor", "offset")


def test_a_task_that_is_skipped_does_not_blame_the_right_line_of_another(tmp_path, launcher):
    first, second = Cell("markdown", "Find the `area` for radius 2."), Cell("markdown", "Now find `area` for radius 5.")
    answers = [f"# question area\narea = 3.14 * {radius} ** 2" for radius in (2, 5)]
    (tmp_path / "hw.ipynb").write_bytes(notebook(first, answers[0], second, answers[1]))
    found = grade(launcher, load(tmp_path / "hw.ipynb").key(5), first, "area = 3.14 * 2 ** 2", second).questions
    assert [(it.status, it.mistake, it.lines) for it in found] == [("passed", None, []), ("failed", "stale", [])]
