"""The warm parent: imports once, then forks a confined kernel for each connection to its socket.

When standard input closes, as it does however the grader ends, every kernel is killed and everything is removed.
"""

import contextlib
import gc
import json
import os
import resource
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
from .forking import Kernels, end, listen
from .job import LOG, REFUSAL, UNCONFINED, Job, folder_environment


def become_kernel(folder: Path, sandbox: Any, parent: int) -> NoReturn:
    from .app import serve
    from .set_up_parent import serve_set_up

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
        sandbox.enter(folder, job.settings.is_parent)
        system.die_with(parent)
        gc.enable()
        if job.settings.is_parent:
            serve_set_up(folder, job, sandbox)
        serve(folder, job)
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    os._exit(1)


def main() -> None:
    gc.disable()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    root, listener = Path(sys.argv[1]), socket.socket(fileno=int(sys.argv[2]))
    kernels: Kernels = {}
    try:
        from ...sandbox import Sandbox
        from . import set_up_parent  # noqa: F401 (it cannot be imported once hidden)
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
        me = os.getpid()
        listen(listener, kernels, lambda folder: become_kernel(folder, sandbox, me), is_warm=True)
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
