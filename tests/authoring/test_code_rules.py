"""Rules on code, functions as arguments and choices, from an author's files to a student's result."""

import json
from dataclasses import replace

import pytest
from exercise.folders import make
from helpers import failed, grade, notebook

from bayesgrade.authoring.key import NativeKey
from bayesgrade.checks import Choice
from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.judge.inline import mark_inline
from bayesgrade.notebook.model import Cell

GIVEN = "# given\nimport numpy as np\ndata = []\nfor i in range(5):\n    data.append(i * 1.37)"
TOTAL, LARGEST = "total = sum(data)", "def largest(values, k):\n    return np.sort(values)[::-1][:k]"
AREA = "def area(f, a, b):\n    return (f(a) + f(b)) * (b - a) / 2"
BELL = "# given\nwidth = 2.0\ndef bell(x: float):\n    return np.exp(-x * x / width)"
QUESTIONS = """
import functools, math, solution
from scipy import stats

@question(forbid=["loops"], open=True)
def total(nb):
    yield Close(nb.total)

@question(forbid=["sorted", "np.linalg.inv"], keeps_arguments=True)
def largest(nb, rng):
    yield Close(nb.largest(rng.normal(size=6).tolist(), 2))

def power(x, n=3, *, scale=2):
    return scale if n == 0 else x * power(x, n - 1)

@question()
def area(nb, rng):
    m = rng.uniform(1, 2)
    pair = lambda x: (x - m) ** 2, lambda x, m=m + 1: math.sin(m * x)
    library = [np.cos, abs, stats.norm(m, 1).pdf, stats.norm.cdf, np.poly1d([m, 1]), functools.partial(power, n=2)]
    for f in [*pair, *library, (lambda a: lambda x: a * x)(m), power, solution.bell, lambda x: solution.bell(x - m)]:
        yield Close(nb.area(f, 0.5, b := rng.uniform(1, 2)))
        expected.append(solution.area(f, 0.5, b))

expected = []

@question()
def best(nb):
    yield Choice(nb.best, choices=["A", "B", "C"])
"""


def cells(total=TOTAL, largest=LARGEST, area=AREA, best="best = 'B'"):
    tasks = {"total": total, "largest": largest, "area": area, "best": best}
    return [GIVEN, BELL, *(it for name, code in tasks.items() for it in (Cell("markdown", f"Write `{name}`."), code))]


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    return make(tmp_path_factory.mktemp("course") / "hw", notebook(*cells()), QUESTIONS)


@pytest.fixture(scope="module")
def key(exercise):
    return exercise.key(exercise.private_seed)


@pytest.fixture(scope="module")
def released(exercise):
    return NativeKey.from_data(json.loads(exercise.released_key().dumps()))


def reasons(result):
    return {it.name: it.reason for it in result.for_students().questions if it.status == "failed"}


def test_scratch_work_and_the_starters_code_break_no_rule(key, released, launcher):
    scratch = "total = 0\nfor x in data:\n    total += x\nprint(sorted(data))\nbest = ' b'\nwidth = m = math = 0"
    for it in (key, released):
        assert not failed(grade(launcher, it, *cells(best="best = 'A'"), scratch))


def test_each_rule_is_enforced_in_grading_and_in_a_release(key, released, launcher):
    wrong = cells(
        total="so_far = 0\nfor x in data:\n    so_far += x\ntotal = so_far",
        largest="order = sorted\ndef largest(values, k):\n    return order(values)[::-1][:k]",
        area="def area(f, a, b):\n    return f(a) * (b - a)",
    )
    found = reasons(grade(launcher, key, *wrong, "best = 'C'"))
    assert set(found) == {"total", "largest", "area", "best"}
    assert "a loop in cell 4, line 2" in found["total"] and "`sorted` in cell 6, line 1" in found["largest"]
    assert set(reasons(grade(launcher, released, *wrong, "best = 'E'"))) == set(found)


def test_a_correction_further_down_mends_a_broken_rule(key, launcher):
    assert not failed(grade(launcher, key, *cells(total="total = 0\nfor x in data:\n    total += x"), TOTAL))


def test_a_changed_argument_is_named_with_its_line(key, launcher):
    code = "def largest(items, k):\n    n = k\n    items.sort()\n    return items[::-1][:n]"
    result = grade(launcher, key, *cells(largest=code))
    [question] = [it for it in result.questions if it.status == "failed"]
    assert question.score == 0 and "`items` in cell 6, line 3, in largest: `items.sort()`" in question.reason
    assert "cell 6, line 3" in reasons(result)["largest"]


def test_an_open_question_tells_right_from_wrong_without_printing_its_value(released, launcher):
    assert released.form_only() == ["best"]
    [total, *_] = grade(launcher, released, *cells(total="total = 1.0")).questions
    assert total.status == "failed" and "13.7" not in total.model_dump_json()


def test_the_check_in_a_running_notebook_knows_the_rules(released):
    code, namespace = [GIVEN, "total = 0\nfor x in data:\n    total += x"], {}
    exec("\n".join(code), namespace)
    key = replace(released, questions=released.questions[:1])
    [total] = mark_inline(key, namespace | {"_ih": ["", *code]}, lambda question: []).questions
    assert "In[2], line 2" in total.reason


