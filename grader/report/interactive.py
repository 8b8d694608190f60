"""Outputs that need a script, which no page of ours runs. Each becomes still pictures, or a note that it is there."""

import json
import re
from collections.abc import Mapping
from typing import Any

from markupsafe import Markup

from .sanitise import image_data

MOST_FRAMES = 9

_FRAME = re.compile(r'frames\[\d+\] = "data:(image/[\w+]+);base64,([^"]*)"')  # in Matplotlib's to_jshtml
_PLOTLY = re.compile(r'Plotly\.newPlot\(\s*"[^"]*",\s*')
_ALTAIR = re.compile(r'\}\)\((?=\{"(?:config|\$schema|data|mark|layer)")')
_ACTIVE = re.compile(r"<(?:audio|canvas|embed|iframe|object|svg|video)\b", re.I)


def stills(data: Mapping[str, Any], html: str, may_draw: bool) -> Markup | None:
    """The frames of an animation, or a Plotly or Altair chart drawn again from its data. None for other outputs."""
    if frames := _FRAME.findall(html):
        return _animation(frames)
    if not (chart := _chart(data, html)):
        return None
    from . import redraw

    library, spec = chart
    if not may_draw or not (drawn := redraw.picture(library, spec)):
        return _cannot_show(f"an interactive {library} chart")
    left_out = f" Not drawn: {', '.join(drawn.left_out)}." if drawn.left_out else ""
    caption = f"An interactive {library} chart, drawn again from its data. Colours, bins and layout may differ."
    return Markup('<img src="{}" alt="Chart">').format(image_data("image/png", drawn.png)) + _note(caption + left_out)


def note_on_rest(data: Mapping[str, Any], html: str, is_shown: bool) -> Markup:
    """Says so if the output holds something else that cannot be shown. `is_shown` if its HTML has text or pictures."""
    html, scripts = re.subn(r"(?is)<script\b.*?(?:</script>|\Z)", "", html)  # a script alone only loads a library
    is_app = any(str(kind).startswith("application/vnd.") for kind in data) or (scripts and "<div" in html)
    if re.search(r"<(?:video|audio)\b", html, re.I):
        return _cannot_show("a video or a sound")
    if not is_shown and (is_app or _ACTIVE.search(html)):
        return _cannot_show("an interactive output, such as a chart, a map or a widget")
    return Markup()


def _chart(data: Mapping[str, Any], html: str) -> tuple[str, Any] | None:
    """The library, and its description of the chart, which is None if that cannot be read."""
    for kind, spec in data.items():
        if str(kind).startswith(("application/vnd.plotly.", "application/vnd.vegalite.")):
            return "Plotly" if "plotly" in kind else "Altair", spec
    plotly = _PLOTLY.search(html)
    if not (found := plotly or ("vegaEmbed" in html and _ALTAIR.search(html))):
        return None
    decode = json.JSONDecoder().raw_decode
    try:
        spec, end = decode(html, found.end())
        if plotly:
            spec = {"data": spec, "layout": decode(html, html.index("{", end))[0], "frames": "Plotly.addFrames" in html}
    except (ValueError, RecursionError):
        spec = None
    return "Plotly" if plotly else "Altair", spec


def _animation(frames: list[tuple[str, str]]) -> Markup:
    places = sorted({round(step * (len(frames) - 1) / (MOST_FRAMES - 1)) for step in range(MOST_FRAMES)})
    images = [
        Markup('<img src="{}" alt="Frame {}">').format(address, place + 1)
        for place in places
        if (address := image_data(frames[place][0], frames[place][1].replace("\\", "")))
    ]
    note = _note(f"An animation: {len(images)} of its {len(frames)} frames, from the first to the last.")
    return Markup('<div class="frames">{}</div>').format(Markup().join(images)) + note


def _cannot_show(what: str) -> Markup:
    return _note(f"[Here is {what}. This page cannot show it: open the notebook in Jupyter to see it.]")


def _note(text: str) -> Markup:
    return Markup('<p class="muted still">{}</p>').format(text)
