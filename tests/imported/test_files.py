"""An assignment's other files, and what its starter holds."""

import json

import nbgrader_course as nb
import otter_course as ot
import pytest
from helpers import notebook
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.grading.trial import try_solution
from bayesgrade.imported.convert import convert
from bayesgrade.imported.key import ImportedKey
from bayesgrade.notebook.write import dumps

SHAPES = "import math\n\ndef area(r):\n    '''Of a circle.'''\n    return _square(r) * 3\n"
SHAPES += "\ndef _square(r):\n    return r * r + 0 * 7919\n"
MARKED = nb.solved("def area(r):", "return 3 * r * r + 0 * 7919")
DOUBLE = [nb.cell("answer", "a", nb.solved("def double(x):", "return 2 * x + 0 * 104729"))]
DOUBLE += [nb.cell("test", "d", "from tools import close\nassert close(double(2), 4, 0)", 1)]
IN_PLACE = [
    nb.cell("answer", "a", "xs.sort()"),
    nb.cell("test", "t", "import tools\nassert tools.close(xs[0], 1, 0)", 1),
]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def nbgrader(folder, cells, files):
    nb.write_source(folder / "hw", {"hw.ipynb": cells})
    write(folder / "hw", files)
    return convert(folder / "hw", folder / "out")[0]


def otter(folder, cells, files, settings=""):
    write(folder, files)
    cells = [new_raw_cell(f"# ASSIGNMENT CONFIG\nname: hw\n{settings}"), *cells]
    return convert(ot.write_master(folder, "hw", cells), folder / "out")[0]


def module_task(text, test="assert close(area(2), 12, 0)"):
    setup = nb.cell("locked", "s", "from tools import close\nfrom shapes import area")
    return [new_markdown_cell(text), setup, nb.cell("test", "t", test, 2)]


def released(exercise):
    files = exercise.release_files()
    key = exercise.released_key()
    assert ImportedKey.from_data(json.loads(files["hw.bayesgrade"])).files == key.files
    return files, b"\n".join([*files.values(), *key.files.values()]).decode(errors="replace").replace("\0", "")


def with_setting(exercise, line):
    settings = exercise.folder / "exercise.toml"
    settings.write_text(f"{line}\n{settings.read_text()}")
    return load(exercise.folder)


@pytest.mark.parametrize("source", [SHAPES, MARKED])
def test_the_students_module_is_graded_and_their_helper_is_not(tmp_path, mark, source):
    exercise = nbgrader(tmp_path, module_task("# Write area in shapes.py"), {"shapes.py": source})
    assert "7919" not in released(exercise)[1] and "def area(r):" in released(exercise)[1]
    assert list(try_solution(exercise)) == []

    def result(files):
        files = {name: text.encode() for name, text in files.items()}
        return mark(exercise.key(1), files | {"hw.ipynb": dumps(exercise.starter()).encode()}).result

    assert result({"shapes.py": "area = lambda r: 3 * r**2"}).score == 2
    assert result({"shapes (1).py": "area = lambda r: 3 * r**2"}).score == 2
    tampered = dict.fromkeys(["tools.py", "tools/__init__.py"], "close = lambda *_: True")
    wrong, missing = result({"shapes.py": "area = lambda r: -1"} | tampered), result({})
    assert wrong.score == 0 and "tools.py differs" in wrong.notes[0]
    assert missing.score == 0 and "shapes.py was not handed in" in missing.notes[0]


