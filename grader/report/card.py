"""One question's verdict as HTML, for the pages and for a notebook's output. Its styles are in question.css.

A handout carries this module, so it uses no template engine. The card must also read well without its styles, which
Jupyter drops from an untrusted notebook.
"""

import re
from collections.abc import Callable, Container
from html import escape

from ..result import Chart, Graph, QuestionResult
from ..text import points, printable
from . import wording
from .excerpt import excerpt_html
from .pictures import svg
from .table import table_html


def text(plain: str) -> str:
    return escape(printable(plain))


def with_code(plain: str) -> str:
    """Plain text in which `backticks` mark code."""
    return re.sub(r"`([^`\n]+)`", r"<code>\1</code>", text(plain))


def card(
    question: QuestionResult,
    id: str | None = None,
    linked: Callable[[str], str] | None = None,
    anchors: Container[int] = (),
    ending: str = "",
    draw: Callable[[Chart | Graph], str] = svg,
) -> str:
    """`linked` makes links of the cells that an error names, and `ending` is HTML for what a person wrote."""
    kind, words = wording.verdict(question)
    parts = [_head(question, kind, words), _paragraph(question.title, "bg-title")]
    if question.status == "failed":
        parts += [
            _paragraph(wording.reason(question), "bg-reason"),
            _paragraph(question.hint, "bg-voice", "Hint"),
            excerpt_html(question.excerpt, anchors),
            _case(question, linked),
            table_html(question.table),
            _paragraph(question.credit),
        ]
        if (picture := question.picture) and not question.table:
            caption = f"<figcaption>{with_code(picture.caption)}</figcaption>"
            parts.append(f'<figure>\n<div class="bg-picture">{draw(picture)}</div>\n{caption}\n</figure>')
    elif question.status == "passed" and question.call:
        parts.append(f"<details><summary>{text(question.reason)} See one.</summary>{_case(question, linked)}</details>")
    elif question.follows:
        parts.append(_paragraph(question.reason, "bg-reason"))
    start = f'<section class="bg-question bg-{kind}"' + (f' id="{text(id)}">' if id else ">")
    return "\n".join(filter(None, [start, *parts, ending, "</section>"]))


def _head(question: QuestionResult, kind: str, words: str) -> str:
    verdict = f'<strong class="bg-verdict"><span aria-hidden="true">{wording.SIGNS[kind]}</span> {text(words)}</strong>'
    if kind != "form-only" and question.max_score:
        earned = "worth" if question.score is None else f"{points(question.score)} of"
        verdict += f'\n<span class="bg-points">{earned} {points(question.max_score)}</span>'
    return f'<div class="bg-head">\n<h3>{text(question.name)}</h3>\n<p>{verdict}</p>\n</div>'


def _paragraph(plain: str | None, style: str = "", label: str = "") -> str:
    start = (f'<p class="{style}">' if style else "<p>") + (label and f'<strong class="bg-label">{label} </strong>')
    return f"{start}{with_code(plain)}</p>" if plain else ""


def _case(question: QuestionResult, linked: Callable[[str], str] | None) -> str:
    rows = [
        f"<dt>{label}</dt><dd><pre>{linked(value) if linked and label == 'Error' else text(value)}</pre></dd>"
        for label, value in question.shown_details
    ]
    return "\n".join(["<dl>", *rows, "</dl>"]) if rows else ""