def test_a_function_arrives_as_it_was(tmp_path):
    compared = "@question()\ndef same(nb):\n    yield Close(nb.identity(expected))"
    solution = notebook(*cells(), "def identity(x): return x")
    *_, area, _, same = make(tmp_path, solution, QUESTIONS + compared).key(1).questions
    assert [check.value(area.answers) for check in area.checks] == same.answers[-1]
    assert area.checks[0].call.startswith("area(lambda x: (x - 1.")


def test_a_cached_function_and_a_counter_are_sent_where_scipy_is_not_loaded(tmp_path):
    questions = """
    import functools, sys
    sys.modules.pop("scipy.stats", None)

    @functools.cache
    def fib(n):
        return n if n < 2 else fib(n - 1) + fib(n - 2)

    @question()
    def twice(nb):
        calls = 0
        def count(x):
            nonlocal calls
            calls += 1
            return calls
        yield Equal([nb.twice(fib, 10), nb.twice(count, 0)])
    """
    [twice] = make(tmp_path, "def twice(f, x): return f(f(x))", questions).key(1).questions
    assert twice.checks[0].value(twice.answers) == [139_583_862_445, 2]


@pytest.mark.parametrize(
    ("options", "argument", "message"),
    [
        ("", "solution.largest", "rests on `largest`"),
        ("", "lambda x: x - solution.total", "the solution of `total`"),
        ("", "solution.shifted", "the solution of `total`"),
        ("", "functools.partial(max, solution.total)", "the solution of `total`"),
        ("", "stats.norm(solution.total).pdf", "the solution of `total`"),
        ("", "lambda x: nb.total", "cannot use `nb`"),
        ("forbid=['sum']", "abs", "forbids sum, but the solution's total"),
        ("forbid=['np.linalg.invert']", "abs", "does not exist"),
        ("forbid=['loop']", "abs", "cannot take 'loop'"),
        ("forbid='sorted'", "abs", "must be a list"),
    ],
)
def test_an_exercise_is_refused(tmp_path, options, argument, message):
    solution = notebook(*cells(), "half = total / 2\ndef shifted(x): return x - half")
    questions = f"""
    import functools, solution
    from scipy import stats
    @question({options})
    def all(nb):
        yield Close([nb.total, nb.largest([1, 2], 1), nb.area({argument}, 0, 1)])
    """
    with pytest.raises(UserError, match=message):
        make(tmp_path, solution, questions).key(1)


def marked(folder, cases, options=""):
    tasks = {"total": f"part = data[0]\n{TOTAL} + part", "largest": "def largest(x): return x", "area": AREA}
    code = [f"# question {name} {options}\n{text}" for name, text in tasks.items()]
    tries = ["# cases largest\nlargest(1)", f"# cases area\nimport functools\n{cases}"]
    (folder / "hw.ipynb").write_bytes(notebook(GIVEN, BELL, *code, *tries))
    return load(folder / "hw.ipynb").key(1)


@pytest.mark.parametrize(
    "cases",
    [
        "area(largest, 0, 1)",
        "area(lambda x: total * x, 0, 1)",
        "area(lambda x: part * x, 0, 1)",
        "k = 2 * total\narea(lambda x, k=k: k * x, 0, 1)",
        "for k in (1, total + 1):\n    area(lambda x: k * x, 0, 1)",
        "area(functools.partial(max, total), 0, 1)",
    ],
)
def test_a_cell_of_cases_sends_an_answer_only_after_it_has_been_taken(tmp_path, cases):
    assert [it.hidden for it in marked(tmp_path, cases).questions] == [False, False, True]
    for options in ("hidden", "open"):
        with pytest.raises(UserError, match="graded answer"):
            marked(tmp_path, cases, options)


def test_a_function_that_uses_the_graded_name_gets_the_students(tmp_path):
    *_, area = marked(tmp_path, "area(lambda x: area(abs, 0, x), 0, 1)").questions
    assert not area.hidden and area.plan[1].sources == [0, 0]
    assert "def area" not in str(area.plan)


def test_a_cell_of_cases_may_send_given_code_and_its_own(tmp_path):
    *_, area = marked(tmp_path, "for part in (1, 2):\n    area(lambda x: part * bell(x) * data[1], 0, 0.5)").questions
    first, second = (check.value(area.answers) for check in area.checks)
    assert second == 2 * first > 0
    assert not area.hidden


@pytest.mark.parametrize(
    ("choices", "expected", "right", "wrong"),
    [
        ("ABCD", "B", ["b", " B ", "(b)", "B.", ["B"]], ["A", "AB", "", "()", ["A", "B"], None, 1, []]),
        ("ABCD", ["A", "C"], [{"c", "a"}, ("C", "A"), "a, c", "CA"], ["A", "ABC", ["A", "C", "E"]]),
        (["left skew", "right skew"], "left skew", ["Left  Skew", "leftskew"], ["left", "right skew"]),
        (["1", "2", "12"], 12, [12.0, "12"], [1, [1, 2], "21"]),
        ([True, False], False, [False, "false"], [True, None]),
    ],
)
def test_choices(choices, expected, right, wrong):
    check = Choice(None, choices=list(choices))
    assert [it for it in right + wrong if check.judge(it, expected) is None] == right