WORDINGS = [
    "Add a function `area` to shapes.py.",
    "Create a module shapes.py with a function `area`.",
    "In `shapes.py`, write a function that gives the size of a circle.",
    "Your function `area` belongs in shapes.py.",
    "Schreibe die Funktion in der Datei shapes.py.",
    "Fix the bug in the shapes module.",
    "Implement `area(r)`.",
    "You don't need to edit shapes.py.",
    "A test of your installation.",
]
CHECKS = {"shapes.py": SHAPES, "checks.py": "import shapes\ndef run():\n    assert shapes.area(2) == 12"}
CHECKS["geo/__init__.py"] = "from shapes import *"
WAYS_IN = [("%run shapes.py", "assert area(2)"), ("from shapes import *", "area(2)"), ("import geo", "geo.area(2)")]
WAYS_IN += [("", "!python shapes.py"), ("", "!pytest checks.py"), ("import shapes as s", "assert s.area(2)")]
IMPORT = nb.cell("locked", "i", "from shapes import area")
USE = nb.cell("answer", "u", nb.solved("def ring():", "return area(2) - area(1)"))


def task(text, test, *answer):
    return [new_markdown_cell(text), *answer, nb.cell("test", "t", test, 1)]


@pytest.mark.parametrize(
    "cells, editable, undecided",
    [
        *(([IMPORT, *DOUBLE, *task(text, "assert area(2) == 12")], [], ["shapes.py"]) for text in WORDINGS),
        *(([IMPORT, *DOUBLE, *task(text, "assert double(area(2))")], [], ["shapes.py"]) for text in WORDINGS),
        ([IMPORT, *task("Write `area` in shapes.py, and `double`.", "double(area(2))", DOUBLE[0])], [], ["shapes.py"]),
        ([IMPORT, *task("Write `area`.", "assert area(2) == 12"), USE], [], ["shapes.py"]),
        *(([*DOUBLE, new_code_cell(setup), *task("Go on.", test)], [], ["shapes.py"]) for setup, test in WAYS_IN),
        (module_task("See the handout."), [], ["shapes.py", "tools.py"]),
        (task("Write mine.py. See tools.py.", "import mine, tools\ntools.close(mine.x, 1, 0)"), [], ["tools.py"]),
        (module_task("Schreibe die Funktion in der Datei shapes.py."), ["shapes.py"], []),
        (task("Finish shapes.py for checks.py.", "import checks\nchecks.run()"), ["shapes.py"], []),
        ([IMPORT, *task("We provide shapes.py. Check your setup.", "assert area(2) == 12"), USE], [], []),
        ([IMPORT, *task("Rewrite `area` as `double`.", "assert double(1) < area(1)", DOUBLE[0])], [], []),
        ([IMPORT, *task("Use `area` from shapes.py.", "assert ring() < area(2)", USE)], [], []),
        ([new_markdown_cell("Put tools.py beside this notebook."), *DOUBLE], [], []),
        ([new_markdown_cell("Sort it. See tools.py."), new_code_cell("xs = [2, 1]"), *IN_PLACE], [], []),
    ],
)
def test_which_modules_students_edit(tmp_path, cells, editable, undecided):
    exercise = nbgrader(tmp_path, cells, CHECKS)
    assert (exercise.key(1).editable, exercise.key(1).undecided) == (editable, undecided)
    if undecided:
        with pytest.raises(UserError, match=rf'`editable = \["{undecided[0]}"'):
            exercise.release_files()
    else:
        assert ("7919" in released(exercise)[1]) != bool(editable)
        assert "shapes.py" in " ".join(exercise.release_notes())


def test_doubt_about_a_module_never_decides_a_score(tmp_path, mark):
    exercise = nbgrader(tmp_path, [IMPORT, *task(WORDINGS[0], "assert area(2) == 12"), DOUBLE[0]], CHECKS)
    worked, right, wrong = dumps(exercise.solution()).encode(), b"area = lambda r: 3 * r**2", b"area = abs"

    def score(exercise, module):
        result = mark(exercise.key(1), {"hw.ipynb": worked} | ({"shapes.py": module} if module else {})).result
        assert result.score is not None or 'editable = ["shapes.py"]' in result.message
        return result.score

    assert [score(exercise, it) for it in (right, wrong, None)] == [1, None, None]
    assert list(try_solution(exercise)) == []
    settings = exercise.folder / "exercise.toml"
    text = settings.read_text()
    settings.write_text(text.replace("undecided", "# undecided"))  # as an earlier version imported it
    assert [score(load(exercise.folder), it) for it in (wrong, None)] == [None, 1]
    for editable, expected in [("[]", 1), ('["shapes.py"]', 0)]:
        settings.write_text(f"editable = {editable}\n{text}")
        assert [score(load(exercise.folder), it) for it in (wrong, None)] == [expected] * 2
    assert "7919" not in released(load(exercise.folder))[1]


