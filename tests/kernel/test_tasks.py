"""An answer is judged as it stood at the end of its task, or as corrected further down."""

import json

import pytest
from exercise.folders import make
from helpers import failed, grade, notebook

from bayesgrade.authoring.key import NativeKey
from bayesgrade.notebook.model import Cell

pytestmark = pytest.mark.usefixtures("no_repairs")

QUESTIONS = """
from bayesgrade.author import Close, question

@question()
def scaled(nb, rng):
    for x in rng.integers(2, 1000, 3).tolist():
        yield Close(nb.scaled(x))

@question()
def total(nb):
    yield Close(nb.total)

@question()
def ranked(nb):
    yield Close(nb.ranked)

@question()
def median(nb, rng):
    yield Close(nb.median(rng.normal(size=5)))
"""
SET_UP = "import math\nimport numpy as np\ndata = [3, 1, 2]"
TEXTS = {
    "scaled": "Write `scaled`.",
    "total": "Set `total` to the sum.",
    "ranked": "Set `ranked`, largest first.",
    "median": "Write `median`.",
}
RIGHT = {
    "scaled": ["factor = 3\ndef scaled(x):\n    return np.multiply(math.prod([factor]), sum([x]))"],
    "total": ["total = sum(data)"],
    "ranked": ["ranked = sorted(data, reverse=True)"],
    "median": ["def median(xs):\n    return sorted(xs)[len(xs) // 2]"],
}
STUB = "def median(xs):\n    raise NotImplementedError"
FORMS = ["starter", "no checks", "retyped", "bare", "script"]


def markdown(text):
    return Cell("markdown", text)


def exercise_of(folder, cells, questions):
    return make(folder, notebook(*cells), questions, 'name = "tasks"')


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    cells = [cell for name, text in TEXTS.items() for cell in (markdown(text), *RIGHT[name], f"%check {name}")]
    return exercise_of(tmp_path_factory.mktemp("tasks"), [SET_UP, *cells, markdown("The end")], QUESTIONS).key(7)


def written(form, before=(), after=(), **answers):
    """A notebook with these cells in place of the right answers, and as much of the starter as the form keeps."""
    cells = [SET_UP, *before]
    for name, text in TEXTS.items():
        cells += {"starter": [markdown(text)], "no checks": [markdown(text)], "retyped": [markdown("## Next")]}.get(
            form, []
        )
        cells += answers.get(name, RIGHT[name]) + [f'bayesgrade.check("{name}")'] * (form == "starter")
    cells += [markdown("The end")] * (form in FORMS[:2]) + list(after)
    return ["\n".join(cells)] if form == "script" else cells


KEEPS = {
    "names used again": {"after": ["total = 0\nranked = None\nfactor = 9\nscaled = 1", "np = math = sum = 2"]},
    "changed in place": {"after": ["ranked.sort()"]},
    "changed by a function": {"after": ["def spoil(xs): xs.clear()", "n = spoil(ranked)"]},
    "function defined again": {"after": ["def scaled(x, y): return x"]},
    "deleted": {"after": ["del total, scaled", "%reset -f"]},
    "corrected below": {"total": ["total = 5"], "after": ["total = 6"]},
    "used before and after": {"scaled": [f"total = 0\n{RIGHT['scaled'][0]}"], "after": ["total = 1"]},
    "built in steps": {"total": ["total = 0", "for x in data: total += x"], "after": ["total = 1"]},
    "second try": {"total": ["total = 5", "total = 6"], "after": ["total = 1"]},
    "result under the function's name": {"scaled": [*RIGHT["scaled"], "scaled = scaled(2)"]},
    "helper further down": {
        "scaled": ["def scaled(x): return three() * x"],
        "total": ["def three(): return 3", *RIGHT["total"]],
        "after": ["three = 4"],
    },
    "wrapped function": {
        "scaled": ["import functools\nby = [3]\nscaled = functools.cache(np.vectorize(lambda x: by[0] * x))"],
        "after": ["by[0] = 4"],
    },
    "object of the notebook's class": {
        "scaled": [
            "class By:\n    def times(self, x): return self.n * x * one\n"
            "one, by = 1, By()\nby.n = 3\ndef scaled(x): return by.times(x)"
        ],
        "after": ["by.n = one = 0\nclass By: pass"],
    },
    "class changed": {
        "scaled": ["class By:\n    n = 3\n    def times(self, x): return By.n * x\nscaled = lambda x: By().times(x)"],
        "after": ["By.n = 4\nBy.times = None"],
    },
    "global in a query": {
        "scaled": [
            "import pandas as pd\nby = 3\ndef scaled(x): return pd.Series([x]).to_frame('x').eval('x * @by')[0]"
        ],
        "after": ["by = 4"],
    },
    "set by a function": {"total": ["def main():\n    global total\n    total = 6", "main()"], "after": ["total = 1"]},
    "changed by another question": {
        "scaled": ["def scaled(x):\n    global total\n    total = ranked.pop() if ranked else 0\n    return 3 * x"]
    },
    "scratch work of the next task": {"ranked": ["total = -1\nranked = sorted(data, key=lambda x: total * x)"]},
    "scratch cell of the next task": {"ranked": ["total = -1", "ranked = sorted(data, key=lambda x: total * x)"]},
    "global of the next task": {"total": ["factor = 2\ntotal = 3 * factor"]},
    "view of a dict": {"ranked": ["by = dict.fromkeys([3, 2, 1])\nranked = by.keys()"], "after": ["by[0] = 0"]},
    "stubs left below": {"total": [*RIGHT["total"], "total = ...  # your answer"], "median": [*RIGHT["median"], STUB]},
    "library imported over it": {"after": ["from numpy import *\nfrom statistics import mean as median"]},
    "imported by name": {"median": ["from statistics import median"]},
    "taken from a library": {"before": ["from numpy import *"], "median": ["median = np.median"]},
    "syntax error beside it": {"total": ["total = sum(data)\nprint(total"], "after": ["total = 1"]},
}
LOSES = {
    "overwritten in its task": ("total", {"total": ["total = 6", "total = 5"]}),
    "one of several guesses": ("total", {"total": ["total = 5\ntotal = 6\ntotal = 7"], "after": ["total = 8"]}),
    "right only on the way": ("total", {"total": ["total = 5"], "after": ["total = 6", "total = 7"]}),
    "spoilt in its task": ("ranked", {"ranked": [*RIGHT["ranked"], "ranked.sort()"]}),
    "last function rewritten": ("median", {"median": [*RIGHT["median"], "def median(xs): return 0"]}),
    "stub below an import": ("median", {"before": ["from numpy import *"], "median": [STUB]}),
    "stub below an import by name": ("median", {"before": ["from numpy import median"], "median": [STUB]}),
    "stub above an import": ("median", {"median": [STUB], "after": ["from numpy import *"]}),
    "stub deleted": ("median", {"before": ["from numpy import *"], "median": []}),
    "pylab": ("median", {"median": [STUB], "after": ["%pylab inline"]}),
    "wrong above an import": ("median", {"median": ["median = max"], "after": ["from statistics import median"]}),
}


