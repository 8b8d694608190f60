"""Tells a test's own output, which can decide the test, from noise that the student's code writes meanwhile."""

import os
import sys
import traceback
import warnings
from collections.abc import Collection
from types import FrameType

from ....compat import WARNING_MODULES
from ..refusals import package_of

TESTS = ("<test", "<doctest")  # how the file names of tests begin
REPORTERS = (*WARNING_MODULES, "logging", "tqdm")


class Noise:
    def __init__(self, given: Collection[str]) -> None:
        """`given` names the instructor's cells, as "<cell 3>", and the instructor's files."""
        self.folder = os.path.join(os.getcwd(), "")
        self.given = {name if name.startswith("<") else os.path.abspath(name) for name in given}

    def is_being_written(self) -> bool:
        """Whether the text that the caller was just asked to write is noise."""
        if self.is_students(writer := sys._getframe(2)):  # quickly, as a loop may print a million times
            return True
        frames = [frame for frame, _ in traceback.walk_stack(writer)]
        tests = [at for at, frame in enumerate(frames) if frame.f_code.co_filename.startswith(TESTS)]
        if not tests or any(map(self.is_students, frames[: tests[-1]])):  # a thread has no test below it
            return True
        reporting = [at for at, frame in enumerate(frames[: tests[0]]) if package_of(frame) in REPORTERS]
        if not reporting:
            return False
        # A test may warn or log of its own accord. What NumPy or a library warns of on the way is noise.
        reporter = frames[reporting[-1]]
        warning = reporter.f_locals.get("msg")
        is_incidental = isinstance(warning, warnings.WarningMessage) and warning.category is not UserWarning
        return is_incidental or package_of(reporter) == "tqdm" or not self.is_instructors(frames[reporting[-1] + 1])

    def is_instructors(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(TESTS) or frame.f_code.co_filename in self.given

    def is_students(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        is_local = file.startswith(self.folder) and "site-packages" not in file
        return (is_local or package_of(frame) == "__main__") and not self.is_instructors(frame)
