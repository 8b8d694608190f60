"""Has a finished kernel serve the solution until it is ended. See replay/lending.py."""

import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..errors import GraderError
from ..protocol.requests import Lend
from ..protocol.stops import Reason, Stop
from ..replay.forks import Trials
from ..replay.lending import REPLIES, REQUESTS
from .session import Lost
from .trials import KernelTrials

NOTEBOOKS = 5  # the kernel serves for this many times a notebook's time


@contextmanager
def lending(kernel: Trials, tasks: Sequence[int]) -> Iterator[tuple[Path, Callable[[], None]]]:
    """Yields the folder of the pipes, and a function to call now and then, which raises Lost past a limit."""
    if not hasattr(os, "mkfifo"):
        raise GraderError("Follow-through marks cannot be worked out on Windows. Grade in WSL or a container.")
    if not isinstance(kernel, KernelTrials):  # no kernel reached the notebook's end
        raise Lost(Stop(Reason.DIED))
    session = kernel.session
    folder = session.watchdog.folder / secrets.token_hex(4)
    folder.mkdir()
    folder.chmod(0o755)  # the kernel may be another user
    for name in (REQUESTS, REPLIES):
        os.mkfifo(folder / name)
        (folder / name).chmod(0o666)
    seconds = NOTEBOOKS * session.setup.limits.notebook_seconds
    session.watchdog.allow(seconds, seconds)
    session.kernel.set_paused(False)
    reply = session.client.run(Lend(str(folder), list(tasks)), ())

    def watch() -> None:
        if reply.done():
            raise Lost(Stop(Reason.GARBLED))
        if stop := session.watchdog.look():
            raise Lost(stop)

    try:
        yield folder, watch
    finally:
        session.kernel.kill()
