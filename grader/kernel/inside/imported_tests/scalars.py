"""Makes NumPy's scalars count as Python's, in a doctest's output and in `is True`."""

import ast
import re
from typing import Any

import numpy

PLAIN = "__plain__"  # the builtin through which the left side of `is True` passes
_STRING = r"""(?<!\w)b?(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
_SCALAR = re.compile(
    rf"""(?<![\w.])(?:np|numpy)\.(?:
        (?P<truth>True|False)_\b
        | (?:u?int\d+|u?longlong|float\d+|longdouble)\('?(?P<real>[\w.+-]+)'?\)
        | complex\d+\((?P<complex>[\w.+-]+)\)
        | (?:str|bytes)_\((?P<text>{_STRING})\)
        | (?P<time>(?:date|time)(?:time|delta)64)
    ) | {_STRING}""",
    re.X,
)


def plain_text(output: str) -> str:
    """Output as it would read with Python's own scalars. Text in quotes stays as it is."""

    def plain(match: re.Match[str]) -> str:
        if number := match["complex"]:
            return f"({number})" if re.search(r"[^e][+-]", number) else number
        return match[match.lastgroup or 0]

    text = _SCALAR.sub(plain, output)
    # Jupyter breaks a long container into lines, and NumPy's names make it long.
    return re.sub(r",\n +", ", ", text) if text.startswith(("[", "(", "{")) else text


def plain_truth(value: Any) -> Any:
    return bool(value) if isinstance(value, numpy.bool_) else value


def accept_numpy_truth(tree: ast.AST) -> bool:
    """Rewrite each `x is True` and its like. Returns whether there was one."""
    found = False
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [ast.Constant(bool())]):
                node.left, found = ast.copy_location(ast.Call(ast.Name(PLAIN, ast.Load()), [left], []), left), True
    return found
