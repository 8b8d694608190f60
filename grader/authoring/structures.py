"""The usual case of a variable that holds objects of the notebook's own classes, such as a linked list."""

from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Any

from .objects import is_own_class
from .recorder import Recorded, applied

MOST_PARTS = 200


class Unsettled(Exception):
    """Only the author can say what to compare."""


def attributes_within(value: Any, root: Recorded, is_given: Callable[[str], bool]) -> list[Recorded]:
    """Every attribute, if each object is a dataclass or of a class that students get. Otherwise there are none."""
    seen: list[int] = []

    def parts(value: Any, at: Callable[[], Recorded]) -> Iterator[Callable[[], Recorded]]:
        """Nothing is recorded until all of the value is known to be comparable."""
        if not _holds_own(value):
            yield at
            return
        if id(value) in seen or len(seen) > MOST_PARTS:  # it may link back, as a doubly linked list does
            raise Unsettled
        seen.append(id(value))
        if isinstance(value, list | tuple | dict):
            yield lambda: applied(root, "builtins:len", at())
            for key in value if isinstance(value, dict) else range(len(value)):
                yield from parts(value[key], cache(lambda key=key: at()[key]))
            return
        for name in _names(value, is_given):
            yield from parts(getattr(value, name), cache(lambda name=name: getattr(at(), name)))

    try:
        return [it() for it in list(parts(value, lambda: root))] if _holds_own(value) else []
    except (Unsettled, RecursionError):
        return []


def _holds_own(value: Any) -> bool:
    if isinstance(value, list | tuple | dict):
        return any(map(_holds_own, value.values() if isinstance(value, dict) else value))
    return is_own_class(type(value))


def _names(value: Any, is_given: Callable[[str], bool]) -> list[str]:
    if is_dataclass(value):
        names = [it.name for it in fields(value) if it.compare]
    else:
        names = list(getattr(value, "__dict__", ())) if is_given(type(value).__name__) else []
    if not names or any(name.startswith("_") for name in names):
        raise Unsettled
    return names
