"""The first intermediate value that departs from the solution's."""

import pytest
from exercise.folders import SEED, make
from helpers import notebook

from bayesgrade.exercise.interface import Work
from bayesgrade.grading.submission import grade_work

DATA = "data = [4.1, 7.3, 5.2, 9.9, 6.4, 3.3, 8.8, 5.5, 7.1, 6.6, 2.9, 4.4]\nn = len(data)\n"
STEPS = """mean = sum(data) / n
var = sum((x - mean) ** 2 for x in data) / (n - 1)
se = (var / n) ** 0.5
t = (mean - 5) / se
"""
FUNCTION = "def t_value(data):\n    n = len(data)\n" + "".join(
    f"    {it}\n" for it in [*STEPS.splitlines(), "return t"]
)
QUESTIONS = """
@question()
def t(nb):
    yield Close(nb.t)

@question()
def t_value(nb, rng):
    for size in (12, 15, 20):
        yield Close(nb.t_value(rng.normal(size=size).tolist()))
"""
# Each has two faults or a new formula, so that no small edit mends it.
WRONG_VAR = STEPS.replace("(x - mean) ** 2 for x in data) / (n - 1)", "abs(mean * x) for x in data[1:]) * 0.01")
OWN_NAMES = "m = sum(data) / n\nv = sum((x - m) * (x - m) for x in data) / (n - 1)\nt = max(data) * m - v\n"
OTHER_MEANING = (
    "mean = sum(data) / n\nvar = sum((x - mean) * (x - mean) for x in data)\nt = max(data) * var / (n - 1)\n"
)
DOES_NOTHING = "kept = list(data)\nsorted(kept)\nt = kept[6] * kept[2]\n"


@pytest.fixture(scope="module")
def grade(tmp_path_factory, launcher):
    exercise = make(tmp_path_factory.mktemp("t"), DATA + STEPS + FUNCTION, QUESTIONS)
    key, mistakes = exercise.key(SEED), exercise.mistakes(SEED)

    def grade(*cells):
        work = Work("s001", files={"work.ipynb": notebook(*cells)})
        return grade_work(key, launcher, work, False, mistakes).result.questions

    return grade


@pytest.mark.parametrize(
    ("code", "lines", "named"),
    [(WRONG_VAR, [2], "`var`"), (OWN_NAMES, [3], ""), (OTHER_MEANING, [2, 3], ""), (DOES_NOTHING, [1, 2, 3], "")],
    ids=["same name", "own names", "same name for something else", "a step without effect"],
)
def test_a_variables_first_wrong_step_is_marked_and_no_value_is_told(grade, code, lines, named):
    question = grade(DATA, code)[0]
    assert (question.mistake, [(it.cell, it.line) for it in question.lines]) == ("departs", [(2, it) for it in lines])
    assert ("`" in question.hint) == bool(named) and named in question.hint
    assert not any(map(str.isdigit, question.hint.partition(": ")[2]))


def test_a_functions_first_wrong_local_is_marked(grade):
    question = grade(FUNCTION.replace(STEPS.splitlines()[1], WRONG_VAR.splitlines()[1]))[1].for_students()
    assert [it.line for it in question.lines] == [4]
    assert "`var`" in question.hint


@pytest.mark.parametrize("name", ["t", "se"])
@pytest.mark.parametrize("answer", ["max(guess, 99)", "guess * float('nan')"], ids=["alone", "beside another hint"])
def test_guesses_at_a_withheld_answer_or_a_step_towards_it_are_not_confirmed(grade, name, answer):
    exec(DATA + STEPS, solution := {})
    right, wrong = (grade(DATA, f"guess = {it}\nt = {answer}")[0].for_students() for it in (solution[name], 1.234))
    assert (right.hint, right.lines) == (wrong.hint, wrong.lines)
