"""The array of `arrays`: a flat list and a shape. Unlike NumPy's, a slice of it is a copy."""

import math
import operator
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from ..compat import NeedsNumpy

Sides = tuple[int, ...]
_NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64 complex64 complex128"
_CODES = dict(zip(_NAMES.split(), "?bhiqBHIQefdFD", strict=True))  # as `struct` has them
_SPELLINGS = {code: name for name, code in _CODES.items()} | {"l": "int64", "L": "uint64"}
_SPELLINGS |= {"int": "int64", "float": "float64", "complex": "complex128"}
# What else a student's code may ask of an array that it is passed.
_LACKING = "argpartition choose clip compress conj cumprod diagonal fill flags flat imag itemsize nonzero partition put"
_LACKING += " real repeat resize squeeze take trace view"


class dtype:
    def __init__(self, kind: Any) -> None:
        name = str(getattr(kind, "__name__", kind))
        self.name = _SPELLINGS.get(name, name)
        if self.name not in _CODES:
            raise NeedsNumpy(f"the type {name}")
        self.kind = self.name[0]
        self.cast: Any = {"b": bool, "i": int, "u": int, "f": float, "c": complex}[self.kind]

    def format(self, size: int) -> str:
        return f"={size * (2 if self.kind == 'c' else 1)}{_CODES[self.name].replace('F', 'f').replace('D', 'd')}"

    def __eq__(self, other: object) -> bool:
        return self.name == dtype(other).name

    def __str__(self) -> str:
        return self.name


class float64(float):
    """An entry. Dividing by zero gives infinity or NaN."""

    def __truediv__(self, other: Any) -> Any:
        return NotImplemented if isinstance(other, ndarray) else divide(float(self), other)

    def __rtruediv__(self, other: Any) -> Any:
        return divide(other, float(self))

    def __getattr__(self, name: str) -> Any:
        if name not in ("astype", "item", "round", "tolist"):
            raise AttributeError(f"'numpy.float64' object has no attribute '{name}'")
        return getattr(array(float(self)), name)


def divide(a: Any, b: Any) -> Any:
    return a / b if b else math.nan if not a or a != a else math.copysign(math.inf, a.real) * math.copysign(1, b.real)


def _power(a: Any, b: Any) -> Any:
    try:
        return math.pow(a, b) if isinstance(a * b, float) else a**b
    except (OverflowError, ValueError):
        return math.nan if a < 0 and b % 1 else math.inf


def array(value: Any, dtype: Any = None) -> "ndarray":
    if isinstance(value, ndarray):
        return value.astype(dtype or value.dtype)
    if not isinstance(value, list | tuple | range):
        return ndarray([value], (), dtype)
    if not any(isinstance(item, list | tuple | range | ndarray) for item in value):
        return ndarray(list(value), (len(value),), dtype)
    rows = list(map(asarray, value))
    if any(row.shape != rows[0].shape for row in rows):
        raise ValueError("the rows of an array must have one shape")
    return ndarray([item for row in rows for item in row.data], (len(rows), *rows[0].shape), dtype)


def asarray(value: Any, dtype: Any = None) -> "ndarray":
    return value if isinstance(value, ndarray) and not dtype else array(value, dtype)


def common_shape(*shapes: Sides) -> Sides:
    ndim = max(map(len, shapes))
    sides = [set(it) - {1} for it in zip(*((1,) * (ndim - len(it)) + it for it in shapes), strict=True)]
    if any(len(it) > 1 for it in sides):
        raise ValueError(f"operands could not be broadcast together with shapes {' '.join(map(str, shapes))}")
    return tuple(max(it, default=1) for it in sides)


def entrywise(function: Callable[..., Any], kind: Any = None) -> Callable[..., "ndarray"]:
    def apply(*values: Any) -> "ndarray":
        arrays = list(map(asarray, values))
        shape = common_shape(*(it.shape for it in arrays))
        data = list(map(function, *(it.spread(shape) for it in arrays)))
        return ndarray(data, shape, kind if kind or data else arrays[0].dtype)

    return apply


