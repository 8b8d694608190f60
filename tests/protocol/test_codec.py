import base64
import io
import json
import math
from collections import Counter, deque
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgrade.checks.data import describe, show
from bayesgrade.kernel.journal import Journal
from bayesgrade.limits import Limits
from bayesgrade.protocol.codec import DTYPES, Opaque, TooLarge, decode, encode

quick = settings(max_examples=300, derandomize=True, deadline=None, database=None)


def trip(value, **options):
    return decode(json.loads(json.dumps(encode(value))), **options)


keys = st.recursive(st.integers() | st.text(max_size=3), lambda inner: st.tuples(inner, inner), max_leaves=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text() | st.fractions() | st.binary(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner) | st.sets(keys),
    max_leaves=12,
)


@quick
@given(values)
def test_plain_data_comes_back_equal_and_of_the_same_type(value):
    assert trip(value) == value and type(trip(value)) is type(value)


@pytest.mark.parametrize("dtype", [*sorted(DTYPES), ">f8", ">i4"])
@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2, 3)])
def test_arrays_keep_their_values_type_and_shape(dtype, shape):
    array = np.array(np.arange(math.prod(shape)).reshape(shape) * 25, dtype=dtype).T
    back = trip(array)
    assert (back.dtype.name, back.shape, back.tolist()) == (array.dtype.name, array.shape, array.tolist())
    assert back.flags.writeable


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (np.float32(0.5), 0.5),
        (np.longdouble(0.5), 0.5),
        (np.bool_(True), True),
        (np.str_("a"), "a"),
        (Decimal("0.25"), 0.25),
        (10**5000, 10**5000),
        (Fraction(3**9000 + 1, 2 * 3**9000 + 1), 0.5),
        (range(2), [0, 1]),
        (deque([1]), [1]),
        ((n for n in (1, 2)), [1, 2]),
        ({"a": 1}.keys(), ["a"]),
        (Counter("aa"), {"a": 2}),
        (np.array([Fraction(1, 2)]), [Fraction(1, 2)]),
        (np.array(["a"]), ["a"]),
        (pd.Index([1]), [1]),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_types_become_plain_data(value, plain):
    assert trip(value) == plain


DAYS = list(pd.date_range("2024-03-30", periods=3, tz="Europe/Paris"))
POOLS = [
    [0.5, np.float64(2), math.inf],
    [1, np.int8(-3), 2**63 - 1],
    [1, 2**63],
    [1, 1.0, True],
    [True, 1.0, None],
    [True, False, None],
    ["a", "", None, math.nan],
    ["x" * 300],
    [*DAYS, pd.NaT],
    [pd.Timedelta(1), DAYS[0].date()],
    [np.timedelta64(1, "D")],
    [datetime(2024, 10, 27, 2, 30, fold=fold, tzinfo=ZoneInfo("Europe/Paris")) for fold in (0, 1)],
]


@quick
@given(st.sampled_from(POOLS).flatmap(lambda pool: st.lists(st.sampled_from(pool), min_size=30, max_size=40)))
def test_a_packed_list_comes_back_as_any_other(items):
    assert repr(decode(json.loads(json.dumps(encode(items, packs=True))))) == repr(trip(items))


def test_a_list_or_a_column_fits_where_an_array_does():
    numbers = np.arange(1000) / 7
    for answer in (numbers, list(numbers), numbers.tolist(), ["north", "south"] * 500, DAYS[:2] * 500):
        assert len(json.dumps(encode(answer, size=11_000, packs=True))) < 11_000
    with pytest.raises(TooLarge):
        encode(numbers.tolist(), size=10_000, packs=True)


@pytest.mark.parametrize(("place", "different"), [(0, [[1, 2]]), (0, ["x" * 300]), (1, ["a"]), (-1, ["a"])])
def test_a_forged_list_can_repeat_only_small_items_that_it_holds(place, different):
    with pytest.raises(ValueError):
        decode({"list": ["q", base64.b64encode(np.int64(place).tobytes()).decode(), different]})


def test_code_does_not_travel():
    assert isinstance(trip(print), Opaque)


def test_an_untouched_stub_is_described_as_one():
    assert describe(trip(...)) == "still `...`"


def test_limits_on_size_and_depth():
    with pytest.raises(TooLarge):
        encode(list(range(1000)), size=10_000)
    with pytest.raises(TooLarge):
        encode([[[1]]], depth=2)
    with pytest.raises(TooLarge):
        decode([[[1]]], depth=2)


TAGS = [
    "tuple",
    "list",
    "set",
    "dict",
    "int",
    "fraction",
    "complex",
    "bytes",
    "array",
    "Table",
    "Ref",
    "Opaque",
    "Printed",
    "Failure",
]
atoms = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.sampled_from(["", "AAAAAAAAAAA=", "0xff", *sorted(DTYPES)])
)
forged = st.recursive(
    atoms, lambda it: st.lists(it, max_size=5) | st.dictionaries(st.sampled_from(TAGS), it, max_size=2)
)
arrays = st.tuples(atoms, st.lists(atoms, max_size=3), atoms, atoms).map(lambda parts: {"array": list(parts)})


@settings(quick, max_examples=600)
@given(forged | arrays)
def test_forged_data_is_refused_or_can_be_shown(data):
    try:
        value = decode(data)
    except ValueError:
        return
    assert len(show(value)) <= 1200 and describe(value)


@quick
@given(st.lists(st.binary(max_size=30) | forged.map(lambda it: json.dumps(["Answered", 0, [it]]).encode())))
def test_a_forged_journal_cannot_hide_a_real_answer_after_it(lines):
    journal = Journal(Limits(), asked=[1])
    journal.read(io.BytesIO(b"\n".join([*lines, b'["Answered", 0, [7]]'])))
    assert journal.answers == {0: [7]}
