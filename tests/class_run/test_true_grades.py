"""The grade that leaves the gradebook is the true one: whole commands, with real kernels."""

import csv
import os
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from gradebook.classes import give
from gradebook.course import CLASS, EXERCISE, MEAN, RESUBMITTED, SPAN, WRONG_SPAN, attempt, notebook
from intake.downloads import lay_out, zipped

from bayesgrade.class_run import run as class_run
from bayesgrade.cli import main
from bayesgrade.gradebook import database, open_gradebook

pytestmark = pytest.mark.usefixtures("no_repairs")

RIGHT, WRONG = notebook(MEAN, SPAN), notebook(MEAN, WRONG_SPAN)
SHEET = "Student,ID,SIS User ID,SIS Login ID,Section,stats (55)\n    Points Possible,,,,,6\n"
SHEET += "Ann,101,,ann,S,\nBob,102,,bob,S,\nCy,103,,cy,S,\n"
FIRST = {"class/ann_101_9001_hw.ipynb": RIGHT, "class/bob_102_9002_hw.ipynb": WRONG, "sheet.csv": SHEET}


def run(*arguments, status=0):
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done.exit_code == status, done.output
    return " ".join(done.output.split())


def grade(*options, work="class", exercise="stats", status=0):
    return run("grade", exercise, work, "--out", "out", *options, status=status)


def table(path="out/grades.csv", key="student", column="score"):
    with open(path, encoding="utf-8-sig") as stream:
        return {row[key]: row[column] for row in csv.DictReader(stream) if row[key]}


def flags():
    with open_gradebook(Path("out")) as book:
        return {result.student: result.flags for result in book.results() if result.flags}


def beside():
    return {path: path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root = lay_out(tmp_path_factory.mktemp("true"), EXERCISE | FIRST)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        grade("--roster", "sheet.csv")
    with open_gradebook(root / "out") as book:
        give(book, ["101", "102"], "why", score=1)
    return root


@pytest.fixture
def marked(first_run, tmp_path, monkeypatch):
    """Ann has 5 of 6, and Bob 3."""
    monkeypatch.chdir(shutil.copytree(first_run, tmp_path / "copy"))
    run("export", "out")


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, EXERCISE))


def test_a_first_run_that_refuses_the_exercise_leaves_nobody_pending(course):
    lay_out(Path(), {"class/ann.ipynb": RIGHT, "other/bob.ipynb": RIGHT})
    lay_out(Path(), {"stats/solution.py": EXERCISE["stats/solution.py"].replace("len(xs)", "0")})
    assert "ZeroDivisionError" in grade(status=2) and table() == {}
    lay_out(Path(), EXERCISE)
    assert "pending" not in grade(work="other").lower() and table(column="status") == {"bob": "unmarked"}


def test_a_library_that_is_not_installed_is_named_where_points_were_lost(course):
    needs = notebook("from absent.stats import mean", SPAN)
    lay_out(Path(), {"class/ann.ipynb": notebook("import unused", MEAN, SPAN), "class/bob.ipynb": needs})
    printed = grade()
    assert "run again) (1): bob: absent " in printed and "unused" not in printed


def test_feedback_has_no_memory_addresses(course):
    plain = "class Box: pass\nprint(Box())\n[].index(Box())\nBox()"
    answers = {"object": "Box()", "method": "Box().__init__", "text": "str(Box())", "error": "[].index(Box())"}
    answers |= {"list": "[Box()]", "keys": "{Box(): 1}", "function": "mean", "printed": "print(Box())"}
    for name, code in answers.items():
        lay_out(Path(), {f"class/{name}.ipynb": notebook(plain, MEAN, f"def span(xs):\n    return {code}")})
    printed = grade("--reveal", "--json")
    pages = {name: Path("out", name, "feedback.html").read_text().rpartition("<!--")[0] for name in answers}
    assert "&lt;Box object&gt;" in pages["object"] and "&lt;__main__.Box object&gt;" in pages["text"]
    assert not re.findall(r"(?:0x|\.\.\.x?)[0-9a-f]{7,}", " ".join([printed, *pages.values()]))


