"""Edits within an expression."""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from .edits import Edit, reduced, renamed, replaced, rewritten, wrapped
from .scopes import CodeScope
from .slips import slips

COMPARISONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
ARITHMETIC = ["+", "-", "*", "/", "//", "**", "%"]
_FAMILIES = [  # functions and methods that are taken for each other
    *("append extend add", "remove pop discard", "index count find", "keys values items", "list tuple set sorted"),
    *("sum mean median count size nunique max min", "len sum", "int float round", "sort reverse", "sorted reversed"),
    *("head tail", "nlargest nsmallest", "loc iloc", "sort_values sort_index", "isna notna", "isnull notnull"),
    *("cumsum cumprod sum prod", "log log2 log10 exp sqrt", "pdf pmf cdf sf ppf", "zeros ones", "argsort sort"),
    *("lower upper", "strip split", "startswith endswith", "argmax max", "argmin min", "idxmax max", "idxmin min"),
]
_OPTIONS = {  # the keyword arguments that are often forgotten, and the functions that take them
    "reverse=True": "sort sorted",
    "key=lambda it: it[1]|key=lambda it: it[1], reverse=True|key=len": "sort sorted",
    "key=lambda it: it[1]|key=len": "min max",
    "ascending=False": "sort_values sort_index rank",
    "axis=0|axis=1": "sum mean median std var max min argmax argmin any all cumsum prod concatenate concat drop apply",
    "keepdims=True": "sum mean max min",
    "ddof=0|ddof=1": "std var cov",
    "normalize=True": "value_counts",
    "how='left'|how='inner'|how='outer'": "merge join",
    "dropna=False": "groupby value_counts",
    "replace=False|replace=True": "choice sample",
    "density=True": "hist histogram",
    "drop=True": "reset_index",
}
_WITH_COPY = {"sort": "sorted({})", "reverse": "{}[::-1]"}  # for methods that work in place
_KINDS: dict[type, str] = {
    **{ast.Compare: "comparison", ast.BoolOp: "condition", ast.BinOp: "arithmetic", ast.AugAssign: "arithmetic"},
    **{ast.UnaryOp: "sign", ast.Constant: "constant", ast.Call: "arguments", ast.Tuple: "returned"},
}


def expression_edits(scope: CodeScope) -> Iterator[Edit]:
    for node in scope.nodes:
        yield from _slips(scope, node)
        if isinstance(node, ast.Name):
            yield from _names(scope, node)
        elif isinstance(node, ast.Call):
            yield from _calls(scope, node)
        elif isinstance(node, ast.Compare):
            yield from _comparisons(scope, node)
        elif isinstance(node, ast.BinOp):
            yield from _arithmetic(scope, node)
        elif isinstance(node, ast.expr):
            yield from _others(scope, node)
        if isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load):
            yield from _by_role(scope, node)


def kind_at(scope: CodeScope, node: ast.AST, otherwise: str = "expression") -> str:
    """What an expression is to the code around it."""
    match parent := scope.piece.parents[node]:
        case ast.Slice():
            return "slice"
        case ast.Subscript(slice=index) if index is node:
            return "index"
        case ast.Call(ast.Name("range") | ast.Attribute(attr="arange")):
            return "range"
        case ast.For(iter=walked) | ast.comprehension(iter=walked) if walked is node:
            return "walked"
        case ast.Return():
            return "returned"
        case ast.If() | ast.While() | ast.BoolOp():
            return "condition"
        case ast.Compare():
            return "comparison"
        case ast.keyword():
            return "arguments"
        case ast.BinOp():
            return kind_at(scope, parent, "arithmetic")
    return otherwise


def _related(name: str) -> list[str]:
    return [other for family in map(str.split, _FAMILIES) if name in family for other in family if other != name]


