"""The ipykernel that grades. A request's code is JSON: a batch of cells to run, or the questions to answer.

Questions arrive only after the last cell, so no cell can read their inputs.
"""

import asyncio
import contextlib
import itertools
import json
import math
import sys
import time
from typing import Any

from ipykernel.ipkernel import IPythonKernel

from ...compat import Incompatible, KernelHooks
from ...limits import CALLS_PER_QUESTION
from ...protocol.actions import Action
from ...protocol.codec import Failure, decode
from ...protocol.plan import Step, load_plan, roots
from ...protocol.stops import Reason, Stop
from ...replay.runner import run_plan
from .imported_tests.actions import ImportedTests
from .shell import Compiler, Shell

MOST_MESSAGES = 200  # end a batch, so that the grader reads them before the socket's queue overflows


class Kernel(KernelHooks, IPythonKernel):
    shell_class = Shell
    compiler_class = Compiler  # type: ignore[assignment]
    shell: Any
    session: Any
    streams: dict[str, Any]
    imported_tests: ImportedTests

    async def do_execute(self, code: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            request = json.loads(code)
            if "cells" in request:
                return {"status": "ok", "cells": await self.run_batch(**request)}
            for question in request["questions"]:
                self.answer(**question)
        except Incompatible as fault:
            self.shell.job.report_fault(fault)
        except BaseException:  # no reply would ever come
            self.shell.restore_builtins()
            self.shell.job.give_up(Reason.BROKEN)
        return {"status": "ok"}

    async def run_batch(self, cells: list[dict[str, Any]], seconds: float, is_last: bool) -> int:
        """Stop early once `seconds` have passed, or to let a new asyncio task run. Returns how many cells were run."""
        deadline, most = time.monotonic() + seconds, self.session.message_count + MOST_MESSAGES
        tasks = asyncio.all_tasks()
        if not self.shell.leftovers.origins:
            self.shell.leftovers.after(None)
        for number, order in enumerate(cells):
            self.shell.job.report("cell", number)
            self.shell.ends = order.pop("ends")
            self.session.metadata = {"cell": number}  # which every message then carries
            await self.run_cell_order(**order)
            self.shell.end_tasks(math.inf)
            if is_last and order is cells[-1]:
                await self.shell.finish()
            for stream in self.streams.values():
                stream.flush()
            started = asyncio.all_tasks() - tasks
            with contextlib.suppress(asyncio.CancelledError):  # a cell that cancels every task cancels this one too
                await asyncio.sleep(0)  # the notebook's own tasks get a turn
            if started or time.monotonic() > deadline or self.session.message_count > most:
                return number + 1
        return len(cells)

    async def run_cell_order(
        self,
        source: str,
        label: str,
        as_in_jupyter: bool,
        overtime: int,
        action: Action | None = None,
        data: Any = None,
    ) -> None:
        """Run a cell of the notebook, or carry out the `action` that is sent in place of one."""
        if (step := f"{label}#") in self.shell.job.skip:
            return
        self.shell.job.report("step", step, "")
        self.label = label
        if action:
            await self.imported_tests.act(action, data)
        else:
            with self.without_keyboard():
                self.shell.prepare(source, label, as_in_jupyter, overtime)
                await self.shell.run_source(source)

    def before_figures(self) -> None:
        """Reports showing a cell's figures as a step, so that it can be stopped if it takes too long."""
        if (plt := sys.modules.get("matplotlib.pyplot")) and plt.get_fignums():
            step = f"{self.label}, its figures#"
            if step in self.shell.job.skip or self.shell.overtime:
                plt.close("all")
            else:
                self.shell.job.report("step", step, "")

    def answer(self, ask: int, question: str, plan: str, tasks: dict[str, int], failures: dict[str, Any]) -> None:
        """Run a plan. Names in `tasks` are as they stood when those ended, and steps in `failures` are not run."""
        job, answers, steps = self.shell.job, self.shell.answers, load_plan(plan)
        allowed = CALLS_PER_QUESTION * job.limits.call_seconds
        deadline, numbers = time.process_time() + allowed, itertools.count()

        def before(step: Step) -> Failure | None:
            self.shell.restore_builtins()
            job.check_memory()
            if failure := failures.get(str(number := next(numbers))):
                return decode(failure)
            if time.process_time() > deadline:
                return Failure(
                    "stopped", f"the calls of this question {Stop(Reason.TIME, allowed)} in all", [Reason.TIME]
                )
            job.report("call", ask, number)
            return None

        job.report("call", ask, 0)
        states = {name: answers.at_end(name) for name in roots(steps)}
        states |= {name: answers.snapshots[task].restore() for name, task in tasks.items() if task in answers.snapshots}
        key, report = f"{job.seed} {question}", self.shell.report_error
        results = run_plan(steps, self.shell.user_ns, key, job.limits, before, states, report)
        self.shell.restore_builtins()
        job.check_memory()
        job.report("answers", ask, results)
