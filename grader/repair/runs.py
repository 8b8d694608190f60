"""Runs edited code on cases, judges what comes back, and counts the steps that this takes."""

import contextlib
import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..notebook import analysis
from ..replay.edited import Rerun
from ..replay.forks import MOST_FORKS, TrialFunction, Trials
from .edits import Edit, Piece
from .program import Program

# What the work around a student's lines counts for, in steps.
FORK_STEPS, TRIAL_STEPS, CASE_STEPS = 20_000, 200, 100
CHARACTERS_PER_STEP = 2  # of code that is compiled, and of data that is judged
BYTES_PER_STEP = 4096  # a line counts once more for each such amount of memory that the code works on
FIRST_SHARE = 12  # one unedited case may take one in this many steps; with more, too few edits could be tried
MOST_SECONDS, PROOF_SECONDS = 3, 5  # for code whose time no count of steps shows
NO_VALUE, NONE, PASSED = 0.0, 0.05, 1.0  # marks; those between say how near a wrong value is

Change = tuple[Edit, ...]
PieceLine = tuple[Piece, int]


@dataclass(eq=False)
class TrialCase:
    run: TrialFunction
    mark: Callable[[Any], float]  # of the data that `run` gives
    steps: int = 0  # that judging takes, if it is more than a comparison
    each: int = 0  # that running it takes, besides the student's lines
    marks: dict[str, float] = field(default_factory=dict)

    def marked(self, text: str) -> float:
        if text not in self.marks:
            self.marks[text] = NO_VALUE
            with contextlib.suppress(ValueError, TypeError, LookupError, RecursionError):
                self.marks[text] = self.mark(json.loads(text))
        return self.marks[text]


@dataclass
class Seen:
    """How one case went. Its lines are numbered as in the edited code."""

    mark: float = NO_VALUE
    text: str = ""
    lines: int = 0
    error: str = ""
    place: Any = None
    places: Any = ()


class Runs:
    def __init__(self, program: Program, trials: Trials, steps: int) -> None:
        self.pieces, self.trials, self.left = program.pieces, trials, steps
        self.share = steps // FIRST_SHARE
        self.texts = [it.text for it in self.pieces]
        self.seconds, self.size, self.slowest = 0.0, 1, 0.0
        self.mb = 32
        self.usual = 0.0  # the steps of one trial of the latest list
        # Definitions run again at no cost, and keeping values would lose the state of a random generator.
        has_data = [not isinstance(it.tree.body[0], analysis.DEFINITIONS) for it in self.pieces]
        self.keeps = [any(has_data[:at]) and "random" not in "".join(self.texts) for at in range(len(self.pieces))]

    def measure(self, cases: Sequence[TrialCase], limit: int) -> list[Seen]:
        """Runs the code as it is, on the cases that it can afford, and learns how much data a line works on."""
        one = Rerun((), self.texts, [cases[0].run], limit, self.share)
        every = replace(one, cases=[it.run for it in cases], budget=4 * self.share)
        match self.trials([one, replace(one, budget=2 * self.share, measures=True), every]):
            case [_, [float(seconds), int(peak), _], [_, _, [_, *_] as reports] as first]:
                self.size, self.slowest = 1 + 2 ** int(math.log2(max(peak, 1))) // BYTES_PER_STEP, seconds
                self.size = 1 if self.size < 4 else self.size
                self.mb = 32 + 8 * peak // 2**20
                start, found = self.left, self._read(first, cases[: len(reports)])
                self.usual = (start - self.left) / len(found)
                return found
        return []

    def run(self, jobs: Sequence[tuple[Change, Sequence[TrialCase]]], limit: int) -> list[list[Seen]]:
        """For each change, how each of its cases went. Statements above the edits may run just once."""
        if not jobs:
            return []
        start, trials = self.left, []
        budget = max(start, 3 * self.share), MOST_SECONDS - self.seconds, self.size  # a last good edit is still checked
        for change, cases in jobs:
            edited = {self.pieces.index(it.piece): it.piece.edited(change) for it in change}
            texts = [edited.get(at, text) for at, text in enumerate(self.texts)]
            first = min(edited) if self.keeps[min(edited)] else 0
            trials.append(Rerun(tuple(texts[:first]), texts[first:], [it.run for it in cases], limit, *budget))
            self.left -= TRIAL_STEPS + sum(map(len, edited.values())) // CHARACTERS_PER_STEP
        seconds = 0.2 + 5 * max(len(cases) for _, cases in jobs) * self.slowest
        results = self.trials(trials, seconds=seconds, mb=self.mb)
        self.seconds += seconds * min(results.count(None), MOST_FORKS)
        found = [self._read(data, cases) for data, (_, cases) in zip(results, jobs, strict=True)]
        self.usual = (start - self.left) / sum(len(cases) for _, cases in jobs)
        self.left = self.left - FORK_STEPS if self.seconds < MOST_SECONDS else 0
        return found

    def whole(self, change: Change, cases: Sequence[TrialCase], limit: int) -> list[Seen]:
        """Runs every statement, in a fork of its own."""
        trial = Rerun((), [it.edited(change) for it in self.pieces], [it.run for it in cases], limit)
        self.left -= FORK_STEPS
        return self._read(self.trials([trial], seconds=PROOF_SECONDS)[0], cases)

    def _read(self, data: Any, cases: Sequence[TrialCase]) -> list[Seen]:
        found = [Seen() for _ in cases]
        match data:
            case [float(seconds), _, list(reports)]:
                self.seconds += max(seconds, 0)
                if len(reports) < len(cases):  # the fork has spent the budget
                    self.left = min(self.left, 0)
                for at, (case, report) in enumerate(zip(cases, reports, strict=False)):
                    match report:
                        case [str(text), int(lines), int(library), str(error), place, places]:
                            judging = 0 if text in case.marks else case.steps + len(text) // CHARACTERS_PER_STEP
                            self.left -= CASE_STEPS + case.each + judging + max(0, lines * self.size + library)
                            found[at] = Seen(case.marked(text), text, lines, error, place, places)
        return found

    def raised(self, change: Change, seen: Seen) -> set[PieceLine]:
        return self.spots(change, [(seen.place[0], seen.place[1:])]) if seen.place else set()

    def spots(self, change: Change, places: Any) -> set[PieceLine]:
        """The lines of the student's own code for places that a trial gave, each a file and its lines."""
        found: set[PieceLine] = set()
        pieces = {f"<{at}>": piece for at, piece in enumerate(self.pieces)}
        for file, lines in places:
            if piece := pieces.get(file):
                original = piece.original_lines(change)
                found |= {(piece, original[line - 1]) for line in lines if 0 < line <= len(original)}
        return found
