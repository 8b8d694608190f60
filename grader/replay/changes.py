"""Tells whether a call has changed its arguments, and on which line."""

import contextlib
import inspect
import linecache
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import FrameType
from typing import Any

from ..limits import MB
from ..protocol.codec import encode, runs_own_code
from ..protocol.failure import Failure, FailureKind
from ..protocol.places import Frame

Arguments = tuple[list[Any], dict[str, Any]]
MOST_LINES, MOST_COMPARED = 2000, 5 * MB  # the search for the line gives up after either
DEEPEST = 20  # level of nesting that is compared; objects may refer to each other


class Found(BaseException):
    """Ends a traced call."""


class Watch:
    """The arguments of a call, as they were before it. `fresh` makes another copy of them."""

    def __init__(self, function: Any, arguments: Arguments, fresh: Callable[[], Arguments]) -> None:
        self.function, self.fresh = function, fresh
        self.values: dict[int | str, Any] = dict([*enumerate(arguments[0]), *arguments[1].items()])
        self.before = {key: _state(value) for key, value in self.values.items()}

    def failure(self, namespace: dict[str, Any]) -> Failure | None:
        for key, value in self.values.items():
            if _state(value) != self.before[key]:
                frames, name = self._line(key, namespace), self._name(key)
                message = f"This task must leave its arguments unchanged, and your code changes {name}"
                where = "".join(f" in {frame.where}: `{frame.source}`" for frame in frames)
                return Failure(FailureKind.CHANGED, message + where, frames=frames)
        return None

    def _name(self, key: int | str) -> str:
        if isinstance(key, str):
            return f"`{key}`"
        with contextlib.suppress(ValueError, TypeError, IndexError):
            parameter = list(inspect.signature(self.function).parameters.values())[key]
            if parameter.kind <= parameter.POSITIONAL_OR_KEYWORD:
                return f"`{parameter.name}`"
        return f"argument {key + 1}"

    def _line(self, key: int | str, namespace: dict[str, Any]) -> list[Frame]:
        """Repeats the call, and compares the argument after each of the notebook's lines."""
        args, kwargs = self.fresh()
        value = kwargs[key] if isinstance(key, str) else args[key]
        before, found, running = _state(value), list[Frame](), list[Frame]()
        left = min(MOST_LINES, MOST_COMPARED // len(before))

        def trace(frame: FrameType, event: str, _: Any) -> Any:
            nonlocal left
            if frame.f_globals is not namespace:
                return None
            left -= 1
            if (is_changed := _state(value) != before) or left < 0:
                found.extend(running if is_changed else [])
                raise Found
            current = frame.f_back if event == "return" else frame
            if current and current.f_globals is namespace:
                running[:] = [frame_of(current, current.f_lineno)]
            return trace

        tracer = sys.gettrace()
        sys.settrace(trace)
        try:
            with contextlib.suppress(Found, Exception):
                if inspect.isgenerator(result := self.function(*args, **kwargs)):
                    deque(result, maxlen=0)
        finally:
            sys.settrace(tracer)
        return found


def frame_of(frame: FrameType, line: int) -> Frame:
    file, function = frame.f_code.co_filename, frame.f_code.co_name
    place = file[1:-1] if file.startswith("<") else Path(file).name
    source = linecache.getline(file, line).strip()[:300]
    return Frame(place, line or 0, source, "" if function == "<module>" else function)


def _state(value: Any, depth: int = 0) -> str:
    """Text that changes when the value's data does. Using a function, an iterator or a generator changes nothing."""
    if isinstance(value, int | float | str):
        return repr(value)
    if depth > DEEPEST or callable(value) or isinstance(value, Iterator):
        return "..."
    if isinstance(value, Mapping):  # the order of its keys is no part of its data
        return str(sorted(_state(pair, depth + 1) for pair in value.items()))
    if isinstance(value, list | tuple | deque):
        return f"[{','.join(_state(item, depth + 1) for item in value)}]"
    if runs_own_code(value):  # an object's private attributes may be a cache
        public = {name: it for name, it in getattr(value, "__dict__", {}).items() if not name.startswith("_")}
        return _state(public, depth + 5)
    return str(encode(value, exact=True))
