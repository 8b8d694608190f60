"""Reads an nbgrader source assignment."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from ...errors import UserError
from ...exercise.base import Written
from ...notebook.model import Cell, Notebook
from ..cells import PLACEHOLDER, as_markdown, tagged
from ..code import defined_names, has_code, stubs_of
from ..model import Case, ExerciseSheet, ImportedData, Role, Slot, Test
from ..source import SourceAssignment, as_points, contents, files_below, read_source, rewritten, title_of
from .config import Config

AUTOTEST = re.compile(r"^[ \t]*#.*AUTOTEST", re.M)
_STUB = re.compile(r"# YOUR CODE HERE\s+raise NotImplementedError\(\)")
_MARKERS = re.compile(r"^\W*BEGIN (SOLUTION|HIDDEN TESTS?|MARK SCHEME)\W*$", re.M | re.I)


def read_nbgrader(folder: Path, config: Config) -> SourceAssignment:
    paths = dict(files_below(folder, config.ignore))
    sources = [name for name in paths if name.endswith(".ipynb") and "/" not in name]
    notebooks = [read_source(paths[name]) for name in sources]
    if not any(_role(cell) != "given" for notebook in notebooks for cell in notebook.cells):
        raise UserError(
            f"{folder} holds no notebook with nbgrader's cells, and none with tests of Otter's or OK's. "
            "For nbgrader, give the folder source/ASSIGNMENT."
        )
    files = contents({name: path for name, path in paths.items() if name not in sources})
    for name, data in files.items():
        if name.endswith(".ipynb") and b'"grade_id"' in data:
            raise UserError(f"{folder / name} is in a subfolder, where nbgrader does not grade it. Move it up or away.")
    private = [name for name in files if name in ("autotests.yml", "nbgrader_config.py")]
    key = ImportedData("nbgrader", [], [], files=files, private=private)
    assignment = SourceAssignment(key, paths=paths)
    uses = Counter(name for notebook in notebooks for name in {_id(cell) for cell in notebook.cells})
    for notebook in notebooks:
        _add_notebook(assignment, notebook, config, {name for name in uses if uses[name] > 1})
    return assignment


def _add_notebook(assignment: SourceAssignment, notebook: Notebook, config: Config, shared: set[str]) -> None:
    slots, starter, solution = list[Slot](), [], []
    for number, cell in enumerate(notebook.cells, 1):
        where, role, name = f"{notebook.name}, cell {number}", _role(cell), _id(cell)
        _check(cell, where, [slot.id for slot in slots])
        may_answer = role in ("answer", "manual") or (role == "given" and not config.enforce_solution)
        may_hide = role in ("test", "manual") or not config.enforce_hidden
        answers = _regions(cell, config.begin_solution, config.end_solution, where, may_answer)
        hidden = _regions(cell, config.begin_hidden, config.end_hidden, where, may_hide)
        scheme = _regions(cell, config.begin_scheme, config.end_scheme, where, role in ("task", "manual"))
        metadata, worth = _metadata(cell, role), _points(cell)
        if answers and role == "given":
            role = "answer"
        if hidden and role == "locked" and cell.kind == "code":  # nbgrader puts its lines back, and runs them
            role, worth = "test", 0
        lines = cell.source.split("\n")
        secret = {at for region in hidden + scheme for at in region}
        stub = config.code_stub if cell.kind == "code" else config.text_stub
        given = _without(lines, secret, answers, stub) if answers or role not in ("answer", "manual") else stub
        if marker := _marker_left(given, config):
            assignment.leaks.append(
                f"{where}: `{marker}` is misspelt or has no partner, so students would see the lines that it marks. "
                "Correct it under source/."
            )
        worked = _without(lines, secret | {at for region in answers for at in (region[0], region[-1])}, [], "")
        question = ""
        if role in ("test", "manual", "task"):
            question = f"{Path(notebook.name).stem}-{name}" if name in shared else name
            points = as_points(worth, where)
        if role == "test":
            case = Case(cell.source, points, sorted(at + 1 for at in secret))
            assignment.key.questions.append(Test(question, "cell", [case]))
        elif question:
            guide = "\n".join(lines[at] for region in scheme for at in region[1:-1])
            model = as_markdown(Cell(cell.kind, worked)) if role == "manual" else ""
            above = [slot.source for slot in slots[-1:] if slot.kind == "markdown" and slot.role != "manual"]
            title = title_of(given if role == "task" else "".join(above)) or _first_comment(given, stub)
            assignment.written[question] = Written(title, points, f"{model}\n\n{guide}".strip())
        slots.append(Slot(cell.kind, given, role, name, question, [], sorted(defined_names([worked]))))
        slots[-1].stubs = stubs_of(given, worked) if cell.kind == "code" and role in ("answer", "manual") else []
        starter.append(rewritten(cell, given, metadata))
        solution.append(rewritten(cell, worked, metadata))
        if role == "task" and not any(map(_takes_answer, notebook.cells[number - 1 : number + 1])):
            starter.append(Cell("markdown", PLACEHOLDER))
    assignment.key.sheets.append(ExerciseSheet(notebook.name, slots))
    assignment.starters.append(Notebook(notebook.name, starter))
    assignment.solutions.append(Notebook(notebook.name, solution))


def _marker_left(given: str, config: Config) -> str:
    """The first marker that nbgrader passes over, and so releases."""
    ends = config.end_solution, config.end_hidden, config.end_scheme
    lines = (line.strip() for line in given.split("\n") if line.strip() not in config.code_stub + config.text_stub)
    return next((line for line in lines if _MARKERS.search(line) or any(end in line for end in ends)), "")


def _first_comment(source: str, stub: str) -> str:
    """The comment that a cell begins with, which is its prompt where it has no other."""
    first = source.strip().partition("\n")[0]
    return title_of(first) if first.startswith("#") and first not in stub else ""


def _role(cell: Cell) -> Role:
    grade, solution, task, locked = (tagged(cell, "nbgrader", it) for it in ("grade", "solution", "task", "locked"))
    if task:
        return "task"
    if solution:
        return "manual" if grade else "answer"
    return "test" if grade else "locked" if locked else "given"


def _takes_answer(cell: Cell) -> bool:
    role = _role(cell)
    return role in ("answer", "manual") or (cell.kind == "code" and (role == "task" or not has_code(cell.source)))


def _id(cell: Cell) -> str:
    return "" if _role(cell) == "given" else str(tagged(cell, "nbgrader", "grade_id") or "")


def _points(cell: Cell) -> Any:
    """The cell's points. The earliest nbgrader files keep them as text."""
    points = tagged(cell, "nbgrader", "points")
    return float(points) if isinstance(points, str) and re.fullmatch(r"\d+\.?\d*", points) else points


