import pytest
from helpers import CORPUS, cells_of, failed, grade, key_of, wrong_solutions

from bayesgrade.exercises import COURSE
from bayesgrade.grading.load import load

RIGHT = sorted(CORPUS.glob("*/right/*.py"))
WRONG = [wrong for path in sorted(CORPUS.glob("*/*.py")) for wrong in wrong_solutions(path)]


@pytest.mark.parametrize("name", COURSE)
def test_the_worked_notebook_gets_every_automatic_point(launcher, name):
    result = grade(launcher, key_of(name), *load(name).solution().cells)
    assert (result.score, result.notes) == (result.auto_max_score, [])
    assert all(question.answer for question in result.questions if question.status == "manual")


@pytest.mark.parametrize("name", COURSE)
def test_the_starter_gets_nothing(launcher, name):
    result = grade(launcher, key_of(name), *load(name).starter().cells)
    assert (result.status, result.score) == ("graded", 0)
    hints = {question.name: question.mistake for question in result.questions if question.status != "manual"}
    assert hints == {name: "blank" if name == "densities" else "unwritten" for name in hints}  # a cell's figure
    assert not any(question.answer for question in result.questions)


@pytest.mark.parametrize("path", RIGHT, ids=lambda path: f"{path.parts[-3]}/{path.stem}")
def test_right_solutions_get_full_marks_and_no_hint(launcher, path):
    result = grade(launcher, key_of(path.parts[-3]), *cells_of(path.read_text("utf-8")))
    assert [question.message for question in result.questions if question.status == "failed" or question.hint] == []
    assert result.score == result.auto_max_score


@pytest.mark.parametrize("wrong", WRONG, ids=lambda wrong: f"{wrong.exercise}/{wrong.name}")
def test_wrong_solutions_lose_just_their_questions_and_get_their_hints(launcher, wrong, request):
    if not {"repair", None} & {*wrong.hints.values()} and not wrong.says.startswith("Line"):
        request.getfixturevalue("no_repairs")
    result = grade(launcher, key_of(wrong.exercise), *wrong.cells, call_seconds=2)
    assert failed(result) == wrong.loses
    lost = [question for question in result.questions if question.status == "failed"]
    assert {question.name: question.mistake for question in lost} == wrong.hints
    assert all(bool(question.hint) == bool(question.mistake) for question in lost)
    assert wrong.says in (lost[0].hint or "")
