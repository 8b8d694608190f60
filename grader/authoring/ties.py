"""Finds where the solution picks the largest or smallest of values that tie, so that right code may pick another."""

import contextlib
import functools
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

from ..replay.patch import patched
from .folder import ExerciseFolder

FIRST = 5  # of a sorted table, how many rows a task is likely to take
LARGEST, SMALLEST = ("idxmax", "argmax", "nlargest"), ("idxmin", "argmin", "nsmallest")


@contextlib.contextmanager
def watching_ties(exercise: ExerciseFolder) -> Iterator[set[str]]:
    """Fills with the places in the author's code at which pandas meets such a tie."""
    import pandas as pd

    found = set[str]()

    def watched(name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(method)
        def call(data: Any, *args: Any, **kwargs: Any) -> Any:
            result, caller = method(data, *args, **kwargs), sys._getframe(1)
            if exercise.is_own(file := caller.f_code.co_filename):
                with contextlib.suppress(TypeError, ValueError, LookupError):  # a call that picks no rows
                    if _is_tied(name, data, result, [*args, *kwargs.values()]):
                        found.add(f"{file.strip('<>')}, line {traceback.extract_stack(caller, 1)[0].lineno}")
            return result

        return call

    with contextlib.ExitStack() as stack:
        for kind in (pd.Series, pd.DataFrame):
            for name in (*LARGEST, *SMALLEST, "mode", "sort_values", "value_counts"):
                if hasattr(kind, name):
                    stack.enter_context(patched(kind, name, watched(name, getattr(kind, name))))
        yield found


def _is_tied(name: str, data: Any, result: Any, arguments: list[Any]) -> bool:
    if name == "mode":
        return len(result) > 1
    if name == "value_counts":
        return bool(result.head(2).duplicated().any())
    columns = [it for it in arguments if isinstance(it, str | list)]
    if name == "sort_values":
        values = (result[columns[0]] if data.ndim == 2 else result).dropna()
        return bool(values.head(FIRST + 1).duplicated().any() or values.tail(2).duplicated().any())
    values = (data[columns[0]] if data.ndim == 2 else data).dropna().sort_values(ascending=name in SMALLEST)
    return bool(values.head(len(result) + 1 if name.startswith("n") else 2).duplicated().any())
