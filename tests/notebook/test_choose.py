import json

import pytest
from intake.downloads import notebook

from bayesgrade.errors import Unreadable
from bayesgrade.limits import Limits
from bayesgrade.notebook.choose import choose, recognise
from bayesgrade.notebook.model import Outline
from bayesgrade.notebook.read import read

COINS = Outline("coins", ("flip", "evidence", "Coin"), ("why",))
DICE = Outline("dice", ("roll", "total", "query"))
FLIP, EVIDENCE = "def flip(p):\n    return p", "def evidence(a):\n    return sum(a)"
STUB = 'def evidence(a):\n    """Add them."""\n    raise NotImplementedError'
CLASS = (
    "class Coin:\n    def __init__(self):\n        self.p = 1\n    def toss(self):\n        raise NotImplementedError"
)
STARTER = notebook("n = 10", STUB, CLASS, bayesgrade={"exercise": "coins"})
WORKED = notebook("%matplotlib inline\nn = 20", FLIP, EVIDENCE)
OTHER = notebook("def roll(): return 1\ndef total(): return 2", "evidence = {}")


def chosen(files):
    found, notes = choose(files, COINS, [COINS, DICE], Limits())
    return found.name, notes


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("coins.ipynb", STARTER),
        ("my work copy (1).ipynb", WORKED),
        ("draft.ipynb", notebook(FLIP, STUB)),
        ("Untitled.ipynb", notebook("print(1)")),
        (
            "a.py",
            f"# In[1]:\n\nget_ipython().run_line_magic('matplotlib', 'inline')\nn=20\n\n{FLIP}\n\n{EVIDENCE}".encode(),
        ),
        ("dice.ipynb", OTHER),
        ("dice.ipynb", notebook("def roll(): return 1\ndef total(): return 2\ndef flip(): return 3")),
        ("old.ipynb", WORKED[:50]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_lies_beside_the_work_is_no_ambiguity(name, data):
    found, (note,) = chosen({name: data, "my work.ipynb": WORKED, "README.md": b"Write flip.", "a.pdf": b"%PDF"})
    assert found == "my work.ipynb"
    assert name in note


@pytest.mark.parametrize(
    "pair",
    [
        (WORKED, notebook(FLIP, EVIDENCE.replace("sum", "max"))),
        (notebook(FLIP), notebook(EVIDENCE)),
        (notebook(FLIP, "def helper(): return 1"), notebook(FLIP, "def helper(): return 2")),
        (notebook(FLIP, "def evidence(a:\n  return 1"), WORKED),
    ],
    ids=["changed", "split", "helper", "syntax error"],
)
def test_different_work_is_not_guessed(pair):
    with pytest.raises(Unreadable, match=r"a\.ipynb and b\.ipynb hold different work"):
        chosen(dict(zip(["a.ipynb", "b.ipynb"], pair, strict=True)))


def with_prose(data, *texts):
    document = json.loads(data)
    document["cells"] += [{"cell_type": "markdown", "source": text} for text in texts]
    return json.dumps(document).encode()


@pytest.mark.parametrize("other", [STARTER, notebook(FLIP)])
def test_the_question_below_a_blank_answer_is_not_work(other):
    blank = with_prose(other, "**Answer (why):** *Write your answer here.*", "And why not?")
    assert (
        chosen({"a.ipynb": blank, "b.ipynb": with_prose(WORKED, "**Answer (why):** So.", "And why not?")})[0]
        == "b.ipynb"
    )


def test_different_written_answers_are_different_work():
    with pytest.raises(Unreadable, match="different work"):
        chosen({f"{text}.ipynb": with_prose(WORKED, "**Answer (why):**", text) for text in ["Yes", "No"]})


def test_a_starter_does_not_stand_in_for_broken_work():
    with pytest.raises(Unreadable, match="truncated"):
        chosen({"coins.ipynb": STARTER, "mine.ipynb": WORKED[:50]})


def test_an_imported_module_is_a_support_file():
    assert chosen({"hw.ipynb": notebook("from mine import *"), "mine.py": FLIP.encode()}) == ("hw.ipynb", [])


@pytest.mark.parametrize("other", [STARTER, WORKED[:50]], ids=["starter", "broken"])
@pytest.mark.parametrize(
    "source", ["from mine import *", "try:\n    from mine import *\nfinally:\n    pass", "%run -i ./mine.py"]
)
def test_the_work_in_an_included_module_is_the_notebooks(source, other):
    assert chosen({"coins.ipynb": other, "hw.ipynb": notebook(source), "mine.py": FLIP.encode()})[0] == "hw.ipynb"


def test_an_included_module_may_hold_different_work():
    with pytest.raises(Unreadable, match="different work"):
        chosen({"a.ipynb": notebook(FLIP), "b.ipynb": notebook("from mine import *"), "mine.py": EVIDENCE.encode()})


@pytest.mark.parametrize("source", ["from numpy import *", "from stubs import *"])
def test_a_starter_that_includes_no_work_does_not_stand_in_for_broken_work(source):
    with pytest.raises(Unreadable, match="truncated"):
        chosen({"coins.ipynb": notebook(source, STUB), "stubs.py": STUB.encode(), "mine.ipynb": WORKED[:50]})


def test_a_worked_script_beats_the_starter():
    assert chosen({"coins.ipynb": STARTER, "coins.py": FLIP.encode()})[0] == "coins.py"


@pytest.mark.parametrize("data", [OTHER, notebook("a = 1", bayesgrade={"exercise": "dice"})])
def test_another_exercises_notebook(data):
    with pytest.raises(Unreadable, match="exercise dice, not for coins"):
        chosen({"coins.ipynb": data})


@pytest.mark.parametrize(
    "data",
    [
        STARTER,
        notebook(),
        notebook("total = 1", bayesgrade=7),
        notebook(FLIP, bayesgrade={"exercise": "dice"}),
        notebook("def roll(): return 1\ndef total(): return 2", FLIP),
    ],
)
def test_a_sole_notebook_is_graded(data):
    assert chosen({"hw.ipynb": data}) == ("hw.ipynb", [])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({}, "No notebook"),
        ({"hw.pdf": b"%PDF"}, "a PDF"),
        ({"a.pdf": b"%PDF", "setup.py": b"a = 1"}, "a.pdf, setup.py"),
    ],
)
def test_no_notebook(files, cause):
    with pytest.raises(Unreadable, match=cause):
        chosen(files)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (WORKED, COINS),
        (OTHER, DICE),
        (notebook(FLIP, bayesgrade={"exercise": "dice"}), COINS),
        (notebook("total = 1", bayesgrade={"exercise": "coins"}), COINS),
        (notebook("total = 1"), None),
        (notebook(FLIP, "def roll(): pass"), None),
    ],
)
def test_recognise(data, expected):
    assert recognise(read("hw.ipynb", data), [COINS, DICE]) == expected


