"""Grades one student's folder, an upload or a checkout, exactly as `grade` would."""

from pathlib import Path

from ..exercise.base import Exercise
from ..grading.batch import grade_all
from ..grading.work import folder_submission
from ..result import Result


def grade_folder(exercise: Exercise, seed: int, folder: Path, hidden: Path) -> Result:
    """Raises UserError rather than run a notebook unconfined, or within reach of `hidden`."""
    submissions = [folder_submission(folder, exercise)]
    [(_, outcome)] = grade_all(exercise, submissions, seed=seed, jobs=1, hidden=[folder, hidden])
    return outcome.result
