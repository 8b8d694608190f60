"""Finds out how a column of one value for each group was computed, by computing it again from the supplied data."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import permutations, product
from typing import Any, NamedTuple

from ..checks.columns import Column, read
from ..checks.data import as_number, is_missing
from ..checks.labels import label
from ..protocol.codec import Table

MOST_BYTES, MOST_COLUMNS, MOST_TABLES = 1_000_000, 30, 3  # of the data that is tried
MISSING = {"", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None"}


def _variance(values: list[float], less: int) -> float:
    mean = sum(values) / len(values)
    return sum((it - mean) ** 2 for it in values) / (len(values) - less)


def _median(values: list[float]) -> float:
    ranked = sorted(values)
    return (ranked[len(values) // 2] + ranked[(len(values) - 1) // 2]) / 2


# By the words for it in a hint, what each does to the known values of a group, and pandas' name for it.
OF_NUMBERS: dict[str, tuple[Callable[[list[Any]], float], str]] = {
    "mean": (lambda it: sum(it) / len(it), "mean"),
    "median": (_median, "median"),
    "sum": (sum, "sum"),
    "least value": (min, "min"),
    "greatest value": (max, "max"),
    "sample standard deviation": (lambda it: _variance(it, 1) ** 0.5, "std"),
    "population standard deviation": (lambda it: _variance(it, 0) ** 0.5, "std"),
    "sample variance": (lambda it: _variance(it, 1), "var"),
    "population variance": (lambda it: _variance(it, 0), "var"),
}
SIZE, COUNT, DISTINCT = "number of rows", "number of known values", "number of distinct values"
AGGREGATES = OF_NUMBERS | {COUNT: (len, "count"), DISTINCT: (lambda it: len(set(it)), "nunique"), SIZE: (len, "size")}


class SuppliedTable(NamedTuple):
    """A table in which a missing value is None. In a join of two, `repeated` has the rows after a row's first match."""

    headings: list[Any]
    rows: list[tuple[Any, ...]]
    repeated: list[tuple[Any, ...]]


class Recipe(NamedTuple):
    """How a column was computed."""

    rows: str  # which were used: a key of `_selections`
    aggregate: str
    column: Any  # None for the number of rows


def supplied(files: Mapping[str, bytes], arguments: Iterable[Table]) -> list[SuppliedTable]:
    """The tables among a call's arguments, or else the CSV files; and then each join of two of those."""
    tables = [_from_table(it) for it in arguments if it.columns and len(it.index) * len(it.columns) < MOST_BYTES / 5]
    small = [data for name, data in files.items() if name.endswith((".csv", ".tsv")) and len(data) < MOST_BYTES]
    tables = [it for it in tables or map(_from_file, small[:MOST_TABLES]) if 0 < len(it.headings) <= MOST_COLUMNS]
    return [*tables, *(joined for pair in permutations(tables[:MOST_TABLES], 2) if (joined := _joined(*pair)))]


def _from_table(table: Table) -> SuppliedTable:
    columns = read(table, table).all
    cells = ([None if is_missing(it) else label(it) for it in column.values] for column in columns)
    return SuppliedTable([it.name for it in columns], list(zip(*cells, strict=True)), [])


@lru_cache(MOST_TABLES)
def _from_file(data: bytes) -> SuppliedTable:
    def cell(text: str) -> Any:
        try:
            return None if text in MISSING else float(text)
        except ValueError:
            return text

    text = data.decode("utf-8-sig", "replace")
    try:
        lines = csv.reader(io.StringIO(text, newline=""), delimiter=max(",;\t", key=text.partition("\n")[0].count))
        headings = next(lines, [])
        return SuppliedTable(headings, [tuple(map(cell, it)) for it in lines if len(it) == len(headings)], [])
    except csv.Error:
        return SuppliedTable([], [], [])


