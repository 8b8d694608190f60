import json
import pickle
import random
import zipfile
from dataclasses import replace
from functools import cache

import pandas as pd
import pytest
from exercise.folders import SEED, make
from helpers import cli, cli_json, failed, grade, notebook

from bayesgrade.authoring.key import NativeKey
from bayesgrade.authoring.new_secret import fill_secret
from bayesgrade.errors import GraderError, UserError
from bayesgrade.grading.load import load
from bayesgrade.grading.submission import Work, grade_work
from bayesgrade.judge import secret_run
from bayesgrade.judge.secret_run import DIFFERENT, NO_ANSWER, UNCHANGED
from bayesgrade.judge.typed_in import TYPED_IN
from bayesgrade.notebook.model import Cell
from bayesgrade.verify import Effort, verify

DATA = b"shop,price\nnorth,10.25\nsouth,20.5\nnorth,31.75\nsouth,18\n"
SECRET = b"shop,price\nnorth,7770.125\nsouth,8880.5\nnorth,9990.25\nsouth,6660.75\n"
TRACES = ("7770", "8880", "9990", "6660", "33301", "8325.4")  # with the total and the mean
READ = 'import pandas as pd\nsales = pd.read_csv("sales.csv")'
TOTAL, CHEAP = "total = sales.price.sum()", "cheap = sales.price[sales.price > 18].min()"
REST = "rows = len(sales)\ndef mean_price():\n    return sales.price.mean()"
MARKED = [
    Cell("markdown", "# Sales"),
    READ,
    f"# question total\n{TOTAL}",
    f"# question cheap\n{CHEAP}",
    "# question rows\nrows = len(sales)",
    "# question mean_price\ndef mean_price():\n    return sales.price.mean()",
]
VARYING = {"total", "cheap", "mean_price"}


def write(folder, cells=MARKED, secret=SECRET):
    (folder / "secret").mkdir(parents=True)
    (folder / "solution.ipynb").write_bytes(notebook(*cells))
    (folder / "exercise.toml").write_text(f"seed = {SEED}")  # a drawn one may hold the digits of a trace
    (folder / "sales.csv").write_bytes(DATA)
    (folder / "secret/sales.csv").write_bytes(secret)
    return load(folder)


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    return write(tmp_path_factory.mktemp("secret-data") / "sales")


@cache
def key_of(exercise):
    return exercise.key(exercise.private_seed)


def reasons(result):
    return {it.name: it.for_students().reason for it in result.questions if it.name in failed(result)}


def has_no_trace(text):
    return not any(trace in text for trace in TRACES)


@pytest.mark.parametrize(
    ("start", "files"),
    [
        (READ, {}),
        (READ, {"sales.csv": DATA}),
        (READ.replace("sales.csv", "data/mine (1).csv"), {"data/mine (1).csv": DATA.replace(b"\n", b"\r\n")}),
        (READ.replace("sales.csv", "data/sales.csv"), {"data/sales.csv": DATA.replace(b",18", b",18.0")}),
        (
            "import os, pandas as pd\nif not os.path.exists('clean.csv'):\n"
            "    pd.read_csv('sales.csv').to_csv('clean.csv')\n"
            "sales = pd.read_csv('clean.csv', sep=open('sep').read())",
            {"clean.csv": DATA.replace(b",18", b",18.0"), "sep": b","},
        ),
        (f"{READ}\nassert sales.price.max() == 31.75\nsales = sales[:4]", {}),
        (
            f"{READ}\ndef load():\n    assert sales.price[0] == 10.25, 'wrong file'\n    return sales\nsales = load()",
            {},
        ),
    ],
)
def test_right_work_loses_nothing(launcher, exercise, start, files):
    start = start.replace("sales = load()", "kept = load()\ndel sales\nsales = kept")
    assert not failed(grade(launcher, key_of(exercise), start, TOTAL, CHEAP, REST, files=files))


def test_typed_results_earn_nothing_unless_no_data_changes_them(launcher, exercise):
    result = grade(launcher, key_of(exercise), "total = 80.5\ncheap = 20.5\nrows = 4\nmean_price = lambda: 20.125")
    assert reasons(result) == dict.fromkeys(VARYING, UNCHANGED)
    assert result.score == 1


def test_a_saved_result_is_no_computation(launcher, exercise):
    files = {"clean.csv": DATA.replace(b",18", b",18.0")}
    result = grade(launcher, key_of(exercise), READ.replace("sales.csv", "clean.csv"), TOTAL, CHEAP, REST, files=files)
    assert reasons(result) == dict.fromkeys(VARYING, UNCHANGED)


