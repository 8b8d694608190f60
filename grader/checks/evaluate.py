"""Works out the value of an expression's tree at a point, to 50 digits. Work is counted, so no clock affects a verdict.

mpmath comes with SymPy, so this module is imported only once an answer is symbolic.
"""

import random
from collections.abc import Callable, Collection
from functools import lru_cache, partial
from typing import Any

import mpmath

from ..protocol.symbolic import UNFINISHED, Symbolic

mp = mpmath.mp.clone()
mp.dps = 50
NOISE, FLOAT_NOISE = mp.mpf("1e-42"), mp.mpf("1e-13")  # what rounding leaves of a zero, without floats and with them
LARGEST_BITS = 100_000  # of any value's exponent
LARGEST_ARGUMENT = 1000  # of a special function, whose cost grows with it
MOST_WORK = 150_000  # for one expression at all its points, in units of one addition
MOST_DEPTH = 150

CONSTANTS = {
    **{"Pi": mp.pi, "Exp1": mp.e, "EulerGamma": mp.euler, "GoldenRatio": mp.phi, "Catalan": mp.catalan},
    **{"ImaginaryUnit": mp.j, "Infinity": mp.inf, "NegativeInfinity": mp.ninf, "BooleanTrue": 1, "BooleanFalse": 0},
}
RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "Equality": lambda a, b: a == b,
    "Unequality": lambda a, b: a != b,
    "LessThan": lambda a, b: a <= b,
    "StrictLessThan": lambda a, b: a < b,
    "GreaterThan": lambda a, b: a >= b,
    "StrictGreaterThan": lambda a, b: a > b,
}
# Functions that SymPy and mpmath call by the same name.
_ELEMENTARY = """
    exp log sign floor re im arg sinc atan2 sin cos tan cot sec csc asin acos atan acot asec acsc
    sinh cosh tanh coth sech csch asinh acosh atanh acoth asech acsch
"""
_SPECIAL = """
    gamma loggamma digamma beta factorial binomial harmonic fibonacci
    erf erfc erfi erfinv besselj besseli
"""
PLAIN: dict[str, Callable[..., Any]] = RELATIONS | {
    **{name: getattr(mp, name) for name in _ELEMENTARY.split()},
    **{"Abs": abs, "Max": max, "Min": min, "ceiling": mp.ceil, "conjugate": mp.conj, "Not": lambda it: not it},
    "And": lambda *args: all(args),
    "Or": lambda *args: any(args),
    "Mod": lambda a, b: a % b,
    "Heaviside": lambda x, middle=0.5: x > 0 if x else middle,
    "KroneckerDelta": lambda a, b: a == b,
    "UnevaluatedExpr": lambda it: it,
}
SPECIAL: dict[str, Callable[..., Any]] = {
    **{name: getattr(mp, name) for name in _SPECIAL.split()},
    **{"RisingFactorial": mp.rf, "FallingFactorial": mp.ff, "factorial2": mp.fac2, "LambertW": mp.lambertw},
    **{"Ei": mp.ei, "Si": mp.si, "Ci": mp.ci, "polygamma": mp.psi},
    "uppergamma": lambda s, x: mp.gammainc(s, x) if s > 0.01 else mp.nan,  # it is very slow elsewhere
    "lowergamma": lambda s, x: mp.gammainc(s, 0, x),
    "erfcinv": lambda x: mp.erfinv(1 - x),
}


class Undefined(Exception):
    """The expression has no value at this point."""


class Unknown(Undefined):
    """It holds something that is not worked out here. The argument is its name."""


class NoCase(Undefined):
    """None of a Piecewise's conditions holds."""


class TooLong(Exception):
    """It takes more work than is allowed."""


