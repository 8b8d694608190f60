"""Runs a notebook again on the secret data. Nothing leaves this module but each part's share and a fixed sentence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..errors import GraderError
from ..exercise.key import Key, QuestionKey
from ..hints.attempt import Attempt
from ..kernel.launcher import Launcher
from ..notebook.model import Cell
from ..protocol.failure import Failure
from .credit import Shares, most_after
from .own_copies import layouts
from .running import answered

_START = "This is right for the data that was handed out, but"
UNCHANGED = (
    f"{_START} it stays the same on the other data that grading uses. A result that is typed in, or read from a file "
    "of your own, earns nothing: compute it from the supplied data."
)
NO_ANSWER = f"{_START} on the other data that grading uses, your code stops before it gives an answer."
DIFFERENT = (
    f"{_START} not for the other data that grading uses. Look for a value that you typed in, or for code that works "
    "only for these very rows."
)
_NESTED_ASSERT = re.compile(r"^([ \t]+|.*:[ \t]*)assert\b", re.M)

Loss = tuple[Shares, str]  # the lower shares, and why


def losses(
    key: Key, launcher: Launcher, cells: Sequence[Cell], own: Mapping[str, bytes], earned: Mapping[str, Shares]
) -> dict[str, Loss]:
    """The questions that earn less on the secret data than they have `earned` on the handed-out data."""
    pending = [it for it in key.questions if it.secret and any(earned[it.name].values())]
    found: dict[str, Loss] = {}
    try:
        for tried, files in _tries(key, cells, own) if pending else []:
            lost = _run(replace(key, questions=pending), launcher, tried, files, earned)
            found = {
                name: max(found.get(name, it), it, key=lambda it: sum(it[0].values())) for name, it in lost.items()
            }
            if not (pending := [it for it in pending if it.name in found]):
                break
    except Exception as error:  # its message may hold what the notebook read
        raise GraderError(
            f"The notebook could not be run on the secret data ({type(error).__name__}). If grading again does not "
            "help, grade it with a copy of the exercise that hands out that data, which shows the cause."
        ) from None
    return found


def _tries(key: Key, cells: Sequence[Cell], own: Mapping[str, bytes]) -> Iterator[tuple[list[Cell], dict[str, bytes]]]:
    """The notebook as it is, and then without what may tie right work to the handed-out data."""
    code = [cell.source for cell in cells if cell.kind == "code"]
    # An `assert` outside any block stops nothing but itself.
    has_asserts = any(map(_NESTED_ASSERT.search, code))
    for files in layouts(key, own, code):
        yield [replace(cell, outputs=[]) for cell in cells], files
        if has_asserts:
            yield [_without_asserts(cell) for cell in cells], files


def _without_asserts(cell: Cell) -> Cell:
    source = _NESTED_ASSERT.sub(r"\1assert True or ", cell.source) if cell.kind == "code" else cell.source
    return replace(cell, source=source, outputs=[])


def _run(
    key: Key, launcher: Launcher, cells: list[Cell], files: dict[str, bytes], earned: Mapping[str, Shares]
) -> dict[str, Loss]:
    secret = replace(
        key, questions=[it.secret for it in key.questions if it.secret], files=key.files | key.secret_files
    )
    with answered(secret, launcher, cells, files) as (answers, context):
        is_refused = any(not refusal.is_network for refusal in context.run.refusals)
    lost: dict[str, Loss] = {}
    for question, other in zip(key.questions, secret.questions, strict=True):
        attempt, before = Attempt(other, answers[other.name]), earned[question.name]
        if (shares := {part: min(share, most_after(attempt, part)) for part, share in before.items()}) != before:
            lost[question.name] = shares, _why(question, attempt)
    if lost and is_refused:
        raise GraderError("The sandbox got in the way of a library.")
    return lost


def _why(question: QuestionKey, attempt: Attempt) -> str:
    if any(isinstance(attempt.got(check), Failure) for check in attempt.failing):
        return NO_ANSWER
    calls = {check.call for check in attempt.failing}
    same = [it for it in question.varying_checks if it.call in calls and len(attempt.answers) == len(question.plan)]
    is_unchanged = same and not any(check.verdict(attempt.answers, question.answers) for check in same)
    return UNCHANGED if is_unchanged else DIFFERENT
