"""An IPython shell that runs a cell one top-level statement at a time, so that a fault costs only its statement."""

import ast
import builtins
import os
import re
import subprocess
import sys
from pathlib import Path
from time import perf_counter
from typing import Any

from ipykernel.zmqshell import ZMQInteractiveShell
from IPython.core.compilerop import CachingCompiler

from bayesgrade.kernel.inside import statements
from bayesgrade.kernel.inside.job import Job
from bayesgrade.kernel.inside.runner import describe

# The kernel itself needs the real ones back after a statement that replaces them.
FREE = ("print", "input", "exit", "quit", "_")
BUILTINS = {name: value for name, value in vars(builtins).items() if name not in FREE}


class Compiler(CachingCompiler):
    """Names code by its cell's place in the notebook."""

    label = "cell"

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return f"<{self.label}>"


class Shell(ZMQInteractiveShell):
    job: Job
    compile: Compiler
    whole = False  # stop the cell at its first error, as Jupyter does
    thrift = 0

    def begin(self, job: Job, work: Path, home: Path) -> None:
        os.chdir(work)
        self.job, self.home_dir, self.db.root = job, str(home), home
        self.user_ns["_dh"][:] = [work]  # the history of %cd
        self.graded = {plan[step["on"]]["name"] for plan in job.plans.values() for step in plan if _calls(step, plan)}
        self.used: set[str] = set()  # names that the notebook's functions call
        self.functions: set[str] = set()
        self.callables: dict[str, Any] = {}
        self.forgotten: dict[str, Any] = {}  # by %reset
        self.too_early: list[tuple[ast.stmt, str]] = []
        self.transformed: dict[str, str] = {}
        self.lines: list[str] = []
        self.error: BaseException | None = None

    def set_parent(self, parent: Any) -> None:
        """Tell our streams of a new request even while the notebook has put others in their place."""
        super().set_parent(parent)
        for stream in self.kernel.streams.values():
            stream.set_parent(parent)

    def prepare(self, source: str, label: str, whole: bool, thrift: int) -> None:
        self.lines, self.whole, self.thrift = source.split("\n"), whole, thrift
        self.compile.label = label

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
            code = raw_cell if self.whole else re.sub(r"\A(\s*)%%time[ \t]*$", r"\1", raw_cell, flags=re.M)
            if "\n" not in code.strip() or statements.syntax_error(code):  # one line may be an automagic
                blank_lines = code[: len(code) - len(code.lstrip())].count("\n")
                try:
                    code = "\n" * blank_lines + super().transform_cell(code)
                except SyntaxError:
                    if self.whole:
                        raise
                code = code if self.whole else statements.salvage(code)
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
        self.compile.label = f"{cell_name[1:-1]}+"  # for code that a magic runs as a cell of its own
        failed = False
        nodelist = statements.one_by_one(nodelist)
        for node in nodelist:
            mode = interactivity if node is nodelist[-1] or interactivity == "all" else "none"
            failed |= await self.run_statement(node, cell_name, mode, result)
            if failed and self.whole:
                break
        return failed

    async def run_statement(self, node: ast.stmt, cell_name: str, mode: str = "none", result: Any = None) -> bool:
        step = f"{cell_name[1:-1]}, line {node.lineno}#{node.col_offset}"
        text = self.lines[node.lineno - 1].strip()[:100] if node.lineno <= len(self.lines) else ""
        if step in self.job.skip:
            self._showtraceback(RuntimeError, "", [f"Line {node.lineno} was left out: it {self.job.skip[step]}."])
            return True
        if not self.whole and statements.is_leftover(node, self.user_ns):
            return False
        if not self.whole and not statements.is_needed(node, self.thrift):
            return False
        self.job.report("step", step, text)
        self.error = None
        for name in statements.bound_names(node) & statements.called_names(node):  # as in `sum = sum(xs)`
            if callable(value := self.user_ns.get(name, BUILTINS.get(name))):
                self.callables[name] = value
        start = perf_counter()
        failed = await super().run_ast_nodes([node], cell_name, mode, self.compile, result)
        self.job.check_memory()
        self.job.check_disk(perf_counter() - start)
        if failed and self.error:
            self.job.report("raised", step, text, describe(self.error, {}).message)
            if isinstance(self.error, NameError) and statements.bound_names(node):
                self.too_early.append((node, cell_name))
        self.error = None
        self.remember(node)
        return bool(failed)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        try:
            try:
                if async_:
                    await eval(code_obj, self.user_global_ns, self.user_ns)
                else:
                    exec(code_obj, self.user_global_ns, self.user_ns)
            finally:
                self.mend()
        except BaseException as error:
            if result:
                result.error_in_exec = error
            self.showtraceback()
            return True
        return False

    def mend(self) -> None:
        builtins.__dict__.update(BUILTINS)
        for name, ours in self.kernel.streams.items():
            try:
                if getattr(sys, name) is not ours:
                    getattr(sys, name).flush()
            except Exception:  # it is closed, or no stream at all
                setattr(sys, name, ours)

    def showtraceback(self, exc_tuple: Any = None, *args: Any, **kwargs: Any) -> None:
        """Only the student's own lines. IPython's tracebacks also take a tenth of a second each."""
        if (error := (exc_tuple or sys.exc_info())[1]) is None:
            return
        if isinstance(error, MemoryError) and not str(error):  # NumPy's refusal of one huge array harms nothing
            self.job.give_up("ran out of memory")
        self.error = error
        failure = describe(error, self.user_ns)
        self._showtraceback(type(error), failure.message.partition(": ")[2], [*failure.frames, failure.message])

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}

    def remember(self, node: ast.stmt) -> None:
        if isinstance(node, statements.DEFINITIONS) or isinstance(getattr(node, "value", None), ast.Lambda):
            self.functions |= statements.bound_names(node)
            self.used |= statements.called_names(node)
        for name in self.graded | self.functions:
            if callable(value := self.user_ns.get(name)):
                self.callables[name] = value

    def reset(self, *args: Any, **kwargs: Any) -> None:
        self.forgotten = self.forgotten | self.user_ns
        super().reset(*args, **kwargs)

    async def settle(self) -> None:
        """After the last cell: define what stood above the names it needs, and give functions their names back."""
        self.user_ns.update(self.forgotten | self.user_ns)
        for node, cell_name in list(self.too_early):
            if not statements.bound_names(node) & self.user_ns.keys():
                self.lines = []
                await self.run_statement(node, cell_name)
        for name, value in self.callables.items():
            if name in self.graded | self.used and not callable(self.user_ns.get(name)):
                self.user_ns[name] = value

    def system_piped(self, cmd: str) -> None:
        """`!command`, through the kernel's own descriptors: a confined kernel has no terminal."""
        sys.stdout.flush()
        command = self.var_expand(cmd, depth=1)
        self.user_ns["_exit_code"] = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL).returncode
        sys.stdout.flush()

    system = system_piped

    def ask_exit(self) -> None:
        raise SystemExit


def _calls(step: dict[str, Any], plan: list[dict[str, Any]]) -> bool:
    return step["do"] == "call" and plan[step["on"]]["do"] == "name"