def _joined(left: SuppliedTable, right: SuppliedTable) -> SuppliedTable | None:
    """The rows of the longer table with what the shorter says of them, if the two share one column."""
    shared = [it for it in left.headings if it in right.headings]
    if len(shared) != 1 or len(left.rows) < len(right.rows):
        return None
    here, there, matches = left.headings.index(shared[0]), right.headings.index(shared[0]), defaultdict(list)
    for row in right.rows:
        matches[row[there]].append(row[:there] + row[there + 1 :])
    if sum(len(matches[row[here]]) for row in left.rows) > 5 * len(left.rows):
        return None
    first = [row + other for row in left.rows for other in matches[row[here]][:1]]
    repeated = [row + other for row in left.rows for other in matches[row[here]][1:]]
    return SuppliedTable([*left.headings, *(it for it in right.headings if it != shared[0])], first, repeated)


def beside(columns: list[Column], tables: list[SuppliedTable]) -> list[Column]:
    """The other columns of the supplied rows that these are, if one of them tells those rows apart."""
    for data, column in product(tables, columns):
        if column.name in data.headings:
            rows = {row[data.headings.index(column.name)]: row for row in data.rows}
            if len(rows) == len(data.rows) and all(label(it) in rows for it in column.values):
                others = [
                    (at, name) for at, name in enumerate(data.headings) if name not in [it.name for it in columns]
                ]
                return [Column(name, [rows[label(it)][at] for it in column.values]) for at, name in others]
    return []


def _selections(data: SuppliedTable) -> dict[str, list[tuple[Any, ...]]]:
    """The rows that a student may have used, by a name. One that changes nothing is left out."""
    rows, found = data.rows, {}
    options = {
        "all": rows,
        "joined": rows + data.repeated,
        "distinct": list(dict.fromkeys(rows)),
        "complete": [row for row in rows if None not in row],
        "zeros": [tuple(0.0 if it is None else it for it in row) for row in rows],
    }
    gaps = [at for at in range(len(data.headings)) if any(row[at] is None for row in rows)]
    options |= {f"complete {at}": [row for row in rows if row[at] is not None] for at in gaps[:5]}
    for name, chosen in options.items():
        if name == "all" or chosen != rows:
            found[name] = chosen
    return found


class Grouped:
    """The data, grouped by the columns that hold a table's labels."""

    def __init__(self, data: SuppliedTable, keys: list[Column]) -> None:
        self.data, self.groups = data, dict[str, dict[Any, list[tuple[Any, ...]]]]()
        places = [self._place(key) for key in keys]
        for name, rows in _selections(data).items() if places and None not in places else ():
            self.groups[name] = defaultdict(list)
            for row in rows:
                self.groups[name][tuple(row[at or 0] for at in places)].append(row)

    def _place(self, key: Column) -> int | None:
        if key.name in self.data.headings:
            return self.data.headings.index(key.name)
        labels = set(map(label, key.values))
        places = [at for at in range(len(self.data.headings)) if labels <= {row[at] for row in self.data.rows}]
        return places[0] if len(places) == 1 else None

    def recipes(self, keys: list[Column], values: list[Any]) -> Iterator[Recipe]:
        """Every recipe that gives these values for these labels."""
        labels = list(zip(*([None if is_missing(it) else label(it) for it in key.values] for key in keys), strict=True))
        numbers = [as_number(it) for it in values]
        for rows, groups in self.groups.items():
            members = [groups.get(it, []) for it in labels]
            if all(_equal(len(group), number) for group, number in zip(members, numbers, strict=True)):
                yield Recipe(rows, SIZE, None)
            for at, column in enumerate(self.data.headings):
                possible = [it for it in AGGREGATES if it != SIZE]
                for group, number in zip(members, numbers, strict=True):
                    known = [row[at] for row in group if row[at] is not None]
                    if not (possible := [it for it in possible if _equal(_computed(it, known), number)]):
                        break
                yield from (Recipe(rows, it, column) for it in possible)


def _computed(aggregate: str, values: list[Any]) -> Any:
    try:
        return AGGREGATES[aggregate][0](values)
    except (ArithmeticError, ValueError, LookupError):
        return math.nan
    except TypeError:  # it is not a column of numbers
        return None


def _equal(first: Any, second: Any) -> bool:
    if not isinstance(first, int | float) or not isinstance(second, float):
        return False
    return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-12) or (first != first and second != second)
