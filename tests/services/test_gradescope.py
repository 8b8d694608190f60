import base64
import contextlib
import io
import json
import os
import re
import subprocess
import sys
import time
import zipfile
from collections import defaultdict

import psutil
import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from helpers import CORPUS, altered, cells_of, grade, key_of, notebook
from imported import nbgrader_course
from junitparser import JUnitXml, Properties
from PIL import Image
from services.course import ANSWER, CUBES, MISTAKEN, NOISY, RIGHT, invoke, reader, right_but, write

from bayesgrade.grading.load import load
from bayesgrade.imported.convert import convert
from bayesgrade.judge import marking
from bayesgrade.services import gradescope

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="Gradescope runs as root")
NO_MOUNTS = ["setpriv", "--bounding-set=-sys_admin"]  # as in Docker


def run(image, root, *wrapper, **variables):
    """results.json if there is one, the log, and the most memory that all the processes held together, in MB."""
    env = {"PATH": os.defpath, "HOME": os.environ["HOME"]} | image.variables(root) | variables
    peak = 0
    with open(root / "results/stdout", "w") as log:
        process = psutil.Popen([*wrapper, root / "run_autograder"], cwd=root, env=env, stdout=log, stderr=log)
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            peak = max(peak, sum(it.memory_full_info().pss for it in [process, *process.children(recursive=True)]))
        time.sleep(0.05)
    results = root / "results/results.json"
    assert results.exists() == (process.returncode == 0)
    log = (root / "results/stdout").read_text()
    return json.loads(results.read_text()) if results.exists() else None, log, peak / 2**20


@as_root
def test_one_notebook_scores_the_same_everywhere_and_without_landlock(image, tmp_path, record_property):
    seed = load("intervals").private_seed
    assert invoke("ci", "gradescope", "intervals", "--out", tmp_path).exit_code == 0
    root = image.unpack(tmp_path / "intervals-gradescope.zip")
    secrets = [root / "source/key.bayesgrade", root / "submission_metadata.json", root / "results/stdout"]
    secrets += [root / "submission/s001.ipynb", next(image.prefix.glob("venv/lib/*/*/bayesgrade/reference/*.py"))]
    cells = [
        *altered(
            cells_of((CORPUS / "intervals/right/scipy_stats.py").read_text("utf-8")),
            "def coverage_interval(a, b, k, n, level): return posterior(a, b, k, n).ppf([1 - level, level])",
        ),
        reader(image.prefix / "venv/pyvenv.cfg", *secrets),
    ]
    write(root / "submission/s001.ipynb", *cells)
    results, log, peak = run(image, root, *NO_MOUNTS, BAYESGRADE_LANDLOCK_ABI="0")
    assert results, log
    assert results["extra_data"]["sandbox"] == "user"
    assert "opened [0]" in results["output"]
    record_property("peak_mb", round(peak))
    assert 100 < peak < 768

    scores = {test["name"]: test["score"] for test in results["tests"] if "score" in test}
    assert [name for name, score in scores.items() if not score] == ["coverage_interval"]
    path = write(tmp_path / "class/s001.ipynb", *cells)
    for result in (
        json.loads(invoke("check", path, "--seed", seed, "--json").stdout),
        json.loads(invoke("grade", "intervals", path, "--out", tmp_path / "out", "--json").stdout)[0],
    ):
        assert {it["name"]: it["score"] for it in result["questions"] if it["status"] != "manual"} == scores
        assert (result["score"], result["seed"]) == (results["score"], seed)
    pytest.main(["--bayesgrade", str(path), f"--bayesgrade-seed={seed}", f"--junitxml={tmp_path}/out.xml"])
    [suite] = JUnitXml.fromfile(str(tmp_path / "out.xml"))
    properties = ((case.name, it) for case in suite for it in case.child(Properties) or [])
    assert {name: float(it.value) for name, it in properties if it.name == "score"} == scores


