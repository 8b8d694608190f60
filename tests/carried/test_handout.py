"""A handout checks itself in a kernel that has nothing of ours, from the notebook and one more file."""

import io
import json
import shutil
import zipfile

import pytest
from exercise.folders import make
from helpers import cli, cli_json, failed, grade, key_of, notebook
from live import live_kernel

from bayesgrade.carried.pack import pack
from bayesgrade.grading.load import load
from bayesgrade.handout.release import release
from bayesgrade.notebook.set_up import set_up_code

RIGHT = "def scaled(x): return x * float(open('data/a.txt').read()) * float(open('b.txt').read())"
QUESTIONS = "@question()\ndef scaled(nb, rng): yield from (Close(nb.scaled(x)) for x in rng.random(3).tolist())"
SET_UP = set_up_code("own")


def exercise(folder, factor="3"):
    (folder / "own/data").mkdir(parents=True, exist_ok=True)
    (folder / "own/data/a.txt").write_text("2")
    return make(folder / "own", RIGHT.replace("x * ", f"x * {factor} / 3 * "), QUESTIONS, DATA, b_txt="3")


DATA = 'data = ["data/a.txt", "b.txt"]'


def code(path):
    return ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    release(exercise(folder := tmp_path_factory.mktemp("handout")), folder / "out")
    return folder / "out"


def test_one_upload_brings_the_checks_and_the_data(released, tmp_path):
    with live_kernel(tmp_path, having=[]) as kernel:
        assert "Put own.selfcheck beside this notebook" in kernel.run(code(released / "own.ipynb")[0])
        shutil.copy(released / "own.selfcheck", tmp_path)
        assert "scaled: failed" in kernel.run(*code(released / "own.ipynb"))
        assert "scaled: passed" in kernel.run(RIGHT, "from bayesgrade import check\ncheck('scaled')")
        assert (
            "line 1, in scaled" in (said := kernel.run("def scaled(x): return 1 / 0", "check()")) and "Cell In[" in said
        )
        (tmp_path / "b.txt").write_text("mine")
        assert kernel.run(SET_UP) == "" and (tmp_path / "b.txt").read_text() == "mine"
        assert "ModuleNotFoundError" in kernel.run("import numpy")
        assert "set up for own" in kernel.run("bayesgrade.check(exercise='frequency')")


def test_an_installed_version_gives_way_and_a_correction_is_read(released, tmp_path):
    here = shutil.copytree(released, tmp_path / "here")
    (tmp_path / "site/bayesgrade").mkdir(parents=True)
    (tmp_path / "site/bayesgrade/__init__.py").write_text("def check(*names): print('of another version')")
    with live_kernel(here, having=[]) as kernel:
        install = f"absent.remove('bayesgrade'); sys.path.insert(0, {str(tmp_path / 'site')!r})"
        assert "another version" in kernel.run(install, "import bayesgrade; bayesgrade.check()")
        assert "scaled: passed" in kernel.run(SET_UP, RIGHT, "import bayesgrade; bayesgrade.check()")
        release(exercise(tmp_path, factor="4"), here)
        assert "scaled: failed" in kernel.run("bayesgrade.check()")
        arrays = "absent.remove('numpy')\nimport numpy\ndef scaled(x): return numpy.array(8 * x)"  # as after pip
        assert "scaled: passed" in kernel.run(arrays, "bayesgrade.check()")


def test_a_started_lesson_needs_only_what_it_imports(tmp_path):
    assert cli("start", "bayes-net", cwd=tmp_path).returncode == 0
    names = zipfile.ZipFile(tmp_path / "bayes-net.selfcheck").namelist()
    assert names == zipfile.ZipFile(io.BytesIO(pack(b""))).namelist()
    worked = [cell for cell in load("bayes-net").solution_code() if not cell.startswith("bayesgrade.check")]
    with live_kernel(tmp_path, having=["numpy", "matplotlib"]) as kernel:
        said = kernel.run(code(tmp_path / "bayes-net.ipynb")[0], *worked[1:], "bayesgrade.check()")
    assert said.count(": passed") == len(key_of("bayes-net").questions)


def test_grading_never_runs_a_students_copy(released, tmp_path, launcher):
    with zipfile.ZipFile(tmp_path / "forged", "w") as archive:
        archive.writestr("start.py", "import os; os._exit(1)")
    key, real = key_of(released.parent / "own"), (released / "own.selfcheck").read_bytes()
    for cell, files in [
        (SET_UP, {}),
        (SET_UP, {"own.selfcheck": (tmp_path / "forged").read_bytes()}),
        (SET_UP.replace("own.selfcheck", "renamed.bin"), {"renamed.bin": real}),
    ]:
        result = grade(launcher, key, cell, RIGHT, "assert bayesgrade.__path__ == []\nbayesgrade.check()", files=files)
        assert not failed(result) and result.notes == []


def test_the_command_checks_the_folder_as_before(released, tmp_path):
    here = shutil.copytree(released, tmp_path / "here")
    (here / "own.ipynb").write_bytes(notebook(*code(here / "own.ipynb"), RIGHT))
    for target in ("own.ipynb", "."):
        result = cli_json("check", target, cwd=here)
        assert (result["score"], result["notes"]) == (1, [])


def test_a_damaged_file_gets_a_sentence(released, tmp_path):
    data = (released / "own.selfcheck").read_bytes()
    (tmp_path / "own.selfcheck").write_bytes(data[:5000] + bytes(100) + data[5100:])
    with live_kernel(tmp_path, having=[]) as kernel:
        assert "own.selfcheck is damaged. Download it again." in kernel.run(SET_UP)
