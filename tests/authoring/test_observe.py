"""Each kind of thing that a question can observe: a right answer in another style passes, and a near miss fails."""

import pytest
from exercise.folders import clean, make
from helpers import failed, grade, notebook

pytestmark = pytest.mark.usefixtures("no_repairs")

TOP = "import matplotlib.pyplot as plt\nimport numpy as np\nimport pandas as pd\n"
SALES = (
    "day,runner,item,sold\n2024-01-30,n,a,3\n2024-01-31,n,b,\n2024-02-01,s,a,5\n2024-02-03,s,a,1.5\n2024-02-04,n,b,2\n"
)
FRAME = 'pd.DataFrame({"g": list("abab"), "h": [1, 1, 2, 2], "v": [*rng.normal(size=3), np.nan]})'
LOAD = 'pd.read_csv("sales.csv", parse_dates=["day"])'

# name: the check, the solution, another right answer, a wrong one
KINDS = {
    "variable": ("Close(nb.total)", f"total = {LOAD}.sold.sum()", "total = 23 / 2", "total = 11"),
    "matrix": (
        "Close(nb.gram(rng.normal(size=(4, 2))))",
        "def gram(a): return a.T @ a",
        "def gram(a): return [[sum(u * v) for v in a.T] for u in a.T]",
        "def gram(a): return a.T @ a * np.eye(2)",
    ),
    "instance": (
        "Close([(it := nb.Tally(2)).add(float(rng.random())), it.count])",
        "class Tally:\n def __init__(self, n): self.count = n\n def add(self, x):\n  self.count += x\n  return x",
        "class Tally(list):\n def __init__(s, n): s += [n]\n"
        " def add(s, x): return s.append(x) or x\n count = property(sum)",
        "class Tally:\n def __init__(self, n): self.count = n\n def add(self, x): return x",
    ),
    "groups": (
        f"Close(nb.means({FRAME}))",
        'def means(t): return t.groupby("g").v.mean()',
        'def means(t): return {g: np.nanmean(t.v[t.g == g]) for g in "ba"}',
        'def means(t): return t.fillna(0).groupby("g").v.mean()',
    ),
    "levels": (
        f"Close(nb.cells({FRAME}))",
        'def cells(t): return t.groupby(["g", "h"]).v.mean()',
        'def cells(t): return t.set_index(["g", "h"]).v',
        'def cells(t): return t.groupby(["g", "h"]).v.sum()',
    ),
    "table": (
        f"Close(nb.wide({FRAME}))",
        'def wide(t): return t.pivot(index="g", columns="h", values="v")',
        'def wide(t): return t.set_index(["g", "h"]).v.unstack()[[2, 1]]',
        'def wide(t): return t.pivot(index="g", columns="h", values="v").fillna(0)',
    ),
    "missing_text": (
        f"Close(nb.blanked({FRAME}))",
        "def blanked(t): return t.assign(g=t.g.where(t.v.notna()))",
        'def blanked(t):\n t.loc[t.v.isna(), "g"] = np.nan\n return t',
        "def blanked(t): return t",
    ),
    "dates": (
        'Close(nb.monthly("sales.csv"))',
        f'def monthly(path): return {LOAD}.resample("MS", on="day").sold.sum()',
        'def monthly(path): return pd.Series([3, 8.5], pd.to_datetime(["2024-01-01", "2024-02-01"]))',
        f'def monthly(path): return {LOAD}.resample("MS", on="day").sold.sum().shift(freq="MS")',
    ),
    "dated_argument": (
        'Close(nb.since(pd.Series(rng.random(4), pd.date_range("2024-01-30", periods=4)), pd.Timestamp("2024-01-31")))',
        "def since(s, day): return s[day:].groupby(s[day:].index.month).sum()",
        "def since(s, day): return {m: s[(s.index >= day) & (s.index.month == m)].sum() for m in (day.month, 2)}",
        "def since(s, day): return s.groupby(s.index.month).sum()",
    ),
    "nested_argument": (
        f'Close(nb.by_g({FRAME}.astype({{"g": "category"}}).set_index(["g", "h"])))',
        'def by_g(t): return t.v.groupby(level="g", observed=True).sum()',
        "def by_g(t): return t.v.unstack().sum(axis=1)",
        'def by_g(t): return t.v.groupby(level="h").sum()',
    ),
    "line": (
        "Line(nb.trend(x := rng.normal(size=9), x + rng.normal(size=9)), series=1)",
        "def trend(x, y):\n plt.scatter(x, y)\n plt.plot(x, np.polyval(np.polyfit(x, y, 1), x))",
        "def trend(x, y): plt.plot([-5, 5], np.polyval(np.polyfit(x, y, 1), [-5, 5]))",
        "def trend(x, y): plt.plot(x, 1.02 * np.polyval(np.polyfit(x, y, 1), x))",
    ),
    "members": (
        "SameSet(nb.odd(rng.permutation(9).tolist()))",
        "def odd(xs): return {x for x in xs if x % 2}",
        "def odd(xs): return np.array(xs)[np.array(xs) % 2 == 1]",
        "def odd(xs): return {x for x in xs if x % 2 and x > 1}",
    ),
    "exception": (
        "Raises(nb.root(-1))",
        "def root(x): raise ValueError",
        "import math\nroot = math.sqrt",
        "def root(x): raise TypeError",
    ),
    "scatter_and_line": (
        "Points(nb.fitted(*rng.normal(size=(2, 9))))",
        "def fitted(x, y):\n plt.scatter(x, y)\n plt.plot(x, np.polyval(np.polyfit(x, y, 1), x))",
        "def fitted(x, y): plt.plot(np.sort(x), np.poly1d(np.polyfit(x, y, 1))(np.sort(x)), x, y, 'o')",
        "def fitted(x, y):\n plt.scatter(x, y)\n plt.plot(x, np.polyval(np.polyfit(y, x, 1), x))",
    ),
    "bars": (
        f"Points(nb.bars({FRAME}), by_position=True)",
        'def bars(t): plt.bar(["a", "b"], t.groupby("g").v.mean())',
        'def bars(t): t.groupby("g").v.mean().plot.bar()',
        'def bars(t): t.groupby("g").v.sum().plot.bar()',
    ),
    "histogram": (
        "Points(nb.counts(rng.normal(size=80)))",
        "def counts(x): plt.hist(x, bins=6)",
        "def counts(x): plt.stairs(*np.histogram(x, 6))",
        "def counts(x): plt.hist(x, bins=6, density=True)",
    ),
    "continuous": (
        "DrawnFrom(nb.waits(rate := rng.uniform(2, 3), 3000), stats.expon(scale=1 / rate))",
        "def waits(rate, n): return np.random.default_rng().exponential(1 / rate, n)",
        "import random\ndef waits(rate, n): return [-np.log(random.random()) / rate for _ in range(n)]",
        "def waits(rate, n): return np.random.default_rng().uniform(0, 2 / rate, n)",
    ),
    "bootstrap": (
        "DrawnFrom(nb.totals([0, 1, 1], 2000), stats.binom(3, 2 / 3))",
        "def totals(x, n): return np.random.default_rng().choice(x, (n, len(x))).sum(axis=1)",
        "def totals(x, n): return [pd.Series(x).sample(frac=1, replace=True).sum() for _ in range(n)]",
        "def totals(x, n): return np.random.default_rng().choice(x, (n, len(x) - 1)).sum(axis=1)",
    ),
    "rule": (
        "Satisfies(nb.factor(n := 6 * int(rng.integers(2, 99))), divides, (n,))",
        "def factor(n): return 2",
        "def factor(n): return 3",
        "def factor(n): return n",
    ),
}
QUESTIONS = clean("""
    import pandas as pd
    from scipy import stats

    def divides(answer, n):
        return 1 < answer < n and n % answer == 0
""") + "".join(f"\n@question(points=1)\ndef {name}(nb, rng):\n    yield {it[0]}\n" for name, it in KINDS.items())


def code(column):
    return [TOP, *(kind[column] for kind in KINDS.values())]


@pytest.fixture(scope="module", params=["module", "notebook"])
def exercise(request, tmp_path_factory):
    solution = "\n".join(code(1)) if request.param == "module" else notebook("%matplotlib inline", *code(1))
    return make(tmp_path_factory.mktemp("kinds"), solution, QUESTIONS, 'data = ["sales.csv"]', sales_csv=SALES)


def test_each_kind(exercise, launcher):
    key = exercise.key(exercise.private_seed)
    assert failed(grade(launcher, key, *exercise.solution_code())) == set()
    assert failed(grade(launcher, key, *code(3))) == set(KINDS)
    assert grade(launcher, key, *exercise.starter_code()).score == 0
    other = grade(launcher, key, *code(2))
    assert [question.message for question in other.questions if question.status == "failed"] == []
