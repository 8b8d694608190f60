"""`verify` looks for right answers that fail, and for questions with too few cases."""

import pytest
from helpers import cli, notebook

from bayesgrade.grading.load import load
from bayesgrade.verify.few_cases import too_few
from bayesgrade.verify.mutants import try_mutants
from bayesgrade.verify.pool import Pool
from bayesgrade.verify.rejections import try_forms

SETUP = """import numpy as np, pandas as pd
sales = pd.DataFrame({"shop": list("bacb"), "price": [2.5, 4.25, 1.1, 3]})
sales["day"] = pd.date_range("2025-01-01", periods=4)"""
BY_SHOP = 'def by_shop(rows):\n    return rows.groupby("shop").agg(total=("price", "sum"), last=("day", "max"))'
TWICE = "def twice(xs):\n    return 2 * np.array(xs)"


def marked(folder, *cells):
    (folder / "hw.ipynb").write_bytes(notebook(SETUP, *cells))
    exercise = load(folder / "hw.ipynb")
    return Pool(exercise, 1), exercise.key(exercise.private_seed)


def asked(source, *cases, options=""):
    name = source.split()[1].partition("(")[0].rstrip(":")
    return f"# question {name} {options}\n{source}", "\n".join([f"# cases {name}", *cases])


def test_plain_marks_take_every_form(tmp_path):
    cells = [
        *asked(BY_SHOP, "by_shop(sales)"),
        *asked(TWICE, "a, b = twice([[1.5, 2], [3, 4]])", "a.T @ b", "twice([1.5, 2]).sum()"),
        *asked("def count_to(n):\n    return count_to(n - 1) + [n] if n else []", "count_to(3)"),
        '# question ranked ordered\nranked = sales.sort_values("price")',
        "# question span\nspan = sales.day.min(), sales.day.max() - sales.day.min()",
        "span = None",
    ]
    found = try_forms(*marked(tmp_path, *cells))
    assert (found.problems, found.notes) == ([], []) and found.tried >= 20


@pytest.mark.parametrize(
    ("cells", "is_problem", "words"),
    [
        (asked(TWICE, "str(twice([1.5, 2]))"), True, "cell 3: twice fails the right answer as a list."),
        (asked("class Bag:\n    def all(self):\n        return [1, 2]", "Bag().all() + [3]"), True, "as a tuple"),
        (asked("def end(rows):\n    return rows.day.max()", "end(sales).day_name()"), True, "Python's dates"),
        (asked(BY_SHOP, 'by_shop(sales).loc["a", "total"]'), False, "with its index reset"),
        (asked(BY_SHOP, 'by_shop(sales)["total"].tolist()'), False, "with its rows in another order"),
        (["# question rest abs=1e-30\nrest = 0.1 + 0.2 - 0.3"], False, "with other rounding"),
    ],
)
def test_a_form_that_fails_is_named(tmp_path, cells, is_problem, words):
    found = try_forms(*marked(tmp_path, *cells))
    [told], [] = (found.problems, found.notes) if is_problem else (found.notes, found.problems)
    assert words in told


def test_too_few_cases(tmp_path):
    cells = [
        *asked(TWICE, "twice([1, 2])"),
        *asked("def least(xs):\n    return min(xs)", "least([1, 2])", "least([3, 1])"),
        *asked("def odd(n):\n    return n % 2 == 1", "odd(1)", "odd(2)"),
        *asked("def even(n):\n    return n % 2 == 0", "for n in range(6):\n    even(n)"),
        *asked("def most(xs):\n    return max(xs)", "most([1, 2])", "most([3, 1])"),
        "# question total\ntotal = sales.price.sum()",
    ]
    notes = [note for question in marked(tmp_path, *cells)[1].questions for note in too_few(question)]
    starts = ["twice is tried on only one input", "least has the same answer in every case", "odd has so few cases"]
    assert len(notes) == 3 and all(map(str.startswith, notes, starts))


def test_the_command_fails_on_a_false_rejection(tmp_path):
    cells = asked("def twice(x):\n    return [x, x]", "twice(1) + [3]")
    (tmp_path / "hw.ipynb").write_bytes(notebook(*cells))
    done = cli("verify", tmp_path / "hw.ipynb", "--quick", "--jobs", 1)
    assert done.returncode == 1 and "failed        other forms" in done.stdout and "only one input" in done.stdout


def test_a_mutant_is_caught_by_a_ban_but_not_by_an_ungraded_cell(tmp_path):
    both = asked("def only(xs):\n    return min(xs)", "only([1])", "only([2])", options="forbid=max")
    assert try_mutants(*marked(tmp_path, *both), [], 0).wrong == 1
    cells = [*asked("def pick(xs):\n    return min(xs)", "pick([1])", "pick([2])"), "assert pick([1, 2]) == 1"]
    assert try_mutants(*marked(tmp_path, *cells), [], 0).caught == 0
