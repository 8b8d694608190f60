"""Tries every mutant of the solution against the questions, and sorts those that they miss."""

import contextlib
import time
from dataclasses import dataclass, field, replace
from itertools import zip_longest

import numpy as np

from ..authoring.authored import Authored
from ..authoring.mistakes import reach
from ..authoring.reruns import needed_cells
from ..authoring.solution import Solution, SolutionRunner
from ..checks import Fault
from ..errors import UserError
from ..exercise.key import Key, QuestionKey
from ..notebook.history import history_of
from ..protocol.failure import FailureKind
from ..replay.forbidden import breaches
from .findings import Mutant, Mutants
from .mutations import Mutation, mutations
from .pool import Pool
from .probes import Probe, in_step, watched
from .seeds import is_calibrated

SLOWER = 10  # a mutant is stopped after this many times the solution's processor time, and a second more
ALWAYS_RAISES = "1 // 0"
PASSED, SAME = "passed", ""


@dataclass
class Trial:
    """What the pool's workers need to try mutants. Its methods are the jobs that they run."""

    exercise: Authored
    key: Key
    probes: list[Probe] = field(default_factory=list)
    cells: dict[str, set[int]] = field(default_factory=dict)  # the indexes of those that each question needs

    def __post_init__(self) -> None:
        self.reach = {it.name: reach(self.exercise, it) for it in self.key.questions}
        self.runner = SolutionRunner(self.exercise, self.key.seed)

    def needs(self, question: QuestionKey) -> set[int]:
        """The cells that the question rests on, or all if the solution does not pass with those alone."""
        cells = needed_cells(self.runner, question)
        with contextlib.suppress(UserError):
            module = self.runner.solve(only=cells)
            if not question.faults(self.runner.answers(question.plan, question.name, module)):
                return cells
        return set(self.exercise.trees)

    def seconds(self, _: None) -> float:
        """How long the solution takes on all the questions."""
        start = time.process_time()
        self._faults(self.exercise.code, self.key.questions)
        return time.process_time() - start

    def probe(self, job: tuple[QuestionKey, int | None]) -> Probe:
        start, plan = time.process_time(), watched(job[0].plan, job[1])
        answers = self.runner.answers(plan, job[0].name, self._solve(self.exercise.code, [job[0]]), in_step())
        return Probe(job[0], plan, answers, time.process_time() - start)

    def verdict(self, mutation: Mutation) -> str:
        """PASSED, or how the mutant fails: by a wrong answer or an error."""
        questions = sorted((it for it in self.key.questions if self._reaches(it, mutation)), key=_draws)
        code = mutation.applied(self.exercise.code)
        if any(self._breaks_ban(code, question) for question in questions):
            return "wrong"
        try:
            faults = self._faults(code, questions)
        except UserError:  # in running the mutant's cells
            return "error"
        all_raised = all(fault.kind is FailureKind.RAISED for fault in faults)
        return PASSED if not faults else "error" if all_raised else "wrong"

    def difference(self, mutation: Mutation) -> str:
        """Why a mutant that passed is a gap in the questions, or SAME."""
        if self.verdict(replace(mutation, after=ALWAYS_RAISES)) == PASSED:
            return "no question runs this code"
        questions = [it for it in self.key.questions if self._reaches(it, mutation)]
        module = self._solve(mutation.applied(self.exercise.code), questions)
        for probe in self.probes:
            if self._reaches(probe.question, mutation):
                answers = self.runner.answers(probe.plan, probe.question.name, module, in_step(probe.answers))
                with np.errstate(all="ignore"):
                    if call := probe.difference(answers):
                        return f"differs on {call}"
        return SAME

    def _reaches(self, question: QuestionKey, mutation: Mutation) -> bool:
        return not mutation.names.isdisjoint(self.reach[question.name])

    def _breaks_ban(self, code: list[str], question: QuestionKey) -> bool:
        if not any(step.ban for step in question.plan):
            return False
        tasks = self.runner.tasks if self.exercise.is_notebook else []
        ends = {task.name: end + 1 for task, end in tasks if question.name in task.questions}
        return bool(breaches(question.plan, lambda name: history_of(("", cell) for cell in code[: ends.get(name)])))

    def _solve(self, code: list[str], questions: list[QuestionKey]) -> Solution:
        """Other cells are slow, and an error in one of them would cost a student nothing."""
        return self.runner.solve(code, only=set().union(*(self.cells[it.name] for it in questions)))

    def _faults(self, cells: list[str], questions: list[QuestionKey]) -> list[Fault]:
        """The faults of the first question that this code fails. The pool enforces the time limit."""
        module = self._solve(cells, questions)
        found = (it.faults(self.runner.answers(it.plan, it.name, module, before=lambda _: None)) for it in questions)
        return [fault for _, fault in next(filter(None, found), [])]


def try_mutants(pool: Pool, key: Key, others: list[Key], variations: int) -> Mutants:
    """`others` are keys of other seeds. Each question's inputs are also varied `variations` times."""
    trial = Trial(pool.exercise, key)
    pool = replace(pool, is_quiet=True)  # mutants print and warn about code that the author never wrote
    every = list(mutations(pool.exercise.code, pool.exercise.trees, set().union(*trial.reach.values())))
    longest = SLOWER * pool.exercise.limits.notebook_seconds
    needs = pool.map(trial.needs, key.questions, longest) if pool.exercise.is_notebook else []
    trial.cells = {it.name: its or set(pool.exercise.trees) for it, its in zip_longest(key.questions, needs)}
    [seconds] = pool.map(trial.seconds, [None], longest)
    if seconds is None:
        raise UserError(f"{pool.exercise.solution_path} takes too much time or memory for its mutants to be tried.")
    limit = 1 + SLOWER * seconds
    verdicts = pool.map(trial.verdict, every, limit)
    passed = [mutation for mutation, verdict in zip(every, verdicts, strict=True) if verdict == PASSED]

    jobs: list[tuple[QuestionKey, int | None]] = [(it, None) for one in [key, *others] for it in one.questions]
    # A figure takes as long as a hundred numbers.
    jobs += [(it, seed) for it in key.questions for seed in range(variations // (10 if _draws(it) else 1))]
    jobs = [job for job in jobs if not is_calibrated(job[0])]  # other draws are no difference
    trial.probes = sorted(filter(None, pool.map(trial.probe, jobs, limit)), key=lambda probe: _draws(probe.question))
    reasons = pool.map(trial.difference, passed, limit + SLOWER * sum(probe.seconds for probe in trial.probes))

    found = Mutants(wrong=verdicts.count("wrong"), errors=verdicts.count("error"), stopped=verdicts.count(None))
    for mutation, reason in zip(passed, reasons, strict=True):
        mutant = Mutant(
            file=str(pool.exercise.solution_path),
            cell=mutation.cell + 1 if pool.exercise.is_notebook else None,
            line=mutation.line,
            code=pool.exercise.code[mutation.cell].split("\n")[mutation.line - 1].strip(),
            change=mutation.change,
            reason="does not finish on other inputs" if reason is None else reason,
        )
        (found.unchanged if reason == SAME else found.survivors).append(mutant)
    return found


def _draws(question: QuestionKey) -> bool:
    return any(step.keep == "figure" for step in question.plan)
