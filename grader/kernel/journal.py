"""Reads a kernel's journal. The notebook can write to it too, so nothing in it is trusted."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

from ..compat import PACKAGES, Incompatible
from ..limits import MB, Limits
from ..protocol.codec import decode
from ..protocol.stops import Reason

MOST_LINES = 500_000
MOST_ERRORS = 200


@dataclass(frozen=True)
class Incident:
    """A statement that raised or was stopped."""

    step: str
    text: str  # its first line
    message: str
    stopped: bool = False
    names: tuple[str, ...] = ()  # what it was to set or change

    @property
    def place(self) -> str:
        return self.step.partition("#")[0]


@dataclass(frozen=True)
class Refusal:
    """Something that the sandbox did not allow."""

    is_network: bool
    what: str  # a host, or a clause that names a library and what it wanted
    step: str | None  # None in a graded call


@dataclass
class Journal:
    """What a kernel has reported so far.

    Once it has been sent a question it knows private inputs, so from then on no text of its own is kept for students.
    """

    limits: Limits
    asked: list[int] = field(default_factory=list)  # the number of steps in each plan sent so far
    cell: int = 0  # the last one begun, by its place in its request
    step: str | None = None  # the last statement begun
    text: str = ""
    names: tuple[str, ...] = ()
    call: tuple[int, int] | None = None  # the last step of a plan begun: an index into `asked`, and one into the plan
    lost: Reason | None = None  # why the kernel gave up
    fault: Incompatible | None = None  # of our own code in the kernel
    raised: dict[str, Incident] = field(default_factory=dict)
    running: dict[str, str] = field(default_factory=dict)  # the steps whose threads still run, with their text
    refusals: list[Refusal] = field(default_factory=list)
    redirected: dict[str, str] = field(default_factory=dict)  # a path that was asked for, and the file given for it
    changed: set[int] = field(default_factory=set)  # the tasks whose answers changed after they ended
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)  # of imported tests
    answers: dict[int, list[Any]] = field(default_factory=dict)  # by index into `asked`

    def read(self, file: IO[bytes]) -> None:
        """Take in what has been added to the file."""
        for event in _events(file, self.limits):
            match event:
                case ["lost", Reason.MEMORY | Reason.DISK | Reason.BROKEN as reason]:
                    self.lost = Reason(reason)
                case ["fault", list(packages), str(detail)] if known := [it for it in PACKAGES if it in packages]:
                    self.fault = Incompatible(known, "" if self.asked else detail[:200])
                case ["refused", str(kind), str(what)] if len(self.refusals) < MOST_ERRORS:
                    self.refusals.append(Refusal(kind == "network", what[:200], None if self.asked else self.step))
                case _ if self.asked:
                    self._of_questions(event, self.asked)
                case _:
                    self._of_cells(event)

    def _of_cells(self, event: Any) -> None:
        match event:
            case ["cell", int(number)]:
                self.cell = number
            case ["step", str(step), str(text), *names]:
                self.step, self.text, self.names = step[:300], text[:100], tuple(map(str, names[:100]))
                self.raised.pop(step, None)  # it is being tried again
            case ["raised", str(step), str(text), str(message)] if len(self.raised) < MOST_ERRORS:
                self.raised[step[:300]] = Incident(step[:300], text[:100], message[:300], names=self.names)
            case ["running", str(step), str(text), True] if len(self.running) < MOST_ERRORS:
                self.running[step[:300]] = text[:100]
            case ["running", str(step), str(), False]:
                self.running.pop(step, None)
            case ["redirected", str(path), str(name)] if len(self.redirected) < MOST_ERRORS:
                self.redirected[path[:200]] = name[:200]
            case ["changed", int(task)]:
                self.changed.add(task)
            case ["verdict", str(name), dict(verdict)]:
                self.verdicts[name] = verdict

    def _of_questions(self, event: Any, asked: Sequence[int]) -> None:
        match event:
            case ["call", int(ask), int(step)] if ask in range(len(asked)) and step in range(asked[ask]):
                self.call = ask, step
            case ["answers", int(ask), list(answers)] if ask in range(len(asked)) and len(answers) == asked[ask]:
                try:
                    self.answers[ask] = decode(answers, self.limits.nesting + 1)
                except ValueError:
                    return


def _events(file: IO[bytes], limits: Limits) -> Iterator[Any]:
    size = limits.answer_mb * MB
    for _ in range(MOST_LINES):
        if not (line := file.readline(2 * size)):
            return
        # An honest kernel counts 24 bytes a value, and tiny values would cost us far more than their length.
        if len(line) > 1 and line.count(b",") + line.count(b"[") + line.count(b"{") < size // 8:
            try:
                yield json.loads(line)
            except (ValueError, RecursionError):
                continue
