"""What is true of a call's arguments. Whatever holds in all of a question's cases is taken for a precondition."""

import itertools
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from ..checks.data import as_reals

Property = tuple[Hashable, ...]  # the places of the arguments that it is about, and its name

MANY = 3  # different values, from which on it is no accident that all are even or all are odd

OF_NUMBERS: dict[str, Callable[[np.ndarray], Any]] = {
    "positive": lambda x: x > 0,
    "not negative": lambda x: x >= 0,
    "negative": lambda x: x < 0,
    "not positive": lambda x: x <= 0,
    "not zero": lambda x: x != 0,
    "at most 1": lambda x: abs(x) <= 1,
    "below 1": lambda x: abs(x) < 1,
    "a sign": lambda x: abs(x) == 1,
    "finite": np.isfinite,
    "whole": lambda x: x == x.round(),
}
OF_ARRAYS: dict[str, Callable[[np.ndarray], Any]] = {
    "sums to 1": lambda x: np.isclose(x.sum(), 1),
    "rows sum to 1": lambda x: np.isclose(x.sum(axis=-1), 1),
    "columns sum to 1": lambda x: np.isclose(x.sum(axis=0), 1),
    "sums to 0": lambda x: np.isclose(x.sum(), 0),
    "unit length": lambda x: np.isclose((x * x).sum(), 1),
    "not all zero": lambda x: x.any() or not x.size,
    "square": lambda x: x.ndim == 2 and len(x) == x.shape[1],
    "symmetric": lambda x: x.ndim == 2 and np.array_equal(x, x.T),
    "evenly spaced": lambda x: x.ndim == 1 and len(x) > 1 and np.allclose(np.diff(x), x[1] - x[0]),
    "ordered rows": lambda x: x.ndim == 2 and np.diff(x) >= 0,
}
OF_ITEMS: dict[str, Callable[[list[Any]], Any]] = {
    "rising": lambda items: items == sorted(items),
    "falling": lambda items: items == sorted(items, reverse=True),
    "distinct": lambda items: len(set(items)) == len(items),
    "positions": lambda items: sorted(items) == list(range(len(items))),
    "ranks": lambda items: sorted(items) == list(range(1, len(items) + 1)),
}
WITHOUT_TIES: dict[str, Callable[[list[Any]], Any]] = {
    "one largest": lambda items: not items or items.count(max(items)) == 1,
    "one smallest": lambda items: not items or items.count(min(items)) == 1,
    "one commonest": lambda items: len({n for _, n in Counter(items).most_common(2)}) == min(2, len(set(items))),
}


def shared(calls: Sequence[list[Any]], ties_matter: bool) -> set[Property]:
    """The properties of all these lists of arguments."""
    found = {it for it in set.intersection(*map(properties, calls)) if ties_matter or it[-1] not in WITHOUT_TIES}
    for place, values in enumerate(zip(*calls, strict=True)):
        if len({size if (size := length(it)) is not None else repr(it) for it in values}) < MANY:
            found -= {(place, "parity", 0), (place, "parity", 1)}
    return found


def properties(values: list[Any]) -> set[Property]:
    with np.errstate(all="ignore"):
        found: set[Property] = {(place, *it) for place, value in enumerate(values) for it in _of_one(value)}
        for (here, first), (there, second) in itertools.permutations(enumerate(values), 2):
            found |= {(here, there, name) for name in _of_two(first, second)}
    return found


def length(value: Any) -> int | None:
    """None for anything but text, a container or a table."""
    is_array = isinstance(value, np.ndarray) and value.ndim
    return (
        len(value) if is_array or hasattr(value, "iloc") or isinstance(value, str | list | tuple | dict | set) else None
    )


def leaves(value: Any) -> Iterator[Any]:
    """The numbers, texts and keys in a value."""
    if isinstance(value, np.ndarray) or hasattr(value, "iloc"):
        yield from np.ravel(value).tolist()
    elif isinstance(value, dict | list | tuple | set):
        for item in value.items() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _of_one(value: Any) -> Iterator[Property]:
    if (size := length(value)) is None:
        yield "equals", repr(value)
    else:
        yield from [("not empty",)] * bool(size)
        yield "parity", size % 2
    if type(value) is int:
        yield "parity", value % 2
    if isinstance(value, dict):
        value = list(value.values())
    if hasattr(value, "iloc"):
        columns = [column for _, column in value.items()] if value.ndim == 2 else [value]
        yield from (
            (at, *it) for at, column in enumerate(columns) for it in _of_one(column.tolist()) if it[0] != "parity"
        )
    elif (array := as_reals(list(value) if isinstance(value, set) else value)) is not None:
        tests = OF_NUMBERS | (OF_ARRAYS if array.ndim else {})
        yield from ((name,) for name, test in tests.items() if np.all(test(array)))
    if isinstance(value, list | tuple | np.ndarray) and size is not None:
        items = [
            tuple(it) if isinstance(it, list) else it
            for it in (value.tolist() if isinstance(value, np.ndarray) else value)
        ]
        yield from ((name,) for name, test in (OF_ITEMS | WITHOUT_TIES).items() if _holds(test, items))
        if all(0 <= it < size for it in leaves(value) if type(it) is int) and any(map(length, items)):
            yield ("links to its own items",)


def _of_two(first: Any, second: Any) -> Iterator[str]:
    """How the first argument stands to the second."""
    mine, theirs = length(first), length(second)
    if mine is not None and theirs is not None:
        yield from ["as long"] * (mine == theirs) + ["one longer"] * (mine == theirs + 1)
        yield from ["as wide"] * (getattr(first, "shape", ())[1:2] == (theirs,))
    if theirs is not None and not isinstance(second, str):
        own: set[Any] = {
            it for it in leaves(list(first) if isinstance(first, dict) else first) if isinstance(it, Hashable)
        }
        others = {it for it in leaves(second) if isinstance(it, Hashable)}
        yield from ["among"] * (own <= others) + ["apart"] * own.isdisjoint(others)
        if all(type(it) is int for it in own):
            yield from ["a position"] * all(it < theirs for it in own) + ["a count"] * all(it <= theirs for it in own)
            yield from ["the length"] * (own == {theirs})
    if isinstance(first, str) and isinstance(second, str):
        yield from ["among"] * (first in second)
    numbers = [[it for it in leaves(value) if is_number(it)] for value in (first, second)]
    if is_number(first) or is_number(second):
        high, low = max(numbers[0], default=-np.inf), min(numbers[1], default=np.inf)
        yield from ["below"] * (high < low) + ["not above"] * (high <= low)
        yield from ["differs"] * set(numbers[0]).isdisjoint(numbers[1])


def _holds(test: Callable[[list[Any]], Any], items: list[Any]) -> bool:
    try:
        return bool(test(items))
    except (TypeError, ValueError):  # the items cannot be ordered or hashed
        return False
