import ast

import nbformat
import pytest
from exercise.folders import make
from helpers import cli, notebook

from bayesgrade.authoring.names import graded_names
from bayesgrade.grading.load import load
from bayesgrade.handout import lesson, stubs
from bayesgrade.notebook.model import Cell
from bayesgrade.notebook.write import dumps
from bayesgrade.package import course

SLOPE = "@question(points=1)\ndef slope(nb):\n    yield Close(nb.slope)\n"
LOAD = "import pandas as pd\ntable = pd.read_csv('d.csv', dtype=float)"
STUB = "slope = ...  # your answer"


@pytest.mark.parametrize(
    ("cells", "starter", "noted"),
    [
        ([LOAD, "top = table.y.sum()", "slope = top / 2", "print(slope)"], [LOAD, STUB, "print(slope)"], [2]),
        ([f"{LOAD}\nslope = table.y.sum()"], [f"{LOAD}\n\n{STUB}"], []),
        (["xs = [1, 2]", "%time slope = sum(xs)"], ["xs = [1, 2]", STUB], []),
        (["def f(): return 2", "print(f())", "slope = f()"], [STUB], [1, 2]),
        (["# given\ndef f(): return 2", "slope = f()"], ["# given\ndef f(): return 2", STUB], []),
        ([LOAD, "table.loc[0, 'y'] = 9", "table.dropna(inplace=True)", "slope = table.y.sum()"], [LOAD, STUB], [2, 3]),
        (["# Given two points, find the slope\nslope = 2", "# Given: nothing\nslope += 1"], [STUB], []),
        (["slope = 2", "sum?"], [STUB, "sum?"], []),
        (["slope = 0", "for i in range(3):\n    slope += i"], [STUB], []),
        (["slope = 1", "### BEGIN SOLUTION\nprint(1)"], [STUB], []),
    ],
)
def test_what_a_solution_notebook_leaves_in_its_starter(tmp_path, cells, starter, noted):
    exercise = make(tmp_path, notebook(*cells), SLOPE, "data = ['d.csv']", d_csv="y\n1\n2\n")
    assert exercise.starter_code() == starter
    assert [int(note.split()[1]) for note in exercise.release_notes() if note.startswith("Cell")] == noted


@pytest.mark.parametrize(
    ("source", "stub"),
    [
        ('def f(x: int = 1) -> int: "Doc."; return x', 'def f(x=1):\n    "Doc."\n    raise NotImplementedError'),
        (
            "@cache\ndef f(x=TOL, *, y=float('inf')): pass",
            "def f(x=..., *, y=float('inf')):\n    raise NotImplementedError",
        ),
        (
            "class f:\n  K = 3\n  def _own(s): pass\n  @property\n  def n(s):\n    '''A\n    b'''\n    return 1",
            "class f:\n    @property\n    def n(s):\n        '''A\n        b'''\n        raise NotImplementedError",
        ),
        (
            "@dataclass()\nclass f:\n  a: int\n  K: ClassVar = 3\n  b: int = 1\n  c: int = field(init=False)",
            "class f:\n    def __init__(self, a, b=1):\n        raise NotImplementedError",
        ),
        ("class f(NamedTuple):\n  a: int", "class f:\n    def __init__(self, a):\n        raise NotImplementedError"),
    ],
)
def test_stubs(source, stub):
    assert stubs.stub(ast.parse(source), "f", source) == stub


def test_a_stub_keeps_the_defaults_that_the_starter_can_work_out(tmp_path):
    above, answer = "import math\nPAGE = 4096", "HALF = 2\ndef slope(a=PAGE, b=math.inf, c=HALF):\n    return a / c"
    stub = "def slope(a=PAGE, b=math.inf, c=...):\n    raise NotImplementedError"
    (tmp_path / "hw.ipynb").write_bytes(notebook(above, f"# question slope\n{answer}", "# cases slope\nslope()"))
    assert load(tmp_path / "hw.ipynb").starter_code()[1:3] == [above, stub]
    cells = [Cell("code", above), Cell("code", "%task slope")]
    assert lesson.expand(cells, f"{above}\n{answer}", worked=False)[-1].source == stub


