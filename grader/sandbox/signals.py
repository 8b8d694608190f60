"""Keeps a kernel from signalling other processes, where Landlock is too old to do so.

A seccomp filter cannot tell the kernel's own workers from the grader by their ids, so it asks a separate process.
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
        self._socket, inside = socket.socketpair(type=socket.SOCK_SEQPACKET)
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
        """Called in a new kernel. Hands over its listener and closes it, so that it cannot approve its own signals."""
        with listener, self._socket:
            socket.send_fds(self._socket, [b"."], [listener.fileno()])


def _serve(handover: socket.socket) -> None:
    """Allows or refuses each kernel's signals, until the process that made the SignalFilter has ended."""
    listeners: dict[int, Listener] = {}
    waiting = select.poll()
    waiting.register(handover, select.POLLIN)
    while True:
        for fd, event in waiting.poll():
            if fd == handover.fileno():
                message, received, *_ = socket.recv_fds(handover, 1, 1)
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
        # A negative id names a group. The kernel's own group is allowed by the filter, and it can make no other.
        error = errno.ESRCH if target < 0 else 0 if os.getpgid(target) == os.getpgid(request.pid) else errno.EPERM
    except ProcessLookupError:
        error = errno.ESRCH
    listener.respond(request.id, error=error, flags=RespFlag.NONE if error else RespFlag.CONTINUE)
