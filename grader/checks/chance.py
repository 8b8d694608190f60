"""Checks of random code, which is judged by its distribution."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ..result import Chart
from . import law
from .base import Check, Fault, FaultKind, trace
from .data import as_reals, show
from .values import wrong_shape

TOO_EXACT = 1e-11  # the level of the test for unsimulated shares; tiny, since one call's shares may come from one seed


def judge_counts(rows: list[np.ndarray], table: dict[str, Any], alarm: float) -> Fault | None:
    """Tests that the counts fit the distribution, and not too well. Each test gets half of the false-alarm rate."""
    counts, chances = np.sum(rows, axis=0), table["chances"]
    if law.fit(counts, chances) < alarm / 2:
        worst = int(law.binomial_test(counts, counts.sum(), chances).argmin())
        cuts = np.r_[-np.inf, table["cuts"], np.inf]
        single = table["values"] != "any" and worst < len(table["cuts"])
        place = f"equal {cuts[worst + 1]:g}" if single else f"lie between {cuts[worst]:.4g} and {cuts[worst + 1]:.4g}"
        found = f"{counts[worst]:,} of {counts.sum():,} {place}, against about {counts.sum() * chances[worst]:,.0f}"
        return Fault("law", f"The draws do not follow the right distribution: {found}.")
    if law.evenness(rows, chances) < alarm / 2:
        return Fault("even", "The draws match their expected counts more closely than random ones ever do.")
    return None


def chart_counts(counts: np.ndarray, table: dict[str, Any]) -> Chart:
    cuts, shares = table["cuts"], counts / max(1, counts.sum())
    x, mine, want = cuts, shares[:-1], table["chances"][:-1]
    if table["values"] == "any":
        x, mine, want = (cuts[1:] + cuts[:-1]) / 2, mine[1:] / np.diff(cuts), want[1:] / np.diff(cuts)
    traces = [trace("expected", "bars", x, want), trace("yours", "points", x, mine)]
    return Chart(caption="How often each value came up, over its probability", x_label="value", traces=traces)


@dataclass
class DrawnFrom(Check):
    """Independent draws from `distribution`: one sequence, or a list of calls that must each give a fresh one.

    Example::

        @question()
        def roll(nb):
            yield DrawnFrom(nb.roll(1000), {face: 1 / 6 for face in range(1, 7)})
    """

    distribution: Any  # a frozen scipy.stats distribution, or {value: probability}
    is_random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.distribution = law.tabulate(self.distribution)

    def judge(self, got: Any, expected: Any) -> Fault | None:
        pairs = zip(got, expected, strict=True) if isinstance(self.subject, list | tuple) else [(got, expected)]
        for mine, want in pairs:
            draws, wanted = as_reals(mine), as_reals(want)
            if draws is None or wanted is None or draws.shape != wanted.shape:
                return wrong_shape(mine, want)
        if (draws := as_reals(got)) is None:
            raise ValueError("the calls of one DrawnFrom must give equally many draws")
        return self.judge_draws(draws) if draws.size else None

    def judge_draws(self, draws: np.ndarray) -> Fault | None:
        """Half of the false-alarm rate goes to the test of the counts, and a quarter to each test of independence."""
        table, rows = self.distribution, draws.reshape(-1, draws.shape[-1] if draws.ndim else 1)
        if not (possible := law.possible(table, rows)).all():
            return Fault("impossible", f"The draws include {show(rows[~possible][0])}, which cannot happen.")
        cells, chances = law.cells(table, rows), table["chances"]
        related = law.agreement(cells[:-1:2], cells[1::2], chances) < self.alarm / 4
        if related and (rows == rows[0]).all():
            return self.judge_draws(rows[0]) or Fault("repeats", "Every call gave the very same draws.")
        if fault := judge_counts([law.tally(table, row) for row in rows], table, self.alarm / 2):
            return fault
        if law.agreement(cells[:, :-1:2], cells[:, 1::2], chances) < self.alarm / 4:
            return Fault("order", "Neighbouring draws are not independent of each other.")
        if related:
            return Fault("related", "The draws of one call are not independent of those of the call before.")
        return None

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        faults = self.judge(got, expected), self.judge(other, expected)
        kinds = {fault.kind if fault else "law" for fault in faults}  # a slight error may show in only one sample
        first, second = as_reals(got), as_reals(other)
        if kinds & {"shape", "none"} or first is None or second is None:
            return faults[0] == faults[1]
        if kinds - {"law", "impossible"}:
            return len(kinds) == 1
        # Impossible values are told apart too, so the cells are those of the draws, and not of the distribution.
        cuts = np.unique(np.quantile(np.nan_to_num([first, second]), np.linspace(0, 1, 41), method="lower"))
        tallies = (np.bincount(cuts.searchsorted(draws.ravel()), minlength=len(cuts) + 1) for draws in (first, second))
        return law.same_law(*tallies)

    def show_expected(self, expected: Any) -> str:
        return f"independent random draws, such as {self.show(expected)}"

    def chart(self, got: Any, expected: Any) -> Chart | None:
        draws = as_reals(got)
        if draws is None or not draws.size or not law.possible(self.distribution, draws).all():
            return None
        return chart_counts(law.tally(self.distribution, draws), self.distribution)


@dataclass
class Share(Check):
    """The share of `of` independent trials that succeed, each with probability `chance`; or a sequence of shares.

    Example::

        @question()
        def sixes(nb):
            yield Share(nb.share_of_sixes(1000), of=1000, chance=1 / 6)
    """

    of: Any
    chance: Any
    is_random: ClassVar[bool] = True

    def judge(self, got: Any, expected: Any) -> Fault | None:
        shares = as_reals(got)
        if shares is None or shares.shape != np.shape(self.chance):
            return wrong_shape(got, self.chance)
        cases = np.broadcast(shares, self.of, self.chance)
        for index, (share, trials, chance) in enumerate(cases):
            name, hits = f"Entry {index}, {show(share)}," if shares.ndim else show(share), share * trials
            if not 0 <= share <= 1 + 1e-9:
                return Fault("impossible", f"{name} is not a share: it must lie between 0 and 1.")
            if abs(hits - round(hits)) > 1e-6 * max(1, hits):
                kind: FaultKind = "theory" if np.allclose(shares, self.chance, rtol=1e-6) else "fractional"
                return Fault(kind, f"{name} is not a whole number of trials out of {trials:,}.")
            if law.binomial_test(round(hits), trials, chance) < (self.alarm - TOO_EXACT) / cases.size:
                return Fault("law", f"{name} is too far from {chance:.4g} to be chance, with {trials:,} trials.")
        if law.nearness((shares * self.of).round(), self.of, self.chance) < TOO_EXACT:
            return Fault("theory", "Every share is the exact probability, rounded to a whole number of trials.")
        return None

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        first, second = as_reals(got), as_reals(other)
        faults = self.judge(got, expected), self.judge(other, expected)
        kinds = {fault.kind if fault else "law" for fault in faults}
        if kinds & {"shape", "none"} or first is None or second is None:
            return faults[0] is not None and faults[0] == faults[1]
        if kinds == {"law"}:
            tallies = (np.array([[a, 1 - a], [b, 1 - b]]) * n for a, b, n in np.broadcast(first, second, self.of))
            return all(law.same_law(*pair) for pair in tallies)
        if "impossible" not in kinds:
            return bool(np.allclose(first, second, rtol=1e-6))
        # Counts that were divided by something else vary by the same proportion as shares do.
        spread = law.SIGMAS * np.sqrt(2 / np.maximum(1, np.multiply(self.of, self.chance)))
        return bool((np.abs(first - second) <= spread * np.maximum(first, second) + 1e-9).all())

    def show_expected(self, expected: Any) -> str:
        return f"near {show(self.chance, digits=4)}, as far as chance allows"
