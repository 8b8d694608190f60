"""Confinement of kernels. Importable on any system: the Linux parts load only when they are used."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from ..errors import GraderError, UserError

Mode = Literal["landlock", "user", "none"]

ADVICE = (
    "Grade on Linux 5.13 or later, or start a container with "
    '`docker run --rm -it -v "$PWD":/root/course -w /root/course python:3.12 bash` '
    "and install bayesgrade in it (docs/security.md has the whole recipe). For work that you trust, pass --no-sandbox."
)


class CannotConfine(UserError):
    """Its argument says what this machine lacks."""

    def explain(self, advice: str) -> str:
        return f"Notebooks cannot be confined on this machine. {self.args[0]} {advice}"

    def __str__(self) -> str:
        return self.explain(ADVICE)


class Sandbox:
    """Built once in a single-threaded parent; each child that it forks then calls `enter`.

    The file descriptors that it opens in the parent must still be open when the child calls `enter`.
    """

    def __init__(self, mode: Mode, hidden: Sequence[Path], data: Sequence[Path] = ()) -> None:
        self._confinement = None
        if mode == "none":
            return
        if missing := _missing(mode):
            raise CannotConfine(missing)
        from .confinement import Confinement

        try:
            self._confinement = Confinement(landlock_abi() if mode == "landlock" else 0, hidden, data)
        except (GraderError, OSError) as error:
            raise CannotConfine(str(error)) from error

    def enter(self, folder: Path, as_parent: bool = False) -> None:
        """Confine this process for good, with `folder` as the one place to write. Call after setsid, before threads.

        Confined `as_parent`, which "user" mode cannot do, it may fork kernels that each call `narrow`. For that it may
        also write to the folder above, read /proc, and name other processes in system calls.
        """
        if self._confinement:
            self._confinement.enter(folder.resolve(), as_parent)

    def narrow(self, folder: Path) -> None:
        """Give the fork of such a parent a process group of its own, and confine it as `enter` does a kernel."""
        if self._confinement:
            self._confinement.narrow(folder.resolve())
        else:
            os.setpgid(0, 0)


def best_mode() -> Mode:
    if not _missing("landlock"):
        return "landlock"
    return "none" if _missing("user") or _try_user_mode() else "user"


def required_mode() -> Mode:
    """The best way to confine kernels here. Raises if there is none."""
    if (mode := best_mode()) == "none":
        raise why_unconfined()
    return mode


def why_unconfined() -> CannotConfine:
    """What this machine lacks, and what to do about it."""
    reasons = [_missing("landlock")]
    if sys.platform == "linux":
        reasons.append(_missing("user") or _try_user_mode())
    return CannotConfine(" ".join(reasons))


def landlock_abi() -> int:
    """The version of Landlock in use, or 0. BAYESGRADE_LANDLOCK_ABI caps it."""
    if sys.platform != "linux":
        return 0
    import landlockpy

    try:
        native = landlockpy.abi_version()
    except OSError:  # a container's own filter refuses the call
        return 0
    cap = os.environ.get("BAYESGRADE_LANDLOCK_ABI") or str(native)
    if not cap.isdecimal():
        raise GraderError(f"BAYESGRADE_LANDLOCK_ABI must be a whole number, not {cap!r}.")
    return min(native, int(cap))


def _missing(mode: Mode) -> str:
    if sys.platform != "linux":
        return "Confinement needs Linux."
    if mode == "user":
        return "" if os.geteuid() == 0 else "Only root can run each notebook as a separate user."
    from . import syscalls

    if not landlock_abi():
        return "Landlock is missing or switched off."
    return "" if syscalls.supported() else "System calls cannot be filtered (seccomp, on x86-64 or ARM64)."


def _try_user_mode() -> str:
    """Why "user" mode fails, if it does. It is tried in a new interpreter, since the caller may have threads."""
    code = (
        "from bayesgrade.sandbox.confinement import Confinement\n"
        "try: Confinement(0, [])\n"
        "except Exception as error: raise SystemExit(str(error))"
    )
    trial = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    return (trial.stderr.strip() or "A trial under another user crashed.") if trial.returncode else ""
