"""Trials run in a fork of the finished kernel, and leave no trace."""

from functools import partial

import pytest

from bayesgrade.kernel.run import finished_notebook
from bayesgrade.kernel.session import Setup
from bayesgrade.notebook.model import Cell

CODE = """
import os
from IPython.display import display
items = [1]
def noisy():
    print("out"); os.write(2, b"error"); display("shown")
    return "done"
"""


def trial(source):
    return partial(eval, source)


@pytest.fixture(scope="module")
def cells():
    return [Cell("code", CODE)]


@pytest.fixture(scope="module")
def run(launcher, cells):
    with finished_notebook(launcher, cells, Setup()) as run:
        yield run


def test_a_trial_changes_nothing_in_the_kernel(run):
    assert run.trials([trial("items.append(2) or items"), trial("(fresh := 5)"), trial("fresh")]) == [[1, 2], 5, None]
    assert run.trials([trial("items")]) == [[1]]


def test_output_and_files_go_nowhere(run, cells):
    found = run.trials([trial("noisy()"), trial("open('made', 'w').write('x')"), trial("os.path.exists('made')")])
    assert found == ["done", None, False]
    assert cells[0].outputs == []


@pytest.mark.parametrize("source", ["os._exit(1)", "sum(iter(int, 1))", "len(bytearray(10**8))", "exit_now()"])
def test_the_others_run_after_one_that_fails(run, source):
    assert run.trials([trial("1"), trial(source), trial("3")], seconds=0.2, mb=20) == [1, None, 3]


def test_a_lost_kernel_gives_no_data_and_no_error(launcher):
    with finished_notebook(launcher, [Cell("code", "import os\nos.fork = lambda: os._exit(1)")], Setup()) as run:
        assert run.trials([trial("1")]) == [None]
        assert run.trials([trial("2")]) == [None]
    assert not run.incidents
