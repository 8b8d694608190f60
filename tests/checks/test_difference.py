"""The view of a wrong table stays small, whatever the table's size."""

import numpy as np
import pandas as pd
import pytest

from bayesgrade.checks.difference import difference, difference_view, own_view
from bayesgrade.checks.values import Close
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.report.table import table_html, table_text

WIDE = pd.DataFrame(np.arange(60_000.0).reshape(2000, 30), columns=[f"column {n}" for n in range(30)])
WIDE.index = pd.Index([f"row {n}" for n in range(2000)], name="name")
ODD = [
    pd.DataFrame(),
    pd.Series([], dtype=float),
    pd.Series([1.0, 2.0]),
    pd.Series([[1], {"a": 2}, None], [("a", 1), ("b", 2), ("b", 2)]),
    pd.DataFrame([[1, 2]], columns=["a", "a"]),
    pd.DataFrame({"a": ["x\ny", "\x1b[2J", "</table>" * 99], "b": pd.to_datetime(["2024-01-01", None, "2024-03-01"])}),
    pd.DataFrame(index=["a", "b"]),
    {"a": 1, 2: "b"},
    {"a": {"x": 1}, "b": {"x": 2}},
    {},
    WIDE.head(3),
]


def view(got, want, **options):
    return difference_view(difference(Close(None, **options), decode(encode(got)), decode(encode(want))))


def test_the_wrong_column_of_a_wide_table_is_shown_with_its_labels():
    found = view(WIDE.assign(**{"column 27": -1})[::-1], WIDE)
    assert (found.headings[0], found.headings[-1], len(found.rows)) == ("name", "column 27", 12)
    assert found.rows[0].cells[0] == "row 0" and found.rows[0].marked == [5] and "at least 1,000" in found.caption
    lines = table_text(found, 40).split("\n")
    assert max(map(len, lines)) <= 40 and ">-1<" in lines[1] and "row 0" in lines[1]


def test_extra_and_missing_columns_are_marked():
    found = view(WIDE.rename(columns={"column 9": "nine"}), WIDE)
    marked = {row.role: [found.headings[at] for at in row.marked] for row in found.rows}
    assert marked == {"yours": ["nine"], "expected": ["column 9"]}


def test_a_wrong_order_shows_where_it_begins():
    ranking = pd.Series([9, 7, 5, 1], list("abcd"))
    found = view(ranking[list("acbd")], ranking, ordered=True)
    assert [(row.note, row.cells[0]) for row in found.rows] == [
        ("row 2", "c"),
        ("row 3", "b"),
        ("row 2", "b"),
        ("row 3", "c"),
    ]


@pytest.mark.parametrize("at", range(len(ODD)))
def test_any_two_tables_can_be_shown(at):
    for found in filter(None, [own_view(decode(encode(ODD[at]))), *(view(ODD[at], want) for want in ODD)]):
        assert table_html(found).count("</table>") == 1
        assert "\x1b" not in table_text(found, 30) and table_text(found, 999).count("\n") <= len(found.rows) + 1