def test_work_that_a_killed_run_did_not_grade_has_no_grade_anywhere(marked):
    shutil.copytree("out", "earlier")
    slow = notebook("import time; time.sleep(20)", MEAN, SPAN)
    lay_out(Path(), {"class/bob_102_9012_hw.ipynb": slow, "class/cy_103_9013_hw.ipynb": slow})
    command = [sys.executable, "-m", "bayesgrade", "grade", "stats", "class", "--out", "out"]
    with subprocess.Popen(command, start_new_session=True) as victim:
        try:
            while table(column="status")["103"] != "pending":
                assert victim.poll() is None
                time.sleep(0.02)
            during = run("export", "out", "--to", "canvas")
        finally:
            os.killpg(victim.pid, signal.SIGKILL)
    assert during == run("export", "out", "--to", "canvas")
    assert "2 students, pending" in during and "102 (Bob); 103 (Cy)" in during and "no submission" not in during
    assert table() == {"101": "5", "102": "", "103": ""} and not Path("out/102").exists()
    assert table("out/canvas-grades.csv", "ID", "stats (55)") == {"101": "5"}
    with zipfile.ZipFile("out/canvas-feedback.zip") as archive:
        assert [name[:7] for name in archive.namelist()] == ["ann_101"]
    run("export", "earlier", "out", "--to", "canvas", "--column", "stats", "--no-scale")
    assert table("canvas-grades.csv", "ID", "stats (55)") == {"101": "10"}
    assert "Pending from a run that was stopped" in grade(work="class/ann_101_9001_hw.ipynb")
    lay_out(Path(), {"class/bob_102_9012_hw.ipynb": RIGHT, "class/cy_103_9013_hw.ipynb": RIGHT})
    grade()
    assert table() == {"101": "5", "102": "5", "103": ""} and table(column="status")["103"] == "unmarked"


def test_every_file_follows_a_restored_backup(marked):
    backup, pages = Path("out/gradebook.db").read_bytes(), beside()
    with open_gradebook(Path("out")) as book:
        give(book, ["102"], "mean", "own", score=0, reason="Copied.")
    lay_out(
        Path(), {"late/cy_103_9003_hw.ipynb": RIGHT, "out/example/feedback.html": pages[Path("out/101/feedback.html")]}
    )
    grade(work="late")
    assert table()["102"] == "1" and Path("out/103/feedback.html").exists()
    Path("out/gradebook.db").write_bytes(backup)
    run("export", "out", "--to", "canvas")
    assert pages.items() <= beside().items()
    assert not Path("out/103").exists() and Path("out/example/feedback.html").exists()
    with zipfile.ZipFile("out/canvas-feedback.zip") as archive:
        assert not any(b"Copied." in archive.read(name) for name in archive.namelist())


