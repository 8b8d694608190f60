"""Runs the jobs of `verify`, which may loop, crash or exhaust memory, on several cores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from ..authoring.authored import Authored
from ..authoring.solution import start_solution
from ..authoring.supervisor import run_jobs
from ..authoring.worker import Jobs

Input = TypeVar("Input")
Returned = TypeVar("Returned")


@dataclass(frozen=True)
class Pool:
    exercise: Authored
    jobs: int
    is_quiet: bool = False

    def map(self, work: Callable[[Input], Returned], items: Sequence[Input], seconds: float) -> list[Returned | None]:
        """`work` of each item, with the solution loaded. None where it passed a limit, or crashed."""
        setup = partial(start_solution, self.exercise, self.exercise.private_seed)
        return run_jobs(Jobs(self.exercise, work, items, setup, seconds=seconds, is_quiet=self.is_quiet), self.jobs)
