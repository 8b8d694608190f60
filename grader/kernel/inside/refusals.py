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

from ...protocol.events import SandboxRefused

REFUSED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSYS)
# These pass on what the notebook asks for, and choose no path themselves.
KERNEL = ("bayesgrade", "IPython", "ipykernel", "importlib")
THIS_MACHINE = ("", "localhost", "127.0.0.1", "::1", "0.0.0.0")
URL = re.compile(r"\b(?:https?|ftp)://(?:[^\s/@'\"]*@)?([\w.-]+)")
PATH = re.compile(r"(?<![\w.])/[^\s'\":,]+")
OTHER_PROCESS = re.compile(r"/proc(/\d+(/.*)?)?")


def refusal(error: BaseException) -> SandboxRefused | None:
    """How the sandbox caused an error, if it did: with the host that was wanted, or with what a library was refused.

    A notebook can fake either, so neither may earn it points.
    """
    with contextlib.suppress(Exception):  # the error and the frames' variables are the notebook's objects
        if not _is_confined():
            return None
        causes = [(cause, Calls(frames)) for cause, frames in _causes(error, [], set())]
        for cause, calls in causes:
            if host := _host(cause, calls):
                return SandboxRefused(is_network=True, what=host)
        for cause, calls in causes:
            if what := _refused_to_library(cause, calls):
                return SandboxRefused(is_network=False, what=what)
    return None


def missing_packages(error: BaseException) -> set[str]:
    """The packages whose failed import led to an error."""
    with contextlib.suppress(Exception):
        names = [cause.name for cause, _ in _causes(error, [], set()) if isinstance(cause, ModuleNotFoundError)]
        return {name.partition(".")[0] for name in names if name}
    return set()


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


class Calls:
    """The frames of an error: the notebook's own, and those that its last call led to."""

    def __init__(self, frames: list[FrameType]) -> None:
        own = [frame for frame in frames if _is_own(frame)]
        below = frames[frames.index(own[-1]) + 1 :] if own else frames
        self.below = [frame for frame in below if package_of(frame) not in KERNEL]
        self.installed = [frame for frame in self.below if package_of(frame) not in sys.stdlib_module_names]
        self.own_texts = {text for frame in own for text in _texts_in(frame)}


def _host(error: BaseException, calls: Calls) -> str | None:
    if isinstance(error, subprocess.CalledProcessError):
        return unreachable_host(str(error.cmd))
    if isinstance(error, PermissionError) and calls.installed and (url := URL.search(str(error))):
        return url[1]
    passed = [value for frame in calls.below for value in frame.f_locals.values() if isinstance(value, str)]
    urls = [url for text in passed if (url := URL.match(text))]
    if isinstance(error, socket.gaierror) or _is_internet_socket(error, calls):
        hosts = [host for frame in calls.below if isinstance(host := frame.f_locals.get("host"), str) and host]
        host = hosts[-1] if hosts else urls[0][1] if urls else ""
        is_librarys_server = calls.installed and not urls and host in THIS_MACHINE
        return None if is_librarys_server else host or "another machine"
    if isinstance(error, OSError | RuntimeError) and calls.installed:  # compiled code hides the refusal itself
        return next((url[1] for url in urls if url.string in calls.own_texts), None)
    return None


def _is_internet_socket(error: BaseException, calls: Calls) -> bool:
    if not isinstance(error, PermissionError) or not calls.below:
        return False
    last = calls.below[-1]
    return last.f_code is socket.socket.__init__.__code__ and last.f_locals["family"] != socket.AF_UNIX


def _refused_path(error: BaseException) -> str | None:
    """The path that the system refused, "" for a refusal without one, or None."""
    number, name = getattr(error, "errno", None), getattr(error, "filename", None)
    if number in REFUSED and isinstance(name, str | bytes | os.PathLike):
        return os.fsdecode(name)
    # A compiled library may pass on only the system's words.
    if (number in REFUSED or os.strerror(errno.EACCES) in str(error)) and (path := PATH.search(str(error))):
        return path[0]
    return "" if number in REFUSED else None


def _refused_to_library(error: BaseException, calls: Calls) -> str | None:
    """What a library was refused for its own needs. A path that the notebook chose is the student's error."""
    if (path := _refused_path(error)) is None or not calls.below:
        return None
    library = package_of((calls.installed or calls.below)[0])
    if not path:
        return f"{library} was refused a system call"
    path = os.path.abspath(path)
    if not calls.installed or OTHER_PROCESS.fullmatch(path):
        return None
    spelled = {text for text in calls.own_texts if "/" in text and text.strip("/")}
    spelled |= {os.path.abspath(os.path.expanduser(text)) for text in spelled}
    is_chosen = any(text in path or text.startswith(path) for text in spelled)
    is_importing = any(frame.f_code.co_name == "<module>" for frame in calls.installed)
    return f"{library} was refused {path}" if is_importing or not is_chosen else None


def _is_own(frame: FrameType) -> bool:
    """Whether this is a cell, or a module in the kernel's folder, which holds the home folder too."""
    file = frame.f_globals.get("__file__")
    return package_of(frame) == "__main__" or (isinstance(file, str) and Path(file).is_relative_to(Path.home().parent))


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _texts_in(frame: FrameType) -> Iterator[str]:
    """The strings and paths that some code spells out, or holds in the variables that it uses."""
    code, variables = frame.f_code, frame.f_globals | dict(frame.f_locals)
    values = [*code.co_consts, *(variables.get(name) for name in code.co_names + code.co_varnames)]
    return (os.fsdecode(value) for value in values if isinstance(value, str | os.PathLike))
