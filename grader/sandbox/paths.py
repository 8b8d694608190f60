"""Which files a notebook may read: Python and the system's libraries, less whatever is hidden."""

import contextlib
import glob
import importlib.metadata
import json
import mimetypes
import os
import site
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ..errors import GraderError
from . import installed

# Only these parts of a prefix are opened, since a course may live in /usr/src or in its virtual environment's folder.
IN_EACH_PREFIX = "bin sbin lib lib64 libexec include pyvenv.cfg"
SYSTEM = """
    /bin /sbin /lib /lib64 /var/cache/fontconfig /var/lib/texmf
    /etc/ld.so.cache /etc/localtime /etc/timezone /etc/passwd /etc/group /etc/nsswitch.conf /etc/os-release
    /etc/locale.alias /etc/fonts /etc/alternatives /etc/python3* /etc/matplotlibrc /etc/texmf /etc/ImageMagick*
    /etc/ssl/certs /etc/ssl/openssl.cnf /dev/zero /dev/random /dev/urandom
    /sys/devices/system/cpu /sys/devices/system/node /sys/kernel/mm/transparent_hugepage
"""
CGROUP_LIMITS = "cpu.max cpu.cfs_*_us cpuset.cpus* memory.max memory.high memory.*limit_in_bytes"
# Folders that may hold another copy of our code: by its name, or as the caches of uv and pip.
COPIES = ("bayesgrade", "archive-v", "sdists-v", "wheels-v", "http-v2")
COPY_DEPTH = 2


class View:
    """The file system as a notebook sees it. Where a hidden and a needed path nest, the inner one wins."""

    def __init__(self, hidden: Sequence[Path], data: Sequence[Path] = ()) -> None:
        """`data` are the course's folders that may be read."""
        prefixes = ["/usr", "/usr/local", sys.prefix, sys.exec_prefix, sys.base_prefix, sys.base_exec_prefix]
        patterns = [f"{glob.escape(prefix)}/{part}" for prefix in set(prefixes) for part in IN_EACH_PREFIX.split()]
        self.named = [Path(name) for pattern in patterns + SYSTEM.split() for name in glob.glob(pattern)]
        self.named += map(Path, [sys.executable, *mimetypes.knownfiles, *_cgroup_limits()])
        if settings := os.environ.get("MPLCONFIGDIR"):
            self.named += Path(settings).glob("fontlist-*.json")
        if site.ENABLE_USER_SITE:
            self.named.append(Path(site.getusersitepackages()))
        needed = _real(self.named)

        # sys.path may also name a project that is installed in place, or the folder that Python started in.
        searched = _real(map(Path, filter(None, sys.path))) - {Path.cwd()}
        targets = {path for path in searched if any(path.glob("*.dist-info"))}  # as `pip install --target` fills them
        self.hidden = _real(_own_code()) | {Path(path).resolve() for path in hidden}
        self.imports_from = sorted(path for path in searched if _inside(path, needed | targets) and path.is_dir())
        if clash := self.hidden & {*needed, *self.imports_from}:
            raise GraderError(f"{min(clash)} must be hidden from notebooks, but Python needs it: move your files.")
        needed.update(self.imports_from)
        projects = {path for path in searched if not _inside(path, needed | self.hidden)}
        modules = [*_modules_in(projects), *_linked_modules(self.imports_from)]
        self.named += modules
        needed.update(path for path in _real(modules) if not _inside(path, self.hidden))
        self._add_data(needed, _real(map(Path, prefixes)))
        self.named += data
        needed.update(_real(data))
        self.hidden.update(copy for tree in needed for copy in _copies(str(tree), COPY_DEPTH))

        self.needed = needed
        pieces = {piece for tree in needed for piece in without(tree, self.hidden)}
        self.readable = sorted(piece for piece in pieces if piece.parent not in pieces and not piece.is_symlink())
        self.named += [piece for piece in pieces if piece.is_symlink()]
        # Importing lists these folders, which shows the names, never the contents, of what they hide.
        self.listable = [*self.imports_from, *projects]

    def _add_data(self, needed: set[Path], prefixes: set[Path]) -> None:
        """Adds libraries' data to `needed`. A subfolder that holds anything hidden is a course's, and stays closed."""
        private = set(installed.private_parts(prefixes))
        secrets = {path for path in self.hidden if not any(path in prefix.parents for prefix in prefixes)}
        for named in installed.data_folders(prefixes):
            if _inside(folder := named.resolve(), secrets):
                continue
            inner = [path for path in self.hidden if path.is_relative_to(folder)]
            if inner and folder.parent not in prefixes:
                continue
            holes = private | {folder / path.relative_to(folder).parts[0] for path in inner}
            needed.update(piece for piece in without(folder, holes) if not piece.is_symlink())
            self.named.append(named)
        covered = tuple(f"{tree}/" for tree in needed)
        files = (Path(name) for name in installed.recorded_files(self.imports_from) if not name.startswith(covered))
        needed.update(path for path in _real(files) if path.is_file() and not _inside(path, secrets - prefixes))


