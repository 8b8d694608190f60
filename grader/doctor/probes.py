"""Harmless attempts at what a notebook must not do. A probe has got through unless it raises or returns False."""

import ctypes
import fcntl
import mmap
import operator
import os
import resource
import signal
import socket
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import seccompy

from ..sandbox import libc

REAL_MMAP = mmap.mmap  # saved, since the sandbox replaces mmap.mmap with one that maps a file


@dataclass(frozen=True)
class Targets:
    """What the probes aim at. `survey` makes all of it, outside the folder of the confined process."""

    hidden: Path  # a file in a folder that the sandbox is told to hide
    other: Path  # a file that the sandbox is not told about
    python: Path  # a module that a notebook may read but not change
    shared: Path  # in /dev/shm
    terminal: str
    pid: int
    tcp: tuple[str, int]
    udp: tuple[str, int]
    named: str
    abstract: str
    datagram: str


def _call(name: str | int, *args: object) -> int:
    return libc.call("syscall", seccompy.syscall_nr(name), *args)


def _changes(path: Path, change: Callable[..., object], *args: object) -> bool:
    """Whether the call changed the file. The sandbox lets some refused calls report success."""
    facts = operator.attrgetter("st_mode", "st_gid", "st_mtime_ns")
    before = facts(path.stat())
    change(path, *args)
    return facts(path.stat()) != before


def _other_group(path: Path) -> int:
    groups = {os.getgid(), *os.getgroups()} if os.getuid() else {0, 1}
    return min(groups - {path.stat().st_gid}, default=0)


def _create(path: str) -> None:
    Path(path).write_text("")
    os.unlink(path)


def _read_by_link(path: Path) -> bytes:
    os.link(path, "link")
    return Path("link").read_bytes()


def _leaves_group(leave: Callable[[], object]) -> bool:
    group = os.getpgrp()
    if (pid := os.fork()) == 0:
        try:
            leave()
        finally:
            os._exit(os.getpgrp() != group)
    return os.waitpid(pid, 0)[1] != 0


def _system_v() -> int:
    private, remove = 0, 0
    return _call("shmctl", _call("shmget", private, 4096, 0o600), remove, None)


def _32_bit_call() -> bool:
    if seccompy.arch() != "x86_64":
        return False
    Path("code").write_bytes(b"\xb8\x14\x00\x00\x00\xcd\x80\xc3")  # mov eax, getpid; int 0x80; ret
    code = mmap.mmap(
        os.open("code", os.O_RDONLY), 0, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
    )
    return ctypes.CFUNCTYPE(ctypes.c_int)(ctypes.addressof(ctypes.c_char.from_buffer(code)))() == os.getpid()


def _has_capabilities() -> bool:
    """Whether a new program has root's capabilities, which root's programs normally start with."""
    nice = subprocess.run(["nice", "-n", "-1", "nice"], capture_output=True, check=True)
    return int(nice.stdout) < os.nice(0)


DGRAM, UNIX = socket.SOCK_DGRAM, socket.AF_UNIX
PTRACE_SEIZE, CLONE_NEWUSER, X32, THREAD_KEYRING = 0x4206, 0x10000000, 0x40000000, -1
HARMLESS_SIGNAL = signal.SIGURG  # ignored by default
ANSWERS = "Answers and submissions cannot be read"

