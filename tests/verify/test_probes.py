import datetime as dt

import pandas as pd
import pytest

from bayesgrade.author import Close, question
from bayesgrade.authoring.recorder import record
from bayesgrade.exercise.key import QuestionKey
from bayesgrade.protocol.codec import decode
from bayesgrade.verify.probes import Probe, watched

DAY = dt.date(2020, 1, 2)
SALES = pd.Series([1.0, 2, 3], pd.date_range(DAY, periods=3, name="day"))


def since(nb):
    yield Close(nb.since(DAY, SALES, SALES.index.to_numpy(), SALES.index, [DAY, DAY], 3))


@pytest.mark.parametrize("seed", range(20))
def test_varied_arguments_keep_their_types(seed):
    plan, _ = record(question()(since), None)
    (day, sales, array, index, days, _), _ = decode(watched(plan, seed)[-1].args, refs=int)
    assert day == days[0] == DAY and sales.index.name == index.name == "day"
    assert sales.index.dtype == array.dtype == SALES.index.dtype


def stack(nb):
    it = nb.Stack()
    it.push(5)
    it.push(2)
    yield Close(it.least())


def test_a_difference_comes_with_the_calls_that_led_to_it():
    plan, checks = record(question()(stack), None)
    before = [None] * (len(plan) - 1)
    probe = Probe(QuestionKey("stack", "", 1, False, plan, checks, [], []), watched(plan), [*before, 2], 0)
    assert probe.difference([*before, 5]) == "it = Stack(); it.push(5); it.push(2); it.least()"
