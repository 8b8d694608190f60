"""Finds the files that a lesson's text links to."""

import posixpath
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from ..notebook.model import Cell

ATTACHMENT = "attachment:"


def targets(text: str) -> Iterator[str]:
    """Where the links and pictures of some Markdown point, in HTML too."""
    if not any(mark in text for mark in ("](", "]:", "<")):
        return
    from bs4 import BeautifulSoup
    from markdown_it import MarkdownIt

    for tag in BeautifulSoup(MarkdownIt().render(text), "html.parser").find_all():
        yield from (unquote(str(tag[name])) for name in ("href", "src", "data") if tag.get(name))


def paths(text: str) -> list[str]:
    """The targets that are files, and neither addresses, attachments nor places in the notebook."""
    found = [target.partition("#")[0].partition("?")[0].replace("\\", "/") for target in targets(text)]
    return [path for path in found if path and not path.startswith("//") and ":" not in path[2:]]


def files(cells: Iterable[Cell]) -> list[str]:
    """The files that the Markdown cells link to, by their normalised paths."""
    return [posixpath.normpath(path) for cell in cells if cell.kind == "markdown" for path in paths(cell.source)]