def lesson(*cells):
    """A notebook without metadata. A cell that begins with "> " is Markdown."""
    kinds = [("markdown", cell[2:]) if cell.startswith("> ") else ("code", cell) for cell in cells]
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": kind, "source": text} for kind, text in kinds]}).encode()


TASKS = ["> Store the total cost in `cost`.", "cost = ...", "> Write mean_age(df).", "def mean_age(df): pass"]


@pytest.mark.parametrize(
    "cells",
    [
        TASKS,
        [*TASKS, "> What evidence is there?", "from numpy import *", "np.flip(cost)"],
        ['__exercise__ = "prices"', "cost = 3"],
    ],
    ids=["tasks", "shared words", "named in code"],
)
def test_another_assignment_is_known_without_its_metadata(cells):
    with pytest.raises(Unreadable, match=r"none of those of coins|for the exercise prices"):
        chosen({"hw.ipynb": lesson(*cells)})
    assert chosen({"hw.ipynb": lesson(*cells), "mine.ipynb": WORKED})[0] == "mine.ipynb"


@pytest.mark.parametrize(
    "cells",
    [
        [],
        ["> ### Q1", "toss = 1", "> I take the proof from the toss.", "proof = 2"],
        ["> Write `flip` and `evidence`.", *TASKS],
        [*TASKS, "with open('f') as f:\n    evidence = 3"],
        [*TASKS, "def Flip(p): return p"],
        [*TASKS, "from my_answers import *"],
        [*TASKS, "> **Answer (why):** Because."],
        ['__exercise__ = "coins"', *TASKS],
    ],
)
def test_a_poor_attempt_is_still_graded(cells):
    assert chosen({"hw.ipynb": lesson(*cells), "my_answers.py": FLIP.encode() * ("import" in str(cells))}) == (
        "hw.ipynb",
        [],
    )


def test_helpers_named_as_in_another_exercise_do_not_disown_a_starter():
    own, other = Outline("hw", ("chain", "rate")), Outline("sampling", ("metropolis", "log_posterior", "gap", "weigh"))
    helpers, label = "def metropolis(): pass\ndef log_posterior(): pass\nchain = []", {"exercise": "hw"}
    assert choose({"a.ipynb": notebook(helpers, bayesgrade=label)}, own, [other], Limits())[0].name == "a.ipynb"
    with pytest.raises(Unreadable, match="exercise sampling"):
        choose({"a.ipynb": notebook(helpers, "def gap(): pass", bayesgrade=label)}, own, [other], Limits())


@pytest.mark.parametrize(("names", "answer"), [(("chain", "rate"), "chain = []"), ((), "plt.plot([1])")])
def test_such_helpers_do_not_disown_a_notebook_without_a_label(names, answer):
    other = Outline("sampling", ("metropolis", "log_posterior", "gap", "weigh"))
    files = {"a.ipynb": notebook("def metropolis(): pass\ndef log_posterior(): pass", answer)}
    assert choose(files, Outline("hw", names), [other], Limits())[0].name == "a.ipynb"
