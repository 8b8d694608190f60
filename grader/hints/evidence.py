"""Names a line only for what was seen there: an exception, an endless loop, a missing `return`, a list that changes."""

import ast
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ..checks import Check, Fault
from ..exercise.cases import alone
from ..exercise.key import QuestionKey
from ..protocol.codec import decode
from ..protocol.failure import Failure, FailureKind
from ..protocol.messages import load
from ..protocol.stops import Reason
from ..replay.forks import Trials
from ..replay.tracing import TracedPlan, Trail, walked_name
from . import raised
from .attempt import Attempt, Diagnosis
from .code import Spot, spot
from .context import Context

MOST_CASES = 3  # that are followed line by line
STEPS = 20_000  # lines of the student's code, for a case that ended
# For a case that was stopped. The first serves where the lines get so slow, or need so much memory, that the second
# is never used up.
ENDLESS_STEPS = (4_000, 150_000)


def diagnose(attempt: Attempt, context: Context) -> Diagnosis | None:
    """The evidence of the first failing case that has any, beginning with those that students may see."""
    for number, (check, fault) in enumerate(attempt.by_secrecy):
        got = attempt.got(check)
        failure = got if isinstance(got, Failure) and not check.takes_errors else None
        found = _traced(attempt.question, check, fault, failure, context) if number < MOST_CASES else None
        if not found and failure and failure.kind is FailureKind.RAISED:
            found = raised.diagnose(failure, context)
        if found and number and found.name == "raised":  # the example that is shown does not raise this
            return replace(
                found, advice=f"For another input, {found.advice[0].lower()}{found.advice[1:]}", cause=found.advice
            )
        if found:
            return found
    return None


def _traced(
    question: QuestionKey, check: Check, fault: Fault, failure: Failure | None, context: Context
) -> Diagnosis | None:
    """What following the case shows. Nothing is run where nothing could be found."""
    is_stopped, is_none = bool(failure and failure.reason in (Reason.TIME, Reason.MEMORY)), fault.kind == "none"
    may_skip = (not failure or failure.exception == "IndexError") and not check.is_random and check.observes == "value"
    walks = may_skip and any(walked_name(node) for top in context.nodes for node in ast.walk(top))
    if not (is_stopped or is_none or walks) or not any(step.do == "call" for step in question.plan):
        return None
    case, budgets = alone(question, check), ENDLESS_STEPS if is_stopped else [STEPS]
    runs = [run for run in follow([case] * len(budgets), context.run.trials, budgets) if run]
    return from_trail(runs[-1][1], context, is_stopped, is_none) if runs else None


def follow(cases: Sequence[QuestionKey], run: Trials, steps: Sequence[int]) -> list[tuple[list[Any], Trail] | None]:
    """Runs each case within its steps. Gives its answers and its trail, or None if it gave neither."""
    trials = [TracedPlan(case.plan, case.name, most) for case, most in zip(cases, steps, strict=True)]
    return [*map(read_run, run(trials, cases[0].name), cases)] if cases else []


def read_run(data: Any, case: QuestionKey) -> tuple[list[Any], Trail] | None:
    with contextlib.suppress(ValueError, TypeError, RecursionError):
        encoded, trail = data
        if isinstance(answers := decode(encoded), list) and len(answers) == len(case.plan):
            return answers, load(Trail, trail)
    return None


def from_trail(trail: Trail, context: Context, is_stopped: bool, is_none: bool) -> Diagnosis | None:
    """`is_stopped` and `is_none` say how the case failed when it was graded."""
    walked = _walked([spot(frame, context) for frame in trail.walked], grows=is_stopped)
    if is_stopped:
        if not (loop := spot(trail.endless, context)):
            return None
        return _endless(loop) if isinstance(loop.statement, ast.While) else walked
    if is_none:
        return _none(end) if (end := spot(trail.gave_none, context)) else None
    return None if trail.is_cut else walked


def _walked(spots: Sequence[Spot | None], grows: bool) -> Diagnosis | None:
    match spots:
        case [Spot() as loop, Spot() as change] if name := walked_name(loop.statement):
            effect = (
                "so it never reaches the end" if grows else "so its items are no longer where the loop expects them"
            )
            advice = f"This changes `{name}` while the loop on line {loop.place.line} goes through it, {effect}."
            return Diagnosis("walked", advice, [change.place], "A list is changed while a loop goes through it.")
    return None


def _endless(loop: Spot) -> Diagnosis:
    match loop.statement:
        case ast.While(ast.Constant()):
            question = "What should make it reach a `break` or a `return`?"
        case _:
            question = "What should make its condition false, and does every turn bring that nearer?"
    cause = "A loop goes on until the call is stopped."
    return Diagnosis("endless", f"This loop goes on until the call is stopped. {question}", [loop.place], cause)


def _none(end: Spot) -> Diagnosis | None:
    if not end.function:
        return None
    cause = "A `return` gives None."
    match end.statement:
        case ast.Return(ast.Call(ast.Attribute(attr=name))) if name in raised.IN_PLACE:
            advice = f"`{name}` changes its object and gives None, and that None is what you return."
            return Diagnosis("in_place", advice, [end.place], "The result of a method that works in place is returned.")
        case ast.Return(ast.Call(ast.Name("print"))) | ast.Expr(ast.Call(ast.Name("print"))):
            advice = "This prints, and the function then returns None. The checks see only what it returns."
            return Diagnosis("prints", advice, [end.place])
        case ast.Return():
            advice = "This `return` gives None. What should the answer be for the inputs that get here?"
            return raised.assigned_none(end) or Diagnosis("none", advice, [end.place], cause)
    loops = [node for node in end.nodes if isinstance(node, ast.For | ast.While) and node.lineno > end.function.lineno]
    if loops:
        after, line = "this loop is over", end.at(loops[-1])
    elif isinstance(end.statement, ast.If):
        after, line = "this condition is false", end.place
    else:
        after, line = "this line has run", end.place
    advice = (
        f"When {after}, `{end.function.name}` ends without a `return`, and so gives None. What should it return then?"
    )
    return Diagnosis("falls_off", advice, [line], "A path through the function ends without a `return`.")
