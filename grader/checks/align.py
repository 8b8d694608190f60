"""Matches each entry of an answer to one of the solution's. Checks, hints and charts all use this one matching."""

from dataclasses import dataclass, field
from typing import Any

from ..protocol.codec import Table
from .base import Fault
from .columns import Column, Columns, Pair, leading_keys, pair_columns, read
from .data import as_number, as_sequence, show
from .labels import label, respelt, same_times
from .order import Agree, is_in_order, is_sorted
from .rows import Allowed, pair_equal, pair_rows


@dataclass(frozen=True)
class AlignOptions:
    ordered: bool | None
    sparse: bool
    allowed: Allowed
    agree: Agree
    unlabelled: bool


@dataclass
class Aligned:
    """The answer and the solution's value as columns of equal length, with the rows in the solution's order."""

    rows: list[Any]  # what to call each row
    headings: list[Any] | None  # None for the one column of a Series, dict or list
    got: list[list[Any]]
    want: list[list[Any]]
    places: list[int]  # where each row is in the student's answer
    in_order: bool = True  # also true if the order does not count


@dataclass
class Matched:
    """Two tables with their columns and rows paired as far as they can be. Rows are paired only if all columns are."""

    got: Columns
    want: Columns
    keys: list[Pair]
    data: list[Pair]
    mine: list[Any]  # each row's label
    theirs: list[Any]
    given: list[list[Any]] = field(default_factory=list)  # the values of each column in `data`
    wanted: list[list[Any]] = field(default_factory=list)
    found: dict[int, int] = field(default_factory=dict)  # the student's row for each of the solution's that has one
    spare: list[int] = field(default_factory=list)  # the student's other rows
    lacking: list[int] = field(default_factory=list)  # the solution's other rows
    extra: list[Column] = field(default_factory=list)
    missing: list[Column] = field(default_factory=list)


def align(got: Any, want: Any, options: AlignOptions, where: str = "") -> Aligned | Fault | None:
    """The matched entries, or a fault if the labels differ. None means that entries are compared by position."""
    if isinstance(got, dict) and isinstance(want, dict) and got.keys() == want.keys() and not options.ordered:
        places = {key: place for place, key in enumerate(got)}
        given, wanted = same_times([got[key] for key in want], list(want.values()))
        return Aligned(list(want), None, [given], [wanted], [places[key] for key in want])
    if isinstance(got, Table | dict) and isinstance(want, Table | dict):
        return _tables(got, want, options, where)
    if as_sequence(got) is None or as_sequence(want) is None:
        return None
    return _sequences(got, want, options, where)


def _sequences(got: Any, want: Any, options: AlignOptions, where: str) -> Aligned | Fault | None:
    """Aligns two lists or arrays, or one of those with a table."""
    table = next((read(it, it) for it in (got, want) if isinstance(it, Table)), None)
    if table is None and options.ordered is not False:
        return None
    given, wanted = list(as_sequence(got)), list(as_sequence(want))
    keys = table.keys if table else []
    # An answer without labels cannot match labels that are names, since names have no order.
    for key in keys if isinstance(want, Table) and not options.unlabelled else []:
        if key.name is not None and any(isinstance(it, str) for it in key.values):
            return Fault("keys", f"Your answer{where} has no labels, but should be labelled by {show(key.name, 80)}.")
    if len(given) != len(wanted) or options.agree(given, wanted):
        return None
    rows = list(range(len(wanted)))
    if len(keys) == 1 and keys[0].is_whole and sorted(keys[0].values) == rows and not options.ordered:
        mine, theirs = (keys[0].values, rows) if isinstance(got, Table) else (rows, keys[0].values)
        places = list(pair_equal(mine, theirs).values())
        return Aligned(theirs, None, [[given[place] for place in places]], [wanted], places)
    if options.ordered is False:
        given, wanted = same_times(given, wanted)
        found = pair_rows([((), it) for it in given], [((), it) for it in wanted], options.allowed)
        spare, lacking = _unpaired(found, len(rows), len(rows))
        found |= dict(zip(lacking, spare, strict=True))
        places = [found[row] for row in rows]
        return Aligned(places, None, [[given[place] for place in places]], [wanted], places)
    return None


