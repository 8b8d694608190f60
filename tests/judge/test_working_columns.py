import pytest
from exercise.folders import make
from helpers import failed, grade

LOAD = "import pandas as pd\nvisits = pd.read_csv('visits.csv')"
LONG, COSTS = "long = visits[visits.wait > 5]", "costs = visits[['cost']]"
QUESTIONS = "".join(f"@question()\ndef {name}(nb):\n    yield Close(nb.{name})\n" for name in ("long", "costs"))


@pytest.mark.parametrize(
    ("cells", "lost"),
    [
        ([COSTS, "visits['twice'] = 2 * visits.wait", LONG], set()),
        ([COSTS, "visits['twice'] = 2 * visits.wait", LONG.replace("5", "6")], {"long"}),
        ([COSTS, "visits['wait'] = visits.wait + 0.5", LONG], {"long"}),
        ([COSTS, f"{LONG}\nlong['twice'] = 2"], {"long"}),
        ([LONG, "visits['twice'] = 2\ncosts = visits[['cost', 'twice']]"], {"costs"}),
    ],
)
def test_only_rows_of_the_data_may_keep_a_column_added_to_it(launcher, tmp_path, cells, lost):
    solution, data = "\n".join([LOAD, LONG, COSTS]), "wait,cost\n3,10\n6,20\n9,30\n"
    key = make(tmp_path, solution, QUESTIONS, 'data = ["visits.csv"]', visits_csv=data).key(1)
    assert failed(grade(launcher, key, LOAD, *cells)) == lost
