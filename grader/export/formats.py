"""Converts a published feedback page to other file types, which therefore reveal no more than the page does."""

import io
import json
import re
import zipfile
from base64 import b64encode
from collections.abc import Callable
from typing import TYPE_CHECKING

from ..gradebook.book import PAGE
from ..text import fenced

if TYPE_CHECKING:
    from bs4 import Tag

_BLOCKS = ["h1", "h2", "h3", "h4", "p", "li", "dd", "tr", "br", "div", "section", "figcaption"]
_METADATA = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}  # or Jupyter asks for a kernel
_MATHS = {
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
    **dict.fromkeys(["msup", "mover"], "{}^{}"),
    **dict.fromkeys(["msub", "munder"], "{}_{}"),
    **dict.fromkeys(["msubsup", "munderover"], "{}_{}^{}"),
}


def _as_zip(page: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo(PAGE), page, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _as_notebook(page: str) -> str:
    """The page as Markdown cells of HTML, which show without being run or trusted."""
    main = _content(page)
    for picture in main.find_all("svg"):  # editors drop inline SVG
        picture.attrs |= {"xmlns": "http://www.w3.org/2000/svg", "style": "background:white"}
        picture["viewBox"] = picture.attrs.pop("viewbox", "")
        address = "data:image/svg+xml;base64," + b64encode(str(picture).encode()).decode()
        picture.attrs = {"src": address, "alt": str(picture.get("aria-label", "")), "width": "560"}
        picture.name = "img"
        picture.clear()
    # On one line and without dollars, nothing in it is taken for Markdown or mathematics.
    parts = [str(part).replace("\n", "&#10;").replace("$", "&#36;") for part in main.find_all(recursive=False)]
    cells = [{"cell_type": "markdown", "metadata": {}, "source": f"<div>{part}</div>"} for part in parts]
    return json.dumps({"cells": cells, "metadata": _METADATA, "nbformat": 4, "nbformat_minor": 4}, indent=1)


def _as_text(page: str) -> str:
    """The page as plain text, without the pictures, the cases that passed and the student's own code."""
    main = _content(page)
    for part in main.select("figure, details, .notebook, #notebook, #notebook + p"):
        part.extract()
    for gap in main.find_all(string="\n"):
        if not gap.find_parent("pre"):
            gap.replace_with(" " if gap.find_parent(["p", "tr"]) else "")
    for part in main.find_all(_BLOCKS):
        part.append("\n")
    for part in main.select("h2, section"):
        part.insert(0, "\f")
    text = re.sub(r" *\n\s*?\n| *\n", "\n", main.get_text())
    return re.sub(r"\s*\f\s*", "\n\n", text).strip() + "\n"


def _as_script(page: str) -> str:
    """The page as comments. The first two lines are empty, since Python looks there for an encoding."""
    return "".join(f"# {line}".rstrip() + "\n" for line in ["", "", *_as_text(page).splitlines()])


def _as_markdown(page: str) -> str:
    return fenced(_as_text(page), "text") + "\n"


def _content(page: str) -> "Tag":
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(page, "html.parser")
    for part in soup.select("nav, .bar"):
        part.extract()
    for label in soup.select("dt, .bg-label"):  # the page sets these apart by its styles
        label.string = f"{label.get_text().strip()}: "
    for formula in soup.find_all("math"):  # editors drop MathML's tags, and with them every root and fraction bar
        formula.replace_with(_linear(formula))
    return soup.main or soup


def _linear(formula: "Tag") -> str:
    parts = [_linear(part) for part in formula.find_all(recursive=False)]
    if formula.name == "msqrt":
        return f"√({''.join(parts)})"
    form = _MATHS.get(formula.name, "")
    if formula.get("linethickness") == "0":  # a binomial coefficient
        form = "{} choose {}"
    if parts and form.count("{}") == len(parts):
        return form.format(*(part if len(part) == 1 or part.isdigit() else f"({part})" for part in parts))
    return {"mtable": "; ", "mtr": ", "}.get(formula.name, "").join(parts) or formula.get_text()


# The converters by suffix, with those that show the page best first.
FORMATS: dict[str, Callable[[str], str | bytes]] = {
    ".html": str,
    ".zip": _as_zip,
    ".ipynb": _as_notebook,
    ".py": _as_script,
    ".md": _as_markdown,
    ".rmd": _as_markdown,
    ".qmd": _as_markdown,
    ".txt": _as_text,
}
