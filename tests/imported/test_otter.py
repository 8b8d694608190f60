import zipfile

import otter_course as ot
import pytest
from helpers import notebook

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.imported.convert import convert
from bayesgrade.imported.otter.lines import without_solutions
from bayesgrade.imported.otter.tests import Draft, settle
from bayesgrade.report.page import feedback_page


@pytest.fixture
def student(course, mark):
    def student(name, kind):
        handed_out = ot.as_otter_hands_out(course / "release" / name / f"{name}.ipynb")
        outcome = mark(load(course / name).key(1), {"s001.ipynb": ot.hand_in(handed_out, name, kind)}, with_page=True)
        assert outcome.result.status == "graded", outcome.result.message
        outcome.result = outcome.result.for_students(revealed=True)
        return outcome, {question.name: question for question in outcome.result.questions}

    return student


@pytest.mark.parametrize("name, kind", [(name, kind) for name in ot.STUDENTS for kind in ot.STUDENTS[name]])
def test_scores_are_otters(student, name, kind):
    outcome, found = student(name, kind)
    assert [found[question].score for question in ot.QUESTIONS[name]] == (ot.SCORES[name] | ot.OURS[name])[kind]
    text = outcome.model_dump_json() + feedback_page(outcome.result, outcome.notebook_html)
    assert not [secret for secret in ot.SECRETS if secret in text]
    if kind == "right":
        assert not outcome.result.notes
    if name == "doctests":
        assert found["q5"].answer == (None if kind == "blank" else ot.RIGHT[name]["_Type your"])


def test_feedback_shows_the_example(student):
    q1 = student("doctests", "edited-check")[1]["q1"]
    assert (q1.call, q1.got, q1.expected, q1.hint) == ("median([3, 1, 2])", "0", "2.0", "Sort first.")
    q1 = student("functions", "raises")[1]["q1"]
    assert q1.call == "assert median([3, 1, 2]) == 2"
    assert q1.error.endswith("line 2: raise ValueError(xs)\nValueError: [3, 1, 2]")


@pytest.mark.parametrize(
    "total, own, points",
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [0, None], [0, 1]),
        (None, [2, None], [2, 0]),
        (None, [0, 0], [0, 0]),
        (5, [1, None, None], [1, 2, 2]),
        (5, [1, 1], [1, 1]),
        (0, [None], [0]),
        ([1, 2], [7, None], [1, 2]),
        ({"each": 3}, [1, None], [1, 5]),
    ],
)
def test_points(total, own, points):
    test = settle({"name": "q", "points": total}, [Draft(">>> 1\n1", {"points": it}) for it in own], True, "")
    assert [case.points for case in test.cases] == points


@pytest.mark.parametrize(
    "solved, given",
    [
        ("a, b[0] = 1, 2 # SOLUTION", "a, b[0] = ..."),
        ("    return x == 2  #SOLUTION", "    ..."),
        ("x == 2 # SOLUTION", "..."),
        ("table.weight.sort_values_by_a_long_name.plot(kind='bar') # SOLUTION", "..."),
        ("x = 1 # SOLUTION NO PROMPT\ny", "y"),
        ("# BEGIN SOLUTION NO PROMPT\nx = 1\n# END SOLUTION\n''' # BEGIN PROMPT\nx = ?\n''' # END PROMPT", "x = ?"),
    ],
)
def test_solutions_are_taken_out(solved, given):
    assert without_solutions(solved, "") == given


OK_FILE = '''OK_FORMAT = True
test = {"name": "q1", "points": 3, "suites": [{"type": "doctest", "cases": [
    {"code": r"""
        >>> f(1)
        2
        """, "hidden": False},
    {"code": ">>> f(7919)\\n7920"},
    {"code": ">>> f(None)\\nTraceback (most recent call last):\\nTypeError: no", "hidden": False}]}]}
'''
FUNCTION_FILE = """from otter.test_files import test_case
import math
OK_FORMAT = False
name = "q2"
SECRET = [104729]
SECRET.append(math.inf)
def close(a, b): return math.isclose(a, b)
@test_case(points=1/2)
def small(f): assert close(f(0), 1)
@test_case("large", 2, True)
def large(f): assert f(SECRET[0]) > SECRET[0]
"""


def autograder(folder, **files):
    with zipfile.ZipFile(folder / "hw-autograder_2026_01_01.zip", "w") as archive:
        for name, text in ({"tests/q1.py": OK_FILE, "tests/q2.py": FUNCTION_FILE, "files/a.txt": "a"} | files).items():
            archive.writestr(name, text)
    return folder / "hw-autograder_2026_01_01.zip"


def test_a_zip(tmp_path, mark):
    source = autograder(tmp_path, **{"otter_config.json": '{"token": "t0ken", "points_possible": 11}'})
    exercise, _ = convert(source, tmp_path / "out")
    work = {"s.ipynb": notebook("def f(x):\n    if x is None: raise TypeError('no')\n    return x % 9 + 1")}
    assert [it.score for it in mark(exercise.key(1), work).result.questions] == [4, 1]
    assert (exercise.name, exercise.key(1).max_score) == ("hw", 11)
    assert not any(b"t0ken" in path.read_bytes() for path in exercise.sources())
    (key,) = exercise.release_files().values()
    assert b"7919" not in key and b"104729" not in key
    assert [it.status for it in mark(exercise.key(1).for_students(), work).result.questions] == ["passed"] * 2


@pytest.mark.parametrize(
    "files, cause",
    [
        ({"otter_config.json": '{"lang": "r"}'}, "Only Python"),
        ({"otter_config.json": '{"plugins": ["x"]}'}, "plugins"),
        ({"otter_config.json": '{"score_threshold": 0.5}'}, "pass mark"),
        ({"otter_config.json": "{"}, "cannot be read"),
        ({"files/../../x": ""}, "outside"),
        ({"tests/q3.py": "test = dict(name='q3')"}, "computed"),
        ({"tests/q3.py": "test = {'suites': []}"}, "one suite"),
        ({"tests/q3.py": OK_FILE}, "two questions of one name"),
    ],
)
def test_zips_that_are_refused(tmp_path, files, cause):
    with pytest.raises(UserError, match=cause):
        convert(autograder(tmp_path, **files), tmp_path / "out")
    assert not (tmp_path / "out").exists()
