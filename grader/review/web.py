"""What the app's views share: the request's gradebook and marker, rendering, and reading a mark from a form."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple
from urllib.parse import unquote, urlencode

from flask import abort, current_app, g, redirect, request
from markupsafe import Markup
from werkzeug.wrappers import Response

from ..digest import digest_of
from ..errors import UserError
from ..gradebook import Gradebook, changes, comments, open_gradebook
from ..gradebook.marks import Mark
from ..gradebook.people import People
from ..report import environment
from ..report.answers import separated
from ..text import printable, shorten
from .concealing import Concealer
from .saves import SentForm

MOST_CHARACTERS = 10_000  # of a comment or a reason
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; img-src data:; frame-src 'self'; "
    "form-action 'self'; frame-ancestors 'self'; base-uri 'none'"
)


class FormRefusal(NamedTuple):
    """Why a form was not saved."""

    message: str
    field: str  # the one to correct
    status: int


def book() -> Gradebook:
    if "book" not in g:
        g.book = g.cleanup.enter_context(open_gradebook(current_app.config["FOLDER"], check=False))
    return g.book


def people() -> People:
    if "people" not in g:
        g.people = People(book(), hidden=request.cookies.get("bayesgrade-names") == "hidden")
    return g.people


def student(argument: str = "id") -> str:
    return people().find(request.args.get(argument, "")) or abort(404, "There is no such student.")


def marker() -> str:
    return shorten(printable(unquote(request.cookies.get("bayesgrade-marker", ""))).strip(), 60) or changes.login()


def whole_answers(student: str) -> dict[str, Markup]:
    """The student's written answers that hold more than text."""
    return separated(book().notebook_html(student))[1]


def concealed(html: str, students: Iterable[str]) -> Markup:
    """Without what identifies these students, if names are hidden."""
    if not people().hidden:
        return Markup(html)
    if "concealer" not in g:
        g.concealer = Concealer(book())
    return g.concealer.concealed(html, students)


def concealing(*students: str, caller: Callable[[], str]) -> Markup:
    """Goes round students' work in a template, as `{% call concealing(student) %}`."""
    return concealed(caller(), students)


def render(name: str, **values: Any) -> str:
    here = f"./{request.path.lstrip('/')}?{urlencode(request.args)}"
    trouble = current_app.config["PUBLISHER"].trouble
    shared = {"settings": book().settings, "people": people(), "marker": marker(), "here": here, "trouble": trouble}
    shared["gradebook"] = digest_of(bytes(book().folder.resolve()), 12)
    shared["saved"] = current_app.config["SAVES"].version(g.browser)
    return environment().get_template(f"review/{name}.html").render(values, live=True, concealing=concealing, **shared)


def go(page: str, **arguments: str) -> Response:
    """Redirects to a page of the app. The address is relative, so it keeps the token."""
    return redirect(f"./{page}?{urlencode(arguments)}", 303)


def mark_from_form() -> Mark:
    if request.form.get("action") == "remove":
        return Mark(marker=marker())
    score, reason = (printable(request.form.get(name, "")).strip() for name in ("score", "reason"))
    comment = re.sub(r"\A\s*\n", "", printable(request.form.get("comment", "")).rstrip())  # an indent means code
    if score and not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{0,6}|,[0-9]{1,2})?|\.[0-9]{1,6}", score):
        raise UserError(f'"{shorten(score, 20)}" is not a score. Write it like 2 or 1.5.')
    if max(len(reason), len(comment)) > MOST_CHARACTERS:
        raise UserError(f"A comment or a reason may have {MOST_CHARACTERS:,} characters at most.")
    if reason and not score:
        raise UserError("A reason goes with a new score. Give the score, or write a comment instead.")
    number = float(score.replace(",", ".")) if score else None
    return Mark(score=number, reason=reason, comment=comment, rubric=request.form.getlist("rubric"), marker=marker())


def once(change: Callable[[], None]) -> None:
    """Makes the change, unless the browser has sent the same form twice. Its next page then forgets the draft."""
    current_app.config["SAVES"].once(g.browser, SentForm(request.url, request.form.to_dict(flat=False)), change)


def save(question: str, change: Callable[[], None]) -> FormRefusal | None:
    """Makes the change that the request's form asks for, in one transaction."""

    def write() -> None:
        with book().writing():
            comments.fix_numbers(book(), question)
            change()

    try:
        once(write)
    except UserError as error:
        return FormRefusal(f"Not saved. {error}", "reason" if isinstance(error, changes.ReasonNeeded) else "score", 400)
    except changes.Conflict:
        message = "the mark or the work changed while you had this open. Save again to replace the mark shown."
        return FormRefusal(f"Not saved: {message}", "score", 409)
    return None
