"""Whether two expressions are the same function of their symbols, told by their values at fixed points.

The points respect what the solution assumes of each symbol. One with no assumption is taken to be positive, as it is
in most derivations, unless it stands where its sign matters, as in `Abs`.
"""

import random
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ..protocol.symbolic import UNFINISHED, Symbolic, symbol_name
from .base import Fault
from .evaluate import RELATIONS, Evaluator, NoCase, TooLong, Undefined, Unknown, mp
from .logic import is_logic, same_truth

POINTS, MOST_TRIED, FEWEST = 30, 300, 4
LEAST_REL = 1e-9  # floats in an expression are rounded, even where the answer must be exact
CASES = {"Abs", "sign", "Piecewise", "Max", "Min", "Heaviside"}
TURNED = {"GreaterThan": "LessThan", "StrictGreaterThan": "StrictLessThan"}


def as_symbolic(value: Symbolic | float | complex) -> Symbolic:
    if isinstance(value, Symbolic):
        return value
    real, imaginary = (("Float", repr(part), ()) for part in (value.real, value.imag))
    return Symbolic((real, imaginary, ("ImaginaryUnit", "", ()), ("Mul", "", (1, 2)), ("Add", "", (0, 3))), str(value))


def compare(got: Symbolic, want: Symbolic, rel: float, slack: float, where: str) -> Fault | None:
    """Why `got` is not `want`, or None. Hints ask again and again, so the verdict is cached."""
    return _compare(got, want, rel, slack, where, (got.text, want.text, want.assumed))


def compare_antiderivatives(got: Symbolic, want: Symbolic, variable: str, rel: float, where: str) -> Fault | None:
    """As `compare`, but of how much each changes between two values of the variable."""
    if (name := symbol_name(variable)) not in _free(want) or _sort(want):
        return Fault("unread", f"{want.text[:120]} is no expression in the symbol {variable}.")
    return compare(got if _sort(got) else _change(got, name), _change(want, name), rel, 0.0, where)


def solved_sides(got: Symbolic, want: Symbolic) -> tuple[Symbolic, Symbolic]:
    """If only one is an equation, and it is `f(x) = ...` as `dsolve` gives, its right side stands for it."""
    return (got, want) if bool(_sort(got)) == bool(_sort(want)) else (_right_side(got), _right_side(want))


def _right_side(equation: Symbolic) -> Symbolic:
    head, _, sides = equation.nodes[-1]
    if head != "Equality" or len(sides) != 2 or (left := equation.nodes[sides[0]])[0] != "Function":
        return equation
    if left in _inside(equation, {"Equality"}, first=1):
        return equation
    return replace(equation, nodes=(*equation.nodes[:-1], ("Add", "", sides[1:])))


def _change(expression: Symbolic, name: str) -> Symbolic:
    """The tree of F(x) - F(x'), where x is the symbol with this name and x' is a new one like it."""
    size, other = len(expression.nodes), f"{name}\\"  # no symbol's name keeps a backslash
    again = [
        (head, other if (head, detail) == ("Symbol", name) else detail, tuple(arg + size for arg in args))
        for head, detail, args in expression.nodes
    ]
    ends = [("Number", "-1/1", ()), ("Mul", "", (2 * size - 1, 2 * size)), ("Add", "", (size - 1, 2 * size + 1))]
    assumed = tuple((other, fact) for symbol, fact in expression.assumed if symbol == name)
    return Symbolic((*expression.nodes, *again, *ends), expression.text, expression.assumed + assumed)


@lru_cache(1024)
def _compare(got: Symbolic, want: Symbolic, rel: float, slack: float, where: str, _key: Any) -> Fault | None:
    differs = Fault("value", f"Your answer{where} is {got.text[:120]}, which is not the same as {want.text[:120]}.")
    if _sort(got) != _sort(want):
        return differs if _sort(got) and _sort(want) else Fault("shape", differs.reason)
    if (is_logic(want) and not want.symbol) or (is_logic(got) and not got.symbol):
        if (is_same := is_logic(got) and is_logic(want) and same_truth(got, want)) is None:
            return Fault("long", f"Your answer{where} has too many symbols to compare.")
        return None if is_same else differs
    try:
        expected = _expected(want, got)
    except Unknown as error:
        return Fault("unread", f"An expression with {error} cannot be compared. Work it out first, as .doit() does.")
    except (Undefined, TooLong):
        return differs if got != want else Fault("unread", f"{want.text[:120]} cannot be worked out at enough points.")
    if got == want:
        return None
    try:
        pairs, unknown = _pairs(got, want, expected)
    except TooLong:
        return Fault("long", f"Your answer{where} is too long to compare. Simplify it.")
    except NoCase:
        return Fault("value", f"{differs.reason} Its cases leave out some values.")
    if len(pairs) < max(FEWEST, len(expected) / 8):
        reason = f"Your answer{where} holds {unknown[:40]}, which has not been worked out. Try .doit() or simplify."
        return Fault("unfinished", reason) if unknown else differs
    if _sort(want):  # both sides may be multiplied by a number, which for an inequality keeps its sign
        mine, theirs = max(pairs, key=lambda pair: abs(pair[1]))
        factor = mine / theirs if theirs else 1
        is_turned = (got.nodes[-1][0] in TURNED) != (want.nodes[-1][0] in TURNED)
        if not factor or (_sort(want) in TURNED.values() and (factor.real < 0) != is_turned):
            return differs
        pairs = [(mine / factor, theirs) for mine, theirs in pairs]
    rel = max(rel, LEAST_REL)
    if all(a == b or abs(a - b) <= max(rel * abs(b), slack) < mp.inf for a, b in pairs):
        return None
    extra = sorted(_free(got) - _free(want))
    return Fault("symbols", f"{differs.reason} It should not depend on {extra[0][:40]}.") if extra else differs


