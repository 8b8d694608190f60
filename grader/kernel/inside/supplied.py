"""Gives a notebook the supplied file when it reads one by its path on another computer, or by another spelling."""

import builtins
import fnmatch
import functools
import glob
import io
import os
import posixpath
import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from ...compat import SAVED_OPENS, Incompatible
from ...replay.patch import after_import
from .colab import Colab

# Against a path in lower case, with forward slashes.
OTHER_COMPUTER = re.compile(
    r"[a-z]:|//|/(users|home|volumes|mnt|media|content|kaggle)(/|$)|(.*/)?my ?drive(/|$)"
    r"|~/(desktop|documents|downloads|dropbox|onedrive)"
)
COPY_MARK = re.compile(r"^copy of |( ?\(\d+\)|( -)? copy( \d+)?)+(?=\.|$)")
# Functions whose first argument is a file that they open in compiled code, or with an `open` that they saved earlier.
READERS = {
    "shutil": "copyfile",
    "sqlite3": "connect",
    "numpy": "loadtxt genfromtxt fromfile",
    "polars": "read_* scan_*",
    "pyarrow.parquet": "read_*",
    "pyarrow.csv": "read_*",
    "duckdb": "read_*",
    "geopandas": "read_*",
    "xarray": "open_data* load_data*",
    "cv2": "imread",
    "imageio.v2": "imread",
    "imageio.v3": "imread",
    "skimage.io": "imread",
}
FILE_KEYWORDS = ("fname", "file", "filename", "source", "database")


def install(
    work: Path, names: Sequence[str], note: Callable[[str, str], None], on_fault: Callable[[Incompatible], None]
) -> "Supplied":
    """`names` are the files in `work`. `note` hears once of each path that is given one of them, or their folder."""
    files = Supplied(work, names, note)
    sys.meta_path.append(Colab(files.uploads))
    os.chdir = _on_missing(os.chdir, files.entered)
    builtins.open = io.open = _open(io.open, files)
    for module, name in SAVED_OPENS.items():
        if module in sys.modules:
            setattr(sys.modules[module], name, io.open)
    os.listdir, os.scandir = _on_missing(os.listdir, files.folder), _on_missing(os.scandir, files.folder)
    os.stat, os.lstat = _on_missing(os.stat, files.probed), _on_missing(os.lstat, files.probed)
    glob.iglob = _with_slashes(glob.iglob)
    after_import(["pandas"], lambda pandas: _allow_any_folder(pandas.io.common, files), on_fault)
    after_import(READERS, lambda module: _wrap_readers(module, files), on_fault)
    return files


class Supplied:
    """Finds what a path that does not exist stands for. Each method returns a real path, or None."""

    def __init__(self, work: Path, names: Sequence[str], note: Callable[[str, str], None]) -> None:
        self.work, self.home, self.note, self.pid = work, os.path.expanduser("~"), note, os.getpid()
        self.files = {name: self.parts(name) for name in names}
        folders = {str(folder.as_posix()) for name in names for folder in Path(name).parents[:-1]}
        self.folders = {folder: self.parts(folder) for folder in folders}
        self.endings = {_plain(parts[-1]) for parts in [*self.files.values(), *self.folders.values()]}
        # The launcher links each folder of course data into the home folder.
        self.course = {entry.name: entry.path for entry in os.scandir(self.home) if entry.is_symlink()}
        self.noted: set[str] = set()
        self.written: set[str] = set()  # what the notebook meant to make itself is not a supplied file
        self.saved: dict[str, str] = {}  # a path that cannot be written here, and the file that stands in for it

    def stand_in(self, path: str) -> str | None:
        """Where to write a file that the notebook saves in /tmp, or in another computer's folder."""
        folder = os.path.dirname(path)
        if _exists(path) or not (folder == "/tmp" or (self.is_far(path) and not _exists(folder))):
            return None
        return self.saved.setdefault(path, os.path.join(self.home, f"saved-{len(self.saved)}{Path(path).suffix}"))

    def file(self, path: str) -> str | None:
        return self.saved.get(path) or self.in_course_data(path) or self.give(path, self.match(path, self.files))

    def folder(self, path: str) -> str | None:
        if found := self.in_course_data(path):
            return found
        return self.give(path, self.match(path, self.folders) or ("." if self.is_far(path) else None))

    def entered(self, path: str) -> str | None:
        """For os.chdir, where a folder beside the notebook's own is one of the student's too."""
        return self.folder(path) or self.give(path, "." if self.parts(path)[0] == ".." else None)

    def probed(self, path: str) -> str | None:
        """For os.path.exists and its kin, which a notebook also asks about files that it is about to write."""
        if path in self.saved or not (name := self.match(path, self.files) or self.match(path, self.folders)):
            return self.saved.get(path) or self.in_course_data(path)
        is_outside = not Path(os.path.abspath(path)).is_relative_to(self.work)
        is_elsewhere = self.is_far(path) or (is_outside and not _exists(os.path.dirname(path)))
        is_respelled = self.parts(os.path.join(os.getcwd(), path)) == self.parts(str(self.work / name))
        return self.give(path, name) if is_elsewhere or is_respelled else None

    def in_course_data(self, path: str) -> str | None:
        """A path through a folder of course data, wherever that folder was on the student's computer."""
        parts = path.replace("\\", "/").split("/") if self.course and "://" not in path else []
        found = (os.path.join(self.course[it], *parts[at + 1 :]) for at, it in enumerate(parts) if it in self.course)
        return next(filter(_exists, found), None)

    def uploads(self) -> dict[str, bytes]:
        return {posixpath.basename(name): (self.work / name).read_bytes() for name in self.files}

    def match(self, path: str, known: dict[str, list[str]]) -> str | None:
        """The one name that ends most like the path."""
        *folders, last = self.parts(path)
        if _plain(last) not in self.endings or path in self.written or "://" in path or self.is_librarys(path):
            return None
        names = [name for name, parts in known.items() if parts[-1] == last]
        names = names or [name for name, parts in known.items() if parts[-1] == _plain(last)]
        shared = {name: len(posixpath.commonprefix([known[name][-2::-1], folders[::-1]])) for name in names}
        best = [name for name in names if shared[name] == max(shared.values())]
        if not best or (len(best) > 1 and not self.are_copies(best)):
            return None
        is_sibling = any(folders[-1:] == parts[-1:] for parts in self.folders.values())
        if is_sibling and "/" in best[0] and not shared[best[0]]:  # test/labels.csv is not train/labels.csv
            return None
        return best[0]

    def are_copies(self, names: list[str]) -> bool:
        try:
            return len({(self.work / name).read_bytes() for name in names if _exists(self.work / name)}) == 1
        except OSError:
            return False

    def give(self, path: str, name: str | None) -> str | None:
        if name is None or not _exists(self.work / name):
            return None
        if path not in self.noted and os.getpid() == self.pid:
            self.noted.add(path)
            self.note(self.as_typed(path), name)
        return str(self.work / name)

    def is_far(self, path: str) -> bool:
        text = self.as_typed(path).replace("\\", "/").lower()
        return bool(OTHER_COMPUTER.match(text)) and not self.is_librarys(path)

    def is_librarys(self, path: str) -> bool:
        """Whether this is where a library looks for files of its own: in Python's folders, or in a hidden one."""
        is_hidden = any(part.startswith(".") and part.strip(".") for part in self.parts(path)[:-1])
        return is_hidden or self.as_typed(path).startswith((sys.prefix + os.sep, sys.base_prefix + os.sep))

    def as_typed(self, path: str) -> str:
        """The path before a library made it absolute."""
        for folder, short in [(self.work, ""), (self.home, "~/"), (self.work.parent, "../")]:
            if path.startswith(f"{folder}{os.sep}"):
                return short + path[len(str(folder)) + 1 :]
        return path

    def parts(self, path: str) -> list[str]:
        text = unicodedata.normalize("NFC", self.as_typed(path)).casefold()
        return posixpath.normpath(text.replace("\\", "/")).split("/")


