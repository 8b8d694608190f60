"""Tries edits, the likeliest first, and builds on those that bring an answer nearer. The budget is in steps.

Each edit is first run on one failing case. Only those that do better there are run on the other cases, and only one
that passes them all is put to the proof.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import nsmallest

from ..replay.edited import CUT
from .edits import MOST_LINES, Edit, is_small
from .runs import NO_VALUE, NONE, PASSED, Change, Runs, Seen, TrialCase

STEPS = 1_200_000  # for one question
LEAST_LINES, PROOF_LINES = 600, 1_000_000
# Each round: the number of edits in a change, how many earlier changes to build on, and how many trials to make.
ROUNDS = [(1, 1, 60), (1, 1, 240), (2, 4, 240), (1, 1, 400), (3, 3, 200), (2, 10, 600), (3, 6, 400), (2, 20, 900)]
MOST_COST = 9  # several unlikely edits that happen to pass say little about the fault
MOST_FOLLOWED = 30  # of one round's changes that do better on their case
MOST_PROOFS = 4  # in one round
# The kinds of edit that suit a symptom.
FOR_NONE = {"no_return", "returned", "printed", "dropped", "in_place", "indentation", "empty", "zero"}
FOR_ERROR = {
    CUT: {"progress", "indentation", "comparison", "tie", "condition", "repeat", "copy"},
    "NameError": {"name"},
    "UnboundLocalError": {"name", "empty", "reset"},
    "TypeError": {"type", "brackets", "in_place", "walked"},
    "IndexError": {"index", "range", "empty", "empty_test", "position", "tie"},
    "ValueError": {"empty", "empty_test", "indentation"},
}


@dataclass(eq=False)
class Variant:
    change: Change
    cases: Sequence[TrialCase]
    seen: list[Seen]  # for each case

    @property
    def cost(self) -> float:
        return sum(edit.cost for edit in self.change)

    @property
    def merit(self) -> float:
        """Mostly the share of cases that it passes. A likely edit is worth a case or two."""
        return sum(1 if it.mark == PASSED else it.mark * 0.7 for it in self.seen) / len(self.seen) - self.cost / 25

    @property
    def probe(self) -> int:
        """The failing case to work on."""
        return min(range(len(self.seen)), key=lambda at: (self.seen[at].mark > NONE, self.seen[at].mark == PASSED))


@dataclass
class Objection:
    """Why a change that passed the search's cases is no repair."""

    failing: Sequence[tuple[TrialCase, Seen]] = ()  # further cases that are quick enough to search with


