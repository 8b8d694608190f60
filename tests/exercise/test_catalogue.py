"""Known mistakes are slow to run, so each runs once for a class, and only if a hint needs it."""

from dataclasses import replace

import pytest
from exercise.folders import make
from helpers import grade

from bayesgrade.grading.load import load

SOLUTION = "def double(x):\n    return 2 * x\ndef quadruple(x):\n    return double(double(x))\n"
QUESTIONS = """
@question()
def double(nb, rng):
    yield Close(nb.double(7))

@question()
def quadruple(nb, rng):
    yield Close(nb.quadruple(7))
"""
MISTAKES = """
from bayesgrade.author import mistake

def ran(name):
    with open({log!r}, "a") as file:
        file.write(name + " ")

@mistake(of="double")
def squared(x):
    "You square it."
    ran("squared")
    return x * x

@mistake(of="quadruple")
def tripled(x):
    "You triple it."
    ran("tripled")
    return 3 * x
"""


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture
def exercise(tmp_path, log):
    return make(tmp_path / "times", SOLUTION, QUESTIONS, mistakes_py=MISTAKES.format(log=str(log)))


def hints(key):
    return [[mistake.hint for mistake in question.mistakes] for question in key.find_mistakes().questions]


def test_a_second_worker_runs_only_what_the_first_left_unfinished(exercise, log, tmp_path):
    shelf = tmp_path / "shelf"
    first, second, third = (replace(exercise.key(1), shelf=shelf) for _ in range(3))
    assert hints(first) == [["You square it."], ["You square it.", "You triple it."]]
    log.write_text("")
    assert (hints(second), log.read_text()) == (hints(first), "")
    (shelf / "quadruple" / "1").write_text('["tripled", "You tri')
    assert (hints(third), log.read_text()) == (hints(first), "tripled ")


def test_shared_answers_are_the_very_same(tmp_path):
    only = ["simulate_flips", "moments", "plot_posteriors"]
    first, second = (replace(load("beta-posterior").key(1, only), shelf=tmp_path) for _ in range(2))
    assert first.dumps() == second.dumps()
    assert all(question.mistakes for question in second.questions)


def test_an_inherited_fault_runs_no_mistake_of_its_own(exercise, log, launcher):
    result = grade(launcher, exercise.key(1), SOLUTION.replace("2 * x", "x * x"))
    assert [question.mistake for question in result.questions] == ["squared", "inherited"]
    assert log.read_text() == "squared "
