"""Checks of random code, which is judged by its distribution."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from bayesgrade.checks import law
from bayesgrade.checks.base import Check, Fault, trace
from bayesgrade.checks.data import as_reals, show
from bayesgrade.checks.values import wrong_shape
from bayesgrade.result import Chart


def judge_counts(rows: list[np.ndarray], table: dict[str, Any], alarm: float) -> Fault | None:
    """Two tests of tallies, each allowed half of `alarm`."""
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
    """Independent draws from `distribution`: one sequence, or a list of calls that must each give a fresh one."""

    distribution: Any  # a frozen scipy.stats distribution, or {value: probability}
    is_random: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self.distribution = law.tabulate(self.distribution)

    def judge(self, got: Any, expected: Any) -> Fault | None:
        pairs = zip(got, expected, strict=True) if isinstance(self.subject, list | tuple) else [(got, expected)]
        for mine, want in pairs:
            if (draws := as_reals(mine)) is None or draws.shape != np.shape(as_reals(want)):  # type: ignore[arg-type]
                return wrong_shape(mine, want)
        if (draws := as_reals(got)) is None:
            raise ValueError("the calls of one DrawnFrom must give equally many draws")
        if not draws.size:
            return None
        table, rows = self.distribution, draws.reshape(-1, draws.shape[-1]) if draws.ndim else draws.reshape(1, 1)
        if not (possible := law.possible(table, rows)).all():
            return Fault("impossible", f"The draws include {show(rows[~possible][0])}, which cannot happen.")
        cells, chances = law.cells(table, rows), table["chances"]
        # Half of the false alarms go to the tallies, and a quarter to each test of independence.
        if len(rows) > 1 and (rows == rows[0]).all() and len(np.unique(rows)) > 1:
            fresh = law.agreement(cells[:-1:2], cells[1::2], chances) >= self.alarm / 4
            if not fresh:
                return Fault("repeats", "Every call gave the very same draws.")
        if fault := judge_counts([law.tally(table, row) for row in rows], table, self.alarm / 2):
            return fault
        if law.agreement(cells[:-1:2], cells[1::2], chances) < self.alarm / 4:
            return Fault("related", "The draws of one call are not independent of those of the call before.")
        if law.agreement(cells[:, :-1:2], cells[:, 1::2], chances) < self.alarm / 4:
            return Fault("order", "Neighbouring draws are not independent of each other.")
        return None

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        mine, theirs = self.judge(got, expected), self.judge(other, expected)
        if not mine or not theirs:
            return mine is theirs or {(mine or theirs).kind} == {"law"} and self._same_law(got, other)  # type: ignore[union-attr]
        if mine.kind in ("shape", "none"):
            return mine == theirs
        return mine.kind == theirs.kind and (mine.kind not in ("law", "impossible") or self._same_law(got, other))

    def _same_law(self, got: Any, other: Any) -> bool:
        first, second = (law.tally(self.distribution, as_reals(draws)) for draws in (got, other))  # type: ignore[arg-type]
        return law.same_law(first, second)

    def show_expected(self, expected: Any) -> str:
        return f"independent random draws, such as {self.show(expected)}"

    def chart(self, got: Any, expected: Any) -> Chart | None:
        draws = as_reals(got)
        if draws is None or not draws.size or not law.possible(self.distribution, draws).all():
            return None
        return chart_counts(law.tally(self.distribution, draws), self.distribution)


@dataclass
class Share(Check):
    """The share of `of` independent trials that succeed, each with probability `chance`; or a sequence of shares."""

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
                kind = "theory" if np.allclose(shares, self.chance, rtol=1e-6) else "fractional"
                return Fault(kind, f"{name} is not a whole number of trials out of {trials:,}.")
            if law.binomial_test(round(hits), trials, chance) < self.alarm / cases.size:
                return Fault("law", f"{name} is too far from {chance:.4g} to be chance, with {trials:,} trials.")
        return None

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        first, second = as_reals(got), as_reals(other)
        if first is None or second is None or first.shape != second.shape:
            return False
        faults = self.judge(got, expected), self.judge(other, expected)
        if len({fault.kind if fault else "law" for fault in faults}) > 1:
            return False
        if faults[0] and faults[0].kind == "impossible":  # counts, perhaps
            first, second = first / self.of, second / self.of
        tallies = (np.array([[a, 1 - a], [b, 1 - b]]) * n for a, b, n in np.broadcast(first, second, self.of))
        return all(law.same_law(*pair) for pair in tallies)

    def show_expected(self, expected: Any) -> str:
        return f"near {show(self.chance, digits=4)}, as far as chance allows"
