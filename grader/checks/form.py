"""The check that a release holds in place of one whose expected value must stay secret."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..protocol.codec import Opaque, Printed
from ..protocol.times import Interval, Time
from . import Check, Fault
from .boxes import with_boxes
from .choice import not_a_choice
from .data import as_number, as_sequence, describe, out_of_list, show, squeezed
from .drawing import picture, shapes

ANY, FIGURE = "an answer", "a figure"


def form_of(value: Any) -> str:
    """The sort of a secret value, which students may know. It omits the length, which may be what was asked."""
    if as_number(value) is not None:
        return "True or False" if isinstance(value, bool) else "a single number"
    if isinstance(value, str):
        return "text"
    return "a collection of values" if isinstance(value, dict | set) or as_sequence(value) is not None else ANY


@dataclass
class Form(Check):
    form: str
    choices: Sequence[str] = ()  # of a multiple-choice question
    squeeze: bool | None = None  # as for `Close`

    def judge(self, got: Any, expected: Any) -> Fault | None:
        if self.choices:
            return not_a_choice(got, self.choices)
        if self.form == FIGURE:
            return None if shapes(got) or picture(got) else Fault("blank", "Nothing was drawn.")
        if got is None or isinstance(got, Printed):
            return Fault("none", f"The answer is None, where {self.form} was expected.")
        if self.squeeze and self.form != form_of(got):
            got = squeezed(out_of_list(got))
        unwritten = isinstance(got, Opaque) and got.type == "ellipsis"
        counts_as_truth = self.form == "True or False" and as_number(got) in (0, 1)
        counts_as_text = self.form == "text" and isinstance(got, Time | Interval)  # as older releases describe them
        if not unwritten and (self.form in (ANY, form_of(got)) or counts_as_truth or counts_as_text):
            return None
        return Fault("form", f"The answer is {describe(got)}, where {self.form} was expected.")

    def show(self, got: Any) -> str:
        return with_boxes(got) if self.form == FIGURE else show(got)

    def show_expected(self, expected: Any) -> str:
        return self.form
