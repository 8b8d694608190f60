"""Runs a notebook again on the secret data. Nothing leaves this module but each part's share and a fixed sentence."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import GraderError
from ..exercise.key import Key
from ..hints.attempt import Attempt
from ..kernel.launcher import Launcher
from ..notebook.model import Cell
from ..protocol.failure import Failure
from .credit import Shares, most_after
from .follow_through import Followed, FollowThrough, Solver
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
NOT_FOLLOWING = (
    "This follows from an earlier answer of yours on the data that was handed out, but not on the other data that "
    "grading uses."
)
_NESTED_ASSERT = re.compile(r"^([ \t]+|.*:[ \t]*)assert\b", re.M)

Loss = tuple[Shares, str]  # the lower shares, and why


@dataclass
class SecretRun:
    key: Key
    launcher: Launcher
    attempts: Mapping[str, Attempt]  # on the handed-out data
    earned: Mapping[str, Shares]  # there, with any follow-through marks
    solver: Solver | None

    def outcome(self, cells: Sequence[Cell], own: Mapping[str, bytes]) -> tuple[dict[str, Loss], dict[str, Followed]]:
        """The questions that earn less on the secret data, and those that keep points there by follow-through."""
        pending = [it.name for it in self.key.questions if it.secret and any(self.earned[it.name].values())]
        lost: dict[str, Loss] = {}
        followed: dict[str, Followed] = {}
        try:
            for tried, files in _tries(self.key, cells, own) if pending else []:
                now, credits = self._run(tried, files, pending)
                followed = {name: it for name, it in followed.items() if name not in pending} | credits
                lost = {
                    name: max(lost.get(name, it), it, key=lambda it: sum(it[0].values())) for name, it in now.items()
                }
                if not (pending := list(lost)):
                    break
        except Exception as error:  # its message may hold what the notebook read
            raise GraderError(
                f"The notebook could not be run on the secret data ({type(error).__name__}). If grading again does not "
                "help, grade it with a copy of the exercise that hands out that data, which shows the cause."
            ) from None
        return lost, followed

    def _run(
        self, cells: list[Cell], files: dict[str, bytes], wanted: list[str]
    ) -> tuple[dict[str, Loss], dict[str, Followed]]:
        key = self.key
        asked = [it.secret for it in key.questions if it.secret and (it.name in wanted or self.solver)]
        secret = replace(key, questions=asked, files=key.files | key.secret_files)
        with answered(secret, self.launcher, cells, files) as (answers, context):
            is_refused = any(not refusal.is_network for refusal in context.run.refusals)
        attempts = {it.name: Attempt(it, answers[it.name]) for it in asked}
        shares = {name: {part: most_after(attempts[name], part) for part in self.earned[name]} for name in wanted}
        followed = {}
        if self.solver:
            slips = {name: it for name, it in self.attempts.items() if min(self.earned[name].values()) < 1}
            slips |= {name: it for name, it in attempts.items() if it.faults}
            failed = [name for name in wanted if attempts[name].faults]
            followed = FollowThrough(secret, self.launcher, cells, files, self.solver).credits(slips, failed)
        lost: dict[str, Loss] = {}
        for name in wanted:
            most = shares[name] | dict(followed[name].shares if name in followed else {})
            if (kept := {part: min(it, most[part]) for part, it in self.earned[name].items()}) != self.earned[name]:
                lost[name] = kept, _why(self.attempts[name], attempts[name])
        if lost and is_refused:
            raise GraderError("The sandbox got in the way of a library.")
        return lost, followed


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


def _why(first: Attempt, attempt: Attempt) -> str:
    question = first.question
    if any(
        first.fault(check) for check in question.varying_checks if check.part in {it.part for it in attempt.failing}
    ):
        return NOT_FOLLOWING
    if any(isinstance(attempt.got(check), Failure) for check in attempt.failing):
        return NO_ANSWER
    calls = {check.call for check in attempt.failing}
    same = [it for it in question.varying_checks if it.call in calls and len(attempt.answers) == len(question.plan)]
    is_unchanged = same and not any(check.verdict(attempt.answers, question.answers) for check in same)
    return UNCHANGED if is_unchanged else DIFFERENT
