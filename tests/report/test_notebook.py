import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from report.samples import PIXEL

from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.report import notebook
from bayesgrade.report.notebook import notebook_html


def shown(*outputs):
    return notebook_html([Notebook("a.ipynb", [Cell("code", "x", outputs=list(outputs))])])


def stream(text, name="stdout"):
    return {"output_type": "stream", "name": name, "text": text}


def test_code_cells_are_numbered_among_all_cells():
    cells = [Cell("markdown", ""), Cell("code", "a"), Cell("raw", "<r>"), Cell("code", "")]
    html = notebook_html([Notebook("a", cells), Notebook("b", cells)])
    assert re.findall(r'href="#([\w-]+)">Cell (\d)', html) == [
        ("cell-2", "2"),
        ("cell-4", "4"),
        ("notebook-2-cell-2", "2"),
        ("notebook-2-cell-4", "4"),
    ]
    assert 'id="cell-4"' in html
    assert "&lt;r&gt;" in html


def test_streams_read_as_in_a_terminal():
    html = shown(stream("10%\r"), stream(["\x1b[2K\x1b[1m100%\x1b[0m\r\n", "done"]), stream("careful", "stderr"))
    assert re.findall("(?s)<pre>\n(.*?)</pre>", html) == ["100%\ndone", "careful"]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"image/png": PIXEL + "\n"}, f'<img src="data:image/png;base64,{PIXEL}" alt="plain">'),
        ({"image/png": '" onload="x'}, "<pre>\nplain</pre>"),
        ({"image/svg+xml": "<svg/>"}, '<img src="data:image/svg+xml;base64,PHN2Zy8+" alt="plain">'),
        ({"text/html": "<style>p{}</style><table><tr><td>1</td></tr></table>"}, "<tr><td>1</td></tr>"),
        ({"text/html": "<div><script>draw()</script></div>"}, "<pre>\nplain</pre>"),
        ({"text/html": "<i>x" * 30_000}, "<pre>\nplain</pre>"),
        ({"text/latex": r"$\displaystyle \frac{1}{2}$"}, "<mfrac>"),
        ({"application/javascript": "draw()"}, "<pre>\nplain</pre>"),
    ],
    ids=range(8),
)
def test_the_richest_safe_form_is_shown(data, expected):
    assert expected in shown({"output_type": "display_data", "data": data | {"text/plain": "plain"}})


def test_an_error_without_a_traceback_still_shows():
    assert "KeyError: k" in shown({"output_type": "error", "ename": "KeyError", "evalue": "k", "traceback": []})


def test_floods_are_cut_and_say_so():
    html = shown(*(stream(f"line {i}\n") for i in range(50_000)))
    assert len(html) < 10_000
    assert all(text in html for text in ("line 0\n", "shortened", "line 49999"))
    assert "300 more outputs not shown" in shown(*[{"output_type": "error", "ename": "E"}] * 500)


def test_cells_past_the_time_limit_are_plain(monkeypatch):
    monkeypatch.setattr(notebook, "SECONDS", 0)
    assert "<pre>\n**&lt;b&gt;**</pre>" in notebook_html([Notebook("a", [Cell("markdown", "**<b>**")])])


ANYTHING = st.recursive(
    st.none() | st.integers() | st.sampled_from(["<script>", "\ud800\x1b", "stream", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner),
    max_leaves=3,
)
KINDS = ["text/plain", "text/html", "text/latex", "text/markdown", "image/png", "image/svg+xml"]
OUTPUTS = ANYTHING | st.fixed_dictionaries(
    {"output_type": st.sampled_from(["stream", "error", "display_data", "execute_result", []])},
    optional=dict.fromkeys(["name", "text", "ename", "evalue", "traceback"], ANYTHING)
    | {"data": ANYTHING | st.dictionaries(st.sampled_from(KINDS), ANYTHING)},
)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(OUTPUTS, max_size=3))
def test_any_field_may_hold_anything(outputs):
    html = shown(*outputs, stream("last")).encode()
    assert b"last" in html
    assert b"<script" not in html
    assert b"\x1b" not in html
