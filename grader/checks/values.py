"""Checks of values and exceptions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, ClassVar

import numpy as np

from ..protocol.codec import Opaque, Printed, Table
from ..protocol.failure import Failure, FailureKind
from ..protocol.records import Record
from ..protocol.symbolic import FiniteSet, Matrix, Symbolic
from ..protocol.times import SECOND, Interval, Time
from ..result import Chart
from .align import Aligned, AlignOptions, Matched, align, match
from .base import Check, Fault, FaultKind, failed, trace
from .data import (
    HUGE,
    as_array,
    as_mapping,
    as_number,
    as_reals,
    as_sequence,
    describe,
    is_missing,
    out_of_list,
    show,
    squeezed,
)
from .freedom import Freedom, alternatives
from .labels import label, names_period, respelt, same_times
from .records import counted, without_timings
from .rows import pair_equal

ZERO = 1e-12  # no relative tolerance admits rounding where the answer is exactly 0
MOST_SOLUTIONS = 50  # that are each compared with each
CHOICES = set("ABCDEFGH")  # a variable that holds one of these answers a multiple-choice question, in either case


def wrong_shape(got: Any, expected: Any, where: str = "") -> Fault:
    kind: FaultKind = "none" if not where and (got is None or isinstance(got, Printed)) else "shape"
    return Fault(kind, f"Your answer{where} is {describe(got)}, where {describe(expected)} was expected.")


@dataclass
class Close(Check):
    """The same data as the solution's, in any container, with numbers right to a tolerance.

    Example::

        @question()
        def mean(nb, rng):
            yield Close(nb.mean(rng.normal(size=5)), rel=1e-3)
    """

    rel: float = 1e-6
    abs: float = 0.0
    of_largest: float = 0.0  # entries also pass within this share of the largest one
    sparse: bool = False  # a mapping may leave out its zeros
    ordered: bool | None = None  # whether order counts; by default it does in a list or array, and not in a table
    antiderivative: str = ""  # a symbol's name: the expression may differ by anything that does not depend on it
    squeeze: bool | None = None  # axes of length 1 do not count, and a dict by 0, 1, 2 stands for a list
    remove_o: bool = False  # a series may not keep its O term, unless the solution's does
    unlabelled: bool = False  # a table's values in its order stand for it, even if its labels are names
    free: Freedom = ""  # what is arbitrary in the answer, such as the signs of its "columns"

    def judge(self, got: Any, expected: Any) -> Fault | None:
        fault = self._judge(got, expected)
        others = alternatives(got, expected, self.free) if fault else ()
        return fault if all(self._judge(it, expected) for it in others) else None

    def _judge(self, got: Any, expected: Any) -> Fault | None:
        if self.of_variable and isinstance(got, str) and isinstance(expected, str) and expected.upper() in CHOICES:
            got = expected if got.strip().upper() == expected.upper() else got
        fault = self._compare(got, expected, "", 0.0)
        if not fault or not self.squeeze or fault.kind != "shape":
            return fault
        # A table of one entry keeps its label, and an array of one position or count is meant as a collection.
        is_float = isinstance(expected, np.ndarray) and expected.dtype.kind == "f"
        if is_float or as_sequence(squeezed(expected)) is not None:
            expected = squeezed(expected)
        if isinstance(got, dict) and got.keys() == set(range(len(got))) and as_sequence(expected) is not None:
            got = [got[place] for place in range(len(got))]
        got = squeezed(got if as_sequence(expected) is not None else out_of_list(got))
        again = self._compare(got, expected, "", 0.0)
        return fault if again and again.kind == "shape" else again

    def paired(self, got: Any, want: Any) -> tuple[Any, Any] | None:
        """Both values as lists in the order in which `judge` compares them. None if their labels or order are wrong."""
        found = self._align(got := self._in_form_of(_pairs_as(got, want), want), want)
        if isinstance(found, Fault) or (found and not found.in_order):
            return None
        if found:
            got, want = (
                it[0] if found.headings is None else list(zip(*it, strict=True)) for it in (found.got, found.want)
            )
        is_nested = isinstance(want, list | tuple) and any(isinstance(item, Table | dict) for item in want)
        if not is_nested or not isinstance(got, list | tuple) or len(got) != len(want):
            return got, want
        pairs = [pair for items in zip(got, want, strict=True) if (pair := self._inner.paired(*items))]
        return ([it[0] for it in pairs], [it[1] for it in pairs]) if len(pairs) == len(want) else None

    def _in_form_of(self, got: Any, want: Any) -> Any:
        """The answer in the solution's sort of container. A set stands for a sequence only if order does not count."""
        if isinstance(got, set) and self.ordered is False and (isinstance(want, dict) or as_sequence(want) is not None):
            got = _pairs_as(sorted(got, key=show), want)  # sorted, so that every run reports the same fault
        is_free = isinstance(want, set) or (self.ordered is False and isinstance(want, list | tuple))
        if is_free and want and all(isinstance(it, set | frozenset) for it in want):
            members = got if isinstance(got, set) else as_sequence(got)
            return got if members is None else [_as_set(it) for it in members]
        return got

    @property
    def _inner(self) -> "Close":
        """The check for the members of a collection. `ordered=False` applies only to the outermost level."""
        return replace(self, ordered=None) if self.ordered is False else self

    @property
    def _options(self) -> AlignOptions:
        def agree(given: list[Any], wanted: list[Any]) -> bool:
            return len(given) == len(wanted) and not any(self._inner.wrong_cells(given, wanted, str))

        return AlignOptions(self.ordered, self.sparse, self._allowed, agree, self.unlabelled)

    def _align(self, got: Any, want: Any, where: str = "") -> Aligned | Fault | None:
        with np.errstate(all="ignore"):
            return align(got, want, self._options, where)

    def matched(self, got: Table | dict[Any, Any], want: Table | dict[Any, Any]) -> Matched:
        """The rows and columns of two tables, paired as `judge` pairs them."""
        with np.errstate(all="ignore"):
            return match(got, want, self._options)

    def _compare(self, got: Any, want: Any, path: str, slack: float) -> Fault | None:
        where = f" at {path}" if path else ""
        if is_missing(got) and is_missing(want):
            return None
        if isinstance(want := without_timings(want), Record):
            return self._record(got, want, path, where)
        got, want = (set(it) if isinstance(it, frozenset) else it for it in (got, want))
        if isinstance(got, bytes) and isinstance(want, list):  # a bytearray, which released keys hold as a list
            got = list(got)
        if isinstance(got, Time) or isinstance(want, Time):
            return self._times(got, want, where)
        if isinstance(got, Symbolic) or isinstance(want, Symbolic):
            return self._formulas(got, want, where)
        if isinstance(got, Matrix) or isinstance(want, Matrix):
            want = _flattened(want)
            # Keys that were released with a matrix of numbers hold all its entries in one plain list.
            got = _flattened(got, always=type(want) is list and all(type(it) in (int, float) for it in want))
        if isinstance(got, dict) and isinstance(want, dict) and any(map(_is_formula, want)):  # as eigenvals() gives
            return self._solutions(list(got.items()), list(want.items()), path, where)
        if (roots := _roots(want)) and _is_plain_list(got):
            want = roots
        elif (roots := _roots(got)) and _is_plain_list(want):
            got = list(roots)  # whether its order counts is up to the question
        got = _pairs_as(got, want)
        if self._are_solutions(got, want):
            return self._solutions(list(got), list(want), path, where)
        if found := self._align(got := self._in_form_of(got, want), want, where):
            return found if isinstance(found, Fault) else self._entries(found, path, where, isinstance(want, dict))
        if (wanted := as_array(want)) is not None and (array := as_array(got)) is not None:
            if array.shape != wanted.shape and (array.size or wanted.size):
                return wrong_shape(got, want, where)
            if isinstance(want, int | Fraction) and not -HUGE < want < HUGE:
                return None if self._huge(got, want) else _differs(got, want, where)
            # Huge entries of a list may be exact, so each is compared on its own.
            if isinstance(want, np.ndarray | float | complex) or not (np.abs(wanted) >= HUGE).any() or self.of_largest:
                fault = self._numbers(array.reshape(wanted.shape), wanted, path, slack)
                return _differs(got, want, where) if fault and isinstance(want, bool) else fault
        if (items := as_sequence(want)) is not None:
            if (given := as_sequence(got)) is None or len(given) != len(items):
                return wrong_shape(got, want, where)
            faults = (self._compare(given[i], items[i], f"{path}[{i}]", 0.0) for i in range(len(items)))
            return next(filter(None, faults), None)
        if isinstance(want, set):
            return self._set(got, want, where)
        got, want = (None if isinstance(value, Printed) else value for value in (got, want))
        if isinstance(got, Interval) or isinstance(want, Interval):
            return None if respelt([label(got)], [label(want)]) == [label(want)] else _differs(got, want, where)
        if where and is_missing(got) != is_missing(want):
            return _differs(got, want, where)
        if type(got) is not type(want) or isinstance(want, Opaque):
            return wrong_shape(got, want, where)
        return None if got == want else _differs(got, want, where)

    def _record(self, got: Any, want: Record, path: str, where: str) -> Fault | None:
        """Parts that only the student's object has do no harm."""
        if (parts := as_mapping(got)) is None or (isinstance(got, Record) and got.kind != want.kind):
            return wrong_shape(got, want, where)
        for name, mine, right, size in counted(parts, want):
            if mine is None and right is not None:
                return Fault("keys", f"Your answer{where} has nothing at .{name}.")
            check = replace(self, ordered=None, abs=max(self.abs, self.rel * size))
            if fault := check._compare(mine, right, f"{path}.{name}", 0.0):
                return fault
        return None

    def _formulas(self, got: Any, want: Any, where: str) -> Fault | None:
        from .formulas import as_symbolic, compare, compare_antiderivatives, solved_sides

        mine, theirs = (it if isinstance(it, Symbolic) else as_number(it) for it in (got, want))
        if mine is None or theirs is None:
            return wrong_shape(got, want, where)
        if isinstance(mine, Symbolic) and isinstance(theirs, Symbolic):
            mine, theirs = solved_sides(mine, theirs)
        if self.remove_o and _has_o_term(mine) and not _has_o_term(theirs):
            return Fault("shape", f"Your answer{where} still has its O term, which .removeO() takes away.")
        if self.antiderivative:
            return compare_antiderivatives(as_symbolic(mine), as_symbolic(theirs), self.antiderivative, self.rel, where)
        return compare(as_symbolic(mine), as_symbolic(theirs), self.rel, self.abs, where)

    def _are_solutions(self, got: Any, want: Any) -> bool:
        """Whether both are collections in no order that came from SymPy, as the solutions of an equation do."""
        if not all(isinstance(it, list | tuple | set) for it in (got, want)) or len(want) > MOST_SOLUTIONS:
            return False
        if isinstance(got, FiniteSet) or isinstance(want, FiniteSet):
            return True
        by_symbol = all(isinstance(it, dict) and any(isinstance(key, Symbolic) for key in it) for it in want)
        return (self.ordered is False or isinstance(want, set) or by_symbol) and _is_symbolic([want, got])

    def _solutions(self, got: list[Any], want: list[Any], path: str, where: str) -> Fault | None:
        if len(got) != len(want):
            return wrong_shape(got, want, where)
        for right in want:
            same = (at for at, mine in enumerate(got) if not self._inner._compare(mine, right, path, 0.0))
            if (at := next(same, None)) is None:
                return Fault("members", f"Your answer{where} lacks {show(right, 120)}.")
            del got[at]
        return None

    def _huge(self, got: Any, want: Any) -> bool:
        try:
            gap = abs(Fraction(got.item() if isinstance(got, np.ndarray) else got) - want)
        except (TypeError, ValueError, OverflowError):  # complex, NaN or infinite
            return False
        return gap <= max(Fraction(self.rel) * abs(want), Fraction(self.abs))

    def _set(self, got: Any, want: set[Any], where: str) -> Fault | None:
        """Compares with a set. Unlike `SameSet`, it gives numbers their tolerance and fails a list with repeats."""
        members = got if isinstance(got, set | dict) else as_sequence(got)
        if fault := SameSet(None).judge(got, want):
            is_near = members is not None and not replace(self, ordered=False).judge(list(members), list(want))
            return None if is_near else fault
        is_repeated = len(members) > len(want) and not isinstance(got, set)
        return Fault("members", f"Your answer{where} holds a member more than once.") if is_repeated else None

    def _times(self, got: Any, want: Any, where: str) -> Fault | None:
        if isinstance(got, Time) and type(want) is int and got.ns == want:  # as released keys may hold arrays of times
            return None
        is_year = not where and any(type(it) is int and 1000 <= it <= 9999 for it in (got, want))
        mine, theirs = (str(it) if is_year and type(it) is int else it for it in (got, want))
        [given], [wanted] = same_times([mine], [theirs])
        if names_period(given, wanted) or names_period(wanted, given):
            return None
        if not isinstance(given, Time) or not isinstance(wanted, Time) or given.kind != wanted.kind:
            is_value = (where and is_missing(got)) or is_missing(want) or isinstance(want, str)
            return _differs(got, want, where) if is_value else wrong_shape(got, want, where)
        allowed = max(self.rel * abs(wanted.ns), self.abs * SECOND) if wanted.kind == "duration" else 0
        return None if abs(given.ns - wanted.ns) <= allowed else _differs(got, want, where)

    def _entries(self, found: Aligned, path: str, where: str, is_mapping: bool) -> Fault | None:
        check = self if is_mapping else self._inner
        starts = [path] if found.headings is None else [f"{path}[{show(it, 80)}]" for it in found.headings]
        for start, given, wanted in zip(starts, found.got, found.want, strict=True):
            places = partial(_place, start, found.rows)
            for row in range(len(wanted)):  # text that stands for a time has been read by now
                if isinstance(wanted[row], Time) and isinstance(given[row], str):
                    return wrong_shape(given[row], wanted[row], f" at {places(row)}")
            for _, fault in check.wrong_cells(given, wanted, places):
                return fault
        if found.in_order:
            return None
        return Fault("order", f"Your answer{where} has the right entries in the wrong order.")

    def wrong_cells(
        self, given: list[Any], wanted: list[Any], place: Callable[[int], str]
    ) -> Iterator[tuple[int, Fault]]:
        """The row and the fault of each wrong entry. Plain numbers and text are compared first, as that is quick."""
        got, want = (np.array([it if _is_plain(it) else np.nan for it in side], float) for side in (given, wanted))
        slack = self.of_largest and self.of_largest * max((abs(as_number(it) or 0) for it in wanted), default=0)
        for row in np.flatnonzero(~(np.abs(got - want) <= self._allowed(want))).tolist():
            mine, right = given[row], wanted[row]
            is_same = isinstance(right, str | Time) and type(mine) is type(right) and mine == right
            if is_same or (is_missing(mine) and is_missing(right)):
                continue
            if fault := self._compare(mine, right, place(row), slack):
                yield row, fault

    def _allowed(self, want: np.ndarray, slack: float = 0.0) -> np.ndarray:
        size = np.where(np.isfinite(want), np.abs(want), 0)
        slack = max(slack, self.abs, self.of_largest * size.max(initial=0))
        return np.maximum(self.rel * size, np.where((want == 0) & (self.rel > 0), max(slack, ZERO), slack))

    def _numbers(self, got: np.ndarray, want: np.ndarray, path: str, slack: float) -> Fault | None:
        right = (np.abs(got - want) <= self._allowed(want, slack)) | (got == want) | (np.isnan(got) & np.isnan(want))
        if right.all():
            return None
        worst = np.unravel_index(np.where(right, -1, np.nan_to_num(np.abs(got - want), nan=np.inf)).argmax(), got.shape)
        path += "".join(f"[{i}]" for i in worst)
        where = f" at {path}" if path else ""
        reason = f"Your answer{where} is {_plain(got[worst])}, but should be {_plain(want[worst])}."
        if got.size > 1:
            reason += f" Wrong entries: {(~right).sum():,} of {got.size:,}."
        return Fault("value" if np.isfinite(got).all() else "nan", reason)

    def arranged(self, expected: Any, got: Any) -> Any:
        found = None if self.ordered else self._align(got, expected)
        if not isinstance(found, Aligned):
            return expected
        order = np.argsort(found.places).tolist()
        if isinstance(expected, dict) and len(order) == len(expected):
            return dict(map(list(expected.items()).__getitem__, order))
        if isinstance(expected, Table) and len(order) == len(expected.index):
            index, *values = ([column[row] for row in order] for column in [expected.index, *expected.values])
            return replace(expected, index=index, values=values)
        return expected

    def chart(self, got: Any, expected: Any) -> Chart | None:
        if isinstance(expected, dict) or not (pair := self.paired(got, expected)):
            return None
        mine, want = map(as_reals, pair)
        if mine is None or want is None or mine.ndim != 1 or want.ndim != 1 or want.size < 4:
            return None
        style = "line" if want.size > 25 else "points"
        traces = [trace(role, style, np.arange(y.size), y) for role, y in [("expected", want), ("yours", mine)]]
        return Chart(caption="Your values over the expected ones", x_label="position", traces=traces)


