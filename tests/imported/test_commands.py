"""Importing, and every command on what was imported."""

import json
import pickle
import shutil
import zipfile

import nbformat
import nbgrader_course as nb
import otter_course as ot
import pytest
from helpers import cli, cli_json
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

import bayesgrade
from bayesgrade.carried.pack import pack
from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.imported.convert import convert
from bayesgrade.imported.key import ImportedKey
from bayesgrade.notebook.write import dumps
from bayesgrade.review.app import create_app
from bayesgrade.review.publisher import Publisher
from bayesgrade.verify import QUICK, verify


def test_import_grade_correct_and_grade_again(course, tmp_path):
    done = cli("import", course / "source" / "summaries", "--out", tmp_path / "hw")
    assert "4 automatic questions worth 7.5" in done.stdout and "earns every automatic point" in done.stdout
    for student in ("right", "visible-only"):
        for name, data in nb.hand_in(course / "release" / "summaries", student).items():
            (path := tmp_path / "submitted" / student / "summaries" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    grade = "grade", tmp_path / "hw", tmp_path / "submitted", "--out", tmp_path / "grades"
    assert [result["score"] for result in cli_json(*grade)] == [7.5, 5.5]
    client = create_app(tmp_path / "grades", "token", Publisher(tmp_path / "grades")).test_client()
    address = client.get("/token/next?question=style").location.removeprefix("./")
    assert "Two points for naming" in client.get(f"/token/{address}").text
    source = tmp_path / "hw" / "source" / "summaries.ipynb"
    source.write_text(source.read_text().replace("104729]) == 8", "104729]) >= 8"))
    assert [result["score"] for result in cli_json(*grade)] == [7.5, 7.5]


def test_verify_grades_the_solution_and_the_starter(tmp_path):
    cells = ot.question("name: q", "", "x = 1 # SOLUTION", ot.case("x", "1"), ot.case("2", "2"))
    findings = verify(convert(ot.write_master(tmp_path, "hw", cells), tmp_path / "hw")[0], QUICK, 0.95, 1)
    assert [step.status for step in findings.steps] == ["passed", "failed", *["not verified"] * 3]
    assert (findings.status, findings.steps[1].problems) == ("failed", ["q earns 0.5 of 1 untouched."])


def test_a_solution_that_fails_is_reported(tmp_path):
    master = ot.write_master(tmp_path, "hw", ot.question("name: q", "", "x = 1 # SOLUTION", ot.case("x", "2")))
    assert "The solution gets 0 of 1 on q" in cli("import", master, "--out", tmp_path / "hw").stderr


@pytest.mark.parametrize("name", ["summaries", "doctests", "functions"])
def test_a_release_holds_nothing_secret(course, name):
    paths = [path for path in (course / "release" / name).rglob("*") if path.is_file()]
    files = {path.name: path.read_text() for path in paths if path.suffix != ".selfcheck"}
    for path in paths:
        if path.suffix == ".selfcheck":  # it holds a key, and otherwise what every handout holds
            key = zipfile.ZipFile(path).read("key")
            assert path.read_bytes() == pack(key)
            files[path.name] = repr(pickle.loads(key))
    secrets = [*nb.SECRETS, *ot.SECRETS, "np.median", "stats.iqr", "== 60", "867\\", "ranks", "one rank", "the staff"]
    assert not [(file, secret) for file, text in files.items() for secret in secrets if secret in text]
    assert "weights.csv" in files and "answers.txt" not in files
    nbformat.validate(nbformat.reads(files[f"{name}.ipynb"], 4))


def test_check_works_from_a_release(course, tmp_path):
    folder = shutil.copytree(course / "release" / "summaries", tmp_path / "mine")
    (folder / "summaries.ipynb").write_bytes(nb.hand_in(folder, "visible-only")["summaries.ipynb"])
    result = cli_json("check", folder / "summaries.ipynb")
    automatic = {it["name"]: it["status"] for it in result["questions"] if it["status"] != "manual"}
    assert automatic == {"median_test": "passed", "spread_test": "passed"}
    assert "Hidden ones will run too" in result["questions"][0]["message"]


def test_check_inside_a_notebook(course, monkeypatch, capsys):
    monkeypatch.chdir(course / "release" / "doctests")
    exec("median = lambda xs: 2.0\nbayesgrade.check('q1')", {"bayesgrade": bayesgrade})
    assert "q1: failed, 1 / 2.5" in capsys.readouterr().out
    exec("median = ...\nbayesgrade.check('q1')", {"bayesgrade": bayesgrade})
    assert "`median` is the starter's stub" in capsys.readouterr().out


def test_starter_and_solution_of_several_notebooks(course, mark):
    exercise = load(course / "summaries")
    for notebook, score in [(exercise.starter(), 0), (exercise.solution(), 7.5)]:
        assert mark(exercise.key(1), {"s.ipynb": dumps(notebook).encode()}).result.score == score
        assert "104729" not in dumps(notebook)
    assert "Two points for naming" in exercise.written["style"].answer


def test_the_cell_between_joined_notebooks_is_nobodys_work(tmp_path, mark):
    cells = [nb.cell("task", "style", "Be tidy.", 1, new_markdown_cell), nb.cell("test", "t", "assert False", 1)]
    nb.write_source(tmp_path / "source", {"a.ipynb": cells, "b.ipynb": cells})
    exercise = convert(tmp_path / "source", tmp_path / "hw")[0]
    files = {"hw.ipynb": dumps(exercise.starter()).encode()}
    questions = mark(exercise.key(1), files).result.questions
    assert [question.answer for question in questions if question.status == "manual"] == [None, None]
    assert mark(exercise.key(1), files | {"mine.ipynb": b'{"cells": ['}).result.status == "unreadable"


def test_keys_are_plain_data(course):
    key = load(course / "doctests").key(1)
    key.files["binary"] = bytes(range(256))
    assert ImportedKey.from_data(json.loads(key.dumps())) == key == pickle.loads(pickle.dumps(key))


def test_a_later_format_is_refused(course, tmp_path):
    settings = shutil.copytree(course / "doctests", tmp_path / "hw") / "exercise.toml"
    settings.write_text(settings.read_text().replace("format = 1", "format = 2\nnew = 1"))
    with pytest.raises(UserError, match="newer bayesgrade"):
        load(tmp_path / "hw")


def test_the_courses_settings_are_kept(tmp_path):
    cells = [nb.cell("answer", "a", "x = 0\n# LOS\nx = 7919\n# ENDE"), nb.cell("test", "t", "assert x", 1)]
    nb.write_source(tmp_path / "source" / "hw", {"a.ipynb": cells, "b.ipynb": cells})
    nbformat.write(nbformat.v4.new_notebook(cells=[new_code_cell("NAME = ''")]), tmp_path / "source" / "top.ipynb")
    (tmp_path / "nbgrader_config.py").write_text(
        "c = get_config()\nc.ClearSolutions.begin_solution_delimeter = 'LOS'\n"
        "c.ClearSolutions.end_solution_delimeter = 'ENDE'\nc.ClearSolutions.code_stub = {'python': 'pass'}\n"
        "c.Execute.timeout = 5\nc.IncludeHeaderFooter.header = 'source/top.ipynb'\n"
        "c.Autograde.exclude_overwriting = {'hw': ['tools.py']}\n"
    )
    exercise, _ = convert(tmp_path / "source" / "hw", tmp_path / "out")
    assert [cell.source for cell in exercise.assignment.starters[0].cells] == ["NAME = ''", "x = 0\npass", "assert x"]
    key = exercise.key(1)
    assert (exercise.question_names(), key.limits.cell_seconds, key.editable) == (["a-t", "b-t"], 5, ["tools.py"])


@pytest.mark.parametrize(
    "cells, cause",
    [
        ([nb.cell("test", "t", "### AUTOTEST x", 1)], "AUTOTEST"),
        ([nb.cell("test", "t", "### BEGIN HIDDEN TESTS", 1)], "has no END"),
        ([nb.cell("locked", "t", nb.hidden("1"))], "not marked"),
        ([nb.cell("test", "t", "1", 1), nb.cell("test", "t", "1", 1)], "grade_id t too"),
        ([nb.cell("test", "t", "1")], "points must be"),
        ([new_code_cell("1")], "no notebook with nbgrader's cells"),
    ],
)
def test_nbgrader_sources_that_are_refused(tmp_path, cells, cause):
    nb.write_source(tmp_path / "hw", {"a.ipynb": cells})
    with pytest.raises(UserError, match=cause):
        convert(tmp_path / "hw", tmp_path / "out")
    assert not (tmp_path / "out").exists()


GOOD = ot.question("name: q", "", "x = 1 # SOLUTION", ot.case("x", "1"))


@pytest.mark.parametrize(
    "cells, cause",
    [
        (GOOD[:-1], "ends before"),
        (GOOD[1:], "outside any question"),
        (GOOD + ot.question("name: q", "", "y = 1"), "of its own"),
        ([new_code_cell("x = 1 # SOLUTION"), *GOOD], "students would see"),
        ([new_raw_cell("# ASSIGNMENT CONFIG\nplugins: [x]"), *GOOD], "plugins"),
        ([new_raw_cell("# ASSIGNMENT CONFIG\nfiles: [gone.csv]"), *GOOD], "gone.csv"),
        ([new_raw_cell("# ASSIGNMENT CONFIG\nfiles: [../x]"), *GOOD], "outside"),
        ([new_raw_cell("# ASSIGNMENT CONFIG\nname: [x"), *GOOD], "YAML"),
        (ot.question("name: q", "", "x = 1", ot.case("x == 1")), "no saved output"),
        (ot.question("name: q\npoints: [1, 2]", "", "x = 1", ot.case("x", "1")), "2 points for 1 tests"),
        ([new_code_cell("1")], "no Otter master"),
    ],
)
def test_otter_masters_that_are_refused(tmp_path, cells, cause):
    with pytest.raises(UserError, match=cause):
        convert(ot.write_master(tmp_path, "hw", cells), tmp_path / "out")


def test_r_and_a_folder_in_use_are_refused(course, tmp_path):
    master = ot.write_master(tmp_path, "hw", GOOD)
    with pytest.raises(UserError, match="exists already"):
        convert(master, course)
    master.write_text(master.read_text().replace('"language": "python"', '"language": "R"'))
    with pytest.raises(UserError, match="written in R"):
        convert(master, tmp_path / "out")
