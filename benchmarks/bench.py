"""What the rows of one run share: its sizes, its folder, and measurements that several of them need."""

import gc
import io
import json
import tempfile
import time
import warnings
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from unittest.mock import patch

import matplotlib.pyplot as plt
from assignment import key_of, time_nbgrader, time_otter
from classes import exercise_of, filled, style_of, write_class
from measure import OURS, Measured, run

from bayesgrade.kernel.inside.pictures import print_figure
from bayesgrade.replay.runner import run_plan


@dataclass
class Row:
    """A goal is `at_least` for beside / ours, or `at_most` for ours / beside."""

    what: str
    ours: float
    beside: float | None = None
    label: str = ""  # what is beside us, or a remark
    unit: str = "s"
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True)
class Bench:
    root: Path
    students: int
    large: int
    broken: int
    repeats: int
    nbgrader_sample: int | None
    otter_sample: int | None

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.root))


def grade(
    bench: Bench, name: str, submissions: Path, *options: object, memory: bool = False, right: bool = True
) -> tuple[Measured, list[dict[str, Any]]]:
    """Grades into a new folder. Raises unless all have a page and, if the work is `right`, full marks and no error."""
    out = bench.folder()
    measured = run(OURS, "grade", name, submissions, "--out", out, "--json", *options, memory=memory)
    results = json.loads(measured.output)
    if sorted(result["student"] for result in results) != sorted(path.stem for path in submissions.iterdir()):
        raise RuntimeError(f"Not every file of {submissions} has one result.")
    for result in results:
        if not (out / result["report"]).is_file():
            raise RuntimeError(f"{result['student']} has no page.")
        if right and (result["score"] != result["auto_max_score"] or result["notes"]):
            raise RuntimeError(f"{name}: {result['student']} got {result['score']} for right work. {result['notes']}")
    return measured, results


@cache
def ours(bench: Bench, name: str) -> Measured:
    return typical_grade(bench, name, write_class(bench.folder(), name, bench.students))[0]


def typical_grade(bench: Bench, name: str, folder: Path, right: bool = True) -> tuple[Measured, list[dict[str, Any]]]:
    """The median of several runs."""
    runs = [grade(bench, name, folder, right=right) for _ in range(bench.repeats)]
    return sorted(runs, key=lambda run: run[0].seconds)[len(runs) // 2]


@cache
def theirs(bench: Bench, name: str, tool: str, cores: int = 1) -> tuple[float, str]:
    """A peer's seconds for the class, and a remark if they are scaled from a sample.

    nbgrader's fixed cost comes from a run with one notebook a core, and only the time for the sample's further
    notebooks is scaled; Otter starts anew for each. The students' own code is taken out of the sample and added for
    the whole class, so that a slow style in the sample is not multiplied.
    """

    def seconds(count: int) -> float:
        if tool == "otter":
            return time_otter(bench.folder(), name, range(count)) if count else 0
        return time_nbgrader(bench.folder(), name, range(count), cores)

    def beyond_own(count: int) -> float:
        return seconds(count) - own_code(name, count) / cores

    first, sample = (0, bench.otter_sample) if tool == "otter" else (cores, bench.nbgrader_sample)
    more = -(-(sample or bench.students) // cores) * cores
    if first + more >= bench.students:
        return seconds(bench.students), ""
    fixed = beyond_own(first)
    each = (beyond_own(first + more) - fixed) / more
    total = fixed + each * (bench.students - first) + own_code(name, bench.students) / cores
    return total, f", SCALED from {first + more}"


def own_code(name: str, students: int) -> float:
    """CPU seconds of a class's cells, figures and graded calls, in a warm interpreter with no grader."""
    numbers = {style_of(name, number): number for number in reversed(range(students))}
    return sum(_warm_seconds(name, numbers[style_of(name, number)]) for number in range(students))


@cache
def _warm_seconds(name: str, number: int) -> float:
    return min(_seconds(name, number) for _ in range(2))  # the first pays for imports


def _seconds(name: str, number: int) -> float:
    def show(*_: object, **__: object) -> None:
        for figure in plt.get_fignums():
            print_figure(plt.figure(figure), base64=True)  # as cheaply as a kernel draws it
        plt.close("all")

    key, namespace = key_of(name), {"__name__": "__main__"}
    cells = [cell.source for cell in filled(name, number).cells if cell.kind == "code"]
    plt.switch_backend("agg")
    gc.collect()
    gc.freeze()  # or each full collection would walk this process's own objects, on the notebook's time
    quiet = warnings.catch_warnings(action="ignore")
    with chdir(exercise_of(name).folder), patch.object(plt, "show", show), redirect_stdout(io.StringIO()), quiet:
        start = time.thread_time()
        for source in cells:
            if not source.startswith("bayesgrade.check("):  # which does nothing under any of the graders
                exec(source, namespace)
                show()
        for question in key.questions:
            run_plan(question.plan, namespace, question.name, key.limits)
        return time.thread_time() - start
