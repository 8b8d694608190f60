"""Moves the numbers in a value, to show whether later code really works from it. Types, order and equalities stay."""

import functools
import math
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np


def disturbed(value: Any, scale: float = 1.0) -> Any:
    """Whole numbers beside fractions may be labels or counts, and stay. For a function, its results are moved."""
    if callable(value):
        return functools.wraps(value)(lambda *args, **kwargs: disturbed(value(*args, **kwargs), scale))
    if isinstance(value, Iterator):
        return iter(disturbed(list(value), scale))
    if not (sums := _sums(value)):
        return _each(value, "iu", lambda it: np.where(it > 1, np.maximum(1, it * 0.9 * scale), it).astype(it.dtype))
    moved = _each(value, "f", lambda it: it * scale * (0.88 + 0.04 * np.sin(np.log(np.clip(abs(it), 1e-300, 1e300)))))
    if not (math.isclose(sum(sums), 1) and hasattr(value, "__len__")):
        return moved
    total = sum(_sums(moved))  # probabilities still add up to 1
    return _each(moved, "f", lambda it: it / total)


def _sums(value: Any) -> list[float]:
    """Of each fraction, or array of them, in the value."""
    found = []

    def add(numbers: Any) -> Any:
        found.append(np.nansum(numbers))
        return numbers

    _each(value, "f", add)
    return found


def _each(value: Any, kinds: str, change: Callable[[Any], Any]) -> Any:
    """A copy in which `change` has had, as arrays, the numbers of these kinds."""
    pd = sys.modules.get("pandas")
    if isinstance(value, np.ndarray | np.generic):
        return change(value)[()] if value.dtype.kind in kinds else value
    if isinstance(value, int | float | Fraction) and not isinstance(value, bool):
        array = np.asarray(value if isinstance(value, int) else float(value))
        return type(value)(change(array).item()) if array.dtype.kind in kinds else value
    if pd and isinstance(value, pd.Series) and value.dtype.kind in kinds:
        plain = value.to_numpy(float, na_value=np.nan) if "f" in kinds else value.fillna(0).to_numpy(int)
        return value.where(value.isna(), change(plain))
    if pd and isinstance(value, pd.DataFrame):
        value = value.copy()
        for at in range(value.shape[1]):
            value.isetitem(at, _each(value.iloc[:, at], kinds, change))
    elif isinstance(value, dict):
        value = value.copy()
        for key in value:
            value[key] = _each(value[key], kinds, change)
    elif isinstance(value, list | tuple):
        return getattr(type(value), "_make", type(value))([_each(item, kinds, change) for item in value])
    return value
