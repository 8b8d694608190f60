"""A loop is stopped early only if it can never end."""

import pytest

from bayesgrade.kernel.run import run_notebook
from bayesgrade.kernel.session import Setup
from bayesgrade.notebook.model import Cell

ENDLESS = {
    "no step": "def f(xs):\n    i = 0\n    while i < len(xs):\n        if xs[i] > 9:\n            return i\nf([1, 2])",
    "counts": "n, steps = 5, 0\nwhile n > 0:\n    steps += 1\n    print(end='')",
    "collects": "def f(n):\n    out = []\n    while n:\n        out.append(n % 10)\n    return out\nf(12)",
    "rotates": "xs = [3, 1, 2]\nwhile xs:\n    for x in xs:\n        pass\n    xs.append(xs.pop(0))",
    "helper": "import math\ndef half(a, b):\n    return math.floor((a + b) / 2)\n"
    "a, b = 0, 9\nwhile a < b:\n    a = half(a, b)",
    "outer": "def f():\n    while True:\n        i = 0\n        while i < 20:\n            i += 1\nf()",
    "swallows": "while True:\n    try:\n        int('x')\n    except:\n        pass",
}
# Each is busy for long enough to be looked at, while the names in its loop seem to stand still.
SOON = "import time\nend = time.process_time() + 0.25\n"
RIGHT = {
    "clock": SOON + "while time.process_time() < end:\n    pass",
    "clock in a helper": SOON + "def early():\n    return time.process_time() < end\nwhile early():\n    pass",
    "own import": SOON
    + "def early():\n    from time import process_time as t\n    return t() < end\nwhile early():\n    pass",
    "global": "n = 0\ndef more():\n    global n\n    n += 1\n    return n < 4e6\nwhile more():\n    pass",
    "default": "def more(box=[0]):\n    box[0] += 1\n    return box[0] < 3e6\nwhile more():\n    pass",
    "closure": "def make():\n    n = 0\n    def more():\n        nonlocal n\n        n += 1\n        return n < 4e6\n"
    "    return more\nmore = make()\nwhile more():\n    pass",
    "alias": "a = b = [0]\nwhile len(b) < 4e6:\n    a.append(0)",
    "counter read by a helper": "n = 0\nmore = lambda: n < 4e6\nwhile more():\n    n += 1",
    "iterator": "it = iter(range(1, 5_000_000))\nwhile next(it, 0):\n    pass",
    "entered again": "for _ in range(2_000_000):\n    i = 0\n    while i < 2:\n        i += 1",
    "called again": "def f():\n    i = 0\n    while i < 2:\n        i += 1\nfor _ in range(2_000_000):\n    f()",
    "generator": "def ones():\n    while True:\n        yield 1\nfor _ in zip(ones(), range(5_000_000)):\n    pass",
    "object": "class Box:\n    n = 0\nbox = Box()\nwhile box.n < 4e6:\n    box.n += 1",
    "renamed": "class A:\n    def f(self):\n        __i = 0\n        while __i < 8e6:\n            __i += 1\nA().f()",
    "thread": "import threading\ndone = []\nthreading.Timer(0.3, done.append, [1]).start()\nwhile not done:\n    pass",
    "alarm": "import signal\ndone = []\nsignal.signal(signal.SIGALRM, lambda *_: done.append(1))\n"
    "signal.setitimer(signal.ITIMER_REAL, 0.3)\nwhile not done:\n    pass",
}


@pytest.mark.parametrize("name", ENDLESS)
def test_a_loop_that_repeats_itself_is_stopped_without_waiting(launcher, name):
    (incident,) = run_notebook(launcher, [Cell("code", ENDLESS[name])], Setup()).incidents
    assert str(incident.stop) == "was in a loop that never ends"


@pytest.mark.parametrize("name", RIGHT)
def test_a_loop_that_ends_is_left_to_run(launcher, name):
    cells = [Cell("code", RIGHT[name]), Cell("code", "print('ended')")]
    assert run_notebook(launcher, cells, Setup()).incidents == []
    assert cells[1].outputs[0]["text"] == "ended\n"
