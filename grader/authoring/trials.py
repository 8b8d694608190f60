"""Runs trials against the solution, so that a hint can compare a notebook with it on cases that no key holds."""

import ast
import contextlib
import functools
import json
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..digest import digest_of
from ..errors import GraderError, UserError
from ..exercise.key import QuestionKey
from ..notebook import analysis
from ..protocol.codec import decode
from ..protocol.plan import Plan
from ..replay.forks import TrialFunction
from . import supervisor
from .folder import QUESTIONS, ExerciseFolder
from .solution import Solution, SolutionRunner, silenced, start_solution
from .worker import Jobs

MOST_KEPT = 20_000  # results


@dataclass(eq=False)
class SolutionTrials:
    """A `Reference`. Each result is kept, since a class asks for the same ones often."""

    exercise: ExerciseFolder
    seed: int
    is_for_class: bool = False
    found: dict[str, Any] = field(default_factory=dict)
    fresh: dict[str, QuestionKey | None] = field(default_factory=dict)

    @property
    def statements(self) -> list[ast.stmt]:
        return self.exercise.statements

    def redrawn(self, question: QuestionKey) -> QuestionKey | None:
        if question.name not in self.fresh:
            self.fresh[question.name] = None
            if any(step.do == "call" for step in question.plan) and not any(it.is_random for it in question.checks):
                work = functools.partial(_redrawn, self.exercise, self.seed, question)
                with contextlib.suppress(UserError, GraderError):
                    self.fresh[question.name] = supervisor.run(self.exercise, work, QUESTIONS)
        return self.fresh[question.name]

    def __call__(
        self, trials: Sequence[TrialFunction], question: str = "", seconds: float = 1, mb: int = 256
    ) -> list[Any]:
        if len(self.found) > MOST_KEPT:
            self.found.clear()
        names = [digest_of(question.encode() + pickle.dumps(trial), 32) for trial in trials]
        if new := {name: trial for name, trial in zip(names, trials, strict=True) if name not in self.found}:
            work = functools.partial(_run, self.exercise, self.seed, question)
            jobs = Jobs(
                self.exercise, work, [list(new.values())], files=(), seconds=self.exercise.limits.notebook_seconds
            )
            results = None
            with contextlib.suppress(UserError, GraderError):  # a hint is not worth a result
                [results] = supervisor.run_jobs(jobs)
            self.found |= zip(new, results or [None] * len(new), strict=True)
        return [self.found[name] for name in names]


def _redrawn(exercise: ExerciseFolder, seed: int, question: QuestionKey) -> QuestionKey | None:
    """Only the inputs change: the solution runs with the first seed, on the data that notebooks have."""
    with silenced():
        [fresh] = [it for it in SolutionRunner(exercise, seed + 1).questions if it.name == question.name]
    if fresh.plan == question.plan:
        return None
    runner, solution = start_solution(exercise, seed)
    return replace(fresh, answers=runner.answers(fresh.plan, fresh.name, solution))


def _run(exercise: ExerciseFolder, seed: int, question: str, trials: Sequence[TrialFunction]) -> list[Any]:
    plans: list[Plan] = [getattr(trial, "plan", []) for trial in trials]
    names = {step.name for plan in plans for step in plan if step.do == "name"}
    for step in (step for plan in plans for step in plan):  # an argument may name one of the notebook's classes
        decode(step.args, refs=int, build=lambda code: names.add(code.text))
    with silenced():
        if all(plans) and (code := _definitions(exercise, names)):
            SolutionRunner(exercise, seed).execute(code, "<solution>", solution := Solution("solution"))
        else:
            runner, solution = start_solution(exercise, seed)
            for task, end in runner.tasks if solution.overwritten else []:
                vars(solution).update(solution.after(end) if question in task.questions else {})
        return [json.loads(json.dumps(trial(vars(solution)))) for trial in trials]


def _definitions(exercise: ExerciseFolder, names: set[str]) -> str | None:
    """The code behind these names, if it only imports and defines. The rest of the solution may be slow."""
    effects = [(analysis.binds(node) | analysis.changes(node), analysis.uses(node)) for node in exercise.statements]
    needed = analysis.rests_on(names, effects)
    nodes = [
        node
        for node, (sets, _) in zip(exercise.statements, effects, strict=True)
        if sets & needed or (not sets and isinstance(node, analysis.IMPORTS))
    ]
    defined = [node.name for node in nodes if isinstance(node, analysis.DEFINITIONS)]
    is_plain = all(isinstance(node, analysis.DEFINITIONS + analysis.IMPORTS) for node in nodes)
    return ast.unparse(ast.Module(nodes, [])) if is_plain and len(set(defined)) == len(defined) else None
