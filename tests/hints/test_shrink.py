"""Smaller counterexamples, and calls that can be pasted."""

import ast

import numpy as np
import pandas as pd
import pytest
from exercise.folders import SEED, make
from helpers import notebook

from bayesgrade.exercise.call_text import pasteable
from bayesgrade.exercise.interface import Work, stored_mistakes
from bayesgrade.grading.submission import grade_work

SOLUTION = """
def place(x, items):
    return sum(it < x for it in items)

def entropy(p):
    import math
    return -sum(it * math.log(it) for it in p)

def reached(graph, start):
    return {start}.union(*(reached(graph, it) for it in graph[start]))

def triple(n):
    return 3 * n

class Tally:
    def __init__(self):
        self.items = []
    def add(self, x):
        self.items.append(x)
    def largest(self):
        return max(self.items)
"""
QUESTIONS = """
@question()
def place(nb, rng):
    for size in (8, 11, 14, 20):
        items = sorted(rng.integers(10, 60, size).tolist())
        yield Equal(nb.place(items[size // 2], items))

@question()
def entropy(nb, rng):
    for size in (6, 9, 12):
        yield Close(nb.entropy(rng.dirichlet(np.ones(size)).tolist()))

@question()
def reached(nb, rng):
    for size in (7, 9, 12):
        names = [f"n{it}" for it in rng.permutation(50)[:size]]
        yield SameSet(nb.reached({it: names[at + 1 : at + 2] for at, it in enumerate(names)}, names[0]))

@question()
def triple(nb, rng):
    for n in [int(rng.integers(100, 999)), 1, int(rng.integers(1000, 9999)), 2000]:
        yield Equal(nb.triple(n))

@question()
def tally(nb, rng):
    for size in (6, 7, 9):
        it = nb.Tally()
        for x in [1000, *rng.integers(10, 99, size).tolist()]:
            it.add(x)
        yield Equal(it.largest())
"""
HIDDEN = "\n@question(hidden=True)\ndef more(nb):\n    yield Equal(nb.triple(77))\n"
WRONG = """
def place(x, items):
    return next((at for at, it in enumerate(items) if x < it), len(items))

def entropy(p):
    import math
    return -sum(it * math.log2(it) for it in p)

def reached(graph, start):
    return {start, *graph[start]}

def triple(n):
    return 3 * n + (n > 1)

class Tally:
    def add(self, x):
        self.last = x
    def largest(self):
        return self.last
"""


def grader(folder, launcher, questions):
    exercise = make(folder, SOLUTION, questions)
    key = exercise.key(SEED)

    def grade(code, mistakes=None):
        work = Work("s001", files={"work.ipynb": notebook(code)})
        result = grade_work(key, launcher, work, False, mistakes or exercise.mistakes(SEED)).result
        assert result.status == "graded", result.message
        return result

    return grade


@pytest.fixture(scope="module")
def grade(tmp_path_factory, launcher):
    return grader(tmp_path_factory.mktemp("small"), launcher, QUESTIONS)


@pytest.fixture(scope="module")
def found(grade):
    return {it.name: it for it in grade(WRONG).for_students().questions}


def arguments(question):
    return [ast.literal_eval(it) for it in ast.parse(question.call).body[0].value.args]


def test_the_example_is_the_smallest_that_keeps_what_all_cases_share(found):
    assert (found["place"].call, found["place"].got, found["place"].expected) == ("place(1, [1])", "1", "0")
    [p] = arguments(found["entropy"])
    assert (len(p), sum(p)) == (2, pytest.approx(1))
    graph, start = arguments(found["reached"])
    assert len(graph) == 3 and start in graph and all(it in graph for ends in graph.values() for it in ends)
    assert found["triple"].call == "triple(2)"
    assert found["tally"].call.count(".add(") == 2


def test_each_example_fails_when_it_is_pasted(found):
    for question in found.values():
        *before, last = question.call.split("\n")
        values = []
        for code in (SOLUTION, WRONG):
            exec("\n".join([code, *before]), namespace := {})
            values.append(eval(last, namespace))
        assert values[0] != values[1]


def test_it_is_the_same_on_every_run_and_changes_no_score(grade, found):
    assert {it.name: it for it in grade(WRONG).for_students().questions} == found
    plain = grade(WRONG, stored_mistakes).questions
    assert [it.score for it in plain] == [it.score for it in found.values()]
    assert len(arguments(plain[0])[1]) == 8  # without the solution, as in a self-check


