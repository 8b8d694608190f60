"""What a kernel is asked to do, and the journal in which it reports.

The journal is a file of JSON lines, since a message sent just before a crash would be lost.
`protocol/events.py` lists the events, and `kernel/journal.py` reads them.
"""

import json
import os
import sys
from pathlib import Path
from time import thread_time
from typing import NoReturn

from ...compat import Incompatible
from ...limits import MB, Limits
from ...protocol.events import Event, GaveUp, LibraryFailed, StepBegun
from ...protocol.messages import dump_message, load
from ...protocol.places import StepId
from ...protocol.requests import JobSettings
from ...protocol.stops import Reason, Stop
from .system import disk_mb

JOB, JOURNAL, CONNECTION, LOG = "job.json", "journal", "kernel.json", "log"
WORK, TEMP = "work", "tmp"
FORKS = "forks"  # beside a set-up parent's folder: its socket
REFUSAL = "refusal"  # in the root: why the warm parent cannot serve
UNCONFINED = "unconfined"  # or what the machine lacks for a sandbox


def folder_environment(folder: Path) -> dict[str, str]:
    """Points everything that a kernel saves into its own folder."""
    names = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "IPYTHONDIR", "XDG_CACHE_HOME"]
    return dict.fromkeys(names, str(folder / TEMP))


class Job:
    def __init__(self, folder: Path) -> None:
        self.settings: JobSettings = load(JobSettings, json.loads((folder / JOB).read_bytes()))
        self.limits = Limits(**self.settings.limits)
        self.left_out: dict[StepId, Stop] = dict(self.settings.left_out)
        self.journal = os.open(folder / JOURNAL, os.O_WRONLY | os.O_APPEND)
        self.pid, self.folder = os.getpid(), folder
        self.measure_disk()

    def report(self, event: Event) -> None:
        if os.getpid() != self.pid:  # a fork that ran on past its work
            os._exit(0)
        os.write(self.journal, f"\n{dump_message(event)}\n".encode())

    def begin(self, step: StepId) -> bool:
        """Report that a step begins, unless it is to be left out. Returns whether to run it."""
        if step not in self.left_out:
            self.report(StepBegun(step))
        return step not in self.left_out

    def check_memory(self) -> None:
        """Give up a kernel that the last step made too large, before a later step is blamed for it."""
        if sys.platform == "linux":
            import resource

            if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 > self.limits.memory_mb * MB:
                self.give_up(Reason.MEMORY)

    def check_disk(self, seconds: float) -> None:
        """Gives up a kernel whose last statement filled the disk, which can happen between the watchdog's checks."""
        if seconds > self.worth_measuring:
            before, limit = self.disk_used, self.limits.disk_mb
            self.measure_disk()
            if self.disk_used > max(limit, before + limit / 100):
                self.give_up(Reason.DISK)

    def measure_disk(self) -> None:
        start = thread_time()
        self.disk_used = disk_mb(self.folder, 2 * self.limits.disk_mb)
        self.worth_measuring = max(0.001, 10 * (thread_time() - start))  # a shorter statement writes little

    def report_fault(self, fault: Incompatible) -> NoReturn:
        """End the kernel over a fault of ours, so that the notebook gets no score."""
        self.report(LibraryFailed(*fault.args))
        os.write(2, f"{fault}\n".encode(errors="replace"))  # the log, which is read if a kernel does not start
        os._exit(1)

    def give_up(self, why: Reason) -> NoReturn:
        self.report(GaveUp(why))
        os._exit(1)
