"""What a kernel can be asked to do between the cells of an imported exercise's notebook."""

from enum import StrEnum


class Action(StrEnum):
    START_NBGRADER = "start nbgrader"
    START_OTTER = "start otter"
    RUN_TEST_CELL = "run test cell"
    RUN_CHECKS = "run checks"
    FORGET_IMPORTED = "forget imported"
    REPORT = "report"  # a verdict without a test, to show that the kernel got this far
