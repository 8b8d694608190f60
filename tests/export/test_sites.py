"""What students end up with once the platform has taken our files."""

import ast
import io
import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from export.exporting import export
from export.sites import (
    LANGUAGES,
    Moodle,
    blackboard_import,
    brightspace_import,
    canvas_import,
    canvas_name,
    canvas_reupload,
)
from intake.downloads import download, lay_out, notebook, sheet
from markdown_it import MarkdownIt

from bayesgrade.cli import main
from bayesgrade.export.formats import FORMATS
from bayesgrade.report.page import feedback_page
from bayesgrade.result import Chart, QuestionResult, Result, Trace


def opened(name, data):
    """The text that a student reads in a file of this name. Fails if the file is not of that kind."""
    suffix = Path(name).suffix.lower()
    if suffix == ".zip":
        return opened("feedback.html", zipfile.ZipFile(io.BytesIO(data)).read("feedback.html"))
    assert data.lstrip().startswith(b"<!doctype html>") == (suffix == ".html")
    if suffix == ".ipynb":
        notebook = nbformat.reads(data.decode(), 4)
        nbformat.validate(notebook)
        return "".join(MarkdownIt().render(cell.source) for cell in notebook.cells)
    if suffix == ".py":
        assert ast.parse(data).body == []
    return data.decode()


@pytest.mark.parametrize(
    "files",
    [
        ["hw.ipynb"],
        ["HW.IPYNB"],
        ["hw.py"],
        ["hw.zip"],
        ["hw.Rmd"],
        ["hw.ipynb.txt"],
        ["hw.ipynb", "data.csv", "report.pdf"],
        ["links.py", "2_hw.ipynb", "hw.html"],
    ],
    ids="+".join,
)
def test_canvas_hands_over_feedback_that_opens(graded, files):
    uploads = {(101, 9001 + number): file for number, file in enumerate(files)}
    graded({canvas_name("One, Student", *key, file): "" for key, file in uploads.items()}, [8.5])
    export("coins", "--to", "canvas", sheet=sheet("canvas"))
    assert "8.5 of 10" in opened(*canvas_reupload("coins/canvas-feedback.zip", uploads)[101])


@pytest.mark.parametrize(
    "group", ["Team_1", "Team 1_2", "Team_1_2_3", "7", "1_2", "Anon", "Anon_Squad", "🚀", "Too_Late"]
)
def test_canvas_gets_a_groups_grade_and_feedback(graded, group):
    uploads = {(101, 9001): "hw.ipynb", (102, 9002): "hw.ipynb"}
    names = [canvas_name(group, 101, 9001, "hw.ipynb"), canvas_name("Team_2", 102, 9002, "hw.ipynb", late=True)]
    graded(dict.fromkeys(names, ""), [8.5, 7])
    export("coins", "--to", "canvas", sheet=sheet("canvas"))
    assert canvas_import("coins/canvas-grades.csv") == {(101, 55): 8.5, (102, 55): 7}
    handed = canvas_reupload("coins/canvas-feedback.zip", uploads)
    assert "8.5 of 10" in opened(*handed[101]) and "7 of 10" in opened(*handed[102])


def test_a_total_does_not_count_a_groups_other_members_as_absent(graded):
    graded({canvas_name("Team_1", 101, 9001, "hw.ipynb"): ""}, [8])
    graded("canvas", [1, 2], "dice")
    said = export("coins", "dice", "--to", "canvas", "--column", "coins", "--no-scale", sheet=sheet("canvas"))
    assert canvas_import("canvas-grades.csv") == {(101, 55): 9}
    assert "to its members): Twö, Student" in said


def test_canvas_hands_feedback_to_an_anonymous_student(graded):
    graded({canvas_name("", "x3Z9q", 9001, "hw.py", late=True): ""}, [8.5])
    export("coins", "--to", "canvas", sheet=b"Student,ID,Section,coins (55),bayesgrade id\nOne,101,A,,anon_x3Z9q")
    assert list(canvas_reupload("coins/canvas-feedback.zip", {("x3Z9q", 9001): "hw.py"})) == ["x3Z9q"]


def test_no_feedback_goes_out_as_a_pdf(graded):
    graded({"onestudent_101_9001_hw.ipynb": "", "twostudent_102_9002_hw.pdf": ""}, [8.5, "unreadable"])
    assert "yourself: 102" in export("coins", "--to", "canvas", sheet=sheet("canvas"))
    assert zipfile.ZipFile("coins/canvas-feedback.zip").namelist() == ["onestudent_101_9001_feedback.ipynb"]


