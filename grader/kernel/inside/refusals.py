"""Tells an error that the sandbox caused from one that is the student's own."""

import contextlib
import errno
import os
import re
import socket
import subprocess
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Literal

REFUSED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSYS)
# These pass on what the notebook asks for, and choose no path themselves.
KERNEL = ("bayesgrade", "IPython", "ipykernel", "importlib")
URL = re.compile(r"\b(?:https?|ftp)://(?:[^\s/@'\"]*@)?([\w.-]+)")
PATH = re.compile(r"(?<![\w.])/[^\s'\":,]+")
OTHER_PROCESS = re.compile(r"/proc(/\d+(/.*)?)?")


def refusal(error: BaseException) -> tuple[Literal["network", "confinement"], str] | None:
    """How the sandbox caused an error, if it did: with the host that was wanted, or with what a library was refused.

    A notebook can fake either, so neither may earn it points.
    """
    with contextlib.suppress(Exception):  # the error and the frames' variables are the notebook's objects
        if not _is_confined():
            return None
        for cause, frames in _causes(error, [], set()):
            if host := _host(cause, frames):
                return "network", host
            if (path := _refused_path(cause)) is not None and (what := _refused_to_library(path, frames)):
                return "confinement", what
    return None


def unreachable_host(command: str) -> str | None:
    """The host that a failed shell command, such as wget or curl, could not have reached."""
    return url[1] if (url := URL.search(command)) and _is_confined() else None


def _is_confined() -> bool:
    try:
        socket.socket().close()
    except PermissionError:
        return True
    return False


def _causes(
    error: BaseException | None, outer: list[FrameType], seen: set[int]
) -> Iterator[tuple[BaseException, list[FrameType]]]:
    """An error and all that led to it, each with the calls from the notebook down to where it was raised."""
    if error is None or id(error) in seen:
        return
    seen.add(id(error))
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    frames[:0] = outer[: outer.index(frames[0])] if frames and frames[0] in outer else outer
    yield error, frames
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for cause in (error.__cause__, error.__context__, *members):
        yield from _causes(cause, frames, seen)


def _host(error: BaseException, frames: list[FrameType]) -> str | None:
    if isinstance(error, subprocess.CalledProcessError):
        return unreachable_host(str(error.cmd))
    if not isinstance(error, socket.gaierror):
        if not isinstance(error, PermissionError) or frames[-1].f_code is not socket.socket.__init__.__code__:
            return None
        if frames[-1].f_locals["family"] not in (socket.AF_INET, socket.AF_INET6):
            return None
    hosts = [host for frame in frames if isinstance(host := frame.f_locals.get("host"), str) and host]
    return hosts[-1] if hosts else "another machine"


def _refused_path(error: BaseException) -> str | None:
    """The path that the system refused, "" for a refusal without one, or None."""
    if isinstance(error, OSError) and error.errno:
        name = error.filename if isinstance(error.filename, str | bytes | os.PathLike) else ""
        return os.fsdecode(name) if error.errno in REFUSED else None
    # A compiled library may pass on only the system's words.
    if os.strerror(errno.EACCES) in str(error) and (path := PATH.search(str(error))):
        return path[0]
    return None


def _refused_to_library(path: str, frames: list[FrameType]) -> str | None:
    """What a library needed for itself. A path that the notebook chose is the notebook's affair."""
    own = [frame for frame in frames if _is_own(frame)]
    below = frames[frames.index(own[-1]) + 1 :] if own else frames
    below = [frame for frame in below if _package(frame) not in KERNEL]
    installed = [frame for frame in below if _package(frame) not in sys.stdlib_module_names]
    if not path:
        return f"{_package((installed or below)[0])} was refused a system call" if below else None
    path = os.path.abspath(path)
    if not installed or OTHER_PROCESS.fullmatch(path):
        return None
    is_importing = any(frame.f_code.co_name == "<module>" for frame in installed)
    if not is_importing and any(text in path or text.startswith(path) for frame in own for text in _paths_in(frame)):
        return None
    return f"{_package(installed[0])} was refused {path}"


def _is_own(frame: FrameType) -> bool:
    """Whether this is a cell, or a module in the kernel's folder, which holds the home folder too."""
    file = frame.f_globals.get("__file__")
    return _package(frame) == "__main__" or (isinstance(file, str) and Path(file).is_relative_to(Path.home().parent))


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _paths_in(frame: FrameType) -> Iterator[str]:
    """The paths, and parts of paths, that some code spells out or holds in the variables that it uses."""
    code, variables = frame.f_code, frame.f_globals | dict(frame.f_locals)
    values = [*code.co_consts, *(variables.get(name) for name in code.co_names + code.co_varnames)]
    for value in values:
        if isinstance(value, str | os.PathLike) and "/" in (text := os.fsdecode(value)) and text.strip("/"):
            yield from (text, os.path.abspath(os.path.expanduser(text)))
