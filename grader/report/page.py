"""The feedback page, and one question of it for a notebook's output."""

from markupsafe import Markup

from bayesgrade.report import environment
from bayesgrade.result import QuestionResult, Result


def feedback_page(result: Result, notebook_html: str) -> str:
    """One file that needs no other. `notebook_html` is trusted: it must come from `notebook.notebook_html`."""
    return environment().get_template("feedback.html").render(result=result, notebook=Markup(notebook_html))


def question_html(question: QuestionResult) -> str:
    """A fragment with its own styles, which takes its text colour from the page around it."""
    return environment().get_template("inline.html").render(question=question)
