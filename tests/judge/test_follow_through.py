import pickle
import shutil

import pytest
from exercise.folders import make
from helpers import failed, grade, notebook

from bayesgrade.grading.load import load, load_released
from bayesgrade.notebook.model import Cell
from bayesgrade.report.card import card

pytestmark = pytest.mark.usefixtures("no_repairs")

DATA = b"shop,price\na,10.25\nb,20.5\na,31.75\nb,18\nc,12.5\nc,44\na,\n"
SECRET = b"shop,price\na,17.25\nb,28.5\na,11.75\nb,13\nc,62.5\nc,24\na,\n"
START = 'import numpy as np, pandas as pd, matplotlib.pyplot as plt\nsales = pd.read_csv("sales.csv")'
ANSWERS = {
    "known": "known = sales.dropna()",
    "variance": "variance = known.price.var()",
    "sd": "sd = variance ** 0.5",
    "upper": "upper = known.price.mean() + 2 * sd",
    "means": "means = known.groupby('shop').price.mean()",
    "best": "best = means.idxmax()",
    "of_best": "of_best = sales.query(f'shop == \"{best}\"').price.sum()",
    "bars": "plt.bar(means.index, means)",
    "centre": "def centre(xs):\n    return sum(xs) / len(xs)",
    "settle": "def settle(xs):\n    for _ in range(5):\n        xs = [*xs[1:], centre(xs)]\n    return xs[-1]",
}
CASES = "# cases {0}\nrng = np.random.default_rng()\nfor n in (3, 4, 6):\n    {0}(list(rng.uniform(1, 9, n)))"
SLIP = "variance = known.price.var(ddof=0)"
WRONG_CENTRE = "def centre(xs):\n    return sum(xs) / (len(xs) + 1)"


def write(folder, settings="follow_through = true", secret=False):
    cells = [START]
    for name, code in ANSWERS.items():
        cells += [Cell("markdown", f"Give `{name}`."), f"# question {name}{' plot' * (name == 'bars')}\n{code}"]
        cells += [CASES.format(name)] * code.startswith("def")
    (folder / "secret").mkdir(parents=True)
    (folder / "solution.ipynb").write_bytes(notebook(*cells))
    (folder / "sales.csv").write_bytes(DATA)
    (folder / "exercise.toml").write_text(f"seed = 8273648273\n{settings}")
    if secret:
        (folder / "secret/sales.csv").write_bytes(SECRET)
    return load(folder)


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    return write(tmp_path_factory.mktemp("follow") / "sales")


@pytest.fixture(scope="module")
def key(exercise):
    return exercise.key(exercise.private_seed)


def work(**changes):
    return [START, *filter(None, (ANSWERS | changes).values())]


def follows(result):
    return {it.name: it.follows for it in result.questions if it.follows}


def test_a_slip_costs_only_its_own_question(launcher, key):
    result = grade(launcher, key, *work(variance=SLIP, centre=WRONG_CENTRE))
    assert failed(result) == {"variance", "centre"} and result.score == len(ANSWERS) - 2
    assert follows(result) == {"sd": ["variance"], "upper": ["variance"], "settle": ["centre"]}
    shown = next(it for it in result.for_students().questions if it.name == "sd")
    assert "from your own <code>variance</code>" in card(shown) and not (shown.expected or shown.got)


def test_a_wrong_table_is_followed_into_numbers_text_and_figures(launcher, key):
    result = grade(launcher, key, *work(known="known = sales[sales.price < 31]"))
    assert failed(result) == {"known"}
    assert follows(result) == {name: ["known"] for name in list(ANSWERS)[1:8]}


def test_each_slip_of_a_chain_costs_its_own_question(launcher, key):
    result = grade(launcher, key, *work(variance=SLIP, sd="sd = variance / 2"))
    assert failed(result) == {"variance", "sd"} and follows(result) == {"upper": ["variance", "sd"]}


def test_the_hint_for_a_second_fault_does_not_blame_the_first(launcher, key):
    result = grade(launcher, key.only(["sd"]), *work(variance=SLIP, sd="sd = variance / 2"))
    for shown in (result, result.for_students()):
        [question] = shown.questions
        assert "does not follow from your own `variance`" in question.hint and not question.lines


def test_an_empty_answer_does_not_spoil_what_follows_from_a_later_one(launcher, key):
    changes = {"variance": "variance = 0.0", "sd": "sd = variance + 3"}
    assert follows(grade(launcher, key.only(["upper"]), *work(**changes))) == {"upper": ["sd"]}


def test_an_answer_in_another_container_is_followed(launcher, key):
    changes = {"means": "means = dict(known.groupby('shop').price.min())", "best": "best = max(means, key=means.get)"}
    assert failed(grade(launcher, key, *work(**changes, bars="plt.bar(list(means), means.values())"))) == {"means"}


