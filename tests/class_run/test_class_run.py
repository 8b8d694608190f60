"""`bayesgrade grade` from end to end, with real kernels."""

import csv
import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from gradebook.classes import give
from helpers import altered
from intake.downloads import download, lay_out, sheet, zipped

from bayesgrade.cli import main
from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.report import environment
from bayesgrade.report.page import feedback_page
from bayesgrade.result import Outcome

RIGHT = (Path(__file__).parents[1] / "corpus/bayes-rule/right/loops.py").read_text()
(WRONG,) = altered([RIGHT], "def conjugate_update(alpha, beta, k, n):\n    return alpha + k, beta + n")
GRADE = ["grade", "bayes-rule", "class", "--out", "out"]
COMMAND = [sys.executable, "-m", "bayesgrade", *GRADE, "--json"]


def notebook(code, answer="The family is kept."):
    cells = [
        {"cell_type": "code", "source": code, "metadata": {}, "outputs": [], "execution_count": None},
        {"cell_type": "markdown", "source": f"**Answer (conjugacy):** {answer}", "metadata": {}},
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def run(*options, command=COMMAND, cwd=None, status=0):
    done = subprocess.run([*command, *options], capture_output=True, text=True, cwd=cwd, timeout=300)
    assert done.returncode == status, done.stderr
    done.results = {result["student"]: result for result in json.loads(done.stdout)}
    return done


def grades():
    with open("out/grades.csv", encoding="utf-8-sig") as stream:
        return {row["student"]: row for row in csv.DictReader(stream)}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    lay_out(root / "class", {"s001.ipynb": notebook(RIGHT), "s002.ipynb": notebook(WRONG), "s003.ipynb": "%PDF-1.4"})
    return root, run(cwd=root).results


@pytest.fixture
def graded(first_run, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_run[0], tmp_path / "copy"))
    return first_run[1]


def test_a_class_is_graded_into_results_pages_and_a_table(graded):
    right, wrong, broken = graded.values()
    assert right["score"] == right["auto_max_score"] > wrong["score"] > 0
    assert [one["name"] for one in wrong["questions"] if one["status"] == "failed"] == ["conjugate_update"]
    assert (broken["status"], broken["score"]) == ("unreadable", None)
    for student, result in graded.items():
        assert result["report"] == f"{student}/feedback.html" and Path("out", result["report"]).is_file()
    assert [row["status"] for row in grades().values()] == ["unmarked", "unmarked", "unreadable"]
    with open_gradebook(Path("out")) as book:
        assert book.settings.written["conjugacy"].rubric[0].text not in Path("out/s001/feedback.html").read_text()


def test_an_unchanged_regrade_loads_no_engine(graded):
    again = run(command=[sys.executable, "-X", "importtime", *COMMAND[1:]])
    assert again.results == graded
    assert "3 unchanged" in again.stderr
    assert not {"numpy", "nbclient", "bayesgrade.grading.batch"} & set(again.stderr.split())


def test_a_regrade_keeps_marks_and_lists_what_moved(graded):
    with open_gradebook(Path("out")) as book:
        give(book, ["s001", "s002"], "conjugacy", score=1, comment="Why does it help?")
    lay_out(Path("class"), {"s002.ipynb": notebook(RIGHT, "The family is kept, so updating is adding.")})
    again = run()
    full = graded["s001"]["score"] + 1
    assert [(one["final_score"], one["flags"]) for one in again.results.values()] == [
        (full, []),
        (full, ["The answer to conjugacy changed after it was marked."]),
        (None, []),
    ]
    assert "Graded 1 now" in again.stderr
    assert f"s002: {graded['s002']['score'] + 1:g} → {full:g} (conjugate_update" in again.stderr
    assert "Why does it help?" in Path("out/s001/feedback.html").read_text()
    assert "moved" not in CliRunner().invoke(main, GRADE).output


def test_grader_errors_are_retried_and_set_the_exit_status(graded):
    with open_gradebook(Path("out")) as book:
        failed = book.checked("s001").model_copy(update={"status": "grader-error", "score": None, "questions": []})
        changes.record(book, book.entry("s001"), Outcome(result=failed))
    without = CliRunner().invoke(main, ["grade", "bayes-rule", "class/s002.ipynb", "--out", "out"])
    assert without.exit_code == 2 and grades()["s001"]["score"] == ""
    assert run().results == graded


def test_a_seed_regrades_and_is_remembered(graded):
    assert run("--seed", "7").results["s001"]["seed"] == 7
    assert "3 unchanged" in CliRunner().invoke(main, GRADE).output


