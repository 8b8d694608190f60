"""Long lists, such as a table's columns, as eight bytes an item. They then count as little as an array does."""

import datetime
from array import array
from typing import Any

import numpy as np

from .times import Time

FEWEST = 32  # items
LONGEST_TEXT = 200  # of an item that is sent once and stands many times, so that few bytes cannot stand for very many
LIBRARIES = ("builtins", "datetime", "pandas")  # whose values can be hashed without running a student's code


def pack(items: list[Any]) -> tuple[str, bytes, list[Any]] | None:
    """A type code, and the numbers; or else each item's place in a list of the different ones. None if neither pays."""
    if len(items) < FEWEST:
        return None
    kinds = set(map(type, items))
    if kinds <= {float, np.float64}:
        return "d", array("d", items).tobytes(), []
    # NumPy's durations pass for integers, and Python takes the two hours that the clocks repeat in autumn for one.
    if kinds & {np.timedelta64, datetime.datetime}:
        return None
    if all(kind is int or issubclass(kind, np.integer) for kind in kinds):
        return ("q", array("q", items).tobytes(), []) if -(2**63) <= min(items) <= max(items) < 2**63 else None
    # True equals 1.0, so the two may not meet.
    repeating = (str, type(None), datetime.date, datetime.timedelta, bool if bool in kinds else float)
    if not all(issubclass(kind, repeating) and kind.__module__.startswith(LIBRARIES) for kind in kinds):
        return None
    places = {item: place for place, item in enumerate(dict.fromkeys(items))}
    if 2 * len(places) > len(items) or any(type(it) is str and len(it) > LONGEST_TEXT for it in places):
        return None
    return "q", array("q", map(places.__getitem__, items)).tobytes(), list(places)


def unpack(code: str, data: bytes, different: list[Any]) -> list[Any]:
    """Raises ValueError on anything that `pack` would not give."""
    numbers = array(code, data).tolist()
    if not different:
        return numbers
    if not all(map(_is_small, different)) or not all(map(range(len(different)).__contains__, set(numbers))):
        raise ValueError("not a packed list")
    return [different[place] for place in numbers]


def _is_small(item: Any) -> bool:
    text = item.text if isinstance(item, Time) else item
    return len(text) <= LONGEST_TEXT if isinstance(text, str) else item is None or type(item) in (bool, float)
