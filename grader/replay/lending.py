"""Lets the solution, in another process, read a notebook's variables and call its functions. This is the kernel's end.

Requests come as pickles through one named pipe. Replies go through another, as lines of plain data.
"""

import json
import os
import pickle
from collections.abc import Mapping
from contextlib import redirect_stderr, redirect_stdout
from typing import Any, NoReturn

from ..limits import MB, Limits
from ..protocol.codec import encode
from . import disturbing  # noqa: F401 (a notebook is made to use it, and a confined kernel cannot import it)
from .runner import Sink
from .snapshot import exchange

REQUESTS, REPLIES = "requests", "replies"


def serve(folder: str, namespace: dict[str, Any], states: Mapping[int, dict[str, Any]], limits: Limits) -> NoReturn:
    """Answers until the kernel is ended. `states` has, by task, what the namespace held at its end."""
    # Opened for both reading and writing, a pipe neither waits for its other end nor breaks when that closes.
    ends = [os.open(os.path.join(folder, name), os.O_RDWR) for name in (REQUESTS, REPLIES)]
    with open(ends[0], "rb") as requests, open(ends[1], "wb") as replies:
        while True:
            task, name, arguments = pickle.load(requests)
            exchange(namespace, state := states.get(task, {}))
            try:
                with redirect_stdout(Sink()), redirect_stderr(Sink()):
                    value = namespace[name]
                    if arguments:
                        args, kwargs = pickle.loads(arguments)
                        value = value(*args, **kwargs)
                    reply = [encode(value, limits.answer_mb * MB, limits.nesting, exact=True)]
            except Exception:
                reply = []
            finally:
                exchange(namespace, state)
            replies.write(json.dumps(reply).encode() + b"\n")
            replies.flush()
