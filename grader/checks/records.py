"""Which parts of a library's result are the answer, and which only tell how it was found."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..protocol.records import SOLVED, Record
from .data import as_number, as_reals
from .places import is_even

TIMINGS = {"fit_time", "score_time"}  # of scikit-learn's `cross_validate`
DRIFT = 0.01  # of a variable's range, by which two solvers' paths may differ between their ends


def without_timings(value: Any) -> Any:
    """The scores on the test folds, if the value is what `cross_validate` gives."""
    if type(value) is not dict or not value.keys() >= TIMINGS:
        return value
    return Record("a cross-validation", {name: it for name, it in value.items() if name not in TIMINGS})


def counted(got: dict[str, Any], want: Record) -> Iterator[tuple[str, Any, Any, float]]:
    """The name of each part that counts, both values, and a size next to which the part's errors are measured too."""
    if want.kind != SOLVED:
        yield from ((name, got.get(name), it, 0.0) for name, it in want.items())
    elif "t" in want and "y" in want:
        yield from _path(got, want)
    elif names := [it for it in ("x", "root") if want.get(it) is not None]:
        yield names[0], got.get(names[0]), want[names[0]], _largest(want[names[0]])
        least = [it for it in ("cost", "fun") if as_number(want.get(it)) is not None]
        yield from ((name, got.get(name), want[name], 1.0) for name in least[:1])
    else:
        yield from ((name, got.get(name), it, 0.0) for name, it in want.items() if name not in ("message", "nit"))


def _path(got: dict[str, Any], want: Record) -> Iterator[tuple[str, Any, Any, float]]:
    """Of an initial value problem. Where the solution's solver chose its own times, so may the student's."""
    t, y, own_t, own_y = (as_reals(it.get(name)) for it in (want, got) for name in "ty")
    size = _largest(want["y"])
    if (
        (t is None or y is None or own_t is None or own_y is None)
        or (own_t.ndim != 1 or own_t.size < 2 or own_y.shape != (len(y), own_t.size))
        or (t.size < 3 or is_even(t) or (np.diff(t) <= 0).any())
    ):
        yield from (("t", got.get("t"), want["t"], 0.0), ("y", got.get("y"), want["y"], size))
        return
    yield "t[[0, -1]]", own_t[[0, -1]], t[[0, -1]], 0.0
    yield "y[:, [0, -1]]", own_y[:, [0, -1]], y[:, [0, -1]], size
    for number, (mine, right) in enumerate(zip(own_y, y, strict=True)):
        (at, coarse), (times, fine) = sorted([(own_t, mine), (t, right)], key=lambda it: len(it[0]))
        between = np.interp(at, times, fine)
        # Each point's distance from the chord of its neighbours bounds what is lost by interpolating.
        chords = fine[:-2] + (fine[2:] - fine[:-2]) * (times[1:-1] - times[:-2]) / (times[2:] - times[:-2])
        slack = np.interp(at, times[1:-1], np.abs(fine[1:-1] - chords)) + DRIFT * np.ptp(right)
        for place in np.flatnonzero(~(np.abs(between - coarse) <= slack))[:1]:
            pair = (coarse[place], between[place]) if at is own_t else (between[place], coarse[place])
            yield f"y[{number}], near t = {at[place]:.3g},", float(pair[0]), float(pair[1]), size


def _largest(value: Any) -> float:
    numbers = as_reals(value)
    return 0.0 if numbers is None else float(np.abs(numbers[np.isfinite(numbers)]).max(initial=0))
