"""Says how a marked question is compared: to students in its stub, and to the instructor at a release."""

from collections.abc import Iterator
from fractions import Fraction
from numbers import Number
from typing import Any

import numpy as np

from ..checks.choice import chosen
from ..checks.colour_scale import scaled
from ..checks.drawing import panels
from ..checks.figure import SameFigure, inversions
from ..checks.references import reference_lines
from ..checks.spreads import has_errors
from ..checks.values import Close
from ..exercise.key import QuestionKey
from ..protocol.codec import Table
from ..protocol.records import Record
from ..protocol.symbolic import FiniteSet, Matrix, Symbolic
from ..protocol.times import Time
from ..text import count
from .fixed import leaves
from .marks import QuestionMark

NOUNS: list[tuple[Any, str]] = [
    (set | FiniteSet, "a set"),
    (Table, "a table"),
    (dict, "a mapping"),
    (list | tuple | np.ndarray, "a sequence"),
    (Symbolic, "an expression"),
    (str, "text"),
    (bool, "true or false"),
    (Number, "a number"),
]
# The members that are worth naming, since they have rules of their own.
PLURALS = {f"a {noun}": f"{noun}s" for noun in ("set", "table", "mapping", "sequence", "date", "duration")}
PLURALS |= {"an expression": "expressions", "a matrix": "matrices"}
FREEDOMS = {
    "clusters": "however the clusters are numbered",
    "constants": "however the constants are numbered",
    "basis": "or any other basis of that space",
    "edges": "or these edges in any order and either way round",
    "arcs": "or these edges in any order",
    "columns": "with either sign for each column",
    "rows": "with either sign for each row",
}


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
        parts = ["the data in the figure" + ", by their distribution" * ("random" in options)]
    elif "random" in options:
        parts = ["by its distribution"]
    elif "choices" in options:
        parts = [f"a choice from {', '.join(options['choices'])}"]
    else:
        parts = list(dict.fromkeys(_kind(it.value(question.answers), getattr(it, "ordered", None)) for it in compared))
    figures = [(it, it.value(question.answers)) for it in compared if isinstance(it, SameFigure)]
    if any(check.log_axes and _has_log_axis(drawing) for check, drawing in figures):
        parts.append("on its logarithmic axes")
    if required := [check.inverted_axes for check, drawing in figures if inversions(drawing)]:
        parts.append(f"with {'' if any(required) else 'or without '}its inverted axis")
    if required := [check.reference_lines for check, drawing in figures if reference_lines(drawing)]:
        parts.append("with its reference line" if any(required) else "with or without its reference line")
    if required := [check.error_bars for check, drawing in figures if has_errors(drawing)]:
        parts.append(f"with {'' if any(required) else 'or without '}its error bars or bands")
    if required := [check.colour_scale for check, drawing in figures if scaled(drawing)]:
        parts.append("coloured by the same quantity" if any(required) else "in any colours")
    if "antiderivative" in options:
        parts.append("up to a constant")
    parts += [FREEDOMS[it.free] for it in compared if isinstance(it, Close) and it.free]
    if mark.cases:
        parts.insert(0, count(len(question.checks), "case"))
    elif looked_at := list(dict.fromkeys(it.name for it in question.plan if it.do == "attr" and it.name != "T")):
        parts.insert(0, f"by its {' and '.join(f'`{name}`' for name in looked_at)}")
    if raising := len(question.checks) - len(compared):
        parts.append(f"{raising} must raise")
    if tolerance := _tolerance(mark, question):
        parts.append(f"to {tolerance}")
    elif "a number" in parts:
        parts.append("exactly")
    if "forbid" in options:
        parts.append(f"without {', '.join(options['forbid'])}")
    parts += [
        name for name in ("keeps_arguments", "recursive", "axis_labels", "seeded", "hidden", "open") if name in options
    ]
    return f"{question.name} ({question.points:g} point{'s' * (question.points != 1)}): {'; '.join(parts)}"


def _has_log_axis(drawing: Any) -> bool:
    return any(any(it.logs) for it in panels(drawing).values())


def _values(question: QuestionKey) -> list[Any]:
    return [check.value(question.answers) for check in question.checks if not check.takes_errors]


def _kind(value: Any, ordered: bool | None) -> str:
    """What the value is taken for, and which differences do not count."""
    noun, members = _noun(value), _members(value)
    inner = set(map(_noun, members))
    of = f" of {PLURALS[min(inner)]}" if len(inner) == 1 and inner <= PLURALS.keys() else ""
    if noun in ("a table", "a mapping"):
        labels = "labels" if noun == "a table" else "keys"
        text = f"{noun}{of}, by its {labels}, in {'order' if ordered else 'any order'}"
    elif noun == "a sequence":
        are_solutions = inner == {"a mapping"} and _has_formula([list(it) for it in members])
        text = f"{noun}{of}, in {'any order' if ordered is False or are_solutions else 'order'}"
    else:
        text = {"a matrix": "a matrix, entry by entry", "text": "the same text"}.get(noun, noun + of)
    return f"{text}, in any equivalent form" if _has_formula(value) else text


def _noun(value: Any) -> str:
    if isinstance(value, Matrix) or (isinstance(value, np.ndarray) and value.ndim == 2):
        return "a matrix"
    if isinstance(value, Record):
        return value.kind
    if isinstance(value, Time):
        return "a duration" if value.kind == "duration" else "a date"
    if isinstance(value, np.ndarray) and not value.ndim:
        value = value.item()
    return next((noun for kind, noun in NOUNS if isinstance(value, kind)), "the same value")


def _members(value: Any) -> list[Any]:
    return list(value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple | set) else [])


def _has_formula(value: Any) -> bool:
    return any(isinstance(it, Symbolic) for it in leaves(value))


def _tolerance(mark: QuestionMark, question: QuestionKey) -> str:
    """Empty where none applies. The default is stated only for numbers that need not be whole."""
    options = mark.options
    stated = [f"a relative {options['rel']:g}"] if "rel" in options else []
    stated += [f"within {options['abs']:g}"] if "abs" in options else []
    if stated or not {"plot", "random", "choices"}.isdisjoint(options):
        return " or ".join(stated)
    is_whole = not any(isinstance(it, float | complex | Fraction) for it in leaves(_values(question)))
    return "" if is_whole else "a relative 1e-6"
