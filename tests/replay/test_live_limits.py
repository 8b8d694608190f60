"""A call under a cell is stopped, even if it catches every exception."""

import subprocess
import sys

import pytest

PROGRAM = """
import time
from bayesgrade.replay.live_limits import Stopped, watching
def ask():
    while True:
        {}
with watching(400) as watch:
    try:
        with watch.allowing(0.1):
            ask()
    except Stopped:
        print("stopped")
"""


@pytest.mark.parametrize(
    "lines",
    [
        ["try: time.sleep(600)", "except: pass"],
        ["try:", "    try: time.sleep(600)", "    except: n = 1", "except: pass"],
    ],
)
def test_a_loop_that_catches_its_stop_is_stopped(lines):
    program = PROGRAM.format("\n        ".join(lines))
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=120) == "stopped\n"
