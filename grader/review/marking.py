"""The pages on which one question is marked, a group of answers at a time."""

from flask import Blueprint, abort, current_app, g, request
from flask.typing import ResponseReturnValue

from bayesgrade.errors import UserError
from bayesgrade.gradebook import changes, groups
from bayesgrade.gradebook.marks import doubt
from bayesgrade.review import web
from bayesgrade.review.claims import Claims

PAGE = 50  # groups in a list

views = Blueprint("marking", __name__)


@views.get("/answers")
def answers() -> str:
    book, question = web.book(), request.args.get("question", "")
    if not book.db.execute("SELECT 1 FROM answers WHERE question = ?", [question]).fetchone():
        abort(404, "There is no such question.")
    queue = groups.groups(book, question)
    start = max(0, request.args.get("start", 0, type=int))
    rows = [
        (group, book.question(group.student, question), groups.group_mark(book, question, group.key, flagged=False))
        for group in queue[start : start + PAGE]
    ]
    others = _claims().others(g.browser, question)
    return web.render("answers", question=question, queue=queue, rows=rows, start=start, step=PAGE, others=others)


@views.get("/next")
def next_group() -> ResponseReturnValue:
    question = request.args.get("question", "")
    queue = groups.groups(web.book(), question)
    group = _claims().take_next(g.browser, web.marker(), question, queue, request.args.get("group", ""))
    return web.go("mark", question=question, group=group.key) if group else web.go("answers", question=question)


@views.route("/mark", methods=["GET", "POST"])
def mark() -> ResponseReturnValue:
    book, question, key = web.book(), request.args.get("question", ""), request.args.get("group", "")
    problem, status = "", 200
    if request.method == "POST":
        try:
            with book.writing():
                _save(question, key)
            return next_group()
        except (UserError, changes.Conflict) as error:
            problem, status = web.refusal(error)
    with book.reading():
        queue = groups.groups(book, question)
        place = next((place for place, group in enumerate(queue) if group.key == key), None)
        if place is None:
            abort(404, "Nobody has this answer any more: the class was graded again.")
        students = groups.members(book, question, key)
        example = book.question(students[0], question)
        stale = groups.group_mark(book, question, key, flagged=True)
        _claims().hold(g.browser, web.marker(), question, key)
        page = web.render(
            "mark",
            question=example,
            queue=queue,
            place=place,
            students=students,
            guide=book.settings.written.get(question),
            code=groups.code_behind(book, students[0], example.call),
            mark=groups.group_mark(book, question, key, flagged=False),
            stale=stale,
            doubt=stale and doubt(stale, book.bases(students[0])[question]),
            comments=groups.used_comments(book, question),
            other=_claims().others(g.browser, question).get(key),
            seen=changes.stamp(book, students, question),
            draft=request.form,
            problem=problem,
        )
    return page, status


def _save(question: str, key: str) -> None:
    book, seen = web.book(), request.form.get("seen", "")
    students = groups.members(book, question, key)
    if not students or seen != changes.stamp(book, students, question):
        raise changes.Conflict
    given = web.mark_from_form()
    written = book.question(students[0], question).status == "manual"
    if written and given.score is None and request.form.get("action") != "remove":
        raise UserError("Give a score first. For no points, give 0.")
    changes.give(book, students, question, "group", given, seen)


def _claims() -> Claims:
    return current_app.config["CLAIMS"]
