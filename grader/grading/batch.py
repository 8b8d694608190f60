"""Grades many submissions on all cores, holding only a few in memory at a time."""

import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import GraderError, Unreadable
from ..exercise.base import Exercise
from ..intake import Submission
from ..kernel.inside.system import die_with
from ..kernel.launcher import Launcher
from ..sandbox import required_mode

if TYPE_CHECKING:
    from ..exercise.interface import GradingKey, Work
    from ..result import Outcome

_shared: tuple["GradingKey", Launcher]  # what forked workers inherit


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
) -> Generator[tuple[Submission, "Outcome"], None, None]:
    """Outcomes in the order in which they finish. The exercise's own code runs inside `building`."""
    if not submissions:
        return
    if cluster:
        from .cluster import grade_on_cluster

        with building():
            key, private = exercise.key(seed), [exercise.folder, *hidden]
        yield from grade_on_cluster(cluster, key, submissions, sandbox=sandbox, jobs=jobs, hidden=private)
        return
    mode = required_mode() if sandbox else "none"
    # The warm parent imports on one core while the key is built on another.
    with Launcher(exercise.preload, mode, [exercise.folder, *hidden], len(submissions)) as launcher:
        global _shared
        with building():
            _shared = key, _ = exercise.key(seed), launcher
            _rehearse(key, launcher)
        launcher.wait_until_ready()
        jobs = min(jobs or cores(), len(submissions))
        yield from spread(key, submissions, lambda: _executor(jobs), _grade, lambda: 2 * jobs)


def _rehearse(key: "GradingKey", launcher: Launcher) -> None:
    """Do once what every worker would do, since they inherit it: imports, and rendering the lesson's own text."""
    from ..exercise.key import Key
    from ..notebook.model import Cell, Notebook
    from .submission import builtin_outlines, notebook_html

    key.import_marking()
    builtin_outlines()
    if isinstance(key, Key):
        # Forked workers find a question's mistakes when they need them. One question's show up a faulty file now.
        key.find_mistakes([it.name for it in key.questions[:1]] if sys.platform == "linux" else None)
        key.shelf = launcher.new_folder()
    notebook_html([Notebook("", [Cell("code", "pass"), *(Cell("markdown", text) for text in key.prose)])])
    gc.freeze()


def spread(
    key: "GradingKey",
    submissions: Iterable[Submission],
    new_executor: Callable[[], Executor],
    grade: Callable[["Work"], "Outcome"],
    at_once: Callable[[], int],
) -> Iterator[tuple[Submission, "Outcome"]]:
    """Keep an executor busy. If it breaks, what it held is tried again on a new one, one at a time.

    `at_once` is asked at least once a second, and may raise to end the batch.
    """
    from ..result import Outcome
    from .submission import blank_result

    waiting, again = deque(submissions), deque[Submission]()
    while waiting or again:
        queue = again or waiting
        running: dict[Future[Outcome], Submission] = {}
        executor = new_executor()
        try:
            while queue or running:
                room = at_once()
                while queue and len(running) < (room if queue is waiting else 1):
                    future = executor.submit(grade, _read(queue[0]))
                    running[future] = queue.popleft()
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    outcome = future.result()
                    yield running.pop(future), outcome
        except BrokenExecutor:
            if queue is waiting:
                again += running.values()
            for submission in running.values() if queue is again else []:
                message = "The process that graded this submission died, twice."
                yield submission, Outcome(result=blank_result(key, _read(submission), "grader-error", message))
        finally:
            for process in list((getattr(executor, "_processes", None) or {}).values()):
                process.kill()  # after Ctrl-C, a worker may be in the middle of a long notebook
            executor.shutdown(cancel_futures=True)


def _read(submission: Submission) -> "Work":
    from ..exercise.interface import Work

    work = Work(submission.student, submission.name, notes=submission.notes)
    try:
        work.files = submission.read()
    except (Unreadable, GraderError) as error:
        work.problem = error
    return work


def _executor(jobs: int) -> Executor:
    if sys.platform != "linux":
        return ThreadPoolExecutor(jobs)  # cold kernels do nearly all the work
    return ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _start_worker, (os.getpid(),))


def _start_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    die_with(parent)


def _grade(work: "Work") -> "Outcome":
    from .submission import grade_work

    return grade_work(*_shared, work)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
