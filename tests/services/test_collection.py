import os
import re
import shutil
import subprocess
import sys

import pytest
from imported import nbgrader_course
from junitparser import JUnitXml
from services.course import CUBES, MISTAKEN, NOISY, RIGHT, commands, job, right_but, write

from bayesgrade.grading.load import load
from bayesgrade.handout.release import release
from bayesgrade.imported.convert import convert
from bayesgrade.kernel.launcher import Launcher


def run(folder, *options, env=os.environ):
    """With no plugin but ours, which is quicker."""
    command = [sys.executable, "-m", "pytest", "-p", "bayesgrade", *options]
    env = env | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture
def here(tmp_path, monkeypatch, capsys):
    """Runs pytest in this process, which saves its imports, and returns what it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")

    def here(*options):
        pytest.main(["-p", "bayesgrade", "--assert=plain", "--bayesgrade", *options])
        return capsys.readouterr().out

    return here


def test_one_run_gives_a_test_for_each_question(spread, tmp_path):
    write(tmp_path / "work.ipynb", *right_but(MISTAKEN, CUBES))
    (tmp_path / "conftest.py").write_text(
        "from bayesgrade.grading import submission as grading\nreal = grading.grade_work\n"
        "def counted(*args):\n    print('one run')\n    return real(*args)\ngrading.grade_work = counted\n"
    )
    done = run(tmp_path, "--bayesgrade", "work.ipynb", f"--bayesgrade-exercise={spread}", "--junitxml=out.xml", "-s")
    assert "2 failed, 1 passed, 1 skipped" in done.stdout and done.stdout.count("one run") == 1
    assert "Hint: Take the smallest away." in done.stdout and "collection.py" not in done.stdout
    [suite] = JUnitXml.fromfile(str(tmp_path / "out.xml"))
    assert [case.name for case in suite] == ["width", "plot_squares", "secret_middle", "why"]


def test_selects_stops_and_never_imports_a_script(spread, tmp_path):
    (tmp_path / "work.py").write_text("\n".join([*right_but(CUBES, NOISY), f"open({str(tmp_path / 'ran')!r}, 'w')"]))
    options = ["--bayesgrade", "work.py", f"--bayesgrade-exercise={spread}", "-x", "-k", "not secret"]
    done = run(tmp_path, *options, env=job(tmp_path))
    assert "1 failed, 1 deselected" in done.stdout and not (tmp_path / "ran").exists()
    assert "::error::forged" in done.stdout and commands(done.stdout) == []


def test_the_questions_of_another_notebook_are_skipped(here, tmp_path):
    nbgrader_course.write_source(tmp_path / "source")
    convert(tmp_path / "source", tmp_path / "hw")
    said = here("source/scaling.ipynb", "--bayesgrade-exercise=hw", "-rs")
    assert " 1 passed, 6 skipped in " in said and "another notebook" in said, said


@pytest.mark.parametrize("in_job", [False, True])
def test_a_parent_serves_an_exercises_notebooks_and_is_then_replaced(here, spread, tmp_path, monkeypatch, in_job):
    started, real = [], Launcher.start_parent
    monkeypatch.setattr(Launcher, "start_parent", lambda self: started.append(self) or real(self))
    monkeypatch.setenv("GITHUB_ACTIONS", str(in_job).lower())
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    other = shutil.copytree(spread, tmp_path / "other")  # the same names, with another answer
    (other / "solution.py").write_text(f"{RIGHT}\n{MISTAKEN}\n")
    (other / "mistakes.py").unlink()
    for exercise, folder in (spread, "a"), (other, "b"):
        release(load(exercise), tmp_path / "released" / folder)
        (tmp_path / folder).mkdir()
        shutil.copy(next((tmp_path / "released" / folder).glob("*.bayesgrade")), tmp_path / folder)
        write(tmp_path / folder / "max.ipynb", *right_but(MISTAKEN))
        write(tmp_path / folder / "range.ipynb", RIGHT)
    said = here("a", "b", "-k", "width", "-rp")
    assert re.findall(r"PASSED (\S+)::", said) == ["a/range.ipynb", "b/max.ipynb"] and "2 failed" in said, said
    assert [str(tmp_path) in it.settings["hidden"] for it in started] == [in_job] * 2
    assert not any(it.root.exists() for it in started)


def test_an_unreadable_notebook_is_an_error(here, spread, tmp_path):
    (tmp_path / "work.ipynb").write_text("")
    for options in [], [f"--bayesgrade-exercise={spread}"]:
        said = here(*options)
        assert " error" in said.splitlines()[-1] and "failed" not in said.splitlines()[-1]
        assert "empty" in said and ".py:" not in said


def test_without_the_flag_nothing_is_collected_or_imported(tmp_path):
    write(tmp_path / "work.ipynb", RIGHT)
    (tmp_path / "test_modules.py").write_text(
        "import sys\ndef test():\n"
        "    ours = {name for name in sys.modules if name.startswith(('bayesgrade', 'numpy', 'click'))}\n"
        "    assert ours == {'bayesgrade', 'bayesgrade.pytest_plugin'}\n"
    )
    done = run(tmp_path)
    assert " 1 passed in " in done.stdout, done.stdout
