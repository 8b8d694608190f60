"""What people add to a result, and the final result that follows."""

import json
from collections.abc import Mapping
from typing import Literal

from pydantic import BaseModel

from ..digest import digest_of
from ..result import QuestionResult, Result
from .deadlines import Lateness

TOTAL = ""  # in place of a question's name: the whole submission

SETTLE = "To settle this, comment on the submission or set its final score."

# A "group" mark is given to everyone with the same answer. An "own" mark is one student's, and overrides it.
Scope = Literal["group", "own"]


class Basis(BaseModel):
    """The state of the work when it was marked, which shows later whether the mark still fits."""

    work: str
    score: float | None
    max_score: float
    answer: str | None = None
    submission: str = ""  # the submission's digest
    code: str = ""  # for an automatic question, a digest of all the submission's code
    grading: str = ""  # Settings.grading when that code ran


class Mark(BaseModel):
    score: float | None = None
    reason: str = ""  # why the score departs from the checks' or the group's
    comment: str = ""
    rubric: list[str] = []  # the texts of the items that were ticked; never shown to the student
    marker: str = ""
    basis: Basis | None = None
    kept: bool = False  # given to the group of an earlier answer, and kept for this student alone

    def is_empty(self) -> bool:
        return self.score is None and not self.comment


# Hints that many different mistakes lead to.
VAGUE = {"raised", "none", "nan", "length", "shape", "slow", "memory", "approximate", "not_run", "departs"}

Marks = Mapping[tuple[str, Scope], Mark]


def fingerprint(*parts: object) -> str:
    return digest_of(json.dumps(parts, sort_keys=True).encode(), 24)


def likeness(question: QuestionResult, digest: str, written: bool) -> str:
    """A hash that is equal for answers that can share a mark. `written` is whether the answer has its own cell."""
    if question.status != "manual":
        return fingerprint(question.behaviour or [question.status, question.message], question.score)
    if question.answer is None:
        return fingerprint(None, question.message if written else digest)
    # Pictures and outputs differ under the same text. Line breaks and indentation mean something in code.
    lines = [line.rstrip() for line in question.answer.strip().splitlines()]
    return fingerprint(lines, question.appearance or (digest if "attachment:" in question.answer else None))


def group_key(question: QuestionResult, basis: Basis) -> str:
    """A hash that is equal for answers that are marked together: wrong for the same cause, or else alike."""
    if not question.cause:
        return basis.work
    return fingerprint(question.cause, basis.work if question.mistake in VAGUE else question.score)


def bases(result: Result, digest: str, written: Mapping[str, object]) -> dict[str, Basis]:
    """The basis that a mark given now would have, for each question and for the total."""
    found = {
        question.name: Basis(
            work=likeness(question, digest, question.name in written),
            score=question.score,
            max_score=question.max_score,
            answer=question.answer,
            submission=digest,
        )
        for question in result.questions
    }
    return {**found, TOTAL: Basis(work=digest, submission=digest, score=result.score, max_score=result.max_score)}


def doubt(mark: Mark, now: Basis | None) -> str:
    """Why the mark may no longer fit; empty if it does."""
    then = mark.basis
    if then is None or then == now:
        return ""
    if now is None:
        return "is missing from the latest result, so its mark does not count"
    if then.max_score != now.max_score:
        return f"was marked out of {then.max_score:g} and is now out of {now.max_score:g}"
    if then.score != now.score:
        return "got another score from the checks after it was marked"
    # A new seed or release changes what the same code returns, so `work` is compared only as a last resort.
    if then.submission == now.submission:
        changed = (then.answer or "").split() != (now.answer or "").split()
    elif then.code:
        if then.code != now.code:
            return "is part of code that changed after it was marked"
        changed = then.work != now.work and then.grading == now.grading
    else:
        changed = then.work != now.work
    return "changed after it was marked" if changed else ""


def awaited(result: Result) -> list[str]:
    """The unmarked questions that the final grade is waiting for."""
    return [question.name for question in result.questions if question.score is None and question.max_score]


def finish(result: Result, marks: Marks, now: Mapping[str, Basis], lateness: Lateness, queries: list[str]) -> Result:
    """The engine's result with marks, overrides and the late penalty applied.

    `queries` are flags on the submission as a whole, which any mark on it settles.
    """
    final = result.model_copy(update={"questions": [_marked(question, marks) for question in result.questions]})
    final.late, final.deadline = lateness.late, lateness.text
    doubts = {(name, doubt(mark, now.get(name))) for (name, _), mark in marks.items()}
    final.flags = [f"The {f'answer to {name}' if name else 'submission'} {why}." for name, why in sorted(doubts) if why]
    if final.status == "graded":
        final.score = round(sum(question.score or 0 for question in final.questions), 6)
        final.late_penalty = round(min(lateness.cost, final.score), 6)
        if not awaited(final):
            final.final_score = round(final.score - final.late_penalty, 6)
    if total := marks.get((TOTAL, "own")):
        final.comment = total.comment
        if total.score is not None:
            final.final_score, final.override, final.late_penalty = total.score, total.reason, 0
    else:
        final.flags += [f"{query} {SETTLE}" for query in (lateness.flag, *queries) if query]
    return final


def _marked(question: QuestionResult, marks: Marks) -> QuestionResult:
    given = [mark for mark in (marks.get((question.name, "group")), marks.get((question.name, "own"))) if mark]
    if not given:
        return question
    marked = question.model_copy(update={"comment": "\n\n".join(mark.comment for mark in given if mark.comment)})
    for mark in given:
        if mark.score is not None:
            marked.score, marked.override = min(mark.score, question.max_score), mark.reason
            if question.status != "manual":
                marked.auto_score = question.score
                marked.status = "passed" if marked.score == question.max_score else "failed"
    return marked
