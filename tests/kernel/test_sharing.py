"""A notebook that is forked after a shared set-up gets what it would get in a kernel of its own."""

import random
import re
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import psutil
import pytest

from bayesgrade.kernel.launcher import Launcher
from bayesgrade.kernel.run import run_notebook
from bayesgrade.kernel.session import Setup
from bayesgrade.kernel.sharing import ForkedSession, sharing
from bayesgrade.limits import Limits
from bayesgrade.notebook.model import Cell
from bayesgrade.sandbox import best_mode

pytestmark = pytest.mark.skipif(sys.platform != "linux" or best_mode() == "user", reason="nothing is shared here")

FILES = {"a.csv": b"x,y\n1,2\n3,4\n", "more/b.txt": b"one\ntwo\n", "tools.py": b"import os\nHERE = os.getcwd()\n"}
IMPORTS = "import os, sys, random, numpy as np, pandas as pd, matplotlib.pyplot as plt"
# A set-up, and a student's cell that shows what it left.
SHARED = {
    "table": ("t = pd.read_csv('a.csv')\nt", "t['x'] += 1\nt"),
    "draws": (
        "a = np.random.rand(), random.random(), np.random.default_rng().random()\nprint(a)",
        "np.random.rand(), random.random(), np.random.default_rng().random(), random.Random().random()",
    ),
    "settings": ("np.set_printoptions(precision=2)\nnp.seterr(all='raise')", "np.array([1 / 3]), np.geterr()"),
    "path": ("import tools\np = os.path.abspath('made.txt')", "open(p, 'x').write('x'), tools.HERE == os.getcwd()"),
    "writes": (
        "os.makedirs('out/empty')\nwith open('out/c', 'w') as f: f.write('c')\nos.symlink('c', 'out/d')",
        "with open('out/c', 'a') as f: f.write('+')\nopen('out/d').read(), os.listdir('out')",
    ),
    "open file": ("lines = open('more/b.txt', 'rb', buffering=0)\nlines.read(2)", "lines.read()"),
    "figure": ("plt.plot([1, 2]);", "plt.bar(['a'], [2]);"),
    "formula": ("plt.title('$x$');", "plt.title('$y$');"),
    "logging": ("import logging\nlogging.basicConfig()", "logging.warning('late')\nos.system('echo child')"),
    "other path": ("u = pd.read_csv('C:/me/a.csv')", "open('/Users/me/b.txt').read()"),
    "much output": ("print('x' * 150_000)", "print('y' * 150_000)"),
}
NOT_SHARED = {
    "raises": ("z = 1 / 0", "z"),
    "thread": ("import threading\nthreading.Thread(target=threading.Event().wait).start()", "threading.active_count()"),
    "process": ("import subprocess\np = subprocess.Popen('cat', stdin=-1, stdout=-1)", "p.communicate(b'x')"),
    "program": ("os.system('true')", "1"),
    "database": ("import sqlite3\ndb = sqlite3.connect('d')\ndb.execute('create table t(x)');", "db.commit()"),
    "log": ("log = open('log.txt', 'w')", "log.write('x'), log.close(), open('log.txt').read()"),
    "shared memory": ("import multiprocessing\nn = multiprocessing.RawValue('i')", "n.value += 1\nn.value"),
    "clock": ("import time\nstart = time.time()", "start > 0"),
    "timer": ("import signal\nsignal.alarm(500)", "signal.alarm(0) > 0"),
    "own file": ("mine = open('own.txt').read()", "mine"),
    "own module": ("import own", "own.WHO"),
    "redirected": ("os.dup2(os.open(os.devnull, os.O_WRONLY), 1)", "os.system('echo hidden')"),
}
STUDENTS = [
    "1",
    "with open('a.csv', 'r+') as f: f.write('z')",
    "m = np.memmap('a.csv', 'u1', 'r+')\nm[0] += 1",
    "os.remove('a.csv')\nos.rename('more', 'less')",
    "open('left', 'w').close()\nos.chdir('more')",
    "os._exit(3)",
    "missing_name",
]
LOOK = """[(place, name, name.endswith('.pyc') or open(f'{place}/{name}', 'rb').read())
    for place, _, names in os.walk('.') for name in names]"""


