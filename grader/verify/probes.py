"""Inputs that the questions do not use, on which to tell whether a mutant behaves like the solution.

They go beyond the questions' own inputs, or weak questions would make every survivor look harmless.
"""

import itertools
import random
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..authoring.arguments import pack
from ..checks import Check
from ..checks.curves import Curves
from ..checks.data import as_array
from ..checks.figure import SameFigure
from ..checks.points import Points
from ..checks.series import Series
from ..checks.values import Close
from ..exercise.call_text import CallText, argument
from ..exercise.cases import arguments
from ..exercise.key import QuestionKey
from ..protocol.codec import Ref, decode
from ..protocol.failure import Failure
from ..protocol.plan import Plan, Step
from ..replay import seeds
from ..replay.runner import Before

SAME = Close(None, abs=1e-12)
WIDTH = 60  # characters of an argument that are shown


@dataclass
class Probe:
    question: QuestionKey  # the question that this plan is made from
    plan: Plan
    answers: list[Any]  # the solution's
    seconds: float  # how long the solution took

    def difference(self, answers: list[Any]) -> str | None:
        """The first step on which these answers differ, among those where the solution gives data."""
        plots = {step: it for it in self.question.checks if isinstance(it, Series) for step in it.steps}
        for step, (got, want) in enumerate(zip(answers, self.answers, strict=True)):
            check = _comparison(plots.get(step))
            if isinstance(want, Failure) or _has_nan(want) or check.judge(want, want):
                continue
            if isinstance(got, Failure) or check.judge(got, want):
                return self._text(step)
        return None

    def _text(self, index: int) -> str:
        """The step as code on one line, after those that changed its objects."""

        def listed(step: int) -> str:
            args, kwargs = arguments(self.plan[step])
            named = (f"{name}={argument(it, WIDTH)}" for name, it in kwargs.items())
            return " ".join(", ".join([*(argument(it, WIDTH) for it in args), *named]).splitlines())

        return "; ".join(CallText(self.plan, listed).of_steps([index]).splitlines())


def _comparison(plot: Series | None) -> Check:
    """The check to compare a step with: default tolerances and every series, but the question's other options."""
    if isinstance(plot, SameFigure):
        return SameFigure(None)
    if isinstance(plot, Points):
        return Points(None, by_position=plot.by_position)
    return Curves(None, scales=plot.scales) if isinstance(plot, Curves) else SAME


def in_step(answers: list[Any] | None = None) -> Before:
    """Gives each step random numbers of its own, and skips those that failed in the solution's `answers`."""
    numbers = itertools.count()

    def before(_: Step) -> Failure | None:
        seeds.rekey(str(step := next(numbers)))
        return answers[step] if answers and isinstance(answers[step], Failure) else None

    return before


def watched(plan: Plan, seed: int | None = None) -> Plan:
    """The plan with every step's result kept. With a seed, one argument of each call is changed."""
    rng = random.Random(seed)
    steps = [replace(step, keep=step.keep or "value") for step in plan]
    for number, step in enumerate(steps):
        if seed is not None and step.do == "call":
            args, kwargs = decode(step.args, refs=Ref)
            if places := [(args, index) for index in range(len(args))] + [(kwargs, name) for name in kwargs]:
                holder, place = rng.choice(places)
                holder[place] = _varied(holder[place], [it for it in args if type(it) is type(holder[place])], rng)
            steps[number] = replace(step, args=pack([args, kwargs]))
    return steps


def _varied(value: Any, peers: list[Any], rng: random.Random) -> Any:
    """A nearby value of the same type: a boundary, a neighbour, the opposite sign, or another argument's."""
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.choice([0, 1, 2, value - 1, value + 1, 2 * value, -value, *peers])
    if isinstance(value, float):
        return rng.choice([0.0, 0.5, 1.0, value / 2, value / 100, 2 * value, 1 - value, -value, *peers])
    if isinstance(value, dict) and value:
        key = rng.choice(list(value))
        return rng.choice([{k: v for k, v in value.items() if k != key}, value | {key: _varied(value[key], [], rng)}])
    if not (isinstance(value, list | tuple | str) or getattr(value, "ndim", 0) > 0) or not len(value):
        return value
    options = [value[::-1], value[:1], value[:-1], value[1:]]
    if isinstance(value, list | tuple | np.ndarray):
        is_plain = isinstance(value, np.ndarray) and value.dtype.kind not in "mM"  # times would lose their type
        items, index = np.asarray(value).tolist() if is_plain else list(value), rng.randrange(len(value))
        items[index] = _varied(items[index], items[:3] if np.isscalar(items[0]) else [], rng)
        if not isinstance(value, np.ndarray):
            options += [type(value)(items)] * 4
        elif value.ndim == 1:
            options += [np.array(items)] * 4
    return options[rng.randrange(len(options))]


def _has_nan(value: Any) -> bool:
    array = as_array(value)
    return array is not None and not np.isfinite(array).all()
