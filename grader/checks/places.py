"""What a series' x values mean, going by the tick labels, and how to put two series on one axis."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from .names import as_days, as_number, may_name, number_in, pair

SPREAD = 0.41  # how far markers and bars are spread to either side of their category

Sort = Literal["number", "date", "word", "other"]  # "other" is for ranges, symbols and labels on only some points


@dataclass(frozen=True, eq=False)
class PlotAxis:
    at: np.ndarray  # the named ticks, in order
    names: tuple[str, ...]
    dates: bool = False
    days: np.ndarray | None = None  # rows of (x, date), if x counts periods

    @cached_property
    def meaning(self) -> tuple[Sort, np.ndarray | None]:
        return _meaning(self.names)

    @property
    def has_categories(self) -> bool:
        """Whether the labels say more than the ticks' own positions do."""
        numbers = self.meaning[1]
        return bool(self.names) and (numbers is None or not np.allclose(numbers, self.at))

    def nearest(self, x: np.ndarray) -> np.ndarray:
        return np.searchsorted((self.at[1:] + self.at[:-1]) / 2, x)


@dataclass(eq=False)
class Places:
    """What the x values of a series mean. Each array and list has an entry for each point."""

    x: np.ndarray  # as drawn
    axis: PlotAxis | None
    sort: Sort
    numbers: np.ndarray | None  # what x means, if it is a number or a date
    names: list[str]  # empty if the points have none
    slots: np.ndarray  # x, without the shift that sets the members of one category side by side

    @property
    def has_categories(self) -> bool:
        return bool(self.names) and self.numbers is None

    @property
    def only_labels_count(self) -> bool:
        """Whether the points stand at 0, 1, 2, ... just to be labelled."""
        at = self.slots if self.axis is None or len(self.axis.at) < 2 else self.axis.at
        return bool(self.names) and counts_up(at)

    @property
    def ordinals(self) -> np.ndarray | None:
        """The numbers by which other labels may refer to these places: a date's month, or the number in a name."""
        if self.numbers is None:
            numbers = [number_in(name) for name in self.names]
            return None if None in numbers else np.array(numbers, dtype=float)
        if self.sort == "date" and np.ptp(self.numbers) < 365:
            return self.numbers.astype(int).astype("datetime64[D]").astype("datetime64[M]").astype(int) % 12 + 1.0
        return self.numbers.round(9)  # the middle of a bar has a rounding error

    @property
    def known_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.names, *(self.axis.names if self.axis else ())]))


def read_axis(notes: Any) -> PlotAxis:
    """The axis that a kernel described, without any part that is malformed."""
    notes, ticks = notes if isinstance(notes, dict) else {}, {}
    for tick in notes["ticks"] if isinstance(notes.get("ticks"), list) else []:
        match tick:
            case [float(place), str(name)] if np.isfinite(place):
                ticks[place] = name
    days = notes.get("days")
    if not (isinstance(days, np.ndarray) and days.dtype == float and days.shape[1:] == (2,) and len(days)):
        days = None
    at = sorted(ticks)
    return PlotAxis(np.array(at), tuple(ticks[place] for place in at), notes.get("dates") is True, days)


