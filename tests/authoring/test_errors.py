"""A fault in an exercise is reported at its author's line."""

import re

import pytest
from exercise.folders import make
from helpers import cli, notebook

from bayesgrade.errors import UserError
from bayesgrade.grading.load import load
from bayesgrade.notebook.model import Cell

SOLUTION = "def double(x):\n    return 2 * x\n"
QUESTION = "@question(points=1)\ndef double(nb, rng):\n    yield Close(nb.double(rng.random()))\n"
HURRY = "[limits]\ncall_seconds = 0.1\ncell_seconds = 0.1\n"
MISTAKE = 'from bayesgrade.author import mistake\n@mistake(of="{}")\ndef wrong(x):\n    "Hint."\n    return x\n'


def asks(check):
    return QUESTION.replace("Close(nb.double(rng.random()))", check)


def ruled(body):
    return f"def rule(answer):\n    {body}\n" + asks("Satisfies(nb.double(1), rule)")


FAULTS = {
    "syntax": ({"solution": "def double(x)\n"}, "solution.py, line 1: expected ':'"),
    "crash on import": ({"solution": SOLUTION + "1 / 0\n"}, "solution.py, line 3: ZeroDivisionError"),
    "exit": ({"solution": SOLUTION + "raise SystemExit\n"}, "solution.py, line 3: SystemExit"),
    "asks for input": ({"solution": SOLUTION + "input()\n"}, "solution.py, line 3: EOFError"),
    "crash when called": ({"solution": "def double(x):\n    return y\n"}, "line 5: the sol.*solution.py, line 2"),
    "returns nothing": ({"solution": "def double(x):\n    print(x)\n"}, "line 5: the solution fails double.*None"),
    "returns no data": ({"solution": "def double(x):\n    return object()\n"}, "line 5: the solution fails"),
    "returns too much": (
        {"solution": "def double(x):\n    return [x] * 200_000\n", "settings": "[limits]\nanswer_mb = 1\n"},
        "line 5: the solution fails double.*Raise answer_mb",
    ),
    "notebook": ({"solution": notebook(SOLUTION, "x = 1\nx.y")}, "solution.ipynb, cell 2, line 2: AttributeError"),
    "notebook syntax": ({"solution": notebook(SOLUTION, "x = (")}, "solution.ipynb, cell 2, line 1"),
    "slow call": (
        {"solution": "import time\ndef double(x):\n    time.sleep(5)\n", "settings": HURRY},
        "solution.py, line 3: this was still running.*call_seconds",
    ),
    "slow cell": (
        {"solution": SOLUTION + "import time\ntime.sleep(5)\n", "settings": HURRY},
        "solution.py, line 4: this was still running.*cell_seconds",
    ),
    "slow compiled code": (
        {"solution": notebook(SOLUTION, "x = 1\nsum(range(10**12))"), "settings": HURRY},
        r"solution.ipynb, cell 2, line 2: this was still running.*sum\(range",
    ),
    "crash of the process": (
        {"solution": SOLUTION + "import os\nos.abort()\n"},
        "solution.py, line 4: the process that ran this crashed",
    ),
    "random function": (
        {"solution": "import random\ndef double(x):\n    return random.random()\n"},
        "questions.py, line 5: a second run of the solution",
    ),
    "random variable": (
        {"solution": "import numpy as np\nx = np.random.default_rng().random()\n", "questions": asks("Close(nb.x)")},
        "questions.py, line 5: a second run of the solution",
    ),
    "unknown name": ({"questions": asks("Close(nb.duoble(1))")}, "line 5: the solution fails.*`duoble` is not def"),
    "misspelt option": ({"questions": asks("Close(nb.double(1), rtol=1)")}, "questions.py, line 5: .*rtol"),
    "option of a wrong type": (
        {"questions": asks("Close(nb.double(1), rel='1%')")},
        "questions.py, line 5: .*rel must be",
    ),
    "misspelt points": ({"questions": QUESTION.replace("points", "point")}, "questions.py, line 3: .*point"),
    "three parameters": ({"questions": QUESTION.replace("rng)", "rng, n)")}, r"line 3: .*\(nb, rng\)"),
    "no yield": ({"questions": QUESTION.replace("yield", "return")}, "line 3: .*must yield"),
    "twice": ({"questions": QUESTION * 2}, "line 6: .*named double already"),
    "no check": ({"questions": asks("nb.double(1)")}, "line 5: .*must yield checks"),
    "compares": ({"questions": asks("nb.double(1) == 2")}, "line 5: .*only records"),
    "computes": ({"questions": asks("Close(np.mean(nb.double(1)))")}, "line 5: .*only records"),
    "an object as an argument": ({"questions": asks("Close(nb.double([object()]))")}, "line 5: .*is no data"),
    "rule crashes": (
        {"questions": ruled("return answer[0] > 0")},
        r"line 7: the rule fails on the solution.*TypeError.*answer\[0\] > 0",
    ),
    "rule raises": (
        {"questions": ruled("return unknown")},
        "line 7: the rule fails on the solution.*NameError.*return unknown",
    ),
    "rule says nothing": ({"questions": ruled("answer > 0")}, "questions.py, line 7: a rule must return"),
    "rule needs a private module": (
        {"questions": "import extra\n" + ruled("return extra.OK"), "extra_py": "OK = True"},
        "questions.py, line 8: .*extra",
    ),
    "mistake": ({"mistakes_py": MISTAKE.format("duoble")}, "mistakes.py, line 2: wrong replaces duoble"),
    "setting": ({"settings": "\n# titel\ntitel = 'x'"}, "exercise.toml, line 3: .*Did you mean title"),
    "pasted space": ({"settings": "title =\xa0'x'"}, r"not valid TOML.*line 2.*xa0"),
    "limit": ({"settings": "[limits]\ncall_seconds = '5'"}, "exercise.toml, line 3: call_seconds must be a number"),
    "setting under limits": ({"settings": "[limits]\ndata = []"}, "exercise.toml, line 3: .*Move it above"),
    "preload": ({"settings": "preload = ['no_such_module']"}, "exercise.toml, line 2: no module no_such_module"),
    "data": ({"settings": "data = ['../x.csv']"}, "exercise.toml, line 2: '../x.csv' matches no file"),
    "solution as data": ({"settings": "data = ['solution.py']"}, "exercise.toml, line 2: .*students may get"),
    "no seed": ({"exercise_toml": "title = 'x'"}, "exercise.toml, line 1: .*secret `seed`"),
    "rubric": ({"rubric_toml": "# why\n[why]\n"}, "rubric.toml, line 2: the lesson has no marker"),
    "answer in mid-line": ({"lesson_md": "Why? **Answer (why):** So."}, "lesson.md, line 1: students would see"),
    "answer as a heading": (
        {"solution": notebook(SOLUTION, Cell("markdown", "### Answer (why)\nSo."))},
        r"solution.ipynb, cell 2: students would see.*Answer \(why\)",
    ),
    "task": ({"lesson_md": "# T\n\n```python\n%task duoble\n```\n"}, "lesson.md, line 4: .*does not define duoble"),
    "check": ({"lesson_md": "```python\n%check duoble\n```\n"}, "lesson.md, line 2: there is no question duoble"),
}


