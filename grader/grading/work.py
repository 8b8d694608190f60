"""Reads one student's work from a submission or a folder."""

import os
from pathlib import Path

from ..errors import GraderError, Unreadable
from ..exercise.base import Exercise
from ..exercise.interface import Work
from ..intake import Submission
from ..intake.attempts import settle
from ..intake.files import clean, list_folder
from ..intake.folders import from_folder


def read_work(submission: Submission) -> Work:
    work = Work(submission.student, submission.name, notes=submission.notes)
    try:
        work.files = submission.read()
    except (Unreadable, GraderError) as error:
        work.problem = error
    return work


def folder_submission(folder: Path, exercise: Exercise) -> Submission:
    """An upload or a checkout, as `grade` would find it."""
    files = list_folder(folder, {os.path.realpath(exercise.folder)}, [])
    [submission] = settle([from_folder(clean(folder.resolve().name), files, str(folder))], [])
    return submission
