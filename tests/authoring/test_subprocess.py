"""An author's code runs in a subprocess, which is forked from a lone thread and started afresh from any other."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError

import pytest
from exercise.folders import make
from helpers import cli, notebook

from bayesgrade.errors import UserError
from bayesgrade.exercise import reads

SOLUTION = "def double(x):\n    return 2 * x\n"
QUESTION = "@question()\ndef double(nb):\n    yield Close(nb.double(4))\n"
MISTAKES = (
    'from bayesgrade.author import mistake\n@mistake(of="double")\ndef same(x):\n    "Double it."\n    return x\n'
)


def in_thread(work):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def test_two_keys_built_in_two_threads_are_both_right(tmp_path):
    # Each solution waits for the other's, and then reads its own helper and its own data.
    solution = f"""
        import pathlib, time
        from scale import FACTOR
        meeting = pathlib.Path({str(tmp_path)!r})
        (meeting / f"{{FACTOR}}.here").touch()
        while len(list(meeting.glob("*.here"))) < 2:
            time.sleep(0.01)
        def double(x): return FACTOR * x + int(open("offset.txt").read())
    """
    exercises = [
        make(tmp_path / f"e{n}", solution, QUESTION, 'data = ["*.txt"]', scale_py=f"FACTOR = {n}", offset_txt=f"{n}00")
        for n in (2, 3)
    ]
    before = os.getcwd(), sys.stdout, [*sys.path]
    with ThreadPoolExecutor(2) as threads:
        keys = list(threads.map(lambda exercise: exercise.key(1), exercises))
    assert [key.questions[0].answers[-1] for key in keys] == [208, 312]
    assert (os.getcwd(), sys.stdout, sys.path) == before


def test_the_authors_code_changes_nothing_here_and_nobody_changes_the_key(tmp_path):
    meddles = "import math, os\nmath.meddled = os.environ['MEDDLED'] = '1'\n"
    exercise = make(tmp_path, meddles + SOLUTION, QUESTION, mistakes_py=meddles + MISTAKES)
    key = exercise.key(1)
    assert [mistake.hint for mistake in exercise.mistakes(1)(key.questions[0])] == ["Double it."]
    assert not hasattr(sys.modules["math"], "meddled") and "MEDDLED" not in os.environ
    for part, name in (key, "seed"), (key.questions[0], "answers"):
        with pytest.raises(FrozenInstanceError):
            setattr(part, name, None)


def test_a_solution_that_never_ends_is_reported_from_a_thread_too(tmp_path):
    exercise = make(tmp_path / "Üb 一", "def double(x):\n    while x: pass", QUESTION, "[limits]\ncall_seconds = 0.1")
    with pytest.raises(UserError, match=r"Üb 一.solution.py, line 2: this was still running.*\n    while x: pass"):
        in_thread(lambda: exercise.key(1))


def test_a_fresh_process_tells_which_files_were_read(tmp_path):
    exercise = make(tmp_path, SOLUTION, f"open({str(tmp_path / 'cases.txt')!r}).close()\n{QUESTION}", cases_txt="")
    found = set()
    with reads.watching(exercise, found, []):
        in_thread(lambda: exercise.key(1))
    assert found == {"cases.txt"}


OWN_CHECK = """
import dataclasses, functools, solution, tolerance
from bayesgrade.author import Close

@functools.cache
def slack(n):
    return tolerance.STEP + slack(n - 1) if n else 0

@dataclasses.dataclass
class Near(Close):
    width: int = 2

    @functools.cached_property
    def want(self):
        return solution.double(4)

    def judge(self, got, expected):
        return None if abs(got - self.want) <= slack(self.width) else super().judge(got, expected)
"""


@pytest.mark.parametrize("start", [lambda work: work(), in_thread], ids=["here", "thread"])
def test_an_authors_own_check_brings_its_code_along(tmp_path, start):
    questions = "from own import Near\n" + QUESTION.replace("Close", "Near")
    files = {"own_py": OWN_CHECK, "tolerance_py": "STEP = 0.5", "mistakes_py": MISTAKES}
    exercise = make(tmp_path, f"{SOLUTION}with open('log', 'w') as file: pass", questions, **files)
    [question] = start(lambda: exercise.complete_key(1)).questions
    assert [bool(question.faults([None, got])) for got in (8, 9, 9.5)] == [False, False, True]
    assert [mistake.hint for mistake in question.mistakes] == ["Double it."]


def test_an_own_check_that_cannot_be_copied_is_refused(tmp_path):
    own = "import threading\nclass Near(Close):\n    lock = threading.Lock()\n"
    with pytest.raises(UserError, match=r"a check of your own uses something that cannot be copied.*lock"):
        make(tmp_path, SOLUTION, own + QUESTION.replace("Close", "Near")).key(1)


def test_prints_and_warnings_reach_standard_error_once(tmp_path):
    solution = f"import warnings\nwarnings.warn('from the ' + 'solution')\n{SOLUTION}"
    questions = f"print('from the questions')\n{QUESTION}"
    make(tmp_path / "own", solution, questions, mistakes_py=f"print('from the mistakes')\n{MISTAKES}")
    (tmp_path / "s001.ipynb").write_bytes(notebook("def double(x): return x"))
    done = cli("grade", "own", "s001.ipynb", "--out", "out", "--json", cwd=tmp_path)
    assert [done.stderr.count(f"from the {file}") for file in ("solution", "questions", "mistakes")] == [1, 1, 1]
    assert "Double it." in done.stdout and "from the" not in done.stdout