DAMAGE = {
    "emptied": lambda data: b"",
    "cut by a little": lambda data: data[:-1000],
    "cut by pages": lambda data: data[:-8192],
    "zeroed": lambda data: bytes(len(data)),
    "a page zeroed": lambda data: data[:8192] + bytes(4096) + data[12288:],
    "a mark garbled": lambda data: data.replace(b'"marker":"ta"', b'"marker":{ta"'),
    "a result garbled": lambda data: data.replace(b'"questions":[', b'"questions":\xff'),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_gradebook_is_refused_and_nothing_is_overwritten(marked, damage):
    path = Path("out/gradebook.db")
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    before = beside()
    for said in grade(status=2), run("export", "out", status=2), run("review", "out", status=2):
        assert f"{path} is damaged" in said
    assert beside() == before


def test_an_older_attempt_replaces_a_newer_one_only_when_asked(course):
    lay_out(Path(), {attempt("ann", 4, "new"): RIGHT, attempt("ann", 1, "old"): WRONG})
    lay_out(Path(), {attempt("bob", 1, folder): RIGHT for folder in ("new", "old")})
    grade(work="new")
    assert "ann: the attempt of 2026-03-01 10:00 is older than the attempt of 2026-03-04 10:00" in grade(work="old")
    assert table(column="span") == {"ann": "2", "bob": "2"}
    grade("--replace", work="old")
    assert table(column="span") == {"ann": "0", "bob": "2"}
    with open_gradebook(Path("out")) as book:
        assert [row["change"].split()[0] for row in book.history("ann")] == ["Regraded:", "Replaced", "Not"]


def test_canvas_numbers_tell_an_older_attempt(marked):
    lay_out(Path(), {"old/ann_101_8001_hw.ipynb": WRONG})
    assert "101: upload 8001 is older than upload 9001" in grade(work="old")
    assert table()["101"] == "5"


def test_an_attempt_with_no_notebook_replaces_one_only_when_asked(marked):
    lay_out(Path(), {"new/ann_101_9101_report.pdf": "%PDF-1.4", "new/bob_102_9102_hw.ipynb": "%PDF-1.4"})
    for _ in range(2):
        said = grade(work="new")
        assert "101: upload 9101 cannot be read" in said and "102: upload 9102 cannot be read" in said
        assert table() == {"101": "5", "102": "3", "103": ""} and list(flags()) == ["101", "102"]
    assert "Your other attempt could not be read" in Path("out/101/feedback.html").read_text("utf-8")
    grade("--replace", work="new")
    assert table(column="status") == {"101": "unreadable", "102": "unreadable", "103": "missing"}
    grade()
    assert table() == {"101": "5", "102": "3", "103": ""} and not flags()


def renamed(text):
    return text.replace("mean", "centre").replace("span", "width").replace("why", "how")


OTHERS = {
    "no question in common": {name: renamed(text) for name, text in EXERCISE.items()},
    "few questions in common": {name: renamed(text).replace("how", "why") for name, text in EXERCISE.items()},
    'the title "Statistics"': EXERCISE | {"stats/exercise.toml": 'seed = 7349120581\ntitle = "Week 2"\n'},
    "another solution": EXERCISE
    | {"stats/solution.py": "def mean(ys):\n    return ys[0]\ndef span(ys):\n    return 1\n"},
}


@pytest.mark.parametrize("difference", OTHERS)
def test_another_exercise_of_the_same_name_is_refused(marked, difference):
    lay_out(Path("other"), OTHERS[difference])
    before = beside()
    assert f"another exercise called stats, with {difference}" in grade(exercise="other/stats", status=2)
    assert beside() == before


def test_an_exercise_may_move_or_be_mended_but_not_be_swapped_in_its_folder(marked):
    lay_out(Path(), EXERCISE | {"stats/solution.py": EXERCISE["stats/solution.py"].replace("min(xs)", "min(xs) + 0")})
    assert "unchanged" not in grade() and table()["101"] == "5"
    lay_out(Path(), OTHERS["another solution"] | {"stats/exercise.toml": 'seed = 7349120581\ntitle = "Week 2"\n'})
    assert 'the title "Statistics" and another solution' in grade(status=2)


def test_a_rewritten_exercise_is_accepted_when_the_instructor_says_so(marked):
    lay_out(Path(), OTHERS["no question in common"])
    assert "--same-exercise" in grade(status=2)
    grade("--same-exercise")
    assert "centre" in Path("out/grades.csv").read_text()


def test_each_member_of_a_team_gets_a_row_and_a_question_worth_nothing_holds_back_no_grade(course):
    rosters = {
        "one.csv": "cy,Cy C,team1\ndee,Dee D,team1\neve,Eve E,\n",
        "two.csv": "cy,Cy C,\ndee,Dee D,team1\neve,Eve E,team1\n",
    }
    lay_out(Path(), {name: f"student,name,bayesgrade id\n{rows}" for name, rows in rosters.items()})
    lay_out(Path(), {"class/team1.ipynb": RIGHT, "stats/rubric.toml": "[why]\npoints = 0\n"})
    grade("--roster", "one.csv")
    assert "2 grades" in run("export", "out")
    assert table() == {"cy": "4", "dee": "4", "eve": ""}
    assert table(column="team") == {"cy": "team1", "dee": "team1", "eve": ""}
    shutil.copytree("out", "earlier")
    grade("--roster", "two.csv")
    run("export", "earlier", "out")
    assert table("totals.csv", column="total") == {"cy": "4", "dee": "8", "eve": "4"}


def test_a_file_that_the_exercise_reads_regrades_and_outputs_beside_it_do_not(course, monkeypatch):
    reading = "import json, pathlib\nBIAS = json.loads(pathlib.Path({!r}, 'bias' + '.json').read_text())\n"
    solution = EXERCISE["stats/solution.py"].replace("min(xs)", "min(xs) + BIAS")
    lay_out(Path(), {"stats/solution.py": reading.format(str(Path("elsewhere").resolve())) + solution})
    lay_out(Path(), {"elsewhere/bias.json": "0", "stats/class/ann.ipynb": RIGHT})
    monkeypatch.chdir("stats")
    grade(exercise=".")
    run("release", ".", "--out", "release")
    lay_out(Path(), {".venv/pyvenv.cfg": "", ".venv/lib/a.py": "", "results.json": "[]", "section2/bob.ipynb": RIGHT})
    run("export", "out", "--out", "mine.csv")
    assert "1 unchanged" in grade(exercise=".") and table(column="span") == {"ann": "2"}
    Path("../elsewhere/bias.json").write_text("1")
    assert "unchanged" not in grade(exercise=".") and table(column="span") == {"ann": "0"}
    assert "1 unchanged" in grade(exercise=".")
    assert "unchanged" not in grade("--regrade", exercise=".")


def test_students_left_out_are_regraded_from_where_their_work_was_found_or_else_have_no_grade(course):
    lay_out(Path(), {"class/ann.ipynb": RIGHT, "class/bob.ipynb": RIGHT, "late/cy.ipynb": RIGHT})
    grade()
    lay_out(Path(), {"stats/solution.py": f"{MEAN}\n{WRONG_SPAN}", "class/bob.ipynb": WRONG})
    said = grade(work="late")
    assert "ann: 4 → 2" in said and "no grade until that work is given again (1): bob" in said
    assert table(column="span") == {"ann": "0", "bob": "", "cy": "0"} and not Path("out/bob").exists()
    assert table(column="status")["bob"] == "pending" and "which gave 4 of 6" in table(column="note")["bob"]
    with open_gradebook(Path("out")) as book:
        give(book, ["bob"], "", "own", score=5, reason="The file is lost.")
    run("export", "out")
    assert table()["bob"] == "5" and list(flags()) == ["bob"] and Path("out/bob/feedback.html").exists()


def test_the_attempt_that_counts_is_regraded_when_a_later_one_is_unreadable(marked):
    lay_out(Path(), {"stats/solution.py": f"{MEAN}\n{WRONG_SPAN}", "new/bob_102_9012_hw.pdf": "%PDF-1.4"})
    grade(work="new")
    assert table() == {"101": "3", "102": "5", "103": ""}


def test_the_same_command_resumes_a_regrade_of_students_who_were_left_out(marked, monkeypatch):
    from bayesgrade.grading import batch

    def stopping(exercise, submissions, real=batch.grade_all, **options):
        if submissions[0].student == "102":
            raise KeyboardInterrupt
        return real(exercise, submissions, **options)

    lay_out(Path(), {"stats/solution.py": f"{MEAN}\n{WRONG_SPAN}"})
    with monkeypatch.context() as patch:
        patch.setattr(batch, "grade_all", stopping)
        grade(work="class/ann_101_9001_hw.ipynb", status=1)
    assert table() == {"101": "3", "102": "", "103": ""}
    grade(work="class/ann_101_9001_hw.ipynb")
    assert table() == {"101": "3", "102": "5", "103": ""}


def test_a_run_that_is_stopped_while_it_waits_leaves_its_work_pending(marked):
    def stop():
        raise KeyboardInterrupt

    lay_out(Path(), {"new/bob_102_9012_hw.ipynb": RIGHT, "new/ann_101_8001_hw.ipynb": WRONG})
    options = class_run.Options(reveal=True)
    with database.lock(Path("out"), "grade"), pytest.raises(KeyboardInterrupt):
        class_run.grade("stats", [Path("new")], Path("out"), options, stop).__enter__()
    assert table() == {"101": "5", "102": "", "103": ""}
    assert "withhold" in grade(work="new") and table() == {"101": "5", "102": "5", "103": ""}


NO_NOTEBOOK = {
    "helper.py": "def total(xs):\n    return sum(xs)",
    "note.md": "Sorry, I forgot the data.",
    "data.zip": zipped({"data.csv": "1,2"}),
    "empty.ipynb": '{"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}',
    "cut.ipynb": RIGHT[:99],
}


@pytest.mark.parametrize("order", ["together", "one by one", "latest first"])
def test_a_later_attempt_without_a_notebook_hides_none(course, order):
    students = {name.partition(".")[0]: name for name in NO_NOTEBOOK}
    for student, name in students.items():
        later = attempt(student, 3, "class" if order == "together" else "later").replace("hw.ipynb", name)
        lay_out(Path(), {attempt(student, 2): RIGHT, later: NO_NOTEBOOK[name]})
    for work in {"together": ["class"], "one by one": ["class", "later"], "latest first": ["later", "class", "later"]}[
        order
    ]:
        grade(work=work)
    assert table(column="span") == dict.fromkeys(students, "2") and flags().keys() == students.keys()


def test_work_that_was_replaced_comes_back_only_when_asked_or_handed_in_again(marked):
    lay_out(Path(), {"mail/102.ipynb": RIGHT, "older/bob_102_8002_hw.ipynb": notebook(MEAN)})
    grade(work="mail")
    assert "102: upload 9002 was replaced by the stored one" in grade("--reveal")
    assert "102: upload 8002 is older than upload 9002" in grade(work="older")
    assert table()["102"] == "5"
    lay_out(Path(), {"again/bob_102_9022_hw.ipynb": WRONG})
    grade(work="again")
    assert table()["102"] == "3"
    grade("--replace", work="mail")
    assert table()["102"] == "5"


def test_a_file_that_is_changed_back_counts_again(course):
    for work, points in (RIGHT, "2"), (WRONG, "0"), (RIGHT, "2"):
        lay_out(Path(), {"class/ann.ipynb": work})
        grade()
        assert table(column="span") == {"ann": points}


def test_a_canvas_group_that_comes_under_another_member_keeps_one_grade_and_its_marks(course):
    namesakes = SHEET + "Lee,104,,lee1,S,\nLee,105,,lee2,S,\n"
    lay_out(Path(), {"class/team_1_101_9001_hw.ipynb": WRONG, "class/lee_104_9004_hw.ipynb": WRONG})
    lay_out(Path(), {"new/team_1_102_9011_hw.ipynb": RIGHT, "new/lee_105_9015_hw.ipynb": RIGHT, "sheet.csv": namesakes})
    run("grade", "stats", "class", "--out", "unlisted"), run("grade", "stats", "new", "--out", "unlisted")
    assert "is one of 2 submissions of the group team_1" in run(
        "export", "unlisted", "--to", "canvas", "--sheet", "sheet.csv"
    )
    grade("--roster", "sheet.csv")
    with open_gradebook(Path("out")) as book:
        give(book, ["101", "104"], "why", score=1)
    assert "101 → 102" in grade(work="new")
    run("export", "out", "--to", "canvas")
    assert table("out/canvas-grades.csv", "ID", "stats (55)") == {"102": "5", "104": "3"}
    assert not Path("out/101").exists()


@pytest.mark.parametrize(
    ("first", "second", "old", "new"),
    [
        ("team_1_101_9001_hw.ipynb", "team_1_LATE_101_9011_hw.ipynb", "1", "101"),
        ("Default group_assignsubmission_file/hw.ipynb",) * 2
        + ("Default group_assignsubmission_file", "Default group"),
    ],
)
def test_work_follows_an_id_that_release_0_1_read_differently(course, first, second, old, new):
    lay_out(
        Path(), {f"class/{first}": WRONG, f"new/{second}": RIGHT, "teams.csv": f"student,bayesgrade id\nann,{old}\n"}
    )
    grade()
    with open_gradebook(Path("out")) as book:
        give(book, [new], "why", score=1)
        for table_name in (*database.WORK_TABLES, "marks", "history"):
            book.db.execute(f"UPDATE {table_name} SET student = ?", [old])
        book.db.execute("""UPDATE submissions SET source = '{"name": "team"}'""")
    for _ in range(2):
        assert "Not matched" not in grade("--roster", "teams.csv", work="new")
        assert list(table().values()) == ["5"]
    with open_gradebook(Path("out")) as book:
        assert book.students() == [new]


def test_a_member_of_a_team_who_also_hands_in_alone_has_one_row(course):
    lay_out(
        Path(), {"class/t1.ipynb": RIGHT, "class/bob.ipynb": WRONG, "r.csv": "student,bayesgrade id\nann,t1\nbob,t1\n"}
    )
    assert "bob is on line 3, which takes its grade from t1" in grade("--roster", "r.csv")
    assert "bob (unmatched)" in run("export", "out")
    assert table(column="span") == {"ann": "2", "bob": "2", "bob (unmatched)": "0"}


def test_a_library_that_becomes_importable_regrades(course, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path("libraries").resolve()))
    lay_out(Path(), {"class/ann.ipynb": notebook(MEAN, "from spreads import span"), "libraries/notes.txt": ""})
    grade()
    assert table(column="span") == {"ann": "0"}
    lay_out(Path(), {"libraries/spreads.py": SPAN})
    grade()
    assert table(column="span") == {"ann": "2"}


