"""Diagnoses of a table whose labels are right and whose values are not."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from ..checks.columns import Column, Pair
from ..checks.data import as_number, as_reals, is_missing
from ..checks.difference import Difference
from .attempt import Diagnosis
from .behind import CodeBehind
from .groups import AGGREGATES, COUNT, SIZE, Grouped, Recipe, SuppliedTable

JOINS = ("merge", "join")
FEWEST_GROUPS, MOST_GROUPS = 2, 2000
DROPPED = "Rows with a missing value are left out, although the task needs them."
ZEROS = "Missing values are treated as 0, but an unknown value is not a zero."
JOINED = "Your join repeats rows, since a key appears more than once in the table that you join."


def by_recipes(found: Difference, supplied: list[SuppliedTable], code: CodeBehind) -> Diagnosis | None:
    """Both tables can be computed from the data, and the two ways differ in one thing, the same for every column."""
    it = found.matched
    if not it.keys or not FEWEST_GROUPS <= min(len(it.mine), len(it.theirs)) <= MOST_GROUPS:
        return None
    mine, theirs = ([pair[side] for pair in it.keys] for side in (0, 1))
    for data in supplied:
        grouped, causes = Grouped(data, theirs), []
        for given, wanted in list(found.wrong or it.data)[:4]:
            right = list(grouped.recipes(theirs, wanted.values))
            used = [recipe for recipe in grouped.recipes(mine, given.values) if recipe not in right] if right else []
            causes.append(next(_causes(used, right, _subject(found, wanted), code), None))
        if causes and all(cause and causes[0] and cause.name == causes[0].name for cause in causes):
            return causes[0]
    return None


def _subject(found: Difference, column: Column) -> str:
    return "Your answer" if found.matched.want.is_series else f"Your column `{column.name}`"


def _causes(used: list[Recipe], right: list[Recipe], subject: str, code: CodeBehind) -> Iterator[Diagnosis]:
    """The likeliest first. A count of known values may equal that of complete rows, so the code must have its say."""
    pairs = list(product(used, right))
    selections = {(mine.rows.split()[0], want.rows.split()[0]) for mine, want in pairs if mine[1:] == want[1:]}
    if ("joined", "all") in selections and (lines := code.using(*JOINS)):
        yield Diagnosis("join_repeats", JOINED, lines)
    if ("complete", "all") in selections and (lines := code.using("dropna", "notna", "notnull", "isna", "isnull")):
        yield Diagnosis("rows_dropped", DROPPED, lines)
    if ("all", "complete") in selections:
        yield Diagnosis("missing_kept", "You count rows that have a missing value. Should they be left out?")
    if ("zeros", "all") in selections:
        yield Diagnosis("zero_for_missing", ZEROS, code.using("fillna", "nan_to_num"))
    if ("all", "distinct") in selections:
        yield Diagnosis("repeats_kept", "The data have rows that appear twice, and you count both.")
    same_rows = [(mine, want) for mine, want in pairs if mine.rows == want.rows]
    if any((mine.aggregate, want.aggregate) == (COUNT, SIZE) for mine, want in same_rows) and code.using("count"):
        advice = f"{subject} counts only the rows in which a value is known, since `count` skips missing ones."
        yield Diagnosis("count_skips", advice, code.using("count"))
    others = {
        mine.aggregate for mine, want in same_rows if mine.column == want.column or None in (mine.column, want.column)
    }
    others = {it for it in others if len(others) == 1 or code.using(AGGREGATES[it][1])}
    if len(others) == 1:
        yield aggregate_used(others.pop(), subject, code)
    columns = {mine.column for mine, want in same_rows if mine.aggregate == want.aggregate not in (COUNT, SIZE)}
    if len(columns - {want.column for want in right}) == 1 == len(columns):
        advice = f"{subject} is computed from the column `{columns.pop()}`. Which column does the task ask about?"
        yield Diagnosis("wrong_column", advice)


def aggregate_used(aggregate: str, subject: str, code: CodeBehind) -> Diagnosis:
    advice = f"{subject} has the {aggregate} in each group. Is that what the task asks for?"
    return Diagnosis("aggregate", advice, code.using(AGGREGATES[aggregate][1]))


def by_values(found: Difference, code: CodeBehind) -> Diagnosis | None:
    """What the two tables show by themselves."""
    it, rows = found.matched, sorted(found.matched.found)
    if it.spare or it.lacking or not found.wrong:
        return None

    def cells(pair: Pair, rows: list[int]) -> tuple[list[Any], list[Any]]:
        return [pair[0].values[it.found[row]] for row in rows], [pair[1].values[row] for row in rows]

    wrong = [both for pair, its in found.wrong.items() for both in zip(*cells(pair, its), strict=True)]
    if all(as_number(mine) == 0 and is_missing(right) for mine, right in wrong):
        return Diagnosis("zero_for_missing", "You have 0 where the value is missing.", code.using("fillna"))
    if all(is_missing(mine) and as_number(right) == 0 for mine, right in wrong):
        return Diagnosis("missing_for_zero", "You have a missing value where there is nothing to count or add up.")
    got, want = (as_reals([cells(pair, rows)[side] for pair in found.wrong]) for side in (0, 1))
    if got is None or want is None or got.ndim != 2 or got.shape != want.shape or want.size < 3:
        return None
    got, want = np.nan_to_num(got), np.nan_to_num(want)
    return _shares(got, want) or _group_sizes(got, want, _subject(found, next(iter(found.wrong))[1]), code)


def _shares(got: np.ndarray, want: np.ndarray) -> Diagnosis | None:
    """Each array has a row for each column of its table."""

    def are_shares_of(shares: np.ndarray, values: np.ndarray) -> bool:
        totals = (values.sum(axis, keepdims=True) for axis in (None, 0, 1))
        return any(np.allclose(shares, scale * values / total) for total in totals for scale in (1, 100))

    def axes(values: np.ndarray) -> set[int | None]:
        return {axis for axis in (None, 0, 1) if np.allclose(values.sum(axis), 1)}

    if np.allclose(got, 100 * want) and np.abs(want).max() <= 1:
        return Diagnosis("percent_for_share", "Your values are percentages, and not shares between 0 and 1.")
    if np.allclose(100 * got, want) and np.abs(got).max() <= 1:
        return Diagnosis("share_for_percent", "Your values are shares between 0 and 1, and not percentages.")
    if np.array_equal(got, got.round()) and are_shares_of(want, got):
        return Diagnosis("count_for_share", "Your values are counts, and have not been divided by their total.")
    if np.array_equal(want, want.round()) and are_shares_of(got, want):
        return Diagnosis("share_for_count", "Your values are shares of a total, and not the counts themselves.")
    if min(want.shape) > 1 and axes(want) and len(mine := axes(got)) == 1 and mine != axes(want):
        whole = {None: "over the whole table", 0: "in each row", 1: "in each column"}[mine.pop()]
        return Diagnosis("share_of_what", f"Your shares add up to 1 {whole}. What should each be a share of?")
    return None


def _group_sizes(got: np.ndarray, want: np.ndarray, subject: str, code: CodeBehind) -> Diagnosis | None:
    """A sum is a mean times a whole number, the size of its group."""
    for aggregate, ratios in (("sum", got / want), ("mean", want / got)):
        are_sizes = np.allclose(ratios, ratios.round(), rtol=1e-9) and len(np.unique(ratios.round())) > 1
        if (
            are_sizes
            and np.isfinite(ratios).all()
            and ratios.min() > 1.5
            and code.using(aggregate)
            and not code.using(*JOINS)
        ):
            return aggregate_used(aggregate, subject, code)
    return None