def _pairs_as(got: Any, want: Any) -> Any:
    """The answer in the solution's form, if one holds numbers by label and the other as pairs, like `most_common()`."""

    def by_label(value: Any) -> dict[Any, Any] | None:
        mapping = as_mapping(value)
        return mapping if mapping and all(as_number(it) is not None for it in mapping.values()) else None

    def from_pairs(value: Any) -> dict[Any, Any] | None:
        if type(value) not in (list, tuple) or not all(type(it) in (list, tuple) and len(it) == 2 for it in value):
            return None
        mapping = {key: item for key, item in value if isinstance(key, str | int | Time)}
        return by_label(mapping) if len(mapping) == len(value) else None

    if isinstance(got, Table | dict) and from_pairs(want) and (mapping := by_label(got)):
        return list(mapping.items())
    return (isinstance(want, Table | dict) and by_label(want) and from_pairs(got)) or got


def _roots(value: Any) -> FiniteSet | None:
    """The values of the one unknown in what `solve(..., dict=True)` returns. None for anything else."""
    if not isinstance(value, list | tuple) or not all(isinstance(it, dict) and len(it) == 1 for it in value):
        return None
    unknowns = {key.symbol if isinstance(key, Symbolic) else "" for it in value for key in it}
    return FiniteSet(root for it in value for root in it.values()) if len(unknowns) == 1 and all(unknowns) else None


