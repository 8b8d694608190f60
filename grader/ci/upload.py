"""Grades one student's folder on a service, exactly as `grade` would."""

import os
from collections.abc import Sequence
from pathlib import Path

from bayesgrade.batch import grade_all
from bayesgrade.exercise.base import Exercise
from bayesgrade.intake.attempts import settle
from bayesgrade.intake.files import list_folder
from bayesgrade.intake.folders import from_folder
from bayesgrade.result import Result


def grade_folder(exercise: Exercise, seed: int, folder: Path, hidden: Sequence[Path]) -> Result:
    """Raises UserError rather than run the notebook unconfined, or within reach of `hidden`."""
    files = list_folder(folder, {os.path.realpath(path) for path in hidden}, [])
    submissions = settle([from_folder("submission", files, str(folder))], [])
    [(_, outcome)] = grade_all(exercise, submissions, seed=seed, jobs=1, hidden=[folder, *hidden])
    return outcome.result
