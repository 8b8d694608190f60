"""The same table passes in any form, and a corrupted one fails in every form."""

import datetime as dt
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from bayesgrade.author import Close, Equal, SameSet
from bayesgrade.checks.data import describe, show
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.protocol.failure import Failure, FailureKind

S, F = pd.Series, pd.DataFrame
DF = F({"ok": [1, 1, 1, 0, 1, 0], "g": list("baccab"), "y": [5.0, 1, 9, 8, 2, 4], "id": [11, 15, 12, 16, 13, 14]})
MEANS, BIG = DF.groupby("g").y.mean(), DF[DF.y > 3]
TWO, SUMMARY = DF.groupby(["g", "ok"]).y.sum(), DF.groupby("g").y.agg(["min", "max"])
HEADS = S([0, 1, 1, 1, 2, 2])
BINS = DF.groupby(pd.cut(DF.y, [0, 4, 10]), observed=False).size()


def sent(value):
    return decode(json.loads(json.dumps(encode(value))))


def fault(got, want, check=Close, **options):
    with np.errstate(all="ignore"):
        return check(None, **options).judge(sent(got), sent(want))


# name: the solution's value, right answers, wrong answers
CASES = {
    "0 and 1": (
        DF.groupby("ok").size(),
        [DF.ok.value_counts(), {1: 4, 0: 2}, {True: 4, False: 2}, S({1: 4, 0: 2}), np.bincount(DF.ok), S([2, 4])],
        [S({1: 2, 0: 4}), {1: 2, 0: 4}, [4, 2], S([2, 4], [1, 2]), DF.ok.value_counts().reset_index(drop=True)],
    ),
    "counts of 0 to n": (
        HEADS.value_counts().sort_index(),
        [HEADS.value_counts(), HEADS.groupby(HEADS).size(), HEADS.value_counts().reset_index(), [1, 3, 2]],
        [S([1, 3, 2], [2, 1, 0]), S([1, 3, 2], [1, 2, 3]), S([1, 3, 2], [1, 2, 0], name="count"), S([1, 3])],
    ),
    "unsorted counts": (HEADS.value_counts(), [np.bincount(HEADS), S([1, 3, 2])], [S([3, 2, 1]), [1, 2, 3]]),
    "array of counts": (np.bincount(HEADS), [HEADS.value_counts(), S([1, 3, 2])], [S([3, 2, 1]), {0: 1}]),
    "typed labels": (
        S({0: 0.3, 1: 0.7}),
        [S({1: 0.7, 0: 0.3})],
        [S({1: 0.3, 0: 0.7}), S([0.7, 0.3]), S({1: 0.3, 2: 0.7})],
    ),
    "faces": (
        S([0.2, 0.3, 0.5], [1, 2, 3]),
        [{3: 0.5, 2: 0.3, 1: 0.2}],
        [S([0.2, 0.3, 0.5]), S([0.2, 0.3, 0.5], [2, 3, 4])],
    ),
    "means": (
        MEANS,
        [
            MEANS[::-1],
            MEANS.to_dict(),
            MEANS.to_frame(),
            MEANS.reset_index(name="mean"),
            MEANS.to_frame().T,
            MEANS.rename_axis("group").reset_index().iloc[::-1, ::-1],
            MEANS.astype("Float32"),
            MEANS.rename("g"),
            DF.astype({"g": "category"}).groupby("g", observed=True).y.mean(),
        ],
        [
            MEANS.to_numpy(),
            MEANS.reset_index(drop=True),
            MEANS[1:],
            pd.concat([MEANS, MEANS[:1]]),
            SUMMARY,
            MEANS.set_axis(list("bac")),
            MEANS.reset_index().assign(n=1),
            MEANS.rename(str.upper),
        ],
    ),
    "unnamed labels": (DF[["y", "id"]].mean(), [[29 / 6, 13.5], DF[["y", "id"]].agg(["mean"])], [[13.5, 29 / 6]]),
    "summary": (
        SUMMARY.reset_index(),
        [
            SUMMARY,
            SUMMARY.iloc[::-1, ::-1],
            SUMMARY.rename_axis(None),
            SUMMARY.reset_index().set_index("g", drop=False),
            SUMMARY.to_dict(),
            SUMMARY.to_dict("index"),
            SUMMARY.reset_index().to_dict("list"),
        ],
        [
            SUMMARY.T,
            SUMMARY[["min"]],
            SUMMARY.assign(n=1),
            SUMMARY.reset_index(drop=True),
            SUMMARY["min"],
            SUMMARY.set_axis(["max", "min"], axis=1),
            SUMMARY.set_axis(list("cba")),
            SUMMARY.rename(columns=str.upper),
        ],
    ),
    "summary by 0 and 1": (
        (by_ok := DF.groupby("ok").y.agg(["min", "max"])),
        [by_ok[::-1], by_ok.reset_index(), by_ok.rename_axis(None)],
        [by_ok.set_axis([1, 0]), by_ok[::-1].reset_index(drop=True)],
    ),
    "rows": (
        BIG,
        [
            BIG.reset_index(drop=True),
            BIG.reset_index(),
            BIG.sort_values("y", ignore_index=True),
            BIG.set_index("id"),
            BIG.convert_dtypes(),
            BIG.to_numpy(),
            BIG.groupby("g")[list(BIG)].apply(lambda rows: rows),
        ],
        [DF, BIG[1:], BIG.iloc[[0, 0, 2, 3]], BIG.assign(y=BIG.y.to_numpy()[::-1]), BIG.assign(n=range(4))],
    ),
    "a column of some rows": (
        BIG.y,
        [
            BIG.y.reset_index(drop=True),
            BIG.y.sort_values(),
            BIG.y.sort_values(ignore_index=True),
            BIG[["y"]],
            [5, 9, 8, 4],
        ],
        [DF.y, BIG.y[1:], S(BIG.y.to_numpy()[::-1], BIG.index, name="y"), [4, 5, 8, 9], S([4, 5, 8, 9])],
    ),
    "one value for each row": (
        DF.y.rank(),
        [DF.y.rank().sort_values(), DF.y.rank().tolist(), DF.set_index("id").y.rank(), DF.set_index("g").y.rank()],
        [DF.y.rank(ascending=False), DF.y.rank().sort_values(ignore_index=True), DF.set_index("g").y.rank()[::-1]],
    ),
    "sorted and reset": (
        DF.y.sort_values(ignore_index=True),
        [DF.y.sort_values(), S(list(DF.y)).sort_values()],
        [DF.y],
    ),
    "years as a column": (
        (years := F({"year": [20000001, 20000002], "y": [1.5, 2.5]})),
        [years[::-1], years.astype(float)],
        [years.assign(y=[2.5, 1.5])],
    ),
    "a bin for each row": (
        (bins := pd.cut(S([110, 190]), [100, 150, 200])),
        [bins.astype(str), pd.cut(S([110, 190]), [100.0, 150, 200])],
        [pd.cut(S([110, 190]), [100, 150, 250])],
    ),
    "a bin with its lowest edge": (
        BINS,
        [DF.y.value_counts(bins=[0, 4, 10])],
        [DF.y.value_counts(bins=[-0.1, 4, 10])],
    ),
    "quantiles": (DF.y.quantile([0.25, 0.5]), [DF.y.describe()[["50%", "25%"]]], [DF.y.describe()[["25%", "75%"]]]),
    "bins that begin alike": ({pd.Interval(100, 200): 1}, [{"(100, 200]": 1}], [{pd.Interval(100, 250): 1}]),
    "a key named index": (
        (shares := S([0.3, 0.7]).reset_index(name="p")),
        [S({1: 0.7, 0: 0.3}), shares[::-1], {0: 0.3, 1: 0.7}],
        [S([0.7, 0.3]), shares.assign(p=[0.7, 0.3]), {1: 0.3, 0: 0.7}],
    ),
    "labels reset into a column": (
        S([0.3, 0.7]),
        [S({1: 0.7, 0: 0.3}).reset_index()],
        [S({1: 0.3, 0: 0.7}).reset_index()],
    ),
    "matrix": (F([[0.9, 0.1], [0.4, 0.6]]), [F([[0.4, 0.6], [0.9, 0.1]], [1, 0])], [F([[0.4, 0.6], [0.9, 0.1]])]),
    "levels": (
        TWO,
        [TWO.swaplevel(), TWO.reset_index(), TWO.reset_index("ok"), TWO.to_dict(), TWO.rename_axis([None, None])[::-1]],
        [TWO.droplevel(1), TWO.rename({0: 1, 1: 0}, level=1), TWO.unstack(), TWO.reset_index(drop=True)],
    ),
    "headings in levels": (
        (deep := DF.groupby("g")[["y", "id"]].agg(["min", "max"])),
        [deep.reset_index(), deep.iloc[::-1, ::-1]],
        [deep["y"], deep.droplevel(0, axis=1)],
    ),
    "a needless level of headings": (
        SUMMARY,
        [(needless := DF.groupby("g").agg({"y": ["max", "min"]})), needless.reset_index(), needless.swaplevel(axis=1)],
        [needless.rename(columns={"min": "max", "max": "min"}), needless.iloc[:, :1], deep],
    ),
    "a needless level in the solution": (
        DF.pivot_table(["y"], "g", "ok", "sum", fill_value=0),
        [TWO.unstack(fill_value=0), TWO.to_frame("total").unstack(fill_value=0)],
        [TWO.unstack(fill_value=0).set_axis([1, 0], axis=1)],
    ),
    "one heading in levels": (
        DF.groupby("g").agg({"y": ["min"]}),
        [SUMMARY[["min"]], DF.groupby("g")[["y"]].min(), SUMMARY["min"]],
        [SUMMARY[["max"]], DF.groupby("g")[["y"]].max(), SUMMARY],
    ),
    "keys in 1-tuples": (
        DF.ok.value_counts(),
        [DF.value_counts(["ok"]), DF[["ok"]].value_counts().to_dict(), DF.value_counts(["ok"]).to_frame()],
        [(1 - DF[["ok"]]).value_counts()],
    ),
    "1-tuples in the solution": (DF.value_counts(["g"]), [DF.g.value_counts(), dict.fromkeys("abc", 2)], [[2, 2]]),
    "1-tuples in plain dicts": ({("a",): 1, ("b",): 2}, [], [{"a": 1, "b": 2}]),
    "typed labels of a DataFrame": (
        F({"min": [4.0, 1], "max": [8.0, 9]}, [0, 1]),
        [by_ok, by_ok.reset_index(), by_ok[::-1].reset_index()],
        [
            by_ok.reset_index().assign(ok=[1, 0]),
            by_ok.reset_index().assign(ok=[1, 2]),
            by_ok.reset_index(names="Unnamed: 0"),
            by_ok.reset_index(drop=True).assign(n=[0, 1]),
        ],
    ),
    "years": (S([3, 4], [2023, 2024]).rename_axis("year"), [{"2024": 4, "2023": 3}], [{"2023": 4, "2024": 3}]),
    "numbers that were to be parsed": (
        (melted := F({"year": [2023, 2024], "y": [3, 4]})),
        [],
        [melted.astype({"year": str})],
    ),
    "keys that were to be parsed": ({1: 3, 2: 4}, [], [{"1": 3, "2": 4}]),
    "repeated labels": (
        DF.set_index("g").y,
        [DF.set_index("g").y[::-1], DF[["y", "g"]]],
        [DF.y.set_axis(list("abccab"))],
    ),
    "bins": (
        BINS,
        [BINS[::-1], BINS.rename(str), {"(0.0, 4.0]": 3, "(4.0, 10.0]": 3}, BINS.reset_index(name="n")],
        [
            S([3, 3], pd.IntervalIndex.from_breaks([0, 4, 10], "left")),
            S([3, 3], pd.IntervalIndex.from_breaks([0, 5, 10])),
        ],
    ),
    "floats as labels": (
        {0.1: 1, 0.3: 2},
        [{0.1: 1, 0.1 + 0.2: 2}, S([1, 2], np.float32([0.1, 0.3])), {Fraction(1, 10): 1, Fraction(3, 10): 2}],
        [{0.1: 1, 0.301: 2}],
    ),
    "missing values": (
        S([1, np.nan], ["a", np.nan]),
        [{"a": 1, None: None}, S([1, pd.NA], ["a", pd.NA], "Int64"), {pd.NaT: pd.NaT, "a": 1}],
        [{"a": 1}, {"a": 1, None: 0}, {"a": None, None: None}, {"a": 1, None: "nan"}, {"a": 1, "": None}],
    ),
    "missing in a list": ([1.0, np.nan], [[1, None], pd.array([1, None]), np.ma.array([1, 2], mask=[0, 1])], [[1, 0]]),
    "no rows": (DF[:0], [DF[DF.y > 99], DF[:0].set_index("id"), []], [DF[:1], DF[:0][["y"]]]),
    "tables in a list": ([MEANS, 1], [(MEANS[::-1], 1)], [(1, MEANS), (MEANS + 1, 1)]),
}