def read_places(x: np.ndarray, axis: PlotAxis | None, may_spread: bool, legend: list[str]) -> Places:
    """Reads x values by their tick labels, or by `legend`, a name for each point, if the ticks tell none apart."""
    if axis and axis.dates:
        return _places(x, axis, "date", x if axis.days is None else np.interp(x.round(), *axis.days.T), [], x)
    by_legend = all(legend) and len(set(legend)) == len(x) > 1
    if axis and axis.names and not (by_legend and len(axis.names) == 1):
        ticks, (sort, numbers) = axis.nearest(x), axis.meaning
        shifts, step = x - axis.at[ticks], np.diff(axis.at).min() if len(axis.at) > 1 else 1
        shifted_alike = np.ptp(shifts) < 1e-6 * step and abs(shifts[0]) <= 0.501 * step
        if shifted_alike or (may_spread and counts_up(axis.at) and np.abs(shifts).max() <= SPREAD):
            names = [axis.names[tick] for tick in ticks]
            return _places(x, axis, sort, None if numbers is None else numbers[ticks], names, axis.at[ticks])
        if counts_up(x) and axis.has_categories:  # only some of the points have a label
            names = [axis.names[tick] if abs(shift) < 0.5 else "" for tick, shift in zip(ticks, shifts, strict=True)]
            numbers = None if numbers is None else _in_between(x, axis.at, numbers)
            return _places(x, axis, "other" if numbers is None else sort, numbers, names, x)
    if by_legend and _meaning(tuple(legend))[0] == "word":
        return Places(x, axis, "word", None, legend, x)
    return Places(x, axis, "number", x, [], x)


def _places(x: np.ndarray, axis: PlotAxis, sort: Sort, numbers: Any, names: list[str], slots: np.ndarray) -> Places:
    if sort == "date":
        sort, numbers = _periods(numbers)
    return Places(x, axis, sort, numbers, names, slots)


def _meaning(names: tuple[str, ...]) -> tuple[Sort, np.ndarray | None]:
    if None not in (numbers := [as_number(name) for name in names]):
        return "number", np.array(numbers, dtype=float)
    if None not in (days := [as_days(name) for name in names]):
        return "date", np.array(days, dtype=float)
    return "word" if all(any(map(str.isalpha, name)) for name in names) else "other", None


def counts_up(x: np.ndarray) -> bool:
    """Whether these go up in ones, from about 0 or 1."""
    x = np.unique(x)
    return bool(-0.51 <= x[0] <= 1.51 and np.allclose(np.diff(x), 1))


def _in_between(x: np.ndarray, at: np.ndarray, numbers: np.ndarray) -> np.ndarray | None:
    """The numbers at the places between the labels, if the labels grow evenly."""
    if len(at) < 2:
        return None
    slope = (numbers[-1] - numbers[0]) / (at[-1] - at[0])
    even = np.abs(numbers[0] + slope * (at - at[0]) - numbers).max() <= 0.25 * abs(slope)
    return numbers[0] + slope * (x - at[0]) if even else None


def _periods(days: np.ndarray) -> tuple[Sort, np.ndarray]:
    """Moves dates that end a month, quarter or year to its first day, and turns years into plain numbers."""
    if len(set(days.tolist())) < 2 or (days != days.round()).any() or np.abs(days).max() > 1e7:
        return "date", days
    dates = days.astype(int).astype("datetime64[D]")
    if ((after := (dates + 1).astype("datetime64[M]")) == dates + 1).all():
        months = next(span for span in (12, 3, 1) if not (after.astype(int) % span).any())
        dates = (after - months).astype("datetime64[D]")
    if ((years := dates.astype("datetime64[Y]")) == dates).all():
        return "number", years.astype(int) + 1970.0
    return "date", dates.astype(int).astype(float)


def alignments(mine: Places, want: Places, by_position: bool = False) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each way that the labels allow to put both series on one axis, as the student's x and the wanted x."""
    comparable = mine.numbers is not None and want.numbers is not None and mine.sort == want.sort
    paired = pair(mine.known_names, want.known_names) if mine.names and want.names and not comparable else {}
    if mine.numbers is not None and want.numbers is not None and (comparable or want.axis is None):
        yield mine.numbers, want.numbers
        if mine.names and want.names and set(mine.numbers.tolist()) == set(want.numbers.tolist()):
            return
    if paired:
        theirs = [paired.get(name, f"\0{name}") for name in mine.names]
        codes = {name: float(code) for code, name in enumerate(dict.fromkeys([*want.names, *theirs]))}
        if all(mine.names) and all(want.names):
            yield np.array([codes[name] for name in theirs]), np.array([codes[name] for name in want.names])
        if paired.keys() >= set(mine.names):
            return
    elif not comparable and (both := _same_ordinals(mine, want)):
        if not _contradict(mine, both[0], want, both[1]):
            yield both
        return
    # The labels cannot be compared, so only the order of the points is left to go by.
    if mine.sort == want.sort == "word" and (paired or not by_position):
        return
    if not comparable and (mine.names or (want.has_categories and (is_even(mine.x) or mine.sort == "date"))):
        yield from _by_rank(mine, want, paired)
    if paired:
        return
    unlabelled = want.axis is None or not (mine.only_labels_count or want.only_labels_count)
    if (unlabelled or by_position) and not (mine.numbers is mine.x and want.numbers is want.x):
        yield mine.x, want.x
    for first in (0, 1) if by_position else ():
        yield mine.x, np.arange(len(want.x), dtype=float) + first