def _offsets(axes: Sequence[Sequence[int]]) -> list[int]:
    """Every sum of one offset from each axis, the last axis changing fastest."""
    found = [0]
    for axis in axes:
        found = [start + offset for start in found for offset in axis]
    return found


def _reduction(function: Callable[[list[Any]], Any]) -> Callable[..., Any]:
    def reduce(self: Any, axis: int | None = None, initial: Any = None) -> Any:
        first, self = [] if initial is None else [initial], asarray(self)
        if axis is None:
            return _entry(function(first + self.data))
        axis %= self.ndim
        return ndarray([function(first + it) for it in self.lanes(axis)], self.shape[:axis] + self.shape[axis + 1 :])

    return reduce


def _entry(value: Any) -> Any:
    return float64(value) if type(value) is float else value


def in_order(value: Any) -> tuple[bool, Any]:
    """NaN comes last."""
    return (True, 0) if value != value else (False, value)


def _extreme(choose: Any) -> Callable[[list[Any]], int]:
    """Gives the place of the least or the greatest entry, or of the first NaN."""
    return lambda data: next((at for at, it in enumerate(data) if it != it), None) or data.index(choose(data))


def _mean(data: list[Any]) -> Any:
    return divide(sum(data), len(data))


class ndarray:
    def __init__(self, data: list[Any], shape: Sequence[int], kind: Any = None) -> None:
        types = set(map(type, data))
        if not all(issubclass(it, int | float | complex) for it in types):
            raise NeedsNumpy("an array of text or objects")
        widest = (it for it in (complex, float, int) if any(issubclass(own, it) for own in types - {bool}))
        self.dtype = dtype(kind or next(widest, bool if data else float))
        self.data = data if types <= {self.dtype.cast} else list(map(self.dtype.cast, data))
        self.shape, self.ndim, self.size, self.nbytes = tuple(shape), len(shape), len(data), 8 * len(data)

    def _axes(self) -> list[range]:
        """The offsets along each axis."""
        steps = [max(1, math.prod(self.shape[axis + 1 :])) for axis in range(self.ndim)]
        return [range(0, side * step, step) for side, step in zip(self.shape, steps, strict=True)]

    def _taken(self, offsets: list[int], shape: Sequence[int]) -> "ndarray":
        return ndarray([self.data[at] for at in offsets], shape, self.dtype)

    def spread(self, shape: Sides) -> list[Any]:
        """The entries, repeated to fill a larger shape."""
        if shape == self.shape or self.size == 1:
            return self.data if shape == self.shape else self.data * math.prod(shape)
        axes = [range(1)] * (len(shape) - self.ndim) + self._axes()
        axes = [it if len(it) == side else [0] * side for it, side in zip(axes, shape, strict=True)]  # type: ignore[misc]
        return [self.data[at] for at in _offsets(axes)]

    def lanes(self, axis: int) -> list[list[Any]]:
        """The rows that run along an axis."""
        along = (axes := self._axes()).pop(axis)
        return [self.data[start : start + along.stop : along.step] for start in _offsets(axes)]

    def along(self, axis: int | None, change: Callable[[list[Any]], list[Any]]) -> "ndarray":
        """The array with each row along an axis changed. With no axis, all the entries are one row."""
        if axis is None or self.ndim <= 1:
            return ndarray(data := change(self.data), (len(data),), None if data else self.dtype)
        turned = self.swapaxes(axis, -1)
        rows = [change(row) for row in turned.lanes(-1)]
        return array(rows).reshape(*turned.shape[:-1], len(rows[0]) if rows else 0).swapaxes(axis, -1)

    def _select(self, key: Any) -> tuple[list[int], list[int]]:
        """The offsets and the shape of what an index selects."""
        parts: list[Any] = []
        part: Any
        for part in key if isinstance(key, tuple) else (key,):
            if part is ...:
                parts += [slice(None)] * (self.ndim - sum(it is not None for it in key) + 1)
            elif not isinstance(part, list | ndarray):
                parts.append(part)
            elif (index := asarray(part)).dtype.kind != "b":
                parts.append(index)
            elif index.shape == self.shape[len(parts) : len(parts) + index.ndim]:
                parts += nonzero(index)
            else:
                raise IndexError("boolean index did not match indexed array")
        axes, chosen, shape = self._axes(), list[Sequence[int]](), list[int]()
        if sum(part is not None for part in parts) > self.ndim:
            raise IndexError("too many indices for array")
        picked, place = None, (0, 0)  # what the indices that are arrays select together, and where that goes
        for part in parts:
            axis = range(1) if part is None else axes.pop(0)
            if isinstance(part, ndarray):
                offsets: Any = ndarray([axis[at] for at in part.data], part.shape, int)
                picked, place = (offsets, (len(chosen), len(shape))) if picked is None else (picked + offsets, place)
            elif part is None or isinstance(part, slice):
                chosen.append(axis[part or slice(None)])
                shape.append(len(chosen[-1]))
            else:
                chosen.append([axis[part]])
        if picked is not None:
            chosen.insert(place[0], picked.data)
            shape[place[1] : place[1]] = picked.shape
        return _offsets([*chosen, *axes]), shape + list(map(len, axes))

    def __getitem__(self, key: Any) -> Any:
        if type(key) is int and self.ndim == 1:
            return _entry(self.data[key])
        offsets, shape = self._select(key)
        return self._taken(offsets, shape) if shape else _entry(self.data[offsets[0]])

    def __setitem__(self, key: Any, value: Any) -> None:
        offsets, shape = self._select(key)
        for at, entry in zip(offsets, asarray(value, self.dtype).spread(tuple(shape)), strict=True):
            self.data[at] = entry

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("len() of unsized object")
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return (self[at] for at in range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return value in self.data

    def __bool__(self) -> bool:
        if self.size != 1:
            which = "array with more than one element" if self.size else "empty array"
            raise ValueError(f"The truth value of an {which} is ambiguous. Use a.any() or a.all()")
        return bool(self.data[0])

    def item(self) -> Any:
        if self.size != 1:
            raise TypeError("only 0-dimensional arrays can be converted to Python scalars")
        return self.data[0]

    def __float__(self) -> float:
        return float(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __format__(self, spec: str) -> str:
        return format(self.tolist(), spec)

    def __repr__(self) -> str:
        return f"array({self.tolist()})"

    def __getattr__(self, name: str) -> Any:
        if name in _LACKING.split():
            raise NeedsNumpy(name)
        raise AttributeError(f"'numpy.ndarray' object has no attribute '{name}'")

    def tolist(self) -> Any:
        return [row.tolist() for row in self] if self.ndim > 1 else list(self.data) if self.ndim else self.data[0]

    def tobytes(self) -> bytes:
        numbers = [part for it in self.data for part in (it.real, it.imag)] if self.dtype.kind == "c" else self.data
        return struct.pack(self.dtype.format(self.size), *numbers)

    def astype(self, kind: Any) -> "ndarray":
        return ndarray(list(self.data), self.shape, kind)

    def copy(self) -> "ndarray":
        return self.astype(self.dtype)

    def reshape(self, *shape: Any) -> "ndarray":
        sides = shape[0] if shape and isinstance(shape[0], list | tuple) else shape
        sides = [self.size // max(1, -math.prod(sides)) if side == -1 else side for side in sides]
        if math.prod(sides) != self.size:
            raise ValueError(f"cannot reshape array of size {self.size} into shape {tuple(sides)}")
        return ndarray(self.data, sides, self.dtype)

    def ravel(self) -> "ndarray":
        return self.reshape(self.size)

    def flatten(self) -> "ndarray":
        return self.copy().ravel()

    def swapaxes(self, first: int, second: int) -> "ndarray":
        axes = self._axes()
        axes[first], axes[second] = axes[second], axes[first]
        return self._taken(_offsets(axes), list(map(len, axes)))

    def transpose(self) -> "ndarray":
        return self._taken(_offsets(self._axes()[::-1]), self.shape[::-1])

    T = property(transpose)

    def round(self, decimals: int = 0) -> "ndarray":
        return entrywise(lambda it: round(it, decimals), self.dtype)(self)

    def cumsum(self, axis: int | None = None) -> "ndarray":
        return self.along(axis, lambda row: list(accumulate(row, initial=0))[1:])

    def sort(self, axis: int = -1) -> None:
        self.data[:] = self.along(axis, lambda row: sorted(row, key=in_order)).data

    def argsort(self, axis: int | None = -1) -> "ndarray":
        return self.along(axis, lambda row: sorted(range(len(row)), key=lambda at: in_order(row[at]))).astype(int)

    def searchsorted(self, values: Any, side: str = "left") -> "ndarray":
        search = bisect_left if side == "left" else bisect_right
        return entrywise(lambda it: search(self.data, it) if it == it else self.size, int)(values)

    def var(self, axis: int | None = None, ddof: int = 0) -> Any:
        def variance(data: list[Any]) -> Any:
            mean = _mean(data)
            return divide(sum(abs(it - mean) * abs(it - mean) for it in data), max(0, len(data) - ddof))

        return _reduction(variance)(self, axis)

    def std(self, axis: int | None = None, ddof: int = 0) -> Any:
        return self.var(axis, ddof) ** 0.5

    def dot(self, other: Any) -> Any:
        other = asarray(other)
        columns = other.lanes(0)
        data = [sum(a * b for a, b in zip(row, it, strict=True)) for row in self.lanes(-1) for it in columns]
        return ndarray(data, self.shape[:-1] + other.shape[1:])[()]

    __matmul__ = dot
    argmin, argmax = _reduction(_extreme(min)), _reduction(_extreme(max))
    min = _reduction(lambda data: data[_extreme(min)(data)])
    max = _reduction(lambda data: data[_extreme(max)(data)])
    sum, prod, mean = _reduction(sum), _reduction(math.prod), _reduction(_mean)
    all, any = _reduction(all), _reduction(any)
    __abs__, __neg__ = entrywise(abs), entrywise(operator.neg)
    __invert__ = entrywise(lambda it: not it if type(it) is bool else ~it)
    __hash__ = None  # type: ignore[assignment]


def nonzero(value: Any) -> tuple[ndarray, ...]:
    places = [at for at, it in enumerate(value.data) if it]
    return tuple(array([at // axis.step % len(axis) for at in places], int) for axis in value._axes())


def _add_operators() -> None:
    def in_place(apply: Callable[..., ndarray]) -> Callable[[ndarray, Any], ndarray]:
        return lambda self, other: self.__setitem__((), apply(self, other)) or self  # type: ignore[func-returns-value]

    def compared(apply: Callable[..., ndarray]) -> Callable[[ndarray, Any], Any]:
        return lambda self, other: (
            apply(self, other) if isinstance(other, int | float | complex | list | tuple | ndarray) else NotImplemented
        )

    arithmetic = {name: getattr(operator, f"__{name}__") for name in "add sub mul floordiv mod and or xor".split()}  # noqa: SIM905
    for name, function in (arithmetic | {"truediv": divide, "pow": _power}).items():
        setattr(ndarray, f"__{name}__", entrywise(function))
        setattr(ndarray, f"__r{name}__", entrywise(lambda a, b, function=function: function(b, a)))
        setattr(ndarray, f"__i{name}__", in_place(entrywise(function)))
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        setattr(ndarray, f"__{name}__", compared(entrywise(getattr(operator, name), bool)))


_add_operators()