CHANGED = "is part of code that changed after it was marked."


def test_a_mark_is_flagged_when_any_code_is_rewritten_and_not_by_a_regrade(course):
    def hand_in(span):
        caller, helper = notebook(MEAN, "from mine import h\ndef span(xs): return h(xs)"), span.replace("span", "h")
        lay_out(Path("class/package"), {"hw.ipynb": caller, "mine/__init__.py": helper})
        lay_out(Path("class/module"), {"hw.ipynb": caller, "mine.py": "from inner import h", "inner.py": helper})
        lay_out(Path("class/text"), {"hw.ipynb": notebook(MEAN, f"exec({span!r})")})
        lay_out(Path("class/comment"), {"hw.ipynb": notebook(f"# {span!r}\n{MEAN}", SPAN)})

    hand_in(SPAN)
    grade()
    with open_gradebook(Path("out")) as book:
        give(book, book.students(), "span", "own", score=0, reason="Copied.")
    grade("--seed", "5")
    assert not flags()
    hand_in("def span(xs):\n    return sorted(xs)[-1] - sorted(xs)[0]")
    grade()
    assert flags() == {student: [f"The answer to span {CHANGED}"] for student in ("package", "module", "text")}


def format_1(*changes):
    """Release 0.1 wrote the dump from course.py. It never changes: later releases must read it as it is."""
    lay_out(Path(), CLASS | RESUBMITTED)
    Path("out").mkdir()
    with closing(sqlite3.connect("out/gradebook.db")) as db:
        db.executescript(
            ";".join([(Path(__file__).parents[1] / "gradebook/marked-1.sql").read_text("utf-8"), *changes])
        )


