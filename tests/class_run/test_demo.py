import csv

import nbformat
from click.testing import CliRunner
from helpers import cli, failed

from bayesgrade.class_run import demo
from bayesgrade.cli import main
from bayesgrade.gradebook import open_gradebook
from bayesgrade.gradebook.overview import overview

LOSES = {
    "s001-all-right": set(),
    "s002-plain-loops": set(),
    "s003-scipy-and-stems": set(),
    "s004-one-flip-short": {"draw", "compare", "plot_comparison"},
    "s005-no-coefficient": {"binomial_pmf", "indicator_variance", "compare", "plot_comparison"},
    "s006-square-root": {"indicator_variance"},
    "s007-same-draw-twice": {"draw"},
    "s008-prints-only": {"indicator_variance"},
    "s009-cell-raises": set(),
    "s010-misspelt-name": {"plot_comparison"},
}


def results(folder):
    with open_gradebook(folder / "grades") as book:
        return {result.student: result for result in book.results()}


def test_the_class_is_graded_and_a_second_run_keeps_the_users_changes(tmp_path):
    done, folder = cli("demo", cwd=tmp_path), tmp_path / "bayesgrade-demo"
    assert done.returncode == 0, done.stderr
    assert "bayesgrade-demo/grades/index.html" in done.stdout
    found = results(folder)
    assert {student: failed(found[student]) for student in LOSES} == LOSES
    assert found["s011-untouched"].score == 0
    assert found["s012-not-a-notebook"].status == "unreadable"
    assert "my_theta" in found["s009-cell-raises"].notes[0]
    assert "100 times" in found["s001-all-right"].questions[-1].answer
    assert all((folder / "grades" / result.report).is_file() for result in found.values())
    with open(folder / "grades/grades.csv", encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == 12

    with open_gradebook(folder / "grades") as book:
        causes = overview(book)["mistakes"]
    (coefficient,) = [row for row in causes if "In how many orders" in row["cause"]]
    assert (coefficient["size"], coefficient["spoils"]) == (1, ["indicator_variance", "compare", "plot_comparison"])
    assert {row["size"] for row in causes} == {1}  # no two of the demo's students make the same mistake

    right = (folder / "submissions/s001-all-right.ipynb").read_bytes()
    (folder / "submissions/s006-square-root.ipynb").write_bytes(right)
    assert cli("demo", cwd=tmp_path).returncode == 0
    assert failed(results(folder)["s006-square-root"]) == set()


def test_it_runs_where_nothing_can_be_confined(tmp_path, monkeypatch):
    demo.write_class(tmp_path)
    for path in sorted((tmp_path / "submissions").iterdir())[:-1]:
        nbformat.validate(nbformat.read(path, 4))
        if "s001" not in path.name:
            path.write_text("no notebook, so no kernel")
    monkeypatch.setattr("bayesgrade.sandbox.best_mode", lambda: "none")
    done = CliRunner().invoke(main, ["demo", "--out", str(tmp_path)])
    assert done.exit_code == 0, done.output
    first = results(tmp_path)["s001-all-right"]
    assert (first.sandbox, failed(first)) == ("none", set())


def test_a_folder_of_the_users_is_refused(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    done = cli("demo", "--out", tmp_path)
    assert done.returncode == 2 and "left as it is" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
