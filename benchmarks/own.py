"""Times `grade` on any exercise and class, beside nbgrader with the class split over all cores, on default settings.

    python benchmarks/own.py EXERCISE CLASS     an exercise's folder, and a folder of notebooks
    python benchmarks/own.py --data 50          an nbgrader assignment whose set-up loads that many MB, for 60 students

For an exercise, nbgrader gets a test cell for each question, which makes the same calls.
"""

import argparse
import json
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from assignment import autograde, marked, nbgrader_scores, test_cells, write_support
from measure import CORES, OURS, run
from peers import peer

from bayesgrade.disk import write
from bayesgrade.grading.load import load
from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.notebook.read import read
from bayesgrade.notebook.write import write_new

NAME = "hw"
SET_UP = """import numpy as np
import pandas as pd

trips = pd.read_csv("trips.csv", parse_dates=["start"]).dropna()
trips["hour"] = trips.start.dt.hour"""
TASKS = {  # ways to write each answer, and its test
    "busiest": (["trips.hour.mode()[0]", "trips.groupby('hour').size().idxmax()"], "0 <= busiest < 24"),
    "mean_fare": (["trips.fare.mean()", "np.sum(trips['fare']) / len(trips)"], "abs(mean_fare - 12) < 0.5"),
    "by_zone": (["trips.groupby('zone').km.mean()", "trips.pivot_table('km', 'zone').km"], "len(by_zone) == 40"),
}


def data_assignment(source: Path, megabytes: int, students: int) -> list[Notebook]:
    """Writes the assignment's source, and returns a class of right notebooks."""
    rng, rows = np.random.default_rng(0), megabytes * 10**6 // 38  # about 38 bytes a row
    columns = {
        "start": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 3 * 10**7, rows), "s"),
        "zone": [f"zone{number}" for number in rng.integers(0, 40, rows)],
        "km": rng.exponential(3, rows).round(2),
        "fare": rng.gamma(4, 3, rows).round(2),
    }
    write(source / "trips.csv", pd.DataFrame(columns).to_csv(index=False).encode())

    def notebook(number: int, form: str) -> Notebook:
        cells = [marked(Cell("code", SET_UP), "set-up", locked=True)]
        for place, (name, (ways, test)) in enumerate(TASKS.items()):
            answer = form.format(f"{name} = {ways[number >> place & 1]}")
            cells.append(marked(Cell("code", answer), name, solution=True))
            cells.append(marked(Cell("code", f"assert {test}"), f"test-{name}", grade=True, locked=True, points=1))
        return Notebook("work.ipynb", cells)

    write_new(notebook(0, "### BEGIN SOLUTION\n{}\n### END SOLUTION"), source)
    return [notebook(number, f"{{}}  # student {number}") for number in range(students)]


def as_nbgrader(source: Path, exercise: Path, submissions: Path) -> list[Notebook]:
    """Writes the exercise as an nbgrader source, and returns the class with its test cells added."""
    key = (loaded := load(exercise)).key(loaded.private_seed)
    write_support(source, key)
    write_new(Notebook("work.ipynb", test_cells(key)), source)
    notebooks = [read(path.name, path.read_bytes()) for path in sorted(submissions.glob("*.ipynb"))]
    return [Notebook("work.ipynb", it.cells + test_cells(key)) for it in notebooks]


def hand_in(folder: Path, notebooks: Sequence[Notebook]) -> Path:
    for number, notebook in enumerate(notebooks):
        write_new(notebook, folder / "submitted" / f"s{number:04}" / NAME)
    return folder


def time_nbgrader(root: Path, notebooks: list[Notebook]) -> tuple[float, list[float]]:
    courses = [hand_in(root / f"core-{core}", notebooks[core::CORES]) for core in range(CORES)]
    for course in courses:
        (course / "source").symlink_to(root / "source")
        (course / "nbgrader_config.py").write_text("c.CourseDirectory.course_id = 'own'\n")
        run(peer("nbgrader"), "generate_assignment", NAME, cwd=course)
    return autograde(courses, NAME), [score for course in courses for score in nbgrader_scores(course)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, metavar="EXERCISE CLASS")
    parser.add_argument("--data", type=int, metavar="MB")
    parser.add_argument("--students", type=int, default=60, help="with --data (60)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of ours, of which the median counts (3)")
    parser.add_argument("--alone", action="store_true", help="leave nbgrader out")
    options = parser.parse_args()
    if len(options.paths) != (0 if options.data else 2):
        parser.error("give an exercise and a class, or --data")
    with tempfile.TemporaryDirectory(prefix="benchmark-") as name:
        root = Path(name)
        source = root / "source" / NAME
        if options.data:
            notebooks = data_assignment(source, options.data, options.students)
            run(OURS, "import", source, "--out", root / "exercise")
            paths = [root / "exercise", hand_in(root / "class", notebooks) / "submitted"]
        else:
            notebooks, paths = as_nbgrader(source, *options.paths), options.paths
        runs = [run(OURS, "grade", *paths, "--out", root / f"out-{it}", "--json") for it in range(options.repeats)]
        ours = sorted(runs, key=lambda it: it.seconds)[len(runs) // 2]
        results = json.loads(ours.output)
        if len(results) != len(notebooks) or any(result["status"] != "graded" for result in results):
            raise SystemExit("Not every notebook was graded.")
        most = results[0]["auto_max_score"]
        full = sum(result["score"] == most for result in results)
        print(f"bayesgrade  {ours.seconds:6.1f} s  {full} of {len(results)} with full marks, on {CORES} cores")
        if not options.alone:
            seconds, scores = time_nbgrader(root, notebooks)
            print(f"nbgrader    {seconds:6.1f} s  {scores.count(most)} of {len(scores)} with full marks")
            print(f"{seconds / ours.seconds:.1f}×")


if __name__ == "__main__":
    main()
