"""Reads a DataFrame, Series or dict as columns, some of which are keys, and pairs the columns of two."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from operator import itemgetter
from typing import Any

from ..protocol.codec import Table
from ..protocol.times import Interval, Time, read_time
from .data import as_mapping, as_sequence, is_missing
from .labels import label, respelt
from .rows import pair_equal

COUNTS = ("count", "proportion")  # what `value_counts` names its result
OLD_NUMBERS = ("index", "level_0", "level_1")  # what `reset_index` names the row numbers that it keeps
MOST_TYPED = 10  # rows of a table whose labels 0, 1, 2 and so on may have been typed out


@dataclass(eq=False)
class Column:
    name: Any
    values: list[Any]
    is_key: bool = False

    @property
    def is_whole(self) -> bool:
        return all(type(value) is int for value in self.values)

    @property
    def is_reset(self) -> bool:
        return self.is_whole and self.values == list(range(len(self.values)))


@dataclass(eq=False)
class Columns:
    keys: list[Column]  # the levels of the index, if it holds labels
    numbers: Column | None  # the row numbers, if the index holds no labels
    data: list[Column]
    is_series: bool
    size: int

    @property
    def all(self) -> list[Column]:
        return [*self.keys, *self.data]


Pair = tuple[Column, Column]  # the given column and the wanted one


def read(value: Table | dict[Any, Any], other: Any, split: bool = True) -> Columns:
    """The value as columns, shaped to be compared with `other`. `split` makes a key of each part of tuple labels."""
    table = _as_table(value, other)
    index = [label(it) for it in table.index]
    lengths = {len(it) if isinstance(it, tuple) else 0 for it in index}
    # Between two dicts a tuple is one key, whose parts have their places. An index's levels may be in any order.
    is_split = split and len(lengths) == 1 and max(lengths) > 0 and Table in (type(value), type(other))
    levels = [list(it) for it in zip(*index, strict=True)] if is_split else [index]
    if not index and table.names:
        levels = [[] for _ in table.names]
    names = table.names if len(table.names) == len(levels) else [None] * len(levels)
    keys = [Column(label(name), level, True) for name, level in zip(names, levels, strict=True)]
    headings = [label(table.name)] if table.columns is None else map(_heading, table.columns)
    data = [Column(name, values) for name, values in zip(headings, table.values, strict=True)]
    if len(keys) == 1 and _holds_row_numbers(keys[0], table):
        return Columns([], keys[0], data, table.columns is None, len(index))
    if table.columns is not None:  # a key may be both in the index and a column
        keys = [key for key in keys if not any(_repeats(key, column) for column in data)]
    return Columns(keys, None, data, table.columns is None, len(index))


def _holds_row_numbers(index: Column, table: Table) -> bool:
    """Whole numbers with no name are row numbers, unless something shows that they are labels."""
    if index.name is not None or not index.is_whole or min(index.values, default=0) < 0:
        return False
    if table.columns is not None:  # a table with numbers for headings is a matrix, whose row numbers are labels
        return not index.values or not table.columns or not all(type(name) is int for name in table.columns)
    first = index.values[0] if index.values else 0
    counts_up = first > 0 and len(index.values) > 1 and index.values == list(range(first, first + len(index.values)))
    return label(table.name) not in COUNTS and not (table.name is None and counts_up)


def _heading(name: Any) -> Any:
    """A column's heading, without the empty levels that `reset_index` adds to it in a table with several levels."""
    name = label(name)
    return name[0] if isinstance(name, tuple) and len(name) > 1 and set(name[1:]) == {""} else name


def _repeats(key: Column, column: Column) -> bool:
    return key.name in (None, column.name) and all(
        a == label(b) for a, b in zip(key.values, column.values, strict=True)
    )


