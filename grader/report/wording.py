"""What a result says, in the same words on the page and in the terminal."""

from bayesgrade.result import QuestionResult, Result
from bayesgrade.text import count

NOT_GRADED = {
    "unreadable": ("This submission could not be read", "It has no score. That is not a zero."),
    "grader-error": (
        "The grader failed",
        "This is no fault of the submission. It has no score until it is graded again.",
    ),
}
INSIDE_JUDGE = "These tests ran inside the notebook's own kernel, where its code could have changed their outcome."
SIGNS = {"passed": "✓", "partial": "◐", "failed": "✗", "waiting": "…", "marked": "✎"}


def points(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 2) + 0:.10g}"


def verdict(question: QuestionResult) -> tuple[str, str]:
    """A key of SIGNS, and its words."""
    if question.status == "manual":
        return ("waiting", "Awaiting a mark") if question.score is None else ("marked", "Marked")
    if question.status == "passed":
        return "passed", "Passed"
    return ("partial", "Partly right") if question.score else ("failed", "Failed")


def reason(question: QuestionResult) -> str:
    """The finding's first sentence, or all of it where it came without parts."""
    if question.reason or question.hint or details(question):
        return question.reason
    return question.message if question.status == "failed" else ""


def details(question: QuestionResult) -> list[tuple[str, str]]:
    parts = [
        ("Called", question.call),
        ("Got", question.got),
        ("Expected", question.expected),
        ("Error", question.error),
    ]
    return [(label, text) for label, text in parts if text]


def automatic_score(result: Result) -> float:
    return sum(question.score or 0 for question in result.questions if question.status != "manual")


def standing(result: Result) -> list[str]:
    """The sentences that go beside a score."""
    automatic = [question for question in result.questions if question.status != "manual"]
    waiting = [question for question in result.questions if question.status == "manual" and question.score is None]
    passed = sum(question.status == "passed" for question in automatic)
    lines = []
    if automatic:
        lines.append(
            f"{points(automatic_score(result))} of {points(result.auto_max_score)} automatic points: "
            f"{passed} of {count(len(automatic), 'question')} passed."
        )
    if waiting:
        worth = sum(question.max_score for question in waiting)
        lines.append(
            f"{count(len(waiting), 'written question')}, worth {points(worth)} point{'' if worth == 1 else 's'}, "
            "still to be marked by a person."
        )
    return lines
