"""Grades one student's folder, an upload or a checkout, exactly as `grade` would."""

import os
from collections.abc import Sequence
from pathlib import Path

from ..errors import UserError
from ..exercise.base import Exercise
from ..grading.batch import grade_all
from ..grading.selfcheck import named, nearby
from ..intake.attempts import settle
from ..intake.files import clean, list_folder
from ..intake.folders import from_folder
from ..result import Outcome
from ..sandbox import best_mode
from . import job


def grade_folder(
    exercise: Exercise, seed: int, folder: Path, hidden: Sequence[Path] = (), sandbox: bool = True
) -> Outcome:
    """With `sandbox`, raises UserError rather than run a notebook unconfined, or within reach of `hidden`."""
    files = list_folder(folder, {os.path.realpath(exercise.folder)}, [])
    submissions = settle([from_folder(clean(folder.resolve().name), files, str(folder))], [])
    [(_, outcome)] = grade_all(exercise, submissions, seed=seed, jobs=1, sandbox=sandbox, hidden=[folder, *hidden])
    return outcome


def check_folder(folder: Path, name: str | None, seed: int | None) -> Outcome:
    """A self-check of all that the folder holds."""
    found = [named(name, folder)] if name else nearby(folder)
    if len(found) != 1:
        raise UserError(f"It is not clear which exercise the folder {folder} is for. Name it with --exercise.")
    checkouts = job.checkouts()
    sandbox = bool(checkouts) or (best_mode() != "none" and not job.trusted())
    with job.refusal_explained():
        return grade_folder(found[0], found[0].public_seed if seed is None else seed, folder, checkouts, sandbox)
