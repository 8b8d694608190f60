"""A time limit on the author's own code, which runs in this process."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

TICK = 0.25  # seconds


class Overdue(KeyboardInterrupt):
    """Passes through `except Exception`, and through the runner of plans."""


class Timed(list[Any]):
    """A list that restarts a clock at each entry of a loop over it."""

    def __init__(self, entries: list[Any], restart: Callable[[], None]) -> None:
        super().__init__(entries)
        self.restart = restart

    def __iter__(self) -> Iterator[Any]:
        for entry in super().__iter__():
            self.restart()
            yield entry


@contextmanager
def time_limit(seconds: float, setting: str) -> Iterator[Callable[[], None]]:
    """Raises Overdue in the block once `seconds` have passed. Yields a function that restarts the clock."""
    start, done, thread = time.monotonic(), threading.Event(), threading.get_ident()
    by_signal = sys.platform != "win32" and threading.current_thread() is threading.main_thread()

    def restart() -> None:
        nonlocal start
        start = time.monotonic()

    def stop(*args: Any) -> None:
        if not done.is_set():
            raise Overdue

    def watch() -> None:
        while not done.wait(TICK):
            if time.monotonic() - start <= seconds:
                continue
            if by_signal:  # which also ends a wait
                signal.pthread_kill(thread, signal.SIGUSR2)
            else:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))

    previous = signal.signal(signal.SIGUSR2, stop) if by_signal else None
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield restart
    except Overdue as error:
        error.args = (f"this was still running after {seconds:g} s. Mend it, or raise {setting} under [limits].",)
        raise
    finally:
        done.set()
        watcher.join()
        if by_signal:
            signal.signal(signal.SIGUSR2, previous)