def _check(cell: Cell, where: str, ids: list[str]) -> None:
    role, name = _role(cell), _id(cell)
    if role != "given" and not name:
        raise UserError(f"{where} has no grade_id. Give it an ID in nbgrader's toolbar.")
    if name and name in ids:
        raise UserError(f"{where}: another cell has the grade_id {name} too.")
    if role == "test" and cell.kind != "code":
        raise UserError(f"{where} is marked as a test, but is not code.")
    if tagged(cell, "nbgrader", "checksum") and _STUB.search(cell.source) and "BEGIN SOLUTION" not in cell.source:
        raise UserError(f"{where} is from a students' copy, which lacks the hidden tests. Give source/ASSIGNMENT.")


def _regions(cell: Cell, begin: str, end: str, where: str, allowed: bool) -> list[range]:
    """The lines between each pair of delimiters, these included."""
    regions, start = [], None
    for at, line in enumerate(cell.source.split("\n")):
        if begin in line and start is None:
            start = at
        elif end in line and start is not None:
            regions.append(range(start, at + 1))
            start = None
        elif begin in line:
            raise UserError(f"{where}, line {at + 1}: {begin} and {end} do not pair up.")
    if start is not None:
        raise UserError(f"{where}, line {start + 1}: {begin} has no {end}.")
    if regions and not allowed:
        raise UserError(f"{where} has {begin}, but is not marked as that kind of cell in nbgrader's toolbar.")
    return regions


def _without(lines: list[str], dropped: set[int], stubbed: list[range], stub: str) -> str:
    kept = []
    for at, line in enumerate(lines):
        if any(at == region[0] for region in stubbed):
            kept += [line[: len(line) - len(line.lstrip())] + part for part in stub.split("\n")]
        elif at not in dropped and not any(at in region for region in stubbed):
            kept.append(line)
    return "\n".join(kept)


def _metadata(cell: Cell, role: Role) -> dict[str, Any]:
    if role == "given":
        return {}
    own = {name: value for name, value in cell.metadata["nbgrader"].items() if name != "checksum"}
    return {"nbgrader": own, "deletable": False} | ({} if role in ("answer", "manual") else {"editable": False})
