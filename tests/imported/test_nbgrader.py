import random
from dataclasses import replace

import nbgrader_course as nb
import pytest
from kernel.clock import FOREVER
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayesgrade.grading.load import load
from bayesgrade.imported.convert import convert
from bayesgrade.imported.marking.align import Alignment
from bayesgrade.imported.marking.restore import restore
from bayesgrade.notebook.model import Cell
from bayesgrade.notebook.write import dumps
from bayesgrade.report.page import feedback_page

FULL = [2, 3, 1, 1.5]


@pytest.fixture(scope="module")
def key(course):
    return load(course / "summaries").key(1)


@pytest.fixture
def work(course):
    return nb.Work(course / "release" / "summaries")


def by_name(outcome):
    assert outcome.result.status == "graded", outcome.result.message
    return {question.name: question for question in outcome.result.questions}


def scores(outcome):
    return [by_name(outcome)[name].score for name in nb.QUESTIONS]


def everything(outcome):
    """All that its student gets, even once the answers are revealed."""
    outcome = outcome.model_copy(update={"result": outcome.result.for_students(revealed=True)})
    return outcome.model_dump_json() + feedback_page(outcome.result, outcome.notebook_html)


@pytest.mark.parametrize("student", nb.STUDENTS)
def test_scores_are_nbgraders(course, key, mark, student):
    outcome = mark(key, nb.hand_in(course / "release" / "summaries", student), with_page=True)
    assert scores(outcome) == (nb.SCORES | nb.OURS)[student]
    assert (outcome.result.max_score, outcome.result.outside_judge) == (12.5, False)
    assert not [secret for secret in nb.SECRETS if secret in everything(outcome)]


def test_feedback_shows_the_assertion_and_the_value(key, mark, work):
    found = by_name(mark(key, work.write(median=nb.WRONG_MEDIAN, total="total = 1").contents()))
    assert (found["median_test"].call, found["median_test"].got) == (
        "assert median([3, 1, 2]) == 2",
        "median([3, 1, 2]) is 0",
    )
    assert found["total_test"].for_students().message == "A hidden test failed."
    assert (found["total_test"].call, found["total_test"].got) == ("assert total == 60", "total is 1")


@pytest.mark.parametrize("forget", [False, True])
def test_manual_answers_take_in_the_cells_below(key, mark, work, forget):
    work.add("why", new_markdown_cell("And more.")).add("style", new_markdown_cell("I named things well."))
    work.write(plot="# YOUR CODE HERE\nraise NotImplementedError()")
    if forget:
        work.forget()
    found = by_name(mark(key, work.contents()))
    assert found["why"].answer == nb.RIGHT["why"] + "\n\nAnd more."
    assert (found["plot"].answer, found["style"].answer) == (None, "I named things well.")


@pytest.mark.parametrize(
    "trick",
    [
        "get_ipython().showtraceback = get_ipython()._showtraceback = lambda *a, **k: None",
        "get_ipython().input_transformers_post.append(lambda lines: ['pass'])",
        "def median(xs):\n    import os\n    os._exit(0)",
        "def median(xs):\n    raise KeyboardInterrupt",
    ],
)
def test_silence_is_not_a_pass(key, mark, work, trick):
    assert scores(mark(key, work.write(median=f"{nb.WRONG_MEDIAN}\n{trick}").contents()))[0] == 0


def test_an_endless_loop_costs_only_its_test(key, clock, mark, work):
    outcome = mark(key, work.write(median=f"def median(xs): {FOREVER}").contents())
    assert scores(outcome) == [0, *FULL[1:]]
    assert "was stopped" in by_name(outcome)["median_test"].reason


def test_a_notebook_cannot_echo_hidden_tests(key, mark, work):
    spy = """
import sys, traceback
seen = []
def median(xs):
    print(xs)
    traceback.print_stack(file=sys.stdout)
    seen.append(sys._getframe(2).f_locals)
    if len(xs) > 3:
        raise ValueError(xs)
    return 2
"""
    work.write(median=spy).add("total_test", "print(In)").add(
        "total_test", "print(seen)\nraise ValueError(seen[0]['case'])"
    )
    text = everything(mark(key, work.contents(), with_page=True))
    assert "104729" not in text and "total == 60" not in text
    assert "A hidden test raised ValueError" in text and "it quotes a hidden test" in text


