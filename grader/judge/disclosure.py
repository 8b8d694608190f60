"""What students see of a question until its answers are revealed. Whatever is not listed as harmless is withheld."""

import builtins
import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate

from ..checks import Check, Fault
from ..checks.base import FaultKind
from ..checks.difference import is_shown_as_table, own_view
from ..checks.rules import Satisfies
from ..exercise.key import QuestionKey, Secrecy
from ..hints import tables
from ..hints.attempt import Attempt, Diagnosis, reading_order
from ..hints.patterns import RELATIONS
from ..protocol.failure import Failure, FailureKind
from ..replay.forbidden import rule_broken
from ..result import CodeLine, Finding, QuestionResult, TableView
from ..text import printable, shorten
from .finding import example, finding

# Lengths to cut a notebook's output to, since it could put the arguments of hidden cases into what it returns.
LINE, SENTENCES, FRAMES = 160, 320, 4
KEPT = "The case that shows this is kept back."
WITHHELD = "The expected value is withheld."

# By kind of fault, a reason that says nothing of the expected value.
REASONS: dict[FaultKind, str] = {
    "none": "Your answer is None.",
    "shape": "Your answer does not have the expected form or size.",
    "keys": "Your answer does not have the expected keys or labels.",
    "members": "Your answer does not have the expected members.",
    "order": "Your answer has the right entries in the wrong order.",
    "nan": "Your answer holds NaN or infinity.",
    "symbols": "Your answer has a symbol where none of that name belongs. Symbols are matched by their names.",
    "unfinished": "Part of your answer has not been worked out. Try .doit() or simplify.",
    "long": "Your answer is too long to compare. Simplify it.",
    "blank": "Nothing was drawn.",
    "series": "The plot does not show what was asked for.",
    "names": "The right values are drawn, but not under the right names.",
    "style": "The right points are drawn, but not in the way that was asked for.",
    "groups": "The points are drawn, but each group must be shown apart.",
    "extra": "The expected points are drawn, but their series has others too.",
    "stacking": "The right bars are drawn, but not stacked or set side by side as was asked for.",
    "unlabelled": "The figure shows the right data, but an axis has no label.",
    "crowded": "The figure has too many series. Draw only what was asked for.",
    FailureKind.MISSING: "Something that the question needs is not defined.",
    FailureKind.STOPPED: "Your code went over a limit on time or memory, and was stopped.",
    FailureKind.FORBIDDEN: "Your code uses something that this task forbids.",
    FailureKind.CHANGED: "Your code changes one of its arguments, which this task does not allow.",
    FailureKind.LARGE: "Your answer is too large.",
}
# Hints with fixed wording, from which the right value cannot be worked out.
HARMLESS = {
    *("slow", "memory", "recursion", "array_as_number", "array_as_list", "caret", "list_as_key", "signature"),
    *("none", "prints", "overflow", "nan", "constant", "rounded", "labels"),
    *("repeats", "theory", "order", "even", "one_trial", "one_share", "one_draw"),
    *("blank", "whiskers", "left_out", "sparse", "by_index", "names"),
    *tables.HARMLESS,
    # These add only a line's number, and names that stand in the notebook.
    *("raised", "unset", "undefined", "misspelt", "brackets", "in_place", "falls_off", "endless", "walked", "shared"),
}
# Hints that quote the notebook's names or exceptions, and nothing of the solution.
QUOTING = {"unwritten", "not_run", "misnamed", "missing", "keys", "state_not_kept", "shadowed"}
# Hints that say how to turn the student's value into the right one. Beside an example they reveal nothing more.
CONVERTING = {"factor", "offset", "swapped", "not_normalised", *tables.CONVERTING, *(name for name, _, _ in RELATIONS)}


Diagnose = Callable[[Attempt], Diagnosis | None]


def student_view(attempt: Attempt, result: QuestionResult, diagnose: Diagnose) -> Finding:
    """The finding that students see, with one example at most. `diagnose` finds a hint from what they may see."""
    if not attempt.faults:
        shown = [check for check in attempt.counted if attempt.secrecy(check) == "none"]
        view = _shortened(finding(attempt, min(shown, key=reading_order))) if shown else Finding()
        return view.model_copy(update={"reason": result.reason})
    check, fault = attempt.by_secrecy[0]
    secrecy = attempt.secrecy(check)
    view = _failing(attempt, check, fault, secrecy)
    if hint := _hint(attempt, result, secrecy, diagnose):
        view.mistake, view.hint, view.lines = hint
    return view


