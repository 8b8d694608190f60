"""The pages about the class and about one student."""

from flask import Blueprint, request
from flask.typing import ResponseReturnValue

from ..gradebook import changes
from ..gradebook.marks import TOTAL, Mark, doubt
from ..gradebook.overview import overview
from ..report.notebook import without_file_names
from ..report.page import feedback_page
from . import web

PAGE = 200  # lines of history

views = Blueprint("students", __name__)


@views.get("/")
def index() -> str:
    with web.book().reading():
        values = overview(web.book())
        values["students"].sort(key=lambda row: web.people().order(row["student"]))
    examples = [row["student"] for row in values["mistakes"] + values["unexplained"]]
    return web.concealed(web.render("overview", **values), examples)


@views.route("/student", methods=["GET", "POST"])
def student() -> ResponseReturnValue:
    book, student = web.book(), web.student()
    refusal, question = None, request.form.get("question", TOTAL)
    if request.method == "POST" and not (refusal := web.save(question, lambda: _save(student, question))):
        return web.go("student", id=web.people().key(student))
    with book.reading():
        result, pending = book.result(student), book.pending_entries(student)
        marks, now = ({}, {}) if pending else (book.marks(student), book.bases(student))
        asked = {question.name: question for question in result.questions}
        names = dict.fromkeys([TOTAL, *asked, *(name for name, _ in marks)])
        page = web.render(
            "student",
            result=result,
            entry=pending[0] if pending else book.entry(student),
            asked=asked,
            whole=web.whole_answers(student) if any(it.appearance for it in result.questions) else {},
            marks=marks,
            doubts={key: doubt(mark, now.get(key[0])) for key, mark in marks.items()},
            stamps={name: changes.stamp(book, [student], name) for name in names if now},
            history=book.history(student),
            draft=request.form,
            refusal=refusal,
        )
    return page, refusal.status if refusal else 200


def _save(student: str, question: str) -> None:
    book, seen, action = web.book(), request.form.get("seen", ""), request.form.get("action")
    old = book.marks(student).get((question, "group"))
    if action not in ("keep-group", "leave-group"):
        own = web.mark_from_form()
        if old and own.score is not None and doubt(old, book.bases(student).get(question)):
            changes.give(book, [student], question, "group", Mark(marker=own.marker), seen)  # and with it, its flag
            seen = changes.stamp(book, [student], question)
        changes.give(book, [student], question, "own", own, seen)
    elif old:
        mark = old.model_copy(update={"kept": True}) if action == "keep-group" else Mark()
        changes.give(book, [student], question, "group", mark.model_copy(update={"marker": web.marker()}), seen)


@views.get("/feedback")
def feedback() -> ResponseReturnValue:
    """The page as the student will see it. It runs no script, and is sandboxed from the app."""
    book, student = web.book(), web.student()
    result = book.for_student(student)
    notebook = "" if result.status == "pending" else book.notebook_html(student)
    if web.people().hidden:
        result.student, result.name, result.files, result.notes = web.people().label(student), "", [], []
        result.message = "The cause is not shown while names are hidden, since it may name a file."
        page = str(web.concealed(feedback_page(result, without_file_names(notebook)), [student]))
    else:
        page = feedback_page(result, notebook)
    return page, {"Content-Security-Policy": web.POLICY + "; sandbox"}


@views.get("/history")
def history() -> str:
    start = min(max(0, request.args.get("start", 0, type=int)), 2**31)
    rows = web.book().class_history(start, PAGE + 1)
    return web.render("history", history=rows[:PAGE], more=len(rows) > PAGE, start=start, step=PAGE)
