"""Puts the questions to a notebook that has run, over as many kernels as that takes.

A question is asked of its answers as they stood at the ends of their tasks. If it fails, and one of them has changed
since, it is asked again of the notebook as it ends.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from ..limits import CALLS_PER_QUESTION
from ..protocol.failure import SKIPPED, Failure, FailureKind, stopped_call
from ..protocol.requests import PlanOrder, RunPlans
from ..protocol.stops import Stop
from .session import Session, Setup


@dataclass(eq=False)
class Ask:
    question: str
    is_second: bool = False
    stopped: dict[int, Stop] = field(default_factory=dict)  # by step of the plan
    answers: list[Any] | None = None


class Asking:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.asks = [Ask(question) for question in setup.plans]
        self.reviewed: set[str] = set()  # the questions for which it is settled whether to ask again
        self.sent: list[Ask] = []  # to the present kernel
        self.budget = len(setup.plans) * (CALLS_PER_QUESTION + 1) * setup.limits.call_seconds

    def _tasks(self, ask: Ask, changed: Collection[int]) -> dict[str, int]:
        """The names to put back as they were at the end of a task, each with that task's index."""
        tasks = [(number, it) for number, it in enumerate(self.setup.tasks) if ask.question in it.questions]
        has_ban = any(step.ban for step in self.setup.plans[ask.question])  # other code may give the same value
        return {
            it.name: number
            for number, it in tasks
            if number in changed or has_ban
            if it.asked_again or not (ask.is_second or (ask.question, it.name) in self.setup.last_only)
        }

    def tasks(self, question: str, changed: Collection[int]) -> dict[str, int]:
        return self._tasks(Ask(question), changed) if question in self.setup.plans else {}

    def ask(self, session: Session, is_late: bool) -> None:
        """Sends the unanswered questions. If it `is_late`, one that has lost a kernel skips its remaining calls."""
        self.sent, changed = [], session.journal.changed
        for hidden in (False, True):
            while pending := [ask for ask in self._pending(changed) if (ask.question in self.setup.hidden) == hidden]:
                pending.sort(key=lambda ask: len(ask.stopped))  # so that one question cannot use up another's time
                orders = [self._order(at, it, changed, is_late) for at, it in enumerate(pending, len(self.sent))]
                self.sent += pending
                session.journal.asked += [len(order.plan) for order in orders]
                session.run(RunPlans(orders), self.setup.limits.call_seconds, self.budget)
                self.collect(session)
                self.give_up(pending, "the notebook gave no answer")

    def _pending(self, changed: Collection[int]) -> list[Ask]:
        for first in [ask for ask in self.asks if ask.answers is not None and ask.question not in self.reviewed]:
            self.reviewed.add(first.question)
            second = Ask(first.question, is_second=True)
            differs = self._tasks(first, changed) != self._tasks(second, changed)
            if differs and not self.setup.is_right(first.question, first.answers or []):
                self.asks.append(second)
        return [ask for ask in self.asks if ask.answers is None]

    def _order(self, number: int, ask: Ask, changed: Collection[int], is_late: bool) -> PlanOrder:
        plan = self.setup.plans[ask.question]
        skipped: Collection[int] = self.setup.needless(ask.question, ask.stopped) if ask.stopped else ()
        if ask.stopped and (is_late or len(ask.stopped) >= CALLS_PER_QUESTION):
            skipped = {*skipped, *range(max(ask.stopped), len(plan))}
        failures = [SKIPPED if step in skipped else None for step in range(len(plan))]
        for step, stop in ask.stopped.items():
            failures[step] = stopped_call(plan[step].name, stop)
        return PlanOrder(number, ask.question, plan, self._tasks(ask, changed), failures)

    def collect(self, session: Session) -> None:
        for number, answers in session.journal.answers.items():
            if self.sent[number].answers is None:
                self.sent[number].answers = answers

    def blame(self, call: tuple[int, int] | None, stop: Stop) -> None:
        """Has the next kernel skip this call. As the notebook may lie about the call, each loss skips something new."""
        pending = [ask for ask in self.sent if ask.answers is None]
        if call and (ask := self.sent[call[0]]) in pending:
            if call[1] not in ask.stopped and len(ask.stopped) < CALLS_PER_QUESTION:
                ask.stopped[call[1]] = stop
                return
            pending = [ask]
        self.give_up(pending[:1], f"the notebook {stop}")

    def give_up(self, asks: list[Ask], why: str) -> None:
        for ask in asks:
            if ask.answers is None:
                ask.answers = [Failure(FailureKind.STOPPED, why)] * len(self.setup.plans[ask.question])

    def results(self, second: bool) -> dict[str, list[Any]]:
        return {ask.question: ask.answers for ask in self.asks if ask.is_second == second and ask.answers is not None}