@pytest.mark.parametrize(
    ("text", "case", "parameters"),
    [
        ("Write `depth(tree)`.", "depth([])", "tree"),
        ("Write `depth(tree, start)`.", "depth([])", "tree, level=0"),
        ("Write `depth(tree)`, with an optional `limit`.", "depth([])", "tree, level=0, limit=9"),
        ("Write `depth(tree)`.", "depth([], 1)", "tree, level=0"),
        ("Write `depth(tree)`.", "depth([], seen=[])", "tree, *, seen=None"),
        ("Write `depth(tree)`.", "depth(*[[], 1])", "tree, level=0, limit=9, *, seen=None"),
        ("Write `depth(tree)`.", "list(map(depth, [[]], [1]))", "tree, level=0, limit=9, *, seen=None"),
        ("Write `depth(tree, ...)`.", "depth([])", "tree, level=0, limit=9, *, seen=None"),
        ("Write `depth()`.", "depth([])", "tree, level=0, limit=9, *, seen=None"),
    ],
)
def test_a_stub_lacks_the_parameters_that_only_the_solution_uses(tmp_path, text, case, parameters):
    answer = "def depth(tree, level=0, limit=9, *, seen=None):\n    return depth(tree[0], level + 1) if tree else level"
    cells = Cell("markdown", text), f"# question depth\n{answer}", f"# cases depth\n{case}"
    (tmp_path / "hw.ipynb").write_bytes(notebook(*cells))
    assert f"def depth({parameters}):\n    raise NotImplementedError" in load(tmp_path / "hw.ipynb").starter_code()


def test_a_model_answer_ends_with_its_paragraph():
    cells = lesson.split("Why?\n**Answer (a):** One\ntwo.\n\nAnd how?\n\n**Answer (b):**\n# Next\n")
    assert lesson.answers(cells) == {"a": "One\ntwo.", "b": ""}
    assert lesson.prose(cells) == ["Why?", "And how?", "# Next"]


def test_a_lesson_may_speak_of_markers(tmp_path):
    text = "Write after `**Answer (NAME):**`, as in **Answer (why):** below.\n\n**Answer (why):** Secret."
    assert "Secret" not in dumps(make(tmp_path, "slope = 2", SLOPE, lesson_md=text).starter())


def test_a_task_that_the_lesson_forgets_is_still_set(tmp_path):
    assert make(tmp_path, "slope = 2", SLOPE, lesson_md="# Title").starter_code() == [STUB]


@pytest.mark.parametrize(
    ("questions", "readable"),
    [
        ("def ask(nb): return nb.slope  # not nb.other\n" + SLOPE.replace("nb.slope", "ask(nb)"), True),
        ("def ask(book): return book.slope\n" + SLOPE.replace("nb.slope", "ask(nb)"), False),
        (SLOPE.replace("nb.slope", "getattr(nb, 'slope')"), False),
        (SLOPE.replace("nb", "work"), False),
        ("def cases(nb):\n    yield Close(nb.slope)\nslope = question(points=1)(cases)", False),
    ],
)
def test_graded_names_are_found_however_they_are_asked_for(tmp_path, questions, readable):
    exercise = make(tmp_path, notebook("slope = 2"), questions)
    assert (exercise.names, exercise.question_names()) == (("slope",), ["slope"])
    assert bool(graded_names(ast.parse(questions))) == readable


@pytest.mark.parametrize("name", course())
def test_built_in_notebooks_are_valid(name):
    exercise = load(name)
    if not exercise.marks:
        assert graded_names(ast.parse((exercise.folder / "questions.py").read_text("utf-8")))
        assert set(lesson.tasks(exercise.lesson)) == set(exercise.names)
    for made in (exercise.starter(), exercise.solution()):
        nbformat.validate(nbformat.reads(dumps(made), 4))


def test_start_writes_the_data_and_never_overwrites(tmp_path):
    make(tmp_path / "own", "slope = 2", SLOPE, "data = ['*.csv']", a_csv="ours", b_csv="ours")
    (tmp_path / "b.csv").write_text("mine")
    assert cli("start", "own", cwd=tmp_path).returncode == 0
    assert [(tmp_path / name).read_text() for name in ("a.csv", "b.csv")] == ["ours", "mine"]
    (tmp_path / "own.ipynb").write_text("work")
    assert cli("start", "own", cwd=tmp_path).returncode == 2
    assert (tmp_path / "own.ipynb").read_text() == "work"


def test_list_shows_the_course():
    assert [line.split()[0] for line in cli("list").stdout.splitlines()] == list(course())