def _as_table(value: Table | dict[Any, Any], other: Any) -> Table:
    """The value in the form of `other`: a dict as a Series or a DataFrame, and a DataFrame of one row as a Series."""
    if isinstance(value, dict):
        frame = _as_frame(value, other) if isinstance(other, Table) and other.columns is not None else None
        return frame or Table(list(value), None, [list(value.values())], ["key"])
    if value.columns is not None and len(value.index) == 1 and (isinstance(other, dict) or other.columns is None):
        keys = other if isinstance(other, dict) else other.index
        is_nested = isinstance(other, dict) and _as_frame(other, value)
        if not is_nested and set(map(label, keys)) == set(map(label, value.columns)):
            return Table(value.columns, None, [[column[0] for column in value.values]], ["key"])
    return value


def _as_frame(mapping: dict[Any, Any], other: Table) -> Table | None:
    """A dict of columns or of rows as a DataFrame, if it has some of the other's headings."""
    headings, inner = set(map(label, other.columns or [])), [as_mapping(item) for item in mapping.values()]
    by_column = not headings.isdisjoint(map(label, mapping))
    parts = [{label(key): item for key, item in it.items()} for it in inner if it is not None]
    if parts and len(parts) == len(inner) and all(it.keys() == parts[0].keys() for it in parts):
        if by_column:
            return Table(list(parts[0]), list(mapping), [[it[key] for key in parts[0]] for it in parts])
        if not headings.isdisjoint(parts[0]):
            return Table(list(mapping), list(parts[0]), [[it[key] for it in parts] for key in parts[0]])
    lists = [list(items) for item in mapping.values() if (items := as_sequence(item)) is not None]
    if by_column and len(lists) == len(mapping) and len({len(it) for it in lists}) == 1:
        return Table(list(range(len(lists[0]))), list(mapping), lists)
    return None


def pair_columns(got: Columns, want: Columns) -> tuple[list[Pair], list[Column], list[Column]]:
    """The pairs in the wanted order, the given columns that do not belong, and the wanted ones that are missing."""
    pairs = _by_name(got, want)
    for key in _free(want.keys, pairs):
        pairs += [(partner, key)] if (partner := _partner(key, got, pairs) or _numbers_for(key, got, pairs)) else []
    for key in _free(got.keys, pairs):
        partner = _partner(key, want, pairs) or _numbers_for(key, want, pairs)
        # Row numbers that the solution's DataFrame or named Series has do not stand for different labels of the
        # student's.
        if partner and (partner is not want.numbers or _is_bare(want) or set(key.values) == set(partner.values)):
            pairs.append((key, partner))
    pairs += _numbers_as_column(got, want, pairs)
    pairs += [(given, wanted) for wanted, given in _numbers_as_column(want, got, pairs, _may_be_key(got))]
    given, wanted = ([it for it in _free(table.data, pairs) if not _is_spare(it, table)] for table in (got, want))
    if (got.is_series or want.is_series) and given and wanted:
        pairs.append(next(((a, b) for a in given for b in wanted if a.name == b.name), (given[-1], wanted[-1])))
    extra, missing = ([it for it in _free(table.all, pairs) if not _is_spare(it, table)] for table in (got, want))
    if want.numbers and want.numbers.is_reset and _free([want.numbers], pairs):
        extra = [it for it in extra if not it.is_key]  # the solution has no labels to compare these with
    order = {column: place for place, column in enumerate([want.numbers, *want.all])}
    return sorted(pairs, key=lambda pair: order[pair[1]]), extra, missing


def _free(columns: list[Column], pairs: list[Pair]) -> list[Column]:
    used = {column for pair in pairs for column in pair}
    return [column for column in columns if column not in used]


def _by_name(got: Columns, want: Columns) -> list[Pair]:
    """Pairs the columns and keys that have the same name. A Series' own name is ignored."""
    mine, theirs = (
        it.data * (not it.is_series) + [key for key in it.keys if key.name is not None] for it in (got, want)
    )
    spellings = product(_spellings(mine), _spellings(theirs))
    places = max((pair_equal(respelt(given, wanted), wanted) for given, wanted in spellings), key=len)
    return [(mine[given], theirs[wanted]) for wanted, given in places.items()]


