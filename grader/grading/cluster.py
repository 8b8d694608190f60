"""Grades on the workers of a dask.distributed scheduler. They get the key once, and each submission as a task."""

import contextlib
import logging
import os
import pickle
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import partial
from importlib.metadata import packages_distributions, version
from pathlib import Path

from .. import package
from ..errors import GraderError, UserError
from ..exercise.interface import GradingKey, Work
from ..imported.packages import is_installed
from ..intake import Submission
from ..kernel.launcher import Launcher
from ..kernel.run import run_notebook
from ..kernel.session import Setup
from ..notebook.model import Cell
from ..result import Outcome
from ..sandbox import required_mode
from .spread import spread
from .submission import blank_result, grade_work

try:
    import dask
    import distributed
except ImportError:
    raise UserError("--cluster needs Dask, the extra bayesgrade[cluster]. Run: pip install distributed") from None

SAME_INSTALL = "Install the same bayesgrade for the scheduler and every worker, and restart them."


def code_version() -> str:
    return f"{version('bayesgrade')} (code {package.digest()[:12]})"


LOADED = code_version()  # a worker may outlive an upgrade


def grade_on_cluster(
    address: str,
    key: GradingKey,
    submissions: Sequence[Submission],
    *,
    sandbox: bool = True,
    jobs: int | None = None,
    hidden: Sequence[Path] = (),
    data: Sequence[Path] = (),
) -> Iterator[tuple[Submission, Outcome]]:
    """Outcomes in the order in which they finish. Dask gives a lost worker's tasks to another."""
    for logger in ("distributed", "distributed.client"):  # their tracebacks repeat the errors raised here
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    grader = Grader(key, sandbox, hidden, len(submissions), data)
    try:
        client = distributed.Client(address, set_as_default=False)
    except Exception as error:
        raise UserError(f"Cannot reach a Dask scheduler at {address}: {error.__cause__ or error}") from None
    with client:
        try:
            client.register_plugin(BatchCleanup(client.id), name=client.id)
            client.register_plugin(grader, name=client.id)
        except Exception as error:
            raise UserError(
                f"The cluster at {address} cannot load this bayesgrade: {error!r}. {SAME_INSTALL}"
            ) from None
        yield from spread(key, submissions, lambda: Tasks(client), partial(_grade, client.id), Capacity(client, jobs))


class Capacity:
    """How many submissions to keep in flight, as workers come and go. Raises if there has been none for too long."""

    def __init__(self, client: distributed.Client, jobs: int | None) -> None:
        self.client, self.jobs = client, jobs
        self.patience = dask.utils.parse_timedelta(dask.config.get("bayesgrade.worker-timeout", "10 minutes"))
        self.threads, self.asked, self.last_seen = -1, -1.0, time.monotonic()

    def __call__(self) -> int:
        if (now := time.monotonic()) > self.asked + 1:
            before, self.asked = self.threads, now
            with _connected():
                self.threads = sum(self.client.nthreads().values())
            if self.threads:
                self.last_seen = now
            elif now - self.last_seen > self.patience:
                raise GraderError(
                    f"No worker came in {self.patience:g} s. Start one with `dask worker`, and run again."
                )
            elif before:
                print(f"The scheduler has no workers. Waiting up to {self.patience:g} s for one.", file=sys.stderr)
        return self.jobs or max(1, 2 * self.threads)


class Tasks(Executor):
    """An executor for Dask's workers. Dask's own hangs if a result cannot be fetched, and hides that it is broken."""

    def __init__(self, client: distributed.Client) -> None:
        self.client = client
        self.pending: set[distributed.Future] = set()

    def submit(self, grade: Callable[..., Outcome], work: Work, /) -> Future[Outcome]:  # type: ignore[override]
        future = Future[Outcome]()

        def finish(task: distributed.Future) -> None:
            try:
                with _connected():
                    future.set_result(task.result())
            except distributed.KilledWorker as error:
                future.set_exception(BrokenExecutor(error))
            except Exception as error:
                future.set_exception(error)
            self.pending.discard(task)

        with _connected(), warnings.catch_warnings(action="ignore"):  # Dask remarks on every large submission
            task = self.client.submit(grade, pickle.dumps(work), pure=False)  # as bytes, which Dask leaves alone
        self.pending.add(task)
        task.add_done_callback(finish)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for task in list(self.pending):
            task.release()


