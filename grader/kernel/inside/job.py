"""What a kernel is asked to do, and the journal in which it reports.

The journal is a file of JSON lines, since a message sent just before a crash would be lost. `kernel/journal.py` reads
it, and lists the events. A statement's step id reads "cell 3, line 5#0".
"""

import json
import os
import sys
from pathlib import Path
from time import thread_time
from typing import Any, NoReturn

from ...compat import Incompatible
from ...limits import MB, Limits
from ...protocol.stops import Reason
from .system import disk_mb

JOB, JOURNAL, CONNECTION, LOG = "job.json", "journal", "kernel.json", "log"
WORK, TEMP = "work", "tmp"
REFUSAL = "refusal"  # in the root: why the warm parent cannot serve


def folder_environment(folder: Path) -> dict[str, str]:
    """Points everything that a kernel saves into its own folder."""
    names = ["HOME", "USERPROFILE", "TMPDIR", "TEMP", "IPYTHONDIR", "XDG_CACHE_HOME"]
    return dict.fromkeys(names, str(folder / TEMP))


class Job:
    def __init__(self, folder: Path) -> None:
        settings = json.loads((folder / JOB).read_bytes())
        self.seed: str = settings["seed"]
        self.limits = Limits(**settings["limits"])
        self.skip: dict[str, str] = settings["skip"]  # steps that lost an earlier kernel, and how
        self.end_threads: list[str] = settings["end_threads"]  # steps whose threads may not outlive them
        self.names: list[str] = settings["names"]  # the graded ones
        self.files: list[str] = settings["files"]
        self.journal = os.open(folder / JOURNAL, os.O_WRONLY | os.O_APPEND)
        self.pid, self.folder = os.getpid(), folder
        self.measure_disk()

    def report(self, *event: Any) -> None:
        if os.getpid() != self.pid:  # a fork that ran on past its work
            os._exit(0)
        os.write(self.journal, f"\n{json.dumps(event)}\n".encode())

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
        self.report("fault", *fault.args)
        os.write(2, f"{fault}\n".encode(errors="replace"))  # the log, which is read if a kernel does not start
        os._exit(1)

    def give_up(self, why: Reason) -> NoReturn:
        self.report("lost", why)
        os._exit(1)
