"""Runs a `# cases` cell on the solution, and records what it does with the graded name as steps of a plan."""

import ast
import builtins
import contextlib
import operator
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Set, Sized
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, NoReturn

import numpy as np

from ..notebook import analysis
from ..protocol.plan import map_leaves
from ..replay.snapshot import Copy, is_code
from .objects import Classes, as_source, empty_axes, holds_object, is_own_class, namesake
from .recorder import Recorded, applied

BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor", "lshift", "rshift")
OTHER_OPERATORS = ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "invert")
TYPE_TESTS = (isinstance, issubclass, operator.eq, operator.ne, operator.contains)
MOST_CASES = 2000


@dataclass
class TracedCase:
    subject: Any  # what is recorded on `nb`, alone or in containers
    raises: bool = False


class Traced:
    """A value of the solution's, and the step that gives the student's. Loops and conditions follow the solution's."""

    _run: "CasesRun"
    _recorded: Recorded
    _solved: Any
    _made: int  # how many steps there were once it was made
    _is_owner = False  # of the method that returned it, as from `model.fit(x)`; it is then no case
    _is_array = False  # whether a step has made the student's value one
    __array_ufunc__, __pandas_priority__ = None, 10**6  # so that `array + traced` comes to __radd__

    def __init__(self, run: "CasesRun", step: Recorded, value: Any) -> None:
        vars(self).update(_run=run, _recorded=step, _solved=value, _made=run.actions)

    def __getattr__(self, name: str) -> "Traced":
        if name.startswith("__"):
            raise AttributeError(name)
        if not hasattr(list, name):
            self._make_array()
        return self._run.act(lambda it: getattr(it, name), lambda it: getattr(it, name), [self], {})

    def __setattr__(self, name: str, value: Any) -> None:
        self._run.act(setattr, setattr, [self, name, value], {})

    def __getitem__(self, key: Any) -> "Traced":
        if not isinstance(key, int | np.integer | slice):
            self._make_array()
        return self._run.act(operator.getitem, operator.getitem, [self, key], {})

    def __setitem__(self, key: Any, value: Any) -> None:
        self._run.apply(operator.setitem, self, key, value)

    def __delitem__(self, key: Any) -> None:
        self._run.apply(operator.delitem, self, key)

    def __call__(self, /, *args: Any, **kwargs: Any) -> "Traced":
        return self._run.act(operator.call, operator.call, [self, *args], kwargs)

    def __iter__(self) -> Iterator["Traced"]:
        """The end of the items is a case too. Those of a set or a dict are sorted, as a student's order may differ."""
        if isinstance(self._solved, Sized):
            items = self._run.apply(sorted if isinstance(self._solved, Set | Mapping) else list, self)
            yield from (items[at] for at in range(len(items._solved)))
            self._run.cases.append(TracedCase(self._run.apply(len, items)._recorded))
            return
        items = self._run.apply(iter, self)  # it may never end
        with contextlib.suppress(StopIteration):
            while True:
                yield self._run.apply(next, items)

    def _make_array(self) -> None:
        """Before a use that only an array allows. Where the solution has an array, a student may have any sequence."""
        if type(self._solved) is np.ndarray and not self._is_array:
            vars(self).update(_recorded=self._recorded._add("array", ""), _is_array=True)

    def __bool__(self) -> bool:
        return bool(self._solved)

    def __index__(self) -> int:
        return operator.index(self._solved)

    def __format__(self, spec: str) -> str:
        return format(self._solved, spec)

    def __mro_entries__(self, bases: tuple[Any, ...]) -> NoReturn:
        raise TypeError("a student's class cannot be a base class here. Make an object of it, and try that")

    def _unknown(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("this use of a student's result cannot be followed. Put the result on a line of its own")

    __len__ = __array__ = __hash__ = __float__ = __contains__ = _unknown


def _add_operators() -> None:
    def method(function: Callable[..., Any], order: int) -> Callable[..., Traced]:
        def operate(*args: Any) -> Traced:
            for operand in _traced_in(args):
                operand._make_array()
            return args[0]._run.apply(function, *args[::order])

        return operate

    for name in BINARY + OTHER_OPERATORS:
        setattr(Traced, f"__{name}__", method(getattr(operator, f"__{name}__"), 1))
    for name in BINARY:
        setattr(Traced, f"__r{name}__", method(getattr(operator, f"__{name}__"), -1))


_add_operators()


class CasesRun:
    """Runs the cells of one question's cases. `root` is the graded name on `nb`, and the starter defines `given`."""

    def __init__(self, name: str, root: Recorded, draws: bool, given: Callable[[], set[str]]) -> None:
        self.name, self.root, self.draws, self.given = name, root, draws, given
        self.namespace: dict[str, Any] = {"__cases__": self}
        self.own: set[str] = set()  # the names that these cells have set; all others are the solution's
        self.above: list[ast.stmt] = []  # the solution's statements above the cell
        self.written: list[ast.stmt] = []  # those of these cells
        self.cases: list[TracedCase] = []
        self.actions = 0  # how many steps have been recorded
        self.shown: set[str] = set()  # the names that are a case by themselves, as `items` or `items[0]` is

    def run(self, source: str, file: str, solution: dict[str, Any], traced: bool) -> list[TracedCase]:
        """The cell's cases. One that is not `traced` belongs to another question, and only builds inputs."""
        tree, self.cases = ast.parse(source), []
        self.namespace |= {name: value for name, value in solution.items() if name not in self.own}
        self.own |= analysis.binds(tree) - {self.name}
        self.written += ast.parse(source).body
        if traced:
            values = [it.value for it in ast.walk(tree) if isinstance(it, ast.Expr)]
            self.shown = {analysis.root(it) or "" for value in values for it in getattr(value, "elts", [value])}
            self.namespace[self.name] = Traced(self, self.root, solution[self.name])
            tree = ast.fix_missing_locations(_Rewriter(self.name, _helpers(tree)).visit(tree))
        exec(compile(tree, file, "exec"), self.namespace)
        return self.cases

    def statement(self, before: int, value: Any) -> None:
        """Takes the value of an expression statement. `before` is the number of steps when it began."""
        if isinstance(value, Traced) and not value._is_owner and (names := self._attributes(value._solved)):
            value = {name: getattr(value, name) for name in names}
        if not (traced := _traced_in(value)):
            if self.actions > before and value is not None:
                Traced._unknown(value)
            return
        if isinstance(value, Traced) and not self.draws and (value._solved is None or value._is_owner):
            return
        if len(self.cases) >= MOST_CASES:
            raise ValueError(f"there are more than {MOST_CASES} cases. Use fewer")
        # A result from an earlier line is looked at again, since it may have changed.
        steps = {id(it): it._recorded if it._made > before else applied(self.root, "", it._recorded) for it in traced}
        self.cases.append(TracedCase(map_leaves(value, lambda leaf: steps.get(id(leaf), leaf))))

    def _attributes(self, solved: Any) -> list[str]:
        """What an object is compared by: a dataclass's fields, or all its attributes if the cases read each."""
        if is_code(solved):
            return []
        if is_dataclass(solved):
            return [it.name for it in fields(solved) if not it.name.startswith("_")]
        if not is_own_class(type(solved)) or isinstance(solved, Sized):
            return []
        read = {it.attr for node in self.written for it in ast.walk(node) if isinstance(it, ast.Attribute)}
        names = list(getattr(solved, "__dict__", ()))
        return names if read.issuperset(names) else []

    def holds(self, value: Any) -> Any:
        """An operand before `and`. Python drops a true one, so it becomes a case of its own."""
        if isinstance(value, Traced) and value:
            self.cases.append(TracedCase(self.apply(bool, value)._recorded))
        return value

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Any call in the cell. Any function of a student's result becomes a step too."""
        owner = getattr(function, "__self__", None)
        only_holds = function in (print, zip, enumerate, range) if not isinstance(function, Traced) else True
        only_holds |= type(owner) in (list, dict) and function.__name__ in ("append", "extend", "insert", "update")
        is_local = getattr(function, "__globals__", None) is self.namespace or function is self.namespace["display"]
        if only_holds or is_local or not _traced_in([args, kwargs]):
            return function(*args, **kwargs)
        if _import_name(function):
            return self.apply(function, *args, **kwargs)
        if owner is not None and not is_code(owner):
            return self.apply(getattr, owner, function.__name__)(*args, **kwargs)
        return self.apply(operator.call, function, *args, **kwargs)  # it travels as an argument does

    def unpack(self, value: Any, *names: str) -> Any:
        """The right side of `first, second = value`. A student's result must have as many items."""
        solved = value._solved if isinstance(value, Traced) else None
        if not isinstance(solved, Sized) or isinstance(solved, Set | Mapping) or len(solved) != len(names):
            return value
        items = self.act(list, lambda it: it._add("unpack", "", *names), [value], {})
        return [items[at] for at in range(len(names))]

    def compare(self, name: str, *args: Any) -> Any:
        """`in`, `is` and `not`, which no method of Traced can stand in for."""
        if any(map(is_own_class, args)):  # a namesake can only be equal
            name = {"is_": "eq", "is_not": "ne"}.get(name, name)
        return self.call(getattr(operator, name), *args)

    def special(self, owner: Any, name: str) -> Any:
        """An attribute such as `__name__`. Traced has none of those, since libraries probe for them."""
        return self.call(getattr, owner, name)

    def apply(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Traced:
        def record(*args: Any, **kwargs: Any) -> Recorded:
            return applied(self.root, _import_name(function), *args, **kwargs)

        return self.act(function, record, list(args), kwargs)

    def act(
        self, do: Callable[..., Any], record: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]
    ) -> Traced:
        """Does something with the solution's values, and records it with the arguments as they were before."""
        given = {id(it): (it, Copy(it)) for it in [*args, *kwargs.values()] if _is_mutable(it)}
        solved, named = _replaced([args, kwargs], lambda it: it._solved)
        error, value = None, None
        try:
            value = do(*solved, **named)
        except Exception as raised:
            error = raised
        sent = {key: self._as_given(it, before, value) for key, (it, before) in given.items()}
        args, kwargs = [sent.get(id(it), it) for it in args], {key: sent.get(id(it), it) for key, it in kwargs.items()}
        args, kwargs = map_leaves([args, kwargs], lambda it: self._sendable(it, is_test=do in TYPE_TESTS))
        step = record(*args, **kwargs)
        self.actions += 1
        if error:
            self.cases.append(TracedCase(step, raises=True))
            raise error
        result = Traced(self, step, value)
        if do is operator.call and value is getattr(solved[0], "__self__", result):
            vars(result)["_is_owner"] = True
        return result

    def _as_given(self, argument: Any, before: Copy, result: Any) -> Any:
        """The argument before the call. If the call changes it or the cell shows it, its name follows the student's.

        A solution that changes an argument and returns it asks only for the result.
        """
        names = [name for name, value in self.namespace.items() if value is argument]
        sent = before.restore()
        if holds_object(sent):
            sent = as_source(sent, self._classes(), [name for name in names if name not in self.own])
        if not names or ((result is argument or before.matches(argument)) and self.shown.isdisjoint(names)):
            return sent
        traced = Traced(self, applied(self.root, "", sent), argument)
        self.namespace.update(dict.fromkeys(names, traced))
        return traced

    def _classes(self) -> Classes:
        statements = [*self.above, *(it for it in self.written if analysis.binds(it) & self.own)]
        return Classes(self.given() - self.own, statements, self.namespace)

    def _sendable(self, value: Any, is_test: bool = False) -> Any:
        if is_own_class(value):
            return namesake(value) if is_test else self._classes().code(value)
        if isinstance(value, slice):
            return applied(self.root, "builtins:slice", *map(self._sendable, (value.start, value.stop, value.step)))
        return value._recorded if isinstance(value, Traced) else empty_axes(value) or value


class _Rewriter(ast.NodeTransformer):
    """Sends the cell's calls and expression statements through `CasesRun`."""

    def __init__(self, name: str, helpers: set[str]) -> None:
        self.name, self.helpers = name, helpers

    def visit(self, node: ast.AST) -> Any:
        # Such a function may be sent to the kernel as an argument, so it must stay as it is.
        may_be_sent = isinstance(node, (*analysis.DEFINITIONS, ast.Lambda)) and self.name not in analysis.uses(node)
        if may_be_sent and getattr(node, "name", "") not in self.helpers:
            return node
        if isinstance(node, ast.Expr) and len(parts := _conditions(node.value)) > 1:
            node.value = ast.BoolOp(ast.And(), parts)
        match self.generic_visit(node):
            case ast.Expr(ast.Yield() | ast.YieldFrom()):
                return node
            case ast.Expr(value):
                if isinstance(value, ast.BoolOp) and isinstance(value.op, ast.And):
                    value.values[:-1] = [_hook("holds", [it]) for it in value.values[:-1]]
                new: ast.AST = ast.Expr(_hook("statement", [_member("actions"), value]))
            case ast.Assign([ast.Tuple(names) | ast.List(names)] as targets, value) if _are_plain(names):
                new = ast.Assign(targets, _hook("unpack", [value, *(ast.Constant(ast.unparse(it)) for it in names)]))
            case ast.Call(function, args, keywords):
                new = ast.Call(_member("call"), [function, *args], keywords)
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
    return ast.Attribute(ast.Name("__cases__", ast.Load()), name, ast.Load())


def _hook(name: str, args: list[ast.expr]) -> ast.expr:
    return ast.Call(_member(name), args, [])


def _operator(name: str, *args: ast.expr) -> ast.expr:
    return _hook("compare", [ast.Constant(name), *args])


def _traced_in(value: Any) -> list[Traced]:
    found: list[Traced] = []
    map_leaves(value, lambda leaf: found.append(leaf) if isinstance(leaf, Traced) else None)
    return found


def _replaced(value: Any, change: Callable[[Traced], Any]) -> Any:
    """The arguments with `change` applied to each Traced. One that holds none stays the same object."""

    def one(item: Any) -> Any:
        return map_leaves(item, lambda it: change(it) if isinstance(it, Traced) else it) if _traced_in(item) else item

    args, kwargs = value
    return [one(item) for item in args], {key: one(item) for key, item in kwargs.items()}


def _is_mutable(value: Any) -> bool:
    if empty_axes(value):
        return False
    return not (
        isinstance(value, int | float | str | slice | np.random.Generator | None) or _traced_in(value) or is_code(value)
    )


def _import_name(function: Any) -> str:
    """The name by which a kernel can import the function. Empty if it is no library's."""
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", "")
    module = "numpy" if isinstance(function, np.ufunc) else getattr(function, "__module__", None) or builtins.__name__
    with contextlib.suppress(ImportError, AttributeError, ValueError):
        if module != "solution" and pkgutil.resolve_name(found := f"{module}:{name}") is function:
            return found
    return ""
