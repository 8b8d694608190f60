"""The rows for every other command, small and large."""

import json
import shutil
import time
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from statistics import median
from subprocess import DEVNULL, PIPE

import large_class
import query as queries
from assignment import for_nbgrader, nbgrader_course
from bench import Bench, Row, grade
from classes import filled, write_class
from measure import OURS, PYTHON, background, run, typical
from peers import peer

from bayesgrade.notebook.model import Cell
from bayesgrade.notebook.write import dumps, write_new

FIGURE = "plt.plot(np.linspace(0, 1, 100) ** {})\nplt.show()"
INLINE = """
import contextlib, io, sys, time
from pathlib import Path
import bayesgrade
exec(Path(sys.argv[1]).read_text("utf-8"))
for _ in range(2):
    with contextlib.redirect_stdout(io.StringIO()) as shown:
        start = time.perf_counter()
        bayesgrade.check(exercise=sys.argv[2])
    assert "passed" in shown.getvalue() and "failed" not in shown.getvalue(), shown.getvalue()
    print(time.perf_counter() - start)
"""


@cache
def _validate(bench: Bench, name: str) -> float:
    folder = nbgrader_course(bench.folder(), name, range(0)) / "release" / name
    (folder / "work.ipynb").write_text(dumps(for_nbgrader(name, 0)), "utf-8")
    runs = [run(peer("nbgrader"), "validate", "work.ipynb", cwd=folder) for _ in range(bench.repeats)]
    if not all("passes all the tests" in it.output for it in runs):
        raise RuntimeError(f"nbgrader validate failed right work: {runs[0].output}")
    return median(it.seconds for it in runs)


def _notebook(bench: Bench, name: str, *more: str) -> Path:
    notebook = filled(name, 0)
    notebook.cells += [Cell("code", source) for source in more]
    return write_new(notebook, bench.folder())


def check(bench: Bench, name: str) -> Iterator[Row]:
    seconds = typical(bench.repeats, OURS, "check", _notebook(bench, name))
    yield Row("check, cold", seconds, _validate(bench, name), "nbgrader validate", at_least=3.5)


def watch(bench: Bench, name: str) -> Iterator[Row]:
    path, times = _notebook(bench, name), []
    with background(OURS, "check", path, "--watch", "--json", stdout=PIPE, stderr=DEVNULL) as watcher:
        assert watcher.stdout
        watcher.stdout.readline()
        for number in range(1, bench.repeats + 1):
            text = dumps(filled(name, 0)).replace("solved_by = 0", f"solved_by = {number}")
            time.sleep(1)
            start = time.perf_counter()
            path.write_text(text, "utf-8")
            result = json.loads(watcher.stdout.readline() or "{}")
            times.append(time.perf_counter() - start)
            if not result or result["score"] != result["auto_max_score"]:
                raise RuntimeError(f"check --watch failed right work: {result}")
    yield Row("check --watch, save to verdict", median(times), _validate(bench, name), "nbgrader validate", at_least=12)


def startup(bench: Bench, name: str) -> Iterator[Row]:
    bare = typical(5 * bench.repeats, PYTHON, "-c", "import click")
    for command in ("--help", "list"):
        seconds = typical(5 * bench.repeats, OURS, command)
        yield Row(command, 1000 * seconds, 1000 * bare, 'python -c "import click"', "ms", at_most=3)


def query(bench: Bench, name: str) -> Iterator[Row]:
    for row in queries.rows(repeats=bench.repeats):
        ms = row["ms"]
        other = f"pyAgrum takes {ms['pyAgrum']:.2f} ms" if "pyAgrum" in ms else "pyAgrum is not installed"
        yield Row(f"query on {row['network']}", ms["bayesgrade"], ms["pgmpy"], f"pgmpy; {other}", "ms", at_least=3)


def pytest(bench: Bench, name: str) -> Iterator[Row]:
    for size in (1, bench.students):
        folder = write_class(bench.folder(), name, size)
        seconds = run(PYTHON, "-m", "pytest", "--bayesgrade", *sorted(folder.iterdir()), cwd=folder).seconds
        yield Row(f"pytest --bayesgrade, {size} notebooks", seconds)


def inline(bench: Bench, name: str) -> Iterator[Row]:
    solution = bench.folder() / "solution.py"
    cells = [cell.source for cell in filled(name, 0).cells if "solved_by" in cell.source]
    solution.write_text("\n".join(cells), "utf-8")
    first, again = map(float, run(PYTHON, "-c", INLINE, solution, name, cwd=solution.parent).output.split())
    yield Row("inline check of every question, first", first)
    yield Row("inline check of every question, again", again)


def verify(bench: Bench, name: str) -> Iterator[Row]:
    for command in ("verify --quick", "verify"):
        yield Row(command, run(OURS, *command.split(), name).seconds)


def release(bench: Bench, name: str) -> Iterator[Row]:
    yield Row("release", run(OURS, "release", name, "--out", bench.folder() / "release").seconds)


def import_(bench: Bench, name: str) -> Iterator[Row]:
    source = nbgrader_course(bench.folder(), name, range(0)) / "source" / name
    for size in (1, 20):
        for number in range(1, size):
            shutil.copy(source / "work.ipynb", source / f"work{number}.ipynb")
        seconds = run(OURS, "import", source, "--out", bench.folder() / name).seconds
        yield Row(f"import from nbgrader, {size} notebooks", seconds, label="with its trial of the solution")


def export(bench: Bench, name: str) -> Iterator[Row]:
    for size in (bench.students // 10 or 1, bench.students):
        out = bench.folder()
        run(OURS, "grade", name, write_class(bench.folder(), name, size), "--out", out)
        yield Row(f"export, {size} students", typical(bench.repeats, OURS, "export", out))


def big(bench: Bench, name: str) -> Iterator[Row]:
    plain = grade(bench, name, _notebook(bench, name).parent)[0].seconds
    for what, cells in [
        ("500 more cells", [f"print({number} ** 2)" for number in range(500)]),
        ("50 more figures", [FIGURE.format(number) for number in range(50)]),
    ]:
        seconds = grade(bench, name, _notebook(bench, name, *cells).parent)[0].seconds
        yield Row(f"grade 1 with {what}", seconds, plain, "without them")


def review(bench: Bench, name: str) -> Iterator[Row]:
    """large_class.py prints its own lines."""
    start = time.perf_counter()
    if not large_class.at_scale(bench.folder(), bench.large // 3):
        raise RuntimeError("A target of large_class.py is missed.")
    yield Row("all of the lines above", time.perf_counter() - start)


ROWS = [check, watch, startup, query, pytest, inline, verify, release, import_, export, big, review]
