"""Runs jobs that may loop, crash or exhaust memory, in worker processes that are replaced when they do."""

import contextlib
import multiprocessing
import os
import signal
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

import psutil

from ..authoring.authored import Authored
from ..authoring.solution import running_solution
from ..errors import GraderError, UserError
from ..kernel.inside.system import die_with
from ..limits import MB

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")
TICK = 0.05  # seconds between looks at the workers
IDLE = 20  # a job that waits, and so uses no processor time, gets this many times as long


@dataclass(frozen=True)
class Pool:
    exercise: Authored
    jobs: int

    def map(self, work: Callable[[Item], Outcome], items: Sequence[Item], seconds: float) -> list[Outcome | None]:
        """`work` of each item, with the solution loaded. None where it passed a limit, or crashed."""
        outcomes: list[Outcome | None] = [None] * len(items)
        pending, workers = deque(enumerate(items)), list[_Worker]()
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                while pending or workers:
                    while len(workers) < min(self.jobs, len(pending)):
                        workers.append(_Worker(self.exercise, work, folder))
                    ready = wait([worker.pipe for worker in workers], TICK)
                    for worker in list(workers):
                        goes_on = worker.serve(outcomes, pending) if worker.pipe in ready else worker.within(seconds)
                        if not goes_on:
                            workers.remove(worker)
                            worker.end()
            finally:
                for worker in workers:
                    worker.end()
        return outcomes


class _Worker:
    def __init__(self, exercise: Authored, work: Callable[[Any], Any], folder: str) -> None:
        context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        self.pipe, theirs = context.Pipe()
        self.child = context.Process(target=_work, args=(exercise, work, theirs, folder, os.getpid()))
        self.child.start()
        theirs.close()
        self.process, self.memory = psutil.Process(self.child.pid), exercise.limits.memory_mb * MB
        self.job: int | None = None
        self.began = (0.0, 0.0)

    def serve(self, outcomes: list[Any], pending: deque[tuple[int, Any]]) -> bool:
        """Take the worker's message, and give it the next job. False once it has died or is not needed."""
        try:
            outcome = self.pipe.recv()
        except (EOFError, OSError):
            if self.job is None:
                raise GraderError("A worker process died before its first job.") from None
            return False
        if isinstance(outcome, Exception):
            raise outcome
        if self.job is not None:
            outcomes[self.job] = outcome
        if not pending:
            return False
        self.job, item = pending.popleft()
        self.began = self._clocks()
        self.pipe.send(item)
        return True

    def within(self, seconds: float) -> bool:
        if self.job is None:
            return True
        try:
            used, waited = (now - then for now, then in zip(self._clocks(), self.began, strict=True))
            return used <= seconds and waited <= IDLE * seconds and self.process.memory_info().rss <= self.memory
        except psutil.Error:
            return False

    def end(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in self.process.children(recursive=True):
                process.kill()
        self.child.kill()
        self.child.join()
        self.pipe.close()

    def _clocks(self) -> tuple[float, float]:
        return sum(self.process.cpu_times()[:2]), time.monotonic()


def _work(exercise: Authored, work: Callable[[Any], Any], pipe: Connection, folder: str, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = folder  # which the parent removes, however this process ends
    if sys.platform == "linux":
        import resource

        die_with(parent)
        # One huge array can fill the memory between two of the parent's checks.
        most = psutil.Process().memory_info().vms + 2 * exercise.limits.memory_mb * MB
        with contextlib.suppress(ValueError):  # a lower limit holds already
            resource.setrlimit(resource.RLIMIT_AS, (most, most))
    try:
        with running_solution(exercise, exercise.private_seed):
            pipe.send(None)
            while True:
                pipe.send(work(pipe.recv()))
    except (UserError, GraderError) as error:
        pipe.send(error)
    except Exception as error:  # a fault of ours must not count as a mutant's crash
        pipe.send(GraderError(f"A fault in bayesgrade while verifying: {error!r}"))