def _is_plain_list(value: Any) -> bool:
    return isinstance(value, list | tuple | set) and not any(isinstance(it, dict) for it in value)


def _as_set(value: Any) -> Any:
    """A sequence without repeats as a set, such as one of a graph's components. Other values stay as they are."""
    items = as_sequence(value)
    members = set() if items is None else set(map(label, items))
    return members if items is not None and len(members) == len(items) else value


def _flattened(value: Any, always: bool = False) -> Any:
    """The entries of a matrix with a single row or column, or `always` of any matrix. Other values stay as they are."""
    rows = [] if isinstance(value, Table) or as_sequence(value) is None else list(map(as_sequence, value))
    if not rows or any(row is None for row in rows):
        return value
    is_vector = len(rows) == 1 or all(len(row) == 1 for row in rows)
    return Matrix(entry for row in rows for entry in row) if always or is_vector else value


def _has_o_term(value: Any) -> bool:
    return isinstance(value, Symbolic) and any(head == "Order" for head, _, _ in value.nodes)


def _is_formula(value: Any) -> bool:
    """Whether it is an expression that can be written in several ways, unlike a single symbol."""
    return isinstance(value, Symbolic) and not value.symbol


def _is_symbolic(value: Any) -> bool:
    if isinstance(value, list | tuple | set | dict):
        return any(map(_is_symbolic, value.items() if isinstance(value, dict) else value))
    return isinstance(value, Symbolic)


