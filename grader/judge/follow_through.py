"""Gives a failed question its points if it is what the solution makes of the student's own earlier wrong answers.

Each try runs the notebook in a kernel whose output is thrown away. A second try disturbs those earlier answers, so that
a constant or wrong code earns nothing, even if the earlier answers were chosen to fit it.
"""

import ast
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from ..checks import Check, Choice, SameDistribution
from ..checks.data import show
from ..checks.trivial import entries, is_flat, is_trivial, is_truth, magnitude
from ..exercise.key import Key, QuestionKey
from ..hints.attempt import Attempt
from ..kernel.launcher import Launcher
from ..kernel.lending import lending
from ..kernel.session import Lost
from ..kernel.task_ends import task_ends
from ..notebook import analysis
from ..notebook.model import Cell
from ..notebook.work import parse_cell
from ..protocol.failure import Failure
from ..protocol.plan import roots
from ..protocol.symbolic import Symbolic
from ..replay import disturbing
from .credit import Shares, part_shares
from .running import answered, picked

# Gives the key's questions with the answers that follow from these tasks of the kernel which serves these pipes.
Solver = Callable[[Key, Sequence[int], Path, Callable[[], None]], Mapping[str, QuestionKey]]
UPWARDS = 1.27  # the scale at which numbers that are disturbed grow by about a tenth


class Followed(NamedTuple):
    shares: Shares
    questions: list[str]  # the earlier ones, whose answers it follows


