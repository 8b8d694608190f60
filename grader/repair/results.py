"""Puts a repair into a question's result, beside the hint that it may have already."""

from ..hints.context import Context
from ..result import Finding, QuestionResult
from ..text import printable
from .find import Repair

# Hints that tell how an answer fails and not why. A repair's sentence takes their place.
SYMPTOMS = {None, "raised", "falls_off", "none", "endless", "slow", "memory", "length", "shape", "departs", "constant"}
# Hints from one failing case. A repair takes their place if it needs another line too.
PARTIAL = {"misspelt", "undefined", "unset", "walked", "brackets", "in_place", "prints"}
NO_CODE = {"unwritten", "missing", "misnamed", "stale"}


def add_repair(
    result: QuestionResult, repair: Repair, context: Context, is_shown: bool = True, is_known: bool = False
) -> None:
    result.repair = repair.cell and printable(repair.cell)
    found, views = repair.diagnosis, _views(result, is_shown)
    text = printable(found.text)
    agrees = set(found.lines) <= set(result.lines)
    if result.mistake == "walked":  # it is the cause if the loop has to go through something else
        agrees = bool({"copy", "walked"}.intersection(repair.kinds)) or (agrees and "indentation" not in repair.kinds)
    elif result.mistake == "unset":  # it may be the wrong variable altogether
        agrees = agrees and not {"name", "returned"} & repair.kinds
    replaced = SYMPTOMS if agrees else SYMPTOMS | PARTIAL
    if result.mistake in replaced and not is_known:
        result.cause, repair.is_the_hint = found.cause, True
    for view in views:
        if view.mistake == "inherited":  # it repeats the other question's hint, and its cause is the rest of its text
            view.hint = " ".join([*found.cause.splitlines(), text]) if repair.is_the_hint else view.hint
        elif view.mistake in replaced and not (is_known and view.hint):
            view.mistake, view.hint = found.name, text
        elif view.lines:  # it has found both the cause and its line
            continue
        elif not is_known:  # an author's words stay as they are
            view.hint = f"{view.hint} {text}"
        if repair.is_the_hint or view.mistake == found.name or not view.lines:
            view.lines, view.excerpt = list(found.lines), context.excerpt(found.lines)


def add_further_repair(result: QuestionResult, repair: Repair, context: Context, is_shown: bool) -> None:
    """For a question that blames another one, and has a fault of its own too."""
    result.repair = repair.cell and printable(repair.cell)
    for view in _views(result, is_shown):
        if view.hint:
            view.hint += f" There is a further fault. {printable(repair.diagnosis.text)}"
            view.lines = list(dict.fromkeys([*view.lines, *repair.diagnosis.lines]))
            view.excerpt = context.excerpt(view.lines)


def _views(result: QuestionResult, is_shown: bool) -> list[QuestionResult | Finding]:
    """Those that are to tell of a repair. If students must not see it, they first get a view of their own."""
    if not is_shown and result.public:
        result.public = False
        result.student_view = Finding(**{name: getattr(result, name) for name, _ in Finding()})
    return [it for it in [result, result.student_view if is_shown else None] if it]
