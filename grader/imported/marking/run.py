"""Runs the notebooks of an imported assignment with their tests."""

import contextlib
from copy import deepcopy
from dataclasses import asdict, replace
from typing import Any

from ...errors import GraderError, Unreadable
from ...exercise.interface import Marked, Work
from ...hints.attempt import as_an_extra
from ...hints.context import Context
from ...hints.failures import in_text
from ...judge.notes import require_no_fault_of_ours, run_notes
from ...kernel.launcher import Launcher
from ...kernel.run import Run, finished_notebook
from ...kernel.session import Setup
from ...notebook.model import Cell, Notebook
from ...notebook.work import typed_as_text
from ...protocol.actions import Action
from ...protocol.places import StepId
from ...protocol.requests import CellOrder
from ...result import QuestionResult
from ..calls import without_ok_loop
from ..cells import own_text
from ..model import ExerciseSheet, ImportedData, ask_for_editable
from ..packages import missing_packages
from .align import Alignment
from .find import find_notebooks
from .folder import in_doubt, lay_files, own_modules
from .leftovers import skip_leftovers
from .lines import add_lines
from .restore import NotebookStep, restore
from .scoring import manual_result, missing_result, staff_result, test_result
from .secrecy import withhold_hidden_tests

READY, END = StepId(name="ready"), StepId(name="the end")  # verdicts that show how far the kernel got


def mark(key: ImportedData, launcher: Launcher, work: Work, runs: list[Run] | None = None) -> Marked:
    """Each notebook's run is added to `runs`."""
    notebooks, notes = find_notebooks(key, work.files)
    marked = Marked([], list(notebooks.values()), notes)
    for sheet in key.sheets:
        if notebook := notebooks.get(sheet.name):
            own = work.beside(notebook) | {sheet.name: work.files.get(notebook.name, b"")}  # for tests that read it
            doubtful = in_doubt(key, own)
            as_theirs = _scores_as_theirs(key, sheet, launcher, notebook, own, doubtful) if doubtful else []
            questions, run, restored = _mark_sheet(key, sheet, launcher, notebook, own)
            if doubtful and as_theirs != [question.score for question in questions]:
                raise GraderError(f"The score depends on whose files are used. {ask_for_editable(key, doubtful)}")
            if runs is not None:
                runs.append(run)
            require_no_fault_of_ours(run, questions)
            typed = typed_as_text(notebook, key.names, [slot.source for slot in sheet.slots if slot.kind != "code"])
            restored += [in_text(name, cell) for name, cell in typed.items()]
            marked.questions += questions
            marked.missing |= run.missing
            marked.notes += [f"{sheet.name}: " * (len(key.sheets) > 1) + note for note in restored + run_notes(run)]
        elif work.is_part:
            marked.notes.append(f"{sheet.name} is part of this exercise too. Check it by itself.")
        else:
            marked.questions += _missing_sheet(key, sheet)
            marked.notes.append(f"{sheet.name} was not handed in.")
    return marked


def _scores_as_theirs(
    key: ImportedData,
    sheet: ExerciseSheet,
    launcher: Launcher,
    notebook: Notebook,
    own: dict[str, bytes],
    files: list[str],
) -> list[float | None]:
    """The scores if these files are the student's to write."""
    key = replace(key, editable=key.editable + files, files={n: it for n, it in key.files.items() if n not in files})
    return [question.score for question in _mark_sheet(key, sheet, launcher, deepcopy(notebook), own)[0]]


