"""Values as tagged JSON: the only form in which arguments reach a notebook and answers leave it.

Decoding builds plain data and runs no code, so it is safe on whatever a kernel sends.
"""

import base64
import json
import math
import numbers
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from ..text import without_addresses
from . import long_lists
from .exact import put_together, take_apart
from .failure import Failure
from .messages import dump, load
from .records import Record, reader
from .symbolic import FiniteSet, Matrix, Symbolic, from_sympy, read_symbolic
from .times import Interval, Time, as_time

DTYPES = {np.dtype(code).name for code in "?bhilqBHILQefdFD"}
KNOWN_TYPES = ("builtins", "datetime", "numpy", "pandas", "bayesgrade")  # by package
SEQUENCE_MODULES = ("mpmath", "sympy", "networkx.classes.reportviews")  # whose sized objects are just their members
FRACTION_BITS = 4096  # reducing a longer fraction is slow, so it travels as a float


class TooLarge(ValueError):
    """A value past the limit on size or nesting."""


@dataclass(frozen=True)
class Ref:
    """The result of an earlier step of a plan."""

    step: int


@dataclass(frozen=True)
class Opaque:
    """An object that is not data. It equals nothing that a question expects."""

    type: str
    text: str


@dataclass(frozen=True, eq=False)
class FunctionSource:
    """A function as an argument. Running `source`, with `values` as its globals, gives it the name RESULT."""

    text: str  # for people
    source: str
    values: dict[str, Any] = field(default_factory=dict)
    origins: list[str] = field(default_factory=list)  # the solution's names for it and for those values


@dataclass(frozen=True)
class Printed:
    """None, from a call that printed something."""

    text: str


@dataclass(frozen=True, eq=False)
class Table:
    """A pandas DataFrame, or a Series if `columns` is None. `values` has one list per column."""

    index: list[Any]
    columns: list[Any] | None
    values: list[list[Any]]
    names: list[Any] = field(default_factory=list)  # of the index's levels
    name: Any = None  # of a Series

    def to_pandas(self) -> Any:
        import pandas as pd

        if self.columns is None:
            return pd.Series(self.values[0], index=self.index)
        return pd.DataFrame(dict(zip(self.columns, self.values, strict=True)), index=self.index)


