"""The folders of `course_data`, which notebooks may read where they are, and what keeps a folder from being one."""

import os
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from ..errors import UserError
from . import KEY_SUFFIX, SETTINGS

_OWN_FOLDERS = ("secret", "source")  # of an exercise
_CODE = (".py", ".ipynb", ".md", ".toml")
_TELLING = (
    SETTINGS,
    "gradebook.db",
    "otter_config.json",
    ".git",
    "secret",
    "submitted",
)  # the folder is an exercise's, or has grades


class WithData(Protocol):
    """An exercise."""

    folder: Path
    course_data: Sequence[str]

    def sources(self) -> Iterable[Path]: ...


def folders(exercise: WithData) -> list[Path]:
    return [Path(os.path.normpath(exercise.folder / os.path.expanduser(name))) for name in exercise.course_data]


def granted(exercise: WithData, hidden: Sequence[Path] = ()) -> list[Path]:
    """The folders, unless one would open the exercise, the `hidden` paths, or what looks like anybody's work."""
    if not exercise.course_data:
        return []
    own = exercise.folder.resolve()
    private = [
        *hidden,
        *(own / name for name in _OWN_FOLDERS),
        *(it for it in exercise.sources() if it.suffix in _CODE),
    ]
    private = [own, *(path.resolve() for path in private)]
    for name, folder in zip(exercise.course_data, folders(exercise), strict=True):
        if not (real := folder.resolve()).is_dir():
            raise UserError(f"course_data names {name}, but there is no folder {folder}.")
        # What holds the whole exercise, as a course's checkout does, may hold its data too.
        near = [
            it for it in private if it.is_relative_to(real) or (real.is_relative_to(it) and not own.is_relative_to(it))
        ]
        near += [real] * (real.parts[1:2] in [("proc",), ("sys",), ("dev",)])
        if found := next(iter(near), None) or next(filter(_is_work, _below(real)), None):
            raise UserError(
                f"course_data names {name}, which would let every notebook read {found}. "
                "Name a folder that holds only data."
            )
    return folders(exercise)


def state(exercise: WithData) -> list[tuple[str, int, int]]:
    """Changes when a file does. The files may be too large to read at each grading."""
    files = [(path, folder) for folder in folders(exercise) for path in _below(folder) if path.is_file()]
    return sorted((str(it.relative_to(folder)), it.stat().st_size, it.stat().st_mtime_ns) for it, folder in files)


def files(exercise: WithData) -> dict[str, bytes]:
    """Each file, by the name of its folder and its path there. As in a sandbox, no link leads out."""
    return {
        f"{folder.name}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for folder in granted(exercise)
        for path in _below(folder)
        if path.is_file() and path.resolve().is_relative_to(folder.resolve())
    }


def modules(exercise: WithData) -> set[str]:
    """The names by which the course's own code can be imported from there."""
    files = [it.relative_to(folder.parent) for folder in folders(exercise) for it in folder.rglob("*.py")]
    return {part.removesuffix(".py") for file in files for part in file.parts}


def _below(folder: Path) -> Iterator[Path]:
    for parent, inner, files in os.walk(folder):
        inner[:] = [name for name in inner if name != "__pycache__"]
        yield from (Path(parent, name) for name in sorted(inner + files))


def _is_work(path: Path) -> bool:
    if path.suffix.lower() == ".zip":
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return any(_is_work(Path(name)) for name in archive.namelist() if not name.lower().endswith(".zip"))
    return path.name in _TELLING or path.suffix.lower() in (".ipynb", KEY_SUFFIX)
