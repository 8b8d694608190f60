"""Follow-through from answers that are not numbers or tables."""

import datetime
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from helpers import failed, grade, notebook

from bayesgrade.authoring.borrowed import like
from bayesgrade.grading.load import load
from bayesgrade.notebook.model import Cell

pytestmark = pytest.mark.usefixtures("no_repairs")

START = "import numpy as np, sympy as sp\nx = sp.Symbol('x', real=True)\nxs = np.array([1.5, 2.5, 4.0, 7.5, 9.0, 12.5])"
START += "\nimport pandas as pd\nfrom collections import Counter"
SPAN = """class Span:
    def __init__(self, low, high):
        self.low, self.high = low, high
    def width(self):
        return self.high - self.low
    def __add__(self, other):
        assert isinstance(other, Span)
        return Span(self.low + other.low, self.high + other.high)"""
ANSWERS = {
    "Span": SPAN,
    "total": "total = (Span(1.5, 4.0) + Span(2.0, 7.0)).width() + 1",
    "model": "model = np.polynomial.Polynomial.fit(xs, xs**2, 1).convert()",
    "forecast": "forecast = model(20.0) + model.coef[0]",
    "cost": "cost = 3 * x**2",
    "slope": "slope = sp.diff(cost, x)",
    "at_two": "at_two = sp.lambdify(x, cost)(2.0)",
    "is_big": "def is_big(size):\n    return size > 5",
    "big_sum": "big_sum = sum(it for it in xs if is_big(it))",
    "mean": "mean = xs.mean()",
    "is_high": "is_high = mean > 6",
    "fee": "fee = xs.max() if is_high else xs.min()",
    "words": "def words(text):\n    return text.lower().replace('!', '').split()",
    "longest": "longest = max(words('Go on and DON\\'T! So it is'), key=len)",
    "counts": "counts = Counter()\nfor letter in 'abracadabra':\n    counts[letter] += 1",
    "share": "share = counts.most_common(1)[0][1] / counts.total()",
    "bands": "bands = pd.DataFrame({'size': xs, 'band': pd.cut(xs, [0, 5, 20])})",
    "in_band": "in_band = bands.groupby('band')['size'].sum().max()",
}
CASES = {
    "Span": "for a, b in np.random.default_rng().uniform(1, 9, (3, 2)):\n    Span(a, b).width()",
    "model": "model.coef",
    "half": "half(Span(1.0, 4.0))\nhalf(Span(2.0, 9.0))",
    "words": "words('Stop it now!')\nwords('Two more')",
    "is_big": "for size in (1, 3, 4.5, 5, 6, 8):\n    is_big(size)",
}
WRONG_SPAN = SPAN.replace("high - self.low", "high + self.low")
WRONG_MODEL = ANSWERS["model"].replace("xs**2", "xs**3")


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    return key_of(tmp_path_factory.mktemp("kinds"), ANSWERS)


def key_of(folder, answers):
    cells = [START]
    for name, code in answers.items():
        cells += [Cell("markdown", f"Give `{name}`."), f"# question {name}{' plot' * ('.plot.' in code)}\n{code}"]
        cells += [f"# cases {name}\n{CASES[name]}"] if name in CASES else []
    (folder / "solution.ipynb").write_bytes(notebook(*cells))
    (folder / "exercise.toml").write_text("seed = 8273648273\nfollow_through = true")
    return load(folder).key(1)


def failures(launcher, key, changes, start=START):
    return failed(grade(launcher, key, start, *(ANSWERS | changes).values()))


def test_each_kind_of_slip_costs_only_its_own_question(launcher, key):
    slips = {"Span": WRONG_SPAN, "model": WRONG_MODEL, "cost": "cost = 3 * x**3"}
    slips |= {"is_big": "def is_big(size):\n    return size >= 4", "mean": "mean = np.median(xs)"}
    slips |= {"words": "def words(text):\n    return text.lower().split()", "counts": "counts = Counter('abracadabr')"}
    slips |= {"bands": ANSWERS["bands"].replace("0, 5", "0, 8") + ".assign(unit='area (m^2)')"}
    assert failures(launcher, key, slips, START.replace(", real=True", "")) == set(slips)


def test_a_wrong_yes_or_no_is_followed(launcher, key):
    assert not failures(launcher, key.only(["fee"]), {"is_high": "is_high = mean > 7"})


def test_wrong_code_that_fits_the_earlier_answer_earns_nothing(launcher, key):
    changes = {"Span": WRONG_SPAN, "total": "total = Span(3.5, 11.0).width() + 0.5 * Span(1.0, 1.0).width()"}
    changes |= {"model": "model = np.polynomial.Polynomial([20.0, 1.0])", "forecast": "forecast = 60 + 0 * model(1.0)"}
    changes |= {"cost": "cost = 5 * x**2", "slope": "slope = 2 * cost / x", "at_two": "at_two = cost.subs(x, 2)"}
    changes |= {"is_big": "def is_big(size):\n    return size >= 4", "big_sum": "big_sum = 32.0 + is_big(9)"}
    changes |= {"mean": "mean = np.median(xs)", "is_high": "is_high = mean > 60"}
    assert failures(launcher, key, changes) == set(changes) - {"at_two"}


