import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from bayesgrade.author import Close, Equal, Raises, SameSet, Satisfies
from bayesgrade.checks.form import Form
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.protocol.failure import Failure, FailureKind

NUMBERS = st.lists(st.floats(1e-200, 1e200) | st.floats(-1e200, -1e-200), min_size=1, max_size=6)
CONTAINERS = st.sampled_from([list, tuple, np.array, pd.Series, lambda xs: [Fraction(x) for x in xs]])


def passes(check, got, want):
    with np.errstate(all="ignore"):
        return check.judge(decode(encode(got)), decode(encode(want))) is None


@settings(derandomize=True, deadline=None, max_examples=60)
@given(NUMBERS, CONTAINERS, CONTAINERS, st.sampled_from([-1, 1]))
def test_the_tolerance_is_relative_in_every_container(numbers, mine, theirs, sign):
    assert passes(Close(None), mine([x * (1 + sign * 9e-7) for x in numbers]), theirs(numbers))
    assert not passes(Close(None), mine([*numbers[:-1], numbers[-1] * (1 + sign * 2e-6)]), theirs(numbers))


@pytest.mark.parametrize(
    ("check", "right", "wrong", "want"),
    [
        (Close(None), np.array(1e-12), 0, 1e-12),
        (Close(None), 1e-15, 1e-9, 0.0),
        (Close(None), np.float32(0.5), [0.5], 0.5),
        (Close(None), 0.5, "0.5", 0.5),
        (Close(None), 0.5, math.nan, 0.5),
        (Close(None), np.array([]), [0], []),
        (Close(None), [[1, 2]], [[1], [2]], np.array([[1, 2]])),
        (Close(None, abs=1e-7), 0, 3e-7, 1e-9),
        (Close(None, of_largest=1e-12), [1, 0], [1, 1e-11], [1, 1e-20]),
        (Close(None), pd.Series({"a": 1, "b": 2}), {"a": 1}, {"b": 2, "a": 1}),
        (Close(None, sparse=True), {"a": 1}, {"a": 1, "c": 0.5}, {"a": 1, "b": 0}),
        (Close(None), math.factorial(200) + 1, math.factorial(201), math.factorial(200)),
        (Equal(None), 3.0, 3.0000001, 3),
        (Equal(None), [2**60 + 1], [2**60], [2**60 + 1]),
        (Equal(None), np.True_, None, True),
        (SameSet(None), ("b", "a"), "ab", {"a", "b"}),
        (SameSet(None), [], None, set()),
        (Close(None), bytearray(b"ab"), [97, 98], b"ab"),
        (Close(None), bytearray(b"ab"), bytearray(b"ba"), [97, 98]),
        (Close(None), csr_array([[1, 0], [2, 3]]), csr_array([[1, 2], [0, 3]]), np.array([[1, 0], [2, 3]])),
        (Close(None, ordered=False), {"b", "a"}, {"a", "c"}, ["a", "b"]),
        (Close(None, ordered=False), frozenset([0.1 + 0.2, 1]), {0.3}, np.array([1, 0.3])),
        (Close(None, ordered=False), {(2, 1), (0, 3)}, {(1, 2), (0, 3)}, [[0, 3], [2, 1]]),
        (Close(None, ordered=False), {"b", "a"}, {"a", "b", "c"}, pd.Series(["a", "b"], [7, 2])),
        (Close(None, ordered=False), set(), {0}, []),
        (Close(None, ordered=False), [2, 1, 1], {1, 2}, [1, 1, 2]),
        (Close(None), (1, 2), {1, 2}, [1, 2]),
        (Close(None, ordered=False), {("a", 1), ("b", 2)}, {("a", 2), ("b", 1)}, {"a": 1, "b": 2}),
        (Close(None, ordered=False), [[3], [2, 1]], [[3], [2, 1, 1]], [{1, 2}, {3}]),
        (Close(None, ordered=False), {frozenset("c"), frozenset("ab")}, ["c", "ab"], [{"a", "b"}, {"c"}]),
        (Close(None, ordered=False), {(3,), (2, 1)}, {(2,), (3, 1)}, [{1, 2}, {3}]),
        (Close(None), [[3], [2, 1]], [[3], [1, 2], [2, 1]], {frozenset([1, 2]), frozenset([3])}),
        (Close(None), {(3,), (2, 1)}, {(3,), (1, 2), (2, 1)}, {frozenset([1, 2]), frozenset([3])}),
    ],
)
def test_right_and_wrong_answers(check, right, wrong, want):
    assert (passes(check, right, want), passes(check, wrong, want)) == (True, False)


