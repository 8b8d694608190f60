"""One set of answers to one question."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..checks import Check, Fault
from ..checks.base import FaultKind
from ..compat import NeedsNumpy
from ..exercise.interface import Mistakes, stored_mistakes
from ..exercise.key import QuestionKey, Secrecy
from ..protocol.codec import decode
from ..protocol.failure import FailureKind
from ..result import CodeLine

Hint = tuple[str, str]  # the name of a mistake or diagnosis, and what to tell the student


@dataclass(frozen=True)
class Diagnosis:
    """A hint with what else is known of the cause. A rule that knows nothing else returns a plain `Hint`."""

    name: str
    advice: str
    lines: Sequence[CodeLine] = ()
    cause: str = ""  # the advice without this student's names and numbers, if it has any
    inherited_from: str = ""
    names_place: bool = False  # the advice itself says where the lines are

    @property
    def text(self) -> str:
        """The advice, which goes on from "Line 4: " if there are lines."""
        if not self.lines or self.names_place:
            return self.advice
        *others, last = (str(it.line) for it in self.lines)
        place = f"Lines {', '.join(others)} and {last}" if others else f"Line {last}"
        if len({it.cell for it in self.lines}) > 1:
            place = " and ".join(f"cell {it.cell}, line {it.line}" for it in self.lines).capitalize()
        starts_with_word = self.advice[1:2].islower() or self.advice.startswith("A ")
        return f"{place}: {self.advice[:1].lower() + self.advice[1:] if starts_with_word else self.advice}"


@dataclass
class Attempt:
    question: QuestionKey
    answers: list[Any]
    source: Mistakes = stored_mistakes
    files: Mapping[str, bytes] = field(default_factory=dict)  # the data that the exercise supplies
    known: Hint | None = None  # the known mistake that these answers show, once it has been looked for
    smaller: "Attempt | None" = None  # at one case that is smaller than the question's own, and fails in the same way
    is_compared: bool = False  # the hint's lines come from comparing its variables with the solution's

    @cached_property
    def faults(self) -> list[tuple[Check, Fault]]:
        """Ordinary cases come before edge cases, and then the shortest to read. Those not run come last."""
        faults = self.question.faults(self.answers)
        return sorted(faults, key=lambda pair: (pair[1].kind is FailureKind.SKIPPED, reading_order(pair[0])))

    @cached_property
    def by_secrecy(self) -> list[tuple[Check, Fault]]:
        """The faults, beginning with the case of which students may see the most. Those not run come last."""
        order = ["none", "value", "kept", "case"]
        return sorted(self.faults, key=lambda it: (it[1].kind is FailureKind.SKIPPED, order.index(self.secrecy(it[0]))))

    def secrecy(self, check: Check) -> Secrecy:
        marks = zip(self.question.checks, self.question.secrecy or [], strict=False)
        return next((mark for other, mark in marks if other is check), "case")

    @cached_property
    def counted(self) -> list[Check]:
        return [check for check in self.question.checks if check.counts(self.answers, self.question.answers)]

    @property
    def failing(self) -> list[Check]:
        return [check for check, _ in self.faults]

    @property
    def kinds(self) -> set[FaultKind]:
        return {fault.kind for _, fault in self.faults}

    @property
    def cases(self) -> list[Check]:
        """All the cases of the parts that fail."""
        parts = {check.part for check in self.failing}
        return [check for check in self.counted if check.part in parts]

    def fault(self, check: Check) -> Fault | None:
        return next((fault for other, fault in self.faults if other is check), None)

    def got(self, check: Check) -> Any:
        return check.value(self.answers)

    def want(self, check: Check) -> Any:
        return check.value(self.question.answers)

    def siblings(self, check: Check) -> list[Check]:
        """The cases that look at the same call, or at other items of its result. The case itself is among them."""
        plan = self.question.plan

        def calls(case: Check) -> set[int]:
            return {plan[step].target if plan[step].do == "item" else step for step in case.steps}

        return [other for other in self.counted if calls(other) == calls(check)]

    def arguments(self, step: int | None) -> list[Any]:
        """What was passed to a step, and to the steps that it acts on."""
        if step is None:
            return []
        entry = self.question.plan[step]
        args, kwargs = decode(entry.args, refs=lambda _: None) if entry.args else ([], {})
        return [*self.arguments(entry.on), *args, *kwargs.values()]


@contextmanager
def as_an_extra() -> Iterator[None]:
    """For work on values of any kind that only adds to feedback. A fault in it must not cost a student their grade."""
    try:
        with np.errstate(all="ignore"):
            yield
    except NeedsNumpy:
        pass
    except Exception as error:
        logging.getLogger(__name__).warning("Part of a hint is left out, because of a fault in bayesgrade: %r", error)


def reading_order(check: Check) -> tuple[bool, int]:
    return check.edge, len(check.call)