@pytest.mark.parametrize("form", FORMS)
def test_what_follows_a_task_costs_nothing(launcher, key, form):
    found = {name: failed(grade(launcher, key, *written(form, **case))) for name, case in KEEPS.items()}
    assert {name: lost for name, lost in found.items() if lost} == {}


@pytest.mark.parametrize("form", ["starter", "bare"])
def test_no_other_value_counts(launcher, key, form):
    found = {name: failed(grade(launcher, key, *written(form, **case))) for name, (_, case) in LOSES.items()}
    assert found == {name: {question} for name, (question, _) in LOSES.items()}


def test_a_remark_inside_a_task_does_not_end_it(launcher, key):
    tries = ["total = 5", markdown("No, that is wrong."), "total = 6"]
    assert failed(grade(launcher, key, *written("no checks", total=tries, after=["total = 1"]))) == set()


def test_the_closing_self_check_ends_the_last_task_and_no_other(launcher, key):
    check = "bayesgrade.check()"
    *cells, _closing_text = written("no checks", total=["total = 5", check, "total = 6"])
    assert failed(grade(launcher, key, *cells, check, "median = total = median(data)")) == set()


def test_a_students_own_module_may_hold_the_answer(launcher, key):
    cells = written("starter", before=["from mine import *"], median=[STUB])
    assert failed(grade(launcher, key, *cells, files={"mine.py": RIGHT["median"][0].encode()})) == set()


def test_a_key_without_tasks_still_finds_them(launcher, key):
    data = json.loads(key.dumps())
    del data["outline"]["tasks"]
    assert failed(grade(launcher, NativeKey.from_data(data), *written("starter", **KEEPS["names used again"]))) == set()


TWICE = """
from bayesgrade.author import Equal, question

@question()
def first(nb):
    yield Equal(nb.total)

@question()
def second(nb):
    yield Equal(nb.total)
"""


@pytest.mark.parametrize("second", ["total = 20", "total *= 2"])
@pytest.mark.parametrize("checks", [True, False])
def test_two_tasks_may_ask_for_one_name(launcher, tmp_path, checks, second):
    one, two = markdown("Set total to ten."), markdown("Set total to twenty.")
    cells = [one, "total = 10", *["%check first"] * checks, two, second, *["%check second"] * checks]
    key = exercise_of(tmp_path, cells, TWICE).key(7)
    for cells, lost in [
        ([one, "total = 10", two, "total = 20"], set()),
        (["total = 0", "total += 10", "total = 20"], set()),
        (["total = 10", "total *= 2"], set()),
        (["total = 10\ntotal = 20"], set()),
        (["total = 777", 'bayesgrade.check("first")', "total = 20"], {"first"}),
        ([one, "total = 20", two, "total = 10"], {"first", "second"}),
        ([one, "total = 10", two, "total = ..."], {"second"}),
        ([one, "total = ...", two, "total = 20"], {"first"}),
    ]:
        assert failed(grade(launcher, key, *cells)) == lost, cells


