"""Hints, charts and what is shown follow the alignment that the check used."""

import pytest
from exercise.folders import make
from helpers import failed, grade

TOP = "import pandas as pd\n"
SOLUTION = TOP + 'costs = pd.Series([2.5, 1.5, 7.0, 4.0], list("abcd"))\nranking = costs.sort_values()'
QUESTIONS = """
@question()
def costs(nb):
    yield Close(nb.costs)

@question()
def ranking(nb):
    yield Close(nb.ranking, ordered=True)
"""


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    exercise = make(tmp_path_factory.mktemp("tables"), SOLUTION, QUESTIONS)
    return exercise.key(exercise.private_seed)


def test_wrong_labels_and_a_wrong_order_are_named_as_that(key, launcher):
    code = SOLUTION.replace("abcd", "zbcd").replace("costs.sort_values()", 'costs.rename({"z": "a"})')
    costs, ranking = grade(launcher, key, code).questions
    assert (costs.score, costs.mistake, costs.picture) == (0, "labels", None)
    assert (ranking.score, ranking.mistake) == (0, "unsorted") and "wrong order" in ranking.reason


def test_the_letter_of_a_choice_may_be_in_either_case(tmp_path, launcher):
    questions = "".join(
        f"@question()\ndef {name}(nb):\n    yield Equal(nb.{subject})\n"
        for name, subject in [("choice", "q1"), ("other", "q2"), ("word", "q3"), ("call", 'initial("bo")')]
    )
    exercise = make(tmp_path, 'q1, q2, q3 = "B", "C", "Be"\ndef initial(name): return name[0].upper()', questions)
    code = 'q1, q2, q3 = "b ", "b", "be"\ndef initial(name): return name[0]'
    assert failed(grade(launcher, exercise.key(1), code)) == {"other", "word", "call"}


def test_a_factor_is_found_in_rows_of_any_order(key, launcher):
    code = TOP + 'costs = pd.Series([8, 14, 3, 5], list("dcba"))\nranking = {"b": 1.5, "a": 2.5, "d": 4, "c": 7}'
    costs, ranking = grade(launcher, key, code).questions
    assert "always 2 times" in costs.hint and ranking.status == "passed"
    assert [trace.y for trace in costs.picture.traces] == [[2.5, 1.5, 7, 4], [5, 3, 14, 8]]


def test_a_case_that_lists_a_rankings_labels_gets_its_diagnosis(tmp_path, launcher):
    question = "@question()\ndef top(nb):\n    yield Close(nb.ranking)\n    yield Equal(nb.ranking.index.tolist())"
    code = SOLUTION.replace("sort_values()", "sort_values(ascending=False)")
    assert grade(launcher, make(tmp_path, SOLUTION, question).key(1), code).questions[0].mistake == "sorted_backwards"
