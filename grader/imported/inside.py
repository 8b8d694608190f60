"""Runs imported tests in a notebook's namespace. Kernels get this file as a script, so it imports nothing of ours.

A verdict is reported only once its test has ended, and a test without one fails. A verdict holds no hidden code.
"""

import ast
import builtins
import contextlib
import doctest
import inspect
import io
import linecache
import numbers
import os
import random
import sys
import traceback
import types
from collections.abc import Iterator
from typing import Any

import numpy
from IPython.core.inputtransformer2 import TransformerManager

Data = dict[str, Any]
SEEN = "__operand__"  # the builtin through which an assertion's operands pass
WIDTH = 1000


class Code:
    """The source of tests, and what may be said when they fail."""

    def __init__(self) -> None:
        self.lines: dict[str, list[str]] = {}
        self.hidden: dict[str, set[int]] = {}
        self.operands: dict[str, Any] = {}  # of the latest assertion, by their source
        setattr(builtins, SEEN, self.see)

    def see(self, source: str, value: Any, first: bool) -> Any:
        if first:
            self.operands = {}
        self.operands[source] = value
        return value

    def parse(self, file: str, source: str, hidden: list[int]) -> ast.Module:
        self.lines[file], self.hidden[file] = source.split("\n"), set(hidden)
        lines = ["\n" if number in hidden else f"{line}\n" for number, line in enumerate(self.lines[file], 1)]
        linecache.cache[file] = (len(source), None, lines, file)
        try:
            module = ast.parse(source, file)
        except SyntaxError:  # magics
            blank = source[: len(source) - len(source.lstrip())].count("\n")
            module = ast.parse("\n" * blank + TransformerManager().transform_cell(source), file)
            if hidden and (source.lstrip().startswith("%%") or "\\\n" in source):  # lines have moved
                self.hidden[file] = set(range(1, len(lines) + 1))
        for node in ast.walk(module):
            if isinstance(node, ast.Assert):
                self.watch(node.test)
        return ast.fix_missing_locations(module)

    def watch(self, test: ast.expr) -> None:
        """Make `assert a == b` and `assert close(a, b)` remember a and b."""
        count = 0

        def watched(node: ast.expr) -> ast.expr:
            nonlocal count
            if isinstance(node, ast.Starred | ast.GeneratorExp | ast.Lambda):
                return node
            count += 1
            arguments = [ast.Constant(ast.unparse(node)), node, ast.Constant(count == 1)]
            return ast.copy_location(ast.Call(ast.Name(SEEN, ast.Load()), arguments, []), node)

        if isinstance(test, ast.Compare):
            test.left, test.comparators = watched(test.left), [watched(node) for node in test.comparators]
        elif isinstance(test, ast.Call):
            test.args = [watched(node) for node in test.args]

    def failure(self, error: BaseException, secret: bool = False) -> Data:
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        tests = [(file, line) for file, line in places if file in self.lines]
        secret |= any(line in self.hidden[file] for file, line in tests)
        secret |= not tests and any(self.hidden.values()) and isinstance(error, SyntaxError)
        frames = [
            f"{file[1:-1]}, line {line}: {linecache.getline(file, line).strip()[:300]}"
            for file, line in dict.fromkeys(places)
            if file.startswith("<cell")
        ][-8:]
        if secret:
            kind = next(kind for kind in type(error).__mro__ if getattr(builtins, kind.__name__, None) is kind)
            return {"passed": False, "secret": True, "kind": kind.__name__, "frames": frames}
        verdict = {"passed": False, "kind": type(error).__name__, "detail": show(error, str), "frames": frames}
        if tests:
            verdict["call"] = call = self.statement(*tests[-1])
            if isinstance(error, AssertionError) and places[-1] == tests[-1]:
                values = [(name, show(value)) for name, value in self.operands.items() if name in normal(call)]
                verdict["got"] = "\n".join(f"{name} is {text}" for name, text in values if not is_literal(name))
        return verdict

    def statement(self, file: str, line: int) -> str:
        """The visible lines of the smallest statement that holds this one."""
        spans = [(line, line)]
        with contextlib.suppress(SyntaxError):
            nodes = ast.walk(ast.parse("\n".join(self.lines[file])))
            spans = [(node.lineno, node.end_lineno or line) for node in nodes if isinstance(node, ast.stmt)]
        first, last = max((span for span in spans if span[0] <= line <= span[1]), default=(line, line))
        lines = [
            text for n, text in enumerate(self.lines[file], 1) if first <= n <= last and n not in self.hidden[file]
        ]
        return inspect.cleandoc("\n" + "\n".join(lines))[:WIDTH]


def show(value: Any, how: Any = repr) -> str:
    try:
        return str(how(value))[:WIDTH]
    except Exception:
        return f"a {type(value).__name__}"


def normal(source: str) -> str:
    with contextlib.suppress(SyntaxError):
        return ast.unparse(ast.parse(source))
    return source


def is_literal(source: str) -> bool:
    with contextlib.suppress(ValueError, TypeError, SyntaxError):
        ast.literal_eval(source)
        return True
    return False


