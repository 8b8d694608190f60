"""Makes NumPy's scalars count as Python's, in a doctest's output and in `is True`."""

import ast
import re
from typing import Any

import numpy

PLAIN = "__plain__"  # the builtin through which the other side of `is True` passes
_IS = ("assertIs", "assertIsNot", "assert_is", "assert_is_not")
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


def plain_containers(printed: str) -> str:
    """`print` names NumPy's types only inside a container. Anywhere else, the name is part of the text."""
    return re.sub(r"(?s)(?<!\w)[\[({].*[\])}]", lambda match: plain_text(match[0]), printed)


def scalars_in(text: str) -> set[str]:
    """The NumPy scalars that code or output spells out."""
    return {match[0].partition(".")[2] for match in _SCALAR.finditer(text) if match.lastgroup}


def plain_truth(value: Any) -> Any:
    return bool(value) if isinstance(value, numpy.bool_) else value


def accept_numpy_truth(tree: ast.AST, test: str) -> bool:
    """Rewrite each `x is True` and its like, unless the `test` is about NumPy's truth. Returns whether it did."""
    if re.search(r"\.(True_|False_|bool_\()", test):
        return False
    found = False
    for node in ast.walk(tree):
        match node:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]) if _has_truth([left, right]):
                node.left, node.comparators[0], found = _plain(left), _plain(right), True
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name), args) if name in _IS and _has_truth(args[:2]):
                args[:2], found = map(_plain, args[:2]), True
    return found


def _has_truth(nodes: list[ast.expr]) -> bool:
    return any(isinstance(node, ast.Constant) and isinstance(node.value, bool) for node in nodes)


def _plain(node: ast.expr) -> ast.expr:
    call = ast.copy_location(ast.Call(ast.Name(PLAIN, ast.Load()), [node], []), node)
    return node if isinstance(node, ast.Constant) else call