def _slips(scope: CodeScope, node: ast.AST) -> Iterator[Edit]:
    piece = scope.piece
    for old, new in slips(node):
        if isinstance(node, ast.Call) and old is node.func:
            yield renamed(piece, old, getattr(new, "attr", None) or getattr(new, "id", ""), "function", 1.5)
        elif isinstance(old, ast.Compare) and isinstance(new, ast.Compare):
            changed = zip(old.ops, new.ops, [old.left, *old.comparators], old.comparators, strict=False)
            before, after, *sides = next(it for it in changed if it[0] is not it[1])
            is_tie = {type(before), type(after)} in ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE})
            kind, cost = ("tie", 0.8) if is_tie else ("comparison", 1.5)
            yield rewritten(piece, old, ast.unparse(new), kind, cost, *map(piece.source, sides))
        elif (isinstance(old, ast.stmt | ast.Call | ast.Tuple) and old is node) or isinstance(node, ast.Return):
            yield replaced(piece, old, ast.unparse(new), _KINDS[type(old)], 2.5)
        else:
            kind = _KINDS[type(old)] if old is node else ""
            kind = kind_at(scope, old, kind) if kind in ("", "constant") else kind
            if isinstance(old, ast.UnaryOp) and isinstance(old.op, ast.Not | ast.Invert):
                kind = "condition"
            text = ast.unparse(new)
            is_nested = isinstance(old, ast.BoolOp) and isinstance(piece.parents[old], ast.BoolOp)
            edit = replaced if text.isalnum() else rewritten
            yield edit(piece, old, f"({text})" if is_nested else text, kind, 2)


def _names(scope: CodeScope, node: ast.Name) -> Iterator[Edit]:
    piece, name, parent = scope.piece, node.id, scope.piece.parents[node]
    is_called = isinstance(parent, ast.Call) and parent.func is node
    is_stored, same = isinstance(node.ctx, ast.Store), [it for it in scope.names if it.id == name]
    is_stray = name not in scope.own and name not in scope.defined  # perhaps a builtin, as in `for x in list`
    is_suspect = name not in scope.read and scope.is_function if is_stored else is_stray
    if name in scope.attributes and "self" in scope.parameters:
        yield renamed(piece, node, f"self.{name}", "name", 1 if is_suspect else 3)
    others = scope.variables
    if is_called or (isinstance(parent, ast.Attribute) and name in scope.defined and name not in scope.variables):
        known = sorted({*scope.defined, *scope.own, "len", "range", "sorted"}) if scope.is_undefined(name) else []
        others = [other for other in known if SequenceMatcher(None, name, other).ratio() > 0.6]
    elif is_stored:
        others = [*others, *sorted(filter(scope.is_undefined, scope.read))] if is_suspect else others
    elif is_suspect:
        others = [*others, *(it for it in ("True", "False", "None") if it.lower() == name.lower())]
    for other in others:
        if other in (name, "self"):
            continue
        if is_suspect:
            cost = 1.5 - SequenceMatcher(None, name, other).ratio()
        else:
            cost = 3 + scope.unlike(name, other) + 1.5 * is_stored - (other not in scope.read)
        yield (edit := renamed(piece, node, other, "name", cost))
        if node is same[0] and len(same) > 1 and is_suspect:
            splices = tuple((*piece.span(it), other) for it in same)
            yield edit._replace(splices=splices, cost=cost - 0.1, lines=tuple(sorted({it.lineno for it in same})))
    if not is_stored and not is_called and name in scope.variables and name not in scope.sequences:
        for sequence in scope.sequences:
            yield replaced(piece, node, f"{sequence}[{name}]", "position", 4, name)


