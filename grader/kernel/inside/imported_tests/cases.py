"""Runs one case of an imported test, and says why it failed. Students get little of a `secret` verdict."""

import ast
import builtins
import contextlib
import functools
import inspect
import io
import linecache
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass
from types import CodeType
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from ....protocol.events import Verdict
from ....protocol.places import Frame
from .doctests import Examples
from .noise import Noise
from .scalars import PLAIN, accept_numpy_truth, plain_truth

Data = dict[str, Any]
SEEN = "__operand__"  # the builtin through which an assertion's operands pass
WIDTH = 1000


class Code:
    """The source of tests, and what may be said when they fail."""

    def __init__(self, given: Collection[str], report: Callable[[BaseException], None] = lambda error: None) -> None:
        """`report` gets each error of a test."""
        self.noise, self.report = Noise(given), report
        self.lines: dict[str, list[str]] = {}
        self.hidden: dict[str, set[int]] = {}
        self.operands: dict[str, Any] = {}  # of the latest assertion, by their source
        setattr(builtins, SEEN, self.see)
        setattr(builtins, PLAIN, plain_truth)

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
        accept_numpy_truth(module, source)
        return ast.fix_missing_locations(module)

    def watch(self, test: ast.expr) -> None:
        """Make `assert a == b` and `assert close(a, b)` remember a and b."""
        count = 0

        def watched(node: ast.expr) -> ast.expr:
            nonlocal count
            if isinstance(node, ast.Constant | ast.Starred | ast.GeneratorExp | ast.Lambda):
                return node
            count += 1
            arguments = [ast.Constant(ast.unparse(node)), node, ast.Constant(count == 1)]
            return ast.copy_location(ast.Call(ast.Name(SEEN, ast.Load()), arguments, []), node)

        if isinstance(test, ast.Compare):
            test.left, test.comparators = watched(test.left), [watched(node) for node in test.comparators]
        elif isinstance(test, ast.Call):
            test.args = [watched(node) for node in test.args]

    def failure(self, error: BaseException, secret: bool = False) -> Verdict:
        self.report(error)
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        tests = [(file, line) for file, line in places if file in self.lines]
        secret |= any(line in self.hidden[file] for file, line in tests)
        secret |= not tests and any(self.hidden.values()) and isinstance(error, SyntaxError)
        frames = [
            Frame(file[1:-1], line or 0, linecache.getline(file, line).strip()[:300])
            for file, line in dict.fromkeys(places)
            if file.startswith("<cell")
        ][-8:]
        call, got = self.statement(*tests[-1], secret) if tests else "", ""
        if tests and isinstance(error, AssertionError) and places[-1] == tests[-1]:
            got = self.values(call)
        kind, detail = type(error).__name__, show(error, str)
        if secret and getattr(builtins, kind, None) is not type(error):  # a class's name can tell a secret too
            base = next(it for it in type(error).__mro__ if getattr(builtins, it.__name__, None) is it)
            kind, detail = base.__name__, f"({kind}) {detail}"
        return Verdict(secret=secret, kind=kind, detail=detail, frames=frames, call=call, got=got)

    def values(self, statement: str) -> str:
        values = [(name, show(value)) for name, value in self.operands.items() if name in normal(statement)]
        return "\n".join(f"{name} is {text}" for name, text in values if not is_literal(name))

    def statement(self, file: str, line: int, secret: bool) -> str:
        """The smallest statement that holds this line. Unless it is `secret`, only its visible lines."""
        hidden = set() if secret else self.hidden[file]
        spans = [(line, line)]
        with contextlib.suppress(SyntaxError):
            nodes = ast.walk(ast.parse("\n".join(self.lines[file])))
            spans = [(node.lineno, node.end_lineno or line) for node in nodes if isinstance(node, ast.stmt)]
        first, last = max((span for span in spans if span[0] <= line <= span[1]), default=(line, line))
        lines = [text for n, text in enumerate(self.lines[file], 1) if first <= n <= last and n not in hidden]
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


def run_case(code: Code, test: Data, number: int, namespace: Data, module: Data) -> Verdict:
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
            return Verdict(passed=True)
    except BaseException as error:
        return code.failure(error, bool(case["hidden"]))


def run_doctest(code: Code, case: Data, namespace: Data) -> Verdict:
    examples = Examples(code.noise, case["output"], code)
    examples.run_text(case["code"], namespace)
    outcome: Data = {"passed": not examples.wrong, "printed": bool(examples.printed), "unasked": bool(examples.unasked)}
    if not (first := examples.wrong[0] if examples.wrong else examples.unasked):
        return Verdict(**outcome)
    example, got = first
    found = Verdict(got=got, expected=example.want) if isinstance(got, str) else code.failure(got, bool(case["hidden"]))
    if isinstance(got, str) and got == example.want:
        found = found._replace(got=f"{got.rstrip()} ({'printed' if examples.wants_value else 'returned'})")
    start = 0 if case["hidden"] else example.lineno  # staff get the lines that lead up to it
    call = "".join(source for line, source in examples.sources.items() if start <= line <= example.lineno)
    values = "\n".join(filter(None, [found.got.rstrip(), examples.values.get(example.lineno)]))
    found = found._replace(call=call[-WIDTH:], got=values, secret=bool(case["hidden"]))
    texts: Data = {name: part.rstrip()[:WIDTH] for name, part in found._asdict().items() if isinstance(part, str)}
    return found._replace(**texts, **outcome)


@dataclass(frozen=True)
class CaseTrial:
    """A trial that gives the share of a case that passes: of a test cell's statements, or else all or nothing."""

    test: Data
    number: int

    def __call__(self, namespace: Data) -> float:
        code = Code(())
        if self.test["style"] != "cell":
            return float(run_case(code, self.test, self.number, namespace, {}).passed)
        statements, passed = _statements(self.test["cases"][self.number]["code"]), 0
        for statement in statements:
            with contextlib.suppress(Exception):
                exec(statement, namespace)
                passed += 1
        return passed / len(statements)


@functools.lru_cache
def _statements(source: str) -> list[CodeType]:
    return [compile(ast.Module([it], []), "<test>", "exec") for it in Code(()).parse("<test>", source, []).body]