@dataclass
class FollowThrough:
    """For one notebook on one version of the data."""

    key: Key
    launcher: Launcher
    cells: Sequence[Cell]
    files: Mapping[str, bytes]
    solver: Solver
    # Filled by `credits`: the questions with a fault of their own, each with the earlier ones that do not explain it.
    unexplained: dict[str, list[str]] = field(default_factory=dict)

    def credits(self, attempts: Mapping[str, Attempt], wanted: Collection[str]) -> dict[str, Followed]:
        """Those of the `wanted` questions that earn more. A question that follows in full is no further slip."""
        assert self.key.following
        earlier, tasks = self.key.following.earlier, self.key.tasks
        slips = {name: attempt for name, attempt in attempts.items() if attempt.faults}
        pending = [name for name in wanted if name in earlier and self._is_answered(slips.get(name))]
        found: dict[str, Followed] = {}
        while pending:
            ready = [it for it in pending if not any({*tasks[task].questions} & {*pending} for task in earlier[it])]
            groups = defaultdict(list)
            wrong = [[slips[it] for it in task.questions if it in slips] for task in tasks]
            for name in ready or pending:
                lent = [task for task in earlier[name] if wrong[task] and not any(map(_holds_nothing, wrong[task]))]
                groups[self._used_by(attempts[name].question, lent)].append(name)
            pending = [name for name in pending if ready and name not in ready]
            for lent_tasks, names in groups.items():
                if causes := {task: wrong[task] for task in lent_tasks}:
                    followed = list(dict.fromkeys(it.question.name for its in causes.values() for it in its))
                    gains, misfits = self._gains([attempts[name] for name in names], causes)
                    found |= {name: Followed(shares, followed) for name, shares in gains.items()}
                    for name in misfits:
                        if all(task in causes for task in earlier[name] if wrong[task]):
                            self.unexplained[name] = followed
            slips = {
                name: it for name, it in slips.items() if name not in found or min(found[name].shares.values()) < 1
            }
        return found

    @staticmethod
    def _is_answered(attempt: Attempt | None) -> bool:
        return bool(attempt and any(not isinstance(attempt.got(it), Failure) for it in attempt.failing))

    def _used_by(self, question: QuestionKey, tasks: list[int]) -> tuple[int, ...]:
        """Those of the tasks whose names the student's code for this question rests on."""
        if any(step.is_cell_figure for step in question.plan):
            return tuple(tasks)
        nodes = [node for _, node in self._statements()]
        modules = analysis.imported_names(nodes)
        effects = [(analysis.makes(node) - modules, analysis.uses(node)) for node in nodes]
        names = analysis.rests_on(roots(question.plan), effects)
        return tuple(task for task in tasks if self.key.tasks[task].name in names)

    def _statements(self) -> list[tuple[int, ast.stmt]]:
        trees = [(index, parse_cell(cell.source)) for index, cell in enumerate(self.cells) if cell.kind == "code"]
        return [(index, node) for index, tree in trees if tree for node in tree.body]

    def _gains(
        self, attempts: list[Attempt], causes: Mapping[int, list[Attempt]]
    ) -> tuple[dict[str, Shares], list[str]]:
        """The higher shares, and the questions for which the solution makes something else of these earlier answers."""
        before = {it.question.name: part_shares(it) for it in attempts}
        tries: dict[str, list[Attempt | None]] = defaultdict(list)

        def run(cells: Sequence[Cell], chosen: list[Attempt]) -> list[Attempt]:
            """Returns those that still gain."""
            found = self._try(cells, chosen, list(causes)) if chosen else {}
            for name in (it.question.name for it in chosen):
                tries[name].append(found.get(name))
            return [it for it in chosen if _gains(part_shares(it), _earned(it, tries[it.question.name]))]

        # A sample cannot be made to fit by choosing an earlier answer, and a second calibration is slow.
        exact = [it for it in run(self.cells, attempts) if not all(isinstance(c, SameDistribution) for c in it.failing)]
        misfits = [
            name
            for first in attempts
            if (it := tries[name := first.question.name][0]) and it.faults and not _shows_nothing(first, it)
        ]
        kept = run(self._disturbed(causes), exact)
        lost = [it for it in exact if not any(it is other for other in kept)]
        broken = [it for it in lost if _shows_nothing(it, tries[it.question.name][-1])]
        for first in broken:
            tries[first.question.name].pop()
        kept += run(self._disturbed(causes, how=disturbing.gently_disturbed), broken)
        unturned = [it for it in kept if _unturned(it, tries[it.question.name])]
        run(self._disturbed(causes, UPWARDS), unturned)
        found: dict[str, Shares] = {}
        for first in attempts:
            old, its = before[name := first.question.name], tries[name]
            new = _earned(first, its) | dict.fromkeys(_unturned(first, its), 0.0)
            if _gains(old, new):
                found[name] = {part: max(share, new[part]) for part, share in old.items()}
        return found, [name for name in misfits if name not in found]

    def _try(self, cells: Sequence[Cell], attempts: list[Attempt], tasks: list[int]) -> dict[str, Attempt]:
        """These cells' answers, against those of the solution that uses their answers to these tasks."""
        key = replace(self.key, questions=[it.question for it in attempts])
        cells = [replace(cell, outputs=[]) for cell in cells]
        with answered(key, self.launcher, cells, self.files) as (_, context):
            try:
                with lending(context.run.trials, tasks) as (pipes, watch):
                    followed = self.solver(key, tasks, pipes, watch)
            except Lost:
                return {}
        return {name: Attempt(it, picked(key, it, cells, context)) for name, it in followed.items()}

    def _disturbed(
        self, causes: Mapping[int, list[Attempt]], scale: float = 1.0, how: Callable[..., object] = disturbing.disturbed
    ) -> list[Cell]:
        """The cells, with a statement that disturbs each of these answers just after the one that finishes it."""
        cells, ends, places = list(self.cells), task_ends(self.cells, self.key.tasks, self.key.prose), []
        for task, attempts in causes.items():
            name, end = self.key.tasks[task].name, ends.get(task, (len(cells), 0))
            found = [(at, it) for at, it in self._statements() if (at, it.lineno) <= end and not analysis.is_stub(it)]
            found = [(at, it) for at, it in found if name in analysis.binds(it) or _may_finish(it, name)]
            module = f"__import__('sys').modules[{disturbing.__name__!r}]"
            call = f"{module}.{how.__name__}({name}, {scale * _scale(attempts[0])!r})"
            places += [(at, it.end_lineno, f"{name} = {call}") for at, it in found[-1:]]
        for index, line, statement in sorted(places, reverse=True):
            lines = cells[index].source.split("\n")
            cells[index] = replace(cells[index], source="\n".join([*lines[:line], statement, *lines[line:]]))
        return cells


