"""A student's answers, as the solution gets them. They come from a kernel, as plain data only.

The solution runs unconfined, so nothing is let in that it could be led to run: no object and no odd text. Functions,
classes and other objects stay in the kernel, and are used from here.
"""

import contextlib
import copy
import datetime
import io
import json
import os
import pickle
import re
import stat
import sys
import types
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from ..checks.trivial import entries, is_trivial, is_truth
from ..limits import MB
from ..protocol.codec import decode, encode
from ..replay.disturbing import disturbed
from ..replay.lending import REPLIES, REQUESTS, Loan
from ..replay.stand_ins import StandIn, is_object, model_of, stand_in
from .folder import ExerciseFolder

PROBES = 3  # the first calls of a function, which show whether it heeds its arguments
_TAGS = {"tuple", "set", "dict", "int", "fraction", "complex", "array", "exact", "Interval", "Time"}
# Text without quotes, brackets or slashes is no call in `query` or `eval`, and no path to another folder.
_ODD = re.compile(r"[^\w ,.:+%<>=&-]")
_DTYPE = re.compile(r"(datetime64|timedelta64|period|interval|[<>][Mm]8)\[[\w ,/+:-]*\]")
_FIELDS = (r"[^,\r\n]+", r"[^;\t\r\n]+", r'"(?:[^"]|"")*+"')
_WORDS = (r"\S+", r'[^\s"]+', r"[\w']+")


class Unusable(Exception):
    """The student's answer cannot be followed."""


