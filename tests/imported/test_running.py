"""What may not cost right work its points, or give them to wrong work: stubs, noise, NumPy's scalars and loops."""

from dataclasses import replace

import nbgrader_course as nb
import numpy as np
import otter_course as ot
import pytest
from helpers import notebook
from kernel.clock import FOREVER
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from bayesgrade.imported.convert import convert
from bayesgrade.kernel.inside.imported_tests.scalars import plain_text
from bayesgrade.notebook.model import Cell
from bayesgrade.notebook.write import dumps

RAISE = "# YOUR CODE HERE\nraise NotImplementedError()"


def imported(folder, tool, tasks, setup="import numpy as np"):
    """Each task is a solution and its tests. With @ for its number, each has names of its own."""
    cells = [new_code_cell(setup)]
    for number, (solution, *tests) in enumerate(tasks):
        solution, prompt = solution.replace("@", str(number)), f"Work out thing {number}."
        if tool == "otter":
            cases = [ot.case(test.replace("@", str(number)), *shown) for test, *shown in tests]
            cells += ot.question(f"name: q{number}", prompt, solution, *cases)
        else:
            cells += [new_markdown_cell(prompt), nb.cell("answer", f"a{number}", solution)]
            cells += [nb.cell("test", f"q{number}", tests[0].replace("@", str(number)), 1)]
    if tool == "otter":
        return convert(ot.write_master(folder, "hw", cells), folder / "out")[0]
    nb.write_source(folder / "hw", {"hw.ipynb": cells})
    return convert(folder / "hw", folder / "out")[0]


def answered(exercise, answers):
    """The starter with some cells in the place of each answer cell. None stands for that cell as it is."""
    starter, cells, answers = exercise.starter(), [], enumerate(answers)
    for cell, slot in zip(starter.cells, exercise.key(1).sheets[0].slots, strict=True):
        number, sources = next(answers) if slot.role == "answer" else (0, [None])
        cells += [cell if it is None else replace(cell, source=it.replace("@", str(number))) for it in sources]
    return {"hw.ipynb": dumps(replace(starter, cells=cells)).encode()}


@pytest.fixture
def scores(tmp_path, mark):
    def scores(tool, rows, files=None, **limits):
        """Each row is a task, the student's cells for it, and the score that they must get."""
        exercise = imported(tmp_path, tool, [task for task, _, _ in rows])
        key = replace(exercise.key(1), limits=replace(exercise.limits, **limits))
        outcome = mark(key, answered(exercise, [cells for _, cells, _ in rows]) | (files or {}), with_page=True)
        assert outcome.result.status == "graded", outcome.result.message
        found = outcome.result.questions
        assert [(row[1], it.message) for row, it in zip(rows, found, strict=True) if it.score != row[2]] == []
        return outcome

    return scores


FUNCTION = nb.solved("def f@(x):", "return 2 * x"), "assert f@(2) == 4"
DOCTEST = "def f@(x):\n    return 2 * x # SOLUTION", ("f@(2)", "4")
RIGHT = "def f@(x):\n    return x + x"


def solution(lines):
    return f"### BEGIN SOLUTION\n{lines}\n### END SOLUTION"


