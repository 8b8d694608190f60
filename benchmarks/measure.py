"""Runs a command and measures it: wall-clock time, and the CPU time and memory of its whole process tree."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from peers import Tool, tool

CORES = len(os.sched_getaffinity(0))
OURS = tool(Path(sys.executable).parent, "bayesgrade")
PYTHON = replace(OURS, command=[sys.executable])


@dataclass
class Measured:
    seconds: float
    cpu: float
    output: str
    megabytes: float  # the peak of the tree's summed PSS, if asked for


def run(program: Tool, *args: object, cwd: Path | None = None, memory: bool = False) -> Measured:
    """Raises unless it exits with 0. Watching memory takes time, so it is off by default."""
    command, peak, ended = [*program.command, *map(str, args)], [0], threading.Event()

    def watch() -> None:
        while not ended.wait(0.2):
            peak[0] = max(peak[0], _pss(process.pid))

    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, env=program.env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=out, stderr=errors
        )
        if memory:
            threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        ended.set()
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{out.read()[-1500:]}{errors.read()[-1500:]}")
        return Measured(seconds, usage.ru_utime + usage.ru_stime, out.read(), peak[0] / 1e6)


def _pss(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        for process in [root := psutil.Process(pid), *root.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
    return total


def typical(repeats: int, program: Tool, *args: object, cwd: Path | None = None) -> float:
    """The median of several runs' seconds."""
    return median(run(program, *args, cwd=cwd).seconds for _ in range(repeats))


def together(action: Callable[[Any], object], items: Sequence[Any]) -> float:
    """Seconds until the action has ended for every item, all started at once."""
    with ThreadPoolExecutor(len(items)) as pool:
        start = time.perf_counter()
        list(pool.map(action, items))
        return time.perf_counter() - start


@contextmanager
def background(program: Tool, *args: object, **options: Any) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen([*program.command, *map(str, args)], env=program.env, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
