"""Known mistakes are slow to run, so each runs once for a class, and only if a hint needs it."""

from dataclasses import replace

import pytest
from exercise.folders import make
from helpers import grade, key_of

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


def hints(exercise, shared):
    mistakes = exercise.mistakes(1, shared)
    return [[mistake.hint for mistake in mistakes(question)] for question in exercise.key(1).questions]


def test_a_second_worker_runs_only_what_the_first_left_unfinished(exercise, log, tmp_path):
    shared = tmp_path / "shared"
    first = hints(exercise, shared)
    assert first == [["You square it."], ["You square it.", "You triple it."]]
    log.write_text("")
    assert (hints(exercise, shared), log.read_text()) == (first, "")
    (shared / "quadruple" / "1").unlink()
    assert (hints(exercise, shared), log.read_text()) == (first, "tripled ")


def test_shared_answers_are_the_very_same(tmp_path):
    exercise, only = load("beta-posterior"), ["simulate_flips", "moments", "plot_posteriors"]
    key = exercise.key(1, only)
    first, second = (
        replace(key, questions=[replace(it, mistakes=source(it)) for it in key.questions])
        for source in (exercise.mistakes(1, tmp_path), exercise.mistakes(1, tmp_path))
    )
    assert first.dumps() == second.dumps()
    assert all(question.mistakes for question in second.questions)


def test_right_work_runs_no_mistake_and_an_inherited_fault_none_of_its_own(exercise, log, launcher):
    key = key_of(exercise.folder, 1)
    assert grade(launcher, key, SOLUTION).score == 2 and not log.exists()
    for _ in range(2):
        result = grade(launcher, key, SOLUTION.replace("2 * x", "x * x"))
        assert [question.mistake for question in result.questions] == ["squared", "inherited"]
        assert log.read_text() == "squared "