def run_case(code: Code, test: Data, number: int, namespace: Data, module: Data) -> Data:
    """One case of an Otter test. `module` is what the functions of one file share."""
    case = test["cases"][number]
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            if test["style"] == "doctest":
                return run_doctest(code, case, namespace)
            file = f"<test {test['name']}, case {number + 1}>"
            if not module:
                exec(compile(test["prelude"], "<test file>", "exec"), module)
            tree = code.parse(file, case["code"], case["hidden"])
            exec(compile(tree, file, "exec"), module)
            function = module[tree.body[0].name]  # type: ignore[attr-defined]
            names = inspect.signature(function).parameters
            function(**{name: namespace if name == "env" else namespace.get(name) for name in names})
            return {"passed": True}
    except BaseException as error:
        return code.failure(error, bool(case["hidden"]))


def run_doctest(code: Code, case: Data, namespace: Data) -> Data:
    failures = []

    class Runner(doctest.DocTestRunner):
        def report_failure(self, out: Any, test: Any, example: Any, got: str) -> None:
            failures.append({"passed": False, "call": example.source, "got": got, "expected": example.want})

        def report_unexpected_exception(self, out: Any, test: Any, example: Any, exc_info: Any) -> None:
            failures.append(code.failure(exc_info[1], bool(case["hidden"])) | {"call": example.source})

    examples = doctest.DocTestParser().get_examples(case["code"])
    results = Runner(verbose=False).run(doctest.DocTest(examples, namespace, "test", None, None, None))
    if not results.failed:
        return {"passed": True}
    if case["hidden"]:
        return {"passed": False, "secret": True} | {k: v for k, v in failures[0].items() if k in ("kind", "frames")}
    return {name: part.rstrip()[:WIDTH] if isinstance(part, str) else part for name, part in failures[0].items()}


class Nbgrader:
    """Runs test cells itself, so that nothing a notebook has done to IPython's reporting can silence them."""

    def __init__(self, shell: Any, data: Data) -> None:
        self.shell, self.job, self.code = shell, shell.job, Code()
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        self.job.report("verdict", "", {"passed": True})

    async def run(self, data: Data) -> None:
        name, case = data["name"], data["cases"][0]
        self.shell.prepare("", f"test {name}", True, 0)
        try:
            with self.listening(bool(case["hidden"])) as heard:
                verdict = await self.execute(f"test {name}", case)
            if verdict["passed"] and any(heard):
                verdict = {"passed": False, "secret": bool(case["hidden"]), "kind": "stderr"}
                verdict["detail"] = "" if case["hidden"] else "".join(heard)[:WIDTH]
        except BaseException as error:
            self.shell.mend()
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
            self.shell.mend()
            self.job.check_memory()
        if value is None or self.shell.displayhook.semicolon_at_end_of_expression(case["code"]):
            return {"passed": True}
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            return {"passed": True, "score": repr(float(value))}
        return {"passed": True, "score": show(value)}

    @contextlib.contextmanager
    def listening(self, secret: bool) -> Iterator[list[str]]:
        """Hears standard error, also once the notebook has used up its room for output."""
        stream, heard = self.shell.kernel.streams["stderr"], list[str]()
        stream.flush()
        stream.spool.seek(0, os.SEEK_END)
        write = stream.write

        def listen(text: str) -> int:
            if text and len(heard) < 100:
                heard.append(text)
            return len(text) if secret else write(text)

        stream.write = listen
        try:
            yield heard
            listen(stream.spool.read(WIDTH).decode(errors="replace"))
        finally:
            del stream.write


class Otter:
    """Stands in for the `otter` package. A test runs where the notebook checks it, and the last run counts."""

    def __init__(self, shell: Any, data: Data) -> None:
        self.shell, self.job, self.code, self.data = shell, shell.job, Code(), data
        self.runs = {test["called"]: 0 for test in data["tests"]}
        check = self.check

        class Notebook:
            def __init__(self, *args: Any, **kwargs: Any) -> None:
                """Also what exporting does while a notebook is graded: nothing."""

            check_all = export = to_pdf = add_plugin_files = run_plugin = __init__

            def check(self, question: str, global_env: Any = None) -> None:
                check(question)

        sys.modules["otter"] = otter = types.ModuleType("otter")
        vars(otter).update(Notebook=Notebook)
        vars(sys.modules["bayesgrade"]).update(check=lambda *names, **_: [check(name) for name in names] and None)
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

    def check(self, name: str) -> None:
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
                    verdict = run_case(self.code, test, number, self.shell.user_ns, module)
                    self.shell.mend()
                    self.job.check_memory()
                self.job.report("verdict", label, verdict)

    @contextlib.contextmanager
    def unseen(self) -> Iterator[None]:
        """What tests display or draw stays out of the notebook."""
        import matplotlib.pyplot as plt

        figures, publisher = set(plt.get_fignums()), self.shell.display_pub
        publisher.publish = lambda *args, **kwargs: None
        try:
            yield
        finally:
            vars(publisher).pop("publish", None)
            for number in set(plt.get_fignums()) - figures:
                plt.close(number)