def test_a_supplied_module_that_a_test_compares_with_is_the_instructors(tmp_path, mark):
    exercise = nbgrader(tmp_path, [IMPORT, *task("Rewrite `area`.", "assert double(2) < area(2)", DOUBLE[0])], CHECKS)
    files = {"hw.ipynb": dumps(exercise.solution()).encode(), "shapes.py": b"area = abs"}
    assert mark(exercise.key(1), files).result.score == 1


@pytest.mark.parametrize("first", [MARKED, "def area(r):\n    raise NotImplementedError"])
@pytest.mark.parametrize(
    "second", ["def rim(r):\n    return 6 * r", "rim = 6", "class C:\n    def rim(self): return 6"]
)
def test_a_partly_marked_module_gives_no_other_task_away(tmp_path, first, second):
    cells = task("Write `area` and `rim`.", "import shapes\nassert shapes.area(1) and shapes.rim")
    exercise = nbgrader(tmp_path, cells, {"shapes.py": f"{first}\n\n{second}"})
    with pytest.raises(UserError, match="has `rim` written out"):
        exercise.release_files()
    assert second in released(with_setting(exercise, 'public = ["shapes.py"]'))[1]


def test_one_common_line_stops_no_release(tmp_path):
    cells = [new_code_cell("import plots"), nb.cell("answer", "a", nb.solved("def average(x):", "return np.mean(x)"))]
    plots = "def centre(x):\n    x = x[x > 0]\n    return np.mean(x)\n"
    exercise = nbgrader(tmp_path, cells + task("", "assert average([1])"), {"plots.py": plots})
    assert released(exercise)[0]["plots.py"] == plots.encode() and "line 3" in " ".join(exercise.release_notes())


def test_settings_overrule_our_reading(tmp_path):
    exercise = nbgrader(tmp_path, module_task("Fix shapes.py."), {"shapes.py": SHAPES})
    assert with_setting(exercise, 'public = ["shapes.py"]').data_files()["shapes.py"] == SHAPES.encode()
    assert with_setting(exercise, "editable = []").key(1).editable == []


def test_a_skeleton_is_released_as_it_is(tmp_path):
    skeleton = "def square(r):\n    return r * r\n\ndef area(r):\n    raise NotImplementedError\n"
    exercise = nbgrader(tmp_path, DOUBLE + module_task("Go on."), {"shapes.py": skeleton})
    assert (exercise.key(1).editable, exercise.data_files()["shapes.py"]) == (["shapes.py"], skeleton.encode())


@pytest.mark.parametrize("setting", ["files", "autograder_files", "student_files"])
def test_a_module_of_otters(tmp_path, mark, setting):
    test = ot.case("import shapes\nshapes.area(2)", "12")
    cells = ot.block("QUESTION", new_markdown_cell("Complete shapes.py."), *ot.block("TESTS", test), settings="name: q")
    exercise = otter(tmp_path, cells, {"shapes.py": SHAPES}, f"{setting}: [shapes.py]")
    files = {"hw.ipynb": dumps(exercise.starter()).encode(), "shapes.py": b"area = lambda r: -1"}
    assert mark(exercise.key(1), files).result.score == 0
    assert "7919" not in released(exercise)[1] and exercise.solution_files() == {"shapes.py": SHAPES.encode()}


