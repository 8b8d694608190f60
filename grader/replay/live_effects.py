"""Keeps a self-check's calls from leaving anything behind in the student's notebook or folder."""

import builtins
import os
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from IPython import get_ipython
from IPython.utils.capture import capture_output

from ..compat import figures_set_aside
from . import live_figures
from .patch import patched

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Python's audit events that change files, each with the places of its paths among the arguments.
CHANGES = {"os.rename": (0, 1), "os.link": (1,), "os.symlink": (1,)} | dict.fromkeys(
    ["open", "os.remove", "os.truncate", "os.mkdir", "os.rmdir", "shutil.rmtree", "sqlite3.connect"], (0,)
)

_active: list["Backups"] = []


@contextmanager
def without_effects() -> Iterator[None]:
    """Within, nothing is displayed and nothing can be typed. Afterwards, files and open figures are as they were."""
    with ExitStack() as stack:
        stack.enter_context(_files_restored())
        stack.enter_context(chdir("."))  # and back, wherever a call goes
        if shell := get_ipython():
            stack.enter_context(patched(shell, "ask_exit", sys.exit))  # or `exit()` would end the kernel
            stack.enter_context(patched(sys.stderr, "write", len))  # a logger holds on to this stream
        stack.enter_context(capture_output(stdout=False, stderr=False))
        stack.enter_context(figures_set_aside())
        stack.enter_context(live_figures.paused())
        stack.enter_context(patched(builtins, "input", _no_input))
        yield


def _no_input(prompt: object = "") -> NoReturn:
    raise EOFError("a checked call gets no input")


class Backups:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self.copies: dict[Path, Path | None] = {}  # for each path that was changed; None if it did not exist
        self.copying = threading.local()

    def keep(self, path: Path, with_contents: bool) -> None:
        if path in self.copies or "__pycache__" in path.parts or getattr(self.copying, "now", False):
            return
        copy, self.copying.now = self.folder / str(len(self.copies)), True
        try:
            if not os.path.lexists(path):
                self.copies[path] = None
            elif path.is_file():
                self.copies[path] = Path(shutil.copy2(path, copy))
            elif path.is_dir() and with_contents:
                self.copies[path] = Path(shutil.copytree(path, copy, symlinks=True))
        finally:
            self.copying.now = False

    def restore(self) -> None:
        for path, copy in reversed(self.copies.items()):
            with suppress(OSError):  # as where the call's own write was refused
                if copy and copy.is_dir():
                    shutil.copytree(copy, path, symlinks=True, dirs_exist_ok=True)
                elif copy:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy2(copy, path)
                elif path.is_dir() and not path.is_symlink():
                    path.rmdir()  # only if it is empty
                else:
                    path.unlink()


@contextmanager
def _files_restored() -> Iterator[None]:
    """The calls run in the student's own folder, since they may read any file there."""
    _add_hook()
    with tempfile.TemporaryDirectory(prefix="bayesgrade-") as folder:
        _active.append(backups := Backups(folder))
        try:
            yield
        finally:
            _active.pop()
            backups.restore()


@cache
def _add_hook() -> None:
    """Once, as a hook cannot be removed."""
    process = os.getpid()

    def on_event(event: str, arguments: tuple[Any, ...]) -> None:
        if not _active or event not in CHANGES or (event == "open" and not arguments[2] & WRITING):
            return
        is_inside_folder = event in ("os.remove", "os.rmdir") and arguments[1] != -1  # of a tree that is kept whole
        for path in (arguments[place] for place in CHANGES[event]):
            if isinstance(path, str | bytes | os.PathLike) and os.getpid() == process and not is_inside_folder:
                whole = event in ("os.rename", "os.rmdir", "shutil.rmtree")
                _active[-1].keep(Path(os.path.abspath(os.fsdecode(path))), whole)

    sys.addaudithook(on_event)
