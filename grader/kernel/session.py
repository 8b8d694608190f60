"""One kernel, from its folder being laid out to its being removed."""

import contextlib
import os
import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from jupyter_client.connect import write_connection_file

from ..digest import digest_of
from ..disk import write
from ..errors import GraderError
from ..limits import Limits
from ..notebook.model import Task
from ..notebook.set_up import SUFFIX
from ..protocol.messages import dump
from ..protocol.places import StepId
from ..protocol.plan import Plan
from ..protocol.requests import CellOrder, JobSettings, LeftOut, Request
from ..protocol.stops import Reason, Stop
from .client import Client
from .inside.job import CONNECTION, JOB, JOURNAL, LOG, TEMP, WORK
from .journal import Journal
from .launcher import START_SECONDS, KernelProcess, Launcher, last_words
from .watchdog import TICK, Watchdog


@dataclass(frozen=True)
class Setup:
    """What a notebook is run with, besides its cells. No expected value in it reaches the kernel."""

    limits: Limits = field(default_factory=Limits)
    seed: int = 0
    plans: Mapping[str, Plan] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)  # by path inside the working directory
    supplied: Mapping[str, bytes] = field(default_factory=dict)  # the instructor's, which `files` may hold
    given: Collection[str] = ()  # the source of the instructor's cells, where the starter has another
    # By a cell's index: its `id` if that is not its place, and any `action` to carry out instead of running it.
    orders: Mapping[int, CellOrder] = field(default_factory=dict)
    tasks: Sequence[Task] = ()
    prose: Sequence[str] = ()  # the lesson's Markdown cells
    hidden: Collection[str] = ()  # questions to ask last, so that no answer to another can carry their inputs
    last_only: Collection[tuple[str, str]] = ()  # a question and a name whose value at its task's end does not count
    is_right: Callable[[str, list[Any]], bool] = lambda question, answers: False
    # The steps of a question's plan that cannot change its score once these have failed.
    needless: Callable[[str, Collection[int]], Collection[int]] = lambda question, failed: ()


def job_settings(setup: Setup) -> JobSettings:
    seed = digest_of(f"kernel {setup.seed}".encode(), 64)  # the seed itself may be secret
    names = [task.name for task in setup.tasks]
    draws = any(step.is_cell_figure for plan in setup.plans.values() for step in plan)
    return JobSettings(seed, asdict(setup.limits), [], [], names, list(setup.files), draws)


class Lost(Exception):
    """The kernel died or had to be killed."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class Session:
    exit_code: int | None  # None if the warm parent died
    stopped_at: int | None = None  # the journal's size when the watchdog found a limit passed
    is_finished = False
    is_parent = False

    def __init__(self, launcher: Launcher, setup: Setup, left_out: list[LeftOut], end_threads: list[StepId]) -> None:
        self.launcher, self.setup, self.left_out, self.end_threads = launcher, setup, left_out, end_threads
        self.journal = Journal(setup.limits)

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            folder = self.new_folder()
            connection = self._write_job(folder)
            self.file = stack.enter_context(open(folder / JOURNAL, "w+b"))
            kernel = self.kernel = self.start(folder)
            stack.callback(lambda: setattr(self, "exit_code", kernel.close()))
            stack.callback(self._read_rest)
            stack.callback(kernel.kill)
            self.client = Client(connection, self.setup.limits)
            stack.callback(self.client.close)
            self.watchdog = Watchdog(kernel, folder, Limits())
            self.watchdog.allow(START_SECONDS, START_SECONDS)
            try:
                self._await(self.client.connect())
            except Lost as lost:
                raise GraderError(
                    f"A kernel would not start: {last_words(folder / LOG) or f'it {lost.stop}'}"
                ) from None
            self.watchdog.limits = self.setup.limits
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def run(self, request: Request, step_seconds: float, seconds: float, outputs: Sequence[Any] = ()) -> Any:
        """Send one request, and return the reply. It comes from the kernel, so it may hold anything."""
        self.watchdog.allow(step_seconds, seconds)
        reply = self._await(self.client.run(request, outputs))
        self.journal.read(self.file)
        return reply

    def finish(self) -> None:
        """Takes in the last of the journal, and pauses the kernel. Nothing that it does later can reach a result."""
        self.kernel.set_paused(True)
        self.journal.read(self.file)
        self.is_finished = True

    def run_afterwards(self, request: Request, seconds: float) -> Any:
        """Like `run`, for a finished kernel. Its outputs and its journal are not read."""
        self.watchdog.allow(seconds, seconds)
        self.kernel.set_paused(False)
        try:
            return self._await(self.client.run(request, ()))
        finally:
            self.kernel.set_paused(True)

    def _await(self, future: Future[Any]) -> Any:
        while not wait([future], TICK).done:
            if (why := self.watchdog.look()) and not future.done():
                self.stopped_at = None if why.reason is Reason.DIED else self.watchdog.journal_size
                raise Lost(why)
        if future.exception():
            raise Lost(Stop(Reason.GARBLED))
        return future.result()

    def _read_rest(self) -> None:
        if self.is_finished:
            return
        if self.stopped_at is not None:  # steps begun between then and the kill are not to blame
            self.file.truncate(self.stopped_at)
        self.journal.read(self.file)

    def new_folder(self) -> Path:
        self.write_files(folder := self.launcher.new_folder())
        return folder

    def start(self, folder: Path) -> KernelProcess:
        return self.launcher.start(folder)

    def write_files(self, folder: Path) -> None:
        (folder / TEMP).mkdir()
        (folder / WORK).mkdir()
        for name, data in self.setup.files.items():
            path = Path(os.path.normpath(folder / WORK / name))
            if path.is_relative_to(folder / WORK) and path.suffix.lower() != SUFFIX:  # a handout's code never runs here
                with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):  # names that clash
                    write(path, data)

    def _write_job(self, folder: Path) -> dict[str, Any]:
        job = job_settings(self.setup)._replace(left_out=self.left_out, end_threads=self.end_threads)
        (folder / JOB).write_text(dump(job._replace(is_parent=self.is_parent)))
        transport, ip = ("tcp", "127.0.0.1") if os.name == "nt" else ("ipc", str(folder / "k"))
        key = secrets.token_hex(16).encode()
        return dict(write_connection_file(str(folder / CONNECTION), ip=ip, key=key, transport=transport)[1])

    def cause(self, lost: Lost) -> Stop:
        """Why the kernel was lost, now that it has ended."""
        limits = {Reason.MEMORY: self.setup.limits.memory_mb, Reason.DISK: self.setup.limits.disk_mb}
        if reason := self.journal.lost:
            return Stop(reason, limits.get(reason, 0))
        return Stop(Reason.DIED, self.exit_code or 0) if lost.stop.reason is Reason.DIED else lost.stop
