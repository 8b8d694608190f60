"""Packs a call's arguments for the kernel, and refuses any that would arrive as something else."""

import datetime
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..protocol.codec import FunctionSource, Opaque, decode, encode
from ..protocol.plan import map_leaves
from .functions import Convert, as_code


def pack(arguments: Any) -> Any:
    for value in _leaves(arguments):
        if (lost := _lost(value)) is not None:
            raise TypeError(f"an argument cannot be sent to the notebook as it is: {lost}")
    return encode(arguments, exact=True)


def with_code(tree: Any, within: tuple[Any, ...] = (), objects: Convert = lambda value: None) -> Any:
    """The arguments with each function as its code. `within` has the functions that use them.

    `objects` gives the code of a class or an object that a function uses, or None.
    """

    def convert(value: Any) -> Any:
        if any(value is outer for outer in within):
            raise TypeError(
                "functions that call each other cannot be sent to the notebook. Define one inside the other"
            )
        return as_code(value, lambda used: objects(used) or with_code(used, (*within, value), objects)) or value

    return map_leaves(tree, convert)


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, FunctionSource):
        value = value.values
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple | set):
        for item in value:
            yield from _leaves(item)
    elif not isinstance(value, int | float | str):
        yield value


def _lost(value: Any) -> str | None:
    """What would be lost in sending the value to a kernel, as advice to the author. None if nothing would."""
    pd = sys.modules.get("pandas")
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        return None
    if isinstance(value, Iterator):
        return "it can be read only once. Make it a list"
    back = decode(encode(value, exact=True), refs=int)
    if any(isinstance(leaf, Opaque) for leaf in _leaves(back)):
        return (
            f"a {type(value).__name__} is no data. Pass numbers, text, arrays, containers, pandas objects or functions"
        )
    if pd and isinstance(value, pd.Series | pd.DataFrame):
        same = pd.testing.assert_series_equal if isinstance(value, pd.Series) else pd.testing.assert_frame_equal
        try:
            same(back, value, check_freq=False)
        except AssertionError as error:
            return f"{' '.join(str(error).split())[:200]}. Pass columns of numbers, text, dates or categories"
    is_time = isinstance(value, datetime.date | datetime.time) or np.asarray(value, order="K").dtype.kind in "mM"
    return "pass dates as text" if is_time and type(back) is not type(value) else None
