"""Diagnoses of wrong tables. Each rests on the rows that differ, and most on the student's code as well."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ..checks import Check
from ..checks.align import Matched
from ..checks.columns import Column
from ..checks.data import as_number, is_missing
from ..checks.difference import Difference, difference
from ..checks.labels import label
from ..checks.order import direction
from ..checks.values import Close, SameSet
from ..protocol.codec import Table, decode, encode
from ..protocol.plan import roots
from ..protocol.times import Time, read_time
from . import aggregates
from .aggregates import DROPPED, JOINED, JOINS
from .attempt import Attempt, Diagnosis
from .behind import CodeBehind
from .context import Context
from .groups import SuppliedTable, beside, supplied

FEWEST_ROWS = 3  # that are right, to show what the wrong ones do not share with them
MOST_CASES = 5
SORTS = ("sort_values", "sort_index", "nlargest", "nsmallest", "sorted")
# They describe the student's own work, and hold no value. A column is named only as the solution or the data name it.
HARMLESS = {
    *("rows_dropped", "group_dropped", "missing_kept", "join_drops", "join_repeats", "rows_repeated", "repeats_kept"),
    *("boundary", "aggregate", "wrong_column", "wrong_groups", "count_skips", "zero_for_missing", "share_of_what"),
    *("unsorted", "sorted_backwards", "sorted_by_other", "wrong_end", "ranking_length", "table_transposed"),
    "unparsed",
}
CONVERTING = {"percent_for_share", "share_for_percent", "count_for_share", "share_for_count", "missing_for_zero"}


def diagnose(attempt: Attempt, context: Context) -> Diagnosis | None:
    names = roots(attempt.question.plan)
    code = CodeBehind(context, (names[step] for check in attempt.failing for step in check.steps))
    first = _of_case(attempt, attempt.failing[0], code)
    others = (_of_case(attempt, check, code) for check in attempt.failing[1:MOST_CASES])
    if not first or not all(it and it.name == first.name for it in others):
        return None
    return first if len(first.lines) < 2 else replace(first, lines=())  # which of them is at fault is not known


def _of_case(attempt: Attempt, check: Check, code: CodeBehind) -> Diagnosis | None:
    got, want = attempt.got(check), attempt.want(check)
    if not isinstance(got, Table) and not isinstance(want, Table):
        return _order_of_labels(attempt, got, want, code)
    if not (found := difference(Close(None, ordered=False) if isinstance(check, SameSet) else check, got, want)):
        return None
    it = found.matched
    if found.has_other_columns:
        return _transposed(check, got, want)
    if not found.wrong and not it.spare and not it.lacking:
        return _order(it, code)
    given = [value for step in check.steps for value in attempt.arguments(step) if hasattr(value, "columns")]
    data = supplied(attempt.files, [decode(encode(value)) for value in given])
    if not found.wrong and (cause := _rows(it, data, code) or (_ranking(it, code) if found.check.ordered else None)):
        return cause
    return (
        _unparsed(it)
        or aggregates.by_values(found, code)
        or aggregates.by_recipes(found, data, code)
        or _group_dropped(it, code)
        or _other_groups(it, data, code)
        or _bin_edges(found, data, code)
    )


def _order_of_labels(attempt: Attempt, got: Any, want: Any, code: CodeBehind) -> Diagnosis | None:
    """For a case that lists the labels of a table, which another case has found to be right."""
    for check in attempt.counted if isinstance(got, list) and isinstance(want, list) else []:
        tables = attempt.got(check), attempt.want(check)
        if all(isinstance(it, Table) for it in tables) and label([it.index for it in tables]) == label([got, want]):
            found = None if attempt.fault(check) else difference(check, *tables)
            return _order(found.matched, code) if found else None
    return None


def _unparsed(it: Matched) -> Diagnosis | None:
    for given, wanted in it.data:
        mine, theirs = ([value for value in column.values if not is_missing(value)] for column in (given, wanted))
        if mine and theirs and all(isinstance(value, str) for value in mine) and None not in map(_rank, theirs):
            is_time = isinstance(theirs[0], Time)
            if (
                all(read_time(text) if is_time else re.search(r"\d", text) for text in mine[:100])
                and not it.want.is_series
            ):
                return Diagnosis(
                    "unparsed", f"Your column `{wanted.name}` holds text, and not {'dates' if is_time else 'numbers'}."
                )
    return None


def _bin_edges(found: Difference, data: list[SuppliedTable], code: CodeBehind) -> Diagnosis | None:
    """The table has a row for each supplied one, and just those are wrong whose value is an edge given to `cut`."""
    it, lines = found.matched, code.using("cut")
    if not lines or it.spare or it.lacking or len(found.wrong) != 1:
        return None
    [wrong] = map(set, found.wrong.values())
    lists = [part.elts for _, part in code.parts if isinstance(part, ast.List | ast.Tuple)]
    edges = {_rank(item.value) for items in lists for item in items if isinstance(item, ast.Constant)} - {None}
    for column in (column for one in data if len(one.rows) == len(it.theirs) for column in zip(*one.rows, strict=True)):
        values = {column[row] for row in wrong}
        if values <= edges and wrong == {row for row, value in enumerate(column) if value in values}:
            return Diagnosis(
                "boundary", "Only values on the edge of a bin are wrong. Which side should they go to?", lines
            )
    return None


def _transposed(check: Check, got: Any, want: Any) -> Diagnosis | None:
    if isinstance(got, Table) and got.columns and len(got.index) <= 100:
        turned = Table(got.columns, got.index, [list(row) for row in zip(*got.values, strict=True)])
        if turned.columns and not check.judge(turned, want):
            return Diagnosis("table_transposed", "Your rows and columns are the wrong way round.")
    return None


def _order(it: Matched, code: CodeBehind) -> Diagnosis | None:
    """The rows are right, but the solution's are sorted by a column."""
    pairs, lines = [*it.data, *it.keys], code.using(*SORTS)
    ranked = [(given, wanted) for given, wanted in pairs if direction(wanted.values)]
    if not ranked or len(it.theirs) < FEWEST_ROWS or any(direction(a.values) == direction(b.values) for a, b in ranked):
        return None
    if any(direction(given.values) for given, _ in ranked):
        return Diagnosis("sorted_backwards", "Your rows are sorted in the opposite direction.", lines)
    if lines and (others := [wanted for given, wanted in pairs if direction(given.values)]):
        by = "their labels" if others[0].is_key or others[0].name is None else f"`{others[0].name}`"
        return Diagnosis("sorted_by_other", f"Your rows are in order of {by}. What should they be sorted by?", lines)
    advice = "Your rows are not sorted as the task asks."
    for node in code.context.nodes:
        match node:
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "sort_values"))) if name in code.names:
                advice = "Your rows are not sorted as the task asks. `sort_values` gives a new table, so assign it."
    return None if lines else Diagnosis("unsorted", advice)


