"""The folders that `course_data` lets notebooks read."""

import zipfile

import pytest
from helpers import cli, cli_json, notebook

from bayesgrade.errors import UserError
from bayesgrade.exercise.course_data import granted
from bayesgrade.grading.load import load
from bayesgrade.handout.release import release
from bayesgrade.sandbox import best_mode

READ = "side = int(open('{}').read())"


@pytest.fixture
def course(tmp_path):
    for folder in ("data", "hw", "class"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "data" / "side.txt").write_text("7")
    solution = notebook(READ.format("../data/side.txt"), "# question area\narea = side**2")
    (tmp_path / "hw" / "solution.ipynb").write_bytes(solution)
    return tmp_path


def with_data(course, name):
    (course / "hw" / "exercise.toml").write_text(f'seed = 5\ncourse_data = ["../data", "{name}"]')
    return load(course / "hw")


def test_notebooks_read_it_by_any_path_and_cannot_change_it(course):
    exercise, file = with_data(course, "../data"), course / "data" / "side.txt"
    paths = [file, "../data/side.txt", "data/side.txt", "/home/jovyan/shared/data/side.txt"]
    for number, path in enumerate(paths):
        spoil = f"try: open('{file}', 'a').write('0')\nexcept OSError: pass" * (best_mode() != "none")
        (course / "class" / f"s{number}.ipynb").write_bytes(notebook(spoil, READ.format(path), "area = side * side"))
    results = cli_json("grade", course / "hw", course / "class", "--out", course / "grades", "--jobs", "1")
    assert [result["score"] for result in results] == [1] * len(paths) and file.read_text() == "7"
    assert not exercise.data_files()
    before = exercise.digest
    file.write_text("12")
    assert exercise.digest != before


def test_a_release_reads_what_is_beside_the_notebook_or_given(course):
    (course / "hw" / "exercise.toml").write_text('seed = 5\ncourse_data = ["../data"]')
    release(load(course / "hw"), course / "class")
    (work := course / "class" / "mine.ipynb").write_bytes(notebook(READ.format("../data/side.txt"), "area = side**2"))
    assert cli("check", work, "--data", course / "data").returncode == 0
    (course / "class" / "data").symlink_to(course / "data")  # a submission's link opens nothing
    refused = cli("check", work)
    assert refused.returncode == 2 and "reads the course's folder data" in refused.stderr
    (course / "class" / "data").unlink()
    (course / "data").rename(course / "class" / "data")
    assert cli("check", work).returncode == 0


@pytest.mark.parametrize("name", ["..", ".", "secret", "../class", "../class/ann", "../link", "../old", "../zips", "/"])
def test_it_opens_nothing_private(course, name):
    for folder in ("class/ann", "old", "zips", "hw/secret"):
        (course / folder).mkdir()
    (course / "link").symlink_to(course / "hw" / "secret")
    (course / "old" / "bob.ipynb").write_bytes(notebook("1"))
    with zipfile.ZipFile(course / "zips" / "download.zip", "w") as archive:
        archive.writestr("bob/hw.ipynb", "")
    with pytest.raises(UserError, match="would let every notebook read"):
        granted(with_data(course, name), [course / "class"])


def test_a_missing_folder_is_nobodys_zero(course):
    with pytest.raises(UserError, match="there is no folder"):
        granted(with_data(course, "../gone"))
