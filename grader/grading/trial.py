"""Grades an imported assignment's own solution, to show whether the import is sound."""

from collections.abc import Iterator

from ..exercise.interface import Work
from ..imported.exercise import Imported
from ..imported.packages import missing_packages
from ..kernel.launcher import Launcher
from ..notebook.write import dumps
from ..sandbox import best_mode
from .submission import grade_work


def try_solution(exercise: Imported) -> Iterator[str]:
    """A sentence on each thing that keeps the assignment's own solution from full marks."""
    key, assignment = exercise.key(exercise.private_seed), exercise.assignment
    if missing := missing_packages(key):
        yield missing
    if missing or not assignment.solutions:
        return
    files = assignment.solution_files | {notebook.name: dumps(notebook).encode() for notebook in assignment.solutions}
    with Launcher(exercise.preload, best_mode(), [exercise.folder]) as launcher:
        launcher.wait_until_ready()
        result = grade_work(key, launcher, Work("solution", files=files), with_page=False).result
    failed = [question for question in result.questions if question.status == "failed"]
    yield from [f"The solution could not be graded: {result.message}"] if result.status != "graded" else []
    yield from (f"The solution gets {it.score:g} of {it.max_score:g} on {it.name}. {it.message}" for it in failed)
    yield from result.notes if failed else []
