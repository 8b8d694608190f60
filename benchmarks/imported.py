"""Imported assignments: the same scores as nbgrader and Otter, and how much sooner.

    python benchmarks/imported.py [--students N] [--only nbgrader|doctests|functions] [--jobs N]

Each tool releases the assignment, the class of tests/imported fills in those notebooks, and the tool and we grade
them. Times are wall-clock, from the call to the last feedback page. Every grader gets the same number of processes:
the peers' classes are split by hand. Exits with 1 if a score differs other than as listed, or the goal is missed.
"""

import argparse
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import nbformat
from peers import peer

sys.path.insert(0, str(Path(__file__).parent.parent / "tests" / "imported"))
import nbgrader_course
import otter_course

GOAL = 8
Scores = dict[str, list[float]]
GRADES = """
SELECT a.student_id, c.name, g.auto_score FROM grade g JOIN base_cell c ON c.id = g.cell_id
JOIN submitted_notebook n ON n.id = g.notebook_id JOIN submitted_assignment a ON a.id = n.assignment_id
"""


@dataclass
class Graded:
    scores: Scores
    seconds: float


def run(command: Iterable[Any], **options: Any) -> str:
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    if done.returncode:
        raise SystemExit(f"{done.args} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout


def timed(work: Callable[[Any], Any], items: Iterable[Any], jobs: int) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(work, items))
    return time.perf_counter() - start


def enrol(kinds: Iterable[str], size: int | None) -> dict[str, str]:
    """Each student's id, and the kind of work that they hand in."""
    kinds = list(kinds)
    return {f"s{number:03}-{kind}": kind for number, kind in enumerate(islice(cycle(kinds), size or len(kinds)))}


def write(files: dict[str, bytes], folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def ours(source: Path, submissions: Path, questions: list[str], jobs: int) -> Graded:
    command = [sys.executable, "-m", "bayesgrade"]
    with tempfile.TemporaryDirectory() as folder:
        run([*command, "import", source, "--out", f"{folder}/exercise"])
        start = time.perf_counter()
        grade = ["grade", f"{folder}/exercise", submissions, "--out", f"{folder}/grades", "--jobs", jobs, "--json"]
        results = json.loads(run([*command, *grade]))
        seconds = time.perf_counter() - start
    found = {it["student"]: {question["name"]: question["score"] for question in it["questions"]} for it in results}
    return Graded({student: [scores[name] for name in questions] for student, scores in found.items()}, seconds)


def with_nbgrader(folder: Path, students: dict[str, str], jobs: int) -> tuple[Graded, list[Graded]]:
    tool, course = peer("nbgrader"), folder / "course"
    nbgrader_course.write_source(course / "source" / "summaries")
    run([*tool.command, "generate_assignment", "summaries"], cwd=course, env=tool.env)
    shares = [shutil.copytree(course, folder / f"share-{job}") for job in range(min(jobs, len(students)))]
    for (student, kind), share in zip(students.items(), cycle(shares), strict=False):
        files = nbgrader_course.hand_in(course / "release" / "summaries", kind)
        for root in (course, share):
            write(files, root / "submitted" / student / "summaries")

    def grade(share: Path) -> None:
        for step in ("autograde", "generate_feedback"):
            run([*tool.command, step, "summaries"], cwd=share, env=tool.env)

    seconds, found = timed(grade, shares, jobs), {}
    for share in shares:
        with closing(sqlite3.connect(share / "gradebook.db")) as book:
            found |= {(student, name): score or 0 for student, name, score in book.execute(GRADES)}
    questions = nbgrader_course.QUESTIONS
    theirs = Graded({student: [found[student, name] for name in questions] for student in students}, seconds)
    return theirs, [ours(course / "source" / "summaries", course / "submitted", questions, jobs)]


def with_otter(name: str, folder: Path, students: dict[str, str], jobs: int) -> tuple[Graded, list[Graded]]:
    """We grade twice: from the master notebook, and from the autograder zip."""
    tool, master, questions = peer("otter"), otter_course.write_master(folder, name), otter_course.QUESTIONS[name]
    run([*tool.command, "assign", master.name, "dist"], cwd=folder, env=tool.env)
    (autograder,) = folder.glob("dist/autograder/*.zip")
    handed_out, submissions, scores = nbformat.read(folder / "dist" / "student" / master.name, 4), folder / "class", {}
    for student, kind in students.items():
        write({master.name: otter_course.hand_in(handed_out, name, kind)}, submissions / student)

    def grade(student: str) -> None:
        (out := folder / "results" / student).mkdir(parents=True)
        run([*tool.command, "run", "-a", autograder, "-o", out, submissions / student / master.name], env=tool.env)
        found = {test["name"]: test.get("score") for test in json.loads((out / "results.json").read_text())["tests"]}
        scores[student] = [found[question] for question in questions]

    theirs = Graded(scores, timed(grade, students, jobs))
    return theirs, [ours(source, submissions, questions, jobs) for source in (master, autograder)]


def differences(students: dict[str, str], theirs: Graded, mine: list[Graded], recorded: Scores, listed: Scores) -> int:
    faults = 0
    for student, kind in students.items():
        peers, own = theirs.scores[student], [graded.scores[student] for graded in mine]
        # A zip has no notebook by which to place a test, so there we may agree with the peer instead.
        agreed = own[0] == listed.get(kind, peers) and all(scores in (own[0], peers) for scores in own)
        if not agreed or peers != recorded.get(kind):
            faults += 1
            print(f"  {student}: the peer gave {peers}, we gave {own}, and the tests record {recorded.get(kind)}")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, help="the size of each class [default: one of each kind]")
    parser.add_argument("--only", choices=["nbgrader", *otter_course.MASTERS], action="append")
    parser.add_argument("--jobs", type=int, default=2)
    options, missed = parser.parse_args(), False
    print(f"{'assignment':<12}{'students':>9}{'scores':>8}{'unlisted':>10}{'peer, s':>9}{'ours, s':>9}{'ratio':>7}")
    for name in options.only or ["nbgrader", *otter_course.MASTERS]:
        with tempfile.TemporaryDirectory() as temporary:
            if name == "nbgrader":
                students = enrol(nbgrader_course.SCORES, options.students)
                theirs, mine = with_nbgrader(Path(temporary), students, options.jobs)
                expected = nbgrader_course.SCORES, nbgrader_course.OURS
            else:
                students = enrol(otter_course.STUDENTS[name], options.students)
                theirs, mine = with_otter(name, Path(temporary), students, options.jobs)
                expected = otter_course.SCORES[name], otter_course.OURS[name]
        faults, ratio = differences(students, theirs, mine, *expected), theirs.seconds / mine[0].seconds
        counts = f"{len(students):>9}{sum(map(len, theirs.scores.values())):>8}{faults:>10}"
        print(f"{name:<12}{counts}{theirs.seconds:>9.1f}{mine[0].seconds:>9.1f}{ratio:>6.1f}x", flush=True)
        missed |= bool(faults) or ratio < GOAL
    print(f"Goal: no unlisted difference, and {GOAL}x. {'Missed' if missed else 'Met'}.")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
