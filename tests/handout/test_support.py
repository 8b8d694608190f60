"""The files that go out beside a starter."""

import json

import pytest
from exercise.folders import make
from helpers import cli, notebook

from bayesgrade.authoring.new import create
from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.handout.release import write_notebook
from bayesgrade.notebook.model import Cell

SOLUTION = "def double(x): return 2 * x"
QUESTIONS = "@question(points=1)\ndef double(nb, rng):\n    yield Close(nb.double(rng.random()))\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("help.py", "def other():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"),
        ("help.py", "x = 1  # SOLUTION"),
        ("help.py", SOLUTION),
        ("help.py", "\ufeffif True:\r\n    double = lambda x: x + x"),
        ("help.py", f"{SOLUTION}\nprint 1"),
        ("help.ipynb", notebook(SOLUTION)),
        ("help.sql", "-- BEGIN SOLUTION".encode("utf-16")),
    ],
)
def test_a_solved_support_file_is_refused_and_grading_goes_on(tmp_path, name, content):
    exercise = make(tmp_path, SOLUTION, QUESTIONS, f"data = ['{name}']", **{name.replace(".", "_"): content})
    with pytest.raises(UserError, match=f"Students would get .*{name}"):
        exercise.release_files()
    assert exercise.starter_code() and exercise.key(1).questions


@pytest.mark.parametrize("code", ["def other(): return 1", "def double(x): pass", f"# given\n{SOLUTION}"])
def test_a_helper_is_released(tmp_path, code):
    assert "help.py" in make(tmp_path, SOLUTION, QUESTIONS, "data = ['help.py']", help_py=code).release_files()


def test_start_refuses_too(tmp_path):
    make(tmp_path / "own", SOLUTION, QUESTIONS, "data = ['help.py']", help_py=SOLUTION)
    assert cli("start", "own", cwd=tmp_path).returncode == 2 and not (tmp_path / "help.py").exists()


def test_linked_files_come_along_but_never_a_private_one(tmp_path):
    public = ["img/my plot.png", "img/b.svg", "sheet.pdf"]
    private = ["questions.py", "rubric.toml", "hw-solutions.pdf", ".notes.txt", "../outside.txt", "alias.txt"]
    for name in [*public, *private[2:-1], "model.png", "quoted.png"]:
        (tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "own" / name).write_text(name)
    (tmp_path / "own/alias.txt").symlink_to("exercise.toml")
    text = (
        "![](./img/my%20plot.png) <img width=9 src='img/b.svg'> [sheet][1] `![](quoted.png)` [a](#top)"
        f"[web](https://example.org/a.png) [gone](gone.pdf) {' '.join(f'[x]({name})' for name in private)}"
        "\n\n[1]: sheet.pdf#page=2\n\n**Answer (a):** ![](model.png)"
    )
    exercise = make(tmp_path / "own", SOLUTION, QUESTIONS, lesson_md=text, rubric_toml="")
    assert set(exercise.release_files()) == {*public, "own.ipynb", "own.bayesgrade", "own.selfcheck"}
    notes = [note.split()[4].rstrip(",") for note in exercise.release_notes() if note.startswith("The text links")]
    assert notes == ["gone.pdf", *private]
    written = write_notebook(exercise.starter(), exercise, tmp_path / "started")
    assert written[0].name == "own.ipynb" and set(written[1:]) == {tmp_path / "started" / name for name in public}
    create(tmp_path / "copy", load(tmp_path / "own"))
    assert all((tmp_path / folder / name).is_file() for folder in ("started", "copy") for name in public)


def test_attachments_go_with_the_text_that_shows_them(tmp_path):
    pictures = {name: {"image/png": "AAAA"} for name in ("my 11.png", "1.png")}
    cell = Cell("markdown", "![](attachment:my%2011.png)\n\n**Answer (a):** ![](attachment:1.png)", {}, pictures)
    starter = make(tmp_path, notebook(cell, SOLUTION), QUESTIONS).release_files()[f"{tmp_path.name}.ipynb"]
    assert [name for cell in json.loads(starter)["cells"] for name in cell.get("attachments", [])] == ["my 11.png"]


def test_data_that_is_named_like_answers_is_listed(tmp_path):
    exercise = make(tmp_path, SOLUTION, QUESTIONS, "data = ['*.csv']", answers_csv="1", monkey_csv="1")
    assert [note.split()[2] for note in exercise.release_notes() if note.startswith("Students")] == ["answers.csv,"]


@pytest.mark.parametrize("name", ["Near", "Close"])
def test_an_authors_own_kind_of_check_grades_but_is_not_released(tmp_path, name):
    exercise = make(tmp_path, SOLUTION, f"class {name}(Close): pass\n" + QUESTIONS.replace("Close", name))
    assert exercise.key(1).questions
    with pytest.raises(UserError, match="the question double cannot be released"):
        exercise.release_files()


def test_a_module_without_a_lesson_still_loads_its_data(tmp_path):
    loads = "import pandas as pd\npath = 'd.csv'\ndf = pd.read_csv(path)"
    questions = "@question(points=1)\ndef b(nb):\n    yield Close(nb.df['b'])"
    exercise = make(tmp_path, f"{loads}\nby = 3\ndf['b'] = df.a * by", questions, "data = ['d.csv']", d_csv="a\n1")
    assert exercise.starter_code()[1:3] == [loads, "# Your code here: change df"]
