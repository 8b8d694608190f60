"""The rows and cells in which a table differs from the solution's, and a small view of them for feedback."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

from ..protocol.codec import Table
from ..protocol.times import Time
from ..result import RowView, TableView
from ..text import count, printable, shorten
from .align import Matched
from .base import Check
from .columns import Column, Pair, read
from .data import SHOWN, is_missing, show
from .labels import label
from .memo import remembered
from .values import Close

MOST_ROWS, MOST_COLUMNS, WIDEST = 6, 6, 32  # shown
MOST_WRONG = 1000  # cells of a column that are looked for


@dataclass
class Difference:
    check: Close
    matched: Matched

    @cached_property
    def wrong(self) -> dict[Pair, list[int]]:
        """For each column with wrong cells, the solution's rows that have them."""
        it, rows, found = self.matched, sorted(self.matched.found), {}
        for pair, given, wanted in zip(it.data, it.given, it.wanted, strict=True):
            cells = self.check.wrong_cells([given[it.found[row]] for row in rows], [wanted[row] for row in rows], str)
            unparsed = [row for row in rows if isinstance(wanted[row], Time) and isinstance(given[it.found[row]], str)]
            if wrong := unparsed[:MOST_WRONG] or [rows[at] for at, _ in islice(cells, MOST_WRONG)]:
                found[pair] = wrong
        return found

    @property
    def has_other_columns(self) -> bool:
        return bool(self.matched.extra or self.matched.missing)


@remembered(2, unchanging=3)  # the finding, the hint and the students' view each need it
def difference(check: Check, got: Any, want: Any) -> Difference | None:
    """None unless both are tables or dicts that are compared by their labels."""
    if isinstance(check, Close) and isinstance(got, Table | dict) and isinstance(want, Table | dict):
        return Difference(check, check.matched(got, want))
    return None


def is_shown_as_table(value: Any) -> bool:
    """A dict is, if it is too long to be written out."""
    return isinstance(value, Table) or (isinstance(value, dict) and len(value) > SHOWN)


def own_view(got: Table | dict[Any, Any]) -> TableView:
    """The first rows of the student's table. Nothing in it depends on the solution."""
    table = read(got, got if isinstance(got, Table) else {}, split=False)
    columns = table.all if table.keys or not table.is_series or not table.numbers else [table.numbers, *table.data]
    rows = [_row("yours", "", columns[:MOST_COLUMNS], row) for row in range(min(table.size, MOST_ROWS - 1))]
    size = count(table.size, "row") + ("" if table.is_series else f" and {count(len(table.data), 'column')}")
    return TableView(
        caption=f"Your answer has {size}.", headings=list(map(_heading, columns[:MOST_COLUMNS])), rows=rows
    )