def test_hints_figures_hidden_and_written_questions(image, spread_zip):
    root = image.unpack(spread_zip)
    secrets = reader(image.prefix / "venv/pyvenv.cfg", root / "source/key.bayesgrade", root / "results/stdout")
    with zipfile.ZipFile(root / "submission/my work.zip", "w") as upload:
        upload.writestr("hw/Copy of spread (2).ipynb", notebook(*right_but(MISTAKEN, CUBES), ANSWER, secrets))
    results, log, _ = run(image, root)
    assert results, log
    width, plot, secret, why = results["tests"]
    assert (results["score"], results["output_format"]) == (4, "text")
    assert "opened [0]" in results["output"]
    assert "middle" not in json.dumps([results["output"], results["extra_data"], width, plot, why])
    assert [test["visibility"] for test in results["tests"]] == ["visible", "visible", "after_published", "visible"]
    assert (secret["name"], secret["score"], secret["status"]) == ("secret_middle", 4, "passed")
    assert "Take the smallest away." in width["output"]
    assert (
        "width(np.array" not in width["output"] and "width(np.array" in log and results["stdout_visibility"] == "hidden"
    )
    source = BeautifulSoup(plot["output"], "html.parser").img["src"]
    picture = Image.open(io.BytesIO(base64.b64decode(source.removeprefix("data:image/png;base64,"))))
    assert {(0x2F, 0x86, 0xD6), (0xD9, 0x60, 0x0F)} <= {colour for _, colour in picture.convert("RGB").getcolors(2**16)}
    assert not {"score", "max_score"} & why.keys()
    assert why["output_format"] == "text" and "Since <b>x</b> < y." in why["output"]


def test_students_text_stays_text(launcher, spread):
    width, *_, why = gradescope.results(grade(launcher, key_of(spread), *right_but(NOISY)), defaultdict(str))["tests"]
    page = BeautifulSoup(width["output"], "html.parser")
    assert page.img is None and "<img src=x onerror=alert(1)>" in page.pre.text
    assert why["status"] == "failed" and "**Answer (why):**" in why["output"]


def test_an_answer_that_no_seed_changes_is_not_shown_before_the_next_upload(with_fixed_answer):
    exercise = load(with_fixed_answer)
    assert exercise.secret_questions(exercise.key(exercise.private_seed)) == ["secret_middle", "fixed"]


def test_a_zip_reveals_the_answers_only_when_asked_to(image, with_fixed_answer, tmp_path):
    assert invoke("ci", "gradescope", with_fixed_answer, "--out", tmp_path / "a.zip", "--reveal").exit_code == 0
    root = image.unpack(tmp_path / "a.zip")
    write(root / "submission/spread.ipynb", *right_but(MISTAKEN))
    results, log, _ = run(image, root)
    assert results, log
    assert "Expected: 7.25" in results["tests"][3]["output"]


def test_a_key_that_could_not_be_read_there_is_refused(with_fixed_answer, tmp_path):
    with open(with_fixed_answer / "questions.py", "a") as questions:
        questions.write("class Mine(Close): pass\n@question(hidden=True)\ndef own(nb): yield Mine(nb.width([1, 4]))\n")
    done = invoke("ci", "gradescope", with_fixed_answer, "--out", tmp_path / "a.zip")
    assert done.exit_code == 2 and "question own" in done.stderr and not (tmp_path / "a.zip").exists()


def test_a_timeout_beyond_gradescopes_longest_is_refused(spread, tmp_path):
    done = invoke("ci", "gradescope", spread, "--out", tmp_path, "--minutes", 41)
    assert done.exit_code == 2 and "40" in done.stderr and not list(tmp_path.iterdir())


def test_an_imported_question_with_any_hidden_test_is_hidden(tmp_path):
    nbgrader_course.write_source(tmp_path / "source")
    exercise, _ = convert(tmp_path / "source", tmp_path / "hw")
    assert set(exercise.secret_questions(exercise.key(1))) == {"median_test", "spread_test", "total_test"}


def test_an_unreadable_upload_says_what_to_fix(image, spread_zip):
    root = image.unpack(spread_zip)
    (root / "submission/spread.pdf").write_bytes(b"%PDF-1.4\n")
    results, _, _ = run(image, root)
    assert "PDF" in results["output"] and "upload again" in results["output"]
    assert results["extra_data"] == {"status": "unreadable"} and "tests" not in results


