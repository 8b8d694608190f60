"""The one way from a student's files to a result. Every command and service goes through `grade_work`."""

import posixpath
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

from ..errors import GraderError, Unreadable
from ..exercise.key import Key
from ..hints.failures import NO_NETWORK, in_text
from ..imported.key import ImportedKey
from ..imported.marking.find import find_notebooks
from ..imported.marking.run import mark_sheet, missing_sheet
from ..judge import Context, caveats, judge, written_result
from ..judge.moments import best_answers
from ..judge.working_columns import without_working_columns
from ..kernel.journal import Incident
from ..kernel.launcher import Launcher
from ..kernel.run import Run, run_notebook
from ..kernel.session import Setup
from ..notebook.choose import choose
from ..notebook.model import Notebook, Outline
from ..notebook.work import code, typed_as_text
from ..notebook.written import written_answers
from ..report.notebook import notebook_html
from ..result import Outcome, QuestionResult, Result
from ..text import printable
from .load import builtins

MOST_NOTES = 20
AnyKey = Key | ImportedKey


@dataclass
class Work:
    """One student's files, or why there are none."""

    student: str
    name: str = ""
    files: dict[str, bytes] = field(default_factory=dict)
    notes: Sequence[str] = ()
    problem: Unreadable | GraderError | None = None
    is_part: bool = False  # one notebook, checked by itself: an exercise's others are not missing


@dataclass
class Marked:
    questions: list[QuestionResult]
    notebooks: list[Notebook]  # with the outputs of our run
    notes: list[str]


def grade_work(key: AnyKey, launcher: Launcher, work: Work, page: bool = True) -> Outcome:
    """Never raises: a fault of ours is a `grader-error`. Without `page`, the notebook is not rendered."""
    try:
        if work.problem:
            raise work.problem
        marked = _mark(key, launcher, work.files) if isinstance(key, Key) else _mark_imported(key, launcher, work)
        result = blank_result(key, work, "graded")
        result.questions, result.sandbox = marked.questions, launcher.mode
        result.score = round(sum(question.score or 0 for question in marked.questions), 6)
        # A self-check may cover only some of an imported exercise's notebooks and tests.
        result.max_score = round(sum(question.max_score for question in marked.questions), 6)
        result.auto_max_score = round(sum(it.max_score for it in marked.questions if it.status != "manual"), 6)
        result.notes += map(printable, marked.notes)
        result.files = list(dict.fromkeys(printable(notebook.name) for notebook in marked.notebooks))
        html = notebook_html(marked.notebooks) if page else ""
        return Outcome(result=result, notebook_html=html, code=[cell for it in marked.notebooks for cell in code(it)])
    except Unreadable as error:
        return Outcome(result=blank_result(key, work, "unreadable", str(error)))
    except (GraderError, OSError) as error:
        return Outcome(result=blank_result(key, work, "grader-error", str(error)))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        message = f"A fault in bayesgrade, in {frame.name}, line {frame.lineno}: {error!r}"
        return Outcome(result=blank_result(key, work, "grader-error", message))


def blank_result(key: AnyKey, work: Work, status: str, message: str = "") -> Result:
    return Result(
        student=work.student,
        name=work.name,
        exercise=key.exercise,
        title=key.title,
        status=status,  # type: ignore[arg-type]
        max_score=key.max_score,
        auto_max_score=key.auto_max_score,
        message=printable(message),
        notes=[printable(note) for note in work.notes],
        seed=key.seed,
        outside_judge=isinstance(key, Key),
    )


def _mark(key: Key, launcher: Launcher, files: dict[str, bytes]) -> Marked:
    notebook, notes = choose(files, key.outline, builtin_outlines(), key.limits)
    asked = {question.name: question for question in key.questions}
    setup = Setup(
        key.limits,
        key.seed,
        plans={name: question.plan for name, question in asked.items()},
        files=beside(notebook, files) | key.files,
        tasks=key.tasks,
        prose=key.prose,
        hidden=[name for name, question in asked.items() if question.hidden],
        is_right=lambda name, answers: not asked[name].faults(answers),
        needless=lambda name, failed: asked[name].needless(failed),
    )
    run = run_notebook(launcher, notebook.cells, setup)
    context = Context(code(notebook), run, typed_as_text(notebook, key.outline.names, key.prose))
    answers = {}
    for name, question in asked.items():
        moments = [found[name] for found in (run.answers, run.final) if name in found]
        answers[name] = best_answers(
            question, *(without_working_columns(question, it, key.files, context) for it in moments)
        )
    questions = judge(key, answers, context)
    _require_no_fault_of_ours(run, questions)
    texts = written_answers(notebook, key.outline.written, key.prose)
    questions += [written_result(name, title, points, texts[name]) for name, (title, points) in key.written.items()]
    return Marked(questions, [notebook], notes + run_notes(run) + caveats(key, questions))


