"""Cells of cases as instructors write them: right work passes, and a slip does not."""

import pytest
from helpers import notebook

from bayesgrade.errors import UserError
from bayesgrade.exercise.cases import alone, whole_call
from bayesgrade.grading.load import load
from bayesgrade.notebook.model import Cell
from bayesgrade.protocol.codec import decode
from bayesgrade.replay.runner import run_plan

IMPORTS = "import math, tempfile\nimport numpy as np\nfrom collections import Counter, namedtuple\n"
IMPORTS += "from dataclasses import dataclass\nfrom enum import Enum\nfrom pathlib import Path"
KIND = "class Kind(Enum):\n    A = 1\n    B = 2"
ITEM = "@dataclass\nclass Item:\n    size: int"
PAIR = "Pair = namedtuple('Pair', 'a b')"
TYPES = f"{KIND}\n{ITEM}\n{PAIR}"
# For each graded name: its code, and a slip in it.
ANSWERS = {
    "half": ("def half(x):\n    return x / 2", "/ 2", "/ 4"),
    "kind": ("KINDS = [Kind.A, Kind.B]\ndef kind(n):\n    return KINDS[n]", "[n]", "[0]"),
    "cost": ("COSTS = {Kind.A: 1, Kind.B: 5}\ndef cost(kind):\n    return COSTS[kind]", "5", "6"),
    "items": ("ITEMS = [Item(1), Item(2)]\ndef items(n):\n    return ITEMS[:n]", ":n", ":n - 1"),
    "each": ("def each(f, xs):\n    return [f(x) for x in xs]", "in xs", "in [*xs, *xs][1:]"),
    "total": ("def total(path):\n    return sum(map(int, Path(path).read_text().split()))", "sum", "max"),
    "Lock": (
        "class Lock:\n    def __enter__(self):\n        self.held = True\n        return self\n"
        "    def __exit__(self, *error):\n        self.held = False\n"
        "    def __repr__(self):\n        return f'Lock({self.held})'",
        "held = False",
        "held = True",
    ),
    "Sum": (
        "class Sum:\n    def __init__(self, n):\n        self.n = n\n"
        "    def __iadd__(self, n):\n        self.n += n\n        return self",
        "self.n += n",
        "self = Sum(self.n + n)",
    ),
}


def solved(folder, *cells):
    (folder / "hw.ipynb").write_bytes(notebook(IMPORTS, *cells))
    return load(folder / "hw.ipynb")


def key_of(folder, name, cases):
    return solved(
        folder, f"# given\n{TYPES}", f"# question {name}\n{ANSWERS[name][0]}", f"# cases {name}\n{cases}"
    ).key(0)


def passes(key, *cells, question=None):
    question, namespace = question or key.questions[-1], {"__name__": "__main__"}
    exec("\n".join([IMPORTS, *cells]), namespace)
    answers = list(map(decode, run_plan(question.plan, namespace, "", key.limits)))
    return not any(check.verdict(answers, question.answers) for check in question.checks)


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("half", "print('half:', half(3))"),
        ("half", "print(f'{half(3):.2f} and {half(0)!r}')"),
        ("half", "'%.1f' % half(3)"),
        ("half", "half(0)\nassert half(3) == 1.5"),
        ("half", "def check(x):\n    assert math.isclose(half(x), x / 2), 'no'\ncheck(3)"),
        ("half", "np.testing.assert_allclose(half(3), 1.5)"),
        ("half", "if half(3) > 1:\n    print('right')\nelse:\n    print('wrong')"),
        ("half", "all(half(x) * 2 == x for x in range(3))"),
        ("half", "a = np.zeros(3)\na[1:] = half(3)\na"),
        ("half", "import pandas as pd\nt = pd.DataFrame({'x': [1, 2]})\nt['y'] = half(t.x)\nt"),
        ("half", "{half(x) for x in range(3)}"),
        ("half", "max([3, 6], key=lambda x: -abs(half(x) - 1.5))"),
        ("kind", "[kind(0), kind(1)]"),
        ("kind", "Counter(kind(n) for n in (0, 1, 1))"),
        ("items", "items(2)"),
        ("each", "each(lambda n: Item(n).size + Pair(1, 2).b, [1, 2])"),
        ("each", "each(lambda it: it is Kind.A, [Kind.A, Kind.B])"),
        ("each", "each(str, (x for x in [1, 2]))"),
        ("each", "seen = []\n_ = each(seen.append, [1, 2])\nseen"),
        ("each", "seen = []\ndef f(x):\n    seen.append(x)\n_ = each(f, [1, 2])\nlen(seen)"),
        (
            "each",
            "def f(x):\n    global n\n    n += 1\nfor size in (1, 2):\n    n = 0\n    _ = each(f, [0] * size)\n    n",
        ),
        ("each", "def f(x):\n    f.calls += 1\nf.calls = 0\n_ = each(f, [1, 2])\nf.calls"),
        ("total", "Path('in.txt').write_text('1 2')\ntotal('in.txt')"),
        (
            "total",
            "with tempfile.TemporaryDirectory() as it:\n    Path(it, 'a').write_text('1 2')\n    total(it + '/a')",
        ),
        ("Lock", "with Lock() as lock:\n    lock.held\nlock.held"),
        ("Lock", "with Lock() as lock:\n    pass\nprint(lock)"),
        ("Lock", "try:\n    with Lock() as lock:\n        raise KeyError(1)\nexcept KeyError:\n    lock.held"),
        ("Sum", "a = b = Sum(1)\na += 2\nb.n"),
    ],
)
def test_right_work_passes_and_a_slip_fails(tmp_path, monkeypatch, name, cases):
    key, (code, right, wrong) = key_of(tmp_path, name, cases), ANSWERS[name]
    monkeypatch.chdir(tmp_path)
    assert not key.questions[-1].hidden
    assert passes(key, TYPES, code)
    assert not passes(key, TYPES, code.replace(right, wrong))


