"""One case of a question by itself, so that it can be run again or given other arguments."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from ..checks import Check
from ..protocol.codec import FunctionSource, Ref, decode, encode
from ..protocol.plan import Plan, Step, map_leaves
from .call_text import CallText, TooManyItems, pasteable, renumbered
from .key import QuestionKey

LONGEST_CALL, MOST_ITEMS = 12_000, 1000  # characters, and items of one container; past these a call is cut short


def arguments(step: Step) -> Any:
    """The pair of its positional and keyword arguments."""
    return decode(step.args, refs=Ref) if step.args else [[], {}]


def with_arguments(step: Step, pair: Any) -> Step:
    return replace(step, args=encode(list(pair), exact=True)) if step.args else step


def steps_behind(plan: Plan, check: Check) -> list[int]:
    """The steps that a case needs, with the earlier ones that may have changed its objects."""
    return sorted(CallText(plan).behind(check.steps))


def alone(question: QuestionKey, check: Check, steps: Sequence[int] = ()) -> QuestionKey:
    """A question with only this case, and only these steps: by default those behind it."""
    steps = steps or steps_behind(question.plan, check)
    places = {step: place for place, step in enumerate(steps)}

    def moved(tree: Any) -> Any:
        if isinstance(tree, FunctionSource):
            return replace(tree, text=renumbered(tree.text, places), values=moved(tree.values))
        if isinstance(tree, dict) or type(tree) in (list, tuple):
            return map_leaves(tree, moved)
        return Ref(places[tree.step]) if isinstance(tree, Ref) else tree

    plan = [
        replace(
            with_arguments(step, moved(arguments(step))),
            on=None if step.on is None else places[step.on],
            keep=step.keep if number in check.steps else None,
        )
        for number in steps
        for step in [question.plan[number]]
    ]
    only = copy(check)
    only.subject, only.given, only.unless = moved(check.subject), None, None
    answers = [question.answers[step] for step in steps]
    return replace(
        question, plan=plan, checks=[only], answers=answers, mistakes=[], secrecy=None, varying=None, secret=None
    )


def whole_call(plan: Plan, check: Check) -> str | None:
    """The case as code that can be pasted into the notebook. None if it would be too long."""

    def listed(step: int) -> str:
        args, kwargs = arguments(plan[step])
        named = (f"{name}={pasteable(it, MOST_ITEMS)}" for name, it in kwargs.items())
        return ", ".join([*(pasteable(it, MOST_ITEMS) for it in args), *named])

    try:
        text = CallText(plan, listed).of_steps(check.steps, most=LONGEST_CALL)
    except TooManyItems:
        return None
    return text if len(text) <= LONGEST_CALL else None
