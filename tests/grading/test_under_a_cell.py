"""The verdict under a cell is grading's, and the check leaves nothing behind. A real kernel runs a handout's code."""

import os
import sys

import pytest
from exercise.folders import make
from helpers import failed, grade, key_of
from live import live_kernel

from bayesgrade.handout.release import release
from bayesgrade.notebook.set_up import set_up_code

SOLUTION = """
def double(x): return 2 * x
def quadruple(x): return double(double(x))
values = [1, 2, 3]
total = sum(values)
count = len(values)
"""
QUESTIONS = """
@question()
def double(nb, rng): yield from (Close(nb.double(x)) for x in rng.random(3).tolist())
@question()
def quadruple(nb, rng): yield from (Close(nb.quadruple(x)) for x in rng.random(3).tolist())
@question(open=True)
def total(nb): yield Close(nb.total)
@question(open=True)
def count(nb): yield Close(nb.count)
"""
DOUBLE, QUADRUPLE = SOLUTION.strip().split("\n")[:2]
CHECK = 'bayesgrade.check("double")'
# It sleeps only in the kernel itself, or the search for a hint would wait for it too.
NAP = f'import os, time\nnap = eval("lambda: time.sleep(600 * (os.getppid() == {os.getpid()}))")'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    limits = "[limits]\ncall_seconds = 1\nmemory_mb = 400"
    release(make(folder / "sums", SOLUTION, QUESTIONS, limits), folder / "out")
    return folder / "out"


@pytest.fixture(scope="module")
def shared(folder):
    with live_kernel(folder) as kernel:
        kernel.run(set_up_code("sums"))
        yield kernel


@pytest.fixture
def kernel(shared):
    """As after a restart, which would take a second."""
    forget = "it = bayesgrade.replay.live_cells.followed(globals()); it.cells.clear(); it.replaced.clear()"
    shared.run("%reset -f", set_up_code("sums"), forget)
    return shared


def test_a_hint_blames_the_earlier_function(kernel, launcher, folder):
    cells = ["def double(x): return x", QUADRUPLE]
    said = kernel.run(*cells, 'bayesgrade.check("quadruple")')
    hint = grade(launcher, key_of(folder, 0), *cells).questions[1].hint
    assert hint.startswith("This calls `double`") and hint in said and "double: failed" not in said


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "nap()",
        "while True:\n        try:\n            while True: x += 1\n        except: pass",
        "try:\n        while True: pass\n    except BaseException: return 2 * x",
    ],
)
def test_a_call_that_grading_would_stop_gets_its_verdict(kernel, body):
    said = kernel.run(NAP, f"def double(x):\n    {body}", CHECK)
    assert "double: failed" in said and "`double` ran for more than 1 s, and was stopped." in said
    assert "double: passed" in kernel.run(DOUBLE, CHECK)
    assert kernel.run("import sys; sys.gettrace() is None") == "True"


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells a process's memory.")
def test_a_call_is_held_to_gradings_memory(tmp_path):
    # Fresh memory can be slow to fill, so the time limit is out of the way.
    limits = "[limits]\ncall_seconds = 100\nmemory_mb = 400"
    release(make(tmp_path / "sums", SOLUTION, QUESTIONS, limits), tmp_path / "out")
    with live_kernel(tmp_path / "out") as kernel:
        kernel.run(set_up_code("sums"), NAP, "def double(x): return fill()")
        for size, reason in [(5e8, "used more than 400 MB of memory"), (3e9, "raised MemoryError")]:
            assert reason in kernel.run(f"fill = eval('lambda: [b\"x\" * {size:.0f}, nap()]')", CHECK)
        assert kernel.run("len(bytes(3_000_000_000))") == "3000000000"


@pytest.mark.parametrize("body", ["time.sleep(600)", "\n        try: time.sleep(600)\n        except: pass"])
def test_an_interrupt_gives_one_sentence(kernel, body):
    define = f"import sys, time\nout = sys.stdout\ndef double(x):\n    print('begun', file=out, flush=True)\n    while True: {body}"  # noqa: E501
    kernel.run(define)
    said = kernel.run(CHECK, interrupt_at="begun")
    assert said.split() == "begun The check was interrupted, so it has no verdict.".split()  # noqa: SIM905
    assert "double: passed" in kernel.run(DOUBLE, CHECK)


TOTAL, COUNT = 'bayesgrade.check("total")', 'bayesgrade.check("count")'


@pytest.mark.parametrize(
    ("cells", "wrong"),
    [
        (["total = 6", TOTAL, "total = 3\ncount = total", COUNT], set()),
        (["total = 6", "for total in range(4): pass\ncount = total"], set()),
        (["total = 5", TOTAL, "count = 3", "total = 6"], set()),
        (["total = 6", "total = 7", TOTAL, "count = 3"], {"total"}),
        (["total = 6", TOTAL, "total = 7", TOTAL, "count = 3"], {"total"}),
        ([f"{DOUBLE}\ndouble = double(4)"], set()),
        ([DOUBLE, "double = double(4)", CHECK], set()),
        (["import math", "def double(x): return math.ldexp(x, 1)\nmath = 5", CHECK], set()),
        (["def double(x): return sum([x, x])", CHECK, "sum = 6\ntotal = sum"], set()),
        (["k = [2]", "def double(x): return k[0] * x", CHECK, "k[0] = 3\ncount = k[0]"], set()),
        (["k = 2", "def double(x): return k * x", "k = 3", CHECK], {"double"}),
        ([DOUBLE, "from numpy import *"], set()),
        ([DOUBLE, "def double(x):\n    raise NotImplementedError"], set()),
        ([DOUBLE, "def double(x): return x"], {"double"}),
    ],
)
def test_a_reused_name_is_judged_as_grading_judges_it(kernel, launcher, folder, cells, wrong):
    asked = [name for name in ("double", "total", "count") if name in "".join(cells)]
    said = kernel.run(*cells, f"bayesgrade.check(*{asked})")
    assert {name for name in asked if f"{name}: passed" not in said} == wrong, said
    assert failed(grade(launcher, key_of(folder, 0), *cells)).intersection(asked) == wrong


