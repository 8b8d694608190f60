"""Other forms in which a student may give a right answer. Each is a function that leaves other values as they are."""

import datetime
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

TABLES = (pd.Series, pd.DataFrame)


class OtherForm(NamedTuple):
    words: str
    change: Callable[[Any], Any]
    is_fair: bool = True  # if not, a task's text may rule it out
    reorders: bool = False

    def of(self, value: Any) -> Any:
        """The value in this form, and its members too. It is the same object if nothing changes."""
        if type(value) in (list, tuple, dict):
            before = list(value.values() if isinstance(value, dict) else value)
            after = list(map(self.of, before))
            if any(new is not old for new, old in zip(after, before, strict=True)):
                value = dict(zip(value, after, strict=True)) if isinstance(value, dict) else type(value)(after)
        return self.change(value)


def _list(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.ndim and value.dtype.kind in "biufcU":
        return value.tolist()
    return list(value) if type(value) is tuple else value


def _tuple(value: Any) -> Any:
    return tuple(value) if type(value) is list else value


def _array(value: Any) -> Any:
    kinds = set(map(type, value)) if type(value) in (list, tuple) else ()
    return np.array(value) if len(kinds) == 1 and all(map(_is_number, value)) else value


def _is_number(value: Any) -> bool:
    return isinstance(value, float | np.number) or (type(value) is int and abs(value) < 2**53)


def _other_number(value: Any) -> Any:
    if isinstance(value, np.number | np.bool_) and not isinstance(value, np.timedelta64):
        return value.item()
    return np.array(value)[()] if _is_number(value) or isinstance(value, bool) else value


def _float(value: Any) -> Any:
    return float(value) if type(value) in (int, np.int64) and abs(value) < 2**53 else value


def _rounded_otherwise(value: Any) -> Any:
    if isinstance(value, TABLES) and any(dtype.kind == "f" for dtype in pd.DataFrame(value).dtypes):
        return value.map(_rounded_otherwise)
    if isinstance(value, np.ndarray) and value.dtype == float:
        return np.vectorize(_rounded_otherwise, otypes=[float])(value)
    if not isinstance(value, float) or not math.isfinite(value) or value.is_integer():
        return value
    # What rounding leaves of a difference that should be 0 is tiny, and has few binary digits.
    is_residue = 1e-19 < abs(value) < 1e-11 and (math.frexp(value)[0] * 2**12).is_integer()
    return type(value)(0 if is_residue else math.nextafter(value, 0))


def _shuffled(value: Any) -> Any:
    if isinstance(value, pd.DataFrame) or (isinstance(value, pd.Series) and _has_labels(value)):
        return value.sample(frac=1, random_state=0)
    return dict(reversed(value.items())) if type(value) is dict else value


def _has_labels(table: Any) -> bool:
    return any(table.index.names) or table.index.dtype.kind != "i"


def _columns_reversed(value: Any) -> Any:
    return value.iloc[:, ::-1] if isinstance(value, pd.DataFrame) else value


def _index_reset(value: Any) -> Any:
    if isinstance(value, pd.DataFrame) and not _has_labels(value):
        return value.reset_index(drop=True)
    if not isinstance(value, TABLES) or not all(value.index.names):
        return value
    return value.reset_index() if pd.DataFrame(value).columns.intersection(value.index.names).empty else value


def _times(change: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Applies a change of pandas' times to a date or duration of any type, and to those in a table."""

    def changed(value: Any) -> Any:
        if isinstance(value, TABLES):
            has_times = any(dtype.kind in "mM" for dtype in [*pd.DataFrame(value).dtypes, value.index.dtype])
            return value.map(changed).rename(index=changed) if has_times else value
        if isinstance(value, datetime.date | np.datetime64):
            time = pd.Timestamp(value)
        elif isinstance(value, datetime.timedelta | np.timedelta64):
            time = pd.Timedelta(value)
        else:
            return value
        return value if time is pd.NaT or getattr(time, "tz", None) or time != time.floor("us") else change(time)

    return changed


def _plain_time(time: Any) -> Any:
    if isinstance(time, pd.Timedelta):
        return time.to_pytimedelta()
    return time.date() if time == time.normalize() else time.to_pydatetime()


FORMS = [
    OtherForm("as a list", _list),
    OtherForm("as a tuple", _tuple),
    OtherForm("as an array", _array),
    OtherForm("with NumPy's numbers for Python's, or the reverse", _other_number),
    OtherForm("with Python's dates and durations", _times(_plain_time)),
    OtherForm("with NumPy's dates and durations", _times(lambda time: time.to_numpy())),
    OtherForm("with pandas' dates and durations", _times(lambda time: time)),
    OtherForm("with floats for whole numbers", _float, is_fair=False),
    OtherForm("with other rounding in the last digit", _rounded_otherwise, is_fair=False),
    OtherForm("with its rows in another order", _shuffled, is_fair=False, reorders=True),
    OtherForm("with its columns in another order", _columns_reversed, is_fair=False),
    OtherForm("with its index reset", _index_reset, is_fair=False),
]
