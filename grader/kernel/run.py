"""Runs a notebook's cells and then the plans. After a lost kernel, another replays them without the step that lost it.

A step that is stopped is left out whole, so a grade never depends on how far it had got.

Three budgets bound the replays. With the default limits, a statement has 20 s and the notebook 90 s. Take a notebook
whose first cell is quick, and whose other cells are each `x = forever()`:

    kernels   stopped before   overtime   a statement may take   lost in cells
    1-5       0-80 s           0          20 s                   2-6
    6-21      100-177 s        1          5 s                    7-22
    22-63     182-268 s        2          2 s                    23-64
    64        270 s            3          none is lost: only definitions, imports and plain assignments run

1. `overtime` counts how often the notebook's time has been used up: by the stopped steps, and by the present kernel so
   far. Work that is only repeated in a new kernel is free, until the lost kernels together pass twice that time.
   A cell that has been seen to be quick, as the first one here, runs in full whatever the overtime.
2. Kernels lost in graded calls count apart, in `lost_in_calls`. Past its limit, a question stops at its first loss.
3. If the kernels lost in cells pass five times the notebook's time and the questions' budget, the replays end.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import deepcopy
from itertools import takewhile

from ..errors import GraderError
from ..limits import OVERTIME_DIVISORS
from ..notebook.model import Cell
from ..protocol.places import StepId
from ..protocol.requests import CellOrder, LeftOut, RunCells, TaskEnd
from ..protocol.stops import Reason, Stop
from ..replay.forks import no_trials
from .asking import Asking
from .journal import Incident, Journal, Run
from .launcher import Launcher
from .session import Lost, Session, Setup
from .sharing import Ran, SharedSetUps
from .task_ends import task_ends
from .trials import KernelTrials

RETRIES = 2  # after a fault that is not the notebook's
RESTART_SECONDS = 2  # what a lost kernel counts for, at least
KILLED = Stop(Reason.DIED, -9)
BATCH = 200  # the most cells in one request
LAST_LINE = 10**9


def run_notebook(launcher: Launcher, cells: Sequence[Cell], setup: Setup, as_in_jupyter: bool = False) -> Run:
    """Fills in the cells' outputs. `as_in_jupyter` ends a cell at its first error; otherwise it goes on."""
    with finished_notebook(launcher, cells, setup, as_in_jupyter) as run:
        return run


@contextmanager
def finished_notebook(
    launcher: Launcher, cells: Sequence[Cell], setup: Setup, as_in_jupyter: bool = False
) -> Iterator[Run]:
    """Like `run_notebook`, but keeps the last kernel for `Run.trials`."""
    replay = _Replay(launcher, cells, setup, as_in_jupyter)
    with replay.kept:
        yield replay.run()
    replay.result.trials = no_trials


