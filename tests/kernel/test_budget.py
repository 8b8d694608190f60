"""What still runs once a notebook has used up its time, on real kernels and a fake clock."""

import pytest
from helpers import failed, grade
from kernel.clock import FOREVER, spend
from kernel.test_accidents import DOUBLE, NEGATE, SQUARE
from kernel.test_jupyter import run

pytestmark = pytest.mark.usefixtures("clock")

# Out of time, the kernel itself interrupts a statement after a fortieth of `cell_seconds` on the real clock.
# These limits put that out of reach.
LONG = {"cell_seconds": 4000, "notebook_seconds": 10_000}


@pytest.mark.parametrize(("seconds", "stopped"), [(19, []), (21, ["cell 2, line 1"])])
def test_a_statement_is_stopped_only_past_its_limit(launcher, seconds, stopped):
    done, _ = run(launcher, spend(19), spend(seconds), spend(19))
    assert ([str(it.step) for it in done.incidents], done.cut_short) == (stopped, None)


def test_statements_get_less_time_as_the_notebook_overruns(launcher):
    done, _ = run(launcher, *[spend(3500)] * 3, spend(900), spend(1100), **LONG)
    assert done.cut_short == 4
    assert [(str(it.step), str(it.stop)) for it in done.incidents] == [("cell 5, line 1", "ran for more than 1000 s")]


@pytest.mark.parametrize(("loops", "cut_short"), [(2, None), (3, 3)])
def test_stopped_statements_count_towards_the_notebooks_time(launcher, loops, cut_short):
    done, _ = run(launcher, *[FOREVER] * loops, "last = 1", **LONG)
    assert len(done.incidents) == loops
    assert done.cut_short == cut_short


def test_definitions_still_run_when_the_notebook_is_out_of_time(launcher, key):
    result = grade(launcher, key, DOUBLE, *[FOREVER] * 40, SQUARE, NEGATE, notebook_seconds=30)
    assert failed(result) == set()
    assert "time ran out" in result.notes[-1]


def test_a_loop_is_interrupted_without_a_new_kernel_when_the_notebook_is_out_of_time(launcher):
    done, _ = run(launcher, spend(1.5), "while True: pass", notebook_seconds=1, cell_seconds=2)
    assert (done.cut_short, done.incidents) == (2, [])


def test_a_notebook_that_crashes_everywhere_keeps_its_points(launcher, key):
    result = grade(launcher, key, "import os", *["os._exit(1)"] * 400, DOUBLE, SQUARE, NEGATE, notebook_seconds=4)
    assert failed(result) == set()


def test_slow_cells_do_not_cost_the_quick_ones_around_them(launcher, key):
    above = ["factors = []\nfor n in (1, 2): factors.append(n)", "def double(x): return factors[1] * x"]
    below = [f"%%capture\n{SQUARE}", "sign = int('-1')\ndef negate(x): return sign * x"]
    result = grade(launcher, key, *above, *[FOREVER] * 6, *below, **LONG)
    assert failed(result) == set()
    assert "time ran out" in result.notes[-1]


def test_quick_cells_are_replayed_in_full_when_their_batch_used_up_the_time(launcher, key):
    above = ["factors = []", "factors.append(2)", "def double(x): return factors[0] * x"]
    result = grade(launcher, key, *above, FOREVER, SQUARE, NEGATE, notebook_seconds=12)
    assert failed(result) == set()
    assert result.notes[0].startswith("Cell 4") and "time ran out" in result.notes[1]


def test_many_short_cells_use_up_the_time_and_none_is_blamed(launcher, key):
    result = grade(launcher, key, *[spend(0.5)] * 150, DOUBLE, SQUARE, NEGATE, notebook_seconds=10)
    assert failed(result) == set()
    [note] = result.notes
    assert "time ran out" in note


@pytest.mark.parametrize("fill", ["for n in range(3): table[n] = n", "table.update({2: 2})", "fill()"])
def test_a_quick_statement_still_runs_when_the_notebook_is_out_of_time(launcher, key, fill):
    table = f"table = {{}}\ndef fill(): table[2] = 2\n{fill}\ndef double(x): return table[2] * x"
    result = grade(launcher, key, *[spend(3500)] * 3, table, SQUARE, NEGATE, **LONG)
    assert failed(result) == set() and "time ran out" in result.notes[0]
