"""Tells the rounding errors in a solution's answers, such as 1e-16 for 0, from numbers that are really that small."""

import math
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from ..checks.data import as_array, as_number, as_sequence

SHARE, MOST = 1e-11, 1e-7  # what counts as 0: this share of the answer's largest number, up to a limit
TINY = 1e-9  # the same for an answer that is nothing but rounding errors
USUAL = (1e-18, 1e-13)  # the size of a rounding error, as a share of the numbers that it came from
_MEANS_TINY = re.compile(r"p[\W_]?val|probab|chance|likelihood|epsilon|precision|floating|rounding|smallest", re.I)


def zero_levels(answers: list[Any], task: str) -> list[float]:
    """For each case's answer, the absolute tolerance that its zeros need. It is 0 where small numbers are meant."""
    parts = [[np.abs(it[np.isfinite(it)]) for it in _parts(answer)] for answer in answers]
    largest = [max((float(it.max(initial=0)) for it in own), default=0.0) for own in parts]
    has_ordinary, may_be_tiny = max(largest, default=0) > 1e-6, bool(_MEANS_TINY.search(task))
    levels = []
    for own, scale in zip(parts, largest, strict=True):
        if 0 < scale < 1e-10:
            is_noise = _has_few_digits(scale) or _has_few_digits(scale**2) or (has_ordinary and _is_usual(scale))
            levels.append(TINY if is_noise and scale > USUAL[0] and not may_be_tiny else 0.0)
            continue
        # Numbers that stand alone may be in other units than their neighbours, unlike the entries of an array.
        alone = [size for it in own if it.size == 1 and 0 < (size := it.item()) < TINY * scale]
        is_meant = alone and (may_be_tiny or not any(_is_usual(it / scale) for it in alone))
        has_zero = any((it < USUAL[1] * scale).any() for it in own)
        levels.append(min(SHARE * scale, MOST) if has_zero and not is_meant else 0.0)
    return levels


def _parts(value: Any) -> Iterator[np.ndarray]:
    """The numbers, as arrays of those that are of one sort. Each entry of a tuple, a dict or a pair stands alone."""
    items = list(value.values()) if isinstance(value, dict) else as_sequence(value)
    if items is None:
        if (number := as_number(value)) is not None:
            yield np.array([number])
    elif (array := as_array(value)) is not None and array.size > 2 and not isinstance(value, tuple):
        yield array
    else:
        for item in items:
            yield from _parts(item)


def _is_usual(share: float) -> bool:
    return USUAL[0] < share < USUAL[1]


def _has_few_digits(size: float) -> bool:
    """Whether it is a few units of a last binary place, or a mean of such, as is left when near numbers cancel."""
    digits = math.frexp(size)[0]
    return math.isclose(Fraction(digits).limit_denominator(2**17), digits, rel_tol=5e-16)
