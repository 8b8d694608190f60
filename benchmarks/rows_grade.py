"""The rows that grade a class."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from statistics import median
from subprocess import DEVNULL
from typing import Any

from assignment import key_of
from bench import Bench, Row, grade, ours, own_code, theirs, typical_grade
from classes import ACCIDENTS, exercise_of, write_class
from distributed import Client
from measure import CORES, PYTHON, background


def nbgrader(bench: Bench, name: str) -> Iterator[Row]:
    mine, (seconds, scaled) = ours(bench, name), theirs(bench, name, "nbgrader")
    yield Row(f"grade {bench.students}", mine.seconds, seconds, f"nbgrader{scaled}", at_least=15)
    own = own_code(name, bench.students)
    each = [1000 * total / bench.students for total in (mine.cpu - own, seconds, own)]
    label = f"nbgrader's whole time{scaled}; own code and calls take {each[2]:.0f} ms"
    yield Row("our CPU a submission", each[0], each[1], label, "ms", at_most=0.1)


def split(bench: Bench, name: str) -> Iterator[Row]:
    seconds, scaled = theirs(bench, name, "nbgrader", CORES)
    label = f"nbgrader split over {CORES} cores{scaled}"
    yield Row(f"grade {bench.students}", ours(bench, name).seconds, seconds, label, at_least=10)


def otter(bench: Bench, name: str) -> Iterator[Row]:
    seconds, scaled = theirs(bench, name, "otter")
    yield Row(f"grade {bench.students}", ours(bench, name).seconds, seconds, f"otter run{scaled}", at_least=30)


def wrong(bench: Bench, name: str) -> Iterator[Row]:
    if exercise_of(name).is_notebook:  # its class has only the lesson's own answers
        return
    folder = write_class(bench.folder(), name, bench.students, "wrong")
    measured, results = typical_grade(bench, name, folder, right=False)
    verdicts = [
        it["status"] == "failed" for result in results for it in result["questions"] if it["status"] != "manual"
    ]
    what = f"grade {bench.students}, {sum(verdicts) / len(verdicts):.0%} of answers wrong"
    yield Row(what, measured.seconds, ours(bench, name).seconds, "all right", at_most=1.3)


def memory(bench: Bench, name: str) -> Iterator[Row]:
    measured = grade(bench, name, write_class(bench.folder(), name, bench.students), memory=True)[0]
    yield Row(f"peak PSS, grade {bench.students}", measured.megabytes, 1000, "1 GB", "MB", at_most=1)


def sandbox(bench: Bench, name: str) -> Iterator[Row]:
    folder = write_class(bench.folder(), name, bench.students)
    pairs = [
        [grade(bench, name, folder, option)[0].seconds for option in ("--sandbox", "--no-sandbox")]
        for _ in range(bench.repeats)
    ]
    confined, free = map(median, zip(*pairs, strict=True))
    yield Row(f"grade {bench.students}, confined", confined, free, "--no-sandbox", at_most=1.1)


def scale(bench: Bench, name: str) -> Iterator[Row]:
    sizes = bench.large, bench.large // 10
    large, small = (grade(bench, name, write_class(bench.folder(), name, size), memory=True)[0] for size in sizes)
    yield Row(f"grade {sizes[0]:,}", large.seconds, small.seconds, f"grade {sizes[1]:,}", at_most=11)
    yield Row(f"peak PSS, {sizes[0]:,}", large.megabytes, small.megabytes, f"grade {sizes[1]:,}", "MB", at_most=1.3)


def broken(bench: Bench, name: str) -> Iterator[Row]:
    """Raises unless every run gives each file the grade that it should have."""
    folder, full = write_class(bench.folder(), name, bench.broken, "broken"), key_of(name).auto_max_score
    unreadable = [n % 10 == 0 and n // 10 % (len(ACCIDENTS) + 3) >= len(ACCIDENTS) for n in range(bench.broken)]
    expected = [("unreadable", None) if is_lost else ("graded", full) for is_lost in unreadable]
    for what, options, busy in [("--jobs 1", ["--jobs", 1], 0), ("--jobs 8", ["--jobs", 8], 0), ("busy", [], CORES)]:
        with ExitStack() as stack:
            for _ in range(busy):
                stack.enter_context(background(PYTHON, "-c", "while True: pass"))
            measured, results = grade(bench, name, folder, *options, right=False)
        if _grades(results) != expected:
            raise RuntimeError(f"The class with a tenth broken got other grades than it should, at {what}.")
        yield Row(f"grade {bench.broken}, a tenth broken, {what}", measured.seconds, label="every grade as expected")


def cluster(bench: Bench, name: str) -> Iterator[Row]:
    """One worker a core, on loopback. A task's cost is what the class takes beyond a run of one notebook a core."""
    file, quiet = bench.folder() / "scheduler.json", {"stdout": DEVNULL, "stderr": DEVNULL}
    common = ["--scheduler-file", file, "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler, worker = ["-m", "dask", "scheduler", "--port", 0], ["-m", "dask", "worker", "--nthreads", 1]
    with background(PYTHON, *scheduler, *common, **quiet), ExitStack() as stack:
        for _ in range(CORES):
            stack.enter_context(background(PYTHON, *worker, "--no-nanny", *common, cwd=file.parent, **quiet))
        with Client(scheduler_file=file) as client:
            client.wait_for_workers(CORES, timeout=120)
        sizes, address = (CORES, CORES, bench.students), json.loads(file.read_text())["address"]
        _, least, whole = (
            grade(bench, name, write_class(bench.folder(), name, size), "--cluster", address)[0] for size in sizes
        )
    yield Row(f"grade {bench.students} --cluster", whole.seconds, ours(bench, name).seconds, "a local run")
    if bench.students <= CORES or whole.seconds <= least.seconds:
        raise RuntimeError("The class is too small, or the machine too busy, for an estimate.")
    task = CORES * (whole.seconds - least.seconds) / (sizes[2] - sizes[1])
    client_cpu = (whole.cpu - least.cpu) / (sizes[2] - sizes[1])
    label = f"ESTIMATE from {task * 1000:.0f} ms a task, and {client_cpu * 1000:.0f} ms in the one `grade` process"
    for cores in (CORES, 100):
        yield Row(f"100,000 on {cores} cores", 100_000 * max(task / cores, client_cpu) / 60, label=label, unit="min")


def _grades(results: list[dict[str, Any]]) -> list[tuple[str, float | None]]:
    return [(result["status"], result["score"]) for result in sorted(results, key=lambda it: it["student"])]


ROWS = [wrong, nbgrader, split, otter, memory, sandbox]
LONG_ROWS = [cluster, broken, scale]
