"""Holds a kernel's whole process tree to the limits, from outside."""

import contextlib
import os
import time
from pathlib import Path

import psutil

from ..errors import GraderError
from ..limits import MB, Limits
from ..protocol.stops import Reason, Stop
from .inside.job import JOURNAL
from .inside.system import disk_mb
from .launcher import KernelProcess

TICK = 0.1  # seconds between looks
WALL_FACTOR = 50  # a step that gets under a fiftieth of a core means that the machine is too busy


class Watchdog:
    """Measures a kernel against the limits. Time is CPU time plus time asleep, so waiting for a core is free."""

    def __init__(self, kernel: KernelProcess, folder: Path, limits: Limits) -> None:
        self.kernel, self.folder, self.limits = kernel, folder, limits
        self.spent = self.cpu = 0.0
        self.journal_size = -1
        self.step_start = self.step_clock = 0.0
        self.usage = self.step_usage = [0.0] * 3  # each gauge at the last look, and when the step was first seen

    def allow(self, step_seconds: float, seconds: float) -> None:
        """Set the time for each step of the next request, and for all of it."""
        self.step_seconds, self.seconds, self.start = step_seconds, seconds, self.spent
        self.journal_size = -1

    def look(self) -> Stop | None:
        """Why the current step must be stopped, if it must."""
        cpu, memory, threads, unlinked = 0.0, 0, 0, 0
        alive = running = False
        processes = self.kernel.processes()
        for process in processes:
            with contextlib.suppress(psutil.Error), process.oneshot():
                alive |= process.pid == self.kernel.pid and process.status() != psutil.STATUS_ZOMBIE
                running = running or _is_running(process)
                cpu += sum(process.cpu_times()[:4])
                threads += process.num_threads()
                memory += process.memory_info().rss
                unlinked += _unlinked_bytes(process.pid)
        if not alive:
            return Stop(Reason.DIED)
        if memory > self.limits.memory_mb * MB:  # forks share most of their pages: count those once
            memory = sum(map(_own_memory, processes))
        self.spent += max(cpu - self.cpu, 0 if running else TICK)
        self.cpu = cpu

        limits = self.limits
        gauges = [
            (memory / MB, limits.memory_mb, Reason.MEMORY),
            (max(len(processes), threads / 8), limits.processes, Reason.PROCESSES),
            (disk_mb(self.folder, 2 * limits.disk_mb) + unlinked / MB, limits.disk_mb, Reason.DISK),
        ]
        earlier, self.usage = self.usage, [used for used, _, _ in gauges]
        if is_new := (size := _size(self.folder / JOURNAL)) != self.journal_size:  # a new step has begun
            self.journal_size, self.step_start, self.step_clock = size, self.spent, time.monotonic()
            self.step_usage = self.usage
        for (used, limit, why), before, last in zip(gauges, self.step_usage, earlier, strict=True):
            # A step that finds the limit already passed is not to blame unless it goes on adding.
            adds = used > limit and used - before > limit / 10
            # Above twice the limit, a step is also blamed if it lasts a whole tick, or if short steps keep adding.
            lasts = not is_new and used > 2 * limit
            run_adds = last > 2 * limit and used - last > limit / 10
            if adds or lasts or run_adds:
                return Stop(why, limit)
        for start, seconds in [(self.step_start, self.step_seconds), (self.start, self.seconds)]:
            if self.spent - start > seconds:
                return Stop(Reason.TIME, seconds)
        if time.monotonic() - self.step_clock > WALL_FACTOR * max(self.step_seconds, 5):
            raise GraderError("The machine is too busy to run this notebook.")
        return None


def _is_running(process: psutil.Process) -> bool:
    """Whether any of its threads is running or waits for a core. Only Linux reports threads other than the first."""
    working = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    if process.status() in working:
        return True
    with contextlib.suppress(psutil.Error):
        return psutil.LINUX and any(psutil.Process(thread.id).status() in working for thread in process.threads())
    return False


def _size(path: Path) -> int:
    with contextlib.suppress(OSError):
        return path.lstat().st_size
    return 0


def _own_memory(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):
        with contextlib.suppress(psutil.AccessDenied):
            info = process.memory_full_info()
            return getattr(info, "pss", info.uss)
        return process.memory_info().rss
    return 0


def _unlinked_bytes(pid: int) -> int:
    """The size of the process's deleted but open files, which take up the disk without being in any folder."""
    total = 0
    with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                total += info.st_blocks * 512 if (info := entry.stat()).st_nlink == 0 else 0
    return total
