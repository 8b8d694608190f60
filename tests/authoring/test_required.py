"""The marks that require recursion and axis labels, and what the starter says of marks."""

import pytest
from exercise.folders import make
from helpers import failed, grade, notebook

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.notebook.history import history_of
from bayesgrade.replay.forbidden import recurses

TOTAL, LOOP = "def f(xs):\n    return xs[0] + f(xs[1:]) if xs else 0", "def f(xs):\n    return sum(xs)"
CASES = "# cases f\nf(list(np.random.default_rng().normal(size=4)))"
SETUP = "import numpy as np, matplotlib.pyplot as plt"
PLOT, LABELS = "plt.plot([1, 2, 3], [2, 5, 3])", "; plt.xlabel('day'); plt.ylabel('rain')"
RECURSIVE = [
    TOTAL,
    "f = lambda n: n and f(n - 1)",
    "def f(n):\n    def go(k):\n        return k and go(k - 1)\n    return go(n)",
    "def f(n):\n    return g(n)\ndef g(n):\n    return n and h(n)\ndef h(n):\n    return g(n - 1)",
    "def f(x):\n    return sum(map(f, x)) if isinstance(x, list) else x",
    "def f(x):\n    return list(map(lambda it: f(it), x))",
    "def g(n):\n    return n and g(n - 1)\ng = cache(g)\nf = g",
    "def g(n):\n    return n and g(n - 1)\nf = g(5)",
    "class f:\n    def height(self):\n        return 1 + max(it.height() for it in self.children)",
    "def f(n, seen):\n    seen.add(n)\n    for it in n.next:\n        f(it, seen)\n    return seen",
    "def f(n, out):\n    out += [n]\n    if n:\n        f(n - 1, out)\n    return out",
    "class f:\n    def __len__(self):\n        return 1 + len(self.rest)",
]
NOT_RECURSIVE = [
    "def f(xs):\n    total = f([]) if xs else 0\n    for x in xs:\n        total += x\n    return total",
    "def f(xs):\n    t = 0\n    if xs:\n        f(xs[:0])\n    for x in xs:\n        t += x\n    return t",
    LOOP,
    f"{TOTAL}\n{LOOP}",
    "def f(xs):\n    f = 0\n    for x in xs:\n        f += x\n    return f",
    "def f(xs):\n    def unused(k):\n        return unused(k)\n    return sum(xs)",
    "def g(n):\n    return g(n)\ndef f(xs):\n    'f(xs[1:])'\n    return sum(xs)  # f(xs)",
    "def f(xs):\n    if False:\n        f(xs)\n    return sum(xs)\n    f(xs)",
    "def f(xs):\n    xs.f()\n    return np.f(xs)",
    "def f(xs):\n    return sum(xs) + start\nf = cache(f)\nstart = f([])",
    "class f(Base):\n    def add(self, x):\n        super().add(x)\n        return f(x)",
]


@pytest.mark.parametrize("code", RECURSIVE + NOT_RECURSIVE)
def test_recursion_is_told_from_the_code(code):
    assert recurses("f", history_of([("cell 1", code)])) == (code in RECURSIVE)


def marked(tmp_path, *cells):
    (tmp_path / "hw.ipynb").write_bytes(notebook(SETUP, *cells))
    return load(tmp_path / "hw.ipynb")


def test_the_starter_states_both_rules_and_feedback_says_what_is_lacking(tmp_path, launcher):
    plot = f"# question rain plot axis_labels\n{PLOT}{LABELS}"
    choices = "# question one choices=A,B\n# question many choices=A,B\none, many = 'A', ['A']"
    exercise = marked(tmp_path, f"# question f recursive\n{TOTAL}", CASES, plot, choices)
    starter, key = "\n".join(cell.source for cell in exercise.starter().cells), exercise.key(7)
    for words in ("f must be recursive", "Label both axes.", "one, choose one of A, B", "many, list all that apply"):
        assert words in starter
    result = grade(launcher, key, SETUP, f"\n{LOOP}", PLOT, choices)
    assert failed(result) == {"f", "rain"}
    for f, rain, *_ in (result.questions, result.for_students().questions):
        assert "requires recursion" in f.reason and "cell 2, line 2" in f.reason and "label" in rain.reason
    for code, lost in ((TOTAL, set()), (LOOP, {"f"})):
        files = {"mine/__init__.py": code.encode()}
        assert failed(grade(launcher, key, SETUP, "from mine import f", PLOT + LABELS, choices, files=files)) == lost


def test_only_the_names_that_recurse_in_the_solution_must(tmp_path, launcher):
    question = "@question(recursive=True)\ndef f(nb, rng):\n    yield Close(nb.f(nb.both(rng.normal())))"
    both = "def both(x):\n    return [x, x]"
    key = make(tmp_path, f"{TOTAL}\n{both}", question).key(1)
    assert [failed(grade(launcher, key, code, both)) for code in (TOTAL, LOOP)] == [set(), {"f"}]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"# question f recursive\n{LOOP}", CASES], "no function in the solution's f calls itself"),
        ([f"# question rain plot axis_labels\n{PLOT}"], "axes have no labels"),
        (["# question x axis_labels\nx = 1"], "Add `plot`"),
    ],
)
def test_a_rule_that_the_solution_breaks_is_refused(tmp_path, cells, message):
    with pytest.raises(UserError, match=message):
        marked(tmp_path, *cells).key(1)


def test_a_case_is_shown_with_the_operators_that_it_has(tmp_path):
    cases = ["(f(1) + 2) * -f(3)", "f(2) - (f(4) - 1)", "2 ** f(5) <= 7", "2 in [f(6)]", "not f(7)"]
    key = marked(tmp_path, "# question f\ndef f(x):\n    return x + 1", "\n".join(["# cases f", *cases])).key(1)
    assert [check.call for check in key.questions[0].checks] == cases
