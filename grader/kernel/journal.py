"""Reads a kernel's journal. The notebook can write to it too, so nothing in it is trusted."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from ..compat import PACKAGES, Incompatible
from ..limits import MB, Limits
from ..protocol.codec import decode
from ..protocol.events import (
    AnswerChanged,
    Answered,
    CallBegun,
    CellBegun,
    Event,
    GaveUp,
    ImportFailed,
    LibraryFailed,
    PathRedirected,
    SandboxRefused,
    StepBegun,
    StepRaised,
    Tested,
    ThreadsChanged,
    Verdict,
)
from ..protocol.messages import load_message
from ..protocol.places import StepId
from ..protocol.stops import Reason, Stop
from ..replay.forks import Trials, no_trials

MOST_LINES = 500_000
MOST_ERRORS = 200


@dataclass(frozen=True)
class Incident:
    """A statement that raised or was stopped."""

    step: StepId
    text: str  # its first line
    names: Sequence[str] = ()  # what it was to set or change
    stop: Stop | None = None
    error: str = ""  # if it was not stopped: the last line of Python's traceback
    is_unwritten: bool = False  # the error is a starter's bare NotImplementedError


@dataclass(frozen=True)
class Refusal:
    """Something that the sandbox did not allow."""

    is_network: bool
    what: str  # a host, or a clause that names a library and what it wanted
    step: StepId | None  # None in a graded call


@dataclass
class Run:
    """What came of a notebook, over all its kernels."""

    answers: dict[str, list[Any]] = field(default_factory=dict)  # per question, a value for each step of its plan
    final: dict[str, list[Any]] = field(default_factory=dict)  # for some that fail, the same at the notebook's end
    incidents: list[Incident] = field(default_factory=list)
    threads: list[Incident] = field(default_factory=list)  # statements whose threads lost a kernel, and were ended
    refusals: list[Refusal] = field(default_factory=list)
    redirected: dict[str, str] = field(default_factory=dict)  # a path that was asked for, and the file given for it
    cut_short: int | None = None  # the cell, from 1, at which the notebook's time ran out
    missing: set[str] = field(default_factory=set)  # packages that could not be imported
    verdicts: dict[StepId, Verdict] = field(default_factory=dict)  # of imported tests, in the last kernel
    trials: Trials = no_trials  # within `finished_notebook`, if a kernel reached the end


@dataclass
class Journal:
    """What a kernel has reported so far.

    Once it has been sent a question it knows private inputs, so from then on no text of its own is kept for students.
    """

    limits: Limits
    asked: list[int] = field(default_factory=list)  # the number of steps in each plan sent so far
    cell: int = 0  # the last one begun, by its place in its request
    begun: StepBegun | None = None  # the last step of a cell
    call: tuple[int, int] | None = None  # the last step of a plan begun: an index into `asked`, and one into the plan
    lost: Reason | None = None  # why the kernel gave up
    fault: Incompatible | None = None  # of our own code in the kernel
    raised: dict[StepId, Incident] = field(default_factory=dict)
    running: dict[StepId, str] = field(default_factory=dict)  # the steps whose threads still run, with their text
    refusals: list[Refusal] = field(default_factory=list)
    redirected: dict[str, str] = field(default_factory=dict)  # a path that was asked for, and the file given for it
    missing: set[str] = field(default_factory=set)  # packages that could not be imported
    changed: set[int] = field(default_factory=set)  # the tasks whose answers changed after they ended
    verdicts: dict[StepId, Verdict] = field(default_factory=dict)  # of imported tests
    answers: dict[int, list[Any]] = field(default_factory=dict)  # by index into `asked`

    def read(self, file: IO[bytes]) -> None:
        """Take in what has been added to the file."""
        for event in _events(file, self.limits):
            match event:
                case GaveUp(Reason.TIME | Reason.MEMORY | Reason.DISK | Reason.BROKEN as reason):
                    self.lost = reason
                case SandboxRefused(is_network, what) if len(self.refusals) < MOST_ERRORS:
                    step = self.begun.step if self.begun and not self.asked else None
                    self.refusals.append(Refusal(is_network, what, step))
                case LibraryFailed(packages, detail) if known := [it for it in PACKAGES if it in packages]:
                    self.fault = Incompatible(known, "" if self.asked else detail)
                case ImportFailed(package) if len(self.missing) < MOST_ERRORS:
                    self.missing.add(package)
                case _ if self.asked:
                    self._of_questions(event, self.asked)
                case _:
                    self._of_cells(event)

    def _of_cells(self, event: Event) -> None:
        match event:
            case CellBegun(number):
                self.cell = number
            case StepBegun(step):
                self.begun = event
                self.raised.pop(step, None)  # it is being tried again
            case StepRaised(step, text, error, is_unwritten) if self.begun and len(self.raised) < MOST_ERRORS:
                self.raised[step] = Incident(step, text, self.begun.names, error=error, is_unwritten=is_unwritten)
            case ThreadsChanged(step, text, are_running=True) if len(self.running) < MOST_ERRORS:
                self.running[step] = text
            case ThreadsChanged(step, are_running=False):
                self.running.pop(step, None)
            case PathRedirected(asked, given) if len(self.redirected) < MOST_ERRORS:
                self.redirected[asked] = given
            case AnswerChanged(task):
                self.changed.add(task)
            case Tested(case, verdict):
                self.verdicts[case] = verdict

    def _of_questions(self, event: Event, asked: Sequence[int]) -> None:
        match event:
            case CallBegun(ask, step) if ask in range(len(asked)) and step in range(asked[ask]):
                self.call = ask, step
            case Answered(ask, answers) if ask in range(len(asked)) and len(answers) == asked[ask]:
                with contextlib.suppress(ValueError):
                    self.answers[ask] = decode(answers, self.limits.nesting + 1)


def _events(file: IO[bytes], limits: Limits) -> Iterator[Event]:
    size = limits.answer_mb * MB
    for _ in range(MOST_LINES):
        if not (line := file.readline(2 * size)):
            return
        # An honest kernel counts 24 bytes a value, and tiny values would cost us far more than their length.
        if len(line) > 1 and line.count(b",") + line.count(b"[") + line.count(b"{") < size // 8:
            with contextlib.suppress(ValueError, RecursionError):
                yield load_message(Event, line)
