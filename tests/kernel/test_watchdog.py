"""The watchdog's rules, on fake processes and a fake clock."""

from contextlib import nullcontext
from dataclasses import dataclass
from types import SimpleNamespace

import psutil
import pytest

from bayesgrade.errors import GraderError
from bayesgrade.kernel.inside.job import JOURNAL
from bayesgrade.kernel.watchdog import TICK, WALL_FACTOR, Watchdog
from bayesgrade.limits import MB, Limits
from bayesgrade.protocol.stops import Reason, Stop

RUNNING, ASLEEP = psutil.STATUS_RUNNING, psutil.STATUS_SLEEPING


@dataclass
class Process:
    pid: int = -2  # no real process has it
    state: str = RUNNING
    cpu: float = 0
    mb: float = 0
    shared_mb: float = 0
    thread_count: int = 1

    def oneshot(self):
        return nullcontext()

    def status(self):
        return self.state

    def cpu_times(self):
        return [self.cpu]

    def threads(self):
        return []

    def num_threads(self):
        return self.thread_count

    def memory_info(self):
        return SimpleNamespace(rss=(self.mb + self.shared_mb) * MB)

    def memory_full_info(self):
        return SimpleNamespace(uss=self.mb * MB)


class Machine:
    """One kernel under a watchdog. A step may take 2 s, and the request 5 s."""

    def __init__(self, folder):
        self.now, self.folder, self.kernel, self.children = 0.0, folder, Process(pid=-1), []
        tree = SimpleNamespace(pid=-1, processes=lambda: [self.kernel, *self.children])
        self.watchdog = Watchdog(tree, folder, Limits(memory_mb=100, processes=4, disk_mb=1))
        self.watchdog.allow(2, 5)

    def begin_step(self):
        with open(self.folder / JOURNAL, "a") as journal:
            journal.write("step\n")
        return self.watchdog.look()

    def run(self, seconds, share=1):
        """Let time pass, in which each process gets this share of a core. Returns the first reason to stop."""
        for _ in range(round(seconds / TICK)):
            self.now += TICK
            for process in [self.kernel, *self.children]:
                process.cpu += share * TICK
            if stop := self.watchdog.look():
                return stop
        return None


@pytest.fixture
def machine(tmp_path, monkeypatch):
    machine = Machine(tmp_path)
    monkeypatch.setattr("bayesgrade.kernel.watchdog.time", SimpleNamespace(monotonic=lambda: machine.now))
    assert machine.begin_step() is None
    return machine


@pytest.mark.parametrize(
    ("state", "share", "children", "seconds"),
    [
        pytest.param(RUNNING, 1, 0, 2, id="work"),
        pytest.param(ASLEEP, 0, 0, 2, id="sleep"),
        pytest.param(ASLEEP, 0.1, 0, 2, id="work and sleep"),
        pytest.param(psutil.STATUS_STOPPED, 0, 0, 2, id="suspended"),
        pytest.param(RUNNING, 0.1, 0, 20, id="waiting for a core is free"),
        pytest.param(psutil.STATUS_DISK_SLEEP, 0.1, 0, 20, id="waiting for the disk is free"),
        pytest.param(RUNNING, 1, 3, 0.5, id="children's work adds up"),
        pytest.param(ASLEEP, 0.05, 1, 20, id="waiting for a child that waits for a core is free"),
    ],
)
def test_when_a_step_is_stopped(machine, state, share, children, seconds):
    machine.kernel.state, machine.children = state, [Process() for _ in range(children)]
    assert machine.run(100, share) == Stop(Reason.TIME, 2)
    assert machine.now == pytest.approx(seconds, abs=1.5 * TICK)


def test_each_step_has_its_own_time_until_the_requests_is_up(machine):
    for _ in range(3):
        assert (machine.run(1.5), machine.begin_step()) == (None, None)
    assert machine.run(1.5) == Stop(Reason.TIME, 5)


def test_a_new_request_starts_afresh(machine):
    for _ in range(5):
        assert machine.run(1.5) is None
        machine.watchdog.allow(2, 5)


def test_a_step_that_gets_no_core_is_the_machines_fault(machine):
    machine.watchdog.allow(10, 10)
    assert machine.run(10 * WALL_FACTOR - 1, share=0) is None
    with pytest.raises(GraderError, match="too busy"):
        machine.run(2, share=0)


def test_a_dead_kernel_is_noticed_though_its_child_lives(machine):
    machine.kernel.state, machine.children = psutil.STATUS_ZOMBIE, [Process()]
    assert machine.run(TICK) == Stop(Reason.DIED)


def test_memory_adds_up_but_shared_pages_do_not(machine):
    machine.children = [Process(mb=30, shared_mb=60) for _ in range(3)]
    assert machine.run(1, share=0) is None
    machine.kernel.mb = 11
    assert machine.run(TICK) == Stop(Reason.MEMORY, 100)


def test_a_step_that_finds_too_much_memory_in_use_is_blamed_only_if_it_adds_more(machine):
    machine.kernel.mb = 150
    assert (machine.begin_step(), machine.run(1)) == (None, None)
    machine.kernel.mb += 11
    assert machine.run(TICK) == Stop(Reason.MEMORY, 100)


@pytest.mark.parametrize("is_short", [False, True])
def test_above_twice_the_limit_a_lasting_step_or_more_growth_is_stopped(machine, is_short):
    machine.kernel.mb = 250
    assert machine.begin_step() is None
    machine.kernel.mb += 11 * is_short
    assert (machine.begin_step() if is_short else machine.run(TICK)) == Stop(Reason.MEMORY, 100)


@pytest.mark.parametrize(("children", "threads", "is_stopped"), [(3, 1, 0), (4, 1, 1), (0, 32, 0), (0, 33, 1)])
def test_eight_threads_count_as_a_process(machine, children, threads, is_stopped):
    machine.kernel.thread_count, machine.children = threads, [Process() for _ in range(children)]
    assert machine.run(TICK) == (Stop(Reason.PROCESSES, 4) if is_stopped else None)


def test_a_step_that_fills_the_folder_is_stopped(machine):
    (machine.folder / "large").write_bytes(b"x" * (3 * MB // 2))
    assert machine.run(TICK) == Stop(Reason.DISK, 1)
