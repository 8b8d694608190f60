"""Marks a student's files with a native key: chooses the notebook, runs it, and judges its answers."""

from collections.abc import Sequence
from dataclasses import replace

from ..exercise.interface import Marked, Mistakes, Work
from ..exercise.key import Key
from ..hints.attempt import Attempt
from ..kernel.launcher import Launcher
from ..notebook.choose import choose
from ..notebook.model import Outline
from ..notebook.work import typed_as_text
from ..notebook.written import answer_cells, as_text
from ..result import QuestionResult
from . import Context, caveats, judge, written_result
from .credit import lowered, part_shares, raised, with_follows, with_own_fault
from .follow_through import FollowThrough, Solver
from .notes import require_no_fault_of_ours, run_notes
from .own_copies import without_secrets
from .repairs import Repairs
from .running import AnswersByQuestion, answered
from .secret_run import SecretRun


def mark(
    key: Key, launcher: Launcher, work: Work, others: Sequence[Outline], mistakes: Mistakes, solver: Solver | None
) -> Marked:
    """With a `solver`, there are follow-through marks."""
    notebook, notes = choose(work.files, key.outline, others, key.limits)
    own, in_text = without_secrets(key, work.beside(notebook)), typed_as_text(notebook, key.outline.names, key.prose)
    with answered(key, launcher, notebook.cells, own | key.files, in_text) as (answers, context):
        questions = judge(key, answers, context, mistakes)
        Repairs(key, answers, context, mistakes, questions).add()
    run = context.run
    require_no_fault_of_ours(run, questions)
    attempts, followed = {it.name: Attempt(it, answers[it.name]) for it in key.questions}, {}
    if solver:
        failed = [it.name for it in questions if it.status == "failed"]
        through = FollowThrough(key, launcher, notebook.cells, own | key.files, solver)
        followed, second = through.credits(attempts, failed), through.unexplained
        questions = [raised(it, *followed[it.name]) if it.name in followed else it for it in questions]
        questions = _without_stale_blame(key, questions, answers, context, mistakes)
        questions = [with_own_fault(it, second[it.name]) if it.name in second else it for it in questions]
    if key.secret_files:  # last, so that no kernel whose output is shown starts after one that has seen that data
        earned = {name: followed[name].shares if name in followed else part_shares(it) for name, it in attempts.items()}
        lost, followed = SecretRun(key, launcher, attempts, earned, solver).outcome(notebook.cells, own)
        questions = [with_follows(it, followed[it.name].questions) if it.name in followed else it for it in questions]
        questions = [lowered(it, *lost[it.name]) if it.name in lost else it for it in questions]
    notebook.answers = answer_cells(notebook, key.outline, key.prose)
    texts = {name: as_text(cells) for name, cells in notebook.answers.items()}
    questions += [written_result(name, title, points, texts[name]) for name, (title, points) in key.written.items()]
    questions = [it for it in questions if not key.following or it.name not in key.following.unreported]
    return Marked(questions, [notebook], notes + run_notes(run) + caveats(key), run.missing)


def _without_stale_blame(
    key: Key, results: list[QuestionResult], answers: AnswersByQuestion, context: Context, mistakes: Mistakes
) -> list[QuestionResult]:
    """A hint may blame an earlier question that has since passed by follow-through."""
    excused = {it.name for it in results if it.follows and it.status == "passed"}
    stale = {it.name for it in results if it.inherited_from and not it.follows}
    if not (excused and stale):
        return results
    rest = replace(key, questions=[it for it in key.questions if it.name not in excused])
    again = {it.name: it for it in judge(rest, answers, context, mistakes)}
    return [again[it.name] if it.name in stale else it for it in results]
