"""Runs a `# cases` cell on the solution, and records what it does with the graded name as steps of a plan."""

import ast
import builtins
import contextlib
import operator
import pkgutil
from collections.abc import Callable, Collection, Iterator, Mapping, Set, Sized
from dataclasses import fields, is_dataclass
from enum import Enum
from itertools import chain, islice
from types import CodeType, FunctionType, GeneratorType
from typing import Any

import numpy as np

from ..notebook import analysis
from ..protocol.codec import Opaque, decode, encode
from ..protocol.plan import map_leaves
from ..replay.snapshot import Copy, is_code
from . import callbacks
from .arguments import with_code
from .case_syntax import RUN, rewritten, shown_names
from .fixed import leaves
from .objects import Classes, as_source, empty_axes, holds_object, is_own_class, namesake
from .recorder import Recorded, applied, as_ref
from .traced import Text, Traced, TracedCase, replaced, traced_in
from .written_files import WrittenFiles

TYPE_TESTS = (isinstance, issubclass, operator.eq, operator.ne, operator.contains)
LAZY = (next, iter, map, filter)  # with itertools, they may read only a part of an iterator
MOST_CASES = 2000


class CasesRun:
    """Runs the cells of one question's cases. `root` is the graded name on `nb`, and the starter defines `given`."""

    key = np.s_  # gives what stands between its brackets

    def __init__(self, name: str, root: Recorded, options: Collection[str], given: Callable[[], set[str]]) -> None:
        self.name, self.root, self.given = name, root, given
        self.draws = "plot" in options
        self.takes_truths = {"plot", "random", "choices"}.isdisjoint(options)
        self.namespace: dict[str, Any] = {RUN: self}
        self.own: set[str] = set()  # the names that these cells have set; all others are the solution's
        self.above: list[ast.stmt] = []  # the solution's statements above the cell
        self.written: list[ast.stmt] = []  # those of these cells
        self.cases: list[TracedCase] = []
        self.actions = 0  # how many steps have been recorded
        self.decided = 0  # how many there were when a condition last became a case
        self.shown: set[str] = set()  # the names that are a case by themselves, as `items` or `items[0]` is
        self.followed: dict[int, tuple[Any, Traced]] = {}  # by id, what was sent once since it keeps a state
        self.counting: dict[str, Traced] = {}  # for a global, the function among those that assigns to it
        self.as_written: dict[int, CodeType] = {}
        self.compiled: list[CodeType] = []  # which keeps those ids in use
        self.enclosing: list[Any] = []  # the objects that are being spelled out, to which a part may point back
        self.files = WrittenFiles()

    def run(self, source: str, file: str, solution: dict[str, Any], traced: bool) -> list[TracedCase]:
        """The cell's cases. One that is not `traced` belongs to another question, and only builds inputs."""
        tree, self.cases = ast.parse(source), []
        self.namespace |= {name: value for name, value in solution.items() if name not in self.own}
        self.own |= analysis.binds(tree) - {self.name}
        self.written += ast.parse(source).body
        code = written = compile(tree, file, "exec")
        if traced:
            self.shown = shown_names(tree)
            self.namespace[self.name] = Traced(self, self.root, solution[self.name])
            self.compiled.append(code := compile(rewritten(tree, self.name), file, "exec"))
            self.as_written |= callbacks.as_written(code, written)
        exec(code, self.namespace)
        return [it for it in self.cases if not it.is_printed] or self.cases

    def statement(self, before: int, value: Any) -> None:
        """Takes the value of an expression statement. `before` is the number of steps when it began."""
        if isinstance(value, Text):
            return self.show(before, value)
        if not (isinstance(value, Traced) and value._is_owner):
            value = map_leaves(value, self._spelled_out)
        if not (traced := traced_in(value)):
            if self.actions > max(before, self.decided) and value is not None:
                Traced._unknown(value)
            return
        if isinstance(value, Traced) and not self.draws and (value._solved is None or value._is_owner):
            return
        if len(self.cases) >= MOST_CASES:
            raise ValueError(f"there are more than {MOST_CASES} cases. Use fewer")
        # A result from an earlier line is looked at again, since it may have changed.
        steps = {id(it): it._recorded if it._made > before else applied(self.root, "", it._recorded) for it in traced}
        self.cases.append(TracedCase(map_leaves(value, lambda leaf: steps.get(id(leaf), leaf))))

    def printed(self, before: int, *values: Any) -> None:
        start = len(self.cases)
        self.show(before, *values)
        for case in self.cases[start:]:
            case.is_printed = True

    def show(self, before: int, *values: Any) -> None:
        """Takes what is printed or put into text. An object's text counts where the task is to write it."""
        for value in () if self.draws else values:
            if isinstance(value, Text):
                self.show(before, *value.results)
            elif not isinstance(value, Traced):
                self.statement(self.actions, value if traced_in(value) else None)
            elif value._solved is None:
                self.asserted(self.apply(operator.is_, value, None))
            elif self._has_own_text(value._solved):
                self.statement(before, self.apply(str, value))
            elif self._is_comparable(value._solved):
                self.statement(before, value)
        self.decided = self.actions

    def _has_own_text(self, solved: Any) -> bool:
        methods = [getattr(type(solved), name) for name in ("__str__", "__repr__")]
        return type(solved).__name__ == self.name and any(
            getattr(it, "__module__", "") == "solution" and not hasattr(it, "__wrapped__") for it in methods
        )

    def _is_comparable(self, solved: Any) -> bool:
        if isinstance(solved, Iterator):
            return False
        return self._has_parts(solved) or not any(isinstance(it, Opaque) for it in leaves(decode(encode(solved))))

    def _has_parts(self, solved: Any) -> bool:
        """Whether it is, or holds, an object that is compared by its attributes."""
        if isinstance(solved, list | tuple | dict):
            return any(map(self._has_parts, [*solved, *solved.values()] if isinstance(solved, dict) else solved))
        return _is_member(solved) or bool(self._attributes(solved))

    def _spelled_out(self, value: Any) -> Any:
        """The result with its attributes in place of each object, and its name in place of an enumeration's member."""
        if not isinstance(value, Traced) or not self._has_parts(solved := value._solved):
            return value
        if _is_member(solved):
            return value.name
        if names := self._attributes(solved):
            self.enclosing.append(solved)
            parts = {name: self._spelled_out(getattr(value, name)) for name in names}
            self.enclosing.pop()
            return parts
        if not isinstance(solved, dict):
            return list(map(self._spelled_out, value))
        self.cases.append(TracedCase(self.apply(len, value)._recorded))
        return {key.name if _is_member(key) else key: self._spelled_out(value[key]) for key in solved}

    def _attributes(self, solved: Any) -> list[str]:
        """What an object is compared by: a dataclass's fields, or all its attributes if the cases read each."""
        if is_code(solved) or isinstance(solved, Enum) or any(solved is it for it in self.enclosing):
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

    def asserted(self, value: Any) -> Any:
        return value if self.draws else self.holds(value)

    def equal(self, before: int, left: Any, right: Any) -> Any:
        """An asserted `left == right`. A result that is set against plain data is judged like any other case."""
        result, other = (left, right) if isinstance(left, Traced) else (right, left)
        is_data = isinstance(result, Traced) and result._solved is not None and self._is_comparable(result._solved)
        if self.draws or not is_data or traced_in(other):
            return self.asserted(left == right)
        self.statement(before, result)
        return result._solved == other

    def verdict(self, value: Any) -> Any:
        """A condition that is a case, whether it is true or not."""
        if isinstance(value, Traced) and self.takes_truths:
            self.cases.append(TracedCase(self.apply(bool, value)._recorded))
            self.decided = self.actions
        return value

    def goes_on(self, value: Any) -> Any:
        """The condition of a `while`. The end of the loop is a case."""
        return value or self.verdict(value)

    def field(self, value: Any, conversion: int, spec: str) -> str:
        """A part of an f-string."""
        convert: Any = {ord("r"): repr, ord("s"): str, ord("a"): ascii}.get(conversion)
        [solved], _ = replaced([[value], {}], lambda it: it._solved)
        text = format(convert(solved) if convert else solved, spec)
        if isinstance(value, Traced) and type(solved).__name__ == self.name and (convert or spec):
            value = self.apply(convert, value) if convert else self.apply(format, value, spec)
        return _text(text, [value])

    def text(self, *parts: str) -> str:
        return _text("".join(parts), list(parts))

    def filled(self, template: str, values: Any) -> str:
        """`template % values`."""
        [solved], _ = replaced([[values], {}], lambda it: it._solved)
        return _text(template % solved, list(values) if type(values) is tuple else [values])

    def collect(self, kind: str, items: list[Any]) -> Any:
        """A set or a dict. It is the student's if its keys are."""
        make = set if kind == "set" else dict
        return self.apply(make, items) if traced_in(items if make is set else [it for it, _ in items]) else make(items)

    def store(self, value: Any, owner: Any, key: Any) -> None:
        """`owner[key] = value`. An array or table that takes a result, or a dict keyed by one, is followed."""
        is_plain = isinstance(owner, list | dict)
        if traced_in(key if is_plain else [key, value]) and not traced_in(owner) and self._names(owner):
            owner = self._follow(owner)
        owner[key] = value

    def read(self, name: str, value: Any) -> Any:
        """A global that a function may count in."""
        return self.counting[name]._attribute("__globals__")[name] if name in self.counting else value

    def write(self, name: str, value: Any) -> Any:
        if name in self.counting:
            self.counting[name]._attribute("__globals__")[name] = value
        return value

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Any call in the cell. Any function of a student's result becomes a step too."""
        owner = getattr(function, "__self__", None)
        only_holds = function in (print, zip, enumerate, range) if not isinstance(function, Traced) else True
        only_holds |= type(owner) in (list, dict) and function.__name__ in ("append", "extend", "insert", "update")
        is_local = getattr(function, "__globals__", None) is self.namespace or function is self.namespace["display"]
        if only_holds or is_local:
            return function(*args, **kwargs)
        if function not in LAZY and getattr(function, "__module__", "") != "itertools":
            args = tuple(self._unrolled(it, always=False) for it in args)
        if not (traced_in([args, kwargs]) or any(map(self._uses_result, [*args, *kwargs.values()]))):
            return function(*args, **kwargs)
        if _import_name(function).rpartition(":")[2].startswith("assert"):  # as in numpy.testing
            self.asserted(self.apply(operator.is_, self.apply(function, *args, **kwargs), None))
            return None
        if _import_name(function):
            return self.apply(function, *args, **kwargs)
        if owner is not None and not is_code(owner):
            return self.apply(getattr, owner, function.__name__)(*args, **kwargs)
        return self.apply(operator.call, function, *args, **kwargs)  # it travels as an argument does

    def _unrolled(self, value: Any, always: bool) -> Any:
        """An iterator that is written in the call, as a step if it yields results or `always`. An endless one stays."""
        is_plain = type(value).__module__ == "builtins" and isinstance(value, Iterator)
        if not is_plain or (isinstance(value, GeneratorType) and value.gi_code.co_name != "<genexpr>"):
            return value
        if any(it is value for it in self.namespace.values()):
            return value
        if len(items := list(islice(value, MOST_CASES))) == MOST_CASES:
            return (it for it in chain(items, value))
        return self.apply(iter, items) if always or traced_in(items) else (it for it in items)

    def _uses_result(self, value: Any) -> bool:
        """Whether it is a function of the cell's that only works something out from a student's result."""
        is_function = self._is_local(value) and "statement" not in value.__code__.co_names
        return is_function and bool(traced_in(callbacks.variables(value)))

    def _is_local(self, value: Any) -> bool:
        return isinstance(value, FunctionType) and value.__globals__ is self.namespace

    def _shared(self, value: Any, within: tuple[Any, ...] = ()) -> Any:
        """An argument as a step, if it is a function that uses a result, or if it keeps a state between calls."""
        if id(value) in self.followed:
            return self.followed[id(value)][1]
        if isinstance(value, Traced) or not callable(value) or any(value is it for it in within):
            return value
        if is_own_class(type(value)):
            return self._follow(value)
        if getattr(value, "__name__", "") in callbacks.MUTATORS and _is_mutable(getattr(value, "__self__", None)):
            return self._follow(value.__self__)._attribute(value.__name__)
        return self._shared_function(value, (*within, value)) if self._is_local(value) else value

    def _shared_function(self, function: FunctionType, within: tuple[Any, ...]) -> Any:
        code = self.as_written.get(id(function.__code__), function.__code__)
        changed, counters = callbacks.changed(code), callbacks.counters(function)
        values = {
            name: self._follow(it) if name in changed and _is_mutable(it) else self._shared(it, within)
            for name, it in callbacks.variables(function).items()
        }
        attributes = {name: it for name, it in vars(function).items() if name != "__wrapped__"}
        if not (counters or attributes or traced_in(values)):
            return function
        for name in counters & self.counting.keys():
            if self.counting[name]._solved.__name__ != code.co_name:
                raise TypeError(f"two functions count in `{name}`. Let them append to one list, and show its length")
            values[name] = self.read(name, None)
        sent, solved = (
            callbacks.twin(function, code, replaced([[], values], change)[1])
            for change in (lambda it: as_ref(it._recorded), lambda it: it._solved)
        )
        traced = Traced(self, applied(self.root, "", self._sendable(sent)), solved)
        for name, it in attributes.items():
            setattr(traced, name, it)
        self.counting |= dict.fromkeys(counters.difference(code.co_freevars), traced)
        if counters or attributes:
            self.followed[id(function)] = function, self._rename(function, traced)
        return traced

    def _follow(self, value: Any) -> Traced:
        """Sends the value once. From now on it is the student's."""
        if id(value) not in self.followed:
            sent = self._as_sent(value, Copy(value).restore())
            traced = Traced(self, applied(self.root, "", map_leaves(sent, self._sendable)), value)
            self.followed[id(value)] = value, self._rename(value, traced)
        return self.followed[id(value)][1]

    def _rename(self, value: Any, traced: Traced) -> Traced:
        self.namespace.update(dict.fromkeys(self._names(value), traced))
        return traced

    def _names(self, value: Any) -> list[str]:
        return [name for name, it in self.namespace.items() if it is value]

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
        args = [self._shared(self._unrolled(it, always=True)) for it in args]
        kwargs = {key: self._shared(self._unrolled(it, always=True)) for key, it in kwargs.items()}
        written = self.files.before([*args, *kwargs.values()])
        given = {id(it): (it, Copy(it)) for it in [*args, *kwargs.values()] if _is_mutable(it)}
        solved, named = replaced([args, kwargs], lambda it: it._solved)
        error, value = None, None
        try:
            value = do(*solved, **named)
        except Exception as raised:
            error = raised
        files = self.files.after([*args, *kwargs.values()], written)
        sent = {key: self._as_given(it, before, value) for key, (it, before) in given.items() if key not in files}
        sent |= files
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
        names, sent = self._names(argument), self._as_sent(argument, before.restore())
        if not names or ((result is argument or before.matches(argument)) and self.shown.isdisjoint(names)):
            return sent
        return self._rename(argument, Traced(self, applied(self.root, "", sent), argument))

    def _as_sent(self, value: Any, copy: Any) -> Any:
        if not holds_object(copy):
            return copy
        return as_source(copy, self._classes(), [name for name in self._names(value) if name not in self.own])

    def _classes(self) -> Classes:
        statements = [*self.above, *(it for it in self.written if analysis.binds(it) & self.own)]
        return Classes(self.given() - self.own, statements, self.namespace)

    def _sendable(self, value: Any, is_test: bool = False) -> Any:
        if is_own_class(value):
            return namesake(value) if is_test else self._classes().code(value)
        if isinstance(value, FunctionType):
            return with_code(value, objects=lambda used: self._classes().of_value(used))
        if isinstance(value, slice):
            return applied(self.root, "builtins:slice", *map(self._sendable, (value.start, value.stop, value.step)))
        return value._recorded if isinstance(value, Traced) else empty_axes(value) or value


def _text(text: str, parts: list[Any]) -> str:
    if not (results := [it for it in parts if isinstance(it, Text) or traced_in(it)]):
        return text
    made = Text(text)
    made.results = results
    return made


def _is_member(value: Any) -> bool:
    """Whether it is of an enumeration, and no plain number or text too."""
    return isinstance(value, Enum) and not isinstance(value, int | float | str)


def _is_mutable(value: Any) -> bool:
    if empty_axes(value):
        return False
    return not (
        isinstance(value, int | float | str | slice | np.random.Generator | None) or traced_in(value) or is_code(value)
    )


def _import_name(function: Any) -> str:
    """The name by which a kernel can import the function. Empty if it is no library's."""
    name = getattr(function, "__qualname__", None) or getattr(function, "__name__", "")
    module = "numpy" if isinstance(function, np.ufunc) else getattr(function, "__module__", None) or builtins.__name__
    with contextlib.suppress(ImportError, AttributeError, ValueError):
        if module != "solution" and pkgutil.resolve_name(found := f"{module}:{name}") is function:
            return found
    return ""
