"""What students get of a solution notebook whose text sets the tasks."""

import pytest
from exercise.folders import make
from helpers import failed, grade, notebook

from bayesgrade.notebook.model import Cell

BLANK = "# Your code here"
LOAD = "import pandas as pd\ndf = pd.read_csv('d.csv')"
OPEN = "with open('d.csv') as f:\n    t = f.read()"
TITLE = "> # Homework 2\n\nWrite your answers in the cells."
ASK, SOLVE, STUB = "> Find `top`.", "top = 7 * 6", "top = ...  # your answer"


def exercise(folder, cells, *asked):
    """A cell that begins with "> " is Markdown."""
    questions = [f"@question(points=1)\ndef q{at}(nb):\n    yield Close(nb.{it})\n" for at, it in enumerate(asked)]
    cells = [Cell("markdown", cell[2:]) if cell.startswith("> ") else cell for cell in cells]
    return make(folder, notebook(*cells), "".join(questions), "data = ['d.csv']", d_csv="kg,m\n60,2\n90,1\n")


def listed(made):
    return " ".join(note for note in made.release_notes() if "solution.ipynb" in note)


def test_tasks_that_change_a_table(tmp_path, launcher):
    answers = ["df['bmi'] = df.kg / df.m**2", "df = df[df.bmi < 40]", "df['kg'] = df.kg * 2", "df.kg.plot.bar()"]
    tasks = ["> Add a column bmi to df.", "> Drop some rows.", "> Double the weights.", "> Plot them."]
    made = exercise(
        tmp_path, [LOAD, *(cell for pair in zip(tasks, answers, strict=True) for cell in pair)], "df['bmi']"
    )
    change = f"{BLANK}: change df"
    assert made.starter_code() == [LOAD, 'df["bmi"] = ...  # your answer', change, change, BLANK]
    assert "Cell 9 " in listed(made)
    key = made.key(made.private_seed)
    assert grade(launcher, key, *made.starter_code()).score == 0
    assert not failed(grade(launcher, key, made.starter_code()[0], *answers))


@pytest.mark.parametrize("first", ["# given\nresults = {}", "results = {}"])
def test_answers_in_a_dict(tmp_path, first):
    cells = [first, "> Part a", "results['a'] = 41", "> Part b", "results['b'] = 43"]
    stubs = [f'results["{key}"] = ...  # your answer' for key in "ab"]
    assert exercise(tmp_path, cells, "results['a']", "results['b']").starter_code() == [first, *stubs]


@pytest.mark.parametrize(
    ("text", "line", "is_given"),
    [
        ("Factor N, and hence `top`.", "p, q = 61, 53", False),
        ("For these `p` and `q`, the totient `top`.", "p, q = 61, 53", True),
        ("For these pairs, the totient `top`.", "p, q = [61, 7], [53, 5]", True),
    ],
)
def test_numbers_in_a_worked_step_are_left_out_however_the_task_is_worded(tmp_path, text, line, is_given):
    cells = [f"> **Exercise 2.** {text}", f"{line}\nleast = min(p, q)", "top = least * 2"]
    assert (line in "\n".join(exercise(tmp_path, cells, "top").starter_code())) == is_given


def test_a_table_that_is_tidied_as_it_is_loaded_stays(tmp_path):
    cells = ["> The table `df`:", f"{LOAD}.dropna()", "> The column b:", "df['b'] = 1"]
    assert exercise(tmp_path, cells, "df").starter_code() == [cells[1], 'df["b"] = ...  # your answer']


def test_a_key_that_is_the_answer_is_in_no_stub(tmp_path):
    cells = ["# given\nbest = {}", "> Enter the best town and its size.", "best['Oslo'] = 41"]
    assert exercise(tmp_path, cells, "best").starter_code()[1] == f"{BLANK}: change best"


def test_a_name_that_two_tasks_ask_for_has_a_stub_under_each(tmp_path):
    assert exercise(tmp_path, [ASK, SOLVE, "top += 1", ASK, "top = 9"], "top").starter_code() == [STUB, STUB]