def difference_view(found: Difference) -> TableView | None:
    """Some rows of each kind of fault, with the labels and the columns at fault first."""
    it = found.matched
    if found.has_other_columns:
        return _columns_view(it)
    telling = _telling(it)
    pairs = _shown([*it.keys, *it.data], it.keys or it.data[:1], [*found.wrong, *(it[0] for it in telling)])
    mine, theirs = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    changed = sorted({row for rows in found.wrong.values() for row in rows})
    kinds: list[list[list[RowView]]] = [[], [], []]
    for row in changed[:MOST_ROWS]:
        marked = [at for at, pair in enumerate(pairs) if row in found.wrong.get(pair, ())]
        kinds[0].append([_row("yours", "", mine, it.found[row], marked), _row("expected", "", theirs, row, marked)])
    for side, role, note, odd in ((0, "yours", "extra", it.spare), (1, "expected", "missing", it.lacking)):
        for row in odd[:MOST_ROWS]:
            marked = [at for at, pair in enumerate(pairs) if (pair, side, row) in telling]
            kinds[1 + side].append([_row(role, note, [pair[side] for pair in pairs], row, marked)])
    most = "at least " * any(len(rows) == MOST_WRONG for rows in found.wrong.values())
    numbers = [
        (len(changed), f"{most}{{}} with wrong values"),
        (len(it.spare), "{} extra"),
        (len(it.lacking), "{} missing"),
    ]
    told = ", ".join(text.format(f"{number:,}") for number, text in numbers if number)
    caption = f"Rows: {told}. Yours has {len(it.mine):,} in all, and should have {len(it.theirs):,}."
    caption = caption if it.spare or it.lacking else f"Rows: {told}, of {len(it.theirs):,}."
    if not told:
        moved = [row for row in range(len(it.theirs)) if it.found[row] != row][: MOST_ROWS // 2]
        kinds = [
            [[_row(role, f"row {row + 1:,}", columns, row) for row in moved]]
            for role, columns in (("yours", mine), ("expected", theirs))
        ]
        caption = "The first rows that are out of order."
    chosen = [id(group) for groups in zip_longest(*kinds) for group in groups if group][:MOST_ROWS]
    rows = [row for groups in kinds for group in groups if id(group) in chosen for row in group]
    caption += " Only some are shown." * (len(chosen) < sum(number for number, _ in numbers))
    caption += _left_out(len(it.keys) + len(it.data) - len(pairs))
    return TableView(caption=caption, headings=[_heading(it) for it in theirs], rows=rows) if rows and pairs else None


def _telling(it: Matched) -> list[tuple[Pair, int, int]]:
    """The column, side and row of cells that set an extra or a missing row apart from every row that both have.

    They hold a missing value, or one value that all such rows share.
    """
    cells = []
    for side, odd, both in ((0, it.spare, it.found.values()), (1, it.lacking, it.found)):
        for pair in it.data if odd and both else []:
            values = pair[side].values
            known, is_shared = (
                {label(values[row]) for row in both},
                len({label(values[row]) for row in odd}) == 1 < len(odd),
            )
            rows = [row for row in odd[:MOST_ROWS] if is_shared or is_missing(values[row])]
            cells += [(pair, side, row) for row in rows if label(values[row]) not in known]
    return cells


def _columns_view(it: Matched) -> TableView | None:
    """The first rows of both tables, with the columns that only one of them has."""
    nothing = Column(None, [])
    odd = [
        pair
        for two in zip_longest(((nothing, c) for c in it.missing), ((c, nothing) for c in it.extra))
        for pair in two
        if pair
    ]
    pairs = _shown([*it.keys, *it.data, *odd], it.keys or it.data[:1], odd)
    rows = []
    for side, role, places in ((0, "yours", it.mine), (1, "expected", it.theirs)):
        marked = [at for at, pair in enumerate(pairs) if pair[1 - side] is nothing]
        rows += [_row(role, "", [pair[side] for pair in pairs], row, marked) for row in range(min(2, len(places)))]
    told = ", ".join(
        f"{len(columns)} {word}" for columns, word in ((it.extra, "extra"), (it.missing, "missing")) if columns
    )
    caption = (
        f"Columns: {told}. These are the first rows.{_left_out(len(it.keys) + len(it.data) + len(odd) - len(pairs))}"
    )
    headings = [_heading(mine if theirs is nothing else theirs) for mine, theirs in pairs]
    return TableView(caption=caption, headings=headings, rows=rows) if rows else None


def _shown(pairs: list[Pair], labels: list[Pair], at_fault: list[Pair]) -> list[Pair]:
    chosen = list(dict.fromkeys([*labels[:3], *at_fault, *pairs]))[:MOST_COLUMNS]
    return [pair for pair in pairs if pair in chosen]


def _left_out(columns: int) -> str:
    return f" {count(columns, 'column')} {'is' if columns == 1 else 'are'} left out." if columns else ""


def _row(role: Any, note: str, columns: list[Column], row: int, marked: Sequence[int] = ()) -> RowView:
    cells = [_cell(column.values[row]) if row < len(column.values) else "" for column in columns]
    return RowView(role=role, note=note, cells=cells, marked=list(marked))


def _heading(column: Column) -> str:
    return _cell(column.name) if column.name is not None else "label" if column.is_key else "value"


def _cell(value: Any) -> str:
    """Text has quotes only where it would mislead without them, as " North" or "12" would."""
    if isinstance(value, str) and value.isprintable() and value == " ".join(value.split()) != "NaN":
        is_number = value.lstrip("+-").replace(".", "", 1).isdigit()
        return shorten(printable(value if value and not is_number else repr(value)), WIDEST)
    return "NaN" if is_missing(value) else shorten(printable(show(value, WIDEST).removesuffix(" 00:00:00")), WIDEST)