class Evaluator:
    def __init__(self, expression: Symbolic, refused: Collection[str] = ()) -> None:
        """The `refused` kinds of node count as unknown."""
        self.nodes, self.refused, self.work = expression.nodes, refused, 0
        self.noise = FLOAT_NOISE if any(node[0] == "Float" for node in self.nodes) else NOISE
        self.left_reals = False  # whether the last point gave a root or a logarithm of a negative number

    def at(self, point: dict[str, Any]) -> Any:
        """The value. That of an equation or an inequality is its left side minus its right."""
        self.left_reals = False
        head, _, args = self.nodes[-1]
        value = partial(self._value, point=point, known={}, depth=0)
        try:
            found = self._sum([value(args[0]), -value(args[1])]) if head in RELATIONS else value(len(self.nodes) - 1)
        except (ArithmeticError, ValueError, TypeError, LookupError, NotImplementedError, mp.NoConvergence):
            raise Undefined from None
        if mp.isnan(found):
            raise Undefined
        return found

    def _value(self, place: int, point: dict[str, Any], known: dict[int, Any], depth: int) -> Any:
        self._spend(1)
        if depth > MOST_DEPTH:
            raise TooLong
        if place not in known:
            value = mp.convert(self._work_out(place, point, known, depth + 1))
            if value and mp.isfinite(value) and abs(mp.mag(value)) > LARGEST_BITS:
                raise Undefined
            known[place] = value.real if abs(value.imag) <= self.noise * abs(value.real) else value
        return known[place]

    def _work_out(self, place: int, point: dict[str, Any], known: dict[int, Any], depth: int) -> Any:
        head, detail, args = self.nodes[place]
        value = partial(self._value, point=point, known=known, depth=depth)

        def with_symbol(symbol: int, at: Any, part: int) -> Any:
            return self._value(part, point | {self.nodes[symbol][1]: mp.convert(at)}, {}, depth)

        match head:
            case _ if head in self.refused:
                raise Unknown(head)
            case _ if head in UNFINISHED and len(args) == 1:
                return value(args[0])
            case "Symbol":
                return point[detail]
            case "Number":
                top, bottom = detail[:5000].split("/")
                return mp.mpf(int(top, 16)) / int(bottom, 16)
            case "Float":
                return mp.mpf(detail[:45])
            case "Order":  # of a series, whose other terms are the answer
                return 0
            case "Piecewise":
                for result, condition in (self.nodes[arg][2] for arg in args):
                    if value(condition):
                        return value(result)
                raise NoCase
            case "Sum" | "Product" if len(args) == 2:
                index, low, high = self.nodes[args[1]][2]
                if not (mp.isint(value(low)) and mp.isint(value(high))):
                    raise Unknown(head)
                self._spend(max(0, int(value(high) - value(low))))
                terms = [with_symbol(index, at, args[0]) for at in range(int(value(low)), int(value(high)) + 1)]
                return self._sum(terms) if head == "Sum" else mp.fprod(terms)
            case "Derivative" if self.nodes[args[0]][0] == "Function":
                # A derivative of an unknown function is another unknown function.
                by = sorted((self.nodes[self.nodes[it][2][0]][1], int(value(self.nodes[it][2][1]))) for it in args[1:])
                _, name, inner = self.nodes[args[0]]
                return _any_function(f"{name} {by}", *map(value, inner))
            case "Function":
                return _any_function(detail, *map(value, args))
            case "Add":
                return self._sum([value(arg) for arg in args])
            case "Mul":
                return mp.fprod(map(value, args))
        if head in CONSTANTS:
            return CONSTANTS[head]
        if head != "Pow" and head not in PLAIN and head not in SPECIAL:
            raise Unknown(head)
        return self._apply(head, [value(arg) for arg in args])

    def _apply(self, head: str, values: list[Any]) -> Any:
        self._spend(300 if head in SPECIAL else 5)
        sizes = [abs(it) for it in (values[1:] if head in ("Pow", "log") else values) if mp.isfinite(it)]
        largest = LARGEST_ARGUMENT if head in SPECIAL else 1e100 if head in ("Abs", "Max", "Min") else 1e12
        if any(size > largest for size in sizes) or (head in SPECIAL and any(it.imag for it in values)):
            raise Undefined
        result = mp.convert(mp.power(*values) if head == "Pow" else (PLAIN | SPECIAL)[head](*values))
        self.left_reals |= bool(result.imag) and not any(it.imag for it in values)
        is_rounded_zero = head in ("sin", "cos", "tan", "log") and abs(result) < NOISE * abs(values[0]) < 1e-30
        return 0 if is_rounded_zero else result

    def _sum(self, terms: list[Any]) -> Any:
        total = mp.fsum(terms)
        return mp.zero if abs(total) < self.noise * max(map(abs, terms), default=0) else total

    def _spend(self, work: int) -> None:
        self.work += work
        if self.work > MOST_WORK:
            raise TooLong


def _any_function(name: str, *args: Any) -> Any:
    """A fixed, irregular function with values between 0 and 1, to stand for an unknown one such as f(x) or x[i]."""
    shift, *weights = _weights(name, len(args) + 1)
    return 0.5 + 0.4 * mp.sin(shift + mp.fsum(w * it + mp.atan(it) for w, it in zip(weights, args, strict=True)) % 710)


@lru_cache(256)
def _weights(name: str, number: int) -> list[float]:
    rng = random.Random(name)
    return [rng.uniform(1, 7) for _ in range(number)]