@pytest.mark.parametrize("step", ["np.fill_diagonal(P, 0)", "P.resize(9)", "Q = P\nQ[0] = 1", "_ = P.put(0, 1)"])
def test_any_further_step_is_left_out_and_listed(tmp_path, step):
    made = exercise(tmp_path, ["import numpy as np", "P = np.full((3, 3), 0.5)", step], "P")
    assert made.starter_code() == ["import numpy as np", "P = ...  # your answer"]
    assert "Cell 3 " in listed(made)


@pytest.mark.parametrize(
    "task", ["Plot it.", "## Aufgabe 1\nZeichne es.", "**Q1.** A plot.", "Wie viele?", "(a) A plot", "## Q1\n### Hint"]
)
@pytest.mark.parametrize("code", ["df.kg.plot()", "df.head()", "choice = 'B'", "# It is B", "%timeit df.kg.sum()", ""])
@pytest.mark.parametrize("is_first", [True, False])
def test_an_ungraded_task_has_an_empty_cell(tmp_path, task, code, is_first):
    ungraded, graded = [f"> {task}", code], [ASK, SOLVE]
    made = exercise(tmp_path, [TITLE, LOAD, *(ungraded + graded if is_first else graded + ungraded)], "top")
    assert made.starter_code() == [LOAD, *([BLANK, STUB] if is_first else [STUB, BLANK])]


@pytest.mark.parametrize(
    "cells",
    [
        ["df = df.dropna()  # tidy\ndf['cm'] = df.m * 100"],
        ["> ## Data", "import numpy as np\nxs = np.random.default_rng(1).normal(size=9) * 2"],
        ["> ## 1. Setup", "def scale(x):\n    return x * 2"],
        ["def show(x):\n    print(x)"],
        ["> Plot it.", "# given\ndf.plot()", "> Run this cell.", "xs = df.kg * 2"],
        ["> Plot it.", "# given\ndf.plot()", "> The sizes:", "xs = [1, 2]"],
        ["> Plot it.", "# given\ndf.plot()", "> I've written a helper.", "def scale(x):\n    return x * 2"],
        ["> Plot it.", "# given\ndf.plot()", "> Here are mine. Please use these from now on.", "xs = df.kg * 2"],
        ["%matplotlib inline\ntry:\n    import numpy\nexcept ImportError:\n    pass"],
    ],
)
def test_given_code_stays(tmp_path, cells):
    made = exercise(tmp_path, [TITLE, LOAD, *cells, ASK, "top = scale(df.cm + xs)"], "top")
    assert made.starter_code() == [LOAD, *(cell for cell in cells if not cell.startswith("> ")), STUB]


@pytest.mark.parametrize(
    ("cells", "starter"),
    [
        (["def _own(): return 6", ASK, "top = _own()"], [STUB]),
        (["def six(): return 6", "> Find `top` with `six`.", "top = six()"], ["def six(): return 6", STUB]),
        (["def f():\n    ### BEGIN SOLUTION\n    return 6\n    ### END SOLUTION", ASK, SOLVE], [STUB]),
        (["> Write `six()`.", "def six(): return 6", ASK, SOLVE], ["def six():\n    raise NotImplementedError", STUB]),
        (["> Set `top` to the sum of `xs`.", "xs = [1, 2]\ntop = sum(xs)"], [f"xs = [1, 2]\n\n{STUB}"]),
        (["> Set `top`, the sum of the odds.", "xs = [1, 3]\ntop = sum(xs)"], [STUB]),
        ([ASK, SOLVE, "> **Q2.** Six.", "def six(): return 6"], [STUB, "def six():\n    raise NotImplementedError"]),
        ([TITLE, "class Node: pass", "> **Q1.** Find `top`.", SOLVE], ["class Node: pass", STUB]),
        (["> # Homework\n\nFind the product.", "c = abs(6 * 7)", ASK, SOLVE], [BLANK, STUB]),
        ([ASK, SOLVE, "> Here is a hint. Use a loop.", "c = abs(6 * 7)"], [STUB, BLANK]),
        ([ASK, "pick = 'B'", "top = pick"], [STUB]),
        (["a, b = 3, 4", "c = a * b", "top = c + 1"], ["a, b = 3, 4", STUB]),
        (["xs = [3, 4]", "c = xs * 2", "top = c[0]"], ["xs = [3, 4]", STUB]),
        ([ASK, SOLVE, "top  # 42"], [STUB, "top"]),
        ([ASK, "import random\nrandom.seed(1)\ntop = random.random()"], [f"import random\nrandom.seed(1)\n\n{STUB}"]),
        ([ASK, f"{OPEN}\ntop = len(t)"], [f"{OPEN}\n\n{STUB}"]),
        (["> Read d.csv into `top`.", "top = open('d.csv').read()"], [STUB]),
        (["# Q1: Find top.\n# It is 42.\ntop = 42"], [f"# Q1: Find top.\n{STUB}"]),
        ([ASK, "from math import pi as top"], [STUB]),
        ([ASK, SOLVE, "> Why?\n\n**Answer (why):** As this shows:", "print(6 * 7)"], [STUB, BLANK]),
        (
            ["> Write `top`.", "def top(x): return 6", "top(1)"],
            ["def top(x):\n    raise NotImplementedError", "top(1)"],
        ),
    ],
)
def test_other_starters(tmp_path, cells, starter):
    assert exercise(tmp_path, cells, "top").starter_code() == starter


