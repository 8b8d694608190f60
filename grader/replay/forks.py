"""Runs trials in a throwaway fork of this process, so that nothing they do to a finished notebook lasts.

A trial is a function of the notebook's namespace that returns data for JSON. What it prints is dropped.
"""

import contextlib
import gc
import json
import os
import signal
import sys
import time
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, Protocol

from ..limits import MB
from .snapshot import exchange

TrialFunction = Callable[[dict[str, Any]], Any]

MOST_FORKS = 4  # for one list of trials; a trial that ends its fork costs a new one
MOST_BYTES = 4 * MB  # of the results of one list
WAITING = 10  # a trial may last this many times its CPU time, and 5 s at least
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_REFUSED = (  # audit events, by how their names begin
    *("os.remove", "os.rename", "os.rmdir", "os.mkdir", "os.truncate", "os.link", "os.symlink", "os.ch", "shutil."),
    *("os.system", "os.exec", "os.fork", "os.posix_spawn", "os.kill", "subprocess.", "socket.", "sqlite3.connect"),
    "builtins.input",
)


class Trials(Protocol):
    def __call__(
        self, trials: Sequence[TrialFunction], question: str = "", seconds: float = 1, mb: int = 256
    ) -> list[Any]:
        """Each trial's data, or None where it gave none. The data is the notebook's, so it may hold anything.

        With a `question`, its names stand as they did at the ends of their tasks. `seconds` of CPU time for each trial,
        and `mb` of further memory, stop only what a count of steps cannot, such as one huge multiplication.
        """


def no_trials(trials: Sequence[TrialFunction], question: str = "", seconds: float = 1, mb: int = 256) -> list[Any]:
    return [None] * len(trials)


def trials_here(namespace: dict[str, Any]) -> Trials:
    """For a check inside a running notebook."""

    def run(trials: Sequence[TrialFunction], question: str = "", seconds: float = 1, mb: int = 256) -> list[Any]:
        return read_results(run_forked(trials, namespace, dict, seconds, mb), len(trials))

    return run


def read_results(lines: Any, count: int) -> list[Any]:
    """The data in the lines that `run_forked` gave, or that a notebook sent in their place."""
    found: list[Any] = [None] * count
    for number, line in enumerate(lines[:count] if isinstance(lines, list) else []):
        with contextlib.suppress(ValueError, TypeError, RecursionError):
            found[number] = json.loads(line)
    return found


def run_forked(
    trials: Sequence[TrialFunction],
    namespace: dict[str, Any],
    state: Callable[[], Mapping[str, Any]],
    seconds: float,
    mb: int,
) -> list[str]:
    """A line of JSON for each of the first trials, which are usually all. `state` gives values for the namespace."""
    lines: list[str] = []
    memory = _data_size() + mb * MB if sys.platform == "linux" else 0  # a confined fork cannot read its own
    forks = MOST_FORKS if seconds < 1 else 1  # long trials that have to be stopped would add up
    for _ in range(forks if hasattr(os, "fork") else 0):
        if len(lines) >= len(trials):
            break
        reading, writing = os.pipe()
        with warnings.catch_warnings(action="ignore"):  # of forking beside threads: a fork that hangs is timed out
            if not (pid := os.fork()):
                os.close(reading)
                _serve(trials[len(lines) :], namespace, state, seconds, memory, writing)
        os.close(writing)
        try:
            with open(reading, "rb") as pipe:
                data = pipe.read(MOST_BYTES - sum(map(len, lines)))
        finally:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        lines += [*data.decode(errors="replace").split("\n")[:-1], "null"]  # the last is the trial that ended the fork
    return lines[: len(trials)]


def _serve(
    trials: Sequence[TrialFunction],
    namespace: dict[str, Any],
    state: Callable[[], Mapping[str, Any]],
    seconds: float,
    memory: int,
    pipe: int,
) -> NoReturn:
    try:
        _allow(seconds)
        exchange(namespace, dict(state()))
        _isolate(memory)
        _skip_sleep(namespace)
        start = dict(namespace)
        for trial in trials:
            _allow(seconds)
            try:
                line = json.dumps(trial(namespace))
            except BaseException:
                line = "null"
            os.write(pipe, f"{line}\n".encode())
            namespace.clear()
            namespace.update(start)
    finally:
        os._exit(0)


def _data_size() -> int:
    return int(Path("/proc/self/statm").read_text().split()[5]) * os.sysconf("SC_PAGE_SIZE")


def _allow(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, max(5, WAITING * seconds))


def _isolate(memory: int) -> None:
    """Keeps changed code from doing harm by accident, on a student's own machine too. The sandbox stops the rest."""
    import resource

    gc.freeze()  # a collection would copy every page of the parent
    for timer in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(timer, signal.SIG_DFL)
    if memory:
        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
    for descriptor in (1, 2):
        os.dup2(sys.stdout.fileno(), descriptor)
    if ipython := sys.modules.get("IPython"):
        for shell in filter(None, [ipython.get_ipython()]):
            shell.display_pub.publish = shell.display_pub.clear_output = lambda *args, **kwargs: None
    warnings.simplefilter("ignore")
    sys.dont_write_bytecode = True
    sys.addaudithook(_refuse)


def _skip_sleep(namespace: dict[str, Any]) -> None:
    """Waiting takes no steps, so only a clock would end it."""
    sleep, skip = time.sleep, lambda seconds: None
    for names in (namespace, vars(time)):
        names.update({name: skip for name, value in names.items() if value is sleep})


def _refuse(event: str, arguments: tuple[Any, ...]) -> None:
    if event.startswith(_REFUSED) or (event == "open" and arguments[2] & _WRITING and arguments[0] != os.devnull):
        raise PermissionError("a trial changes nothing outside itself")
