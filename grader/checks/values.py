"""Checks of values and exceptions."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from bayesgrade.checks.base import Check, Fault, failed, trace
from bayesgrade.checks.data import as_array, as_mapping, as_number, as_reals, as_sequence, describe, show
from bayesgrade.kernel.inside.codec import Failure, Opaque, Printed, Table
from bayesgrade.result import Chart

ZERO = 1e-12  # no relative tolerance admits rounding where the answer is exactly 0
HUGE = 2**53  # from here on, floats cannot tell whole numbers apart


def wrong_shape(got: Any, expected: Any, where: str = "") -> Fault:
    kind = "none" if not where and (got is None or isinstance(got, Printed)) else "shape"
    return Fault(kind, f"Your answer{where} is {describe(got)}, where {describe(expected)} was expected.")


@dataclass
class Close(Check):
    """The same data as the solution's, in any container, with numbers right to a tolerance."""

    rel: float = 1e-6
    abs: float = 0.0
    of_largest: float = 0.0  # entries also pass within this share of the largest one
    sparse: bool = False  # a mapping may leave out its zeros

    def judge(self, got: Any, expected: Any) -> Fault | None:
        return self._compare(got, expected, "", 0.0)

    def _compare(self, got: Any, want: Any, path: str, slack: float) -> Fault | None:
        where = f" at {path}" if path else ""
        if isinstance(want, Table) and want.columns is not None and isinstance(got, Table | dict):
            return self._mappings(got, want, path)
        labelled = isinstance(want, Table) and want.index != list(range(len(want.index)))
        if isinstance(want, dict) or (labelled and as_mapping(want) and isinstance(got, Table | dict)):
            return self._mappings(got, want, path)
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
            return SameSet(None).judge(got, want)
        got, want = (None if isinstance(value, Printed) else value for value in (got, want))
        if type(got) is not type(want) or isinstance(want, Opaque):
            return wrong_shape(got, want, where)
        return None if got == want else _differs(got, want, where)

    def _huge(self, got: Any, want: Any) -> bool:
        try:
            gap = abs(Fraction(got.item() if isinstance(got, np.ndarray) else got) - want)
        except (TypeError, ValueError, OverflowError):  # complex, NaN or infinite
            return False
        return gap <= max(Fraction(self.rel) * abs(want), Fraction(self.abs))

    def _mappings(self, got: Any, want: Any, path: str) -> Fault | None:
        given, wanted = as_mapping(got), as_mapping(want)
        if given is None or wanted is None:
            return wrong_shape(got, want, f" at {path}" if path else "")
        if self.sparse:
            given, wanted = dict.fromkeys(wanted, 0.0) | given, wanted | self._zeros(given, wanted)
        if extra := [key for key in given if key not in wanted]:
            example = f" Keys look like {show(next(iter(wanted)), 80)}." if wanted else ""
            return Fault("keys", f"Your answer has the key {show(extra[0], 80)}, which does not belong.{example}")
        if missing := [key for key in wanted if key not in given]:
            return Fault("keys", f"Your answer lacks the key {show(missing[0], 80)}.")
        slack = self.of_largest * max((abs(as_number(value) or 0) for value in wanted.values()), default=0)
        faults = (self._compare(given[key], wanted[key], f"{path}[{show(key, 80)}]", slack) for key in wanted)
        return next(filter(None, faults), None)

    @staticmethod
    def _zeros(given: dict[Any, Any], wanted: dict[Any, Any]) -> dict[Any, float]:
        """Zeros that the solution left out."""
        return {key: 0.0 for key, value in given.items() if key not in wanted and as_number(value) == 0}

    def _numbers(self, got: np.ndarray, want: np.ndarray, path: str, slack: float) -> Fault | None:
        size = np.where(np.isfinite(want), np.abs(want), 0)
        slack = max(slack, self.abs, self.of_largest * size.max(initial=0))
        allowed = np.maximum(self.rel * size, np.where((want == 0) & (self.rel > 0), max(slack, ZERO), slack))
        right = (np.abs(got - want) <= allowed) | (got == want) | (np.isnan(got) & np.isnan(want))
        if right.all():
            return None
        worst = np.unravel_index(np.where(right, -1, np.nan_to_num(np.abs(got - want), nan=np.inf)).argmax(), got.shape)
        path += "".join(f"[{i}]" for i in worst)
        where = f" at {path}" if path else ""
        reason = f"Your answer{where} is {_plain(got[worst])}, but should be {_plain(want[worst])}."
        if got.size > 1:
            reason += f" Wrong entries: {(~right).sum():,} of {got.size:,}."
        return Fault("value" if np.isfinite(got).all() else "nan", reason)

    def chart(self, got: Any, expected: Any) -> Chart | None:
        mine, want = as_reals(got), as_reals(expected)
        if mine is None or want is None or mine.ndim != 1 or want.ndim != 1 or want.size < 4:
            return None
        style = "line" if want.size > 25 else "points"
        traces = [trace(role, style, np.arange(y.size), y) for role, y in [("expected", want), ("yours", mine)]]
        return Chart(caption="Your values over the expected ones", x_label="position", traces=traces)


def _differs(got: Any, want: Any, where: str) -> Fault:
    return Fault("value", f"Your answer{where} is {show(got, 80)}, but should be {show(want, 80)}.")


def _plain(number: Any) -> str:
    return show(number).removesuffix(".0")


@dataclass
class Equal(Close):
    """Exactly the solution's value: for counts, truth values and text."""

    rel: float = 0.0


@dataclass
class SameSet(Check):
    """The same members as the solution's, in any collection and any order."""

    def judge(self, got: Any, expected: Any) -> Fault | None:
        given, wanted = _members(got), _members(expected)
        if given is None or wanted is None:
            return wrong_shape(got, set())
        missing, extra = (sorted(map(_name, group))[:12] for group in (wanted - given, given - wanted))
        if not missing and not extra:
            return None
        found = [(label, names) for label, names in [("Missing", missing), ("Not expected", extra)] if names]
        reason = " ".join(f"{label}: {', '.join(f'`{name}`' for name in names)}." for label, names in found)
        return Fault("members", reason, {name: label.lower() for label, names in found for name in names})


def _members(value: Any) -> set[Any] | None:
    items = value if isinstance(value, set | dict) else as_sequence(value)
    try:
        return None if items is None else {tuple(item) if as_sequence(item) is not None else item for item in items}
    except TypeError:
        return None


def _name(member: Any) -> str:
    return member[:60] if isinstance(member, str) else show(member, 60)


@dataclass
class Raises(Check):
    """The call raises the exception that the solution raises, or a subclass of it."""

    takes_errors: ClassVar[bool] = True

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if not isinstance(expected, Failure) or expected.kind != "raised":
            return Fault("value", "The solution raises no exception here.")
        if not isinstance(got, Failure):
            return Fault("value", f"The call returned, where it should raise {expected.types[0]}.")
        unwritten = got.types[:1] == ["NotImplementedError"] != expected.types[:1]
        return None if expected.types[0] in got.types and not unwritten else failed(got)

    def alike(self, got: Any, other: Any, expected: Any) -> bool:
        return Close(None).alike(got, other, expected)

    def show_expected(self, expected: Any) -> str:
        return f"raises {expected.types[0]}"
