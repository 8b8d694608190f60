"""SymPy's values, compared after they have crossed from a kernel as plain data."""

import json

import pytest
import sympy as sp
from exercise.folders import make
from helpers import failed, grade, notebook
from sympy import Abs, Eq, Function, I, Matrix, Piecewise, Rational, Sum, cos, exp, gamma, log, pi, sin, sqrt

from bayesgrade.authoring.arguments import pack
from bayesgrade.checks.values import Close, Equal, SameSet
from bayesgrade.grading.load import load
from bayesgrade.limits import Limits
from bayesgrade.protocol.codec import decode, encode
from bayesgrade.protocol.plan import Step
from bayesgrade.replay.runner import run_plan

x, y, p, i = sp.symbols("x y p i")
r, s = sp.symbols("r s", real=True)
a, lam = sp.symbols("a lambda", positive=True)
n, k = sp.symbols("n k", integer=True, positive=True)
f, data = Function("f"), sp.IndexedBase("data")

SAME = [
    (n * log(lam) - lam * a, log(sp.Symbol("λ") ** n * exp(-sp.Symbol("λ") * sp.Symbol("a")))),
    ((x + 1) ** 12, sp.expand((x + 1.0) ** 12)),
    (x / 3, 0.3333333333333333 * x),
    (1, sin(x) ** 2 + cos(x) ** 2),
    (0, (x + y) ** 2 - x**2 - 2 * x * y - y**2),
    (log(r * s), log(r) + log(s)),
    (1 / sqrt(2 * pi * x**2), 1 / (x * sqrt(2 * pi))),
    (k * log(p) + (n - k) * log(1 - p), log(p**k * (1 - p) ** (n - k))),
    (sp.binomial(n + k, k), gamma(n + k + 1) / sp.factorial(n) / sp.factorial(k)),
    (exp(I * x), cos(x) + I * sin(x)),
    (sqrt(-a - 1), I * sqrt(a + 1)),
    (Abs(r), Piecewise((r, r > 0), (-r, True))),
    (Sum(data[i] - x, (i, 1, n)), Sum(data[k], (k, 1, n)) - n * x),
    ((f(x) ** 2).diff(x) * (x + 1), sp.expand((f(x) ** 2).diff(x) * (x + 1))),
    (exp(x).series(x, 0, 3), 1 + x + x**2 / 2),
    (sp.Integral(x**2, (x, 0, 1)), sp.Integral((1 - y) ** 2, (y, 0, 1))),
    (a * sp.Integral(exp(-x), (x, 0, sp.oo)), a),
    (x**2 - 1, sp.Poly(x**2 - 1)),
    (Eq(y, 2 * x + 1), Eq(x, (y - 1) / 2)),
    (x > 2, 4 - 2 * x < 0),
    (Matrix([[x, 1], [0, x * (x + 1)]]), [[x, 1], [0, x**2 + x]]),
    (Matrix([x, 2 * (y + 1) * x]), (x, 2 * x * y + 2 * x)),
    (Matrix([x, y]), [[x], [y]]),
    ([[1], [2]], Matrix([1, 2])),
    ([[1, 2], [3, 4.5]], Matrix([[1, 2], [3, Rational(9, 2)]])),
    (sp.solve(x**2 - a, x), sp.FiniteSet(sqrt(a), -sqrt(a))),
    (sp.solve(x**2 - a, x, dict=True), sp.solve(x**2 - a, x, dict=True)[::-1]),
    (sp.solve(x**2 - a, x, dict=True), [sqrt(a), -sqrt(a)]),
    (sp.solve(x**2 - 4, x, dict=True), {2, -2}),
    (sp.solve(x**2 - 4, x, dict=True), [{"x": 2}, {"x": -2}]),
    (sp.solve(x**2 - a, x), sp.solve(x**2 - a, x, dict=True)),
    (sp.solve([x + y - a, x - y], [x, y]), {"y": a / 2, "x": 0.5 * a}),
    (Matrix([[a, 1], [1, a]]).eigenvals(), {(a * a - a) / a: 1, 1.0 * a + 1: 1}),
    ({a * (a + 1), 1}, [1, a**2 + a]),
    (sp.solve(x**2 + 1), [-1j, 1j]),
    (sp.Interval(0, a * (a + 1)), sp.Interval(0, a**2 + a)),
]
DIFFERENT = [
    (n / a, a / n),
    (x, y),
    (x, "x"),
    (x, None),
    (x, [x]),
    (x, x + 1e-4),
    (1, x),
    (6.6e-34 * x, 6.7e-34 * x),
    (6.6e-34 * x, 0),
    (sqrt(r**2), r),
    (x, Abs(x)),
    (sp.Max(x, 100), 100),
    (Piecewise((0, x < 0), (x, x < 50), (50, True)), sp.Max(x, 0)),
    (Piecewise((x**2, x > 0), (0, True)), Piecewise((x**2, x > 0))),
    ((-1) ** n, 1),
    (a, a + sqrt(-a)),
    (a, sp.nan),
    (a, sp.zoo),
    (a, sp.oo),
    (2 * x, sp.Derivative(x**2, x)),
    (2, sp.Derivative(x**2, x).subs(x, 1)),
    (Rational(1, 3), sp.Integral(x**2, (x, 0, 1))),
    ([1, Rational(2, 3)], [1, 2 * sp.Integral(x**2, (x, 0, 1))]),
    (pi**2 / 6, Sum(1 / k**2, (k, 1, sp.oo))),
    (55, Sum(k, (k, 1, 10))),
    (1, sp.Limit(sin(x) / x, x, 0)),
    (sp.Integral(x**2, (x, 0, 1)), sp.Integral(x**2, (x, 0, 2))),
    (n * (n + 1) / 2, Sum(i, (i, 1, n))),
    (Sum(data[i], (i, 1, n)), Sum(data[i], (i, 0, n))),
    (f(x).diff(x), f(x).diff(x, 2)),
    (Eq(y, 2 * x), Eq(y, x)),
    (Eq(y, 2 * x), y - 2 * x),
    (x > 2, x < 2),
    (x > 2, x >= 2),
    (Matrix([[x, y], [1, x]]), Matrix([[x, 1], [y, x]])),
    (Matrix([1, 2, 3, 4]), Matrix([[1, 2], [3, 4]])),
    ({a + 1: 2, a - 1: 1}, {a + 1: 1, a - 1: 2}),
    ([x, y], [y, x]),
    (sp.solve(x**2 - a, x, dict=True), [sqrt(a), sqrt(a)]),
    (sp.solve(x**2 - a, x, dict=True), [sqrt(a)]),
    ([{x: 1}], [{y: 1}]),
    ([{x: 1}, {y: 2}], [1, 2]),
    ([{x: 1, y: 2}], [1, 2]),
    ([1, 2], [{x: 2}, {x: 1}]),
    (sp.FiniteSet(a, -a), [a, a]),
    (sp.Interval(0, 1), sp.Interval.open(0, 1)),
    (x, exp(exp(exp(exp(exp(x + 9)))))),
    (x, gamma(x + 10**9) ** x**x**x),
    (Sum(x, (i, 1, n)), Sum(x * i, (i, 1, 10**12))),
]