@pytest.mark.parametrize("cases", ["assert half(3) == 1.5", "print(f'{half(3)}')"])
def test_what_is_printed_or_asserted_has_the_tolerance(tmp_path, cases):
    assert passes(key_of(tmp_path, "half", cases), "half = lambda x: np.float64(x / 2 + 1e-12)")


def test_what_is_printed_beside_a_case_is_none(tmp_path):
    assert passes(key_of(tmp_path, "half", "half(3)\nprint(half(-1))"), "half = lambda x: abs(x) / 2")


def test_a_printed_input_need_not_stay_as_it_was(tmp_path):
    key = key_of(tmp_path, "each", "xs = [1, 2]\nresult = each(abs, xs)\nprint(xs, result)")
    assert passes(key, "each = lambda f, xs: [f(xs.pop(0)) for _ in range(len(xs))]")


def test_the_end_of_a_while_loop_is_a_case(tmp_path):
    key = key_of(tmp_path, "each", "rest = each(abs, [1, 2])\nwhile rest:\n    rest.pop(0)")
    assert passes(key, ANSWERS["each"][0]) and not passes(key, "each = lambda f, xs: xs + [3]")


def test_a_call_that_fails_has_not_kept_within_its_count(tmp_path):
    key = key_of(tmp_path, "each", "seen = []\n_ = each(lambda x: seen.append(x), [1])\nlen(seen) < 5")
    assert passes(key, ANSWERS["each"][0]) and not passes(key, "each = lambda f, xs: 1 / 0")


def test_the_call_that_is_shown_keeps_the_order_of_a_with(tmp_path):
    [check] = key_of(tmp_path, "Lock", "with Lock() as lock:\n    pass\nlock.held").questions[0].checks
    assert check.call == "first = Lock()\nsecond = first.__enter__()\nfirst.__exit__(None, None, None)\nsecond.held"


def test_a_case_with_a_shared_list_stands_alone(tmp_path):
    key = key_of(tmp_path, "each", "each(abs, [0])\nseen = []\n_ = each(lambda x: seen.append(x), [1])\nseen")
    single = alone(key.questions[0], key.questions[0].checks[-1])
    assert passes(key, ANSWERS["each"][0], question=single)
    assert whole_call(single.plan, single.checks[0]) == "it = []\neach(lambda x: it.append(x), [1])\nit"


@pytest.mark.parametrize(
    ("name", "cases"),
    [
        ("kind", "kind(1) == Kind.B"),
        ("kind", "kind(1) is Kind.B"),
        ("kind", "kind(1) in [Kind.B]"),
        ("cost", "cost(Kind.B)"),
        ("items", "items(2) == [Item(1), Item(2)]"),
    ],
)
def test_a_given_class_may_be_defined_again(tmp_path, name, cases):
    key, (code, right, wrong) = key_of(tmp_path, name, cases), ANSWERS[name]
    assert passes(key, TYPES, code, TYPES) and passes(key, TYPES, TYPES, code)
    assert not passes(key, TYPES, code.replace(right, wrong), TYPES)


@pytest.mark.parametrize(
    ("definition", "argument", "is_given"),
    [
        (KIND, "Kind.A", True),
        (PAIR, "Pair(1, 2)", True),
        (f"{KIND}\n    def other(self):\n        return Kind(3 - self.value)", "Kind.A", False),
        (f"# solution\n{PAIR}", "Pair(1, 2)", False),
    ],
)
def test_a_class_needs_no_mark(tmp_path, definition, argument, is_given):
    code, task = "def same(it):\n    return it", Cell("markdown", "Write `same`.")
    cells = ["# question x\nx = 1", task, definition, f"# question same\n{code}"]
    exercise = solved(tmp_path, *cells, f"# cases same\nsame({argument}) == {argument}")
    assert (definition in [cell.source for cell in exercise.starter().cells]) == is_given
    assert passes(key := exercise.key(0), definition, code) and passes(key, code) != is_given
    assert not passes(key, definition, "same = lambda it: 0")


def test_two_functions_cannot_count_in_one_number(tmp_path):
    counting = "def {}(x):\n    global n\n    n += 1\n"
    with pytest.raises(UserError, match=r"cell 4, line 10: .*append to one list"):
        key_of(tmp_path, "each", f"n = 0\n{counting.format('f')}{counting.format('g')}each(f, [1])\neach(g, [1])")


def test_a_stub_keeps_the_bases_that_the_starter_has(tmp_path):
    method = "\n    def area(self):\n        return 1"
    cells = ["# given\nclass Shape:\n    pass", "# solution\nclass Mixin:\n    pass"]
    for name, bases, body in [("Box", "Shape, Mixin", method), ("Cube", "Box", method), ("Die", "Cube", " pass")]:
        cells += [f"# question {name}\nclass {name}({bases}):{body}", f"# cases {name}\n{name}().area()"]
    starter = "\n".join(cell.source for cell in solved(tmp_path, *cells).starter().cells)
    assert all(head in starter for head in ("class Box(Shape):", "class Cube(Box):", "class Die:"))
