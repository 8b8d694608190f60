"""SymPy's values as plain data. An expression travels as its tree, so its text is only ever shown and never run."""

import re
import sys
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

UNFINISHED = ("Derivative", "Integral", "Limit", "Subs", "Sum", "Product")  # what `.doit()` works out
MOST_NODES = 5000
LONGEST_TEXT = 600
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεζηθικλμνξπρστυφχψω"}
ASSUMPTIONS = ("integer", "even", "odd", "real", "nonnegative", "positive", "nonpositive", "negative")

# The name of a SymPy class, a detail such as a symbol's name, and the places of its arguments among the earlier nodes.
TreeNode = tuple[str, str, tuple[int, ...]]


@dataclass(frozen=True)
class Symbolic:
    """An expression, an equation or an inequality. The last node is the whole of it."""

    nodes: tuple[TreeNode, ...]
    text: str = field(compare=False)
    assumed: tuple[tuple[str, str], ...] = field(default=(), compare=False)  # a symbol's name, and what is true of it

    @property
    def symbol(self) -> str | None:
        """Its name, if it is a single symbol."""
        return self.nodes[-1][1] if self.nodes[-1][0] == "Symbol" else None


class Matrix(list[Any]):
    """The rows of a SymPy matrix, or its entries if it has a single row or column."""


class FiniteSet(list[Any]):
    """The members of a SymPy set, whose order means nothing."""


def from_sympy(value: Any) -> Any:
    """A number, a `Symbolic`, or a container that may hold SymPy's values again. Other values stay as they are."""
    if (sp := sys.modules.get("sympy")) is None or not isinstance(value, sp.Basic | sp.MatrixBase):
        return value
    if isinstance(value, sp.MatrixBase):
        return Matrix(value if min(value.shape) < 2 else value.tolist())
    if isinstance(value, sp.NDimArray):
        return value.tolist() if value.rank() else value[()]
    if isinstance(value, sp.FiniteSet) or value is sp.EmptySet:
        return FiniteSet(value.args)
    if isinstance(value, sp.Tuple):
        return list(value)
    if isinstance(value, sp.Dict):
        return dict(value)
    if isinstance(value, sp.Interval | sp.Union):
        return (type(value).__name__, *value.args)
    if isinstance(value, sp.And | sp.Or) and _are_bounds(sp, value):
        return from_sympy(value.as_set())
    if value is sp.true or value is sp.false:
        return bool(value)
    if isinstance(value, sp.MatrixExpr):
        if all(side.is_Integer for side in value.shape):
            return from_sympy(value.doit().as_explicit())
    elif isinstance(value, sp.Poly):
        return from_sympy(value.as_expr())
    elif isinstance(value, sp.Expr) and not value.free_symbols and not value.has(*_unfinished(sp)):
        for kind in (float, complex):
            try:
                return kind(value)
            except (TypeError, ValueError):
                continue
    return _tree(sp, value)


def _are_bounds(sp: Any, condition: Any) -> bool:
    """Whether it only compares one symbol with numbers, as a solved inequality does."""
    if isinstance(condition, sp.And | sp.Or):
        return len(condition.free_symbols) == 1 and all(_are_bounds(sp, it) for it in condition.args)
    return isinstance(condition, sp.Rel) and all(it.is_Symbol or it.is_number for it in condition.args)


def _unfinished(sp: Any) -> tuple[type, ...]:
    return tuple(getattr(sp, name) for name in UNFINISHED)


def _tree(sp: Any, expression: Any) -> Symbolic:
    places: dict[Any, int] = {}
    nodes, assumed = list[TreeNode](), set[tuple[str, str]]()

    def add(part: Any) -> int:
        if part in places:
            return places[part]
        if len(nodes) > MOST_NODES:
            raise OverflowError
        head, detail, args = type(part).__name__, "", part.args
        if part.is_Rational:
            head, detail = "Number", f"{part.p:x}/{part.q:x}"
        elif part.is_Float:
            head, detail = "Float", str(part.evalf(30))
        elif isinstance(part, sp.Symbol):
            head, detail = "Symbol" if part.is_commutative else "a symbol that does not commute", symbol_name(part.name)
            assumed.update((detail, fact) for fact in ASSUMPTIONS if part.assumptions0.get(fact))
        elif isinstance(part, sp.core.function.AppliedUndef):
            head, detail = "Function", symbol_name(head)
        elif isinstance(part, sp.Indexed):
            head, detail, args = "Function", symbol_name(str(part.base)), part.indices
        elif isinstance(part, sp.matrices.expressions.matexpr.MatrixElement) and part.parent.is_symbol:
            head, detail, args = "Function", symbol_name(str(part.parent)), args[1:]
        elif isinstance(part, sp.Idx):
            return add(part.label)
        elif head in UNFINISHED and not part.free_symbols:  # its one argument is then its value
            with suppress(TypeError, ValueError):
                args = [sp.Float(float(part))]
        nodes.append((head, detail, tuple(add(arg) for arg in args if isinstance(arg, sp.Basic))))
        places[part] = len(nodes) - 1
        return places[part]

    add(expression)
    text = str(expression) if len(nodes) <= 300 else "a long expression"
    return Symbolic(tuple(nodes), text[:LONGEST_TEXT], tuple(sorted(assumed)))


def symbol_name(name: str) -> str:
    """One spelling for names that are shown alike, such as `\\lambda`, `lamda` and `λ`, or `x_1` and `x1`."""
    letters = (_GREEK.get(letter, letter) for letter in name if letter not in "\\{}")
    return re.sub(r"_(?=\d)", "", "".join(letters).replace("lamda", "lambda"))


def read_symbolic(parts: Any) -> Symbolic:
    """From the fields as JSON gives them. Raises ValueError unless each node refers only to earlier ones."""
    nodes, text, assumed = parts
    found = tuple((head, detail, tuple(args)) for head, detail, args in nodes)
    facts = tuple((name, fact) for name, fact in assumed)
    texts = [text, *(it for node in found for it in node[:2]), *(it for pair in facts for it in pair)]
    in_order = all(type(arg) is int and 0 <= arg < place for place, node in enumerate(found) for arg in node[2])
    if not 0 < len(found) <= 2 * MOST_NODES or not in_order or not all(isinstance(it, str) for it in texts):
        raise ValueError("not an expression")
    return Symbolic(found, text[:LONGEST_TEXT], facts)
