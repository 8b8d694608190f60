"""Turns a kernel's answers into scores and hints."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from ..checks.data import show
from ..digest import digest_of
from ..exercise.interface import Mistakes, solution_of
from ..exercise.key import Key, QuestionKey
from ..hints.attempt import Attempt, as_an_extra, reading_order
from ..hints.choose import Earlier, find_hint
from ..hints.context import Context
from ..hints.failures import rule_lines
from ..hints.shrink import smallest
from ..result import QuestionResult
from ..text import count, printable
from .credit import part_shares, partial_credit
from .disclosure import student_view
from .finding import example, finding
from .typed_in import without_typed_parts

__all__ = ["Context", "caveats", "judge", "written_result"]
FORM_ONLY = "It has the right form. Whether it is right is checked only in grading."
PARTLY_CHECKED = "What depends on the data is right. The rest has the right form, and is checked only in grading."


def judge(key: Key, answers: Mapping[str, list[Any]], context: Context, mistakes: Mistakes) -> list[QuestionResult]:
    """The automatic questions' results."""
    done: Earlier = []
    seen: Earlier = []  # the same, as students see them
    for question in key.questions:
        attempt = Attempt(question, answers[question.name], mistakes, key.files)
        if attempt.faults and (solution := solution_of(mistakes)):
            with as_an_extra():
                attempt.smaller = smallest(attempt, context, solution, key.questions)
        if attempt.smaller:
            context.examples[question.name] = attempt.smaller.question
        result = _failed(attempt) if attempt.faults else _passed(attempt)
        result.lines = (broken := rule_lines(attempt, context))
        if attempt.faults and (found := find_hint(attempt, done, context)):
            result.mistake, result.hint, result.lines = found.name, printable(found.text), list(found.lines)
            result.cause, result.inherited_from = printable(found.cause or found.advice), found.inherited_from
        result.excerpt = context.excerpt(result.lines)
        if any(it.hidden for it in key.questions):  # the notebook has seen their inputs, and could now return them
            attempt.smaller = None
        if not key.public or question.open:
            view = student_view(attempt, result, partial(find_hint, earlier=seen, context=context))
            view.lines = view.lines or broken
            view.excerpt = context.excerpt(view.lines)
            if any(part != getattr(result, name) for name, part in view):
                result.student_view = view
        result.public = result.student_view is None
        if key.public:  # only students run a release, so an open question's value is left out at once
            result = result.for_students()
        done.append((question, result))
        seen.append((question, result.for_students()))
    return [without_typed_parts(Attempt(it, answers[it.name]), result, context) for it, result in done]


def caveats(key: Key) -> list[str]:
    """A note that names the questions whose values a release withholds."""
    names = [it.name for it in key.questions if it.form_only]
    note = f"Only the form of {', '.join(names)} is checked here. Whether the values are right shows in grading."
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
        behaviour=digest_of((answer or "").split(), 16),
    )


def _passed(attempt: Attempt) -> QuestionResult:
    question, message = attempt.question, f"Right on {count(len(attempt.counted), 'case')}."
    if question.form_only:
        message = PARTLY_CHECKED if question.varying else FORM_ONLY
        return _result(question, status="form-only", score=0, message=message, reason=message)
    shown = dict(finding(attempt, min(attempt.counted or question.checks, key=reading_order))) | {"reason": message}
    return _result(question, status="passed", score=question.points, message=message, **shown)


def _failed(attempt: Attempt) -> QuestionResult:
    share, credit = partial_credit(part_shares(attempt))
    # Random answers differ between students who made the same mistake.
    seen = [
        (it.call, str(why.kind) if it.is_random else show(attempt.got(it), 2000, 6, 40)) for it, why in attempt.faults
    ]
    return _result(
        attempt.question,
        status="failed",
        score=round(share * attempt.question.points, 2),
        credit=credit,
        behaviour=digest_of(seen, 16),
        **dict(example(attempt, attempt.failing[0])),
    ).with_message()


def _result(question: QuestionKey, **fields: Any) -> QuestionResult:
    return QuestionResult(
        name=question.name, title=question.title, max_score=question.points, hidden=question.hidden, **fields
    )
