"""Dates, and pandas and SymPy objects, as arguments. An answer may lose its types on the way; an argument must not."""

import datetime
import sys
from typing import Any

import numpy as np

from .sympy_arguments import sympy_parts, sympy_value


def take_apart(value: Any) -> list[Any] | None:
    """A kind and the parts that `put_together` needs, which may be such values again. None for any other value."""
    if (pd := sys.modules.get("pandas")) and (parts := _pandas_parts(pd, value)):
        return parts
    if (sp := sys.modules.get("sympy")) and (parts := sympy_parts(sp, value)):
        return ["sympy", *parts]
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
        return ["numpy", value.dtype.str, np.asarray(value).astype(np.int64)]
    if isinstance(value, datetime.timedelta):
        return ["timedelta", value.days, value.seconds, value.microseconds]
    if type(value) in (datetime.date, datetime.time, datetime.datetime):
        return ["iso", type(value).__name__, value.isoformat()]
    return None


def _pandas_parts(pd: Any, value: Any) -> list[Any] | None:
    def column(labelled: Any) -> list[Any]:
        dtype = labelled.dtype
        if isinstance(dtype, pd.CategoricalDtype):
            return ["category", labelled.array.codes, dtype.categories, dtype.ordered]
        if isinstance(dtype, np.dtype) and dtype.kind != "O":
            return [str(dtype), labelled.to_numpy()]
        as_text = isinstance(dtype, pd.DatetimeTZDtype | pd.PeriodDtype)
        return [str(dtype), [str(item) if as_text else item for item in labelled.tolist()]]

    match value:
        case pd.DataFrame():
            return ["frame", value.index, value.columns, [column(series) for _, series in value.items()]]
        case pd.Series():
            return ["series", value.index, value.name, column(value)]
        case pd.MultiIndex():
            return ["levels", *(value.get_level_values(level) for level in range(value.nlevels))]
        case pd.RangeIndex():
            return ["range", value.start, value.stop, value.step, value.name]
        case pd.Index():
            return ["index", value.name, column(value)]
        case pd.Timestamp() | pd.Timedelta():
            return ["scalar", pd.Index([value])]
        case pd.Interval():
            return ["interval", value.left, value.right, value.closed]
    return None


def put_together(kind: str, *parts: Any) -> Any:
    match kind:
        case "numpy":
            return parts[1].astype(parts[0])[()]
        case "sympy":
            return sympy_value(*parts)
        case "timedelta":
            return datetime.timedelta(*parts)
        case "iso":
            return getattr(datetime, parts[0]).fromisoformat(parts[1])
    import pandas as pd

    def column(dtype: str, values: Any, *categories: Any) -> Any:
        return (
            pd.Series(pd.Categorical.from_codes(values, *categories)) if categories else pd.Series(values, dtype=dtype)
        )

    match kind, *parts:
        case "frame", index, names, columns:
            frame = pd.DataFrame({at: column(*it) for at, it in enumerate(columns)}, index=range(len(index)))
            return frame.set_axis(index).set_axis(names, axis=1)
        case "series", index, name, values:
            series = column(*values).set_axis(index)
            series.name = name
            return series
        case "levels", *levels:
            return pd.MultiIndex.from_arrays(levels)
        case "interval", left, right, closed:
            return pd.Interval(left, right, closed)
        case "range", start, stop, step, name:
            return pd.RangeIndex(start, stop, step, name=name)
        case "index", name, values:
            return pd.Index(series := column(*values), dtype=series.dtype, name=name)
    return parts[0][0]
