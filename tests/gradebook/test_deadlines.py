from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgrade.errors import UserError
from bayesgrade.gradebook.deadlines import Deadline, parse_time

DUE = "2026-03-02 23:59 America/New_York"


def deadline(penalty="10%/day", due=DUE, grace=None, **extensions):
    return Deadline().changed(due, grace, penalty, extensions)


def cost(rules, time, marked=None):
    return rules.judge("s001", time and datetime.fromisoformat(time), marked, 20).cost


@pytest.mark.parametrize(
    "text",
    [DUE, "2026-03-03T04:59Z", "2026-03-02T23:59:00-05:00", "2026-03-03 4:59 utc", " 2026-03-03 10:29 UTC+5:30",
     "2026-03-02 23:59 -0500", "2026-03-02 23:59 america/new york"],
)  # fmt: skip
def test_spellings_of_one_time(text):
    assert parse_time(text) == parse_time(deadline(due=text).due) == datetime(2026, 3, 3, 4, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-03-02 23:59", "no time zone"),
        ("2026-03-02", "time of day"),
        ("03/02/2026 23:59 UTC", "time of day"),
        ("2026-07-02 23:59 EST", "not a time zone"),
        ("2026-07-02 11:59 PM UTC", "24-hour"),
        ("2026-07-02 23:59 +130", "not a time zone"),
        ("2026-02-30 23:59 UTC", "not a time"),
        ("0001-01-01 00:00 +01:00", "year"),
        ("2026-03-08 02:30 America/New_York", "clocks change"),
        ("2026-11-01 01:30 America/New_York", "clocks change"),
    ],
)
def test_unclear_times_are_refused(text, cause):
    with pytest.raises(UserError, match=cause):
        parse_time(text)


@pytest.mark.parametrize("text", ["10", "0.1/day", "-5%", "10%/week", "1,5pt", "10% up to", ""])
def test_unclear_penalties_are_refused(text):
    with pytest.raises(UserError, match="not a late penalty"):
        deadline(text)


@pytest.mark.parametrize(
    ("penalty", "time", "points"),
    [
        ("10%/day", "2026-03-02T23:59:59", 0),
        ("10%/day", "2026-03-03T04:59:30Z", 0),
        ("10%/day", "2026-03-03T00:00:00", 2),
        ("10%/day", "2026-03-03T23:59:40", 2),
        ("10%/day", "2026-03-04T00:00:00", 4),
        ("10% per day, up to 25%", "2026-03-09T12:00", 5),
        ("0.5pt/hour", "2026-03-03T02:00", 1.5),
        ("3 points", "2026-04-01T00:00", 3),
    ],
)
def test_what_lateness_costs(penalty, time, points):
    assert cost(deadline(penalty), time) == points


def test_days_follow_the_clock_and_hours_do_not():
    due = "2026-10-31 23:59 America/New_York"  # the next day has 25 hours
    assert cost(deadline(due=due), "2026-11-01T23:50") == 2
    assert cost(deadline("1pt/hour", due), "2026-11-01T02:59") == 4
    assert cost(deadline(due=due, s001="1d"), "2026-11-01T23:50") == 0
    assert cost(deadline(due=due, s001="24h"), "2026-11-01T23:50") == 2


def test_grace_and_extensions():
    assert cost(deadline(grace="15m"), "2026-03-03T00:14:59") == 0
    assert cost(deadline(grace="15m"), "2026-03-03T00:15") == 2
    assert cost(deadline(s001="2026-03-05 12:00"), "2026-03-05T16:30Z") == 0
    assert cost(deadline(s001="2026-03-05 12:00"), "2026-03-05T17:30Z") == 2
    assert cost(deadline(s002="9d"), "2026-03-03T12:00") == 2
    with pytest.raises(UserError, match="before the due time"):
        deadline(s001="2025-03-05 12:00")
    with pytest.raises(UserError, match="needs a due time"):
        deadline(due=None, s001="2d")


def test_a_later_due_time_overtakes_an_extension():
    moved = deadline(s001="2026-03-04 12:00").changed("2026-03-06 12:00 UTC", None, None, {})
    assert cost(moved, "2026-03-05T12:00") == 0


def test_the_platforms_mark_stands_in_for_a_time():
    late = deadline().judge("s001", None, True, 20)
    assert (late.late, late.cost) == (True, 2)
    assert "gave no time" in late.text and "counts as one day" in late.text
    assert cost(deadline(due=None), None, True) == 2
    assert cost(deadline(), None, False) == 0
    assert cost(deadline(), "2026-03-01T12:00", True) == 0


def test_what_cannot_be_known_costs_nothing():
    extended, plain = deadline(s001="2d").judge("s001", None, True, 20), deadline().judge("s001", None, None, 20)
    assert extended.cost == plain.cost == 0
    assert extended.flag and not plain.flag  # plain files get one notice for the class


def test_settings_stay_until_they_are_removed():
    rules = deadline(grace="1h", s001="2d")
    assert Deadline.model_validate_json(rules.model_dump_json()).changed(None, None, None, {}) == rules
    assert rules.changed("none", "none", "None", {"s001": "none"}) == Deadline()


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.integers(-(10**6), 10**7), st.integers(0, 10**6), st.sampled_from(["1%/day", "0.1pt/hour up to 50%", "20%"]))
def test_later_work_never_costs_less(seconds, more, penalty):
    first = parse_time(DUE).astimezone(UTC) + timedelta(seconds=seconds)
    times = first, first + timedelta(seconds=more)
    earlier, later = (cost(deadline(penalty), time.isoformat()) for time in times)
    assert earlier <= later
    assert (earlier > 0) == (seconds >= 60)
