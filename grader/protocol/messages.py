"""Typed messages as JSON. A message is a list: its class's name, and then its fields in order.

Loading builds only the declared types and runs no other code, so it is safe on whatever a kernel sends.
"""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import is_dataclass
from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

# Text and lists are cut to the length in their annotation when they are loaded.
ShortText = Annotated[str, 100]
Sentence = Annotated[str, 300]


def dump(value: Any) -> str:
    """Named tuples and dataclasses become lists of their fields."""
    return json.dumps(value, default=lambda part: list(vars(part).values()))


def dump_message(message: tuple[Any, ...]) -> str:
    return dump([type(message).__name__, *message])


def load_message(kinds: Any, text: str | bytes) -> Any:
    """A message of one of a union's classes. Raises ValueError on anything else."""
    match json.loads(text):
        case [name, *fields]:
            for kind in get_args(kinds):
                if kind.__name__ == name:
                    return load(kind, fields)
    raise ValueError("not a known message")


def load(kind: Any, data: Any) -> Any:
    """JSON's `data` as a value of the annotated type. Raises ValueError if it does not fit."""
    if kind is Any or (kind in (str, bool, float, NoneType) and type(data) is kind):
        return data
    origin, parameters = get_origin(kind), get_args(kind)
    if kind in (int, float) and type(data) is int and abs(data) < 2**63:
        return data
    if origin in (Union, UnionType):
        for option in parameters:
            with contextlib.suppress(ValueError):
                return load(option, data)
    elif origin is Annotated:
        return load(parameters[0], data)[: parameters[1]]
    elif origin is Literal:
        return parameters[parameters.index(data)]
    elif origin is dict and isinstance(data, dict):
        return {name: load(parameters[1], item) for name, item in data.items()}
    elif origin in (list, Sequence) and isinstance(data, list):
        return [load(parameters[0], item) for item in data]
    elif origin is None and issubclass(kind, Enum):
        return kind(load(str, data))
    elif origin is None and isinstance(data, list) and (is_dataclass(kind) or issubclass(kind, tuple)):
        return kind(*(load(*pair) for pair in zip(kind.__annotations__.values(), data, strict=True)))
    raise ValueError(f"not a {kind}")
