"""The ipykernel that grades. Run as a module, it is a cold kernel for the folder given.

Each request starts with a line of JSON: a cell's label and how to run it, or the questions to answer.
"""

import ast
import importlib
import json
import logging
import os
import sys
import time
import types
from pathlib import Path
from typing import Any, NoReturn

import zmq
from ipykernel.iostream import IOPubThread
from ipykernel.ipkernel import IPythonKernel
from ipykernel.kernelapp import IPKernelApp
from IPython.core import pylabtools
from traitlets.config import Config

from bayesgrade.kernel.inside import figures, pictures, seeds  # noqa: F401  (figures cannot be imported once hidden)
from bayesgrade.kernel.inside.codec import Failure
from bayesgrade.kernel.inside.job import CONNECTION, WORK, Job
from bayesgrade.kernel.inside.runner import run_plan
from bayesgrade.kernel.inside.shell import Compiler, Shell
from bayesgrade.kernel.inside.streams import Stream
from bayesgrade.limits import CALLS_PER_QUESTION, MB

sys.modules["debugpy"] = None  # type: ignore[assignment]  # so that ipykernel does without its debugger
importlib.import_module("ipykernel.debugger")
pylabtools.print_figure = pictures.print_figure


class Kernel(IPythonKernel):
    shell_class = Shell
    compiler_class = Compiler  # type: ignore[assignment]
    shell: Any
    streams: dict[str, Any]
    private: dict[str, Any]  # where the grader's own scripts live

    async def do_execute(self, code: str, silent: bool, store_history: bool = True, **_: Any) -> dict[str, Any]:  # type: ignore[override]
        job = self.shell.job
        try:
            header, _newline, source = code.partition("\n")
            order = json.loads(header)
            if "questions" in order:
                await self.shell.settle()
                for question in order["questions"]:
                    self.answer(question)
            elif (step := f"{order['label']}#") not in job.skip:
                job.report("step", step, "")
                self.label = order["label"]
                if "data" in order:
                    return await self.script(source, order["data"])
                self.shell.prepare(source, **order)
                return await super().do_execute(source, silent, store_history)
        except BaseException as error:  # no reply would ever come
            self.shell.mend()
            job.give_up(f"broke the kernel ({type(error).__name__}: {error})")
        return {"status": "ok"}

    async def script(self, source: str, data: Any) -> dict[str, Any]:
        """Run code of the grader's, apart from the notebook's names and history."""
        self.private["data"] = data
        if running := eval(compile(source, "<grader>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), self.private):
            await running
        return {"status": "ok"}

    def before_figures(self) -> None:
        """Showing a cell's figures is a step too: it can take for ever."""
        if (plt := sys.modules.get("matplotlib.pyplot")) and plt.get_fignums():
            step = f"{self.label}, its figures#"
            if step in self.shell.job.skip or self.shell.thrift:
                plt.close("all")
            else:
                self.shell.job.report("step", step, "")

    def answer(self, question: str) -> None:
        job = self.shell.job
        allowed = CALLS_PER_QUESTION * job.limits.call_seconds
        deadline = time.process_time() + allowed

        def before(step: dict[str, Any]) -> Failure | None:
            self.shell.mend()
            job.check_memory()
            name = f"{question}/{step['name']}"
            if name in job.skip:
                return Failure("stopped", f"`{step['name']}` {job.skip[name]}")
            if time.process_time() > deadline:
                return Failure("stopped", f"the calls of this question ran for more than {allowed:g} s in all")
            job.report("step", name, "")
            return None

        answers = run_plan(job.plans[question], self.shell.user_ns, f"{job.seed} {question}", job.limits, before)
        self.shell.mend()
        job.check_memory()
        job.report("answers", question, answers)

    def _publish_execute_input(self, code: Any, parent: Any, execution_count: Any) -> None:
        """The grader knows what it sent."""


class Publisher(IOPubThread):
    """Drops a message so large that the grader would hang up on it."""

    most: int

    def send_multipart(self, parts: Any, *args: Any, **kwargs: Any) -> None:
        if sum(map(len, parts)) <= self.most:
            super().send_multipart(parts, *args, **kwargs)


class App(IPKernelApp):
    kernel_class = Kernel

    def init_iopub(self, context: Any) -> None:
        """As ipykernel's, less the TCP pipe for child processes, whose output `Stream` collects."""
        socket = context.socket(zmq.XPUB)
        self.iopub_port = self._bind_socket(socket, self.iopub_port)
        self.iopub_thread = Publisher(socket, pipe=False, session=self.session)
        self.iopub_thread.start()
        self.iopub_socket = self.iopub_thread.background_socket

    def init_io(self) -> None:
        sys.stdout = Stream(self.session, self.iopub_thread, "stdout")
        sys.stderr = Stream(self.session, self.iopub_thread, "stderr")
        self.outstream_class = None  # type: ignore[assignment]
        super().init_io()

    def unused(self, *args: Any, **kwargs: Any) -> None:
        """Parts of a kernel that serve a person at a keyboard, or read their settings."""

    init_heartbeat = init_pdb = init_code = init_extensions = unused
    write_connection_file = log_connection_info = parse_command_line = load_config_file = unused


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
        if not name.startswith(("bayesgrade.kernel.inside.", "bayesgrade.sandbox.")):
            del sys.modules[name]
    sys.modules["bayesgrade"] = stub
    sys.meta_path.insert(0, Refusal)


def no_debugger(*args: Any, **kwargs: Any) -> None:
    print("breakpoint() does nothing while a notebook is graded.", file=sys.stderr)


def serve(folder: Path, job: Job) -> NoReturn:
    """Be the kernel of `folder` until killed."""
    os.chdir(folder / WORK)
    Publisher.most = job.limits.output_mb * MB
    config = Config()
    config.HistoryManager.enabled = False
    config.Kernel._execute_sleep = 0.0
    app = App.instance(config=config, connection_file=str(folder / CONNECTION), log_level=logging.CRITICAL)
    app.initialize([])
    kernel = app.kernel
    kernel.streams = {"stdout": sys.stdout, "stderr": sys.stderr}
    kernel.private = {"shell": kernel.shell}
    kernel.shell.begin(job)
    kernel.shell.events.register("post_execute", kernel.before_figures)
    kernel.shell.enable_matplotlib("inline")  # or a pyplot that is already imported drops its figures
    sys.breakpointhook = no_debugger
    sys.path.append("")  # for the student's own modules
    hide_package()
    with seeds.seeded():
        seeds.rekey(job.seed)
        app.start()
    os._exit(0)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), Job(Path(sys.argv[1])))
