"""A check of random results against repeated runs of the solution."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from . import samples
from .base import Check, Fault
from .data import show
from .layout import Misfit, find_layout, split
from .ranges import excess, fit_range, is_constant, unseen_jump

FEWEST_DRAWS = 8  # a shorter sequence is judged entry by entry
SHORT = 200  # up to this length, the number of different values tells drawing with replacement from without
MOST_PAIRED = 12  # among more columns, only neighbours are tested for correlation


class Statistic(NamedTuple):
    where: str
    name: str
    values: np.ndarray
    least_spread: Any = 0.0  # however little the solution's runs differ
    allowance: float = 1.0


# By statistic, what it means to be too low and too high.
FINDINGS = {
    "entries": ("is too low to be chance", "is too high to be chance"),
    "width": ("has its ends too close together", "has its ends too far apart"),
    "length": ("has too few draws", "has too many draws"),
    "values": ("has values that should not come up",) * 2,
    "steps": ("takes steps of a size that should not come up",) * 2,
    "rejects": ("hardly ever stays where it is, though a rejected proposal repeats the state",) * 2,
    "repeats": ("stays where it is too seldom", "stays where it is too often"),
    "centre": ("is centred too low", "is centred too high"),
    "spread": ("is spread too narrowly", "is spread too widely"),
    "shape": ("has a distribution of the wrong shape",) * 2,
    "variety": ("has too few different values", "has too many different values"),
    "moves": ("does not move from one draw to the next as it should",) * 2,
    "centres": ("has centres that are too far off, taken together",) * 2,
    "spreads": ("has spreads that are too far off, taken together",) * 2,
    "correlation": ("has too low a correlation", "has too high a correlation"),
}


@dataclass
class SameDistribution(Check):
    """A random number, interval, sample, table of samples or chain that the solution could have given, on any seed.

    Example::

        @question()
        def noise(nb):
            yield SameDistribution(nb.noise(2.0, 1000))
    """

    # Set by `calibrate`:
    layout: dict[str, Any] = field(default_factory=dict, init=False)
    parts: list[dict[str, Any]] = field(default_factory=list, init=False)  # how each flat part is measured
    ranges: list[np.ndarray] = field(default_factory=list, init=False)  # one for each statistic
    is_random: ClassVar[bool] = True

    def calibrate(self, runs: list[Any]) -> None:
        """Learns what chance allows from the solution's answers. Raises ValueError if they cannot be judged."""
        self.layout = find_layout(runs)
        try:
            flat = [list(split(run, self.layout)) for run in runs]
        except Misfit as misfit:
            raise ValueError(f"SameDistribution cannot judge a run of the solution. {misfit.args[0].reason}") from None
        self.parts = [self._describe([values for _, values in part]) for part in zip(*flat, strict=True)]
        measured = list(zip(*(self._measure(parts, allow=False) for parts in flat), strict=True))
        alarm = self.alarm / max(1, sum(statistic[0].values.size for statistic in measured))
        self.ranges = []
        for statistic in measured:
            values = np.array([it.values for it in statistic])
            allowed = fit_range(values, alarm, statistic[0].least_spread)
            if statistic[0].name in ("entries", "width"):
                allowed[1:, is_constant(values)] = 0
            if statistic[0].name == "entries" and values.shape[1] == 2:  # its width comes next
                jump = unseen_jump(values)
                allowed[1:] = np.maximum(allowed[1:], jump)
            elif statistic[0].name == "width":
                allowed[1:] = np.maximum(allowed[1:], jump.max())
            self.ranges.append(allowed)

    def _describe(self, runs: list[np.ndarray]) -> dict[str, Any]:
        """How one flat part is measured. Without `bins` it is not a sample, and each entry stands for itself."""
        sizes = {len(run) for run in runs}
        if len(sizes) == 1 and (min(sizes) < FEWEST_DRAWS or _place_matters(np.array(runs))):
            return {}
        if min(sizes) < 2:
            raise ValueError("SameDistribution cannot judge a sample that sometimes has fewer than two draws.")
        bins = samples.make_bins(runs)
        normal = [samples.scores(run, bins) for run in runs]
        memory, strays = samples.usual_memory(normal)
        part = {"bins": bins, "memory": memory, "strays": strays, "varies_in_length": len(sizes) > 1}
        pooled = np.concatenate([np.unique(run) for run in runs[:20]])
        part["variety"] = max(sizes) <= SHORT and len(np.unique(pooled)) < 0.75 * len(pooled)
        likeness = samples.correlation(*(np.concatenate([it[end] for it in normal]) for end in np.s_[1:, :-1]))
        if all(np.array_equal(np.sort(run), np.sort(runs[0])) for run in runs):  # a shuffle, which is only an order
            part["moves"] = samples.make_bins([np.diff(run) for run in runs])
        elif abs(likeness) > 0.05 + 5 / np.sqrt(sum(map(len, runs))):  # a chain
            # A call's arguments say how a chain moves, while a variable's author chose it. But a path that never
            # settles, such as a random walk, has little else to be judged by.
            if not self.of_variable or memory > max(sizes) / samples.PATH_STRETCHES:
                part["moves"] = samples.make_bins([np.diff(run) for run in runs])
            if min(map(samples.repeats, runs)) > 0.02:
                part["rejects"] = True
        part["values"] = samples.few_values(runs)
        part["steps"] = samples.few_values([np.diff(run) for run in runs]) if "moves" in part else None
        return part

    def _measure(self, flat: list[tuple[str, np.ndarray]], allow: bool = True) -> Iterator[Statistic]:
        """The statistics of an answer, the most telling first. `allow` makes room for correlated draws."""
        columns = []
        for (where, values), part in zip(flat, self.parts, strict=True):
            if not part:
                yield Statistic(where, "entries", values)
                if len(values) == 2:
                    yield Statistic(where, "width", np.diff(values))
                continue
            if part["varies_in_length"]:
                yield Statistic(where, "length", np.sqrt([len(values)]))
            normal, error = samples.scores(values, part["bins"]), 1 / np.sqrt(len(values))
            room = samples.allowance(normal, part["memory"], part["strays"]) if allow else 1.0
            for name, drawn in ("values", values), ("steps", np.diff(values)):
                if part.get(name) is not None:
                    yield Statistic(where, name, np.array([float(samples.has_others(drawn, part[name]))]))
            if "rejects" in part:
                yield Statistic(where, "rejects", np.array([float(samples.repeats(values) > 0.002)]))
            if "moves" in part:
                yield Statistic(where, "repeats", samples.steadied([samples.repeats(values)]), error, min(room, 2))
            found = samples.summary(values, part["bins"], part["memory"])
            yield Statistic(where, "centre", found[:1], error / 4, room)
            yield Statistic(where, "spread", found[1:2], error / 4, room)
            yield Statistic(where, "shape", found[2:], error, room)
            if part["variety"]:
                yield Statistic(where, "variety", np.array([len(np.unique(values))]), 0.5, room)
            if "moves" in part:
                moves = samples.summary(np.diff(values), part["moves"], 1)
                yield Statistic(where, "moves", moves[1:], error, room)
            columns.append((where, normal, room, found))
        for first, second in combinations(columns, 2) if len(columns) <= MOST_PAIRED else pairwise(columns):
            size = min(len(first[1]), len(second[1]))
            value = np.array([samples.correlation(first[1][:size], second[1][:size])])
            where, error, room = f"{first[0]} and{second[0]}", size**-0.5, max(first[2], second[2])
            yield Statistic(where, "correlation", value, error, room)
            # An error that two columns share, or have in opposite directions, may be too small to show in either.
            for name, one, other in zip(("centres", "spreads"), first[3][:2], second[3][:2], strict=True):
                yield Statistic(where, name, np.array([one + other, one - other]), error / 2, room)

    def _excesses(self, got: Any) -> list[tuple[Statistic, np.ndarray]]:
        flat = list(split(got, self.layout))
        for (where, values), part in zip(flat, self.parts, strict=True):
            if part and len(values) < 2:
                raise Misfit(Fault("shape", f"Your answer{where} has too few draws."))
        pairs = zip(self._measure(flat), self.ranges, strict=True)
        return [(it, excess(it.values, allowed) / it.allowance) for it, allowed in pairs]

    def judge(self, got: Any, expected: Any) -> Fault | None:
        try:
            found = self._excesses(got)
        except Misfit as misfit:
            return misfit.args[0]
        for statistic, distances in found:
            if (np.abs(distances) <= 1).all():
                continue
            worst = int(np.abs(distances).argmax())
            where, finding = statistic.where, FINDINGS[statistic.name][int(distances[worst] > 0)]
            if statistic.name == "entries" and len(distances) > 1:
                where += f" at {worst}"
            return Fault("law", f"Your answer{where} {finding}.")
        return None

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        faults = self.judge(got, expected), self.judge(other, expected)
        if all(faults) and faults[0] != faults[1]:  # near the end of a range, one mistake may also pass by chance
            return False
        try:
            pairs = zip(self._excesses(got), self._excesses(other), strict=True)
        except Misfit:
            return all(faults)
        # An answer that is far out of range may also vary more than the solution's does.
        return all(
            (np.abs(mine - theirs) <= np.maximum(1, np.abs(theirs) / 5)).all() for (_, mine), (_, theirs) in pairs
        )

    def show_expected(self, expected: Any) -> str:
        return f"a random result, such as {show(expected)}"

    def entry_ranges(self, example: Any) -> list[np.ndarray]:
        """Those of `ranges` that are in the answer's own units. `example` is any right answer."""
        pairs = zip(self._measure(list(split(example, self.layout)), allow=False), self.ranges, strict=True)
        return [allowed for statistic, allowed in pairs if statistic.name in ("entries", "width")]


def _place_matters(runs: np.ndarray) -> bool:
    """Whether an entry's place says most of what there is to say about it, as in a vector of estimates."""
    _, places, counts = np.unique(runs, return_inverse=True, return_counts=True)
    ranks = (counts.cumsum() - counts)[places].reshape(runs.shape)
    return bool(ranks.var(axis=0).mean() <= 0.2 * ranks.var())
