"""Runs a notebook with a key's questions, and picks the answers to judge."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..checks import Choice
from ..exercise.key import Key, QuestionKey
from ..hints.context import Context
from ..kernel.launcher import Launcher
from ..kernel.run import finished_notebook
from ..kernel.session import Setup
from ..notebook.model import Cell
from ..protocol.plan import roots
from .figures import cells_of, figure_tasks, with_chosen_figures
from .moments import best_answers
from .working_columns import without_working_columns

AnswersByQuestion = dict[str, list[Any]]


@contextmanager
def answered(
    key: Key, launcher: Launcher, cells: Sequence[Cell], files: Mapping[str, bytes], in_text: Mapping[str, int] = {}
) -> Iterator[tuple[AnswersByQuestion, Context]]:
    """Fills in the cells' outputs. The last kernel is kept until the block ends."""
    asked = {question.name: question for question in key.questions}
    code = [cell.source if cell.kind == "code" else "" for cell in cells]
    written = Context(code)

    setup = Setup(
        key.limits,
        key.seed,
        plans={name: question.plan for name, question in asked.items()},
        files=files,
        supplied=key.files,
        tasks=key.tasks,
        prose=key.prose,
        hidden=[name for name, question in asked.items() if question.hidden],
        last_only=[
            (name, roots(question.plan)[step])
            for name, question in asked.items()
            for check in question.checks
            if isinstance(check, Choice)
            for step in check.steps
        ],
        is_right=lambda name, answers: not asked[name].faults(_as_judged(key, asked[name], answers, cells, written)),
        needless=lambda name, failed: asked[name].needless(failed),
    )
    with finished_notebook(launcher, cells, setup) as run:
        context = Context(code, run, in_text)
        for task in figure_tasks(key):
            context.figure_cells |= dict.fromkeys(task.questions, cells_of(task, cells, key.prose))
        yield {name: picked(key, question, cells, context) for name, question in asked.items()}, context


def picked(key: Key, question: QuestionKey, cells: Sequence[Cell], context: Context) -> list[Any]:
    """Of the answers that the notebook had at different moments, those that suit the question best."""
    moments = [found[question.name] for found in (context.run.answers, context.run.final) if question.name in found]
    return best_answers(question, *(_as_judged(key, question, it, cells, context) for it in moments))


def _as_judged(key: Key, question: QuestionKey, answers: list[Any], cells: Sequence[Cell], code: Context) -> list[Any]:
    return without_working_columns(question, with_chosen_figures(key, question, answers, cells), key.files, code)