@pytest.mark.parametrize(("want", "right", "wrong"), CASES.values(), ids=CASES)
def test_forms_of_a_table(want, right, wrong):
    assert {at: it.reason for at, got in enumerate([want, *right]) if (it := fault(got, want))} == {}
    assert [at for at, got in enumerate(wrong) if not fault(got, want)] == []


@pytest.mark.parametrize(
    ("got", "want", "reason"),
    [
        (MEANS[::-1].replace(1.5, 2), MEANS, "at ['a'] is 2, but should be 1.5."),
        (SUMMARY[::-1].reset_index().replace(9, 7), SUMMARY.reset_index(), "at ['max']['c'] is 7, but should be 9."),
        (
            SUMMARY.rename(columns={"min": "low"}),
            SUMMARY,
            "lacks the column 'min', and should not have the column 'low'.",
        ),
        (
            pd.DataFrame({"a": [1.0, 2, 1], "b": [5, 5, 5], "c": [2, 7, 3]}),
            pd.DataFrame({"a": [1.0, 2, 1], "b": [5, 5, 5], "c": [3, 8, 4]}),
            "at ['c'][0] is 2, but should be 3.",
        ),
        (pd.concat([MEANS, MEANS[:1]]), MEANS, "has the key 'a' too many times."),
        (SUMMARY[1:].reset_index(), SUMMARY.reset_index(), "lacks the row 'a'."),
        (MEANS.to_numpy(), MEANS, "has no labels, but should be labelled by 'g'."),
    ],
)
def test_the_reason_names_the_place_by_its_labels(got, want, reason):
    assert fault(got, want).reason == f"Your answer {reason}"


