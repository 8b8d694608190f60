"""Rewrites a `# cases` cell, so that what Python does not let a value intercept goes through `CasesRun`."""

import ast
from typing import Any

from ..notebook import analysis

RUN = "__cases__"  # the name of the `CasesRun` in the cell
ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


def rewritten(tree: ast.Module, name: str) -> ast.Module:
    """`name` is the graded one."""
    counters = {name for it in ast.walk(tree) if isinstance(it, ast.Global) for name in it.names}
    return ast.fix_missing_locations(_Rewriter(name, _helpers(tree), counters).visit(tree))


def shown_names(tree: ast.Module) -> set[str]:
    """The names that are a case by themselves, as in `items`, `items[0]` or `assert items == []`."""
    values = [it.value for it in ast.walk(tree) if isinstance(it, ast.Expr)]
    values += [getattr(it.test, "left", it.test) for it in ast.walk(tree) if isinstance(it, ast.Assert)]
    return {analysis.root(it) or "" for value in values for it in getattr(value, "elts", [value])}


class _Rewriter(ast.NodeTransformer):
    """Sends the cell's calls and expression statements through `CasesRun`."""

    def __init__(self, name: str, helpers: set[str], counters: set[str]) -> None:
        self.name, self.helpers, self.counters = name, helpers, counters

    def visit(self, node: ast.AST) -> Any:
        # Such a function may be sent to the kernel as an argument, so it must stay as it is.
        may_be_sent = isinstance(node, (*analysis.DEFINITIONS, ast.Lambda)) and self.name not in analysis.uses(node)
        if may_be_sent and getattr(node, "name", "") not in self.helpers:
            return node
        if isinstance(node, ast.Expr) and len(parts := _conditions(node.value)) > 1:
            node.value = ast.BoolOp(ast.And(), parts)
        self._add_cases(node)
        match self.generic_visit(node):
            case ast.Expr(ast.Yield() | ast.YieldFrom()):
                return node
            case ast.Expr(value):
                if isinstance(value, ast.BoolOp) and isinstance(value.op, ast.And):
                    value.values[:-1] = [_hook("holds", [it]) for it in value.values[:-1]]
                new: ast.AST = ast.Expr(_hook("statement", [_member("actions"), value]))
            case ast.Assign([ast.Tuple(names) | ast.List(names)] as targets, value) if _are_plain(names):
                new = ast.Assign(targets, _hook("unpack", [value, *(ast.Constant(ast.unparse(it)) for it in names)]))
            case ast.Assign([ast.Name(name)] as targets, value) if name in self.counters:
                new = ast.Assign(targets, _hook("write", [ast.Constant(name), value]))
            case ast.Assign([ast.Subscript(owner, key)], value):
                new = ast.Expr(_hook("store", [value, owner, ast.Subscript(_member("key"), key, ast.Load())]))
            case ast.Name(name, ast.Load()) if name in self.counters:
                new = _hook("read", [ast.Constant(name), ast.Name(name, ast.Load())])
            case ast.Call(ast.Attribute(ast.Name(owner))) | ast.Attribute(ast.Name(owner)) if owner == RUN:
                return node
            case ast.Call(function, args, keywords):
                new = ast.Call(_member("call"), [function, *args], keywords)
            case ast.FormattedValue(value, conversion, spec):
                new = _hook("field", [value, ast.Constant(conversion), spec or ast.Constant("")])
            case ast.JoinedStr(parts):
                new = _hook("text", parts)
            case ast.BinOp(ast.Constant(str()) as template, ast.Mod(), values):
                new = _hook("filled", [template, values])
            case ast.Set(items):
                new = _hook("collect", [ast.Constant("set"), ast.List(items, ast.Load())])
            case ast.SetComp(item, loops):
                new = _hook("collect", [ast.Constant("set"), ast.ListComp(item, loops)])
            case ast.DictComp(key, value, loops):
                pairs = ast.ListComp(ast.Tuple([key, value], ast.Load()), loops)
                new = _hook("collect", [ast.Constant("dict"), pairs])
            case ast.Attribute(owner, name, ast.Load()) if name.startswith("__") and name.endswith("__"):
                new = _hook("special", [owner, ast.Constant(name)])
            case ast.UnaryOp(ast.Not(), operand):
                new = _operator("not_", operand)
            case ast.Compare(left, [ast.Is() | ast.IsNot() as sign], [right]):
                new = _operator("is_" if isinstance(sign, ast.Is) else "is_not", left, right)
            case ast.Compare(left, [ast.In() | ast.NotIn() as sign], [right]):
                new = _operator("contains", right, left)
                new = new if isinstance(sign, ast.In) else _operator("not_", new)
            case _:
                return node
        return ast.copy_location(new, node)

    def _add_cases(self, node: ast.AST) -> None:
        """For what is printed or asserted, what decides only that, and the end of a loop that needs no tolerance."""
        match node:
            case ast.Expr(ast.Call(_, args)) if _is_print(node):
                node.value = _hook("printed", [_member("actions"), *args])
            case ast.IfExp(test, ast.Constant(), ast.Constant()):
                node.test = _hook("verdict", [test])
            case ast.Assert(test):
                node.test = ast.BoolOp(ast.And(), [*map(_asserted, _conditions(test)), ast.Constant(True)])
            case ast.If(test, body, rest) if all(_is_print(it) or isinstance(it, ast.Raise) for it in body + rest):
                node.test = _hook("verdict", [test])
            case ast.While(test) if not any(isinstance(it, ORDERINGS) for it in ast.walk(test)):
                node.test = _hook("goes_on", [test])


