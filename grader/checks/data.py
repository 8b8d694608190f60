"""Answers as plain data: reading any container as numbers, a sequence or a mapping, and showing it briefly."""

import math
import re
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from ..protocol.codec import FunctionSource, Opaque, Printed, Table
from ..protocol.failure import Failure
from ..protocol.records import Record
from ..protocol.symbolic import Symbolic
from ..protocol.times import Interval, Time
from ..text import count, shorten, without_addresses

SHOWN = 12  # entries of a container
HUGE = 2**53  # from here on, floats cannot tell whole numbers apart


def is_missing(value: Any) -> bool:
    """None, NaN, `pd.NA` or NaT."""
    if isinstance(value, Time):
        return value.kind == "missing"
    return value is None or ((number := as_number(value)) is not None and number != number)


def as_number(value: Any) -> float | complex | None:
    if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
        value = value.item()
    if isinstance(value, complex):
        return value if value.imag else value.real
    if not isinstance(value, int | float | Fraction):
        return None
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def as_sequence(value: Any) -> Any:
    """A list, tuple or array of the entries (of a table, its rows); None if the value is no sequence."""
    if isinstance(value, Table):
        return value.values[0] if value.columns is None else list(zip(*value.values, strict=True))
    is_array = isinstance(value, np.ndarray) and value.ndim > 0
    return value if is_array or isinstance(value, list | tuple) else None


def as_mapping(value: Any) -> dict[Any, Any] | None:
    """A dict; a Series by its labels; a DataFrame by its columns. None if it is none of these, or labels repeat."""
    if not isinstance(value, Table):
        return value if isinstance(value, dict) else None
    keys, items = value.index, value.values[0] if value.values else []
    if value.columns is not None:
        keys, items = value.columns, [Table(value.index, None, [column]) for column in value.values]
    try:
        mapping = dict(zip(keys, items, strict=True))
    except TypeError:
        return None
    return mapping if len(mapping) == len(keys) else None


def as_array(value: Any) -> np.ndarray | None:
    """A number or a regular nest of numbers as an array of floats (or complex numbers); otherwise None."""
    if isinstance(value, np.ndarray):
        return value.astype(complex if value.dtype.kind == "c" else float)
    if (number := as_number(value)) is not None:
        return np.array(number)
    if (items := as_sequence(value)) is None:
        return None
    if all(type(item) in (float, bool) or (type(item) is int and abs(item) < 2**63) for item in items):
        return np.array(items, dtype=float)
    rows: list[np.ndarray] = []
    for item in items:
        if (row := as_array(item)) is None or (rows and row.shape != rows[0].shape):
            return None
        rows.append(row)
    return np.array(rows) if rows[0].ndim < 32 else None


def squeezed(value: Any) -> Any:
    """An array, table or tuple without its axes of length 1, also within a container.

    Libraries give such results unasked, as `coef_`, `mode()` and the rows of a query do.
    """
    if isinstance(value, np.ndarray):
        return value.item() if value.size == 1 else value.squeeze()
    if isinstance(value, Table) and len(value.values) == 1:
        return value.values[0][0] if len(value.index) == 1 else replace(value, columns=None)
    if type(value) is list and value and all(type(it) is tuple and len(it) == 1 for it in value):
        return [it[0] for it in value]
    if type(value) is dict:
        return {key: squeezed(item) for key, item in value.items()}
    return type(value)(map(squeezed, value)) if type(value) in (list, tuple) else value


def out_of_list(value: Any) -> Any:
    """The one name, date or formula in a list, as a pandas Index and SymPy's `solve` give it."""
    return value[0] if type(value) is list and len(value) == 1 and as_number(value[0]) is None else value


def as_reals(value: Any) -> np.ndarray | None:
    array = as_array(value)
    return None if array is None or array.dtype.kind == "c" else array


