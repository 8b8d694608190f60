"""A proved repair names the line, for functions, classes and variables, and tells students nothing else."""

import time

import pytest
from helpers import notebook

from bayesgrade.grading.load import load
from bayesgrade.grading.submission import Work, grade_work
from bayesgrade.judge import repairs
from bayesgrade.replay.edited import Rerun
from bayesgrade.replay.forks import trials_here

SOLUTION = """
import pandas as pd
def count_above(values, limit):
    return len([value for value in values if value > limit])
def share_above(values, limit):
    return count_above(values, limit) / len(values)
def ranked(people):
    return sorted(people, key=lambda person: person[1], reverse=True)
class Tally:
    def __init__(self):
        self.total = 0
    def add(self, amount):
        self.total += amount
shops = pd.DataFrame({"shop": list("aabbc"), "price": [1.5, 2.25, 4.0, 7.5, 3.0]})
spread = shops["price"].std(ddof=0)
"""
QUESTIONS = """
from bayesgrade.author import Close, Equal, question
@question()
def count_above(nb, rng):
    for _ in range(4):
        values = rng.integers(0, 50, 9).tolist()
        yield Equal(nb.count_above(values, values[3]))
@question()
def share_above(nb, rng):
    for _ in range(4):
        values = rng.integers(0, 50, 7).tolist()
        yield Close(nb.share_above(values, values[1]))
@question()
def ranked(nb, rng):
    for _ in range(4):
        yield Equal(nb.ranked(list(zip("wxyz", rng.permutation(60)[:4].tolist()))))
@question()
def tally(nb, rng):
    for _ in range(4):
        tally = nb.Tally()
        for amount in rng.integers(1, 50, 3).tolist():
            tally.add(amount)
        yield Equal(tally.total)
@question()
def spread(nb):
    yield Close(nb.spread)
"""
COUNT = """def count_above(values, limit):
    count = 0
    for value in values:
        if value >= limit:  # above
            count += 1
    return count"""
SHARE = "def share_above(values, limit):\n    return count_above(values, limit) / len(values)"
RANKED = "def ranked(people):\n    return people.sort(key=lambda it: it[1])"
TALLY = "class Tally:\n    def __init__(self):\n        self.total = 0\n    def add(self, n):\n        self.total = n"
SHOPS = 'import pandas as pd\nshops = pd.DataFrame({"shop": list("aabbc"), "price": [1.5, 2.25, 4.0, 7.5, 3.0]})'
WRONG = [COUNT, SHARE, RANKED, TALLY, SHOPS, 'prices = shops["price"]\nspread = prices.std()']