def encode(value: Any, size: float = math.inf, depth: int = 64, exact: bool = False, packs: bool = False) -> Any:
    """JSON-ready data for `value`. Raises TooLarge past about `size` bytes or `depth` levels.

    `exact` is for arguments: dates and pandas objects keep their types. `packs` is for answers: long lists take less.
    """
    left = size

    def spend(amount: int) -> None:
        nonlocal left
        left -= amount
        if left < 0:
            raise TooLarge("is too large")

    def each(items: Iterable[Any], level: int) -> list[Any]:
        if level >= depth:
            raise TooLarge("is nested too deeply")
        return [one(item, level + 1) for item in items]

    def one(value: Any, level: int) -> Any:
        spend(24)
        if value is None or type(value) in (bool, float):
            return value
        if type(value) is list and packs and (packed_list := long_lists.pack(value)):
            code, data, different = packed_list
            spend(len(data) * 4 // 3)
            return {"list": [code, _text(data), each(different, level)]}
        if type(value) is list:
            return each(value, level)
        if exact and (parts := take_apart(value)):
            return {"exact": each(parts, level)}
        if not exact and (time := value if isinstance(value, Time) else as_time(value)):
            spend(25 + len(time.text))
            return {"Time": list(vars(time).values())}
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral):
            spend(int(value).bit_length() // 4)
            return int(value) if int(value).bit_length() < 64 else {"int": hex(int(value))}
        if isinstance(value, Fraction):
            if max(value.numerator.bit_length(), value.denominator.bit_length()) > FRACTION_BITS:
                return float(value)
            return {"fraction": each([value.numerator, value.denominator], level)}
        if isinstance(value, str):
            spend(len(value) if value.isascii() else 12 * len(value))
            return str.__str__(value)
        if isinstance(value, complex | np.complexfloating):
            return {"complex": [float(value.real), float(value.imag)]}
        if not exact and _is_small_sparse(value):
            return one(value.toarray(), level)
        if isinstance(value, np.ndarray):
            if value.dtype.kind in "mM" and not np.ma.is_masked(value):
                return each(value, level) if value.ndim else one(value[()], level)
            if value.dtype.name not in DTYPES or np.ma.is_masked(value):
                return one(value.tolist(), level)
            packed = _pack(value, spend)
            return {"array": [value.dtype.name, list(value.shape), packed.dtype.name, _text(packed.tobytes())]}
        if isinstance(value, Failure):
            *fields, stop = json.loads(dump(value))
            return {"Failure": [*fields, stop] if stop else fields}  # a released key's format has no stop
        if isinstance(value, FunctionSource):
            return {"FunctionSource": each(vars(value).values(), level)}
        if isinstance(value, Ref | Opaque | Printed):
            return {type(value).__name__: list(vars(value).values())}
        if not exact and (plain := _without_sympy(value)) is not value:
            return one(plain, level)
        if isinstance(value, Symbolic):
            spend(len(text := json.dumps(list(vars(value).values()))))
            return {"Symbolic": json.loads(text)}
        if isinstance(value, Matrix | FiniteSet):
            return {type(value).__name__: each(value, level)}
        if isinstance(value := _unwrap(value), Table):
            return {"Table": each(vars(value).values(), level)}
        if not exact and (interval := _as_interval(value)):
            return {"Interval": each(vars(interval).values(), level)}
        if not exact and (read := reader(value)):
            return one(read(value), level)
        if isinstance(value, Record):
            return {"Record": each([value.kind, dict(value)], level)}
        if isinstance(value, Mapping):
            return {"dict": [each(pair, level) for pair in value.items()]}
        if isinstance(value, set | frozenset):
            return {"set": sorted(each(value, level), key=str)}
        if isinstance(value, tuple):
            return {"tuple": each(value, level)}
        if isinstance(value, bytes) or (isinstance(value, bytearray) and not exact):
            spend(2 * len(value))
            return {"bytes": _text(bytes(value))}
        if isinstance(value, Sequence | Set | Iterator | ValuesView):
            return each(value, level)
        if value is None:
            return None
        if hasattr(type(value), "__len__") and type(value).__module__.startswith(SEQUENCE_MODULES):
            return each(value, level)
        if hasattr(type(value), "isoformat"):  # such as a time of day
            return str(value)
        try:
            return float(value)  # NumPy's floats, Decimal, mpmath, SymPy
        except (TypeError, ValueError):
            return {"Opaque": [type(value).__name__, reprlib.repr(value)]}

    return one(value, 0)


def unencoded(error: BaseException) -> Any:
    """The innermost value that `encode` was working on when it raised this error."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__) if frame.f_globals is globals()]
    return next((frame.f_locals["value"] for frame in reversed(frames) if "value" in frame.f_locals), None)


def runs_own_code(value: Any) -> bool:
    """Whether encoding this value runs code that is neither ours nor that of the libraries that we know."""
    return isinstance(value, Iterator | memoryview) or type(value).__module__.partition(".")[0] not in KNOWN_TYPES


def _is_small_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(value) and math.prod(value.shape) <= 10**6)


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _pack(array: np.ndarray, spend: Callable[[int], None]) -> np.ndarray:
    """The array in the machine's byte order, with small integers such as flips in one byte each."""
    spend(array.size)
    array = np.asarray(array, dtype=array.dtype.name)
    if array.dtype.kind in "iu" and array.size and array.min() >= 0 and array.max() < 256:
        array = array.astype(np.uint8)
    spend(array.nbytes * 4 // 3 - array.size)
    return array


def _unwrap(value: Any) -> Any:
    """pandas objects as tables, lists or None."""
    if (pd := sys.modules.get("pandas")) is None:
        return value
    if isinstance(value, pd.Series):
        return Table(value.index.tolist(), None, [value.tolist()], list(value.index.names), value.name)
    if isinstance(value, pd.DataFrame):
        columns = [column.tolist() for _, column in value.items()]
        return Table(value.index.tolist(), value.columns.tolist(), columns, list(value.index.names))
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return value.tolist()
    return None if value is pd.NA else value


def _without_sympy(value: Any) -> Any:
    try:
        return from_sympy(value)
    except (OverflowError, RecursionError):
        raise TooLarge("is too large") from None


def _as_interval(value: Any) -> Interval | None:
    if (pd := sys.modules.get("pandas")) and isinstance(value, pd.Interval):
        return Interval(value.left, value.right, value.closed, repr(value))
    return value if isinstance(value, Interval) else None


def decode(
    data: Any,
    depth: int = 64,
    refs: Callable[[int], Any] | None = None,
    build: Callable[[FunctionSource], Any] = lambda code: code,
) -> Any:
    """The value that `data` stands for. Raises ValueError on anything malformed.

    `refs` is for arguments: it resolves references, tables become pandas objects again, and times become text.
    A function among them stays a `FunctionSource`, unless `build` makes it one again.
    """

    def each(items: Any, level: int) -> list[Any]:
        if level >= depth:
            raise TooLarge("is nested too deeply")
        if not isinstance(items, list):
            raise ValueError("not a list")
        return [one(item, level + 1) if isinstance(item, (list, dict)) else item for item in items]

    def one(data: Any, level: int) -> Any:
        if isinstance(data, list):
            return each(data, level)
        if not isinstance(data, dict):
            return data
        [item] = data.items()
        match item:
            case "tuple", items:
                return tuple(each(items, level))
            case "list", ["d" | "q" as code, str(text), different]:
                return long_lists.unpack(code, base64.b64decode(text), each(different, level))
            case "set", items:
                return set(map(_hashable, each(items, level)))
            case "dict", list(pairs):
                return {_hashable(key): value for key, value in (each(pair, level) for pair in pairs)}
            case "int", str(digits):
                return int(digits, 16)
            case "fraction", parts:
                top, bottom = each(parts, level)
                if max(int.bit_length(top), int.bit_length(bottom)) <= FRACTION_BITS:
                    return Fraction(top, bottom)
            case "complex", [float(real), float(imag)]:
                return complex(real, imag)
            case "bytes", str(text):
                return base64.b64decode(text)
            case "array", [str(dtype), list(shape), str(packed), str(text)] if dtype in DTYPES:
                flat = np.frombuffer(base64.b64decode(text), dtype if packed == dtype else np.uint8)
                if math.prod(max(int.__abs__(side), 1) for side in shape[:65]) <= max(flat.size, 10_000):
                    return flat.astype(dtype).reshape(shape)
            case "Table", parts:
                match each(parts, level):
                    case [list(index), None | list() as columns, list(values), *naming]:
                        table = Table(index, columns, values, *naming)
                        if _rectangular(index, columns, values) and isinstance(table.names, list):
                            return table.to_pandas() if refs else table
            case "Time", ["date" | "duration" | "missing" as kind, int(ns), str(text), None | int() as offset]:
                if max(abs(ns), abs(offset or 0)) < 2**128:
                    return text if refs else Time(kind, ns, text, offset)
            case "Interval", parts:
                match each(parts, level):
                    case [left, right, str(closed), str(text)] if all(map(_is_bound, (left, right))):
                        return Interval(left, right, closed, text)
            case "Record", parts:
                match each(parts, level):
                    case [str(kind), dict(named)]:
                        return Record(kind, named)
            case "Symbolic", parts:
                return read_symbolic(parts)
            case "Matrix" | "FiniteSet" as kind, items:
                return (Matrix if kind == "Matrix" else FiniteSet)(each(items, level))
            case "exact", parts if refs:
                return put_together(*each(parts, level))
            case "FunctionSource", [str(), str(), dict(), list()] as parts if refs:
                return build(FunctionSource(*each(parts, level)))
            case "Ref", [int(step)] if refs:
                return refs(step)
            case "Opaque", [str(name), str(text)]:
                return Opaque(name, text)
            case "Printed", [str(text)]:
                return Printed(text)
            case "Failure", [kind, str(message), types, list(frames), names, *stop]:
                frames = [it for it in frames if not isinstance(it, str)]  # older keys hold text, which nothing shows
                return load(Failure, [kind, without_addresses(message), types, frames, names, *(stop or [None])])
        raise ValueError("unknown tag")

    try:
        return one(data, 0)
    except (TypeError, ArithmeticError) as error:
        raise ValueError(str(error)) from None


def _hashable(value: Any) -> Any:
    return frozenset(value) if isinstance(value, set) else value


def _is_bound(value: Any) -> bool:
    return isinstance(value, int | float | str | Time)


def _rectangular(index: list[Any], columns: list[Any] | None, values: list[Any]) -> bool:
    width = 1 if columns is None else len(columns)
    return len(values) == width and all(isinstance(column, list) and len(column) == len(index) for column in values)