def test_order_counts_in_a_table_only_when_asked():
    ranking = MEANS.sort_values(ascending=False)
    for form in (lambda it: it, S.reset_index, S.to_frame, S.to_dict):
        assert fault(form(ranking), ranking, ordered=True) is None
        assert fault(form(MEANS), ranking) is None
        assert fault(form(MEANS), ranking, ordered=True).kind == "order"
        assert fault(MEANS, form(ranking), ordered=True).kind == "order"
    assert fault(DF.sort_values("y"), DF.sort_values("y", ignore_index=True), ordered=True) is None
    assert fault(DF.sort_values("id"), DF.sort_values("y"), ordered=True).kind == "order"
    assert fault(DF.sort_values("g")[::-1], DF.sort_values("g"), ordered=True).kind == "order"


def test_ties_may_come_in_any_order_unless_the_solution_sorts_them():
    assert fault(S([5, 3, 3], list("acb")), S([5, 3, 3], list("abc")), ordered=True) is None
    assert fault(S([5, 3, 3], list("bac")), S([5, 3, 3], list("abc")), ordered=True)
    assert fault(DF.sort_values(["g", "y"]), DF.sort_values(["g", "id"]), ordered=True) is None
    assert fault(DF.sort_values(["ok", "id"]), DF.sort_values(["ok", "y"]), ordered=True).kind == "order"


