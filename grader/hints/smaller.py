"""Ways to make a call's arguments smaller. None knows the task, so most of what they offer is thrown out again."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..checks.data import as_reals
from .properties import is_number, leaves, length

FEW = 12  # items, of which every pair is tried, and every one left out


def smaller(values: list[Any]) -> Iterator[list[Any]]:
    """Lists of arguments with fewer items or plainer numbers than these."""
    for changed in itertools.chain(_fewer_items(values), _fewer_keys(values), _plainer(values)):
        yield [*map(_summing_as_before, values, changed)]


def selections(size: int) -> Iterator[Sequence[int]]:
    """Which positions to keep: a few of them, or all but one run."""
    some = range(size) if size <= FEW else [*range(FEW - 3), size // 2, size - 2, size - 1]
    some = sorted(set(some))
    for count in range(min(3, size)):
        yield from itertools.combinations(some, count)
    for count in range(3, min(7, size)):
        yield from (range(start, start + count) for start in some if start + count <= size)
    for width in sorted({max(1, size // parts) for parts in (2, 4, FEW)}, reverse=True):
        for start in range(0, size, width):
            yield [at for at in range(size) if not start <= at < start + width]


def _fewer_items(values: list[Any]) -> Iterator[list[Any]]:
    """Cuts each sequence alone, and those of one length together."""
    sizes = [None if isinstance(it, dict) else length(_items(it)) for it in values]
    groups: list[tuple[int, ...]] = [(place,) for place, size in enumerate(sizes) if size]
    groups += [tuple(place for place, other in enumerate(sizes) if other == size) for size in sizes if size]
    for group in dict.fromkeys(groups):
        size = sizes[group[0]] or 0
        for kept in selections(size):
            cut = [_cut(it, kept) if place in group else it for place, it in enumerate(values)]
            yield cut
            if any(type(it) is int for it in cut):  # which may count or index the items
                yield [min(it, len(kept)) if type(it) is int else it for it in cut]
                yield [max(0, it - size + len(kept)) if type(it) is int and 0 < it <= size else it for it in cut]


def _items(value: Any) -> Any:
    """Text is cut into lines, words or letters. A text with digits or signs may have a format, and is not cut."""
    if not isinstance(value, str):
        return sorted(value, key=repr) if isinstance(value, set) else value
    return value.split(_separator(value)) if _separator(value) else list(value) if value.isalpha() else None


def _separator(text: str) -> str:
    return "\n" if "\n" in text else " " if " " in text else ""


def _cut(value: Any, kept: Sequence[int]) -> Any:
    if hasattr(value, "iloc"):
        rows = value.iloc[list(kept)]
        return rows.reset_index(drop=True) if value.index.tolist() == list(range(len(value))) else rows
    if isinstance(value, np.ndarray):
        rows = value[list(kept)]
        return rows[:, list(kept)] if value.ndim == 2 and len(value) == value.shape[1] else rows
    items = _items(value)
    chosen = [items[at] for at in kept]
    return _separator(value).join(chosen) if isinstance(value, str) else type(value)(chosen)


def _fewer_keys(values: list[Any]) -> Iterator[list[Any]]:
    """Takes keys out of all the mappings that have them. A key stays while anything else mentions it."""
    for keys in dict.fromkeys(tuple(it) for it in values if isinstance(it, dict)):
        for kept in selections(len(keys)):
            gone = set(keys).difference(keys[at] for at in kept)
            for is_graph in (False, True):
                cut = [_without(it, gone, is_graph) for it in values]
                while needed := gone.intersection(it for it in leaves(cut) if isinstance(it, str | int)):
                    gone = gone - needed
                    cut = [_without(it, gone, is_graph) for it in values]
                yield cut
                gone = set(keys).difference(keys[at] for at in kept)


def _without(value: Any, gone: set[Any], is_graph: bool) -> Any:
    """In a graph, the keys go from the lists of neighbours too."""
    if not isinstance(value, dict):
        return value
    rest = {key: item for key, item in value.items() if key not in gone}
    for key, item in rest.items() if is_graph else ():
        if isinstance(item, list | set) and all(isinstance(it, str | int) and it in value for it in item):
            rest[key] = type(item)(it for it in item if it not in gone)
    return rest


def _plainer(values: list[Any]) -> Iterator[list[Any]]:
    """Replaces whole numbers by their ranks, rounds the others, and lowers single ones."""
    places = range(len(values))
    containers = tuple(place for place in places if length(values[place]))
    for group in dict.fromkeys([tuple(places), containers, *((place,) for place in places)]):
        whole = sorted({it for place in group for it in leaves(values[place]) if type(it) is int})
        ranks = {number: rank for rank, number in enumerate(whole, 1)}
        for change in [partial(_ranked, ranks), *(partial(_rounded, digits) for digits in (0, 1, 2))]:
            yield [_mapped(it, change) if place in group else it for place, it in enumerate(values)]
    for place, value in enumerate(values):
        if type(value) is int:
            for other in dict.fromkeys([*range(6), -1, value // 100, value // 10, value // 2, value - 1]):
                yield [*values[:place], other, *values[place + 1 :]]


def _ranked(ranks: dict[int, int], number: Any) -> Any:
    return ranks[number] if type(number) is int else number


def _rounded(digits: int, number: Any) -> Any:
    return round(number, digits) + 0  # which makes 0.0 of -0.0


def _mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Changes a number, or those of a sequence. Mappings and tables may have rules that we do not see."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "if":
        return np.array(_mapped(value.tolist(), change), value.dtype).reshape(value.shape)
    if isinstance(value, list | tuple):
        return type(value)(_mapped(it, change) for it in value)
    return change(value) if is_number(value) else value


def _summing_as_before(old: Any, new: Any) -> Any:
    """Scales probabilities, or each row of them, so that they sum to 1 again."""
    before, after = (as_reals(list(it.values()) if isinstance(it, dict) else it) for it in (old, new))
    if before is None or after is None or not before.ndim or not after.size or hasattr(new, "iloc"):
        return new
    totals = after.sum(axis=-1, keepdims=True)
    if not np.allclose(before.sum(axis=-1), 1) or np.allclose(totals, 1) or not totals.all():
        return new
    scaled = (after / totals).round(2)
    scaled[..., -1] = (1 - scaled[..., :-1].sum(axis=-1)).round(2)
    if isinstance(new, dict):
        return dict(zip(new, scaled.tolist(), strict=True))
    return scaled if isinstance(new, np.ndarray) else type(new)(scaled.tolist())
