"""Times each kind of answer through each command, at a usual size and at ten times that size.

python benchmarks/features.py [KIND...]
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from measure import OURS, PYTHON, run

from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.notebook.write import write_new

TABLE = 'import pandas as pd\nvisits = pd.read_csv("visits.csv", parse_dates=["day"])'
INLINE = """
import runpy, sys, time
import bayesgrade
globals().update(runpy.run_path(sys.argv[1]))
start = time.perf_counter()
bayesgrade.check(exercise=sys.argv[2])
print(time.perf_counter() - start)
"""


@dataclass(frozen=True)
class Kind:
    """An exercise. `SIZE` in its code stands for the size, and a wrong student makes the `slip` in the first answer."""

    size: int
    set_up: str
    answers: dict[str, str]  # by the words of their marks
    slip: tuple[str, str]
    cases: str = ""
    is_secret: bool = False
    follows: bool = False


DEAR = "dear = visits[visits.cost > 20]"
MEANS = "means = dear.groupby('clinic').cost.mean()"
KINDS = {
    "table": Kind(10_000, TABLE, {"dear": DEAR}, (">", "<")),
    "dates": Kind(
        10_000, TABLE, {"due": "due = visits.assign(due=visits.day + pd.Timedelta(days=30))"}, ("=30", "=31")
    ),
    "figure": Kind(2_000, TABLE, {"cloud plot": "visits.plot.scatter(x='age', y='cost')"}, ("'age'", "'id'")),
    "formula": Kind(
        10,
        "import sympy as sp\nx = sp.Symbol('x')\nf = sum(sp.sin(k * x) * x**k for k in range(1, SIZE + 1))",
        {"slope": "slope = sp.diff(f, x, 1)"},
        (", 1)", ", 2)"),
    ),
    "random": Kind(
        5_000,
        "import numpy as np",
        {"waits random": "def waits(rate, n):\n    return np.random.default_rng().exponential(1 / rate, n)"},
        ("1 / rate", "rate"),
        "# cases waits\nfor rate in (0.5, 2, 4):\n    waits(rate, SIZE)",
    ),
    "function": Kind(
        100,
        "import numpy as np",
        {
            "least forbid=min,sorted keeps_arguments": "def least(items, key):\n    best = None\n"
            "    for item in items:\n        if best is None or key(item) < key(best):\n"
            "            best = item\n    return best"
        },
        (" < ", " > "),
        "# cases least\nrng = np.random.default_rng()\nfor centre in range(10):\n"
        "    least(rng.normal(5, 3, SIZE).tolist(), lambda x: abs(x - centre))",
    ),
    "secret": Kind(10_000, TABLE, {"dear": DEAR, "means": MEANS}, (">", "<"), is_secret=True),
    "follow": Kind(10_000, TABLE, {"dear": DEAR, "means": MEANS}, (">", "<"), follows=True),
}


def write_table(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    columns = {
        "id": range(rows),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 365, rows), "D"),
        "clinic": rng.choice(list("ABCDE"), rows),
        "age": rng.integers(18, 90, rows),
        "cost": rng.gamma(4, 6, rows).round(2),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def times(kind: Kind, size: int, root: Path) -> Iterator[float]:
    """Of release, verify --quick, check on right work, grade on right and on wrong work, and the check under a cell."""

    def write(name: str, *sources: str) -> Path:
        set_up = f"{kind.set_up}  # {root.name}"  # so that no earlier run's calibration is found
        cells = [Cell("code", it.replace("SIZE", str(size))) for it in (set_up, *sources) if it]
        return write_new(Notebook("", cells), root / name)

    exercise = write("hw.ipynb", *(f"# question {mark}\n{code}" for mark, code in kind.answers.items()), kind.cases)
    first, *rest = kind.answers.values()
    right, wrong = write("right/a.ipynb", first, *rest), write("wrong/a.ipynb", first.replace(*kind.slip), *rest)
    write_table(root / "visits.csv", size)
    (root / "hw.exercise.toml").write_text(f"follow_through = {json.dumps(kind.follows)}\n")
    if kind.is_secret:
        run(OURS, "new", exercise, "--secret")
    yield run(OURS, "release", exercise, "--out", root / "handout").seconds
    yield run(OURS, "verify", exercise, "--quick").seconds
    yield run(OURS, "check", right, "--exercise", exercise).seconds
    for notebook in (right, wrong):
        measured = run(OURS, "grade", exercise, notebook.parent, "--out", f"{notebook.parent}-out", "--json")
        [result] = json.loads(measured.output)
        if result["status"] != "graded" or (result["score"] == result["auto_max_score"]) != (notebook == right):
            raise SystemExit(f"{notebook.parent.name} work got {result['score']} points: {result}")
        yield measured.seconds
    (root / "work.py").write_text("\n".join([kind.set_up, first, *rest]).replace("SIZE", str(size)))
    yield float(run(PYTHON, "-c", INLINE, "work.py", root / "handout", cwd=root).output.split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=f"any of: {', '.join(KINDS)} (default: all)")
    names = parser.parse_args().kinds or KINDS
    print(f"{'seconds':18}", *(f"{it:>8}" for it in ("release", "verify", "check", "right", "wrong", "inline")))
    for name in names:
        for size in (KINDS[name].size, 10 * KINDS[name].size):
            print(f"{name:10}{size:8,}", end="")
            with tempfile.TemporaryDirectory(prefix="benchmark-") as folder:
                for seconds in times(KINDS[name], size, Path(folder)):
                    print(f"{seconds:9.2f}", end="", flush=True)
            print()


if __name__ == "__main__":
    main()
