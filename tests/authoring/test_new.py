import pytest
from helpers import altered, cli, failed, grade

from bayesgrade.authoring.new import create
from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.package import course


def test_a_new_exercise_works(tmp_path, launcher):
    assert cli("new", "week 1", cwd=tmp_path).returncode == 0
    exercise = load(tmp_path / "week 1")
    key = exercise.complete_key(exercise.private_seed)
    assert key.following
    assert grade(launcher, key, *exercise.solution_code()).score == 4
    assert grade(launcher, key, *exercise.starter_code()).score == 0
    wrong = grade(launcher, key, *altered(exercise.solution_code(), "def sample_variance(x): return x.var()"))
    assert wrong.questions[0].mistake == "divides_by_n"


@pytest.mark.parametrize("name", course())
def test_a_copy_has_its_own_solution_and_seed(tmp_path, name):
    for folder in ("a", "b"):
        create(tmp_path / folder, name and load(name))
    copy, original = load(tmp_path / "a"), load(name)
    assert copy.solution_path == tmp_path / ("a/solution.ipynb" if original.marks else "a/solution.py")
    assert (copy.folder / "mistakes.py").is_file() and copy.data_files() == original.data_files()
    assert len({copy.private_seed, load(tmp_path / "b").private_seed, original.private_seed}) == 3
    assert (copy.name, copy.outline.names, copy.written) == ("a", original.outline.names, original.written)
    assert not any("bayesgrade.reference" in path.read_text("utf-8") for path in copy.folder.glob("*.py"))


def test_a_change_to_the_copy_changes_the_grades(tmp_path, launcher):
    create(tmp_path / "mine", load("bayes-rule"))
    with open(tmp_path / "mine/solution.py", "a") as file:
        file.write("\n\ndef most_probable(grid, weights):\n    return float(max(weights))\n")
    key = load(tmp_path / "mine").key(1, ["most_probable", "evidence"])
    assert failed(grade(launcher, key, *load("bayes-rule").solution_code())) == {"most_probable"}


@pytest.mark.parametrize(("name", "message"), [("taken", "exists"), ("frequency", "built-in"), ('a"b', "letters")])
def test_names_that_are_refused(tmp_path, name, message):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/solution.py").write_text("mine")
    with pytest.raises(UserError, match=message):
        create(tmp_path / name)
    assert [path.name for path in tmp_path.rglob("*")] == ["taken", "solution.py"]
