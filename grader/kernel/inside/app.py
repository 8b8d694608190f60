"""Sets a kernel up, in two halves: what the warm parent does once, and what each of its forks does.

Run as a module, it is a cold kernel for the folder given.
"""

import contextlib
import importlib
import logging
import os
import signal
import sys
import threading
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import matplotlib.pyplot as plt
import zmq
from ipykernel.iostream import IOPubThread
from ipykernel.kernelapp import IPKernelApp
from IPython.core import pylabtools
from traitlets.config import Config
from zmq.eventloop.zmqstream import ZMQStream

from ... import compat
from ...limits import MB
from ...protocol.stops import Reason
from ...replay import figures, seeds  # noqa: F401  (figures cannot be imported once hidden)
from ...replay.patch import after_import
from . import bars, endless, numba_cache, pictures
from .imported_tests.actions import ImportedTests
from .job import CONNECTION, TEMP, WORK, Job
from .kernel import Kernel
from .streams import Stream

# The packages that a kernel goes on using. None of them knows an answer.
KERNELS_OWN = tuple(f"bayesgrade.{name}." for name in ("kernel.inside", "protocol", "replay", "sandbox"))


class OutputThread(compat.PublisherHooks, IOPubThread):
    """Drops a message so large that the grader would hang up on it, and output that it has no time to read."""

    most: int

    def send_multipart(self, parts: Any, *args: Any, **kwargs: Any) -> None:
        if sum(map(len, parts)) <= self.most:
            super().send_multipart(parts, *args, **kwargs)

    def send_now(self, msg: Any) -> None:
        """Drops output if the queue is full. A status waits instead, since the grader would hang without it."""
        with contextlib.suppress(zmq.Again):
            self.socket.send_multipart(msg, 0 if msg[0].endswith(b"status") else zmq.NOBLOCK)


def prepare() -> None:
    """Build the kernel and its shell. This starts no thread and opens no socket, so it can be forked."""
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # so that ipykernel does without its debugger
    importlib.import_module("ipykernel.debugger")
    compat.require_kernel()
    pylabtools.print_figure = pictures.print_figure
    compat.wrap_patch_limits(bars.from_corners)
    plt.draw_all = lambda force=False: None  # after each cell, pyplot would draw for a screen what is then drawn again
    sys.breakpointhook = no_debugger
    config = Config()
    config.HistoryManager.enabled = False
    app = IPKernelApp.instance(config=config, log_level=logging.CRITICAL)
    kernel = app.kernel = Kernel.instance(parent=app, session=app.session, log=app.log)
    kernel.imported_tests = ImportedTests(kernel.shell)
    kernel.shell.db  # noqa: B018  (IPython makes this store on first use, where a confined kernel cannot write)
    kernel.shell.extension_manager.load_extension("storemagic")  # %store, which Jupyter loads too
    kernel.shell.events.register("post_execute", kernel.before_figures)
    kernel.shell.enable_matplotlib("inline")  # or a pyplot that is already imported drops its figures


def serve(folder: Path, job: Job, afterwards: Callable[[], None] = lambda: None) -> NoReturn:
    """Be the kernel of `folder` until killed. `afterwards` is called if its event loop stops."""
    app = IPKernelApp.instance()
    app.init_poller()
    app.kernel.shell.begin(job, folder / WORK, folder / TEMP)
    after_import(["numba"], numba_cache.adapt, job.report_fault)
    connect(folder, job)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.path.append("")  # for the student's own modules
    with seeds.seeded():
        seeds.rekey(job.settings.seed)
        app.start()
        afterwards()
    os._exit(0)


def connect(folder: Path, job: Job) -> None:
    """Opens two of Jupyter's five channels. The others are for interactive use, and cost a thread each."""
    app: Any = IPKernelApp.instance()
    app.load_connection_file(str(folder / CONNECTION))
    kernel, context = app.kernel, zmq.Context()
    requests, outputs = context.socket(zmq.ROUTER), context.socket(zmq.XPUB)
    outputs.setsockopt(zmq.XPUB_NODROP, 1)  # `OutputThread` chooses what to drop
    for socket, port in [(requests, app.shell_port), (outputs, app.iopub_port)]:
        socket.bind(f"tcp://{app.ip}:{port}" if app.transport == "tcp" else f"ipc://{app.ip}-{port}")
    app.session.pid = os.getpid()
    thread = OutputThread(outputs, pipe=False, session=app.session)  # `Stream` collects child processes' output
    thread.most = job.limits.output_mb * MB
    thread.start()
    kernel.shell_stream = ZMQStream(requests)
    kernel.iopub_socket = thread.background_socket
    kernel.shell.displayhook.pub_socket = kernel.shell.display_pub.pub_socket = kernel.iopub_socket
    if not hasattr(kernel, "streams"):  # the fork of a set-up parent keeps those that the set-up knew
        kernel.streams = {name: Stream(app.session, name) for name in ("stdout", "stderr")}
        vars(sys).update(kernel.streams)
    for stream in kernel.streams.values():
        stream.connect(thread)
    endless.watch(kernel.shell.user_ns, [*threading.enumerate(), app.poller], lambda: job.give_up(Reason.TIME))


def hide_package() -> None:
    """Leave the notebook a `bayesgrade` whose `check` does nothing and whose submodules do not import."""

    class Refusal:
        @staticmethod
        def find_spec(name: str, *_: Any) -> None:
            if name.startswith("bayesgrade."):
                raise ModuleNotFoundError(f"{name} is not available while a notebook is graded", name=name)

    stub = types.ModuleType("bayesgrade")
    vars(stub).update(__path__=[], check=lambda *args, **kwargs: None)
    for name in [name for name in sys.modules if name.startswith("bayesgrade.")]:
        if not name.startswith(KERNELS_OWN):
            del sys.modules[name]
    sys.modules["bayesgrade"] = stub
    sys.meta_path.insert(0, Refusal)


def no_debugger(*args: Any, **kwargs: Any) -> None:
    print("breakpoint() does nothing while a notebook is graded.", file=sys.stderr)


if __name__ == "__main__":
    prepare()
    hide_package()
    serve(Path(sys.argv[1]), Job(Path(sys.argv[1])))
