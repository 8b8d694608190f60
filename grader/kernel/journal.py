"""Reads a kernel's journal. The notebook can write to it too, so nothing in it is trusted."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import IO, Any

from bayesgrade.kernel.inside.codec import decode
from bayesgrade.limits import MB, Limits

MOST_LINES = 500_000
MOST_ERRORS = 200


@dataclass(frozen=True)
class Incident:
    """A statement that raised or was stopped."""

    step: str
    text: str  # its first line
    message: str
    stopped: bool = False

    @property
    def place(self) -> str:
        return self.step.partition("#")[0]


@dataclass
class Journal:
    step: str | None = None  # the last one begun
    text: str = ""
    lost: str | None = None  # why the kernel gave up
    raised: dict[str, Incident] = field(default_factory=dict)
    answers: dict[str, list[Any]] = field(default_factory=dict)
    verdicts: dict[str, dict[str, Any]] = field(default_factory=dict)


def read_journal(file: IO[bytes], steps: Mapping[str, int], limits: Limits) -> Journal:
    """`steps` gives the length of each question's plan."""
    journal = Journal()
    for event in _events(file, limits):
        match event:
            case ["step", str(step), str(text)]:
                journal.step, journal.text = step[:300], text[:100]
                journal.raised.pop(step, None)  # it is being tried again
            case ["lost", str(why)]:
                journal.lost = why[:300]
            case ["raised", str(step), str(text), str(message)] if len(journal.raised) < MOST_ERRORS:
                journal.raised[step[:300]] = Incident(step[:300], text[:100], message[:300])
            case ["verdict", str(name), dict(verdict)]:
                journal.verdicts[name] = verdict
            case ["answers", str(question), list(answers)] if len(answers) == steps.get(question):
                try:
                    journal.answers[question] = decode(answers, limits.nesting + 1)
                except ValueError:
                    continue
    return journal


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