def test_the_solution_may_use_a_name_again(launcher, tmp_path):
    questions = TWICE.replace("yield Equal(nb.total)", "yield Equal(nb.mean)").replace("nb.mean", "nb.total", 1)
    cells = [markdown("Set `total`."), "total = 10", markdown("Set `mean`."), "total = 3 + 5\nmean = total / 2"]
    key = exercise_of(tmp_path, cells, questions).key(7)
    assert failed(grade(launcher, key, "total = 10", "mean = 4")) == set()
    assert failed(grade(launcher, key, "total = 8", "mean = 4")) == {"first"}


def test_a_variable_may_take_the_name_of_the_function_that_made_it(launcher, tmp_path):
    questions = TWICE.replace("nb.total", "nb.intercept(2)", 1).replace("nb.total", "nb.slope")
    key = exercise_of(tmp_path, ["def intercept(x): return 1 - 3 * x", "slope = 3"], questions).key(7)
    cells = ["def slope(): return 3\ndef intercept(x): return 1 - slope() * x", "slope = slope()"]
    assert failed(grade(launcher, key, *cells)) == set()


def test_one_answer_of_a_question_may_be_corrected_and_another_used_again(launcher, tmp_path):
    questions = TWICE.replace("nb.total", "[nb.low, nb.high]", 1).replace("nb.total", "nb.other")
    key = exercise_of(tmp_path, ["low, high = 1, 2", "other = 0"], questions).key(7)
    assert failed(grade(launcher, key, "low, high = 1, 3", "other = 0", "low, high = 0, 2")) == set()


def test_of_two_letters_only_the_last_counts(launcher, tmp_path):
    questions = TWICE.replace("nb.total", "nb.choice", 1).replace("nb.total", "nb.other")
    key = exercise_of(tmp_path, ["choice = 'B'", "other = 0"], questions).key(7)
    for first, last, lost in [("'B'", "'C'", {"first"}), ("'C'", "'B'", set()), ("'B'", "len", set())]:
        assert failed(grade(launcher, key, f"choice = {first}", "other = 0", f"choice = {last}")) == lost


@pytest.mark.parametrize("form", ["retyped", "bare"])
def test_a_task_that_changes_loaded_data_is_not_judged_at_the_load(launcher, tmp_path, form):
    questions = TWICE.replace("nb.total", "nb.rows", 1)
    load, clean, later = "rows = [1, None, 3]", "rows = [x for x in rows if x]", "rows = rows[1:]\ntotal = sum(rows)"
    key = exercise_of(
        tmp_path, [load, markdown("Clean `rows`."), clean, markdown("Set `total`."), later], questions
    ).key(7)
    heading = [markdown("### Next")] * (form == "retyped")
    assert failed(grade(launcher, key, load, *heading, clean, *heading, later)) == set()
    assert failed(grade(launcher, key, load, *heading, "rows = rows[:1]", *heading, "total = 3")) == {"first"}


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Find the share of the total revenue.", "total = 63\nshare = 9 / total"),
        ("Use `total` to draw a pie.", "total = total / 4\nprint(total)"),
        ("Show it.", "print(total)"),
    ],
)
def test_the_key_comes_from_the_task_that_asks_for_the_name(launcher, tmp_path, text, code):
    one, two = markdown("Store the sum in `total`."), markdown(text)
    exercise = exercise_of(tmp_path, [one, "total = 18", two, code], TWICE[: TWICE.rindex("@question")])
    assert failed(grade(launcher, exercise.key(7), one, "total = 18", two, "total = total / 2\nprint(total)")) == set()
    assert failed(grade(launcher, exercise.key(7), one, "total = 17", two, "pass")) == {"first"}


@pytest.mark.parametrize("checked", [False, True])
def test_a_release_says_when_a_questions_task_was_guessed(tmp_path, checked):
    one, two = markdown("Store the sum in `total`."), markdown("Now double `total`.")
    cells = [one, "total = 18", *["%check first"] * checked, two, "total = 2 * total"]
    notes = exercise_of(tmp_path, cells, TWICE[: TWICE.rindex("@question")]).release_notes()
    assert any("put a cell `%check first` below the right one" in note for note in notes) != checked


def test_a_second_try_belongs_to_the_heading_above_it(launcher, tmp_path):
    cells = [markdown("Set total to ten."), "total = 10", markdown("Set total to twenty."), "total = 20"]
    tries = [markdown("Q1"), "total = 9", "total = 10", markdown("Q2"), "total = 20"]
    assert failed(grade(launcher, exercise_of(tmp_path, cells, TWICE).key(7), *tries)) == set()