def test_answers_are_withheld_until_revealed_and_that_is_remembered(graded):
    def pages_are(revealed):
        with open_gradebook(Path("out")) as book:
            page = feedback_page(book.result("s002").for_students(revealed), book.notebook_html("s002"))
        return Path("out/s002/feedback.html").read_text("utf-8").startswith(page)

    assert "run again with --reveal" in CliRunner().invoke(main, GRADE).output and pages_are(False)
    for options, revealed in [(["--reveal"], True), ([], True), (["--no-reveal"], False)]:
        said = CliRunner().invoke(main, [*GRADE, *options]).output
        assert "3 unchanged" in said and ("--no-reveal" in said) == revealed and pages_are(revealed)


def test_it_is_said_once_that_built_in_answers_are_public(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, {"class/s001.ipynb": "%PDF-1.4"}))
    assert [run().stderr.count("answers are public") for _ in range(2)] == [1, 0]


def test_absent_students_stay_until_pruned(graded):
    Path("class/s002.ipynb").unlink()
    assert CliRunner().invoke(main, GRADE).exit_code == 0 and "s002" in grades()
    assert CliRunner().invoke(main, [*GRADE, "--prune"]).exit_code == 0
    assert list(grades()) == ["s001", "s003"] and not Path("out/s002").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "frequency", "class", "--out", "out"], "holds the grades of bayes-rule"),
        (["grade", "bayes-rule", "class", "--out", "class"], "folder of its own"),
        (["grade", "bayes-rule", "class", "--out", "mine"], "would be overwritten"),
        (["grade", "bayes-rule", "class", "--out", "mine/grades.csv"], "is a file"),
        (["grade", "bayes-rule", "empty", "--out", "out", "--prune"], "No submissions"),
        ([*GRADE, "--due", "2026-03-02 23:59"], "no time zone"),
        ([*GRADE, "--due", "2026-03-02 23:59 UTC", "--extension", "s01=2d"], "no submission or row"),
        ([*GRADE, "--extension", "s01=none"], "no submission or row"),
        ([*GRADE, "--late-penalty", "10%"], "needs --due"),
        ([*GRADE, "--seed", "-1"], "whole number"),
    ],
)
def test_a_wrong_call_changes_nothing(graded, arguments, cause):
    lay_out(Path(), {"mine/grades.csv": "my own"})
    Path("empty").mkdir()
    before = Path("out/gradebook.db").read_bytes()
    refused = CliRunner().invoke(main, arguments)
    assert refused.exit_code == 2 and cause in refused.stderr
    assert Path("out/gradebook.db").read_bytes() == before and Path("mine/grades.csv").read_text() == "my own"


def test_pages_are_not_written_into_the_work(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, {"s001/hw.ipynb": b"first", "s002/hw.ipynb": b"second"}))
    refused = CliRunner().invoke(main, ["grade", "bayes-rule", "s001", "s002", "--out", "."])
    assert refused.exit_code == 2 and "into the work" in refused.stderr


def test_a_pipe_that_lacks_a_character_stops_nothing(graded):
    Path("class/学.csv").touch()
    assert "class/?.csv" in CliRunner(charset="cp1252").invoke(main, GRADE, catch_exceptions=False).output


