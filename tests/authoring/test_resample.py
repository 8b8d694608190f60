import io
import random
import re

import numpy as np
import pandas as pd
import pytest

from bayesgrade.authoring import resample
from bayesgrade.authoring.resample import TextTable


def visits(size=200):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "visit_id": rng.permutation(size) * 7 + 100,
            "date": np.sort(np.datetime64("2026-01-01") + rng.integers(0, 150, size)).astype(str),
            "clinic": [*rng.choice(["Nörth", "South, old", 'The "East"'], size - 2), "Rare", "Nörth"],
            "wait": np.where(rng.random(size) < 0.02, np.nan, rng.gamma(3, 9, size).round(3)),
            "cost": rng.normal(120, 30, size).round(4),
        }
    )


def resampled(text, seed=0, encoding="utf-8"):
    return TextTable.read(text.encode(encoding)).resampled(random.Random(seed)).decode(encoding)


def again(table, seed=0, **options):
    return pd.read_csv(io.StringIO(resampled(table.to_csv(index=False, **options), seed)), **options)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": "\t"}])
def test_a_table_keeps_its_shape_and_changes_its_values(seed, options):
    old = visits()
    new = again(old, seed, **options)
    assert new.visit_id.tolist() == old.visit_id.tolist() and new.dtypes.equals(old.dtypes)
    assert set(new.clinic) == set(old.clinic) and new.wait.isna().any() and new.date.is_monotonic_increasing
    assert new.cost.is_unique and new.cost.between(old.cost.min(), old.cost.max()).all()
    assert new.cost.equals(new.cost.round(4)) and 0.3 < 1 - new.cost.isin(old.cost).mean() <= 0.4


@pytest.mark.parametrize("columns", [slice(None), slice(2, None)], ids=["with ids", "without"])
@pytest.mark.parametrize("seed", range(5))
def test_odd_values_can_keep_their_rows_and_groups_their_sizes(seed, columns):
    old = visits().iloc[:, columns]
    old.loc[[12, 44], "cost"], old.loc[[70, 71], "wait"] = [-1, 9999], 0
    table = TextTable.read(old.to_csv(index=False).encode())
    strays, missing, groups = (pd.read_csv(io.BytesIO(table.resampled(random.Random(seed), it))) for it in (1, 2, 3))
    for new in (strays, missing, groups):
        assert new.query("cost < 0 or cost > 999 or wait == 0").index.tolist() == [12, 44, 70, 71]
        assert (new.cost != old.cost).mean() > 0.3
    assert missing.isna().equals(old.isna()) and groups.isna().equals(old.isna())
    assert sorted(groups.clinic) == sorted(old.clinic)


def test_ids_stay_between_a_row_of_units_and_one_of_totals():
    header, *rows = visits().astype({"visit_id": float}).to_csv(index=False).splitlines()
    old = [header, "no,day,,min,GBP", *rows, "Total,,,1,2"]
    new = resampled("\n".join(old)).splitlines()
    assert new != old and (new[1], new[-1]) == (old[1], old[-1])
    assert [line.split(",")[0] for line in new] == [line.split(",")[0] for line in old]


