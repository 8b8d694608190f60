"""Proves that a `while` loop never ends, so that the grader need not wait for its time limit.

The proof is that the loop comes back to its top with all that it can read unchanged. It is made only where that is
plain data and the notebook's own functions, so that no clock, file, generator or thread can end the loop. Any other
loop, however slow, keeps its full time.
"""

import ast
import builtins
import dis
import linecache
import math
import signal
import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FrameType, FunctionType
from typing import Any, NamedTuple

FIRST_LOOK, RAREST_LOOK = 0.05, 1.6  # seconds of CPU time between looks; each look that proves nothing doubles them
MOST_WORK = 20_000  # lines followed and values read, in one look

_PURE_NAMES = """abs all any bool chr dict divmod enumerate filter float int isinstance len list map max min ord pow
    print range reversed round set sorted str sum tuple type zip"""
_ERRORS = [it for it in vars(builtins).values() if isinstance(it, type) and issubclass(it, BaseException)]
_PURE = {id(it) for it in (math, *_ERRORS, *(getattr(builtins, name) for name in _PURE_NAMES.split()))}
_OPEN_ENDED = (ast.Import, ast.ImportFrom, ast.Yield, ast.YieldFrom, ast.Await, ast.AsyncFor, ast.AsyncWith)
_MISSING = "not defined"


class Unprovable(Exception):
    """The loop reads something that may change unseen, or too much."""


class WhileLoop(NamedTuple):
    lines: range
    reads: list[str]  # the names that may decide what it does
    grows: list[str]  # those that it only adds to, such as a counter or a list of results
    pops: bool


def watch(namespace: dict[str, Any], own_threads: Collection[object], proved: Callable[[], object]) -> None:
    """From now on, calls `proved` inside any loop of the notebook that is shown never to end."""
    seconds = FIRST_LOOK

    def look(number: int, frame: FrameType | None) -> None:
        nonlocal seconds
        with suppress(Exception):  # nothing may be raised in the notebook's code
            has_alarm = any(signal.getitimer(it)[0] for it in (signal.ITIMER_REAL, signal.ITIMER_PROF))
            if has_alarm or sys.gettrace() or any(it not in own_threads for it in threading.enumerate()):
                return
            frames = [it for it in _stack(frame) if it.f_globals is namespace and _loops_around(it)]
            if frames:
                seconds = min(2 * seconds, RAREST_LOOK)
                signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)
                _Follower(frames, proved).start()

    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, look)
        signal.siginterrupt(signal.SIGVTALRM, False)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds, seconds)


class _Follower:
    """Traces some running frames for a short while, and compares their state each time that a loop starts again."""

    def __init__(self, frames: list[FrameType], proved: Callable[[], object]) -> None:
        self.proved, self.work = proved, 0
        # For each frame and each loop that it has not left, the states that were seen at the loop's top.
        self.seen = {frame: {loop.lines: (loop, set[object]()) for loop in _loops_around(frame)} for frame in frames}

    def start(self) -> None:
        for frame in self.seen:
            frame.f_trace = self.trace
        sys.settrace(self.trace)

    def trace(self, frame: FrameType, event: str, argument: object) -> Any:
        self.work += 1
        loops = self.seen.get(frame, {})
        for lines, (loop, states) in list(loops.items()):
            if event == "return" or frame.f_lineno not in lines:
                del loops[lines]
            elif event == "line" and frame.f_lineno == lines.start:
                try:
                    state = frame.f_lasti, self.state(frame, loop)
                except Exception:  # unprovable, or nested too deeply
                    del loops[lines]
                    continue
                if state in states:
                    self.proved()
                states.add(state)
        if self.work > MOST_WORK or not any(self.seen.values()):
            sys.settrace(None)
            for followed in self.seen:
                followed.f_trace = None
            self.seen = {}
        return self.trace if frame in self.seen else None

    def state(self, frame: FrameType, loop: WhileLoop) -> object:
        """A value that is equal only if all that the loop reads is, down to which containers are the same object."""
        scopes, numbers, pops, has_set = (frame.f_locals, frame.f_globals), dict[int, int](), loop.pops, False
        kept: list[object] = []  # so that no id is used twice

        def found(name: str, *scopes: Any) -> Any:
            return next((scope[name] for scope in (*scopes, vars(builtins)) if name in scope), _MISSING)

        def frozen(value: Any) -> object:
            nonlocal pops, has_set
            self.work += 1
            kind = type(value)
            if self.work > MOST_WORK:
                raise Unprovable
            if value is None or kind in (bool, int, str) or id(value) in _PURE:
                return kind, value
            if kind in (float, range):
                return kind, repr(value)
            if id(value) in numbers:
                return numbers[id(value)]
            numbers[id(value)] = len(numbers)
            kept.append(value)
            if kind in (list, tuple, set, dict):
                has_set |= kind is set
                return kind, *map(frozen, [*value, *value.values()] if kind is dict else value)
            if kind is not FunctionType or value.__globals__ is not frame.f_globals:
                raise Unprovable
            names = _global_names(value.__code__)
            pops |= "pop" in names
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            held = [value.__defaults__, value.__kwdefaults__, vars(value), *cells]
            return value.__code__, *map(frozen, [*held, *(found(name, frame.f_globals) for name in names)])

        state = tuple(frozen(found(name, *scopes)) for name in loop.reads)
        # A set remembers where it last gave an item from, and that cannot be seen.
        if (has_set and pops) or any(type(found(it, *scopes)) not in (int, float, str, list) for it in loop.grows):
            raise Unprovable
        return state


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _loops_around(frame: FrameType) -> list[WhileLoop]:
    source = "".join(linecache.getlines(frame.f_code.co_filename))
    return [loop for loop in _loops(source) if frame.f_lineno in loop.lines]


@lru_cache(maxsize=256)
def _loops(source: str) -> list[WhileLoop]:
    """The loops of a cell for which a proof can be tried."""
    found = []
    for loop in ast.walk(ast.parse(source)) if "while" in source else ():
        # The top must be a line of its own, so that nothing is half computed when it is reached.
        if not isinstance(loop, ast.While) or not loop.test.end_lineno == loop.lineno < loop.body[0].lineno:
            continue
        nodes = list(ast.walk(loop))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
        is_open = any(isinstance(node, _OPEN_ENDED) for node in nodes)
        if is_open or any(isinstance(node, ast.comprehension) for node in ast.walk(loop.test)):
            continue
        if any(word.startswith("__") for word in (*attributes, *(node.id for node in names))):  # a class renames these
            continue
        added_to = {_added_to(node) for node in nodes}
        reads = {node.id for node in names if node not in added_to}
        grows = {node.id for node in names} - reads
        lines = range(loop.lineno, (loop.body[-1].end_lineno or 0) + 1)
        found.append(WhileLoop(lines, sorted(reads), sorted(grows), "pop" in attributes))
    return found


def _added_to(node: ast.AST) -> ast.AST | None:
    match node:
        case ast.AugAssign(target, ast.Add() | ast.Sub()) | ast.Expr(ast.Call(ast.Attribute(target, "append"))):
            return target
    return None


def _global_names(code: CodeType) -> list[str]:
    """Every name that the code, or a function inside it, may look up outside itself. Its attributes are among them."""
    if dis.opmap["IMPORT_NAME"] in code.co_code[::2] or any(name.startswith("__") for name in code.co_names):
        raise Unprovable
    inner = [name for it in code.co_consts if isinstance(it, CodeType) for name in _global_names(it)]
    return [*code.co_names, *inner]
