"""Hands submissions to an executor, local or on a cluster, and survives the death of its workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import TYPE_CHECKING

from ..compat import kill_workers
from ..intake import Submission
from .work import read_work

if TYPE_CHECKING:
    from ..exercise.interface import GradingKey, Work
    from ..result import Outcome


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
                capacity = at_once()
                while queue and len(running) < (capacity if queue is waiting else 1):
                    future = executor.submit(grade, read_work(queue[0]))
                    running[future] = queue.popleft()
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    outcome = future.result()
                    yield running.pop(future), outcome
        except BrokenExecutor:
            if queue is waiting:
                again += running.values()
            for submission in running.values() if queue is again else []:
                message = "The process that graded this submission died, twice."
                yield submission, Outcome(result=blank_result(key, read_work(submission), "grader-error", message))
        finally:
            kill_workers(executor)  # after Ctrl-C, a worker may be in the middle of a long notebook
            executor.shutdown(cancel_futures=True)