@pytest.mark.parametrize(
    ("changes", "name"),
    [
        ({"variance": "", "sd": "sd = 3.0"}, "sd"),
        ({"variance": "variance = 0.0"}, "sd"),
        ({"variance": "variance = np.nan"}, "sd"),
        ({"variance": "variance = 9.0", "sd": "sd = 3.0"}, "sd"),
        ({"variance": "variance = 9.0", "sd": "sd = 3.0 + 0 * variance"}, "sd"),
        ({"variance": "variance = 1.0", "sd": "sd = variance"}, "sd"),
        ({"variance": "variance = 4", "sd": "sd = variance / 2"}, "sd"),
        ({"variance": SLIP, "sd": "sd = known.price.std(ddof=0)"}, "sd"),
        ({"sd": "sd = 1e15", "upper": "upper = 2 * sd"}, "upper"),
        ({"known": "known = sales[:2]", "upper": "upper = known.price.median() + 2 * sd"}, "upper"),
        ({"means": "means = pd.Series(5.0, ['a', 'b', 'c'])", "best": "best = means.index[0]"}, "best"),
        ({"centre": "def centre(xs):\n    return 4.5", "settle": "def settle(xs):\n    return centre(xs)"}, "settle"),
        (
            {"centre": "def centre(xs):\n    return xs[-1]", "settle": "def settle(xs):\n    return centre(xs)"},
            "settle",
        ),
        ({"centre": WRONG_CENTRE, "settle": ANSWERS["settle"].replace("5", "4")}, "settle"),
    ],
)
def test_an_earlier_answer_cannot_be_chosen_to_earn_a_later_one(launcher, key, changes, name):
    assert name in failed(grade(launcher, key.only([name]), *work(**changes)))


def test_text_that_the_solution_could_run_does_not_reach_it(launcher, key, tmp_path):
    text = f'a" or @pd.Series([1]).to_csv("{tmp_path / "out"}") == "'
    changes = {"best": f"best = {text!r}", "of_best": "of_best = 42.0 + 0 * len(best)"}
    assert failed(grade(launcher, key.only(["of_best"]), *work(**changes))) == {"of_best"}
    assert not (tmp_path / "out").exists()
    assert not failed(grade(launcher, key.only(["of_best"]), *work(best="best = 'a'")))


@pytest.mark.parametrize("end", ["__import__('os')._exit(1)", "while True: pass", "raise KeyError"])
def test_a_function_that_fails_when_the_solution_calls_it_earns_nothing_more(launcher, key, end):
    centre = "def centre(xs):\n    if 'serve' in ''.join(__import__('traceback').format_stack()):\n"
    centre += f"        {end}\n    return sum(xs) / (len(xs) + 1)"
    assert failed(grade(launcher, key.only(["settle"]), *work(centre=centre), call_seconds=0.5)) == {"settle"}


def test_no_code_of_the_solution_is_passed_to_the_notebook(launcher, tmp_path):
    solution = """
        def apply(f, x):
            return f(x) + 1
        def twice(x):
            return apply(lambda it: 2 * it, x)
    """
    questions = """
        @question()
        def apply(nb, rng):
            for x in rng.uniform(1, 9, 3):
                yield Close(nb.apply(abs, x))
        @question()
        def twice(nb, rng):
            for x in rng.uniform(1, 9, 3):
                yield Close(nb.twice(x))
    """
    exercise = make(tmp_path, solution, questions, "follow_through = true")
    cells = "def apply(f, x):\n    return f(x) - 1", "def twice(x):\n    return apply(lambda it: 2 * it, x)"
    assert failed(grade(launcher, exercise.key(1), *cells)) == {"apply", "twice"}


def test_it_is_off_unless_it_is_set(launcher, tmp_path):
    result = grade(launcher, write(tmp_path / "sales", "").key(1), *work(variance=SLIP))
    assert failed(result) == {"variance", "sd", "upper"}


def test_a_release_holds_nothing_of_it(exercise):
    assert exercise.released_key().following is None and "** 0.5" not in exercise.released_key().dumps()


def test_a_complete_key_needs_no_folder_and_runs_no_code_unless_trusted(launcher, tmp_path):
    key = write(tmp_path / "sales").complete_key(1)
    shutil.rmtree(tmp_path / "sales")
    (file := tmp_path / "key.bayesgrade").write_text(key.dumps())
    for stored in (pickle.loads(pickle.dumps(key)), load_released(file).frozen):
        assert not failed(grade(launcher, stored.only(["sd"]), *work(variance=SLIP)))
    assert failed(grade(launcher, load_released(file, trusted=False).frozen.only(["sd"]), *work(variance=SLIP))) == {
        "sd"
    }
    key.following.files["solution.ipynb"] = key.following.files["solution.ipynb"].replace(b"numpy", b"absent")
    assert grade(launcher, key, *work(variance=SLIP)).status == "grader-error"


def test_with_secret_data_an_answer_must_follow_on_both(launcher, tmp_path):
    key = write(tmp_path / "sales", secret=True).key(1)
    assert failed(grade(launcher, key, *work(variance=SLIP))) == {"variance"}
    typed_mean = "upper = 137 / 6 + 2 * sd"
    assert failed(grade(launcher, key, *work(variance=SLIP, upper=typed_mean))) == {"variance", "upper"}
    result = grade(launcher, key, *work(variance="variance = pd.Series([10.25, 20.5, 31.75, 18, 12.5, 44]).var()"))
    assert failed(result) == {"variance"} and follows(result) == {"sd": ["variance"], "upper": ["variance"]}
