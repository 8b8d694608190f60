"""Marks a student's files with a native key: chooses the notebook, runs it, and judges its answers."""

from collections.abc import Sequence

from ..exercise.interface import Marked, Mistakes, Work
from ..exercise.key import Key
from ..hints.attempt import Attempt
from ..kernel.launcher import Launcher
from ..notebook.choose import choose
from ..notebook.model import Outline
from ..notebook.work import typed_as_text
from ..notebook.written import answer_cells, as_text
from . import caveats, judge, written_result
from .credit import lowered, part_shares
from .notes import require_no_fault_of_ours, run_notes
from .own_copies import without_secrets
from .running import answered
from .secret_run import losses


def mark(key: Key, launcher: Launcher, work: Work, others: Sequence[Outline], mistakes: Mistakes) -> Marked:
    notebook, notes = choose(work.files, key.outline, others, key.limits)
    own, in_text = without_secrets(key, work.beside(notebook)), typed_as_text(notebook, key.outline.names, key.prose)
    with answered(key, launcher, notebook.cells, own | key.files, in_text) as (answers, context):
        questions = judge(key, answers, context, mistakes)
    run = context.run
    require_no_fault_of_ours(run, questions)
    if key.secret_files:  # last, so that no kernel whose output is shown starts after one that has seen that data
        earned = {it.name: part_shares(Attempt(it, answers[it.name])) for it in key.questions if it.secret}
        lost = losses(key, launcher, notebook.cells, own, earned)
        questions = [lowered(it, *lost[it.name]) if it.name in lost else it for it in questions]
    notebook.answers = answer_cells(notebook, key.outline, key.prose)
    texts = {name: as_text(cells) for name, cells in notebook.answers.items()}
    questions += [written_result(name, title, points, texts[name]) for name, (title, points) in key.written.items()]
    return Marked(questions, [notebook], notes + run_notes(run) + caveats(key), run.missing)