def _is_plain(value: Any) -> bool:
    return type(value) in (float, bool) or (type(value) is int and abs(value) < HUGE)


def _place(start: str, rows: list[Any], row: int) -> str:
    return f"{start}[{show(rows[row], 80)}]"


def _differs(got: Any, want: Any, where: str) -> Fault:
    return Fault("value", f"Your answer{where} is {show(got, 80)}, but should be {show(want, 80)}.")


def _plain(number: Any) -> str:
    return show(number).removesuffix(".0")


@dataclass
class Equal(Close):
    """Exactly the solution's value: for counts, truth values and text.

    Example::

        @question()
        def count_words(nb):
            yield Equal(nb.count_words("to be or not"))
    """

    rel: float = 0.0


@dataclass
class SameSet(Check):
    """The same members as the solution's, in any collection and any order.

    Example::

        @question()
        def divisors(nb):
            yield SameSet(nb.divisors(12))
    """

    def judge(self, got: Any, expected: Any) -> Fault | None:
        mine, theirs = _members(got, expected), _members(expected, expected)
        if mine is None or theirs is None:
            return wrong_shape(got, set())
        if any(map(_is_formula, theirs)):
            return Close(None).judge(FiniteSet(dict.fromkeys(mine)), FiniteSet(dict.fromkeys(theirs)))
        given, wanted = map(set, same_times(mine, theirs))
        missing, extra = (sorted(map(_name, group))[:12] for group in (wanted - given, given - wanted))
        if not missing and not extra:
            return None
        found = [(title, names) for title, names in [("Missing", missing), ("Not expected", extra)] if names]
        reason = " ".join(f"{title}: {', '.join(f'`{name}`' for name in names)}." for title, names in found)
        return Fault("members", reason, {name: title.lower() for title, names in found for name in names})


