"""Ways to make notebooks and to grade them with real kernels."""

import ast
import json
import re
import subprocess
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from bayesgrade.exercise.interface import stored_mistakes
from bayesgrade.grading.load import load
from bayesgrade.grading.submission import Work, grade_work
from bayesgrade.notebook.analysis import binds, changes
from bayesgrade.notebook.model import Cell, Notebook
from bayesgrade.notebook.work import parse_cell
from bayesgrade.notebook.write import dumps

CORPUS = Path(__file__).parent / "corpus"
SOURCES = {}  # of known mistakes, by question


def notebook(*cells):
    """The bytes of a notebook with these code cells."""
    return dumps(Notebook("", [Cell("code", cell) if isinstance(cell, str) else cell for cell in cells])).encode()


def cells_of(script):
    return [cell.strip() for cell in re.split(r"^# %%.*\n", script, flags=re.M) if cell.strip()]


@cache
def key_of(exercise, seed=None):
    exercise = load(exercise)
    key = exercise.key(exercise.private_seed if seed is None else seed)
    SOURCES.update(dict.fromkeys(key.questions, exercise.mistakes(key.seed)))
    return key


def known_mistakes(question):
    """The source of mistakes for every key that `key_of` has made."""
    return SOURCES.get(question, stored_mistakes)(question)


def grade(launcher, key, *cells, files=None, **limits):
    """The result of these cells. Keywords lower the key's limits."""
    key = replace(key, limits=replace(key.limits, **limits))
    work = Work("s001", files={"work.ipynb": notebook(*cells)} | (files or {}))
    return grade_work(key, launcher, work, with_page=False, mistakes=known_mistakes).result


def failed(result):
    assert result.status == "graded", result.message
    return {question.name for question in result.questions if question.status == "failed"}


def cli(*args, **options):
    """Run the real command."""
    command = [sys.executable, "-m", "bayesgrade", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def cli_json(*args, **options):
    done = cli(*args, "--json", **options)
    assert done.stdout, done.stderr
    return json.loads(done.stdout)


@dataclass
class Wrong:
    exercise: str
    name: str
    cells: list
    loses: set
    cause: str
    hints: dict  # for each lost question, the name of its mistake or diagnosis, or None
    says: str  # words that the first hint must have


def wrong_solutions(path):
    """The cells of a file such as corpus/intervals/wrong.py, each within the right solution that it alters."""
    for name, text in re.findall(r"^# %% (\w+)\n(.*?)(?=^# %% |\Z)", path.read_text("utf-8"), re.M | re.S):
        label = dict(re.findall(r"^# (base|loses|cause|hints|says): (.*)", text, re.M))
        base = cells_of((path.parent / "right" / f"{label['base']}.py").read_text("utf-8"))
        loses = set(re.findall(r"\w+", label["loses"]))
        hints = {lost: None if hint == "none" else hint for lost, hint in re.findall(r"(\w+)=(\w+)", label["hints"])}
        yield Wrong(path.parent.name, name, altered(base, text), loses, label["cause"], hints, label.get("says", ""))


def altered(cells, *wrong):
    """The cells, with each wrong statement just below the last that sets its name. At the end it would cost nothing."""
    cells, source, waiting = list(cells), "\n".join(wrong), []
    for node in ast.parse(source).body:
        waiting.append(ast.unparse(node))
        names = binds(node, imported=False) | changes(node)
        codes = [(index, getattr(cell, "source", cell)) for index, cell in enumerate(cells)]
        trees = [(index, code, parse_cell(code) or ast.parse("")) for index, code in codes]
        places = [(index, code, old) for index, code, tree in trees for old in tree.body if names & binds(old)]
        for index, code, old in places[-1:]:
            lines = code.split("\n")
            cells[index] = "\n".join([*lines[: old.end_lineno], *waiting, *lines[old.end_lineno :]])
            waiting = []
    return cells + waiting