def test_the_source_that_format_1_stored_still_exports(graded):
    graded({"onestudent_LATE_101_9001_hw.py": ""}, [8.5])
    source = {"name": "onestudent", "prefix": "onestudent_LATE_101_9001_", "platform": "canvas"}
    with closing(sqlite3.connect("coins/gradebook.db")) as db, db:
        db.execute("UPDATE submissions SET source = ?", [json.dumps(source)])
    export("coins", "--to", "canvas", sheet=sheet("canvas"))
    assert "8.5 of 10" in opened(*canvas_reupload("coins/canvas-feedback.zip", {(101, 9001): "hw.py"})[101])


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_has_the_findings_and_keeps_text_as_text(suffix):
    chart = Chart(caption="Yours", traces=[Trace(role="yours", style="line", x=[0, 1], y=[0, 1])])
    got = "1\n\n```\n<script>alert(1)</script>\rimport os"
    question = QuestionResult(
        name="flip", status="failed", score=0, max_score=1, hint="Divide.", got=got, picture=chart
    )
    result = Result(student="s", exercise="e", title="coding: none", status="graded", max_score=1, auto_max_score=1)
    result.questions, result.comment = [question], r"Well argued. Try $\sqrt{\frac{p(1-p)}{n}}$."
    data = FORMATS[suffix](feedback_page(result, ""))
    text = opened(f"hw{suffix}", data if isinstance(data, bytes) else data.encode())
    assert all(part in text for part in ("flip", "Divide.", "Well argued.", "import os"))
    assert "<msqrt>" in text or "√((p(1−p))/n)" in text
    if suffix in (".md", ".ipynb"):
        assert "<script>" not in MarkdownIt().render(text)
    if suffix == ".ipynb":
        assert 'src="data:image/svg+xml' in text


@pytest.mark.parametrize("language", LANGUAGES)
def test_moodle_takes_grades_after_the_feedback_and_a_second_time(graded, language):
    site = Moodle(language, {7001: "Student One", 7002: "Student Twö"}, comment="- good\n- go on")
    for exercise, scores in [("coins", [8.5, 0]), ("again", [9, 1])]:
        graded("moodle", scores, exercise, roster=site.worksheet())
        export(exercise, "--to", "moodle")
        site.upload_feedback(f"{exercise}/moodle-feedback.zip")
        assert site.upload_grades(f"{exercise}/moodle-grades.csv") == []
        assert site.grades == dict(zip(site.names, scores, strict=True))
    assert site.files == dict.fromkeys(site.names, "feedback.html")
    assert set(site.comments.values()) == {"- good\n- go on"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_locked_row_is_listed_and_not_counted(graded, language):
    site = Moodle(language, {7001: "Student One", 7002: "Student Twö"}, locked=[7002], comment="10")
    graded("moodle", [8.5, 7], roster=site.worksheet())
    said = export("coins", "--to", "moodle")
    assert "1 grade in" in said and "locked in Moodle: Student Twö" in said
    assert site.upload_grades("coins/moodle-grades.csv") == []
    assert site.grades == {7001: 8.5}


def test_a_late_draft_is_penalised_and_an_extension_is_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    work = notebook("def evidence(prior, likelihood):\n    return sum(p * q for p, q in zip(prior, likelihood))")
    text = sheet("moodle").replace(b"Submitted for grading -  - ", b"Draft (not submitted) - 2 days late")
    text = text.replace(b"16 mins late", b"Extension granted until: Tuesday, 3 March 2026, 9:00 AM")
    lay_out(tmp_path, {"sheet.csv": text})
    lay_out(tmp_path / "all", download("moodle", work, work))
    options = ["--roster", "sheet.csv", "--due", "2026-02-28 12:00 UTC", "--late-penalty", "1pt", "--out", "hw"]
    done = CliRunner().invoke(main, ["grade", "bayes-rule", "all", *options, "--json"], catch_exceptions=False)
    draft, extended = json.loads(done.stdout)
    assert (draft["late_penalty"], extended["late_penalty"]) == (1, 0)
    assert "draft" in draft["flags"][0] and not extended["flags"]


def test_blackboard_gives_a_groups_grade_to_its_members_only(graded):
    start = "HW_1_Team_1_attempt_2026-03-02-13-05-09"
    graded({f"{start}_hw.ipynb": "", f"{start}.txt": "Name: Team_1\nAssignment: HW_1\n"}, [8.5])
    text = "Username,Student ID,coins |5,bayesgrade id\ns001,0001,,\ns002,0002,,Team_1\ns003,0003,,Team_1\n"
    export("coins", "--to", "blackboard", sheet=text.encode())
    assert blackboard_import("coins/blackboard-grades.csv") == {("s002", 5): 8.5, ("s003", 5): 8.5}


def test_brightspace_gets_its_items_title_back_unchanged(graded):
    graded("brightspace", [8.5, 7], roster=sheet("brightspace", title="Week\xa01 coins"))
    export("coins", "--to", "brightspace")
    item = "Week\xa01 coins"
    assert brightspace_import("coins/brightspace-grades.csv") == {("102", item): 8.5, ("101", item): 7}