def test_format_1_takes_a_corrected_title_and_finds_the_work_that_is_left_out(course):
    format_1()
    lay_out(Path(), {"stats/exercise.toml": EXERCISE["stats/exercise.toml"].replace("Statistics", "Statistics I")})
    grade(work=attempt("ann", 1))
    assert table() == {"ann": "5", "bob": "3.5", "cy": "4", "dee": "4", "eve": "3.5", "fay": "3", "gus": ""}


def test_a_mark_of_format_1_is_flagged_if_the_work_came_after_it(course):
    format_1("UPDATE history SET time = '2026-02-20T10:00:00+00:00' WHERE student = 'dee'")
    grade()
    assert flags()["dee"] == [f"The answer to mean {CHANGED}"] and table()["dee"] == "4"


def test_a_page_of_format_1_goes_when_a_restored_backup_lacks_its_student(course):
    format_1()
    page = '<p class="muted">Feedback for <bdi>Gus G</bdi> (<bdi>gus</bdi>)</p>'
    lay_out(Path("out"), {"gus/feedback.html": page, "example/feedback.html": page})
    run("export", "out")
    assert not Path("out/gus").exists() and Path("out/example/feedback.html").exists()


def test_a_marked_gradebook_of_format_1_keeps_every_mark_through_an_upgrade_and_its_regrade(course):
    format_1()
    grades = {"ann": "5", "bob": "3.5", "cy": "4", "dee": "4", "eve": "3.5", "fay": "3", "gus": ""}
    flagged = {"eve": ["The answer to why changed after it was marked."]}
    run("export", "out")
    assert (table(), flags()) == (grades, flagged)
    assert "Take the least away." in Path("out/cy/feedback.html").read_text("utf-8")
    # Bob only adds a comment, and Dee rewrites what she had copied.
    tidied, rewritten = f"# Tidied\n{MEAN}", "def mean(xs):\n    return sum(x / len(xs) for x in xs)"
    said = grade()
    assert "unchanged" not in said and "moved" not in said and (table(), flags()) == (grades, flagged)
    later = {"bob": notebook(tidied, WRONG_SPAN), "dee": notebook(rewritten, SPAN, answer="It uses every value.")}
    lay_out(Path(), {attempt(student, 2): work for student, work in later.items()})
    grade("--seed", "5")
    assert (table(), flags()) == (grades, flagged | {"dee": [f"The answer to mean {CHANGED}"]})
