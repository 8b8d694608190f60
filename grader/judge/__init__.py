"""Turns a kernel's answers into scores and hints."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from bayesgrade.checks import Check
from bayesgrade.checks.data import show
from bayesgrade.exercise.form import Form
from bayesgrade.exercise.key import Key, QuestionKey
from bayesgrade.judge.attempt import Attempt, reading_order
from bayesgrade.judge.context import Context
from bayesgrade.judge.hints import Earlier, find_hint
from bayesgrade.kernel.inside.codec import Failure
from bayesgrade.result import QuestionResult
from bayesgrade.text import count, printable

__all__ = ["Context", "caveats", "judge", "written_result"]
EDGE_SHARE = 0.5


def judge(key: Key, answers: Mapping[str, list[Any]], context: Context) -> list[QuestionResult]:
    """The automatic questions' results."""
    done: Earlier = []
    for question in key.questions:
        attempt = Attempt(question, answers[question.name])
        result = _failed(attempt) if attempt.faults else _passed(attempt)
        if attempt.faults and (hint := find_hint(key, attempt, done, context)):
            result.mistake, result.hint = hint[0], printable(hint[1])
        done.append((question, result))
    return [result for _, result in done]


def caveats(key: object, results: Sequence[QuestionResult]) -> list[str]:
    """Reword each pass of a question whose values the release withholds. Returns a note that names them all."""
    questions = key.questions if isinstance(key, Key) else []
    names = [it.name for it in questions if any(isinstance(check, Form) for check in it.checks)]
    for result in results:
        if result.name in names and result.status == "passed":
            result.message = result.reason = "It has the right form. Whether it is right is checked only in grading."
    note = f"Only the form of {', '.join(names)} is checked here. The values earn their points in grading."
    return [note] if names else []


def written_result(name: str, title: str, points: float, answer: str | None) -> QuestionResult:
    message = "Left for a person to mark."
    if answer is None:
        message = f"No answer was found. Write it in a Markdown cell that starts with **Answer ({name}):**"
    return QuestionResult(
        name=name,
        title=title,
        status="manual",
        score=None,
        max_score=points,
        message=message,
        answer=answer,
        behaviour=_digest((answer or "").split()),
    )


def _passed(attempt: Attempt) -> QuestionResult:
    question, message = attempt.question, f"Right on {count(len(attempt.counted), 'case')}."
    shown = _shown(attempt, min(attempt.counted or question.checks, key=reading_order))
    return _result(question, status="passed", score=question.points, message=message, reason=message, **shown)


def _failed(attempt: Attempt) -> QuestionResult:
    check, fault = attempt.faults[0]
    got, shown, reason = attempt.got(check), _shown(attempt, check), printable(fault.reason)
    share, credit = _credit(attempt)
    if isinstance(got, Failure) and got.kind == "raised":
        shown["error"] = printable("\n".join([*got.frames, got.message]))
    # Random answers differ between students who made the same mistake.
    seen = [(it.call, why.kind if it.is_random else show(attempt.got(it), 2000, 6, 40)) for it, why in attempt.faults]
    return _result(
        attempt.question,
        status="failed",
        score=round(share * attempt.question.points, 2),
        reason=reason,
        credit=credit,
        picture=check.picture(got, attempt.want(check), fault),
        behaviour=_digest(seen),
        **shown,
    ).with_message()


def _credit(attempt: Attempt) -> tuple[float, str]:
    """The share of the points that a failed question keeps, and why."""
    parts = list(dict.fromkeys(check.part for check in attempt.question.checks))
    share, reasons = 0.0, []
    for part in parts:
        failing = [check for check in attempt.failing if check.part == part]
        counted = [check for check in attempt.counted if check.part == part]
        subject = f"the {part}" if part else "the answer"
        if counted and not failing:
            share += 1 / len(parts)
            reasons.append(f"right for {subject}")
        elif all(check.edge for check in failing) and not all(check.edge for check in counted):
            share += EDGE_SHARE / len(parts)
            reasons.append(f"half marks for {subject}, which fails only edge cases")
    return share, f"Partial credit: {'; '.join(reasons)}." if reasons else ""


def _shown(attempt: Attempt, check: Check) -> dict[str, Any]:
    got = attempt.got(check)
    return {
        "call": printable(check.call),
        "got": printable(check.show(got) if check.takes_errors or not isinstance(got, Failure) else ""),
        "expected": printable(check.show_expected(attempt.want(check))),
    }


def _result(question: QuestionKey, **fields: Any) -> QuestionResult:
    return QuestionResult(
        name=question.name, title=question.title, max_score=question.points, hidden=question.hidden, **fields
    )


def _digest(value: Any) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
