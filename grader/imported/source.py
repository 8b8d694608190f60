"""What the readers of both tools share."""

import glob
import math
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from ..errors import Unreadable, UserError
from ..exercise.base import Written
from ..limits import MB, Limits
from ..notebook.model import Cell, Notebook
from ..notebook.read import read
from ..text import shorten
from .model import ImportedData

IGNORED = (".ipynb_checkpoints", "__pycache__", "*.pyc", ".git", ".DS_Store", "__MACOSX")
TELLING_NAME = re.compile(r"(?<![a-z])(solutions?|solns?|sols?|solved|answers?|answer.?key)(?![a-z])", re.I)
MOST_MB = Limits().disk_mb  # every kernel gets a copy of the support files
_COMMENT = re.compile(r"<!--.*?-->", re.S)
_MARKUP = re.compile(r"</?(a|b|br|center|div|em|font|h[1-6r]|i|img|p|span|strong|u)(\s[^<>]*=[^<>]*|\s*/?)>|\*\*", re.I)
_WRAP = re.compile(r"\n(?=[ \t]*[a-z]+[ ,.])")  # a line that begins with a word in lower case goes on with a sentence


@dataclass
class SourceAssignment:
    key: ImportedData
    starters: list[Notebook] = field(default_factory=list)
    solutions: list[Notebook] = field(default_factory=list)  # without hidden tests
    written: dict[str, Written] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)  # all that it was read from, by path inside its folder
    solution_files: dict[str, bytes] = field(default_factory=dict)  # what students hand in besides the notebook
    editable: list[str] | None = None  # the files that students write, if the assignment says
    notes: list[str] = field(default_factory=list)
    starter_notes: list[str] = field(default_factory=list)  # what students get or lack, against what one might expect
    leaks: list[str] = field(default_factory=list)  # why nothing may be handed out; grading goes on


def read_source(path: Path) -> Notebook:
    try:
        notebook = read(path.name, path.read_bytes())
    except Unreadable as error:
        raise UserError(str(error)) from None
    for entry, name in [("kernelspec", "language"), ("language_info", "name")]:
        table = notebook.metadata.get(entry)
        language = str(table.get(name) or "python") if isinstance(table, dict) else "python"
        if not language.lower().startswith("python"):
            raise UserError(f"{path} is written in {language}. Only Python assignments can be imported.")
    return notebook


def files_below(folder: Path, ignored: Collection[str] = ()) -> Iterator[tuple[str, Path]]:
    for name in sorted(glob.glob("**", root_dir=folder, recursive=True, include_hidden=True)):
        parts = Path(name).parts
        unwanted = any(PurePosixPath(part).match(pattern) for part in parts for pattern in [*IGNORED, *ignored])
        if (folder / name).is_file() and not unwanted:
            yield "/".join(parts), folder / name


def contents(paths: dict[str, Path]) -> dict[str, bytes]:
    check_size(sum(path.stat().st_size for path in paths.values()))
    return {name: path.read_bytes() for name, path in paths.items()}


def check_size(size: int) -> None:
    if size > MOST_MB * MB:
        raise UserError(f"The assignment's files take {size // MB:,} MB, and the limit is {MOST_MB} MB.")


def as_points(value: Any, where: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise UserError(f"{where}: points must be a number, 0 or more, not {value!r}.")
    return float(value)


def title_of(text: str) -> str:
    """A prompt's heading or first line of words, without its markup."""
    text = re.sub(r"(?m)^ *#.*", "\\g<0>\n", _MARKUP.sub("", _COMMENT.sub("", text)))  # a heading ends with its line
    lines = (" ".join(line.split()).strip("#*_ ") for line in _WRAP.sub(" ", text).split("\n"))
    return shorten(next((line for line in lines if re.search(r"[^\W_]", line)), ""), 200)


def rewritten(cell: Cell, source: str, metadata: dict[str, Any]) -> Cell:
    """The cell with a new source, and without attachments that it no longer shows, which may picture the answer."""
    attachments = {name: data for name, data in cell.attachments.items() if name in source.replace("%20", " ")}
    tags = {"tags": cell.metadata["tags"]} if "tags" in cell.metadata else {}
    return replace(cell, source=source, metadata=tags | metadata, attachments=attachments)


def mentions(text: str, name: str) -> bool:
    """Whether text or code names the file, or imports it."""
    base = posixpath.basename(name)
    if base in (text := unquote(text)) and re.search(rf"(?<![\w.-]){re.escape(base)}(?![\w-])", text):
        return True
    module = re.escape(posixpath.basename(name.removesuffix(".py").removesuffix("/__init__")))
    return name.endswith(".py") and bool(re.search(rf"(^\W*(import|from)|%run) [\w., ]*\b{module}\b", text, re.M))
