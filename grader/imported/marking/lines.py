"""Names the line behind a failed imported test, by evidence or a repair, as for a question of our own."""

import ast
import contextlib
import doctest
from collections.abc import Mapping

from ...hints import evidence, raised
from ...hints.attempt import Diagnosis
from ...hints.context import Context
from ...notebook.work import parse_cell
from ...protocol.events import Verdict
from ...protocol.failure import Failure, FailureKind
from ...protocol.messages import load
from ...protocol.places import StepId, case_id
from ...replay.tracing import TracedStatements, Trail
from ...result import QuestionResult
from ...text import printable
from ..model import Case, Test
from .repairs import repair_test


def add_lines(result: QuestionResult, test: Test, verdicts: Mapping[StepId, Verdict], context: Context) -> None:
    """Only what students may see of a test is run again. An instructor's own message stays the hint."""
    cases = [(case, verdicts.get(case_id(test.name, number))) for number, case in enumerate(test.cases)]
    failed = [(case, verdict) for case, verdict in cases if verdict and not verdict.passed]
    if result.status != "failed" or not failed:
        return
    case, verdict = min(failed, key=lambda pair: pair[0].is_secret)
    if verdict.kind == "NotImplementedError":
        return
    is_secret = verdict.secret or case.is_secret
    found = None if is_secret else _traced(test, case, verdict, context)
    if not found and verdict.frames:
        message = f"{verdict.kind}: {'' if is_secret else verdict.detail}"
        found = raised.diagnose(Failure(FailureKind.RAISED, message, [verdict.kind], list(verdict.frames)), context)
    if found:
        result.lines, result.excerpt = list(found.lines), context.excerpt(found.lines)
        result.mistake, result.cause = found.name, printable(found.cause or found.advice)
        result.hint = result.hint or printable(found.text)
    if visible := [at for at, (it, why) in enumerate(cases) if why and not (why.passed or why.secret or it.is_secret)]:
        repair_test(result, test, visible, context)


def _traced(test: Test, case: Case, verdict: Verdict, context: Context) -> Diagnosis | None:
    is_stopped = verdict.stop is not None
    if (verdict.frames and verdict.kind != "IndexError") or not (statements := _statements(test, case, verdict)):
        return None
    budgets = evidence.ENDLESS_STEPS if is_stopped else [evidence.STEPS]
    found = None
    for data in context.run.trials([TracedStatements(statements, steps) for steps in budgets]):
        with contextlib.suppress(ValueError):
            trail = load(Trail, data)
            found = evidence.from_trail(trail, context, is_stopped, _met_none(verdict) and bool(trail.gave_none))
    return found


def _met_none(verdict: Verdict) -> bool:
    """Whether the test was given None where it needed a value. A function whose task is to print gives None too."""
    if verdict.kind == "AssertionError":
        return any(line.endswith(" is None") for line in verdict.got.split("\n"))
    return "NoneType" in verdict.detail or (not verdict.kind and not verdict.got and _is_value(verdict.expected))


def _is_value(text: str) -> bool:
    with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
        return ast.literal_eval(text.strip()) is not None
    return False


def _statements(test: Test, case: Case, verdict: Verdict) -> list[str]:
    """The visible statements of the case, up to the one that failed. All of them if it was stopped."""
    code = case.visible
    if test.style == "doctest":
        with contextlib.suppress(ValueError):
            code = "".join(example.source for example in doctest.DocTestParser().get_examples(code))
    nodes = (parse_cell(code) or ast.Module([], [])).body
    if test.style == "function" and nodes and isinstance(nodes[0], ast.FunctionDef):
        nodes = [*(parse_cell(test.prelude) or ast.Module([], [])).body, *nodes[0].body]
    statements = list(map(ast.unparse, nodes))
    if verdict.stop:
        return statements
    failing = parse_cell(verdict.call)
    wanted = ast.unparse(failing).split("\n")[0] if failing and failing.body else None
    last = next((at for at, it in enumerate(statements) if wanted and wanted in it), -1)
    return statements[: last + 1]
