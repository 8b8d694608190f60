"""Reads a DataFrame, Series or dict as columns, some of which are keys, and pairs the columns of two."""

from dataclasses import dataclass
from typing import Any

from bayesgrade.checks.data import as_mapping, as_sequence
from bayesgrade.checks.labels import label, respelt
from bayesgrade.checks.rows import pair_equal
from bayesgrade.kernel.inside.codec import Table

COUNTS = ("count", "proportion")  # what `value_counts` names its result
OLD_NUMBERS = ("index", "level_0", "level_1")  # what `reset_index` names the row numbers that it keeps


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
    numbers: Column | None  # or else the row numbers
    data: list[Column]
    is_series: bool
    size: int


Pair = tuple[Column, Column]  # the given column and the wanted one


def read(value: Table | dict[Any, Any], other: Any, split: bool = True) -> Columns:
    """`other` is what the value will be compared with. `split` makes a key of each part of tuple labels."""
    table = _as_table(value, other)
    index = [label(it) for it in table.index]
    lengths = {len(it) if isinstance(it, tuple) else 0 for it in index}
    levels = [list(it) for it in zip(*index, strict=True)] if split and len(lengths) == 1 < max(lengths) else [index]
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
    if table.columns is not None:  # a matrix has no headings, and its rows have their places
        return not index.values or not table.columns or not all(type(name) is int for name in table.columns)
    first = index.values[0] if index.values else 0
    counts_up = first > 0 and len(index.values) > 1 and index.values == list(range(first, first + len(index.values)))
    return label(table.name) not in COUNTS and not (table.name is None and counts_up)


def _heading(name: Any) -> Any:
    """Beside headings of several levels, `reset_index` pads a key's name with empty text."""
    name = label(name)
    return name[0] if isinstance(name, tuple) and len(name) > 1 and set(name[1:]) == {""} else name


def _repeats(key: Column, column: Column) -> bool:
    return key.name in (None, column.name) and all(
        a == label(b) for a, b in zip(key.values, column.values, strict=True)
    )


def _as_table(value: Table | dict[Any, Any], other: Any) -> Table:
    """In the form of the other: a dict as a Series or a DataFrame, and a DataFrame of one row as a Series."""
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
    """A dict of columns or of rows, if it has some of the other's headings."""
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
    mine, theirs = [*got.keys, *got.data], [*want.keys, *want.data]
    order, pairs = [want.numbers, *theirs], list[Pair]()

    def take(given: Column, wanted: Column) -> None:
        pairs.append((given, wanted))
        for columns, column in ((mine, given), (theirs, wanted)):
            if column in columns:
                columns.remove(column)

    # The name of a Series is not a heading.
    first, second = (it.data * (not it.is_series) + [k for k in it.keys if k.name is not None] for it in (got, want))
    names = [it.name for it in second]
    for wanted_at, given_at in pair_equal(respelt([it.name for it in first], names), names).items():
        take(first[given_at], second[wanted_at])
    # A key under another name, or none, is known by its labels.
    for key in [it for it in want.keys if it in theirs]:
        if partner := _partner(key, got, mine, pairs, side=0):
            take(partner, key)
    for key in [it for it in got.keys if it in mine]:
        if partner := _partner(key, want, theirs, pairs, side=1):
            take(key, partner)
    for table, others, side in ((got, theirs, 1), (want, mine, 0)):
        numbers = table.numbers
        if numbers and not _used(numbers, pairs) and len(others) > table.is_series:
            holders = [it for it in others if it.is_whole and sorted(it.values) == sorted(numbers.values)]
            if holders and (table.is_series or not numbers.is_reset) and holders[0].name not in OLD_NUMBERS:
                take(*((numbers, holders[0]) if side else (holders[0], numbers)))
    mine, theirs = (
        [it for it in columns if not _is_spare(it, table)] for columns, table in ((mine, got), (theirs, want))
    )
    given, wanted = ([it for it in columns if not it.is_key] for columns in (mine, theirs))
    if (got.is_series or want.is_series) and given and wanted:
        take(*next(((a, b) for a in given for b in wanted if a.name == b.name), (given[-1], wanted[-1])))
    if want.numbers and want.numbers.is_reset and not _used(want.numbers, pairs):
        mine = [it for it in mine if not it.is_key]  # the solution has no labels to hold these against
    return sorted(pairs, key=lambda pair: order.index(pair[1])), mine, theirs


def _partner(key: Column, table: Columns, free: list[Column], pairs: list[Pair], side: int) -> Column | None:
    """The column of `table` that shares most labels with the key. `side` is 0 if the table is the given one."""
    labels = set(key.values)

    def shared(column: Column) -> int:
        return len(labels & set(respelt([label(it) for it in column.values], key.values)))

    options = [it for it in free if it.is_key or (not table.is_series and shared(it))]
    if options:
        return max(options, key=shared) if len(options) > 1 else options[0]
    if not table.numbers or _used(table.numbers, pairs) or (table.is_series and len(pairs) > 0):
        return None
    if side == 0:
        return table.numbers if key.is_whole and not (key.name is None and pairs and _has_key(pairs)) else None
    # The solution's numbers are labels if the student's are the same ones, or if they belong to no DataFrame's rows.
    is_bare = table.is_series and table.data[0].name is None
    return table.numbers if key.is_whole and (is_bare or labels == set(table.numbers.values)) else None


def _has_key(pairs: list[Pair]) -> bool:
    return any(column.is_key for pair in pairs for column in pair)


def _used(column: Column, pairs: list[Pair]) -> bool:
    return any(column in pair for pair in pairs)


def _is_spare(column: Column, table: Columns) -> bool:
    """Row numbers that `reset_index` left as a column, or `groupby` as a level."""
    if column.is_key:
        return column.name is None and len(table.keys) > 1 and column.is_whole and not table.is_series
    return column.name in OLD_NUMBERS and not table.is_series and column.is_whole
