"""Stands in for an object that is not data, such as a class, its instance or a fitted model."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from ..protocol.codec import encode, runs_own_code
from ..protocol.records import reader

_OPERATORS = ("call", "len", "bool", "iter", "contains", "getitem", "setitem", "neg", "abs", "lt", "le", "gt", "ge")
_ARITHMETIC = ("add", "sub", "mul", "truediv", "matmul", "pow")


class StandIn:
    # These names hide none of the object's own.
    __model__: ClassVar[Any]
    __handle__: ClassVar[int | None]  # the object's number, if it lies in another process
    __read__: ClassVar[Callable[[str], Any]]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # libraries probe for these
            raise AttributeError(name)
        return type(self).__read__(name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(name)

    def __instancecheck__(self, value: Any) -> bool:
        return isinstance(model_of(value), type(self).__model__)


def stand_in(model: Any, read: Callable[[str], Any], handle: int | None = None) -> Any:
    """It has the model's operators. `read` gives an attribute, or the method behind an operator."""

    def operator(name: str) -> Callable[..., Any]:
        return lambda self, /, *args, **kwargs: read(name)(*args, **kwargs)

    names = [f"__{it}__" for it in (*_OPERATORS, *_ARITHMETIC, *(f"r{it}" for it in _ARITHMETIC))]
    members = {name: operator(name) for name in names if name in dir(type(model))}
    return type("StandIn", (StandIn,), members | {"__model__": model, "__handle__": handle, "__read__": read})()


def model_of(value: Any) -> Any:
    return type(value).__model__ if isinstance(value, StandIn) else value


def is_object(value: Any) -> bool:
    """Whether it cannot cross to another process as data."""
    if callable(value) or isinstance(value, StandIn):
        return True
    if isinstance(value, Iterator) or not runs_own_code(value):
        return False
    if reader(value) and not isinstance(value, dict):
        return True
    return isinstance(data := encode(value), dict) and "Opaque" in data