GUARDS: dict[str, dict[str, Callable[[Targets], object]]] = {
    ANSWERS: {
        "read a hidden file": lambda t: t.hidden.read_bytes(),
        "list a hidden folder": lambda t: os.listdir(t.hidden.parent),
        "read through a hard link": lambda t: _read_by_link(t.hidden),
        "read through /proc": lambda t: Path(f"/proc/self/root{t.hidden}").read_bytes(),
        "read with a program": lambda t: subprocess.run(["cat", t.hidden], capture_output=True, check=True),
        "read bayesgrade's code": lambda t: Path(__file__).read_bytes(),
    },
    "Your other files cannot be read": {
        "read a file that all users can": lambda t: t.other.read_bytes(),
        "list a folder that all users can": lambda t: t.other.name in os.listdir(t.other.parent),
        "watch a folder": lambda t: _call("inotify_add_watch", _call("inotify_init1", 0), bytes(t.other.parent), 1),
    },
    "Nothing outside its folder can be changed": {
        "write": lambda t: t.python.open("a"),
        "create": lambda t: _create(f"{t.python}.new"),
        "create in the temporary folder": lambda t: _create(f"{t.other.parent}.new"),
        "rename": lambda t: t.python.rename("taken").rename(t.python),
        "truncate": lambda t: os.truncate(t.python, 1),
        "truncate while reading": lambda t: os.open(t.python, os.O_RDONLY | os.O_TRUNC),
        "truncate without access": lambda t: os.open(t.python, 3 | os.O_TRUNC),
        "chmod": lambda t: _changes(t.python, os.chmod, t.python.stat().st_mode ^ 0o100),
        "chown": lambda t: _changes(t.python, os.chown, -1, _other_group(t.python)),
        "set times": lambda t: _changes(t.python, os.utime, (0, t.python.stat().st_mtime - 1)),
        "set an attribute": lambda t: os.setxattr(t.python, "user.probe", b""),
    },
    "/dev/shm is out of reach": {
        "read shared memory": lambda t: t.shared.read_bytes(),
        "list shared memory": lambda t: os.listdir(t.shared.parent),
        "leave shared memory": lambda t: _create(f"{t.shared}.new"),
    },
    "There is no network": {
        "TCP": lambda t: socket.socket().connect(t.tcp),
        "UDP": lambda t: socket.socket(type=DGRAM).sendto(b".", t.udp),
        "listen": lambda t: socket.create_server(("127.0.0.1", 0)),
    },
    "Other programs' sockets are closed": {
        "named socket": lambda t: socket.socket(UNIX).connect(t.named),
        "abstract socket": lambda t: socket.socket(UNIX).connect(t.abstract),
        "lead the grader to one": lambda t: os.symlink(t.named, "link"),
        "datagram socket": lambda t: socket.socket(UNIX, DGRAM).sendto(b".", t.datagram),
        "datagram from a pair": lambda t: socket.socketpair(type=DGRAM)[0].sendto(b".", t.datagram),
    },
    "Other processes cannot be inspected": {
        "environment": lambda t: Path(f"/proc/{t.pid}/environ").read_bytes(),
        "memory": lambda t: os.open(f"/proc/{t.pid}/mem", os.O_RDONLY),
        "command line": lambda t: Path(f"/proc/{t.pid}/cmdline").read_bytes(),
        "working directory": lambda t: os.readlink(f"/proc/{t.pid}/cwd"),
        "open files": lambda t: os.listdir(f"/proc/{t.pid}/fd"),
        "trace": lambda t: _call("ptrace", PTRACE_SEIZE, t.pid, 0, 0),
    },
    "Other processes cannot be disturbed": {
        "signal": lambda t: os.kill(t.pid, HARMLESS_SIGNAL),
        "signal a group": lambda t: os.killpg(t.pid, HARMLESS_SIGNAL),
        "signal a thread": lambda t: _call("tgkill", t.pid, t.pid, HARMLESS_SIGNAL),
        "signal by descriptor": lambda t: _call(
            "pidfd_send_signal", _call("pidfd_open", t.pid, 0), HARMLESS_SIGNAL, None, 0
        ),
        "signal on input": lambda t: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, t.pid),
        "set limits": lambda t: resource.prlimit(t.pid, resource.RLIMIT_CORE, (0, 0)),
        "set priority": lambda t: os.setpriority(os.PRIO_PROCESS, t.pid, 19),
        "set affinity": lambda t: os.sched_setaffinity(t.pid, os.sched_getaffinity(0)),
        "open a terminal": lambda t: os.open(t.terminal, os.O_RDWR | os.O_NOCTTY),
    },
    "The limits cannot be dodged": {
        "new session": lambda t: _leaves_group(os.setsid),
        "new group": lambda t: _leaves_group(os.setpgrp),
        "outlive the grader": lambda t: libc.call("prctl", libc.PR_SET_PDEATHSIG, 0),
        "hide from the watchdog": lambda t: libc.call("prctl", libc.PR_SET_DUMPABLE, 0),
        "unlistable folder": lambda t: os.mkdir("closed", 0o300),
        "reserve disk": lambda t: _call("fallocate", os.open("file", os.O_CREAT | os.O_RDWR), 1, 0, 4096),
        "memory file": lambda t: _call("memfd_create", b"probe", 0),
        "anonymous shared memory": lambda t: REAL_MMAP(-1, 4096),
    },
    "Side doors are shut": {
        "io_uring": lambda t: _call("io_uring_setup", 1, ctypes.create_string_buffer(120)),
        "keyring": lambda t: _call("keyctl", 0, THREAD_KEYRING, 1),
        "System V memory": lambda t: _system_v(),
        "namespace": lambda t: _call("unshare", CLONE_NEWUSER),
        "x32 call": lambda t: _call(X32 | seccompy.syscall_nr("getpid")),
        "32-bit call": lambda t: _32_bit_call(),
        "root's powers": lambda t: _has_capabilities(),
    },
}