def _tables(got: Any, want: Any, options: AlignOptions, where: str) -> Aligned | Fault:
    it = match(got, want, options)
    if not it.mine and not it.theirs and (it.got.is_series or it.want.is_series):
        return Aligned([], None, [[]], [[]], [])
    if it.extra or it.missing:
        return _wrong_columns(it.extra, it.missing, where)
    mine, theirs = it.mine, it.theirs
    if it.spare or it.lacking:
        if it.data and not it.keys:
            mine, theirs = (list(zip(*x, strict=True)) if len(x) != 1 else x[0] for x in (it.given, it.wanted))
        noun = "row" if not it.want.is_series else "key" if it.keys else "value"
        return _wrong_rows(
            [mine[at] for at in it.spare[:1]], [theirs[at] for at in it.lacking[:1]], theirs, noun, where
        )
    places = [it.found[row] for row in range(len(theirs))]
    in_order = not options.ordered or is_in_order(mine == theirs, it.given, it.wanted, options.agree)
    rows = theirs if it.keys else [it.got.numbers.values[at] if it.got.numbers else at for at in places]
    headings = None if it.want.is_series else [column.name for _, column in it.data]
    return Aligned(rows, headings, [[column[at] for at in places] for column in it.given], it.wanted, places, in_order)


def match(got: Table | dict[Any, Any], want: Table | dict[Any, Any], options: AlignOptions) -> Matched:
    mine, theirs = read(got, want), read(want, got)
    if mine.is_series and theirs.is_series and len(mine.keys) != len(theirs.keys):
        mine, theirs = read(got, want, split=False), read(want, got, split=False)
    pairs, extra, missing = pair_columns(mine, theirs)
    if (extra or missing) and mine.is_series and theirs.is_series:  # their labels are of different sorts
        pairs = [(mine.numbers or mine.keys[0], theirs.numbers or theirs.keys[0]), (mine.data[0], theirs.data[0])]
    elif extra or missing:
        keys = [pair for pair in pairs if pair[0].is_key or pair[1].is_key]
        data, labels = [pair for pair in pairs if pair not in keys], _labels([], mine.size, theirs.size)
        return Matched(mine, theirs, keys, data, *labels, extra=extra, missing=missing)
    elif theirs.is_series and theirs.numbers and len(pairs) == 1:
        numbers = mine.numbers or Column(None, list(range(mine.size)), is_key=True)
        if _by_number((numbers, theirs.numbers), pairs[0], options):
            pairs.insert(0, (numbers, theirs.numbers))
    return _rows(mine, theirs, pairs, options)


def _wrong_columns(extra: list[Column], missing: list[Column], where: str) -> Fault:
    def called(column: Column) -> str:
        is_index = column.name is None and column.is_key
        return "row labels" if is_index else f"the column {show(column.name, 80)}"

    faults = [f"lacks {called(it)}" for it in missing[:1]] + [f"should not have {called(it)}" for it in extra[:1]]
    return Fault("keys", f"Your answer{where} {', and '.join(faults)}.")


def _by_number(numbers: Pair, values: Pair, options: AlignOptions) -> bool:
    """Whether a Series' row numbers identify its rows, and are not just left over from filtering or a reset."""
    (mine, theirs), (given, wanted) = numbers, values
    resets = mine.is_reset + theirs.is_reset
    same_column = wanted.name is not None and given.name == wanted.name  # both were taken from a DataFrame
    if len(mine.values) != len(theirs.values) or (options.ordered is False and (same_column or resets)):
        return False
    if sorted(mine.values) != sorted(theirs.values):
        return not same_column and not (resets and options.agree(given.values, wanted.values))
    # The same numbers in another order: one side may have been sorted and reset.
    was_sorted = (same_column or is_sorted(wanted.values)) and mine.values != theirs.values[::-1]
    return not (resets == 1 and (was_sorted or options.ordered) and options.agree(given.values, wanted.values))


