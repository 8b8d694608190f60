"""Forks a kernel for each connection to a socket.

A client sends a folder and gets a pid. When it hangs up, the kernel's processes are killed, and their exit status is
sent. No thread may exist in a process that does this, or a fork could inherit a held lock.
"""

import contextlib
import os
import selectors
import signal
import socket
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from . import system

Kernels = dict[socket.socket, tuple[int, Path]]


def end(pid: int) -> int:
    """Kill a kernel and all that it started. Returns its exit code."""
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    status = os.waitpid(pid, 0)[1]
    for group in {pid} | _groups_in(pid):  # the fork of a set-up parent has a group of its own
        with contextlib.suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            while True:
                os.waitpid(-group, 0)
    return os.waitstatus_to_exitcode(status)


def _groups_in(session: int) -> set[int]:
    groups = set()
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with contextlib.suppress(OSError):
            groups |= {os.getpgid(pid)} if os.getsid(pid) == session else set()
    return groups


def listen(listener: socket.socket, kernels: Kernels, become_kernel: Callable[[Path], NoReturn], is_warm: bool) -> None:
    """The warm parent also removes each kernel's folder, and returns when its standard input closes."""
    selector = selectors.PollSelector()
    selector.register(listener, selectors.EVENT_READ)
    if is_warm:
        selector.register(0, selectors.EVENT_READ)
    while True:
        for key, _ in selector.select():
            client = key.fileobj
            if not isinstance(client, socket.socket):
                return
            if client is listener:
                selector.register(listener.accept()[0], selectors.EVENT_READ)
                continue
            with contextlib.suppress(ConnectionError):
                if client not in kernels and (request := client.recv(4096)):
                    folder = Path(os.fsdecode(request))
                    if not (pid := os.fork()):
                        for other in selector.get_map().values():
                            if isinstance(other.fileobj, socket.socket):
                                other.fileobj.close()
                        become_kernel(folder)
                    kernels[client] = pid, folder
                    client.send(str(pid).encode())
                    continue
            selector.unregister(client)
            with client:
                if client in kernels:
                    pid, folder = kernels.pop(client)
                    code = end(pid)
                    if is_warm:
                        system.remove(folder)
                    with contextlib.suppress(ConnectionError):
                        client.send(str(code).encode())
