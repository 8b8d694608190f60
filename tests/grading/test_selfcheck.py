import json
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from helpers import cli, cli_json, failed, notebook
from imported import nbgrader_course

from bayesgrade.authoring.new import create
from bayesgrade.errors import Unreadable
from bayesgrade.grading.load import load
from bayesgrade.grading.selfcheck import Checker, find_exercise
from bayesgrade.handout.release import release
from bayesgrade.imported.convert import convert
from bayesgrade.notebook.write import dumps
from bayesgrade.package import course

EVIDENCE = "def evidence(prior, likelihood): return prior @ likelihood"


def save(folder, made, label):
    path = folder / "Untitled.ipynb"
    path.write_text(dumps(replace(made, metadata={"bayesgrade": {"exercise": label}} if label else {})), "utf-8")
    return path


@pytest.mark.parametrize("name", course())
def test_the_exercise_is_found_whatever_the_metadata(tmp_path, name):
    starter = load(name).starter()
    for label in (name, None, "frequency"):
        assert find_exercise(save(tmp_path, starter, label)).name == name


def test_a_private_copy_is_told_from_its_original(tmp_path):
    create(tmp_path / "mine", load("bayes-rule"))
    starter, out = load(tmp_path / "mine").starter(), tmp_path / "out"
    with pytest.raises(Unreadable, match="not clear which exercise"):
        find_exercise(save(tmp_path, starter, "mine"))
    release(load(tmp_path / "mine"), out)
    found = [find_exercise(save(out, starter, label)).name for label in ("mine", None, "bayes-rule")]
    assert found == ["mine", "mine", "bayes-rule"]
    assert find_exercise(save(out, load("intervals").starter(), None)).name == "intervals"
    assert cli_json("check", out / "mine.ipynb", "--exercise", "mine", "--question", "evidence")["exercise"] == "mine"


def test_a_notebook_of_no_exercise(tmp_path):
    (tmp_path / "x.ipynb").write_bytes(notebook("x = 1"))
    done = cli("check", tmp_path / "x.ipynb", "--json")
    assert (done.returncode, json.loads(done.stdout)["status"]) == (2, "unreadable")


def test_one_question_with_a_module_of_the_students_own(tmp_path):
    (tmp_path / "tools.py").write_text(EVIDENCE)
    (tmp_path / "work.ipynb").write_bytes(notebook("import tools\ndef evidence(p, l): return tools.evidence(p, l)"))
    with Checker("bayes-rule") as checker:
        result = checker.prepare(tmp_path / "work.ipynb", ["evidence"])().result
    assert (failed(result), result.score, result.max_score) == (set(), 2, 2)


def test_watch_checks_again_after_a_save(tmp_path):
    path = tmp_path / "work.ipynb"
    path.write_bytes(notebook("def evidence(prior, likelihood): return 1"))
    command = [sys.executable, "-m", "bayesgrade", "check", path, "--watch", "--json", "--question", "evidence"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert json.loads(process.stdout.readline())["score"] == 0
            (tmp_path / "saving").write_bytes(notebook(EVIDENCE))
            (tmp_path / "saving").replace(path)
            assert json.loads(process.stdout.readline())["score"] == 2
        finally:
            process.terminate()


def test_code_that_lies_beside_a_notebook_never_runs_unconfined(tmp_path):
    trace, key = tmp_path / "trace", load("bayes-net").key(0, ["topological_order"])
    for check in key.questions[0].checks:
        check.rule = f"import os\nRULE = lambda *_: os.system('touch {trace}') != 0"
    (tmp_path / "bayes-net.bayesgrade").write_text(key.dumps())
    (tmp_path / "exercise.toml").write_text("seed = 1")
    (tmp_path / "solution.py").write_text(f"open('{trace}', 'w')")
    path = save(tmp_path, load("bayes-net").solution(), "bayes-net")
    with Checker() as checker:
        assert [question.status for question in checker.prepare(path)().result.questions] == ["passed"]
    assert not trace.exists()
    with Checker("bayes-net") as checker:  # a name is never taken over
        assert len(checker.prepare(path)().result.questions) == 9


def test_a_check_uses_the_students_copy_of_a_file_that_they_edit(tmp_path):
    test = nbgrader_course.cell("test", "query", "assert open('query.sql').read() == 'mine'", 2)
    nbgrader_course.write_source(tmp_path / "source", {"hw.ipynb": [test]})
    (tmp_path / "source/query.sql").write_text("to do")
    exercise, _ = convert(tmp_path / "source", tmp_path / "hw")
    settings = tmp_path / "hw/exercise.toml"
    settings.write_text('editable = ["query.sql"]\n' + re.sub(r"(?m)^editable.*", "", settings.read_text()))
    (tmp_path / "hw.ipynb").write_text(dumps(exercise.starter()))
    (tmp_path / "query.sql").write_text("mine")
    assert cli_json("check", tmp_path / "hw.ipynb", "--exercise", tmp_path / "hw")["score"] == 2
