"""A notebook behaves as it does in Jupyter, and the same at every grading."""

import base64
import io

import IPython
import pytest
from helpers import grade
from PIL import Image

from bayesgrade.kernel.launcher import Launcher
from bayesgrade.kernel.run import run_notebook
from bayesgrade.kernel.session import Setup
from bayesgrade.limits import Limits
from bayesgrade.notebook.model import Cell


def run(launcher, *sources, seed=0, as_in_jupyter=False, **limits):
    cells = [Cell("code", source) for source in sources]
    done = run_notebook(launcher, cells, Setup(Limits(**limits), seed), as_in_jupyter)
    return done, [cell.outputs for cell in cells]


def text(outputs):
    return "".join(out.get("text", "") + out.get("data", {}).get("text/plain", "") for out in outputs)


@pytest.fixture(scope="module", params=["forked", "cold"])
def either(request, launcher):
    if request.param == "forked":
        yield launcher
    else:
        with Launcher([], "none", [], fork=False) as cold:
            yield cold


def test_magics_values_figures_and_child_processes(either):
    done, outputs = run(
        either,
        "x = 20\nprint('a')\nx + 1",
        "x;",
        "%time y = x * 2\n!echo {y}\nlines = !echo b\nlines[0]",
        "%%bash\necho c",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()\nplt.bar([1], [2]);",
        "import multiprocessing\ndef work(n):\n    print('child')\n    return n * x\n"
        "with multiprocessing.get_context('fork').Pool(2) as pool:\n    print(pool.map(work, [1, 2]))",
        "import asyncio\nawait asyncio.sleep(0, 'awaited')",
        "import inspect\nprint(inspect.getsource(work).split()[1], __name__)",
        "pwd",
    )
    assert done.incidents == []
    assert [text(out) for out in outputs[:2]] == ["a\n21", ""]
    assert "Wall time" in text(outputs[2]) and text(outputs[2]).endswith("40\n'b'")
    assert text(outputs[3]) == "c\n"
    assert ["image/png" in out["data"] for out in outputs[4]] == [True, True]
    assert text(outputs[5]).count("child") == 2 and "[20, 40]" in text(outputs[5])
    assert [text(out) for out in outputs[6:8]] == ["'awaited'", "work(n): __main__\n"]
    assert text(outputs[8]).endswith("work'")


def test_a_lost_kernel_is_replaced(either):
    done, outputs = run(either, "import os\nx = 1\nos._exit(0)\nprint(x)")
    assert [(str(it.step), bool(it.stop)) for it in done.incidents] == [("cell 1, line 3", True)]
    assert text(outputs[0]) == "1\n"


def test_a_traceback_shows_only_the_students_lines(launcher):
    _, outputs = run(launcher, "import json\n\ndef f():\n    return json.loads('')", "\n\n%time 1\nf()")
    [error] = [out for out in outputs[1] if out["output_type"] == "error"]
    assert error["traceback"][:2] == ["cell 2, line 4: f()", "cell 1, line 4, in f: return json.loads('')"]
    assert error["traceback"][2].startswith("JSONDecodeError")


def test_a_whole_cell_stops_at_its_first_error(launcher):
    _, outputs = run(launcher, "1 / 0\nprint('no')", "print('yes')", "import os\nos._exit(0)", as_in_jupyter=True)
    assert [text(out) for out in outputs] == ["", "yes\n", ""]


def test_a_cell_that_cannot_be_tokenized_still_has_its_number(launcher):
    _, outputs = run(launcher, "if 1:\n    a = 1\n  b = 2", "7", "In[2]", as_in_jupyter=True)
    assert outputs[0][0]["ename"] == "IndentationError" and text(outputs[2]) == "'7'"


def test_a_graded_call_finds_no_input(launcher, key):
    assert "EOFError" in grade(launcher, key, "def double(x): return input()").questions[0].message


@pytest.mark.skipif(IPython.version_info < (9,), reason="It stores nothing without pickleshare.")
def test_what_a_kernel_stores_is_its_own(launcher):
    done, outputs = run(launcher, "x = 1\n%store x\ndel x\n%store -r x", "x")
    assert done.incidents == [] and text(outputs[1]) == "1"
    assert text(run(launcher, "%store -r", "'x' in dir()")[1][1]) == "False"


def test_a_kernel_inherits_no_open_font(launcher):
    """Kernels would share its read position."""
    fonts = "sum(os.path.realpath(f'/proc/self/fd/{n}').endswith(('.ttf', '.otf')) for n in range(1024))"
    draw = "import matplotlib.pyplot as plt\nplt.title('a')\nplt.savefig('a.png')"
    _, outputs = run(launcher, "import os", fonts, draw, fonts)
    assert int(text(outputs[1])) == 0 < int(text(outputs[3]))


def test_output_is_bounded(launcher):
    _, outputs = run(launcher, "for _ in range(3000): print('x' * 1000)", "for _ in range(30): display('x' * 10**6)")
    assert len(text(outputs[0])) < 201_000 and len(text(outputs[1])) < 17_000_000
    assert all(text(out).endswith("is not shown.]\n") for out in outputs)


DRAWS = """
import multiprocessing, random, secrets, numpy as np
from scipy import stats
def draws(_=None):
    random.seed(), np.random.seed()
    return [random.random(), random.Random().random(), secrets.randbits(60), np.random.rand(), stats.norm.rvs(),
            np.random.default_rng().random(), np.random.RandomState().rand(), np.random.default_rng().random()]
def child(queue):
    queue.put([np.random.rand(), random.random(), *draws()])
values = draws() + [hash("text")]
for _ in range(2):
    multiprocessing.Process(target=child, args=[queue := multiprocessing.Queue()]).start()
    values += queue.get()
print(*values)
"""


def test_unseeded_generators_repeat_between_gradings_and_differ_from_each_other(launcher):
    first, again, other = (text(run(launcher, DRAWS, seed=seed)[1][0]).split() for seed in (1, 1, 2))
    assert first == again
    assert len(set(first)) == len(first) == 29
    assert len(set(first) & set(other)) == 1  # the hash


def test_a_students_own_seed_is_respected(launcher):
    _, outputs = run(
        launcher, "import numpy as np, random\nrandom.seed(1)\nrandom.random(), np.random.default_rng(0).random()"
    )
    assert text(outputs[0]) == "(0.13436424411240122, 0.6369616873214543)"


@pytest.mark.parametrize("extra", ["", "plt.legend(bbox_to_anchor=(2, 1))", "plt.ylabel('long ' * 40, rotation=0)"])
def test_a_figure_is_cropped_as_jupyter_crops_it(launcher, extra):
    draw = f"import matplotlib.pyplot as plt\nplt.plot([1, 2], label='a')\nplt.xlabel('x')\n{extra}\n"
    stock = "plt.savefig('a.png', bbox_inches='tight')\nprint(*plt.imread('a.png').shape[1::-1])"
    size, figure = run(launcher, draw + stock)[1][0]
    image = Image.open(io.BytesIO(base64.b64decode(figure["data"]["image/png"])))
    assert image.size == pytest.approx([int(side) for side in size["text"].split()], abs=8)


def test_running_a_script_shows_no_figure_of_the_warm_parents(launcher):
    _, outputs = run(launcher, "%%writefile a.py\nprint(7)", "%run a.py")
    assert [(out["output_type"], out.get("text")) for out in outputs[1]] == [("stream", "7\n")]
