"""The check of a multiple-choice question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..protocol.codec import Printed
from .base import Check, Fault
from .data import as_sequence, show


@dataclass
class Choice(Check):
    """The solution's choice, or its collection of choices in any order. Letter case and spaces do not count.

    Only the last value that the notebook gives the name is judged.

    Example::

        @question()
        def best_estimator(nb):
            yield Choice(nb.best_estimator, choices=["A", "B", "C", "D"])
    """

    choices: Sequence[Any] = ()

    def __post_init__(self) -> None:
        if isinstance(self.choices, str) or len(set(map(_plain, self.choices))) < max(2, len(self.choices)):
            raise ValueError("choices must be a list of two or more, which differ in more than case and spaces")
        self.choices = [str(choice) for choice in self.choices]

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if fault := not_a_choice(got, self.choices):
            return fault
        if chosen(got, self.choices) == chosen(expected, self.choices):
            return None
        return Fault("value", f"Your answer is {show(got, 80)}, but should be {show(expected, 80)}.")


def not_a_choice(got: Any, choices: Sequence[str]) -> Fault | None:
    if got is None or isinstance(got, Printed):
        return Fault("none", "Your answer is None.")
    if chosen(got, choices) is None:
        return Fault("form", f"Your answer, {show(got, 80)}, is not among the choices: {', '.join(choices)}.")
    return None


def chosen(value: Any, choices: Sequence[str]) -> set[str] | None:
    """The choices that a value names, as "(b)", ["A", "C"], "A, C" and "AC" do. None if it holds anything else."""
    known = set(map(_plain, choices))
    items = value if isinstance(value, set) else None if isinstance(value, str) else as_sequence(value)
    readings = [[value] if items is None else items]
    if isinstance(value, str) and value.strip():
        readings += [value.split(","), value.split(), re.findall(r"[^\s,()]", value.rstrip(". ")) or [value]]
    found = ({_plain(item) for item in reading} for reading in readings)
    return next((names for names in found if names <= known), None)


def _plain(choice: Any) -> str:
    text = "".join(str(choice).split()).casefold()
    return re.sub(r"(\.\d*?)0+$", r"\1", text).removesuffix(".") if re.fullmatch(r"-?\d+\.\d+", text) else text
