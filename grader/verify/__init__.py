"""Tests an exercise before its release: right work must pass, and wrong work must not."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import singledispatch
from pathlib import Path

from .. import disk
from ..authoring.authored import Authored
from ..authoring.folder import MISTAKES
from ..authoring.new_secret import secret_notes
from ..authoring.secret_data import BrokenOnSecretData
from ..errors import GraderError, UserError
from ..exercise.base import SourceExercise
from ..grading.selfcheck import Checker
from ..notebook.model import Notebook
from ..notebook.write import dumps
from ..result import Result
from ..text import count
from .few_cases import too_few
from .findings import Findings, Mutants, StepName, StepResult, step
from .mutants import try_mutants
from .pool import Pool
from .rejections import try_forms
from .seeds import Seeds, is_calibrated


@dataclass(frozen=True)
class Effort:
    seeds: int  # on which the solution must pass
    hint_seeds: int  # on which random answers are calibrated, mistakes are told apart, and survivors are compared
    variations: int  # of each question's inputs, for that comparison


NO_SOLUTION = "Nothing can be verified without the solution."
LATER_STEPS: tuple[StepName, ...] = ("other forms", "mistakes", "mutants")
QUICK, FULL = Effort(4, 2, 10), Effort(50, 6, 40)


def verify(
    exercise: SourceExercise,
    effort: Effort,
    least: float,
    jobs: int,
    report: Callable[[StepResult], None] = lambda step: None,
) -> Findings:
    """`least` is the share of mutants that must be caught. `report` gets each step as it ends."""
    findings = Findings(exercise=exercise.name, status="passed", steps=[])
    for done in _steps(exercise, effort, least, jobs, findings):
        report(done)
        findings.steps.append(done)
        if done.status == "failed":
            findings.status = "failed"
    return findings


@singledispatch
def _steps(
    exercise: SourceExercise, effort: Effort, least: float, jobs: int, findings: Findings
) -> Iterator[StepResult]:
    """What can be shown of any exercise. A kind of which more can be shown registers its own steps."""
    try:
        exercise.solution()
    except UserError as error:
        raise UserError(f"{NO_SOLUTION} {error}") from None
    yield from _in_a_kernel(exercise, exercise.private_seed)
    yield StepResult(name="solution", status="not verified", summary="imported tests have no seeds to vary")
    yield StepResult(name="mistakes", status="not verified", summary="imported tests have no catalogue of mistakes")
    why = "imported tests run only inside a kernel, so nothing here shows that they catch wrong work"
    yield StepResult(name="mutants", status="not verified", summary=why)


@_steps.register
def _authored(
    exercise: Authored, effort: Effort, least: float, processes: int, findings: Findings
) -> Iterator[StepResult]:
    pool, jobs = Pool(exercise, processes), Seeds(exercise)
    try:
        key = exercise.key(exercise.private_seed)
    except BrokenOnSecretData as error:
        yield step("secret data", "the solution fails on it, so nothing else was tried", [str(error)])
        return
    findings.notes = exercise.question_notes(key)
    if exercise.secret:
        findings.notes += secret_notes(exercise, key.questions)
        changed = sum(bool(question.secret) for question in key.questions)
        problems = ["No answer changes, so a notebook is never run on it."] * (not changed)
        yield step("secret data", f"changes {changed} of {count(len(key.questions), 'question')}", problems)
    others = (seed for seed in range(effort.seeds + 1) if seed not in (key.seed, exercise.public_seed))
    seeds = [key.seed, exercise.public_seed, *others][: effort.seeds]
    quick = [question.name for question in key.questions if not is_calibrated(question)]
    seeds, few = seeds if quick else seeds[: effort.hint_seeds], seeds[: effort.hint_seeds]
    problems = _on_seeds(pool, lambda seed: jobs.solution(seed, () if seed in few else quick), seeds)
    fewer = f", and its random answers on {len(few)}" * (0 < len(quick) < len(key.questions))
    yield step("solution", f"tried on {count(len(seeds), 'seed')}{fewer}", problems)
    yield from _in_a_kernel(exercise, key.seed)
    if problems:
        why = "the solution must pass first"
        yield from (StepResult(name=name, status="not verified", summary=why) for name in LATER_STEPS)
        return
    rejections = try_forms(pool, key)
    findings.notes += [*rejections.notes, *(note for question in key.questions for note in too_few(question))]
    yield step("other forms", f"{count(rejections.tried, 'right answer')} tried", rejections.problems)
    if exercise.own_file(MISTAKES).is_file():
        [number] = pool.map(jobs.count, [None], exercise.limits.notebook_seconds)
        summary = f"{number} tried on {count(len(few), 'seed')}"
        yield step("mistakes", summary, _on_seeds(pool, jobs.mistakes, few))
    else:
        yield StepResult(name="mistakes", status="not verified", summary=f"there is no {MISTAKES}")
    findings.mutants = try_mutants(pool, key, [exercise.key(seed) for seed in few[1:]], effort.variations)
    yield _mutants(findings.mutants, least)


def _on_seeds(pool: Pool, job: Callable[[int], list[str]], seeds: Sequence[int]) -> list[str]:
    """Each problem once, with the seeds that show it. The first seed is the private one, and is not printed."""
    found = defaultdict(list)
    for seed, problems in zip(seeds, pool.map(job, seeds, 10 * pool.exercise.limits.notebook_seconds), strict=True):
        for problem in ["The run crashed, or ran out of time or memory."] if problems is None else problems:
            found[problem].append("private" if seed == seeds[0] else str(seed))
    return [
        problem if len(where) == len(seeds) else f"{problem} (Seeds: {', '.join(where[:8])}.)"
        for problem, where in found.items()
    ]


def _in_a_kernel(exercise: SourceExercise, seed: int) -> list[StepResult]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, exercise.solution().name).with_suffix(".ipynb")
        with Checker(str(exercise.path), seed) as checker:
            check = checker.prepare(path)

            def graded(notebook: Notebook) -> Result:
                path.write_text(dumps(notebook), encoding="utf-8")
                if (result := check().result).status != "graded":
                    raise GraderError(f"{notebook.name} could not be graded: {result.message}")
                return result

            starter = graded(exercise.starter())
            for name, data in exercise.solution_files().items():
                disk.write(Path(folder, name), data)
            worked = graded(exercise.solution())
    failed = [it for it in worked.questions if it.status == "failed"]
    lost = [f"{it.name} fails: {(worked.outside_judge and it.reason) or it.message}" for it in failed]
    free = [f"{it.name} earns {it.score:g} of {it.max_score:g} untouched." for it in starter.questions if it.score]
    return [
        step("worked notebook", _points(worked), lost + worked.notes),
        step("starter", _points(starter), free),
    ]


def _points(result: Result) -> str:
    return f"{result.score:g} of {result.auto_max_score:g} points in a real kernel"


def _mutants(found: Mutants, least: float) -> StepResult:
    if not (total := found.caught + len(found.survivors)):
        return StepResult(name="mutants", status="not verified", summary="no mutation changes what the solution does")
    summary = (
        f"{found.caught} of {total} caught ({found.caught / total:.1%}); {len(found.unchanged)} more change nothing"
    )
    return step("mutants", summary, [f"Fewer than {100 * least:g}% are caught."] * (found.caught / total < least))
