"""Diagnoses of wrong tables, and the rows that feedback shows of them."""

import pytest
from helpers import grade, notebook

from bayesgrade.grading.load import load
from bayesgrade.report.card import card
from bayesgrade.report.table import table_text
from bayesgrade.result import Result

SALES = """sale,shop,price,stars,item
1,<b>,3.1,4,a
2,<b>,9.7,,b
3,<b>,4.2,2,c
4,east,5,5,a
5,east,,1,b
6,east,6.3,3,d
7,east,19.4,3,a
8,west,2.2,,c
9,west,8.5,2,b
10,west,7.9,4,a
11,west,1.3,4,a
12,west,11.1,1,c
"""
SETUP = "import numpy as np, pandas as pd\nsales, items = pd.read_csv('sales.csv'), pd.read_csv('items.csv')"
PRICES, ITEMS = "sales.groupby('shop').price", "items.drop_duplicates('item')"
DEAR, JOINED = "sales[sales.price > 5]", f"sales.merge({ITEMS}, how='left')"
SHARES, RANKED = "sales.shop.value_counts(normalize=True)", f"{PRICES}.sum().sort_values()"
CASES = [  # the solution, a wrong answer, and its diagnosis
    (DEAR, "sales[sales.price >= 5]", "boundary"),
    (DEAR, "sales[sales.price > 4.5]", "repair"),
    (DEAR, f"{DEAR}.dropna()", "rows_dropped"),
    (DEAR, f"{DEAR}.head(4)", "repair"),
    (DEAR, f"pd.concat([{DEAR}, sales.tail(1)])", "rows_repeated"),
    ("sales.dropna()", "sales", "missing_kept"),
    (JOINED, "sales.merge(items, how='left')", "join_repeats"),
    (JOINED, f"sales.merge({ITEMS})", "join_drops"),
    (f"{JOINED}.groupby('maker').price.sum()", "sales.merge(items[:3]).groupby('maker').size()", "aggregate"),
    (
        f"sales.merge({ITEMS}).groupby('shop').price.sum()",
        "sales.merge(items).groupby('shop').price.sum()",
        "join_repeats",
    ),
    (f"{PRICES}.median()", f"{PRICES}.mean()", "aggregate"),
    (f"{PRICES}.median()", f"{PRICES}.quantile(0.4)", None),
    (f"{PRICES}.mean()", "sales.dropna().groupby('shop').price.mean()", "rows_dropped"),
    (f"{PRICES}.mean()", "sales.fillna(0).groupby('shop').price.mean()", "zero_for_missing"),
    (f"{PRICES}.mean()", "sales.groupby('shop').stars.mean()", "wrong_column"),
    (f"{PRICES}.mean()", "sales.groupby('item').price.mean()", "wrong_groups"),
    (f"{PRICES}.size()", f"{PRICES}.count()", "count_skips"),
    ("sales.dropna(subset='price').groupby('shop').size()", f"{PRICES}.size()", "missing_kept"),
    ("sales.stars.value_counts(dropna=False)", "sales.stars.value_counts()", "group_dropped"),
    (SHARES, "sales.shop.value_counts()", "count_for_share"),
    (SHARES, f"100 * {SHARES}", "percent_for_share"),
    (RANKED, f"{PRICES}.sum().sort_values(ascending=False)", "sorted_backwards"),
    (RANKED, f"{PRICES}.sum().iloc[[1, 0, 2]]", "unsorted"),
    ("sales.nlargest(3, 'price')", "sales.nsmallest(3, 'price')", "wrong_end"),
    ("sales.nlargest(3, 'price')", "sales.nlargest(4, 'price')", "ranking_length"),
    (f"{DEAR}[['sale', 'shop']]", "sales[~(sales.price <= 5)][['sale', 'shop']]", "missing_kept"),
    ("pd.cut(sales.stars, [0, 3, 9], labels=[*'ab'])", "pd.cut(sales.stars, [0, 3, 9], False, [*'ab'])", "boundary"),
    ("pd.cut(sales.stars, [0, 3, 9], labels=[*'ab'])", "pd.cut(sales.stars, [0, 1, 9], labels=[*'ab'])", None),
    (f"{PRICES}.max()", f"{PRICES}.agg(lambda it: 'dear').reset_index()", None),
    ("sales.assign(day=pd.Timestamp('2024-05-06'))", "sales.assign(day='2024-05-06')", "unparsed"),
]
MEANS = "def means(table):\n    return table.groupby('shop').price.mean()"
MEANS_CASES = "# cases means\nfor _ in range(3):\n    means(sales.assign(price=np.random.default_rng().random(12)))"


@pytest.fixture(scope="module")
def result(tmp_path_factory, launcher):
    folder = tmp_path_factory.mktemp("sales")
    (folder / "sales.csv").write_text(SALES)
    (folder / "items.csv").write_text("item,maker\na,x\nb,y\nc,z\nb,x\n")
    marks = [
        f"# question q{at} {'ordered' * ('sort' in it or 'nlargest' in it)}\nq{at} = {it}"
        for at, (it, _, _) in enumerate(CASES)
    ]
    (folder / "hw.ipynb").write_bytes(notebook(SETUP, *marks, f"# question means\n{MEANS}", MEANS_CASES))
    answers = [f"q{at} = {wrong}" for at, (_, wrong, _) in enumerate(CASES)]
    found = grade(launcher, load(folder / "hw.ipynb").key(5), SETUP, *answers, MEANS.replace("mean()", "max()"))
    return Result.model_validate_json(found.model_dump_json())


@pytest.mark.parametrize("at", range(len(CASES)))
def test_a_cause_is_named_only_on_evidence(result, at):
    assert (result.questions[at].status, result.questions[at].mistake) == ("failed", CASES[at][2])


def test_students_get_the_cause_and_its_line(result):
    means = result.for_students().questions[-1]
    assert "greatest value" in means.hint and [(it.cell, it.line) for it in means.lines] == [(len(CASES) + 2, 2)]


def test_staff_see_the_rows_and_cells_that_differ(result):
    [extra] = result.questions[0].table.rows
    assert (extra.role, extra.note, extra.cells) == ("yours", "extra", ["4", "east", "5.0", "5.0", "a"])
    [missing] = result.questions[2].table.rows
    assert (missing.role, missing.note, missing.cells) == ("expected", "missing", ["2", "<b>", "9.7", "NaN", "b"])
    assert missing.marked == [3]
    assert table_text(result.questions[13].table).split("\n") == [
        "          shop  price",
        "yours     east  >7.675<",
        "expected  east  >10.233333<",
        "Rows: 1 with wrong values, of 3.",
    ]
    assert "<b>" not in card(result.questions[2]) and "&lt;b&gt;" in card(result.questions[2])


def test_of_a_secret_table_students_see_only_their_own_first_rows(result):
    *fixed, means = result.for_students().questions
    assert all(row.role == "yours" and not row.note and not row.marked for it in fixed for row in it.table.rows)
    assert [row.cells[0] for row in fixed[0].table.rows] == ["2", "4", "6", "7", "9"]
    assert "10.23" not in fixed[13].model_dump_json()
    assert {row.role for row in means.table.rows} == {"yours", "expected"}  # its inputs change with the seed
