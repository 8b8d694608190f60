"""Diagnoses of code that gave no answer: it is missing, unwritten, stopped, or raised."""

import ast
import builtins
import difflib
import re
from collections.abc import Iterator
from typing import Any

from ..exercise.key import QuestionKey
from ..kernel.journal import Incident
from ..notebook import analysis
from ..notebook.work import parse_cell
from ..protocol.codec import Opaque
from ..protocol.failure import Failure, FailureKind
from ..protocol.plan import roots
from ..protocol.stops import Reason
from ..result import CodeLine
from . import raised
from .attempt import Attempt, Diagnosis, Hint
from .context import Context, undefined_name

NO_NETWORK = "Grading has no network, so read the supplied files and download nothing."
BROKEN_RULES = {FailureKind.FORBIDDEN, FailureKind.CHANGED}
_SYNTAX_ERROR = re.compile(r"(?:Syntax|Indentation|Tab)Error: .*\(line (\d{1,6})\)$")
SAME_ARGUMENTS = "The checks pass the task's arguments by position: keep the same ones, in the same order."
_MISFIT = re.compile(r"TypeError: (?P<owner>\w+\.)?(?P<name>\w+)\(\) (?:takes no arg|(?:takes|missing) .*positional)")
_MISUSED = re.compile(r"'([\w.]+)' object (?:has no attribute '(\w+)'|is not callable)")
# A name, a pattern for the exception's message, and the hint, in which {0} is what the pattern's group matched.
IN_THEIR_CODE = [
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
        SAME_ARGUMENTS,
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
MISUSES = {
    "state_not_kept": "An attribute is read that nothing has set.",
    "shadowed": "A variable hides a function or a module of the same name.",
}


def absent(attempt: Attempt, context: Context) -> Diagnosis | Hint | None:
    """A hint if the answer, or something that it needs, was never defined."""
    question, values = attempt.question, _tried(attempt)
    failure, names = _common(values), [roots(question.plan)[step] for it in attempt.failing for step in it.steps]
    if all(map(_is_ellipsis, values)):
        unwritten = "This still holds the starter's `...`: put your answer in its place."
        return _never_set(names, context) or ("unwritten", unwritten)
    if not failure:
        return _never_drawn(question, context) if attempt.kinds == {"blank"} else None
    if failure.kind is FailureKind.MISSING and failure.names:
        return _never_set(failure.names[:1], context) or _missing(failure, names, question, context)
    if failure.exception == "NotImplementedError" and failure.frames:
        unwritten = f"The starter's `raise NotImplementedError` is still there ({failure.frames[-1].where})."
        cause = "The starter's `raise NotImplementedError` is still there."
        found = Diagnosis("unwritten", unwritten, _lines(failure, context), cause, names_place=True)
        return _never_set([*question.about, *names], context) or found
    return _never_set([name], context) if (name := undefined_name(failure.message)) else None


def _lines(failure: Failure, context: Context) -> list[CodeLine]:
    return [here.place] if (here := raised.where(failure, context)) else []


def rule_lines(attempt: Attempt, context: Context) -> list[CodeLine]:
    """Where the code breaks one of the question's rules, if that is its only fault. The reason names this line too."""
    if not attempt.faults or not attempt.kinds <= BROKEN_RULES:
        return []
    got = attempt.got(attempt.by_secrecy[0][0])
    return _lines(got, context) if isinstance(got, Failure) else []


def _not_run(advice: str, incident: Incident) -> Diagnosis:
    """A hint that names the statement of this incident."""
    step = incident.step
    line = int(found[1]) if (found := _SYNTAX_ERROR.match(incident.error)) else step.line
    lines = [CodeLine(cell=step.cell, line=line)] if step.cell and line and not step.run else []
    kind = name if hasattr(builtins, name := incident.error.partition(":")[0]) else "an exception"
    cause = f"A statement that the answer needs {'was stopped' if incident.stop else f'raised {kind}'}."
    return Diagnosis("not_run", advice, lines, cause, names_place=True)


def _is_ellipsis(value: Any) -> bool:
    """Whether the answer is `...`, or a question tried to call or index that."""
    if isinstance(value, Failure):
        return not value.frames and "'ellipsis' object" in value.message
    return isinstance(value, Opaque) and value.type == "ellipsis"


def _never_set(names: list[str], context: Context) -> Diagnosis | None:
    """Why the student's attempt at one of these names did not take effect, if there was one."""
    for name in names:
        if (incident := context.incident_defining(name)) and not incident.is_unwritten:
            return _because(f"`{name}` was never defined", incident, context)
        if name in context.in_text:
            return Diagnosis("not_run", in_text(name, context.in_text[name]), cause="The answer is not in a code cell.")
    return None


def _never_drawn(question: QuestionKey, context: Context) -> Diagnosis | None:
    """Why the code under a figure's task drew nothing, if one of its statements failed."""
    cells = context.figure_cells.get(question.name, ())
    failed = [it for it in context.run.incidents if it.step.cell in cells and not it.is_unwritten]
    return _because("Nothing was drawn", min(failed, key=lambda it: it.step), context) if failed else None


def _because(effect: str, incident: Incident, context: Context) -> Diagnosis:
    cause = context.first_cause(incident)
    outcome = f"was left out: it {cause.stop}" if cause.stop else f"failed: {cause.error}"
    advice = f". {NO_NETWORK}" * any(it.is_network and it.step == cause.step for it in context.run.refusals)
    return _not_run(f"{effect}, because {cause.step} {outcome}{advice}", cause)


def in_text(name: str, cell: int) -> str:
    return f"`{name}` is written in cell {cell}, which is not a code cell, so it never runs. Change the cell's type."


def left_out(attempt: Attempt, context: Context) -> Diagnosis | None:
    """A hint if the answer depends on a statement that was stopped, since its own code may well be right."""
    stopped = [incident for incident in context.run.incidents if incident.stop and incident.names]
    needed = context.rests_on(roots(attempt.question.plan)) if stopped else set()
    for incident in stopped:
        for name in sorted(needed.intersection(incident.names)):
            return _not_run(
                f"This needs `{name}` from {incident.step}, which was left out: it {incident.stop}.", incident
            )
    if context.run.cut_short and attempt.kinds <= {FailureKind.RAISED, FailureKind.MISSING}:
        advice = (
            f"The notebook's time ran out at cell {context.run.cut_short}, so what this needs may not have run. "
            "Make the slow cells quicker first."
        )
        return Diagnosis("not_run", advice, cause="The notebook's time ran out.")
    return None


def diagnose(attempt: Attempt, context: Context) -> Diagnosis | Hint | None:
    if not (failure := _common(_tried(attempt))):
        return None
    if failure.reason is Reason.TIME:
        return "slow", (
            "This takes too long. Look for a loop that never ends, or for work that multiplies with the size of the "
            "input, such as going through every combination."
        )
    if failure.reason is Reason.MEMORY or "MemoryError" in failure.types:
        advice = "This needs too much memory. Does a table or a list hold every combination of the input?"
        return Diagnosis("memory", advice, _lines(failure, context))
    if not failure.frames and (misfit := _definition(failure, context)):
        return misfit
    for name, pattern, hint in IN_THEIR_CODE if failure.frames else IN_THE_CALL:
        if found := re.match(pattern, failure.message):
            cause = hint.format(*["…"] * len(found.groups()))
            return Diagnosis(name, hint.format(*found.groups()), _lines(failure, context), cause)
    if misuse := _misused(failure, context):
        return Diagnosis(*misuse, _lines(failure, context), MISUSES[misuse[0]])
    return None


def _definition(failure: Failure, context: Context) -> Diagnosis | None:
    """The `def` or `class` line of what could not take a case's arguments."""
    if not (misfit := _MISFIT.match(failure.message)):
        return None
    trees = [(cell, tree) for cell, code in enumerate(context.code, 1) if context.nodes and (tree := parse_cell(code))]
    named = [(cell, it) for cell, tree in trees for it in ast.walk(tree) if getattr(it, "name", "") == misfit["name"]]
    match named:
        case [(cell, ast.ClassDef(lineno=line))]:
            advice = (
                "This class takes no arguments, as it has no `__init__`. That name has two underscores at each end."
            )
        case [(cell, ast.FunctionDef(lineno=line, args=given))]:
            lacks_self = misfit["owner"] and [it.arg for it in given.args[:1]] not in (["self"], ["cls"])
            advice = "A method's first parameter is the object itself, `self`." if lacks_self else SAME_ARGUMENTS
        case _:
            return None
    return Diagnosis("signature", advice, [CodeLine(cell=cell, line=line)])


def _misused(failure: Failure, context: Context) -> Hint | None:
    """A hint if an object lacks an attribute, or cannot be called."""
    if not (misuse := _MISUSED.search(failure.message)) or not failure.frames:
        return None
    line, (kind, attribute) = failure.frames[-1].source, misuse.groups()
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


def _tried(attempt: Attempt) -> list[Any]:
    """The answers to the failing cases that were run."""
    return [attempt.got(check) for check, fault in attempt.faults if fault.kind is not FailureKind.SKIPPED]


def _common(values: list[Any]) -> Failure | None:
    """The first failure, if every case failed in that way."""
    if not all(isinstance(value, Failure) for value in values):
        return None
    return values[0] if len({(it.kind, it.exception, it.reason) for it in values}) == 1 else None


def _missing(failure: Failure, graded: list[str], question: QuestionKey, context: Context) -> Diagnosis | Hint:
    name, *known = failure.names
    taken = {step.name for step in question.plan} | context.imported
    if name not in graded:  # a library's attributes are no attempt at it
        known = sorted({*known}.intersection(_given_names(context)))
    spellings = {other.lower().replace("_", ""): other for other in known if other not in taken and len(other) < 100}
    if near := difflib.get_close_matches(name.lower().replace("_", ""), spellings, n=1, cutoff=0.8):
        advice = f"There is no `{name}`, but there is `{spellings[near[0]]}`. The checks need the exact name."
        return Diagnosis("misnamed", advice, cause=f"`{name}` is defined under another spelling.")
    if name not in graded and not context.classes:
        return "missing", f"Your answer has no `.{name}`, so it is not of the type that the task asks for."
    if name not in graded:
        return "missing", f"Your object has no `{name}`. Check its spelling, and that the class sets or defines it."
    return "missing", f"No cell defines `{name}` at its top level. The checks find your work by that name."


def _given_names(context: Context) -> Iterator[str]:
    """The names that the notebook may have given to attributes, methods or columns."""
    for node in (part for top in context.nodes for part in ast.walk(top)):
        match node:
            case ast.Attribute(_, name, ast.Store()) | ast.Constant(str(name)) | ast.keyword(str(name)):
                yield name
            case ast.ClassDef(body=body):
                yield from (name for part in body for name in analysis.binds(part))


def _is_rebound(name: str, context: Context) -> bool:
    """Whether the name is also a parameter or a variable."""
    word = re.escape(name)
    pattern = re.compile(rf"def \w+\([^)]*\b{word}\b|^\s*(for )?[\w, ]*\b{word}\b[\w, ]*(=(?!=)| in )", re.M)
    return any(pattern.search(source[:50_000]) for source in context.code)
