"""Runs an author's code in subprocesses, which are stopped if it loops or exhausts memory.

Keys, known mistakes and `verify` all go through here, so the process that judges students never changes for them.
"""

import ast
import contextlib
import faulthandler
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import psutil

from ..errors import GraderError
from ..exercise import reads
from ..limits import MB
from ..notebook import analysis
from . import pickling, worker
from .folder import LIBRARIES, ExerciseFolder
from .worker import Jobs

T = TypeVar("T")
TICK = 0.01  # seconds between looks at the workers
IDLE = 20  # a job that waits, and so uses no processor time, gets this many times as long
# multiprocessing's "spawn" would run the caller's script a second time.
START = f"""import pickle, sys
sys.path[:] = sys.argv[1:]
import {worker.__name__} as worker
worker.main(*pickle.load(sys.stdin.buffer))"""


def run(exercise: ExerciseFolder, work: Callable[[], T], *files: str) -> T:
    """The result of `work`, called in a subprocess. It runs the solution and these other files of the author's."""
    return run_jobs(Jobs(exercise, lambda _: work(), [None], files=files))[0]


def run_jobs(jobs: Jobs, processes: int = 1, meanwhile: Callable[[], None] = lambda: None) -> list[Any]:
    """Each job's outcome. If the jobs have `seconds`, one that passes a limit or crashes has the outcome None."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        root, workers = Path(name), list[_Worker]()
        try:
            while (waiting := jobs.items and not (root / f"{len(jobs.items) - 1}.taken").exists()) or workers:
                while waiting and len(workers) < min(processes, len(jobs.items)):
                    workers.append(_Worker(jobs, Path(tempfile.mkdtemp(dir=root))))
                time.sleep(TICK)
                meanwhile()
                for ended in [it for it in workers if not it.may_go_on()]:
                    workers.remove(ended)
                    ended.kill()
                    ended.report()
        finally:
            for running in workers:
                running.kill()
        return [pickling.load(root / f"{number}.outcome") for number in range(len(jobs.items))]


class _Worker:
    """The parent's view of one subprocess."""

    def __init__(self, jobs: Jobs, folder: Path) -> None:
        self.jobs, self.exercise, self.folder = jobs, jobs.exercise, folder
        arguments = (jobs, folder, os.getpid(), reads.is_recording())
        if _can_fork():
            _import_libraries(jobs.exercise, jobs.files)
            faulthandler.cancel_dump_traceback_later()  # a child would wait for ever on a timer that it inherits
            self.process = psutil.Process(os.fork() or worker.main(*arguments))
        else:
            with tempfile.TemporaryFile() as given:
                given.write(pickling.dumps(arguments))
                given.seek(0)
                command = [sys.executable, "-P", "-c", START, *map(str, sys.path)]
                self.process = psutil.Popen(command, stdin=given, stdout=subprocess.DEVNULL)

    def may_go_on(self) -> bool:
        """Whether it is running, and within its limits."""
        try:
            if self.process.status() == psutil.STATUS_ZOMBIE:
                return False
            if not self.jobs.seconds or not (starts := self._text(worker.STARTS).split("\n")[:-1]):
                return True
            pid, used, began = map(float, starts[-1].split())
            process = psutil.Process(int(pid))  # on Windows, a child of the one that was started
            return (
                sum(process.cpu_times()[:2]) - used <= self.jobs.seconds
                and time.time() - began <= IDLE * self.jobs.seconds
                and process.memory_info().rss <= self.exercise.limits.memory_mb * MB
            )
        except psutil.Error:
            return False

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in [*self.process.children(recursive=True), self.process]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()

    def report(self) -> None:
        """Pass on what it printed and opened, and raise the error that ended it."""
        printed = self._text(worker.PRINTED).splitlines()
        # Each process runs the author's files again, and prints the same again.
        sys.stderr.writelines(f"{line}\n" for line in printed if line not in self.exercise.printed)
        self.exercise.printed.update(printed)
        limits, _, stack = self._text(worker.OVERDUE).partition("Timeout (")  # as faulthandler begins
        if report := pickling.load(self.folder / worker.REPORT):
            error, opened = report
            reads.add(opened)
            if error:
                raise error
        elif stack:
            raise self.exercise.error(_frames(stack), limits.splitlines()[-1])
        elif not (self.folder / worker.STARTS).exists():
            raise GraderError("A worker process died before its first job.")
        elif not self.jobs.seconds:
            crash = "the process that ran this crashed, or ran out of memory."
            raise self.exercise.error(_frames(self._text(worker.CRASH)), crash)

    def _text(self, name: str) -> str:
        return (self.folder / name).read_text("utf-8", "replace") if (self.folder / name).exists() else ""


def _can_fork() -> bool:
    """Another thread of the program may hold a lock that the child needs. Jupyter's own threads are all daemons."""
    others = (thread for thread in threading.enumerate() if thread is not threading.current_thread())
    return sys.platform == "linux" and all(thread.daemon for thread in others)


def _import_libraries(exercise: ExerciseFolder, files: Sequence[str]) -> None:
    """Import here what each forked process would otherwise import again. They report any fault in these files."""
    statements = exercise.statements
    for name in files:
        with contextlib.suppress(Exception):
            statements += ast.parse(exercise.own_file(name).read_bytes()).body
    for node in statements:
        if isinstance(node, ast.Import | ast.ImportFrom) and analysis.imports(node) <= LIBRARIES:
            with contextlib.suppress(Exception):
                exec(ast.unparse(node), {})


def _frames(stack: str) -> list[tuple[str, int]]:
    """The files and lines in faulthandler's text, which has the innermost first and escapes all but ASCII."""
    stack = re.sub(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})", lambda it: chr(int(it[1][1:], 16)), stack)
    return [(file, int(line)) for file, line in reversed(re.findall(r'File "(.*)", line (\d+)', stack))]
