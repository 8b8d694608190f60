"""Decides which of an author's other files students may get beside the starter."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from ..errors import Unreadable, UserError
from ..handout import lesson, links
from ..notebook import analysis
from ..notebook.model import Cell, Notebook
from ..notebook.read import read
from ..notebook.work import defined, parse_cell
from .folder import ExerciseFolder

_MARKER = re.compile(rb"BEGIN[ _](SOLUTION|HIDDEN TEST)|(?i:#+ *begin solution)|# ?SOLUTION\b")
_ANSWERS = re.compile(r"(?<![a-z])(solutions?|solns?|sols?|solved|answers?|expected|rubric|key)(?![a-z])", re.I)


def refuse_solutions(exercise: ExerciseFolder, names: Collection[str]) -> None:
    """Stop if a data file holds a part of the solution."""
    for path in exercise.data.values():
        data = path.read_bytes()
        advice = "Take the solution out of the file, or the file out of `data`."
        if found := _MARKER.search(data.replace(b"\0", b"")):  # UTF-16 too
            raise UserError(f"Students would get {path}, which has the marker {found[0].decode()}. {advice}")
        if solved := _solved(path, data, names):
            given = "If they should have it, begin the file with the line: # given"
            raise UserError(f"Students would get {path}, which defines the graded name {min(solved)}. {advice} {given}")


def _solved(path: Path, data: bytes, names: Collection[str]) -> set[str]:
    """The graded names that a module or a notebook defines, other than by stubs."""
    if path.suffix.lower() == ".py":
        cells = [Cell("code", data.decode("utf-8-sig", "replace"))]
    elif path.suffix.lower() == ".ipynb":
        try:
            cells = read(str(path), data).cells
        except Unreadable as error:
            raise UserError(f"{error} So it cannot be searched for solutions.") from None
    else:
        return set()
    found = set()
    for cell in (cell for cell in cells if cell.kind == "code" and not lesson.is_marked(cell, "given")):
        if tree := parse_cell(cell.source):
            found |= {name for it in tree.body if not analysis.is_stub(it) for name in analysis.binds(it, False)}
        else:
            found |= defined(Notebook("", [cell]))
    return found.intersection(names)


def linked(exercise: ExerciseFolder, cells: list[Cell]) -> dict[str, Path | None]:
    """Each file that these cells link to, by its relative path. None for one that students cannot get."""
    found: dict[str, Path | None] = {}
    for name in links.files(cells):
        is_folder = any(it.startswith(f"{name}/") for it in exercise.data)
        if name not in exercise.data and not is_folder and name != f"{exercise.name}.ipynb":
            found[name] = exercise.folder / name if _is_public(exercise, name) else None
    return found


def _is_public(exercise: ExerciseFolder, name: str) -> bool:
    """Whether a linked file may be released: it is in the folder, is not code, and does not look like answers."""
    if not os.path.isfile(path := exercise.folder / name) or name.startswith(("/", "../")):
        return False
    return all(
        it.is_relative_to(exercise.folder)
        and exercise.is_data(it)
        and not looks_like_answers(str(it.relative_to(exercise.folder)))
        and not _MARKER.search(it.read_bytes())
        for it in (path, path.resolve())
    )


def looks_like_answers(name: str) -> bool:
    return bool(_ANSWERS.search(name))


def notes(exercise: ExerciseFolder, shown: list[Cell]) -> Iterator[str]:
    """For the instructor: links in the starter's cells that will not work, and data files that may hold answers."""
    for name, path in linked(exercise, shown).items():
        if not path and os.path.isfile(exercise.folder / name) and not name.startswith(("/", "../")):
            yield f"The text links to {name}, which may be private and is left out. To release it, name it in `data`."
        elif not path:
            yield f"The text links to {name}, which is no file in the exercise's folder, so students will not have it."
    public, every = ({it for cell in cells for it in links.paths(cell.source)} for cells in (shown, exercise.lesson))
    for name in exercise.data:
        if looks_like_answers(name) or name in every - public:
            yield f"Students get {name}, which may hold answers. If it does, take it out of `data`."