def _mark_sheet(
    key: ImportedData, sheet: ExerciseSheet, launcher: Launcher, notebook: Notebook, files: dict[str, bytes]
) -> tuple[list[QuestionResult], Run, list[str]]:
    """Leaves in `notebook` the cells as they ran. `files` are the student's own."""
    if missing := missing_packages(key):
        raise GraderError(missing)
    alignment = Alignment(sheet, notebook.cells)
    written = [name for name in _questions_of(key, sheet) if name in key.written]
    found = {name: _answer(sheet, alignment, name) for name in written}
    answers = {name: manual_result(name, *key.written[name], cells) for name, cells in found.items()}
    steps, notes = restore(alignment)
    ran = {id(notebook.cells[step.at]): step.cell for step in steps if step.cell and step.at >= 0}
    notebook.answers = {name: [ran.get(id(cell), cell) for cell in cells] for name, cells in found.items()}
    with contextlib.suppress(RecursionError, ValueError):  # code too deep, or a number too long, to compare
        skip_leftovers(alignment, steps, own_modules(key, files))
    files, said = lay_files(key, sheet, files)
    cells, orders = _cells_to_send(key, sheet, steps)
    setup = Setup(key.limits, key.seed, files=files, supplied=key.files, given=_given(sheet), orders=orders)
    with finished_notebook(launcher, cells, setup, as_in_jupyter=True) as run:
        if READY not in run.verdicts:
            raise GraderError("The tests could not be set up in the kernel.")
        if END not in run.verdicts:  # the tests that were never reached say nothing about the work
            raise Unreadable(
                "So much ran too long that not all tests were reached. Raise notebook_seconds under [limits]."
            )
        shown = {order.id: cells[index].outputs for index, order in orders.items()}
        tests = {test.name: test for test in key.questions}
        notebook.cells = [step.cell for step in steps if step.cell]
        for number, cell in enumerate(notebook.cells, 1):
            cell.outputs = shown.get(StepId(number), cell.outputs)
        for step in steps:
            if step.cell and step.test in tests and not tests[step.test].cases[0].hidden:
                step.cell.outputs = shown[StepId(name=f"test {step.test}")]
        verdicts = dict(run.verdicts)
        withhold_hidden_tests(key, notebook, run)
        run.incidents = [incident for incident in run.incidents if incident.step.cell]
        run.cut_short = None  # no statement is left out when the time is up
        results = [
            test_result(tests[name], run.verdicts) if name in tests else answers[name]
            for name in _questions_of(key, sheet)
        ]
        context = Context([cell.source if cell.kind == "code" else "" for cell in notebook.cells], run)
        for tested in (it for it in results if it.name in tests):
            with as_an_extra():
                add_lines(tested, tests[tested.name], run.verdicts, context)
    for step in steps:
        result = next((result for result in results if result.name == step.test), None)
        if step.cell and result and result.status == "failed":
            step.cell.outputs = [*step.cell.outputs, {"output_type": "error", "traceback": [result.message]}]
    results = [staff_result(tests[it.name], verdicts, it) if it.name in tests else it for it in results]
    return results, run, said + notes


def _missing_sheet(key: ImportedData, sheet: ExerciseSheet) -> list[QuestionResult]:
    tests = {test.name: test for test in key.questions}
    return [
        missing_result(tests[name], sheet.name) if name in tests else manual_result(name, *key.written[name], [])
        for name in _questions_of(key, sheet)
    ]


def _questions_of(key: ImportedData, sheet: ExerciseSheet) -> list[str]:
    """The names of the sheet's questions, with the automatic ones first."""
    names = [*(test.name for test in key.questions), *key.written]
    own = {slot.question for slot in sheet.slots} if len(key.sheets) > 1 else names
    return [name for name in names if name in own and key.reports(name)]


def _answer(sheet: ExerciseSheet, alignment: Alignment, name: str) -> list[Cell]:
    """The cells that answer a manual question. If no cell follows a task, they are all of the student's own."""
    is_task = any(slot.role == "task" and slot.question == name for slot in sheet.slots)
    return alignment.answer(name) or alignment.own(range(len(alignment.cells)) if is_task else [])


def _given(sheet: ExerciseSheet) -> set[str]:
    """The code cells as the course handed them out itself. Otter adds the first."""
    otters = f'# Initialize Otter\nimport otter\ngrader = otter.Notebook("{sheet.name}")'
    return {otters, *(slot.source for slot in sheet.slots if slot.kind == "code" and slot.role in ("given", "locked"))}


def _cells_to_send(
    key: ImportedData, sheet: ExerciseSheet, steps: list[NotebookStep]
) -> tuple[list[Cell], dict[int, CellOrder]]:
    """The cells to send. The student's are labelled by their place on the feedback page."""
    cells: list[Cell] = []
    orders: dict[int, CellOrder] = {}

    def send(cell: Cell, order: CellOrder) -> None:
        orders[len(cells)] = order
        cells.append(cell)

    def act(action: Action, name: str, data: Any = None) -> None:
        send(Cell("code", action.value), CellOrder(StepId(name=name), action=action, data=data))

    tests = {test.name: test for test in key.questions}
    texts = own_text(sheet, [step.cell for step in steps if step.cell])
    given = sorted(key.files.keys() - key.editable)
    settings: dict[str, Any] = {"seed": key.cell_seed, "variable": key.seed_variable, "given": given}
    settings["uses_ok"] = key.uses_ok
    settings |= {"tests": [asdict(test) for test in key.questions if test.style != "cell"]}
    act(Action.START_OTTER if key.imported == "otter" else Action.START_NBGRADER, "setting up", settings)
    act(Action.REPORT, READY.name)
    number = 0
    for step in steps:
        number += step.cell is not None
        if step.test in tests:
            act(Action.RUN_TEST_CELL, f"test {step.test}", asdict(tests[step.test]))
        elif step.checks and key.imported == "otter":
            act(Action.RUN_CHECKS, f"checks after cell {number}", step.checks)
        elif step.cell and not step.skipped:
            if step.unanswered:
                act(Action.FORGET_IMPORTED, f"before cell {number}", step.unanswered)
            source = step.source or step.cell.source
            order = CellOrder(StepId(number), is_given=not texts[number - 1])
            send(replace(step.cell, source=without_ok_loop(source) if key.uses_ok else source), order)
    if key.imported == "otter":
        act(Action.RUN_CHECKS, "last checks")
    act(Action.REPORT, END.name)
    return cells, orders