@as_root
def test_refuses_rather_than_run_unconfined(image, spread_zip):
    root = image.unpack(spread_zip)
    write(root / "submission/spread.ipynb", RIGHT)
    (root / "results/results.json").write_text('{"score": 0}')
    results, log, _ = run(image, root, "setpriv", "--bounding-set=-sys_admin,-setuid", BAYESGRADE_LANDLOCK_ABI="0")
    assert results is None and "cannot be confined" in log


def test_running_out_of_time_gives_no_score(image, spread_zip):
    root = image.unpack(spread_zip)
    write(root / "submission/spread.ipynb", RIGHT)
    script, changes = re.subn(" 570 ", " 0.05 ", (root / "run_autograder").read_text())
    (root / "run_autograder").write_text(script)
    results, log, _ = run(image, root)
    assert changes == 1 and results is None and "timeout" in log


def test_a_grader_error_gives_no_score(spread_zip, tmp_path, monkeypatch):
    zipfile.ZipFile(spread_zip).extractall(tmp_path / "source")
    write(tmp_path / "submission/spread.ipynb", RIGHT)
    (tmp_path / "results").mkdir()
    monkeypatch.setattr(marking, "choose", lambda *_: 1 / 0)
    done = CliRunner().invoke(gradescope.main, ["grade", str(tmp_path)])
    assert done.exit_code == 1 and "The grader failed" in done.output
    assert not list((tmp_path / "results").iterdir())


def test_an_installed_copy_packs_the_same_wheel(image, spread_zip, tmp_path):
    subprocess.run([image.prefix / "venv/bin/bayesgrade", "ci", "wheel"], cwd=tmp_path, check=True)
    [wheel] = tmp_path.iterdir()
    with zipfile.ZipFile(wheel) as again, zipfile.ZipFile(spread_zip) as archive:
        first = zipfile.ZipFile(archive.open(wheel.name))
        assert sorted(again.namelist()) == sorted(first.namelist())
        assert all(again.read(name) == first.read(name) for name in first.namelist() if not name.endswith("RECORD"))


def test_the_zip_has_no_solution_and_replaces_nothing_else(spread, spread_zip, tmp_path):
    with zipfile.ZipFile(spread_zip) as archive:
        assert not any(b"float(max(xs))" in archive.read(name) for name in archive.namelist())
        assert all("==" in line for line in archive.read("requirements.txt").decode().splitlines())
    (other := tmp_path / "notes.zip").write_bytes(b"mine")
    done = invoke("ci", "gradescope", spread, "--out", other)
    assert (done.exit_code, other.read_bytes()) == (2, b"mine")


def test_course_data_comes_along(image, tmp_path):
    for folder in ("data", "hw"):
        (tmp_path / folder).mkdir()
    (tmp_path / "data/side.txt").write_text("7")
    (tmp_path / "hw/exercise.toml").write_text('seed = 5\ncourse_data = ["../data"]')
    (tmp_path / "data/link.txt").symlink_to(tmp_path / "hw/exercise.toml")
    read = "side = int(open('../data/side.txt').read())"
    write(tmp_path / "hw/solution.ipynb", read, "# question area\narea = side**2")
    assert invoke("ci", "gradescope", tmp_path / "hw", "--out", tmp_path).exit_code == 0
    root = image.unpack(tmp_path / "hw-gradescope.zip")
    assert os.listdir(root / "source/course-data/data") == ["side.txt"]
    python = image.prefix / "venv/bin/python"
    subprocess.run([python, "-I", "-m", gradescope.__name__, "prepare", root], check=True)
    write(root / "submission/hw.ipynb", read, "area = side * side")
    for wrapper, variables in [([], {}), (NO_MOUNTS, {"BAYESGRADE_LANDLOCK_ABI": "0"})][: 1 + (os.geteuid() == 0)]:
        results, log, _ = run(image, root, *wrapper, **variables)
        assert results and results["score"] == 1, log
