"""Tells the rounding errors in a solution's answers, such as 1e-16 for 0, from numbers that are really that small."""

import math
import re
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
    sizes = [_sizes(answer) for answer in answers]
    largest = [float(every.max(initial=0)) for every, _ in sizes]
    has_ordinary, may_be_tiny = max(largest, default=0) > 1e-6, bool(_MEANS_TINY.search(task))
    levels = []
    for (every, single), scale in zip(sizes, largest, strict=True):
        if 0 < scale < 1e-10:
            is_noise = _has_few_digits(scale) or _has_few_digits(scale**2) or (has_ordinary and _is_usual(scale))
            levels.append(TINY if is_noise and scale > USUAL[0] and not may_be_tiny else 0.0)
            continue
        # Numbers that stand alone may be in other units than their neighbours, unlike the entries of an array.
        alone = [size for size in single if 0 < size < TINY * scale]
        is_meant = alone and (may_be_tiny or not any(_is_usual(it / scale) for it in alone))
        has_zero = (every < USUAL[1] * scale).any()
        levels.append(min(SHARE * scale, MOST) if has_zero and not is_meant else 0.0)
    return levels


def _sizes(answer: Any) -> tuple[np.ndarray, list[float]]:
    """Of all the finite numbers, and of those that stand alone, as each entry of a tuple, a dict or a pair does."""
    arrays, single, pending = [], [], [answer]
    while pending:
        if (number := as_number(value := pending.pop())) is not None:
            single.append(abs(number))
        elif isinstance(value, dict | tuple):
            pending.extend(value.values() if isinstance(value, dict) else value)
        elif (items := as_sequence(value)) is not None:
            if (array := as_array(value)) is not None and array.size > 2:
                arrays.append(np.abs(array).ravel())
            else:
                pending.extend(items)
    every = np.concatenate([*arrays, single])
    return every[np.isfinite(every)], single


def _is_usual(share: float) -> bool:
    return USUAL[0] < share < USUAL[1]


def _has_few_digits(size: float) -> bool:
    """Whether it is a few units of a last binary place, or a mean of such, as is left when near numbers cancel."""
    digits = math.frexp(size)[0]
    return math.isclose(Fraction(digits).limit_denominator(2**17), digits, rel_tol=5e-16)
