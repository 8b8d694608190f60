"""Runs a notebook's cells and then the plans. After a lost kernel, another replays them without the step that lost it.

A step that is stopped is left out whole, so a grade never depends on how far it had got.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bayesgrade.errors import GraderError
from bayesgrade.kernel.inside.codec import Failure
from bayesgrade.kernel.journal import Incident
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.kernel.session import Lost, Session, Setup
from bayesgrade.limits import CALLS_PER_QUESTION
from bayesgrade.notebook.model import Cell

RETRIES = 2  # after a fault that is not the notebook's
RESTART_SECONDS = 2  # what a lost kernel counts for, at least
HASTE = (1, 4, 10, 10)  # at each thrift, what divides a statement's time
KILLED = -9


@dataclass
class Run:
    answers: dict[str, list[Any]] = field(default_factory=dict)  # per question, a value for each step of its plan
    incidents: list[Incident] = field(default_factory=list)
    finished: set[int] = field(default_factory=set)  # the cells, from 0, that the last kernel ran with nothing left out
    cut_short: int | None = None  # the cell, from 1, at which the notebook's time ran out
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)  # what scripts reported in the last kernel


def run_notebook(launcher: Launcher, cells: Sequence[Cell], setup: Setup, whole: bool | set[int] = False) -> Run:
    """Fills in the cells' outputs. `whole` cells stop at their first error, as in Jupyter; others go on."""
    return _Replay(launcher, cells, setup, whole).run()


class _Replay:
    def __init__(self, launcher: Launcher, cells: Sequence[Cell], setup: Setup, whole: bool | set[int]) -> None:
        self.launcher, self.cells, self.setup, self.whole = launcher, cells, setup, whole
        self.result = Run()
        self.stopped: dict[str, Incident] = {}
        self.wasted = 0.0  # seconds in cells' steps that were stopped
        self.total = 0.0  # seconds in all kernels
        self.quick: set[int] = set()  # cells that an earlier kernel ran in full, in next to no time
        self.faults = 0
        self.suspect: str | None = None

    def run(self) -> Run:
        limits, plans = self.setup.limits, self.setup.plans
        self.call_budget = len(plans) * (CALLS_PER_QUESTION + 1) * limits.call_seconds
        while self.total < 5 * limits.notebook_seconds + self.call_budget:
            try:
                if self.attempt():
                    break
            except GraderError:
                self.faults += 1
                if self.faults > RETRIES:
                    raise
        if (unanswered := plans.keys() - self.result.answers.keys()) and self.cells:
            run_notebook(self.launcher, [], self.setup)  # raises if kernels fail without this notebook too
            failure = Failure("stopped", "the notebook used up its time before this could be called")
            self.result.answers |= {question: [failure] * len(plans[question]) for question in unanswered}
        elif unanswered:
            raise GraderError("Kernels give no answers, even for an empty notebook.")
        self.result.incidents += [incident for step, incident in self.stopped.items() if "#" in step]
        return self.result

    def attempt(self) -> bool:
        """Use one kernel. Returns whether it reached the end."""
        lost = None
        with Session(self.launcher, self.setup, {step: it.message for step, it in self.stopped.items()}) as session:
            try:
                self.send(session)
            except Lost as error:
                lost = error
        journal = session.journal
        self.result.answers = journal.answers | self.result.answers
        self.result.incidents, self.result.verdicts = list(journal.raised.values()), journal.verdicts
        if not lost:
            return True
        why = session.cause(lost)
        if session.exit_code is None:
            raise GraderError("The process that starts kernels died.")
        if journal.step is None:
            raise GraderError(f"A kernel {why} before it ran any of the notebook.")
        self.total += max(session.watchdog.spent, RESTART_SECONDS)
        if session.exit_code == KILLED and why.startswith("crashed") and journal.step != self.suspect:
            self.suspect = journal.step  # the machine may have killed it: see whether it happens again
            return False
        self.stopped[journal.step] = Incident(journal.step, journal.text, why, stopped=True)
        if "#" in journal.step:
            self.wasted += session.watchdog.spent - session.watchdog.step_start
        return False

    def send(self, session: Session) -> None:
        limits, result = self.setup.limits, self.result
        result.finished, result.cut_short = set(), None
        for index, cell in enumerate(self.cells):
            if cell.kind != "code" or not cell.source.strip():
                continue
            start = session.watchdog.spent
            thrift = 0 if index in self.quick else self.thrift(start)
            whole = self.whole if isinstance(self.whole, bool) else index in self.whole
            order = {"label": f"cell {index + 1}", "whole": whole, "thrift": thrift, **self.setup.orders.get(index, {})}
            step_seconds = limits.cell_seconds / HASTE[thrift]
            cell.outputs = session.run(order, cell.source, step_seconds, max(limits.notebook_seconds, step_seconds))
            if thrift:
                result.cut_short = result.cut_short or index + 1
            elif session.watchdog.spent - start <= limits.cell_seconds / HASTE[-1]:
                self.quick.add(index)
            if (whole or not thrift) and not any(step.startswith(_steps_of(order["label"])) for step in self.stopped):
                result.finished.add(index)
        if questions := [question for question in self.setup.plans if question not in result.answers]:
            session.run({"questions": questions}, "", limits.call_seconds, self.call_budget)

    def thrift(self, spent: float) -> int:
        """Past the notebook's time, less and less of a cell runs (see `is_needed`), but definitions always do."""
        budget = self.setup.limits.notebook_seconds
        return min(len(HASTE) - 1, int(max((self.wasted + spent) / budget, self.total / budget - 1)))


def _steps_of(label: object) -> tuple[str, ...]:
    return tuple(f"{label}{mark}" for mark in (", line", "+", "#"))
