"""The ipykernel that grades. In place of code it is sent a `Request`: cells to run, questions to answer, or trials.

Questions arrive only after the last cell, so no cell can read their inputs.
"""

import asyncio
import base64
import contextlib
import contextvars
import itertools
import math
import pickle
import sys
import time
from typing import Any, NoReturn

from ipykernel.ipkernel import IPythonKernel

from ...compat import Incompatible, KernelHooks
from ...limits import CALLS_PER_QUESTION
from ...protocol.events import Answered, CallBegun, CellBegun
from ...protocol.failure import Failure, out_of_time
from ...protocol.messages import load_message
from ...protocol.places import Stage
from ...protocol.plan import Step, roots
from ...protocol.requests import BecomeParent, CellOrder, Lend, PlanOrder, Request, RunCells, RunTrials
from ...protocol.stops import Reason
from ...replay import edited, tracing, variables  # noqa: F401 (trials need them, and a confined kernel cannot import them)
from ...replay.forbidden import breaches
from ...replay.forks import run_forked
from ...replay.lending import serve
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
            request = load_message(Request, code)
            if isinstance(request, RunCells):
                return {"status": "ok", "cells": await self.run_batch(*request)}
            if isinstance(request, RunTrials):
                return {"status": "ok", "results": self.run_trials(*request)}
            if isinstance(request, BecomeParent):
                self.context = contextvars.copy_context()  # in which NumPy and decimal keep their settings
                self.io_loop.stop()
                return {"status": "ok"}
            if isinstance(request, Lend):
                self.lend(*request)
            for order in request.plans:
                self.answer(order)
        except Incompatible as fault:
            self.shell.job.report_fault(fault)
        except BaseException:  # no reply would ever come
            self.shell.restore_builtins()
            self.shell.job.give_up(Reason.BROKEN)
        return {"status": "ok"}

    async def run_batch(self, cells: list[CellOrder], seconds: float, is_last: bool) -> int:
        """Stop early once `seconds` have passed, or to let a new asyncio task run. Returns how many cells were run."""
        deadline, most = time.monotonic() + seconds, self.session.message_count + MOST_MESSAGES
        tasks = asyncio.all_tasks()
        if not self.shell.leftovers.origins:
            self.shell.leftovers.after(None)
        for number, order in enumerate(cells):
            self.shell.job.report(CellBegun(number))
            self.shell.ends = list(order.ends)
            self.session.metadata = {"cell": number}  # which every message then carries
            await self.run_cell_order(order)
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

    async def run_cell_order(self, order: CellOrder) -> None:
        if not self.shell.job.begin(order.id):
            return
        self.cell = order.id
        if order.is_given:
            self.imported_tests.note_given(order)
        if order.action:
            await self.imported_tests.act(order)
        else:
            with self.without_keyboard():
                self.shell.prepare(order)
                await self.shell.run_source(order.source)

    def before_figures(self) -> None:
        """Reports showing a cell's figures as a step, so that it can be stopped if it takes too long."""
        if (plt := sys.modules.get("matplotlib.pyplot")) and plt.get_fignums():
            step = self.cell._replace(stage=Stage.FIGURES)
            if self.shell.overtime or not self.shell.job.begin(step):
                plt.close("all")

    def run_trials(self, trials: str, tasks: dict[str, int], seconds: float, mb: int) -> list[str]:
        def state() -> dict[str, Any]:
            kept, values = self.shell.answers.snapshots, dict[str, Any]()
            for task in tasks.values():
                values |= kept[task].restore() if task in kept else {}
            return values

        return run_forked(pickle.loads(base64.b64decode(trials)), self.shell.user_ns, state, seconds, mb)

    def lend(self, folder: str, tasks: list[int]) -> NoReturn:
        kept = self.shell.answers.snapshots
        states = {task: kept[task].restore() for task in tasks if task in kept}
        serve(folder, self.shell.user_ns, states, self.shell.job.limits)

    def answer(self, order: PlanOrder) -> None:
        job, answers = self.shell.job, self.shell.answers
        allowed = CALLS_PER_QUESTION * job.limits.call_seconds
        deadline, numbers = time.process_time() + allowed, itertools.count()

        def before(step: Step) -> Failure | None:
            self.shell.restore_builtins()
            job.check_memory()
            if failure := order.failures[number := next(numbers)]:
                return failure
            if time.process_time() > deadline:
                return out_of_time(allowed)
            job.report(CallBegun(order.ask, number))
            return None

        job.report(CallBegun(order.ask, 0))
        states = {name: answers.at_end(name) for name in roots(order.plan)}
        for name, task in order.tasks.items():
            if task in answers.snapshots:
                states[name] = answers.snapshots[task].restore()
        key, report = f"{job.settings.seed} {order.question}", self.shell.report_error
        drawn = self.shell.figures.drawing
        barred = breaches(order.plan, lambda name: answers.history(order.tasks.get(name)))
        namespace = self.shell.user_ns
        results = run_plan(order.plan, namespace, key, job.limits, before, states, report, lambda _: drawn(), barred)
        self.shell.restore_builtins()
        job.check_memory()
        job.report(Answered(order.ask, results))