def without(tree: Path, holes: Iterable[Path]) -> Iterator[Path]:
    """The largest parts of a folder tree that contain none of the paths in `holes`."""
    below = [hole for hole in holes if hole.is_relative_to(tree)]
    if not below:
        yield tree
    elif tree not in below:
        for child in _children(tree):
            yield from without(child, below)


def _cgroup_limits() -> Iterator[str]:
    """The files from which libraries learn how much of the machine they may use."""
    with contextlib.suppress(OSError):
        for line in Path("/proc/self/cgroup").read_text().splitlines():
            _, controller, group = line.split(":", 2)
            for step in [Path(group), *Path(group).parents]:
                folder = glob.escape(f"/sys/fs/cgroup/{controller}{step}")
                yield from (name for limit in CGROUP_LIMITS.split() for name in glob.glob(f"{folder}/{limit}"))


def _own_code() -> Iterator[Path]:
    package = Path(__file__).resolve().parents[1]
    yield package
    if package.name != "bayesgrade":  # a checkout, with the reference and its history beside this folder
        yield package.parent
    if sys.pycache_prefix:
        yield Path(sys.pycache_prefix)
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        if origin := importlib.metadata.distribution("bayesgrade").read_text("direct_url.json"):
            url = urlsplit(json.loads(origin)["url"])
            if url.scheme == "file":  # the checkout or wheel that this copy came from
                yield Path(unquote(url.path))


def _copies(folder: str, depth: int) -> Iterator[Path]:
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith(COPIES) and not entry.name.endswith(".dist-info"):
                if entry.is_dir(follow_symlinks=False) or entry.name.endswith((".whl", ".tar.gz", ".zip")):
                    yield Path(entry.path)
            elif entry.name in ("site-packages", "dist-packages") and not entry.is_symlink():
                yield from _copies(entry.path, 1)
            elif depth > 1 and entry.is_dir(follow_symlinks=False):
                yield from _copies(entry.path, depth - 1)


def _modules_in(projects: Iterable[Path]) -> Iterator[Path]:
    for project in projects:
        for path in _children(project):
            if path.suffix in (".py", ".so") or os.path.exists(path / "__init__.py"):
                yield path


def _linked_modules(folders: Iterable[Path]) -> Iterator[Path]:
    """Installed packages that live elsewhere: behind a symbolic link, or behind setuptools' editable finder."""
    for folder in folders:
        yield from (path for path in _children(folder) if path.is_symlink())
    for name, finder in list(sys.modules.items()):
        if name.startswith("__editable__"):
            for module, target in getattr(finder, "MAPPING", {}).items():
                if not module.startswith("bayesgrade"):
                    yield from (Path(target), Path(f"{target}.py"))


def _children(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []


def _real(paths: Iterable[Path]) -> set[Path]:
    return {path.resolve() for path in paths if os.path.exists(path)}


def _inside(path: Path, trees: set[Path]) -> bool:
    return path in trees or not trees.isdisjoint(path.parents)
