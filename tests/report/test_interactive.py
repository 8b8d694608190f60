"""Outputs in the forms that Plotly, Altair and Matplotlib's animations send."""

import base64
import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure

from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.report.chart_specs import from_altair, from_plotly
from bayesgrade.report.notebook import notebook_html

PLOTLY = "application/vnd.plotly.v1+json"
ROWS = [{"day": "Sun", "tip": 1}, {"day": "Mon", "tip": 5}, {"day": "Sun", "tip": 2}]
DAY, TIP = {"field": "day", "type": "nominal"}, {"field": "tip", "type": "quantitative"}


def html_of(data):
    return notebook_html([Notebook("", [Cell("code", "x", outputs=[{"output_type": "display_data", "data": data}])])])


def altair(mark, **encoding):
    return {"data": {"name": "d"}, "mark": {"type": mark}, "encoding": encoding, "datasets": {"d": ROWS}}


def embedded(spec):
    return {"text/html": f'<div id="v"></div><script>(function(spec) {{ vegaEmbed(spec) }})({json.dumps(spec)}, {{}});'}


def test_plotlys_packed_arrays_and_labels_are_read():
    packed = {"dtype": "i2", "bdata": base64.b64encode(np.array([1, 400], "i2").tobytes()).decode()}
    layout = {"xaxis": {"title": {"text": "n"}, "type": "log"}, "shapes": [{"type": "line"}]}
    spec = from_plotly({"data": [{"type": "bar", "orientation": "h", "x": packed, "y": ["a", "b"]}], "layout": layout})
    (panel,) = spec.panels
    assert (panel.labels, panel.logarithmic, spec.left_out) == (("n", ""), (True, False), ["added lines and shapes"])
    assert [(it.x, it.y, it.across) for it in panel.series] == [(["a", "b"], [1, 400], True)]


def test_altairs_aggregates_are_worked_out():
    (panel,) = from_altair(altair("bar", y=DAY, x=TIP | {"aggregate": "mean"})).panels
    assert [(it.x, it.y, it.across) for it in panel.series] == [(["Mon", "Sun"], [5, 1.5], True)]
    assert panel.labels == ("mean of tip", "day")


@pytest.mark.parametrize(
    "data",
    [
        {PLOTLY: {"data": [{"type": "histogram", "x": [1, 2, 2]}, {"type": "box", "y": [1, 2], "xaxis": "x2"}]}},
        {PLOTLY: {"data": [{"type": "heatmap", "z": [[1, 2], [3, 4]], "x": ["$a", "\\b$"]}]}},
        {"text/html": '<div></div><script>Plotly.newPlot( "id", [{"type": "pie", "labels": ["a", "b"]}], {})</script>'},
        embedded(altair("bar", x=TIP | {"bin": True}, y={"aggregate": "count"})),
    ],
)
def test_common_charts_are_drawn(data):
    assert '<img src="data:image/png' in (html := html_of(data)) and "drawn again" in html and "<script" not in html


@pytest.mark.parametrize(
    "data",
    [
        {PLOTLY: {"data": [{"type": "surface", "z": [[1]]}]}},
        {PLOTLY: {"data": [{"type": "bar", "y": [1] * 5_000}]}},
        embedded(altair("line", x=DAY, y=TIP) | {"transform": [{"filter": "datum.tip > 1"}]}),
        {"application/vnd.jupyter.widget-view+json": {}, "text/plain": "IntSlider()"},
        {"text/html": "<video><source src='data:video/mp4;base64,AAAA'>Your browser has no video.</video>"},
        {"text/html": "<iframe srcdoc='a map'></iframe>"},
    ],
)
def test_what_cannot_be_shown_is_named(data):
    assert "cannot show it" in (html := html_of(data)) and "<img" not in html


def test_a_script_that_only_loads_a_library_leaves_no_note():
    assert "cannot show" not in html_of({"text/html": "<script>const template = '<div><svg>';</script>"})


def test_an_animation_shows_its_first_and_last_frames():
    figure = Figure((0.3, 0.3))
    html = html_of({"text/html": FuncAnimation(figure, lambda n: figure.set_alpha(1), frames=12).to_jshtml()})
    assert html.count('<img src="data:image/png') == 9 and 'alt="Frame 1"' in html and 'alt="Frame 12"' in html


ANYTHING = st.recursive(st.none() | st.floats() | st.text(max_size=3), lambda inner: st.lists(inner, max_size=3))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.sampled_from(["scatter", "bar", "histogram", "box", "heatmap", "pie"]), ANYTHING, ANYTHING)
def test_any_chart_gives_a_picture_or_a_note(kind, x, y):
    assert "Plotly chart" in html_of({PLOTLY: {"data": [{"type": kind, "x": x, "y": y, "z": y, "labels": x}]}})
