"""The ipykernel that grades. A request's code is JSON: a batch of cells to run, or the questions to answer."""

import ast
import asyncio
import contextlib
import json
import sys
import time
from typing import Any

from ipykernel.ipkernel import IPythonKernel

from bayesgrade.kernel.inside.codec import Failure
from bayesgrade.kernel.inside.runner import run_plan
from bayesgrade.kernel.inside.shell import Compiler, Shell
from bayesgrade.limits import CALLS_PER_QUESTION, TOO_SLOW

MOST_MESSAGES = 200  # end a batch, so that the grader reads them before the socket's queue overflows


class Kernel(IPythonKernel):
    shell_class = Shell
    compiler_class = Compiler  # type: ignore[assignment]
    shell: Any
    session: Any
    streams: dict[str, Any]
    private: dict[str, Any]  # where the grader's own scripts live

    async def do_execute(self, code: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            request = json.loads(code)
            if "cells" in request:
                return {"status": "ok", "cells": await self.run_batch(**request)}
            await self.shell.settle()
            for question in request["questions"]:
                self.answer(question)
        except BaseException as error:  # no reply would ever come
            self.shell.mend()
            self.shell.job.give_up(f"broke the kernel ({type(error).__name__}: {error})")
        return {"status": "ok"}

    async def run_batch(self, cells: list[dict[str, Any]], seconds: float) -> int:
        """Stop early once `seconds` have passed, or to let a new asyncio task run. Returns how many cells were run."""
        deadline, most = time.monotonic() + seconds, self.session.message_count + MOST_MESSAGES
        tasks = asyncio.all_tasks()
        for number, order in enumerate(cells):
            self.session.metadata = {"cell": number}  # which every message then carries
            await self.obey(**order)
            for stream in self.streams.values():
                stream.flush()
            started = asyncio.all_tasks() - tasks
            with contextlib.suppress(asyncio.CancelledError):  # a cell that cancels every task cancels this one too
                await asyncio.sleep(0)  # the notebook's own tasks get a turn
            if started or time.monotonic() > deadline or self.session.message_count > most:
                return number + 1
        return len(cells)

    async def obey(self, source: str, label: str, whole: bool, thrift: int, **script: Any) -> None:
        """With `data`, the source is the grader's, and runs apart from the notebook's names and history."""
        if (step := f"{label}#") in self.shell.job.skip:
            return
        self.shell.job.report("step", step, "")
        self.label = label
        if not script:
            self._forward_input(allow_stdin=False)
            self.shell.prepare(source, label, whole, thrift)
            await self.shell.run_source(source)
            self._restore_input()
            return
        self.private.update(script)
        if running := eval(compile(source, "<grader>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), self.private):
            await running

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
                return Failure("stopped", f"the calls of this question {TOO_SLOW} {allowed:g} s in all")
            job.report("step", name, "")
            return None

        answers = run_plan(job.plans[question], self.shell.user_ns, f"{job.seed} {question}", job.limits, before)
        self.shell.mend()
        job.check_memory()
        job.report("answers", question, answers)

    def _publish_execute_input(self, code: Any, parent: Any, execution_count: Any) -> None:
        """The grader knows what it sent."""
