import pytest
from helpers import CORPUS, cells_of, failed, grade, key_of, wrong_solutions

from bayesgrade.exercises import COURSE
from bayesgrade.grading.load import load

RIGHT = sorted(CORPUS.glob("*/right/*.py"))
WRONG = [
    wrong
    for path in sorted([*CORPUS.glob("*/wrong.py"), *CORPUS.glob("*/unseen.py")])
    for wrong in wrong_solutions(path)
]


@pytest.mark.parametrize("name", COURSE)
def test_the_worked_notebook_gets_every_automatic_point(launcher, name):
    result = grade(launcher, key_of(name), *load(name).solution().cells)
    assert (result.score, result.notes) == (result.auto_max_score, [])
    assert all(question.answer for question in result.questions if question.status == "manual")


@pytest.mark.parametrize("name", COURSE)
def test_the_starter_gets_nothing(launcher, name):
    result = grade(launcher, key_of(name), *load(name).starter().cells)
    assert (result.status, result.score) == ("graded", 0)
    assert {question.mistake for question in result.questions if question.status != "manual"} == {"unwritten"}
    assert not any(question.answer for question in result.questions)


@pytest.mark.parametrize("path", RIGHT, ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_right_solutions_get_full_marks_and_no_hint(launcher, path):
    result = grade(launcher, key_of(path.parts[-3]), *cells_of(path.read_text("utf-8")))
    assert [question.message for question in result.questions if question.status == "failed" or question.hint] == []
    assert result.score == result.auto_max_score


@pytest.mark.parametrize("wrong", WRONG, ids=lambda wrong: f"{wrong.exercise}/{wrong.name}")
def test_wrong_solutions_lose_just_their_questions(launcher, wrong):
    result = grade(launcher, key_of(wrong.exercise), *wrong.cells, call_seconds=2)
    assert failed(result) == wrong.loses


@pytest.mark.parametrize(
    ("exercise", "name", "words"),
    [
        ("intervals", "beta_shadowed", "`beta` is a plain number"),
        ("beta-posterior", "flips_counted_again", "count the early flips again"),
        ("frequency", "fixed_repeats", "some fixed number"),
        ("intervals", "fixed_trials", "some fixed number"),
    ],
)
def test_a_hint_names_the_cause(launcher, exercise, name, words):
    everything = (wrong for path in sorted(CORPUS.glob(f"{exercise}/*.py")) for wrong in wrong_solutions(path))
    wrong = next(wrong for wrong in everything if wrong.name == name)
    assert words in next(it.hint for it in grade(launcher, key_of(exercise), *wrong.cells).questions if it.hint)