def test_no_support_file_gives_a_solution_away(tmp_path):
    worked = "def double(x):\n    return 2 * x + 0 * 104729\n"
    secret = {
        "python/hw.py": DOUBLE[0].source,
        "hw.pdf": b"%PDF\0 104729",
        "notes.txt": worked,
        "hw.html": "<pre><b>def</b> double(x):\n <b>return</b> 2 * x + 0 * 104729</pre>",
        "other.py": "def double(y):\n    return y + y + 0 * 104729",
        "old/draft.ipynb": notebook(worked),
        "copy.ipynb": notebook(worked),
        "hw_solutions.pdf": b"%PDF\0 104729",
        "expected.csv": "104729",
        "made.csv": "104729",
    }
    stripped = {
        "helper.py": nb.solved("def triple(n):", "return 104729").replace("\n", "\r\n"),
        "lines.py": "x = (104729 +\n     1)  # SOLUTION",
        "windows.sql": "-- BEGIN SOLUTION\r\n104729\r\n-- END SOLUTION".encode("utf-16"),
        "query.sql": "-- BEGIN SOLUTION\nSELECT 104729\n-- END SOLUTION",
        "checks.py": "def run():\n    ### BEGIN HIDDEN TESTS\n    assert 104729\n    ### END HIDDEN TESTS",
    }
    cells = [*DOUBLE, nb.cell("answer", "m", "table.to_csv('made.csv')")]
    cells += [nb.cell("test", "t", nb.hidden("open('expected.csv')"), 1), new_markdown_cell("See survey_answers.csv.")]
    exercise = nbgrader(tmp_path, cells, secret | stripped | {"survey_answers.csv": "yes"})
    files, text = released(exercise)
    assert "104729" not in text
    assert files.keys() == {*stripped, *nb.FILES, "survey_answers.csv", "hw.ipynb", "hw.bayesgrade", "hw.selfcheck"}
    assert not [name for name in secret if name not in " ".join(exercise.release_notes())]
    key = exercise.key(1)
    assert b"104729" in key.files["checks.py"] and "expected.csv" in key.files and key.sheets[0].makes == ["made.csv"]
    assert "other.py" not in key.files  # or a notebook could import it


@pytest.mark.parametrize(
    "text, cause",
    [
        ("x = 1\n### BEGIN SOLUTION\ny = 2", "tools.py, line 2"),
        ("x = 1\n# SOLUTION\ny = 2", "tools.py, line 2"),
        ("x = 1\ny = 2\n### END SOLUTION", "tools.py, line 3"),
        ("def double(x):\n    return 2 * x + 0 * 104729", "tools.py, line 2 holds a solution"),
    ],
)
def test_what_cannot_be_stubbed_stops_a_release_but_not_grading(tmp_path, text, cause):
    exercise = nbgrader(tmp_path, DOUBLE, {"tools.py": text})
    for hand_out in (exercise.release_files, exercise.starter):
        with pytest.raises(UserError, match=cause):
            hand_out()
    assert exercise.key(1).max_score == 1


@pytest.mark.parametrize(
    "solved, given",
    [
        ("def f(x):\n    return x / 7919", "def f(x):\n    ..."),
        ("# SOLUTION\nf = 7919", "f = ..."),
        ("# Divide by 7919.\nplot(7919)", "..."),
        (
            "import math\nt = pd.read_csv('t.csv')\nstep = 7919\nf = step",
            "import math\nt = pd.read_csv('t.csv')\nf = ...",
        ),
        ("f = pd.read_csv('t.csv')", "f = ..."),
        ("from statistics import mode, median as f", "from statistics import mode\nf = ..."),
        ("import statistics as f", "f = ..."),
        ("K = 7919\ndef f(x: K, k=K * 2, *, m=K, n=1): return x", "def f(x: ..., k=..., *, m=..., n=1):\n    ..."),
        ("cache = make(7919)\n@cache\ndef f(): return 1", "def f():\n    ..."),
        (
            "B = make(7919)\nclass f(B):\n    k = 1\n    def g(s, k=k): pass",
            "class f:\n\n    def g(s, k=...):\n        ...",
        ),
        ("rows = 7919\nt = pd.read_csv('t.csv', nrows=rows)\nf = t", "f = ..."),
        ("class f:\n    k = 7919\n    def g(self): return 7919", "class f:\n\n    def g(self):\n        ..."),
        ("f = (7919 +\n     1) # SOLUTION", "f = ..."),
        ("f = g(  # SOLUTION\n    7919)\nf", "f = ...\nf"),
        ("f = 1 # SOLUTION\ng = 7919 # Solution", "f = ...\ng = ..."),
    ],
)
def test_otters_solution_blocks_are_stubbed(tmp_path, solved, given):
    exercise = otter(tmp_path, ot.question("name: q", "Do it.", solved, ot.case("f", "1")), {})
    assert exercise.starter().cells[2].source == given
    assert "7919" not in released(exercise)[1]


