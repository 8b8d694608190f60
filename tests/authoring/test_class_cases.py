"""Cases that ask about classes, models and several conditions at once."""

import warnings

import pytest
from helpers import notebook

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.handout.release import release
from bayesgrade.notebook.model import Cell
from bayesgrade.protocol.codec import decode
from bayesgrade.replay.runner import run_plan

SHAPE = "class Shape:\n    sides = 0"
RECTANGLE = "class Rectangle(Shape):\n    sides = 4"
SQUARE = "class Square(Rectangle):\n    pass"
SHAPES = (f"# given\n{SHAPE}", f"# question Rectangle\n{RECTANGLE}", "# cases Rectangle\nRectangle().sides")


def solved(folder, *cells):
    (folder / "hw.ipynb").write_bytes(notebook(*cells))
    return load(folder / "hw.ipynb")


def passes(key, *cells):
    """Whether this code gets the last question right."""
    question, namespace = key.questions[-1], {}
    exec("\n".join(cells), namespace)
    answers = list(map(decode, run_plan(question.plan, namespace, "", key.limits)))
    return not any(check.verdict(answers, question.answers) for check in question.checks)


@pytest.mark.parametrize(
    "case",
    [
        "isinstance(Square(), Shape)",
        "isinstance(Square(), (int, Rectangle))",
        "issubclass(Square, Rectangle)",
        "Rectangle in Square.__mro__",
        "Square.__base__ is Rectangle",
        "Square.__base__ is not Rectangle",
        "Square().__class__.__base__.__name__",
    ],
)
def test_a_result_is_tested_against_the_students_class(tmp_path, case):
    key = solved(tmp_path, *SHAPES, f"# question Square\n{SQUARE}", f"# cases Square\n{case}").key(0)
    assert not key.questions[-1].hidden
    assert passes(key, SHAPE, RECTANGLE, SQUARE)
    assert passes(key, SHAPE, RECTANGLE, SQUARE, SHAPE, RECTANGLE)
    assert not passes(key, SHAPE, RECTANGLE, "class Square:\n    sides = 4")


@pytest.mark.parametrize(("name", "is_hidden"), [("Shape", False), ("Rectangle", True)])
def test_a_class_may_be_an_argument(tmp_path, name, is_hidden):
    make = "def make(kind):\n    return kind()"
    cases = f"# cases make\nisinstance(make({name}), {name})\nmake({name}).sides"
    key = solved(tmp_path, *SHAPES, f"# question make\n{make}", cases).key(0)
    assert key.questions[-1].hidden == is_hidden
    assert passes(key, SHAPE, RECTANGLE.replace("4", "5"), make)
    assert not passes(key, SHAPE, RECTANGLE, make.replace("kind()", "kind"))


def test_a_subclass_of_the_students_class_is_refused_with_advice(tmp_path):
    cases = "# cases Rectangle\nclass Tall(Rectangle):\n    pass\nTall().sides"
    with pytest.raises(UserError, match="cannot be a base class"):
        solved(tmp_path, *SHAPES[:2], cases).key(0)


def test_an_object_is_compared_by_its_attributes_once_the_cases_read_them_all(tmp_path):
    point = "class Point:\n    def __init__(self, x, y):\n        self.x, self.y = x, y\n"
    point += "    def __neg__(self):\n        return Point(-self.x, -self.y)"
    cases = "# cases Point\np = Point(1, 2)\n-p\np.x"
    with pytest.raises(UserError, match="holds a Point, which cannot be compared"):
        solved(tmp_path, f"# question Point\n{point}", cases).key(0)
    key = solved(tmp_path, f"# question Point\n{point}", f"{cases}, p.y").key(0)
    assert passes(key, point.replace("self.y = x, y", "self.y, self.z = x, y, 0"))
    assert not passes(key, point.replace("-self.y", "self.y"))


@pytest.mark.parametrize("case", ["0 <= share(3) <= 1", "share(3) >= 0 and share(3) <= 1"])
def test_every_part_of_a_condition_counts(tmp_path, case):
    key = solved(tmp_path, "# question share\ndef share(n):\n    return 1 / n", f"# cases share\n{case}").key(0)
    assert [passes(key, f"share = lambda n: {value}") for value in (-1, 0.5, 2)] == [False, True, False]


@pytest.mark.parametrize(("task", "is_right"), [("Fit `line`.", True), ("Fit `line` to a 1-D target.", False)])
def test_a_models_column_stands_for_a_vector(tmp_path, task, is_right):
    setup = "import numpy as np"
    cells = ["# question line\nline = np.poly1d([2.5, 1])", "# cases line\nline.deriv().coeffs\nline.coeffs"]
    key = solved(tmp_path, setup, Cell("markdown", task), *cells).key(0)
    model = "class line:\n    coeffs = np.array([[2.5], [1]])\n    deriv = lambda: np.poly1d([2.5])"
    assert passes(key, setup, model) == is_right
    assert not passes(key, setup, model.replace("[1]", "[2]"))


@pytest.mark.parametrize(("start", "call"), [("twice", "twice"), ("class twice:\n    of", "twice.of")])
def test_a_functions_column_does_not(tmp_path, start, call):
    setup, answer = "import numpy as np", f"{start} = lambda x: np.array([x, x])"
    key = solved(tmp_path, setup, f"# question twice\n{answer}", f"# cases twice\n{call}(1.5)").key(0)
    assert passes(key, setup, answer) and not passes(key, setup, f"{answer}[:, None]")


def test_an_infinite_answer_is_released_without_a_warning(tmp_path):
    exercise = solved(tmp_path, "# question far\ndef far(x):\n    return [x, float('inf')]", "# cases far\nfar(1.5)")
    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        release(exercise, tmp_path / "handout")


def test_a_variable_is_not_taken_for_an_earlier_attribute_of_that_name(tmp_path):
    again = ["# question Square\nSquare = Rectangle", "# cases Square\nSquare().sides"]
    key = solved(tmp_path, *SHAPES, "# question sides\nsides = 7", *again).key(0)
    assert ["sides" in it.about for it in key.questions] == [True, True, False]


@pytest.mark.parametrize(
    ("task", "may_stay"),
    [("Drop the higher-order terms.", True), ("Give no order term.", False), ("Remove the $O(x^3)$ term.", False)],
)
def test_a_series_keeps_its_o_term_unless_the_task_says_otherwise(tmp_path, task, may_stay):
    setup, answer = "import sympy as sp\nx = sp.Symbol('x')", "near = sp.exp(x).series(x, 0, 3)"
    key = solved(tmp_path, setup, Cell("markdown", task), f"# question near\n{answer}.removeO()").key(0)
    assert passes(key, setup, "near = 1 + x + x**2 / 2")
    assert passes(key, setup, answer) == may_stay


@pytest.mark.parametrize(
    ("task", "is_offered"),
    [
        ("An array or a table is fine.", True),
        ("Store it as a `Series` or a NumPy array.", True),
        ("The masses are given as an array. Make a Series by name.", False),
    ],
)
def test_an_array_stands_for_a_table_of_names_if_the_task_offers_both(tmp_path, task, is_offered):
    setup = "import pandas as pd\nmass = pd.Series([3.0, 1.0], pd.Index(['b', 'a'], name='id'))"
    key = solved(tmp_path, setup, Cell("markdown", task), "# question share\nshare = mass / 4").key(0)
    assert passes(key, setup, "share = [0.75, 0.25]") == is_offered
    assert not passes(key, setup, "share = [0.25, 0.75]")
