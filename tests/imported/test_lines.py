"""Lines that are named on evidence, behind imported tests."""

from dataclasses import replace

import nbgrader_course as nb
import otter_course as ot
import pytest
from nbformat.v4 import new_code_cell, new_output, new_raw_cell

from bayesgrade.imported.convert import convert
from bayesgrade.notebook.write import dumps

SOLVED = "def odd(xs):", "return [x for x in xs if x % 2]"
CASES = {
    "raised": (2, "return [xs[9]]"),
    "misspelt": (3, "found = []\n    return fuond"),
    "falls_off": (2, "for x in xs:\n        x + 1"),
    "walked": (4, "for x in xs:\n        if x % 2 == 0:\n            xs.remove(x)\n    return xs"),
    "endless": (2, "while xs:\n        xs[0] += 1"),
}


def from_nbgrader(folder):
    test = nb.cell("test", "t", "xs = [2, 4, 5]\nassert odd(xs) == [5]", 1)
    nb.write_source(folder / "hw", {"hw.ipynb": [nb.cell("answer", "a", nb.solved(*SOLVED)), test]})
    return folder / "hw"


def from_otter(folder):
    test = new_code_cell("xs = [2, 4, 5]\nodd(xs)")
    test.outputs = [new_output("execute_result", {"text/plain": "[5]"}, execution_count=1)]
    cells = [
        *map(new_raw_cell, ["# ASSIGNMENT CONFIG\nname: hw", "# BEGIN QUESTION\nname: t", "# BEGIN SOLUTION"]),
        new_code_cell("\n    ".join(SOLVED) + " # SOLUTION"),
        *map(new_raw_cell, ["# END SOLUTION", "# BEGIN TESTS"]),
        test,
        *map(new_raw_cell, ["# END TESTS", "# END QUESTION"]),
    ]
    return ot.write_master(folder, "hw", cells)


@pytest.fixture(scope="module", params=[from_nbgrader, from_otter])
def exercise(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    return convert(request.param(folder), folder / "out")[0]


@pytest.mark.parametrize("name", CASES)
def test_a_visible_test_gets_its_line(exercise, mark, name):
    (line, body), notebook, key = CASES[name], exercise.starter(), exercise.key(1)
    [cell] = [it for it in notebook.cells if "def odd" in it.source]
    cell.source = f"def odd(xs):\n    {body}"
    key = key.with_limits(replace(key.limits, cell_seconds=0.3))
    [question] = mark(key, {"hw.ipynb": dumps(notebook).encode()}).result.for_students().questions
    assert (question.mistake, [it.line for it in question.lines]) == (name, [line]), question.message
    assert [it.text for it in question.excerpt if it.marked] == [cell.source.split("\n")[line - 1]]


def test_a_visible_test_gets_a_repair(exercise, mark):
    notebook = exercise.starter()
    [cell] = [it for it in notebook.cells if "def odd" in it.source]
    cell.source = "def odd(xs):\n    return [x for x in xs if x % 2 == 0]"
    result = mark(exercise.key(1), {"hw.ipynb": dumps(notebook).encode()}).result
    [question], [shown] = result.questions, result.for_students().questions
    assert question.repair == cell.source.replace("==", "!=")
    assert (shown.repair, shown.hint[:32]) == (None, "Line 2: look at this comparison.")
