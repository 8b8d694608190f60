"""What a gradebook keeps of a student's code, to tell when it has changed and whose it is like."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from ..digest import digest_of
from ..errors import GraderError, Unreadable
from ..intake import Submission
from ..notebook.read import is_notebook_name, read
from ..notebook.work import MAX_PARSED, code, parse
from ..result import Outcome
from .marks import fingerprint


class Contents(NamedTuple):
    """What a submission holds besides its notebook's code."""

    checksum: str = ""  # of the graded notebooks' bytes, whatever the files are called
    other_code: str = ""  # a digest of the modules and notebooks beside the graded ones; empty if there are none
    modules: Mapping[str, str] = {}  # the text of each module that the notebook uses, by its path from the notebook


def statements(cells: list[str]) -> list[str]:
    """The statements, without comments, layout or cell boundaries. A cell that is not Python gives its words."""
    found = []
    for cell in cells:
        try:
            tree = parse(cell)
            found += [ast.dump(node) for node in tree.body] if tree else cell.split()
        except RecursionError:
            found += cell.split()
    return found


def contents(submission: Submission, outcome: Outcome) -> Contents:
    graded, files = outcome.result.files, {}
    with suppress(Unreadable, GraderError):
        files = submission.read() if graded else {}
    notebooks = [digest_of(files[name]) for name in graded if name in files]
    others = {name: data for name, data in files.items() if name not in graded}
    words = sorted(filter(None, (_words(name, data) for name, data in others.items())))
    modules = _modules(others, PurePosixPath(graded[0]).parent, outcome.code) if words else {}
    return Contents(fingerprint(notebooks) if notebooks else "", fingerprint(words) if words else "", modules)


def _modules(files: Mapping[str, bytes], folder: PurePosixPath, cells: list[str]) -> dict[str, str]:
    """The modules and packages in the folder that the cells name, or that those name in turn."""
    paths = {PurePosixPath(name): data for name, data in files.items() if name.endswith(".py")}
    left = {path.relative_to(folder): data for path, data in paths.items() if path.is_relative_to(folder)}
    found: dict[str, str] = {}
    while cells and sum(map(len, found.values())) < MAX_PARSED:
        words = set(re.findall(r"\w+", " ".join(cells)))
        named = [path for path in left if path.parts[0].removesuffix(".py") in words]
        cells = [left.pop(path).decode(errors="replace") for path in named]
        found |= {str(path): text for path, text in zip(named, cells, strict=True) if len(text) < MAX_PARSED}
    return found


def _words(name: str, data: bytes) -> str:
    if is_notebook_name(name):
        with suppress(Unreadable):
            return " ".join(" ".join(code(read(name, data))).split())
    return " ".join(data.decode(errors="replace").split()) if name.endswith(".py") else ""
