"""Signals where Landlock is too old to scope them.

A filter cannot tell a pool's worker from the grader by its id, so it asks one process outside every kernel.
"""

import contextlib
import ctypes
import errno
import os
import select
import signal
import socket

from seccompy.notify import Listener, RespFlag


class SignalFilter:
    def __init__(self) -> None:
        self._door, inside = socket.socketpair(type=socket.SOCK_SEQPACKET)
        if os.fork() == 0:
            try:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
                os.closerange(0, inside.fileno())
                os.closerange(inside.fileno() + 1, os.sysconf("SC_OPEN_MAX"))
                _serve(inside)
            finally:
                os._exit(0)
        inside.close()

    def watch(self, listener: Listener) -> None:
        """In a new kernel: hand its listener over, and keep no way to answer for itself."""
        with listener, self._door:
            socket.send_fds(self._door, [b"."], [listener.fileno()])


def _serve(door: socket.socket) -> None:
    """Answer until the process that made the signal_filter is gone."""
    listeners: dict[int, Listener] = {}
    waiting = select.poll()
    waiting.register(door, select.POLLIN)
    while True:
        for fd, event in waiting.poll():
            if fd == door.fileno():
                message, received, *_ = socket.recv_fds(door, 1, 1)
                if not message:
                    return
                for new in received:
                    listeners[new] = Listener(new)
                    waiting.register(new, select.POLLIN)
            elif event & select.POLLHUP:
                waiting.unregister(fd)
                listeners.pop(fd).close()
            elif event & select.POLLIN:
                with contextlib.suppress(OSError):  # the sender died meanwhile
                    _answer(listeners[fd])


def _answer(listener: Listener) -> None:
    request = listener.recv()
    target = ctypes.c_int(request.args[0]).value
    try:
        # A negative id names a group. The kernel's own never comes here, and it can make no other.
        error = errno.ESRCH if target < 0 else 0 if os.getpgid(target) == os.getpgid(request.pid) else errno.EPERM
    except ProcessLookupError:
        error = errno.ESRCH
    listener.respond(request.id, error=error, flags=RespFlag.NONE if error else RespFlag.CONTINUE)