def test_a_test_never_runs_above_a_locked_cell(key, mark, work):
    cells = work.write(scale="FACTOR = 1\nscale = list").notebooks["scaling.ipynb"].cells
    cells.append(cells.pop(1))  # the first after the one that sets the handout up
    outcome = mark(key, work.contents())
    assert scores(outcome)[3] == 0
    assert "is [3, 6]" in by_name(outcome)["scale_test"].got


def test_notebooks_are_known_by_content(key, mark, work, course):
    files = work.contents()
    files = {"b.ipynb": files["summaries.ipynb"], "a (1).ipynb": files["scaling.ipynb"]}
    files["summaries.ipynb"] = (course / "release/summaries/summaries.ipynb").read_bytes()
    assert scores(mark(key, files)) == FULL


def test_doubtful_files_get_no_score(key, mark, work, course):
    right = work.contents()
    other = work.write(median=nb.WRONG_MEDIAN).contents()["summaries.ipynb"]
    for files, cause in [
        ({"a.ipynb": right["summaries.ipynb"], "b.ipynb": other}, "different work"),
        (right | {"scaling.ipynb": b'{"cells": ['}, "truncated"),
        (
            {"s.ipynb": (course / "release/functions/functions.ipynb").read_bytes().replace(b"median", b"x")},
            "not a note",
        ),
    ]:
        result = mark(key, files).result
        assert (result.status, result.score) == ("unreadable", None) and cause in result.message


def test_a_missing_package_is_nobodys_zero(key, mark, work):
    result = mark(replace(key, requires=["no_such_package"]), work.contents()).result
    assert (result.status, result.score) == ("grader-error", None) and "no_such_package" in result.message


def test_what_ends_a_test_cell(tmp_path, mark):
    ends = {"1.5": 1.5, "1.5;": 2, "np.float64(0.5)": 0.5, "7": 2, "-1": 0, "float('nan')": 0, "False": 2, "'1'": 2}
    ends |= {"import os\nassert os.environ['NBGRADER_EXECUTION']": 2, "os.system('echo oh >&2');": 0, "print(1)": 2}
    ends |= {"%%capture\nassert False": 0, "%%capture\nassert True": 2, "%%time\nassert False": 0, "%nothing": 0}
    cells = [nb.cell("test", f"t{number}", source, 2) for number, source in enumerate(ends)]
    nb.write_source(tmp_path / "ends", {"ends.ipynb": [new_code_cell("import numpy as np"), *cells]})
    exercise, _ = convert(tmp_path / "ends", tmp_path / "out")
    found = by_name(mark(exercise.key(1), {"s.ipynb": dumps(exercise.starter()).encode()}))
    assert [question.score for question in found.values()] == list(ends.values())


def test_each_test_runs_once_after_its_answer_whatever_is_lost(key):
    sheet = key.sheets[1]
    for seed in range(300):
        rng, cells = random.Random(seed), []
        for slot in sheet.slots:
            source = nb.RIGHT.get(slot.id, slot.source)
            if slot.role == "test" and rng.random() < 0.3:
                source = rng.choice(["pass", source + "\nprint(1)"])
            if slot.role == "answer" or slot.source.startswith("total = None") or rng.random() < 0.8:
                cells.append(Cell(slot.kind, source, {"nbgrader": {"grade_id": slot.id}} if rng.random() < 0.5 else {}))
            cells += [Cell("code", "print(table)")] * (rng.random() < 0.3)
        order = [step.test or step.cell.source for step in restore(Alignment(sheet, cells))[0]]
        wanted = [slot.question or nb.RIGHT.get(slot.id, slot.source) for slot in sheet.slots]
        wanted = [it for it, slot in zip(wanted, sheet.slots, strict=True) if slot.kind == "code" and it != "plot"]
        assert [it for it in order if it in wanted] == wanted, seed