def _wrap_readers(module: ModuleType, files: Supplied) -> None:
    # A connection may be meant to make its file.
    find = (lambda path: files.probed(path) or files.stand_in(path)) if module.__name__ == "sqlite3" else files.file
    for pattern in READERS[module.__name__].split():
        for name in fnmatch.filter(list(vars(module)), pattern):
            if callable(function := getattr(module, name)):
                setattr(module, name, _reader(function, find))


def _allow_any_folder(module: Any, files: Supplied) -> None:
    """pandas looks for a file's folder before it writes, and another computer's is not here."""
    check = module.check_parent_directory
    module.check_parent_directory = lambda path: None if files.is_far(_text(path)) else check(path)


def _reader(function: Callable[..., Any], find: Callable[[str], str | None]) -> Callable[..., Any]:
    def found(file: Any) -> Any:
        path = _text(file)
        return (find(path) or file) if path and not _exists(path) else file

    @functools.wraps(function)
    def read(*args: Any, **kwargs: Any) -> Any:
        if args:
            return function(found(args[0]), *args[1:], **kwargs)
        return function(**{key: found(value) if key in FILE_KEYWORDS else value for key, value in kwargs.items()})

    return read


def _open(real_open: Any, files: Supplied) -> Any:
    read = _on_missing(real_open, files.file)

    @functools.wraps(real_open)
    def open(file: Any, mode: Any = "r", *args: Any, **kwargs: Any) -> Any:
        if isinstance(mode, str) and set(mode) <= set("rbt"):
            return read(file, mode, *args, **kwargs)
        files.written.add(_text(file))
        try:
            return real_open(file, mode, *args, **kwargs)
        except (PermissionError, FileNotFoundError):
            if "r" in mode and _text(file) not in files.saved:
                raise
            if not (stand_in := files.stand_in(_text(file))):
                raise
        return real_open(stand_in, mode, *args, **kwargs)

    return open


def _with_slashes(iglob: Any) -> Any:
    @functools.wraps(iglob)
    def search(pathname: Any, **options: Any) -> Any:
        return iglob(pathname.replace("\\", os.sep) if isinstance(pathname, str) else pathname, **options)

    return search


def _on_missing(function: Any, find: Callable[[str], str | None]) -> Any:
    """The function, tried again with what `find` makes of a first argument that does not exist."""

    @functools.wraps(function)
    def retrying(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except OSError:
            path = _text(args[0]) if args and kwargs.get("dir_fd") is None else ""
            if not path or _exists(path) or not (real := find(path)):
                raise
        return function(real, *args[1:], **kwargs)

    for functions in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
        if function in functions:
            functions.add(retrying)
    return retrying


def _text(path: Any) -> str:
    return os.fsdecode(path) if isinstance(path, str | os.PathLike) else ""


def _exists(path: str | Path) -> bool:
    """Whether the path exists. It avoids os.stat, which this module replaces."""
    return "\0" not in str(path) and os.access(path, os.F_OK)


def _plain(name: str) -> str:
    """A file's name without the marks that browsers and file managers give a copy."""
    return COPY_MARK.sub("", name)
