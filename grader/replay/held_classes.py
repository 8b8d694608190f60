"""Finds the class that a case's argument must be made of, where a notebook has defined that class twice."""

from collections.abc import Iterable
from typing import Any

from .snapshot import globals_read, parts_of


def held_class(name: str, results: Iterable[Any], code: Any, namespace: dict[str, Any]) -> Any:
    """The class of this name that the earlier results hold, or else that the code uses. None if there is none."""
    latest = namespace.get(name)

    def held_by(values: Iterable[Any]) -> Any:
        kinds = (it if isinstance(it, type) else type(it) for value in values for it in parts_of(value, namespace))
        return next((it for it in kinds if (it.__name__, it.__module__) == (name, latest.__module__)), None)

    if not isinstance(latest, type):
        return latest
    if (found := held_by(results)) is not None:
        return found
    values, read = [code], set[str]()
    for value in values:
        names = sorted(set(globals_read(value, namespace)).intersection(namespace) - read)
        values += [namespace[it] for it in names]
        read.update(names)
    return latest if name in read or (found := held_by(values)) is None else found
