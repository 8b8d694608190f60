"""An IPython shell that runs a cell one top-level statement at a time, so that a fault costs only its statement."""

import ast
import builtins
import linecache
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path
from time import perf_counter
from typing import Any

from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.compilerop import CachingCompiler

from ...compat import ShellHooks
from ...limits import OVERTIME_DIVISORS
from ...notebook import analysis
from ...notebook.history import statements_of
from ...protocol.events import (
    AnswerChanged,
    ImportFailed,
    PathRedirected,
    SandboxRefused,
    StepBegun,
    StepRaised,
    ThreadsChanged,
)
from ...protocol.places import Stage, StepId
from ...protocol.requests import CellOrder, TaskEnd
from ...protocol.stops import Reason
from ...replay.cell_figures import CellFigures
from ...replay.runner import describe, error_text
from . import statements, supplied
from .answers import Answers
from .job import Job
from .refusals import missing_packages, refusal, unreachable_host
from .threads import Leftovers

# The kernel itself needs the real ones back after a statement that replaces them.
FREE = ("print", "input", "exit", "quit", "_")
BUILTINS = {name: value for name, value in vars(builtins).items() if name not in FREE}


class OutOfTime(BaseException):
    """Ends a statement that sets nothing, once the notebook's time is up."""


class Compiler(CachingCompiler):
    """Names code by its cell's place in the notebook."""

    cell = StepId()
    runs = 0  # how often code has been run for it: a magic such as %%capture runs its body as a cell of its own

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<{self.cell.label}{'+' * self.runs}>"