def _mark_imported(key: ImportedKey, launcher: Launcher, work: Work) -> Marked:
    files = work.files
    notebooks, notes = find_notebooks(key, files)
    marked = Marked([], list(notebooks.values()), notes)
    for sheet in key.sheets:
        if notebook := notebooks.get(sheet.name):
            own = beside(notebook, files) | {sheet.name: files.get(notebook.name, b"")}  # a test may read the notebook
            questions, run, restored = mark_sheet(key, sheet, launcher, notebook, own)
            _require_no_fault_of_ours(run, questions)
            typed = typed_as_text(notebook, key.names, [slot.source for slot in sheet.slots if slot.kind != "code"])
            restored += [in_text(name, cell) for name, cell in typed.items()]
            marked.questions += questions
            marked.notes += [f"{sheet.name}: " * (len(key.sheets) > 1) + note for note in restored + run_notes(run)]
        elif work.is_part:
            marked.notes.append(f"{sheet.name} is part of this exercise too. Check it by itself.")
        else:
            marked.questions += missing_sheet(key, sheet)
            marked.notes.append(f"{sheet.name} was not handed in.")
    return marked


def _require_no_fault_of_ours(run: Run, questions: list[QuestionResult]) -> None:
    """If the sandbox broke a library, a failed question may be right work."""
    refused = [refusal.what for refusal in run.refusals if not refusal.is_network]
    if refused and any(question.status == "failed" for question in questions):
        raise GraderError(
            f"The sandbox got in the way of a library that this notebook uses: {refused[0]}. "
            "If you trust the notebook, grade it with --no-sandbox."
        )


def beside(notebook: Notebook, files: dict[str, bytes]) -> dict[str, bytes]:
    """The student's other files in the notebook's folder and below it."""
    folder = posixpath.join(posixpath.dirname(notebook.name), "")
    return {
        name[len(folder) :]: data for name, data in files.items() if name.startswith(folder) and name != notebook.name
    }


def run_notes(run: Run) -> list[str]:
    """What went wrong in the notebook's own cells. Statements that only met an unwritten task are not news."""
    notes = []
    for incident in sorted(run.incidents, key=lambda incident: not incident.stopped):
        place = _place(incident)
        if incident.stopped:
            notes.append(f"{place} {incident.message}, so the notebook was graded without it.")
        elif incident.message != "NotImplementedError":
            notes.append(f"{place} raised {incident.message}")
    if len(notes) > MOST_NOTES:
        notes[MOST_NOTES:] = [f"There were {len(notes) - MOST_NOTES} more errors, which the notebook's cells show."]
    for thread in run.threads:
        notes.append(f"{_place(thread)} left a thread or process running, which {thread.message}, so that was ended.")
    for path, name in list(run.redirected.items())[:MOST_NOTES]:
        given = "the notebook's own folder" if name == "." else f"the supplied `{name}`"
        notes.append(f"There is no `{path}` where notebooks are graded, so {given} was used.")
    if any(refusal.is_network for refusal in run.refusals):
        notes.append(f"The notebook tried to use the internet. {NO_NETWORK}")
    if run.cut_short:
        notes.append(f"The notebook's time ran out at cell {run.cut_short}. Slow statements below it were left out.")
    return notes


def _place(incident: Incident) -> str:
    place = incident.place.replace("+", "")
    return place[:1].upper() + place[1:] + (f" (`{incident.text}`)" if incident.text else "")


@cache
def builtin_outlines() -> list[Outline]:
    return [exercise.outline for exercise in builtins()]