def _members(value: Any, expected: Any) -> list[Any] | None:
    """The members of a collection, as labels. A DataFrame's are its rows, with the columns in the expected order."""
    if isinstance(value, Table) and isinstance(expected, Table) and value.columns and expected.columns:
        places = pair_equal(*([label(name) for name in it.columns or []] for it in (value, expected)))
        if len(places) == len(value.columns):
            value = replace(value, values=[value.values[place] for place in places.values()])
    items = value if isinstance(value, set | dict) else as_sequence(value)
    return None if items is None else [label(item) for item in items]


def _name(member: Any) -> str:
    return member[:60] if isinstance(member, str) else show(member, 60)


@dataclass
class Raises(Check):
    """The call raises the exception that the solution raises, or a subclass of it.

    Example::

        @question()
        def empty_mean(nb):
            yield Raises(nb.mean([]))
    """

    takes_errors: ClassVar[bool] = True

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not isinstance(expected, Failure) or expected.kind is not FailureKind.RAISED:
            return Fault("value", "The solution raises no exception here.")
        if not isinstance(got, Failure):
            return Fault("value", f"The call returned, where it should raise {expected.exception}.")
        unwritten = got.exception == "NotImplementedError" != expected.exception
        return None if expected.exception in got.types and not unwritten else failed(got)

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        return Close(None).alike(got, other, expected)

    def show_expected(self, expected: Any) -> str:
        return f"raises {expected.exception}"