def test_order_counts_in_a_list_unless_asked():
    assert fault([2, 1], [1, 2]) and not fault(np.array([2.0000001, 1]), [1, 2], ordered=False)
    assert fault([1, 2, 2], [1, 1, 2], ordered=False) and fault([1, 2, 2], [1, 2], ordered=False)
    assert not fault([("b", 2), ("a", 1)], [["a", 1], ["b", 2]], ordered=False)
    assert fault([(2, 1), (3, 4)], [(1, 2), (3, 4)], ordered=False)
    assert not fault([-1j, 1j, 2 + 1e-17j], [2, 1j, -1j], ordered=False)
    assert not fault([2**60 + 1, 2**60], [2**60, 2**60 + 1], Equal, ordered=False)
    assert not fault({1.0000001, 2}, {1, 2}) and fault({1.0000001, 2}, {1, 2}, Equal)


def test_a_list_with_repeats_is_no_set():
    assert not fault([2, 1.0000001], {1, 2}) and not fault([1, 2, 2], {1, 2}, SameSet)
    assert fault([1, 2, 2], {1, 2}).reason == "Your answer holds a member more than once."


def test_a_set_of_rows_ignores_the_order_of_columns():
    assert not fault(BIG.iloc[::-1, ::-1], BIG, SameSet) and fault(DF, BIG, SameSet)
    assert not fault([None, 1], {1, float("nan")}, SameSet)


