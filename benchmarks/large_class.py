"""A large class: the first run, an unchanged regrade, the review pages, similarity, and kill -9.

    python benchmarks/large_class.py [--students 1000] [--kills 20]

The class is the solution corpus, with every cell made distinct and twenty lines of each student's own. A third of it
has a wrong function. Exits with 1 if a target is missed; the regrade's 2% needs a full-sized class.
"""

import argparse
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import median
from urllib.parse import urlencode

import nbformat

from bayesgrade.gradebook import changes, open_gradebook
from bayesgrade.gradebook.marks import Mark
from bayesgrade.gradebook.people import People

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from helpers import cells_of, wrong_solutions

EXERCISE, WRITTEN = "bayes-rule", "conjugacy"
CORPUS = Path(__file__).parent.parent / "tests" / "corpus" / EXERCISE
BAYESGRADE = [sys.executable, "-m", "bayesgrade"]
KILLED_CLASS = 12


def write_class(folder: Path, students: int, seed: int) -> None:
    rng = random.Random(seed)
    right = [cells_of(path.read_text(encoding="utf-8")) for path in sorted((CORPUS / "right").glob("*.py"))]
    cells = right * 3 + [wrong.cells for wrong in wrong_solutions(CORPUS / "wrong.py")]
    folder.mkdir(exist_ok=True)
    for number in range(students):
        answer = rf"The posterior is $\mathrm{{Beta}}(\alpha + k, \beta + n - k)$, reason {rng.randrange(students)}."
        own = [
            nbformat.v4.new_code_cell(own_function(random.Random(f"{seed} {number - (number % 100 == 1)}"))),
            nbformat.v4.new_markdown_cell(f"**Answer ({WRITTEN}):** {answer}"),
        ]
        solved = [nbformat.v4.new_code_cell(f"{cell}\n# {number}") for cell in rng.choice(cells)]
        nbformat.write(nbformat.v4.new_notebook(cells=[*solved, *own]), folder / f"s{number:04}.ipynb")


def own_function(rng: random.Random) -> str:
    """Code that nobody else has, but for the one student in a hundred who copies it."""
    terms = ["x", "y", "abs(x)", "min(x, y)", "(x + 1)", "round(y)", "x ** 2"]
    lines = [" ".join(f"{rng.choice('+-*/')} {rng.choice(terms)}" for _ in range(5)) for _ in range(20)]
    return "def explore(x, y):\n" + "".join(f"    x = y {line}\n" for line in lines)


def grading(submissions: Path, out: Path) -> list[str]:
    return [*BAYESGRADE, "grade", EXERCISE, str(submissions), "--out", str(out)]


def timed(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


@contextmanager
def reviewing(out: Path) -> Iterator[str]:
    with subprocess.Popen([*BAYESGRADE, "review", str(out)], stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[1]
        finally:
            server.terminate()


def fetch(url: str, **form: str) -> tuple[float, str, str]:
    """Seconds until the last byte, after redirects; the final address; the page."""
    start = time.perf_counter()
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    direct.addheaders = [("Cookie", "bayesgrade-browser=benchmark")]
    with direct.open(url, urlencode(form).encode() if form else None) as response:
        page = response.read().decode()
    return time.perf_counter() - start, response.url, page


def report(what: str, figure: str, met: bool = True) -> bool:
    print(f"{what:<34}{figure}{'' if met else '   MISSED'}", flush=True)
    return met


def at_scale(root: Path, students: int) -> bool:
    write_class(root / "class", students, seed=1)
    first, again = (timed(grading(root / "class", root / "out")) for _ in range(2))
    report(f"first run, {students:,} students", f"{first:.1f} s")
    met = [report("unchanged regrade", f"{again:.2f} s, {again / first:.1%} (under 2%)", again < 0.02 * first)]
    with open_gradebook(root / "out") as book:
        key = People(book).key("s0000")
    with reviewing(root / "out") as url:
        seconds = fetch(f"{url}similar")[0]
        met.append(report("similarity", f"{seconds:.2f} s (under 10)", seconds < 10))
        pages = ["", "similar", "history", f"student?id={key}", f"feedback?id={key}"]
        pages += [f"{page}?question={name}" for page in ("answers", "next") for name in (WRITTEN, "grid_posterior")]
        times = {f"/{page.replace(key, '…')}": [fetch(url + page)[0] for _ in range(9)] for page in pages}
        _, address, page = fetch(f"{url}next?question={WRITTEN}")
        while (seen := re.findall(r'name="seen" value="(\w+)"', page)) and len(
            times.setdefault("save and next", [])
        ) < 20:
            seconds, address, page = fetch(address, seen=seen[0], score="1", comment="Say why it helps.")
            times["save and next"].append(seconds)
            time.sleep(0.7)  # so that saves meet the rewriting of the folder's files
    for name, all_times in times.items():
        figure = f"median {median(all_times) * 1000:.0f} ms, worst {max(all_times) * 1000:.0f} ms (under 200)"
        met.append(report(name, figure, max(all_times) < 0.2))
    return all(met)


def contents(out: Path) -> object:
    """Everything but the history, whose times differ, and the pages' figures."""
    with open_gradebook(out) as book:
        assert book.db.execute("PRAGMA integrity_check").fetchone()[0] == "ok"
        marks = sorted(map(tuple, book.db.execute("SELECT * FROM marks")))
        results = list(book.results())
    files = sorted(path.relative_to(out) for path in out.rglob("*"))
    return results, marks, files, (out / "grades.csv").read_bytes(), (out / "index.html").read_bytes()


def killed(root: Path, kills: int) -> bool:
    """Kills a first run or, every other time, a regrade of a marked class."""
    submissions, marked, empty = root / "small", root / "marked", root / "empty"
    empty.mkdir()
    write_class(submissions, KILLED_CLASS, seed=2)
    timed(grading(submissions, marked))
    with open_gradebook(marked) as book:
        for student in book.students():
            mark = Mark(score=1, comment=f"For {student}.", marker="benchmark")
            changes.give(book, [student], WRITTEN, "group", mark, changes.stamp(book, [student], WRITTEN))
    write_class(submissions, KILLED_CLASS, seed=3)

    def fresh(start: Path) -> Path:
        shutil.rmtree(root / "trial", ignore_errors=True)
        return shutil.copytree(start, root / "trial")

    whole = {start: (timed(grading(submissions, fresh(start))), contents(root / "trial")) for start in (marked, empty)}
    rng, same, landed = random.Random(4), 0, 0
    while landed < kills:
        start = (marked, empty)[landed % 2]
        seconds, expected = whole[start]
        command = grading(submissions, fresh(start))
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as run:
            time.sleep(rng.uniform(0, seconds))
            run.kill()
        if run.returncode == -signal.SIGKILL:  # otherwise it had already ended
            timed(command)
            landed += 1
            same += contents(root / "trial") == expected
        with suppress(ProcessLookupError):
            os.killpg(run.pid, signal.SIGKILL)
    return report("kill -9, then a rerun", f"{same} of {kills} gave the same gradebook", same == kills)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--students", type=int, default=1000, help="0 skips the timings")
    parser.add_argument("--kills", type=int, default=20, help="0 skips the kills")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as root:
        met = [
            not arguments.students or at_scale(Path(root), arguments.students),
            not arguments.kills or killed(Path(root), arguments.kills),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
