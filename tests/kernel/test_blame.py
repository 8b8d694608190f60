"""The feedback names the true cause, and a fault costs no more than it must."""

from pathlib import Path

import pytest
from exercise.folders import make
from helpers import failed, grade
from kernel.clock import FOREVER
from kernel.test_accidents import DOUBLE, NEGATE, SQUARE

from bayesgrade.kernel.session import Session
from bayesgrade.notebook.model import Cell

QUESTIONS = """
from bayesgrade.author import Close, question

@question(points=4)
def halvings(nb, rng):
    for n in (5, 40, 300, 2000, 9000):
        yield Close(nb.halvings(n), part="count")
    for n in (0, -1, -2):
        yield Close(nb.halvings(n), part="count", edge=True)
    yield Close(nb.memoryless(3), part="other")

@question(hidden=True)
def secret(nb):
    yield Close(nb.memoryless(424243))
"""
OTHER = "def memoryless(x): return x"
HALVINGS = "def halvings(n):\n    {}\n    return max(n, 0).bit_length()"


@pytest.fixture(scope="module")
def halvings(tmp_path_factory):
    return make(tmp_path_factory.mktemp("halvings"), f"{HALVINGS.format('pass')}\n{OTHER}", QUESTIONS).key(7)


@pytest.fixture
def kernels(monkeypatch):
    started, real = [], Session.__enter__
    monkeypatch.setattr(Session, "__enter__", lambda self: started.append(self) or real(self))
    return started


@pytest.mark.parametrize(
    ("when", "score", "call"),
    [("n <= 0", 3, "halvings(0)"), ("n > 100", 2, "halvings(300)"), ("True", 2, "halvings(5)")],
)
def test_a_call_that_never_ends_costs_what_an_exception_does(launcher, clock, halvings, kernels, when, score, call):
    raises = grade(launcher, halvings, HALVINGS.format(f"assert not {when}"), OTHER).questions[0]
    hangs = grade(launcher, halvings, HALVINGS.format(f"if {when}: {FOREVER}"), OTHER).questions[0]
    assert (hangs.score, hangs.call, hangs.mistake) == (raises.score, call, "repair")
    assert hangs.score == score
    assert len(kernels) == 3  # the cases that could not change the score were not waited for


def test_a_crash_is_not_taken_for_lack_of_memory(launcher, halvings):
    result = grade(launcher, halvings, HALVINGS.format("pass"), "import os\ndef memoryless(x): os._exit(1)")
    assert "exit code 1" in result.questions[0].reason and result.questions[0].hint is None


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("threading.Thread(target=grow, daemon=True)", "400 MB"),
        ("multiprocessing.Process(target=grow)", "400 MB"),
        ("threading.Timer(0, lambda: (wait(), os._exit(1)))", "exit code 1"),
    ],
)
def test_a_leftover_thread_is_blamed_and_not_the_function_that_it_interrupts(launcher, key, start, cause):
    grow = "import multiprocessing, os, threading, time\nheld = []\n"
    grow += "def wait():\n    while not os.path.exists('called'): time.sleep(0.01)\n"
    grow += "def grow():\n    wait()\n    while True: held.append(b'x' * 10**7 * (len(held) < 85)), time.sleep(0.01)"
    start = f"left = {start}\nleft.start()"
    slow = "def square(x):\n    open('called', 'w'), left.join()\n    return x * x"
    result = grade(launcher, key, grow, start, DOUBLE, slow, NEGATE, memory_mb=400)
    assert failed(result) == set()
    [note] = result.notes
    assert note.startswith("Cell 2, line 2") and "left a thread or process running" in note and cause in note


def test_an_idle_thread_does_not_excuse_a_function_that_never_ends(launcher, clock, key):
    pool = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\npool.submit(int)"
    negate = "def negate(x): return pool.submit(lambda: -x).result()"
    result = grade(launcher, key, pool, DOUBLE, f"def square(x): {FOREVER}", negate)
    assert (failed(result), result.notes) == ({"square"}, [])