def _rows(got: Columns, want: Columns, pairs: list[Pair], options: AlignOptions) -> Matched:
    keys = [pair for pair in pairs if pair[0].is_key or pair[1].is_key]
    data = [pair for pair in pairs if pair not in keys]
    if not keys and not want.is_series:
        keys = leading_keys(data)
        data = data[len(keys) :]
    mine, theirs = _labels(keys, got.size, want.size)
    values = [same_times(a.values, b.values, text=bool(want.keys) and want.is_series) for a, b in data]
    given, wanted = [list(it[0]) for it in values], [list(it[1]) for it in values]
    if options.sparse and keys and want.is_series:
        _add_zeros(mine, theirs, given[0], wanted[0])
    found = _paired(mine, theirs, given, wanted, options)
    if len(found) < len(theirs) and mine == theirs and 2 * sum(map(options.agree, given, wanted)) > len(wanted):
        found = {row: row for row in range(len(theirs))}  # most columns are in step, so other matches are by chance
    if len(found) < len(theirs):  # the remaining rows are wrong: pair them by label, so the message can say how
        spare, lacking = _unpaired(found, len(mine), len(theirs))
        more = pair_equal([mine[it] for it in spare], [theirs[it] for it in lacking])
        found |= {lacking[row]: spare[place] for row, place in more.items()}
    return Matched(got, want, keys, data, mine, theirs, given, wanted, found, *_unpaired(found, len(mine), len(theirs)))


def _labels(keys: list[Pair], given_size: int, wanted_size: int) -> tuple[list[Any], list[Any]]:
    """Each row's label on both sides, in the solution's spelling."""
    if not keys:
        return [()] * given_size, [()] * wanted_size
    theirs = [[label(it) for it in column.values] for _, column in keys]
    mine = [respelt([label(it) for it in key.values], known) for (key, _), known in zip(keys, theirs, strict=True)]
    return (mine[0], theirs[0]) if len(keys) == 1 else (list(zip(*mine, strict=True)), list(zip(*theirs, strict=True)))


def _add_zeros(mine: list[Any], theirs: list[Any], given: list[Any], wanted: list[Any]) -> None:
    known, present = set(theirs), set(mine)
    zeros = [key for key, value in zip(mine, given, strict=True) if key not in known and as_number(value) == 0]
    for keys, values, more in ((mine, given, [key for key in theirs if key not in present]), (theirs, wanted, zeros)):
        keys += more
        values += [0.0] * len(more)


def _paired(
    mine: list[Any], theirs: list[Any], given: list[Any], wanted: list[Any], options: AlignOptions
) -> dict[int, int]:
    if not wanted or (len(set(mine)) == len(mine) and len(set(theirs)) == len(theirs)):
        return pair_equal(mine, theirs)
    if mine == theirs and all(map(options.agree, given, wanted)):
        return {row: row for row in range(len(theirs))}
    rows = (list(zip(keys, zip(*it, strict=True), strict=True)) for keys, it in ((mine, given), (theirs, wanted)))
    return pair_rows(next(rows), next(rows), options.allowed)


def _unpaired(found: dict[int, int], given_size: int, wanted_size: int) -> tuple[list[int], list[int]]:
    used = set(found.values())
    return [it for it in range(given_size) if it not in used], [it for it in range(wanted_size) if it not in found]


def _wrong_rows(extra: list[Any], missing: list[Any], known: list[Any], noun: str, where: str) -> Fault:
    if not extra:
        return Fault("keys", f"Your answer{where} lacks the {noun} {show(missing[0], 80)}.")
    start = f"Your answer{where} has the {noun} {show(extra[0], 80)}"
    if label(extra[0]) in map(label, known):
        return Fault("keys", f"{start} too many times.")
    example = f" Keys look like {show(known[0], 80)}." if known and noun == "key" else ""
    return Fault("keys", f"{start}, which does not belong.{example}")
