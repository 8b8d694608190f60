"""Which questions are named for not saying whether a table's order counts."""

import pytest
from exercise.folders import make

DATA = "import pandas as pd\nt = pd.DataFrame({'g': list('abcabc'), 'y': [5, 1, 9, 2, 3, 8]})\n"
SUMS = "t.groupby('g').y.sum()"


@pytest.mark.parametrize(
    ("solution", "options", "is_named"),
    [
        (f"best = {SUMS}.sort_values()", "", True),
        (f"best = {SUMS}.sort_values()", ", ordered=True", False),
        (f"best = {SUMS}.sort_values()", ", ordered=False", False),
        ("best = t.nlargest(2, 'y')", "", True),
        ("def rank(it):\n    return it.sort_values('y')\nbest = rank(t)", "", True),
        (f"best = {SUMS}.sort_values().to_dict(), 3", "", True),
        ("ranked = t.sort_values('y')\nbest = ranked.head(4)", "", True),
        (f"t = t.sort_values('y')\nbest = {SUMS}", "", False),
        (f"best = {SUMS}", "", False),
        ("best = sorted(t.y)", "", False),
        ("best = t.sort_values('y').head(1)", "", False),
    ],
)
def test_only_a_table_that_the_solution_sorts_is_named(tmp_path, solution, options, is_named):
    made = make(tmp_path, DATA + solution, f"@question(points=1)\ndef top(nb):\n    yield Close(nb.best{options})")
    assert sum("top takes `best` in any order" in note for note in made.release_notes()) == is_named
