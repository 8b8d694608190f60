"""The one way from a student's files to a result. Every command and service goes through `grade_work`."""

import traceback
from functools import cache

from ..errors import GraderError, Unreadable
from ..exercise.interface import GradingKey, Marked, Mistakes, Work, stored_mistakes
from ..kernel.launcher import Launcher
from ..notebook.model import Outline
from ..notebook.work import code
from ..report import answers
from ..report.notebook import notebook_html
from ..result import Outcome, Result
from ..text import printable
from .load import builtins


def grade_work(
    key: GradingKey, launcher: Launcher, work: Work, with_page: bool = True, mistakes: Mistakes = stored_mistakes
) -> Outcome:
    """Never raises: a fault of ours is a `grader-error`. The notebook is rendered only `with_page`.

    Unless the key is a complete one, `mistakes` comes from `Exercise.mistakes`.
    """
    try:
        if work.problem:
            raise work.problem
        marked = key.mark(launcher, work, _builtin_outlines(), mistakes)
        result = blank_result(key, work, "graded")
        result.questions, result.sandbox = marked.questions, launcher.mode
        result.score = round(sum(question.score or 0 for question in marked.questions), 6)
        # A self-check may cover only some of an imported exercise's notebooks and tests.
        result.max_score = round(sum(question.max_score for question in marked.questions), 6)
        result.auto_max_score = round(sum(it.max_score for it in marked.questions if it.status != "manual"), 6)
        result.notes += map(printable, marked.notes)
        result.files = list(dict.fromkeys(printable(notebook.name) for notebook in marked.notebooks))
        html = _page(marked, work) if with_page else ""
        cells = [cell for notebook in marked.notebooks for cell in code(notebook)]
        return Outcome(result=result, notebook_html=html, code=cells, missing=marked.missing)
    except Unreadable as error:
        return Outcome(result=blank_result(key, work, "unreadable", str(error)))
    except (GraderError, OSError) as error:
        return Outcome(result=blank_result(key, work, "grader-error", str(error)))
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        message = f"A fault in bayesgrade, in {frame.name}, line {frame.lineno}: {error!r}"
        return Outcome(result=blank_result(key, work, "grader-error", message))


def _page(marked: Marked, work: Work) -> str:
    """The HTML of the notebooks and of their written answers, whose `appearance` it fills in."""
    whole = {
        name: answers.answer_html(cells, work.beside(notebook))
        for notebook in marked.notebooks
        for name, cells in notebook.answers.items()
    }
    for question in marked.questions:
        question.appearance = answers.appearance(whole.get(question.name, ""))
    return notebook_html(marked.notebooks) + answers.stored(whole)


def blank_result(key: GradingKey, work: Work, status: str, message: str = "") -> Result:
    return Result(
        student=work.student,
        name=work.name,
        exercise=key.exercise,
        title=key.title,
        status=status,  # type: ignore[arg-type]
        max_score=key.max_score,
        auto_max_score=key.auto_max_score,
        message=printable(message),
        notes=[printable(note) for note in work.notes],
        seed=key.seed,
        outside_judge=key.outside_judge,
    )


def warm_up(key: GradingKey) -> None:
    """Load what the first call of `grade_work` would otherwise have to."""
    key.import_marking()
    _builtin_outlines()


@cache
def _builtin_outlines() -> list[Outline]:
    return [exercise.outline for exercise in builtins()]