class Lender:
    """The solution's end of the pipes. See replay/lending.py."""

    def __init__(self, exercise: ExerciseFolder, folder: Path) -> None:
        self.exercise, self.limits = exercise, exercise.limits
        self.requests, self.replies = _pipe(folder / REQUESTS, "wb"), _pipe(folder / REPLIES, "rb")
        self.values: dict[int, Any] = {}  # by task
        self.heeds: dict[int, list[bool]] = {}  # by task, for each probe on which the solution's own result moved
        self.passed: set[str] = set()  # the texts that the solution has passed to the student's functions
        self.working: set[tuple[int, str]] = set()  # by task, the methods that have given more than a trivial result
        self.refused: set[str] = set()  # the solution's classes whose instances it could not pass to those functions
        self.is_spoilt = False

    @property
    def is_sound(self) -> bool:
        """Whether all that was borrowed so far is a real attempt."""
        return not self.is_spoilt and all(any(probes) for probes in self.heeds.values() if probes)

    def borrow(self, task: int, name: str, own: Any) -> Any:
        """The student's answer, to put in the place of the solution's `own`."""
        if callable(own) and hasattr(own, "__name__") and not isinstance(own, type):
            return self._function(task, name, own)
        if is_object(own):
            return self._get(Loan(task, None, name), own)
        if task not in self.values:
            value = self.values[task] = self._get(Loan(task, None, name), own)
            self.is_spoilt |= is_trivial(decode(encode(value)))
        # Its mean would be its median too. This is asked each time, as the solution's own may have started empty.
        self.is_spoilt |= _length(self.values[task]) <= 2 and _length(own) > 4
        return copy.deepcopy(self.values[task])

    def _function(self, task: int, name: str, own: Callable[..., Any]) -> Callable[..., Any]:
        models: list[Any] = []  # the first results of the solution's own function

        def theirs(args: Any, kwargs: Any) -> Any:
            return self._get(Loan(task, None, name, self._pickled(args, kwargs)), models[-1], models)

        def call(*args: Any, **kwargs: Any) -> Any:
            if len(models) < PROBES:
                models.append(_call_own(own, args, kwargs))
                if not (is_object(models[-1]) or is_truth(models[-1])):
                    self._probe(task, lambda args, kwargs: _call_own(own, args, kwargs), theirs, args, kwargs)
            return theirs(args, kwargs)

        return call

    def _get(self, request: Loan, own: Any, known: Any = None) -> Any:
        """The student's value in the form of the solution's `own`. Any text that stands in `known` may come in too."""
        if not is_object(own):
            return like(self._ask(request, known or own), own)
        task, number = request.task, self._ask(request._replace(keep=True), None)

        def call(*args: Any, **kwargs: Any) -> Any:
            result = None
            with contextlib.suppress(Exception):  # it only shows what form the result should have
                result = _call_own(own, args, kwargs)
            value = self._get(Loan(task, number, "", self._pickled(args, kwargs)), result)
            if _holds_something(value):
                self.working.add((task, request.name))
            elif value is not None and _holds_something(result) and (task, request.name) not in self.working:
                raise Unusable  # a method that is left as `return 0`
            return value

        def read(name: str) -> Any:
            return call if name == "__call__" else self._get(Loan(task, number, name), getattr(own, name))

        return stand_in(own, read, number)

    def _pickled(self, args: Any, kwargs: Any) -> bytes:
        plain = [it for it in (*args, *kwargs.values()) if isinstance(it, str | list | tuple)]
        self.passed |= _pieces([it for it in entries(plain) if isinstance(it, str)], _WORDS)
        _NoCode(data := io.BytesIO(), self.exercise, self.refused).dump((args, kwargs))
        return data.getvalue()

    def _probe(self, task: int, own: Callable[..., Any], theirs: Callable[..., Any], args: Any, kwargs: Any) -> None:
        """Where the solution's function repeats its result, or changes it with its arguments, so must this one."""

        def results(function: Callable[..., Any]) -> list[str]:
            moved = [it if is_object(it) else disturbed(it) for it in args], disturbed(kwargs)
            tries = [(args, kwargs), (args, kwargs), moved]
            return [json.dumps(encode(function(*copy.deepcopy(it)))) for it in tries]

        try:
            (first, again, other), (got, got_again, got_other) = results(own), results(theirs)
        except Exception:  # the moved arguments are not valid ones
            return
        self.is_spoilt |= first == again and got != got_again
        if first == again != other:
            self.heeds.setdefault(task, []).append(got != got_other)

    def _ask(self, request: Loan, own: Any) -> Any:
        self.requests.write(pickle.dumps(tuple(request)))
        self.requests.flush()
        [data] = json.loads(self.replies.readline(2 * self.limits.answer_mb * MB))
        plain = self._plain(data, cache(lambda: json.dumps(encode(own, exact=True))))
        return decode(plain, self.limits.nesting, refs=lambda step: None)

    def _plain(self, item: Any, own_text: Callable[[], str]) -> Any:
        """Refuses what is not data. Odd text that the solution does not meet anyway is spelt in harmless letters."""
        match item:
            # `lambdify` makes source code of an expression's names.
            case {"exact": ["sympy", "Symbol" | "Function" as kind, name, *_]} if not (
                (kind == "Symbol" and str(name).isidentifier()) or json.dumps([kind, name])[1:-1] in own_text()
            ):
                raise Unusable
            case {"array": list()} if len(item) == 1:
                pass  # numbers, as text in base 64
            case dict() if item.keys() <= _TAGS:
                return {tag: self._plain(it, own_text) for tag, it in item.items()}
            case dict():
                raise Unusable
            case list():
                return [self._plain(it, own_text) for it in item]
            case str() if _ODD.search(item) and not _DTYPE.fullmatch(item):
                if not (item.lower() in self._known or item.lower() in self.passed or json.dumps(item) in own_text()):
                    return _ODD.sub(lambda found: f"_{ord(found[0]):x}_", item)
        return item

    @cached_property
    def _known(self) -> set[str]:
        """The fields and words of the data files."""
        texts = [data.decode(errors="replace") for data in self.exercise.data_files().values()]
        fields = _pieces(texts, _FIELDS + _WORDS)
        return fields | {it[1:-1].replace('""', '"') for it in fields if it[0] == '"'}


def _holds_something(value: Any) -> bool:
    return is_object(value) or isinstance(value, Iterator) or not is_trivial(decode(encode(value)))


def _pieces(texts: list[str], patterns: tuple[str, ...]) -> set[str]:
    """Each text and what these patterns find in it, in lower case, where that is odd."""
    found = {*texts, *(it for text in texts for pattern in patterns for it in re.findall(pattern, text))}
    return {it.lower() for it in found if _ODD.search(it)}


class _NoCode(cloudpickle.Pickler):
    """Refuses the author's functions and classes. A function that a question passes in is known to kernels already."""

    def __init__(self, file: io.BytesIO, exercise: ExerciseFolder, refused: set[str]) -> None:
        super().__init__(file)
        self.exercise, self.refused = exercise, refused

    def persistent_id(self, value: Any) -> int | None:
        return type(value).__handle__ if isinstance(value, StandIn) else None

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, types.FunctionType | type | types.ModuleType):
            is_argument = isinstance(value, types.FunctionType) and value.__code__.co_filename == "<argument>"
            module = value if isinstance(value, types.ModuleType) else sys.modules.get(value.__module__)
            is_library = getattr(module, "__spec__", None) and not self.exercise.is_own(str(module.__spec__.origin))  # type: ignore[union-attr]
            if not is_argument and (not is_library or "<locals>" in getattr(value, "__qualname__", "")):
                if isinstance(value, type):
                    self.refused.add(value.__name__)
                raise Unusable
        return super().reducer_override(value)


