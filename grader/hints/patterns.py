"""Diagnoses of wrong values that need no known mistakes."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ..checks import Check, Fault
from ..checks.data import as_number, as_reals, as_sequence, describe, show
from ..checks.values import Close
from ..protocol.codec import Printed, Table
from ..protocol.failure import Failure
from .attempt import Attempt, Hint

Pairs = list[tuple[np.ndarray, np.ndarray]]  # the student's and the expected numbers of each case
Relation = tuple[str, Callable[[np.ndarray], Any], str]  # a name, what the student's answer would be, and the hint

LARGE = 100  # an argument or a length from which powers and factorials leave the range of floats
NEAR = 0.05
RELATIONS: list[Relation] = [
    ("reversed", np.flip, "The values are right, but in the opposite order."),
    ("complement", lambda y: 1 - y, "Your answer is always 1 minus the right one: you have the opposite event."),
    ("square", np.square, "Your answer is always the square of the right one. Is a square root missing?"),
    ("root", np.sqrt, "Your answer is always the square root of the right one. Is there a root too many?"),
    ("logarithm", np.log, "Your answer is always the logarithm of the right one: leave log space at the end."),
    ("negated", np.negative, "Your answer has the right size but the wrong sign. Is a subtraction turned round?"),
    ("reciprocal", lambda y: 1 / y, "Your answer is always 1 over the right one. Is a division upside down?"),
    ("sorted", lambda y: np.sort(y, axis=None), "The values are right, but sorted. Keep the order of the input."),
    ("cumulative", np.cumsum, "Your values are running totals of the right ones. Is a sum never set back to 0?"),
]
PIECES: list[Relation] = [
    ("transposed", np.transpose, "Your rows and columns are the wrong way round."),
    ("flattened", np.ravel, "Your values are right, but all in one row. Keep each row apart."),
    ("last_only", lambda y: y[-1], "You return only the last value. Collect one in each turn of your loop."),
    ("first_only", lambda y: y[0], "You return only the first value. Is the `return` inside a loop?"),
    ("last_missing", lambda y: y[:-1], "Your last value is missing. Where does your code stop, or lose it?"),
    ("first_missing", lambda y: y[1:], "Your first value is missing. Where does your code start, or lose it?"),
]


def diagnose(attempt: Attempt) -> Hint | None:
    if attempt.kinds == {"none"}:
        if isinstance(attempt.got(attempt.failing[0]), Printed):
            return "prints", "Your function prints its result but returns None. The checks see only what it returns."
        return "none", "Your function returns None. Does every path through it end in a `return`?"
    if attempt.kinds == {"shape"}:
        return _shape(attempt)
    if attempt.kinds == {"keys"} and (hint := _labels(attempt)):
        return hint
    return _unchanged(attempt) or _not_finite(attempt) or _relation(attempt)


def _shape(attempt: Attempt) -> Hint | None:
    values = [(attempt.got(check), attempt.want(check)) for check in attempt.failing]
    arrays = [(as_reals(got), as_reals(want)) for got, want in values]
    pairs = [(a, b) for a, b in arrays if a is not None and b is not None and b.ndim and b.size]
    # If other cases pass, the piece is lost only on some inputs, and not by where a loop starts or stops.
    is_always = len(pairs) == len(values) and all(
        attempt.fault(it) or it.edge or _is_short(attempt.want(it)) for it in attempt.cases
    )
    for name, change, hint in PIECES if is_always else []:
        if all(_close(a, change(b)) or _close(a, [change(b)]) for a, b in pairs):
            return name, hint
    if all(isinstance(it, Table | dict) for it in values[0]):  # the labels match, so the fault is in an entry
        return None
    sizes = [(_sizes(got), _sizes(want)) for got, want in values]
    if any(mine and right and len(mine) == len(right) for mine, right in sizes):  # the form is right
        return _length(sizes)
    mine, right = map(describe, values[0])
    right = "a sequence" if _sizes(values[0][1]) == (0,) else right  # which is empty only in this case
    return ("shape", f"Check the form of your answer: it is {mine}, and should be {right}.") if mine != right else None


def _sizes(value: Any) -> tuple[int, ...]:
    """The length of a sequence, then those of its rows if they are all alike. Empty for any other value."""
    if (items := as_sequence(value)) is None:
        return ()
    if isinstance(value, Table) and value.columns is not None:
        return len(value.index), len(value.columns)
    return (len(items),) if (array := as_reals(value)) is None else array.shape


def _is_short(value: Any) -> bool:
    return sum(_sizes(value)) < 2


def _length(sizes: list[tuple[tuple[int, ...], tuple[int, ...]]]) -> Hint | None:
    """A hint if every answer has too many values, or every one too few. It does not say why, which is not known."""
    gaps = [mine - right for pair in sizes for mine, right in zip(*pair, strict=False) if mine != right]
    if not gaps or min(gaps) < 0 < max(gaps):
        return None
    word, question = ("many", "Which should not be there") if gaps[0] > 0 else ("few", "Which are missing")
    return "length", f"Your answer has too {word} values. {question}, and where does your code decide that?"


def _labels(attempt: Attempt) -> Hint | None:
    for check in attempt.failing:
        values = (attempt.got(check), attempt.want(check))
        mine, right = (as_reals(list(it.values()) if isinstance(it, dict) else it) for it in values)
        if not isinstance(values[0], Table | dict) or mine is None or right is None or not _close(mine, right):
            return None
    return "labels", "Your numbers are right, but their labels are not. Check the names that the task asks for."


def _unchanged(attempt: Attempt) -> Hint | None:
    """Whether attributes still hold what the constructor was given, where a method should have changed them."""
    plan = attempt.question.plan
    used = {plan[entry.target].on for entry in plan if entry.do == "call"}  # objects whose methods are called
    for step in (step for check in attempt.failing for step in check.steps):
        number, given = as_number(attempt.answers[step]), map(as_number, attempt.arguments(step))
        if plan[step].do != "attr" or plan[step].on not in used or number is None or number not in given:
            return None
    return "state_not_kept", (
        "The object still holds what it started with. A method must store its result in the attributes, through "
        "`self`: a local variable, a returned value or a new object leaves them as they were."
    )


def _not_finite(attempt: Attempt) -> Hint | None:
    def broke(check: Check, fault: Fault) -> bool:
        if isinstance(value := attempt.got(check), Failure):
            return "ArithmeticError" in value.types or bool(re.search("math domain|expected a positive", value.message))
        return fault.kind == "nan"

    def size(check: Check) -> float:
        values = [value for step in check.steps for value in attempt.arguments(step)]
        sizes = (as_number(it) or 0 if (items := as_sequence(it)) is None else len(items) for it in values)
        return max(map(abs, sizes), default=0)

    if not all(broke(*pair) for pair in attempt.faults):
        return None
    if all(size(check) >= LARGE for check in attempt.failing):
        return "overflow", (
            "This breaks down at large sizes, where powers, products and factorials overflow or round to 0. "
            "Does every factor stay in logarithms until the very end?"
        )
    if len(attempt.faults) < len(attempt.cases):
        return "nan", "On some inputs your arithmetic meets something undefined, such as log(0), 0 * inf or 0 / 0."
    return None


def _relation(attempt: Attempt) -> Hint | None:
    cases = [case for case in attempt.cases if isinstance(case, Close) and not case.edge]
    if not any(map(attempt.fault, cases)) or any(isinstance(attempt.got(case), Failure) for case in cases):
        return None
    mine, right = {show(attempt.got(case)) for case in cases}, {show(attempt.want(case)) for case in cases}
    if len(mine) == 1 and len(right) >= 3:
        return "constant", "Your answer is the same whatever the arguments. Does it use them, or a worked case's?"
    pairs = [pair for case in cases if (pair := _numbers(case, attempt))]
    # One number fits many explanations by chance.
    if len(pairs) < len(cases) or (len(right) < 2 and pairs[0][1].size < 3):
        return None
    if all(_close(a, b) for a, b in pairs):  # too near for any relation to explain
        return None
    for name, change, hint in RELATIONS:
        if all(_close(a, change(b)) for a, b in pairs):
            swapped = name == "reversed" and all(b.size == 2 for _, b in pairs)
            return ("swapped", "Your two values are right, but swapped.") if swapped else (name, hint)
    if all(b.size > 1 and _close(b.sum(), 1) and _close(a / a.sum(), b) for a, b in pairs):
        return "not_normalised", "Your values are in the right proportions, but they do not sum to 1."
    # A factor or a small error may hold only at the sizes that the cases have, and the example would then belie it.
    if attempt.smaller and isinstance(small := attempt.smaller.failing[0], Close):
        pairs += filter(None, [_numbers(small, attempt.smaller)])
    return _distorted(pairs) or _approximate(pairs, sum(bool(attempt.fault(case)) for case in cases))


def _distorted(pairs: Pairs) -> Hint | None:
    got, want = (np.concatenate([pair[side].ravel() for pair in pairs]) for side in (0, 1))
    if len(np.unique(want[want != 0])) >= 3:
        largest = np.abs(want).argmax()
        factor, offset = got[largest] / want[largest], got[largest] - want[largest]
        if factor and _close(got, want * factor):
            return "factor", f"Your answer is always {factor:.6g} times the right one. Where does that come from?"
        if _close(got, want + offset):
            return "offset", f"Your answer is always {abs(offset):.6g} too {'high' if offset > 0 else 'low'}."
    if got.any() and any(_close(got, want.round(digits)) for digits in range(1, 13)):
        return "rounded", "Your answer is rounded. Return it in full, and round only when you print."
    return None


def _approximate(pairs: Pairs, failing: int) -> Hint | None:
    error = np.max([np.abs(a - b).max() / np.abs(b).max() for a, b in pairs])
    if failing < 3 or not error <= NEAR:
        return None
    return "approximate", (
        f"Your answers are within {100 * error:.2g}% of the right ones, but the task asks for exact values. "
        "Look for an approximation, such as a grid, random samples or a rounded constant, or for a small missing term."
    )


def _numbers(check: Close, attempt: Attempt) -> tuple[np.ndarray, np.ndarray] | None:
    mine, right = map(as_reals, check.paired(attempt.got(check), attempt.want(check)) or (None, None))
    if mine is None or right is None or mine.shape != right.shape or not mine.size or not np.isfinite(right).all():
        return None
    return mine, right


def _close(first: Any, second: Any) -> bool:
    # The limit keeps one huge number from making all the others alike.
    slack = min(1e-12 * np.abs(np.nan_to_num(second, posinf=0, neginf=0)).max(initial=0), 1e-6)
    return np.shape(first) == np.shape(second) and bool(np.allclose(first, second, rtol=1e-6, atol=slack))
