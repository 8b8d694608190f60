"""Runs the instructor's leading cells once in each worker, and forks that worker's kernels after them.

The cells run in a kernel like any other, under the same limits, which then becomes a *set-up parent*. It has one fork
at a time, in a new folder at the same path, so a path that the set-up kept stays right. A student's own files are empty
while the set-up runs. Wherever a fork might differ from a kernel that ran the cells itself, such a kernel is used.
inside/set_up_parent.py is the other half.
"""

import contextlib
import os
import re
import socket
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ..errors import GraderError
from ..protocol.actions import Action
from ..protocol.messages import dump
from ..protocol.requests import BecomeParent, CellOrder
from .inside import system
from .inside.job import FORKS, WORK
from .launcher import ForkedKernel, KernelProcess, Launcher
from .saved_folder import ANY_USE, FileWatch, SavedFolder
from .session import Lost, Session, Setup, job_settings

SHORTEST = 0.1  # seconds that a set-up must take to be worth sharing
MOST_PARENTS = 3  # that a worker keeps
MOST_FAILURES = 4  # set-ups that a worker runs in vain before it stops trying
READY_SECONDS = 30
STARTS = (Action.START_NBGRADER, Action.START_OTTER, Action.REPORT)
# Code that may read the clock, its process's id or a file's size or age, or that may hold on to the event loop.
UNREPEATABLE = re.compile(
    r"""\b(time|perf_counter|monotonic|process_time|thread_time|timeit|default_timer|clock_gettime|localtime|gmtime
          |ctime|asctime|now|utcnow|today|getpid|getsize|get[acm]time|l?stat|urandom|uuid[14])(_ns)?\(
    | \btime\.strftime | ['"](now|today)['"] | \bfrom\s+(time|timeit)\s+import\b.*\bas\b | %time | %\(asctime
    | \b(asyncio|await|tornado)\b""",
    re.VERBOSE,
)


class Ran(NamedTuple):
    """What the grader knows of each cell of a set-up."""

    outputs: list[dict[str, Any]]
    is_quick: bool


RunSetUp = Callable[[Session], list[Ran]]  # raises Lost


class Unshareable(Exception):
    """The set-up is too quick to be worth sharing, or a fork of it might not be like a kernel of its own."""


class SharedSetUps:
    """A launcher's set-up parents. Each forked worker has its own."""

    def __init__(self, launcher: Launcher, starter: Collection[str]) -> None:
        self.launcher, self.starter = launcher, starter
        self.parents: dict[object, SetUpParent] = {}  # those without a fork, the longest idle first
        self.seen: set[object] = set()
        self.failed: set[str] = set()

    def leading(self, setup: Setup, orders: Iterable[CellOrder]) -> list[CellOrder]:
        """The first of a notebook's cells, as far as they are the instructor's and end no task."""
        given = {*self.starter, *setup.given}
        return list(
            takewhile(lambda it: it.action in STARTS if it.action else it.source in given and not it.ends, orders)
        )

    @contextmanager
    def forked(self, setup: Setup, orders: list[CellOrder], run: RunSetUp) -> Iterator["ForkedSession | None"]:
        """A kernel that has these cells behind it, if there can be one. `run` may be asked to run them first."""
        if all(order.action for order in orders):
            yield None
            return
        supplied = {name: data for name, data in setup.supplied.items() if setup.files.get(name) == data}
        cells = dump(orders)
        key = cells, dump(job_settings(setup)), frozenset(supplied.items())
        parent = self.parents.pop(key, None)
        if parent and not parent.saved.is_intact():
            parent.close()
            parent = None
        if not parent and cells not in self.failed and self._is_worth_trying(key, setup, supplied):
            try:
                parent = SetUpParent(self.launcher, setup, supplied, orders, run)
            except (Unshareable, Lost, GraderError, OSError):
                self.failed.add(cells)
        with ExitStack() as stack:
            session = None
            if parent:
                stack.callback(self._keep, key, parent)
                try:
                    session = stack.enter_context(ForkedSession(parent, setup))
                except (GraderError, OSError, ValueError):
                    self.failed.add(cells)
            yield session

    def _is_worth_trying(self, key: object, setup: Setup, supplied: Mapping[str, bytes]) -> bool:
        """Once the data has a parent, a notebook that begins otherwise gets one only if it is not the first."""
        is_rare = key not in self.seen and any(it.supplied == supplied for it in self.parents.values())
        self.seen.add(key)
        has_plain_names = all(os.path.normpath(name) == name and name[0] != "/" for name in setup.files)
        return not is_rare and has_plain_names and len(self.failed) < MOST_FAILURES

    def _keep(self, key: tuple[str, str, object], parent: "SetUpParent") -> None:
        system.remove(parent.folder)
        if key[0] in self.failed or self.parents.setdefault(key, parent) is not parent:
            parent.close()
        if len(self.parents) > MOST_PARENTS:
            self.parents.pop(next(iter(self.parents))).close()


