"""Turns a kernel's verdicts into scores and feedback."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ...digest import digest_of
from ...judge import written_result
from ...notebook.model import Cell
from ...protocol.events import Verdict
from ...protocol.places import StepId, case_id
from ...result import Finding, QuestionResult
from ...text import count, printable, shorten, without_addresses
from ..cells import as_markdown
from ..model import Case, Test


def staff_result(test: Test, verdicts: Mapping[StepId, Verdict], shown: QuestionResult) -> QuestionResult:
    """The result with why a hidden test failed. Students get only what is `shown`."""
    cases = _cases(test, verdicts)
    hidden = [(case, it) for case, it in cases if not it.passed and (it.secret or case.is_secret)]
    if not hidden:
        return shown
    parts = _details(hidden[0][1])
    if len(hidden) < sum(not it.passed for _, it in cases):  # the fields are a visible case's
        more = QuestionResult(name="", status="failed", score=0, max_score=0, **_fields(parts)).with_message().message
        parts = {"error": f"{shown.error}\nA hidden test failed too.\n{more}"}
    view = Finding(**{name: getattr(shown, name) for name in Finding.model_fields})
    result = shown.model_copy(update=_fields(parts) | {"student_view": view}).with_message()
    result.behaviour = digest_of(result.message.encode(), 16) if result.got else ""
    return result


def _cases(test: Test, verdicts: Mapping[StepId, Verdict]) -> list[tuple[Case, Verdict]]:
    cases = [(case, verdicts.get(case_id(test.name, number), Verdict())) for number, case in enumerate(test.cases)]
    if any(verdict.printed for _, verdict in cases):  # the task is to print, so no print is noise
        cases = [(case, it._replace(passed=it.passed and not it.unasked)) for case, it in cases]
    return cases


def test_result(test: Test, verdicts: Mapping[StepId, Verdict]) -> QuestionResult:
    """The result as students may see it."""
    cases = _cases(test, verdicts)
    failed = [(case, verdict) for case, verdict in cases if not verdict.passed]
    lost = {case.suite for case, _ in failed} - {0}
    earned = sum(_earned(case, verdict) for case, verdict in cases if case.suite not in lost)
    score = 0 if failed and test.all_or_nothing else round(earned, 6)
    parts = {}
    if failed:
        case, verdict = min(failed, key=lambda pair: pair[0].is_secret)  # a visible case says more
        parts = _explain(case, verdict, several=len(cases) > 1)
        parts["hint"] = " ".join(dict.fromkeys(case.message for case, _ in failed if case.message))
        tally = f"{len(cases) - len(failed)} of {count(len(cases), 'test')} passed."
        if score:
            parts["credit"] = f"Partial credit: {tally}"
        elif len(cases) > 1:
            parts["reason"] += f" {tally}" + " The points need all of them." * (test.all_or_nothing or len(lost) == 1)
    elif score < test.points and test.abridged:
        parts["reason"] = f"The visible tests gave {score:g} of {test.points:g} points. Hidden ones may give more."
        return _result(test, not score, score, parts).model_copy(update={"max_score": score or test.points})
    elif score < test.points:
        parts["reason"] = f"The test cell gave {score:g} of its {test.points:g} points."
    else:
        words = "The visible tests passed. Hidden ones will run too." if test.abridged else "All tests passed."
        parts["reason"] = " ".join([words, *(case.praise for case in test.cases if case.praise)])
    return _result(test, bool(failed) or score < test.points, score, parts)


def missing_result(test: Test, notebook: str) -> QuestionResult:
    return _result(test, True, 0, {"reason": f"{notebook} was not handed in."})


def manual_result(name: str, title: str, points: float, cells: Sequence[Cell]) -> QuestionResult:
    result = written_result(name, title, points, "\n\n".join(map(as_markdown, cells)) or None)
    advice = "No answer was found. Write it in the cell that the assignment gives for it, below the question."
    return result if cells else result.model_copy(update={"message": advice})


def _earned(case: Case, verdict: Verdict) -> float:
    """A number that ends a test cell is its score."""
    if not verdict.passed:
        return 0
    try:
        score = float(verdict.score)
    except ValueError:
        return case.points
    return 0 if math.isnan(score) else min(max(score, 0), case.points)


def _explain(case: Case, verdict: Verdict, several: bool) -> dict[str, str]:
    secret = verdict.secret or case.is_secret
    subject = "A hidden test" if secret else "A test" if several else "The test"
    if verdict.stop:
        return {"reason": f"{subject} {verdict.stop}, and was stopped."}
    if verdict.stderr:
        reason = "The test reported a failure on standard error."
        return {"reason": reason, "error": "" if secret else verdict.detail}
    if verdict.kind == "NotImplementedError":
        reason = "This is not written yet: it raises NotImplementedError."
    elif verdict.kind in ("", "AssertionError"):
        ran = verdict.kind or verdict.call or verdict.secret
        reason = f"{subject} failed." if ran else f"{subject} did not run to its end."
    else:
        reason = f"{subject} raised {verdict.kind}."
    return {"reason": reason} | _details(Verdict(kind=verdict.kind, frames=verdict.frames) if secret else verdict)


def _details(verdict: Verdict) -> dict[str, str]:
    error = ": ".join(filter(None, [verdict.kind, verdict.detail.strip()]))
    parts = {"error": "\n".join([*map(str, verdict.frames), error if error != "AssertionError" else ""])}
    parts |= {"call": verdict.call, "got": verdict.got, "expected": verdict.expected}
    if verdict.call and not verdict.kind:
        parts |= {"got": verdict.got or "nothing", "expected": verdict.expected or "no output"}
    return parts


def _fields(parts: dict[str, str]) -> dict[str, Any]:
    return {name: printable(shorten(without_addresses(text.strip()), 3000)) for name, text in parts.items() if text}


def _result(test: Test, failed: bool, score: float, parts: dict[str, str]) -> QuestionResult:
    result = QuestionResult(
        name=test.name,
        title=test.title,
        status="failed" if failed else "passed",
        score=score,
        max_score=test.points,
        hidden=all(case.is_secret for case in test.cases),
        **_fields(parts),
    ).with_message()
    result.behaviour = digest_of(result.message.encode(), 16) if result.got else ""
    return result
