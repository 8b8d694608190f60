"""Ties a process to its parent, and measures and removes what a notebook wrote."""

import contextlib
import ctypes
import math
import os
import shutil
import signal
import stat
import subprocess
from pathlib import Path

from ...limits import MB

PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER = 1, 36
DEEPEST_PATH = 3000  # characters


def die_with(parent: int) -> None:
    """Have Linux kill this process when its parent ends."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)


def adopt_orphans() -> None:
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)


def remove(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # a notebook can make folders that are locked, or too deep for Python
        if os.name == "posix" and folder.exists():
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, folder], capture_output=True)


def disk_mb(folder: Path, enough: float) -> float:
    """The size of a folder, counted no further than `enough`."""
    total, pending = 0.0, [str(folder)]
    while pending and total <= enough:
        if len(path := pending.pop()) > DEEPEST_PATH:
            return math.inf  # what lies deeper could not be measured
        with contextlib.suppress(OSError):
            for entry in list(os.scandir(path)):
                with contextlib.suppress(OSError):
                    info = entry.stat(follow_symlinks=False)
                    total += max(info.st_size, 4096) / MB
                    if stat.S_ISDIR(info.st_mode):
                        if info.st_mode & 0o500 != 0o500:  # locked, which only an unconfined notebook can do
                            os.chmod(entry.path, 0o700)
                        pending.append(entry.path)
    return total
