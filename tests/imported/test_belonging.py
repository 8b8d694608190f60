"""Another assignment's notebook gets no score, and a damaged attempt gets one."""

from dataclasses import replace

import nbgrader_course as nb
import otter_course as ot
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from bayesgrade.errors import Unreadable
from bayesgrade.imported.convert import convert
from bayesgrade.imported.marking.find import find_notebooks
from bayesgrade.notebook.model import Cell
from bayesgrade.notebook.write import dumps


def assignment(folder, tool, name, function, variable):
    """Assignments of one course, which share a header, their ids and the variable `total`."""
    cells = [new_markdown_cell("Run all cells before you hand in."), new_code_cell("import math\nNAME = ''")]
    tasks = [
        (f"def {function}(x):\n    return x", f"{function}(1)"),
        (f"{variable} = 1", variable),
        ("total = 1", "total"),
    ]
    for number, (solution, value) in enumerate(tasks):
        prompt = f"Find {value} for {name}."
        if tool == "otter":
            cells += ot.question(f"name: q{number}", prompt, f"{solution} # SOLUTION", ot.case(value, "1"))
        else:
            cells += [new_markdown_cell(prompt), nb.cell("answer", f"a{number}", solution)]
            cells += [nb.cell("test", f"q{number}", f"assert {value} == 1, '{name}'", 1)]
    nb.write_source(folder / name, {"problem.ipynb": cells})
    return convert(folder / name / ("problem.ipynb" if tool == "otter" else ""), folder / f"{name}-out")[0]


@pytest.fixture(scope="module", params=["nbgrader", "otter"])
def two(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    first = assignment(folder, request.param, "hw1", "double", "mean")
    second = assignment(folder, request.param, "hw2", "triple", "spread")
    first.solution().metadata["bayesgrade"]["exercise"] = "hw1"
    return first, second


def bare(notebook):
    return replace(notebook, metadata={}, cells=[Cell(cell.kind, cell.source) for cell in notebook.cells])


def only(kind, notebook):
    return replace(notebook, cells=[cell for cell in notebook.cells if cell.kind == kind])


def hand_in(exercise, notebook, name="problem.ipynb"):
    return find_notebooks(exercise.key(1), {name: dumps(notebook).encode()})[0]


@pytest.mark.parametrize("change", [lambda it: it, lambda it: replace(it, metadata={}), bare])
def test_another_assignment_is_unreadable(two, change):
    with pytest.raises(Unreadable, match="is not a notebook of"):
        hand_in(two[1], change(two[0].solution()))


def test_it_has_no_score_and_is_named(two, mark):
    result = mark(two[1].key(1), {"s.ipynb": dumps(two[0].solution()).encode()}).result
    assert (result.status, result.score) == ("unreadable", None) and "it is for hw1" in result.message


def test_damaged_attempts_are_graded(two):
    first, second = two
    worked, old = second.solution(), first.solution()
    for notebook in [
        bare(second.starter()),
        only("markdown", bare(worked)),
        only("code", bare(worked)),
        replace(bare(worked), cells=[Cell("code", "def triple(x):\n    return 0")]),
        replace(bare(worked), cells=[Cell("code", "spread = 2")]),
        replace(bare(worked), cells=[*(Cell("markdown", f"My note {n}") for n in "abc"), Cell("code", "spread = 2")]),
        replace(worked, metadata=old.metadata),
        replace(old, cells=[*old.cells, *only("code", bare(worked)).cells]),
    ]:
        assert hand_in(second, notebook, "mine.ipynb")
