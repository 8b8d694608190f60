"""Confinement for root without Landlock: each kernel runs as a new user, in a private file tree if possible."""

import os
from collections.abc import Iterator
from pathlib import Path

from . import libc
from .paths import View

FIRST_UID = 1_900_000_000  # plus the kernel's process id; no system hands out this range
MS_RDONLY, MS_NOSUID, MS_REMOUNT, MS_BIND, MS_REC, MS_PRIVATE = 1, 2, 32, 1 << 12, 1 << 14, 1 << 18


class UnprivilegedUser:
    def __init__(self, view: View, private_tree: bool) -> None:
        self.private_tree = private_tree
        self.mounts = [*view.readable, Path(os.devnull)]
        self.links = {link: os.readlink(link) for path in view.named for link in _links(path)}
        self.links |= {Path("/dev/fd"): "/proc/self/fd"}
        self.links |= {Path("/dev", name): f"fd/{fd}" for fd, name in enumerate(["stdin", "stdout", "stderr"])}

    def enter(self, folder: Path) -> None:
        uid = FIRST_UID + os.getpid()
        for path in [folder, *folder.rglob("*")]:
            os.chown(path, uid, uid, follow_symlinks=False)
        folder.chmod(0o700)
        if self.private_tree:
            self._change_root(folder)
        else:
            folder.parent.chmod(folder.parent.stat().st_mode | 0o001)  # the kernel may enter it, but not list it
        os.setgroups([])
        os.setgid(uid)
        os.setuid(uid)
        libc.call("prctl", libc.PR_SET_DUMPABLE, 1, 0, 0, 0)  # or its own /proc entries stay root's

    def _change_root(self, folder: Path) -> None:
        """Makes the root a tree of only the readable paths. It is mounted over `folder`, for this process alone."""
        libc.call("unshare", libc.CLONE_NEWNS)
        _mount("none", "/", MS_REC | MS_PRIVATE)
        start, covered, umask = os.getcwd(), os.open(folder, os.O_PATH), os.umask(0o022)
        _mount("tmpfs", folder, 0, b"tmpfs", b"mode=755")

        def place(path: Path) -> Path:
            inner = folder / path.relative_to("/")
            inner.parent.mkdir(parents=True, exist_ok=True)
            return inner

        for link, target in self.links.items():
            place(link).symlink_to(target)
        for path in filter(os.path.exists, self.mounts):
            if not (inner := place(path)).exists():
                inner.mkdir() if path.is_dir() else inner.touch()
            _mount(path, inner, MS_BIND)
            _mount("none", inner, MS_REMOUNT | MS_BIND | MS_RDONLY | MS_NOSUID)
        place(Path("/proc")).mkdir()
        try:
            _mount("proc", folder / "proc", 0, b"proc", b"hidepid=invisible")
        except OSError:  # before Linux 5.8, where the option would change every /proc on the machine
            _mount("/proc", folder / "proc", MS_BIND | MS_REC)
        place(folder).mkdir()
        _mount(f"/proc/self/fd/{covered}", place(folder), MS_BIND)
        os.close(covered)
        os.umask(umask)
        os.chroot(folder)
        os.chdir(start if os.path.isdir(start) else folder)


def _mount(
    source: str | Path, target: str | Path, flags: int, kind: bytes | None = None, options: bytes | None = None
) -> None:
    libc.call("mount", os.fsencode(source), os.fsencode(target), kind, flags, options)


def _links(path: Path) -> Iterator[Path]:
    """Every symbolic link that is followed on the way to a path."""
    if os.path.exists(path):
        for step in filter(Path.is_symlink, [path, *path.parents]):
            link = step.parent.resolve() / step.name
            yield link
            yield from _links(link.parent / os.readlink(link))
