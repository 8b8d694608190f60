import ast
import json

import pytest
from helpers import cli, notebook

from bayesgrade.grading.load import load
from bayesgrade.verify.mutations import mutations
from bayesgrade.verify.pool import Pool
from bayesgrade.verify.seeds import Seeds

AUTHOR = "from bayesgrade.author import *\n"
FEE = "def fee(days):\n    if days < 0:\n        raise ValueError(days - 1)\n    return min(3 * days, 20)\n"
ASK = AUTHOR + "@question(points=1)\ndef fee(nb, rng):\n    for days in {}:\n        yield Equal(nb.fee(days))\n"
MISTAKE = '@mistake(of="fee")\ndef {0}(days):\n    "{0}"\n    return {1}\n'


def exercise(folder, **files):
    (folder / "exercise.toml").write_text(files.pop("settings", "") + "seed = 987654321\n")
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def verified(folder):
    done = cli("verify", folder, "--quick", "--json")
    assert done.stdout, done.stderr
    findings = json.loads(done.stdout)
    return done.returncode, {step["name"]: step for step in findings["steps"]}, findings["mutants"]


def test_weak_questions_fail_with_a_witness_for_each_survivor(tmp_path):
    done = cli("verify", exercise(tmp_path, solution_py=FEE, questions_py=ASK.format([0, 6, 6, 6])), "--quick")
    assert done.returncode == 1, done.stderr
    assert "line 4: return min(3 * days, 20)\n      20 → 21\n      differs on fee(" in done.stdout
    assert "0 → -1" not in done.stdout  # it only lets in what the solution refuses


def test_a_notebook_with_data_and_variables(tmp_path):
    cells = [
        "import pandas as pd\ntable = pd.read_csv('data.csv')",
        "total = (table.x * 2).sum()\nlarge = table[table.x > 2.5]",
        "def halve(n):\n    steps = 0\n    while n > 1:\n        n, steps = n // 2, steps + 1\n    return steps",
        "print(total + 1)",
    ]
    questions = AUTHOR + "@question(points=1)\ndef values(nb, rng):\n    yield Close([nb.total, nb.large])\n"
    questions += "@question(points=1)\ndef halve(nb, rng):\n    yield Equal([nb.halve(n) for n in range(20)])\n"
    mistakes = AUTHOR + '@mistake(of="total")\ndef undoubled():\n    "Double it."\n    return 10\n'
    files = {"solution_ipynb": notebook(*cells), "questions_py": questions, "mistakes_py": mistakes}
    folder = exercise(tmp_path, settings='data = ["data.csv"]\n', data_csv="x\n1\n2\n3\n4\n", **files)
    code, steps, mutants = verified(folder)
    assert (code, {step["status"] for step in steps.values()}, mutants["survivors"]) == (0, {"passed"}, [])
    assert mutants["stopped"] > 0  # n // 1 never ends
    assert [(it["cell"], it["line"], it["change"]) for it in mutants["unchanged"]] == [
        (2, 2, "table.x > 2.5 → table.x >= 2.5")
    ]


def test_mistakes_must_be_caught_and_told_apart(tmp_path):
    bodies = {"harmless": "min(20, days * 3)", "uncapped": "3 * days", "twin": "days * 3", "flat": "3"}
    mistakes = AUTHOR + "".join(MISTAKE.format(*pair) for pair in bodies.items())
    folder = exercise(tmp_path, solution_py=FEE, questions_py=ASK.format([0, 2, 9]), mistakes_py=mistakes)
    [problems] = Pool(load(folder), 1).map(Seeds(load(folder)).mistakes, [1], 60)
    assert [problem.partition(": ")[2] for problem in problems] == [
        "harmless passes every question.",
        "uncapped cannot be told from twin.",
        "twin cannot be told from uncapped.",
    ]


def test_a_solution_that_passes_only_by_luck_is_found(tmp_path):
    solution = "import random\ndef fee(days):\n    return random.random()\n"
    questions = ASK.format([1]).replace("Equal(nb.fee(days))", "Satisfies(nb.fee(days), low)")
    folder = exercise(tmp_path, solution_py=solution, questions_py=questions + "def low(x):\n    return x < 0.5\n")
    found = Pool(load(folder), 1).map(Seeds(load(folder)).solution, range(1, 20), 60)
    assert ["questions.py, line 5: the solution passes fee only sometimes."] in found
    assert [] in found


def test_a_release_cannot_be_verified(tmp_path):
    folder = exercise(tmp_path, solution_py=FEE, questions_py=ASK.format([1]))
    (tmp_path / "fee.bayesgrade").write_text(load(folder).key(0).dumps())
    done = cli("verify", tmp_path / "fee.bayesgrade")
    assert (done.returncode, "Nothing can be verified" in done.stderr) == (2, True)


def test_mutants_are_valid_python_and_spare_messages_and_other_code():
    source = 'θ = "é"; y = x[1:n] - f(a, b)\ndef g(v: T[3]):\n    v += 2\n    raise E(v + 1)\nz = 1 + 1\n'
    found = list(mutations([source], {0: ast.parse(source)}, {"y", "g"}))
    assert {it.change for it in found} == {
        *("x[1:n] - f(a, b) → x[1:n] + f(a, b)", "1 → 0", "1 → 2", "n → n - 1", "n → n + 1", "f(a, b) → f(b, a)"),
        *("v += 2 → v -= 2", "2 → 1", "2 → 3"),
    }
    assert all(it.after in ast.unparse(ast.parse(it.applied([source])[0])) for it in found)


def job(code):
    return eval(code)


@pytest.mark.parametrize("lost", ["__import__('os')._exit(1)", "sum(range(10**12))"])
def test_a_lost_job_costs_only_itself(tmp_path, lost):
    pool = Pool(load(exercise(tmp_path, solution_py=FEE)), 1)
    assert pool.map(job, ["1", lost, "3"], 0.5) == [1, None, 3]


def test_a_sorted_table_whose_order_is_not_asked_about_is_named(tmp_path):
    solution = "def ranked(scores):\n    return dict(sorted(scores.items()))\n"
    questions = AUTHOR + "@question(points=1)\ndef order(nb):\n    yield Equal(nb.ranked({'b': 1, 'a': 2}))\n"
    folder = exercise(tmp_path, solution_py=solution, questions_py=questions)
    for done in (cli("verify", folder, "--quick"), cli("release", folder, "--out", tmp_path / "out")):
        assert done.returncode == 0 and "order takes `ranked` in any order" in done.stdout + done.stderr


def test_what_mutants_print_is_not_shown(tmp_path):
    noisy = (
        "import os\ndef fee(days):\n    total = 3 * days\n    os.write(2, b'total %d\\n' % total)\n    return total\n"
    )
    done = cli("verify", exercise(tmp_path, solution_py=noisy, questions_py=ASK.format([5])), "--quick")
    assert "mutants:" in done.stdout and "total 20" not in done.stdout + done.stderr
