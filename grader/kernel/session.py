"""One kernel, from its folder being laid out to its being removed."""

import contextlib
import hashlib
import json
import os
import secrets
import signal
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from jupyter_client.connect import write_connection_file

from bayesgrade.disk import write
from bayesgrade.errors import GraderError
from bayesgrade.kernel.client import Client
from bayesgrade.kernel.inside.job import CONNECTION, JOB, JOURNAL, LOG, PLANS, TEMP, WORK
from bayesgrade.kernel.inside.runner import Plan
from bayesgrade.kernel.journal import Journal, read_journal
from bayesgrade.kernel.launcher import START_SECONDS, Launcher, last_words
from bayesgrade.kernel.watchdog import DIED, TICK, Watchdog
from bayesgrade.limits import Limits

GARBLED = "sent a message that cannot be read"


@dataclass(frozen=True)
class Setup:
    """What a kernel gets besides the cells. None of it is an expected value."""

    limits: Limits = field(default_factory=Limits)
    seed: int = 0
    plans: Mapping[str, Plan] = field(default_factory=dict)
    files: Mapping[str, bytes] = field(default_factory=dict)  # by path inside the working directory
    # By a cell's index: another `label`, and `data` if it is a script of the grader's (see `Kernel.obey`).
    orders: Mapping[int, dict[str, Any]] = field(default_factory=dict)


class Lost(Exception):
    """The kernel died or had to be killed. The message completes "the step ..."."""


class Session:
    journal: Journal  # read on leaving
    exit_code: int | None  # None if the warm parent died
    stopped_at: int | None = None  # the journal's size when the watchdog found a limit passed

    def __init__(self, launcher: Launcher, setup: Setup, skip: Mapping[str, str]) -> None:
        self.launcher, self.setup, self.skip = launcher, setup, skip

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as stack:
            folder = self.launcher.new_folder()
            connection = self._lay_out(folder)
            file = stack.enter_context(open(folder / JOURNAL, "w+b"))
            kernel = self.launcher.start(folder)
            stack.callback(lambda: setattr(self, "exit_code", kernel.close()))
            stack.callback(self._read, file)
            stack.callback(kernel.kill)
            self.client = Client(connection, self.setup.limits)
            stack.callback(self.client.close)
            self.watchdog = Watchdog(kernel, folder, Limits())
            self.watchdog.allow(START_SECONDS, START_SECONDS)
            try:
                self._await(self.client.connect())
            except Lost as lost:
                raise GraderError(f"A kernel would not start: {last_words(folder / LOG) or f'it {lost}'}") from None
            self.watchdog.limits = self.setup.limits
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    def run(self, request: dict[str, Any], step_seconds: float, seconds: float, outputs: Sequence[Any] = ()) -> Any:
        """Send one request, and return the reply. It comes from the kernel, so it may hold anything."""
        self.watchdog.allow(step_seconds, seconds)
        return self._await(self.client.run(request, outputs))

    def _await(self, future: Future[Any]) -> Any:
        while not wait([future], TICK).done:
            if (why := self.watchdog.look()) and not future.done():
                self.stopped_at = None if why == DIED else self.watchdog.journal_size
                raise Lost(why)
        if future.exception():
            raise Lost(GARBLED)
        return future.result()

    def _read(self, file: Any) -> None:
        if self.stopped_at is not None:  # steps begun between then and the kill are not to blame
            file.truncate(self.stopped_at)
        steps = {question: len(plan) for question, plan in self.setup.plans.items()}
        self.journal = read_journal(file, steps, self.setup.limits)

    def _lay_out(self, folder: Path) -> dict[str, Any]:
        setup = self.setup
        (folder / TEMP).mkdir()
        (folder / WORK).mkdir()
        for name, data in setup.files.items():
            path = Path(os.path.normpath(folder / WORK / name))
            if path.is_relative_to(folder / WORK):
                with contextlib.suppress(FileExistsError, NotADirectoryError, IsADirectoryError):  # names that clash
                    write(path, data)
        seed = hashlib.sha256(f"kernel {setup.seed}".encode()).hexdigest()  # the seed itself may be secret
        (folder / JOB).write_text(json.dumps({"seed": seed, "limits": asdict(setup.limits), "skip": self.skip}))
        (folder / PLANS).write_text(json.dumps(setup.plans))
        transport, ip = ("tcp", "127.0.0.1") if os.name == "nt" else ("ipc", str(folder / "k"))
        key = secrets.token_hex(16).encode()
        return dict(write_connection_file(str(folder / CONNECTION), ip=ip, key=key, transport=transport)[1])

    def cause(self, lost: Lost) -> str:
        """Why the kernel was lost, in words for the student."""
        if self.journal.lost or str(lost) != DIED:
            return self.journal.lost or str(lost)
        if self.exit_code is not None and self.exit_code < 0:
            return f"crashed Python ({signal.strsignal(-self.exit_code)})"
        return f"ended Python with exit code {self.exit_code}"
