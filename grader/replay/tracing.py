"""Follows a student's code line by line, for the evidence that a hint needs. Meant for trials: see `forks`."""

import ast
import inspect
import json
import linecache
import operator
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from types import FrameType
from typing import Annotated, Any, NamedTuple

from ..limits import Limits
from ..notebook.work import parse
from ..protocol.failure import Failure, FailureKind
from ..protocol.messages import dump
from ..protocol.places import Frame
from ..protocol.plan import Plan
from .changes import frame_of
from .runner import run_plan

Loop = ast.For | ast.While
LONGEST_WALK = 1000  # items of a list that is watched for changes
_OUT_OF_STEPS = Failure(FailureKind.STOPPED, "this ran too many lines")


class Trail(NamedTuple):
    """What was seen while the code ran."""

    gave_none: Frame | None = None  # the last line of the function that made the latest call give None
    endless: Frame | None = None  # the loop that was still running when the steps were used up
    walked: Annotated[Sequence[Frame], 2] = ()  # a `for` loop, and the line that moved the items of its list
    is_cut: bool = False  # the steps were used up
    warned: bool = False  # a step warned of its numbers, as of a division by zero or an integral that diverges


@dataclass(frozen=True)
class TracedPlan:
    """A trial that gives a plan's encoded answers and its `Trail`. `steps` counts lines of the notebook."""

    plan: Plan
    key: str
    steps: int

    def __call__(self, namespace: dict[str, Any]) -> list[Any]:
        answers = self._run(tracer := Tracer(namespace, self.steps))
        trail = tracer.trail
        if tracer.walks_items and not trail.is_cut and self._run(Tracer(namespace, self.steps, copies=True)) == answers:
            trail = trail._replace(walked=())  # loops over copies give the same, so the change is not the cause
        return [answers, json.loads(dump(trail))]

    def _run(self, tracer: "Tracer") -> Any:
        with tracer.tracing():
            return run_plan(
                self.plan,
                tracer.namespace,
                self.key,
                Limits(),
                lambda _: _OUT_OF_STEPS if tracer.trail.is_cut else None,
                around=lambda _: tracer.noting_warnings(),
            )


@dataclass(frozen=True)
class TracedStatements:
    """A trial that runs the statements of an imported test, and gives the `Trail` of the last, or of an endless one."""

    statements: Sequence[str]
    steps: int

    def __call__(self, namespace: dict[str, Any]) -> Any:
        trail, scope = Trail(), dict(namespace)
        for code in self.statements:
            tracer = Tracer(namespace, self.steps)
            with suppress(Exception, StepsUsedUp), tracer.tracing():
                exec(code, scope)
            if (trail := tracer.trail).is_cut:
                break
        return json.loads(dump(trail))


class StepsUsedUp(BaseException):
    """Ends a traced call."""


@dataclass
class _Walk:
    """A `for` loop that is going through a list."""

    items: list[Any]
    before: list[Any]
    turns: int = 0
    changed: Frame | None = None  # the first line that changed the list's length


@dataclass
class _Running:
    """One call of a function."""

    loops: dict[int, Loop]
    line: int = 0
    entered: dict[int, int] = field(default_factory=dict)  # each loop that it is in, and the step at which that began
    walks: dict[int, _Walk] = field(default_factory=dict)
    lent: dict[str, Any] = field(default_factory=dict)  # a variable that holds a copy until the next line, and its list
    gave_none: Frame | None = None  # for the latest call that the present line made


