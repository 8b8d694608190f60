"""Turns a submitted file into a Notebook, or says why it is not one."""

import json
import re
from pathlib import PurePosixPath
from typing import Any, TypeGuard, cast

from ..errors import Unreadable
from ..limits import MB, Limits
from .exports import databricks_cell
from .model import Cell, Notebook

TEXT_SUFFIXES = (".py", ".md", ".rmd", ".qmd")
MAX_CELLS = 10_000
MAX_CONTAINERS = 2_000_000  # JSON lists and objects: each costs far more in memory than on disk

_RESAVE = "Open it in Jupyter, save it, and hand in that .ipynb file."
_ORIGINAL = "Hand in the notebook itself, the .ipynb file that Jupyter saves."
_OTHER_FORMATS = {
    rb"%PDF": "a PDF",
    rb"PK\x03\x04|PK\x05\x06": "a zip archive or an Office document",
    rb"\x1f\x8b|Rar!|7z\xbc\xaf": "a compressed archive",
    rb"\x89PNG|\xff\xd8\xff": "an image",
    rb"\{\\rtf": "a rich text document",
    rb"(?is)(<[!?][^>]*>\s*)*<(!doctype html|html|head|body|meta)": "an HTML page",
    rb"version https://git-lfs": "a Git LFS pointer, which only says where the real file is stored",
    rb"(--|//) Databricks notebook source": "a Databricks export in another language than Python",
    rb"# (Fabric|Synapse Analytics) notebook source": "a Microsoft Fabric export",
    rb"(%.*\n\s*)*\\documentclass": "a LaTeX document",
}
_OTHER_NOTEBOOKS = {".dbc": "a Databricks archive", ".deepnote": "a Deepnote project", ".zpln": "a Zeppelin note"}
_NOTEBOOK_START = re.compile(r'\s*\{\s*"(cells|metadata|nbformat|nbformat_minor|worksheets)"')


def read(name: str, data: bytes, limits: Limits = Limits()) -> Notebook:  # noqa: B008
    """Reads a file of any format, without its saved outputs. Raises Unreadable with a cause that a student can fix."""
    try:
        cells, metadata = _parse(PurePosixPath(name).suffix.lower(), data, limits)
        if len(cells) > MAX_CELLS:
            raise Unreadable(f"has more than {MAX_CELLS:,} cells.")
        cells = [_cell(cell, number, limits) for number, cell in enumerate(cells, 1)]
    except Unreadable as cause:
        raise Unreadable(f"{_encodable(name)} {cause}") from None
    return Notebook(_encodable(name), cells, _metadata(metadata, limits))


def is_notebook_name(name: str) -> bool:
    """Also true of names that a browser or an editor has added to, such as hw.ipynb.json."""
    return ".ipynb" in PurePosixPath(name).name.lower()


def _parse(suffix: str, data: bytes, limits: Limits) -> tuple[list[Any], Any]:
    if len(data) > limits.file_mb * MB:
        raise Unreadable(f"is larger than the limit of {limits.file_mb} MB. Clear its outputs and save it again.")
    if re.fullmatch(rb"[\s\0\xef\xbb\xbf\xfe\xff]*", data):
        raise Unreadable("is empty. Save the notebook and hand it in again.")
    start = data[:2048].removeprefix(b"\xef\xbb\xbf").lstrip()
    if suffix in _OTHER_NOTEBOOKS:
        raise Unreadable(f"is {_OTHER_NOTEBOOKS[suffix]}. Export the notebook as .ipynb and hand that in.")
    for pattern, kind in _OTHER_FORMATS.items():
        if re.match(pattern, start):
            raise Unreadable(f"is not a notebook but {kind}. {_ORIGINAL}")
    try:
        text = data.decode(json.detect_encoding(data), "surrogatepass")
    except UnicodeError as error:
        if getattr(error, "end", 0) >= len(data) and start.startswith(b"{"):
            raise _cut_short() from None
        raise Unreadable(f"is not UTF-8 text, as a notebook must be. {_RESAVE}") from None
    if suffix in TEXT_SUFFIXES and not _NOTEBOOK_START.match(text):
        from .script import read_script

        _refuse_conflict(text)
        return read_script(_encodable(text), suffix)
    return _cells(_json(text))