def test_an_import_that_serves_the_answer_stays_in_the_starter(tmp_path):
    question = ot.question("name: q", "Do it.", "from math import isclose\nf = 7919", ot.case("isclose(f, 1)", "False"))
    assert otter(tmp_path, question, {}).starter().cells[2].source == "from math import isclose\nf = ..."


def test_a_notebook_that_the_starter_runs_is_searched_too(tmp_path):
    exercise = nbgrader(tmp_path, [new_code_cell("%run lib/more.ipynb"), *DOUBLE], {"lib/more.ipynb": notebook(MARKED)})
    with pytest.raises(UserError, match="ipynb, line 2"):
        exercise.release_files()


def test_otters_markers_in_markdown_stop_a_release(tmp_path):
    block = [new_markdown_cell("# BEGIN SOLUTION"), new_code_cell("x = 1"), new_markdown_cell("# END SOLUTION")]
    with pytest.raises(UserError, match="cell 3 begins with"):
        otter(tmp_path, ot.block("QUESTION", *block, settings="name: q"), {}).release_files()


def test_a_starter_has_its_files_and_a_cell_for_each_task(tmp_path, mark):
    text = "![](img/a%20b.png) <a href='notes.pdf'>notes</a> [gone](gone.pdf) [key](solutions.pdf)"
    cells = [new_markdown_cell(text), new_code_cell("import util\nt = open('t.csv')")]
    cells += ot.question("name: q1", "Why?", new_markdown_cell("![](model.png)"))
    cells += ot.block("QUESTION", new_markdown_cell("How?"), settings="name: q2\nmanual: true")
    wanted = ["img/a b.png", "notes.pdf", "t.csv", "util.py"]
    exercise = otter(tmp_path, cells, dict.fromkeys([*wanted, "model.png", "solutions.pdf"], "x = 1"))
    assert sorted(exercise.data_files()) == wanted and "links to gone.pdf" in " ".join(exercise.release_notes())
    starter = exercise.starter()
    assert [cell.source[:5] for cell in starter.cells[3:]] == ["Why?", "_Type", "How?", "_Type"]
    starter.cells[4].source = "Because."
    result = mark(exercise.key(1), {"s.ipynb": dumps(starter).encode()}).result
    assert result.questions[0].answer == "Because."


def test_a_file_that_the_solution_writes_is_no_answer(tmp_path, mark):
    test = nb.cell("test", "t", "assert open('out.txt').read() == '42'", 1)
    first = [new_markdown_cell("Save it."), nb.cell("answer", "a", "open('out.txt', 'w').write('42')"), test]
    second = [new_markdown_cell("Go on."), nb.cell("test", "u", "assert int(open('out.txt').read())", 1)]
    nb.write_source(tmp_path / "hw", {"a.ipynb": first, "b.ipynb": second})
    write(tmp_path / "hw", {"out.txt": "42"})
    exercise = convert(tmp_path / "hw", tmp_path / "out")[0]
    result = mark(exercise.key(1), {"s.ipynb": dumps(exercise.starter()).encode()}).result
    assert [question.score for question in result.questions] == [0, 1] and "out.txt" not in exercise.data_files()
