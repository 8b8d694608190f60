"""The author's own rule, for questions with many right answers."""

import inspect
import re
import textwrap
import types
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..errors import GraderError
from ..protocol.codec import Printed, Table, decode, encode
from ..protocol.times import Time
from .base import Check, Fault
from .data import as_mapping, as_sequence, describe
from .run_rule import apply


class BrokenRule(GraderError):
    def __init__(self, line: int, why: str) -> None:
        super().__init__(line, why)
        self.line, self.why = line, why

    def __str__(self) -> str:
        return f"questions.py, line {self.line}: {self.why}"


@dataclass
class Satisfies(Check):
    """`rule(answer, *facts)` returns True, or else False or a sentence that says what is wrong.

    The rule gets plain data, with every sequence as a list and dates as text. The key holds it as source code.

    Example::

        def divides(answer, number):
            return 1 < answer < number and number % answer == 0

        @question()
        def factor(nb):
            yield Satisfies(nb.factor(91), divides, (91,), expected="any factor but 1 and 91")
    """

    rule: Any
    facts: tuple[Any, ...] = ()
    expected: str = ""  # what to tell the student was expected
    foreign: ClassVar[bool] = False  # set if the key is untrusted, so that the rule runs confined

    def __post_init__(self) -> None:
        if callable(self.rule):
            self.expected = self.expected or (inspect.getdoc(self.rule) or "").partition("\n")[0]
            self.rule = _portable(self.rule, set())

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if got is None or isinstance(got, Printed):
            return Fault("none", "Your answer is None.")
        if self.foreign:
            from .foreign import apply_confined

            kind, text = apply_confined(self.rule, plain(got), self.facts)
        else:
            kind, text = apply(self.rule, plain(got), decode(encode(self.facts), refs=int))
        if kind == "error":
            raise BrokenRule(self.line, text)
        if kind == "shape":
            return Fault("shape", f"Your answer, {describe(got)}, does not have the form that was asked for.")
        if kind == "rule":  # the author's first sentence is the symptom, and backticks name the nodes of a graph
            marks = {node: "in dispute" for node in re.findall("`([^`]+)`", text) if node not in self.marks}
            return Fault("rule", text, marks, symptom=text.partition(". ")[0])
        return None if kind == "right" else Fault("value", text)

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        mine, theirs = self.judge(got, expected), self.judge(other, expected)
        if mine is None or theirs is None:
            return mine is theirs
        # Random answers never repeat, so two also match if the rule says the same of both.
        same_symptom = mine.kind == theirs.kind == "rule" and mine.symptom == theirs.symptom
        return same_symptom or encode(plain(got)) == encode(plain(other))

    def show_expected(self, expected: Any) -> str:
        return self.expected or f"for example {self.show(expected)}"


def plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, Time):
        return value.text
    if isinstance(value, set | frozenset):
        return type(value)(map(_plain_key, value))
    if isinstance(value, dict) or (isinstance(value, Table) and value.columns is not None):
        return {_plain_key(key): plain(item) for key, item in (as_mapping(value) or {}).items()}
    return value if (items := as_sequence(value)) is None else [it if type(it) is float else plain(it) for it in items]


def _plain_key(key: Any) -> Any:
    if isinstance(key, tuple | frozenset):
        return type(key)(map(_plain_key, key))
    return key.text if isinstance(key, Time) else key


def _portable(function: Callable[..., Any], done: set[str]) -> str:
    """The function's source, after that of the modules, constants and functions that it uses."""
    if function.__name__ == "<lambda>" or function.__closure__:
        raise ValueError("a rule must be a top-level function; pass what it needs as facts")
    done.add(function.__name__)
    lines, codes = [], [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        for name in code.co_names:
            if name in done or name not in function.__globals__:
                continue
            value = function.__globals__[name]
            module = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
            if module == "solution":
                raise ValueError("students get a rule's source, so it cannot use the solution; pass values as facts")
            if inspect.isfunction(value) and value.__globals__ is function.__globals__:
                lines.append(_portable(value, done))
            elif inspect.ismodule(value):
                lines.append(f"import {module} as {name}")
            elif callable(value):
                lines.append(f"from {module} import {value.__name__} as {name}")
            else:
                lines.append(f"{name} = decode({encode(value)!r}, refs=int)")
            done.add(name)
    source = textwrap.dedent(inspect.getsource(function))
    return "\n".join([*lines, source, f"RULE = {function.__name__}"])
