"""Lines that are named on evidence, in real kernels."""

import pytest
from exercise.folders import SEED, make
from helpers import grade

from bayesgrade.notebook.model import Cell
from bayesgrade.result import CodeLine

SOLUTION = """
def unique(items):
    return list(dict.fromkeys(items))
"""
QUESTIONS = """
@question()
def unique(nb):
    for items in ([4, 7, 7, 7, 2, 4, 9], [3, 3, 3, 3, 8, 1, 5, 8], [6, 2, 5, 5, 1, 0, 2, 7, 6]):
        yield Equal(nb.unique(items))
"""
START = "def unique(items):\n    found = []\n"
CASES = {
    "raised": ("raised", 4, "    for at in range(20):\n        found.append(items[at])"),
    "in a helper": ("raised", 5, "    return first(found)\ndef first(row):\n    return row[0]"),
    "misspelt": ("misspelt", 3, "    return fuond"),
    "misspelt builtin": ("misspelt", 3, "    return sortd(items)"),
    "unknown": ("undefined", 3, "    return total"),
    "not imported": ("undefined", 3, "    return np.unique(items)"),
    "unset": ("unset", 5, "    for it in found:\n        last = it\n    return last"),
    "brackets": ("brackets", 3, "    found.append[1]"),
    "stores None": ("in_place", 4, "    for it in items:\n        found = found.append(it)\n    return found"),
    "goes on with None": ("in_place", 3, "    return items.reverse().copy()"),
    "returns None": ("in_place", 3, "    return items.sort()"),
    "returns stored None": ("in_place", 3, "    items = items.sort()\n    return items"),
    "prints": ("prints", 3, "    print(items)"),
    "after a loop": ("falls_off", 3, "    for it in items:\n        if it > 99:\n            return found"),
    "after a test": ("falls_off", 3, "    if not items:\n        return found"),
    "helper's end": ("falls_off", 5, "    return inner(items)\ndef inner(row):\n    row.reverse()"),
    "recursion": ("recursion", 5, "    if len(items) > 99:\n        return found\n    return unique(items)"),
    "walked": (
        "walked",
        5,
        "    for it in items:\n        if items.count(it) > 1:\n            items.remove(it)\n    return items",
    ),
    "walked by position": (
        "walked",
        5,
        "    for at in range(len(items)):\n        if items[at] in items[:at]:\n            del items[at]",
    ),
    "endless": (
        "endless",
        5,
        "    while len(found) < 3:\n        found.append(0)\n    while items:\n        for it in items:\n"
        "            found[0] = it",
    ),
    "growing": ("walked", 4, "    for it in items:\n        items.append(it)"),
}
NO_EVIDENCE = {
    "a copy is walked": "    for it in items[:]:\n        items.remove(it)\n    return items",
    "the loop ends at the change": "    for it in items:\n        items.remove(it)\n        break\n    return items",
    "a copy would give the same": "    for it in items:\n        while items.count(it) > 1:\n"
    "            items.remove(it)\n    return items[:2]",
    "a queue": "    for it in items:\n        if it == 7:\n            items.append(0)\n    return items",
    "wrong values": "    return sorted(set(items))",
}


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    return make(tmp_path_factory.mktemp("unique"), solution=SOLUTION, questions=QUESTIONS).key(SEED)


@pytest.mark.parametrize(("name", "line", "body"), CASES.values(), ids=CASES)
def test_the_line_is_named_for_staff_and_students(launcher, key, name, line, body):
    result = grade(launcher, key, Cell("markdown", "Task"), START + body, call_seconds=0.2)
    for question in (result.questions[0], result.for_students().questions[0]):
        assert (question.mistake, question.lines) == (name, [CodeLine(cell=2, line=line)]), question.hint
        assert question.hint.startswith(f"Line {line}: ")
        assert "restart" not in question.hint
        assert [it.line for it in question.excerpt if it.marked] == [line]


@pytest.mark.parametrize("body", NO_EVIDENCE.values(), ids=NO_EVIDENCE)
def test_harmless_changes_to_a_list_are_not_blamed(launcher, key, body):
    [question] = grade(launcher, key, START + body).questions
    assert question.status == "failed"
    assert question.mistake != "walked"
    assert "form" not in (question.hint or "")


def test_a_syntax_error_has_its_own_line(launcher, key):
    [question] = grade(launcher, key, START + "    if found = []:\n        return found").questions
    assert (question.mistake, question.lines) == ("not_run", [CodeLine(cell=1, line=3)])


def test_a_wrong_number_of_arguments_is_not_called_a_wrong_type(launcher, key):
    [question] = grade(launcher, key, START + "    return divmod()").questions
    assert question.hint.startswith("Line 3: a call here does not fit its function.")


@pytest.mark.parametrize("rule", ["forbid=['sorted']", "keeps_arguments=True"])
def test_a_broken_rule_has_its_line(launcher, tmp_path, rule):
    key = make(tmp_path, solution=SOLUTION, questions=QUESTIONS.replace("question()", f"question({rule})")).key(SEED)
    result = grade(launcher, key, START + "    items[:] = sorted(set(items), key=items.index)\n    return items")
    for question in (result.questions[0], result.for_students().questions[0]):
        assert (question.status, question.lines) == ("failed", [CodeLine(cell=1, line=3)])
        assert [it.line for it in question.excerpt if it.marked] == [3]


def test_an_attribute_of_a_library_is_not_taken_for_a_misspelling(launcher, tmp_path):
    solution = "import pandas as pd\nsizes = pd.Series(['s', 'm'], dtype='category')"
    questions = "@question()\ndef sizes(nb):\n    yield Equal(nb.sizes.cat.categories.tolist())"
    key = make(tmp_path, solution=solution, questions=questions).key(SEED)
    [question] = grade(launcher, key, "import pandas as pd\nsizes = pd.Series(['s', 'm'])  # look at it").questions
    assert question.hint == "Your answer has no `.cat`, so it is not of the type that the task asks for."


def test_the_cause_is_the_same_whatever_the_names_and_lines(launcher, key):
    codes = START + "    return fuond", "def unique(values):\n    return vaules"
    first, second = (grade(launcher, key, code).questions[0] for code in codes)
    assert first.hint != second.hint
    assert first.cause == second.cause != ""


def test_a_line_that_the_notebook_makes_up_is_not_named(launcher, key):
    code = "exec(compile('\\n' * 40 + 'def unique(items): return 1 / 0', '<cell 1>', 'exec'))"
    [question] = grade(launcher, key, code).questions
    assert (question.status, question.lines) == ("failed", [])
