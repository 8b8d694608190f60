"""Runs imported tests in a kernel, which cannot import bayesgrade and gets the files in `marking.SCRIPT` as one script.

A verdict is reported only once its test has ended, and a test without one fails.
"""

import ast
import contextlib
import inspect
import numbers
import os
import random
import re
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy

from .cases import WIDTH, Code, Data, run_case, show

STARTS_PROGRAM = re.compile(r"^\s*(!|%%(bash|sh|script|python))|\b(os\.system|subprocess)\b", re.M)


def forget_imported(namespace: Data, names: list[str]) -> None:
    """Keep a library's function from standing in for an answer that was never written."""
    folder = os.path.join(os.getcwd(), "")
    for name in namespace.keys() & names:
        for module in list(sys.modules.values()):
            own = vars(module) if isinstance(module, types.ModuleType) else namespace
            is_library = own is not namespace and not str(own.get("__file__")).startswith(folder)
            if is_library and callable(namespace[name]) and own.get(name) is namespace[name]:
                del namespace[name]
                break


class Nbgrader:
    """Runs test cells itself, so that nothing a notebook has done to IPython's reporting can silence them."""

    def __init__(self, shell: Any, data: Data) -> None:
        self.shell, self.job, self.code = shell, shell.job, Code(data["given"], shell.report_error)
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self.job.report("verdict", "", {"passed": True})

    async def run(self, data: Data) -> None:
        name, case = data["name"], data["cases"][0]
        self.shell.prepare("", f"test {name}", True, 0)
        try:
            with self.listening(case) as heard, self.catching() as caught:
                verdict = await self.execute(f"test {name}", case)
            if caught:
                verdict = self.code.failure(caught[0], bool(case["hidden"]))
            elif verdict["passed"] and any(heard):
                verdict = {"passed": False, "secret": bool(case["hidden"]), "kind": "stderr"}
                verdict["detail"] = "" if case["hidden"] else "".join(heard)[:WIDTH]
        except BaseException as error:
            self.shell.restore_builtins()
            verdict = self.code.failure(error)
        self.job.report("verdict", f"test {name}", verdict)
        self.shell.events.trigger("post_execute")  # shows its figures

    async def execute(self, label: str, case: Data) -> Data:
        body, value = self.code.parse(f"<{label}>", case["code"], case["hidden"]).body, None
        for node in body:
            if (step := f"{label}, line {node.lineno}#{node.col_offset}") in self.job.skip:
                return {"passed": False, "stopped": self.job.skip[step], "secret": node.lineno in case["hidden"]}
            self.job.report("step", step, "")
            tree: Any = ast.Expression(node.value) if isinstance(node, ast.Expr) else ast.Module([node], [])
            mode = "eval" if isinstance(node, ast.Expr) else "exec"
            compiled = compile(tree, f"<{label}>", mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
            value = eval(compiled, self.shell.user_ns)
            if compiled.co_flags & inspect.CO_COROUTINE:
                value = await value
            self.shell.restore_builtins()
            self.job.check_memory()
        if value is None or self.shell.displayhook.semicolon_at_end_of_expression(case["code"]):
            return {"passed": True}
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            return {"passed": True, "score": repr(float(value))}
        return {"passed": True, "score": show(value)}

    @contextlib.contextmanager
    def catching(self) -> Iterator[list[BaseException]]:
        """Errors that IPython would only show, as it does under %%capture and %run."""
        caught: list[BaseException] = []

        def catch(*args: Any, **kwargs: Any) -> None:
            caught.append(sys.exc_info()[1] or RuntimeError("a part of the test did not run"))

        own, names = vars(self.shell), ("showtraceback", "showsyntaxerror", "_showtraceback")
        own.update(dict.fromkeys(names, catch))
        try:
            yield caught
        finally:
            for name in names:
                own.pop(name, None)

    @contextlib.contextmanager
    def listening(self, case: Data) -> Iterator[list[str]]:
        """Hears what the test itself writes to standard error, also once the notebook's room for output is used up."""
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


class Otter:
    """Stands in for the `otter` package. A test runs where the notebook checks it, and the last run counts."""

    def __init__(self, shell: Any, data: Data) -> None:
        self.shell, self.job, self.code, self.data = shell, shell.job, Code(data["given"], shell.report_error), data
        self.runs = {test["called"]: 0 for test in data["tests"]}
        check = self.check

        class Notebook:
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                """Also what exporting does while a notebook is graded: nothing."""

            check_all = export = to_pdf = add_plugin_files = run_plugin = __init__

            def check(self, question: str, global_env: Any = None) -> None:
                check(question, global_env)

        sys.modules["otter"] = otter = types.ModuleType("otter")
        vars(otter).update(Notebook=Notebook)
        vars(sys.modules["bayesgrade"]).update(check=lambda *names, **_: [check(name) for name in names] and None)
        shell.user_ns.update(grader=Notebook(), bayesgrade=sys.modules["bayesgrade"])  # if the first cell was deleted
        shell.events.register("pre_run_cell", self.before_cell)
        self.job.report("verdict", "", {"passed": True})

    def before_cell(self, info: Any) -> None:
        if not info.raw_cell.startswith("%%") and not self.shell.compile.label.endswith("+"):
            self.seed()

    def seed(self) -> None:
        if (seed := self.data["seed"]) is not None and self.data["variable"]:
            self.shell.user_ns[self.data["variable"]] = seed
        elif seed is not None:
            numpy.random.seed(seed)
            random.seed(seed)

    async def run(self, names: list[str] | None) -> None:
        """These tests; or, after the last cell, all that have not run."""
        if names:
            self.seed()
        for name in names or [name for name, runs in self.runs.items() if not runs]:
            self.check(name)

    def check(self, name: str, namespace: Data | None = None) -> None:
        test = next((test for test in self.data["tests"] if name in (test["called"], test["name"])), None)
        if test is None:
            return
        self.runs[test["called"]] += 1
        module: Data = {}
        with self.unseen():
            for number in range(len(test["cases"])):
                label = f"test {test['name']}, case {number + 1}"
                self.job.report("verdict", label, {"passed": False})  # an earlier pass no longer counts
                if (step := f"{label}#{self.runs[test['called']]}") in self.job.skip:
                    verdict = {"passed": False, "stopped": self.job.skip[step]}
                else:
                    self.job.report("step", step, "")
                    verdict = run_case(self.code, test, number, namespace or self.shell.user_ns, module)
                    self.shell.restore_builtins()
                    self.job.check_memory()
                self.job.report("verdict", label, verdict)

    @contextlib.contextmanager
    def unseen(self) -> Iterator[None]:
        """What tests display, draw or log stays out of the notebook."""
        import matplotlib.pyplot as plt

        figures, publisher = set(plt.get_fignums()), self.shell.display_pub
        publisher.publish = lambda *args, **kwargs: None
        streams = self.shell.kernel.streams.values()
        for stream in streams:
            stream.flush()
            stream.write = len
        try:
            yield
        finally:
            for stream in streams:
                stream.spool.seek(0, os.SEEK_END)
                vars(stream).pop("write", None)
            vars(publisher).pop("publish", None)
            for number in set(plt.get_fignums()) - figures:
                plt.close(number)