class Shell(ShellHooks, ZMQInteractiveShell):
    job: Job
    compile: Compiler
    as_in_jupyter = False  # run each cell unchanged, and stop it at its first error
    overtime = 0
    keeps_figures_open = False

    def begin(self, job: Job, work: Path, home: Path) -> None:
        os.chdir(work)
        self.job, self.home_dir, self.db.root = job, str(home), home
        self.user_ns["_dh"][:] = [work]  # the history of %cd
        self.supplied = supplied.install(
            work, job.settings.files, lambda *paths: job.report(PathRedirected(*paths)), job.report_fault
        )
        BUILTINS["open"] = builtins.open
        self.answers = Answers(self.user_ns, job.settings.names, work.resolve())
        self.figures, self.watching = CellFigures(), ExitStack()
        if job.settings.keeps_figures:
            self.watching.enter_context(self.figures.watching())
        self.leftovers, self.running = Leftovers(), set[StepId]()
        self.ends: list[TaskEnd] = []  # those in this cell that are yet to come
        self.too_early: list[tuple[ast.stmt, StepId, str, list[str]]] = []
        self.transformed: dict[str, str] = {}
        self.lines: list[str] = []
        self.error: BaseException | None = None

    def set_parent(self, parent: Any) -> None:
        """Tell our streams of a new request even while the notebook has put others in their place."""
        super().set_parent(parent)
        for stream in self.kernel.streams.values():
            stream.set_parent(parent)

    def prepare(self, order: CellOrder) -> None:
        self.lines, self.as_in_jupyter, self.overtime = order.source.split("\n"), order.as_in_jupyter, order.overtime
        self.compile.cell, self.compile.runs = order.id, 0
        self.figures.cell = order.id.cell

    async def run_source(self, source: str) -> None:
        """Run a cell, which may use `await`."""
        result, code, error = None, source, None
        try:
            code = self.transform_cell(source)
        except Exception:
            error = sys.exc_info()
        try:
            result = await self.run_cell_async(source, True, transformed_cell=code, preprocessing_exc_tuple=error)
        except Exception:
            self.showtraceback()
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)

    def transform_cell(self, raw_cell: str) -> str:
        if raw_cell not in self.transformed:
            # Under %%time a cell would be one statement, and its timing would say nothing about the student's machine.
            code = raw_cell if self.as_in_jupyter else re.sub(r"\A(\s*)%%time[ \t]*$", r"\1", raw_cell, flags=re.M)
            if "\n" not in code.strip() or statements.syntax_error(code):  # one line may be an automagic
                blank_lines = code[: len(code) - len(code.lstrip())].count("\n")
                try:
                    code = "\n" * blank_lines + super().transform_cell(code)
                except SyntaxError:
                    if self.as_in_jupyter:
                        raise
                code = code if self.as_in_jupyter else statements.salvage(code)
            self.transformed[raw_cell] = code
        return self.transformed[raw_cell]

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: Any = "none",
        compiler: Any = 0,
        result: Any = None,
    ) -> bool:
        cell, run = self.compile.cell, self.compile.runs
        self.compile.runs += 1
        failed = False
        nodelist = statements.one_by_one(nodelist)
        for node in nodelist:
            if run == 0:
                self.end_tasks(node.lineno)
            mode = interactivity if node is nodelist[-1] or interactivity == "all" else "none"
            step = cell.statement(node.lineno, node.col_offset, run)
            failed |= await self.run_statement(node, step, cell_name, mode, result)
            if failed and self.as_in_jupyter:
                break
        return failed

    async def run_statement(
        self, node: ast.stmt, step: StepId, cell_name: str, mode: str = "none", result: Any = None
    ) -> bool:
        text = self.lines[node.lineno - 1].strip()[:100] if node.lineno <= len(self.lines) else ""
        if stop := self.job.left_out.get(step):
            self.show_error(RuntimeError, "", [f"Line {node.lineno} was left out: it {stop}."])
            return True
        if not self.as_in_jupyter and self.answers.is_leftover(node):
            return False
        late = 0 if self.as_in_jupyter else self.overtime
        brief = bool(late) and not statements.is_essential(node)
        if (late == len(OVERTIME_DIVISORS) - 1 and not statements.is_instant(node)) or (brief and os.name == "nt"):
            return False
        self.job.report(StepBegun(step, text, sorted(analysis.binds(node) | analysis.changes(node))))
        self.error = None
        start = perf_counter()
        with _interrupted(self.job.limits.cell_seconds / OVERTIME_DIVISORS[-1] / 4) if brief else nullcontext():
            failed = bool(await super().run_ast_nodes([node], cell_name, mode, self.compile, result))
        self.job.check_memory()
        self.job.check_disk(perf_counter() - start)
        if failed and self.error and not isinstance(self.error, OutOfTime):
            is_unwritten = type(self.error) is NotImplementedError and not error_text(self.error)
            self.job.report(StepRaised(step, text, describe(self.error, {}).message, is_unwritten))
            self.report_error(self.error)
            if isinstance(self.error, NameError) and analysis.binds(node):
                self.too_early.append((node, step, cell_name, self.lines))
        self.error = None
        self.answers.follow(node, failed)
        if not failed or isinstance(node, ast.For | ast.While):  # a loop may have done its work before it failed
            self.answers.statements += statements_of(node, step.label, linecache.getlines(cell_name))
        self.watch_threads(step, text)
        return failed

    def watch_threads(self, step: StepId, text: str) -> None:
        if step in (running := self.leftovers.after(step)) and step in self.job.settings.end_threads:
            self.leftovers.end(step)
            running.remove(step)
        for origin in running ^ self.running:
            self.job.report(ThreadsChanged(origin, text, origin in running))
        self.running = running

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        try:
            try:
                if async_:
                    await eval(code_obj, self.user_global_ns, self.user_ns)
                else:
                    exec(code_obj, self.user_global_ns, self.user_ns)
            finally:
                self.restore_builtins()
        except BaseException as error:
            if result:
                result.error_in_exec = error
            self.showtraceback()
            return True
        return False

    def restore_builtins(self) -> None:
        builtins.__dict__.update(BUILTINS)
        for name, ours in self.kernel.streams.items():
            try:
                if getattr(sys, name) is not ours:
                    getattr(sys, name).flush()
            except Exception:  # it is closed, or no stream at all
                setattr(sys, name, ours)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Shows only the student's own lines. IPython's tracebacks also take a tenth of a second each."""
        if (error := (exc_tuple or sys.exc_info())[1]) is None:
            return
        if isinstance(error, MemoryError) and not str(error):  # NumPy's refusal of one huge array harms nothing
            self.job.give_up(Reason.MEMORY)
        self.error = error
        failure = describe(error, self.user_ns)
        frames = list(failure.frames)
        if frames and isinstance(error, SyntaxError) and error.text and not error.filename:  # from `statements.salvage`
            frames[-1] = frames[-1]._replace(line=error.lineno or 0, source=error.text)
        self.show_error(type(error), error_text(error), [*map(str, frames), failure.message])

    def enable_matplotlib(self, gui: str | None = None) -> Any:
        """Figures for a window or a live page are drawn inline. Under `notebook`, they still outlast their cell."""
        wanted = (gui or "inline").lower()
        live = ("notebook", "nbagg", *("widget", "ipympl") * self.as_in_jupyter)  # an imported test may use plt.gca()
        if (keeps := wanted in live) != self.keeps_figures_open:
            self.keeps_figures_open = keeps
            self.run_line_magic("config", f"InlineBackend.close_figures = {not keeps}")
        return super().enable_matplotlib(wanted if wanted in ("agg", "pdf", "ps", "svg") else "inline")

    def report_error(self, error: BaseException) -> None:
        """Tell the grader if the sandbox, or a package that is not installed, caused this error."""
        if refused := refusal(error):
            self.job.report(refused)
        for package in missing_packages(error):
            self.job.report(ImportFailed(package))

    def end_tasks(self, line: float) -> None:
        """Keep the answers of the tasks that end above this line of the cell."""
        while self.ends and self.ends[0].line < line:
            end = self.ends.pop(0)
            if self.job.begin(StepId(name=end.name, stage=Stage.COPY, number=end.task)):
                self.answers.end_task(end.task, end.name, end.called)

    async def finish(self) -> None:
        """After the last cell, retries definitions that came before a name they need, and reports changed answers."""
        for node, step, cell_name, lines in list(self.too_early):
            if not analysis.binds(node) & self.user_ns.keys():
                self.lines = lines
                await self.run_statement(node, step, cell_name)
        self.watching.close()
        for task, snapshot in self.answers.snapshots.items():
            if not self.job.begin(StepId(stage=Stage.COMPARE, number=task)) or snapshot.is_outdated():
                self.job.report(AnswerChanged(task))

    def system_piped(self, cmd: str) -> None:
        """`!command`, through the kernel's own descriptors: a confined kernel has no terminal."""
        sys.stdout.flush()
        command = self.var_expand(cmd, depth=1)
        self.user_ns["_exit_code"] = code = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL).returncode
        if code and (host := unreachable_host(command)):
            self.job.report(SandboxRefused(is_network=True, what=host))
        sys.stdout.flush()

    system = system_piped

    def ask_exit(self) -> None:
        raise SystemExit


@contextmanager
def _interrupted(seconds: float) -> Iterator[None]:
    """Raises OutOfTime in a block that lasts longer. Unlike a kill, that needs no new kernel."""

    def interrupt(number: int, frame: Any) -> None:
        if frame.f_globals is not globals():
            raise OutOfTime("the notebook's time was up")

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