class Tracer:
    def __init__(self, namespace: dict[str, Any], steps: int, copies: bool = False) -> None:
        """With `copies`, each loop over a list's items goes through a copy of the list."""
        self.namespace, self.most, self.steps, self.copies = namespace, steps, 0, copies
        self.walks_items = False  # the trail's `walked` is such a loop
        self.running: dict[FrameType, _Running] = {}  # outermost first
        self.trail = Trail()

    @contextmanager
    def tracing(self) -> Iterator[None]:
        before = sys.gettrace()
        sys.settrace(self._call)
        try:
            yield
        finally:
            sys.settrace(before)

    @contextmanager
    def noting_warnings(self) -> Iterator[None]:
        with warnings.catch_warnings(record=True) as caught:
            for category in (RuntimeWarning, UserWarning):
                warnings.simplefilter("default", category)
            yield
        if caught:
            self.trail = self.trail._replace(warned=True)

    def _call(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is not self.namespace or frame.f_code.co_name == "<module>":
            return None
        is_function = not frame.f_code.co_name.startswith("<")  # not a lambda or a comprehension
        source = "".join(linecache.getlines(frame.f_code.co_filename)) if is_function else ""
        self.running[frame] = _Running(_loops(source))
        return self._event

    def _event(self, frame: FrameType, event: str, value: Any) -> Any:
        if event == "line":
            self._line(frame, self.running[frame])
        elif event == "return":
            self._return(frame, self.running.pop(frame), value)
        return self._event

    def _line(self, frame: FrameType, call: _Running) -> None:
        self.steps += 1
        if self.steps > self.most:
            endless = self._endless()
            self.trail = self.trail._replace(endless=endless, is_cut=True)
            raise StepsUsedUp
        line = frame.f_lineno
        # Reading `f_locals` again would undo what has been written to it.
        variables = frame.f_locals if call.lent or line in call.loops else {}
        variables.update(call.lent)
        call.lent = {}
        for start in list(call.entered):
            if (walk := call.walks.get(start)) and not walk.changed and len(walk.items) != len(walk.before):
                walk.changed = frame_of(frame, call.line)
            if not start <= line <= (call.loops[start].body[-1].end_lineno or 0):
                del call.entered[start]
                call.walks.pop(start, None)
        if loop := call.loops.get(line):
            if line not in call.entered:
                call.entered[line] = self.steps
                items = variables.get(name := walked_name(loop))
                if type(items) is list and len(items) <= LONGEST_WALK:
                    call.walks[line] = _Walk(items, list(items))
                    if self.copies:
                        variables[name], call.lent = list(items), {name: items}
            elif (walk := call.walks.get(line)) and call.line >= loop.body[0].lineno:
                self._turn(frame, loop, walk)
        call.line, call.gave_none = line, None

    def _turn(self, frame: FrameType, loop: Loop, walk: _Walk) -> None:
        """Notes a change that makes the loop miss an item, meet one twice or pass the end. Appending does none."""
        walk.turns += 1
        if walk.changed and not self.trail.walked and walk.turns < len(walk.before):
            is_moved = any(map(operator.is_not, walk.items[: walk.turns], walk.before))
            passes_end = walk.turns > len(walk.items) or (walk.turns == len(walk.items) and _counts(loop))
            if is_moved or passes_end:
                self.trail = self.trail._replace(walked=[frame_of(frame, loop.lineno), walk.changed])
                self.walks_items = not _counts(loop)

    def _return(self, frame: FrameType, call: _Running, value: Any) -> None:
        origin = None
        if value is None and not frame.f_code.co_flags & inspect.CO_GENERATOR:
            origin = frame_of(frame, call.line)
            origin = call.gave_none if call.gave_none and origin.source.startswith("return ") else origin
        if self.running:
            next(reversed(self.running.values())).gave_none = origin
        else:
            self.trail = self.trail._replace(gave_none=origin)

    def _endless(self) -> Frame | None:
        """The innermost loop that has run for most of the steps, if nothing in its header bounds it."""
        loops = [(frame, call, line) for frame, call in self.running.items() for line in call.entered]
        lasting = [(frame, call, line) for frame, call, line in loops if call.entered[line] < self.most / 4]
        for frame, call, line in lasting[-1:]:
            walk = call.walks.get(line)
            if walk and walk.changed and walk.turns > len(walk.before):
                self.trail = self.trail._replace(walked=[frame_of(frame, line), walk.changed])
                return frame_of(frame, line)
            if isinstance(call.loops[line], ast.While):
                return frame_of(frame, line)
        return None


def walked_name(loop: ast.AST | None) -> str:
    """The variable whose items or positions a `for` loop goes through, or ""."""
    match loop.iter if isinstance(loop, ast.For) else None:
        case (
            ast.Name(name)
            | ast.Call(ast.Name("enumerate"), [ast.Name(name), *_])
            | ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [ast.Name(name)])])
            | ast.Call(ast.Name("range"), [_, ast.Call(ast.Name("len"), [ast.Name(name)])])
        ):
            return name
    return ""


def _counts(loop: Loop) -> bool:
    """Whether it goes through positions, which were settled when it began."""
    return isinstance(loop, ast.For) and ast.unparse(loop.iter).startswith("range(")


@lru_cache(maxsize=200)
def _loops(source: str) -> dict[int, Loop]:
    """A cell's loops, by their first line."""
    return {node.lineno: node for node in ast.walk(parse(source) or ast.Pass()) if isinstance(node, Loop)}