@pytest.fixture(scope="module")
def exercise(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repairs")
    (folder / "exercise.toml").write_text("seed = 73519082716\n[limits]\ncall_seconds = 1\n")
    (folder / "solution.py").write_text(SOLUTION)
    (folder / "questions.py").write_text(QUESTIONS)
    return load(folder)


@pytest.fixture(scope="module")
def graded(exercise, launcher, tmp_path_factory):
    key = exercise.key(exercise.private_seed)
    mistakes = exercise.mistakes(key.seed, tmp_path_factory.mktemp("shared"))

    def run(*cells, only=()):
        work = Work("s", files={"work.ipynb": notebook(*cells)})
        return grade_work(key.only(only), launcher, work, True, mistakes)

    return run


@pytest.fixture(scope="module")
def outcome(graded):
    return graded(*WRONG)


def places(question):
    return [(it.cell, it.line) for it in question.lines]


def test_the_hint_says_where_and_what_kind(outcome):
    count = outcome.result.questions[0]
    assert count.hint == "Line 4: look at this comparison. What happens when `value` equals `limit`?"
    assert (places(count), count.repair) == ([(1, 4)], COUNT.replace(">=", ">"))
    assert outcome.result.for_students().questions[0].hint == count.hint


def test_each_repair_is_at_the_fault_and_earns_the_points(outcome, graded):
    questions = outcome.result.questions
    assert [places(it) for it in questions] == [[(1, 4)], [(1, 4)], [(3, 2)], [(4, 5)], [(6, 2)]]
    assert outcome.result.score == 0
    mended = {it.lines[0].cell: it.repair for it in questions}
    assert graded(*(mended.get(at, cell) for at, cell in enumerate(WRONG, 1))).result.score == 5


@pytest.mark.parametrize("revealed", [False, True])
def test_students_never_get_the_repair(outcome, revealed):
    assert [it.repair for it in outcome.result.for_students(revealed).questions] == [None] * 5


def test_a_withheld_variable_gets_no_hint_from_a_repair(outcome):
    whole, shown = (it.questions[4] for it in (outcome.result, outcome.result.for_students()))
    assert "the arguments of this call" in whole.hint
    assert "arguments" not in (shown.hint or "")
    assert shown.lines != whole.lines


def test_what_trials_print_write_or_raise_reaches_nobody(graded):
    noisy = COUNT.replace(
        "    return count",
        "    if count != sum(it >= limit for it in values):\n"
        "        print('TRI' + 'AL'); display('TRI' + 'AL'); __import__('absent_package')\n"
        "    return count",
    )
    outcome = graded(noisy, only=["count_above"])
    assert "TRIAL" not in outcome.model_dump_json()
    assert (outcome.missing, outcome.result.notes, outcome.result.status) == (set(), [], "graded")


def test_an_endless_loop_is_mended_in_the_same_way_every_time(graded):
    code = "def count_above(values, limit):\n    at = n = 0\n    while at < len(values):\n"
    code += "        if values[at] > limit:\n            n += 1\n            at += 1\n    return n"
    first, second = (graded(code, only=["count_above"]).result.questions[0] for _ in range(2))
    assert first.repair == code.replace("            at +=", "        at +=")
    assert first == second


def test_a_release_needs_no_solution(exercise, launcher):
    work = Work("s", files={"work.ipynb": notebook(COUNT)})
    [count] = grade_work(exercise.released_key().only(["count_above"]), launcher, work).result.questions
    assert count.hint.endswith("What happens when `value` equals `limit`?")
    assert places(count) == [(1, 4)]


def test_a_fault_in_the_search_costs_no_grade(graded, monkeypatch):
    monkeypatch.setattr(repairs, "find_repair", lambda *_: 1 / 0)
    result = graded(COUNT, only=["count_above"]).result
    assert (result.status, result.questions[0].status, result.questions[0].repair) == ("graded", "failed", None)


def test_a_repair_elsewhere_replaces_evidence_that_is_beside_the_point(graded):
    code = "def ranked(people):\n    found = []\n    for _ in range(len(people)):\n"
    code += (
        "        found.append(max(people, key=lambda it: it[1]))\n        people.remove(found[-1])\n    return people"
    )
    [ranked] = graded(code, only=["ranked"]).result.questions
    assert ranked.hint == "Line 6: look at `people` here. Is it the name that you mean?"


RANK = "def ranked(people):\n"
FAULTS = {
    "no key": (RANK + "    people.sort()\n    return people", "Line 2: look at the arguments"),
    "a lost value": (
        RANK + "    for _ in people:\n        for at in range(len(people) - 1):\n"
        "            if people[at][1] < people[at + 1][1]:\n                people[at] = people[at + 1]\n"
        "                people[at + 1] = people[at]\n    return people",
        "Lines 5 and 6: look at these two assignments.",
    ),
    "never reset": (
        RANK + "    best = people[0]\n    found = []\n    while people:\n        for it in people:\n"
        "            if it[1] > best[1]:\n                best = it\n        people.remove(best)\n"
        "        found.append(best)\n    return found",
        "Line 2: look at where this line stands.",
    ),
    "another variable": (
        RANK
        + "    found = sorted(people, key=lambda it: -it[1])\n    for it in found[:0]:\n        pass\n    return it",
        "Line 5: look at `it` here.",
    ),
    "an argument is left out": (
        RANK + "    return by(1)\ndef by(at, rows):\n    return sorted(rows, key=lambda it: -it[at])",
        "Line 2: look at what is passed to `by` here.",
    ),
}


@pytest.mark.parametrize(("code", "hint"), FAULTS.values(), ids=FAULTS)
def test_the_kind_of_fault_is_named(graded, code, hint):
    [ranked] = graded(code, only=["ranked"]).result.questions
    assert ranked.hint.startswith(hint)


@pytest.mark.parametrize("joint", ["\n", None], ids=["one cell", "two cells"])
def test_a_caller_with_a_fault_of_its_own_gets_both_lines(graded, joint):
    cells = [COUNT, SHARE.replace(" / ", " * ")]
    result = graded(*([joint.join(cells)] if joint else cells), only=["count_above", "share_above"]).result
    for share in (result.questions[1], result.for_students().questions[1]):
        assert places(share) == [(1, 4), (1, 8) if joint else (2, 2)]
        assert "comparison" in share.hint and "arithmetic" in share.hint
    assert result.questions[1].repair == (joint and f"{COUNT.replace('>=', '>')}\n{SHARE}")


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        (TALLY.replace("add(self, n)", "add(n)"), "Line 4: a method's first parameter"),
        (TALLY.replace("add(self, n)", "add(self)"), "Line 4: the checks pass the task's arguments"),
        (TALLY.replace("self.total = n", "total += n"), "Line 5: `total` belongs to the object"),
    ],
)
def test_slips_in_a_class_have_their_line(graded, code, hint):
    assert graded(code, only=["tally"]).result.questions[0].hint.startswith(hint)


def test_a_method_that_is_not_called_is_mended(graded):
    [spread] = graded(SHOPS, "spread = shops['price'].to_numpy().copy().std", only=["spread"]).result.questions
    assert spread.repair == "spread = shops['price'].to_numpy().copy().std()"


def test_trials_end_when_their_steps_are_spent():
    def reported(turns, budget):
        trial = Rerun((), [f"for _ in range({turns}):\n    pass"], [len], 10**6, budget)
        return [len(reports) for _, _, reports in trials_here({})([trial] * 4)]

    assert reported(100, 1000) == [1, 1, 1, 1]
    assert reported(200, 1000) == [1, 1, 0, 0]


def test_a_trial_does_not_sleep():
    trial = Rerun((), ["import time\ntime.sleep(1000)\nsleep(1000)"], [lambda _: "awake"], 100)
    [[_, _, [[answer, _, _, error, *_]]]] = trials_here({"sleep": time.sleep})([trial])
    assert (answer, error) == ('"awake"', "")


@pytest.mark.parametrize(("turns", "is_mended"), [(10, True), (20_000, False)])
def test_no_edit_is_tried_where_one_run_takes_much_of_the_budget(graded, turns, is_mended):
    code = COUNT.replace("    count = 0", f"    count = 0\n    for _ in range({turns}):\n        Fraction(1)")
    [count] = graded(f"from fractions import Fraction\n{code}", only=["count_above"]).result.questions
    assert (count.status, bool(count.repair)) == ("failed", is_mended)
