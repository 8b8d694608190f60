"""Runs Otter's tests."""

import contextlib
import os
import random
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy

from ....protocol.events import Tested, Verdict
from ....protocol.places import case_id
from .cases import Code, Data, run_case


class OtterTests:
    """Stands in for Otter and OK. A test runs where the notebook checks it, and the last run counts."""

    def __init__(self, shell: Any, data: Data) -> None:
        self.shell, self.job, self.code, self.data = shell, shell.job, Code(data["given"], shell.report_error), data
        self.runs = {test["called"]: 0 for test in data["tests"]}
        check = self.check

        class Notebook:
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                """Does nothing. The methods that export a notebook are this one too."""

            check_all = export = to_pdf = add_plugin_files = run_plugin = __init__
            auth = backup = submit = grade_all = score = __init__  # OK's

            def check(self, question: str, global_env: Any = None) -> None:
                check(question, global_env)

            def grade(self, question: str, *args: Any, **kwargs: Any) -> None:
                check(question)

        if data["uses_ok"]:
            for name in ("client", "client.api", "client.api.notebook", "client.api.assignment", "gofer", "gofer.ok"):
                package, _, own = name.rpartition(".")
                sys.modules[name] = module = types.ModuleType(name)
                vars(module).update(Notebook=Notebook, check=check, grade_notebook=lambda *args, **kwargs: None)
                vars(module).update(load_assignment=Notebook, check_all=lambda *args, **kwargs: None)
                if package:
                    setattr(sys.modules[package], own, module)
            shell.user_ns.update(ok=Notebook())
        sys.modules["otter"] = otter = types.ModuleType("otter")
        vars(otter).update(Notebook=Notebook)
        vars(sys.modules["bayesgrade"]).update(check=lambda *names, **_: [check(name) for name in names] and None)
        shell.user_ns.update(grader=Notebook(), bayesgrade=sys.modules["bayesgrade"])  # if the first cell was deleted
        shell.events.register("pre_run_cell", self.before_cell)

    def before_cell(self, info: Any) -> None:
        if not info.raw_cell.startswith("%%") and not self.shell.compile.runs:
            self.seed()

    def seed(self) -> None:
        if (seed := self.data["seed"]) is not None and self.data["variable"]:
            self.shell.user_ns[self.data["variable"]] = seed
        elif seed is not None:
            numpy.random.seed(seed)
            random.seed(seed)

    def run(self, names: list[str] | None) -> None:
        """These tests; or, after the last cell, all that have not run."""
        if names:
            self.seed()
        for name in names or [name for name, runs in self.runs.items() if not runs]:
            self.check(name)

    def check(self, name: str, namespace: Data | None = None) -> None:
        name = os.path.basename(name).removesuffix(".py") if str(name).endswith(".py") else name
        test = next((test for test in self.data["tests"] if name in (test["called"], test["name"])), None)
        if test is None:
            return
        self.runs[test["called"]] += 1
        module: Data = {}
        with self.unseen():
            for number in range(len(test["cases"])):
                case = case_id(test["name"], number)
                self.job.report(Tested(case, Verdict()))  # an earlier pass no longer counts
                if self.job.begin(step := case._replace(run=self.runs[test["called"]])):
                    verdict = run_case(self.code, test, number, namespace or self.shell.user_ns, module)
                    self.shell.restore_builtins()
                    self.job.check_memory()
                else:
                    verdict = Verdict(stop=self.job.left_out[step])
                self.job.report(Tested(case, verdict))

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