def sent(value):
    return decode(json.loads(json.dumps(encode(value))))


@pytest.mark.parametrize(("want", "got"), SAME)
def test_equivalent_forms_are_the_same(want, got):
    assert Equal(None).judge(sent(got), sent(sent(want))) is None


@pytest.mark.parametrize(("want", "got"), DIFFERENT)
def test_other_functions_are_not(want, got):
    assert Close(None).judge(sent(want), sent(want)) is None
    assert Close(None).judge(sent(got), sent(want))


@pytest.mark.parametrize("check", [Close(None, ordered=False), SameSet(None)])
def test_unordered_roots_may_be_in_any_form(check):
    want = sent([a * (a + 1), -a])
    assert check.judge(sent([-a, a**2 + a]), want) is None
    assert check.judge(sent([a, a**2 + a]), want)


@pytest.mark.parametrize(
    ("want", "right", "wrong"),
    [
        (sin(a * x) ** 2 / a, y - cos(2 * a * x) / (2 * a), sin(a * x) ** 2),
        (log(x - 1), log(Abs(2 * x - 2)), log(x)),
        (x**2 / 2, (x + 1) * (x - 1) / 2, 7),
    ],
)
def test_an_antiderivative_may_differ_by_a_constant(want, right, wrong):
    check = Close(None, antiderivative="x")
    assert check.judge(sent(right), sent(want)) is None
    assert Close(None).judge(sent(right), sent(want)) and check.judge(sent(wrong), sent(want))
    assert Close(None, antiderivative="t").judge(sent(want), sent(want)).kind == "unread"


@pytest.mark.parametrize("want", [sp.Integral(f(x), x), sp.zeta(x), sp.Symbol("A", commutative=False)])
def test_a_solution_that_cannot_be_worked_out_fails_itself(want):
    assert Close(None).judge(sent(want), sent(want)).kind == "unread"