def _same_ordinals(mine: Places, want: Places) -> tuple[np.ndarray, np.ndarray] | None:
    a, b = mine.ordinals, want.ordinals
    if a is None or b is None or set(a.tolist()) != set(b.tolist()) or len(set(b.tolist())) < len(set(want.slots)):
        return None
    return a, b


def _by_rank(mine: Places, want: Places, paired: dict[str, str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """From left to right or from least to greatest, unless the labels say otherwise."""
    for at in _ranks(mine):
        for wanted_at in _ranks(want):
            there = dict(zip(wanted_at.tolist(), want.names, strict=False))
            named = ((paired[name], rank) for name, rank in zip(mine.names, at, strict=False) if name in paired)
            fits = at.max() == wanted_at.max() and all(there[rank] in ("", name) for name, rank in named)
            if fits and not _contradict(mine, at, want, wanted_at):
                yield at, wanted_at


def _contradict(mine: Places, at: np.ndarray, want: Places, wanted_at: np.ndarray) -> bool:
    """Whether, with the points at these ranks, a label denies the date there, or one number stands at two ranks."""
    if "date" in (mine.sort, want.sort):
        return _denies_dates(mine, at, want, wanted_at) or _denies_dates(want, wanted_at, mine, at)
    a, b = mine.ordinals, want.ordinals
    if a is None or b is None or (counts_up(a) and counts_up(b)):  # "Group 1" may stand for 0
        return False
    shared = set(a.tolist()) & set(b.tolist())
    return any(set(at[a == number].tolist()) != set(wanted_at[b == number].tolist()) for number in shared)


def _denies_dates(labelled: Places, at: np.ndarray, dated: Places, dated_at: np.ndarray) -> bool:
    if dated.sort != "date" or dated.numbers is None or labelled.sort == "date":
        return False
    days, steps = dict(zip(dated_at.tolist(), dated.numbers.tolist(), strict=True)), np.diff(np.unique(dated.numbers))
    are_days = not (dated.numbers % 1).any()
    step = steps.min() if steps.size else 0
    # A week may be named by any of its days, a quarter by any of its months, and a time of day in any zone.
    shifts = range(-6, 7) if step == 7 else [0, 31, 62] if 89 <= step <= 92 else [0] if are_days else [-1, 0, 1]
    first = labelled.names[int(at.argmin())] if labelled.names else ""
    with_numbers = are_days and not re.fullmatch(r"\D*[01](\.0)?\D*", first)  # "Week 1" may count from the start
    return not all(
        may_name(name, [days[rank] + shift for shift in shifts], with_numbers)
        for name, rank in dict.fromkeys(zip(labelled.names, at.tolist(), strict=False))
    )


def _ranks(places: Places) -> list[np.ndarray]:
    orders = [places.slots] if places.numbers is None or not places.names else [places.slots, places.numbers]
    return [np.unique(order, return_inverse=True)[1].astype(float) for order in orders]


def is_even(x: np.ndarray) -> bool:
    steps = np.diff(np.unique(x))
    return bool(np.allclose(steps, steps[:1]))
