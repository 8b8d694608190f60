"""Diagnoses of code that gave no answer: it is missing, unwritten, stopped, or raised."""

import builtins
import difflib
import re
from typing import Any

from bayesgrade.exercise.key import QuestionKey
from bayesgrade.judge.attempt import Attempt, Hint
from bayesgrade.judge.context import Context
from bayesgrade.kernel.inside.codec import Failure, Opaque
from bayesgrade.limits import TOO_SLOW

_MISUSED = re.compile(r"'([\w.]+)' object (?:has no attribute '(\w+)'|is not callable)")
# A name, a pattern for the exception's message, and the hint, in which {0} is what the pattern's group matched.
IN_THEIR_CODE = [
    (
        "undefined",
        r"NameError: name '(\w+)' is not defined",
        "Nothing in the notebook defines `{0}` by the time this runs. Check its spelling and your imports, then "
        "restart the kernel and run all cells: it may be left over from a cell that you deleted.",
    ),
    ("recursion", r"RecursionError", "A function keeps calling itself. Does every input reach a case that stops?"),
    (
        "array_as_number",
        r"\w+: (?:The truth value of an .*array|only (?:length-1|size-1|0-dimensional) arrays)",
        "An array is used where one number is needed. `if`, `and`, `float` and the `math` module take one number at "
        "a time: loop over the entries, or use NumPy's functions.",
    ),
    (
        "array_as_list",
        r"AttributeError: 'numpy.ndarray' object has no attribute '(append|count|index|pop|extend)'",
        "`{0}` is a method of lists, and this is a NumPy array. Convert it, or use one of NumPy's functions.",
    ),
    ("caret", r"TypeError: .*(?:for \^:|'bitwise_xor')", "In Python `^` is not a power. That is written `**`."),
    (
        "list_as_key",
        r"TypeError: .*unhashable type: 'list'",
        "A list cannot be a key or a member of a set. A tuple can.",
    ),
]
IN_THE_CALL = [
    (
        "signature",
        r"TypeError: .*(?:takes \d+|missing \d+ required) positional",
        "The checks pass the task's arguments by position: keep the same ones, in the same order.",
    ),
    (
        "none",
        r"TypeError: 'NoneType' object is not subscriptable",
        "Your function returns None. The checks see only what it returns, not what it prints.",
    ),
    ("keys", r"KeyError: (.{1,60})$", "Your answer has no key {0}. The checks need the task's exact keys."),
    (
        "shape",
        r"TypeError: \w+ indices must be integers.*not str|IndexError: only integers",
        "Your answer is a sequence, where the task asks for a mapping with named keys.",
    ),
]


def absent(attempt: Attempt, context: Context) -> Hint | None:
    question, values = attempt.question, list(map(attempt.got, attempt.failing))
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


def diagnose(attempt: Attempt, context: Context) -> Hint | None:
    if not (failure := _common(list(map(attempt.got, attempt.failing)))):
        return None
    if failure.kind == "stopped" and TOO_SLOW in failure.message:
        return "slow", (
            "This takes too long. Look for a loop that never ends, or for work that multiplies with the size of the "
            "input, such as going through every combination."
        )
    if (failure.kind == "stopped" and "memory" in failure.message) or "MemoryError" in failure.types:
        return "memory", "This needs too much memory. Does a table or a list hold every combination of the input?"
    for name, pattern, hint in IN_THEIR_CODE if failure.frames else IN_THE_CALL:
        if found := re.match(pattern, failure.message):
            return name, hint.format(*found.groups())
    return _misused(failure, context)


def _misused(failure: Failure, context: Context) -> Hint | None:
    """An object lacks an attribute, or cannot be called."""
    if not (misuse := _MISUSED.search(failure.message)) or not failure.frames:
        return None
    line, (kind, attribute) = failure.frames[-1].partition(": ")[2], misuse.groups()
    if attribute and re.search(rf"\bself\.{attribute}\b", line) and kind in context.classes:
        return "state_not_kept", (
            f"Nothing has set `self.{attribute}` by the time this reads it. A plain variable is lost when its method "
            "ends: store it on `self`, under the same spelling."
        )
    pattern = rf"(?<![\w.])(\w+)\.{attribute}\b" if attribute else r"(?<![\w.])(\w+)\("
    known = context.imported if attribute else context.imported | set(dir(builtins))
    names = [name for name in known.intersection(re.findall(pattern, line)) if _is_rebound(name, context)]
    if not names and kind in ("int", "float") and attribute and len(used := set(re.findall(pattern, line))) == 1:
        return "shadowed", (
            f"Here `{used.pop()}` is a plain number, which has no `.{attribute}`. If you mean something of that name "
            "from a library, reach it through its module: a parameter or variable of the same name hides it."
        )
    if len(names) != 1:
        return None
    name, origin = names[0], "you imported" if names[0] in context.imported else "Python provides"
    return "shadowed", (
        f"Here `{name}` is a variable of yours (of type {kind}), which hides the `{name}` that {origin}. "
        "Give one of the two another name."
    )


def _common(values: list[Any]) -> Failure | None:
    """The first failure, if every case failed in that way."""
    alike = (
        all(isinstance(value, Failure) for value in values) and len({(it.kind, *it.types[:1]) for it in values}) == 1
    )
    return values[0] if alike else None


def _missing(failure: Failure, question: QuestionKey, context: Context) -> Hint:
    name, *known = failure.names
    if incident := context.incident_defining(name):
        verb = "was left out: it" if incident.stopped else "failed:"
        return "not_run", f"`{name}` was never defined, because {incident.place} {verb} {incident.message}"
    taken = {step["name"] for step in question.plan} | context.imported
    spellings = {other.lower().replace("_", ""): other for other in known if other not in taken and len(other) < 100}
    if near := difflib.get_close_matches(name.lower().replace("_", ""), spellings, n=1, cutoff=0.8):
        return "misnamed", f"There is no `{name}`, but there is `{spellings[near[0]]}`. The checks need the exact name."
    if not failure.message.startswith("`"):
        return "missing", f"Your object has no `{name}`. Check its spelling, and that the class sets or defines it."
    return "missing", f"No cell defines `{name}` at its top level. The checks find your work by that name."


def _is_rebound(name: str, context: Context) -> bool:
    """Whether the name is also a parameter or a variable."""
    word = re.escape(name)
    pattern = re.compile(rf"def \w+\([^)]*\b{word}\b|^\s*(for )?[\w, ]*\b{word}\b[\w, ]*(=(?!=)| in )", re.M)
    return any(pattern.search(source[:50_000]) for source in context.code)
