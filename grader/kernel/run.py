"""Runs a notebook's cells and then the plans. After a lost kernel, another replays them without the step that lost it.

A step that is stopped is left out whole, so a grade never depends on how far it had got.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from bayesgrade.errors import GraderError
from bayesgrade.kernel.inside.codec import Failure
from bayesgrade.kernel.journal import Incident
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.kernel.session import GARBLED, Lost, Session, Setup
from bayesgrade.kernel.watchdog import DIED
from bayesgrade.limits import CALLS_PER_QUESTION
from bayesgrade.notebook.model import Cell

RETRIES = 2  # after a fault that is not the notebook's
RESTART_SECONDS = 2  # what a lost kernel counts for, at least
HASTE = (1, 4, 10, 10)  # at each thrift, what divides a statement's time
KILLED = -9
BATCH = 200  # the most cells in one request


@dataclass
class Run:
    answers: dict[str, list[Any]] = field(default_factory=dict)  # per question, a value for each step of its plan
    incidents: list[Incident] = field(default_factory=list)
    cut_short: int | None = None  # the cell, from 1, at which the notebook's time ran out
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)  # what scripts reported in the last kernel


def run_notebook(launcher: Launcher, cells: Sequence[Cell], setup: Setup, whole: bool = False) -> Run:
    """Fills in the cells' outputs. `whole` cells stop at their first error, as in Jupyter; others go on."""
    return _Replay(launcher, cells, setup, whole).run()


class _Replay:
    def __init__(self, launcher: Launcher, cells: Sequence[Cell], setup: Setup, whole: bool) -> None:
        self.launcher, self.cells, self.setup, self.whole = launcher, cells, setup, whole
        self.result = Run()
        self.stopped: dict[str, Incident] = {}
        self.wasted = 0.0  # seconds in cells' steps that were stopped
        self.total = 0.0  # seconds in all kernels
        self.quick: set[int] = set()  # cells that an earlier kernel ran in full, in next to no time
        self.batch: list[int] = []  # the cells of the request that is under way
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
        lost, self.batch = None, []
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
        for number, index in enumerate(self.batch):
            if re.match(rf"{re.escape(self.order(index)['label'])}[,+#]", journal.step):
                self.quick.update(self.batch[:number])
        self.total += max(session.watchdog.spent, RESTART_SECONDS)
        if session.exit_code == KILLED and str(lost) == DIED and not journal.lost and journal.step != self.suspect:
            self.suspect = journal.step  # the machine may have killed it: see whether it happens again
            return False
        self.stopped[journal.step] = Incident(journal.step, journal.text, why, stopped=True)
        if "#" in journal.step:
            self.wasted += session.watchdog.spent - session.watchdog.step_start
        return False

    def send(self, session: Session) -> None:
        limits, result = self.setup.limits, self.result
        result.cut_short = None
        pending = [index for index, cell in enumerate(self.cells) if cell.kind == "code" and cell.source.strip()]
        while pending:
            del pending[: self.send_batch(session, pending[:BATCH])]
        if questions := [question for question in self.setup.plans if question not in result.answers]:
            session.run({"questions": questions}, limits.call_seconds, self.call_budget)

    def send_batch(self, session: Session, indexes: list[int]) -> int:
        """Run some of these cells in one request, since a round trip costs more than most cells. Returns how many.

        The kernel ends a batch as soon as it has taken any real time, so all of its cells but the last are quick.
        """
        limits, start = self.setup.limits, session.watchdog.spent
        thrift = self.thrift(start)
        if full := list(takewhile(lambda index: not thrift or index in self.quick, indexes)):
            thrift, self.batch = 0, full
        else:
            self.batch, self.result.cut_short = indexes[:1], self.result.cut_short or indexes[0] + 1
        outputs = []
        for index in self.batch:
            self.cells[index].outputs = []
            outputs.append(self.cells[index].outputs)
        step_seconds, brief = limits.cell_seconds / HASTE[thrift], limits.cell_seconds / HASTE[-1]
        pause = min(brief, limits.notebook_seconds / HASTE[-1]) / 2
        request = {"cells": [self.order(index, thrift) for index in self.batch], "seconds": pause}
        reply = session.run(request, step_seconds, pause + max(limits.notebook_seconds, step_seconds), outputs)
        match reply:
            case {"cells": int(count)} if 0 < count <= len(self.batch):
                last_was_quick = not thrift and session.watchdog.spent - start <= brief
                self.quick.update(self.batch[: count - 1 + last_was_quick])
                self.batch = []
                return count
        raise Lost(GARBLED)

    def order(self, index: int, thrift: int = 0) -> dict[str, Any]:
        order = {"source": self.cells[index].source, "label": f"cell {index + 1}", "whole": self.whole}
        return order | {"thrift": thrift} | self.setup.orders.get(index, {})

    def thrift(self, spent: float) -> int:
        """Past the notebook's time, less and less of a cell runs (see `is_needed`), but definitions always do."""
        budget = self.setup.limits.notebook_seconds
        return min(len(HASTE) - 1, int(max((self.wasted + spent) / budget, self.total / budget - 1)))
