"""The typed messages between the grader and a kernel."""

import io
import json
from typing import get_args

import pytest
from helpers import notebook
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgrade.grading.submission import Work, grade_work
from bayesgrade.judge.notes import run_notes
from bayesgrade.kernel.journal import Journal
from bayesgrade.kernel.run import Run
from bayesgrade.limits import Limits
from bayesgrade.protocol import events
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.protocol.failure import Failure, FailureKind
from bayesgrade.protocol.messages import dump_message, load_message
from bayesgrade.protocol.places import Frame, StepId, case_id
from bayesgrade.protocol.plan import Step, dump_plan, load_plan
from bayesgrade.protocol.requests import PlanOrder, Request, RunPlans
from bayesgrade.protocol.stops import Reason, Stop

STEP = StepId(3).statement(5, 0)
SLOW = Failure(FailureKind.STOPPED, "slow", stop=Stop(Reason.TIME, 2.5))
FRAMES = [Frame("cell 1", 2, "return {x: 1 / 0}", "f")]
EVENTS = [
    events.CellBegun(1),
    events.StepBegun(STEP, "x = 1", ["x"]),
    events.StepRaised(STEP, "x = 1", "KeyError: 1", False),
    events.ThreadsChanged(STEP, "start()", True),
    events.PathRedirected("/data/a.csv", "a.csv"),
    events.AnswerChanged(0),
    events.Tested(case_id("q1", 2), events.Verdict(stop=Stop(Reason.DIED, -11), frames=FRAMES)),
    events.CallBegun(0, 0),
    events.Answered(0, [{"tuple": [1]}]),
    events.SandboxRefused(True, "example.org"),
    events.ImportFailed("torch"),
    events.LibraryFailed(["numpy"], "no such name"),
    events.GaveUp(Reason.DISK),
]


def test_every_event_comes_back_as_it_was_sent():
    assert {type(event) for event in EVENTS} == set(get_args(events.Event))
    assert [repr(load_message(events.Event, dump_message(event))) for event in EVENTS] == list(map(repr, EVENTS))


def test_a_request_comes_back_as_it_was_sent():
    plan = [Step("name", "f"), Step("call", "f", 0, [[1], {"dict": []}], "value")]
    request = RunPlans([PlanOrder(0, "q", plan, {"f": 1}, [None, SLOW])])
    assert repr(load_message(Request, dump_message(request))) == repr(request)


@pytest.mark.parametrize(
    "text",
    ["3", '["Nothing"]', '["CellBegun"]', '["CellBegun", 1, 2]', '["CellBegun", true]', '["GaveUp", "tired"]'],
)
def test_a_malformed_message_is_refused(text):
    with pytest.raises(ValueError):
        load_message(events.Event, text)


def test_long_text_is_cut():
    begun = load_message(events.Event, dump_message(events.StepBegun(STEP, "x" * 999, ["x"] * 999)))
    assert (len(begun.text), len(begun.names)) == (100, 100)


ODD = [None, True, -1, -200, 10**400, 1e308, float("nan"), "", "died", "\ud800", [], [[]], {}, {"a": 1}]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.sampled_from(EVENTS), st.sampled_from(ODD), st.data())
def test_an_event_with_any_part_replaced_is_ignored_or_can_be_shown(event, odd, data):
    holder = message = json.loads(dump_message(event))
    at = data.draw(st.integers(0, len(holder) - 1))
    while isinstance(holder[at], list) and holder[at] and data.draw(st.booleans()):
        holder = holder[at]
        at = data.draw(st.integers(0, len(holder) - 1))
    holder[at] = odd
    journal, last = Journal(Limits()), events.StepRaised(StepId(9), "", "Last", False)
    lines = [dump_message(EVENTS[1]), json.dumps(message), dump_message(last)]
    journal.read(io.BytesIO("\n".join(lines).encode()))
    assert run_notes(Run(incidents=list(journal.raised.values())))[-1] == "Cell 9 raised Last"
    assert all(str(verdict.stop) for verdict in journal.verdicts.values())


@pytest.mark.parametrize("failure", [SLOW, Failure(FailureKind.RAISED, "E: 1", ["E"], FRAMES)])
def test_a_failure_survives_the_codec(failure):
    assert repr(decode(encode(failure))) == repr(failure)


def test_plans_and_failures_keep_the_format_of_released_keys():
    plan = '[{"do": "name", "name": "x", "on": null, "args": null, "keep": "value"}]'
    assert load_plan(plan) == [Step("name", "x", keep="value")] and dump_plan(load_plan(plan)) == plan
    failure = Failure(FailureKind.RAISED, "KeyError: 1", ["KeyError"])
    assert encode(failure) == {"Failure": ["raised", "KeyError: 1", ["KeyError"], [], []]}
    assert decode({"Failure": ["raised", "KeyError: 1", ["KeyError"], ["cell 1, line 2, in f: x[1]"], []]}) == failure


def test_failed_imports_are_known_from_every_kernel_and_behind_other_errors(launcher, key):
    reworded = "try:\n    import absent_a.part\nexcept ImportError:\n    raise RuntimeError('Install the extras')"
    cells = [reworded, "def double(x): import absent_b", "import os\ndef square(x): os._exit(1)"]
    outcome = grade_work(key, launcher, Work("s001", files={"work.ipynb": notebook(*cells)}), with_page=False)
    assert outcome.missing == {"absent_a", "absent_b"}