def _json(text: str) -> Any:
    if _containers(text) > MAX_CONTAINERS and _containers(_without_strings(text)) > MAX_CONTAINERS:
        raise Unreadable(f"holds more than {MAX_CONTAINERS:,} JSON lists and objects. Clear its outputs and save it.")
    try:
        return json.loads(text, strict=False)
    except RecursionError:
        raise Unreadable(f"is nested too deeply to be a notebook. {_RESAVE}") from None
    except ValueError as error:
        _refuse_conflict(text)
        if not text.lstrip().startswith("{"):
            if re.search(r"^(def|class|import) \w", text, re.M):
                raise Unreadable(f"is not a notebook but Python source. Give it the ending .py. {_ORIGINAL}") from None
            raise Unreadable(f"is not a notebook: it is not JSON. {_ORIGINAL}") from None
        if not text.rstrip().endswith("}") or getattr(error, "pos", 0) >= len(text.rstrip()):
            raise _cut_short() from None
        raise Unreadable(f"is damaged: it is not valid JSON ({error}). {_RESAVE}") from None


def _containers(text: str) -> int:
    return text.count("[") + text.count("{")


def _without_strings(text: str) -> str:
    return re.sub(r'"[^"]*"', "", text.replace("\\\\", "").replace('\\"', ""))


def _cut_short() -> Unreadable:
    return Unreadable("is truncated: its JSON stops before the end. Save the notebook and upload it again.")


def _refuse_conflict(text: str) -> None:
    if re.search(r"^<{7} ", text, re.M) and re.search(r"^>{7} ", text, re.M):
        raise Unreadable("holds an unresolved Git merge conflict (lines with <<<<<<<). Resolve it and commit again.")


def _cells(document: Any) -> tuple[list[Any], Any]:
    if isinstance(document, dict):
        cells, sheets = document.get("cells"), document.get("worksheets")
        if isinstance(cells, list):
            return cells, document.get("metadata")
        if isinstance(sheets, list) and all(isinstance(s, dict) and isinstance(s.get("cells"), list) for s in sheets):
            return [_from_version_3(cell) for sheet in sheets for cell in sheet["cells"]], document.get("metadata")
    raise Unreadable(f"is JSON but not a notebook: it has no list of cells. {_ORIGINAL}")


def _from_version_3(cell: Any) -> Any:
    if not isinstance(cell, dict):
        return cell
    kind, source = cell.get("cell_type"), cell.get("input", cell.get("source"))
    # The earliest files of this version keep lines without their ends.
    if _is_lines(source) and not any(line.endswith("\n") for line in source):
        source = "\n".join(source)
    if kind == "heading" and (text := _joined(source)) is not None:
        level = cell.get("level")
        source = "#" * (int(level) if level in (2, 3, 4, 5, 6) else 1) + " " + text
    return cell | {"cell_type": "markdown" if kind in ("heading", "html") else kind, "source": source}


def _cell(cell: Any, number: int, limits: Limits) -> Cell:
    if not isinstance(cell, dict) or not isinstance(kind := cell.get("cell_type"), str):
        raise Unreadable(f"is damaged: cell {number} has no type. {_RESAVE}")
    if kind not in ("code", "markdown", "raw"):  # a later version of the format may add types
        return Cell("raw", "")
    source = _joined(cell.get("source", cell.get("input")))
    if source is None:
        raise Unreadable(f"is damaged: the source of cell {number} is not text. {_RESAVE}")
    if kind == "code" and "application/vnd.databricks.v1+cell" in _mapping(cell.get("metadata")):
        kind, source = databricks_cell(source)
    attachments = {
        _encodable(name): {_encodable(mime): text for mime, data in _mapping(bundle).items() if (text := _joined(data))}
        for name, bundle in _mapping(cell.get("attachments")).items()
    }
    return Cell(cast(Any, kind), source, _metadata(cell.get("metadata"), limits), attachments)


def _is_lines(value: Any) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(line, str) for line in value)


def _joined(value: Any) -> str | None:
    """A notebook's multi-line string, or None if the value is something else."""
    if value is None or _is_lines(value):
        value = "".join(value or ())
    return _encodable(value).replace("\r\n", "\n") if isinstance(value, str) else None


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _metadata(value: Any, limits: Limits) -> dict[str, Any]:
    """Metadata without widget state, which is a saved output. Bad metadata is dropped, and never raises."""
    return {_encodable(k): _pruned(v, limits.nesting) for k, v in _mapping(value).items() if k != "widgets"}


def _pruned(value: Any, depth: int) -> Any:
    if isinstance(value, dict):
        return {_encodable(str(key)): _pruned(item, depth - 1) for key, item in value.items()} if depth else None
    if isinstance(value, list):
        return [_pruned(item, depth - 1) for item in value] if depth else None
    return _encodable(value) if isinstance(value, str) else value
