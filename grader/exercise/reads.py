"""Finds the files that an exercise's code reads, in its folder or anywhere else, so that a change to one is noticed.

Watching the code tells inputs from outputs, such as grades or submissions that are kept in the exercise's folder.
"""

import functools
import glob
import importlib.util
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any

from .. import package
from ..compat import IMPORT_MODULES
from ..digest import digest_of, digest_of_file
from . import RECORD
from .base import Exercise
from .libraries import site_folders

_OUTPUTS = (RECORD, "gradebook.db", "pyvenv.cfg")  # a folder with one of these is a release, grades or an environment
_watchers: list[dict[Path, bool]] = []  # the open recordings


@contextmanager
def watching(exercise: Exercise, found: set[str], skip: Sequence[Path]) -> Iterator[None]:
    """Adds to `found` each file that is read, or looked for in vain, and each folder that is listed.

    A path that starts at the exercise's folder is relative. `skip` holds submissions and the like.
    """
    with recording() as seen:
        yield
    covered: list[str | Path] = [package.CODE, *exercise.sources(), "/proc", "/sys", "/dev"]
    for path, written in seen.items():
        if str(path).startswith(_libraries()):
            continue
        temporary = not (path.is_relative_to(exercise.folder) or os.path.isdir(path.parent))
        lists_output = os.path.isdir(path) and (_within(path, skip) or any(map(_is_output, (path, path.parent))))
        if not (written or temporary or lists_output or _within(path, covered)):
            found.add(_name(exercise, path))


@contextmanager
def recording() -> Iterator[dict[Path, bool]]:
    """Fills with each path that this process opens or lists, and whether it was written."""
    _install_hook()
    _watchers.append({})
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


def is_recording() -> bool:
    return bool(_watchers)


def add(seen: dict[Path, bool]) -> None:
    """Take in a subprocess's recording."""
    for path, written in seen.items():
        _watchers[-1][path] = written or _watchers[-1].get(path, False)


def named(exercise: Exercise, solution: list[str]) -> list[str]:
    """The files whose names are strings in the exercise's code. Compiled code, and `exists`, use files unseen."""
    code = [path.read_text("utf-8", "replace") for path in exercise.sources() if path.suffix == ".py"]
    strings = {it for text in code + solution for _, it in re.findall(r"""(["'])(.{1,200}?)\1""", text)}
    folders = [Path(), *(Path(it) for it in strings if os.path.isdir(exercise.folder / it))]
    found = set()
    for name in {re.sub(r"{.*?}", "?", it) for it in strings if not {"\0", "*"} & set(it)}:
        if "?" in name and not re.search(r"\w.*\.\w+$", name):
            continue  # with no suffix, a pattern fits too much
        for path in (exercise.folder / folder / name for folder in folders):
            pattern = "*".join(map(glob.escape, path.name.split("?")))  # f"case{number}.h5" stands for all such files
            matches = glob.glob(glob.escape(str(path.parent)) + os.sep + pattern) if pattern[:1] != "*" else []
            found |= {Path(match) for match in matches if os.path.isfile(match)}
    found -= set(exercise.sources())
    return sorted(_name(exercise, path) for path in found)


def digest(path: Path) -> str:
    """Of a file's content, or of the names in a folder. Empty if there is nothing to read."""
    with suppress(OSError):
        if path.is_dir():
            names = [it.name for it in path.iterdir() if not (it.name.startswith((".", "__")) or _is_output(it))]
            return digest_of(sorted(names))
        if path.is_file():
            return digest_of_file(path)
    return ""


def _within(path: Path, others: Sequence[str | Path]) -> bool:
    return os.path.join(os.path.normpath(path), "").startswith(
        tuple(os.path.join(os.path.abspath(it), "") for it in others)
    )


def _name(exercise: Exercise, path: Path) -> str:
    return str(path.relative_to(exercise.folder) if path.is_relative_to(exercise.folder) else path)


def _is_output(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in _OUTPUTS)


@functools.cache
def _install_hook() -> None:
    sys.addaudithook(_note)  # it cannot be removed


def _note(event: str, arguments: tuple[Any, ...]) -> None:
    if not _watchers or event not in ("open", "os.listdir", "os.scandir", "sqlite3.connect"):
        return
    name, mode = arguments[0] or ".", arguments[1] if event == "open" else "r"
    if not isinstance(name, str | bytes | os.PathLike) or mode is None:  # a descriptor, or os.open
        return
    path, caller = Path(os.fsdecode(name)).absolute(), _caller(sys._getframe(1))
    written = "r" not in mode
    if caller in IMPORT_MODULES and path.parent.name == "__pycache__" and path.suffix == ".pyc":
        path = Path(importlib.util.source_from_cache(str(path)))
    # What bayesgrade reads is known already, and what a library reads as it starts is its own cache or settings.
    if written or (path.suffix == ".py" if caller in IMPORT_MODULES else caller != "bayesgrade"):
        add({path: written})


def _caller(frame: FrameType | None) -> str:
    """The nearest package up the stack that is the exercise's, ours or the import system, and no library."""
    while frame:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        is_library = str(frame.f_globals.get("__file__")).startswith(_libraries())
        if package in (*IMPORT_MODULES, "bayesgrade") or not is_library:
            return package
        frame = frame.f_back
    return ""


@functools.cache
def _libraries() -> tuple[str, ...]:
    return tuple(os.path.join(folder, "") for folder in (Path(os.__file__).parent, *site_folders()))
