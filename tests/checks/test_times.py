import datetime as dt

import numpy as np
import pandas as pd
import pytest
from checks.test_tables import fault, sent

from bayesgrade.author import Equal, SameSet, Satisfies
from bayesgrade.protocol.codec import decode

DAY = pd.Timestamp("2024-03-01")
DAYS = [DAY, DAY.date(), DAY.to_pydatetime(), DAY.to_period("M"), DAY.to_period("D"), DAY.tz_localize("UTC")]
DAYS += [np.datetime64("2024-03-01").astype(f"M8[{unit}]") for unit in ("M", "D", "s", "ns")]
SPANS = [dt.timedelta(days=2), pd.Timedelta(hours=48), np.timedelta64(2, "D"), np.timedelta64(2 * 86400 * 10**9, "ns")]
HOLDERS = [lambda it: it, lambda it: [it], lambda it: {it}, lambda it: np.array([it]), lambda it: pd.Series([it])]
HOLDERS += [lambda it: {it: 1}, lambda it: {(it, "a"): 1}, lambda it: pd.DataFrame({"n": [1, 1], "at": [it, None]})]
VISITS = pd.Series(1, pd.date_range("2023-11-20", "2025-02-10", freq="5D", name="date"))


@pytest.mark.parametrize("hold", HOLDERS)
@pytest.mark.parametrize(
    ("forms", "others"),
    [(DAYS, [DAY + pd.Timedelta(1, "s"), dt.date(2024, 3, 2), 20240301]), (SPANS, [dt.timedelta(2, 1), 2, DAY])],
)
def test_a_time_is_the_same_in_any_type_unit_and_container(forms, others, hold):
    for want in forms:
        assert [got for got in forms if fault(hold(got), hold(want), Equal)] == []
        assert all(fault(hold(got), hold(want), Equal) for got in [*others, pd.NaT])


def test_an_instant_is_the_same_in_any_zone_and_a_day_is_read_on_the_local_calendar():
    paris = DAY.tz_localize("Europe/Paris")
    assert not fault(paris.tz_convert("Asia/Tokyo").to_pydatetime(), paris) and not fault(paris.to_numpy(), paris)
    assert fault(DAY, paris) and fault(DAY.tz_localize("Asia/Tokyo"), paris)
    assert not fault(paris.date(), paris) and not fault({paris.date(): 1}, {paris: 1})
    assert not fault(np.datetime64("1500-01-01"), dt.datetime(1500, 1, 1))


def test_a_duration_has_a_tolerance_and_a_date_has_none():
    assert not fault(pd.Timedelta(days=1, microseconds=1), SPANS[0] / 2)
    assert fault(DAY + pd.Timedelta(microseconds=1), DAY) and fault(dt.date(2024, 3, 31), DAY)


@pytest.mark.parametrize(
    ("start", "end", "period"), [("MS", "ME", "M"), ("QS", "QE", "Q"), ("YS", "YE", "Y"), (0, "W", "W")]
)
def test_a_period_as_a_label_may_be_named_by_either_end(start, end, period):
    forms = [VISITS.resample(rule).size() for rule in (start, end) if rule]
    forms += [VISITS.groupby(VISITS.index.to_period(period)).size()]
    forms += [it.reset_index(name="n") for it in forms]
    for want in forms:
        assert not any(fault(got, want) for got in forms)
        assert fault(forms[0].shift(freq=start or end), want) and fault(forms[0].shift(freq="2D"), want)


@pytest.mark.parametrize(("end", "period"), [("ME", "M"), ("QE", "Q"), ("YE", "Y"), ("W", "W")])
def test_a_period_as_a_label_may_be_its_text_or_its_last_moment(end, period):
    periods = VISITS.index.to_period(period)
    names = [periods.astype(str), periods.end_time, periods.end_time.date, *[periods.strftime("%b %Y")] * (end == "ME")]
    for want in (VISITS.groupby(periods).size(), VISITS.resample(end).size()):
        for got in (VISITS.groupby(it).size() for it in names):
            assert not fault(got, want) and not fault(want, got) and not fault(got.reset_index(name="n"), want)
        assert fault(VISITS.groupby((periods + 1).astype(str)).size(), want)
        assert fault(VISITS.groupby((periods - 1).end_time).size(), want)