@pytest.mark.parametrize("nodes", [[], [["Add", "", [0]]], [["Add", "", [-1]]], [[1, "", []]], "x", [["Symbol", "x"]]])
def test_a_malformed_tree_is_not_decoded(nodes):
    with pytest.raises(ValueError):
        decode({"Symbolic": [nodes, "", []]})


@pytest.mark.parametrize("head", ["Number", "Float", "Pow", "Sum", "Piecewise", "Derivative", "Equality", "log", "Max"])
def test_a_senseless_tree_is_only_wrong(head):
    for args in ([], [0], [0, 0]):
        got = decode({"Symbolic": [[["Symbol", "y", []], [head, "print(1)", args]], "", []]})
        assert Close(None).judge(got, sent(x))


def test_a_notebooks_expression_is_graded_and_never_released(tmp_path, launcher):
    start = "import sympy as sp\nrate, n = sp.symbols('rate n', positive=True)"
    questions = "@question()\ndef score(nb): yield Equal(nb.score)"
    exercise = make(tmp_path, notebook(start, "score = sp.diff(n * sp.log(rate) - 77 * rate, rate)"), questions)
    key = exercise.key(exercise.private_seed)
    assert not failed(grade(launcher, key, start, "score = (n - 77 * rate) / rate"))
    [wrong] = grade(launcher, key, start, "score = n / rate").questions
    assert (
        wrong.score == 0
        and "77" in wrong.reason
        and "77" not in wrong.for_students().model_dump_json(exclude="behaviour")
    )
    assert "Symbolic" not in exercise.released_key().dumps()


@pytest.mark.parametrize(
    "value",
    [
        Matrix([[x, Rational(1, 3)], [0.5, 2]]),
        Eq(f(a).diff(a, 2), exp(-pi * I * n) / sqrt(a)),
        Piecewise((sp.Max(r, 1), r > 0), (sp.oo, True)),
    ],
)
def test_an_expression_arrives_unchanged_as_an_argument(value):
    assert decode(json.loads(json.dumps(pack([value]))), refs=int) == [value]


@pytest.mark.parametrize("parts", [["sin", "1 + 1"], ["sympify", 1], ["Matrix", 1, 1, "x"], ["Function", "f", "x"]])
def test_an_argument_is_never_rebuilt_from_text(parts):
    with pytest.raises(ValueError):
        decode({"exact": ["sympy", *parts]}, refs=int)


def test_the_mark_of_an_antiderivative(tmp_path, launcher):
    start = "import sympy as sp\nx, C = sp.symbols('x C')"
    (tmp_path / "hw.ipynb").write_bytes(notebook(start, "# question F antiderivative=x\nF = sp.integrate(2 * x, x)"))
    assert not failed(grade(launcher, load(tmp_path / "hw.ipynb").key(1), start, "F = x**2 + C"))


@pytest.mark.parametrize(
    ("want", "right", "wrong"),
    [
        (exp(x), Eq(f(x), exp(x)), Eq(f(x), exp(-x))),
        (Eq(f(x), exp(x)), exp(x), Eq(f(x).diff(x), exp(x))),
        (sp.Interval.open(-2, 3), (r > -2) & (r < 3), (r >= -2) & (r < 3)),
        ((r < 0) | (r >= 1), sp.Interval.Ropen(0, 1).complement(sp.Reals), (r < 0) | (r >= 2)),
    ],
)
@pytest.mark.filterwarnings("ignore:invalid value")  # infinite ends
def test_what_a_solver_returns_equals_the_solution_that_it_states(want, right, wrong):
    want, right, wrong = decode(encode([want, right, wrong]))
    assert Close(None).judge(right, want) is None
    assert Close(None).judge(wrong, want)


@pytest.mark.parametrize(
    ("body", "right"), [("slope(terms[0])", 2 * a), ("terms[0].diff(a)", 2 * a), ("terms[0].is_positive", True)]
)
def test_an_arguments_symbols_are_those_that_the_function_reads(body, right):
    namespace = {"a": sp.Symbol("a")}  # the case's is positive
    exec(f"slope = lambda it: it.diff(a)\nf = lambda terms: {body}", namespace)
    plan = [Step("name", "f"), Step("call", "f", 0, pack([[[a**2]], {}]), keep="value")]
    assert decode(run_plan(plan, namespace, "key", Limits())[1]) == decode(encode(right))