def _ranking(it: Matched, code: CodeBehind) -> Diagnosis | None:
    """The solution has the first rows of a ranking, and the student has more, fewer, or those from its other end."""
    for given, wanted in it.data:
        mine, theirs = ([_rank(value) for value in column.values] for column in (given, wanted))
        if not (way := direction(wanted.values)) or None in mine + theirs or not mine:
            continue
        if len(mine) != len(theirs) and all(it.found.get(row) == row for row in range(min(len(mine), len(theirs)))):
            word = "many" if it.spare else "few"
            advice = f"Your ranking begins as it should, but has too {word} rows."
            return Diagnosis("ranking_length", advice, code.using("head", "nlargest", "nsmallest"))
        is_beyond = min(way * value for value in mine) > max(way * value for value in theirs)
        if len(mine) == len(theirs) >= FEWEST_ROWS and is_beyond and direction(given.values) == -way:
            advice = "Your rows are sorted in the opposite direction, so they come from the wrong end of the ranking."
            return Diagnosis("wrong_end", advice, code.using(*SORTS))
    return None


def _rows(it: Matched, data: list[SuppliedTable], code: CodeBehind) -> Diagnosis | None:
    """Some rows are extra or missing, and all the others are right."""
    pairs = [*it.keys, *it.data]
    mine, theirs = ([pair[side] for pair in pairs] for side in (0, 1))
    if cause := _repeats(it, mine, theirs, code):
        return cause
    if len(it.found) < FEWEST_ROWS or (it.spare and it.lacking):
        return None
    columns, odd, right = (
        (mine, it.spare, list(it.found.values())) if it.spare else (theirs, it.lacking, list(it.found))
    )
    columns = [*columns, *beside(columns, data)]
    if cause := _boundary(columns, odd, right, code):
        return cause
    whole = [column for column in columns if not any(is_missing(column.values[row]) for row in right)]
    if not all(any(is_missing(column.values[row]) for column in whole) for row in odd):
        return None
    if it.spare:
        return Diagnosis("missing_kept", "Each of your extra rows has a missing value in the data. Should it be kept?")
    if lines := code.using("dropna"):
        return Diagnosis("rows_dropped", DROPPED, lines)
    if cause := _group_dropped(it, code):
        return cause
    if lines := _inner_joins(code):
        return Diagnosis("join_drops", "Your join drops the rows that have no match in the other table.", lines)
    return Diagnosis("rows_dropped", DROPPED)