def describe(value: Any) -> str:
    """What sort of thing a value is."""
    if value is None or isinstance(value, Printed):
        return "None"
    if isinstance(value, bool):
        return "a truth value"
    if as_number(value) is not None:
        return "a single number"
    if isinstance(value, Table) and value.columns is not None:
        return f"a table of {count(len(value.index), 'row')} and {count(len(value.columns), 'column')}"
    if (items := as_sequence(value)) is not None:
        if (array := as_array(value)) is not None and array.ndim > 1:
            return f"a sequence of shape {array.shape}"
        return f"a sequence of {count(len(items), 'value')}"
    if isinstance(value, Time):
        return "a missing value" if is_missing(value) else f"a {value.kind}"
    if isinstance(value, Opaque):
        return "still `...`" if value.type == "ellipsis" else f"an object of type {shorten(value.type, 60)}"
    if isinstance(value, Record):
        return shorten(value.kind, 60)
    if isinstance(value, Symbolic):
        return "a symbolic expression"
    names: dict[type, str] = {dict: "a mapping", set: "a set", str: "text", Interval: "an interval"}
    return names.get(type(value), f"a value of type {type(value).__name__}")


def show(value: Any, width: int = 600, digits: int = 8, most: int = SHOWN) -> str:
    """The value much as Python writes it, with long containers cut short."""

    def many(items: Any, size: int, space: int, pair: bool = False) -> str:
        texts: list[str] = []
        for item in islice(items, most):
            if space <= 0:
                break
            texts.append(f"{one(item[0], space)}: {one(item[1], space)}" if pair else one(item, space))
            space -= len(texts[-1])
        return ", ".join(texts + [f"… {size:,} in all"] * (size > len(texts)))

    def one(value: Any, space: int) -> str:
        if isinstance(value, Printed):
            return "None"
        if isinstance(value, FunctionSource):
            return value.text
        if isinstance(value, Opaque):  # its text may have been cut in the middle, just before an address
            has_address = re.search(r"x[0-9a-fA-F]{7,}>*$|\.\.\.[0-9a-f]{7,}>+$", value.text)
            return f"<{shorten(value.type, 60)} object>" if has_address else value.text
        if isinstance(value, Failure):
            return value.message
        if isinstance(value, Time | Symbolic):
            return value.text[:width]
        if isinstance(value, Interval):
            start, end = "(["[value.closed in ("left", "both")], ")]"[value.closed in ("right", "both")]
            return f"{start}{one(value.left, space)}, {one(value.right, space)}{end}"
        if isinstance(value, Table):  # labels may repeat, so it cannot be shown as a dict
            keys, items = value.index, value.values[0] if value.values else []
            if value.columns is not None:
                keys, items = value.columns, [Table(value.index, None, [column]) for column in value.values]
            return f"{{{many(zip(keys, items, strict=True), len(keys), space, pair=True)}}}" if keys else "[]"
        if isinstance(value, np.ndarray | np.generic) and value.ndim == 0:
            value = value.item()
        if isinstance(value, Fraction) or (isinstance(value, int) and value.bit_length() > 200):
            value = as_number(value)
        if isinstance(value, float):
            return repr(float(f"{value:.{digits}g}"))
        if isinstance(value, complex):
            return repr(complex(*(float(f"{part:.{digits}g}") for part in (value.real, value.imag))))
        if isinstance(value, dict):
            return f"{{{many(value.items(), len(value), space, pair=True)}}}"
        if isinstance(value, set | frozenset):
            return f"{{{many(sorted(value, key=lambda item: one(item, 40)), len(value), space)}}}" if value else "set()"
        if isinstance(value, tuple):
            return f"({many(value, len(value), space)}{',' * (len(value) == 1)})"
        if isinstance(value, list | np.ndarray):
            return f"[{many(value, len(value), space)}]"
        if isinstance(value, str):
            return repr(without_addresses(value)[:width])
        return repr(value[:width] if isinstance(value, bytes) else value)

    text = one(value, width)
    return shorten(f"array({text})" if isinstance(value, np.ndarray) and value.ndim else text, 2 * width)