def test_pairs_of_keys_stay_unique_even_if_most_are_absent():
    rng = np.random.default_rng(0)
    pairs = rng.choice(60 * 80, 400, replace=False)
    old = pd.DataFrame({"user_id": pairs // 80, "film_id": pairs % 80, "stars": rng.integers(1, 6, 400)})
    new = again(old)
    assert new.iloc[:, :2].equals(old.iloc[:, :2]) and new.stars.sum() != old.stars.sum()


def test_no_row_is_repeated_if_none_was():
    assert not again(visits().drop(columns="visit_id")).duplicated().any()


@pytest.mark.parametrize("rule", ["count * price", "price - 2 * count + 1"])
def test_a_column_that_follows_from_others_still_does(rule):
    rng = np.random.default_rng(0)
    old = pd.DataFrame({"count": rng.integers(1, 9, 60), "price": rng.uniform(5, 90, 60), "km": rng.random(60)}).round(
        2
    )
    new = again(old.assign(total=old.eval(rule).round(2)))
    assert np.allclose(new.total, new.eval(rule)) and not new.duplicated().any() and new.price.sum() != old.price.sum()


@pytest.mark.parametrize("form", ['"${:,.2f}"', "{:.3e}", "-{:.0f}", "{!r}", "{:.1f}%"])
def test_a_nudged_number_keeps_its_spelling(form):
    fields = [form.format(it) for it in np.random.default_rng(0).uniform(1000, 9000, 50).tolist()]
    new = resampled("id,size\n" + "".join(f"{n},{it}\n" for n, it in enumerate(fields)))
    new = [line.split(",", 1)[1] for line in new.splitlines()[1:]]
    assert len(set(new)) >= len(set(fields)) and set(new) - set(fields)
    assert {re.sub(r"\d", "0", it) for it in new} <= {re.sub(r"\d", "0", it) for it in fields}


def test_the_work_grows_in_step_with_the_rows(monkeypatch):
    calls, number = [], resample._number
    monkeypatch.setattr(resample, "_number", lambda field: calls.append(field) or number(field))
    again(visits(1000))
    assert len(calls) < 50 * 1000


def test_a_panel_keeps_its_keys_and_what_they_decide():
    rows = [(f"land {n}", f"part {n % 3}", year) for n in range(12) for year in range(1990, 2020, 5)]
    old = pd.DataFrame(rows, columns=["land", "part", "year"]).assign(gdp=np.random.default_rng(0).random(72).round(5))
    new = again(old)
    assert new.iloc[:, :3].equals(old.iloc[:, :3]) and new.gdp.sum() != pytest.approx(old.gdp.sum())


@pytest.mark.parametrize(
    ("start", "end", "encoding"),
    [("Visits in 2026\r\n\r\n", "", "cp1252"), ("# a, b\r\n", "\r\nSource: us", "utf-8-sig")],
)
def test_what_surrounds_a_table_stays(start, end, encoding):
    table = visits().to_csv(index=False, lineterminator="\r\n")
    new = resampled(start + table + end, encoding=encoding)
    assert new == start + resampled(table) + end != start + table + end


def test_a_table_that_another_refers_to_is_told_apart():
    clinics = pd.DataFrame({"clinic": [*visits().clinic.unique(), "West"], "beds": [3, 9, 4, 20, 11]})
    small, large = (TextTable.read(it.to_csv(index=False).encode()) for it in (clinics, visits()))
    assert small.is_looked_up_by(large) and not large.is_looked_up_by(small)


@pytest.mark.parametrize("name", ["pid", "subject"])
def test_numbers_by_which_tables_join_stay_whatever_their_name(name):
    rng = np.random.default_rng(0)
    people = pd.DataFrame({"subject": rng.choice(10**6, 100, replace=False), "age": rng.integers(18, 90, 100)})
    tests = pd.DataFrame({name: people.subject.iloc[[*range(80), 3, 4]], "score": rng.random(82).round(3)})
    tables = [TextTable.read(it.to_csv(index=False).encode()) for it in (people, tests)]
    new_people, new_tests = (pd.read_csv(io.BytesIO(it.among(tables).resampled(random.Random(0)))) for it in tables)
    assert new_people.subject.equals(people.subject) and not new_people.age.equals(people.age)
    assert new_tests[name].isin(people.subject).all() and new_tests.score.sum() != tests.score.sum()


def test_numbers_too_close_to_differ_by_chance_are_ids():
    old = visits().assign(visit_id=np.random.default_rng(0).permutation(230)[:200]).rename(columns={"visit_id": "mrn"})
    assert again(old).mrn.equals(old.mrn)


@pytest.mark.parametrize(
    "data", [b"", b"a,b\n1,2\n", b"One line\nand then\na few more words\nof\nplain text here\n", b"\0\1"]
)
def test_other_files_are_no_tables(data):
    assert TextTable.read(data) is None
