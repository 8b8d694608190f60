"""A student's code without its layout, so that a mark can tell when the code has changed."""

import ast
from contextlib import suppress

from ..errors import GraderError, Unreadable
from ..intake import Submission
from ..notebook.read import is_notebook_name, read
from ..notebook.work import code, parse
from ..result import Result
from .marks import fingerprint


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


def other_code(submission: Submission, result: Result) -> str:
    """A digest of the modules and notebooks beside the graded ones; empty if there are none."""
    found: list[str] = []
    if result.files and (len(submission.files) > 1 or submission.files[0].is_zip):
        with suppress(Unreadable, GraderError):
            found = [_words(name, data) for name, data in submission.read().items() if name not in result.files]
    return fingerprint(sorted(filter(None, found))) if any(found) else ""


def _words(name: str, data: bytes) -> str:
    if is_notebook_name(name):
        with suppress(Unreadable):
            return " ".join(" ".join(code(read(name, data))).split())
    return " ".join(data.decode(errors="replace").split()) if name.endswith(".py") else ""
