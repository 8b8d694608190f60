"""A student's notebook as it ran. Outputs come from an untrusted kernel: any field may hold anything."""

import base64
import itertools
import re
import time
from collections.abc import Iterator, Sequence

from markupsafe import Markup, escape

from ..notebook.model import Cell, Notebook
from ..text import count, printable, shorten, without_addresses
from .fitting import width_class
from .interactive import note_on_rest, stills
from .markup import MOST_CHARACTERS, fragment, highlight, markdown, plain
from .sanitise import IMAGE_TYPES, image_data

SECONDS = 3.0  # of CPU for one submission; the cells after that are shown as plain text
MOST_CELLS = 2_000
MOST_OUTPUTS = 200  # of one cell
MOST_SOURCE = 100_000  # characters of one cell
MOST_HTML = 250_000  # characters of one output
MOST_LINES = 200  # of one output

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")


def notebook_html(notebooks: Sequence[Notebook]) -> str:
    """Cells are numbered from 1 among all cells of their notebook. Those of the first have the anchors cell-N."""
    deadline = time.thread_time() + SECONDS
    parts = []
    for place, notebook in enumerate(notebooks, 1):
        parts.append(f'<div class="notebook"><h3 class="file">{escape(printable(notebook.name))}</h3>')
        for number, cell in enumerate(notebook.cells[:MOST_CELLS], 1):
            anchor = f"cell-{number}" if place == 1 else f"notebook-{place}-cell-{number}"
            rich = time.thread_time() < deadline
            if cell.kind == "code":
                label = f'<a class="cell-number" href="#{anchor}">Cell {number}</a>'
                parts.append(f'<div class="cell" id="{anchor}">{label}{cell_html(cell, deadline)}\n</div>')
            elif cell.source.strip():
                parts.append(f'<div class="cell prose" id="{anchor}">{_source(cell, rich)}</div>')
        if len(notebook.cells) > MOST_CELLS:
            parts.append(_left_out(count(len(notebook.cells) - MOST_CELLS, "more cell")))
        parts.append("</div>")
    return "\n".join(parts)


def cell_html(cell: Cell, deadline: float) -> str:
    """The cell's source and outputs. They are plain text once this thread's CPU time has passed `deadline`."""
    source = _source(cell, time.thread_time() < deadline)
    return "\n".join([source, *(f'<div class="output prose">{it}</div>' for it in _outputs(cell.outputs, deadline))])


def without_file_names(html: str) -> str:
    """The result of `notebook_html`, with a number in place of each notebook's name."""
    numbers = itertools.count(1)
    return re.sub(r'(?<=<h3 class="file">)[^<]*', lambda _: f"Notebook {next(numbers)}", html)


def _source(cell: Cell, rich: bool) -> Markup:
    if rich and cell.kind == "markdown":
        return markdown(cell.source, cell.attachments)
    if rich and cell.kind == "code" and len(cell.source) <= MOST_SOURCE:
        return highlight(cell.source)
    return _excerpt(cell.source)


def _outputs(outputs: Sequence[object], deadline: float) -> Iterator[str]:
    """Neighbouring pieces of one stream are joined, as Jupyter shows them."""
    merged: list[dict] = []
    for output in outputs:
        if not isinstance(output, dict):
            continue
        if output.get("output_type") != "stream":
            merged.append(output)
            continue
        stream: dict = {"output_type": "stream", "name": output.get("name") == "stderr", "text": []}
        if not merged or any(merged[-1].get(key) != stream[key] for key in ("output_type", "name")):
            merged.append(stream)
        merged[-1]["text"].append(_text(output.get("text")))
    for output in merged[:MOST_OUTPUTS]:
        if html := _output(output, time.thread_time() < deadline):
            yield html
    if len(merged) > MOST_OUTPUTS:
        yield _left_out(count(len(merged) - MOST_OUTPUTS, "more output"))


def _output(output: dict, rich: bool) -> str:
    kind = output.get("output_type")
    if kind == "stream":
        return _excerpt(_text(output["text"]), "stderr" if output["name"] else "")
    if kind == "error":
        summary = ": ".join(filter(None, (_text(output.get("ename")), _text(output.get("evalue")))))
        return _excerpt(_text(output.get("traceback"), "\n") or summary, "error")
    data = output.get("data")
    return _bundle(data, rich) if kind in ("display_data", "execute_result") and isinstance(data, dict) else ""


def _bundle(data: dict, rich: bool) -> str:
    """The richest form that can be shown safely."""
    text = _text(data.get("text/plain"))
    for kind in IMAGE_TYPES:
        content = _text(data.get(kind))
        if kind == "image/svg+xml":
            content = base64.b64encode(content.encode(errors="replace")).decode()
        if address := image_data(kind, content):
            alt = escape(printable(shorten(text.strip("<> \n"), 200)) or "Figure")
            return f'<img src="{address}" alt="{alt}">'
    source = _text(data.get("text/html"))
    if still := stills(data, source, rich):
        return still
    if rich and 0 < len(source) <= MOST_HTML:
        try:
            html = fragment(source)
        except ValueError:
            html = Markup()
        if re.search(r"<img|(?:^|>)\s*[^<\s]", html):  # a widget or a script leaves nothing to see
            return html + note_on_rest(data, source, is_shown=True)
    note = note_on_rest(data, source, is_shown=False)
    for kind in ("text/markdown", "text/latex"):
        if rich and 0 < len(source := _text(data.get(kind))) <= MOST_CHARACTERS:
            return markdown(source)
    return _excerpt(text) + note


def _text(value: object, separator: str = "") -> str:
    if isinstance(value, list):
        value = separator.join(part for part in value if isinstance(part, str))
    return without_addresses(value) if isinstance(value, str) else ""


def _excerpt(text: str, style: str = "") -> Markup:
    """Text as a terminal would leave it, without the middle if it is long."""
    gap = "\n[… shortened …]\n"
    if len(text) > MOST_CHARACTERS:
        text = text[: MOST_CHARACTERS // 2] + gap + text[-MOST_CHARACTERS // 2 :]
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in _ESCAPES.sub("", text).rstrip().split("\n")]
    if len(lines) > MOST_LINES:
        lines[MOST_LINES // 2 : -MOST_LINES // 2] = [gap.strip()]
    if not any(lines):
        return Markup()
    block = plain("\n".join(lines))
    if style != "error" and sum(bool(re.search(r"\S(?:  +|\t| ?[|│] ?|  ?-?\d*\.\d+ +-?)\S", it)) for it in lines) > 1:
        width = max(len(line.expandtabs(4)) for line in lines)  # columns, which would make no sense if they wrapped
        block = Markup('<div class="columns-of-text {}">{}</div>').format(width_class(width), block)
    return Markup('<div class="{}">{}</div>').format(style, block) if style else block


def _left_out(what: str) -> str:
    return f'<p class="muted">[{what} not shown]</p>'
