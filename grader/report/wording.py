"""What a result says, in the same words on the page and in the terminal."""

from ..result import QuestionResult, Result
from ..text import count, points

NOT_GRADED = {
    "unreadable": ("This submission could not be read", "It has no score. That is not a zero."),
    "grader-error": (
        "The grader failed",
        "This is no fault of the submission. It has no score until it is graded again.",
    ),
    "pending": ("This submission is waiting to be graded", "It has no score yet. That is not a zero."),
}
INSIDE_JUDGE = "These tests ran inside the notebook's own kernel, where its code could have changed their outcome."
SIGNS = {"passed": "✓", "partial": "◐", "failed": "✗", "waiting": "…", "marked": "✎", "form-only": "○"}


def verdict(question: QuestionResult) -> tuple[str, str]:
    """A key of SIGNS, and its words."""
    if question.override:
        return "marked", "Set by a marker"
    if question.status == "manual" and question.score is None and question.answer is None:
        return "failed", "No answer found"
    if question.status == "manual":
        return ("waiting", "Awaiting a mark") if question.score is None else ("marked", "Marked")
    if question.status == "form-only":
        return "form-only", "Form only: the value was not checked"
    if question.status == "passed":
        return "passed", f"Follows from {', '.join(question.follows)}" if question.follows else "Passed"
    return ("partial", "Partly right") if question.score else ("failed", "Failed")


def reason(question: QuestionResult) -> str:
    """The first sentence on why a question failed, or its whole message if that has no separate parts."""
    if question.reason or question.hint or question.details:
        return question.reason
    return question.message if question.status == "failed" else ""


def marks(question: QuestionResult) -> str:
    if question.status == "form-only" or not question.max_score:
        return "not scored"
    return f"{points(question.score)} / {points(question.max_score)}"


def notes(result: Result) -> list[str]:
    return result.notes if result.outside_judge else [*result.notes, INSIDE_JUDGE]


def automatic_score(result: Result) -> float:
    return sum(question.score or 0 for question in result.questions if question.status != "manual")


def changed(question: QuestionResult) -> str:
    """Why a person changed the question's score."""
    before = "" if question.auto_score is None else f" (The checks gave {points(question.auto_score)}.)"
    return question.override and question.override + before


def headline(result: Result) -> float | None:
    """The grade to hand in or, until there is one, the points so far."""
    if result.final_score is not None:
        return result.final_score
    return result.score if result.status == "graded" else None


def is_scored(result: Result) -> bool:
    """False for a self-check that has no points to give, because it tests only the form of answers."""
    return bool(result.auto_max_score) or all(question.status != "form-only" for question in result.questions)


def automatic_standing(result: Result) -> list[str]:
    checked = [question for question in result.questions if question.status in ("passed", "failed")]
    passed = sum(question.status == "passed" for question in checked)
    lines = []
    if checked and not is_scored(result):
        lines.append(f"{count(len(checked) - passed, 'question')} failed.")
    elif checked and result.status == "graded":
        lines.append(
            f"{points(automatic_score(result))} of {points(result.auto_max_score)} automatic points: "
            f"{passed} of {count(len(checked), 'question')} passed."
        )
    if unchecked := sum(question.status == "form-only" for question in result.questions):
        lines.append(f"{count(unchecked, 'question')} had only the form checked, and may still be wrong.")
    return lines


def standing(result: Result) -> list[str]:
    """The sentences that go beside the headline."""
    waiting = [question for question in result.questions if question.score is None and question.max_score > 0]
    lines = automatic_standing(result)
    if waiting and result.final_score is None:
        worth = sum(question.max_score for question in waiting)
        lines.append(
            f"{count(len(waiting), 'written question')}, worth {_points(worth)}, still to be marked by a person."
        )
    if result.deadline:
        lines.append(result.deadline)
    if result.override:
        lines.append(f"A marker set this grade: {result.override}")
    elif result.late_penalty and result.final_score is not None:
        lines.append(f"{_points(result.score or 0)} earned, less a late penalty of {points(result.late_penalty)}.")
    elif result.late_penalty:
        lines.append(f"The late penalty, {_points(result.late_penalty)} so far, is not yet taken off.")
    return lines


def _points(value: float) -> str:
    return f"{points(value)} point{'' if value == 1 else 's'}"
