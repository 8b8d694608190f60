"""From failing cases to a repair that is proved."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from ..hints.attempt import Diagnosis
from ..replay.forks import Trials
from .edits import edited_cell
from .program import Program, history
from .runs import PASSED, Change, Runs, TrialCase
from .search import FIRST_LINES, LEAST_LINES, PROOF_LINES, EditSearch
from .wording import diagnosis


@dataclass
class Repair:
    diagnosis: Diagnosis
    cell: str  # with the change
    cells: Sequence[str]  # all of them, with the change
    is_the_hint: bool = False  # its question had no better one


# Given the notebook's cells as changed: lists of cases, each of which is asked for only if those before it pass.
# None stands for a rule that is broken.
Proofs = Callable[[Sequence[str]], Iterable[Sequence[TrialCase] | None]]


@dataclass
class Goal:
    """What a repair has to achieve."""

    cases: Sequence[TrialCase]  # for the search; the first `failing` of them fail
    failing: int
    proofs: Proofs
    steps: int
    is_same: Callable[[str], bool] = lambda text: True  # whether the first case's data is what the notebook gave
    is_endless: bool = False  # a case had to be stopped


def find_repair(
    cells: Sequence[str], programs: Iterable[Program], goal: Goal, trials: Trials, solution: Program | None = None
) -> Repair | None:
    """Edits the first of the `programs` that, when it runs again, fails and passes the cases that the notebook did."""
    for program in programs:
        if program.pieces:
            runs = Runs(program, trials, goal.steps)
            start = runs.measure(goal.cases, 4 * LEAST_LINES if goal.is_endless else FIRST_LINES)
            passed = [it.mark == PASSED for it in start]
            # The cases after one that was stopped were never tried, and may pass.
            fails = not any(passed[: 1 if goal.is_endless else goal.failing])
            if fails and all(passed[goal.failing :]) and goal.is_same(start[0].text):
                break
    else:
        return None

    def changed(change: Change) -> list[str]:
        return [edited_cell(source, number, change) for number, source in enumerate(cells, 1)]

    def proves(change: Change) -> bool:
        return len({edit.piece.cell for edit in change}) == 1 and _passes(runs, change, goal.proofs(changed(change)))

    if runs.left <= 0 or not (change := EditSearch(runs, program.edits(solution), goal.cases, proves).repair(start)):
        return None
    if len(change) > 1:
        change = _needed(change, proves)
    return Repair(diagnosis(change), changed(change)[change[0].piece.cell - 1], changed(change))


def holds_for(repair: Repair, names: Collection[str], proofs: Proofs, trials: Trials) -> bool:
    """Whether another question's repair mends the question on these names too."""
    return _passes(Runs(Program(history(repair.cells), names), trials, 0), (), proofs(repair.cells))


def _passes(runs: Runs, change: Change, proofs: Iterable[Sequence[TrialCase] | None]) -> bool:
    return all(cases and all(it.mark == PASSED for it in runs.whole(change, cases, PROOF_LINES)) for cases in proofs)


def _needed(change: Change, proves: Callable[[Change], bool]) -> Change:
    """Without any earlier edit that a later one has made needless."""
    for edit in change[:-1]:
        if proves(rest := tuple(it for it in change if it is not edit)):
            change = rest
    return change