def test_leftover_stubs_of_nbgrader(scores):
    variable = "v@ = None\n" + solution("v@ = 3"), "assert v@ == 3"
    scaffold = nb.solved("def f@(x):\n    y = 0", "y = 2 * x") + "\n    return y", FUNCTION[1]
    module = "%%writefile m@.py\n" + FUNCTION[0], "import m@\nassert m@.f@(2) == 4"
    first = "v@ = 0\n" + solution("v@ = 3"), "assert v@ == 3"
    again = "same = None\n" + solution("same = 3"), "assert same == 3"
    method = "class C@:\n    def __init__(self):\n        self.x = 1\n" + nb.solved("    def f(self):", "return 1")
    method = (
        method.replace("\n    #", "\n        #").replace("\n    return", "\n        return"),
        "assert C@().f() == 1",
    )
    rows = [
        (FUNCTION, [RIGHT, None], 1),
        (FUNCTION, [f"{RIGHT}\n\ndef f@(x):\n    raise NotImplementedError"], 1),
        (FUNCTION, ["%time f@ = lambda x: 2 * x", None], 1),
        (FUNCTION, ["from mine import f@", None], 1),
        (FUNCTION, [RIGHT, "def f@(x):\n    return 0\n    raise NotImplementedError()"], 0),
        (FUNCTION, [None], 0),
        (scaffold, [RIGHT, None], 1),
        (FUNCTION, ["%run ran.py", None], 1),
        (FUNCTION, ["from starred import *", None], 1),
        (FUNCTION, ["%env FACTOR=2\nimport os\nf@ = lambda x: x * int(os.environ['FACTOR'])"], 1),
        (module, ["%%writefile m@.py\n" + RIGHT, None], 1),
        (method, ["class C@:\n    def f(self):\n        return 1", None], 1),
        (variable, ["v@ = 3", None], 1),
        (variable, ["for v@ in range(4):\n    pass", None], 1),
        (variable, ["v@ = 3", "v@ = ..."], 1),
        (variable, [f"v@ = 3\nv@ = None\n{RAISE}"], 1),
        (variable, [f"{RAISE}\nv@ = 3"], 1),
        (variable, ["v@ = 9", "v@ = None\nfor n in (3, 4):\n    v@ = v@ or n"], 1),
        (("r@ = []\n" + solution("r@.append(1)"), "assert r@ == [1]"), ["r@ = [1]", None], 1),
        (again, ["same = 3", None], 1),
        (first, ["v@ = 3", None], 1),
        (first, ["v@ = 9", None, "for n in (1, 2):\n    v@ += n"], 1),
        (first, ["v@ = 9", "v@ = 0", "v@ += 3"], 1),
        (again, [None], 0),
        (
            (nb.solved("def mean(xs):", "return sum(xs) / 2"), "assert mean([1, 3]) == 2"),
            ["from numpy import *", None],
            0,
        ),
        (("def median(xs):\n    return sum(xs) / 2", "assert median([1, 3]) == 2"), [None], 0),
        ((nb.solved("def mode(xs):", "return 1"), "assert mode([1]) == 1"), ["from statistics import mode", None], 0),
        (("def fmean(xs):\n    return 1", "assert fmean([1]) == 1"), ["from statistics import fmean"], 1),
    ]
    files = {
        name: RIGHT.replace("@", n).encode() for name, n in [("mine.py", "3"), ("ran.py", "7"), ("starred.py", "8")]
    }
    outcome = scores("nbgrader", rows, files)
    assert outcome.code.count("def f0(x):\n    # YOUR CODE HERE\n    raise NotImplementedError()") == 1


def test_leftover_stubs_of_otter(scores):
    variable, again = ("v@ = 3 # SOLUTION", ("v@", "3")), ("same = 3 # SOLUTION", ("same", "3"))
    prompt = "# BEGIN SOLUTION NO PROMPT\nv@ = 3\n# END SOLUTION\n''' # BEGIN PROMPT\nv@ = 0\n''' # END PROMPT"
    rows = [
        (DOCTEST, [RIGHT, None], 1),
        (DOCTEST, [None], 0),
        (variable, ["v@ = 3", None], 1),
        (variable, ["v@ = 3\nv@ = ..."], 1),
        (variable, ["v@ = 3", "v@ = 4"], 0),
        (("a@, b@ = 1, 2 # SOLUTION\nc@ = a@ + b@", ("c@", "3")), ["a@ = 1\nb@ = 2", None], 1),
        (("d@ = {}\nd@['x'] = 1 # SOLUTION", ("d@", "{'x': 1}")), ["d@ = {}\nd@['x'] = 1", None], 1),
        ((prompt, ("v@", "3")), ["v@ = 3", None], 1),
        (again, ["same = 3"], 1),
        (again, [None], 0),
        (
            ("# BEGIN SOLUTION\ndef ptp(xs): return 2\n# END SOLUTION", ("ptp([1, 3])", "2")),
            ["from numpy import *", None],
            0,
        ),
    ]
    scores("otter", rows)


NOISES = [
    "import warnings; warnings.warn(f'old {x}')",
    "np.log(np.zeros(1))",
    "print(x)",
    "for n in range(50_000): print(n)",
    "print('.', end='', flush=True)",
    "import sys; print(x, file=sys.stderr)",
    "import logging; logging.warning(x)",
    "import os; os.write(2, b'oh'); os.write(1, b'oh')",
    "import os, sys; os.system('echo oh >&2'); sys.stderr.flush()",
    "from tqdm import tqdm; list(tqdm(range(3)))",
    "import threading; t = threading.Thread(target=print, args='x'); t.start(); t.join()",
    "display(x)",
    "import chatty; chatty.talk()",
]
CHATTY = {"chatty.py": b"import sys\ndef talk():\n    print('a')\n    print('b', file=sys.stderr)"}