@pytest.mark.parametrize(("files", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_names_its_line(tmp_path, files, message):
    with pytest.raises(UserError, match=re.compile(message, re.S)):
        make(tmp_path, **{"solution": SOLUTION, "questions": QUESTION} | files).release_files()


def test_grade_stops_before_any_score_and_keeps_standard_output_clean(tmp_path):
    make(tmp_path / "own", SOLUTION, "print('debugging')\n" + asks("Close(nb.double(1), rtol=1)"))
    (tmp_path / "s001.ipynb").write_bytes(notebook(SOLUTION))
    done = cli("grade", "own", "s001.ipynb", "--out", "out", "--json", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, "")
    assert "questions.py, line 6" in done.stderr and "Traceback" not in done.stderr


def test_settings_as_windows_saves_them_in_a_copied_folder(tmp_path):
    settings = '\ufeffseed = 5\r\ntitle = "Café"\r\n'.encode()
    exercise = make(tmp_path / "hw1 (copy)", SOLUTION, QUESTION, exercise_toml=settings)
    assert (exercise.name, exercise.title, exercise.private_seed) == ("hw1 _copy_", "Café", 5)


def test_two_exercises_may_have_helpers_of_one_name(tmp_path):
    for factor in (2, 3):
        solution = "from tools.scale import FACTOR\ndef double(x): return FACTOR * x"
        make(tmp_path / f"e{factor}", solution, asks("Close(nb.double(1))"))
        (tmp_path / f"e{factor}/tools").mkdir()
        (tmp_path / f"e{factor}/tools/scale.py").write_text(f"FACTOR = {factor}")
        assert load(tmp_path / f"e{factor}").key(0).questions[0].answers[-1] == factor
