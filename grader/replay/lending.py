"""Lets the solution, in another process, read a notebook's variables and call its functions. This is the kernel's end.

Requests come as pickles through one named pipe. Replies go through another, as lines of plain data. What is not data
stays here, and the solution refers to it by a number.
"""

import io
import json
import os
import pickle
import signal
import time
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NamedTuple, NoReturn

from ..limits import MB, Limits
from ..protocol.codec import encode
from . import disturbing  # noqa: F401 (a notebook is made to use it, and a confined kernel cannot import it)
from .forks import WAITING
from .runner import Sink
from .snapshot import exchange

REQUESTS, REPLIES = "requests", "replies"


class Loan(NamedTuple):
    task: int
    owner: int | None  # the number of a kept object, or None for the notebook
    name: str  # of its attribute or variable; empty for the object itself
    arguments: bytes = b""  # a pickle of those to call it with
    keep: bool = False  # whether to reply with a number for the result, in place of its data


def serve(folder: str, namespace: dict[str, Any], states: Mapping[int, dict[str, Any]], limits: Limits) -> NoReturn:
    """Answers until the kernel is ended. `states` has, by task, what the namespace held at its end."""
    # Opened for both reading and writing, a pipe neither waits for its other end nor breaks when that closes.
    ends = [os.open(os.path.join(folder, name), os.O_RDWR) for name in (REQUESTS, REPLIES)]
    deadline = time.process_time() + limits.notebook_seconds
    for timer in (signal.SIGPROF, signal.SIGALRM):
        signal.signal(timer, signal.SIG_DFL)  # which ends the kernel
    with open(ends[0], "rb") as requests, open(ends[1], "wb") as replies:
        kept: list[Any] = []
        while True:
            task, owner, name, arguments, keep = pickle.load(requests)
            signal.setitimer(signal.ITIMER_PROF, max(1e-3, min(limits.call_seconds, deadline - time.process_time())))
            signal.setitimer(signal.ITIMER_REAL, WAITING * limits.call_seconds)
            exchange(namespace, state := states.get(task, {}))
            try:
                with redirect_stdout(Sink()), redirect_stderr(Sink()):
                    value = namespace[name] if owner is None else getattr(kept[owner], name) if name else kept[owner]
                    if arguments:
                        args, kwargs = _Arguments(arguments, kept).load()
                        value = value(*args, **kwargs)
                    if keep:
                        kept.append(value)
                        value = len(kept) - 1
                    reply = [encode(value, limits.answer_mb * MB, limits.nesting, exact=True)]
            except Exception:
                reply = []
            finally:
                exchange(namespace, state)
            signal.setitimer(signal.ITIMER_REAL, 0)
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()


class _Arguments(pickle.Unpickler):
    def __init__(self, data: bytes, kept: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self.kept = kept

    def persistent_load(self, number: int) -> Any:
        return self.kept[number]