@contextlib.contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except (UserError, GraderError, distributed.KilledWorker):
        raise
    except Exception as error:
        why = " ".join(str(error).split()).rstrip(".") or repr(error)
        raise GraderError(f"The cluster failed: {why}. Finished grades are kept: run again for the rest.") from None


class BatchCleanup(distributed.SchedulerPlugin):
    """Takes a batch off the workers when its client goes, however that happens."""

    def __init__(self, batch: str) -> None:
        self.batch = batch

    def remove_client(self, scheduler: distributed.Scheduler, client: str) -> None:
        if client == self.batch:
            scheduler.remove_plugin(name=self.batch)
            if self.batch in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.batch)


class Grader(distributed.WorkerPlugin):
    """Grades one batch on one worker. It holds the key, and a warm parent from the first task on."""

    def __init__(
        self, key: GradingKey, sandbox: bool, hidden: Sequence[Path], notebooks: int, data: Sequence[Path] = ()
    ) -> None:
        self.version, self.sandbox, self.notebooks = LOADED, sandbox, notebooks
        self.data = [str(path) for path in data]
        self.packed = pickle.dumps(key)  # opened only by the same code
        self.hidden = [str(path.resolve()) for path in hidden]
        self.modules = set(packages_distributions())  # what a local run offers notebooks

    def setup(self, worker: distributed.Worker) -> None:
        self.worker, self.lock, self.stack = worker, threading.Lock(), contextlib.ExitStack()
        self.launcher: Launcher | None = None
        self.users, self.ended = 0, False

    def teardown(self, worker: distributed.Worker) -> None:
        self.ended = True
        threading.Thread(target=self._close_if_idle).start()  # the worker's event loop must not wait

    def grade(self, packed: bytes) -> Outcome:
        try:
            with self.lock:
                self.users += 1
                launcher = self.launcher = self.launcher or self._start()
            outcome = grade_work(self.key, launcher, work := pickle.loads(packed))
            if missing := ", ".join(self._missing(outcome)):
                message = f"The worker at {self.worker.address} lacks {missing}. Install it there, and run again."
                return Outcome(result=blank_result(self.key, work, "grader-error", message))
            return outcome
        except (UserError, GraderError, OSError) as error:
            raise UserError(f"The worker at {self.worker.address} is refused. {error}") from None
        finally:
            with self.lock:
                self.users -= 1
            self._close_if_idle()

    def _missing(self, outcome: Outcome) -> list[str]:
        """The modules whose absence from this worker may have cost points that a local run would give."""
        if outcome.result.score == outcome.result.auto_max_score:
            return []
        return sorted(name for name in self.modules & outcome.missing if not is_installed(name))

    def _close_if_idle(self) -> None:
        with self.lock:
            if self.ended and not self.users:
                self.stack.close()
                self.launcher = None

    def _start(self) -> Launcher:
        if other := {LOADED, code_version()} - {self.version}:
            raise UserError(f"It has bayesgrade {min(other)}, and this is {self.version}. {SAME_INSTALL}")
        self.key: GradingKey = pickle.loads(self.packed)
        tls = self.worker.security.get_tls_config_for_role("worker")  # a certificate's file may hold its key too
        private = [*self.hidden, self.worker.local_directory, tls["key"], tls["cert"], *dask.config.paths]
        # The instructor's paths exist here only if the disk is shared.
        hidden = [Path(path) for path in private if path and os.path.exists(path)]
        if absent := [path for path in self.data if not os.path.isdir(path)]:
            raise UserError(f"It lacks the course data in {absent[0]}. Put that folder at the same path there.")
        mode, data = required_mode() if self.sandbox else "none", [*map(Path, self.data)]
        launcher = Launcher(self.key.preload, mode, hidden, self.notebooks, data=data)
        self.stack.enter_context(launcher).wait_until_ready()
        # Without Landlock the filter on system calls may be missing, and whoever reaches a scheduler runs code on it.
        trial = [Cell("code", "import socket; socket.socket().close()")]
        if self.sandbox and not run_notebook(launcher, trial, Setup()).incidents:
            raise UserError("It cannot keep notebooks off the network. Run `bayesgrade doctor` there.")
        return launcher


def _grade(batch: str, packed: bytes) -> Outcome:
    grader = distributed.get_worker().plugins.get(batch)
    if not isinstance(grader, Grader):
        raise distributed.Reschedule  # the worker is closing
    return grader.grade(packed)