def test_symbols_that_questions_use_stay(tmp_path):
    cells = ["import sympy as sp", "x = sp.Symbol('x')", "> Find `f`.", "f = sp.diff(x**3)"]
    assert exercise(tmp_path, cells, "f.subs(nb.x, 1)").starter_code() == [*cells[:2], "f = ...  # your answer"]


def test_guesses_are_listed_until_they_are_marked(tmp_path):
    assert "seem to be given, in cell 3." in listed(exercise(tmp_path, [TITLE, LOAD, "df.plot()", ASK, SOLVE], "top"))
    assert not listed(exercise(tmp_path, [TITLE, LOAD, "# given\ndf.plot()", ASK, SOLVE], "top"))


def test_a_given_cell_that_needs_what_is_left_out_is_listed(tmp_path):
    made = exercise(tmp_path, [ASK, f"step = abs(6)\n{SOLVE}", "# given\nprint(step)"], "top")
    assert "cell 3 of solution.ipynb needs step" in listed(made)


@pytest.mark.parametrize(
    ("task", "step", "is_given"),
    [
        ("Read it with -999 as missing, and find `top`.", "t = pd.read_csv('d.csv', na_values=[-999])", False),
        ("Find `top`, after loading only the weights.", "use = ['kg']\nt = pd.read_csv('d.csv', usecols=use)", False),
        ("Find `top`, where -999 is missing.", "t = pd.read_csv('d.csv', na_values=[-999])", True),
        ("Load d.csv again, and find `top`.", "t = pd.read_csv('d.csv')", True),
    ],
)
def test_reading_a_file_as_a_step_of_a_task_is_withheld_or_named(tmp_path, task, step, is_given):
    made = exercise(tmp_path, [LOAD, f"> {task}", f"{step}\ntop = t.kg.max()"], "top")
    assert made.starter_code() == [LOAD, f"{step}\n\n{STUB}" if is_given else STUB]
    assert ("given, in cell 3." if is_given else "Cell 3 of solution.ipynb may solve") in listed(made)


@pytest.mark.parametrize(
    "test",
    [
        "if abs(top - 42) < 1e-9:\n    print('Correct')",
        "print('Right' if round(top, 1) == 42.0 else 'Wrong')",
        "print('Correct:', top == 42)",
        "print(f'Correct: {41.9 < top < 42.1}')",
        "if top is None or not top == 42:\n    raise ValueError",
    ],
)
def test_a_test_without_assert_stays_out_of_the_starter(tmp_path, test):
    offer, harmless = "> Run the cell below to see how you did.", "if top > 0 and top != 1:\n    print(top)"
    made = exercise(tmp_path, [ASK, SOLVE, offer, test, offer, harmless], "top")
    assert [code for code in made.starter_code() if code] == [STUB, harmless]
    assert "Cell 4 " in listed(made)


@pytest.mark.parametrize("task", ["## 2\nFind `low`.", "**Question 2.** Find `low`."])
def test_a_remark_on_an_answer_above_the_next_task_is_named(tmp_path, task):
    def notes(text):
        return listed(exercise(tmp_path, [ASK, SOLVE, f"> {text}", "low = top - 5"], "top", "low"))

    assert "cell 3: students get this text" in notes(f"So it is the product of six and seven.\n\n{task}")
    assert not notes(task) and not notes(f"---\n\n{task}")
