"""`bayesgrade.check()` in an ordinary ipykernel, as in Jupyter."""

import nbformat
from helpers import notebook
from nbclient import NotebookClient

import bayesgrade
from bayesgrade.authoring.new import create
from bayesgrade.grading.load import load
from bayesgrade.handout.release import release

PMF = "import math\ndef binomial_pmf(k, n, p): return math.comb(n, k) * p**k * (1 - p) ** (n - k)"
RAISES = "def indicator_variance(k, n, p): return 1 / 0"


def run(folder, *cells):
    """Each cell's outputs."""
    book = nbformat.reads(notebook(*cells).decode(), 4)
    NotebookClient(book, resources={"metadata": {"path": folder}}).execute()
    return [cell.outputs for cell in book.cells]


def text(outputs):
    return "".join(output.get("text") or output["data"]["text/plain"] for output in outputs)


def test_a_built_in_check_leaves_the_notebook_as_it_was(tmp_path):
    outputs = run(
        tmp_path,
        f"import os, bayesgrade\nimport numpy as np\nnp.random.seed(1)\nhere = os.getcwd()\n{PMF}\n{RAISES}",
        'bayesgrade.check("binomial_pmf", "indicator_variance", "large_numbers")',
        "assert os.getcwd() == here and np.random.rand() == np.random.RandomState(1).rand()",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2]);",
    )
    assert "binomial_pmf: passed, 2 / 2" in text(outputs[1]) and "indicator_variance: failed" in text(outputs[1])
    assert "Cell In[1], line 7" in text(outputs[1])
    assert "a person marks" in text(outputs[1]) and "text/html" in outputs[1][0]["data"]
    assert "image/png" in outputs[3][0]["data"]


def test_a_release_gives_hints_and_pictures_without_its_exercise(tmp_path):
    create(tmp_path / "stats")
    exercise = load(tmp_path / "stats")
    release(exercise, tmp_path / "out")
    starter = exercise.starter_code()
    (tmp_path / "stats").rename(tmp_path / "gone")
    wrong = (
        "def standardise(x): return (x - x.mean()) / x.var(ddof=1) if len(x) > 3 else (x - x.mean()) / x.std(ddof=1)"
    )
    known = "def sample_variance(x): return x.var()"
    outputs = run(tmp_path / "out", *starter, wrong, known, "bayesgrade.check()")[-1]
    assert "Hint: You divide by the number of values" in text(outputs)
    assert "data:image/svg+xml" in outputs[1]["data"]["text/html"]


def test_a_starter_runs_without_bayesgrade(tmp_path):
    create(tmp_path / "stats")
    outputs = run(tmp_path, "import sys\nsys.modules['bayesgrade'] = None", *load(tmp_path / "stats").starter_code())
    assert "Put stats.selfcheck beside this notebook" in text(outputs[-1])


def check(namespace, call):
    exec(call, namespace | {"bayesgrade": bayesgrade})


def test_a_private_copy_is_never_checked_against_the_built_in_exercise(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    check({"__exercise__": "my-frequency"}, f"{PMF}\nbayesgrade.check('binomial_pmf')")
    printed = capsys.readouterr()
    assert not printed.out and "Put my-frequency.bayesgrade beside the notebook" in printed.err


def test_wrong_calls_get_a_sentence(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    check({}, "bayesgrade.check()")
    check({}, f"{PMF}\nbayesgrade.check('pmf')")
    first, second = capsys.readouterr().err.splitlines()
    assert "not clear which exercise" in first and "frequency has no question pmf" in second
