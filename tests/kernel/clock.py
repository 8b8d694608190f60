"""A fake clock for real kernels: a notebook is charged only the time that it asks for, however busy the machine is.

Use the `clock` fixture, and put the expressions below in the notebook. They signal through files in its folder.
"""

import math

import psutil

from bayesgrade.kernel.inside.job import WORK
from bayesgrade.kernel.watchdog import TICK, Watchdog

# True, and from here on this kernel is charged its real time. For code that never ends.
REAL_TIME = "open('real-time', 'w')"


def spend(seconds):
    """An expression that takes this long, by the watchdog's clock and by the one that ends a batch of cells."""
    code = (
        f"import os, time; open(name := 'spend-{seconds}', 'w').close()\n"
        "while os.path.exists(name): time.sleep(0.001)\n"
        f"time.monotonic = lambda real=time.monotonic: real() + {seconds}"
    )
    return f"exec({code!r}, {{}})"


FOREVER = spend(math.inf)


class FakeClockWatchdog(Watchdog):
    def __init__(self, kernel, folder, limits):
        super().__init__(_Kernel(kernel), folder, limits)
        self.owed = None  # the seconds of the present `spend` that are still to be charged

    def look(self):
        work = self.folder / WORK
        self.kernel.is_real = (work / "real-time").exists()
        if flag := next(work.glob("spend-*"), None):
            if self.owed is None:  # this look is free, so that the step is seen before it is charged
                self.owed = float(flag.name.removeprefix("spend-"))
            elif self.owed:
                charge = min(self.owed, self.step_seconds + TICK)
                self.kernel.cpu += charge
                self.owed -= charge
            else:
                self.owed = None
                flag.unlink()
        return super().look()


class _Kernel:
    def __init__(self, real):
        self.real, self.pid, self.cpu, self.is_real = real, real.pid, 0.0, False

    def processes(self):
        found = self.real.processes()
        return found if self.is_real else [_Process(it, self.cpu if it.pid == self.pid else 0) for it in found]


class _Process:
    """A real process, except that it is never asleep and has used the given CPU time."""

    def __init__(self, real, cpu):
        self.real, self.cpu = real, cpu

    def __getattr__(self, name):
        return getattr(self.real, name)

    def cpu_times(self):
        return [self.cpu]

    def status(self):
        return psutil.STATUS_ZOMBIE if self.real.status() == psutil.STATUS_ZOMBIE else psutil.STATUS_RUNNING
