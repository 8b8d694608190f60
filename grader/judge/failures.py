"""Diagnoses of code that gave no answer: it is missing, unwritten, stopped, or raised."""

import builtins
import difflib
import re
from typing import Any

from bayesgrade.checks import Check, Fault
from bayesgrade.exercise.key import QuestionKey
from bayesgrade.judge.context import Context
from bayesgrade.kernel.inside.codec import Failure, Opaque

_MISUSED = re.compile(r"'([\w.]+)' object (?:has no attribute '(\w+)'|is not callable)")


def absent(
    question: QuestionKey, answers: list[Any], faults: list[tuple[Check, Fault]], context: Context
) -> tuple[str, str] | None:
    values = [check.value(answers) for check, _ in faults]
    if all(isinstance(value, Opaque) and value.type == "ellipsis" for value in values):
        return "unwritten", "This still holds the starter's `...`: put your answer in its place."
    if not (failure := _common(values)):
        return None
    if failure.kind == "missing" and failure.names:
        return _missing(failure, question, context)
    if failure.types[:1] == ["NotImplementedError"] and failure.frames:
        for name in question.about:
            if incident := context.incident_defining(name):
                return "not_run", f"Your `{name}` in {incident.place} could not be defined: {incident.message}"
        place = failure.frames[-1].partition(": ")[0]
        return "unwritten", f"The starter's `raise NotImplementedError` is still there ({place})."
    return None


def diagnose(answers: list[Any], faults: list[tuple[Check, Fault]], context: Context) -> tuple[str, str] | None:
    if not (failure := _common([check.value(answers) for check, _ in faults])):
        return None
    if failure.kind == "stopped" and " ran for " in failure.message:
        return "slow", "Look for a loop that never ends, or for work that multiplies with the size of the input."
    line = failure.frames[-1].partition(": ")[2] if failure.frames else ""
    if misuse := _MISUSED.search(failure.message):
        pattern = rf"(?<![\w.])(\w+)\.{misuse[2]}\b" if misuse[2] else r"(?<![\w.])(\w+)\("
        names = set(re.findall(pattern, line)) & (context.imported | (set() if misuse[2] else set(dir(builtins))))
        names = {name for name in names if _is_rebound(name, context)}
        if len(names) == 1:
            name, origin = (only := names.pop()), "you imported" if only in context.imported else "Python provides"
            return "shadowed", (
                f"Here `{name}` is a variable of yours (of type {misuse[1]}), which hides the `{name}` that {origin}. "
                "Give one of the two another name."
            )
    if unknown := re.match(r"NameError: name '(\w+)' is not defined", failure.message):
        return "undefined", (
            f"Nothing in the notebook defines `{unknown[1]}` by the time this runs. Check its spelling and your "
            "imports, then restart the kernel and run all cells: it may be left over from a cell that you deleted."
        )
    if re.match(r"TypeError: .*(takes \d+|missing \d+ required) positional", failure.message) and not failure.frames:
        return "signature", "The checks pass the task's arguments by position: keep the same ones, in the same order."
    if failure.types[:1] == ["RecursionError"]:
        return "recursion", "A function keeps calling itself. Does every input reach a case that stops?"
    return None


def _common(values: list[Any]) -> Failure | None:
    """The first failure, if every case failed in that way."""
    alike = (
        all(isinstance(value, Failure) for value in values) and len({(it.kind, *it.types[:1]) for it in values}) == 1
    )
    return values[0] if alike else None


def _missing(failure: Failure, question: QuestionKey, context: Context) -> tuple[str, str]:
    name, *known = failure.names
    if incident := context.incident_defining(name):
        verb = "was left out: it" if incident.stopped else "failed:"
        return "not_run", f"`{name}` was never defined, because {incident.place} {verb} {incident.message}"
    taken = {step["name"] for step in question.plan} | context.imported
    spellings = {other.lower().replace("_", ""): other for other in known if other not in taken and len(other) < 100}
    if near := difflib.get_close_matches(name.lower().replace("_", ""), spellings, n=1, cutoff=0.8):
        return "misnamed", f"There is no `{name}`, but there is `{spellings[near[0]]}`. The checks need the exact name."
    if not failure.message.startswith("`"):
        return (
            "missing",
            f"Your object has no `{name}`. Check its spelling, and that it is set or defined in the class.",
        )
    return "missing", f"No cell defines `{name}` at its top level. The checks find your work by that name."


def _is_rebound(name: str, context: Context) -> bool:
    """Whether the name is also a parameter or a variable."""
    word = re.escape(name)
    pattern = re.compile(rf"def \w+\([^)]*\b{word}\b|^\s*(for )?[\w, ]*\b{word}\b[\w, ]*(=(?!=)| in )", re.M)
    return any(pattern.search(source[:50_000]) for source in context.code)