class _Replay:
    def __init__(self, launcher: Launcher, cells: Sequence[Cell], setup: Setup, as_in_jupyter: bool) -> None:
        self.launcher, self.cells, self.setup, self.as_in_jupyter = launcher, cells, setup, as_in_jupyter
        self.result, self.asking = Run(), Asking(setup)
        self.code = [index for index, cell in enumerate(cells) if cell.kind == "code" and cell.source.strip()]
        self.ends: dict[int, list[TaskEnd]] = {}  # by cell
        for task, (cell, line) in task_ends(cells, setup.tasks, setup.prose).items():
            last = max((index for index in self.code if index <= cell), default=cell)
            line = min(line, LAST_LINE) if last == cell else LAST_LINE
            self.ends.setdefault(last, []).append(TaskEnd(line, task, setup.tasks[task].name, setup.tasks[task].called))
        self.stopped: dict[StepId, Incident] = {}
        self.in_stopped_steps = 0.0  # seconds in cells' steps that were stopped
        self.lost_in_cells = 0.0  # seconds in all kernels that were lost in a cell
        self.lost_in_calls = 0.0  # and in those that were lost in a graded call
        self.quick: set[int] = set()  # cells that an earlier kernel ran in full, in next to no time
        self.batch: list[int] = []  # the cells of the request that is under way
        self.faults = 0
        self.shared: SharedSetUps | None = launcher.shared  # only for the first kernel
        self.kept = ExitStack()  # ends the kernel that reached the end
        self.suspect: object = None  # where a kernel was lost for a reason that may lie elsewhere
        self.ended: dict[StepId, Incident] = {}  # the steps whose threads are ended with them
        self.suspect_threads: list[StepId] = []  # those of them that are ended only to see whether they were the cause
        self.cleared: set[StepId] = set()  # those whose threads proved harmless

    def run(self) -> Run:
        limits = self.setup.limits
        while self.lost_in_cells < 5 * limits.notebook_seconds + self.asking.budget:
            try:
                if self.attempt():
                    break
            except GraderError:
                self.faults += 1
                if self.faults > RETRIES:
                    raise
        if unanswered := [ask for ask in self.asking.asks if ask.answers is None]:
            if not self.cells:
                raise GraderError("Kernels give no answers, even for an empty notebook.")
            run_notebook(self.launcher, [], self.setup)  # raises if kernels fail without this notebook too
            self.asking.give_up(unanswered, "the notebook used up its time before this could be called")
        self.result.answers, self.result.final = self.asking.results(False), self.asking.results(True)
        self.result.incidents += self.stopped.values()
        self.result.threads = list(self.ended.values())
        return self.result

    def attempt(self) -> bool:
        """Use one kernel. Returns whether it reached the end."""
        lost, self.batch, result = None, [], self.result
        left_out = [LeftOut(step, it.stop) for step, it in self.stopped.items() if it.stop]
        with ExitStack() as stack:
            self.result.cut_short, self.asking.sent = None, []
            session, done = self.after_set_up(stack)
            session = session or stack.enter_context(Session(self.launcher, self.setup, left_out, list(self.ended)))
            try:
                self.send(session, self.code[done:])
                budget = self.setup.limits.notebook_seconds + self.asking.budget
                self.asking.ask(session, is_late=self.lost_in_calls > budget)
            except Lost as error:
                lost = error
            else:
                session.finish()
                self.kept.push(stack.pop_all())
        journal = session.journal
        if journal.fault:
            raise journal.fault
        self.asking.collect(session)
        result.incidents, result.verdicts = list(journal.raised.values()), journal.verdicts
        result.refusals = list(dict.fromkeys(result.refusals + journal.refusals))
        result.missing |= journal.missing  # answers are kept from earlier kernels too
        result.redirected = journal.redirected
        if not lost:
            result.trials = KernelTrials(session, lambda question: self.asking.tasks(question, journal.changed))
            return True
        why = session.cause(lost)
        if session.exit_code is None:
            raise GraderError("The process that starts kernels died.")
        if journal.begun is None and journal.call is None:
            raise GraderError(f"A kernel {why} before it ran any of the notebook.")
        self.quick.update(self.batch[: journal.cell])
        self.blame(session, why)
        return False

    def blame(self, session: Session, why: Stop) -> None:
        """Decide what the next kernel leaves out."""
        journal, watchdog, begun = session.journal, session.watchdog, session.journal.begun
        call = journal.call and (self.asking.sent[journal.call[0]], journal.call[1])
        place, seconds = call or (begun and begun.step), max(watchdog.spent, RESTART_SECONDS)
        if self.is_in_doubt(journal, why, place):
            self.suspect, self.lost_in_cells = place, self.lost_in_cells + seconds
        elif journal.asked:
            self.asking.blame(journal.call, why)
            self.lost_in_calls += seconds
        elif begun:
            self.stopped[begun.step] = Incident(begun.step, begun.text, begun.names, stop=why)
            self.in_stopped_steps += watchdog.spent - watchdog.step_start
            self.lost_in_cells += seconds

    def is_in_doubt(self, journal: Journal, why: Stop, place: object) -> bool:
        """Whether to try the same step again: the machine may have killed it, or a thread that was left running.

        Such threads are ended in the next kernel. If the same step then loses that one too, they were not the cause.
        """
        suspect_threads, self.suspect_threads = self.suspect_threads, []
        if place == self.suspect:
            self.cleared.update(suspect_threads)
            self.ended = {step: incident for step, incident in self.ended.items() if step not in suspect_threads}
            return False
        self.suspect_threads = [step for step in journal.running if step not in self.cleared and step not in self.ended]
        self.ended |= {step: Incident(step, journal.running[step], stop=why) for step in self.suspect_threads}
        return bool(self.suspect_threads) or why == KILLED

    def after_set_up(self, stack: ExitStack) -> tuple[Session | None, int]:
        """A kernel in which the instructor's leading cells have run already, if there is one, and their number."""
        shared, self.shared = self.shared, None
        if not shared:
            return None, 0
        orders = shared.leading(self.setup, (self.order(index, 0) for index in self.code[:-1]))
        indexes = self.code[: len(orders)]

        def run(session: Session) -> list[Ran]:
            self.send(session, list(indexes))
            return [Ran(self.cells[index].outputs, index in self.quick) for index in indexes]

        session = stack.enter_context(shared.forked(self.setup, orders, run))
        self.result.cut_short, self.batch, self.quick = None, [], set()
        if not session:
            return None, 0
        for index, ran in zip(indexes, session.parent.ran, strict=True):
            self.cells[index].outputs = deepcopy(ran.outputs)
            self.quick |= {index} if ran.is_quick else set()
        return session, len(indexes)

    def send(self, session: Session, pending: list[int]) -> None:
        while pending:
            del pending[: self.send_batch(session, pending[:BATCH])]

    def send_batch(self, session: Session, indexes: list[int]) -> int:
        """Run some of these cells in one request, since a round trip costs more than most cells. Returns how many.

        The kernel ends a batch as soon as it has taken any real time, so all of its cells but the last are quick.
        """
        limits, start = self.setup.limits, session.watchdog.spent
        overtime = self.overtime(start)
        if full := list(takewhile(lambda index: not overtime or index in self.quick, indexes)):
            overtime, self.batch = 0, full
        else:
            self.batch, self.result.cut_short = indexes[:1], self.result.cut_short or indexes[0] + 1
        outputs = []
        for index in self.batch:
            self.cells[index].outputs = []
            outputs.append(self.cells[index].outputs)
        step_seconds = limits.cell_seconds / OVERTIME_DIVISORS[overtime]
        brief = limits.cell_seconds / OVERTIME_DIVISORS[-1]
        pause = min(brief, limits.notebook_seconds / OVERTIME_DIVISORS[-1]) / 2
        orders = [self.order(index, overtime) for index in self.batch]
        request = RunCells(orders, pause, is_last=self.batch[-1] == self.code[-1])
        reply = session.run(request, step_seconds, pause + max(limits.notebook_seconds, step_seconds), outputs)
        match reply:
            case {"cells": int(count)} if 0 < count <= len(self.batch):
                last_was_quick = not overtime and session.watchdog.spent - start <= brief
                self.quick.update(self.batch[: count - 1 + last_was_quick])
                self.batch = []
                return count
        raise Lost(Stop(Reason.GARBLED))

    def order(self, index: int, overtime: int) -> CellOrder:
        order = self.setup.orders.get(index) or CellOrder(StepId(index + 1))
        source, ends = self.cells[index].source, sorted(self.ends.get(index, []))
        return order._replace(source=source, as_in_jupyter=self.as_in_jupyter, overtime=overtime, ends=ends)

    def overtime(self, spent: float) -> int:
        """How many times over the notebook has used up its time. Each level gives statements less of it."""
        budget = self.setup.limits.notebook_seconds
        used = max(self.in_stopped_steps + spent, self.lost_in_cells - budget)
        return min(len(OVERTIME_DIVISORS) - 1, int(used / budget))