def _may_finish(node: ast.stmt, name: str) -> bool:
    """Whether a statement changes the name's value in place, as `x[0] = 1` does, or a loop with `x.append(1)`."""
    return name in (analysis.changes(node) if isinstance(node, ast.Expr) else analysis.may_change(node))


def _gains(before: Shares, after: Shares) -> bool:
    return any(share > before[part] for part, share in after.items())


def _shows_nothing(first: Attempt, attempt: Attempt | None) -> bool:
    """Whether the earlier answers of this try broke the student's later code or the solution's.

    A solution that breaks gives no attempt, a trivial answer, or the right answer as it was.
    """
    if not attempt or any(isinstance(attempt.got(it), Failure) for it in attempt.failing):
        return True
    followed, right = attempt.question.answers, first.question.answers
    return _are_trivial(first.failing, followed, right) or not any(it.verdict(followed, right) for it in first.failing)


def _holds_nothing(attempt: Attempt) -> bool:
    """Whether an earlier answer is missing or trivial, or is the same whatever it was asked."""
    cases = [check for check in attempt.counted if check.observes == "value" and not check.takes_errors]
    if not cases:
        return all(isinstance(attempt.got(check), Failure) for check in attempt.failing)
    return _are_trivial(cases, attempt.answers, attempt.question.answers)


def _are_trivial(cases: list[Check], answers: list[object], right: list[object]) -> bool:
    def kinds(values: list[object]) -> int:
        return len({show(check.value(values), 2000, 6, 40) for check in cases})

    def is_empty(check: Check) -> bool:
        if check.observes == "figure" and is_flat(check.value(answers)) and not is_flat(check.value(right)):
            return True
        is_constant = isinstance(check.value(right), Symbolic) and not isinstance(check.value(answers), Symbolic)
        return is_constant or is_trivial(check.value(answers))

    return all(map(is_empty, cases)) or kinds(answers) == 1 < kinds(right)


def _scale(attempt: Attempt) -> float:
    """What brings an answer to the right one's power of ten, if it is so large or small that it may hide a term."""
    got, want = (magnitude([value(it) for it in attempt.failing]) for value in (attempt.got, attempt.want))
    return 10.0 ** (want - got) if got is not None and want is not None and 1 < abs(want - got) < 300 else 1.0


def _earned(first: Attempt, tries: Sequence[Attempt | None]) -> dict[str, float]:
    """Each part's lowest share in these tries."""
    shares = [_shares(first, it) if it else {} for it in tries]
    return {part: min(it.get(part, 0.0) for it in shares) for part in part_shares(first)}


def _unturned(first: Attempt, tries: Sequence[Attempt | None]) -> list[str]:
    """The failed parts that were always true, or always false. Wrong code would often give that too."""
    values: dict[str, list[object]] = defaultdict(list)
    for question in (it.question for it in tries if it):
        for check in question.checks:
            values[check.part] += entries(check.value(question.answers))
    failed = {check.part for check in first.failing}
    return [part for part, its in values.items() if part in failed and all(map(is_truth, its)) and len(set(its)) == 1]


def _shares(first: Attempt, attempt: Attempt) -> dict[str, float]:
    """Each part's share against the followed answers. A part that these make trivial earns nothing."""
    question, shares = attempt.question, part_shares(attempt)
    for part in shares:
        pairs = zip(first.question.checks, question.checks, strict=True)
        cases = [new for old, new in pairs if old.part == part and first.fault(old)]
        if any(isinstance(it, Choice) for it in cases) or _are_trivial(cases, question.answers, first.question.answers):
            shares[part] = 0.0
    return shares