def _failing(attempt: Attempt, check: Check, fault: Fault, secrecy: Secrecy) -> Finding:
    whole, got = example(attempt, check), attempt.got(check)
    if secrecy == "none":
        view = _shortened(whole)
        if check.edge and not all(case.edge for case in attempt.failing if case.part == check.part):
            view.reason += " An ordinary case fails too, which is kept back."
        return view
    if secrecy == "value":
        reason = whole.reason if isinstance(got, Failure) else _reason(attempt, check, fault)
        # Even which rows are wrong is withheld, since the others would then be known to be right.
        shown = attempt.smaller.got(attempt.smaller.failing[0]) if attempt.smaller else got
        table = own_view(shown) if is_shown_as_table(shown) else None
        view = _shortened(Finding(reason=reason, call=whole.call, got=whole.got, error=whole.error, table=table))
        return view if isinstance(got, Failure) else view.model_copy(update={"reason": f"{reason} {WITHHELD}"})
    if secrecy == "kept" and fault.kind is FailureKind.STOPPED:
        return _shortened(Finding(reason=whole.reason, call=whole.call))
    if secrecy == "kept" and isinstance(check, Satisfies) and fault.kind == "rule" and fault.symptom in check.rule:
        # A sentence that stands word for word in the rule's source cannot hold a secret value.
        return Finding(reason=f"{fault.symptom.removesuffix('.')}. {KEPT}")
    why = "The cases of this question are hidden." if attempt.question.hidden else KEPT
    return Finding(reason=f"{_reason(attempt, check, fault)} {why}")


def _reason(attempt: Attempt, check: Check, fault: Fault) -> str:
    """Why the case fails, without any text that came from the solution or the notebook."""
    got = attempt.got(check)
    if isinstance(got, Failure) and got.kind is FailureKind.RAISED:
        return f"Your code raised {next((name for name in got.types if hasattr(builtins, name)), 'an exception')}."
    if isinstance(got, Failure) and got.kind is FailureKind.MISSING:
        for name in {step.name for step in attempt.question.plan}.intersection(got.names[:1]):
            return f"`{name}` is not defined."
    if isinstance(got, Failure) and got.kind in (FailureKind.FORBIDDEN, FailureKind.CHANGED) and got.frames:
        return _broken_rule(attempt.question, got)
    if check.is_random and not isinstance(got, Failure) and fault.kind not in ("none", "shape", "blank"):
        return "Your random results are not distributed as they should be."
    return REASONS.get(fault.kind, "Your answer is not the expected one.")


def _broken_rule(question: QuestionKey, failure: Failure) -> str:
    """Names the rule and the line, with no text from the notebook."""
    frame, words = failure.frames[0], {word for step in question.plan if step.ban for word in step.ban.words}
    if re.fullmatch(r"cell \d{1,3}", frame.place) and 0 < frame.line < 500:
        where = f"{frame.place}, line {frame.line}"
        for word in words.intersection(failure.names[:1]):
            return f"{rule_broken(word, where)}."
        return f"{REASONS[failure.kind]} See {where}."
    return REASONS[failure.kind]


def _shortened(whole: Finding) -> Finding:
    lines = whole.error.split("\n")
    parts = {
        "reason": shorten(whole.reason, LINE if whole.error else SENTENCES),
        "got": shorten(whole.got, max(LINE, 3 * len(whole.expected) // 2)),
        "error": "\n".join(shorten(line, LINE) for line in lines[-FRAMES - 1 :]),
        "table": whole.table and _fewer_rows(whole.table, max(SENTENCES, len(whole.expected))),
    }
    return whole.model_copy(update=parts)


def _fewer_rows(table: TableView, characters: int) -> TableView:
    """The table, up to the row that would bring the student's own text above this length."""
    sizes = accumulate(sum(map(len, row.cells)) * (row.role == "yours") for row in table.rows)
    rows = [row for row, size in zip(table.rows, sizes, strict=True) if size <= characters]
    return table.model_copy(update={"rows": rows})


def _hint(
    attempt: Attempt, result: QuestionResult, secrecy: Secrecy, diagnose: Diagnose
) -> tuple[str, str, list[CodeLine]] | None:
    """The name, text and lines of the hint, as far as they may be shown beside a case of this secrecy."""
    question, name, text = attempt.question, result.mistake, result.hint
    if not name or not text:
        return None
    # That a variable equals one of the solution's would confirm any of a notebook's many guesses at a withheld value.
    if attempt.is_compared and secrecy != "none":
        return (name, text, []) if name in HARMLESS or (name, text) == attempt.known else None
    if name in (*HARMLESS, "departs") or (name, text) == attempt.known:
        return name, text, result.lines
    failing = {attempt.secrecy(check) for check in attempt.failing}
    if name == "inherited":  # it repeats another question's hint
        found = diagnose(attempt)
        return (found.name, printable(found.text), list(found.lines)) if found else None
    if failing == {"none"} or (name in QUOTING and failing <= {"none", "value"}):
        return name, shorten(text, SENTENCES), result.lines
    if secrecy == "none" and name in CONVERTING and "value" not in failing:
        return name, text, result.lines
    # Any other hint is given only if the cases that may be shown lead to it as well.
    allowed = ("none", "value") if name in QUOTING else ("none",)
    if secrecy not in allowed:
        return None
    checks = [check for check in question.checks if attempt.secrecy(check) in allowed]
    found = diagnose(Attempt(replace(question, checks=checks, mistakes=[]), attempt.answers))
    if not found or found.name != name:
        return None
    return name, shorten(printable(found.text), SENTENCES), list(found.lines)