@pytest.mark.parametrize(("rows", "columns"), [(5, 1), (300, 2), (10_000, 3)])
def test_rows_nearer_to_each_other_than_the_tolerance_find_their_partners(rows, columns):
    rng = np.random.default_rng(rows)
    want = F(rng.random((rows, columns))).add_prefix("x")
    got = (want + rng.uniform(-0.0099, 0.0099, want.shape)).sample(frac=1, random_state=1, ignore_index=True)
    assert fault(got, want, abs=0.01) is None
    got.iloc[0, 0] = 1.05
    assert fault(got, want, abs=0.01)


def random_table(rng):
    size = int(rng.integers(2, 9))
    keys = [np.arange(size), list("abcdefgh")[:size], pd.date_range("2024-01-01", periods=size, freq="MS")]
    keys += [pd.interval_range(0, size), np.arange(size) / 10, pd.Categorical(list("stuvwxyz")[:size])]
    table = F({"key": keys[rng.integers(len(keys))], "x": rng.normal(size=size), "n": rng.integers(0, 3, size)})
    return table.assign(word=rng.choice(np.array(["u", "v", None]), size), gap=rng.choice([0.5, np.nan], size))


def any_form(table, rng):
    table = table.iloc[rng.permutation(len(table)), rng.permutation(table.shape[1])]
    changes = [F.convert_dtypes, lambda it: it.astype(object), lambda it: it.assign(x=it.x * (1 + 1e-8))]
    changes += [lambda it: it.reset_index(drop=True), lambda it: it.set_index("key")]
    for change in changes:
        table = change(table) if rng.random() < 0.4 else table
    return table