def _inner_joins(code: CodeBehind) -> list[Any]:
    """The lines that merge, if none of them keeps rows that have no match."""
    return [] if code.using("left", "outer", "right") else code.using("merge")


def _group_dropped(it: Matched, code: CodeBehind) -> Diagnosis | None:
    is_unnamed = all(any(is_missing(wanted.values[row]) for _, wanted in it.keys) for row in it.lacking)
    lines = code.using("groupby", "value_counts", "pivot_table", "crosstab")
    if it.lacking and not it.spare and is_unnamed and lines and not code.using("dropna"):
        return Diagnosis(
            "group_dropped", "Grouping leaves out the rows whose label is missing, unless it is told not to.", lines
        )
    return None


def _other_groups(it: Matched, data: list[SuppliedTable], code: CodeBehind) -> Diagnosis | None:
    """The two tables have no label in common, and theirs are two different columns of the data."""
    mine, theirs = ({pair[side].name for pair in it.keys} for side in (0, 1))
    if it.found or len(others := mine - theirs) != 1 or not any(mine | theirs <= set(one.headings) for one in data):
        return None
    advice = f"Your rows are labelled by `{others.pop()}`. What does the task ask you to group by?"
    return Diagnosis("wrong_groups", advice, code.using("groupby", "value_counts"))


def _repeats(it: Matched, mine: list[Column], theirs: list[Column], code: CodeBehind) -> Diagnosis | None:
    """Each extra row repeats a right one: in every column, or after a join in a column that tells rows apart."""

    def repeat(columns: list[Column]) -> bool:
        rows = list(zip(*(map(label, column.values) for column in columns), strict=True))
        return {rows[row] for row in it.spare} <= {rows[row] for row in it.found.values()}

    if not it.spare or not mine:
        return None
    is_whole, joins = repeat(mine), code.using(*JOINS)
    if is_whole and (not joins or code.using("concat")):
        return None if it.lacking else Diagnosis("rows_repeated", "Some of your rows appear more than once.")
    unique = [
        given
        for given, wanted in zip(mine, theirs, strict=True)
        if len(set(map(label, wanted.values))) == len(it.theirs)
    ]
    if joins and (is_whole or (len(it.found) >= FEWEST_ROWS and unique and repeat(unique))):
        return Diagnosis("join_repeats", JOINED, joins)
    return None


def _boundary(columns: list[Column], odd: list[int], right: list[int], code: CodeBehind) -> Diagnosis | None:
    """The rows at fault share one value, beyond those of all right rows, and the code compares with that value."""
    for column in columns:
        edge, *more = {_rank(column.values[row]) for row in odd}
        others = [value for row in right if (value := _rank(column.values[row])) is not None]
        if edge is None or more or not others or min(others) <= edge <= max(others):
            continue
        if lines := code.lines(_compares_with(edge, code)):
            advice = "The rows at fault all lie exactly on the limit in your condition. Should the limit itself count?"
            return Diagnosis("boundary", advice, lines)
    return None


def _compares_with(edge: Any, code: CodeBehind) -> Callable[[ast.AST], bool]:
    constants = {ast.unparse(it.targets[0]): it.value for _, it in code.parts if isinstance(it, ast.Assign)}

    def is_edge(node: ast.AST) -> bool:
        match constants.get(node.id) if isinstance(node, ast.Name) else node:
            case ast.Constant(str(text)):
                return _rank(read_time(text[:40])) == edge
            case ast.Constant(number):
                return _rank(number) == edge
        return False

    def fits(node: ast.AST) -> bool:
        match node:
            case ast.Compare(left, _, rest):
                return any(map(is_edge, [left, *rest]))
            case ast.Call(ast.Attribute(attr="between" | "gt" | "ge" | "lt" | "le"), limits):
                return any(map(is_edge, limits))
            case ast.Call(ast.Attribute(attr="query"), [ast.Constant(str(text))]):
                return edge in map(float, re.findall(r"[<>]=?\s*(-?\d+(?:\.\d+)?)", text))
        return False

    return fits


def _rank(value: Any) -> Any:
    """A number or a time as something that can be put in order; otherwise None."""
    if is_missing(value) or isinstance(value, complex):
        return None
    return value.ns if isinstance(value, Time) else as_number(value)
