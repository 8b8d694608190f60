"""Tells an answer that holds nothing: one that wrong code gives as readily as right code."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..protocol.codec import Opaque, Printed, Table
from ..protocol.failure import Failure
from ..protocol.symbolic import Symbolic
from .drawing import shapes


def is_trivial(value: Any) -> bool:
    """Whether it is missing, 0, empty, NaN or infinite, a bare symbol, or one value throughout."""
    found = list(entries(value))
    if not found or any(isinstance(it, Failure | Opaque | Printed) for it in found):
        return True
    known = [it for it in found if it is not None and it != "" and not _is_undefined(it)]
    if len(found) == 1 and known:
        return bool(known[0].symbol) if isinstance(known[0], Symbolic) else known[0] == 0 and not is_truth(known[0])
    return all(it == known[0] for it in known)


def is_flat(drawing: Any) -> bool:
    """Whether a figure's lines, markers and bars all show 0, or all one value."""
    heights = [it.points[:, 1] for it in shapes(drawing) if not it.aid]
    return bool(heights) and is_trivial(np.concatenate(heights))


def is_truth(value: Any) -> bool:
    return isinstance(value, bool | np.bool_)


def magnitude(value: Any) -> int | None:
    """The power of ten of its largest number, if it has one that is not 0."""
    sizes = [abs(it) for it in entries(value) if isinstance(it, int | float) and not _is_undefined(it) and it]
    return round(np.log10(float(max(sizes)))) if sizes else None


def entries(value: Any) -> Iterator[Any]:
    """The single values in an answer, without their labels."""
    if isinstance(value, np.ndarray):
        yield from value.ravel().tolist()
    elif isinstance(value, Table | dict | list | tuple | set):
        for item in value.values if isinstance(value, Table) else value.values() if isinstance(value, dict) else value:
            yield from entries(item)
    else:
        yield value


def _is_undefined(value: Any) -> bool:
    return isinstance(value, int | float | complex) and not abs(value) < 1e300
