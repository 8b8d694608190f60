"""Says how a marked question is compared: to students in its stub, and to the instructor at a release."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..checks.choice import chosen
from ..exercise.key import QuestionKey
from ..protocol.codec import Table
from ..protocol.symbolic import FiniteSet, Symbolic
from ..text import count
from .fixed import leaves
from .marks import QuestionMark


def terms(mark: QuestionMark, question: QuestionKey) -> Iterator[str]:
    """What a student must know to answer."""
    options = mark.options
    if tolerance := _tolerance(mark, question):
        yield f"Numbers in {mark.name} must be right to {tolerance}."
    if "ordered" in options:
        yield f"The order of {mark.name} counts."
    if "choices" in options:
        yield _choosing(mark, question)
    if "forbid" in options:
        yield f"For {mark.name}, do not use {', '.join(options['forbid'])}."
    if "keeps_arguments" in options:
        yield f"{mark.name} must leave its arguments unchanged."
    if "recursive" in options:
        yield f"{mark.name} must be recursive: it, or a helper that it uses, must call itself."
    if "axis_labels" in options:
        yield "Label both axes."


def _choosing(mark: QuestionMark, question: QuestionKey) -> str:
    """A collection of one choice is asked for as any other is, so that the starter does not tell how many are right."""
    choices = mark.options["choices"]
    if any(isinstance(it, list | tuple | set) or len(chosen(it, choices) or ()) > 1 for it in _values(question)):
        return f"For {mark.name}, list all that apply of {', '.join(choices)}."
    return f"For {mark.name}, choose one of {', '.join(choices)}."


def comparison(mark: QuestionMark, question: QuestionKey) -> str:
    options, compared = mark.options, [check for check in question.checks if not check.takes_errors]
    if "plot" in options:
        parts = ["the data in the figure"]
    elif "random" in options:
        parts = ["by its distribution"]
    elif "choices" in options:
        parts = [f"a choice from {', '.join(options['choices'])}"]
    else:
        parts = list(dict.fromkeys(_kind(it.value(question.answers), getattr(it, "ordered", None)) for it in compared))
    if "antiderivative" in options:
        parts.append("up to a constant")
    if mark.cases:
        parts.insert(0, count(len(question.checks), "case"))
    if raising := len(question.checks) - len(compared):
        parts.append(f"{raising} must raise")
    if tolerance := _tolerance(mark, question):
        parts.append(f"to {tolerance}")
    if "forbid" in options:
        parts.append(f"without {', '.join(options['forbid'])}")
    parts += [
        name for name in ("keeps_arguments", "recursive", "axis_labels", "seeded", "hidden", "open") if name in options
    ]
    return f"{question.name} ({question.points:g} point{'s' * (question.points != 1)}): {'; '.join(parts)}"


def _values(question: QuestionKey) -> list[Any]:
    return [check.value(question.answers) for check in question.checks if not check.takes_errors]


def _kind(value: Any, ordered: bool | None) -> str:
    if isinstance(value, set | FiniteSet):
        return "a set"
    if isinstance(value, Table | dict):
        return f"a table, by its labels, {'in order' if ordered else 'in any order'}"
    if isinstance(value, list | tuple | np.ndarray):
        return f"a sequence, {'in any order' if ordered is False else 'in order'}"
    if isinstance(value, Symbolic):
        return "an expression, in any equivalent form"
    return "the same text" if isinstance(value, str) else "the same value"


def _tolerance(mark: QuestionMark, question: QuestionKey) -> str:
    """Empty where none applies. The default is stated only for numbers that need not be whole."""
    options = mark.options
    stated = [f"a relative {options['rel']:g}"] if "rel" in options else []
    stated += [f"within {options['abs']:g}"] if "abs" in options else []
    if stated or not {"plot", "random", "choices"}.isdisjoint(options):
        return " or ".join(stated)
    return "a relative 1e-6" if any(isinstance(it, float | complex) for it in leaves(_values(question))) else ""
