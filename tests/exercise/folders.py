"""Writes small exercises as an instructor would."""

import textwrap

from bayesgrade.grading.load import load

SEED = 734_912_058_116_204_771
HEAD = "import numpy as np\nfrom bayesgrade.author import *\n"  # two lines, before a test's own


def make(folder, solution, questions, settings="", **files):
    """A keyword such as lesson_md=TEXT is the file lesson.md. A solution in bytes is a notebook."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        "solution_ipynb" if isinstance(solution, bytes) else "solution_py": solution,
        "questions_py": HEAD + clean(questions),
        "exercise_toml": f"seed = {SEED}\n{clean(settings)}",
    } | files
    for name, text in files.items():
        (folder / ".".join(name.rsplit("_", 1))).write_bytes(text if isinstance(text, bytes) else clean(text).encode())
    return load(folder)


def clean(text):
    return textwrap.dedent(text).lstrip("\n")