@pytest.mark.parametrize("tool, task", [("nbgrader", FUNCTION), ("otter", DOCTEST)])
def test_noise_fails_no_test(scores, tool, task):
    rows = [(task, [f"def f@(x):\n    {noise}\n    return 2 * x"], 1) for noise in NOISES]
    scores(tool, [*rows, (task, ["def f@(x):\n    print(4)\n    return 5"], 0)], CHATTY)


def test_a_test_may_fail_by_writing_to_standard_error(scores):
    reports = ["import sys; print('wrong', file=sys.stderr)", "import warnings; warnings.warn('wrong @')"]
    reports += ["import logging; logging.error('wrong')", "!echo wrong >&2; false"]
    reports += ["import warnings\nif f@(1): warnings.warn(\n  'wrong @', RuntimeWarning)"]
    reports += ["from warnings import warn as say\nsay('wrong @', FutureWarning)"]
    rows = [((FUNCTION[0], report), [RIGHT], 0) for report in reports]
    incidental = ["assert np.log(f@(0)) < 0", "!echo fine >&2", "import tqdm; list(tqdm.trange(f@(1)))"]
    incidental += ["import warnings\nif np.sqrt(-f@(1)) > 0: warnings.warn('wrong')"]
    scores("nbgrader", rows + [((FUNCTION[0], test), [RIGHT], 1) for test in incidental])


def test_a_test_cell_may_run_unittest(scores):
    test = "import unittest\nclass T(unittest.TestCase):\n    def test(self): self.assertEqual(f@(2), 4)\n"
    task = FUNCTION[0], f"{test}unittest.main(argv=[''], exit=False)"
    scores("nbgrader", [(task, [RIGHT], 1), (task, ["f@ = abs"], 0)])


def test_prints_count_where_the_task_is_to_print(scores):
    task = "def f@(x):\n    if x: print('Hello') # SOLUTION", ("f@(1)", "Hello", True), ("f@(0)", None)
    silent = "def f@(xs):\n    xs.sort() # SOLUTION", ("xs = [2, 1]\nf@(xs)\nprint(xs)", "[1, 2]", True)
    rows = [
        (task, ["def f@(x):\n    if x: print('Hello')"], 1),
        (task, ["def f@(x):\n    print('Hello')"], 0.5),
        (task, ["def f@(x):\n    if x: print('Hello\\nHello')"], 0.5),
        (silent, ["def f@(xs):\n    print('sorting')\n    xs.sort()"], 1),
    ]
    scores("otter", rows)


def test_printing_is_not_returning(scores):
    show = "def f@(x):\n    print(x) # SOLUTION"
    prints, lists = (show, ("f@(2.5)", "2.5", True)), (show, ("f@([2.5])", "[2.5]", True))
    rows = [
        (DOCTEST, ["def f@(x): print(2 * x)"], 0),
        (prints, ["def f@(x): return x"], 0),
        (prints, ["def f@(x): print(np.float64(x))"], 1),
        (prints, ["def f@(x): print(repr(np.float64(x)))"], 0),
        (lists, ["def f@(x): print(list(np.array(x)))"], 1),
    ]
    assert [it.got for it in scores("otter", rows).result.questions[:2]] == ["4 (printed)", "2.5 (returned)"]


def test_a_numpy_scalar_that_a_test_hands_over_must_be_converted(scores):
    task = (
        "def f@(x):\n    return x.item() # SOLUTION",
        ("f@(np.float64(2.5))", "2.5"),
        ("f@(np.True_) is True", "True"),
    )
    other = DOCTEST[0], ("f@(np.int64(2))", "4")
    scores("otter", [(task, ["f@ = lambda x: x"], 0), (task, ["f@ = lambda x: x.item()"], 1), (other, [RIGHT], 1)])


