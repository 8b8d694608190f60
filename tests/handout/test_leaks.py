"""What an author may write that must not reach students."""

import io
import zipfile

import pytest
from exercise.folders import make
from helpers import notebook

from bayesgrade.carried import KEY
from bayesgrade.errors import UserError
from bayesgrade.notebook.model import Cell

SOLUTION = "slope = 2.375"
SLOPE = "@question(points=1)\ndef slope(nb):\n    yield Close(nb.slope)\n"
STUB = "slope = ...  # your answer"
END = "<!-- end -->"


def fence(code):
    return f"```python\n{code}\n```"


def released(exercise):
    """All of a release as text. Of its zip that is the key, since the rest is what every handout holds."""
    files = exercise.release_files()
    keys = [zipfile.ZipFile(io.BytesIO(files.pop(name))).read(KEY) for name in [*files] if name.endswith(".selfcheck")]
    return b"".join([*files.values(), *keys]).decode()


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("**Answer (a):** One.\n\nSecret.", 3),
        ("**Answer (a):**\n\nSecret.", 3),
        ("**Answer (a):** One.\n\n$$secret$$\n\n## Next", 3),
        ("**Answer (a):** One.\n\n---\n\nSecret.", 3),
        ("**Answer (a):** One.\n#2 is secret.", 2),
        ("**Answer (a):** One.\n\nSecret.\n\nAnd how?\n\n**Answer (b):**", 3),
        ("**Answer (a):** One.\n\nSecret.\n\n**Answer (b):**", 3),
        (f"**Answer (a):** Like this:\n{fence('secret()')}\n\n**Answer (b):**", 3),
        ("Why? **Answer (q1.2-a):** Secret.", 1),
        (f"# Title\n\n{fence('assert abs(slope - 2.375) < 1e-6')}", 4),
        (f"{fence('gap = slope - 2.375')}\n\n{fence('np.testing.assert_allclose(gap, 0)')}", 6),
    ],
)
def test_a_lesson_that_may_give_an_answer_away_is_refused(tmp_path, text, line):
    with pytest.raises(UserError, match=f"lesson.md, line {line}: students would see"):
        released(make(tmp_path, SOLUTION, SLOPE, lesson_md=text))


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("**Answer (a):** Secret.\n\n## Kept", "Secret."),
        ("**Answer (a):** Secret.\n\nKept?\n\n**Answer (b):**", "Secret."),
        (f"**Answer (a):** Secret.\n\n{fence('%task slope')}\n\nKept.", "Secret."),
        (f"**Answer (a):**\n{END}\nKept.", ""),
        (f"**Answer (a):**\n\nSecret.\n\n# Secret\n\n{END}\n\nKept.", "Secret.\n\n# Secret"),
        (f"**Answer (a):** So:\n{fence('secret')}\n{END}\nKept.", f"So:\n{fence('secret')}"),
        ("**Answer (a):** Secret.\n\nKept?\n\n**Answer (b):**\n\nSecret.\n<!--END-->", "Secret."),
        ("```python\n# given\nassert slope > 0  # Kept\n```\n**Answer (a):**", ""),
        (f"{fence('assert 1 + 1 == 2  # Kept')}\n**Answer (a):**", ""),
    ],
)
def test_where_a_model_answer_ends(tmp_path, text, model):
    exercise = make(tmp_path, SOLUTION, SLOPE, lesson_md=text)
    assert exercise.written["a"].answer == model
    assert "Kept" in (given := released(exercise)) and "secret" not in given.lower() and "<!--" not in given


def test_prose_may_follow_a_marker_whose_answer_is_in_the_rubric(tmp_path):
    files = {"lesson_md": "**Answer (a):**\n\nKept.", "rubric_toml": "[a]\nanswer = 'Secret.'"}
    assert "Kept" in released(make(tmp_path, SOLUTION, SLOPE, **files))


def test_a_model_answer_in_the_cell_below_its_marker(tmp_path):
    def exercise(marker, tags=()):
        cells = Cell("markdown", f"**Answer (a):** {marker}"), Cell("markdown", "Below.", {"tags": list(tags)})
        return make(tmp_path, notebook(SOLUTION, *cells), SLOPE)

    with pytest.raises(UserError, match="cell 3: students would see"):
        released(exercise(""))
    assert "Below" not in released(exercise("", ["solution"]))
    assert "Below" in released(exercise("Here.")) and "Below" in released(exercise(END))


@pytest.mark.parametrize(
    ("cells", "starter", "noted"),
    [
        (["assert abs(slope - 2.375) < 1e-6"], [], [2]),
        (["import numpy as np\nnp.testing.assert_allclose(slope, 2.375)"], ["import numpy as np"], [2]),
        (["import math", "print(math.isclose(slope, 2.375))", "slope == 2.375"], ["import math"], [3, 4]),
        (["def test():\n    assert slope == 2.375", "test()"], [], [2, 3]),
        (["gap = slope - 2.375", "assert not gap"], [], [2, 3]),
        (["wanted = 2.375", "assert slope == wanted"], [], [2, 3]),
        (["low = 0", "# given\nassert slope > low"], ["low = 0", "# given\nassert slope > low"], []),
        (["n = 3", "assert n == 3", "print(slope)"], ["n = 3", "assert n == 3", "print(slope)"], []),
    ],
)
def test_a_solution_notebooks_own_tests_stay_out_of_the_starter(tmp_path, cells, starter, noted):
    exercise = make(tmp_path, notebook(SOLUTION, *cells), SLOPE)
    assert exercise.starter_code() == [STUB, *starter]
    assert [int(note.split()[1]) for note in exercise.release_notes() if note.startswith("Cell")] == noted


