"""Turns a kernel's answers into scores and hints."""

import hashlib
from collections.abc import Mapping
from typing import Any

from bayesgrade.checks import Check, Fault
from bayesgrade.checks.data import show
from bayesgrade.exercise.key import Key, QuestionKey
from bayesgrade.judge.hints import Context, find_hint
from bayesgrade.kernel.inside.codec import Failure
from bayesgrade.result import QuestionResult
from bayesgrade.text import count, printable

EDGE_SHARE = 0.5


def judge(key: Key, answers: Mapping[str, list[Any]], context: Context) -> list[QuestionResult]:
    """The automatic questions' results."""
    faults = {question.name: question.faults(answers[question.name]) for question in key.questions}
    results = {}
    for question in key.questions:
        if not faults[question.name]:
            results[question.name] = _passed(question, answers[question.name])
            continue
        result = results[question.name] = _failed(question, answers[question.name], faults[question.name])
        earlier = [
            (other, results[other.name]) for other in key.questions if other is not question and other.name in results
        ]
        if hint := find_hint(question, answers[question.name], faults[question.name], earlier, context):
            result.mistake, result.hint = hint[0], printable(hint[1])
    return list(results.values())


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


def _passed(question: QuestionKey, answers: list[Any]) -> QuestionResult:
    counted = [check for check in question.checks if check.counts(answers, question.answers)]
    check = min(counted, key=_size)
    parts = _parts(check, answers, question)
    message = f"Right on {count(len(counted), 'case')}."
    return _result(question, status="passed", score=question.points, message=message, reason=message, **parts)


def _failed(question: QuestionKey, answers: list[Any], faults: list[tuple[Check, Fault]]) -> QuestionResult:
    check, fault = min(faults, key=lambda pair: _size(pair[0]))
    got, parts = check.value(answers), _parts(check, answers, question)
    share, credit = _credit(question, answers, faults)
    reason = printable(fault.reason)
    if isinstance(got, Failure) and got.kind == "raised":
        parts["error"] = printable("\n".join([*got.frames, got.message]))
    lines = [("Called", "call"), ("Got", "got"), ("Expected", "expected"), ("Error", "error")]
    message = [reason, *(f"{label}: {parts[name]}" for label, name in lines if parts.get(name)), credit]
    # Random answers differ between students who made the same mistake.
    seen = [fault.kind if check.is_random else show(check.value(answers), 2000, 6, 40) for check, fault in faults]
    return _result(
        question,
        status="failed",
        score=round(share * question.points, 2),
        message="\n".join(filter(None, message)),
        reason=reason,
        credit=credit,
        picture=check.picture(got, check.value(question.answers), fault),
        behaviour=_digest([seen, [check.call for check, _ in faults]]),
        **parts,
    )


def _credit(question: QuestionKey, answers: list[Any], faults: list[tuple[Check, Fault]]) -> tuple[float, str]:
    """The share of the points that a failed question keeps, and why."""
    parts = list(dict.fromkeys(check.part for check in question.checks))
    share, reasons = 0.0, []
    for part in parts:
        failing = [check for check, _ in faults if check.part == part]
        counted = [check for check in question.checks if check.part == part and check.counts(answers, question.answers)]
        subject = f"the {part}" if part else "the answer"
        if counted and not failing:
            share += 1 / len(parts)
            reasons.append(f"right for {subject}")
        elif all(check.edge for check in failing) and not all(check.edge for check in counted):
            share += EDGE_SHARE / len(parts)
            reasons.append(f"half marks for {subject}, which fails only edge cases")
    return share, f"Partial credit: {'; '.join(reasons)}." if reasons else ""


def _parts(check: Check, answers: list[Any], question: QuestionKey) -> dict[str, Any]:
    got, expected = check.value(answers), check.value(question.answers)
    shown = check.show(got) if check.takes_errors or not isinstance(got, Failure) else ""
    return {
        "call": printable(check.call),
        "got": printable(shown),
        "expected": printable(check.show_expected(expected)),
    }


def _result(question: QuestionKey, **fields: Any) -> QuestionResult:
    return QuestionResult(
        name=question.name, title=question.title, max_score=question.points, hidden=question.hidden, **fields
    )


def _size(check: Check) -> tuple[bool, int]:
    """Ordinary cases before edge cases, then the shortest to read."""
    return check.edge, len(check.call)


def _digest(value: Any) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]
