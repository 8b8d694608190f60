import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parent))  # the courses are shared with benchmarks/imported.py

import nbgrader_course
import otter_course

from bayesgrade.exercise.interface import Work
from bayesgrade.grading.submission import grade_work
from bayesgrade.handout.release import release
from bayesgrade.imported.convert import convert


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """A folder with each assignment's source, the exercise imported from it, and its release."""
    folder = tmp_path_factory.mktemp("course")
    nbgrader_course.write_source(folder / "source" / "summaries")
    sources = {"summaries": folder / "source" / "summaries"}
    sources |= {name: otter_course.write_master(folder / "masters", name) for name in otter_course.MASTERS}
    for name, source in sources.items():
        release(convert(source, folder / name)[0], folder / "release" / name)
    return folder


@pytest.fixture
def mark(launcher):
    """The outcome of some files."""

    def mark(key, files, with_page=False):
        return grade_work(key, launcher, Work("s001", files=files), with_page)

    return mark
