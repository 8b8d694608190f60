"""Grades an imported assignment's own solution, to show whether the import is sound."""

from collections.abc import Iterator

from ..errors import GraderError, Unreadable
from ..exercise import course_data
from ..exercise.interface import Marked, Work
from ..imported.exercise import Imported
from ..imported.marking.run import mark
from ..imported.packages import missing_packages
from ..kernel.launcher import Launcher
from ..kernel.run import Run
from ..notebook.write import dumps
from ..protocol.places import case_id
from ..sandbox import best_mode

MOST_CAUSES = 5


def try_solution(exercise: Imported) -> Iterator[str]:
    """A sentence on each thing that keeps the assignment's own solution from full marks, the first cause first."""
    key, assignment = exercise.key(exercise.private_seed), exercise.assignment
    if missing := missing_packages(key):
        yield missing
    if missing or not assignment.solutions:
        return
    files = assignment.solution_files | {notebook.name: dumps(notebook).encode() for notebook in assignment.solutions}
    runs: list[Run] = []
    with Launcher(exercise.preload, best_mode(), [exercise.folder], data=course_data.granted(exercise)) as launcher:
        launcher.wait_until_ready()
        try:
            marked = mark(key, launcher, Work("solution", files=files), runs)
        except (Unreadable, GraderError, OSError) as error:
            yield f"The solution could not be graded: {error}"
            return
    yield from _faults(exercise, marked, runs)


def _faults(exercise: Imported, marked: Marked, runs: list[Run]) -> Iterator[str]:
    """Errors in cells, then failed tests. A NameError after either only follows from it, and is just counted."""
    if not (failed := [question for question in marked.questions if question.status == "failed"]):
        return
    errors = [(book, it) for book, run in zip(marked.notebooks, runs, strict=True) for it in run.incidents]
    # A lesson may show an error on purpose, but not in a statement that sets something.
    errors.sort(key=lambda pair: (pair[1].error.startswith("NameError"), not pair[1].names))
    causes = [pair for pair in errors if not pair[1].error.startswith("NameError")] or errors[:1]
    for book, it in causes[:MOST_CAUSES]:
        # An Otter solution's cells are not numbered as the master's, so the line itself says where it is.
        yield f"In {book.name}, `{it.text}` " + (f"{it.stop}." if it.stop else f"raised {it.error}")
    if any(refusal.is_network for run in runs for refusal in run.refusals):
        yield "The solution uses the internet, which graded notebooks cannot reach. Put that data under source/."
    if any(it.error.startswith(("FileNotFoundError", "PermissionError")) for _, it in causes):
        yield "Put the files that it reads under source/, or name their folder in `course_data` in exercise.toml."
    verdicts = {case: verdict for run in runs for case, verdict in run.verdicts.items()}
    undefined = {
        test.name
        for test in exercise.assignment.key.questions
        if {of.kind for at in range(len(test.cases)) if (of := verdicts.get(case_id(test.name, at))) and not of.passed}
        == {"NameError"}
    }
    told = [it for it in failed if it.name not in undefined or (it is failed[0] and not causes)]
    yield from (f"The solution gets {it.score:g} of {it.max_score:g} on {it.name}. {it.message}" for it in told)
    if rest := [it.name for it in failed if it not in told]:
        yield f"After that, names that were never set cost it the points of {', '.join(rest)}."
