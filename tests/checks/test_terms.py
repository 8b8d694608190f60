"""The names that a fitted model gives its terms."""

import pytest

from bayesgrade.checks.labels import respelt

WANTED = ["Intercept", "city[T.York]", "age", "smokes", "age:smokes"]


@pytest.mark.parametrize(
    "given",
    [
        ["const", "city_York", "age", "smokes", "age:smokes"],
        ["Intercept", "C(city)[T.York]", "age", "C(smokes)[T.1]", "C(smokes)[T.1]:age"],
        ["Intercept", "C(city, Treatment('Hull'))[T.York]", "age", "smokes[T.True]", "smokes[T.True]:age"],
    ],
)
def test_a_term_may_be_written_in_any_way(given):
    assert respelt(given, WANTED) == WANTED
    assert respelt(WANTED, given) == given


@pytest.mark.parametrize("other", ["city[T.Hull]", "C(city, Sum)[S.York]", "C(smokes)[T.0]", "C(city)[York]"])
def test_another_level_or_coding_is_another_term(other):
    assert respelt(["Intercept", other], WANTED) == ["Intercept", other]


def test_the_parts_of_other_labels_keep_their_order():
    assert respelt(["1:2"], ["2:1"]) == ["1:2"]