@pytest.mark.parametrize(("rule", "part"), [("ME", "month"), ("QS", "quarter")])
def test_a_period_as_a_label_may_be_its_number_with_the_year_or_within_one_year(rule, part):
    year = VISITS["2024"]
    pairs, want = VISITS.groupby([VISITS.index.year, getattr(VISITS.index, part)]).size(), VISITS.resample(rule).size()
    assert not fault(pairs, want) and not fault(want, pairs) and fault(pairs, want.shift(freq=rule))
    numbered, want = year.groupby(getattr(year.index, part)).size(), year.resample(rule).size()
    assert not fault(numbered, want) and not fault(want, numbered) and not fault(numbered.reset_index(name="n"), want)
    assert fault(numbered.set_axis(numbered.index - 1), want) and fault(numbered, want.shift(freq=rule))


def test_a_months_name_stands_for_a_period_but_not_for_a_number():
    year = VISITS["2024"]
    named = year.groupby(year.index.month_name()).size()
    assert not fault(named, year.resample("MS").size()) and fault(year.groupby(year.index.month).size(), named)


@pytest.mark.parametrize("period", [DAY.to_period(it) for it in ("W", "M", "Q", "Y", "Q-JAN")], ids=repr)
def test_one_period_may_be_named_by_its_last_day(period):
    for last in (period.end_time, period.end_time.normalize(), period.end_time.date()):
        assert not fault(last, period) and not fault(period, last)
        assert fault(last, period + 1) and fault(last, period - 1) and fault(last - pd.Timedelta(days=1), period)
        assert fault(last, period.start_time)


def test_one_period_may_be_its_text_and_a_year_its_number():
    assert not fault("2024Q1", DAY.to_period("Q")) and fault("2024Q2", DAY.to_period("Q"))
    assert not fault(2024, DAY.to_period("Y")) and not fault(2024, pd.Timestamp("2024-12-31"))
    assert fault(2023, DAY.to_period("Y")) and fault(2024, DAY) and fault([2024], [pd.Timestamp("2024-01-01")])


def test_text_passes_for_a_date_except_where_reading_it_may_be_the_task():
    assert not fault("2024-03-01", DAY) and not fault(DAY, "2024-03-01") and not fault(["2024-03-01"], {DAY}, SameSet)
    assert not fault(VISITS.index.strftime("%Y-%m").value_counts(), VISITS.resample("MS").size())
    assert not fault(VISITS.index.year.value_counts(), VISITS.resample("YE").size())
    assert fault("2024-03-02", DAY) and fault("2024-03-01", "2024-03") and fault("03/01/2024", DAY)
    table = VISITS.reset_index(name="n")
    unread = table.astype({"date": str})
    assert "is text, where a date was expected" in fault(unread, table).reason and fault(unread.date, table.date)
    assert not fault(table, unread)


def in_march(days):
    return all(day.startswith("2024-03") for day in days)


def test_a_rule_gets_dates_as_text():
    assert all(Satisfies(None, in_march).judge(sent(it), None) is None for it in ([DAY], {DAY.date(): 1}, {DAY}))


def table(*index):
    return {"Table": [list(index), None, [[1, 2]]]}


@pytest.mark.parametrize(
    ("stored", "right", "wrong"),
    [
        ("2024-03-01 00:00:00", DAY, DAY + SPANS[0]),
        ("2024-03-01 00:00:00+01:00", DAY.tz_localize("Europe/Paris"), DAY),
        (["2 days 00:00:00", "NaT"], [SPANS[1], pd.NaT], [SPANS[1]] * 2),
        ([DAY.value], np.array([DAY], "M8[ns]"), np.array([DAY + SPANS[0]], "M8[ns]")),
        (table(0, 1), pd.Series([1, 1, 0]).value_counts(), pd.Series([1, 2], [1, 0])),
        (table("2024-03-01", "2024-03-03"), pd.Series([1, 2], [DAY, DAY + SPANS[0]]), pd.Series([1, 2], [DAY] * 2)),
        (
            table(*({"Opaque": ["Period", f"Period('2024-0{month}', 'M')"]} for month in (3, 4))),
            pd.Series([1, 2], pd.period_range(DAY, periods=2, freq="M")),
            pd.Series([2, 1], pd.period_range(DAY, periods=2, freq="M")),
        ),
        (
            table(*({"Opaque": ["Interval", f"Interval({it}...losed='right')"]} for it in ("0, 1", "10, "))),
            pd.Series([1, 2], pd.IntervalIndex.from_breaks([0, 10, 20])),
            pd.Series([2, 1], pd.IntervalIndex.from_breaks([0, 10, 20])),
        ),
    ],
)
def test_values_as_the_first_released_keys_hold_them(stored, right, wrong):
    check = Equal(None)
    del check.ordered
    assert check.judge(sent(right), decode(stored)) is None and check.judge(sent(wrong), decode(stored))
