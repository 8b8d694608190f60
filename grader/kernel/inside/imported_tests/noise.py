"""Tells a test's own output, which can decide the test, from noise that the student's code writes meanwhile."""

import dis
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
        reporter, caller = package_of(frames[reporting[-1]]), frames[reporting[-1] + 1]
        is_meant = reporter == "logging" or (reporter in WARNING_MODULES and _is_calling_warn(caller))
        return not (is_meant and self.is_instructors(caller))

    def is_instructors(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename.startswith(TESTS) or frame.f_code.co_filename in self.given

    def is_students(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        is_local = file.startswith(self.folder) and "site-packages" not in file
        return (is_local or package_of(frame) == "__main__") and not self.is_instructors(frame)


def _is_calling_warn(frame: FrameType) -> bool:
    """Compiled code, such as NumPy's, has no frame, so its warnings also seem to come from the frame that called it."""
    steps = [step for step in dis.get_instructions(frame.f_code) if step.offset <= frame.f_lasti]
    starts = [(step.positions.lineno, step.positions.col_offset) if step.positions else None for step in steps]
    names = [step.argval for step, start in zip(steps, starts, strict=True) if start == starts[-1]]
    values = [frame.f_globals.get(name) for name in names if isinstance(name, str)]
    return any(value is warnings or value is warnings.warn for value in values) or "warn" in names
