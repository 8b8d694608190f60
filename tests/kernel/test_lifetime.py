"""Faults of ours are retried and never scored, and nothing outlives a run."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest
from helpers import failed, grade, notebook

from bayesgrade.errors import UserError
from bayesgrade.kernel.launcher import Launcher

RIGHT = "def double(x): return 2 * x\ndef square(x): return x * x\ndef negate(x): return -x"


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_a_warm_parent_that_dies_under_a_notebook_costs_nothing(key):
    with Launcher([], "none", []) as launcher:

        def kill_parent():
            eventually(lambda: list(launcher.root.glob("*/work/started")))
            launcher.parents[0].kill()

        killer = threading.Thread(target=kill_parent)
        killer.start()
        result = grade(launcher, key, "import time\nopen('started', 'w')\ntime.sleep(1)", RIGHT)
        killer.join()
        assert (failed(result), result.notes, len(launcher.parents)) == (set(), [], 2)
    assert not launcher.root.exists()


def test_a_kernel_that_will_not_start_is_a_grader_error(key, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    for fork in (True, False):
        with Launcher([], "none", [], fork=fork) as launcher:
            result = grade(launcher, key, RIGHT)
        assert (result.status, result.score, result.questions) == ("grader-error", None, [])


def test_a_module_that_cannot_be_preloaded_is_the_exercises_fault():
    with Launcher(["no_such_module"], "none", []) as launcher, pytest.raises(UserError, match="needs no_such_module"):
        launcher.wait_until_ready()


LITTER = """
import os, subprocess, time
subprocess.Popen(["sleep", "300"], start_new_session=True)
os.mkdir("locked", 0)
open("started", "w")
time.sleep({})
"""


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_is_left_behind(tiny, tmp_path, ending):
    (tmp_path / "class").mkdir()
    for student in ("s001", "s002"):
        (tmp_path / "class" / f"{student}.ipynb").write_bytes(notebook(RIGHT, LITTER.format(15 if ending else 1.5)))
    with tempfile.TemporaryDirectory(dir="/tmp") as temp:
        command = [sys.executable, "-m", "bayesgrade", "grade", tiny, tmp_path / "class", "--out", tmp_path / "out"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
        with subprocess.Popen(command, env=os.environ | {"TMPDIR": temp}, start_new_session=True, **pipes) as grader:
            eventually(lambda: list(Path(temp).glob("*/*/work/started")))
            family = psutil.Process(grader.pid).children(recursive=True)
            assert "sleep" in [process.name() for process in family]
            if ending:
                (os.killpg if ending == signal.SIGINT else os.kill)(grader.pid, ending)
            assert "Traceback" not in grader.communicate(timeout=14)[1]

        def gone():
            alive = [it for it in family if it.is_running() and it.status() != psutil.STATUS_ZOMBIE]
            return not alive and not os.listdir(temp)

        assert eventually(gone) if ending in (signal.SIGTERM, signal.SIGKILL) else gone()


def test_kernels_share_no_open_file_with_the_warm_parent(launcher):
    launcher.wait_until_ready()
    assert {Path(file.path).name for file in psutil.Process(launcher.parents[0].pid).open_files()} == {"log"}
