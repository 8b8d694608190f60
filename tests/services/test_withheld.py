"""Every report withholds a private exercise's answers, and none takes a check of the form for a pass."""

import json

import pytest
from exercise.folders import make
from helpers import cli
from junitparser import JUnitXml
from services.course import commands, invoke, job, write

from bayesgrade.grading import inline
from bayesgrade.grading.load import load

QUESTIONS = """
    @question(points=3)
    def slope(nb): yield Close(nb.slope)
    @question(points=3, hidden=True)
    def double(nb): yield Close(nb.double(424243))
"""
SECRETS = ["0.2757", "424243", "848486"]


@pytest.fixture(scope="module")
def private(tmp_path_factory):
    solution = "slope = 1.93 / 7\ndef double(x): return 2 * x"
    return make(tmp_path_factory.mktemp("course") / "hw", solution, QUESTIONS).folder


@pytest.fixture
def work(tmp_path):
    return write(tmp_path / "checkout/hw.ipynb", "slope = 1.0\ndef double(x): return x")


@pytest.fixture
def release(private, work):
    (work.parent / "hw.bayesgrade").write_text(load(private).released_key().dumps())


def told(text):
    return [secret for secret in SECRETS if secret in text]


@pytest.mark.parametrize("reveal", [False, True])
def test_files_hold_the_answers_only_once_they_are_revealed(private, work, tmp_path, reveal):
    files = ["--html", tmp_path / "page.html", "--junit", tmp_path / "check.xml"]
    assert invoke("check", work, "--exercise", private, *files, *["--reveal"] * reveal).exit_code == 1
    options = [f"--bayesgrade-exercise={private}", f"--junitxml={tmp_path}/pytest.xml"]
    assert pytest.main(["--bayesgrade", str(work), *options, *["--bayesgrade-reveal"] * reveal]) == 1
    for name in ("page.html", "check.xml", "pytest.xml"):
        assert told((tmp_path / name).read_text()) == SECRETS * reveal


def test_grade_shows_the_answers_to_staff_and_not_on_the_students_page(private, work, tmp_path):
    done = invoke("grade", private, work, "--out", tmp_path / "out", "--json")
    assert told(done.stdout) == SECRETS and not told((tmp_path / "out/hw/feedback.html").read_text())


def test_the_author_sees_the_answers_at_a_terminal_but_not_in_a_job(private, work, tmp_path):
    outside = {"GITHUB_ACTIONS": None, "GITLAB_CI": None}
    assert told(invoke("check", work, "--exercise", private, env=outside).stdout) == SECRETS
    done = cli("check", work, "--exercise", private, env=job(work.parent))
    assert done.returncode == 1 and "::error " in done.stdout
    assert not told(done.stdout + done.stderr + (tmp_path / "summary.md").read_text())


def test_a_check_of_the_form_is_neither_a_pass_nor_a_failure(release, work, tmp_path):
    files = ["--html", tmp_path / "page.html", "--junit", tmp_path / "check.xml"]
    done = cli("check", work, *files, env=job(work.parent))
    assert done.returncode == 0, done.stdout + done.stderr
    assert [name for name, _, _ in commands(done.stdout)] == ["notice"]
    page = (tmp_path / "page.html").read_text().partition("<body>")[2]
    for text in (done.stdout, page, (tmp_path / "summary.md").read_text()):
        assert "Form only" in text and "may still be wrong" in text
        assert "✓" not in text and "passed" not in text.lower()
    assert [it["status"] for it in json.loads(invoke("check", work, "--json").stdout)["questions"]] == ["form-only"]
    assert pytest.main(["--bayesgrade", str(work), f"--junitxml={tmp_path}/pytest.xml"]) == 0
    for name in ("check.xml", "pytest.xml"):
        [suite] = JUnitXml.fromfile(str(tmp_path / name))
        assert (suite.tests, suite.skipped) == (1, 1)


def test_a_check_of_the_form_is_neutral_under_the_cell(release, work, monkeypatch):
    monkeypatch.chdir(work.parent)
    monkeypatch.setattr("bayesgrade.report.inline.display", (shown := []).append)
    inline.check_namespace({"slope": 1.0}, ["slope"], "hw")
    [verdict] = shown
    assert repr(verdict).startswith("slope: form-only, not scored")
    assert 'class="bg-question bg-form-only"' in verdict._repr_html_() and "✓" not in verdict._repr_html_()
