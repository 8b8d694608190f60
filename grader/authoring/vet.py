"""Finds the faults in an exercise that would otherwise become students' scores."""

import ast
import traceback
from typing import Any, NoReturn

from ..checks import Check
from ..checks.rules import BrokenRule, Satisfies, plain
from ..checks.run_rule import load_rule
from ..errors import UserError
from ..exercise.key import QuestionKey
from ..notebook import analysis
from ..protocol.codec import Printed
from ..protocol.failure import FailureKind
from .code_rules import require_obeyed
from .solution import SolutionRunner, silenced


def vet(runner: SolutionRunner, questions: list[QuestionKey]) -> None:
    """The solution must pass its own questions; and again with other random numbers, where answers are compared."""
    for question in questions:
        ends = {task.name: end for task, end in runner.tasks if question.name in task.questions}
        require_obeyed(runner.exercise, question, ends)
        for check in question.checks:
            _vet_check(runner, question, check)
    other = SolutionRunner(runner.exercise, -1 - runner.seed)
    with silenced():
        solution = other.solve()
    for question in questions:
        if compared := [it for it in question.checks if not it.is_random and not isinstance(it, Satisfies)]:
            with silenced():
                answers = other.answers(question.plan, question.name, solution)
            for check in compared:
                if fault := check.verdict(answers, question.answers):
                    advice = "Judge random results with SameDistribution, DrawnFrom, Share or Satisfies."
                    if runner.exercise.marks:
                        advice = "Add `random` to its mark, or seed the data that it rests on."
                    _fail(runner, check, f"a second run of the solution fails {question.name}. {fault.reason} {advice}")


def _vet_check(runner: SolutionRunner, question: QuestionKey, check: Check) -> None:
    answers = question.answers
    for case in (check, *check.conditions):
        if isinstance(case, Satisfies) and (
            private := analysis.imports(ast.parse(case.rule)) & runner.exercise.private_modules
        ):
            _fail(
                runner, check, f"a rule also runs on students' machines, so it cannot use your module {min(private)}."
            )
    at_fault = check
    try:
        if not (fault := check.verdict(answers, answers)) and check.given:
            fault, at_fault = check.given.verdict(answers, answers), check.given
    except Exception as error:
        if isinstance(check, Satisfies):
            _explain_rule(runner, check, check.value(answers))
        _fail(runner, check, error.why if isinstance(error, BrokenRule) else str(error))
    value = check.value(answers)
    if fault and fault.kind == "shape" and isinstance(check, Satisfies):
        _explain_rule(runner, check, value)
    if fault:
        raised = at_fault.value(answers) if fault.kind is FailureKind.RAISED else None
        reason, frames = (f"It raised {raised.message}", raised.frames) if raised else (fault.reason, [])
        reason += " Raise answer_mb under [limits], or ask for less." * (fault.kind is FailureKind.LARGE)
        _fail(runner, check, f"the solution fails {question.name}. {reason}", *map(str, frames))
    if (value is None or isinstance(value, Printed)) and not check.takes_errors:
        _fail(runner, check, f"the solution fails {question.name}. It gives None, as an empty function would.")


def _explain_rule(runner: SolutionRunner, check: Satisfies, value: Any) -> None:
    """Runs the rule directly to report where it raises, since the check hides its exceptions."""
    try:
        load_rule(check.rule)(plain(value), *check.facts)
    except Exception as error:
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if "RULE" in frame.f_globals]
        source = [check.rule.splitlines()[line - 2].strip() for line in lines[-1:]]  # it is loaded after one more line
        _fail(runner, check, f"the rule fails on the solution's answer. {type(error).__name__}: {error}", *source)


def _fail(runner: SolutionRunner, check: Check, message: str, *lines: str) -> NoReturn:
    details = "".join(f"\n    {line}" for line in [check.call[:300], *lines])
    raise UserError(f"{runner.exercise.question_place(check.line)}: {message}{details}")