CORRUPTIONS = [
    lambda it: it[1:],
    lambda it: pd.concat([it, it[:1]]),
    lambda it: it.iloc[[1, *range(1, len(it))]],
    lambda it: it.drop(columns="n"),
    lambda it: it.assign(more=1),
    lambda it: it.assign(key=it.key.array.take(np.roll(range(len(it)), 1))),
    lambda it: it.assign(x=np.roll(it.x, 1)),
    lambda it: it.assign(x=it.x.mask(it.index == 0)),
    lambda it: it.assign(n=it.n + (it.index == 1)),
    lambda it: it.rename(columns={"x": "n", "n": "x"}),
]


@pytest.mark.parametrize("seed", range(40))
def test_every_form_passes_and_every_corruption_fails(seed):
    rng = np.random.default_rng(seed)
    table = random_table(rng)
    want = any_form(table, rng)
    assert [fault(any_form(table, rng), want) for _ in range(4)] == [None] * 4
    assert all(fault(any_form(corrupt(table), rng), want) for corrupt in CORRUPTIONS)


ODD = [None, np.nan, pd.NaT, "", "2024-13-45", 0, 10**400, 1j, print, [], {}, set(), [[], [1]], [{}, None], {(): 1}]
ODD += [
    F(),
    S(dtype=float),
    F(index=[0, 1]),
    F([[1, 2]], columns=["y", "y"]),
    S([[1], {2: 3}, {4}]),
    S([1, 2], [(1,), (1, 2)]),
]
ODD += [
    S([np.inf, 1j, 10**400], dtype=object),
    {"g": [1], "y": {}},
    {"y": {"a": 1}, "min": {"b": 2}},
    dt.date.min,
    dt.timedelta.max,
]
ODD += [S([1], [np.datetime64("99999-01-01")], object), TWO[:0], S([1, 2], name=(1, 2)), np.zeros((3, 0)), [MEANS, DF]]
ODD += [
    S([Failure(FailureKind.RAISED, "")]),
    np.array(3),
    {dt.date(2024, 1, 1): 1, "2024-01-01": 2},
    F({"index": [1, 2]}),
]


@pytest.mark.parametrize("check", [Close(None), Equal(None, ordered=True), Close(None, ordered=False, sparse=True)])
def test_no_answer_makes_the_judge_raise(check):
    values = [sent(it) for it in ODD + [want for want, _, _ in CASES.values()]]
    with np.errstate(all="ignore"):
        for got in values:
            assert describe(got) and show(got)
            for want in values:
                if found := check.judge(got, want):
                    assert found.reason
                    check.picture(got, want, found)
                show(check.arranged(want, got))
                SameSet(None).judge(got, want)


def test_the_parts_of_a_dicts_keys_have_their_places():
    joint = {("rain", "wet"): 0.6, ("rain", "dry"): 0.1, ("sun", "wet"): 0.3}
    assert fault({key[::-1]: value for key, value in joint.items()}, joint).kind == "keys"
    assert fault(dict(reversed(joint.items())), joint) is None


def test_pairs_stand_for_numbers_by_label():
    pairs = [("the", 3), ("cat", 2), ("sat", 1)]
    series = decode(encode(pd.Series(dict(pairs))))
    for table in (dict(pairs), series):
        assert Close(None).judge(table, pairs) is None
        assert Close(None).judge(pairs[::-1], table) is None
        assert Close(None, ordered=True).judge(pairs[::-1], table)
        assert Close(None).judge([*pairs, pairs[0]], table)
        assert Close(None).judge([("the", 1), ("cat", 2), ("sat", 3)], table)
    assert Close(None).judge(dict(pairs[::-1]), pairs)
    assert Close(None, ordered=False).judge(dict(pairs[::-1]), pairs) is None


def test_a_complex_number_is_shown_to_as_many_digits_as_a_real_one():
    assert show([1 / 3, complex(1 / 3, -2 / 3)]) == "[0.33333333, (0.33333333-0.66666667j)]"
