"""Marks a student's files with a native key: chooses the notebook, runs it, and judges its answers."""

from collections.abc import Sequence

from ..checks import Choice
from ..exercise.interface import Marked, Mistakes, Work
from ..exercise.key import Key
from ..kernel.launcher import Launcher
from ..kernel.run import finished_notebook
from ..kernel.session import Setup
from ..notebook.choose import choose
from ..notebook.model import Outline
from ..notebook.work import typed_as_text
from ..notebook.written import written_answers
from ..protocol.plan import roots
from . import Context, caveats, judge, written_result
from .figures import with_chosen_figures
from .moments import best_answers
from .notes import require_no_fault_of_ours, run_notes
from .working_columns import without_working_columns


def mark(key: Key, launcher: Launcher, work: Work, others: Sequence[Outline], mistakes: Mistakes) -> Marked:
    notebook, notes = choose(work.files, key.outline, others, key.limits)
    asked = {question.name: question for question in key.questions}
    setup = Setup(
        key.limits,
        key.seed,
        plans={name: question.plan for name, question in asked.items()},
        files=work.beside(notebook) | key.files,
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
        is_right=lambda name, answers: (
            not asked[name].faults(with_chosen_figures(key, asked[name], answers, notebook.cells))
        ),
        needless=lambda name, failed: asked[name].needless(failed),
    )
    code = [cell.source if cell.kind == "code" else "" for cell in notebook.cells]
    with finished_notebook(launcher, notebook.cells, setup) as run:
        context = Context(code, run, typed_as_text(notebook, key.outline.names, key.prose))
        answers = {}
        for name, question in asked.items():
            moments = [found[name] for found in (run.answers, run.final) if name in found]
            moments = [with_chosen_figures(key, question, it, notebook.cells) for it in moments]
            answers[name] = best_answers(
                question, *(without_working_columns(question, it, key.files, context) for it in moments)
            )
        questions = judge(key, answers, context, mistakes)
    require_no_fault_of_ours(run, questions)
    texts = written_answers(notebook, key.outline.written, key.prose)
    questions += [written_result(name, title, points, texts[name]) for name, (title, points) in key.written.items()]
    return Marked(questions, [notebook], notes + run_notes(run) + caveats(key), run.missing)
