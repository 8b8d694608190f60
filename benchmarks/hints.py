"""Prints the real cause of each wrong solution beside the hints that it gets, for a reader to compare."""

import sys
from pathlib import Path

from bayesgrade.kernel.launcher import Launcher
from bayesgrade.sandbox import best_mode

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from helpers import CORPUS, grade, key_of, wrong_solutions

with Launcher(["scipy.stats"], best_mode(), []) as launcher:
    for path in sorted(CORPUS.glob("*/*.py")):
        for wrong in wrong_solutions(path):
            print(f"{wrong.exercise}/{path.stem}/{wrong.name}: {wrong.cause}")
            for question in grade(launcher, key_of(wrong.exercise), *wrong.cells).questions:
                if question.status == "failed":
                    print(f"    {question.name}={question.mistake}: {question.hint}")
