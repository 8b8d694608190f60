"""Knows which statement started each thread and process that the notebook has left running, and can end them."""

import ctypes
import sys
import threading
from typing import Any

from ...protocol.places import StepId


class Leftovers:
    def __init__(self) -> None:
        self.origins: dict[Any, StepId | None] = {}  # None for the kernel's own

    def after(self, step: StepId | None) -> set[StepId]:
        """The steps whose threads or processes are running, now that this step has ended."""
        # A library's own kind of thread, such as a progress bar's, is not the notebook's doing.
        running: list[Any] = [it for it in threading.enumerate() if type(it).__module__ in ("threading", "__main__")]
        if multiprocessing := sys.modules.get("multiprocessing"):
            running += multiprocessing.active_children()
        self.origins = {it: self.origins.get(it, step) for it in running}
        return {origin for origin in self.origins.values() if origin}

    def end(self, step: StepId) -> None:
        for it in [it for it, origin in self.origins.items() if origin == step]:
            if isinstance(it, threading.Timer):
                it.cancel()
            if isinstance(it, threading.Thread):
                ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(it.ident or 0), ctypes.py_object(SystemExit))
            else:
                it.kill()
            self.origins[it] = None