def _calls(scope: CodeScope, call: ast.Call) -> Iterator[Edit]:
    piece, function = scope.piece, call.func
    name = getattr(function, "attr", None) or getattr(function, "id", "")
    for other in _related(name):
        yield renamed(piece, function, other, "function", 2.5)
    for option in (it for options, names in _OPTIONS.items() if name in names.split() for it in options.split("|")):
        if option.partition("=")[0] not in [it.arg for it in call.keywords]:
            yield with_argument(scope, call, option, 2)
    if isinstance(function, ast.Name) and name in scope.defined and not call.keywords:
        yield from (
            with_argument(scope, call, it, 3.5)._replace(kind="passed", words=(name,)) for it in scope.parameters
        )
    arguments: list[Any] = sorted([*call.args, *call.keywords], key=piece.span)
    for before, argument in zip([None, *arguments], arguments, strict=False):
        if isinstance(argument, ast.keyword) or (before and argument is arguments[-1]):
            start, end = piece.span(argument)
            splice = (piece.span(before)[1] if before else start, end, "")
            yield Edit(piece, (splice,), "range" if name == "range" else "arguments", 3, (argument.lineno,))
    if isinstance(function, ast.Attribute):
        yield reduced(piece, call, function.value, "function", 3.5)._replace(words=(name,))
    if call.args and not isinstance(call.args[0], ast.Starred | ast.GeneratorExp):
        is_print = name == "print"
        yield reduced(piece, call, call.args[0], "function", 1 if is_print else 3.5)._replace(words=(name,))
    if len(call.args) == 1 and name in scope.variables:
        yield replaced(piece, call, f"{name}[{piece.source(call.args[0])}]", "brackets", 1)
    if name == "set" and call.args:
        yield renamed(piece, function, "dict.fromkeys", "order", 2)
    if name in _WITH_COPY and isinstance(function, ast.Attribute) and not isinstance(piece.parents[call], ast.Expr):
        given = [piece.source(it) for it in [function.value, *call.keywords]]
        yield replaced(piece, call, _WITH_COPY[name].format(", ".join(given)), "in_place", 1, name)
    if name == "range" and len(call.args) == 1:
        yield wrapped(piece, call.args[0], "1, _", "range", 3)


def with_argument(scope: CodeScope, call: ast.Call, text: str, cost: float) -> Edit:
    piece, arguments = scope.piece, [*call.args, *call.keywords]
    at = max((piece.span(it)[1] for it in arguments), default=piece.span(call)[1] - 1)
    return Edit(piece, ((at, at, ", " * bool(arguments) + text),), "arguments", cost, (piece.line_at(at),))


def _comparisons(scope: CodeScope, node: ast.Compare) -> Iterator[Edit]:
    piece = scope.piece
    if len(node.ops) > 1:
        return
    left, right, operator = piece.operand(node.left), piece.operand(node.comparators[0]), type(node.ops[0])
    if operator not in (ast.In, ast.NotIn):
        for sign in COMPARISONS.values():
            yield rewritten(piece, node, f"{left} {sign} {right}", "comparison", 2.5)
    if all(isinstance(it, ast.Name | ast.Subscript) for it in [node.left, *node.comparators]):
        for index in ("[0]", "[1]"):
            ends = [piece.span(it)[1] for it in [node.left, *node.comparators]]
            yield Edit(piece, tuple((end, end, index) for end in ends), "whole", 3, (node.lineno,))
    if right in ("[]", "()", "{}", '""', "''", "None"):  # which an empty sequence of another type does not equal
        yield rewritten(
            piece, node, f"len({left}) {'==' if operator in (ast.Eq, ast.Is) else '>'} 0", "empty_test", 1, left
        )