def _is_print(node: ast.AST) -> bool:
    match node:
        case ast.Expr(ast.Call(ast.Name("print" | "display"), _, keywords)):
            return all(it.arg != "file" for it in keywords)
    return False


def _asserted(condition: ast.expr) -> ast.expr:
    match condition:
        case ast.Compare(left, [ast.Eq()], [right]):
            return _hook("equal", [_member("actions"), left, right])
    return _hook("asserted", [condition])


def _conditions(node: ast.expr) -> list[ast.expr]:
    """The parts that `and` joins. `a < b < c` has two, and works out `b` once."""
    match node:
        case ast.BoolOp(ast.And(), values):
            return [part for value in values for part in _conditions(value)]
        case ast.Compare(left, [sign, *signs], [middle, *others]) if signs:
            first = ast.Compare(left, [sign], [ast.NamedExpr(ast.Name("__middle__", ast.Store()), middle)])
            rest = ast.Compare(ast.Name("__middle__", ast.Load()), signs, others)
            return [ast.copy_location(first, node), *_conditions(ast.copy_location(rest, node))]
    return [node]


def _helpers(tree: ast.Module) -> set[str]:
    """The cell's functions that only the cell itself calls, and so are never an argument nor a part of one."""
    nodes = list(ast.walk(tree))
    called = {it.func for it in nodes if isinstance(it, ast.Call)}
    passed = {it.id for it in nodes if isinstance(it, ast.Name) and it not in called}
    inner = [analysis.uses(it) for it in nodes if isinstance(it, (*analysis.DEFINITIONS, ast.Lambda))]
    names = {it.id for it in called if isinstance(it, ast.Name)} & {
        it.name for it in nodes if type(it) is ast.FunctionDef
    }
    return names.difference(passed, *inner)


def _are_plain(targets: list[ast.expr]) -> bool:
    return len(targets) > 1 and all(isinstance(it, ast.Name) for it in targets)


def _member(name: str) -> ast.expr:
    return ast.Attribute(ast.Name(RUN, ast.Load()), name, ast.Load())


def _hook(name: str, args: list[ast.expr]) -> ast.expr:
    return ast.Call(_member(name), args, [])


def _operator(name: str, *args: ast.expr) -> ast.expr:
    return _hook("compare", [ast.Constant(name), *args])
