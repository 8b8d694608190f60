"""Runs nbgrader's test cells."""

import ast
import contextlib
import inspect
import numbers
import os
import re
import sys
from collections.abc import Iterator
from typing import Any

from ....protocol.events import Tested, Verdict
from ....protocol.places import StepId, case_id
from ....protocol.requests import CellOrder
from .cases import WIDTH, Code, Data, show

STARTS_PROGRAM = re.compile(r"^\s*(!|%%(bash|sh|script|python))|\b(os\.system|subprocess)\b", re.M)


class NbgraderTests:
    """Runs test cells itself, so that nothing a notebook has done to IPython's reporting can silence them."""

    def __init__(self, shell: Any, data: Data) -> None:
        self.shell, self.job, self.code = shell, shell.job, Code(data["given"], shell.report_error)
        os.environ["NBGRADER_EXECUTION"] = "autograde"

    async def run(self, order: CellOrder) -> None:
        case = order.data["cases"][0]
        self.shell.prepare(CellOrder(order.id, as_in_jupyter=True))
        try:
            with self.listening(case) as heard, self.catching() as caught:
                verdict = await self.execute(order.id, case)
            if caught:
                verdict = self.code.failure(caught[0], bool(case["hidden"]))
            elif verdict.passed and any(heard):
                verdict = Verdict(secret=bool(case["hidden"]), stderr=True, detail="".join(heard)[:WIDTH])
        except BaseException as error:
            self.shell.restore_builtins()
            verdict = self.code.failure(error)
        self.job.report(Tested(case_id(order.data["name"]), verdict))
        self.shell.events.trigger("post_execute")  # shows its figures

    async def execute(self, cell: StepId, case: Data) -> Verdict:
        body, value = self.code.parse(f"<{cell.label}>", case["code"], case["hidden"]).body, None
        for node in body:
            if not self.job.begin(step := cell.statement(node.lineno, node.col_offset)):
                return Verdict(stop=self.job.left_out[step], secret=node.lineno in case["hidden"])
            tree: Any = ast.Expression(node.value) if isinstance(node, ast.Expr) else ast.Module([node], [])
            mode = "eval" if isinstance(node, ast.Expr) else "exec"
            compiled = compile(tree, f"<{cell.label}>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            value = eval(compiled, self.shell.user_ns)
            if compiled.co_flags & inspect.CO_COROUTINE:
                value = await value
            self.shell.restore_builtins()
            self.job.check_memory()
        if value is None or self.shell.displayhook.semicolon_at_end_of_expression(case["code"]):
            return Verdict(passed=True)
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            return Verdict(passed=True, score=repr(float(value)))
        return Verdict(passed=True, score=show(value))

    @contextlib.contextmanager
    def catching(self) -> Iterator[list[BaseException]]:
        """Errors that IPython would only show, as it does under %%capture and %run."""
        caught: list[BaseException] = []

        def catch(*args: Any, **kwargs: Any) -> None:
            caught.append(sys.exc_info()[1] or RuntimeError("a part of the test did not run"))

        own, names = vars(self.shell), self.shell.ERROR_METHODS
        own.update(dict.fromkeys(names, catch))
        try:
            yield caught
        finally:
            for name in names:
                own.pop(name, None)

    @contextlib.contextmanager
    def listening(self, case: Data) -> Iterator[list[str]]:
        """Collects what the test itself writes to standard error, even once the notebook's output limit is reached."""
        stream, heard = self.shell.kernel.streams["stderr"], list[str]()
        stream.flush()
        start, write = stream.spool.seek(0, os.SEEK_END), stream.write
        self.shell.user_ns.pop("_exit_code", None)

        def listen(text: str) -> int:
            writer = sys._getframe(1)
            is_passed_on = writer.f_code.co_name == "flush"  # from a program, or from compiled code
            is_progress = writer.f_globals.get("__name__") == "unittest.runner" and "FAILED" not in text
            if text and len(heard) < 100 and not (is_passed_on or is_progress or self.code.noise.is_being_written()):
                heard.append(text)
            return len(text) if case["hidden"] else write(text)

        stream.write = listen
        try:
            yield heard
            stream.flush()
            if STARTS_PROGRAM.search(case["code"]) and self.shell.user_ns.get("_exit_code") != 0:
                stream.spool.seek(start)
                heard.append(stream.spool.read(WIDTH).decode(errors="replace"))
        finally:
            stream.spool.seek(0, os.SEEK_END)
            del stream.write