@pytest.fixture(autouse=True)
def forks(monkeypatch):
    """The kernels that were forked after a set-up, however quick it was."""
    monkeypatch.setattr("bayesgrade.kernel.sharing.SHORTEST", 0)
    found, enter = [], ForkedSession.__enter__
    monkeypatch.setattr(ForkedSession, "__enter__", lambda self: found.append(enter(self)) or self)
    return found


def outcome(launcher, sources, who="a", limits=None, supplied=FILES):
    own = {"own.txt": who.encode(), "own.py": f"WHO = {who!r}".encode()}
    cells = [Cell("code", source) for source in sources]
    run = run_notebook(launcher, cells, Setup(limits or Limits(), files=own | supplied, supplied=supplied))
    return [cell.outputs for cell in cells], asdict(run)


def compare(launcher, given, classroom, **options):
    """Returns the outcomes of the class, which are the same with and without sharing."""
    alone = [outcome(launcher, cells, str(who), **options) for who, cells in enumerate(classroom)]
    with sharing(launcher, given):
        assert [outcome(launcher, cells, str(who), **options) for who, cells in enumerate(classroom)] == alone
    return alone


def shown(outcome):
    return outcome[0][-1][-1]["data"]["text/plain"]


@pytest.mark.parametrize("name", SHARED | NOT_SHARED)
def test_a_set_up_is_shared_only_if_that_changes_nothing(launcher, forks, name):
    set_up, after = (SHARED | NOT_SHARED)[name]
    first, _ = compare(launcher, [IMPORTS, set_up], [[IMPORTS, set_up, after]] * 2)
    assert len(forks) == (2 if name in SHARED else 0)
    assert name == "raises" or not first[1]["incidents"]


@pytest.mark.parametrize("seed", range(2))
def test_no_student_changes_what_the_next_one_gets(launcher, forks, seed):
    rng = random.Random(seed)
    parts = rng.sample(list(SHARED.values()), 3)
    given = [IMPORTS, *(set_up for set_up, _ in parts)]
    classroom = [[*given, LOOK, it, *(after for _, after in parts), LOOK] for it in rng.sample(STUDENTS, len(STUDENTS))]
    classroom += [["x = 1", *given, LOOK], [IMPORTS, *given[:0:-1], LOOK], [*given[:-1], f"{given[-1]}\nx = 1", LOOK]]
    compare(launcher, given, classroom)
    assert len(forks) >= len(STUDENTS)


def test_without_a_sandbox(forks):
    with Launcher([], "none", []) as launcher:
        given = ["import os", SHARED["writes"][0]]
        compare(launcher, given, [[*given, "os.chmod('a.csv', 0o400)", "1"], [*given, "os.stat('a.csv').st_mode"]])
    assert len(forks) == 2


def test_each_version_of_the_data_has_its_own_set_up(launcher, forks):
    cells = ["text = open('a.csv').read()", "text"]
    with sharing(launcher, cells[:1]):
        found = [shown(outcome(launcher, cells, supplied={"a.csv": it})) for it in [b"open", b"secret"] * 2]
        assert (found, len(launcher.shared.parents), len(forks)) == (["'open'", "'secret'"] * 2, 2, 4)


def test_a_quick_set_up_is_tried_once(launcher, forks, monkeypatch):
    monkeypatch.setattr("bayesgrade.kernel.sharing.SHORTEST", 1000)
    with sharing(launcher, ["x = 1"]):
        assert [shown(outcome(launcher, ["x = 1", "x"])) for _ in range(2)] == ["1", "1"]
        assert (len(launcher.shared.failed), launcher.shared.parents, forks) == (1, {}, [])


