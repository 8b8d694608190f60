"""The feedback page."""

import logging
import re

from markupsafe import Markup, escape

from ..result import Result
from ..text import printable
from . import environment
from .answers import separated


def feedback_page(result: Result, notebook_html: str) -> str:
    """One file that needs no other. `notebook_html` is trusted: it must come from `notebook.notebook_html`."""
    notebook_html, answers = separated(notebook_html)
    several = notebook_html.count('<div class="notebook">') > 1  # each numbers its cells from 1
    anchors = set() if several else set(map(int, re.findall(r' id="cell-(\d{1,6})"', notebook_html)))

    def link(match: re.Match[str]) -> str:
        return f'<a href="#cell-{match[1]}">{match[0]}</a>' if int(match[1]) in anchors else match[0]

    def linked(text: str) -> Markup:
        """Gradebooks store notes and errors as text, in which "cell 3" is markup, as backticks are."""
        return Markup(re.sub(r"\b[Cc]ell (\d{1,6})\b", link, printable(str(escape(text)))))

    template = environment().get_template("feedback.html")
    try:
        notebook = Markup(notebook_html)
        return template.render(result=result, notebook=notebook, answers=answers, linked=linked, anchors=anchors)
    except Exception as error:  # one student's picture or Markdown must not stop a class
        message = "The feedback for %s is in plain text, because of a fault in bayesgrade: %r"
        logging.getLogger(__name__).warning(message, printable(result.student), error)
        return environment().get_template("feedback-plain.html").render(result=result)
