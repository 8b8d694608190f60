"""The lines of the student's code that a hint points to, as HTML and as text."""

from collections.abc import Container, Iterator, Sequence
from html import escape
from itertools import groupby
from textwrap import dedent

from ..result import ShownLine
from ..text import printable


def excerpt_html(excerpt: Sequence[ShownLine], anchors: Container[int] = ()) -> str:
    """A block for each run of lines. Its caption links to the cell if that is among the page's `anchors`."""
    parts = []
    for block in _blocks(excerpt):
        cell = block[0].cell
        caption = f'<a href="#cell-{cell}">Cell {cell}</a>' if cell in anchors else f"Cell {cell}"
        parts.append(f'<div class="bg-code"><span class="bg-label">{caption}</span><pre>')
        for it in block:
            tag = "mark" if it.marked else "span"
            parts.append(f'<{tag} data-line="{it.line}">{escape(printable(it.text))}\n</{tag}>')
        parts.append("</pre></div>")
    return "".join(parts)


def excerpt_text(excerpt: Sequence[ShownLine]) -> str:
    lines = []
    for block in _blocks(excerpt):
        width = len(str(block[-1].line))
        lines.append(f"cell {block[0].cell}")
        lines += (f"{'>' if it.marked else ' '} {it.line:>{width}} | {it.text}".rstrip() for it in block)
    return "\n".join(lines)


def _blocks(excerpt: Sequence[ShownLine]) -> Iterator[list[ShownLine]]:
    """Runs of consecutive lines, without the indentation that they share."""
    for _, pairs in groupby(enumerate(excerpt), lambda pair: (pair[1].cell, pair[1].line - pair[0])):
        block = [line for _, line in pairs]
        texts = dedent("\n".join(it.text for it in block)).split("\n")
        yield [it.model_copy(update={"text": text}) for it, text in zip(block, texts, strict=False)]
