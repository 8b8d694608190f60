"""Stands in for NumPy where a lesson in plain Python runs without it, so that the same checks judge its answers.

It has only what judging values and draws calls. Anything else raises NeedsNumpy, and never gives a verdict.
"""

import builtins
import cmath
import math
import operator
import struct
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import accumulate, pairwise
from types import SimpleNamespace
from typing import Any

from ..compat import NeedsNumpy
from .ndarray import array, asarray, common_shape, dtype, entrywise, float64, in_order, ndarray, nonzero

__all__ = ["array", "asarray", "dtype", "float64", "ndarray", "nonzero"]
inf, nan, pi = math.inf, math.nan, math.pi
uint8, int64 = "uint8", "int64"


class generic:
    """Entries are Python's own numbers here, so nothing is of NumPy's scalar types."""


bool_ = integer = floating = complexfloating = datetime64 = timedelta64 = generic


def __getattr__(name: str) -> Any:
    raise AttributeError(name) if name.startswith("__") else NeedsNumpy(f"numpy.{name}")


def _real(function: Callable[[float], float], at_pole: Callable[[float], float] = lambda x: nan) -> Any:
    """Gives NaN or infinity where `math` would raise."""

    def apply(x: float) -> float:
        try:
            return function(x)
        except OverflowError:
            return inf
        except ValueError:
            return at_pole(x)

    return entrywise(apply, float)


def _method(name: str) -> Callable[..., Any]:
    return lambda value, *args, **kwargs: getattr(asarray(value), name)(*args, **kwargs)


all, any, max, min, sum, prod, mean = map(_method, ("all", "any", "max", "min", "sum", "prod", "mean"))
argsort, cumsum, ravel, round = map(_method, ("argsort", "cumsum", "ravel", "round"))
searchsorted, transpose = map(_method, ("searchsorted", "transpose"))
abs, negative, multiply = entrywise(builtins.abs), entrywise(operator.neg), entrywise(operator.mul)
isfinite, isnan, isinf = (entrywise(it, bool) for it in (cmath.isfinite, cmath.isnan, cmath.isinf))
sqrt, exp, arcsin = map(_real, (math.sqrt, math.exp, math.asin))
log = _real(math.log, lambda x: nan if x else -inf)
arctanh = _real(math.atanh, lambda x: x * inf if x * x == 1 else nan)
floor = entrywise(lambda x: math.floor(x) if math.isfinite(x) else x, float)
ceil = entrywise(lambda x: math.ceil(x) if math.isfinite(x) else x, float)
square = entrywise(lambda x: x * x)
sign = entrywise(lambda x: (x > 0) - (x < 0) if x == x else x)
maximum = entrywise(lambda a, b: a if a >= b or a != a else b)
minimum = entrywise(lambda a, b: a if a <= b or a != a else b)
where = entrywise(lambda condition, yes, no: yes if condition else no)
ma = SimpleNamespace(is_masked=lambda value: False)
linalg = SimpleNamespace(norm=lambda value: float64(math.hypot(*abs(value).data)))
logical_and = SimpleNamespace(accumulate=lambda value: array(list(accumulate(value.data, operator.and_)), bool))
# With no NumPy, the notebook has no generator of NumPy's to seed or to put back.
random = SimpleNamespace(**dict.fromkeys(["seed", "get_state", "set_state"], lambda *args: None))


def errstate(**_: str) -> Any:
    return nullcontext()


def shape(value: Any) -> tuple[int, ...]:
    return asarray(value).shape


def full(sides: Any, value: Any, dtype: Any = None) -> ndarray:
    sides = (sides,) if isinstance(sides, int) else sides
    return ndarray([value] * math.prod(sides), sides, dtype)


def zeros(sides: Any, dtype: Any = float) -> ndarray:
    return full(sides, 0, dtype)


def ones(sides: Any, dtype: Any = float) -> ndarray:
    return full(sides, 1, dtype)


def arange(*ends: Any) -> ndarray:
    start, stop = ([0, *(asarray(it).item() for it in ends)])[-2:]
    if len(ends) > 2:
        raise NeedsNumpy("numpy.arange with a step")
    return array([start + at for at in range(math.ceil(stop - start))], type(start + stop))


def linspace(start: float, stop: float, count: int) -> ndarray:
    return array([*(start + at * ((stop - start) / (count - 1)) for at in range(count - 1)), stop], float)