@pytest.mark.parametrize(
    ("right", "wrong", "want"),
    [
        (np.array([0.5]), np.array([0.5, 0.5]), 0.5),
        (np.array([[0.5]]), [0.5], 0.5),
        (pd.Series({"slope": 0.5}), pd.Series({0.5: 1}), 0.5),
        (pd.DataFrame({"n": [3]}), pd.DataFrame({"n": [3], "m": [3]}), 3),
        (pd.Series(["x", "y", "y"]).mode(), pd.Series(["y", "z"]).mode(), "y"),
        (pd.Series(pd.to_datetime(["2024-03-01"])), pd.Series([0]), pd.Timestamp("2024-03-01")),
        (0.5, 0.6, np.array([0.5])),
        ({1: 7, 0: 5}, {0: 7, 1: 5}, [5, 7]),
        (pd.DataFrame({"name": ["a", "b"]}), pd.DataFrame({"name": ["b", "a"]}), ["a", "b"]),
        ([("a",), ("b",)], [("a", 1), ("b", 2)], ["a", "b"]),
        (["a", "b"], ["a"], [("a",), ("b",)]),
        (pd.Index(["y"]), pd.Index(["y", "z"]), "y"),
        (np.array([[1.5, 2]]), np.array([[2, 1.5]]), pd.Series([1.5, 2])),
        ([1, 2], [[1, 1], [2, 2]], np.array([[1], [2]])),
        ((np.array([19.5]), 0.5), (np.array([19.5, 20]), 0.5), (19.5, 0.5)),
        ({"a": np.array([1.5]), "b": 2}, {"b": np.array([1.5]), "a": 2}, {"a": 1.5, "b": 2}),
    ],
)
def test_axes_of_length_one_may_be_passed_over(right, wrong, want):
    check = Close(None, squeeze=True)
    assert (passes(check, right, want), passes(check, wrong, want)) == (True, False)
    assert not passes(Close(None), right, want)


def test_the_self_check_of_form_takes_an_array_of_one_entry_as_grading_does():
    check = Form(None, "a single number", squeeze=True)
    assert (passes(check, np.array([0.5]), None), passes(check, np.array([0.5, 1]), None)) == (True, False)
    check.form = "a collection of values"
    assert passes(check, np.array([0.5]), None)


def test_an_exception_may_be_a_subclass():
    want = Failure(FailureKind.RAISED, "", ["LookupError"])
    assert passes(Raises(None), Failure(FailureKind.RAISED, "", ["KeyError", "LookupError"]), want)
    assert not passes(Raises(None), Failure(FailureKind.RAISED, "", ["TypeError"]), want)
    assert not passes(Raises(None), 1, want)


def rising(items):
    return items == sorted(items) or "It falls."


def test_a_rule_gets_lists_and_an_answer_that_it_cannot_take_fails():
    check = Satisfies(None, rising)
    assert passes(check, np.array([1, 2]), None)
    assert (check.judge([2, 1], None).reason, check.judge(3, None).kind) == ("It falls.", "shape")


def test_a_view_of_a_graph_stands_for_its_members_and_the_graph_does_not():
    graph = pytest.importorskip("networkx").path_graph(3)
    assert passes(Close(None), graph.degree, {0: 1, 1: 2, 2: 1})
    assert not passes(Close(None), graph.degree, {0: 2, 1: 1, 2: 1})
    assert not passes(Close(None), graph, [0, 1, 2])
