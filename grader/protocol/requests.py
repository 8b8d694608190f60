"""What the grader asks of a kernel."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .actions import Action
from .failure import Failure
from .places import StepId
from .plan import Plan
from .stops import Stop


class LeftOut(NamedTuple):
    """A step that lost an earlier kernel."""

    step: StepId
    stop: Stop


class JobSettings(NamedTuple):
    """What a kernel reads from its folder as it starts."""

    seed: str
    limits: dict[str, Any]
    left_out: list[LeftOut]
    end_threads: list[StepId]  # the steps whose threads may not outlive them
    names: list[str]  # the graded ones
    files: list[str]
    keeps_figures: bool  # whether a question asks for what the cells draw
    is_parent: bool = False  # whether it will be asked to become a set-up parent


class TaskEnd(NamedTuple):
    line: float  # of the cell, after which the task ends
    task: int
    name: str
    called: bool


class CellOrder(NamedTuple):
    """A cell to run, or an `action` to carry out in place of one."""

    id: StepId
    source: str = ""
    as_in_jupyter: bool = False  # run it unchanged, and stop it at its first error
    overtime: int = 0  # an index into OVERTIME_DIVISORS
    ends: Sequence[TaskEnd] = ()
    action: Action | None = None
    data: Any = None  # for the action
    is_given: bool = False  # whether it is a cell that an imported assignment handed out


class RunCells(NamedTuple):
    cells: list[CellOrder]
    seconds: float  # after which no further cell is begun
    is_last: bool


class PlanOrder(NamedTuple):
    ask: int  # counts the plans sent to this kernel
    question: str
    plan: Plan
    tasks: dict[str, int]  # the names to put back as they stood when these tasks ended
    failures: list[Failure | None]  # for each step, why it is not to be run


class RunPlans(NamedTuple):
    plans: list[PlanOrder]


class RunTrials(NamedTuple):
    """Sent only once every answer has been collected."""

    trials: str  # a pickled list, in base 64; no pickle ever comes back
    tasks: dict[str, int]  # as in a PlanOrder
    seconds: float
    mb: int


class Lend(NamedTuple):
    """The last request: to serve the solution through the pipes in a folder. See replay/lending.py."""

    folder: str
    tasks: list[int]


class BecomeParent(NamedTuple):
    """The last request to a kernel that has run the set-up, which then only forks. See kernel/sharing.py."""


Request = RunCells | RunPlans | RunTrials | Lend | BecomeParent