def _sort(expression: Symbolic) -> str:
    """The kind of equation or inequality that it is, whichever way round it is written. Empty for any other."""
    head = expression.nodes[-1][0]
    return TURNED.get(head, head) if head in RELATIONS else ""


def _free(expression: Symbolic) -> set[str]:
    return {detail for head, detail, _ in expression.nodes if head == "Symbol"}


def _expected(want: Symbolic, got: Symbolic) -> list[tuple[dict[str, Any], Any]]:
    """Points with the solution's value. They are those where it needs no complex numbers, if there are enough."""
    evaluator, problem = Evaluator(want), Undefined()
    real, others = list[Any](), list[Any]()
    for point in _points(want, got):
        try:
            value = evaluator.at(point)
        except Undefined as error:
            problem = error if isinstance(error, Unknown) else problem
            continue
        except TooLong:
            break
        (others if evaluator.left_reals else real).append((point, value))
        if len(real) == POINTS:
            break
    if len(found := real if len(real) >= FEWEST else others[:POINTS]) < FEWEST:
        raise problem
    return found


def _pairs(got: Symbolic, want: Symbolic, expected: list[Any]) -> tuple[list[tuple[Any, Any]], str]:
    """Both values at each point where the answer has one; and the name of anything in it that was not worked out."""
    evaluator, pairs, unknown = Evaluator(got, set(UNFINISHED) - {node[0] for node in want.nodes}), list[Any](), ""
    for point, right in expected:
        try:
            value = evaluator.at(point)
        except Undefined as error:
            if isinstance(error, NoCase) and any(node[0] == "Piecewise" for node in want.nodes):
                raise
            unknown = str(error) or unknown
            continue
        except TooLong:
            if len(pairs) < POINTS / 3:
                raise
            break
        # log(x) + log(y) has fewer real values than log(x y), and is the same wherever it has one.
        if not (evaluator.left_reals and value.imag and not right.imag):
            pairs.append((value, right))
    return pairs, unknown


def _points(want: Symbolic, got: Symbolic) -> Iterator[dict[str, Any]]:
    """Always the same ones. They lie between 0 and 1, further out, and around the numbers at which cases change."""
    in_cases = [node for it in (want, got) for node in _inside(it, CASES)]
    signed = {detail for head, detail, _ in in_cases if head == "Symbol"}
    whole = {detail for head, detail, _ in _inside(want, {"Sum", "Product"}, first=1) if head == "Symbol"}
    edges = sorted({size for node in in_cases if (size := _size(node))})
    facts = {name: {fact for other, fact in want.assumed if other == name} for name in _free(want)}
    for name in facts:
        facts[name] |= {"integer", "positive"} if name in whole else {"real"} if name in signed else set()
    streams = {name: random.Random(name) for name in _free(want) | _free(got)}
    for number in range(MOST_TRIED):
        yield {name: mp.mpf(_draw(rng, number, facts.get(name, set()), edges)) for name, rng in streams.items()}


def _draw(rng: random.Random, number: int, facts: set[str], edges: list[float]) -> float:
    if edges and number % 2:
        size = rng.choice(edges) * rng.uniform(0.5, 1.5)
    else:
        size = rng.uniform(*((0.05, 0.95) if number % 3 == 0 else rng.choice([(0.05, 0.95), (1, 3), (3, 9)])))
    if "integer" in facts:
        size = round(size) if size > 1 else rng.randint(0, 8)
        size = max(size, 1) if facts & {"positive", "negative"} else size
        size += size % 2 != ("odd" in facts) if facts & {"even", "odd"} else 0
    may_be_negative = "real" in facts and not facts & {"nonnegative", "positive", "integer"} and number % 3
    return -size if "nonpositive" in facts or (may_be_negative and rng.random() < 0.5) else size


def _inside(expression: Symbolic, heads: set[str], first: int = 0) -> Iterator[Any]:
    """The nodes within the arguments, from `first` on, of the nodes with these heads."""
    inside = set[int]()
    for place, node in reversed(list(enumerate(expression.nodes))):
        if place in inside:
            yield node
        inside.update(node[2] if place in inside else node[2][first:] if node[0] in heads else ())


def _size(node: Any) -> float | None:
    """How large a node is, if it is a number of an ordinary size."""
    try:
        size = abs(Evaluator(Symbolic((node,), "")).at({})) if node[0] in ("Number", "Float") else 0
    except Undefined:
        return None
    return float(size) if 1e-9 < size < 1e9 else None
