"""Grades many submissions on all cores, holding only a few in memory at a time."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..exercise import course_data
from ..exercise.base import Exercise
from ..intake import Submission
from ..kernel.inside.system import die_with
from ..kernel.launcher import Launcher
from ..sandbox import required_mode
from .preload import shared_libraries
from .spread import spread

if TYPE_CHECKING:
    from ..exercise.interface import GradingKey, Mistakes, Work
    from ..result import Outcome

FEWEST_TO_SHARE = 6  # notebooks, for which it can pay to run the set-up only once

_shared: tuple["GradingKey", Launcher, "Mistakes"]  # what forked workers inherit


def grade_all(
    exercise: Exercise,
    submissions: Sequence[Submission],
    *,
    seed: int,
    jobs: int | None = None,
    sandbox: bool = True,
    hidden: Sequence[Path] = (),
    cluster: str | None = None,
    building: Callable[[], AbstractContextManager[None]] = nullcontext,
    starter: Sequence[str] = (),
) -> Generator[tuple[Submission, "Outcome"], None, None]:
    """Outcomes in the order in which they finish. The exercise's own code runs inside `building`.

    `starter` is the source of the cells that were handed out, of which the leading ones may be run only once.
    """
    if not submissions:
        return
    data = course_data.granted(exercise, hidden)
    if cluster:
        from .cluster import grade_on_cluster

        with building():
            key, private = exercise.complete_key(seed), [exercise.folder, *hidden]
        yield from grade_on_cluster(cluster, key, submissions, sandbox=sandbox, jobs=jobs, hidden=private, data=data)
        return
    mode = required_mode() if sandbox else "none"
    # The warm parent imports on one core while the key is built on another.
    libraries = shared_libraries(submissions)
    with Launcher(
        exercise.preload, mode, [exercise.folder, *hidden], len(submissions), libraries=libraries, data=data
    ) as launcher:
        global _shared
        with building():
            key, mistakes = exercise.key(seed), exercise.mistakes(seed, launcher.new_folder())
            key.try_mistakes(mistakes)
        _shared = key, launcher, mistakes
        _rehearse(key)
        launcher.wait_until_ready()
        jobs = min(jobs or cores(), len(submissions))
        from ..kernel.sharing import sharing

        with sharing(launcher, starter) if len(submissions) >= FEWEST_TO_SHARE else nullcontext():
            yield from spread(key, submissions, lambda: _executor(jobs), _grade, lambda: 2 * jobs)


def _rehearse(key: "GradingKey") -> None:
    """Do once what every worker would do, since they inherit it: imports, and rendering the lesson's own text."""
    from ..notebook.model import Cell, Notebook
    from .submission import notebook_html, warm_up

    warm_up(key)
    notebook_html([Notebook("", [Cell("code", "pass"), *(Cell("markdown", text) for text in key.prose)])])
    gc.freeze()


def _executor(jobs: int) -> Executor:
    if sys.platform != "linux":
        return ThreadPoolExecutor(jobs)  # cold kernels do nearly all the work
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (os.getpid(),))


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with(parent)


def _grade(work: "Work") -> "Outcome":
    from .submission import grade_work

    key, launcher, mistakes = _shared
    return grade_work(key, launcher, work, mistakes=mistakes)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