def test_the_set_ups_time_counts_for_each_notebook(launcher, forks):
    compare(launcher, given := ["import time\ntime.sleep(0.5)"], [[*given, "1"]])
    assert forks[0].watchdog.spent >= 0.2


def test_the_set_ups_memory_counts_for_each_notebook(launcher, forks):
    given = ["import numpy as np\na = np.ones(20_000_000)"]
    empty = int(shown(outcome(launcher, ["import psutil\npsutil.Process().memory_info().rss >> 20"])))
    limits = Limits(memory_mb=empty + 230)
    [(_, run)] = compare(launcher, given, [[*given, "b = a + 1", "1"]], limits=limits)
    assert ([it["text"] for it in run["incidents"]], len(forks)) == (["b = a + 1"], 1)


@pytest.mark.parametrize("set_up", ["n = 1\nwhile n:\n    n = 1", "import os\nos._exit(1)"])
def test_a_set_up_that_loses_its_kernel_is_left_out_as_ever(launcher, forks, set_up):
    [(_, run)] = compare(launcher, [set_up], [[set_up, "1"]])
    assert (len(run["incidents"]), forks) == (1, [])


def test_a_set_up_parent_that_dies_costs_nothing(launcher):
    with sharing(launcher, ["x = 1"]):
        first = outcome(launcher, ["x = 1", "x"])
        [parent] = launcher.shared.parents.values()
        parent.session.kernel.kill()
        assert outcome(launcher, ["x = 1", "x"]) == first


REFUSED = """
def refused(*actions):
    for action in actions:
        try:
            action()
            yield False
        except OSError:
            yield True
"""


@pytest.mark.skipif(best_mode() != "landlock", reason="needs Landlock")
@pytest.mark.parametrize("abi", ["", "4"])
def test_the_set_up_and_its_forks_are_confined(forks, tmp_path, monkeypatch, abi):
    monkeypatch.setenv("BAYESGRADE_LANDLOCK_ABI", abi)
    (private := tmp_path / "private").write_text("x")
    given = [f"import os, socket{REFUSED}early = [*refused(lambda: open({str(private)!r}), socket.socket)]"]
    tries = """early + [*refused(
        lambda: os.kill(os.getppid(), 0),
        lambda: open(f'/proc/{os.getppid()}/cmdline'),
        lambda: os.listdir('../..'),
        lambda: open('../../saved/0'),
        lambda: open('../../new', 'x'),
        lambda: socket.socket(socket.AF_UNIX).connect('../../forks'),
    )], os.getpgrp() == os.getpid(), len(os.listdir('/proc/self/fd'))"""
    with Launcher([], "landlock", [tmp_path]) as launcher:
        [found] = compare(launcher, given, [[*given, tries]])
    assert (re.findall("True|False", shown(found)), len(forks)) == (["True"] * 9, 1)


KILLED = """
from bayesgrade.kernel import sharing
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.kernel.run import Cell, Setup, run_notebook
from bayesgrade.sandbox import best_mode

sharing.SHORTEST = 0
with Launcher([], best_mode(), []) as launcher, sharing.sharing(launcher, ["import os"]):
    print(launcher.root, flush=True)
    cells = [Cell("code", "import os"), Cell("code", "os.system('sleep 300 & > started; wait')")]
    run_notebook(launcher, cells, Setup())
"""


def test_nothing_outlives_a_grader_that_is_killed():
    from kernel.test_lifetime import eventually

    with subprocess.Popen([sys.executable, "-c", KILLED], stdout=subprocess.PIPE, text=True) as grader:
        root = Path(grader.stdout.readline().strip())
        eventually(lambda: list(root.glob("*/k/work/started")))
        processes = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert len(processes) >= 5
    assert psutil.wait_procs(processes[1:], 30)[1] == []
    eventually(lambda: not root.exists())