def test_an_answer_must_be_right_on_both(launcher, exercise):
    lucky = "total = sales.price[sales.price < 100].sum()", CHEAP.replace(">", ">=")
    result = grade(launcher, key_of(exercise), READ, *lucky, REST)
    assert reasons(result) == {"total": DIFFERENT, "cheap": "Your answer is 18, but should be 20.5."}


def test_nothing_but_verdicts_leaves_the_secret_run(launcher, exercise):
    cells = [
        READ,
        "text = open('sales.csv').read()\nprint(text)\ndisplay(sales)\nis_secret = len(text) > 60",
        "open(text.replace('\\n', '') + '/sales.csv')\nif is_secret: __import__('x' + text[17:21])",
        "raise ValueError(text)",
        "total = text if is_secret else 80.5\ncheap = text\nrows = text",
        "def mean_price():\n    if is_secret:\n        raise type(text[17:21], (Exception,), {})(text)\n"
        "    return 20.125",
    ]
    outcome = grade_work(key_of(exercise), launcher, Work("s", files={"work.ipynb": notebook(*cells)}))
    assert failed(outcome.result) == {*VARYING, "rows"}
    assert reasons(outcome.result)["mean_price"] == NO_ANSWER
    assert "31.75" in outcome.notebook_html and has_no_trace(outcome.model_dump_json())


def test_the_secret_folder_beside_the_work_is_not_laid_out(launcher, exercise):
    cells = "total = open('secret/sales.csv').read()"
    assert has_no_trace(grade(launcher, key_of(exercise), cells, files={"secret/sales.csv": SECRET}).model_dump_json())


def test_a_fault_of_ours_in_the_secret_run_is_no_score(launcher, exercise, monkeypatch):
    def broken(*args):
        raise GraderError(SECRET.decode())

    monkeypatch.setattr(secret_run, "answered", broken)
    result = grade(launcher, key_of(exercise), READ, TOTAL)
    assert (result.status, result.score) == ("grader-error", None) and has_no_trace(result.message)
    assert failed(grade(launcher, key_of(exercise), READ, "rows = 4")) == VARYING  # it has no need of that run


def test_a_stored_key_grades_alike(launcher, exercise):
    key = key_of(exercise)
    for stored in (NativeKey.from_data(json.loads(key.dumps())), pickle.loads(pickle.dumps(key))):
        assert failed(grade(launcher, stored, READ, "total = 80.5", CHEAP, REST)) == {"total"}


def test_a_release_checks_what_varies_and_withholds_the_rest(launcher, exercise):
    key, files = exercise.released_key(), exercise.release_files()
    assert not key.secret_files and not any(question.secret for question in key.questions)
    assert files["sales.csv"] == DATA and not any("secret" in name for name in files)
    assert has_no_trace(key.dumps()) and "secret_files" not in key.dumps()
    assert b"Compute every answer from the data" in files["sales.ipynb"]
    assert key.form_only() == ["rows"]
    assert grade(launcher, key, READ, TOTAL, CHEAP, REST).score == 3
    result = grade(launcher, key, READ, "total = round(80 + 0.5, 2)\nprint(total)", "cheap = sales.price.min()", REST)
    assert reasons(result) == {"total": TYPED_IN, "cheap": "Your answer is 10.25, but should be 20.5."}


@pytest.mark.parametrize(
    "code",
    [
        "total = 0\nfor price in sales.price:\n    total += price",
        "parts = []\ndef add():\n    parts.append(sales.price.sum())\n_ = add()\ntotal = parts[0]",
        "def add():\n    global total\n    total = sales.price.sum()\ntotal = 0\nadd()",
        "total = float(sales.price.sum())\ncopy = total",
    ],
)
def test_a_self_check_takes_no_computed_answer_for_a_typed_one(launcher, exercise, code):
    assert "total" not in failed(grade(launcher, exercise.released_key(), READ, code))


def test_feedback_withholds_only_the_unchanged_answer(launcher, exercise):
    result = grade(launcher, key_of(exercise), READ, "total = 1\nrows = 1").for_students()
    assert {it.name: it.expected for it in result.questions if it.got} == {"total": "80.5", "rows": ""}


def test_an_answer_that_the_solution_types_may_be_computed(launcher, tmp_path):
    exercise = write(tmp_path / "sales", [READ, "# question total\ntotal = 80.5", f"# question cheap\n{CHEAP}"])
    assert not failed(grade(launcher, key_of(exercise), READ, TOTAL, CHEAP))


def test_a_yes_or_no_may_be_typed_and_stays_withheld(launcher, tmp_path):
    exercise = write(tmp_path / "sales", [READ, f"# question total\n{TOTAL}", "# question rich\nrich = total > 100"])
    assert not failed(grade(launcher, key_of(exercise), READ, TOTAL, "rich = False"))
    assert exercise.released_key().form_only() == ["rich"]


