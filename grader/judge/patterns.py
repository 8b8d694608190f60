"""Diagnoses of wrong values that need no catalogue."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from bayesgrade.checks import Check, Fault
from bayesgrade.checks.data import as_array, as_mapping, as_reals, describe, show
from bayesgrade.checks.values import Close
from bayesgrade.exercise.key import QuestionKey
from bayesgrade.kernel.inside.codec import Failure, Printed

Pairs = list[tuple[np.ndarray, np.ndarray]]  # the student's and the expected numbers of each case

# A name, what the student's answer would be, and the hint.
RELATIONS: list[tuple[str, Callable[[np.ndarray], Any], str]] = [
    ("reversed", np.flip, "The values are right, but in the opposite order."),
    ("complement", lambda y: 1 - y, "Your answer is always 1 minus the right one: you have the opposite event."),
    ("square", np.square, "Your answer is always the square of the right one. Is a square root missing?"),
    ("root", np.sqrt, "Your answer is always the square root of the right one. Is there a root too many?"),
    ("logarithm", np.log, "Your answer is always the logarithm of the right one: leave log space at the end."),
    (
        "negated",
        np.negative,
        "Your answer has the right size but the wrong sign. Is a subtraction the wrong way round?",
    ),
    ("reciprocal", lambda y: 1 / y, "Your answer is always 1 over the right one. Is a division upside down?"),
]
KINDS = {
    "blank": "The call drew nothing. Draw with matplotlib inside the function, from the arguments that it is given.",
    "repeats": "Every call gives the same draws. Is the generator seeded again, or an old result reused, each time?",
    "theory": "These are the exact probabilities. The task asks for what a simulation gives, chance and all.",
    "even": "Your draws hit the expected counts almost exactly, which chance never does. Draw each one independently.",
}


def diagnose(question: QuestionKey, answers: list[Any], faults: list[tuple[Check, Fault]]) -> tuple[str, str] | None:
    kinds = {fault.kind for _, fault in faults}
    check = min((check for check, _ in faults), key=lambda check: (check.edge, len(check.call)))
    got, expected = check.value(answers), check.value(question.answers)
    if kinds == {"none"}:
        if isinstance(got, Printed):
            return "prints", "Your function prints its result but returns None. The checks see only what it returns."
        return "none", "Your function returns None. Does every path through it end in a `return`?"
    if len(kinds) == 1 and (kind := faults[0][1].kind) in KINDS:
        return kind, KINDS[kind]
    if kinds == {"shape"} and describe(got) != describe(expected):
        mine, want = as_array(got), as_array(expected)
        if mine is not None and want is not None and mine.ndim == 2 and mine.shape == want.shape[::-1]:
            return "transposed", "Your rows and columns are the wrong way round."
        return "shape", f"Check the form of your answer: it is {describe(got)}, and should be {describe(expected)}."
    parts = {check.part for check, _ in faults}
    cases = [case for case in question.checks if case.part in parts and case.counts(answers, question.answers)]
    return _not_finite(cases, answers, faults) or _relation(cases, answers, question.answers)


def _not_finite(cases: list[Check], answers: list[Any], faults: list[tuple[Check, Fault]]) -> tuple[str, str] | None:
    def broke(check: Check, fault: Fault) -> bool:
        value = check.value(answers)
        arithmetic = isinstance(value, Failure) and ("ArithmeticError" in value.types or "math domain" in value.message)
        return arithmetic or fault.kind == "nan"

    if not all(broke(*pair) for pair in faults):
        return None
    if all(
        re.search(r"(?<![\d.])\d[\d,]{2,}(?![\d.])", re.sub(r"\[.*?\]", _count_only, check.call)) for check, _ in faults
    ):
        if len(faults) < len(cases) or not all(check.edge for check, _ in faults):
            return "overflow", (
                "This breaks down at large sizes, where powers, products and factorials overflow or round to 0. "
                "Can you work with logarithms, and leave them only at the end?"
            )
    if len(faults) < len(cases):
        return "nan", "On this input your arithmetic meets something undefined, such as log(0), 0 * inf or 0 / 0."
    return None


def _count_only(match: re.Match[str]) -> str:
    """Of a list as it is shown, only its length."""
    return "".join(re.findall(r"… ([\d,]+) in all", match[0]))


def _relation(cases: list[Check], answers: list[Any], key: list[Any]) -> tuple[str, str] | None:
    cases = [case for case in cases if isinstance(case, Close) and not case.edge]
    mine, right = ([show(case.value(source)) for case in cases] for source in (answers, key))
    if len(set(mine)) == 1 and len(set(right)) >= 3 and not isinstance(cases[0].value(answers), Failure):
        return (
            "constant",
            "Your answer is the same whatever the arguments. Does it use them, or a worked case's numbers?",
        )
    pairs = [_numbers(case.value(answers), case.value(key)) for case in cases]
    if not pairs or None in pairs:
        return None
    known: Pairs = [pair for pair in pairs if pair]
    got, want = (np.concatenate([pair[side].ravel() for pair in known]) for side in (0, 1))
    if _close(got, want) or not np.isfinite(want).all():
        return None
    if len(set(right)) < 2 and want.size < 3:  # one number fits many explanations by chance
        return None
    for name, change, hint in RELATIONS:
        if all(_close(a, change(b)) for a, b in known):
            swapped = name == "reversed" and all(b.size == 2 for _, b in known)
            return ("swapped", "Your two values are right, but swapped.") if swapped else (name, hint)
    if all(b.size > 1 and _close(b.sum(), 1) and _close(a / a.sum(), b) for a, b in known):
        return "not_normalised", "Your values are in the right proportions, but they do not sum to 1."
    if len(np.unique(want[want != 0])) >= 3:
        largest = np.abs(want).argmax()
        factor, offset = got[largest] / want[largest], got[largest] - want[largest]
        if factor and _close(got, want * factor):
            return (
                "factor",
                f"Your answer is always {factor:.6g} times the right one. Where does that factor come from?",
            )
        if _close(got, want + offset):
            return "offset", f"Your answer is always {abs(offset):.6g} too {'high' if offset > 0 else 'low'}."
    if any(_close(got, want.round(digits)) for digits in range(1, 9)):
        return "rounded", "Your answer is rounded. Return it in full, and round only when you print."
    return None


def _numbers(got: Any, want: Any) -> tuple[np.ndarray, np.ndarray] | None:
    if isinstance(want, dict) and (given := as_mapping(got)) is not None and given.keys() <= want.keys():
        got, want = [given.get(key, 0.0) for key in want], list(want.values())
    mine, right = as_reals(got), as_reals(want)
    return None if mine is None or right is None or mine.shape != right.shape or not mine.size else (mine, right)


def _close(first: Any, second: Any) -> bool:
    return bool(
        np.allclose(first, second, rtol=1e-6, atol=1e-12 * np.abs(np.nan_to_num(second, posinf=0, neginf=0)).max())
    )
