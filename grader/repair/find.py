"""From failing cases to a repair that is proved."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from ..hints.attempt import Diagnosis
from ..replay.edited import CUT, QuickPlan
from ..replay.forks import Trials
from .edits import MOST_LINES, edited_cell
from .program import Program, history
from .runs import PASSED, Change, Runs, TrialCase
from .search import LEAST_LINES, PROOF_LINES, EditSearch, Objection
from .wording import diagnosis

LIKELY = 2.5  # the cost of an edit
BY_ONE = {"constant", "returned", "no_return"}  # kinds of edit that can give any small number


@dataclass
class Repair:
    diagnosis: Diagnosis
    cell: str | None  # with the change, if that and the one that it builds on are in one cell
    cells: Sequence[str]  # all of them, with the change
    change: Change
    is_the_hint: bool = False  # its question had no better one

    @property
    def kinds(self) -> set[str]:
        return {it.kind for it in self.change}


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
    is_weak: bool = False  # edits could pass by chance, so only one likely edit counts


def find_repair(
    cells: Sequence[str],
    programs: Iterable[Program],
    goal: Goal,
    trials: Trials,
    solution: Program | None = None,
    earlier: Change = (),
) -> Repair | None:
    """Edits the first of the `programs` that, when it runs again, fails and passes the cases that the notebook did.

    It builds on the `earlier` change, which mends another question, and tells only of the edits that it adds.
    """
    for program in programs:
        if program.pieces:
            runs = Runs(program, trials, goal.steps)
            start = runs.measure(goal.cases, 4 * LEAST_LINES if goal.is_endless else runs.share)
            if not start:
                return None  # one run takes too long
            passed = [it.mark == PASSED for it in start]
            # The cases after one that was stopped were never tried, and may pass.
            fails = not any(passed[: 1 if goal.is_endless else goal.failing])
            if fails and all(passed[goal.failing :]) and goal.is_same(start[0].text):
                break
    else:
        return None

    pieces = {(it.cell, it.first): it for it in program.pieces}
    base = tuple(it._replace(piece=piece) for it in earlier if (piece := pieces.get((it.piece.cell, it.piece.first))))

    def changed(change: Change) -> list[str]:
        return [edited_cell(source, number, change) for number, source in enumerate(cells, 1)]

    def objection(change: Change) -> Objection | None:
        is_in_one_cell = len({edit.piece.cell for edit in change[len(base) :]}) == 1
        return _objection(runs, change, goal.proofs(changed(change)) if is_in_one_cell else [None])

    if runs.left <= 0:
        return None
    edits = [it for it in program.edits(solution) if not goal.is_weak or (it.cost <= LIKELY and it.kind not in BY_ONE)]
    search, cases = EditSearch(runs, edits, objection), goal.cases[: len(start)]
    if not (change := search.repair(cases, start, 1 if goal.is_weak else MOST_LINES, base)):
        return None
    for edit in change[len(base) : -1]:  # a later edit may have made it needless
        [seen] = runs.run([(rest := tuple(it for it in change if it is not edit), cases)], search.limit)
        if all(it.mark == PASSED for it in seen) and not objection(rest):
            change = rest
    raised = [line for it in start if it.error not in ("", CUT, "AssertionError") for line in runs.raised((), it)]
    mended = changed(change)
    cell = mended[change[0].piece.cell - 1] if len({it.piece.cell for it in change}) == 1 else None
    return Repair(diagnosis(change[len(base) :], raised), cell, mended, change)


def holds_for(repair: Repair, names: Collection[str], proofs: Proofs, trials: Trials) -> bool:
    """Whether another question's repair mends the question on these names too."""
    return not _objection(Runs(Program(history(repair.cells), names), trials, 0), (), proofs(repair.cells))


def _objection(runs: Runs, change: Change, proofs: Iterable[Sequence[TrialCase] | None]) -> Objection | None:
    for cases in proofs:
        if not cases:
            return Objection()
        results = zip(cases, runs.whole(change, cases, PROOF_LINES), strict=True)
        if failing := [(case, seen) for case, seen in results if seen.mark != PASSED]:
            return Objection([pair for pair in failing if isinstance(pair[0].run, QuickPlan)][:2])
    return None
