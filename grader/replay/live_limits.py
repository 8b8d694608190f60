"""Holds a self-check's calls to grading's limits, inside the student's own kernel, which must survive them."""

import signal
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FrameType
from typing import Any

from ..limits import MB
from ..protocol.stops import Reason, Stop

TICK = 0.1  # seconds between looks
IDLE = 0.02  # a tick that takes less than this share of a core was spent asleep
SIGNAL = signal.Signals["SIGBREAK" if sys.platform == "win32" else "SIGUSR1"]  # not that of Jupyter's stop button


class Stopped(KeyboardInterrupt):
    """A call passed a limit. As an interrupt, it passes through `except Exception` and through libraries."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class CallWatch:
    """Within `with watch.allowing(seconds)`, a call that passes a limit ends in Stopped, even if it catches that.

    As in grading, time is CPU time plus time asleep, so that a busy machine fails nobody.
    """

    def __init__(self, memory_mb: int) -> None:
        self.memory_mb = memory_mb
        self.spent = self.deadline = self.seconds = 0.0
        self.most_memory = _memory()[0] + memory_mb * MB
        self.is_calling = self.can_signal = False
        self.ending: KeyboardInterrupt | None = None  # what the present call must end in
        self.raised = 0  # how often that has been raised
        self.lines = 0  # that may run before it is raised again

    def allowing(self, seconds: float) -> "CallWatch":
        self.seconds, self.deadline = seconds, self.spent + seconds
        return self

    def __enter__(self) -> None:
        self.ending, self.raised, self.trace = None, 0, sys.gettrace()
        self.is_calling = True

    def __exit__(self, *_: object) -> None:
        self.is_calling = False
        if self.raised > 1:
            sys.settrace(self.trace)
        if self.ending:
            raise self.ending from None

    def look(self, done: threading.Event) -> None:
        """Runs in a thread of its own."""
        cpu, clock = time.process_time(), time.monotonic()
        while not done.wait(TICK):
            used, passed = time.process_time() - cpu, time.monotonic() - clock
            cpu, clock = cpu + used, clock + passed
            self.spent += TICK if used < IDLE * TICK else min(used, passed)
            if self.is_calling and not self.ending:
                if self.spent > self.deadline:
                    self.ending = Stopped(Stop(Reason.TIME, self.seconds))
                elif _memory()[0] > self.most_memory:
                    self.ending = Stopped(Stop(Reason.MEMORY, self.memory_mb))
            if self.is_calling and self.ending and self.can_signal:
                _signal_main_thread()

    def on_interrupt(self, number: int, frame: FrameType | None) -> None:
        if not self.is_calling:
            raise KeyboardInterrupt
        self.ending = KeyboardInterrupt()
        self.on_signal(number, frame)

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        if not (self.is_calling and self.ending and frame) or frame.f_globals is globals():
            return
        self.raised += 1
        if self.raised > 1:  # a bare `except` has caught it, so a later line raises it again
            self.lines = self.raised // 2  # further each time, until one lies outside every `try`
            sys.settrace(lambda *_: None)
            for caller, _ in traceback.walk_stack(frame):
                if caller.f_globals.get("__name__") == "__main__" and caller.f_code.co_name != "<module>":
                    caller.f_trace = self._on_line
        raise self.ending

    def _on_line(self, frame: FrameType, event: str, _: Any) -> Any:
        self.lines -= event == "line"
        if event == "line" and self.lines <= 0 and self.ending:
            raise self.ending
        return self._on_line


@contextmanager
def watching(memory_mb: int) -> Iterator[CallWatch]:
    """Python gives signals only to the main thread. In another, a slow call fails only once it has ended."""
    watch, done = CallWatch(memory_mb), threading.Event()
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            watch.can_signal = True
            for number, handler in [(SIGNAL, watch.on_signal), (signal.SIGINT, watch.on_interrupt)]:
                stack.callback(signal.signal, number, signal.signal(number, handler) or signal.SIG_DFL)
        (thread := threading.Thread(target=watch.look, args=[done], daemon=True)).start()
        stack.callback(thread.join)
        stack.callback(done.set)
        if sys.platform == "linux":
            import resource

            # One call into C, such as list(product(...)), lets no other thread look before the machine is full.
            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            if soft == resource.RLIM_INFINITY:
                resource.setrlimit(resource.RLIMIT_DATA, (_memory()[1] + 2 * memory_mb * MB, hard))
                stack.callback(resource.setrlimit, resource.RLIMIT_DATA, (soft, hard))
        yield watch


def _signal_main_thread() -> None:
    if sys.platform == "win32":
        signal.raise_signal(SIGNAL)
    else:  # this also ends a sleep
        signal.pthread_kill(threading.main_thread().ident or 0, SIGNAL)


def _memory() -> tuple[int, int]:
    """The bytes that this process uses, and those that it has asked for. Only Linux says."""
    if sys.platform != "linux":
        return 0, 0
    import resource

    pages = Path("/proc/self/statm").read_text().split()
    return int(pages[1]) * resource.getpagesize(), int(pages[5]) * resource.getpagesize()
