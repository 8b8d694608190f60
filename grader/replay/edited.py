"""Trials that run some of a notebook's statements again, perhaps edited, and then some cases. See `forks`."""

import contextlib
import json
import math
import sys
import time
import tracemalloc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from ..limits import MB, Limits
from ..protocol.codec import Printed, encode
from ..protocol.failure import Failure
from ..protocol.plan import Plan
from . import runner, seeds
from .snapshot import Copy
from .tracing import StepsUsedUp

# A line of the notebook is one step. A call into a library counts for about as many lines as would take its time.
CALL_STEPS = {"pandas": 400, "scipy": 200, "matplotlib": 3000, "seaborn": 50_000, "sklearn": 5000, "sympy": 2000}
OTHER_CALL_STEPS = 10
LIBRARY_SHARE = 100  # the steps in libraries may be this many times the limit on lines
AFTER_CUT = 2400  # the most lines for a case once another has been cut, since it is likely to be endless too
CUT = StepsUsedUp.__name__

# In one fork: what the statements that are not edited have set, and the steps that all its trials have taken.
_kept: dict[Sequence[str], dict[str, Copy]] = {}
_spent = [0]


@dataclass(frozen=True)
class WholePlan:
    """Gives a plan's encoded answers as grading would."""

    plan: Plan
    key: str

    def __call__(self, namespace: dict[str, Any]) -> list[Any]:
        return runner.run_plan(self.plan, namespace, self.key, Limits(), lambda _: None, on_error=_end_if_cut)


@dataclass(frozen=True)
class QuickPlan:
    """Like `WholePlan`, and many times quicker, for a plan that keeps no figure. It ends at its first failure."""

    plan: Plan

    def __call__(self, namespace: dict[str, Any]) -> list[Any]:
        values, answers = list[Any](), list[Any]()
        try:
            for step in self.plan:
                sys.stdout = sink = runner.Sink()
                values.append(value := runner.perform(step, namespace, values.__getitem__, []))
                answer = Printed(sink.text) if value is None and sink.text else value
                answers.append(encode(answer, MB, packs=True) if step.keep else None)
        except Exception as error:
            failure: Failure = runner.failure_of(error, {})
            answers += [encode(failure)] * (len(self.plan) - len(answers))
        return answers


def _end_if_cut(error: BaseException) -> None:
    if isinstance(error, StepsUsedUp):
        raise error


@dataclass(frozen=True)
class Rerun:
    """Gives the seconds that it took, the most memory if it `measures`, and a `_Counter.report` for each case.

    Once the `budget` or the `seconds` are spent, no further case is reported.
    """

    before: Sequence[str]  # statements that other trials run too, and whose results are kept for them
    code: Sequence[str]
    cases: Sequence[Callable[[dict[str, Any]], Any]]
    limit: int  # the lines that the statements, and each case, may run
    budget: float = math.inf  # steps, for this trial and those before it in the fork
    seconds: float = math.inf  # likewise, for time that no count of steps shows
    line_steps: int = 1  # what one line counts for
    measures: bool = False

    def __call__(self, namespace: dict[str, Any]) -> list[Any]:
        start = time.process_time()  # a fork's begins at 0
        if _spent[0] > self.budget or start > self.seconds:
            return [0.0, 0, []]
        seeds.rekey("trial")
        self._restore(namespace)
        compiled = [_compiled(text, number) for number, text in enumerate(self.code, len(self.before))]
        if self.measures:
            tracemalloc.start()
        trial, setup, reports = self, _Counter(namespace, self), []
        for code in compiled:
            setup.run(exec, code, namespace)
        for case in self.cases:
            counter = _Counter(namespace, trial, setup)
            data = None if setup.error == CUT else counter.run(case, namespace)
            if _spent[0] > self.budget:
                _spent[0] = sys.maxsize  # so that no later trial runs, whatever its budget
                break
            reports.append(counter.report(data))
            if counter.error == CUT:
                trial = replace(self, limit=min(self.limit, AFTER_CUT))
            setup.lines = setup.library = 0  # they are counted once
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for number in pyplot.get_fignums():
                pyplot.close(number)
        return [time.process_time() - start, peak, reports]

    def _restore(self, namespace: dict[str, Any]) -> None:
        if self.before not in _kept:
            earlier, roomy = dict(namespace), replace(self, limit=LIBRARY_SHARE * self.limit)
            for number, text in enumerate(self.before):
                _Counter(namespace, roomy).run(exec, _compiled(text, number), namespace)
            _kept[self.before] = {name: Copy(it) for name, it in namespace.items() if earlier.get(name) is not it}
        namespace.update({name: copy.restore() for name, copy in _kept[self.before].items()})


@lru_cache(maxsize=100)
def _compiled(text: str, number: int) -> CodeType:
    return compile(text, f"<{number}>", "exec")


class _Counter:
    """Counts steps, and notes the lines that run and the last exception."""

    def __init__(self, namespace: dict[str, Any], trial: Rerun, earlier: "_Counter | None" = None) -> None:
        self.namespace, self.trial, self.earlier = namespace, trial, earlier
        self.lines = self.library = 0
        self.seen: dict[str, set[int]] = {}  # by file
        self.error: str = earlier.error if earlier else ""
        self.place: Any = earlier.place if earlier else None
        self.raised: BaseException | None = None

    def run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        sys.settrace(self._call)
        try:
            with contextlib.suppress(BaseException):
                return function(*arguments)
        finally:
            sys.settrace(None)

    def report(self, data: Any) -> list[Any]:
        """The data as text, the lines and library steps, an exception's class and place, and the places run."""
        counters = [self, self.earlier] if self.earlier else [self]
        seen = [[file, sorted(lines)] for it in counters for file, lines in it.seen.items()]
        counts = sum(it.lines for it in counters), sum(it.library for it in counters)
        return [json.dumps(None if self.error == CUT else data), *counts, self.error, self.place, seen]

    def _call(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is not self.namespace:
            if (caller := frame.f_back) and caller.f_globals is self.namespace:
                package = str(frame.f_globals.get("__name__")).partition(".")[0]
                self.library += (steps := CALL_STEPS.get(package, OTHER_CALL_STEPS))
                _spent[0] += steps
            return None
        file = frame.f_code.co_filename
        seen = self.seen.setdefault(file, set())
        limit, budget, line_steps = self.trial.limit, self.trial.budget, self.trial.line_steps

        def follow(frame: FrameType, event: str, value: Any) -> Any:
            if event == "line":
                seen.add(frame.f_lineno)
                self.lines += 1
                _spent[0] += line_steps
                if self.lines > limit or self.library > LIBRARY_SHARE * limit or _spent[0] > budget:
                    self.error, self.place = CUT, [file, frame.f_lineno]
                    raise StepsUsedUp
            elif (
                event == "exception" and value[1] is not self.raised and value[0] not in (StopIteration, GeneratorExit)
            ):
                self.raised = value[1]
                if not (self.earlier and self.earlier.error) and not (self.error and not self.earlier):
                    self.error, self.place = value[0].__name__, [file, frame.f_lineno]
            return follow

        return follow
