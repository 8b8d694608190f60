"""A kernel that runs the instructor's set-up, and then forks a kernel for each notebook. See kernel/sharing.py.

It ends instead if the set-up has left anything that a fork would lack, or would share with the others.
"""

import asyncio
import contextlib
import fcntl
import gc
import os
import resource
import signal
import socket
import stat
import sys
import time
import traceback
from pathlib import Path
from typing import Any, NoReturn

from ipykernel.kernelapp import IPKernelApp

from ...replay import seeds
from . import app, system
from .forking import listen
from .job import FORKS, JOURNAL, LOG, Job
from .threads import Leftovers

ReadFiles = dict[int, tuple[str, int]]  # by descriptor, a path and a position in it


def serve_set_up(folder: Path, job: Job, sandbox: Any) -> NoReturn:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(str(folder.parent / FORKS))
    listener.listen()
    descriptors, maps = _descriptors(), _shared_maps()

    def fork_kernels() -> None:
        kernel, chance, collects = IPKernelApp.instance().kernel, seeds.state(), gc.isenabled()
        working = Path.cwd()
        if not all(stream.is_spooled() for stream in kernel.streams.values()):
            return
        _disconnect(kernel)
        read = _read_files({fd for fd, _ in _descriptors() - descriptors} - {1, 2})
        if read is None or _shared_maps() - maps or _has_timer() or _had_children() or _has_threads():
            return
        gc.disable()  # so that no finalizer runs here any more
        system.adopt_orphans()
        me = os.getpid()

        def become_kernel(_: Path) -> NoReturn:
            try:
                os.chdir(working)
                _take_over(kernel.shell, folder, read)
                sandbox.narrow(folder)
                system.die_with(me)
                asyncio.set_event_loop(asyncio.new_event_loop())
                app.connect(folder, job)
                seeds.restore(chance)
                if collects:
                    gc.enable()
                kernel.context.run(IPKernelApp.instance().start)
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            os._exit(1)

        listen(listener, {}, become_kernel, is_warm=False)

    app.serve(folder, job, fork_kernels)


def _disconnect(kernel: Any) -> None:
    """Undoes `app.connect`, since neither threads nor an event loop survive a fork."""
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    loop = kernel.io_loop.asyncio_loop
    if tasks := asyncio.all_tasks(loop):
        loop.run_until_complete(asyncio.wait(tasks))
    context = kernel.shell_stream.socket.context
    kernel.shell_stream.close(linger=0)
    kernel.iopub_socket.io_thread.stop()
    context.destroy(linger=0)
    kernel.io_loop.close()
    for stream in kernel.streams.values():
        stream.remove_spool()


def _take_over(shell: Any, folder: Path, read: ReadFiles) -> None:
    """Opens anew, in this kernel's folder, what the parent had open in its own."""
    # Matplotlib closes its fonts at a fork.
    read = {fd: read[fd] for fd, _ in _descriptors() if fd in read}
    os.dup2(log := os.open(folder / LOG, os.O_WRONLY | os.O_CREAT), 2)
    os.close(log)
    files = [(shell.job.journal, str(folder / JOURNAL), os.O_WRONLY | os.O_APPEND, 0)]
    for fd, path, flags, position in files + [(fd, path, os.O_RDONLY, at) for fd, (path, at) in read.items()]:
        os.dup2(new := os.open(path, flags), fd, inheritable=False)
        os.close(new)
        os.lseek(fd, position, os.SEEK_SET)
    shell.job.pid = shell.supplied.pid = os.getpid()
    shell.leftovers = Leftovers()


def _descriptors() -> set[tuple[int, str]]:
    found = set()
    for name in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):  # that of the listing itself
            found.add((int(name), os.readlink(f"/proc/self/fd/{name}")))
    return found


def _read_files(descriptors: set[int]) -> ReadFiles | None:
    """None unless all are ordinary files, open only for reading, which a fork can open again."""
    read = {}
    for fd in descriptors:
        path, info = os.readlink(f"/proc/self/fd/{fd}"), os.fstat(fd)
        is_ordinary = stat.S_ISREG(info.st_mode) and info.st_nlink and not path.startswith("/proc/")
        if not is_ordinary or fcntl.fcntl(fd, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY:
            return None
        read[fd] = path, os.lseek(fd, 0, os.SEEK_CUR)
    return read


def _shared_maps() -> set[bytes]:
    """The memory through which forks could write to each other."""
    return {line for line in Path("/proc/self/maps").read_bytes().splitlines() if line.split()[1][1::2] == b"ws"}


def _has_timer() -> bool:
    return any(signal.getitimer(timer)[0] for timer in (signal.ITIMER_REAL, signal.ITIMER_PROF))


def _had_children() -> bool:
    """A program that has ended counts too, since it may have read the clock."""
    with contextlib.suppress(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
        return True
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_minflt > 0


def _has_threads() -> bool:
    for _ in range(200):  # Linux lists a thread for a moment after it has been joined
        if len(os.listdir("/proc/self/task")) == 1:
            return False
        time.sleep(0.001)
    return True