class EditSearch:
    def __init__(self, runs: Runs, edits: Sequence[Edit], objection: Callable[[Change], Objection | None]) -> None:
        self.runs, self.edits, self.objection = runs, edits, objection
        self.found: list[Variant] = []
        self.tried: set[frozenset[int]] = set()
        self.costs: dict[Variant, list[float]] = {}

    def repair(self, cases: Sequence[TrialCase], start: list[Seen], most_edits: int, base: Change) -> Change | None:
        """`start` is how the cases go without any edit. Every change that is tried adds to `base`."""
        self.limit = max(LEAST_LINES, 4 * max((it.lines for it in start if it.error != CUT), default=0))
        self.found = [Variant(base, cases, self.runs.run([(base, cases)], self.limit)[0] if base else start)]
        for size, width, trials in ROUNDS:
            if self.runs.left <= 0 or size > most_edits or len(base) + size > MOST_LINES:
                continue
            better = self._round(len(base) + size, width, min(trials, self._affordable(1)))
            passing = [it for it in better if all(seen.mark == PASSED for seen in it.seen)]
            self.found += [it for it in better if it not in passing]
            for variant in sorted(passing, key=lambda it: it.cost)[:MOST_PROOFS]:
                if not (objection := self.objection(variant.change)):
                    return variant.change
                if objection.failing:
                    more, seen = zip(*objection.failing, strict=True)
                    self.found.append(Variant(variant.change, [*variant.cases, *more], [*variant.seen, *seen]))
        return None

    def _affordable(self, cases: int) -> int:
        """How many trials of this many cases would take half of the steps that are left."""
        return 1 + max(0, int(self.runs.left / max(self.runs.usual, 1) / cases / 2))

    def _round(self, size: int, width: int, count: int) -> list[Variant]:
        jobs = self._jobs(self._parents(size - 1, width), count)
        results = self.runs.run([(change, [it.cases[it.probe]]) for it, change in jobs], self.limit)
        gains = []
        for (parent, change), [seen] in zip(jobs, results, strict=True):
            if gain := self._gain(parent, change, seen):
                gains.append((change[-1].cost - 4 * gain, change, parent.cases))
        most = min(MOST_FOLLOWED, 2 + self._affordable(len(self.found[0].cases)))
        followed = [(change, cases) for _, change, cases in nsmallest(most, gains, key=lambda it: it[0])]
        return [Variant(*job, seen) for job, seen in zip(followed, self.runs.run(followed, self.limit), strict=True)]

    def _parents(self, size: int, width: int) -> list[Variant]:
        """The best changes of this size, with at most two that behave alike."""
        found: list[Variant] = []
        for it in sorted((it for it in self.found if len(it.change) == size), key=lambda it: -it.merit):
            alike = [other for other in found if [a.text for a in other.seen] == [a.text for a in it.seen]]
            if len(found) < width and len(alike) < 2:
                found.append(it)
        return found

    def _jobs(self, parents: Sequence[Variant], count: int) -> list[tuple[Variant, Change]]:
        jobs: list[tuple[Variant, Change]] = []
        options = [
            (cost + rank / 5, rank, at)
            for rank, parent in enumerate(parents)
            for at, cost in enumerate(self._costs(parent))
            if cost < float("inf")
        ]
        for _, rank, at in sorted(options):
            parent, edit = parents[rank], self.edits[at]
            change = (*parent.change, edit)
            if (name := frozenset(map(id, change))) not in self.tried:
                self.tried.add(name)
                is_likely = parent.cost + edit.cost <= MOST_COST
                if is_likely and not any(map(edit.clashes, parent.change)) and is_small(change):
                    jobs.append((parent, change))
            if len(jobs) == count:
                break
        return jobs

    def _costs(self, parent: Variant) -> list[float]:
        """Each edit's cost in the light of how the failing case went."""
        if parent not in self.costs:
            seen = parent.seen[parent.probe]
            ran, raised = self.runs.spots(parent.change, seen.places), self.runs.raised(parent.change, seen)
            passing = [it.places for it in parent.seen if it.mark == PASSED]
            harmless = self.runs.spots(parent.change, [place for places in passing for place in places])
            suits = FOR_ERROR.get(seen.error, FOR_NONE if seen.mark == NONE else set())
            self.costs[parent] = costs = []
            for edit in self.edits:
                spots = {(edit.piece, line) for line in edit.lines}
                cost = edit.cost - 1.5 * (edit.kind in suits) - 1.5 * bool(spots & raised) + 0.5 * (spots <= harmless)
                can_matter = spots & ran or edit.kind in ("indentation", "no_return", "early", "branch", "reset")
                costs.append(cost if can_matter else cost + 4)
        return self.costs[parent]

    def _gain(self, parent: Variant, change: Change, seen: Seen) -> float:
        """How much better the case goes: it passes, its value is nearer, or the code gets past an exception."""
        before = parent.seen[parent.probe]
        if seen.mark > before.mark:
            return seen.mark
        if before.mark == NO_VALUE and seen.error and seen.lines >= before.lines:
            places = self.runs.raised(change, seen), self.runs.raised(parent.change, before)
            is_new_error = seen.error != before.error or seen.text != before.text
            return 0.01 * (
                (is_new_error and before.error == "NameError") or (places[0] != places[1] and seen.lines > before.lines)
            )
        return 0
