"""Keeps a kernel's folder as the set-up left it, and lays it out again for each notebook without copying its files."""

import os
import select
import stat
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from ..disk import write
from .inside.job import CONNECTION, JOB, JOURNAL, LOG

WRITTEN, ANY_USE = 0x2 | 0x8, 0xFFF  # inotify's IN_MODIFY and IN_CLOSE_WRITE, and IN_ALL_EVENTS


class FileWatch:
    """Tells whether any process has used one of some files in a certain way, under any of its names."""

    def __init__(self, files: Iterable[Path], uses: int) -> None:
        from ..sandbox import libc  # only Linux has it

        self.events = open(libc.call("inotify_init1", os.O_CLOEXEC), "rb", buffering=0)  # noqa: SIM115
        for file in files:
            libc.call("inotify_add_watch", self.events.fileno(), os.fsencode(file), uses)

    def has_fired(self) -> bool:
        waiting = select.poll()
        waiting.register(self.events, select.POLLIN)
        return bool(waiting.poll(0))

    def close(self) -> None:
        self.events.close()


class SavedFolder:
    """Holds a hard link to each file, in `store`. A notebook that writes to a file therefore spoils it."""

    def __init__(self, folder: Path, store: Path, first: Iterable[Path], own: Collection[Path]) -> None:
        """The files that were laid out `first` are in their order. Each notebook brings its `own` ones."""
        self.folder, self.own = folder, own
        kernels_own = {folder / name for name in (CONNECTION, JOB, JOURNAL, LOG)} | set(folder.glob("k-?"))
        found = {path: path.lstat() for path in folder.rglob("*") if path not in kernels_own}
        # Some file systems list a folder in the order in which its files were made.
        self.paths = list(dict.fromkeys([*filter(found.get, first), *sorted(found, key=lambda it: found[it].st_ino)]))
        files = [path for path in self.paths if not stat.S_ISDIR(found[path].st_mode) and path not in own]
        self.saved = {path: store / str(number) for number, path in enumerate(files)}
        store.mkdir()
        for path, saved in self.saved.items():
            os.link(path, saved, follow_symlinks=False)
        self.modes = {saved: found[path].st_mode for path, saved in self.saved.items()}
        self.watch = FileWatch([saved for saved, mode in self.modes.items() if not stat.S_ISLNK(mode)], WRITTEN)

    def is_intact(self) -> bool:
        import fcntl

        try:
            for saved in [saved for saved, mode in self.modes.items() if stat.S_ISREG(mode)]:
                # The watch learns of writing through a mapping only once the file is closed. Until then, this fails.
                with open(saved, "rb", buffering=0) as file:
                    fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError:
            return False
        return not self.watch.has_fired() and all(it.lstat().st_mode == mode for it, mode in self.modes.items())

    def lay_out(self, own: Mapping[Path, bytes]) -> None:
        self.folder.mkdir(mode=0o700)
        for path in self.paths:
            if path in self.own:
                write(path, own[path])
            elif path in self.saved:
                path.parent.mkdir(parents=True, exist_ok=True)
                os.link(self.saved[path], path, follow_symlinks=False)
            else:
                path.mkdir(parents=True, exist_ok=True)
