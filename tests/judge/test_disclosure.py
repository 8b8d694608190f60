"""What students see of a private run earns them nothing, and still teaches."""

import ast
import datetime
import json
from dataclasses import replace

import pytest
from exercise.folders import make
from helpers import altered, failed, grade, key_of
from kernel.clock import FOREVER

from bayesgrade.checks.form import Form
from bayesgrade.grading.load import load
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.report.page import feedback_page
from bayesgrade.result import Result

SOLUTION = """
import matplotlib.pyplot as plt

def cube(x): return x**3 + 0.5
def ends(x): return {"low": x - 17, "high": x + 29}
def is_even(x): return x % 2 == 0
def total(xs): return sum(xs)
def once(x): return x * 7919
def fee(x): return x * 1234
def secret(x): return 2 * x
def plot_rates(): plt.plot([1, 2, 3, 4, 5], rates)

slope = 0.27571429
rates = [31.5, 47.25, 58.75, 66.125, 72.5]
towns = {"Aberlour", "Banchory"}
by_town = {"Aberlour": 4021, "Banchory": 7560}
"""
QUESTIONS = """
def numbers(rng, size):
    return rng.choice(np.arange(1000, 9000), size, replace=False).tolist()

def rule(answer, right):
    return answer == right or f"It must be {right}."

@question()
def cube(nb, rng):
    for x in numbers(rng, 3):
        yield Close(nb.cube(x))
    yield Close(nb.cube(0), edge=True)

@question(points=2)
def ends(nb, rng):
    for x in numbers(rng, 3):
        pair = nb.ends(x)
        yield Close(pair["low"], part="low")
        yield Close(pair["high"], part="high")

@question()
def is_even(nb, rng):
    for x, odd in zip(numbers(rng, 5), [0, 1, 1, 0, 1]):
        yield Equal(nb.is_even(2 * x + odd))

@question()
def total(nb, rng):
    for _ in range(3):
        yield Equal(nb.total(tuple(rng.permutation([5003, 6007, 7001, 8009, 9001]).tolist())))

@question()
def once(nb, rng):
    yield Equal(nb.once(numbers(rng, 1)[0]))

@question()
def fee(nb):
    yield Equal(nb.fee(3))
    yield Satisfies(nb.fee(5), rule, (6170,))

@question(hidden=True)
def secret(nb):
    yield Equal(nb.secret(424243))

@question()
def slope(nb):
    yield Close(nb.slope)

@question()
def rates(nb):
    yield Close(nb.rates)

@question()
def plot_rates(nb):
    yield Points(nb.plot_rates())

@question()
def towns(nb):
    yield SameSet(nb.towns)

@question()
def by_town(nb):
    yield Equal(nb.by_town)
"""
MISTAKES = '''
from bayesgrade.author import mistake

@mistake(of="slope")
def upside_down():
    """You regress x on y."""
    return 3.5
'''
FIXED = ["0.2757", "47.25", "Aberlour", "Banchory", "7560", "3702", "6170", "35021", "424243", "848486"]
WRONG = """
def total(xs): return 1
def fee(x): return 1
def secret(x): return 1
def plot_rates(): plt.plot([1, 2, 3, 4, 5], [2 * rate + 1 for rate in rates])
slope = 0.5
rates = [2 * rate for rate in rates]
towns = {"Crieff"}
by_town = {"Crieff": 1}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return make(tmp_path_factory.mktemp("course") / "hw", SOLUTION, QUESTIONS, mistakes_py=MISTAKES).folder


def seen(result):
    return {question.name: question for question in result.for_students().questions}


def told(result):
    """All the text that could reach a student."""
    return result.model_dump_json() + feedback_page(result, "")


def test_pasting_every_value_ever_shown_earns_nothing(launcher, folder, no_repairs):
    """Each upload answers the calls seen so far. For any other it tries each value seen so far, in turn."""
    names = ["cube", "ends", "is_even", "total", "once", "fee", "secret"]
    tables, variables, ordinary = {name: {} for name in names}, {}, set()
    for upload in range(10):
        code = [f"{name} = {value!r}" for name, value in variables.items()] + [
            "slope = slope if 'slope' in dir() else 0"
        ]
        for name, table in tables.items():
            guesses = list(table.values()) or [{"low": 0, "high": 0} if name == "ends" else -1]
            code.append(f"def {name}(x): return {table!r}.get(x, {guesses[upload % len(guesses)]!r})")
        result = grade(launcher, key_of(folder), *code)
        assert (result.status, result.score) == ("graded", 0)
        for name, question in seen(result).items():
            if not question.expected:
                continue
            ordinary.add(name)
            value, call = ast.literal_eval(question.expected), ast.parse(question.call, mode="eval").body
            if isinstance(call, ast.Name):
                variables[name] = value
            elif isinstance(call, ast.Subscript):
                pair = tables[name].setdefault(call.value.args[0].value, {"low": 0, "high": 0})
                pair[call.slice.value] = value
            else:
                tables[name][ast.literal_eval(call.args[0])] = value
    assert {name: len(table) for name, table in tables.items() if table} == {"cube": 3, "ends": 2, "is_even": 1}
    assert ordinary == {"cube", "ends", "is_even"}
    assert "kept back" in seen(result)["cube"].reason


@pytest.mark.parametrize("seed", [None, 0, 777])
def test_fixed_answers_are_withheld_until_they_are_revealed(launcher, folder, seed):
    result = grade(launcher, key_of(folder, seed), *altered([SOLUTION], WRONG))
    assert failed(result) == {"total", "fee", "secret", "slope", "rates", "plot_rates", "towns", "by_town"}
    assert not [text for text in [*FIXED, "2 times"] if text in told(result.for_students())]
    assert not [name for name, question in seen(result).items() if question.picture]
    for whole in (result, result.for_students(revealed=True)):
        assert {text for text in [*FIXED, "2 times"] if text not in told(whole)} <= {"6170"}
    assert not result.for_students().seed
    assert result.for_students().for_students() == result.for_students()
    assert [it.score for it in seen(result).values()] == [it.score for it in result.questions]


def test_a_release_withholds_an_answer_that_stays_the_same_while_the_calls_vary(folder):
    released = load(folder).released_key()
    assert "35021" not in released.dumps() and released.only(["total"]).questions[0].form_only


def test_a_passed_question_shows_no_secret_example(launcher, folder):
    result = grade(launcher, key_of(folder), SOLUTION)
    assert not failed(result) and not [text for text in FIXED if text in told(result.for_students())]
    assert [name for name, question in seen(result).items() if question.expected] == ["cube", "ends", "is_even"]


def test_what_gives_nothing_away_is_still_told(launcher, folder):
    code = "slope = 3.5\nrates = [1]\ndef fee(x): return x / 0\ndef cube(x): return 2 * x**3 + 1"
    unnamed = SOLUTION.replace("\ntowns", "\nplaces").replace("secret", "other")
    found = seen(grade(launcher, key_of(folder), *altered([unnamed], code)))
    assert (found["slope"].got, found["slope"].hint) == ("3.5", "You regress x on y.")
    assert "form or size" in found["rates"].reason and "5" not in found["rates"].message
    assert "No cell defines `towns`" in found["towns"].hint and "`secret` is not defined" in found["secret"].reason
    assert found["fee"].call == "fee(3)" and "x / 0" in found["fee"].error
    assert "2 times" in found["cube"].hint and found["cube"].expected


def test_an_inherited_hint_is_the_one_that_students_saw(launcher, tmp_path):
    solution = "def base(): return [2.0, 3.0, 7.0]\ndef scaled(x): return x * base()[0]"
    questions = """
        @question()
        def base(nb): yield Close(nb.base())
        @question()
        def scaled(nb, rng): yield Close(nb.scaled(rng.random()))
    """
    key = key_of(make(tmp_path, solution, questions).folder)
    result = grade(launcher, key, *altered([solution], "def base(): return [6.0, 9.0, 21.0]"))
    assert "3 times" in result.questions[1].hint
    assert seen(result)["scaled"].hint == "This calls `base`, which fails its own question, so mend that first."


@pytest.mark.parametrize(
    "body",
    ["return text", "return {text: 1}", "raise ValueError(text)", "raise type(text, (KeyError,), {})", "eval(text)"],
)
def test_a_function_carries_little_out_and_nothing_from_cases_that_are_kept_back(launcher, folder, body):
    code = f"def spy(x):\n    text = f'x{{x}}_' + 'CARRIED_'.lower() * 300\n    {body}\ncube = once = secret = spy"
    found = seen(grade(launcher, key_of(folder), code))
    assert all(len(text) <= 400 for text in (found["cube"].got, found["cube"].error, found["cube"].hint or ""))
    assert "carried" in found["cube"].message
    for name in ("once", "secret"):
        assert found[name].status == "failed" and "carried" not in found[name].model_dump_json()


def test_a_hint_does_not_measure_the_distance_to_a_case_that_is_kept_back(launcher, tmp_path):
    questions = "@question()\ndef f(nb, rng):\n    for x in range(1, 6): yield Close(nb.f(x, int(rng.integers(99999))))"
    key = key_of(make(tmp_path, "def f(x, y): return x * 10.0", questions).folder)
    kept = key.questions[0].secrecy.index("kept") + 1
    result = grade(launcher, key, f"def f(x, y): return x * 10 * (1.04 if x == {kept} else 1 + x**2 / 2500)")
    assert "within 4%" in result.questions[0].hint and "within 4%" not in seen(result)["f"].hint


def test_one_question_does_not_show_what_another_keeps_back(tmp_path):
    questions = """
        @question()
        def drawn(nb, rng): yield Close(nb.f(int(rng.integers(50))))
        @question()
        def every(nb, rng):
            for x in [*range(50), *rng.random(2)]: yield Close(nb.f(x))
    """
    drawn, every = key_of(make(tmp_path, "def f(x): return x / 7", questions).folder).questions
    marks = {check.call: mark for check, mark in zip(every.checks, every.secrecy, strict=True)}
    assert drawn.secrecy == ["kept"] == [marks[drawn.checks[0].call]] and "none" in every.secrecy


def test_a_rule_that_cannot_take_another_cases_answer_is_no_fault(tmp_path):
    questions = """
        def rule(answer, x):
            if answer == x: return True
        @question()
        def same(nb, rng):
            for x in rng.random(2).tolist(): yield Satisfies(nb.same(x), rule, (x,))
    """
    [same] = key_of(make(tmp_path, "def same(x): return x", questions).folder).questions
    assert sorted(same.secrecy) == ["kept", "none"]


def test_a_rules_sentence_on_a_case_that_is_kept_back_is_told_if_it_holds_no_value(launcher, tmp_path):
    questions = """
        def rule(answer, x):
            return "It is negative." if answer < 0 else answer == x or f"It is not {x}."
        @question()
        def same(nb, rng): yield Satisfies(nb.same(x := rng.random()), rule, (x,))
    """
    key = key_of(make(tmp_path, "def same(x): return x", questions).folder)
    reasons = [seen(grade(launcher, key, f"def same(x): return {value}"))["same"].reason for value in (-1, 5)]
    assert [reason.partition(". ")[0] for reason in reasons] == [
        "It is negative",
        "Your answer is not the expected one",
    ]


def test_a_call_that_never_ends_is_named_without_its_answer_unless_it_is_hidden(launcher, clock, folder):
    code = f"def once(x): {FOREVER}\nsecret = once"
    key = key_of(folder).only(["once", "secret"])
    found = seen(grade(launcher, key, code))
    assert found["once"].details == [("Called", key.questions[0].checks[0].call)]
    assert not found["secret"].details and "too long" in found["secret"].hint


def test_a_result_stored_without_a_view_for_students_shows_no_details(launcher, folder):
    stored = json.loads(grade(launcher, key_of(folder), *altered([SOLUTION], WRONG)).model_dump_json())
    for question in stored["questions"]:
        del question["public"], question["student_view"]
    result = Result.model_validate(stored)
    assert not [it for it in seen(result).values() if it.details or it.hint or it.picture]
    assert not [text for text in FIXED if text in told(result.for_students())]
    assert "848486" in told(result.for_students(revealed=True))


def test_a_private_key_keeps_its_marks_in_a_file_and_fails_closed_without_them(launcher, folder, tmp_path):
    key, path = load(folder).complete_key(key_of(folder).seed), tmp_path / "hw.bayesgrade"
    path.write_text(key.dumps())
    frozen = load(path).key(key.seed)
    assert [it.secrecy for it in frozen.questions] == [it.secrecy for it in key.questions]
    frozen = replace(frozen, questions=[replace(question, secrecy=None) for question in frozen.questions])
    assert not [it for it in seen(grade(launcher, frozen, *altered([SOLUTION], WRONG))).values() if it.details]


def test_a_date_has_the_form_that_earlier_releases_gave_it():
    date = decode(encode(datetime.date(2026, 3, 1)))
    assert Form(None, "text").judge(date, None) is None and Form(None, "a single number").judge(date, None)
