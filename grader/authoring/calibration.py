"""Calibrates each SameDistribution from repeated runs of the solution, and keeps the result for next time."""

import contextlib
import cProfile
import json
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from ..checks.distribution import FINDINGS, SameDistribution
from ..checks.layout import PATTERNS
from ..digest import digest_of
from ..disk import replacing
from ..errors import UserError
from ..exercise import libraries
from ..exercise.key import DAMAGE, QuestionKey
from ..protocol.codec import decode, encode
from ..protocol.failure import Failure
from ..protocol.plan import dump_plan
from .reruns import Reruns
from .solution import SolutionRunner, silenced

RUNS, FEWEST_RUNS = 200, 30
MOST_CALLS = 20e6  # of functions, in all the runs of a question: about ten seconds' worth
MOST_BYTES = 200e6  # of their answers
MOST_SECONDS = 600  # beyond which the question is refused
CONSTANT = (
    "the solution gave the same answer on every seed, so its distribution is unknown. "
    "Compare it as a fixed value, with a tolerance if it may vary."
)
FIELDS = ("layout", "parts", "ranges")


def calibrate(runner: SolutionRunner, question: QuestionKey, most: int = RUNS) -> None:
    cases = [case for check in question.checks for case in (check, *check.conditions)]
    checks = [it for it in cases if isinstance(it, SameDistribution)]
    if not checks or any(isinstance(it.value(question.answers), Failure) for it in checks):
        return  # `vet` reports the failure
    with silenced():
        reruns = Reruns(runner, question)
        answers = reruns.first()
        first = json.dumps(encode(answers))
        # The first run's answers stand for any file that the solution reads from elsewhere.
        asked = dump_plan(question.plan), [(it.subject, it.alarm) for it in checks]
        path = _cache() / digest_of((runner.exercise.digest, libraries.digest(), [*FINDINGS, *PATTERNS], asked, first))
        with contextlib.suppress(OSError, *DAMAGE):
            for check, stored in zip(checks, decode(json.loads(path.read_bytes())), strict=True):
                vars(check).update({name: stored[name] for name in FIELDS})
            return
        runs, started = [reruns.confirmed(answers)], time.process_time()
        runs.append(reruns.answers(1))
        seconds = time.process_time() - started
        with cProfile.Profile() as profile:
            runs.append(reruns.answers(2))
        number = min(most, _number_of_runs(sum(it.callcount for it in profile.getstats()), len(first)))
        if seconds * number > MOST_SECONDS:
            _fail(runner, checks[0], f"one run takes {seconds:.0f} s, and {number} are needed. Use fewer draws.")
        runs += map(reruns.answers, range(len(runs), number))
    if not reruns.has_drawn and encode(runs[0]) == encode(runs[-1]):
        _fail(runner, checks[0], CONSTANT)
    _fit(runner, checks, runs)
    with contextlib.suppress(OSError):  # without a cache, the same work is done again
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(path) as draft:
            draft.write_text(json.dumps(encode([{name: vars(it)[name] for name in FIELDS} for it in checks])))


def _number_of_runs(calls: int, size: int) -> int:
    """From the work and the bytes of one run, and not from a clock, so that every machine makes the same runs.

    It takes one of few values, since a library's caches can change the count of calls a little.
    """
    affordable = min(MOST_CALLS / calls, MOST_BYTES / size)
    return next((number for number in (RUNS, RUNS // 2) if number <= affordable), FEWEST_RUNS)


def _fit(runner: SolutionRunner, checks: Sequence[SameDistribution], runs: list[list[Any]]) -> None:
    for check in checks:
        values = [check.value(answers) for answers in runs]
        if failure := next((it for it in values if isinstance(it, Failure)), None):
            _fail(runner, check, f"the solution fails on some seeds: {failure.message}")
        try:
            with np.errstate(all="ignore"):
                check.calibrate(values)
        except ValueError as error:
            _fail(runner, check, str(error))
    # An entry that never varied may still do so rarely, as a p-value of 0 does. It gets the others' least tolerance.
    ranges = [allowed for check in checks for allowed in check.entry_ranges(check.value(runs[0]))]
    reaches = [reach for allowed in ranges for reach in allowed[1:].max(axis=0) if reach]
    if not reaches and not any(part for check in checks for part in check.parts):
        _fail(runner, checks[0], CONSTANT)
    for allowed in ranges:
        allowed[1:, ~allowed[1:].any(axis=0)] = min(reaches, default=0)


def _cache() -> Path:
    """The sandbox opens no such folder to notebooks."""
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "bayesgrade"


def _fail(runner: SolutionRunner, check: SameDistribution, message: str) -> NoReturn:
    raise UserError(f"{runner.exercise.question_place(check.line)}: {message}\n    {check.call[:300]}")
