"""What `release` says of a marked notebook."""

from helpers import notebook

from bayesgrade.grading.load import load
from bayesgrade.notebook.model import Cell

SETUP = "from fractions import Fraction\nimport numpy as np, pandas as pd, sympy as sp\nx, y = sp.symbols('x y')"
SAID = {
    "3": "a number; exactly",
    "Fraction(2, 3)": "a number; to a relative 1e-6",
    "sp.sqrt(2) * x": "an expression, in any equivalent form",
    "sp.Matrix([[x, 1], [0, y]])": "a matrix, entry by entry, in any equivalent form",
    "[x, x + y]": "a sequence of expressions, in order, in any equivalent form",
    "sp.solve(x**2 - y, x, dict=True)": "a sequence of mappings, in any order, in any equivalent form",
    "sp.FiniteSet(x, -x)": "a set of expressions, in any equivalent form",
    "{'a': {1, 2}, 'b': {3}}": "a mapping of sets, by its keys, in any order",
    "pd.Series({'a': 1})": "a table, by its labels, in any order",
    "np.eye(2)": "a matrix, entry by entry; to a relative 1e-6",
    "pd.Timestamp('2025-01-02')": "a date",
    "pd.Timedelta(days=2)": "a duration",
    "2 > 1": "true or false",
}


def marked(folder, *cells):
    (folder / "hw.ipynb").write_bytes(notebook(*cells))
    return load(folder / "hw.ipynb")


def test_each_kind_of_answer_is_named(tmp_path):
    cells = [f"# question q{number}\nq{number} = {code}" for number, code in enumerate(SAID)]
    assert [line.partition(": ")[2] for line in marked(tmp_path, SETUP, *cells).comparisons()] == list(SAID.values())


def test_notes_fit_their_cause(tmp_path):
    cells = [
        Cell("markdown", "# Homework"),
        "import random\nwords = 'a b c'.upper().split()",
        Cell("markdown", "The longest word"),
        "longest = max(words, key=len)",
        Cell("markdown", "Draw `noise`."),
        "# question noise random\nnoise = random.gauss(0, 1)",
        Cell("markdown", "Write `half`."),
        "# question half\ndef half(n):\n    return n / 2",
        "# cases half\nhalf(3)\nhalf(8)",
    ]
    noise, half, given = marked(tmp_path, *cells).release_notes()
    assert noise.startswith("noise has random answers whose distribution is the same") and "inputs" not in noise
    assert "no seed changes" in half and half.endswith("Draw its inputs at random to check it in full.")
    assert "seem to be given, in cell 4." in given
