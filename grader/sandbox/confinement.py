"""Combines the sandbox's layers, and tries them on a child process before any notebook relies on them."""

import contextlib
import os
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import psutil

from ..errors import GraderError
from . import landlock, libc, programs, shims, syscalls
from .paths import View, without
from .signals import SignalFilter
from .user import UnprivilegedUser


class Confinement:
    """Confines a process with Landlock at version `abi` or, if that is 0, by making it an unprivileged user."""

    def __init__(self, abi: int, hidden: Sequence[Path], data: Sequence[Path] = ()) -> None:
        self.view = View(hidden, data)
        self.abi = abi
        self.shims = Path(shims.__file__).read_text(encoding="utf-8")
        self.filter = syscalls.build(abi) if abi or syscalls.supported() else None
        self.signal_filter = SignalFilter() if 0 < abi < landlock.SIGNALS else None
        self.files: landlock.LandlockRules | UnprivilegedUser
        if abi:
            self.files = landlock.LandlockRules(abi, self.view)
            fault = self._try(self._check_python)
        else:
            if self.filter and in_child(self.filter.load):
                self.filter = None
            self.files = UnprivilegedUser(self.view, private_tree=True)
            if fault := self._try(self._check_python):
                self.files = UnprivilegedUser(self.view, private_tree=False)
                secrets = [part for path in self.view.hidden for part in without(path, self.view.needed)]
                fault = self._try(self._check_python) or self._try(lambda: _check_closed(secrets))
        if fault:
            raise GraderError(fault)

    def enter(self, folder: Path, as_parent: bool = False) -> None:
        if not self.view.needed.isdisjoint(folder.parents):
            raise GraderError(f"Notebooks could read each other's folders in {folder.parent}: set TMPDIR elsewhere.")
        if as_parent:
            assert isinstance(self.files, landlock.LandlockRules)
            self.files.enter_as_parent(folder.parent)
        else:
            self.files.enter(folder)
        os.umask(0o077)  # chmod is ignored here, and some libraries check that their files are private
        libc.drop_capabilities()
        if as_parent:
            syscalls.build(self.abi, for_parent=True).load()
        else:
            self._load_filters()
        shims.install(str(folder / ".shared"), self.shims, psutil)
        programs.install(folder / ".programs")

    def narrow(self, folder: Path) -> None:
        syscalls.start_group()
        self.files.enter(folder)
        self._load_filters()

    def _load_filters(self) -> None:
        if self.filter:
            self.filter.load()
            listener = syscalls.restrict_to_own_group(ask_about_signals=bool(self.signal_filter))
            if self.signal_filter and listener:
                self.signal_filter.watch(listener)

    def _try(self, check: Callable[[], None]) -> str:
        with tempfile.TemporaryDirectory(prefix="bayesgrade-") as root:
            folder = Path(tempfile.mkdtemp(dir=root)).resolve()

            def trial() -> None:
                os.setsid()
                try:
                    self.enter(folder)
                except OSError as error:
                    raise GraderError(f"The system refused a step of the sandbox ({error}).") from error
                check()

            return in_child(trial)

    def _check_python(self) -> None:
        for path in self.view.imports_from:
            if not os.access(path, os.R_OK | os.X_OK):
                raise GraderError(f"A notebook could not read Python's {path}: install Python where all users can.")


def _check_closed(secrets: Sequence[Path]) -> None:
    """Raises if any user can reach one of these paths. A folder must be closed itself, as files appear in it later."""
    for path in sorted(secrets):
        nearest = next(step for step in [path, *path.parents] if os.path.exists(step))
        if os.path.isdir(nearest):
            is_open = os.access(nearest, os.X_OK) or (nearest == path and os.access(path, os.R_OK))
        else:
            is_open = os.access(nearest, os.R_OK) or os.access(nearest, os.W_OK)
        if is_open:
            raise GraderError(f"Any user can reach {path}: close it, or a folder above it, with `chmod go-rwx`.")


def in_child(action: Callable[[], object]) -> str:
    """Run an action in a forked child. Returns why it failed, or nothing."""
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        try:
            action()
            os.write(writing, b"+")
        except Exception as error:
            os.write(writing, (str(error) or repr(error)).encode(errors="replace"))
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        reply = pipe.read().decode()
    with contextlib.suppress(ChildProcessError):  # the caller may have children reaped for it
        os.waitpid(pid, 0)
    return "" if reply == "+" else reply or "A trial process was killed."
