"""Notebooks kept as text: jupytext files, editors' exports and plain Python scripts."""

import re
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import jupytext

from ..errors import Unreadable
from . import exports, marimo
from .work import parse

MAX_CHARACTERS = 2_000_000

_HEADER = re.compile(r"^# ---\n(#.*\n)*?#\s+jupytext:", re.M)
_CELL_MARK = re.compile(r"^# ?%%(\s|$)", re.M)
_MAGIC = re.compile(r"^# (?=%%?[a-z]|![a-z])", re.M)
_PROSE = re.compile(r'r?"""((?:(?!""").)*)"""\s*', re.S)
_EXPORTS: list[tuple[re.Pattern[str], Callable[[str], Iterable[tuple[str, str]]]]] = [
    (marimo.APP, marimo.read_marimo),
    (exports.DATABRICKS, exports.read_databricks),
    (exports.COLAB, exports.read_colab),
    (exports.NBCONVERT, exports.read_nbconvert),
]


def read_script(text: str, suffix: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The cells and the metadata, as in an .ipynb file."""
    if len(text) > MAX_CHARACTERS:
        raise Unreadable(f"is longer than the limit of {MAX_CHARACTERS:,} characters for a notebook kept as text.")
    text = re.sub(r"\r\n?", "\n", text)
    if suffix != ".py":
        if re.search(r"^marimo-version:|^```+ ?\{?python[ .{]+marimo", text, re.M):
            raise Unreadable("is a marimo notebook in Markdown. Hand in its .py file, or export it as .ipynb.")
        cells, metadata = _jupytext(text, {"extension": ".md" if suffix == ".md" else ".Rmd"})
        if not any(cell["cell_type"] == "code" for cell in cells):
            raise Unreadable("is not a notebook: it is text without code cells.")
        return cells, metadata
    if _HEADER.search(text[:4096]):
        return _jupytext(text, {"extension": ".py"})
    for mark, reader in _EXPORTS:
        if mark.search(text):
            return [cell for kind, source in reader(text) if source.strip() for cell in _cells(kind, source)], {}
    return _script(text)


def _cells(kind: str, source: str) -> list[dict[str, Any]]:
    if kind == "script":
        return [cell for cell in _script(source.strip("\n"))[0] if cell["source"].strip()]
    return [{"cell_type": kind, "source": source}]


def _script(text: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    # In a file that jupytext did not write, it would take a comment such as "# copy the list" for a shell command.
    text = re.sub(r"^# ?%% (md|raw)$", r"# %% [\1]", text, flags=re.M)  # PyCharm's marks
    marked = bool(_CELL_MARK.search(text))
    form = {"extension": ".py", "format_name": "percent" if marked else "light", "comment_magics": False}
    cells, metadata = _jupytext(text, form)
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    if any(parse(cell["source"]) is None for cell in code) and parse(text):
        # jupytext cut a statement in two, so keep all the code as one cell.
        prose = [cell for cell in cells if cell["cell_type"] != "code"]
        return [{"cell_type": "code", "source": text}, *prose], metadata
    for cell in code:
        if quoted := _PROSE.fullmatch(cell["source"]):  # as in a Colab export without its heading
            cell.update(cell_type="markdown", source=quoted[1].strip())
        elif marked:
            cell["source"] = _MAGIC.sub("", cell["source"])
    return cells, metadata


def _jupytext(text: str, form: dict[str, Any]) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = jupytext.reads(text, form)
    except Exception as error:  # YAML, nbformat and jupytext each raise kinds of their own
        cause = str(error).partition("\n")[0]
        raise Unreadable(f"cannot be read as a jupytext notebook ({cause}). Hand in the .ipynb file.") from None
    return notebook.cells, notebook.metadata
