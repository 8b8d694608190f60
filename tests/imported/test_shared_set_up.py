"""Results and pages are the same whether or not a class shares its set-up."""

import re
import sys

import nbgrader_course as nb
import otter_course as ot
import pytest
from helpers import notebook

from bayesgrade.grading.load import load
from bayesgrade.kernel.sharing import sharing
from bayesgrade.notebook.set_up import set_up_code
from bayesgrade.sandbox import best_mode

pytestmark = pytest.mark.skipif(sys.platform != "linux" or best_mode() == "user", reason="nothing is shared here")


def untimed(outcome):
    outcome.notebook_html = re.sub(r"(CPU times|Wall time): [^<]*", "", outcome.notebook_html)
    return outcome


@pytest.fixture
def compare(launcher, mark, monkeypatch):
    """Gives the outcomes of a class, and the number of cells in each set-up that was shared."""
    monkeypatch.setattr("bayesgrade.kernel.sharing.SHORTEST", 0)

    def compare(exercise, classroom):
        key = exercise.key(1)
        alone = [untimed(mark(key, files, with_page=True)) for files in classroom]
        with sharing(launcher, [set_up_code(exercise.name), *exercise.starter_code()]):
            assert [untimed(mark(key, files, with_page=True)) for files in classroom] == alone
            return alone, [len(parent.ran) for parent in launcher.shared.parents.values()]

    return compare


def test_nbgrader(course, compare):
    classroom = [nb.hand_in(course / "release" / "summaries", it) for it in ("right", "edited-locked", "warns")]
    assert len(compare(load(course / "summaries"), classroom)[1]) == 2  # one for each notebook


def test_otter(course, compare):
    handed_out = ot.as_otter_hands_out(course / "release" / "doctests" / "doctests.ipynb")
    classroom = [{"s.ipynb": ot.hand_in(handed_out, "doctests", it)} for it in ("right", "checked-twice", "prints")]
    assert compare(load(course / "doctests"), classroom)[1] == [4]


def test_a_marked_notebook_with_secret_data(tmp_path, compare):
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret" / "v.csv").write_text("x\n5\n7\n9\n")
    (tmp_path / "v.csv").write_text("x\n1\n2\n4\n")
    (tmp_path / "exercise.toml").write_text("seed = 1\n")
    given = "import pandas as pd\nv = pd.read_csv('v.csv')\nv.head()"
    (tmp_path / "solution.ipynb").write_bytes(notebook(given, "# question total\ntotal = v.x.sum()"))
    exercise = load(tmp_path)
    start = exercise.starter_code()[: exercise.starter_code().index(given) + 1]
    answers = ["total = v.x.sum()", "total = 7", "v.x *= 2\ntotal = v.x.sum()", "total = sum(v.x)"]
    outcomes, shared = compare(exercise, [{"s.ipynb": notebook(*start, answer)} for answer in answers])
    assert ([it.result.score for it in outcomes], shared) == ([1, 0, 0, 1], [len(start)] * 2)