def _call_own(own: Callable[..., Any], args: Any, kwargs: Any) -> Any:
    """With the solution's own objects in place of the student's."""
    kwargs = {name: model_of(it) for name, it in kwargs.items()}
    return own(*copy.deepcopy([model_of(it) for it in args]), **copy.deepcopy(kwargs))


def like(value: Any, model: Any) -> Any:
    """The value in the solution's kind of container, since its later code may need that."""
    pd, sp = sys.modules.get("pandas"), sys.modules.get("sympy")
    if sp and isinstance(model, sp.Basic | sp.MatrixBase) and isinstance(value, sp.Basic | sp.MatrixBase | int | float):
        own, value = {it.name: it for it in model.free_symbols}, sp.sympify(value)
        return value.xreplace({it: own.get(it.name, it) for it in value.free_symbols})  # with its assumptions
    if isinstance(model, Iterator) and isinstance(value, list):
        return iter(value)
    is_sequence = isinstance(value, list | tuple | np.ndarray) or (pd and isinstance(value, pd.Series | pd.Index))
    if isinstance(model, int | np.integer) and isinstance(value, float) and value.is_integer():
        value = int(value)  # a count
    if isinstance(model, np.generic) and isinstance(value, int | float):
        return np.asarray(value)[()]
    if isinstance(model, tuple) and is_sequence and len(value) == len(model):
        return getattr(type(model), "_make", tuple)(map(like, value, model))
    if is_sequence or isinstance(value, set):
        if isinstance(model, np.ndarray):
            return np.asarray(list(value) if isinstance(value, set) else value)
        if type(model) in (list, set, frozenset):
            return type(model)(value)
        if pd and isinstance(model, pd.Index):
            return pd.Index(list(value))
    if pd and isinstance(model, pd.Timestamp) and isinstance(value, datetime.date | np.datetime64):
        return pd.Timestamp(value)
    if pd and isinstance(model, pd.Series | pd.DataFrame):
        return _like_table(pd, value, model)
    if isinstance(model, dict) and (isinstance(value, dict) or (pd and isinstance(value, pd.Series))):
        (same := copy.copy(model)).clear()  # a Counter or a defaultdict has more than its entries
        same.update(value if isinstance(value, dict) else value.to_dict())
        return same
    return value


def _like_table(pd: Any, value: Any, model: Any) -> Any:
    """With its keys as the index or as columns, and as a Series or a DataFrame, as the model has them."""
    if isinstance(value, dict):
        value = pd.DataFrame(value) if model.ndim == 2 and set(value) == set(model.columns) else pd.Series(value)
    elif isinstance(value, list | tuple | np.ndarray) and model.ndim == 1:
        value = pd.Series(value, index=model.index if len(value) == len(model) else None)
    if isinstance(value, pd.DataFrame):
        columns = model.columns if model.ndim == 2 else ()
        if any(name in columns and name not in value.columns for name in value.index.names):
            return value.reset_index()
        if all(name in value.columns and name not in columns for name in model.index.names):
            value = value.set_index(model.index.names)
        if model.ndim == 1:
            value = value.squeeze(axis="columns")
    if not isinstance(value, pd.Series):
        return value
    if value.index.nlevels == model.index.nlevels:
        value = value.rename_axis(model.index.names)
    if model.ndim == 1:
        return value.rename(model.name)
    table = value.to_frame(0) if model.shape[1] == 1 else value.to_frame(0).reset_index()
    return table.set_axis(model.columns, axis="columns") if table.shape[1] == model.shape[1] else value


def _length(value: Any) -> int:
    """A single value counts as neither short nor long."""
    return len(value) if hasattr(value, "__len__") and not np.isscalar(value) and getattr(value, "shape", True) else 3


def _pipe(path: Path, mode: str) -> Any:
    """It lies in the kernel's folder, where the notebook could have put a link to another file in its place."""
    descriptor = os.open(path, os.O_RDWR | os.O_NOFOLLOW)
    if not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
        raise Unusable
    return open(descriptor, mode)
