"""What the checks of plots share: finding each of the solution's series among the student's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from typing import Any, ClassVar

import numpy as np

from ..protocol.plan import Keep
from ..result import Chart
from .base import Check, Fault, trace
from .data import show
from .drawing import Shape, plain_series, readings, shapes, summary, tidy
from .names import date_text, pair
from .places import alignments
from .wanted import wanted_series

NOTHING = Fault("blank", "Nothing was drawn.")
MISNAMED = Fault("names", "The right values are drawn, but not under the right names.")


@dataclass
class Plot(Check):
    observes: ClassVar[Keep] = "figure"

    def show(self, got: Any) -> str:
        return summary(got)


@dataclass
class Series(Plot):
    """The base of checks in which each of the solution's series must be among the student's."""

    series: int | None = None  # only this one, counting from 0 in the order that the solution draws them
    style: ClassVar[str]

    def wanted(self, expected: Any) -> list[np.ndarray]:
        return [tidy(_labelled(want)) for want in wanted_series(expected, self.series)]

    def fits(self, mine: np.ndarray, want: np.ndarray) -> bool:
        """Whether the points, which are sorted by x and on one axis, show what is wanted."""
        raise NotImplementedError

    def shows(self, mine: Shape, want: Shape) -> bool:
        return any(self.fits(*both) for both in aligned(mine, want))

    def factor(self, mine: np.ndarray, want: np.ndarray) -> float:
        """How many times the expected series this one would be, if it had the right shape."""
        return float(np.abs(mine[:, 1]).max() / np.abs(want[:, 1]).max())

    def missing(self, got: Any, expected: Any) -> list[int]:
        matches = self._matches(got, wanted_series(expected, self.series))
        return [number for number, match in enumerate(matches) if match is None]

    def _matches(self, got: Any, wanted: list[Shape]) -> Iterator[Shape | None]:
        """The student's series that shows each wanted one, or None. No series is used twice."""
        taken = set[Shape | None]()
        for want, drawn in zip(wanted, tee(readings(got), len(wanted)), strict=True):
            taken.add(match := next((mine for mine in drawn if mine not in taken and self.shows(mine, want)), None))
            yield match

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not shapes(got) or not (wanted := wanted_series(expected, self.series)):
            return NOTHING
        matches = list(self._matches(got, wanted))
        if not (missing := [want for want, match in zip(wanted, matches, strict=True) if match is None]):
            return MISNAMED if self._names_swapped(got, expected, matches) else None
        what = f"the {self.part}" if self.part else "the expected values"
        which = f"{len(missing)} of the {len(wanted)} expected series" if len(wanted) > 1 else what
        return self.cause(got, wanted, missing) or Fault("series", f"The plot does not show {which}.")

    def cause(self, got: Any, wanted: list[Shape], missing: list[Shape]) -> Fault | None:
        """Why series are missing although their values are drawn."""
        return None

    def _names_swapped(self, got: Any, expected: Any, matches: list[Shape | None]) -> bool:
        """Whether two or more series go by each other's names. Names that the solution does not use do no harm."""
        everything = wanted_series(expected, None)
        names = tuple(dict.fromkeys(want.name for want in everything))

        def called(mine: Shape | None) -> str | None:
            return pair((mine.name,), names).get(mine.name) if mine else None

        def misnamed(want: Shape) -> bool:
            showing = [mine for mine in readings(got) if self.shows(mine, want)]
            given = {called(mine) for mine in showing if mine.kind == showing[0].kind} - {None}
            return bool(want.name and given) and want.name not in given

        pairs = zip(matches, wanted_series(expected, self.series), strict=True)
        suspect = any(called(mine) not in (None, want.name) for mine, want in pairs)
        return suspect and sum(map(misnamed, everything)) > 1

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        if not shapes(other) or not shapes(got):
            return not shapes(other) and not shapes(got)
        lacking = None in self._matches(got, wanted_series(other, self.series))
        if lacking or self.missing(got, expected) != self.missing(other, expected):
            return False
        # A known mistake that only leaves series out does not match a plot that draws them wrongly.
        theirs = len(plain_series(other))
        return theirs >= len(plain_series(expected)) or sum(len(mine) > 2 for mine in plain_series(got)) == theirs

    def show_expected(self, expected: Any) -> str:
        lines = []
        for want in wanted_series(expected, self.series)[:6]:
            x, y = (want.places.names, want.points[:, 1]) if want.places.names else tidy(_labelled(want)).T
            x = [date_text(float(day)) for day in x] if want.places.sort == "date" and not want.places.names else x
            x, y = (show(np.asarray(values).tolist(), digits=4, most=6) for values in (x, y))
            lines.append(f"{len(want.points):,} points: x = {x}, y = {y}")
        return "\n".join(lines)

    def overlay(self, mine: np.ndarray, want: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The two series on one scale."""
        return mine, want

    def chart(self, got: Any, expected: Any) -> Chart | None:
        series, wanted = wanted_series(expected, self.series), self.wanted(expected)[:6]
        found = [mine for mine in readings(got) if len(mine.points) > 1]
        plain = [mine for mine in found[: len(plain_series(got))] if len(mine.points) > 2]
        shown = (plain or found)[:6]
        drawn = [tidy(_labelled(mine, series)) for mine in shown]
        if not drawn or not wanted:
            return None
        first = series[0]
        style = "line" if first.kind == "line" else self.style
        pairs = [self.overlay(mine, wanted[0]) for mine in drawn]
        wanted = [self.overlay(drawn[0], want)[1] for want in wanted]
        start = np.floor(wanted[0][0, 0]) if first.places.sort == "date" and len(wanted[0]) else 0
        starts = [start * (mine.places.sort == "date") for mine in shown]
        traces = [trace("expected", style, *(want - [start, 0]).T) for want in wanted]
        traces += [trace("yours", self.style, *(mine - [at, 0]).T) for (mine, _), at in zip(pairs, starts, strict=True)]
        names = dict(zip(_labelled(first)[:, 0], first.places.names, strict=False))
        key = ", ".join(f"{at:g}: {name}" for at, name in sorted(names.items())) if first.places.has_categories else ""
        key = f"days from {date_text(start)}" if first.places.sort == "date" else key
        return Chart(caption="What you drew, over what was expected", x_label=key, traces=traces)


def same_way(mine: Shape, want: Shape) -> bool:
    """Whether the directions agree. Bars may stand or lie, but a scatter or a line may not swap its axes."""
    return mine.lying == want.lying or "bars" in (mine.kind, want.kind)


def aligned(mine: Shape, want: Shape, by_position: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The two series on one axis and sorted by it, in each way that their labels allow."""
    if same_way(mine, want):
        for at, wanted_at in alignments(mine.places, want.places, by_position):
            yield tidy(np.column_stack([at, mine.points[:, 1]])), tidy(np.column_stack([wanted_at, want.points[:, 1]]))


def _labelled(shape: Shape, wanted: Sequence[Shape] = ()) -> np.ndarray:
    """For pictures and hints: the points where their labels put them, or at the wanted categories of those names."""
    x = shape.points[:, 0] if shape.places.numbers is None else shape.places.numbers
    if shape.places.has_categories and shape.places.axis:
        axis = next((it.places.axis for it in wanted if it.places.has_categories), None) or shape.places.axis
        paired, ticks = pair(shape.places.axis.names, axis.names), dict(zip(axis.names, axis.at, strict=True))
        x = np.array([ticks.get(paired.get(name, ""), at) for name, at in zip(shape.places.names, x, strict=True)])
    return np.column_stack([x, shape.points[:, 1]])