def test_what_a_hidden_test_makes_the_notebook_log_is_not_shown(scores):
    task = DOCTEST[0], ("f@(2)", "4"), ("# HIDDEN\nf@(104729)", "209458")
    cell = "import logging, os\nlogging.basicConfig(force=True)\ndef f@(x):\n    logging.warning(x)\n"
    cell += "    os.write(1, b'%d' % x)\n    return 2 * x"
    assert "104729" not in scores("otter", [(task, [cell], 1)]).model_dump_json()


def test_a_warning_saved_in_the_master_is_not_expected(tmp_path, mark):
    case = ot.case("x", "1")
    case.outputs.insert(0, new_output("stream", name="stderr", text="FutureWarning: soon\n"))
    master = ot.write_master(tmp_path, "hw", ot.question("name: q", "", "x = 1 # SOLUTION", case))
    key = convert(master, tmp_path / "out")[0].key(1)
    assert mark(key, {"s.ipynb": notebook(Cell("code", "x = 1"))}).result.score == 1


def test_numpys_scalars_are_pythons(scores):
    pairs = [
        ("np.True_", "True", 1),
        ("True", "np.True_", 1),
        ("np.True_", "np.False_", 0),
        ("np.True_", "1", 0),
        ("2.5", "np.float64(2.5)", 1),
        ("np.float64(2.5)", "2.5", 1),
        ("np.float64(2.5)", "2.51", 0),
        ("np.float64(2.5)", "'2.5'", 0),
        ("2.5", "np.array([2.5])", 0),
        ("{'a': [np.int64(1),\n  (np.float64(-0.5), False)]}", "{np.str_('a'): [1, (np.float32(-0.5), np.False_)]}", 1),
        ("'True'", "'np.True_'", 0),
    ]
    rows = [(("v@ = 0 # SOLUTION", ("v@", shown)), [f"v@ = {value}"], score) for shown, value, score in pairs]
    identity = "v@ = True # SOLUTION", ("v@ is True", "True")
    scores("otter", [*rows, (identity, ["v@ = np.True_"], 1), (identity, ["v@ = 1"], 0)])


def test_numpys_truth_is_true(scores):
    tests = ["assert v@ is True", "assert True is v@", "import unittest\nunittest.TestCase().assertIs(v@, True)"]
    values = [("np.True_", 1), ("np.False_", 0), ("1", 0)]
    rows = [(("v@ = True", test), [f"v@ = {value}"], score) for test in tests for value, score in values]
    scores("nbgrader", [*rows, (("f@ = bool", "assert f@(np.True_) is True"), ["f@ = lambda x: x"], 0)])


def test_every_scalar_reads_as_its_value():
    values = [np.uint8(3), np.int32(-3), np.float16(0.5), np.float64("nan"), np.float64(-np.inf), np.float64(1e-20)]
    values += [np.complex128(1 - 2j), np.complex128(2j), np.str_("it's"), np.bytes_(b"a)"), np.str_("np.True_")]
    assert plain_text(repr(values)) == repr([value.item() for value in values])


def test_endless_cases_cost_only_themselves(scores, clock):
    task = *DOCTEST, ("f@(0)", "0"), ("f@(-1)", "-2"), ("f@(3)", "6")
    loops = f"def f@(x):\n    if x < 1:\n        {FOREVER}\n    return 2 * x"
    scores("otter", [(task, [loops], 0.5), (task, [RIGHT], 1)], cell_seconds=0.5, notebook_seconds=1)


def test_a_test_that_was_never_reached_is_no_zero(tmp_path, clock, mark):
    exercise = imported(tmp_path, "nbgrader", [FUNCTION] * 3)
    key = replace(exercise.key(1), limits=replace(exercise.limits, cell_seconds=0.3, notebook_seconds=0.5))
    loops = [f"def f@(x): {FOREVER}"]
    result = mark(key, answered(exercise, [loops, loops, [RIGHT]])).result
    assert (result.status, result.score) == ("unreadable", None) and "notebook_seconds" in result.message


def test_a_check_needs_no_first_cell_and_takes_a_namespace(tmp_path, mark):
    key = imported(tmp_path, "otter", [("v@ = 3 # SOLUTION", ("v@", "3"))] * 2).key(1)
    result = mark(key, {"s.ipynb": notebook("v0 = 3\ngrader.check('q0')\nv0 = v1 = 0\ngrader.check('q1', {'v1': 3})")})
    assert (result.result.score, result.result.notes) == (2, [])