def _spellings(columns: list[Column]) -> list[list[Any]]:
    """The headings, and the same without the levels that tell no columns apart, as `agg({"y": [...]})` adds one."""
    names = [it.name for it in columns]
    deep = [name for name in names if isinstance(name, tuple)]
    if len({len(name) for name in deep}) != 1:
        return [names]
    levels = range(len(deep[0]))
    telling = [level for level in levels if len({name[level] for name in deep}) > 1]

    def only(kept: list[int]) -> list[Any]:
        return [itemgetter(*kept)(name) if isinstance(name, tuple) else name for name in names]

    return [names, only(telling)] if telling else [names, *(only([level]) for level in levels[:3])]


def _partner(key: Column, table: Columns, pairs: list[Pair]) -> Column | None:
    """The table's free column that shares the most labels with `key`, for a key that was renamed or has no name."""

    def shared(column: Column) -> int:
        return len(set(key.values) & set(respelt([label(it) for it in column.values], key.values)))

    options = [it for it in _free(table.all, pairs) if it.is_key or (not table.is_series and shared(it))]
    return max(options, key=shared, default=None) if len(options) != 1 else options[0]


def _numbers_for(key: Column, table: Columns, pairs: list[Pair]) -> Column | None:
    """The table's row numbers, if they can stand for this key of the other."""
    if not table.numbers or not key.is_whole or not _free([table.numbers], pairs):
        return None
    is_inner_level = key.name is None and any(column.is_key for pair in pairs for column in pair)
    return None if is_inner_level else table.numbers


def _numbers_as_column(table: Columns, other: Columns, pairs: list[Pair], keys: Sequence[Column] = ()) -> list[Pair]:
    """The table's row numbers, with a column of the other that holds the same ones."""
    numbers, free = table.numbers, _free(other.data, pairs)
    if not numbers or not _free([numbers], pairs) or other.is_series or len(free) <= table.is_series:
        return []
    if numbers.is_reset and not table.is_series:  # every DataFrame has these, so such a column is an extra one
        free = [it for it in free if it in keys]
    return [(numbers, it) for it in free if it.is_whole and sorted(it.values) == sorted(numbers.values)][:1]


def _may_be_key(table: Columns) -> list[Column]:
    """The first column of a small table with no index, unless it is named as row numbers in a file are."""
    first = table.data[: table.size <= MOST_TYPED and not table.keys]
    return [it for it in first if not re.search(r"^unnamed|(^|[\W_])id$", str(it.name), re.I)]


def _is_bare(table: Columns) -> bool:
    return table.is_series and table.data[0].name is None


def _is_spare(column: Column, table: Columns) -> bool:
    """Whether the column is just row numbers that `reset_index` left as a column, or `groupby` as a level."""
    is_numbers = column.name is None and len(table.keys) > 1 if column.is_key else column.name in OLD_NUMBERS
    return is_numbers and not table.is_series and column.is_whole


def leading_keys(data: list[Pair]) -> list[Pair]:
    """The first columns of a table with no index, if they tell its rows apart, as after `reset_index`."""
    for size, (given, wanted) in enumerate(data[:-1][:3], 1):
        is_unread = any(map(_is_unread, given.values, wanted.values))
        if is_unread or not all(isinstance(it, int | str | Time | Interval) or is_missing(it) for it in wanted.values):
            break
        if len(set(zip(*(map(label, it.values) for _, it in data[:size]), strict=True))) == len(wanted.values):
            return data[:size]
    return []


def _is_unread(given: Any, wanted: Any) -> bool:
    """Whether text may be a date or a number that was to be parsed. The name of a longer period is a label."""
    if isinstance(given, str) and isinstance(wanted, Time):
        return not (time := read_time(given)) or time.last_day() is None or given.isdecimal()
    return isinstance(given, str) and isinstance(wanted, int)
