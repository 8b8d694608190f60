"""SymPy's expressions and matrices as a call's arguments. They are rebuilt from their parts, never from text."""

from typing import Any


def sympy_parts(sp: Any, value: Any) -> list[Any] | None:
    """A kind and its parts, which may be such values again. None for a whole number, and for what cannot be rebuilt."""
    if isinstance(value, sp.MatrixBase):
        return ["Matrix", *value.shape, *value]
    if not isinstance(value, sp.Basic) or value.is_Integer:
        return None
    if type(value) is sp.Symbol:
        return ["Symbol", value.name, value.assumptions0]
    if value.is_Rational:
        return ["Rational", value.p, value.q]
    if value.is_Float:
        return ["Float", float(value)]
    if isinstance(value, sp.core.function.AppliedUndef):
        return ["Function", type(value).__name__, *value.args]
    return [type(value).__name__, *value.args] if type(value).__name__ in _builders(sp) else None


def sympy_value(kind: str, *parts: Any) -> Any:
    import sympy as sp

    def checked(part: Any) -> Any:
        if not isinstance(part, int | sp.Basic):  # SymPy would run text as code
            raise ValueError("not part of an expression")
        return sp.Integer(part) if isinstance(part, int) else part

    match kind, *parts:
        case "Symbol", str(name), dict(facts):
            return sp.Symbol(name, **{fact: bool(holds) for fact, holds in facts.items()})
        case "Float", float(number):
            return sp.Float(number)
        case "Function", str(name), *args:
            return sp.Function(name)(*map(checked, args))
        case "Matrix", int(rows), int(columns), *entries:
            return sp.Matrix(rows, columns, [checked(entry) for entry in entries])
    if kind not in _builders(sp):
        raise ValueError("not an expression")
    return _builders(sp)[kind](*map(checked, parts))


def _builders(sp: Any) -> dict[str, Any]:
    """By the name of a class, what makes one from its arguments."""
    functions = [it for it in vars(sp.functions).values() if isinstance(it, type) and issubclass(it, sp.Basic)]
    classes = [sp.Add, sp.Mul, sp.Pow, sp.Rational, sp.Tuple, sp.Derivative, sp.Integral, sp.Sum, sp.And, sp.Or]
    relations = [sp.Eq, sp.Ne, sp.Lt, sp.Le, sp.Gt, sp.Ge, sp.functions.elementary.piecewise.ExprCondPair]
    constants = {type(it).__name__: lambda it=it: it for it in (sp.pi, sp.E, sp.I, sp.oo, -sp.oo, sp.true, sp.false)}
    return {it.__name__: it for it in (*functions, *classes, *relations)} | constants