def _arithmetic(scope: CodeScope, node: ast.BinOp) -> Iterator[Edit]:
    piece, kind = scope.piece, kind_at(scope, node, "arithmetic")
    kind = kind if kind in ("index", "slice", "range") else "arithmetic"
    left, right = piece.operand(node.left), piece.operand(node.right)
    for sign in ARITHMETIC:
        is_power = sign == "**" and isinstance(node.op, ast.BitXor)
        yield rewritten(piece, node, f"{left} {sign} {right}", kind, 1 if is_power else 4)
    yield rewritten(piece, node, ast.unparse(ast.BinOp(node.right, node.op, node.left)), kind, 3)
    for part, other in [(node.left, node.right), (node.right, node.left)]:
        yield reduced(piece, node, part, kind, 1.8 if isinstance(other, ast.Constant) else 3)
    if isinstance(inner := node.left, ast.BinOp):  # the brackets in the other place
        regrouped = ast.BinOp(inner.left, inner.op, ast.BinOp(inner.right, node.op, node.right))
        yield rewritten(piece, node, ast.unparse(regrouped), "grouping", 2.5)
        if isinstance(last := inner.right, ast.BinOp):  # as in `a * b ** 1 - y`
            regrouped.right = ast.BinOp(last.left, last.op, ast.BinOp(last.right, node.op, node.right))
            yield rewritten(piece, node, ast.unparse(regrouped), "grouping", 2.5)
    if isinstance(inner := node.right, ast.BinOp):
        regrouped = ast.BinOp(ast.BinOp(node.left, node.op, inner.left), inner.op, inner.right)
        yield rewritten(piece, node, ast.unparse(regrouped), "grouping", 2.5)


def _others(scope: CodeScope, node: ast.expr) -> Iterator[Edit]:
    piece, parent = scope.piece, scope.piece.parents[node]
    match node:
        case ast.BoolOp(values=values):
            for value in values:
                yield reduced(piece, node, value, "condition", 3)
            swapped = ast.BoolOp(node.op, values[::-1])
            yield rewritten(piece, node, ast.unparse(swapped), "condition", 3)
        case ast.Subscript(value, index, ast.Load()):
            yield reduced(piece, node, value, "slice" if isinstance(index, ast.Slice) else "index", 3.5)
            if isinstance(value, ast.Attribute):
                yield replaced(piece, node, f"{piece.source(value)}({ast.unparse(index)})", "brackets", 2.5)
            if isinstance(index, ast.Name):
                yield reduced(piece, node, index, "position", 3)._replace(words=(index.id,))
        case ast.Slice(lower, upper, None) if bool(lower) != bool(upper):
            yield replaced(piece, node, ast.unparse(ast.Slice(upper, lower, None)), "slice", 3)
        case ast.Attribute(ast.Name("self"), name) if getattr(parent, "func", None) is not node:
            for other in scope.attributes:
                yield renamed(piece, node, other, "name", 3 if name in scope.attributes else 1)
        case ast.Attribute(ctx=ast.Load()) if getattr(parent, "func", None) is not node:
            yield wrapped(piece, node, "_()", "uncalled", 2.5)
            for other in _related(node.attr):
                yield renamed(piece, node, other, "function", 2.5)
        case ast.List([]) | ast.Tuple([]) | ast.Dict([]) | ast.Constant(None):
            for text in ("[]", "()", "0", "False"):
                yield replaced(piece, node, text, kind_at(scope, node, "start"), 2.5)
        case ast.List([item], ast.Load()) | ast.Tuple([item], ast.Load()):
            for text in ("{}", "[{}]", "({},)"):
                yield replaced(piece, node, text.format(piece.operand(item)), "type", 2.5)
        case ast.Constant(str(value)):
            if value in ("True", "False", "None") or value.isdecimal():
                yield replaced(piece, node, value, "type", 1.5)
            texts = [it.value for it in scope.nodes if isinstance(it, ast.Constant) and isinstance(it.value, str)]
            for text in list(dict.fromkeys(texts))[:6]:
                yield replaced(piece, node, repr(text), "text", 4)
        case ast.Constant(int() | float()):
            kind = kind_at(scope, node, "constant")
            for text in ("0", "1", "-1"):
                yield replaced(piece, node, text, kind, 3.5)
            for name in scope.variables:
                is_unused = name in scope.parameters and name not in scope.read
                yield replaced(piece, node, name, kind, 2 if is_unused else 4.5 + 1.5 * (name in scope.sequences))


