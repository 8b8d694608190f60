"""Adds repairs to results that are otherwise complete.

It comes last, since trials may hold parts of the solution: after them, no text from the kernel is shown to anyone.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from ..checks import Choice
from ..checks.data import show
from ..exercise.interface import Mistakes, Reference, solution_of
from ..exercise.key import Key, QuestionKey
from ..hints.attempt import Attempt, as_an_extra
from ..hints.context import Context
from ..hints.shrink import smaller_cases
from ..protocol.failure import FailureKind
from ..protocol.plan import called_names, roots
from ..repair import cases
from ..repair.edits import MOST_LINES
from ..repair.find import Goal, Repair, find_repair, holds_for
from ..repair.program import Program, history, programs
from ..repair.results import NO_CODE, add_further_repair, add_repair
from ..repair.runs import Change, TrialCase
from ..repair.search import STEPS
from ..replay.forbidden import breaches
from ..result import QuestionResult
from .working_columns import without_working_columns

MOST_VARIED = 8  # cases that smaller ones are made from, and those made from each
KNOWN_DIVISOR = 16  # where an author's hint names the cause, only the likeliest edits are tried
FURTHER_DIVISOR = 2  # likewise where another question's repair is built on
BEYOND_REPAIR = {FailureKind.FORBIDDEN, FailureKind.CHANGED}  # the reason names the line already


class Repairs:
    def __init__(
        self,
        key: Key,
        answers: Mapping[str, list[Any]],
        context: Context,
        mistakes: Mistakes,
        results: Sequence[QuestionResult],
    ) -> None:
        self.key, self.context, self.mistakes, self.solution = key, context, mistakes, solution_of(mistakes)
        pairs = list(zip(key.questions, results, strict=True))
        self.passed = [it for it, result in pairs if result.status == "passed"]
        self.failed = [(Attempt(it, answers[it.name]), result) for it, result in pairs if result.status == "failed"]
        self.found: dict[str, Repair] = {}

    def add(self) -> None:
        """Repairs that students may not see are sought last, so that no hint which they do see can depend on them."""
        failed = [(attempt, result) for attempt, result in self.failed if _may_mend(attempt, result)]
        shown = {result.name for attempt, result in failed if self._is_shown(attempt)}
        shown -= {result.name for _, result in failed if result.inherited_from not in ("", *shown)}
        for attempt, result in sorted(failed, key=lambda pair: pair[1].name not in shown):
            with as_an_extra():
                if result.inherited_from:
                    self._add_inherited(attempt, result, result.name in shown)
                    continue
                is_known = self._is_known(attempt, result)
                if repair := self._find(attempt, STEPS // KNOWN_DIVISOR if is_known else STEPS):
                    self.found[result.name] = repair
                    add_repair(result, repair, self.context, result.name in shown, is_known)

    def _add_inherited(self, attempt: Attempt, result: QuestionResult, is_shown: bool) -> None:
        """The repair of the question that is blamed may mend this one too, or do so with a further edit."""
        if not (first := self.found.get(result.inherited_from)):
            return
        question = attempt.question
        holds = holds_for(first, set(roots(question.plan)), partial(self._proofs, question), self.context.run.trials)
        add_repair(result, first if holds else replace(first, cell=None), self.context, is_shown)
        if not holds and (further := self._find(attempt, STEPS // FURTHER_DIVISOR, first.change)):
            add_further_repair(result, further, self.context, is_shown)

    def _is_known(self, attempt: Attempt, result: QuestionResult) -> bool:
        """Whether the hint is an author's. Beside these other hints, known mistakes may not have been worked out."""
        is_ours = result.mistake in (None, "inherited", "not_run")
        return not is_ours and any(it.hint == result.hint for it in self.mistakes(attempt.question))

    def _is_shown(self, attempt: Attempt) -> bool:
        """That a small edit mends an answer says much about a withheld value, since one notebook can hold many guesses.

        In `grade`, which nobody can try again, a function's hint is shown if it has more cases than a repair has lines.
        """
        if self.key.public or all(attempt.secrecy(it) in ("none", "kept") for it in attempt.cases):
            return True
        names, called = roots(attempt.question.plan), called_names(attempt.question.plan)
        return (
            bool(self.solution and self.solution.is_for_class)
            and all(names[step] in called for it in attempt.cases for step in it.steps)
            and len({it.call for it in attempt.cases}) > MOST_LINES
            and len({show(attempt.want(it)) for it in attempt.cases}) > 1
        )

    def _find(self, attempt: Attempt, steps: int, earlier: Change = ()) -> Repair | None:
        code, trials, names = self.context.code, self.context.run.trials, set(roots(attempt.question.plan))
        proofs = partial(self._proofs, attempt.question)
        right = {name for it in self.passed for name in roots(it.plan)} - names
        sample, failing, is_same = cases.sample(attempt, self._tidy)
        goal = Goal(sample, failing, proofs, steps, is_same, is_endless=FailureKind.STOPPED in attempt.kinds)
        goal.is_weak = cases.is_weak(attempt)
        model = _model(self.solution, frozenset(names)) if self.solution and self.solution.is_for_class else None
        return find_repair(code, programs(code, names, right), goal, trials, model, earlier)

    def _proofs(self, question: QuestionKey, cells: Sequence[str]) -> Iterator[Sequence[TrialCase] | None]:
        """The question's rules; then its cases and example, those of passed questions on the same code, and more."""
        if breaches(question.plan, lambda _: history(cells)):
            yield None
        passed = [it for it in self.passed if called_names(question.plan) >= set(roots(it.plan))]
        fresh = self.solution.redrawn(question) if self.solution else None
        small = _small_cases(question, self.solution) if self.solution and not fresh else []
        small = [*small, *filter(None, [self.context.examples.get(question.name)])]
        whole = cases.whole([question, *passed, *filter(None, [fresh])], self._tidy)
        yield [*whole, *(cases.one_case(it, self._tidy) for it in small)]

    def _tidy(self, question: QuestionKey, answers: list[Any]) -> list[Any]:
        return without_working_columns(question, answers, self.key.files, self.context)


def _may_mend(attempt: Attempt, result: QuestionResult) -> bool:
    if result.mistake in NO_CODE or attempt.question.form_only or not attempt.faults:
        return False
    return not attempt.kinds & BEYOND_REPAIR and not any(isinstance(check, Choice) for check in attempt.failing)


@lru_cache(maxsize=200)
def _small_cases(question: QuestionKey, solution: Reference) -> list[QuestionKey]:
    """Further cases for a question that draws none, since an edit can fit a few cases by chance."""
    checks = [*{it.call: it for it in question.checks if not it.edge}.values()][:MOST_VARIED]
    varied = [smaller_cases(question, check, solution) for check in checks]
    spread = [case for found in varied for case in found[:: 1 + len(found) // MOST_VARIED]]
    return [*{case.checks[0].call: case for case in spread}.values()]


@lru_cache(maxsize=200)
def _model(solution: Reference, names: frozenset[str]) -> Program:
    return Program(history(["\n".join(map(ast.unparse, solution.statements))]), names)