def test_no_wildcard_takes_a_copy_of_the_answers(tmp_path):
    copies = ["solution.py~", "#solution.py#", "solution.html", "lesson.md.bak", "OLD.IPYNB", "hw-gradescope.zip"]
    for name in [*copies, "grades/gradebook.db", "grades/s001/feedback.html", "questions.csv"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert list(make(tmp_path, SOLUTION, SLOPE, "data = ['*']").data) == ["questions.csv"]
    assert list(make(tmp_path, SOLUTION, SLOPE, "data = ['solution.html']").data) == ["solution.html"]


def test_no_wildcard_takes_the_files_of_a_virtual_environment(tmp_path):
    for name in ["venv/pyvenv.cfg", "venv/lib/iris.csv", "data/rain.csv"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert list(make(tmp_path, SOLUTION, SLOPE, "data = ['**/*.csv']").data) == ["data/rain.csv"]
    (tmp_path / "pyvenv.cfg").touch()  # the exercise's folder may be an environment itself
    assert list(make(tmp_path, SOLUTION, SLOPE, "data = ['*/rain.csv']").data) == ["data/rain.csv"]


def both_kinds(folder, *texts):
    """The same text as a lesson.md, and as the cells of a notebook."""
    cells = [Cell("markdown", text) for text in texts]
    yield make(folder / "module", SOLUTION, SLOPE, lesson_md="\n\n".join(texts))
    yield make(folder / "notebook", notebook(SOLUTION, *cells), SLOPE)


@pytest.mark.parametrize(
    "texts",
    [
        ["**Answer (a):** One.", "## Explanation\n\nSecret."],
        ["## Question 1\n\nWhy?", "**Answer (a):** One.", "### The bias\n\nSecret.", "## Question 2"],
        ["## Question 1\n\nWhy?", "**Answer (a):** One.", "### The bias\n\nWrite it out: secret. Why? Secret."],
        ["**Answer (a):** One.", "## Why it works", "Secret.", "## Next"],
        ["**Answer (a):** One.", "# Model answer\n\nSecret."],
        ["Why?", "**Solution:** Secret."],
        ["Why?", "<details><summary>Answer</summary>\nSecret.</details>"],
        ["Why?", "BEGIN SOLUTION\nSecret."],
    ],
)
def test_a_model_answer_under_a_heading_or_label_is_refused(tmp_path, texts):
    for exercise in both_kinds(tmp_path, *texts):
        with pytest.raises(UserError, match="students would see"):
            released(exercise)


@pytest.mark.parametrize(
    "texts",
    [
        ["## Question 1", "**Answer (a):** Secret.", "### Details\n\nKept?", "**Answer (b):**"],
        ["## Question 1", f"**Answer (a):** Secret.\n{END}\n### Kept\n\nText."],
        ["Why?", "<!-- given -->\n**Solution:** Kept."],
        ["Kept?", "**Answer:** *your answer here*"],
        ["## Solution\n\nWrite it below. Kept."],
    ],
)
def test_text_that_is_no_answer_is_released(tmp_path, texts):
    for exercise in both_kinds(tmp_path, *texts):
        assert "Kept" in (given := released(exercise)) and "Secret" not in given


@pytest.mark.parametrize("texts", [["**Answer (a):** One.", "# More\n\nText."], ["Find it. <!-- 2.375 -->"]])
def test_doubtful_text_is_listed(tmp_path, texts):
    for exercise in both_kinds(tmp_path, *texts):
        assert sum(": students" in note for note in exercise.release_notes()) == 1


def test_a_reply_without_a_marker_is_refused(tmp_path):
    with pytest.raises(UserError, match="cell 3: students would see this answer"):
        released(list(both_kinds(tmp_path, "**Is it steep?**", "It is."))[1])


def test_a_solution_in_a_lessons_own_code(tmp_path):
    def exercise(mark):
        return make(tmp_path, "slope = abs(2.375)", SLOPE, lesson_md=f"{fence('%task slope')}\n{fence(mark)}")

    with pytest.raises(UserError, match="the solution of slope"):
        released(exercise("slope = abs(2.375)"))
    marked = exercise("# solution\nprint(2.375)")
    assert "2.375" not in released(marked) and "# solution\nprint(2.375)" in marked.solution_code()


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("## Next\nAs the slope is **2.375**, what follows?", "2.375"),
        ("## Next\nWhy is it about $2.4$?", "2.4"),
        ("## Next\nWhy does it rise by 238%?", "238%"),
        ("## Task 2.4\nWhy is it above 2, 2.3 and 12.375, in version 2.4.1?", None),
        ("<!-- given -->\nTake it to be 2.375.", None),
        ("**Answer (a):** It is 2.375.", None),
    ],
)
def test_text_that_holds_a_fixed_answer_is_named(tmp_path, text, quoted):
    for exercise in both_kinds(tmp_path, text):
        notes = [note.partition(": ")[2] for note in exercise.release_notes() if "is the answer" in note]
        assert notes == [f"students can read {quoted} here, which is the answer to slope."] * bool(quoted)


@pytest.mark.parametrize("code", ["print('expected: 2.38, yours:', slope)", "print(slope)  # about 2.38"])
def test_given_code_that_holds_a_fixed_answer_is_named(tmp_path, code):
    made = make(tmp_path, notebook(SOLUTION, Cell("markdown", "Run the next cell."), code), SLOPE)
    assert any("cell 3: students can read 2.38 here" in note for note in made.release_notes())