def test_the_deadline_and_the_roster_outlast_their_flags(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = download("blackboard", notebook(RIGHT), notebook(RIGHT))
    lay_out(tmp_path, {"class/download.zip": zipped(files), "roster.csv": sheet("blackboard")})
    first = run("--roster", "roster.csv", "--due", "2026-03-02 23:59 America/Chicago", "--late-penalty", "1.5pt/day")
    assert [one["late_penalty"] for one in first.results.values()] == [0, 1.5]
    assert "16 minutes late" in Path("out/s_002/feedback.html").read_text()
    Path("roster.csv").unlink()
    assert run().results == first.results
    assert [row["status"] for row in grades().values()] == ["unmarked", "unmarked", "missing"]
    extended = run("--extension", "s_002=1h")
    assert extended.results["s_002"]["late_penalty"] == 0
    assert "2 unchanged" in extended.stderr and "Scores that moved (1)" in extended.stderr
    assert "with your extension" in Path("out/s_002/feedback.html").read_text()


def test_an_extension_given_before_the_work_comes_follows_the_student(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lay_out(tmp_path / "class", download("brightspace", b"first", b"second"))
    lay_out(tmp_path, {"sheet.csv": sheet("brightspace")})
    run("--roster", "sheet.csv", "--due", "2026-03-02 23:59 UTC", "--extension", "103=3d")
    lay_out(tmp_path / "class", {"555-55 - Student Three - Mar 4, 2026 105 PM/hw.ipynb": b"third"})
    assert {student: one["late"] for student, one in run().results.items()} == {"101": False, "102": True, "555": False}
    assert run("--extension", "103=none").results["555"]["late"]


def test_a_stored_worksheet_lends_no_time_to_later_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lay_out(tmp_path / "class", download("moodle", b"first", b"second"))
    lay_out(tmp_path, {"sheet.csv": sheet("moodle")})

    assert run("--roster", "sheet.csv").results["7002"]["submitted_at"]
    lay_out(tmp_path / "class", download("moodle", b"first", b"second, sent again"))
    for _ in range(2):
        assert [bool(one["submitted_at"]) for one in run().results.values()] == [True, False]


def test_two_runs_at_once_grade_everything_once(graded):
    shutil.rmtree("out")
    runs = [subprocess.Popen(COMMAND, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    (one, first), (two, second) = (each.communicate(timeout=300) for each in runs)
    assert json.loads(one) == json.loads(two) == list(graded.values())
    assert (first + second).count("3 unchanged") == 1


# The command, which is killed just before it commits its nth change to the gradebook.
KILLED_AT_COMMIT = """
import os, signal, sqlite3, sys
from bayesgrade.cli import main

left, real = int(sys.argv.pop(1)), sqlite3.connect

def connect(*args, **options):
    db, committed = real(*args, **options), 0

    def trace(statement):
        global left
        nonlocal committed
        if statement == "COMMIT" and db.total_changes > committed:
            left, committed = left - 1, db.total_changes
            if not left:
                os.kill(os.getpid(), signal.SIGKILL)

    db.set_trace_callback(trace)
    return db

sqlite3.connect = connect
main()
"""


def test_a_killed_regrade_resumes_with_no_mark_lost(graded):
    with open_gradebook(Path("out")) as book:
        give(book, ["s001", "s002"], "conjugacy", score=1)
    lay_out(Path("class"), {f"s00{number}.ipynb": notebook(RIGHT + f"# {number}") for number in range(1, 7)})
    shutil.copytree("out", "whole")
    expected = run("--out", "whole").results
    for commit in (1, 2, 3):
        command = [sys.executable, "-c", KILLED_AT_COMMIT, str(commit), *GRADE]
        with subprocess.Popen(command, start_new_session=True, stdout=subprocess.DEVNULL) as victim:
            victim.wait(300)
        with suppress(ProcessLookupError):
            os.killpg(victim.pid, signal.SIGKILL)
        assert victim.returncode == -signal.SIGKILL
    assert run().results == expected
    assert expected["s002"]["questions"][-1]["score"] == 1
    assert Path("out/grades.csv").read_bytes() == Path("whole/grades.csv").read_bytes()
    resumed, whole = (sorted(path.name for path in Path(out).rglob("*")) for out in ("out", "whole"))
    assert resumed == whole


def test_a_fault_in_one_page_costs_no_grade_and_no_other_page(graded, monkeypatch, caplog):
    with open_gradebook(Path("out")) as book:
        give(book, ["s002"], "conjugacy", score=1, comment="Say <b>why</b>.")
    for page in Path("out").glob("*/feedback.html"):
        page.unlink()
    Path("out/grades.csv").unlink()
    monkeypatch.setattr(environment(), "cache", {})  # macros that are loaded already keep their filters
    markdown = environment().filters["markdown"]
    monkeypatch.setitem(environment().filters, "markdown", lambda text: 1 / 0 if "why" in text else markdown(text))
    assert CliRunner().invoke(main, GRADE).exit_code == 0
    assert list(grades()) == ["s001", "s002", "s003"] and "s002 is in plain text" in caplog.text
    whole, plain = (Path("out", student, "feedback.html").read_text() for student in ("s001", "s002"))
    assert "Your notebook" in whole and "Say &lt;b&gt;why" in plain and "conjugate_update: Failed" in plain
    assert f"{graded['s002']['score'] + 1:g} of " in plain


def test_a_page_that_cannot_be_written_does_not_cost_the_table(graded):
    shutil.rmtree("out/s002")
    Path("out/s002").touch()
    Path("out/grades.csv").unlink()
    assert CliRunner().invoke(main, GRADE).exit_code == 2
    assert list(grades()) == ["s001", "s002", "s003"]
