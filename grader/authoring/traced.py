"""The stand-in for a student's result in a `# cases` cell. It holds the solution's value, and records each use."""

import contextlib
import operator
from collections.abc import Callable, Iterator, Mapping, Set, Sized
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol

import numpy as np

from ..protocol.plan import map_leaves
from .objects import is_own_class
from .recorder import Recorded

BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or", "xor", "lshift", "rshift")
OTHER_OPERATORS = ("eq", "ne", "lt", "le", "gt", "ge", "neg", "pos", "invert")


@dataclass
class TracedCase:
    subject: Any  # what is recorded on `nb`, alone or in containers
    raises: bool = False
    is_printed: bool = False  # it then counts only in a cell that has no other kind of case


class Text(str):
    """What an f-string gives with the solution's values. The cases are the results in it, however they are written."""

    results: list[Any]


class Recording(Protocol):
    """What records the steps. See `CasesRun`."""

    cases: list[TracedCase]
    actions: int

    def act(
        self, do: Callable[..., Any], record: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]
    ) -> "Traced": ...
    def apply(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Traced": ...
    def verdict(self, value: Any) -> Any: ...


class Traced:
    """A value of the solution's, and the step that gives the student's. Loops and conditions follow the solution's."""

    _run: Recording
    _recorded: Recorded
    _solved: Any
    _made: int  # how many steps there were once it was made
    _is_owner = False  # of the method that returned it, as from `model.fit(x)`; it is then no case
    _is_array = False  # whether a step has made the student's value one
    __array_ufunc__, __pandas_priority__ = None, 10**6  # so that `array + traced` comes to __radd__

    def __init__(self, run: Recording, step: Recorded, value: Any) -> None:
        vars(self).update(_run=run, _recorded=step, _solved=value, _made=run.actions)

    def __getattr__(self, name: str) -> "Traced":
        if name.startswith("__"):
            raise AttributeError(name)
        if not hasattr(list, name):
            self._make_array()
        return self._attribute(name)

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

    def __enter__(self) -> "Traced":
        return self._attribute("__enter__")()

    def __exit__(self, kind: Any, error: BaseException | None, traceback: Any) -> bool:
        if error is None:
            return bool(self._attribute("__exit__")(None, None, None))
        again = self._run.apply(operator.call, kind, *error.args)
        return bool(self._run.verdict(self._attribute("__exit__")(kind, again, None)))

    def _attribute(self, name: str) -> "Traced":
        return self._run.act(lambda it: getattr(it, name), lambda it: it._add("attr", name), [self], {})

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
        raise TypeError(
            "this use of a student's result cannot be followed. Put the result on a line of its own, or in a list"
        )

    __len__ = __array__ = __hash__ = __float__ = __contains__ = _unknown


def _add_operators() -> None:
    def method(function: Callable[..., Any], order: int) -> Callable[..., Traced]:
        def operate(*args: Any) -> Traced:
            for operand in traced_in(args):
                operand._make_array()
            return args[0]._run.apply(function, *args[::order])

        return operate

    def in_place(name: str) -> Callable[..., Any]:
        """Only an object's own. A student's tuple or array of integers may stand for a list or an array of floats."""

        def operate(it: Traced, other: Any) -> Any:
            has_own = is_own_class(type(it._solved)) and hasattr(it._solved, name)
            return it._run.apply(getattr(operator, name), it, other) if has_own else NotImplemented

        return operate

    for name in BINARY + OTHER_OPERATORS:
        setattr(Traced, f"__{name}__", method(getattr(operator, f"__{name}__"), 1))
    for name in BINARY:
        setattr(Traced, f"__r{name}__", method(getattr(operator, f"__{name}__"), -1))
        setattr(Traced, f"__i{name}__", in_place(f"__i{name}__"))


_add_operators()


def traced_in(value: Any) -> list[Traced]:
    found: list[Traced] = []
    map_leaves(value, lambda leaf: found.append(leaf) if isinstance(leaf, Traced) else None)
    return found


def replaced(value: Any, change: Callable[[Traced], Any]) -> Any:
    """The arguments with `change` applied to each Traced. One that holds none stays the same object."""

    def one(item: Any) -> Any:
        return map_leaves(item, lambda it: change(it) if isinstance(it, Traced) else it) if traced_in(item) else item

    args, kwargs = value
    return [one(item) for item in args], {key: one(item) for key, item in kwargs.items()}
