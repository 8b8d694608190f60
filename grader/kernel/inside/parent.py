"""The warm parent: imports once, then forks a confined kernel for each connection to its socket.

A client sends a folder and gets a pid. When it hangs up, the kernel's processes are killed, their exit status is sent,
and the folder is removed. When standard input closes, as it does however the grader ends, everything is removed.
No thread may exist here, or a fork could inherit a held lock.
"""

import contextlib
import gc
import json
import os
import resource
import selectors
import signal
import socket
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any, NoReturn

from ... import compat
from ...errors import GraderError
from ...limits import MB
from ...sandbox import CannotConfine
from . import system
from .job import LOG, REFUSAL, UNCONFINED, Job, folder_environment


def become_kernel(folder: Path, sandbox: Any, parent: int) -> NoReturn:
    from .app import serve

    try:
        os.setsid()  # its own process group, which the watchdog measures and kills
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(os.open(folder / LOG, os.O_WRONLY | os.O_CREAT), 2)
        os.environ.update(folder_environment(folder))
        tempfile.tempdir = None
        job = Job(folder)
        os.nice(5)  # the watchdog must get its turn
        for limit, value in [
            (resource.RLIMIT_DATA, (2 * job.limits.memory_mb + 512) * MB),
            (resource.RLIMIT_FSIZE, max(job.limits.disk_mb, 4 * job.limits.answer_mb) * MB),
            (resource.RLIMIT_CORE, 0),
        ]:
            with contextlib.suppress(ValueError):  # the machine's own limit is lower
                resource.setrlimit(limit, (value, value))
        sandbox.enter(folder)
        system.die_with(parent)
        gc.enable()
        serve(folder, job)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    os._exit(1)


def end(pid: int) -> int:
    """Kill a kernel and all that it started. Returns its exit code."""
    for kill in (os.kill, os.killpg):
        with contextlib.suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    status = os.waitpid(pid, 0)[1]
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-pid, 0)
    return os.waitstatus_to_exitcode(status)


def listen(listener: socket.socket, sandbox: Any, kernels: dict[socket.socket, tuple[int, Path]]) -> None:
    selector = selectors.PollSelector()
    selector.register(0, selectors.EVENT_READ)
    selector.register(listener, selectors.EVENT_READ)
    me = os.getpid()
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
                        become_kernel(folder, sandbox, me)
                    kernels[client] = pid, folder
                    client.send(str(pid).encode())
                    continue
            selector.unregister(client)
            with client:
                if client in kernels:
                    pid, folder = kernels.pop(client)
                    code = end(pid)
                    system.remove(folder)
                    with contextlib.suppress(ConnectionError):
                        client.send(str(code).encode())


def main() -> None:
    gc.disable()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    root, listener = Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2]))
    kernels: dict[socket.socket, tuple[int, Path]] = {}
    try:
        from ...sandbox import Sandbox
        from .app import hide_package
        from .warming import warm_up

        settings = json.loads(sys.stdin.readline())
        system.adopt_orphans()
        warm_up(settings["preload"], settings["libraries"], settings["notebooks"])
        if settings["mode"] != "none":
            compat.require(compat.SHIMS)
        sandbox = Sandbox(settings["mode"], [*map(Path, settings["hidden"])], [*map(Path, settings["data"])])
        hide_package()
        gc.freeze()
        listen(listener, sandbox, kernels)
    except Exception as error:
        traceback.print_exc()
        if isinstance(error, CannotConfine):
            (root / UNCONFINED).write_text(error.args[0])
        elif isinstance(error, GraderError):
            (root / REFUSAL).write_text(str(error))
        listener.close()
        sys.stdin.read()  # the grader may try again in this root
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        for pid, _ in kernels.values():
            end(pid)
        system.remove(root)
        os._exit(0)


if __name__ == "__main__":
    main()