def test_no_input_is_tried_that_the_task_does_not_promise(grade):
    """This code is wrong on long lists, and differs from the solution on unsorted and empty ones too."""
    code = "import bisect\ndef place(x, items):\n    return bisect.bisect_left(items, x) + (not 0 < len(items) < 4)"
    _, items = arguments(grade(code).questions[0])
    assert (len(items), items) == (4, sorted(items))


def test_a_hint_that_the_smaller_example_belies_is_not_given(grade):
    code = "import math\ndef entropy(p):\n    return (2 if len(p) > 5 else 3) * -sum(it * math.log(it) for it in p)"
    assert grade(code, stored_mistakes).questions[1].mistake == "factor"
    assert grade(code).questions[1].mistake != "factor"


def test_right_work_asks_nothing_of_the_solution(grade, tmp_path):
    mistakes = make(tmp_path, SOLUTION, QUESTIONS).mistakes(SEED)
    assert grade(SOLUTION, mistakes).score == 5
    assert not mistakes.solution.found


def test_code_that_has_seen_hidden_inputs_gets_no_further_example_to_students(tmp_path, launcher):
    spy = "seen = []\ndef triple(n):\n    print.__self__.last = [*getattr(print.__self__, 'last', []), n]\n"
    spy += "    return print.__self__.last[-9:] if n < 50 else 0"
    result = grader(tmp_path, launcher, QUESTIONS + HIDDEN)(WRONG + spy)
    assert result.questions[0].call == "place(1, [1])"
    shown = result.for_students().questions
    assert len(arguments(shown[0])[1]) > 1
    assert "77" not in shown[3].got


def test_a_withheld_answer_is_never_the_examples(tmp_path, launcher):
    exercise = make(
        tmp_path, SOLUTION + "six = triple(2)", QUESTIONS + "@question()\ndef six(nb):\n    yield Equal(nb.six)"
    )
    work = Work("s001", files={"work.ipynb": notebook(WRONG)})
    result = grade_work(exercise.key(SEED), launcher, work, False, exercise.mistakes(SEED)).result
    assert result.for_students().questions[3].call == "triple(3)"


@pytest.mark.parametrize(
    "value",
    [
        np.array([[1.5, np.nan], [np.inf, 0.1 + 0.2]]),
        np.array([], dtype=int),
        np.array([1, 2], dtype=np.uint8),
        pd.Series([1, None], index=["a", "b"], dtype="Int64"),
        pd.DataFrame({"a": pd.Categorical(["x", "y"]), "t": pd.to_datetime(["2020-01-02", None]), "n": [1, 2]}),
        {(1,): [set(), {"a"}], "it's": list(range(60))},
    ],
    ids=["floats", "empty", "bytes", "series", "table", "containers"],
)
def test_an_argument_is_shown_as_code_that_makes_it(value):
    assert repr(eval(pasteable(value, 100))) == repr(value)


def test_a_withheld_table_is_that_of_the_call_beside_it(tmp_path, launcher):
    solution = "def flipped(table):\n    return 8 - table"
    questions = """
    import pandas as pd

    @question()
    def flipped(nb):
        yield Close(nb.flipped(pd.DataFrame({"a": [1, 7, 4], "b": [2, 3, 6]})))
    """
    exercise = make(tmp_path, solution, questions)
    work = Work("s001", files={"work.ipynb": notebook(solution.replace("8", "7"))})
    result = grade_work(exercise.key(SEED), launcher, work, False, exercise.mistakes(SEED)).result
    [found] = result.for_students().questions
    given = eval(found.call.removeprefix("flipped"))
    assert "withheld" in found.reason and len(given) == 1
    assert [row.cells[-2:] for row in found.table.rows] == (7 - given).astype(str).to_numpy().tolist()


WORK = """
from scipy.integrate import quad

def work(start, end):
    return quad(lambda v: v**-1.4, start, end)[0]
"""


def test_an_input_on_which_the_solution_warns_is_no_example(tmp_path, launcher):
    ask = "@question()\ndef work(nb):\n    yield Close(nb.work(0.03, 0.01))\n    yield Close(nb.work(0.0, 0.0))\n"
    exercise = make(tmp_path, WORK, ask)
    work = Work("s001", files={"work.ipynb": notebook(WORK.replace("return quad", "return 2 * quad"))})
    [question] = grade_work(exercise.key(SEED), launcher, work, False, exercise.mistakes(SEED)).result.questions
    assert question.status == "failed" and min(arguments(question)) > 0
