"""Shows verdicts under a notebook's cell."""

import pkgutil
import re

from IPython.display import display

from ..result import QuestionResult
from .card import card
from .findings import finding
from .pictures import image
from .wording import marks


def question_html(question: QuestionResult) -> str:
    """A fragment with its own styles, which takes its text colour from the page around it."""
    styles = (pkgutil.get_data("bayesgrade.templates", "question.css") or b"").decode()
    start = '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 52rem">'
    # Jupyter floats these, which jumbles a case where an untrusted notebook has dropped the styles.
    body = re.sub("<(dt|dd)>", r'<\1 style="float: none; width: auto">', card(question, draw=image))
    return f"{start}\n<style>{styles}</style>\n{body}\n</div>"


def show_verdict(question: QuestionResult) -> None:
    display(_Verdict(question))


class _Verdict:
    def __init__(self, result: QuestionResult) -> None:
        self.result = result

    def _repr_html_(self) -> str:
        return question_html(self.result)

    def __repr__(self) -> str:
        it = self.result
        return f"{it.name}: {it.status}, {marks(it)}\n{finding(it)}".rstrip()
