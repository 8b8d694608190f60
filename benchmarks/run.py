"""Times bayesgrade beside its peers, through the real commands, and prints one table.

    python benchmarks/run.py                           everything, in about an hour and a half on two cores
    python benchmarks/run.py nbgrader -e intervals     one row of one exercise

Exits with 1 if a goal is missed or a row cannot be measured.
"""

import argparse
import compileall
import os
import signal
import site
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import rows_commands
import rows_grade
from bench import Bench, Row, grade
from classes import write_class
from measure import CORES, run
from peers import peer

from bayesgrade.package import course

COURSE = list(course())
ROWS = {row.__name__.rstrip("_"): row for row in [*rows_grade.ROWS, *rows_commands.ROWS, *rows_grade.LONG_ROWS]}
ON_EVERY_EXERCISE, ON_NONE = ("nbgrader", "split", "otter", "wrong"), ("startup", "query", "review")
LINE = "{:<15}{:<44}{:>11}{:>11}{:>8}{:>8} {:<7}{}"


def show(exercise: str, row: Row) -> bool:
    """Prints a row, and returns whether it meets its goal."""
    ratio, goal, met = "", "", True
    if row.beside:
        value = row.beside / row.ours if row.at_least else row.ours / row.beside
        ratio = f"{value:.1f}×" if row.at_least else f"{value:.2f}×"
        if row.at_least:
            goal, met = f"≥ {row.at_least:g}×", value >= row.at_least
        elif row.at_most:
            goal, met = f"≤ {row.at_most:g}×", value <= row.at_most
    ours, beside = (
        "" if it is None else f"{it:,.{(it < 100) + (it < 10)}f} {row.unit}" for it in (row.ours, row.beside)
    )
    print(LINE.format(exercise, row.what, ours, beside, ratio, goal, "" if met else "MISSED", row.label), flush=True)
    return met


def warm_up(bench: Bench, rows: list[str]) -> None:
    """Compiles our bytecode, and has every tool list its fonts, before anything is timed."""
    project = Path(__file__).resolve().parent.parent
    for folder in [*site.getsitepackages(), *(project / name for name in ("grader", "reference", "exercises"))]:
        compileall.compile_dir(folder, quiet=2)
    grade(bench, "bayes-rule", write_class(bench.folder(), "bayes-rule", 1))
    for tool in map(peer, ["nbgrader", "otter"] if "otter" in rows else ["nbgrader"]):
        run(replace(tool, command=[tool.python]), "-c", "import matplotlib.pyplot")


def schedule(rows: list[str], exercises: list[str] | None) -> list[tuple[str, str]]:
    """Each exercise's rows run together, since they share our time and a machine's speed drifts."""
    pairs = [
        (name, row)
        for row in rows
        for name in ([""] if row in ON_NONE else exercises or (COURSE if row in ON_EVERY_EXERCISE else ["intervals"]))
    ]
    return sorted(pairs, key=lambda pair: (pair[0] == "intervals", pair[0]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("rows", nargs="*", metavar="ROW", help=f"any of: {', '.join(ROWS)} (default: all)")
    add("-e", "--exercise", action="append", choices=COURSE, help="default: all beside a peer's grade, else intervals")
    add("--students", type=int, default=60, metavar="N", help="the size of a class (60)")
    add("--large", type=int, default=3000, metavar="N", help="of the large class, beside a tenth of it (3000)")
    add("--broken", type=int, default=500, metavar="N", help="of the class with a tenth broken (500)")
    add("--repeats", type=int, default=3, metavar="N", help="runs of ours of which most rows take the median (3)")
    add("--nbgrader-sample", type=int, metavar="N", help="time it on N notebooks past its start-up (6+), and scale")
    add("--otter-sample", type=int, metavar="N", help="time it on N notebooks, and scale")
    options = vars(parser.parse_args())
    rows, exercises = options.pop("rows") or list(ROWS), options.pop("exercise")
    if unknown := set(rows) - set(ROWS):
        parser.error(f"no row is called {min(unknown)}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that background processes and files go too
    met = []
    with tempfile.TemporaryDirectory(prefix="benchmark-") as root:
        bench = Bench(Path(root), **options)
        print(f"{CORES} cores, Python {sys.version.split()[0]}, load {os.getloadavg()[0]:.2f} at the start")
        warm_up(bench, rows)
        print(LINE.format("exercise", "what", "ours", "beside", "ratio", "goal", "", "beside what"), flush=True)
        for name, row in schedule(rows, exercises):
            try:
                met += [show(name, line) for line in ROWS[row](bench, name)]
            except RuntimeError as error:
                print(f"{name:<15}{row} FAILED: {error}", flush=True)
                met.append(False)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