@pytest.mark.parametrize("is_asked", [False, True])
def test_new_keeps_a_count_that_students_may_type_unless_it_is_an_answer(tmp_path, is_asked):
    gaps = "# question gaps\ngaps = sales.index[sales.price.isna()].tolist()"
    write(folder := tmp_path / "sales", [READ, f"# question total\n{TOTAL}", *[gaps] * is_asked])
    (folder / "secret/sales.csv").unlink()
    rows = [f"{n},{'' if n % 4 == 1 else 10 + n**0.5}\n" for n in range(80)]
    (folder / "sales.csv").write_text("id,price\n" + "".join(rows))
    [file] = fill_secret(load(folder))
    old, new = (pd.read_csv(it).price for it in (folder / "sales.csv", file))
    assert new.sum() != old.sum() and new.isna().equals(old.isna()) != is_asked


def test_no_pattern_or_link_releases_the_folder(tmp_path):
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/sales.csv").write_bytes(SECRET)
    (tmp_path / "link.csv").symlink_to("secret/sales.csv")
    questions = "@question(points=1)\ndef total(nb):\n    yield Close(nb.total)"
    files = {"sales_csv": DATA, "lesson_md": "See [this](secret/sales.csv)."}
    exercise = make(tmp_path, f"{READ}\n{TOTAL}", questions, 'data = ["**/*.csv"]', **files)
    assert [name for name in exercise.release_files() if "csv" in name] == ["sales.csv"]


def test_a_change_of_the_secret_data_changes_the_digest(tmp_path):
    before = write(tmp_path / "sales").digest
    (tmp_path / "sales/secret/sales.csv").write_bytes(SECRET + b"north,1\n")
    assert load(tmp_path / "sales").digest != before


def test_a_misnamed_file_is_refused(tmp_path):
    write(tmp_path / "sales")
    (tmp_path / "sales/secret/sales.csv").rename(tmp_path / "sales/secret/sales2.csv")
    with pytest.raises(UserError, match=r"sales2\.csv must have the name .* are sales\.csv"):
        key_of(load(tmp_path / "sales"))


def test_code_that_reads_one_version_for_both_is_refused(tmp_path):
    (tmp_path / "secret").mkdir()
    (tmp_path / "secret/sales.csv").write_bytes(SECRET)
    solution = READ.replace('"sales.csv"', repr(str(tmp_path / "sales.csv"))) + f"\n{TOTAL}"
    questions = "@question(points=1)\ndef total(nb):\n    yield Close(nb.total)"
    with pytest.raises(UserError, match="Read it by the relative path"):
        key_of(make(tmp_path, solution, questions, 'data = ["sales.csv"]', sales_csv=DATA))


def test_verify_names_the_step_that_breaks(tmp_path):
    exercise = write(tmp_path / "sales", secret=SECRET.replace(b"price", b"cost"))
    [step] = verify(exercise, Effort(1, 1, 1), 0, 1).steps
    assert step.status == "failed" and "cell 3, line 2: AttributeError" in step.problems[0]


def test_new_fills_the_folder_and_names_unchanged_answers_and_ties(tmp_path):
    top = "# question top\ntop = sales.shop[sales.price.idxmax()]"
    write(folder := tmp_path / "sales", [*MARKED, top], SECRET.replace(b"8880.5", b"9990.25"))
    assert "cell 7, line 2 meets a tie only on the secret data" in cli("verify", folder, "--quick").stdout
    rng = random.Random(1)
    rows = [f"{rng.choice(['north', 'south'])},{rng.uniform(10, 30):.3f}\n" for _ in range(40)]
    (folder / "sales.csv").write_text("shop,price\n" + "".join(rows))
    assert "has each table already" in cli("new", folder, "--secret").stderr
    (folder / "secret/sales.csv").unlink()
    printed = cli("new", folder, "--secret").stdout
    assert "rows is the same on the secret data" in printed and "total" not in printed and "meets a tie" not in printed


def test_check_and_gradescope_use_the_secret_data(exercise, tmp_path):
    (work := tmp_path / "work.ipynb").write_bytes(notebook(READ, "total = 80.5", CHEAP, REST))
    assert cli_json("check", work, "--exercise", exercise.folder)["score"] == 3
    assert cli("ci", "gradescope", exercise.folder, "--out", tmp_path / "a.zip").returncode == 0
    zipfile.ZipFile(tmp_path / "a.zip").extract("key.bayesgrade", tmp_path)
    assert load(tmp_path / "key.bayesgrade").frozen.secret_files == {"sales.csv": SECRET}


def test_without_secret_data_a_notebook_runs_once(launcher, exercise, monkeypatch):
    monkeypatch.setattr(secret_run, "answered", None)
    assert not failed(grade(launcher, replace(key_of(exercise), secret_files={}), READ, TOTAL, CHEAP, REST))
