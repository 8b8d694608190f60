"""A student's cells, with the instructor's tests and locked cells back in their places."""

from dataclasses import dataclass, field, replace

from ...notebook.model import Cell
from ...text import shorten
from ..cells import has_tag, tagged
from .align import Alignment


@dataclass
class NotebookStep:
    cell: Cell | None  # what the feedback page shows
    test: str = ""  # the question whose test cell runs here
    checks: tuple[str, ...] = ()  # Otter's tests that run here
    skipped: bool = False
    at: int = -1  # the student's cell, if it stands where one did
    source: str = ""  # what runs, where that is not the cell's own source
    unanswered: list[str] = field(default_factory=list)  # the names that an untouched answer cell was to define


def restore(alignment: Alignment) -> tuple[list[NotebookStep], list[str]]:
    """The steps to run, and a note on each cell that was put back."""
    cells, found = alignment.cells, alignment.found
    # Sorted by (cell, 0) for a student's cell, and (cell, 1 + slot) for what goes below it.
    steps = {(at, 0): NotebookStep(cell, skipped=_is_skipped(cell), at=at) for at, cell in enumerate(cells)}
    for index, cell in enumerate(cells):
        if checks := _checks(cell):
            steps[index, 1 + len(alignment.slots)] = NotebookStep(None, checks=checks)
    placed = {name for step in steps.values() for name in step.checks}
    notes, floor, last = [], (-1, 0), -1
    for number, slot in enumerate(alignment.slots):
        start, end = alignment.gap(number)
        at = found.get(number)
        if checks := tuple(name for name in slot.checks if name not in placed):
            steps[end - 1, 1 + number] = NotebookStep(None, checks=checks)
        if slot.role in ("answer", "manual") and at is not None and number in alignment.pinned and slot.kind == "code":
            steps[at, 0].cell = replace(cells[at], kind="code")
        if slot.role not in ("test", "locked") or slot.kind != "code":
            continue
        what = f"The test cell {slot.question}" if slot.role == "test" else f"The read-only cell {shorten(slot.id, 60)}"
        if at is None:
            # Locked code goes above the student's nearby cells, and a test below them.
            place = (end - 1 if slot.role == "test" else max(start - 1, min(last, end - 1)), 1 + number)
            notes += [f"{what} was missing, and was put back."] if slot.source.strip() else []
        else:
            place = (at, 0 if alignment.is_original(number) else 1 + number)
            if (cells[at].kind, cells[at].source.split()) != ("code", slot.source.split()):
                notes.append(f"{what} had been changed. The original was run.")
        if slot.role == "test" and place < floor:  # it may rest on what a locked cell sets up
            if place[1] == 0:
                del steps[place]
            place = (floor[0], 1 + number)
        steps[place] = NotebookStep(Cell("code", slot.source), slot.question, at=-1 if place[1] else place[0])
        floor, last = max(floor, place) if slot.role == "locked" else floor, place[0]
    return [steps[place] for place in sorted(steps)], notes


def _is_skipped(cell: Cell) -> bool:
    return has_tag(cell, "skip-execution") or has_tag(cell, "otter_ignore") or bool(tagged(cell, "otter", "ignore"))


def _checks(cell: Cell) -> tuple[str, ...]:
    names = tagged(cell, "otter", "tests")
    return tuple(name for name in names if isinstance(name, str)) if isinstance(names, list) else ()