def test_an_earlier_answer_that_holds_nothing_earns_nothing(launcher, key):
    changes = {"Span": SPAN.replace("self.high - self.low", "2.5"), "model": "model = None", "cost": "cost = x"}
    changes |= {"is_big": "def is_big(size):\n    return True", "mean": "mean = 0.5"}
    changes |= {"counts": "counts = Counter('aab')", "words": "def words(text):\n    return []"}
    assert failures(launcher, key, changes) >= set(ANSWERS) - {"fee", "bands", "in_band"}


@pytest.mark.parametrize("term", ["sp.Function('print')(x)", "sp.Symbol('x if x else x')"])
def test_a_name_that_would_be_code_does_not_reach_the_solution(launcher, key, term):
    assert failures(launcher, key.only(["slope"]), {"cost": f"cost = x**3 + {term}"}) == {"slope"}


FRAGILE = {
    "force": "force = x**-5 - sp.Symbol('b', positive=True) * x**-3",
    "rest": "rest = sp.solve(force, x)[-1]",
    "odd": "rows = pd.Series(xs, range(101, 107))\nodd = list(rows.index[rows > 8])",
    "others": "others = rows.drop(odd).sum()",
    "n": "n = int((xs > 3).sum())",
    "first": "first = xs[:n].sum()",
    "Span": SPAN + "\n    def middle(self):\n        return (self.low + self.high) / 2",
    "half": "def half(span):\n    return span.width() / 2",
    "radius": "radius = half(Span(2.0, 7.0)) + 1",
    "total": "total = Span(1.5, 4.0).middle() + Span(1.5, 4.0).high",
    "stock": "stock = pd.DataFrame({'item': list('abcdef'), 'kg': xs})",
    "bars": "stock.plot.bar(x='item', y='kg')",
}
FRAGILE_SLIPS = {
    "force": FRAGILE["force"].replace("x**-5", "3 * x**-5"),
    "odd": FRAGILE["odd"].replace("> 8", "> 3"),
    "n": "n = float((xs > 2).sum())",
    "half": FRAGILE["half"].replace("/ 2", "/ 4"),
}


@pytest.fixture(scope="module")
def fragile(tmp_path_factory):
    """The later steps need an equation that can be solved, labels that exist, a whole number, or an object."""
    return key_of(tmp_path_factory.mktemp("fragile"), FRAGILE)


def test_an_answer_that_later_code_needs_in_its_exact_form_is_followed(launcher, fragile):
    work = FRAGILE | FRAGILE_SLIPS | {"first": "first = xs[: int(n)].sum()"}
    assert failed(grade(launcher, fragile, START, *work.values())) == set(FRAGILE_SLIPS)


def test_a_constant_does_not_follow_from_such_an_answer(launcher, fragile):
    typed = {"rest": "rest = sp.sqrt(3 / sp.Symbol('b', positive=True)) + 0 * sp.solve(force, x)[0]"}
    typed |= {"others": "others = 4.0 + 0 * rows[odd].sum()", "first": "first = 24.5 + 0 * n"}
    typed |= {"radius": "radius = 2.25 + 0 * half(Span(2.0, 7.0))"}
    work = FRAGILE | FRAGILE_SLIPS | typed
    assert failed(grade(launcher, fragile, START, *work.values())) == {*FRAGILE_SLIPS, *typed}


def test_a_method_or_a_column_that_gives_only_zeros_earns_nothing(launcher, fragile):
    span = WRONG_SPAN + "\n    def middle(self):\n        return 0"
    work = FRAGILE | {"Span": span, "stock": FRAGILE["stock"].replace("xs", "0 * xs")}
    assert failed(grade(launcher, fragile.only(["total", "bars"]), START, *work.values())) == {"total", "bars"}


MEANS = pd.Series([2.0, 5.0], pd.Index(["a", "b"], name="shop"), name="price")
TABLES = [MEANS, MEANS.to_frame(), MEANS.reset_index()]


@pytest.mark.parametrize("model", TABLES)
@pytest.mark.parametrize("value", [*TABLES, MEANS.to_dict(), MEANS.rename(None)])
def test_a_table_reaches_the_solution_in_its_own_layout(value, model):
    assert like(value, model.iloc[:1]).to_csv() == model.to_csv()


@pytest.mark.parametrize(
    ("value", "model"),
    [
        (MEANS, Counter(a=2, b=5)),
        (np.array([1, 2]), {1, 2}),
        ({3}, [3]),
        ([3], pd.Index([3])),
        (datetime.date(2026, 3, 2), pd.Timestamp("2026-03-02")),
    ],
)
def test_a_value_reaches_the_solution_in_its_own_type(value, model):
    assert type(like(value, model)) is type(model) and like(value, model) == model
