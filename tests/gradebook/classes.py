"""Small gradebooks, filled without running a kernel."""

from datetime import datetime

from bayesgrade.gradebook import Entry, changes
from bayesgrade.gradebook.book import Guide, Settings
from bayesgrade.gradebook.deadlines import Deadline
from bayesgrade.gradebook.marks import Mark
from bayesgrade.result import Outcome, QuestionResult, Result

GUIDE = Guide(
    answer="The secret model answer: $\\sigma \\sim 1/\\sqrt{n}$.",
    rubric=[
        {"points": 1, "text": "Secret item: names the law."},
        {"points": 2, "text": "Secret item: gives the rate."},
    ],
)
HINT = "Did you count the tails as heads?"


def settings(due=None, penalty=None, **more):
    deadline = Deadline().changed(due, None, penalty, {})
    return Settings(
        **{"exercise": "coins", "title": "Coins", "grading": "1", "written": {"why": GUIDE}, "deadline": deadline}
        | more
    )


def hand_in(book, student, answer="It shrinks.", got="0.5", *, time=None, status="graded", code=(), worth=3, **hint):
    """`mean` is worth 2 and passes if `got` is 0.5; 0.9 is a known mistake. `why` is written."""
    mean = QuestionResult(name="mean", status="passed", score=2, max_score=2, behaviour=got, call="mean(1, 1)")
    if got != "0.5":
        wrong = {"status": "failed", "score": 0.0, "got": got, "expected": "0.5", "reason": "The value is wrong."}
        mean = mean.model_copy(update=wrong | ({"mistake": "tails", "hint": HINT} if got == "0.9" else {}) | hint)
    why = QuestionResult(
        name="why", title="Why it shrinks", status="manual", score=None, max_score=worth, answer=answer
    )
    result = Result(student=student, exercise="coins", status=status, max_score=2 + worth, auto_max_score=2)
    if status == "graded":
        result.questions, result.score = [mean, why], mean.score
    else:
        result.message = "The file is empty."
    digest = repr((answer, got, status, code))
    time = time and datetime.fromisoformat(time)
    entry = Entry(student, f"Name of {student}", "plain", f"{student}.ipynb", time, None, {}, digest, "1", digest)
    changes.record(book, entry, Outcome(result=result, notebook_html="<p>The notebook.</p>", code=list(code)))


def give(book, students, question, scope="group", **mark):
    changes.give(book, students, question, scope, Mark(marker="ta", **mark), changes.stamp(book, students, question))
