"""The pages on which one question is marked, a group of answers at a time."""

from flask import Blueprint, abort, current_app, g, request
from flask.typing import ResponseReturnValue

from ..errors import UserError
from ..gradebook import changes, comments, groups
from ..gradebook.marks import Mark, doubt
from ..result import QuestionResult
from . import web
from .claims import Claims

PAGE = 50  # groups in a list
MOST_MEMBERS = 20  # of a group, whose lines are shown

views = Blueprint("marking", __name__)


@views.get("/answers")
def answers() -> str:
    book, question = web.book(), request.args.get("question", "")
    if question not in book.question_names():
        abort(404, "There is no such question.")
    queue = groups.groups(book, question)
    start = max(0, request.args.get("start", 0, type=int))
    rows = [
        (group, book.question(group.student, question), groups.subgroups(book, question, group.key))
        for group in queue[start : start + PAGE]
    ]
    final = groups.with_final_score(book)
    overridden = {
        group.key: final.intersection(groups.members(book, question, group.key)).union(
            groups.with_own_score(book, question, group.key)
        )
        for group, *_ in rows
    }
    values = {"others": _claims().others(g.browser, question), "overridden": overridden}
    return web.render("answers", question=question, queue=queue, rows=rows, start=start, step=PAGE, **values)


@views.get("/next")
def next_group() -> ResponseReturnValue:
    question = request.args.get("question", "")
    queue = groups.groups(web.book(), question)
    group = _claims().take_next(g.browser, web.marker(), question, queue, request.args.get("group", ""))
    return web.go("mark", question=question, group=group.key) if group else web.go("answers", question=question)


@views.route("/mark", methods=["GET", "POST"])
def mark() -> ResponseReturnValue:
    book, question, key = web.book(), request.args.get("question", ""), request.args.get("group", "")
    refusal = None
    if request.method == "POST" and not (refusal := web.save(question, lambda: _save(question, key))):
        return next_group()
    with book.reading():
        queue = groups.groups(book, question)
        place = next((place for place, group in enumerate(queue) if group.key == key), None)
        if place is None:
            abort(404, "Nobody has this answer any more: the class was graded again.")
        students = groups.members(book, question, key)
        parts = groups.subgroups(book, question, key)
        example = book.question(parts[0].students[0], question)
        stale = [part for part in parts if part.flagged]
        _claims().hold(g.browser, web.marker(), question, key)
        page = web.render(
            "mark",
            question=example,
            whole=web.whole_answers(parts[0].students[0]).get(question) if example.appearance else None,
            queue=queue,
            place=place,
            students=students,
            guide=book.settings.written.get(question),
            code=groups.code_behind(book, parts[0].students[0], example.call),
            parts=parts,
            members=_marked_lines(students, parts[0].students[0], question) if example.lines else [],
            shown=_shown(parts),
            stale=[(part, _doubt(part.students[0], question)) for part in stale],
            own=groups.with_own_score(book, question, key),
            final=sorted(groups.with_final_score(book).intersection(students)),
            comments=comments.in_use(book, question),
            other=_claims().others(g.browser, question).get(key),
            seen=changes.stamp(book, students, question),
            draft=request.form,
            refusal=refusal,
        )
    return page, refusal.status if refusal else 200


def _save(question: str, key: str) -> None:
    book, seen = web.book(), request.form.get("seen", "")
    students = groups.members(book, question, key)
    if not students or seen != changes.stamp(book, students, question):
        raise changes.Conflict
    given = web.mark_from_form()
    written = book.question(students[0], question).status == "manual"
    if written and given.score is None and request.form.get("action") != "remove":
        raise UserError("Give a score first. For no points, give 0.")
    parts = groups.subgroups(book, question, key)
    ticked = [part for part in parts if len(parts) == 1 or part.key in request.form.getlist("to")]
    if not ticked:
        raise UserError("These students' marks differ. Tick whose marks to change.")
    chosen = [student for part in ticked for student in part.students]
    given.kept = all(part.mark and part.mark.kept and not part.flagged for part in ticked)
    changes.give(book, chosen, question, "group", given, changes.stamp(book, chosen, question))


def _marked_lines(students: list[str], example: str, question: str) -> list[tuple[str, QuestionResult]]:
    """The others in a group, whose code differs from the example's although the cause is the same."""
    return [(it, web.book().question(it, question)) for it in students[:MOST_MEMBERS] if it != example]


def _shown(parts: list[groups.Subgroup]) -> Mark | None:
    """The mark that fills the form at first. It is for the first subgroup, the only one that starts ticked."""
    first = parts[0]
    return first.mark if first.mark and not first.flagged else groups.group_mark(parts) or first.mark


def _doubt(student: str, question: str) -> str:
    return doubt(web.book().marks(student)[question, "group"], web.book().bases(student)[question])


def _claims() -> Claims:
    return current_app.config["CLAIMS"]
