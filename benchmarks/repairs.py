"""How many failed questions get a line and a proved repair when an exercise has no mistakes.py, and at what cost.

    python benchmarks/repairs.py DATA [--half even|odd] [--most N] [--right N] [--show N]
    python benchmarks/repairs.py corpus [--most N] [--show N]

DATA is a folder with a file NAME.json.gz for each assignment. Each holds an object with the code that students were
`given`, the `solution`, the `calls` that test it, and lists of `right` and `wrong` programs.
"""

import argparse
import gzip
import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from unittest.mock import patch

import psutil

from bayesgrade.grading.load import load
from bayesgrade.grading.submission import Work, grade_work
from bayesgrade.judge.repairs import Repairs
from bayesgrade.kernel.launcher import Launcher
from bayesgrade.result import QuestionResult
from bayesgrade.sandbox import best_mode

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from helpers import CORPUS, notebook, wrong_solutions

Assignment = tuple[Path, list[list[str]], list[list[str]]]  # an exercise, and the cells of wrong and of right work


def real(data: Path, half: str | None, folder: Path) -> Iterator[Assignment]:
    for path in sorted(data.glob("*.json.gz")):
        given = json.loads(gzip.decompress(path.read_bytes()))
        (exercise := folder / path.name.partition(".")[0]).mkdir()
        calls: dict[str, list[str]] = {}
        for call in given["calls"]:
            calls.setdefault(call.partition("(")[0], []).append(f"    yield Equal(nb.{call})\n")
        questions = [f"@question()\ndef {name}(nb):\n{''.join(cases)}" for name, cases in calls.items()]
        head = ["from bayesgrade.author import Equal, question", given["given"]]
        (exercise / "questions.py").write_text("\n".join([*head, *questions]))
        (exercise / "solution.py").write_text(given["solution"])
        (exercise / "exercise.toml").write_text("seed = 8128496337\n[limits]\ncall_seconds = 1\ncell_seconds = 2\n")
        part = slice(half == "odd", None, 2 if half else 1)
        wrong, right = ([[given["given"], code] for code in given[kind][part]] for kind in ("wrong", "right"))
        yield exercise, wrong, right


def corpus(folder: Path) -> Iterator[Assignment]:
    for source in sorted(path.parent for path in CORPUS.glob("*/wrong.py")):
        skipped = shutil.ignore_patterns("mistakes.py", "__pycache__")
        exercise = shutil.copytree(load(source.name).folder, folder / source.name, ignore=skipped)
        yield exercise, [it.cells for path in sorted(source.glob("*.py")) for it in wrong_solutions(path)], []


def cpu() -> float:
    """Of this process and all below it, with those that have ended."""
    me = psutil.Process()
    return sum(sum(it.cpu_times()[:4]) for it in [me, *me.children(recursive=True)])


def measure(assignment: Assignment, shown: list[str]) -> Counter[str]:
    folder, wrong, right = assignment
    exercise, counts, search = load(folder), Counter[str](), Repairs.add

    def timed(repairs: Repairs) -> None:
        start = cpu()
        search(repairs)
        counts["search"] += cpu() - start  # type: ignore[assignment]

    with Launcher(exercise.preload, best_mode(), [], len(wrong)) as launcher, patch.object(Repairs, "add", timed):
        key = exercise.key(exercise.private_seed)
        mistakes = exercise.mistakes(key.seed, launcher.new_folder())
        launcher.wait_until_ready()
        for kind, programs in [("wrong", wrong), ("right", right)]:
            start = cpu()
            for cells in programs:
                work = Work("s", files={"work.ipynb": notebook(*cells)})
                for it in grade_work(key, launcher, work, False, mistakes).result.questions:
                    if kind == "right":
                        counts["hints for right"] += it.status == "passed" and bool(it.hint or it.repair)
                    elif it.status == "failed":
                        counts.update(failed=1, hint=bool(it.hint), line=bool(it.lines), repair=bool(it.repair))
                        shown.append(for_reading(folder.name, cells, it))
            counts.update({kind: len(programs), f"{kind} cpu": cpu() - start})  # type: ignore[dict-item]
    return counts


def for_reading(exercise: str, cells: list[str], result: QuestionResult) -> str:
    cell = cells[result.lines[0].cell - 1 if result.lines else -1].split("\n")
    change = list(unified_diff(cell, result.repair.split("\n"), n=0, lineterm=""))[2:] if result.repair else []
    code = [f"{number:3} {line}" for number, line in enumerate(cell, 1) if line.strip()]
    case = f"{result.call[:100]} gave {result.got[:100] or result.reason}"
    return "\n".join([f"== {exercise} {result.name}", *code, case, f"{result.mistake}: {result.hint}", *change])


def row(name: str, counts: Counter[str]) -> str:
    failed = max(1, counts["failed"])
    shares = [f"{counts[it] / failed:.0%}" for it in ("hint", "line", "repair")]
    each = [f"{counts[f'{it} cpu'] / counts[it]:.2f}" if counts[it] else "" for it in ("wrong", "right")]
    parts = [name, counts["failed"], *shares, f"{counts['search'] / failed:.2f}", *each, counts["hints for right"]]
    return f"| {' | '.join(map(str, parts))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--half", choices=["even", "odd"], help="only the programs at these places in each list")
    parser.add_argument("--most", type=int, default=10**6, help="wrong programs of each assignment")
    parser.add_argument("--right", type=int, default=20, help="right programs of each assignment")
    parser.add_argument("--show", type=int, default=0, help="print this many hints, drawn at random")
    options, total, shown = parser.parse_args(), Counter[str](), list[str]()
    print("| | Failed questions | Hint | Line | Repair | Search, s | Wrong notebook, s | Right, s | Hints for right |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        assignments = corpus(folder) if options.data == "corpus" else real(Path(options.data), options.half, folder)
        for exercise, wrong, right in assignments:
            sample = random.Random(0).sample(wrong, min(options.most, len(wrong)))
            total.update(counts := measure((exercise, sample, right[: options.right]), shown))
            print(row(exercise.name, counts), flush=True)
    print(row("all", total), *random.Random(0).sample(shown, min(options.show, len(shown))), sep="\n\n")


if __name__ == "__main__":
    main()