@contextmanager
def sharing(launcher: Launcher, starter: Collection[str]) -> Iterator[None]:
    """Within, the launcher's notebooks share their set-up. `starter` is the source of the cells handed out."""
    shared = SharedSetUps(launcher, starter)
    if launcher.fork and launcher.mode != "user":  # an unprivileged user could not make its forks other users
        launcher.shared = shared
    try:
        yield
    finally:
        launcher.shared = None
        for parent in shared.parents.values():
            parent.close()


class SetUpParent:
    """A kernel that has run the set-up, and now only forks."""

    def __init__(
        self, launcher: Launcher, setup: Setup, supplied: Mapping[str, bytes], orders: list[CellOrder], run: RunSetUp
    ) -> None:
        self.supplied = supplied
        if any(UNREPEATABLE.search(order.source) for order in orders):
            raise Unshareable
        with ExitStack() as stack:
            self.outer = launcher.new_folder()
            stack.callback(system.remove, self.outer)
            self.folder = self.outer / "k"
            emptied = replace(setup, files={name: self.supplied.get(name, b"") for name in setup.files})
            self.session = stack.enter_context(_ParentSession(launcher, emptied, self.folder))
            paths = {name: self.folder / WORK / name for name in setup.files}
            self.own = {paths[name]: name for name in paths.keys() - supplied if paths[name].is_file()}
            modules = [paths[name] for name, data in self.supplied.items() if _is_unrepeatable(name, data)]
            with contextlib.closing(FileWatch([*self.own, *filter(Path.is_file, modules)], ANY_USE)) as untouched:
                self._run(run)
                if untouched.has_fired() or len(os.listdir(self.outer)) > 2:
                    raise Unshareable
            self.saved = SavedFolder(self.folder, self.outer / "saved", paths.values(), self.own)
            stack.callback(self.saved.watch.close)
            if not self.saved.is_intact():  # this file system cannot tell
                raise Unshareable
            system.remove(self.folder)
            self.close = stack.pop_all().close

    def _run(self, run: RunSetUp) -> None:
        session, watchdog = self.session, self.session.watchdog
        before = self._cpu()
        self.ran = deepcopy(run(session))
        self.spent = watchdog.spent + max(self._cpu() - watchdog.cpu, 0)
        journal = session.journal
        is_in_time = self.spent - before >= SHORTEST and self.spent < session.setup.limits.notebook_seconds
        if journal.raised or journal.refusals or journal.running or not is_in_time:
            raise Unshareable
        session.client.run(BecomeParent(), ())
        with socket.socket(socket.AF_UNIX) as line:  # raises if the kernel finds that it cannot be forked, and ends
            line.settimeout(READY_SECONDS)
            line.connect(str(self.outer / FORKS))
            line.shutdown(socket.SHUT_WR)
            line.recv(1)
        session.client.close()

    def _cpu(self) -> float:
        try:
            return sum(psutil.Process(self.session.kernel.pid).cpu_times()[:4])
        except psutil.Error:
            raise Unshareable from None


class _ParentSession(Session):
    is_parent = True

    def __init__(self, launcher: Launcher, setup: Setup, folder: Path) -> None:
        super().__init__(launcher, setup, [], [])
        self.folder = folder

    def new_folder(self) -> Path:
        self.folder.mkdir(mode=0o700)
        self.write_files(self.folder)
        return self.folder


class ForkedSession(Session):
    """Goes on from the set-up, whose journal, time and output count as its own."""

    def __init__(self, parent: SetUpParent, setup: Setup) -> None:
        super().__init__(parent.session.launcher, setup, [], [])
        self.parent, self.journal = parent, deepcopy(parent.session.journal)

    def new_folder(self) -> Path:
        self.parent.saved.lay_out({path: self.setup.files[name] for path, name in self.parent.own.items()})
        return self.parent.folder

    def start(self, folder: Path) -> KernelProcess:
        return ForkedKernel(self.parent.outer / FORKS, folder)

    def __enter__(self) -> "ForkedSession":
        super().__enter__()
        self.watchdog.spent += self.parent.spent
        self.client.bytes_left = self.parent.session.client.bytes_left
        return self


def _is_unrepeatable(name: str, data: bytes) -> bool:
    return name.endswith((".py", ".ipy", ".ipynb")) and bool(UNREPEATABLE.search(data.decode(errors="replace")))