def _by_role(scope: CodeScope, node: ast.expr) -> Iterator[Edit]:
    """Edits that suit whatever stands in such a place."""
    piece, parent, role = scope.piece, scope.piece.parents[node], kind_at(scope, node)
    if isinstance(node, ast.Constant | ast.Slice | ast.Starred | ast.Lambda) or getattr(parent, "func", None) is node:
        if role == "returned":
            yield from (replaced(piece, node, text, role, 3.5) for text in results(scope))
        return
    is_sequence = isinstance(node, ast.List | ast.ListComp) or getattr(node, "id", "") in scope.sequences
    is_value = isinstance(parent, ast.Return | ast.Assign | ast.AugAssign)
    is_added = isinstance(parent, ast.AugAssign | ast.BinOp) and isinstance(parent.op, ast.Add)
    is_argument = isinstance(parent, ast.Call)
    patterns: list[tuple[str, str, float]] = []
    if not is_sequence and not isinstance(node, ast.Compare | ast.BoolOp):
        if role in ("index", "slice", "range", "returned", "comparison") or is_value or is_argument:
            cost = 2 if role in ("index", "slice", "range") else 3 + is_argument
            has_constant = isinstance(node, ast.BinOp) and isinstance(node.right, ast.Constant)  # which changes anyway
            patterns += [(it, role, cost + 2 * has_constant) for it in ("_ + 1", "_ - 1")]
        if role == "comparison" and isinstance(node, ast.Name | ast.Subscript):
            patterns += [(it, "whole", 3.5) for it in ("_[0]", "_[1]")]
        if is_added:
            patterns += [("[_]", "type", 1.5), ("(_,)", "type", 2.5)]
        if is_value or isinstance(parent, ast.BinOp):
            patterns += [
                (it, "arithmetic", 5) for it in ("-_", "1 - _", "abs(_)", "_ ** 2", "_ ** 0.5", "_ * 100", "_ / 100")
            ]
    if is_value and not isinstance(parent, ast.AugAssign):
        patterns += [(it, "type", 2.5) for it in ("list(_)", "tuple(_)")] + [("int(_)", "type", 5), ("[_]", "type", 5)]
        patterns += [(it, "order", 4) for it in ("_[::-1]", "sorted(_)")] + [("_[0]", role, 5)]
        patterns += [("_.copy()", "copy", 2)] * isinstance(node, ast.Name | ast.Attribute)
        unused = [name for name in scope.parameters if name not in scope.read and name != "self"]
        patterns += [(it.format(name), "unused", 3) for name in unused for it in ("_[:{}]", "_ * {}", "_ / {}")]
    if role == "walked":
        patterns += [
            ("list(_)", "copy", 2.5),
            ("range(len(_))", role, 2),
            ("range(_)", role, 2),
            ("enumerate(_)", role, 3),
        ]
        patterns += [(it, role, 3.5) for it in ("_[::-1]", "_[1:]", "_[:-1]", "_.items()", "_.values()")]
        if isinstance(node, ast.Call) and piece.source(node).startswith("range(len("):
            yield replaced(piece, node, piece.source(node)[len("range(len(") : -2], role, 2.5)
    if role in ("range", "comparison", "arithmetic", "index") and is_sequence:
        patterns += [("len(_)", role, 2.5)]
    if role == "condition":
        patterns += [("not _", role, 3.5)]
    yield from (wrapped(piece, node, *it) for it in patterns)
    if role == "returned" and isinstance(parent, ast.Return) and len(piece.source(node)) < 20:
        yield from (replaced(piece, node, text, role, 4) for text in results(scope))


def results(scope: CodeScope) -> list[str]:
    """What a function may well have to return."""
    lengths = [f"len({name})" for name in scope.sequences]
    variables = [name for name in reversed(scope.variables) if name != "self"]
    return list(dict.fromkeys([*scope.returned, *lengths, *variables, "0", "False", "True", "[]"]))
