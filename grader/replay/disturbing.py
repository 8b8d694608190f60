"""Moves the numbers in a value, to show whether later code really works from it. Types, order and equalities stay."""

import functools
import inspect
import math
import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from .stand_ins import is_object, stand_in

FORMULAS = "x"  # beside NumPy's letters for kinds of numbers


def disturbed(value: Any, scale: float = 1.0) -> Any:
    """Whole numbers beside fractions may be labels or counts, and stay. Truth values turn only if they stand alone.

    For a function or an object, its results and attributes are moved.
    """
    if inspect.isroutine(value):
        return functools.wraps(value)(lambda *args, **kwargs: disturbed(value(*args, **kwargs), scale))
    if is_object(value):
        return stand_in(value, functools.partial(_read, value, scale))
    if isinstance(value, Iterator):
        return iter(disturbed(list(value), scale))
    value = _each(value, FORMULAS, _moved_formula)
    if not (sums := _sums(value, "f")):
        if not _sums(value, "iu"):
            return _each(value, "b", np.logical_not)
        return _each(value, "iu", lambda it: np.where(it > 1, np.maximum(1, it * 0.9 * scale), it).astype(it.dtype))
    moved = _each(value, "f", lambda it: it * scale * (0.88 + 0.04 * np.sin(np.log(np.clip(abs(it), 1e-300, 1e300)))))
    if not (math.isclose(sum(sums), 1) and hasattr(value, "__len__")):
        return moved
    total = sum(_sums(moved, "f"))  # probabilities still add up to 1
    return _each(moved, "f", lambda it: it / total)


def gently_disturbed(value: Any, scale: float = 1.0) -> Any:
    """For code that `disturbed` breaks: a list of labels loses one, a count is whole, a formula keeps its form."""
    if inspect.isroutine(value):
        return functools.wraps(value)(lambda *args, **kwargs: gently_disturbed(value(*args, **kwargs), scale))
    if isinstance(value, float) and value > 1 and value.is_integer():
        return type(value)(disturbed(int(value)))
    if _may_be_labels(value):
        return set(sorted(value)[:-1]) if isinstance(value, set) else value[:-1]
    formulas: list[Any] = []
    _each(value, FORMULAS, formulas.append)
    if formulas:
        return _each(value, FORMULAS, functools.partial(_moved_formula, keeps_terms=True))
    return disturbed(value, scale)


def _read(value: Any, scale: float, name: str) -> Any:
    if name == "__call__":
        return lambda *args, **kwargs: disturbed(value(*args, **kwargs), scale)
    return disturbed(getattr(value, name), scale)


def _may_be_labels(value: Any) -> bool:
    pd = sys.modules.get("pandas")
    is_list = isinstance(value, list | tuple | set) or (pd and isinstance(value, pd.Index))
    is_flat = is_list or (isinstance(value, np.ndarray) and value.ndim == 1)
    return bool(is_flat and len(value) > 1 and all(np.issubdtype(type(it), np.integer) for it in value))


def _moved_formula(formula: Any, keeps_terms: bool = False) -> Any:
    sp = sys.modules["sympy"]
    if isinstance(formula, sp.MatrixBase):
        return formula.applyfunc(lambda it: _moved_formula(it, keeps_terms))
    if isinstance(formula, sp.Rel):
        return formula.func(formula.lhs, _moved_formula(formula.rhs, keeps_terms))
    if not isinstance(formula, sp.Expr):
        return formula
    if keeps_terms:  # one term of each sum grows, which moves the roots
        return formula.replace(lambda it: it.is_Add, lambda it: it + it.args[0] / 7) * sp.Rational(9, 10)
    return formula * sp.Rational(9, 10) + sp.Rational(1, 7)


def _sums(value: Any, kinds: str) -> list[float]:
    """Of each number of these kinds, or array of them, in the value."""
    found = []

    def add(numbers: Any) -> Any:
        found.append(np.nansum(numbers))
        return numbers

    _each(value, kinds, add)
    return found


def _each(value: Any, kinds: str, change: Callable[[Any], Any]) -> Any:
    """A copy in which `change` has had, as arrays, the numbers of these kinds."""
    pd, sp = sys.modules.get("pandas"), sys.modules.get("sympy")
    if sp and isinstance(value, sp.Basic | sp.MatrixBase):
        return change(value) if kinds == FORMULAS else value
    if isinstance(value, np.ndarray | np.generic):
        return change(value)[()] if value.dtype.kind in kinds else value
    if isinstance(value, int | float | Fraction):
        array = np.asarray(value if isinstance(value, int) else float(value))
        return type(value)(change(array).item()) if array.dtype.kind in kinds else value
    if pd and isinstance(value, pd.Series) and value.dtype.kind in kinds:
        plain = (
            value.to_numpy(float, na_value=np.nan) if "f" in kinds else value.fillna(value.dtype.type(0)).to_numpy(int)
        )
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
