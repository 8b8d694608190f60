"""What must hold on every seed: the solution passes, and each known mistake is caught and gets its own hint."""

import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..authoring.authored import Authored
from ..authoring.folder import MISTAKES
from ..authoring.mistakes import load_mistakes
from ..authoring.solution import SolutionRunner
from ..checks.distribution import SameDistribution
from ..checks.rules import Satisfies
from ..errors import UserError
from ..exercise.key import QuestionKey
from ..hints import known
from ..hints.attempt import Attempt


def is_calibrated(question: QuestionKey) -> bool:
    """Whether it is judged only against runs of the solution, which take long for each new input."""
    return {isinstance(check, SameDistribution) for check in question.checks if not check.takes_errors} == {True}


@dataclass
class Seeds:
    """The methods are a pool's jobs. Each returns its problems."""

    exercise: Authored

    def solution(self, seed: int, only: Collection[str] = ()) -> list[str]:
        try:
            key = self.exercise.key(seed, only)
        except UserError as error:
            return [str(error)]
        runner = self._student(seed)
        module, problems = runner.solve(), []
        for question in key.questions:
            for check, _ in question.faults(runner.answers(question.plan, question.name, module))[:1]:
                place = self.exercise.question_place(check.line).removeprefix(os.path.join(self.exercise.folder, ""))
                problems.append(f"{place}: the solution passes {question.name} only sometimes.")
        return problems

    def mistakes(self, seed: int) -> list[str]:
        runner = self._student(seed)
        mistakes, module = load_mistakes(runner), runner.solve()
        told, rivals = set(), defaultdict[tuple[str, int], set[str]](set)
        for question in self.exercise.complete_key(seed).questions:
            varies = any(check.is_random or isinstance(check, Satisfies) for check in question.checks)
            for mistake in question.mistakes:
                if (which := (mistake.name, mistake.variant)) in told:
                    continue
                attempt = Attempt(question, mistake.answers)
                if varies:
                    with runner.overlaid(module, mistakes[which]):
                        attempt = Attempt(question, runner.answers(question.plan, question.name, module))
                if attempt.faults:
                    with np.errstate(all="ignore"):
                        found = known.matching(attempt)
                    rivals[which] |= {other.name for other in found if other.hint != mistake.hint}
                    told |= {which} if {other.hint for other in found} == {mistake.hint} else set()
        problems = []
        for which, wrong in mistakes.items():
            variant = f" (variant {which[1] + 1})" if (which[0], 1) in mistakes else ""
            start = f"{MISTAKES}, line {wrong.line}: {which[0]}{variant}"
            if which not in rivals:
                problems.append(f"{start} passes every question.")
            elif which not in told and rivals[which]:
                problems.append(f"{start} cannot be told from {', '.join(sorted(rivals[which]))}.")
            elif which not in told:
                problems.append(f"{start} is caught, but its answers are not recognised, so its hint is never given.")
        return problems

    def count(self, _: None) -> int:
        return len({name for name, _ in load_mistakes(self._student(0))})

    def _student(self, seed: int) -> SolutionRunner:
        """A runner whose random numbers differ from the key's, as a student's would."""
        return SolutionRunner(self.exercise, -1 - seed)
