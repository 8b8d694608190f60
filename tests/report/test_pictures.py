import random
import re
from itertools import combinations
from xml.etree.ElementTree import fromstring

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bayesgrade.report.pictures import svg
from bayesgrade.result import Chart, Graph, Trace


def chart(x, y, style="line"):
    return fromstring(svg(Chart(caption="c", x_label="n", traces=[Trace(role="yours", style=style, x=x, y=y)])))


def labels(root):
    return {text.text: (float(text.get("x")), float(text.get("y")) - 4.5) for text in root.iter("text")}


def test_points_lie_at_their_ticks():
    root = chart([0, 10, 20], [0.1, 0.5, 0.3])
    at = labels(root)
    drawn = [float(number) for number in root.find("path[@class='yours']").get("d")[1:].split()]
    expected = [at["0"][0], at["0.1"][1], at["10"][0], at["0.5"][1], at["20"][0], at["0.3"][1]]
    assert drawn == pytest.approx(expected, abs=0.11)
    assert "Yours: 3 values from 0.1 to 0.5, highest at n = 10." in root.get("aria-label")


def test_sizes_over_many_decades_get_a_log_axis_with_room_for_zero():
    at = labels(chart([0, 1, 10, 100, 1000, 10_000], [0.5] * 6))
    assert at["0"][0] < at["1"][0]
    assert at["10"][0] - at["1"][0] == pytest.approx(at["10,000"][0] - at["1,000"][0], abs=0.3)


def test_boxes_stand_evenly():
    at = labels(chart([1] * 5 + [2] * 5 + [500] * 5, [0.1, 0.2, 0.3, 0.4, 0.5] * 3, "boxes"))
    assert at["2"][0] - at["1"][0] == pytest.approx(at["500"][0] - at["2"][0], abs=0.3)


NUMBERS = st.lists(st.floats() | st.sampled_from([0, 1, 1 + 1e-15, 1 + 1e-8, 5e-324, 1e-299]), max_size=11)
STYLES = st.sampled_from(["line", "points", "bars", "boxes"])
TRACES = st.builds(Trace, role=st.sampled_from(["yours", "expected"]), style=STYLES, x=NUMBERS, y=NUMBERS)


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(TRACES, max_size=3))
def test_any_numbers_are_drawn_inside_the_picture(traces):
    assert_drawn_inside(traces)


def test_whole_years_are_ticks():
    assert {"2,019", "2,020", "2,021"} <= labels(chart([2019, 2020, 2021], [4, 5, 6], "bars")).keys()


def odd_numbers(rng, size):
    """Close together or far apart, whole or not, around a number of any size."""
    centre = rng.choice([0, 1, 999, 2020, 19723, 1e7, 1.7e9, 2**53, 1.7e18, 10.0 ** rng.randint(-320, 300)])
    step = rng.choice([0, 1, 1, 1, 2, 31, 0.5, 1 / 24, centre * 1e-9, 10.0 ** rng.randint(-320, 300)])
    sign, growth = rng.choice([1, 1, -1]), rng.choice([1, 1, 1, 10])
    return [sign * (centre + step * n * growth ** min(n, 5)) for n in range(size)]


@pytest.mark.parametrize("style", ["line", "points", "bars", "boxes"])
def test_odd_but_finite_traces_are_drawn_inside_the_picture(style):
    rng = random.Random(style)
    for _ in range(1000):
        size = rng.choice([1, 2, 3, 4, 5, 10, 15])
        x, roles = odd_numbers(rng, size), rng.sample(["yours", "expected"], rng.randint(1, 2))
        xs = [x, rng.choice([x, odd_numbers(rng, size)])]
        assert_drawn_inside([Trace(role=it, style=style, x=xs.pop(), y=odd_numbers(rng, size)) for it in roles])


def assert_drawn_inside(traces):
    root = fromstring(svg(Chart(caption="<&\x00", traces=traces)))
    for path in root.iter("path"):
        assert not re.search("nan|inf", path.get("d"))
        assert all(-10 < float(number) <= 400 for number in re.findall(r"-?[\d.]+", path.get("d")))
    assert len(list(root.iter("text"))) < 30


@pytest.mark.parametrize("size", [0, 1, 2, 10, 25, 40])
def test_nodes_never_overlap_and_arrows_point_down(size):
    rng = random.Random(size)
    parents = {f"N{i}": [f"N{j}" for j in rng.sample(range(i), min(i, rng.randint(0, 3)))] for i in range(size)}
    root = fromstring(svg(Graph(caption="c", parents=dict(reversed(parents.items())), marks={"N1": "<missing>"})))
    boxes = [[float(rect.get(key)) for key in ("x", "y", "width", "height")] for rect in root.iter("rect")]
    width, height = map(float, root.get("viewBox").split()[2:])
    assert len(boxes) == size
    assert all(x >= 0 and x + w <= width and y + h <= height for x, y, w, h in boxes)
    for (x, y, w, h), (u, v, p, q) in combinations(boxes, 2):
        assert x + w < u or u + p < x or y + h < v or v + q < y
    at = labels(root)
    assert all(at[parent][1] < at[child][1] for child in parents for parent in parents[child])
    assert len(root.findall("g")) == sum(map(len, parents.values()))
    assert ("<missing>" in at) == (size > 1)


def test_a_cycle_is_told_in_words():
    assert "A has arrows from B." in svg(Graph(caption="c", parents={"A": ["B"], "B": ["A"]}))
