"""Puts trials to a kernel that has answered every question. See replay/forks.py."""

import base64
import pickle
from collections.abc import Callable, Sequence
from typing import Any

from ..errors import GraderError
from ..protocol.requests import RunTrials
from ..replay.forks import MOST_FORKS, TrialFunction, read_results
from .session import Lost, Session

SECONDS = 30  # for all the trials of one list, besides those that have to be stopped


class KernelTrials:
    """A `Trials`. Each trial must be picklable, and of a module of `replay/` that the kernel has imported."""

    def __init__(self, session: Session, tasks: Callable[[str], dict[str, int]]) -> None:
        self.session, self.tasks, self.is_lost = session, tasks, False

    def __call__(
        self, trials: Sequence[TrialFunction], question: str = "", seconds: float = 1, mb: int = 256
    ) -> list[Any]:
        reply: Any = None
        if trials and not self.is_lost:
            data = base64.b64encode(pickle.dumps(trials)).decode()
            request = RunTrials(data, self.tasks(question) if question else {}, seconds, mb)
            try:
                reply = self.session.run_afterwards(request, SECONDS + MOST_FORKS * seconds)
            except (Lost, GraderError):
                self.is_lost = True
                self.session.kernel.kill()
        return read_results(reply.get("results") if isinstance(reply, dict) else None, len(trials))
