"""Written answers that hold more than text: pictures, or code with what it showed."""

import base64
import mimetypes
import posixpath
import re
import time
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote

from markupsafe import Markup

from ..digest import digest_of
from ..notebook.model import Cell
from .notebook import SECONDS, cell_html

_LINK = re.compile(r"""(!\[[^\]\n]{0,300}\]\(<?|<img\b[^<>]*?\bsrc=["'])([^"'()<>\n:]{1,255}?)(?= ?["')>])""")
_STORED = re.compile(r'<template data-answer="(\w*)">(.*?)</template>', re.S)  # users' HTML cannot hold this tag


def answer_html(cells: list[Cell], files: Mapping[str, bytes]) -> str:
    """Empty if the answer's Markdown says it all. `files` are those that were handed in beside the notebook."""
    cells = [cell if cell.kind == "code" else _with_pictures(cell, files) for cell in cells]
    if not any(cell.outputs if cell.kind == "code" else cell.attachments for cell in cells):
        return ""
    deadline = time.thread_time() + SECONDS
    return "\n".join(cell_html(cell, deadline) for cell in cells)


def appearance(html: str) -> str:
    """A digest that is equal for answers that look the same."""
    return html and digest_of(html.encode(), 16)


def stored(answers: Mapping[str, str]) -> str:
    """The answers by question, in the form in which they are kept with the notebook's HTML."""
    return "".join(
        f'<template data-answer="{name.encode().hex()}">{it}</template>' for name, it in answers.items() if it
    )


def separated(html: str) -> tuple[str, dict[str, Markup]]:
    """The notebook's HTML alone, and the answers that were kept with it."""
    return _STORED.sub("", html), {bytes.fromhex(name).decode(): Markup(it) for name, it in _STORED.findall(html)}


def _with_pictures(cell: Cell, files: Mapping[str, bytes]) -> Cell:
    """The cell with the picture files that it links to as attachments."""
    attachments = dict(cell.attachments) if "attachment:" in cell.source else {}

    def attach(link: re.Match[str]) -> str:
        name = posixpath.normpath(unquote(link[2]).replace("\\", "/"))
        kind = mimetypes.guess_type(name)[0] or ""
        if name not in files or not kind.startswith("image/"):
            return link[0]
        if name not in attachments:
            attachments[name] = {kind: base64.b64encode(files[name]).decode()}
        return f"{link[1]}attachment:{name}"

    return replace(cell, source=_LINK.sub(attach, cell.source), attachments=attachments)
