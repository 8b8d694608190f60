"""Cells travel in batches, which a notebook must not be able to tell."""

import time

import pytest
from helpers import failed, grade
from kernel.clock import FOREVER, spend
from kernel.test_accidents import DOUBLE, NEGATE, SQUARE
from kernel.test_jupyter import run, text

from bayesgrade.kernel.client import Client
from bayesgrade.kernel.run import BATCH
from bayesgrade.kernel.watchdog import Watchdog
from bayesgrade.protocol.stops import Reason, Stop

BREAK = "for _ in range(250): display(0)"  # so many messages end a batch


@pytest.fixture
def requests(monkeypatch):
    sent, real = [], Client.run
    monkeypatch.setattr(Client, "run", lambda self, request, *rest: sent.append(request) or real(self, request, *rest))
    return sent


def test_each_of_many_cells_runs_once_and_keeps_its_own_output(launcher, requests):
    kinds = ["print(n := n + 1, end='')", "(n := n + 1)", "display(n := n + 1)", "n += 1"]
    count = BATCH + 50
    _, outputs = run(launcher, "n = -1", *(kinds[n % 4] for n in range(count)))
    assert [text(out) for out in outputs[1:]] == ["" if n % 4 == 3 else str(n) for n in range(count)]
    assert 1 < len(requests) < count / 5


def test_clearing_output_stays_within_its_cell(launcher):
    first = "from IPython.display import clear_output\nprint(1)\nclear_output(wait=True)"
    _, outputs = run(launcher, first, "print(2)", "clear_output()", "print(3)\nclear_output(wait=True)\nprint(4)")
    assert [text(out) for out in outputs] == ["1\n", "2\n", "", "4\n"]


def test_a_flood_of_output_ends_with_its_cell(launcher, monkeypatch):
    states, real = [], Client.process_message

    def slowly(self, msg, *rest):
        if state := msg["content"].get("execution_state"):
            states.append(state)
        elif msg["content"].get("text") == "first\n":
            time.sleep(1)  # the socket's queue fills
        return real(self, msg, *rest)

    monkeypatch.setattr(Client, "process_message", slowly)
    _, outputs = run(launcher, "print('first')\nfor _ in range(1500): display('x' * 1000)", "print(1)", "2")
    assert [text(out) for out in outputs[1:]] == ["1\n", "2"]
    assert states == ["busy", "idle"] * 2


@pytest.mark.parametrize("start", ["", "import asyncio\nawait asyncio.sleep(0)\n"])
def test_state_lasts_between_batches_and_into_calls(launcher, key, start):
    settings = "import decimal, numpy as np\ndecimal.getcontext().prec = 2\nnp.set_printoptions(precision=1)"
    double = "def double(x): return decimal.getcontext().prec * x"
    square = "two = np.get_printoptions()['precision'] + 1\ndef square(x): return x ** two"
    assert failed(grade(launcher, key, start + settings, BREAK, double, square, NEGATE)) == set()


@pytest.mark.parametrize("accident", ["os._exit(1)", FOREVER], ids=["crash", "loop"])
def test_an_accident_in_the_middle_of_a_batch_costs_only_itself(launcher, clock, accident):
    cells = ["import os\nprint(0)", "print(1)", f"print(2)\n{accident}", "print(3)"]
    done, outputs = run(launcher, *cells)
    assert [str(it.step) for it in done.incidents] == ["cell 3, line 2"]
    assert [text(out) for out in outputs] == ["0\n", "1\n", "2\n", "3\n"]


def test_a_kernel_that_runs_on_before_it_is_killed_keeps_its_later_steps(launcher, monkeypatch):
    real = Watchdog.look

    def look(self):
        why = real(self)
        if not why and (flag := self.folder / "work" / "flag").exists():
            why = real(self) or Stop(Reason.TIME)  # a second look, which is certain to fall within the loop
            flag.unlink()
            while not flag.with_name("later").exists():
                time.sleep(0.01)
        return why

    monkeypatch.setattr(Watchdog, "look", look)
    wait = "if open('flag', 'w'):\n    while os.path.exists('flag'): seen = True"
    done, _ = run(launcher, "import os, time\nseen = False", f"{wait}\nopen('later', 'w')\nif seen: time.sleep(9)")
    assert [str(it.step) for it in done.incidents] == ["cell 2, line 1"]


def test_quick_cells_that_fill_the_disk_are_blamed_for_it(launcher, clock):
    writes = [f"open('f{n}', 'wb').write(bytes(15_000_000))" for n in range(4)]
    done, _ = run(launcher, *writes, spend(0.3), disk_mb=20)
    assert [(str(it.step), str(it.stop)) for it in done.incidents] == [
        (f"cell {n}, line 1", "wrote more than 20 MB") for n in (2, 3, 4)
    ]


def test_a_task_gets_on_between_cells(launcher):
    start = "import asyncio\nasync def work():\n    await asyncio.sleep(0)\n    return 3\n"
    _, outputs = run(launcher, start + "task = asyncio.create_task(work())", "task.result()")
    assert text(outputs[1]) == "3"


def test_cancelling_every_task_costs_nothing(launcher, key):
    cancel = f"import asyncio\nfor task in asyncio.all_tasks(): task.cancel()\n{DOUBLE}"
    result = grade(launcher, key, cancel, "await asyncio.sleep(0)", SQUARE, NEGATE)
    assert failed(result) == set() and result.notes == []


def test_a_stream_that_is_put_back_in_a_later_batch_is_heard(launcher):
    away = "import io, sys\nold, sys.stdout = sys.stdout, io.StringIO()"
    assert text(run(launcher, away, BREAK, "sys.stdout = old\nprint(1)")[1][2]) == "1\n"
