"""Splits a random answer into flat parts, each a sample or a few numbers, in the way that the solution's runs suggest.

A layout is plain data. A container's has `keys` and a layout for each in `items`, and a flat part's has `length`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..protocol.codec import Table
from .base import Fault
from .data import as_mapping, as_number, as_reals, as_sequence, describe, show
from .values import wrong_shape

MOST_LABELS = 100  # different texts in one part, or named entries in a Series
MOST_PARTS = 500
FEWEST_CHANCES = 30  # that the runs had to break a pattern, before it is taken for a rule
PATTERNS = {"symmetric": "is not symmetric", "diagonal": "has a wrong value on its diagonal"}  # and how each fails
OTHERS = "any other key"

Layout = dict[str, Any]


class Misfit(Exception):
    """An answer lacks the solution's layout. Its argument is the Fault."""


def find_layout(runs: list[Any]) -> Layout:
    """Raises ValueError if the runs have no layout in common."""
    if all(isinstance(run, str) or as_number(run) is not None for run in runs):
        return {"length": None, "single": True, "labels": _labels([[run] for run in runs])}
    mappings: list[Any] = [as_mapping(run) for run in runs]
    if None not in mappings and any(map(_is_named, runs)):
        keys = [key for key in mappings[0] if all(key in it for it in mappings)]
        if all(len(it) == len(keys) for it in mappings):
            return {"keys": keys, "by": "name", "items": [find_layout([it[key] for it in mappings]) for key in keys]}
        if keys and all(_tally(it, keys) for it in mappings):
            return {"keys": [*keys, OTHERS], "by": "tally", "items": [find_layout([0])] * (len(keys) + 1)}
    if any(as_sequence(run) is None for run in runs):
        odd = next(run for run in runs if as_sequence(run) is None)
        what = "a mapping whose keys vary" if isinstance(odd, dict) else describe(odd)
        raise ValueError(f"SameDistribution takes numbers, text, and sequences or tables of them, but not {what}.")
    rows: list[Any] = [as_sequence(run) for run in runs]
    lengths, first = {len(it) for it in rows}, max(rows, key=len)
    if all(isinstance(item, str) or as_number(item) is not None for item in first):
        return {"length": len(first) if len(lengths) == 1 else None, "single": False, "labels": _labels(rows)}
    columns = _columns(first)
    if columns is not None and (len(lengths) > 1 or len(first) > len(columns)):
        tables = [_columns(it) or {} for it in rows]
        if all(it.keys() == columns.keys() for it in tables) and len(columns) <= MOST_PARTS:
            items = [find_layout([it[key] for it in tables]) for key in columns]
            return {"keys": list(columns), "by": "column", "items": items}
    elif len(lengths) == 1 and len(first) <= MOST_PARTS:
        keys = list(range(len(first)))
        items = [find_layout([it[key] for it in rows]) for key in keys]
        return {"keys": keys, "by": "place", "items": items} | _patterns(rows)
    raise ValueError(f"SameDistribution needs the same parts in every run, and no more than {MOST_PARTS} of them.")