def frombuffer(data: bytes, kind: Any) -> ndarray:
    kind = dtype(kind)
    numbers = list(struct.unpack(kind.format(len(data) // struct.calcsize(kind.format(1))), data))
    return array(list(map(complex, numbers[::2], numbers[1::2])) if kind.kind == "c" else numbers, kind)


def concatenate(arrays: Any) -> ndarray:
    arrays = list(map(asarray, arrays))
    data = [entry for it in arrays for entry in it.data]
    return ndarray(data, (builtins.sum(map(len, arrays)), *arrays[0].shape[1:]), None if data else arrays[0].dtype)


def append(first: Any, second: Any) -> ndarray:
    return concatenate([ravel(first), ravel(second)])


class _Joined:
    def __getitem__(self, parts: tuple[Any, ...]) -> ndarray:
        return concatenate(map(ravel, parts))


r_ = _Joined()


def column_stack(arrays: Any) -> ndarray:
    return concatenate(it.T if it.ndim > 1 else it.reshape(1, it.size) for it in map(asarray, arrays)).T


class broadcast:
    def __init__(self, *values: Any) -> None:
        self.arrays = list(map(asarray, values))
        self.shape = common_shape(*(it.shape for it in self.arrays))
        self.size = math.prod(self.shape)

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return zip(*(it.spread(self.shape) for it in self.arrays), strict=True)


def clip(value: Any, low: Any, high: Any) -> ndarray:
    return minimum(maximum(value, low), high)


def nan_to_num(value: Any, nan: float = 0.0, posinf: float = 1.7976931348623157e308, neginf: Any = None) -> ndarray:
    def finite(x: float) -> float:
        return nan if x != x else {inf: posinf, -inf: -1.7976931348623157e308 if neginf is None else neginf}.get(x, x)

    return entrywise(finite, asarray(value).dtype)(value)


def isclose(first: Any, second: Any, rtol: float = 1e-5, atol: float = 1e-8) -> ndarray:
    def is_close(a: Any, b: Any) -> bool:
        return a == b or (cmath.isfinite(b) and builtins.abs(a - b) <= atol + rtol * builtins.abs(b))

    return entrywise(is_close, bool)(first, second)


def allclose(first: Any, second: Any, rtol: float = 1e-5, atol: float = 1e-8) -> bool:
    return isclose(first, second, rtol, atol).all()


def array_equal(first: Any, second: Any) -> bool:
    return shape(first) == shape(second) and asarray(first).data == asarray(second).data


def isin(value: Any, others: Any) -> ndarray:
    return entrywise(set(asarray(others).data).__contains__, bool)(value)


def flatnonzero(value: Any) -> ndarray:
    return nonzero(ravel(value))[0]


def unravel_index(index: int, sides: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(index // math.prod(sides[axis + 1 :]) % side for axis, side in enumerate(sides))


def flip(value: ndarray) -> ndarray:
    return ndarray(value.data[::-1], value.shape, value.dtype)


def sort(value: Any, axis: int | None = -1) -> ndarray:
    return asarray(value).along(axis, lambda row: sorted(row, key=in_order))


def lexsort(keys: Any) -> ndarray:
    rows = list(zip(*(map(in_order, key.data) for key in keys[::-1]), strict=True))
    return array(sorted(range(len(rows)), key=rows.__getitem__), int)


def unique(value: Any, axis: int | None = None, return_inverse: bool = False) -> Any:
    """An `axis` can only be 0."""
    entries = ravel(value).data if axis is None else list(map(tuple, value.tolist()))
    places = {entry: place for place, entry in enumerate(sorted(set(entries), key=in_order))}
    return (array(list(places)), array([places[it] for it in entries], int)) if return_inverse else array(list(places))


def union1d(first: Any, second: Any) -> ndarray:
    return unique(append(first, second))


def diff(value: Any, axis: int = -1, prepend: Any = None) -> ndarray:
    first = [] if prepend is None else [prepend]
    return asarray(value).along(axis, lambda row: [b - a for a, b in pairwise(first + row)])


def ptp(value: Any, axis: int | None = None) -> Any:
    return max(value, axis) - min(value, axis)


def quantile(value: Any, shares: Any, method: str) -> ndarray:
    if method != "lower":
        raise NeedsNumpy("numpy.quantile")
    ordered = sort(value, None)
    return ordered[floor(shares * (ordered.size - 1)).astype(int)]


def bincount(value: ndarray, minlength: int = 0) -> ndarray:
    counts = [0] * builtins.max(minlength, value.max(initial=-1) + 1)
    for entry in value.data:
        counts[entry] += 1
    return array(counts, int)


def convolve(first: ndarray, second: ndarray) -> ndarray:
    sums = [0.0] * (first.size + second.size - 1)
    for start, a in enumerate(first.data):
        for at, b in enumerate(second.data, start):
            sums[at] += a * b
    return array(sums)


def _transform(data: list[Any], turns: list[complex]) -> list[Any]:
    """The Fourier transform of 2, 4, 8, ... entries. `turns` is the first half of the roots of unity."""
    if len(data) == 2:
        return [data[0] + data[1], data[0] - data[1]]
    even, odd = _transform(data[::2], turns[::2]), map(operator.mul, _transform(data[1::2], turns[::2]), turns)
    turned = list(odd)
    return [*map(operator.add, even, turned), *map(operator.sub, even, turned)]


def _turns(size: int, direction: int) -> list[complex]:
    if size < 2 or size & (size - 1):
        raise NeedsNumpy("numpy.fft")
    return [cmath.rect(1, direction * 2 * pi * at / size) for at in range(size // 2)]


def _rfft(value: ndarray, size: int) -> ndarray:
    return array(_transform((value.data + [0.0] * size)[:size], _turns(size, -1))[: size // 2 + 1], complex)


def _irfft(value: ndarray) -> ndarray:
    whole = value.data + [it.conjugate() for it in value.data[-2:0:-1]]
    return array([it.real / len(whole) for it in _transform(whole, _turns(len(whole), 1))])


fft = SimpleNamespace(rfft=_rfft, irfft=_irfft)
