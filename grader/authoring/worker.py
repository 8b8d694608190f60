"""The subprocess in which an author's code runs. It may change any global state, since it is thrown away.

It reports through files in a folder of its own, which `supervisor` reads even after it has been killed.
"""

import contextlib
import faulthandler
import gc
import io
import os
import pickle
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn, TextIO

import matplotlib
import psutil

from ..disk import write
from ..errors import GraderError, UserError
from ..exercise import course_data, reads
from ..kernel.inside.system import die_with
from ..limits import MB, Limits
from ..replay import seeds
from . import pickling
from .folder import MISTAKES, QUESTIONS, ExerciseFolder

PATIENCE = 2  # the author's code gets this many times a student's limits, since a busy machine must not fail it
SLACK = 0.25  # seconds; restarting a time limit is slow, so it is not done more often than this

PRINTED = "printed"  # standard output and standard error
STARTS = "starts"  # a line as each job begins: the process's id, its processor time and the time of day
OVERDUE = "overdue"  # a line as each time limit begins; once one is passed, the stack too
CRASH = "crash"  # the stack after a fatal signal
REPORT = "report"  # written last: the error that ended the work, if any, and the files that were opened
_overdue: TextIO


@dataclass(frozen=True)
class Jobs:
    """A call of `work` for each item, in processes that have each called `setup` first."""

    exercise: ExerciseFolder
    work: Callable[[Any], Any]
    items: Sequence[Any]
    setup: Callable[[], object] = lambda: None
    files: Sequence[str] = (QUESTIONS, MISTAKES)  # which of the author's files they run, besides the solution
    seconds: float | None = None  # of processor time for each call; with it, memory is limited too
    is_quiet: bool = False  # whatever they print is dropped, even from compiled code


def main(jobs: Jobs, folder: Path, parent: int, watched: bool) -> NoReturn:
    """Take jobs until none is left. Their outcomes go beside `folder`, where other workers' go too."""
    try:
        _prepare(jobs, folder, parent)
        with contextlib.ExitStack() as stack:
            opened = stack.enter_context(reads.recording()) if watched else {}
            error = _work(jobs, folder)
        pickling.save(folder / REPORT, (error, opened))
        sys.stderr.flush()
    finally:
        os._exit(0)  # a forked process must not run its parent's clean-up


def claim(path: Path) -> bool:
    """Whether this process is the first to ask for the job that this file stands for."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


@contextlib.contextmanager
def time_limit(limits: Limits, setting: str) -> Iterator[Callable[..., None]]:
    """Ends the process if the block takes too long, even in compiled code. Yields a function that restarts the time."""
    seconds, started = PATIENCE * getattr(limits, setting), -SLACK

    def restart(*args: object) -> None:
        nonlocal started
        if time.monotonic() - started >= SLACK:
            started = time.monotonic()
            faulthandler.dump_traceback_later(seconds + SLACK, file=_overdue, exit=True)

    message = f"this was still running after {seconds:g} s. Mend it, or raise {setting} under [limits]."
    print(message, file=_overdue, flush=True)
    restart()
    try:
        yield restart
    finally:
        faulthandler.cancel_dump_traceback_later()


def _prepare(jobs: Jobs, folder: Path, parent: int) -> None:
    global _overdue
    gc.freeze()  # the parent's garbage is not ours to finalise
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdin = io.StringIO()
    printed = Path(os.devnull) if jobs.is_quiet else folder / PRINTED
    sys.stdout = sys.stderr = printed.open("a", 1, "utf-8", "backslashreplace")
    for descriptor in (1, 2):
        os.dup2(sys.stderr.fileno(), descriptor)
    _overdue = (folder / OVERDUE).open("w", encoding="utf-8")
    faulthandler.enable((folder / CRASH).open("w"))
    tempfile.tempdir = str(folder)  # which the parent removes, however this process ends
    if sys.platform == "linux":
        import resource

        die_with(parent)
        if jobs.seconds:  # one huge array can fill the memory between two of the parent's checks
            most = psutil.Process().memory_info().vms + 2 * jobs.exercise.limits.memory_mb * MB
            with contextlib.suppress(ValueError):  # a lower limit holds already
                resource.setrlimit(resource.RLIMIT_AS, (most, most))


def _work(jobs: Jobs, folder: Path) -> Exception | None:
    try:
        _imitate_kernel(jobs.exercise)
        with seeds.seeded():
            jobs.setup()
            for number, item in enumerate(jobs.items):
                if claim(folder.parent / f"{number}.taken"):
                    with (folder / STARTS).open("a") as starts:
                        print(os.getpid(), time.process_time(), time.time(), file=starts)
                    pickling.save(folder.parent / f"{number}.outcome", jobs.work(item))
    except (UserError, GraderError, OSError) as error:
        return error
    except pickle.PicklingError as error:
        return UserError(f"{jobs.exercise.folder}: a check of your own uses something that cannot be copied: {error}")
    except Exception as error:  # a fault of ours must not count as a mutant's crash
        return GraderError(f"A fault in bayesgrade while running the exercise's code: {error!r}")
    return None


def _imitate_kernel(exercise: ExerciseFolder) -> None:
    """The working directory holds a copy of the data, no figure is shown, and `bayesgrade.check` does nothing."""
    matplotlib.use("agg")
    depth = max((Path(name).parts.count("..") for name in exercise.course_data), default=0)
    (work := Path(tempfile.mkdtemp(), *["work"] * depth)).mkdir(parents=True, exist_ok=True)
    os.chdir(work)
    for name, data in exercise.solution_inputs().items():
        write(Path(name), data)
    for name, folder in zip(exercise.course_data, course_data.granted(exercise), strict=True):
        if not (link := Path(os.path.normpath(work / os.path.expanduser(name)))).exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(folder, target_is_directory=True)
    sys.path.insert(0, str(exercise.folder))
    if exercise.secret or exercise.other_data:  # a given module may look for the data beside itself
        sys.path.insert(0, os.getcwd())
    sys.dont_write_bytecode = True
    vars(sys.modules["bayesgrade"])["check"] = lambda *questions, **options: None
