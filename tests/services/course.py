"""A small exercise of an instructor's own, notebooks for it, and a model of GitHub's runner."""

import os
import re

from click.testing import CliRunner
from helpers import altered, notebook

from bayesgrade.cli import main
from bayesgrade.notebook.model import Cell

SEED = 918273645
FILES = {
    "exercise.toml": f'title = "Spread"\nseed = {SEED}\n',
    "solution.py": '''
import matplotlib.pyplot as plt

def width(xs):
    """The largest less the smallest."""
    return float(max(xs)) - float(min(xs))

def middle(xs):
    """Halfway between them."""
    return (float(max(xs)) + float(min(xs))) / 2

def plot_squares(n):
    """The squares of 0 to n - 1."""
    plt.plot(range(n), [k * k for k in range(n)])
''',
    "questions.py": '''
from bayesgrade.author import Close, Curves, question

@question(points=1.5)
def width(nb, rng):
    """How far the values reach."""
    yield Close(nb.width(rng.normal(size=4)))
    yield Close(nb.width([3.0]), edge=True)

@question(points=2)
def plot_squares(nb, rng):
    for _ in range(2):
        yield Curves(nb.plot_squares(int(rng.integers(20, 200))))

@question(points=4, hidden=True)
def secret_middle(nb, rng):
    yield Close(nb.middle(rng.normal(size=5)))
''',
    "mistakes.py": '''
from bayesgrade.author import mistake

@mistake(of="width")
def largest(xs):
    """Take the smallest away."""
    return max(xs)
''',
    "lesson.md": "# Spread\n\n```python\n%task width\n```\n\n```python\n%task middle\n```\n\n"
    "```python\n%task plot_squares\n```\n\n**Answer (why):**\n",
}
RIGHT = FILES["solution.py"]
ANSWER = Cell("markdown", "**Answer (why):** Since <b>x</b> < y.")
MISTAKEN = "def width(xs): return max(xs)"
HALF_RIGHT = "def width(xs): return max(xs) - min(xs) or 1"
CUBES = "def plot_squares(n): plt.plot([k**3 / n for k in range(n)])"
NOISE = "<img src=x onerror=alert(1)> ]]> %0A ```\n# h"
NOISE += "\n::error::forged\n  ::add-mask::x\r::warning::y ##[error]z \x1b[2K\x00"
NOISY = f"print({NOISE!r})\ndef width(xs): raise ValueError({NOISE!r})\nwidth([])"


def right_but(*wrong):
    return altered([RIGHT], *wrong)


def invoke(*args, **options):
    """The command in this process, which saves its imports."""
    return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False, **options)


def write(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(notebook(*cells))
    return path


def reader(*paths):
    """A cell that reports, in the notes, which of these files it could open."""
    return f"""
import glob
opened = []
for number, pattern in enumerate({list(map(str, paths))!r}):
    try:
        open(pattern if "*" not in pattern else glob.glob(pattern)[0], "rb").read(1)
        opened.append(number)
    except (OSError, IndexError):
        pass
raise RuntimeError(f"opened {{opened}}")
"""


def job(checkout, **variables):
    """The environment of a job on GitHub Actions."""
    summary = checkout.parent / "summary.md"
    ours = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(checkout), "GITHUB_STEP_SUMMARY": str(summary)}
    return os.environ | ours | variables


def commands(log):
    """The (name, properties, text) of each command that the runner would act on, except stopping and resuming."""
    found, token = [], None
    for line in re.split(r"\r\n|\r|\n", log):
        if not (match := re.match(r"\s*::([^ :]*) ?(.*?)::(.*)", line) or re.search(r"##\[([^ \]]*)(.*?)\](.*)", line)):
            continue
        if token:
            token = None if match[1] == token else token
        elif match[1] == "stop-commands":
            token = match[3]
        else:
            found.append(match.groups())
    assert token is None, "commands were never resumed"
    return found
