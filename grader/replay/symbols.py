"""Matches the SymPy symbols in a call's arguments to the notebook's by name. SymPy itself compares assumptions too."""

import sys
from typing import Any

from ..protocol.plan import map_leaves
from .snapshot import globals_read


def with_own_symbols(argument: Any, function: Any, namespace: dict[str, Any]) -> Any:
    """The argument, with each symbol replaced by its namesake in the globals that the function reads."""
    if "sympy" not in sys.modules or not (sent := _symbols(argument)):
        return argument
    names = [*globals_read(function, namespace)]
    for name in names:
        names += set(globals_read(namespace.get(name), namespace)).difference(names)
    read = _symbols([namespace.get(name) for name in names])
    swaps = {it: own for it in sent - read for own in read if own.name == it.name}
    return map_leaves(argument, lambda it: it.xreplace(swaps) if _symbols(it) else it) if swaps else argument


def _symbols(value: Any) -> set[Any]:
    """Those in an expression or a matrix, or in containers of them. A container may hold itself."""
    sp, found, pending, seen = sys.modules["sympy"], set[Any](), [value], set[int]()
    for part in pending:
        if isinstance(part, sp.Basic | sp.MatrixBase):
            found.update(it for it in part.atoms(sp.Symbol) if type(it) is sp.Symbol)
        elif type(part) in (list, tuple, dict) and id(part) not in seen:
            seen.add(id(part))
            pending += part.values() if isinstance(part, dict) else part
    return found