def split(value: Any, layout: Layout, where: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Each flat part as floats, with the words that name it. A text becomes its place among the solution's."""
    if "keys" not in layout:
        yield where, _flat(value, layout, where)
        return
    keys, items = layout["keys"], _items(value, layout)
    if items is None or items.keys() != set(keys):
        sort = {"column": "columns", "place": "parts"}.get(layout["by"], "entries named")
        wanted = f"the {sort} {show(keys)}" if keys != list(range(len(keys))) else f"{len(keys)} {sort}"
        kind = wrong_shape(value, None, where).kind
        raise Misfit(Fault(kind, f"Your answer{where} is {describe(value)}, which does not have {wanted}."))
    for key, item in zip(keys, layout["items"], strict=True):
        yield from split(items[key], item, f"{where} {'in column' if layout['by'] == 'column' else 'at'} {show(key)}")
    if layout.keys() & PATTERNS and (matrix := _square([items[key] for key in keys])) is not None:
        if "symmetric" in layout and not np.allclose(matrix, matrix.T):
            raise Misfit(Fault("law", f"Your answer{where} {PATTERNS['symmetric']}."))
        if "diagonal" in layout and not np.allclose(matrix.diagonal(), layout["diagonal"]):
            raise Misfit(Fault("law", f"Your answer{where} {PATTERNS['diagonal']}."))


def _square(rows: Any) -> np.ndarray | None:
    found: list[Any] = [as_reals(row) for row in rows]
    return np.array(found) if all(it is not None and it.shape == (len(rows),) for it in found) else None


def _patterns(runs: list[Any]) -> Layout:
    """What holds for a square matrix in every run, and too often for chance. No single row would show it."""
    squares = [_square(run) for run in runs]
    if any(it is None for it in squares) or len(runs[0]) < 2:
        return {}
    stack, found = np.array(squares), dict[str, Any]()
    above = stack[:, np.triu(np.ones(stack.shape[1:], dtype=bool), 1)]
    if np.allclose(stack, stack.swapaxes(1, 2)) and (above[1:] != above[:-1]).sum() >= FEWEST_CHANCES:
        found["symmetric"] = True
    diagonals, first = stack.diagonal(axis1=1, axis2=2), float(stack[0, 0, 0])
    if np.allclose(diagonals, first, 1e-9, 0) and (above != first).mean() * diagonals.size >= FEWEST_CHANCES:
        found["diagonal"] = first
    return found


def _is_named(value: Any) -> bool:
    """A dict, a DataFrame, or a short Series whose labels may mean something."""
    if isinstance(value, Table) and value.columns is None:
        return len(value.index) <= MOST_LABELS and value.index != list(range(len(value.index)))
    return isinstance(value, dict | Table)


def _items(value: Any, layout: Layout) -> dict[Any, Any] | None:
    rows, keys = as_sequence(value), layout["keys"]
    if layout["by"] == "place":
        return None if rows is None else dict(enumerate(rows))
    named = as_mapping(value)
    if layout["by"] == "tally":
        return None if named is None else _tally(named, keys[:-1])
    if named is not None and (named.keys() == set(keys) or layout["by"] == "name"):
        return named
    columns = None if rows is None else _columns(rows)
    if columns and list(columns) == list(range(len(keys))):  # an array's columns stand for a table's, in order
        return dict(zip(keys, columns.values(), strict=True))
    return columns


def _tally(counts: dict[Any, Any], keys: list[Any]) -> dict[Any, Any] | None:
    """The counts of these keys, which are 0 if left out, and the sum of all others. None unless all are numbers."""
    numbers: dict[Any, Any] = {key: as_number(count) for key, count in counts.items()}
    if None in numbers.values():
        return None
    return {key: numbers.pop(key, 0) for key in keys} | {OTHERS: sum(numbers.values())}


def _columns(rows: Any) -> dict[Any, Any] | None:
    """The columns of rows that are all sequences of one length, or all dicts with the same keys."""
    if isinstance(rows, np.ndarray):
        return dict(enumerate(rows.swapaxes(0, 1))) if rows.ndim > 1 else None
    if len(rows) and all(isinstance(row, dict) and row.keys() == rows[0].keys() for row in rows):
        return {key: [row[key] for row in rows] for key in rows[0]}
    rows = [as_sequence(row) for row in rows]
    if any(row is None or len(row) != len(rows[0]) for row in rows):
        return None
    return dict(enumerate(zip(*rows, strict=True)))


def _labels(rows: list[Any]) -> list[str]:
    labels = {item for row in rows if not isinstance(row, np.ndarray) for item in row if isinstance(item, str)}
    if len(labels) > MOST_LABELS:
        raise ValueError(f"SameDistribution cannot judge more than {MOST_LABELS} different texts.")
    return sorted(labels)


def _flat(value: Any, layout: Layout, where: str) -> np.ndarray:
    labels, length, items = layout["labels"], layout["length"], as_sequence(value)
    if layout["single"] and items is None:
        items = [value]
    if labels and items is not None and all(isinstance(item, str) for item in items):
        places = {label: place for place, label in enumerate(labels)}
        if unknown := [item for item in items if item not in places]:
            raise Misfit(Fault("impossible", f"Your answer{where} holds {show(unknown[0])}, which should not come up."))
        numbers = np.array([places[item] for item in items], dtype=float)
    else:
        numbers = None if labels or items is None else as_reals(items)  # type: ignore[assignment]
    is_flat = numbers is not None and numbers.size == len(numbers)
    if not is_flat or len(numbers) != (1 if layout["single"] else len(numbers) if length is None else length):
        sort = "text" if labels else "number"
        wanted = f"a sequence of {'' if length is None else f'{length:,} '}{sort}s"
        wanted = f"a single {sort}" if layout["single"] else wanted
        kind = wrong_shape(value, None, where).kind
        raise Misfit(Fault(kind, f"Your answer{where} is {describe(value)}, where {wanted} was expected."))
    if not np.isfinite(numbers).all():
        raise Misfit(Fault("nan", f"Your answer{where} holds NaN or infinity."))
    return numbers.ravel()