def test_a_cell_that_is_run_again_replaces_its_earlier_answer(kernel):
    def run(**cells):
        return [kernel.run(code, cell=name) for name, code in cells.items()][-1]

    said = run(a="k = 2", b="def double(x): return k * x", c=CHECK, d="k = 3\ncount = k", e=COUNT)
    assert "count: passed" in said
    assert "double: passed" in (said := run(c=CHECK)) and "A later cell changed `k`" in said
    assert "double: failed" in run(a="k = 5", c=CHECK)
    assert "double: failed" in run(d="k = 3\ncount = k", c=CHECK)
    assert "double: passed" in (said := run(a="k = 2", c=CHECK)) and "changed" not in said
    assert "double: failed" in run(b="def double(x): return x", c=CHECK)
    assert "double: failed" in run(b="double = 4", c=CHECK)
    run(b=DOUBLE, c=CHECK)
    kernel.run("def double(x): return x", cell="new", deleted=["b"])
    assert "double: failed" in run(c=CHECK)


def test_an_edit_counts_in_an_editor_that_does_not_name_its_cells(kernel):
    assert "total: passed" in kernel.run("total = 6", TOTAL, "total = 3\ncount = total", COUNT, TOTAL)
    assert "total: failed" in kernel.run("total = 7", TOTAL)
    assert "total: passed" in kernel.run("total = 6", TOTAL)


def test_a_hint_names_the_statement_that_raised(kernel):
    said = kernel.run("values = []\ntotal = values[0]", TOTAL)
    assert "`total` was never defined, because cell" in said and "line 2 failed: IndexError" in said
    said = kernel.run("import math\ndef double(x)\n    return 2 * x", CHECK)
    assert "`double` was never defined, because cell" in said and "line 2 failed: SyntaxError: expected ':'" in said


SAVES = """
import os, pathlib, shutil, sqlite3, numpy as np, pandas as pd
def double(x):
    open("log.txt", "a").write("x")
    pathlib.Path("mine.txt").resolve().write_text(str(x))
    np.save("mine.npy", x)
    os.makedirs("new/deep", exist_ok=True)
    pd.DataFrame({"x": [x]}).to_csv("new/deep/t.csv")
    os.replace("new/deep/t.csv", "mine.csv")
    shutil.rmtree("old", ignore_errors=True)
    pathlib.Path("gone.txt").unlink(missing_ok=True)
    with sqlite3.connect("mine.db") as db:
        db.execute("create table if not exists t (x)")
    return float(open("factor.txt").read()) * float(np.load("mine.npy"))
"""


def test_files_are_as_they_were(kernel, folder):
    def contents():
        return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*")}

    (folder / "old/sub").mkdir(parents=True)
    for name in ("log.txt", "mine.txt", "mine.npy", "mine.csv", "old/sub/a.txt", "gone.txt", "factor.txt"):
        (folder / name).write_text("2")
    before = contents()
    assert "double: passed" in kernel.run(SAVES, CHECK)
    assert contents() == before
    kernel.run("double(1)")
    assert (folder / "log.txt").read_text() == "2x"


def test_a_figure_drawn_earlier_in_the_cell_is_shown_alone(kernel):
    kernel.run("import matplotlib.pyplot as plt\ndef double(x):\n    plt.bar([1], [x]); plt.show()\n    return 2 * x")
    [alone] = kernel.outputs("plt.plot([1, 3, 2]);")
    verdict, figure = kernel.outputs(f"plt.plot([1, 3, 2])\n{CHECK}")
    assert "passed" in verdict["data"]["text/plain"] and figure["data"]["image/png"] == alone["data"]["image/png"]


def test_nothing_that_a_call_displays_is_shown(kernel):
    shows = "display(x); clear_output(); print(x); log.error(x); display(HTML('a'), display_id=True).update(1)"
    kernel.run("import logging\nlog = logging.Logger('mine')\nlog.addHandler(logging.StreamHandler())")
    kernel.run(f"from IPython.display import *\ndef double(x):\n    {shows}\n    return 2 * x")
    [verdict] = kernel.outputs(CHECK)
    assert "double: passed" in verdict["data"]["text/plain"] and kernel.run("display(7)") == "7"
    assert kernel.run("log.error(8)") == "8\n"


def test_a_call_ends_no_kernel_and_leaves_it_in_no_other_folder(kernel, folder):
    assert "raised SystemExit" in kernel.run("import os\ndef double(x):\n    os.chdir('/')\n    exit()", CHECK)
    assert kernel.run(f"os.path.samefile('.', {str(folder)!r})") == "True"


def test_a_call_gets_no_input(kernel):
    assert "EOFError" in kernel.run("def double(x): return input()", CHECK)
