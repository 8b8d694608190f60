"""Turns a master in the format of Otter 3 and earlier, and of jassign, into the blocks of today's format."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from ...errors import UserError
from ...notebook.model import Cell
from ..cells import PLACEHOLDER
from .lines import marks_solution, without_solutions
from .tests import read_yaml

_SETTINGS = re.compile(r"^```[^\n]*\n *BEGIN (ASSIGNMENT|QUESTION) *\n(.*?)^```[ \t]*$", re.M | re.S)
_TEST = re.compile(r'##?\s*(hidden\s*)?test|"""\s*#\s*BEGIN\s*TEST\s*CONFIG', re.I)
_ONLY_TEST = re.compile(r'(##?\s*(hidden\s*)?test\s*#*|""".*)$', re.I | re.M)  # and no comment that begins so
_SOLUTION = re.compile(r"^(<strong>|\*\*)solution:?(</strong>|\*\*)", re.I | re.M)
DEFAULTS = {"strip_solutions_from_all_cells": True, "check_all_cell": True}


class MasterCell(NamedTuple):
    cell: Cell
    outputs: list[dict[str, Any]]
    where: str


def is_old(cells: Sequence[Cell]) -> bool:
    return any(map(_settings, cells))


def upgraded(cells: Sequence[MasterCell]) -> Iterator[MasterCell]:
    """A question is its prompt, one cell that answers it, and the test cells that follow."""
    left = list(cells)
    while left:
        first = left.pop(0)
        cell, settings = first.cell, _settings(first.cell)
        if settings and settings[1] == "ASSIGNMENT":
            yield _marker(f"ASSIGNMENT CONFIG\n{settings[2]}", first)
        elif settings:
            yield _marker(f"BEGIN QUESTION\n{settings[2]}", first)
            if text := (cell.source[: settings.start()] + cell.source[settings.end() :]).strip():
                yield _given(first._replace(cell=replace(cell, source=text)))
            yield from _question(left, bool(read_yaml(settings[2], first.where).get("manual")))
            yield _marker("END QUESTION", first)
        elif _is_test(cell) and _ONLY_TEST.match(cell.source):
            raise UserError(f"{first.where} is a test outside any question. Put it right below its solution's cell.")
        elif is_written_solution(cell):
            yield first._replace(cell=Cell("markdown", PLACEHOLDER))
        else:
            yield _given(first)


def _question(left: list[MasterCell], is_manual: bool) -> Iterator[MasterCell]:
    """Takes the rest of a question from the cells that are `left`."""

    def take_while(belongs: Callable[[Cell], bool]) -> list[MasterCell]:
        end = next((at for at, it in enumerate(left) if _settings(it.cell) or not belongs(it.cell)), len(left))
        taken, left[:] = left[:end], left[end:]
        return taken

    prompts = take_while(lambda cell: is_manual and cell.kind == "markdown" and not is_written_solution(cell))
    yield from _block("PROMPT", [*map(_given, prompts)])
    if left and not _settings(left[0].cell) and not _is_test(left[0].cell):
        answer = left.pop(0)
        if is_written_solution(answer.cell) or (answer.cell.kind == "code" and marks_solution(answer.cell.source)):
            yield from _block("SOLUTION", [answer])
        else:  # nothing says that it is a solution, and Otter hands it out
            yield from _block("PROMPT", [_given(answer)])
    yield from _block("TESTS", take_while(_is_test))


def _block(name: str, cells: list[MasterCell]) -> list[MasterCell]:
    return [_marker(f"BEGIN {name}", cells[0]), *cells, _marker(f"END {name}", cells[-1])] if cells else []


def _marker(text: str, at: MasterCell) -> MasterCell:
    return MasterCell(Cell("raw", f"# {text}"), [], at.where)


def _given(it: MasterCell) -> MasterCell:
    """This format's markers work in text too."""
    if it.cell.kind == "code":
        return it
    return it._replace(cell=replace(it.cell, source=without_solutions(it.cell.source, it.where)))


def _settings(cell: Cell) -> re.Match[str] | None:
    return _SETTINGS.search(cell.source) if cell.kind == "markdown" else None


def _is_test(cell: Cell) -> bool:
    return cell.kind == "code" and bool(_TEST.match(cell.source))


def is_written_solution(cell: Cell) -> bool:
    return cell.kind == "markdown" and bool(_SOLUTION.search(cell.source))
