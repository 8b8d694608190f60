"""The solutions in the built-in notebooks, as plain functions and values."""

import contextlib
import io
from types import SimpleNamespace

import matplotlib.pyplot as plt

from bayesgrade import package
from bayesgrade.grading.load import load
from bayesgrade.replay.figures import captured

FOLDER = package.folder("exercises")


def solutions(name):
    names = {}
    with contextlib.chdir(FOLDER / name), contextlib.redirect_stdout(io.StringIO()), captured(read=False):
        for cell in load(name).source.cells:
            if cell.kind == "code":  # every cell, since the notebook must run in any Jupyter
                exec(cell.source, names)
    plt.close("all")
    return SimpleNamespace(**names)
