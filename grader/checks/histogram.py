"""The check of a histogram of simulated draws."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..result import Chart
from . import law
from .base import Fault, trace
from .chance import chart_counts, judge_counts
from .data import show
from .drawing import all_series, plain_series, shapes
from .points import Points
from .series import NOTHING, Plot


@dataclass
class Histogram(Plot):
    """The call draws the share of `of` independent draws from `distribution` that took each whole value.

    Example::

        @question()
        def roll_plot(nb):
            yield Histogram(nb.plot_rolls(1000), {face: 1 / 6 for face in range(1, 7)}, of=1000)
    """

    distribution: Any
    of: int
    is_random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.distribution = law.tabulate(self.distribution)

    def tallies(self, got: Any, apart: bool = False) -> Iterator[np.ndarray]:
        """Each way to read a series as counts. The plot passes if any one of them does.

        If each value was simulated `apart` from the others, the counts need not sum to the number of draws.
        """
        for points in all_series(got):
            for place in (np.floor(points[:, 0] + 0.499), np.floor(points[:, 0] + 0.501)):
                values, first = np.unique(place, return_index=True)
                for keep in (slice(None), slice(-1), slice(1, None)):  # steps may repeat a value to close their end
                    hits = points[first, 1][keep] * self.of
                    whole = (np.abs(hits - hits.round()) <= 1e-6 * np.maximum(1, hits)).all() and (hits >= 0).all()
                    total = hits.round().sum()
                    if whole and (self.of / 2 < total < 2 * self.of if apart else total == self.of):
                        yield law.tally(self.distribution, np.repeat(values[keep], hits.round().astype(int)))

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got):
            return NOTHING
        faults = [judge_counts([counts], self.distribution, self.alarm) for counts in self.tallies(got)]
        if None in faults or (not faults and any(map(self._fits_apart, self.tallies(got, apart=True)))):
            return None
        return faults[0] if faults else Fault("series", f"No series shows shares of {self.of:,} simulated draws.")

    def _fits_apart(self, counts: np.ndarray) -> bool:
        chances = self.distribution["chances"]
        far = law.binomial_test(np.minimum(counts, self.of), self.of, chances).min() < self.alarm / 2 / len(counts)
        return not far and law.nearness(counts, self.of, chances) >= self.alarm / 2

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        mine, theirs = self.judge(got, expected), self.judge(other, expected)
        if mine and theirs and mine.kind == theirs.kind == "law":
            return law.same_law(next(self.tallies(got)), next(self.tallies(other)))
        # Neither shows shares, so only equal values are a match.
        if mine and theirs and mine.kind == theirs.kind == "series":
            return len(plain_series(got)) == len(plain_series(other)) and not Points(None).missing(got, other)
        return mine == theirs

    def show_expected(self, expected: Any) -> str:
        return f"the shares of {self.of:,} draws, near {show(self.distribution['chances'][:-1].tolist(), digits=3)}"

    def chart(self, got: Any, expected: Any) -> Chart | None:
        if (counts := next(self.tallies(got), None)) is not None:
            return chart_counts(counts, self.distribution)
        traces = [trace("expected", "bars", self.distribution["cuts"], self.distribution["chances"][:-1])]
        traces += [trace("yours", "points", *points.T) for points in plain_series(got)[:4]]
        return Chart(caption="What you drew, over each value's probability", x_label="value", traces=traces)
