"""The examples in the public API's docstrings, run as one real exercise."""

import inspect
import re
import textwrap

import nbformat
import pytest
from exercise.folders import make
from helpers import failed, grade, notebook
from nbclient import NotebookClient

import bayesgrade
from bayesgrade import author
from bayesgrade.checks import KINDS, Check

pytestmark = pytest.mark.usefixtures("no_repairs")

TYPE_HINTS = {"Cases", "Recorded", "Rng"}
SOLUTION = """
import matplotlib.pyplot as plt
import numpy as np
def mean(values):
    if not len(values): raise ValueError
    return sum(values) / len(values)
def median(values): return sorted(values)[len(values) // 2]
best_estimator = "B"
def count_words(text): return len(text.split())
def divisors(n): return [d for d in range(1, n + 1) if n % d == 0]
def factor(n): return next(d for d in range(2, n) if n % d == 0)
def roll(n): return np.random.randint(1, 7, n)
def noise(scale, n): return np.random.normal(0, scale, n)
def plot_noise(scale, n): plt.hist(noise(scale, n))
def share_of_sixes(n): return np.mean(np.random.randint(1, 7, n) == 6)
def plot_counts(words): plt.bar(*np.unique(words, return_counts=True))
def plot_fit(x, y): plt.plot(x, np.polyval(np.polyfit(x, y, 1), x))
def plot_wave(speed): plt.plot(x := np.linspace(0, 5, 300), np.sin(speed * x))
def plot_rolls(n): plt.bar(range(1, 7), np.bincount(np.random.randint(0, 6, n), minlength=6) / n)
def plot_groups(groups): plt.boxplot(groups)
"""
GROWTH = "# question growth plot\nplt.plot([1, 2, 4])"
WRONG = """
import matplotlib.pyplot as plt
import numpy as np
def mean(values): return sum(values)
def median(values): return values[len(values) // 2]
best_estimator = "C"
def count_words(text): return len(text)
def divisors(n): return [d for d in range(1, n) if n % d == 0]
def factor(n): return n
def roll(n): return np.random.randint(1, 6, n)
def noise(scale, n): return np.random.normal(0, scale**2, n)
def plot_noise(scale, n): plt.hist(noise(scale, n))
def share_of_sixes(n): return np.mean(np.random.randint(1, 7, n) > 4)
def plot_counts(words): plt.bar(words, 1)
def plot_fit(x, y): plt.plot(x, y)
def plot_wave(speed): plt.plot(x := np.linspace(0, 5, 300), np.cos(speed * x))
def plot_rolls(n): plt.bar(range(1, 7), np.bincount(np.random.randint(0, 5, n), minlength=6) / n)
def plot_groups(groups): plt.boxplot(groups[::-1])
"""


def example(documented):
    found = re.search(r"^Example::\n\n((?: {4}.*\n|\n)+)", inspect.getdoc(documented) + "\n", re.M)
    assert found, f"{documented.__name__} has no example"
    return textwrap.dedent(found[1])


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    examples = {name: example(getattr(author, name)) for name in author.__all__ if name not in TYPE_HINTS}
    assert all(f"{name}(" in text for name, text in examples.items())
    mistakes = "from bayesgrade.author import mistake\n" + examples.pop("mistake")
    folder = tmp_path_factory.mktemp("course") / "hw1"
    return make(folder, notebook(SOLUTION, GROWTH), "\n".join(examples.values()), mistakes_py=mistakes)


def test_each_example_passes_right_work_and_fails_wrong_work(exercise, launcher):
    key = exercise.complete_key(exercise.private_seed)
    assert len(key.questions) == len(set(author.__all__) - TYPE_HINTS - {"mistake"})
    assert not failed(grade(launcher, key, SOLUTION, GROWTH))
    wrong = grade(launcher, key, WRONG)
    assert {it.name: it.score for it in wrong.questions} == {it.name: 0 for it in key.questions}
    assert "missing" not in {it.mistake for it in wrong.questions}, "WRONG needs a wrong answer to each example"
    assert {it.name: it.mistake for it in wrong.questions}["median"] == "forgets_to_sort"


def test_a_key_can_hold_every_check():
    public = [getattr(author, name) for name in author.__all__]
    assert {it for it in public if isinstance(it, type) and issubclass(it, Check)} == set(KINDS.values())


def test_an_answer_that_never_changes_is_withheld_under_any_kind_of_check(tmp_path):
    questions = """
    class Same(Check):
        def judge(self, got, expected):
            return None if got == expected else Fault("value", "It differs.")

    @question()
    def fruit(nb, rng):
        for _ in range(3):
            yield Same(nb.last(rng.permutation(["apple", "fig", "date", "cherry", "kiwi"]).tolist()))
    """
    questions = "from bayesgrade.checks import Check, Fault\n" + textwrap.dedent(questions)
    released = make(tmp_path, "def last(words): return max(words)", questions).released_key()
    assert released.form_only() == ["fruit"] and "kiwi" not in released.questions[0].answers


def test_the_example_of_a_self_check(exercise):
    book = nbformat.reads(notebook(SOLUTION, example(bayesgrade.check)).decode(), 4)
    NotebookClient(book, resources={"metadata": {"path": exercise.folder.parent}}).execute()
    shown = [output["data"]["text/plain"] for output in book.cells[1].outputs]
    assert [text.partition(",")[0] for text in shown] == ["mean: passed", "median: passed"]