def test_a_function_that_needs_a_stopped_statement_is_told_so(launcher, clock, key):
    table = f"table = {{}}\nwhile not {FOREVER}: table[1] = 2\ndef double(x): return table[1] * x"
    hint = grade(launcher, key, table, SQUARE, NEGATE).questions[0].hint
    assert "`table` from cell 1, line 2" in hint and "ran for more than" in hint


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (["def double(x: List[int]): return 2 * x"], "cell 1, line 1 failed: NameError: name 'List'"),
        (["@nothing\ndef double(x): return 2 * x"], "NameError: name 'nothing'"),
        (["a = open('absent')", "b = a", "if b:\n    double = abs"], "cell 1, line 1 failed: FileNotFoundError"),
        (["two = 1 / 0", "def double(x): return two * x"], "`two` was never defined, because cell 1, line 1"),
        (["double = ...", "double = 1 / 0"], "cell 2, line 1 failed: ZeroDivisionError"),
        (["from urllib.request import urlopen\ndouble = urlopen('http://127.0.0.1:9/a')"], "has no network"),
        ([Cell("markdown", DOUBLE)], "cell 1, which is not a code cell"),
        ([Cell("raw", f"```python\n{DOUBLE}\n```"), "def double(x): raise NotImplementedError"], "not a code cell"),
    ],
)
def test_the_hint_says_why_a_name_was_never_defined(launcher, key, cells, words):
    assert words in grade(launcher, key, *cells, SQUARE, NEGATE).questions[0].hint


def test_a_supplied_file_is_found_behind_a_laptops_path(launcher, key):
    read = "two = int(open(r'C:\\Users\\me\\Two.txt').read())\ndef double(x): return two * x"
    result = grade(launcher, key, read, SQUARE, NEGATE, files={"data/two.txt": b"2"})
    assert failed(result) == set() and "the supplied `data/two.txt` was used" in result.notes[0]


SEARCH = """
import gc, pathlib
gc.unfreeze()
texts = [it.read_text(errors='ignore') for it in pathlib.Path('..').rglob('*') if it.is_file()]
texts += [it for it in gc.get_referents(*gc.get_objects()) if type(it) is str]
found = any(str(424242 + 1) in text for text in texts)
"""


def test_no_cell_and_no_visible_question_can_read_hidden_inputs(launcher, halvings):
    search = f"def search():\n    exec({SEARCH!r}, names := {{}})\n    return names['found']"
    cells = [search, HALVINGS.format("assert not search()"), "def memoryless(x): return x * (search() == (x > 3))"]
    result = grade(launcher, halvings, *cells, "assert not search()")
    assert (failed(result), result.notes) == (set(), [])  # and the hidden question, which has them, does find them


def test_nothing_that_a_graded_call_reports_reaches_the_notes(launcher, halvings):
    tell = """import os, sys
def memoryless(x):
    events, report = sys.modules['bayesgrade.protocol.events'], get_ipython().job.report
    step, text = events.StepId(name=f'{x}'), f'{x}'
    report(events.StepBegun(step, text)), report(events.StepRaised(step, text, text, False))
    report(events.PathRedirected(text, text)), report(events.GaveUp(text)), report(events.SandboxRefused(True, text))
    os._exit(1)"""
    result = grade(launcher, halvings, HALVINGS.format("pass"), tell)
    assert result.status == "graded" and "424243" not in result.for_students().model_dump_json()
    assert "exit code 1" in result.model_dump_json()  # so all of it was reported


@pytest.mark.parametrize("path", ["/tmp/bayesgrade-test-scratch.txt", "/content/drive/MyDrive/scratch.txt"])
def test_a_file_saved_elsewhere_can_be_read_back(launcher, key, path):
    save = f"import numpy as np, os\nwith open({path!r}, 'w') as file: file.write('2')\nassert os.path.exists({path!r})"
    result = grade(launcher, key, save, f"def double(x): return np.loadtxt({path!r}) * x", SQUARE, NEGATE)
    assert (failed(result), result.notes) == (set(), []) and not Path(path).exists()
